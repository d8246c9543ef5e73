"""Serving a page to this machine alone: on loopback, at a free port, behind a secret address."""

import secrets
import sys
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # with no-referrer, a browser may hide our own Origin
    "X-Content-Type-Options": "nosniff",
}


class LoopbackServer(ThreadingTCPServer):
    """A server whose `url` holds a token that other users and other sites cannot guess."""

    daemon_threads = True
    request_queue_size = 32

    def __init__(self, handler: type["GuardedHandler"], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), handler)
        port = self.server_address[1]
        self.token = secrets.token_urlsafe(16)
        self.hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self.url = f"http://{self.hosts[0]}/{self.token}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # a tab may go away at any moment
            super().handle_error(request, client_address)


class GuardedHandler(BaseHTTPRequestHandler):
    """Each `do_` method of a subclass starts with `admit`."""

    server: LoopbackServer
    disable_nagle_algorithm = True

    def admit(self) -> str | None:
        """Return the path after the token, or refuse. Checking Host defeats DNS rebinding."""
        token, _, name = self.path.removeprefix("/").partition("/")
        host = self.headers["Host"]
        knows_token = secrets.compare_digest(token.encode(), self.server.token.encode())
        from_own_page = self.headers["Origin"] in (None, f"http://{host}")
        if knows_token and host in self.server.hosts and from_own_page:
            return name
        self.reply(HTTPStatus.FORBIDDEN, body=b"Open the address that the program printed.")
        return None

    def read_json(self, shape: type[T], max_bytes: int) -> T:
        """Return the request's body. Raises ValueError."""
        length = int(self.headers["Content-Length"] or 0)
        body = self.rfile.read(length) if 0 < length <= max_bytes else b""
        try:
            return msgspec.json.decode(body, type=shape)
        except msgspec.DecodeError as error:
            raise ValueError(str(error)) from None

    def reply(
        self,
        status: HTTPStatus,
        kind: str = "text/plain",
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """Send a response. `headers` add to the usual ones, or replace them."""
        self.send_response(status)
        content_type = f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
        for header, value in {"Content-Type": content_type, **_HEADERS, **(headers or {})}.items():
            self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the terminal."""
