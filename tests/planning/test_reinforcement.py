"""The assignment `reinforcement` and its editions. Its variants are in test_assignments.py."""

import re

import pytest
from support.commands import run
from support.grading import COURSE, check, grade, scores

from autograder.authoring.editions import handout_text
from autograder.authoring.stubs import make_stubs
from autograder.authoring.variants import Variant, read_variants
from autograder.model.assignment import Assignment
from autograder.staff.publishing.release import Release
from autograder.support.bundle import write_folder

FULL = Assignment.load(COURSE, "reinforcement")


def edited(folder, *edits, file=None):
    Variant(name="edited", edits=list(edits), file=file).write(FULL, folder)
    return folder


def test_the_solution_gets_full_marks():
    result = grade(FULL, FULL.solutions)
    assert list(scores(result).values()) == [4, 1, 5, 1, 3, 4, 2, 1, 1, 3]
    assert (result.score, result.max_score) == (25, 25)


def test_the_stubs_get_nothing_and_say_what_to_write(tmp_path):
    for name, stub in make_stubs(FULL).items():
        (tmp_path / name).write_text(stub, encoding="utf-8")
    done = run("grader.py", "-A", "reinforcement", "--code", tmp_path)
    assert "Total: 0/25" in done.stdout
    assert "Next: write ValueIterationAgent.runValueIteration (q1)." in done.stdout


def test_a_wrong_backup_is_shown_with_its_arithmetic(tmp_path):
    code = edited(tmp_path, ("self.discount * self.values", "self.values"))
    failed = check(grade(FULL, code, checks=("backup_rule",), hidden=False), "backup_rule")
    sums = re.findall(r"= (1 \* \(.*\)) = (\S+)", failed.message)
    assert sums
    assert all(eval(terms) == pytest.approx(float(total)) for terms, total in sums)
    assert f"= {max(float(total) for _, total in sums):g}\nActual:" in failed.message
    assert failed.cause == "The discount is left out."


def test_a_broken_agent_does_not_cost_the_parameters(tmp_path):
    code = edited(tmp_path, ("import util", "print 'Python 2'"))
    result = grade(FULL, code, questions=("q1", "q2", "q3"), hidden=False)
    assert scores(result) == {"q1": 0, "q2": 1, "q3": 5}


def test_an_agent_may_import_the_students_own_module(tmp_path):
    (tmp_path / "myHelpers.py").write_text("largest = max")
    edits = ("import util", "import util, myHelpers"), ("max(legal", "myHelpers.largest(legal")
    assert grade(FULL, edited(tmp_path, *edits), questions=("q1",), hidden=False).score == 4


@pytest.mark.parametrize(
    ("edition", "points", "functions"),
    [
        ("full", [4, 1, 5, 1, 3, 4, 2, 1, 1, 3], "2 3a 3b 3c 3d 3e 8"),
        ("no-sweeping", [6, 1, 5, 5, 3, 1, 1, 3], "2 3a 3b 3c 3d 3e 6"),
        ("extra-credit", [5, 1, 6, 0, 5, 2, 1, 1, 4], "2 3a 3b 3c 3d 3e 7"),
        ("short", [6, 5, 6, 2, 2, 4], "2a 2b 2c 2d 2e"),
        ("short-21", [5, 5, 5, 2, 1, 3], "2a 2b 2c 2d 2e"),
    ],
)
def test_an_edition_has_the_classic_points_and_names(edition, points, functions):
    assignment = FULL.in_edition(edition)
    stubs, handout = make_stubs(assignment), handout_text(assignment)
    assert [question.points for question in assignment.manifest.questions] == points
    assert re.findall(r"def question(\w+)", stubs["analysis.py"]) == functions.split()
    assert re.findall(r"`question(\w+)\(\)`", handout) == functions.split()
    assert "another edition" not in handout
    for name in ("AsynchronousValueIterationAgent", "PrioritizedSweepingValueIterationAgent"):
        assert (name in handout) == (name in stubs["valueIterationAgents.py"])


def test_a_file_of_the_full_edition_earns_another_editions_extra_credit(tmp_path):
    code = edited(tmp_path, ("0.25, 0.0, 0.0", "0.9, 0.0, 0.0"), file="analysis.py")
    result = grade(FULL.in_edition("extra-credit"), code, questions=("q3", "q4", "q7"))
    assert scores(result) == {"q3": 4, "q4": 1, "q7": 1}
    assert result.max_score == 7


def test_the_library_of_variants_is_current(tmp_path):
    variants = read_variants(FULL)
    assert len(variants.wrong) >= 80
    for variant in (*variants.wrong, *variants.correct):
        variant.write(FULL, tmp_path)


@pytest.mark.slow
def test_the_download_has_no_planner_for_an_mdp_and_its_demo_runs_the_students(tmp_path):
    files = Release(FULL.in_edition("short")).files
    planners = [n for n in files if re.search("solvers/|grid_values|valueIteration", n)]
    assert sorted(planners) == [
        "rlcourse/diagnosis/grid_values.py",
        "student/valueIterationAgents.py",
    ]
    write_folder(tmp_path, files)
    done = run("gridworld.py", "-a", "value", "-q", cwd=tmp_path)
    assert done.returncode != 0
    assert "ValueIterationAgent.runValueIteration (q1)" in done.stderr
    (tmp_path / "student/valueIterationAgents.py").unlink()
    done = run("gridworld.py", "-a", "value", "-q", cwd=tmp_path)
    assert done.stdout.startswith("Running the provided planner")


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["spawned", "in-process"])
def test_the_other_back_ends_give_the_same_grade(tmp_path, backend):
    code = edited(tmp_path, ("queue.update(", "queue.push("))
    result = grade(FULL, code, questions=("q1", "q3", "q5"), backend=backend, hidden=False)
    assert scores(result) == {"q1": 4, "q3": 5, "q5": 1.8}
