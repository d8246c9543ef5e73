"""The live page, from the program's side: its frames and its files."""

from importlib.resources import files
from typing import Any, Protocol

import msgspec

from autograder.reports.palette import stylesheet
from autograder.support.loopback import MEDIA_TYPES
from rlcourse.display.charts import chart_picture
from rlcourse.display.controls import Event
from rlcourse.display.scene import Chart, Frame

_WIDEST_BESIDE_PANELS = 3.5
# The shape of the room that a chart gets, by the number of panels.
_CHART_BESIDE = {1: (380, 480), 2: (380, 300), 3: (400, 150)}
_CHART_BELOW = {1: (560, 220), 2: (560, 220), 3: (400, 220)}


class Channel(Protocol):
    """Carries messages to the page, and events back: over HTTP, or within the browser."""

    def publish(self, message: bytes) -> None: ...

    def poll(self, timeout: float) -> Event | None: ...

    def end(self, last_message: bytes) -> None: ...


class Page:
    """A screen in the browser."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._shown: dict[str, Any] = {}

    def show(self, frame: Frame) -> None:
        scene = frame.scene
        wide = scene.aspect > _WIDEST_BESIDE_PANELS
        below = min(len(scene.panels) + bool(scene.verdict), 3)  # a verdict shares their row
        size = _CHART_BELOW.get(below, ()) if wide else _CHART_BESIDE.get(len(scene.panels), ())
        self._shown = {
            "title": scene.title,
            "stats": list(scene.stats.items()),
            "pictures": scene.pictures,
            "caption": scene.caption,
            "panels": [
                chart_picture(p, *size) if isinstance(p, Chart) else p for p in scene.panels
            ],
            "wide": wide,
            "verdict": scene.verdict,
            "controls": [*frame.playback, *scene.controls],
            "steering": frame.steering,
            "status": frame.status,
            "seconds": frame.seconds,
            "error": frame.error,
        }
        self._channel.publish(_encode(self._shown))

    def poll(self, timeout: float) -> Event | None:
        return self._channel.poll(timeout)

    def close(self, run_goes_on: bool = False) -> None:
        self._channel.end(_encode(self._shown | {"ended": True, "runGoesOn": run_goes_on}))


def _encode(message: dict[str, Any]) -> bytes:
    return msgspec.json.encode(message, enc_hook=_plain)


def _plain(value: Any) -> Any:
    """Callbacks stay here, and numpy's numbers and arrays become Python's."""
    return None if callable(value) else value.tolist()


def page_files() -> dict[str, bytes]:
    """Return page.html, and the styles and scripts that it loads."""
    assets = {file.name: file for file in (files(__package__) / "assets").iterdir()}
    wanted = [name for name in assets if name.rpartition(".")[2] in MEDIA_TYPES]
    palette = stylesheet().encode()
    return {name: assets[name].read_bytes() for name in wanted} | {"palette.css": palette}
