"""The Q-learning assignment through the real command. Its variants are in test_assignments.py."""

import json
import shutil

import pytest
from support.commands import run
from support.grading import COURSE, check, grade, qlearning, scores

from autograder.authoring.stubs import make_stub
from autograder.authoring.variants import read_variants
from autograder.model.assignment import Assignment

FINAL = "super().final(state)"
GET_Q = "return self.qValues.get((state, action), 0.0)"


def test_the_solution_gets_full_marks(tmp_path):
    out = tmp_path / "result.json"
    done = run("grader.py", "--code-directory", "solutions", "--no-graphics", "--json", out)
    result = json.loads(out.read_text())
    assert done.returncode == 0
    assert (result["format"], result["assignment"], result["score"]) == (1, "qlearning", 45)
    assert [question["max_score"] for question in result["questions"]] == [15, 10, 5, 15]


def test_the_stubs_get_nothing_and_say_what_to_write(tmp_path):
    for name in ("qlearningAgents.py", "analysis.py"):
        (tmp_path / name).write_text(make_stub(COURSE.solutions / name))
    done = run("grader.py", "--code", tmp_path)
    assert done.returncode == 1
    assert "Total: 0/45" in done.stdout
    assert done.stdout.endswith("Next: write QLearningAgent.getQValue (q1).\n")


def test_a_file_as_saved_on_windows_beside_a_stale_library(tmp_path):
    text = (COURSE.solutions / "qlearningAgents.py").read_bytes().replace(b"    ", b"\t")
    saved = b"\xef\xbb\xbf# caf\xe9\r\n" + text.replace(b"\n", b"\r\n")
    (tmp_path / "QLearningAgents.py").write_bytes(saved)
    (tmp_path / "util.py").write_text("raise SystemExit('stale')")
    assert scores(grade(Assignment.load(COURSE), tmp_path, hidden=False)) == {
        "q1": 15, "q2": 10, "q3": 1, "q4": 15,
    }  # fmt: skip


def test_a_syntax_error_costs_only_the_questions_that_need_the_file(tmp_path):
    result = grade(*qlearning(tmp_path, (FINAL, "print self.weights")))
    assert scores(result) == {"q1": 0, "q2": 0, "q3": 4, "q4": 0}
    assert "Python 2" in check(result, "agent_can_be_made").message


def test_games_cannot_be_declared_won(tmp_path):
    cheat = f"{FINAL}\n        type(state).isWin = lambda state: True\n        self.weights.clear()"
    result = grade(*qlearning(tmp_path, (FINAL, cheat)), checks=("wins_with_simple_features",))
    assert result.score == 0
    assert "wins in the next 20 games" in check(result, "wins_with_simple_features").message


def test_student_code_cannot_import_the_kit(tmp_path):
    code = qlearning(tmp_path, ("import util", "import util, rlcourse.diagnosis.td"))
    assert (
        "not available"
        in check(grade(*code, checks=("agent_can_be_made",)), "agent_can_be_made").message
    )


def test_a_failure_fits_a_screen_and_shows_its_arithmetic(tmp_path):
    qlearning(tmp_path, ("target = reward + self.discount *", "target = reward +"))
    done = run("grader.py", "--code", tmp_path, "-t", "update_rule")
    assert "Expected: Q('A', 'up') = 0 + 0.25 * (10 + 0.6 * 19 - 0) = 5.35\n" in done.stdout
    assert "The discount is left out." in done.stdout
    assert f"Rerun: python grader.py --code {tmp_path} -t update_rule" in done.stdout
    assert done.stdout.count("\n") <= 24


def test_a_failed_grid_check_marks_the_first_difference(tmp_path):
    qlearning(tmp_path, ("target = reward + self.discount *", "target = reward +"))
    run("grader.py", "--code", tmp_path, "-t", "gridworld_replay", "--html", tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count('<td class="first">') == 2


@pytest.mark.slow
def test_a_loop_in_every_call_leaves_the_other_file_graded(tmp_path):
    result = grade(*qlearning(tmp_path, (GET_Q, "while True: pass")), questions=("q3",))
    assert result.score == 4


@pytest.mark.slow
def test_the_portable_path_gives_the_same_grade(tmp_path):
    shutil.copytree(COURSE.solutions, tmp_path / "code")
    result = grade(Assignment.load(COURSE), tmp_path / "code", backend="spawned", hidden=False)
    assert (result.score, result.confinement) == (45, "none")


def test_the_library_of_variants_is_large_and_current(tmp_path):
    assignment = Assignment.load(COURSE)
    variants = read_variants(assignment)
    assert len(variants.wrong) >= 40
    assert len(variants.correct) >= 12
    for variant in (*variants.wrong, *variants.correct):
        variant.write(assignment, tmp_path)
