"""Correct code gets full marks whatever else it does, at home just as from the staff."""

import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.courses import MEAN, edit, solution_text, submit
from support.grading import COURSE, check, grade, skip_unless_confined

from autograder.model.assignment import Assignment
from autograder.submission.own_modules import imported_modules
from autograder.submission.source import decode_source

both_paths = pytest.mark.parametrize(
    "backend", ["forked", "spawned"] if sys.platform == "linux" else ["spawned"]
)

HARMLESS = {
    "a log beside the file": "import os; open(os.path.dirname(__file__) + '/log', 'x').write('x')",
    "folders": (
        "import os, shutil\nos.makedirs('logs/a'); shutil.copy(__file__, 'logs/a')\n"
        "os.rename('logs/a', 'b'); shutil.rmtree('b'); os.mkdir(os.path.expanduser('~/.cache'))"
    ),
    "a database": "import sqlite3; sqlite3.connect('runs.db').execute('create table runs (n)')",
    "pdb": "import pdb; pdb.set_trace()",
    "the user's name": "import getpass; getpass.getuser()",
    "a pool of threads": (
        "import threading\nfrom concurrent.futures import ThreadPoolExecutor\n"
        "gate = threading.Barrier(100)\n"
        "list(ThreadPoolExecutor(100).map(lambda n: (bytearray(9999), gate.wait()), range(100)))"
    ),
    "multiprocessing's threads": (
        "from multiprocessing.pool import ThreadPool; ThreadPool(32).map(abs, range(99))"
    ),
    "clearing the screen": "import os; os.system('clear')",
}
REFUSED = {
    "a file elsewhere": "open({outside!r}, 'w')",
    "the solution": "open({solution!r})",
    "a process": "import subprocess, sys; subprocess.run([sys.executable, '-c', ''])",
    "a socket": "import socket; socket.socket()",
    "a check's helper": "import test_public",
}


@pytest.mark.slow
def test_a_library_that_builds_a_cache_costs_a_spawned_worker_nothing(sums, tmp_path):
    code = submit(sums, tmp_path / "code", top="import matplotlib.pyplot as plt; plt.plot([1])")
    assert grade(sums, code, backend="spawned", hidden=False).score == 10


@pytest.mark.slow
@both_paths
@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_extras_cost_nothing(sums, tmp_path, name, backend):
    code = submit(sums, tmp_path / "code", top=HARMLESS[name])
    result = grade(sums, code, backend=backend, questions=("q2",))
    assert result.score == 4, check(result, "spread_of_any_list").message
    assert [path.name for path in code.iterdir()] == ["sums.py"]


@pytest.mark.parametrize("name", ["a log beside the file", "folders", "a database"])
def test_a_file_need_not_be_able_to_run_twice(sums, tmp_path, name):
    edit(
        sums.public / "test_public.py", "actual = student", 'student.load("sums"); actual = student'
    )
    code = submit(sums, tmp_path / "code", top=HARMLESS[name])
    assert check(grade(sums, code, checks=("mean_of_a_pair",)), "mean_of_a_pair").status == "passed"


def test_slow_top_lines_are_not_charged_for_each_load(sums, tmp_path):
    loads = '[student.load("sums") for _ in range(100)]; actual = student'
    edit(sums.public / "test_public.py", "actual = student", loads)
    slow = "from time import process_time as now\nend = now() + 0.1\nwhile now() < end: pass"
    code = submit(sums, tmp_path / "code", top=slow)
    assert check(grade(sums, code, checks=("mean_of_a_pair",)), "mean_of_a_pair").status == "passed"


@both_paths
@pytest.mark.parametrize("name", REFUSED)
def test_what_fails_for_the_staff_fails_at_home(sums, tmp_path, name, backend):
    paths = {"outside": str(tmp_path / "log"), "solution": str(sums.course.solutions / "sums.py")}
    code = submit(sums, tmp_path / "code", top=REFUSED[name].format(**paths))
    assert grade(sums, code, backend=backend, questions=("q2",), hidden=False).score == 0


def test_a_deep_or_closed_folder_is_cleared_away(sums, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary := tmp_path / "tmp"))
    temporary.mkdir()
    dig = "import os\nos.mkdir('shut', 0)\nfor _ in range(3000): os.mkdir('deep'); os.chdir('deep')"
    result = grade(sums, submit(sums, tmp_path / "code", mean=f"{dig}\nreturn 0"))
    assert (result.score, list(temporary.iterdir())) == (4, [])


@both_paths
def test_the_students_own_modules_are_used_and_shadow_nothing(sums, tmp_path, backend):
    top = "import statistics\nfrom myhelpers import average"
    code = submit(sums, tmp_path / "code", top=top, mean="return average(numbers)")
    (code / "tools").mkdir()
    (code / "MyHelpers.py").write_bytes(b"# caf\xe9\nfrom tools.maths import average")
    (code / "tools" / "maths.py").write_text("from .more import fmean as average")
    (code / "tools" / "more.py").write_text("from statistics import fmean")
    (code / "statistics.py").write_text("raise SystemExit")
    assert grade(sums, code, backend=backend, hidden=False).score == 10


