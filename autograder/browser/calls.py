"""Noting which of the student's functions a check runs. A wrong answer has no line of its own."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

_MOST_LOOKS = 50  # at one function in one check; its later calls run at full speed

Function = tuple[str, int]  # its file in the student's folder, and its first line
Chain = tuple[Function, ...]  # the student's calls that led to a function, and then that one


class Calls:
    """The chains of calls into the code in `folder`."""

    def __init__(self, folder: str) -> None:
        self._prefix = f"{folder}/"
        self._looks = Counter[CodeType]()
        self._monitoring: Any = vars(sys)["monitoring"]  # the browser's Python has it; 3.10 not
        self._chains: set[Chain] = set()

    def take(self) -> set[Chain]:
        """Return the chains that were noted since the last call."""
        chains, self._chains = self._chains, set()
        return chains

    @contextmanager
    def noted(self) -> Iterator[None]:
        monitoring, tool = self._monitoring, self._monitoring.COVERAGE_ID
        self._looks.clear()
        monitoring.use_tool_id(tool, "workspace")
        monitoring.register_callback(tool, monitoring.events.PY_START, self._note)
        monitoring.set_events(tool, monitoring.events.PY_START)
        monitoring.restart_events()
        try:
            yield
        finally:
            monitoring.set_events(tool, 0)
            monitoring.free_tool_id(tool)

    def _note(self, code: CodeType, offset: int) -> object:
        if not code.co_filename.startswith(self._prefix) or self._looks[code] >= _MOST_LOOKS:
            return self._monitoring.DISABLE
        self._looks[code] += 1
        chain = []
        frame: FrameType | None = sys._getframe(1)
        while frame:
            if frame.f_code.co_filename.startswith(self._prefix):
                file = frame.f_code.co_filename.removeprefix(self._prefix)
                chain.append((file, frame.f_code.co_firstlineno))
            frame = frame.f_back
        self._chains.add(tuple(reversed(chain)))
        return None
