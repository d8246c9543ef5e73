"""A file that fails for a common reason is told the cause, and staff hear of doubtful losses."""

import sys

import pytest
from support.courses import MEAN, edit, submit
from support.grading import check, grade

from autograder.model.assignment import Assignment
from autograder.reports.text import next_step
from autograder.submission import advice
from autograder.submission.source import describe_error
from autograder.worker import refusals
from autograder.worker.causes import likely_cause
from rlcourse.loader import load_student_file

STARS = "import util\nfrom game import *\nfrom featureExtractors import *\n"


def in_a_function(line):
    return f"{STARS}def run():\n    {line}\n"


CASES = [
    (in_a_function("util.argmax([])"), advice.NOT_IN_THE_COURSE),
    (in_a_function("util.Counter().randomArgMax()"), advice.NOT_IN_THE_COURSE),
    (in_a_function("BetterExtractor()"), advice.NOT_IN_THE_COURSE),
    (in_a_function("util.lookup('SimpleExtractor2', globals())"), advice.NOT_IN_THE_COURSE),
    ("from featureExtractors import MyExtractor", advice.NOT_IN_THE_COURSE),
    ("from statistics import my_mean", advice.NOT_IN_THE_LIBRARY),
    (in_a_function("util.flipcoin(1)"), advice.MISSPELT),
    (in_a_function("util.Counter().arg_max()"), advice.MISSPELT),
    (in_a_function("flipCion(1)"), advice.MISSPELT),
    (in_a_function("import numpy; numpy.float(1)"), advice.REMOVED),
    ("import a_package_of_mine", advice.MISSING_MODULE),
    ("from . import util", advice.RELATIVE_IMPORT),
    ("def main(): 1 / 0\nmain()", advice.RUNS_ON_IMPORT),
    ("def stub(): raise NotImplementedError('stub (q1)')\nprint(stub())", advice.RUNS_ON_IMPORT),
    ("import sys\nsize = sys.argv[99]", advice.RUNS_ON_IMPORT),
    ("import unittest\nunittest.main(__name__, argv=['x'])", advice.EXITS_ON_IMPORT),
    (in_a_function("sys.exit()"), advice.EXITS),
    ("get_ipython().system('ls')", advice.NOTEBOOK),
    ("!pip install numpy", advice.NOTEBOOK),
    ("%matplotlib inline", advice.NOTEBOOK),
    ("from google.colab import drive", advice.NOTEBOOK),
    ("pip install numpy", advice.SHELL_COMMAND),
    ("<<<<<<< HEAD", advice.MERGE_MARKS),
    ("```python", advice.PASTED_MARKS),
    ("name = \u201cx\u201d", advice.PASTED_CHARACTER),
    ("size\u00a0= 1", advice.PASTED_CHARACTER),
    ("print 'x'", advice.PYTHON_2),
    ("print '\u201cx\u201d'", advice.PYTHON_2),
    ("first = lambda (a, b): a", advice.PYTHON_2),
    ("import cPickle", advice.PYTHON_2),
    ("from itertools import izip", advice.PYTHON_2),
    (in_a_function("random.choice({1: 2}.keys())"), advice.LIST_IN_PYTHON_2),
    (in_a_function("len(filter(None, []))"), advice.LIST_IN_PYTHON_2),
    (in_a_function("__import__('numpy').random.randint(2**32, dtype='i4')"), advice.SMALL_INTS),
    ("if 1:\n\tx = 1\n        y = 2", advice.TABS),
    # Ordinary mistakes that look like those.
    (in_a_function("return totl"), ""),
    (in_a_function("sqrt(2)"), ""),
    (in_a_function("random.randomint(2)"), ""),
    (in_a_function("util.Counter().size"), ""),
    (in_a_function("method()") + "class Other:\n    def method(self): pass", ""),
    ("def run(): helper()", ""),
    ("RATE = 1 / 0", ""),
    ("class Agent(Missing): pass", ""),
    ("x = 7\n% 2", ""),
    ("x = f'{1}' +", ""),
]
if sys.version_info < (3, 12):
    CASES.append(("x = f'{row['a']}'", advice.NEWER_F_STRING))


def failure_of(path, text):
    path.write_text(text, encoding="utf-8")
    with pytest.raises(BaseException) as caught:
        load_student_file(path).run()
    return caught.value


