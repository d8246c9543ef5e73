"""Question 4: SARSA. Q is read after the next getAction, so an update may wait until then."""

from dataclasses import dataclass, replace

import learners
import pytest
from learners import INHERITED, Agents, because, inheriting

from autograder.expect import is_close, same, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import check_current_settings
from rlcourse.checks.learner import DEFAULTS, Step
from rlcourse.checks.td import Target

pytestmark = needs(after=INHERITED)

NEXT_ROW = {"up": 3.0, "down": 11.0, "left": 5.0}
TO_B = Step("A", "go", 0.0, "B")


@dataclass(frozen=True)
class SarsaAgents(Agents):
    never_explore: bool = False  # then SARSA's target is Q-learning's, whichever action it uses

    def new(self, legal, settings=DEFAULTS):
        return super().new(legal, settings._replace(epsilon=0) if self.never_explore else settings)

    def update(self, step):
        choose = [] if step.terminated else [Call("getAction", (step.next_state,))]
        return [*super().update(step), *choose]


def legal_choice(answer, row):
    if not any(same(answer, action) for action in row):
        raise Failure(expected=f"getAction returns one of {list(row)}", actual=show(answer))
    return answer


SARSA = Target(lambda update: update.ahead[legal_choice(update.returned, update.ahead)])


@pytest.fixture
def agents(student):
    return SarsaAgents(student, "controlLab", "SarsaAgent", must_learn=True)


def steps_to_b(agents, row, epsilon, count):
    """Return each next action, and the value learned. With alpha = gamma = 1, it is the target."""
    learner = agents.knowing({"A": {"go": None}, "B": row}, epsilon)
    calls = [*agents.update(TO_B), agents.read("A", "go")]
    with situation(f"The grader called {calls[0]} and {calls[1]}."):
        replies = learner.ask(*calls * count)
        return [legal_choice(action, row) for action in replies[1::3]], replies[2::3]


def expect_action_taken(agents, row, cause=""):
    actions, learned = steps_to_b(agents, row, 1.0, 100)
    if all(is_close(q, max(row.values())) for q in learned):
        cause = Cause(
            "sarsa-uses-max", "The target is the largest Q-value. That is Q-learning, not SARSA."
        )
    elif all(is_close(q, sum(row.values()) / len(row)) for q in learned):
        cause = Cause(
            "sarsa-uses-expectation", "The target is the expected Q-value. That is Expected SARSA."
        )
    elif not all(any(is_close(q, value) for value in row.values()) for q in learned):
        cause = ""
    for action, q in zip(actions, learned, strict=True):
        if not is_close(q, row[action]):
            with choices.given("B", row):
                raise Failure(
                    "Alpha, gamma and epsilon are 1. The grader called update('A', 'go', 'B', 0),\n"
                    f"and then getAction('B') returned {action!r}.",
                    expected=f"Q('A', 'go') = Q('B', {action!r}) = {show(row[action])}",
                    actual=f"Q('A', 'go') = {show(q)}",
                    cause=cause,
                )


def shuffled(rng, actions=tuple(NEXT_ROW)):
    return dict(zip(actions, rng.sample(list(NEXT_ROW.values()), 3), strict=True))


def test_sarsa_takes_its_action(agents, rng, passed):
    """The action in the target is the one that getAction returns next."""
    redrawn = Cause(
        "next-action-redrawn",
        "getAction draws a new action. It must return the one that update has used.",
    )
    with inheriting(passed):
        expect_action_taken(agents, shuffled(rng), redrawn)


@needs(after=["sarsa_takes_its_action"])
def test_sarsa_update(agents, rng, passed):
    """update moves Q(s, a) towards the reward plus the discounted Q(s', a')."""
    agents = replace(agents.apart(passed), ordinary=True)
    with inheriting(passed):
        if passed("sarsa_takes_its_action"):
            updates.check_updates(agents, rng, SARSA, endings=0)
        else:
            with relying_on(passed, "sarsa_takes_its_action"):
                updates.check_updates(replace(agents, never_explore=True), rng, endings=0)


@needs(after=["sarsa_update"])
def test_sarsa_last_step(agents, passed):
    """A step into a terminal state is learned at once, from its reward alone."""
    with inheriting(passed), relying_on(passed, "sarsa_update"):
        learners.check_last_step(agents.apart(passed), SARSA)


@needs("sarsa_takes_its_action", "sarsa_update", after=["q_learning_settings"])
def test_sarsa_settings(agents, rng, passed):
    """update uses the current alpha and discount, and leaves the settings as they are."""
    with inheriting(passed), relying_on(passed, "q_learning_settings"):
        check_current_settings(replace(agents.apart(passed), ordinary=True), rng, SARSA)


def test_sarsa_explores(agents, rng, passed):
    """The next action is epsilon-greedy."""
    row, epsilon = shuffled(rng), rng.randint(40, 60) / 100
    cause = Cause(
        "next-action-not-epsilon-greedy", "Draw the next action as QLearningAgent's getAction does."
    )
    with inheriting(passed), situation(f"Epsilon is {epsilon}."), choices.given("B", row):
        actions, _ = steps_to_b(agents, row, epsilon, 1000)
        shares = choices.epsilon_greedy(row, epsilon, random_ties=True)
        choices.expect_random(actions, shares, lambda seen: cause, "update and getAction('B')")
    if passed("q_learning_explores"):
        learners.check_new_draws(agents)


@needs(after=["sarsa_takes_its_action", "sarsa_update"])
def test_sarsa_action_zero(agents, rng, passed):
    """The next action, or the next state, may be 0 or a tuple."""
    row = shuffled(rng, range(3))
    with inheriting(passed), relying_on(passed, "sarsa_takes_its_action"):
        with because(choices.FALSY, "Actions that are strings are handled correctly."):
            expect_action_taken(agents, row)
        with relying_on(passed, "sarsa_update"):
            learners.check_zeros(agents.apart(passed), SARSA)
            if passed("q_learning_any_action"):
                learners.check_tuples(agents.apart(passed), SARSA)


@needs(after=["q_learning_memory", "sarsa_update"])
def test_sarsa_memory(agents, passed):
    """A SARSA agent keeps its Q-values from one episode to the next."""
    with inheriting(passed), relying_on(passed, "q_learning_memory", "sarsa_update"):
        learners.check_table_is_kept(agents)


@needs(after=["sarsa_memory"])
def test_sarsa_forgets(agents, rng, passed):
    """A drawn action is returned only once, and never in a new episode."""
    row = shuffled(rng)
    update, choose = agents.update(TO_B)
    for between, cause in (
        (
            choose,
            Cause(
                "next-action-repeated",
                "getAction returns the drawn action again and again. Forget it once it is used.",
            ),
        ),
        (
            Call("startEpisode"),
            Cause(
                "next-action-outlives-episode",
                "The drawn action outlives its episode. Forget it in startEpisode.",
            ),
        ),
    ):
        with inheriting(passed), relying_on(passed, "sarsa_memory"), choices.given("B", row):
            learner = agents.knowing({"A": {"go": None}, "B": row})
            calls = [
                Call("setEpsilon", (1.0,)),
                update,
                between,
                Call("setEpsilon", (0.0,)),
                choose,
            ]
            for action in learner.ask(*calls * 60)[4::5]:
                if not same(action, choices.best_of(row)):
                    raise Failure(
                        f"The grader called {', '.join(map(str, calls))}.",
                        expected=f"the last call returns {choices.best_of(row)!r}",
                        actual=show(action),
                        cause=cause if any(same(action, legal) for legal in row) else "",
                    )
