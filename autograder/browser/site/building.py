"""Putting the site together, and proving that the solution passes in the browser's Python."""

import io
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from autograder.authoring.editions import handout_text, solution_texts
from autograder.authoring.variants import failures
from autograder.browser.site import contents, tools
from autograder.browser.site.folder import lay_out
from autograder.model.assignment import Assignment
from autograder.model.results import Result
from autograder.reports import palette
from autograder.support.bundle import files_under, write_folder


class Refusal(Exception):
    """Students must not get this site. Each line is a reason."""


class _Trial(msgspec.Struct):
    """What frontend/trial.js writes."""

    result: Result | None = None
    problem: str = ""


def build_site(assignment: Assignment, say: Callable[[str], None]) -> dict[str, bytes]:
    """Return the site's files by their names. `say` hears of each step."""
    tools.require_tools()
    release = contents.release_for_browser(assignment)
    with TemporaryDirectory(prefix="site-") as temporary:
        work = Path(temporary, "frontend")
        say("Fetching the packages for the browser.")
        packages = tools.browser_packages(release.requirements, Path(temporary, "packages"))
        tools.install_frontend(work)

        say("Looking for answers and hidden checks.")
        if objections := release.objections():
            raise Refusal("\n".join(objections))

        say("Grading the solution in the browser's Python.")
        write_folder(work, _inputs(assignment, release.files, packages))
        tools.run_script(work, "trial.js")
        _examine(msgspec.json.decode((work / "trial.json").read_bytes(), type=_Trial))

        tools.run_script(work, "bundle.js")
        built = work / "site"
        files = {path.relative_to(built).as_posix(): path for path in files_under(built)}
        return lay_out({name: path.read_bytes() for name, path in files.items()})


def _inputs(
    assignment: Assignment, download: Mapping[str, bytes], packages: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Return what the two scripts read. They add to site/, and nothing else is published."""
    view = contents.view_files(assignment)
    if view:
        view["connection.js"] = (tools.FRONTEND / "view-connection.js").read_bytes()
    description = contents.describe(assignment, download) | {"viewFiles": sorted(view)}
    return {
        "assignment.json": msgspec.json.encode(description),
        "handout.md": handout_text(assignment).encode(),
        "palette.css": palette.stylesheet().encode(),
        "solution.json": msgspec.json.encode(solution_texts(assignment)),
        **{f"download/{name}": content for name, content in download.items()},
        "site/python/packages.zip": _zip(packages),
        "site/course/download.zip": _zip(download),
        "site/course/library.json": msgspec.json.encode(
            contents.teaching_files(assignment, download)
        ),
        **{f"site/course/view/{name}": content for name, content in view.items()},
    }


def _examine(trial: _Trial) -> None:
    if trial.result is None:
        raise Refusal(f"the checks do not run in the browser's Python:\n{trial.problem}")
    if failed := failures(trial.result):
        raise Refusal(f"in the browser's Python, the solution fails {failed}")


def _zip(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same zip, so that a browser need not fetch it again."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
