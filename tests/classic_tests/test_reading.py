"""Reading a classic folder, and the rules that need no student."""

import random
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.classic_folders import EXAMPLE, copy_example, remake_under_python_3
from support.courses import edit

from autograder.failures import Failure, OutOfTime, StudentError
from autograder.support.errors import UsageError
from rlcourse.classic_tests import tables
from rlcourse.classic_tests.base import ShortOfPoints
from rlcourse.classic_tests.experience import experience, in_python_2_order, in_python_3_order
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.classic_tests.folder import (
    EXTRA_CREDIT,
    NUMBER_PASSED,
    PARTIAL_CREDIT,
    PASS_ALL,
    Question,
    read_folder,
)

SAMPLE = '''\
# a comment: "with quotes"
class: "QLearningTest"   # another

grid: """
   # _  -1
   S #  +10
"""  # the end
unknown: ""
'''


@pytest.fixture
def tests(tmp_path):
    return copy_example(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_hash_is_a_comment_except_in_a_block(tmp_path, encoding, newline):
    path = tmp_path / "a.test"
    path.write_text(f"# café\n{SAMPLE}", encoding, newline=newline)
    file = ClassicFile(path)
    assert file.text("class") == "QLearningTest"
    assert file.grid() == [["#", " ", -1], ["S", "#", 10]]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("q1/1-corner.test", "ValueIterationTest", "PolicyIterationTest", "line 1: `class` is 'Po"),
        ("q1/1-corner.test", 'discount: "0.5"', "discount: 0.5", "line 6: expected key"),
        ("q1/1-corner.test", '"0.5"', '"0,5"', "line 6: `discount` must be a number, not '0,5'"),
        ("q1/1-corner.test", '"0.5"', '"nan"', "line 6: `discount` must be a number"),
        ("q1/1-corner.test", "valueIterations", "iterations", "has no `valueIterations`"),
        ("q1/1-corner.test", '"5"', '"5e9"', "line 9: `valueIterations` must be a whole number"),
        ("q1/1-corner.test", "S   #", "S", "line 4: this row has 2 cells"),
        ("q1/1-corner.test", "S   #", "S   x", "line 4: 'x' is not a cell"),
        ("q1/1-corner.test", '-6\n"""', "-6", "line 2: `grid` needs a last line"),
        ("q1/1-corner.solution", "values_k_3", "other", "has no `values_k_3`"),
        ("q1/1-corner.solution", "__________", "0.0", "does not have the size and the walls"),
        ("q1/1-corner.solution", " east ", " left ", "line 151: `policy` holds 'left'"),
        ("q1/1-corner.solution", "0.6665", "nan", "`q_values_k_4_action_east` holds 'nan'"),
        ("q1/CONFIG", "PassAllTests", "Hacked", "line 1: `class` is 'HackedQuestion'"),
        ("q2/4-bridge-again.test", "Question8", "Question5", "'Question5Test'"),
        ("q2/4-bridge-again.test", "Question8", "HoursWorked", "'HoursWorkedTest'"),
        ("q2/1-bridge.test", '"question2"', '"question2()"', "line 2: `parameterFn` must name"),
        ("q3/CONFIG", '"q1"', '"q7"', "line 4: `depends` names q7"),
        ("q4/1-corner.test", "epsilon", 'additionalExperiences: "1"\nepsilon', "line 7: `addit"),
        ("q6/1-pacman.test", "mediumGrid", "noSuchMaze", "line 2: `pacmanParams` needs the maze"),
        ("q6/1-pacman.test", "-q", "--fast", "line 2: `pacmanParams` cannot be played"),
        ("q6/1-pacman.test", "Simple", "Own", "names OwnExtractor"),
        ("q7/1-coordinates.test", "Coordinate", "Own", "line 6: `extractor` is 'OwnExtractor'"),
    ],
)
def test_a_mistake_is_named_with_its_line(tests, file, old, new, message):
    edit(tests / file, old, new)
    folder, question = read_folder(tests), file.partition("/")[0]
    assert question not in folder.questions
    assert folder.problems[question].startswith(str((tests / file).resolve()))
    assert message in folder.problems[question]


def test_every_test_needs_a_solution_file(tests):
    (tests / "q5" / "1-corner.solution").unlink()
    assert read_folder(tests).problems["q5"].endswith("1-corner.solution is missing")


def test_tests_whose_checks_would_share_a_name_are_refused(tests):
    for suffix in (".test", ".solution"):
        shutil.copy(tests / "q5" / f"1-corner{suffix}", tests / "q5" / f"1_corner{suffix}")
    assert "differ only in punctuation" in read_folder(tests).problems["q5"]


def test_the_order_of_questions(tests):
    (tests / "CONFIG").write_text('order: "q7 absent q1"')
    assert read_folder(tests).order == ["q7", "q1"]
    (tests / "CONFIG").unlink()
    (tests / "q7").rename(tests / "q10")
    (tests / "__pycache__").mkdir()
    assert read_folder(tests.parent).order == ["q1", "q10", "q2", "q3", "q4", "q5", "q6"]


