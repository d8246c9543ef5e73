"""Compiling ahead, when the site is built. Compiling would be most of a student's wait."""

import importlib.util
import marshal
import sys
import zipfile
from pathlib import Path

_UNCHECKED_HASH = (1).to_bytes(4, "little")  # the flags of a file that is used without a look


def add_bytecode(archive: str, folder: str, everything: bool) -> None:
    """Add to a zip the bytecode of its modules that are loaded now, or of `everything` in it.

    `folder` is where the zip is unpacked or, if it is imported as it is, its own path.
    """
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with zipfile.ZipFile(archive, "a") as opened:
        for name in opened.namelist():
            path = f"{folder}/{name}"
            if name.endswith(".py") and (everything or path in loaded):
                is_unpacked = Path(folder).is_dir()
                entry = importlib.util.cache_from_source(name) if is_unpacked else f"{name}c"
                bytecode = _compile(opened.read(name), path)
                opened.writestr(zipfile.ZipInfo(entry), bytecode, zipfile.ZIP_DEFLATED)


def _compile(source: bytes, path: str) -> bytes:
    header = importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + importlib.util.source_hash(source)
    return header + marshal.dumps(compile(source, path, "exec", dont_inherit=True))
