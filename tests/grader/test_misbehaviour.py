"""Code that loops, exits, floods or cheats loses only the points that it has not earned."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.commands import run
from support.courses import MEAN, edit, submit
from support.grading import check, grade, scores

SWALLOWING_LOOP = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"

# What mean() does, the status that it earns, and what the student is told.
IN_A_CALL = {
    "loop": ("while True: pass", "timeout", "sums.py, line 7, in mean\n    while True"),
    "loop that swallows exceptions": (SWALLOWING_LOOP, "timeout", "of CPU time"),
    "loop inside C": ("return sum(range(10**15))", "timeout", "of CPU time"),
    "sleep": ("import time; time.sleep(1000)", "timeout", "after waiting"),
    "printing loop": ("while True: print('x' * 999)", "timeout", "printed more than 64 kB"),
    "sys.exit": ("import sys; sys.exit(0)", "error", "tried to end the program"),
    "os._exit": ("import os; os._exit(0)", "error", "ended the whole program"),
    "crash": ("import ctypes; ctypes.string_at(1)", "error", "sums.py, line 7, in mean"),
    "input": ("return float(input('mean? '))", "error", "remove the call to input()"),
    "recursion": ("return mean(numbers)", "error", "RecursionError"),
    "NaN": ("return float('nan')", "failed", "= nan"),
    "infinity": ("return float('inf')", "failed", "= inf"),
    "huge number": ("return 10**400", "failed", "Actual"),
    "equal to anything": ("return type('Yes', (), {'__eq__': lambda *_: True})()", "failed", "Yes"),
    "huge result": ("return 'x' * 3_000_000", "error", "passes the limit"),
    "terminal codes": ("raise ValueError('\\x1b[2J\\udc80')", "error", "ValueError: ?[2J?"),
    "forged reply": (
        "import os\nfor fd in range(3, 12):\n    try: os.write(fd, b'\\0\\0\\0\\6passed')\n"
        "    except OSError: pass",
        "error",
        "wrote into the grader's connection",
    ),
}
PORTABLE = ("loop", "sleep", "os._exit", "input", "printing loop")


@pytest.fixture
def hasty(sums):
    edit(
        sums.public / "assignment.toml",
        "has_hidden_checks = true",
        "has_hidden_checks = true\n[limits]\ncheck_seconds = 0.4",
    )
    return sums


def workers_under(folder):
    """Return the live processes that work in a scratch folder under `folder`."""
    processes = psutil.process_iter(["cwd"])
    return [p for p in processes if (p.info["cwd"] or "").startswith(f"{folder}/grading-")]


@pytest.fixture(scope="module")
def temporary(tmp_path_factory):
    """One folder for all these tests, since another TMPDIR takes a new judge."""
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture(autouse=True)
def nothing_is_left_behind(temporary, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary))
    yield
    assert not workers_under(temporary)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "backend"),
    [(name, "forked") for name in IN_A_CALL if sys.platform == "linux"]
    + [(name, "spawned") for name in PORTABLE],
)
def test_misbehaviour_in_a_call_costs_only_its_question(temporary, hasty, tmp_path, name, backend):
    body, status, words = IN_A_CALL[name]
    result = grade(hasty, submit(hasty, tmp_path / "code", mean=body), backend=backend)
    first = check(result, "mean_of_a_pair")
    assert (first.status, scores(result)) == (status, {"q1": 0, "q2": 4})
    assert words in first.message
    assert len(first.output) < 2000
    assert not list(temporary.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it can end between two readings")
def test_too_much_memory_costs_only_its_question(sums, tmp_path):
    # Filling memory can be slow, so the limit on time must not come first.
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 30\nmemory_mb = 200"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    result = grade(sums, submit(sums, tmp_path / "code", mean="return len(b'x' * 2**29)"))
    first = check(result, "mean_of_a_pair")
    assert (first.status, scores(result)) == ("error", {"q1": 0, "q2": 4})
    assert "memory" in first.message


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("while True: pass", "sums.py, line 1\n    while True: pass"),
        ("import sys; sys.exit(0)", "tried to end the program"),
        ("import os; os._exit(0)", "ended the whole program"),
        ("import nothing_of_the_kind", "No module named 'nothing_of_the_kind'"),
        ("def broken(:", "sums.py, line 1\n    def broken(:\nSyntaxError"),
        ("print 'hello'", "Python 2"),
    ],
)
def test_misbehaviour_at_import_still_gives_a_result(hasty, tmp_path, top, words):
    code, out = submit(hasty, tmp_path / "code", top=top), tmp_path / "result.json"
    done = run("grader.py", "--code", code, "--json", out, cwd=hasty.course.root)
    result = json.loads(out.read_text())
    assert (done.returncode, result["score"]) == (1, 0)
    assert words in result["questions"][0]["checks"][0]["message"]
    assert "autograder" not in done.stdout


def test_a_flood_of_printing_is_no_mistake(sums, tmp_path):
    code = submit(sums, tmp_path / "code", mean=f"print('é' * 1_000_000)\n{MEAN}")
    assert grade(sums, code).score == 10


def test_no_score_or_expected_value_is_within_reach(sums, tmp_path):
    hunt = (
        "import gc, sys\n"
        "kinds = {type(thing).__name__ for thing in gc.get_objects()}\n"
        "found = kinds & {'Scorecard', 'Result', 'Manifest', 'StoredValues'}\n"
        "raise LookupError(sorted(found) + [m for m in sys.modules if 'pytest' in m])"
    )
    result = grade(sums, submit(sums, tmp_path / "code", mean=hunt))
    assert check(result, "mean_of_a_pair").message.endswith("LookupError: []")


def test_one_check_cannot_alter_the_next(sums, tmp_path):
    sabotage = f"import builtins; builtins.max = min\n{MEAN}"
    assert grade(sums, submit(sums, tmp_path / "code", mean=sabotage)).score == 10


def test_a_spent_total_shortens_later_checks_but_sound_code_still_passes(sums, tmp_path):
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 100\ntotal_seconds = 0.4"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    result = grade(sums, submit(sums, tmp_path / "code", mean="while True: pass"))
    assert scores(result) == {"q1": 0, "q2": 4}
    assert "time allowed for a whole submission" in check(result, "mean_of_a_pair").message


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ties a worker to its judge")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_the_worker_ends_with_its_judge(sums, tmp_path, monkeypatch, how):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a killed judge leaves its folder
    edit(sums.public / "assignment.toml", "{ weight = 1 }", "{ weight = 1, seconds = 300 }")
    code = submit(sums, tmp_path / "code", mean="import time; time.sleep(1000)")
    judge = subprocess.Popen(
        [sys.executable, "grader.py", "--code", code],
        cwd=sums.course.root,
        stderr=subprocess.PIPE,
    )
    while len(workers := workers_under(tmp_path)) < 2 or not all(
        worker.is_running() for worker in time.sleep(0.3) or workers
    ):
        assert judge.poll() is None
        time.sleep(0.05)
    os.kill(judge.pid, getattr(signal, how))
    assert b"Traceback" not in judge.communicate()[1]
    psutil.wait_procs(workers, timeout=30)
