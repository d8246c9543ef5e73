"""Named arrays in .npz files that say what they are: Q-tables, checkpoints and recorded runs.

Beside its arrays a file holds `kind`, such as "Q-table", and `format`, that kind's version.
"""

import io
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.support.errors import UsageError
from autograder.support.files import write_atomically

MAX_BYTES = 2_000_000_000  # once unpacked

_ZIP_SIGNATURE = b"PK\x03\x04"
# What zipfile, zlib and numpy's header reader raise, depending on which byte is wrong.
_DAMAGE = (BadZipFile, EOFError, MemoryError, OSError, RuntimeError, SyntaxError, TokenError)


def save_arrays(path: Path, kind: str, arrays: Mapping[str, ArrayLike], version: int = 1) -> None:
    """Write numbers and strings, or arrays of them. An interruption leaves the old file whole."""
    named: dict[str, Any] = {name: np.asarray(value) for name, value in arrays.items()}
    if objects := [name for name, array in named.items() if array.dtype.hasobject]:
        raise TypeError(f"{objects[0]} holds Python objects; store numbers or text")
    content = io.BytesIO()
    np.savez_compressed(content, kind=kind, format=version, **named)
    write_atomically(path, content.getvalue())


def load_arrays(
    path: Path, kind: str, names: Iterable[str] = (), version: int = 1
) -> dict[str, NDArray[Any]]:
    """Read a file of this `kind` that holds at least `names`, or say what is wrong with it.

    A single number or string comes back as an array without axes: `.item()` unwraps it.
    """
    if not path.is_file():
        raise UsageError(f"there is no {kind} file {path}")
    arrays = _unpack(path, kind)
    if "kind" not in arrays or not str(arrays.get("format")).isdecimal():
        raise UsageError(f"{path} is not a {kind} file: another program wrote it")
    if str(arrays["kind"]) != kind:
        raise UsageError(f"{path} is a {str(arrays['kind'])[:40]} file, not a {kind} file")
    if int(arrays["format"]) > version:
        raise UsageError(
            f"{path} has format {arrays['format']}, and this release reads up to {version};"
            " update rlcourse"
        )
    if missing := [name for name in names if name not in arrays]:
        raise UsageError(f"{path} is damaged: it lacks {', '.join(missing)}")
    return arrays


def _unpack(path: Path, kind: str) -> dict[str, NDArray[Any]]:
    with path.open("rb") as file:
        if not _ZIP_SIGNATURE.startswith(file.read(len(_ZIP_SIGNATURE))):
            raise UsageError(f"{path} is not a {kind} file: it is not in the .npz format")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                if sum(member.file_size for member in archive.zip.infolist()) <= MAX_BYTES:
                    return {name: np.asarray(archive[name]) for name in archive.files}
        except (*_DAMAGE, ValueError, zlib.error):
            raise UsageError(f"{path} is cut short or damaged, so it cannot be read") from None
    raise UsageError(f"{path} unpacks to more than {MAX_BYTES // 10**9} GB")
