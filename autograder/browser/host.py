"""What the Web Worker offers to Python. The other side is frontend/runtime.js."""

import linecache
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Protocol

import msgspec

from autograder.submission.source import Frame


class Host(Protocol):
    def post(self, message: str) -> None:
        """Send a JSON message to the page."""

    def wait(self, seconds: float) -> object:
        """Return the viewer's next event, or "" if none comes in time; or a promise of either."""

    def memory(self) -> int:
        """Return how many bytes the interpreter has taken from the browser. It never falls."""


def tell(host: Host, kind: str, **content: object) -> None:
    host.post(msgspec.json.encode({"kind": kind, **content}).decode())


def next_event(host: Host, seconds: float) -> str:
    """Wait for the viewer's next event, as JSON. It is "" if none comes within `seconds`."""
    from pyodide.ffi import run_sync

    event = host.wait(seconds)
    return event if isinstance(event, str) else str(run_sync(event))


@contextmanager
def ticking(on_tick: Callable[[FrameType | None], None]) -> Iterator[None]:
    """Call `on_tick` with the running frame at each SIGALRM. The host raises 20 a second."""
    is_busy = False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal is_busy
        if is_busy:  # on a slow device, the next tick comes during this one
            return
        try:
            is_busy = True
            on_tick(frame)
        finally:
            is_busy = False

    before = signal.signal(signal.SIGALRM, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, before)


def own_frames(frame: FrameType | None, folder: str) -> list[Frame]:
    """Return where the student's code in `folder` is, from the outermost call inwards."""
    frames = []
    for outer, line in traceback.walk_stack(frame):
        file = outer.f_code.co_filename
        if file.startswith(f"{folder}/") and not file.endswith("/harness.py"):
            text = linecache.getline(file, line).strip()
            frames.append(Frame(file, line, outer.f_code.co_name, text))
    return frames[::-1]
