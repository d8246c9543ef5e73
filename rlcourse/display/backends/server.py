"""The server that carries the live page to a browser, and the viewer's keys back."""

import sys
import threading
import traceback
import webbrowser
from collections.abc import Callable
from http import HTTPStatus
from queue import Empty, SimpleQueue
from time import monotonic

import msgspec

from autograder.support.loopback import MEDIA_TYPES, GuardedHandler, LoopbackServer
from rlcourse.display.backends.page import Page, page_files
from rlcourse.display.controls import CLOSED, Event

_PATIENCE, _LONG_PATIENCE = 30.0, 600.0

# Names the student's own lines in a stack, or returns "" if it has none.
Locate = Callable[[traceback.StackSummary], str]

_MAX_EVENT_BYTES = 1000
_RELOAD_SECONDS = 3.0  # a tab that stays away for longer was closed
_HEARTBEAT = 0.25  # a closed tab is only noticed by writing to it
_STALL_SECONDS = 5.0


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


class PageServer(LoopbackServer):
    """Sends each open tab the latest message, and queues what the tabs send back."""

    def __init__(self, locate: Locate = lambda stack: "") -> None:
        super().__init__(_Handler)
        self.files = page_files()
        self.events: SimpleQueue[Event] = SimpleQueue()
        self.changed = threading.Condition()
        self.message = b"{}"
        self.ended = False
        self.tabs = 0
        self.last_seen = self._last_polled = monotonic()
        self._locate, self._program = locate, threading.get_ident()
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def publish(self, message: bytes) -> None:
        with self.changed:
            self.message = message
            self.changed.notify_all()

    def poll(self, timeout: float) -> Event | None:
        self._last_polled = monotonic() + timeout
        try:
            return self.events.get(timeout=timeout)
        except Empty:
            gone = not self.tabs and monotonic() - self.last_seen > _RELOAD_SECONDS
            return CLOSED if gone else None

    def stall(self) -> str:
        """Say where the student's code is, if it has kept the program from the page for long."""
        seconds = int(monotonic() - self._last_polled)
        frame = sys._current_frames().get(self._program)
        if seconds < _STALL_SECONDS or frame is None:
            return ""
        lines = self._locate(traceback.extract_stack(frame))
        return lines and (
            f"Nothing new to show for {seconds} seconds. Your code is running here:\n{lines}\n"
            "If this loop never ends, press Ctrl-C in the terminal."
        )

    def wait_for_tab(self, timeout: float) -> bool:
        self._last_polled = monotonic() + timeout
        with self.changed:
            return self.changed.wait_for(lambda: self.tabs > 0, timeout)

    def end(self, last_message: bytes) -> None:
        """Give the tabs a moment to receive a last message, and stop listening."""
        with self.changed:
            self.message, self.ended = last_message, True
            self.changed.notify_all()
            self.changed.wait_for(lambda: self.tabs == 0, 2.0)
        self.shutdown()
        self.server_close()


class _Handler(GuardedHandler):
    server: PageServer

    def do_GET(self) -> None:
        name = self.admit()
        if name == "frames":
            self._stream()
        elif name == "":
            self.reply(HTTPStatus.OK, MEDIA_TYPES["html"], self.server.files["page.html"])
        elif name in self.server.files and name != "page.html":
            self.reply(HTTPStatus.OK, MEDIA_TYPES[name.rpartition(".")[2]], self.server.files[name])
        elif name is not None:
            self.reply(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        name = self.admit()
        if name == "event":
            self._receive()
        elif name is not None:
            self.reply(HTTPStatus.NOT_FOUND)

    def _receive(self) -> None:
        try:
            self.server.events.put(self.read_json(Event, _MAX_EVENT_BYTES))
        except ValueError:
            self.reply(HTTPStatus.BAD_REQUEST)
        else:
            self.reply(HTTPStatus.NO_CONTENT)

    def _stream(self) -> None:
        """Send server-sent events. A slow tab skips frames and never holds the program up."""
        server = self.server
        self.reply(HTTPStatus.OK, "text/event-stream", b"retry: 500\n\n")
        self._count_tab(+1)
        try:
            sent, ended = None, False
            while not ended:
                with server.changed:
                    if server.message is sent:
                        server.changed.wait(_HEARTBEAT)
                    message, ended = server.message, server.ended
                if message is not sent:
                    self.wfile.write(b"data: %b\n\n" % message)
                elif stall := server.stall():
                    self.wfile.write(b"event: stalled\ndata: %b\n\n" % msgspec.json.encode(stall))
                else:
                    self.wfile.write(b":\n\n")
                sent = message
        finally:
            self._count_tab(-1)

    def _count_tab(self, change: int) -> None:
        with self.server.changed:
            self.server.last_seen = monotonic()
            self.server.tabs += change
            self.server.changed.notify_all()
