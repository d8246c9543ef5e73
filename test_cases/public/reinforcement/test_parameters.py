"""The answers in analysis.py that shape a policy. The grader plans for itself to judge them."""

import pytest

from rlcourse.checks.answers import first_answer
from rlcourse.checks.planning.routes import ROUTES, expect_route


@pytest.fixture
def judge(student, question, settings):
    """`judge(route, part)` asks for that part of the question, such as question3a."""

    def judge_part(route, part=""):
        other_names = settings["route_parameters" if part else "bridge_parameters"]
        name, answer = first_answer(student, question, other_names, part)
        expect_route(ROUTES[route], answer, f"{name}()")

    return judge_part


def test_cross_the_bridge(judge):
    """With one parameter changed, the agent sets out across the bridge."""
    judge("cross_the_bridge")


def test_near_exit_by_the_cliff(judge):
    """a: the agent takes the near exit, and walks along the cliff."""
    judge("near_exit_by_the_cliff", "a")


def test_near_exit_the_safe_way(judge):
    """b: the agent takes the near exit, by the long way."""
    judge("near_exit_the_safe_way", "b")


def test_far_exit_by_the_cliff(judge):
    """c: the agent takes the far exit, and walks along the cliff."""
    judge("far_exit_by_the_cliff", "c")


def test_far_exit_the_safe_way(judge):
    """d: the agent takes the far exit, by the long way."""
    judge("far_exit_the_safe_way", "d")


def test_never_exit(judge):
    """e: the agent avoids both exits and the cliff."""
    judge("never_exit", "e")
