"""To waive a classic test gives the points that the classic rules give if that test passes."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.classic_folders import copy_example, submission
from support.grading import grade

from autograder.failures import Blocked, Failure
from autograder.model.course import Course
from autograder.staff.decisions.kinds import Waiver
from autograder.staff.grades.mistakes import Failed, failed_checks
from autograder.staff.grades.waivers import gifts
from rlcourse.classic_tests import assignment
from rlcourse.classic_tests.base import ShortOfPoints
from rlcourse.classic_tests.folder import QUESTION_CLASSES, Question, read_folder
from rlcourse.classic_tests.importing import import_folder

ENDINGS = st.sampled_from([None, Failure("wrong"), *(ShortOfPoints(n, 3, "") for n in (0, 1, 2))])


def waiving(*names):
    return {name: [Waiver(name)] for name in names}


@given(
    st.sampled_from(QUESTION_CLASSES),
    st.lists(st.tuples(ENDINGS, st.booleans()), min_size=1, max_size=4),
)
def test_for_every_kind_of_question(kind, tests):
    files = [SimpleNamespace(path=Path(f"q1/{number}")) for number in range(len(tests))]
    question = Question("q1", kind, 4, 1, [], [SimpleNamespace(file=f, points=3) for f in files])
    endings = {f"q1_{number}": ending for number, (ending, _) in enumerate(tests)}
    waived = [f"q1_{number}" for number, (_, is_waived) in enumerate(tests) if is_waived]
    failures = [Failed(rule, rule, "q1", 0, "") for rule in endings if endings[rule]]
    below = 0
    for level in question.possible_points():
        try:
            assignment._points_check(question, level)(endings.get)
        except Failure as failure:
            waits = (failure.waits_for, failure.slack) if isinstance(failure, Blocked) else ()
            failures.append(Failed(str(level), str(level), "q1", level - below, "", *waits))
        below = level
    given_back = sum(gift.check.points for gift in gifts(failures, waiving(*waived)))
    as_if = [None if rule in waived else ending for rule, ending in endings.items()]
    assert question.points(list(endings.values())) + given_back == question.points(as_if)


@pytest.mark.slow
def test_a_question_that_depends_on_it_still_needs_its_own_tests(tmp_path):
    tests = copy_example(tmp_path)
    (tests / "CONFIG").write_text('order: "q1 q3"')
    imported = import_folder(Course(tmp_path / "course"), "p3", read_folder(tests))
    wrong = "ValueIterationAgent.getValue = lambda self, state: 7.0"
    failures = failed_checks(grade(imported, submission(tmp_path, valueIterationAgents=wrong)))

    def points(*names):
        return sum(gift.check.points for gift in gifts(failures, waiving(*names)))

    assert points("q1_1_corner_test") == points("q1_1_corner_test", "q3_1_cyclic_test") == 4
    assert points("q1_1_corner_test", "q3_1_cyclic_test", "q3_2_sweeping_test") == 6  # 1 is extra
