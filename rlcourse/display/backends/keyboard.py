"""Reading single keys from a terminal, without waiting for Enter."""

import os
import re
import sys
import time
from collections import deque

from rlcourse.display.backends import LEAVE_KEY

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_ARROWS = {"H": "up", "P": "down", "M": "right", "K": "left"}
_KEY = re.compile(r"\x1b[\[O][0-9;]*(.)|(.)", re.DOTALL)


class NoKeyboard:
    """Used where the input is not a terminal."""

    def read(self, timeout: float) -> str | None:
        time.sleep(timeout)
        return None

    def close(self) -> None:
        pass


if sys.platform == "win32":
    import msvcrt

    class Keyboard(NoKeyboard):
        def read(self, timeout: float) -> str | None:
            deadline = time.monotonic() + timeout
            while not msvcrt.kbhit():
                if time.monotonic() >= deadline:
                    return None
                time.sleep(0.005)
            key = msvcrt.getwch()
            return _WINDOWS_ARROWS.get(msvcrt.getwch()) if key in "\x00\xe0" else key

else:
    import select
    import termios
    import tty

    class Keyboard(NoKeyboard):
        def __init__(self) -> None:
            self._input = sys.stdin.fileno()
            self._settings = termios.tcgetattr(self._input)
            self._typed: deque[str] = deque()
            tty.setcbreak(self._input, termios.TCSANOW)

        def read(self, timeout: float) -> str | None:
            if not self._typed and select.select([self._input], [], [], timeout)[0]:
                # Nothing to read, or Ctrl-D, is the end of the input.
                text = os.read(self._input, 4096).decode(errors="ignore") or LEAVE_KEY
                for code, key in _KEY.findall(text.replace("\x04", LEAVE_KEY)):
                    if key or code in _ARROWS:
                        self._typed.append(key or _ARROWS[code])
            return self._typed.popleft() if self._typed else None

        def close(self) -> None:
            termios.tcsetattr(self._input, termios.TCSAFLUSH, self._settings)


def open_keyboard() -> NoKeyboard:
    return Keyboard() if sys.stdin.isatty() else NoKeyboard()
