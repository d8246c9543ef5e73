"""The review page's server. It holds grades, so it is guarded as every loopback page is."""

import threading
import traceback
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath
from urllib.parse import parse_qsl, quote

import msgspec

from autograder.staff.intake.works import SavedFile
from autograder.staff.review import views
from autograder.staff.review.forms import Form
from autograder.staff.review.previews import Preview, carry_out
from autograder.staff.review.session import Session
from autograder.support.errors import UsageError
from autograder.support.files import is_pdf
from autograder.support.loopback import MEDIA_TYPES, GuardedHandler, LoopbackServer

MAX_FORM_BYTES = 2**21

_JSON = "application/json"
# The page states the rest of its policy itself, and a PDF is shown inside the page.
_PAGE_POLICY = {"Content-Security-Policy": "frame-ancestors 'none'; form-action 'none'"}
_PDF_POLICY = {"Content-Security-Policy": "frame-ancestors 'self'"}


class ReviewServer(LoopbackServer):
    def __init__(self, session: Session, port: int = 0) -> None:
        super().__init__(_Handler, port)
        self.session = session
        self.scripts = _scripts()
        self.preview: Preview | None = None  # the last one that was shown

    def start(self) -> None:
        self.session.updater.start()
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def stop(self) -> None:
        """Stop listening, and leave the folder's files up to date."""
        self.shutdown()
        self.server_close()
        with self.session.lock:
            self.session.updater.finish()


class _Handler(GuardedHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        self._handle()

    def do_POST(self) -> None:
        self._handle()

    def _handle(self) -> None:
        address = self.admit()
        if address is None:
            return
        name, _, query = address.partition("?")
        if self.command == "GET" and name in self.server.scripts:
            self._send(self.server.scripts[name], MEDIA_TYPES["js"])
            return
        session = self.server.session
        try:
            form = self.read_json(Form, MAX_FORM_BYTES) if self.command == "POST" else None
            with session.lock:
                if form is None:
                    session.follow_files()
                elif preview := carry_out(form, session, self.server.preview):
                    self.server.preview = preview
                    self._send(msgspec.json.encode(views.asking(session, preview)), _JSON)
                    return
                self._respond(session, name, dict(parse_qsl(query)))
        except ConnectionError:
            raise
        except (ValueError, OSError) as error:  # a UsageError is a ValueError
            self.reply(HTTPStatus.BAD_REQUEST, body=str(error).encode(errors="replace"))
        except Exception:
            traceback.print_exc()
            self.reply(
                HTTPStatus.INTERNAL_SERVER_ERROR, body=b"The program failed: see its terminal."
            )

    def _respond(self, session: Session, name: str, query: dict[str, str]) -> None:
        key = query.setdefault("key", "")
        if name == "":
            self._send(views.page(session).encode(), MEDIA_TYPES["html"], _PAGE_POLICY)
        elif name == "state":
            state = views.state(session, int(query.get("since", 0)))
            self._send(msgspec.json.encode(state), _JSON)
        elif name in views.VIEWS:
            view = {"version": session.version, "html": views.VIEWS[name](session, query)}
            self._send(msgspec.json.encode(view), _JSON)
        elif name == "files":
            self._send(views.zipped_files(session, key), "application/zip", _saved_as(f"{key}.zip"))
        elif name == "document":  # its own name could tell its author to someone who marks blind
            file = _document(session, key)
            saved_as = _saved_as(f"answer{PurePath(file.name).suffix}")
            self._send(session.folder.store.content(file), "application/octet-stream", saved_as)
        elif name == "pdf":
            content = session.folder.store.content(_document(session, key))
            if not is_pdf(content):
                raise UsageError("There is no such PDF.")
            self._send(content, "application/pdf", _PDF_POLICY)
        else:
            self.reply(HTTPStatus.NOT_FOUND)

    def _send(self, body: bytes, kind: str, headers: dict[str, str] | None = None) -> None:
        self.reply(HTTPStatus.OK, kind, body, headers)


def _scripts() -> dict[str, bytes]:
    """Return the page's modules by their paths in staff/, so that their imports hold as written."""
    scripts = {}
    for package in ("review", "outputs"):
        for file in (files(f"autograder.staff.{package}") / "scripts").iterdir():
            if file.name.endswith(".js"):
                scripts[f"{package}/scripts/{file.name}"] = file.read_bytes()
    return scripts


def _document(session: Session, sha256: str) -> SavedFile:
    for readings in session.folder.graded_class.uploads:
        for reading in readings:
            for file in (*reading.texts.values(), *reading.others.values()):
                if file.sha256 == sha256:
                    return file
    raise UsageError("There is no such file.")


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
