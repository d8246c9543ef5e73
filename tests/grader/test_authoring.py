"""Manifests, stubs, stored values and `verify`."""

import shutil

import pytest
from support.commands import run
from support.courses import MEAN, edit, submit
from support.grading import grade
from support.terminal import Terminal

from autograder.authoring.generate import record_values, write_first_seed, write_stubs
from autograder.authoring.new import start_assignment
from autograder.authoring.stubs import make_stub, make_stubs
from autograder.authoring.verify import requirements
from autograder.model.assignment import Assignment
from autograder.support import progress
from autograder.support.arguments import Parser
from autograder.support.errors import GraderFault, UsageError


def verify(assignment, *args):
    return run("grader.py", "verify", "--seeds", 1, *args, cwd=assignment.course.root)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("points = 10", "points = 11", "`points` is 11, but the questions add up to 10"),
        ("points = 6", 'points = "six"', r"`questions\[0\].points`"),
        ("points = 6", "points = nan", r"`questions\[0\].points`"),
        ("files =", "fils =", "`fils`"),
        ('"sums.py"', '"../sums.py"', r"`files\[0\]`"),
        ("weight = 2", "wieght = 2", "`checks.mean_of_any_list`.*`wieght`"),
        ("weight = 2", "weight = -2", "`checks.mean_of_any_list`.*weight"),
        ("weight = 2", 'needs = ["spread_of_any_list"]', "`checks.mean_of_any_list.needs`"),
        ("spread_of_any_list = { weight = 1", "mean_of_a_pair = { weight = 1", "listed twice"),
        ("spread_of_any_list = { weight = 1", "spread_of_any_list = { weight = 0", "`weight`"),
        ('name = "q2"', 'name = "Q1"', "share a `name`"),
        ("format = 1", "format = 2", "`format`"),
        ("format = 1", "format = ", "line 1"),
    ],
)
def test_a_manifests_mistake_is_named_with_its_key(sums, old, new, words):
    edit(sums.public / "assignment.toml", old, new)
    with pytest.raises(UsageError, match=words):
        Assignment.load(sums.course)


def test_a_manifest_saved_on_windows_reads_the_same(sums):
    path = sums.public / "assignment.toml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Assignment.load(sums.course, "SUMS") == sums


def test_a_stub_names_the_method_and_its_question(tmp_path):
    solution = tmp_path / "a.py"
    solution.write_text(
        "class A:\n    def f(self):\n        # BEGIN SOLUTION: Set up.\n        x = 1\n"
        "        # END SOLUTION\n        def g(): pass\n"
        "        # BEGIN SOLUTION q2\n        return x\n        # END SOLUTION\n"
    )
    assert make_stub(solution) == (
        "class A:\n    def f(self):\n        # Set up.\n        def g(): pass\n"
        '        raise NotImplementedError("A.f (q2)")\n'
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# BEGIN SOLUTION q1", "# begin solution q1"),
        ("    # END SOLUTION\n\n", "\n"),
        (" SOLUTION", " SOLUTON"),
        (" SOLUTION", "_SOLUTION"),
        (" SOLUTION", " ANSWER"),
    ],
)
def test_a_misspelt_marker_never_lets_an_answer_through(sums, old, new):
    edit(sums.course.solutions / "sums.py", old, new)
    with pytest.raises(UsageError, match=r"sums\.py, line \d+"):
        make_stub(sums.course.solutions / "sums.py")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("SOLUTION q2", "SOLUTION q7", "line 13: q7 is none of q1, q2"),
        ("    # BEGIN SOLUTION q2", "# BEGIN SOLUTION q2", "line 13: indent the marker"),
        (
            "# BEGIN SOLUTION q1",
            "if numbers:\n        # BEGIN SOLUTION: Add.\n        1",
            "of its stub",
        ),
    ],
)
def test_a_stub_that_would_mislead_is_refused(sums, old, new, words):
    edit(sums.course.solutions / "sums.py", old, new)
    with pytest.raises(UsageError, match=words):
        make_stubs(sums)


def test_hidden_checks_get_a_first_seed_and_keep_it(sums):
    sums.seed_file.unlink()
    with pytest.raises(UsageError, match="`generate`"):
        sums.hidden_seed()
    assert write_first_seed(sums) == [sums.seed_file]
    seed = sums.hidden_seed()
    assert (write_first_seed(sums), sums.hidden_seed()) == ([], seed)


