"""Code that relies on the student's own copy of a library file, which grading never uses."""

from pathlib import Path

import pytest
from support.classes import lay_out, read_grades
from support.courses import edit, make_course, solution_text

import rlcourse
from autograder.commands.batch import main
from autograder.model.assignment import Assignment
from autograder.staff.batch.grade_uploads import Grader
from autograder.staff.intake.download import open_download
from autograder.staff.intake.library_copies import MAX_SETS
from autograder.support.errors import GraderFault

# The course's `sign` gives 1 or -1, so this is right only with a `sign` that changes nothing.
SPREAD = "return util.sign(max(numbers) - min(numbers))"
CHANGED = "def sign(x): return x"
UNTOUCHED = "def sign(x): return 1 if x >= 0 else -1"
LIBRARY = Path(rlcourse.__file__).parent
IN_PLACE = "rlcourse/classic/util.py"
OURS = (LIBRARY / "classic/util.py").read_text()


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


@pytest.mark.slow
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
    told = "copy of util.py. If it used their copy, the checks might give 10 points instead of 6."
    assert told in grades["ana"]["attention"]
    assert grades["ben"]["flags"] == ""
    assert trials.count(["util.py"]) == 2  # Ben's and Ed's, since full marks need no trial
    assert [path.name for path in out.glob("submissions/ana/not-used/*")] == ["1_util.py"]
    assert "might give" not in (out / "feedback/ana.txt").read_text()

    trials.clear()
    with (out / "overrides.toml").open("a") as overrides:
        accept = grades["ana"]["flags"]
        overrides.write(f'[[override]]\nstudent = "ana"\naccept = "{accept}"\nreason = "Seen"\n')
    assert states(batch({}))["ana"] == settled
    assert trials == []
    assert states(batch({"ben/util.py": CHANGED}))["ben"] == held
    assert trials == [["util.py"], []]


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_copy_is_tried_wherever_it_is_and_holds_the_grade_if_it_is_hindered(sums, batch, out):
    # A hindered copy then makes the failed check wait, so that it shows no cause of its own.
    [checks] = sums.public.glob("test_*.py")
    waits = """@needs(after=["mean_of_a_pair"])
def test_spread_of_any_list(student, rng, passed):
    "The spread is right."
    from autograder.failures import relying_on
    with relying_on(passed, "mean_of_a_pair"):
        check_spread(student, rng)
def check_spread("""
    edit(checks, "def test_spread_of_any_list(", waits)
    relies = solution_text(sums, top="import util", spread=SPREAD)
    through_game = solution_text(sums, top="import game", spread=SPREAD.replace("util", "game"))
    grades = batch({
        "in_place/student/sums.py": through_game,
        f"in_place/{IN_PLACE}": f"{OURS}\nfrom rlcourse.classic.mine import sign",
        "in_place/rlcourse/classic/mine.py": CHANGED,
        "second/sums.py": relies,
        "second/util.py": UNTOUCHED,
        "second/util-1.py": CHANGED,
        "package/sums.py": through_game,
        "package/util.py": f"import not_installed\n{CHANGED}",
        "lock/sums.py": relies,
        "lock/util.py": f"import multiprocessing\nmultiprocessing.Lock()\n{CHANGED}",
        "python2/sums.py": relies,
        "python2/util.py": f"import not_installed\nprint 'old'\n{CHANGED}",
        "unread/sums.py": relies,
        "unread/util.py": "#" * int(sums.manifest.limits.answer_mb * 2**20 + 1),
    })  # fmt: skip
    held = {name for name, row in grades.items() if row["held"] == "yes"}
    assert held == {"in_place", "second", "package", "lock", "unread"}
    assert f"{IN_PLACE}. If it used" in grades["in_place"]["attention"]
    assert (out / "submissions/second/not-used/1_util.py").read_text() == CHANGED
    assert "could not tell. In the trial, the code imports a" in grades["package"]["attention"]
    assert "or a lock" in grades["lock"]["attention"]
    assert grades["python2"]["flags"] == ""


def read_upload(assignment, folder, files):
    lay_out(folder / "class" / "ana", files)
    with open_download(folder / "class", assignment) as download:
        return download.read(0)


@pytest.mark.parametrize(
    ("files", "sets"),
    [
        ({"util.py": OURS.replace("\n", "\r\n"), IN_PLACE: OURS}, []),
        ({"pacman.py": (LIBRARY.parent / "pacman.py").read_text()}, []),
        ({"nn.py": "never = 'imported'"}, []),
        ({"tool/__init__.py": "", "tool/util.py": CHANGED}, []),
        ({"util.py": OURS, "util (1).py": CHANGED}, [{"util.py": CHANGED}]),
        ({"util.py": CHANGED, "old/util.py": CHANGED}, [{"util.py": CHANGED}]),
        ({"util.py": "a", "old/game.py": "b"}, [{"util.py": "a"}, {"game.py": "b"}]),
        ({"util.py": "a", f"p3/{IN_PLACE}": "b"}, [{"util.py": "a"}, {IN_PLACE: "b"}]),
    ],
)
def test_each_copy_that_differs_from_ours_is_in_a_set(sums, tmp_path, files, sets):
    submission = read_upload(sums, tmp_path, {"sums.py": "import game, pacman"} | files)
    found = [{path: text.decode() for path, text in each.items()} for each in submission.copy_sets]
    assert (found, submission.untried_copies) == (sets, [])


def test_the_number_of_trials_is_bounded(sums, tmp_path):
    files = {f"util-{number}.py": f"x = {number}" for number in range(MAX_SETS + 1)}
    submission = read_upload(sums, tmp_path, {"sums.py": "import util"} | files)
    assert len(submission.copy_sets) == MAX_SETS
    assert submission.untried_copies
