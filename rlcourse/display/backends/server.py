"""The page's server: on loopback only, at a free port, behind a secret address."""

import secrets
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from queue import Empty, SimpleQueue
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import Any

import msgspec

from rlcourse.display.backends import LEAVE_KEY, Event
from rlcourse.display.palette import THEMES

_KINDS = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_MAX_EVENT_BYTES = 1000
_RELOAD_SECONDS = 3.0  # a tab that stays away for longer was closed
_HEARTBEAT = 0.25  # a closed tab is only noticed by writing to it


class PageServer(ThreadingTCPServer):
    """Sends each open tab the latest message, and queues what the tabs send back."""

    daemon_threads = True
    request_queue_size = 32

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        port = self.server_address[1]
        self.token = secrets.token_urlsafe(16)
        self.hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self.url = f"http://{self.hosts[0]}/{self.token}/"
        self.files = page_files()
        self.events: SimpleQueue[Event] = SimpleQueue()
        self.changed = threading.Condition()
        self.message = b"{}"
        self.ended = False
        self.tabs = 0
        self.last_seen = monotonic()
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def publish(self, message: bytes) -> None:
        with self.changed:
            self.message = message
            self.changed.notify_all()

    def poll(self, timeout: float) -> Event | None:
        try:
            return self.events.get(timeout=timeout)
        except Empty:
            gone = not self.tabs and monotonic() - self.last_seen > _RELOAD_SECONDS
            return Event(LEAVE_KEY) if gone else None

    def wait_for_tab(self, timeout: float) -> bool:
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

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # a tab may go away at any moment
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        name = self._admit()
        if name == "frames":
            self._stream()
        elif name == "":
            self._reply(HTTPStatus.OK, _KINDS["html"], self.server.files["page.html"])
        elif name in self.server.files and name != "page.html":
            self._reply(HTTPStatus.OK, _KINDS[name.rpartition(".")[2]], self.server.files[name])
        elif name is not None:
            self._reply(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        name = self._admit()
        if name == "event":
            self._receive()
        elif name is not None:
            self._reply(HTTPStatus.NOT_FOUND)

    def _admit(self) -> str | None:
        """Return the path after the token, or refuse. Checking Host defeats DNS rebinding."""
        token, _, name = self.path.removeprefix("/").partition("/")
        knows_token = secrets.compare_digest(token.encode(), self.server.token.encode())
        if knows_token and self.headers["Host"] in self.server.hosts:
            return name
        self._reply(HTTPStatus.FORBIDDEN, body=b"Open the address that the program printed.")
        return None

    def _receive(self) -> None:
        try:
            length = int(self.headers["Content-Length"] or 0)
            body = self.rfile.read(length) if 0 < length <= _MAX_EVENT_BYTES else b""
            self.server.events.put(msgspec.json.decode(body, type=Event))
        except (ValueError, msgspec.DecodeError):
            self._reply(HTTPStatus.BAD_REQUEST)
        else:
            self._reply(HTTPStatus.NO_CONTENT)

    def _stream(self) -> None:
        """Send server-sent events. A slow tab skips frames and never holds the program up."""
        server = self.server
        self._reply(HTTPStatus.OK, "text/event-stream", b"retry: 500\n\n")
        self._count_tab(+1)
        try:
            sent, ended = None, False
            while not ended:
                with server.changed:
                    if server.message is sent:
                        server.changed.wait(_HEARTBEAT)
                    message, ended = server.message, server.ended
                self.wfile.write(b":\n\n" if message is sent else b"data: " + message + b"\n\n")
                sent = message
        finally:
            self._count_tab(-1)

    def _count_tab(self, change: int) -> None:
        with self.server.changed:
            self.server.last_seen = monotonic()
            self.server.tabs += change
            self.server.changed.notify_all()

    def _reply(self, status: HTTPStatus, kind: str = "text/plain", body: bytes = b"") -> None:
        self.send_response(status)
        for header, value in {"Content-Type": f"{kind}; charset=utf-8", **_HEADERS}.items():
            self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the terminal."""


def page_files() -> dict[str, bytes]:
    """Return page.html, and the styles and scripts that it loads."""
    assets = {file.name: file for file in (files(__package__) / "assets").iterdir()}
    wanted = [name for name in assets if name.rpartition(".")[2] in _KINDS]
    return {name: assets[name].read_bytes() for name in wanted} | {
        "palette.css": _palette_css().encode()
    }


def _palette_css() -> str:
    return "\n".join(
        f":root[data-theme={theme}] {{ color-scheme: {theme}; "
        + " ".join(f"--{name}: {code};" for name, code in colours.items())
        + " }"
        for theme, colours in THEMES.items()
    )
