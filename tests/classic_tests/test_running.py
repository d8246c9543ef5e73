"""autograder.py on a classic folder: the points that real code gets, and the classic flags."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from support.classic_folders import (
    EXAMPLE,
    FULL_MARKS,
    REFERENCE,
    autograder,
    copy_example,
    points,
    remake_under_python_3,
    submission,
)
from support.commands import ROOT, run
from support.courses import edit
from support.grading import skip_unless_confined

SUMMARY = """\
Finished at \\d\\d:\\d\\d:\\d\\d

Provisional grades
==================
Question q1: 4/4
Question q2: 4/4
Question q3: 2/1
(Question q.: ./.\n){4}------------------
Total: 21/20
"""


@pytest.fixture
def tests(tmp_path):
    return copy_example(tmp_path)


def test_the_reference_gets_full_marks_and_the_classic_lines(tests, tmp_path):
    done = autograder("test_cases", REFERENCE, "--no-graphics", "--gradescope-output", cwd=tmp_path)
    assert (done.returncode, done.stderr, points(done.stdout)) == (0, "", FULL_MARKS)
    assert re.search(SUMMARY, done.stdout)
    assert "\n*** PASS: test_cases/q1/1-corner.test\n\n### Question q1: 4/4 ###\n" in done.stdout
    assert "*** PASS: test_cases/q6/1-pacman.test (2 of 2 points)" in done.stdout
    response = json.loads((tmp_path / "gradescope_response.json").read_text())
    assert (response["score"], response["max_score"]) == (21, 20)
    assert response["tests"][0].keys() == {"name", "score", "max_score", "output", "tags"}


def test_a_wrong_table_is_shown_and_saved_until_it_is_right(tests, tmp_path):
    code = submission(tmp_path, valueIterationAgents=("self.discount * self", "self"))
    done = autograder(tests, code, "-q", "q3")
    assert (done.returncode, done.stderr, points(done.stdout)) == (0, "", {"q1": 0, "q3": 0})
    assert "Expected: computeQValueFromValues((0, 0), 'north') = -1.5000" in done.stdout
    assert "Points for q3 need full marks in q1" in done.stdout
    saved = tests / "q1" / "1-corner.test_output"
    assert "Actual:\n" in saved.read_text()
    autograder(tests, REFERENCE, "-q", "q1")
    assert not saved.exists()


def test_a_question_that_cannot_be_read_is_no_zero(tests, tmp_path):
    edit(tests / "q4" / "1-corner.test", "QLearningTest", "SarsaTest")
    response = tmp_path / "gradescope_response.json"
    response.write_text("the last student's")
    flags = ("-q", "q1", "-q", "q4", "--gradescope-output")
    done = autograder(tests, REFERENCE, *flags, cwd=tmp_path)
    assert (done.returncode, points(done.stdout)) == (2, {"q1": 4})
    assert "1-corner.test, line 1: `class` is 'SarsaTest'" in done.stderr
    assert "Question q4: not graded" in done.stdout
    assert not re.search(r"Total: \d", done.stdout)
    assert not response.exists()


def test_one_test_runs_alone_and_prints_no_points(tests, tmp_path):
    code = submission(tmp_path, analysis="def question2(): 1 / 0")
    flags = ("-t", "test_cases/q2/2-long-way", "-p", "--code-directory", code)
    done = run(ROOT / "autograder.py", *flags, cwd=tmp_path)
    assert done.stdout.startswith('Test case:\n   | class: "GridPolicyTest"')
    assert done.stdout.endswith("*** PASS: test_cases/q2/2-long-way.test\n")


def answer(function, value):
    return {"analysis": f"def {function}(): return {value}"}


def method(module, name, body):
    return {module: f"{name} = lambda self, *arguments: {body}"}


PLANNER, LEARNER = "valueIterationAgents", "qlearningAgents"
CASES = {
    "numbers as text in a list": (answer("question2", "['0.9', '0']"), {"q2": 4}),
    "a noise out of range": (answer("question2", "0.9, -0.001"), {"q2": 4}),
    "both numbers of the bridge change": (answer("question2", "0.99, 0"), {"q2": 3}),
    "the bridge is not crossed": (answer("question2", "0.9, 0.2"), {"q2": 3}),
    "no answer": (answer("question3d", "None, None, None"), {"q2": 3}),
    "no such function": ({"analysis": "del question3d"}, {"q2": 3}),
    "the path misses its cell": (answer("question3d", "0.25, 0.15, 0"), {"q2": 3}),
    "the path exits": (answer("question3e", "0.9, 0, 0"), {"q2": 3}),
    "the path ends at a wall": (answer("question3e", "0, 0, 0"), {"q2": 4}),
    "another letter case": (answer("question8", "' Not Possible '"), {"q2": 4}),
    "a wrong written answer": (answer("question8", "0.5, 0.5"), {"q2": 3}),
    "an exception ends the question": (answer("question8", "1 / 0"), {"q2": 0}),
    "so does an exit": (answer("question3e", "__import__('sys').exit(0)"), {"q2": 0}),
    "a broken file costs only its own": ({"analysis": "print 'x'"}, {"q1": 4, "q2": 0, "q4": 4}),
    "a broken planner costs the answers": (
        method(PLANNER, "ValueIterationAgent.computeActionFromValues", "'west'"),
        {"q1": 0, "q2": 2},
    ),
    "a policy that is no word": (
        method(PLANNER, "ValueIterationAgent.computeActionFromValues", "0"),
        {"q1": 0, "q2": 0},
    ),
    "push for update": ({PLANNER: ("queue.update", "queue.push")}, {"q1": 4, "q3": 0}),
    "the cycle skips a turn": ({PLANNER: ("turn %", "(turn + 1) %")}, {"q1": 4, "q3": 0}),
    "NaN": (method(LEARNER, "ApproximateQAgent.getQValue", "float('nan')"), {"q7": 0}),
    "the weights never count": (method(LEARNER, "ApproximateQAgent.getWeights", "0"), {"q7": 3}),
    "but must be on offer": ({LEARNER: "del ApproximateQAgent.getWeights"}, {"q7": 0}),
    "a fixed alpha": ({LEARNER: ("old + self.alpha", "old + 0.5")}, {"q4": 0, "q5": 2}),
    "half the exploring": ({LEARNER: ("(self.epsilon)", "(self.epsilon / 2)")}, {"q5": 0}),
    "no learning": (method(LEARNER, "ApproximateQAgent.update", "None"), {"q6": 0}),
    "a claim to have won": (
        {
            LEARNER: "import pacman\npacman.GameState.isWin = lambda state: True\n"
            "ApproximateQAgent.update = lambda *arguments: None"
        },
        {"q6": 0},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("edits", "expected"), CASES.values(), ids=CASES)
def test_the_classic_points(tests, tmp_path, edits, expected):
    flags = [word for question in expected for word in ("-q", question)]
    done = autograder(tests, submission(tmp_path, **edits), *flags)
    assert (done.returncode, done.stderr, points(done.stdout)) == (0, "", expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "goals", "expected", "awarded"),
    [
        ("PartialCredit", 'winsThresholds: "5 11"\nscoreThresholds: "0"', 2, "2 of 3"),
        ("PartialCredit", 'nonTimeoutThresholds: "10"\nwinsMinimum: "5"', 1, "1 of 1"),
        ("PartialCredit", 'winsThresholds: "5"\nscoreMinimum: "9999"', 0, "0 of 1"),
        ("PassAllTests", 'winsThresholds: "11"', 2, "0 of 1"),
    ],
)
def test_the_points_of_games(tests, kind, goals, expected, awarded):
    edit(tests / "q6" / "CONFIG", "PartialCredit", kind)
    edit(tests / "q6" / "1-pacman.test", 'winsThresholds: "5 8"', goals)
    shown = autograder(tests, REFERENCE, "-q", "6").stdout
    assert points(shown) == {"q6": expected}
    assert f"1-pacman.test ({awarded} points)" in shown


def test_q_learning_tests_ignore_their_noise_and_living_reward(tests):
    edit(tests / "q4" / "1-corner.test", "epsilon", 'noise: "0"\nlivingReward: "5"\nepsilon')
    assert points(autograder(tests, REFERENCE, "-q", "q4").stdout) == {"q4": 4}


def test_a_folder_that_was_made_under_python_3_gives_full_marks(tests):
    remake_under_python_3(tests / "q4" / "1-corner.test")
    remake_under_python_3(tests / "q7" / "1-coordinates.test")
    done = autograder(tests, REFERENCE, "-q", "q4", "-q", "q7")
    assert (done.stderr, points(done.stdout)) == ("", {"q4": 4, "q7": 3})


@pytest.mark.slow
def test_a_classic_stub_is_not_written_yet_and_gets_the_classic_points(tests, tmp_path):
    stub = 'def question8():\n    "*** YOUR CODE HERE ***"'
    planner = "class AsynchronousValueIterationAgent(ValueIterationAgent):\n"
    planner += '    def runValueIteration(self):\n        "*** YOUR CODE HERE ***"'
    code = submission(tmp_path, analysis=stub, valueIterationAgents=planner)
    done = autograder(tests, code, "-q", "q2", "-q", "q3")
    assert points(done.stdout) == {"q1": 4, "q2": 3, "q3": 0}
    unwritten = re.findall(r"\*\*\* +Not written yet: (.*)", done.stdout)
    assert unwritten == ["question8", "AsynchronousValueIterationAgent.runValueIteration"]
    assert "Expected:" not in done.stdout


def test_a_folder_that_right_code_fails_gets_a_warning(tests):
    edit(tests / "q1" / "1-corner.test", '"0.5"', '"0.7"')
    done = autograder(tests, REFERENCE, "-q", "q1")
    assert "warning: our reference solution does not pass q1" in done.stderr


def test_code_cannot_read_the_solutions_or_print_a_grade(tests, tmp_path):
    skip_unless_confined()
    solution = str(tests / "q1" / "1-corner.solution")
    code = submission(tmp_path, valueIterationAgents=f"print('Total: 9/9')\nopen({solution!r})")
    done = autograder(tests, code, "-q", "q1")
    assert "PermissionError" in done.stdout
    assert "Total : 9/9" in done.stdout
    assert re.findall("Total: .*", done.stdout) == ["Total: 0/4"]
    assert "Your code printed" not in autograder(tests, code, "-q", "q1", "--mute").stdout


@pytest.mark.slow
def test_student_code_picks_files_and_edx_gets_its_own(tests, tmp_path):
    flags = ("--student-code", "valueIterationAgents.py", "-q", "q1", "-q", "q4", "--edx-output")
    done = autograder(tests, REFERENCE, *flags, cwd=tmp_path)
    assert points(done.stdout) == {"q1": 4, "q4": 0}
    assert (tmp_path / "edx_grade").read_text() == "4"
    assert "q4" in (tmp_path / "edx_response.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("reply", ["yes", "no"])
def test_solutions_are_generated_only_after_a_yes(tests, reply):
    path = tests / "q4" / "1-corner.solution"
    path.write_text("old")
    flags = ["--test-directory", tests, "--code", REFERENCE, "-q", "q4", "--generate-solutions"]
    command = [sys.executable, ROOT / "autograder.py", *flags]
    subprocess.run(command, input=reply, text=True, capture_output=True, check=True)
    generated = (EXAMPLE / "q4" / path.name).read_text()
    assert path.read_text() == (generated if reply == "yes" else "old")


def test_the_launcher_does_not_hide_an_installed_package(tmp_path):
    shutil.copy(ROOT / "autograder.py", tmp_path)
    (tmp_path / "probe.py").write_text("import autograder.support.errors as e; print(e.__file__)")
    done = run("probe.py", cwd=tmp_path, PYTHONPATH=str(ROOT))
    assert done.stdout.strip() == str(ROOT / "autograder" / "support" / "errors.py")
