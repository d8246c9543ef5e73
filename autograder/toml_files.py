"""Reading the TOML files that people write."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import UsageError
from autograder.files import decode_text

MAX_TOML_MB = 10

T = TypeVar("T")


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table in which a misspelt key is an error."""


def read_toml(path: Path, shape: type[T]) -> T:
    """Read a TOML file into `shape`, naming the key or line of any mistake."""
    if path.stat().st_size > MAX_TOML_MB * 2**20:
        raise UsageError(f"{path} is larger than the limit of {MAX_TOML_MB} MB")
    # Text that is pasted from a web page or an e-mail often has no-break spaces.
    text = decode_text(path.read_bytes()).replace("\N{NO-BREAK SPACE}", " ")
    if "\n<<<<<<< " in f"\n{text}":
        raise UsageError(f"{path} holds the marks of an unfinished merge, such as <<<<<<<")
    try:
        return msgspec.toml.decode(text, type=shape, strict=False)  # so "10" will do for 10
    except msgspec.MsgspecError as error:
        raise UsageError(f"{path}: {describe_mistake(error)}") from None


def describe_mistake(error: Exception) -> str:
    """Return msgspec's message with each key spelt as the file spells it."""
    return str(error).replace("`$.", "`")
