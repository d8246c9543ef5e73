"""What student code has in place of a terminal: output with a cap, and nobody at the keyboard."""

import builtins
import io
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn


def capped_output(write: Callable[[bytes], int], limit: int) -> io.TextIOWrapper:
    """Return a stream that passes its first `limit` bytes to `write`. Printing never fails."""
    return io.TextIOWrapper(_CappedOutput(write, limit), "utf-8", "replace", write_through=True)


class _CappedOutput(io.RawIOBase):
    name = "<stdout>"

    def __init__(self, write: Callable[[bytes], int], limit: int) -> None:
        self._write, self._room = write, limit

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: bytes) -> int:  # type: ignore[override]
        if self._room > 0:
            with suppress(OSError):
                self._room -= self._write(data[: self._room])
        return len(data)


def take_keyboard_away(replace: Callable[[object, str, object], None] = setattr) -> None:
    """Make a forgotten breakpoint do nothing, and make input() say why it cannot work."""
    replace(builtins, "input", _no_keyboard)
    replace(sys, "stdin", io.StringIO())
    replace(sys, "breakpointhook", _no_debugger)
    if pdb := sys.modules.get("pdb"):
        replace(pdb.Pdb, "set_trace", _no_debugger)
        replace(pdb.Pdb, "interaction", _no_debugger)


def _no_keyboard(prompt: object = "") -> NoReturn:
    raise EOFError("nobody is at the keyboard during grading; remove the call to input()")


def _no_debugger(*args: object, **kwargs: object) -> None:
    print("A breakpoint was passed over; add --debug to stop there.")