def test_a_stale_stub_is_rewritten_and_an_edited_one_never(sums):
    solution, stub = sums.course.solutions / "sums.py", sums.course.student / "sums.py"
    edit(solution, "the average", "the mean")
    assert write_stubs(sums) == [stub, sums.public / "stubs.json"]
    assert "the mean" in stub.read_text()
    edit(stub, 'raise NotImplementedError("mean (q1)")', "return 42")
    with pytest.raises(UsageError, match="has been edited"):
        write_stubs(sums)
    assert "return 42" in stub.read_text()


def test_stored_values_come_from_the_solution_and_hold_for_one_seed(sums, tmp_path):
    checks = sums.public / "test_public.py"
    edit(
        checks, "test_mean_of_any_list(student, rng)", "test_mean_of_any_list(student, rng, stored)"
    )
    edit(checks, "statistics.fmean(numbers)", "stored(str(numbers), module.mean(numbers))")
    record_values(sums)
    assert grade(sums, sums.course.solutions, seed=5).score == 10
    assert grade(sums, submit(sums, tmp_path / "code", mean="return 1.5")).score == 6
    edit(sums.hidden / "hidden.toml", "fixed", "next term")
    with pytest.raises(GraderFault, match="out of date"):
        grade(sums, sums.course.solutions)


@pytest.mark.slow
def test_a_new_assignment_passes_verify(sums):
    done = verify(sums)
    assert (done.returncode, "FAILED" in done.stdout) == (0, False)


def test_verify_shows_its_progress_in_a_terminal(sums):
    with Terminal(sums.course.root / "grader.py", "verify", "-k", "stubs are current") as terminal:
        terminal.expect("0/1")
        assert terminal.wait() == 0
        assert terminal.restored


def test_a_log_gets_lines_of_progress_once_the_wait_is_long(monkeypatch, capsys):
    with progress.progress("Verifying", 3) as advance:
        advance()
        monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
        advance()
    assert capsys.readouterr() == ("", "Verifying: 2 of 3 done\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "requirement"),
    [
        ("solutions/sums.py", "the average", "the mean", "the stubs are current"),
        ("solutions/sums.py", "max(numbers) -", "0 -", "the solution gets full marks"),
        (
            "solutions/sums.py",
            "    # BEGIN SOLUTION q1",
            f"    {MEAN}\n    # BEGIN SOLUTION q1",
            "get 0",
        ),
        ("test_cases/hidden/sums/variants.toml", "// len", "/ len", "wrong: the mean"),
        ("test_cases/hidden/sums/variants.toml", '"rounds down"', '"up"', "wrong: the mean"),
        ("test_cases/hidden/sums/variants.toml", "[-1]", "[1]", "correct: the spread"),
        (
            "test_cases/public/sums/test_public.py",
            "spread(numbers)",
            "spread(numbers) + 0",
            "None from spread",
        ),
        ("test_cases/hidden/sums/variants.toml", "says =", "score = 6\nsays =", "wrong: the mean"),
        (
            "test_cases/hidden/sums/variants.toml",
            "says =",
            'never_says = "Waits"\nsays =',
            "wrong: the mean",
        ),
        (
            "test_cases/public/sums/test_public.py",
            "): 1}",
            '): 1, "Other.": 1}',
            "named mistakes",
        ),
        ("test_cases/public/sums/assignment.toml", "= true", "= false", "hidden checks"),
    ],
)
def test_verify_finds_what_is_wrong(sums, file, old, new, requirement):
    edit(sums.course.root / file, old, new)
    done = verify(sums, "-k", requirement)
    assert done.returncode == 1
    assert "0 passed, 1 failed" in done.stdout


def test_a_course_need_not_keep_its_stubs(sums):
    shutil.rmtree(sums.course.student)
    current = dict(requirements(sums, seeds=0))["the stubs are current"]
    assert current() is None
    edit(sums.course.solutions / "sums.py", "the average", "the mean")
    assert "out of date" in current()


def test_verify_does_not_pass_by_trying_nothing(sums):
    assert verify(sums, "-k", "no such test").returncode == 2


@pytest.mark.parametrize(
    ("program", "line"),
    [("rlcourse grade", "rlcourse new"), ("a/grader.py", "python grader.py new")],
)
def test_a_command_is_spelt_as_the_user_would_type_it(monkeypatch, program, line):
    monkeypatch.setattr("sys.argv", [program])
    assert Parser(None, "new").prog == line


@pytest.mark.parametrize("name", ["sums", "Sums", "two words", "../up", "random", "class"])
def test_new_refuses_a_name_that_would_clash(sums, name):
    with pytest.raises(UsageError):
        start_assignment(sums.course, name)


def test_a_second_assignment_leaves_the_default_alone(sums):
    start_assignment(sums.course, "averages")
    assert Assignment.load(sums.course).name == "sums"
