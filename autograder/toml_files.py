"""Reading the TOML files that people write."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import UsageError
from autograder.files import decode_text

T = TypeVar("T")


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table in which a misspelt key is an error."""


def read_toml(path: Path, shape: type[T]) -> T:
    """Read a TOML file into `shape`, naming the key or line of any mistake."""
    try:
        return msgspec.toml.decode(decode_text(path.read_bytes()), type=shape)
    except msgspec.MsgspecError as error:
        raise UsageError(f"{path}: {describe_mistake(error)}") from None


def describe_mistake(error: Exception) -> str:
    """Return msgspec's message with each key spelt as the file spells it."""
    return str(error).replace("`$.", "`")