def test_an_error_in_an_own_module_shows_its_line(sums, tmp_path):
    code = submit(sums, tmp_path / "code", top="import helpers")
    (code / "helpers.py").write_text("\n1 / 0")
    assert "helpers.py, line 2" in check(grade(sums, code), "mean_of_a_pair").message


@given(st.binary(max_size=200) | st.text("import from.*,()\n\\ab#:=coding", max_size=80))
def test_any_file_can_be_searched_for_imports(content):
    content = content if isinstance(content, bytes) else content.encode()
    assert isinstance(decode_source(content), str)
    assert all("/" not in name for name in imported_modules("a.py", content))


@pytest.mark.parametrize(
    ("top", "encoding", "words"),
    [
        ("# coding: cp1252\nmédiane = 1", "cp1252", None),
        ("# -*- coding: latin-1 -*- José\nmédiane = 1", "latin-1", None),
        ("# coding: shift_jis\n平均 = 1", "shift_jis", None),
        ("# José", "cp1252", None),
        ("médiane = 1", "utf-8-sig", None),
        ("médiane = 1", "cp1252", "not saved as UTF-8"),
        ("", "utf-16", "saved as UTF-16"),
    ],
)
def test_whatever_python_runs_runs_and_otherwise_the_cause_is_named(
    sums, tmp_path, top, encoding, words
):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "sums.py").write_text(solution_text(sums, top=top), encoding=encoding)
    first = check(grade(sums, tmp_path / "code", hidden=False), "mean_of_a_pair")
    assert words in first.message if words else first.status == "passed"


@pytest.fixture
def install(sums, tmp_path, monkeypatch):
    """Put modules among the installed packages, and make a check's time short."""
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 0.2"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    folder = tmp_path / "site-packages"
    (folder / "heavy").mkdir(parents=True)
    monkeypatch.syspath_prepend(folder)
    return lambda name, text: (folder / "heavy" / name).write_text(text)


SLOW = "import time\nstart = time.process_time()\nwhile time.process_time() < start + 0.4: pass\n"


@pytest.mark.slow
@both_paths
@pytest.mark.parametrize(
    "statement",
    ["from heavy import part", "__import__('hea' + 'vy.part')", "import heavy; heavy.lazily()"],
)
def test_importing_a_package_is_not_charged(sums, tmp_path, install, statement, backend):
    install("__init__.py", "def lazily(): import heavy.part")
    install("part.py", SLOW)
    code = submit(sums, tmp_path / "code", mean=f"{statement}\n{MEAN}")
    assert grade(sums, code, backend=backend, checks=("mean_of_a_pair",), hidden=False).score == 2


def test_a_package_is_imported_once_and_confined(sums, tmp_path, install):
    skip_unless_confined()
    attempts = [
        f"open({str(sums.course.solutions / 'sums.py')!r})",
        f"open({str(tmp_path / 'new')!r}, 'w')",
        "socket.socket()",
        "os.execv(sys.executable, ['python', '-c', ''])",
        "os.kill(os.getppid(), 0)",
    ]
    install(
        "__init__.py",
        "import os, socket, sys\nimporter, allowed = os.getpid(), []\n"
        f"for attempt in {attempts!r}:\n"
        "    try: exec(attempt); allowed.append(attempt)\n"
        "    except PermissionError: pass",
    )
    top = "import heavy, os; assert (heavy.importer, heavy.allowed) == (os.getppid(), [])"
    assert grade(sums, submit(sums, tmp_path / "code", top=top)).score == 10


@both_paths
@pytest.mark.parametrize("text", ["import os; os._exit(1)", "raise SystemExit", "1 / 0"])
def test_a_package_that_cannot_be_imported_costs_only_what_uses_it(
    sums, tmp_path, install, text, backend
):
    install("__init__.py", text)
    code = submit(sums, tmp_path / "code", mean="import heavy")
    assert grade(sums, code, backend=backend, hidden=False).score == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("qlearning", "from scipy import optimize"),
        ("evacuation", "from scipy.sparse.csgraph import dijkstra"),
    ],
)
def test_scipy_costs_nothing_even_with_a_third_of_the_time(tmp_path, name, statement):
    for folder in ("solutions", "test_cases"):
        shutil.copytree(COURSE.root / folder, tmp_path / folder)
    course = type(COURSE)(tmp_path)
    manifest = Assignment.load(course, name).manifest
    for key in ("check_seconds", "total_seconds"):
        seconds = getattr(manifest.limits, key)
        path = course.public / name / "assignment.toml"
        edit(path, f"{key} = {seconds:g}", f"{key} = {seconds / 3}")
    with (course.solutions / manifest.files[0]).open("a") as solution:
        solution.write(f"\n{statement}\n")
    result = grade(Assignment.load(course, name), course.solutions)
    assert result.score == result.max_score
