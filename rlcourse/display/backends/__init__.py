"""The places where a scene is shown, and the interface that the live ones share.

page.py, server.py, assets/   the live page in a browser
terminal.py, keyboard.py      the animation in a terminal
image.py, painter.py          the pixels of a saved file
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rlcourse.display.controls import Control
from rlcourse.display.scene import Scene

LEAVE_KEY = "q"


class Event(NamedTuple):
    """A key ("up", "n", " ", ...) or, with a value, the label of a control that was operated."""

    name: str
    value: float | None = None


class Frame(NamedTuple):
    """A scene, with how it is being played."""

    scene: Scene
    playback: Sequence[Control]
    status: str
    seconds: float  # until the next frame is due


class Screen(Protocol):
    def show(self, frame: Frame) -> None: ...

    def poll(self, timeout: float) -> Event | None:
        """Return what the viewer does next, or None if they do nothing within `timeout` seconds."""

    def close(self, error: str = "") -> None: ...