@pytest.mark.parametrize(("text", "cause"), CASES, ids=[t.removeprefix(STARS) for t, _ in CASES])
def test_the_grader_and_the_demos_name_the_same_cause(tmp_path, text, cause):
    path = tmp_path / "mine.py"
    error = failure_of(path, text)
    assert likely_cause(error, {str(path)}) == cause
    assert describe_error(error, {str(path)}).endswith(cause)


@pytest.mark.parametrize(
    ("text", "words"),
    [('{\n "cells": [], "metadata": {}}', "is a notebook"), ("{\\rtf1\\ansi", "rich text")],
)
def test_a_file_of_another_kind_is_named(tmp_path, text, words):
    assert words in describe_error(failure_of(tmp_path / "mine.py", text), ())


def test_an_error_in_a_threads_own_work_is_no_refusal(tmp_path):
    path = tmp_path / "mine.py"
    text = "def work(n): open('absent')\ndef run(): ThreadPool(1).map(work, [1])"
    error = failure_of(path, f"from multiprocessing.pool import ThreadPool\n{text}")
    assert likely_cause(error, {str(path)}) == refusals.OTHER_FILE


REFUSED = {
    refusals.PROCESS: "import multiprocessing; multiprocessing.Pool(1)",
    refusals.ASYNCIO: "import asyncio; asyncio.run(asyncio.sleep(0))",
    refusals.NETWORK: "import socket; socket.socket()",
    refusals.KEYBOARD: "input()",
    refusals.OTHER_FILE: "open('weights.txt')",
    refusals.NOT_ALLOWED: "import os; os.kill(os.getpid(), 0)",
    advice.MISSING_MODULE: "import a_package_of_mine",
}


@pytest.mark.parametrize("backend", ["forked", pytest.param("spawned", marks=pytest.mark.slow)])
def test_what_grading_refuses_is_named_and_flagged(sums, tmp_path, backend):
    if backend == "forked" and sys.platform != "linux":
        pytest.skip("only Linux forks its workers")
    names = [f"try_{number}" for number in range(len(REFUSED))]
    with (sums.public / "test_public.py").open("a") as checks:
        checks.writelines(f"\ndef test_{n}(student): student.load('sums').{n}()\n" for n in names)
    with (sums.public / "assignment.toml").open("a") as manifest:
        manifest.writelines(f"{name} = {{}}\n" for name in names)
    top = "".join(f"def {n}(): {line}\n" for n, line in zip(names, REFUSED.values(), strict=True))
    result = grade(
        Assignment.load(sums.course),
        submit(sums, tmp_path / "code", top=top),
        checks=tuple(names),
        hidden=False,
        second_try=True,
        backend=backend,
    )
    assert [check(result, name).cause_id for name in names] == [cause.id for cause in REFUSED]
    for name, cause, concern in zip(names, REFUSED, result.concerns, strict=True):
        assert refusals.HINDRANCES[cause.id] in concern and concern.endswith(f"fails {name}.")


def test_a_refusal_that_costs_nothing_is_not_flagged(sums, tmp_path):
    mean = f"try: open('cache.txt')\nexcept OSError: {MEAN}"
    code = submit(sums, tmp_path / "code", mean=mean, spread="return 0")
    result = grade(sums, code, hidden=False, second_try=True)
    assert (result.score, result.concerns) == (6, [])


def test_training_on_import_is_named_with_its_line(sums, tmp_path):
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 0.1"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    code = submit(sums, tmp_path / "code", top="def main():\n    while True: pass\nmain()")
    result = grade(Assignment.load(sums.course), code, checks=("mean_of_a_pair",), hidden=False)
    assert check(result, "mean_of_a_pair").cause_id == "slow-import"


def test_the_next_step_after_a_syntax_error_is_its_line(sums, tmp_path):
    code = submit(sums, tmp_path / "code", top="\n!pip install numpy")
    result = grade(sums, code, checks=("mean_of_a_pair",), hidden=False, second_try=True)
    assert next_step(result) == "Next: fix the error in sums.py, line 2."
    [concern] = result.concerns
    assert concern.startswith("sums.py never loaded") and concern.endswith(advice.NOTEBOOK)
