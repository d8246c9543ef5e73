"""The hidden cases go into the feedback only when nobody can hand in any more."""

import random
import re
import shlex
import shutil
import sys
from datetime import datetime, timedelta

import pytest
from support.classes import lay_out, override, read_grades, read_zip
from support.courses import SPREAD, make_course, solution_text
from support.publishing import call
from support.systems import Blackboard, Canvas, Student

from autograder.commands import batch, review, term
from autograder.judge.cases import SEED_PREFIX
from autograder.model.course import Course
from autograder.model.results import REVEALED
from autograder.staff.publishing.release import Release
from autograder.support.bundle import write_folder
from autograder.support.errors import UsageError

ANA, BEN = CLASS = [Student("Ana", "Ovale", "aovale", 11), Student("Ben", "Ito", "bito", 12)]
SECRET = "5eed" * 8
ON_TIME = datetime(2026, 9, 20, 12)
TERM = """\
time_zone = "UTC"
penalty.percent_per_day = 10
{top}
[[assignments]]
name = "sums"
folder = "out"
{deadline}
{own}
"""
EXTENSION = '[[assignments.extensions]]\nstudent = "{}"\n{}'
SHARING = '[[assignments]]\nname = "again"\nfolder = "again"\ndeadline = 2026-10-05'
AGAIN = """\
title = "Again"
points = 4
files = ["sums.py"]
questions = [{ name = "q1", points = 4, same_as = "sums.q2" }]
"""


def memorised(sums):
    """Return code whose `spread` is right only for the lists of the public check."""
    rng = random.Random("public/0/test_spread_of_any_list/data")
    known = [rng.sample(range(-99, 100), rng.randint(3, 6)) for _ in range(10)]
    return solution_text(
        sums, spread=f"{SPREAD} if numbers in {known} else numbers[-1] - numbers[0]"
    )


