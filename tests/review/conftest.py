import shutil
from types import SimpleNamespace

import pytest
from support.classes import lay_out, read_grades
from support.courses import add_write_up, make_course, solution_text
from support.reviewing import Reviewer
from support.same_packages import same_packages  # noqa: F401

from autograder.commands.batch import main

CANVAS = "Student,ID,Section,Sums (51)\nPoints Possible,,,15\nAna,1,,\nBen,2,,\nCy,3,,\n"


@pytest.fixture(scope="session")
def sums(tmp_path_factory):
    """The tiny assignment, with a report: q1 6, q2 4, and q3 5, which is marked by hand."""
    return add_write_up(make_course(tmp_path_factory.mktemp("review")))


@pytest.fixture(scope="session")
def code(sums):
    """Two submissions' texts, named by what the checks give them."""
    slip = "return numbers[-1] - numbers[0]"
    return SimpleNamespace(ten=solution_text(sums), six=solution_text(sums, spread=slip))


@pytest.fixture(scope="session")
def saved_results(sums, code, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    lay_out(folder / "in", {"a/sums.py": code.ten, "b/sums.py": code.six})
    main([str(folder / "in"), "--out", str(folder / "out"), "--unconfined"], sums.course)
    return folder / "out" / ".batch" / "results"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def batch(sums, saved_results, tmp_path, out):
    """Add these files to the download and grade it, with each keyword's text as that option."""
    shutil.copytree(saved_results, out / ".batch" / "results")

    def run(files, *flags, **options):
        argv = [lay_out(tmp_path / "in", files), "--out", out, "--unconfined", *flags]
        for name, text in ({"gradebook": CANVAS} | options).items():
            argv += [f"--{name}", lay_out(tmp_path, {name: text}) / name]
        assert main(list(map(str, argv)), sums.course) == 0
        return read_grades(out)

    return run


@pytest.fixture
def reviewer(sums, out):
    return lambda name="Kim", folder=out, course=sums.course: Reviewer(course, folder, name)
