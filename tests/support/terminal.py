"""Running a launcher in a real pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import time

import pytest

from support.commands import ROOT

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
PATIENCE = 60

_UNSET = ("DISPLAY", "WAYLAND_DISPLAY", "RLCOURSE_DISPLAY", "COLUMNS", "LINES", "NO_COLOR")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Terminal:
    """A terminal of 80 by 24, as over SSH, with one program in it."""

    def __init__(self, call, *args, cwd=ROOT, **env):
        script, *words = str(call).split()
        self._termios = pytest.importorskip("termios", reason="this system has no pseudo-terminals")
        self._keyboard, self._tty = os.openpty()
        attributes = self._termios.tcgetattr(self._tty)
        self._settings = attributes[:4]
        inherited = {name: value for name, value in os.environ.items() if name not in _UNSET}
        size = {"COLUMNS": "80", "LINES": "24"}
        self.raw = b""
        self._seen = 0
        self.process = subprocess.Popen(
            [sys.executable, str(ROOT / script), *words, *map(str, args)],
            cwd=cwd,
            env=inherited | size | {"TERM": "xterm-256color", "SSH_TTY": "1"} | env,
            stdin=self._tty,
            stdout=self._tty,
            stderr=self._tty,
        )

    @property
    def text(self):
        """All that was written so far, less colours and cursor movements."""
        return _ESCAPE.sub("", self.raw.decode(errors="ignore")).replace("\r", "")

    @property
    def restored(self):
        """Whether echo, line editing and the cursor are as the program found them."""
        cursor_shown = self.raw.rfind(b"\x1b[?25l") <= self.raw.rfind(b"\x1b[?25h")
        return cursor_shown and self._termios.tcgetattr(self._tty)[:4] == self._settings

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def expect(self, text):
        """Wait for `text` to appear after whatever was last expected."""
        self._read_until(lambda: text in self.text[self._seen :])
        self._seen = self.text.index(text, self._seen) + len(text)

    def wait(self):
        """Wait for the program to end, and return its status."""
        self._read_until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        return self.process.returncode

    def _read_until(self, done):
        deadline = time.monotonic() + PATIENCE
        while not done():
            ended = self.process.poll() is not None
            if not self._read() and (ended or time.monotonic() > deadline):
                assert done(), self.text[-3000:]

    def _read(self):
        ready = select.select([self._keyboard], [], [], 0.05)[0]
        if ready:
            self.raw += os.read(self._keyboard, 1 << 16)
        return bool(ready)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)
        os.close(self._tty)
