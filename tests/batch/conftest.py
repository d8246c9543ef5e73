import shutil
from types import SimpleNamespace

import pytest
from support.classes import lay_out, read_csv, read_grades
from support.courses import make_course, solution_text
from support.reviewing import Reviewer
from support.same_packages import same_packages  # noqa: F401

from autograder.commands.batch import main


@pytest.fixture(scope="session")
def sums(tmp_path_factory):
    """The tiny assignment. Tests that alter a course make their own."""
    return make_course(tmp_path_factory.mktemp("batch"))


@pytest.fixture(scope="session")
def code(sums):
    """Two submissions' texts, named by their scores out of 10."""
    slip = "return numbers[-1] - numbers[0]"
    return SimpleNamespace(ten=solution_text(sums), six=solution_text(sums, spread=slip))


@pytest.fixture(scope="session")
def saved_results(sums, code, tmp_path_factory):
    """Real results for `code`, which spare most tests the time of grading it again."""
    folder = tmp_path_factory.mktemp("saved")
    lay_out(folder / "in", {"a/sums.py": code.ten, "b/sums.py": code.six})
    main([str(folder / "in"), "--out", str(folder / "out"), "--unconfined"], sums.course)
    return folder / "out" / ".batch" / "results"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def batch(sums, saved_results, tmp_path, out):
    """Run the command on these files, with each keyword's text as that option's file."""
    shutil.copytree(saved_results, out / ".batch" / "results")

    def run(files, *flags, **options):
        argv = [lay_out(tmp_path / "in", files), "--out", out, "--unconfined", *flags]
        for name, text in options.items():
            argv += [f"--{name}", lay_out(tmp_path, {name: text}) / name]
        assert main(list(map(str, argv)), sums.course) == 0
        return read_grades(out)

    return run


@pytest.fixture
def reviewer(sums, out):
    return lambda name="Kim", folder=out, course=sums.course: Reviewer(course, folder, name)


@pytest.fixture
def imported(out):
    """Return the grades in a Canvas import by id, or in a Moodle import by participant."""

    def read():
        header, *rows = read_csv(out / "gradebook-import.csv")
        if "Grade" in header:
            return {row[0].split()[-1]: float(row[header.index("Grade")]) for row in rows}
        return {row[1]: float(row[-1]) for row in rows if row[1]}

    return read
