"""What this library adds to the browser workspace: its live page, and its teaching files."""

import msgspec

from autograder.workspace_hooks import View
from rlcourse.display.backends import page
from rlcourse.display.controls import Event
from rlcourse.display.options import use_page

TEACHING_FOLDERS = (
    "rlcourse/classic",
    "rlcourse/worlds",
    "rlcourse/envs",
    "rlcourse/labs",
    "layouts",
)
# The page has less room than a window, and the workspace has its own button for the theme.
_IN_A_FRAME = b"""
:root { font-size: clamp(12px, min(1.4vw, 2.3vh), 24px); }
#theme { display: none; }
"""


class _Channel:
    def __init__(self, view: View) -> None:
        self._view = view

    def publish(self, message: bytes) -> None:
        self._view.publish(message)

    def poll(self, timeout: float) -> Event | None:
        event = self._view.receive(timeout)
        return msgspec.json.decode(event, type=Event) if event else None

    def end(self, last_message: bytes) -> None:
        self._view.publish(last_message)


def page_files() -> dict[str, bytes]:
    files = page.page_files()
    files["page.css"] += _IN_A_FRAME
    return files


def connect(view: View) -> None:
    use_page(lambda: page.Page(_Channel(view)))
