"""The live page, from the program's side."""

import sys
import threading
import webbrowser
from time import monotonic
from typing import Any, Protocol

import msgspec

from rlcourse.display.backends.server import Locate, PageServer
from rlcourse.display.charts import chart_picture
from rlcourse.display.controls import Event
from rlcourse.display.scene import Chart, Frame

_WIDEST_BESIDE_PANELS = 3.5
# The shape of the room that a chart gets, by the number of panels.
_CHART_BESIDE = {1: (380, 480), 2: (380, 300), 3: (400, 150)}
_CHART_BELOW = {1: (560, 220), 2: (560, 220), 3: (400, 220)}
_PATIENCE, _LONG_PATIENCE = 30.0, 600.0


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
        size = (_CHART_BELOW if wide else _CHART_BESIDE).get(len(scene.panels), ())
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


def open_page(insist: bool, browse: bool, locate: Locate) -> Page | None:
    """Serve a page and wait for a tab to show it. Return None if none does.

    With `insist`, wait long enough for someone to open the address by hand.
    """
    server = PageServer(locate)
    page = Page(server)
    no_browser = threading.Event()

    def launch() -> None:
        if not webbrowser.open(server.url):
            no_browser.set()

    print(f"Watch at {server.url}", file=sys.stderr, flush=True)
    if browse:  # in a thread, since some browsers only return when they are closed
        threading.Thread(target=launch, daemon=True).start()
    deadline = monotonic() + (_LONG_PATIENCE if insist else _PATIENCE)
    while monotonic() < deadline and (insist or not no_browser.is_set()):
        if server.wait_for_tab(0.1):
            return page
    page.close()
    print("No browser opened the page, so the run goes on without it.", file=sys.stderr)
    return None


def _encode(message: dict[str, Any]) -> bytes:
    return msgspec.json.encode(message, enc_hook=_plain)


def _plain(value: Any) -> Any:
    """Callbacks stay here, and numpy's numbers and arrays become Python's."""
    return None if callable(value) else value.tolist()
