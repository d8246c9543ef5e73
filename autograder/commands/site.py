"""Build the browser workspace of one assignment: static files that any web host can serve.

This needs npm and pip. Nothing is written, and the exit status is 1, if the site would hold an
answer or a hidden check, or if the solution does not pass in the browser's Python.
"""

import sys
import textwrap
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autograder.browser.site.building import Refusal, build_site
from autograder.browser.site.folder import check_destination, write_site
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.handed_out import remember_release
from autograder.support.arguments import Parser, add_assignment
from autograder.support.errors import UsageError


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "site")
    add_assignment(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder to publish")
    parser.add_argument("--serve", action="store_true", help="try the site on this machine")
    parser.add_argument("--port", type=int, default=8000, help="for --serve (default: 8000)")
    options = parser.parse_args(argv)
    if not options.out and not options.serve:
        parser.error("give --out DIR, --serve or both")
    assignment = Assignment.load(course, options.assignment)
    with TemporaryDirectory() as temporary:
        out = options.out or Path(temporary)
        check_destination(out)
        server = _listen(out, options.port) if options.serve else None  # a busy port shows at once
        try:
            files = build_site(assignment, say=partial(print, flush=True))
        except Refusal as refusal:
            print("Nothing was written, because:", file=sys.stderr)
            print(textwrap.indent(str(refusal), "  "), file=sys.stderr)
            return 1
        remember_release(assignment)
        write_site(out, files)
        size = f"{len(files)} files, {sum(map(len, files.values())) / 1e6:.1f} MB"
        print(f"Wrote {options.out or 'the site'}: {size}, with no answer or hidden check.")
        if server:
            print(f"Open http://127.0.0.1:{server.server_port}/ (Ctrl-C ends this)", flush=True)
            with server, suppress(KeyboardInterrupt):
                server.serve_forever()
    return 0


class _QuietHandler(SimpleHTTPRequestHandler):
    # The registry of Windows may call a script plain text.
    extensions_map = {".js": "text/javascript"}  # noqa: RUF012

    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the terminal."""


def _listen(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_QuietHandler, directory=folder))
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot serve on port {port}: {error}; choose another --port") from None
