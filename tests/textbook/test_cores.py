"""The labs' runs on several cores: with real helper processes, and real students' files."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from operator import methodcaller

import psutil
import pytest
from support.commands import ROOT
from support.lab_runs import edited_solution, read_csv, run_lab

from autograder.model.course import Course
from rlcourse.demos.student_code import StudentCode
from rlcourse.labs.cores import NOT_REPEATABLE, Cores
from rlcourse.labs.helper import MOST_PRINTED

# Job 0 holds the program back until the helper has been through all the jobs after it.
LAB = """
import os, sys, time
from pathlib import Path
print("loading")
sys.done_here = []  # outside this file, where the lab does not look for what a file remembers
total = 0

class Tally:
    seen = set()

def run(number, memory={{}}):
    global total
    here = sys.done_here
    from neighbour import square
    marker = Path(__file__).with_name("helped")
    if number == 1 and not here:
        marker.touch()
    while number == 0 and not marker.exists():
        time.sleep(0.01)
    if number == 0 or here:
        here.append(number)
    {}
    return square(number)
"""


def spread(folder, line):
    """Return the answers of six jobs, and which of them this process has done."""
    (folder / "spreadLab.py").write_text(LAB.format(line))
    (folder / "neighbour.py").write_text("def square(x): return x * x")
    code = StudentCode(Course(ROOT), folder)
    lab = code.load("spreadLab.py")
    with Cores(2, code) as cores:
        batch = cores.start([partial(methodcaller("run", n), lab) for n in range(6)])
        assert list(batch) == list(range(6))
    return batch.answers, vars(sys).pop("done_here")


@pytest.fixture(autouse=True)
def search_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("neighbour", None)


def test_a_helper_does_the_later_jobs_and_their_prints_come_in_order(tmp_path, capsys):
    answers, here = spread(tmp_path, "print(number); print(-number, file=sys.stderr)")
    assert answers == [0, 1, 4, 9, 16, 25]
    assert here in ([0, 1], [0, 1, 2])
    assert capsys.readouterr() == ("loading\n0\n1\n2\n3\n4\n5\n", "0\n-1\n-2\n-3\n-4\n-5\n")
    assert not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize(
    ("line", "answers"),
    [
        ("return sum(here)", [0, 1, 3, 6, 10, 15]),
        # These agree with the helper at the job where the two meet, but not at its first job.
        ("total += 1; return total > 1", [False, *[True] * 5]),
        ("Tally.seen.add(number); return len(Tally.seen) > 1", [False, *[True] * 5]),
        ("memory[number] = 0; return len(memory) > 1", [False, *[True] * 5]),
    ],
    ids=["elsewhere", "in a variable", "in a class", "in a default"],
)
def test_code_that_remembers_gets_the_results_of_one_core(tmp_path, capsys, line, answers):
    assert spread(tmp_path, line) == (answers, [0, 1, 2, 3, 4, 5])
    assert capsys.readouterr().err == NOT_REPEATABLE + "\n"


@pytest.mark.parametrize(
    ("line", "is_redone"),
    [
        ("assert here or number != 4", lambda here: 4 in here and 5 not in here),
        (f"print('.' * {MOST_PRINTED} * (number == 4))", lambda here: 4 in here and 5 not in here),
        ("if not here: marker.touch(); os._exit(1)", lambda here: len(here) == 6),
    ],
    ids=["raises", "prints too much", "dies"],
)
def test_what_fails_in_a_helper_is_done_again_here(tmp_path, line, is_redone):
    answers, here = spread(tmp_path, line)
    assert answers == [0, 1, 4, 9, 16, 25]
    assert is_redone(here)


def test_an_error_is_raised_here_and_ends_a_helper_that_never_would(tmp_path):
    before = set(psutil.Process().children())
    with pytest.raises(ZeroDivisionError):
        spread(tmp_path, "1 / 0 if here else (marker.touch(), time.sleep(1000))")
    assert set(psutil.Process().children()) <= before


@pytest.mark.slow
def test_the_number_of_cores_changes_no_result(tmp_path, capsys):
    def curves(jobs):
        flags = ("--study", "collapse", "--runs", 30, "--jobs", jobs, "--out", tmp_path)
        return run_lab(capsys, "policy", *flags), read_csv(tmp_path / "collapse_curves.csv")

    assert curves(1) == curves(2)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it sends signals")
@pytest.mark.parametrize("ending", ["ctrl-c", "killed"])
def test_no_helper_outlives_an_endless_loop(tmp_path, ending):
    loop = "    while True: open(f'{__file__}.{__import__(\"os\").getpid()}', 'w').close()\n"
    edited_solution(tmp_path, "policyLab.py", "    preferences = theta @ x\n", loop)
    flags = ["--code", tmp_path, "--out", tmp_path, "--jobs", "2"]
    with subprocess.Popen(
        [sys.executable, "lab.py", "policy", *flags],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as program:
        while len(list(tmp_path.glob("policyLab.py.*"))) < 2:
            assert program.poll() is None
            time.sleep(0.05)
        (helper,) = psutil.Process(program.pid).children()
        if ending == "ctrl-c":
            os.killpg(program.pid, signal.SIGINT)
            said = program.stderr.read()
            assert "in probabilities" in said and "Traceback" not in said
        else:
            program.kill()
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 30
        while helper.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