def test_drafts_and_disabled_tests_are_skipped(tests):
    for name in ("#a.test", "~b.test", "._c.test"):
        (tests / "q2" / name).write_bytes(b"\0\1")
    edit(tests / "q2" / "2-long-way.test", "class", 'disabled: "True"\nclass')
    stems = [test.file.path.stem for test in read_folder(tests).questions["q2"].tests]
    assert stems == ["1-bridge", "3-never-leave", "4-bridge-again"]


def test_a_folder_without_questions_is_refused():
    with pytest.raises(UsageError, match="holds no question"):
        read_folder(EXAMPLE / "q1")


@pytest.mark.parametrize(
    ("length", "checkpoints"), [(1, [0]), (10, [*range(10)]), (11, [*range(10), 11])]
)
def test_checkpoints(tests, length, checkpoints):
    edit(tests / "q1" / "1-corner.test", '"5"', f'"{length}"')
    [test] = read_folder(tests, with_solutions=False).questions["q1"].tests
    assert test.checkpoints == checkpoints


def test_the_examples_solution_agrees_with_arithmetic():
    # V1 is -1 in the open cells. Going east from (1, 1) slips into a wall one time in five.
    solution = ClassicFile(EXAMPLE / "q1" / "1-corner.solution")
    assert float(solution.rows("values_k_2")[0][1]) == pytest.approx(-1 + 0.5 * (0.8 * 4 - 0.2))


WRONG, CRASH, LATE = Failure(), StudentError(""), OutOfTime()
SHORT = ShortOfPoints(1, 2, "")


@pytest.mark.parametrize(
    ("kind", "failures", "points"),
    [
        (PASS_ALL, [None, None], 3),
        (PASS_ALL, [None, WRONG], 0),
        (PASS_ALL, [SHORT, ShortOfPoints(0, 2, "")], 3),
        (EXTRA_CREDIT, [None, None], 4),
        (EXTRA_CREDIT, [WRONG, None], 0),
        (NUMBER_PASSED, [WRONG, None, None], 2),
        (NUMBER_PASSED, [None] * 5, 5),
        (NUMBER_PASSED, [None, None, CRASH], 0),
        (NUMBER_PASSED, [None, LATE], 0),
        (PARTIAL_CREDIT, [None, SHORT], 3),
        (PARTIAL_CREDIT, [None, None], 4),
        (PARTIAL_CREDIT, [None, WRONG], 0),
    ],
)
def test_points(kind, failures, points):
    games = read_folder(EXAMPLE).questions["q6"].tests * len(failures)  # each awards 2
    question = Question("q", kind, 3, int(kind == EXTRA_CREDIT), [], games)
    assert question.points(failures) == points
    assert points in (0, *question.possible_points())


@pytest.mark.parametrize(
    ("value", "agrees"),
    [(1.0099, True), (1.01006, False), (1, True), (float("nan"), False), (None, False)],
)
def test_numbers_are_rounded_and_may_be_a_hundredth_off(value, agrees):
    assert tables.agree("1.0000", tables.number_word(value, "f()")) is agrees


def test_outcomes_come_in_the_order_of_a_python_2_dictionary():
    # Python 2 prints {(0, 0): 0, (0, 1): 0, (1, 0): 0, (1, 1): 0} in this order.
    outcomes = [((x, y), 0.25) for x in (0, 1) for y in (0, 1)]
    assert [cell for cell, _ in in_python_2_order(outcomes)] == [(0, 1), (1, 0), (0, 0), (1, 1)]


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), max_size=3, unique=True))
def test_that_order_loses_no_outcome(cells):
    outcomes = [(cell, 0.1) for cell in cells]
    assert sorted(in_python_2_order(outcomes)) == sorted(outcomes)


@pytest.mark.parametrize("with_solutions", [True, False])
def test_each_lesson_has_the_order_of_its_solution_or_else_of_its_folder(tests, with_solutions):
    def orders():
        questions = read_folder(tests, with_solutions=with_solutions).questions
        return [questions[name].tests[0].lesson.order for name in ("q4", "q5", "q7")]

    old, new = in_python_2_order, in_python_3_order
    assert orders() == [old, old, old]
    remake_under_python_3(tests / "q7" / "1-coordinates.test")
    assert orders() == [old, old, new]
    remake_under_python_3(tests / "q4" / "1-corner.test")
    assert orders() == [new, new, new]


def test_a_learners_policy_may_have_any_of_the_tied_actions(tests):
    def accepted():
        [test] = read_folder(tests).questions["q4"].tests
        return [action for action in tables.ACTIONS if test.accepts("policy", (0, 0), action)]

    assert accepted() == ["north"]
    edit(tests / "q4" / "1-corner.test", '"200"', '"12"')  # too few steps to learn anything there
    remake_under_python_3(tests / "q4" / "1-corner.test")
    assert accepted() == ["north", "west", "south", "east"]


def test_each_step_of_experience_draws_three_numbers():
    rng = random.Random(3)
    draws = [rng.random() for _ in range(60)]
    steps = experience([[1, 2, 3]], 20, in_python_2_order)
    assert [reward for *_, reward in steps] == [1 + int(3 * draw) for draw in draws[::3]]