class Class:
    """Ana fails only a hidden check. Ben has handed in nothing. It is due on 21 September."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.out, self._monkeypatch = folder, folder / "out", monkeypatch
        self.course = Course(folder / "course")
        self.plan()

    def plan(self, top="", own="", deadline="deadline = 2026-09-21"):
        lay_out(self.folder, {"term.toml": TERM.format(top=top, own=own, deadline=deadline)})

    def at(self, time, seconds=0):
        now = datetime.fromisoformat(f"2026-{time}+00:00") + timedelta(seconds=seconds)
        self._monkeypatch.setattr("autograder.staff.refresh.now", lambda: now)
        return self

    def hand_in(self, student, code, system=Blackboard, time=ON_TIME):
        lms = system(CLASS, {"Sums": 10})
        name = lms.upload(student, "Sums", "sums.py", time)
        lay_out(self.folder, {f"in/{name}": code, "export.csv": lms.export()})

    def batch(self, *flags, listed=True):
        argv = [self.folder / "in", "--out", self.out, "--policy", self.folder / "term.toml"]
        argv += ["--gradebook", self.folder / "export.csv"] * listed
        return batch.main([*map(str, argv), "-A", "sums", "--unconfined", *flags], self.course)

    def update(self):
        review.main([str(self.out), "--update"], self.course)
        return self.shows_cases()

    def feedback(self, kind="txt"):
        return next(self.out.glob(f"feedback/*Ovale*.{kind}")).read_text(encoding="utf-8")

    def shows_cases(self):
        shown = {"spread([" in self.feedback(kind) for kind in ("txt", "html")}
        assert len(shown) == 1
        return shown.pop()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("revealing")
    sums = make_course(folder)
    sums.seed_file.write_text(f'seed = "{SEED_PREFIX}{SECRET}"')
    lay_out(sums.course.public, {"again/assignment.toml": AGAIN})
    start = Class(folder, None)
    start.hand_in(ANA, memorised(sums))
    start.batch()
    return folder, sums


@pytest.fixture
def klass(graded, tmp_path, monkeypatch):
    shutil.copytree(graded[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(term, "refuse_leaks", lambda *_: None)
    return Class(tmp_path, monkeypatch)


DATE = "show_hidden_after = 2026-09-21\n"
EXTRA = 'extra_slip_days = [{{ student = "{}", days = 2 }}]'


@pytest.mark.parametrize(
    ("top", "own", "last", "who"),
    [
        ("grace_minutes = 30", "", "09-22 00:29", "Ovale"),
        ("slip_days = 2", "", "09-23 23:59", "Ovale"),  # she may hand in again
        ("slip_days = 5\nmax_slip_days = 1", "", "09-22 23:59", "Ito"),
        (EXTRA.format("bito"), "", "09-23 23:59", "Ito"),
        (EXTRA.format("bitto"), "", "09-23 23:59", "bitto, who is not in this class"),
        ("slip_days = 1", EXTENSION.format("bito", "days = 3"), "09-25 23:59", "Ito"),
        ("", EXTENSION.format("bitto", "until = 2026-09-30 17:00:00"), "09-30 17:00", "bitto"),
        ("slip_days = 1", SHARING, "10-06 23:59", "again has some of the same checks"),
    ],
)
def test_a_date_that_comes_too_early_waits_for_everyone(klass, capsys, top, own, last, who):
    klass.plan(top, DATE + own)
    assert not klass.at(last, seconds=59).update()
    said = capsys.readouterr().out.partition("The hidden cases are not shown")[2]
    assert f"until 2026-{last} UTC" in said
    assert who in said
    assert klass.at(last, seconds=60).update()


def test_slip_days_in_doubt_count_as_left_and_an_excused_student_does_not_count(klass):
    earlier = '[[assignments]]\nname = "other"\nfolder = "other"\ndeadline = 2026-09-01'
    unshared = AGAIN.replace('same_as = "sums.q2"', 'title = "T", checks.x = {}')
    lay_out(klass.course.public, {"other/assignment.toml": unshared})
    klass.plan(f"slip_days = 2\n{earlier}", DATE + EXTENSION.format("bito", "days = 30"))
    lay_out(klass.out, {"overrides.toml": override('"bito"', "excused = true")})
    assert not klass.at("09-23 12:00").update()
    assert klass.at("09-24 00:00").update()


def test_the_date_itself_is_kept_and_must_be_one(klass, capsys):
    klass.plan(own='show_hidden_after = "1 October 2026 5 pm"')
    assert not klass.at("10-01 17:00").update()
    assert "not shown until a run after 2026-10-01 17:00 UTC.\n" in capsys.readouterr().out
    assert klass.at("10-01 17:01").update()
    klass.plan(own='show_hidden_after = "soon"')
    with pytest.raises(UsageError, match="show_hidden_after`: 'soon' is not a date"):
        klass.update()


@pytest.mark.parametrize(
    ("plan", "listed", "says"),
    [
        ({"own": EXTENSION.format("bito", "days = 9")}, True, "until 2026-09-30 23:59 UTC by Ito"),
        ({"deadline": ""}, True, "No deadline is known for Ito"),
        ({"top": "slip_days = 9"}, False, "anyone who has handed in nothing yet"),
    ],
)
def test_reveal_is_refused_before_anything_is_written(klass, plan, listed, says):
    shutil.rmtree(klass.out)
    klass.plan(**plan)
    with pytest.raises(UsageError, match=says):
        klass.at("09-25 12:00").batch("--reveal", listed=listed)
    assert not klass.out.exists()


def test_the_folder_remembers_it_and_an_extension_closes_it_again(klass, graded):
    assert not klass.shows_cases()
    klass.at("09-25 12:00").batch("--reveal")
    assert REVEALED in klass.feedback()
    assert "Likely cause: The list need not be sorted." in klass.feedback("html")
    for path in [*klass.out.glob("feedback/*"), *klass.out.glob("results/*")]:
        assert SECRET not in path.read_text(encoding="utf-8")
    term.main([str(klass.folder / "term.toml"), "--out", str(klass.folder / "term")], klass.course)
    assert klass.shows_cases()

    klass.plan(own=EXTENSION.format("bito", "days = 9"))
    assert not klass.update()
    assert "--case" not in klass.feedback()
    klass.hand_in(BEN, memorised(graded[1]))  # the same files as Ana's
    klass.batch()
    assert not klass.shows_cases()
    assert klass.at("10-01 00:00").update()
    ana, ben = sorted(read_grades(klass.out).values(), key=lambda row: row["held"])
    assert (ana["held"], ben["held"], ben["total"]) == ("no", "yes", "6")
    flag = re.search(r"after-reveal:\w+", ben["flags"])[0]
    lay_out(klass.out, {"overrides.toml": override('"bito"', f'accept = "{flag}"')})
    klass.batch("--forget", "reveal")
    assert not klass.shows_cases()
    assert {row["held"] for row in read_grades(klass.out).values()} == {"no"}


@pytest.mark.slow
def test_the_command_in_canvas_feedback_runs_the_case_in_a_download(klass, graded, tmp_path):
    shutil.rmtree(klass.folder / "in")
    shutil.rmtree(klass.out)
    klass.hand_in(ANA, memorised(graded[1]), Canvas)
    klass.at("09-25 12:00").batch("--reveal")
    [feedback] = read_zip(klass.out / "canvas-feedback.zip").values()
    case = re.search(r"spread\(\[.*\]\)", feedback.decode())[0]
    _, *command = shlex.split(re.search("Rerun this case: (.*)", feedback.decode())[1])

    home = tmp_path / "download"
    write_folder(home, Release(graded[1]).files)
    lay_out(home, {"student/sums.py": memorised(graded[1])})
    done = call(sys.executable, *command, cwd=home)
    assert (done.returncode, case in done.stdout) == (1, True), done.stdout + done.stderr
    lay_out(home, {"student/sums.py": solution_text(graded[1])})
    done = call(sys.executable, *command, cwd=home)
    assert (done.returncode, "/4" in done.stdout) == (0, False)
