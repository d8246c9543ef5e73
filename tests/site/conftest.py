import shutil
from contextlib import ExitStack

import pytest
from support.browser import browser, page  # noqa: F401
from support.commands import ROOT, run
from support.courses import edit, make_course
from support.workspace import Host, Workspace, without_python

from autograder.model.assignment import Assignment
from autograder.model.course import Course


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """A function that returns an assignment's site. All of pytest's workers share one build."""
    fcntl = pytest.importorskip("fcntl")
    if not shutil.which("npm"):
        pytest.skip("there is no npm on PATH")
    own = tmp_path_factory.getbasetemp()
    shared = (own if worker_id == "master" else own.parent) / "sites"
    shared.mkdir(exist_ok=True)

    def build(name):
        out = shared / name
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not out.exists():
                root = quick_course(shared).course.root if name == "sums" else ROOT
                done = run("grader.py", "site", "-A", name, "--out", out, cwd=root, timeout=900)
                assert done.returncode == 0, done.stderr
        return out

    return build


def quick_course(folder):
    """The assignment that `new` makes, with limits that are soon reached."""
    sums = make_course(folder)
    limits = "[limits]\ncheck_seconds = 0.5\nmemory_mb = 100\n\n"
    edit(
        sums.public / "assignment.toml",
        '[[questions]]\nname = "q1"',
        f'{limits}[[questions]]\nname = "q1"',
    )
    return sums


@pytest.fixture
def sums(site):
    return Assignment.load(Course(site("sums").parent / "course"))


@pytest.fixture
def host():
    """A function that serves a folder until the test ends."""
    with ExitStack() as stack:
        yield lambda *settings: stack.enter_context(Host(*settings))


@pytest.fixture
def visit(site, host, page):  # noqa: F811
    """A function that opens an assignment's workspace for the first time."""

    def first_visit(name, python=True):
        if not python:
            without_python(page.context)
        return Workspace(page, host(site(name)).url)

    return first_visit
