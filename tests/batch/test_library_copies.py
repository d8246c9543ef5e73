"""Code that relies on the student's own copy of a library file, which grading never uses."""

import pytest
from support.classes import lay_out, read_grades
from support.courses import make_course, solution_text

from autograder.assignment import Assignment
from autograder.commands.batch import main
from autograder.errors import GraderFault
from autograder.staff.batch.grading import Grader

pytestmark = pytest.mark.slow

# The course's `sign` gives 1 or -1, so this is right only with a `sign` that changes nothing.
SPREAD = "return util.sign(max(numbers) - min(numbers))"
CHANGED = "def sign(x): return x"
UNTOUCHED = "def sign(x): return 1 if x >= 0 else -1"


@pytest.fixture
def sums(tmp_path):
    assignment = make_course(tmp_path)
    with (assignment.public / "assignment.toml").open("a") as manifest:
        manifest.write('[library]\npackages = ["rlcourse"]\nprepare = "rlcourse.loader:install"\n')
    return Assignment.load(assignment.course)


@pytest.fixture
def batch(sums, tmp_path, out):
    def run(files):
        argv = [lay_out(tmp_path / "in", files), "--out", out, "--unconfined", "--jobs", 1]
        assert main(list(map(str, argv)), sums.course) == 0
        return read_grades(out)

    return run


@pytest.fixture
def trials(monkeypatch):
    """The copies that were in use in each run of a trial."""
    seen, run_checks = [], Grader.run_checks

    def noting(self, files, rules=(), library_copies=()):
        if rules:
            seen.append(sorted(library_copies))
        return run_checks(self, files, rules, library_copies)

    monkeypatch.setattr(Grader, "run_checks", noting)
    return seen


def states(grades):
    return {name: (row["total"], row["held"]) for name, row in grades.items()}


def test_a_grade_is_held_just_if_a_copy_would_earn_more(sums, batch, trials, out):
    top = "import game, util\nfrom featureExtractors import *"  # which has a `util` too
    relies = solution_text(sums, top=top, spread=SPREAD)
    grades = batch({
        "ana/sums.py": relies,
        "ana/game.py": "import util",
        "ana/util.py": "from mine import sign",
        "ana/mine.py": CHANGED,
        "ben/sums.py": relies,
        "ben/util.py": UNTOUCHED,
        "cy/sums.py": solution_text(sums, top="import util"),
        "cy/util.py": "broken(",
        "ed/sums.py": relies.replace("util.sign", "game.sign"),  # it has all of util's names
        "ed/util.py": CHANGED,
        "di/partner.txt": "ana",
        "ana/partner.txt": "di",
    })  # fmt: skip
    held, settled = ("6", "yes"), ("6", "no")
    assert states(grades) == {
        "ana": held,
        "ben": settled,
        "cy": ("10", "no"),
        "di": held,
        "ed": held,
    }
    assert "own util.py. With that, the checks may give 10, not 6." in grades["ana"]["attention"]
    assert grades["ben"]["flags"] == ""
    assert trials.count(["util.py"]) == 2  # Ben's and Ed's, since full marks need no trial
    assert [path.name for path in out.glob("submissions/ana/not-used/*")] == ["1_util.py"]
    assert "may give" not in (out / "feedback/ana.txt").read_text()

    trials.clear()
    with (out / "overrides.toml").open("a") as overrides:
        accept = grades["ana"]["flags"]
        overrides.write(f'[[override]]\nstudent = "ana"\naccept = "{accept}"\nreason = "Seen"\n')
    assert states(batch({}))["ana"] == settled
    assert trials == []
    assert states(batch({"ben/util.py": CHANGED}))["ben"] == held
    assert trials == [["util.py"], []]


def test_a_trial_that_fails_holds_the_grade_until_it_has_run(sums, batch, monkeypatch):
    run_checks = Grader.run_checks

    def failing(self, files, rules=(), library_copies=()):
        if rules:
            raise GraderFault("The disk is full.")
        return run_checks(self, files)

    relies = solution_text(sums, top="import util", spread=SPREAD)
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "run_checks", failing)
        grades = batch({"ana/sums.py": relies, "ana/util.py": UNTOUCHED})
    assert states(grades) == {"ana": ("6", "yes")}
    assert "The disk is full." in grades["ana"]["attention"]
    assert states(batch({})) == {"ana": ("6", "no")}
