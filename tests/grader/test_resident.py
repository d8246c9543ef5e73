"""A judge that stays gives the grades that a new one would."""

import os
import shutil
import sys

import psutil
import pytest
from support.courses import MEAN, edit, make_course, submit
from support.grading import grade

from autograder.judge import grading, separate
from autograder.support.errors import GraderFault, HiddenFault

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only there does a judge stay")


def add_to_checks(sums, text):
    with (sums.public / "test_public.py").open("a") as checks:
        checks.write(f"\n{text}\n")


@pytest.fixture
def collectors(sums, tmp_path):
    """Return a function that lists the processes which have collected the checks."""
    record = tmp_path / "collectors"
    add_to_checks(
        sums, f"import os\nwith open({str(record)!r}, 'a') as f: print(os.getpid(), file=f)"
    )
    return lambda: list(dict.fromkeys(map(int, record.read_text().split())))


@pytest.mark.parametrize("can_fork", [pytest.param(True, marks=needs_fork), False])
def test_a_submission_leaves_nothing_for_the_next(
    sums, tmp_path, collectors, monkeypatch, request, can_fork
):
    if not can_fork:
        separate.dismiss_judges()
        monkeypatch.setattr(separate, "CAN_FORK", False)
        request.addfinalizer(separate.dismiss_judges)
    edit(sums.public / "test_public.py", "mean([1, 2])\n", "mean([1, 2])\n    SEEN.pop()\n")
    add_to_checks(sums, "SEEN = [1]")
    leaves = "import colorsys; open('../left', 'w')"
    looks = (
        "import os, sys\n"
        "assert not {'colorsys', 'pytest', 'test_public'} & sys.modules.keys()\n"
        f"assert os.listdir('..') == ['code']\n{MEAN}"
    )
    assert grade(sums, submit(sums, tmp_path / "first", top=leaves)).score == 10
    assert grade(sums, submit(sums, tmp_path / "second", mean=looks)).score == 10
    assert len(collectors()) == (1 if can_fork else 2)


def test_changed_checks_points_and_library_count_at_once(sums, tmp_path, monkeypatch):
    library = tmp_path / "site" / "toolbox" / "__init__.py"
    library.parent.mkdir(parents=True)
    library.write_text("")
    monkeypatch.syspath_prepend(library.parents[1])
    manifest = sums.public / "assignment.toml"
    edit(manifest, "format = 1", 'library.packages = ["toolbox"]')
    sums = type(sums).load(sums.course)
    code = submit(sums, tmp_path / "code", top="from toolbox import *")
    assert grade(sums, code).score == 10
    library.write_text("max = min")
    assert grade(sums, code).score == 6
    edit(sums.public / "test_public.py", "largest - smallest", "0")
    assert grade(sums, code).score == 10
    edit(manifest, "points = 10", "points = 11")
    edit(manifest, "points = 4", "points = 5")
    assert grade(sums, code).score == 11


def test_a_course_that_is_gone_does_not_trouble_the_next(sums, tmp_path):
    other = make_course(tmp_path / "other")
    assert grade(other, other.solutions).score == 10
    shutil.rmtree(other.course.root)
    assert grade(sums, sums.solutions).score == 10


def test_each_job_has_its_own_choice_of_checks(sums):
    def ran(**options):
        return len(list(grade(sums, sums.solutions, **options).checks()))

    assert [ran(checks=("mean_of_a_pair",)), ran(), ran(hidden=False), ran()] == [1, 5, 3, 5]


@needs_fork
@pytest.mark.parametrize("victim", ["first", "second", "fork server"])
def test_a_judge_that_was_killed_while_it_waited_is_replaced(sums, collectors, monkeypatch, victim):
    monkeypatch.setattr(grading, "PAUSES_BEFORE_TRIES", (0, 0))
    before = grade(sums, sums.solutions)
    second = psutil.Process(*collectors())
    server = min(second.children(), key=lambda child: child.pid != os.getsid(child.pid))
    {"first": second.parent(), "second": second, "fork server": server}[victim].kill()
    assert grade(sums, sums.solutions) == before


@needs_fork
@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 9)", "os._exit(0)", "os._exit(1)"])
def test_a_judge_that_dies_gives_no_grade(sums, monkeypatch, ending):
    monkeypatch.setattr(grading, "PAUSES_BEFORE_TRIES", (0,))
    edit(sums.public / "test_public.py", "pair(student):", f"pair():\n    import os; {ending}")
    with pytest.raises(GraderFault, match="The judge ended"):
        grade(sums, sums.solutions)


def test_a_fault_in_a_hidden_check_is_still_known_as_one(sums):
    (sums.hidden / "test_hidden.py").write_text("def test_mean_of_a_pair():\n    1 / 0")
    with pytest.raises(HiddenFault, match="ZeroDivisionError"):
        grade(sums, sums.solutions)
