"""The live page, from the program's side."""

import sys
import threading
import webbrowser
from queue import Empty
from time import monotonic
from typing import Any

import msgspec

from rlcourse.display.backends import LEAVE_KEY, Event, Frame
from rlcourse.display.backends.server import PageServer
from rlcourse.display.charts import chart_picture
from rlcourse.display.scene import Chart

_RELOAD_SECONDS = 3.0  # a tab that stays away for longer was closed
_WIDEST_BESIDE_PANELS = 3.5
# The shape of the room that a chart gets, by the number of panels.
_CHART_BESIDE = {1: (380, 480), 2: (380, 300), 3: (400, 150)}
_CHART_BELOW = {1: (560, 220), 2: (560, 220), 3: (400, 220)}
_PATIENCE, _LONG_PATIENCE = 30.0, 600.0


class Page:
    """A screen in the browser."""

    def __init__(self) -> None:
        self.server = PageServer()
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
            "stacked": scene.stacked,
            "wide": wide,
            "controls": [*frame.playback, *scene.controls],
            "status": frame.status,
            "seconds": frame.seconds,
        }
        self.server.publish(_encode(self._shown))

    def poll(self, timeout: float) -> Event | None:
        try:
            return self.server.events.get(timeout=timeout)
        except Empty:
            gone = not self.server.tabs and monotonic() - self.server.last_seen > _RELOAD_SECONDS
            return Event(LEAVE_KEY) if gone else None

    def close(self, error: str = "") -> None:
        self.server.end(_encode(self._shown | {"ended": True, "error": error}))


def open_page(insist: bool, browse: bool) -> Page | None:
    """Serve a page and wait for a tab to show it. Return None if none does.

    With `insist`, wait long enough for someone to open the address by hand.
    """
    page = Page()
    no_browser = threading.Event()

    def launch() -> None:
        if not webbrowser.open(page.server.url):
            no_browser.set()

    print(f"Watch at {page.server.url}", file=sys.stderr, flush=True)
    if browse:  # in a thread, since some browsers only return when they are closed
        threading.Thread(target=launch, daemon=True).start()
    deadline = monotonic() + (_LONG_PATIENCE if insist else _PATIENCE)
    while monotonic() < deadline and (insist or not no_browser.is_set()):
        if page.server.wait_for_tab(0.1):
            return page
    page.close()
    print("No browser opened the page, so the run goes on without it.", file=sys.stderr)
    return None


def _encode(message: dict[str, Any]) -> bytes:
    return msgspec.json.encode(message, enc_hook=_plain)


def _plain(value: Any) -> Any:
    """Callbacks stay here, and numpy's numbers and arrays become Python's."""
    return None if callable(value) else value.tolist()
