"""Question 3: the same agent in another body, and the limits of exploring at random."""

from outcomes import EARLIER, expect_learning

from autograder.expect import is_number, show
from autograder.failures import Cause, Failure
from autograder.prerequisites import needs
from rlcourse.checks.answers import first_answer
from rlcourse.checks.learner import Settings
from rlcourse.checks.training import legal_choice, trained
from rlcourse.worlds.crawler import CrawlingRobot, CrawlingRobotEnvironment

TRAINING_STEPS = 8000
SCORED_STEPS = 100
SPEED_NEEDED = 0.5


def expect_walking(agents):
    settings = Settings(alpha=0.8, gamma=0.8, epsilon=0.5)
    agent = trained(agents, agents.harness.crawler(), settings, TRAINING_STEPS)
    world, distance = CrawlingRobotEnvironment(CrawlingRobot()), 0.0
    for _ in range(SCORED_STEPS):
        state = world.getCurrentState()
        action = legal_choice(agent.getPolicy(state), world.getPossibleActions(state))
        distance += world.doAction(action)[1]
    if distance < SPEED_NEEDED * SCORED_STEPS:
        raise Failure(
            f"With {settings}, your agent trained the crawler for {TRAINING_STEPS} steps.",
            expected=f"its policy gains at least {SPEED_NEEDED} a step",
            actual=f"{distance / SCORED_STEPS:.2f} a step",
        )


@needs("update_rule", after=EARLIER)
def test_crawler_walks(own_tabular, passed, failure_of):
    """With no new code, your agent teaches the crawler to walk."""
    expect_learning(own_tabular, expect_walking, passed, failure_of)


def read_bridge_answer(student, question, settings):
    """Return the answer as a pair or as 'NOT POSSIBLE'."""
    name, answer = first_answer(student, question, settings["bridge_answer"])
    parts = list(answer) if isinstance(answer, tuple | list) else [answer]
    if all(isinstance(p, str) and p.upper().split() == ["NOT", "POSSIBLE"] for p in parts):
        return "NOT POSSIBLE"
    if len(parts) == 2 and all(is_number(part) and 0 <= part <= 1 for part in parts):
        return tuple(parts)
    raise Failure(
        f"The grader called analysis.{name}().",
        expected="(epsilon, learning rate), each from 0 to 1, or 'NOT POSSIBLE'",
        actual=show(answer),
        cause=Cause("answer-in-neither-form", "The answer is not in either of the two forms."),
    )


def test_bridge_answer(student, question, settings):
    """The bridge question is answered. The public check looks only at the answer's form."""
    read_bridge_answer(student, question, settings)
