"""Question 4: SARSA. Q is read after the next getAction, so an update may wait until then."""

from dataclasses import dataclass, replace
from functools import partial

import learners
import pytest
from learners import INHERITED, MEMORY, SHARED, Agents, expect_special, inheriting

from autograder.expect import expect_close, is_close, same, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.checks import choices, updates
from rlcourse.checks.classic import check_current_settings
from rlcourse.checks.learner import DEFAULTS, Step
from rlcourse.diagnosis.td import Target
from rlcourse.harness import ELSEWHERE

pytestmark = needs(after=INHERITED)

NEXT_ROW = {"up": 3.0, "down": 11.0, "left": 5.0}
TO_B = Step("A", "go", 0.0, "B")
ROUNDS = 40

NOT_EPSILON_GREEDY = Cause(
    "next-action-not-epsilon-greedy", "Draw the next action as QLearningAgent's getAction does."
)
REPEATED = Cause(
    "next-action-repeated",
    "getAction returns the drawn action again and again. Forget it once it is used.",
)
OUTLIVES = Cause(
    "next-action-outlives-episode",
    "The drawn action outlives its episode. Forget it in startEpisode.",
)
ACTION_SHARED = Cause(
    "next-action-shared",
    "The next action is kept in the class or the module, so all agents share it.",
)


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
    return actions


def shuffled(rng, actions=tuple(NEXT_ROW)):
    return dict(zip(actions, rng.sample(list(NEXT_ROW.values()), 3), strict=True))


def test_sarsa_takes_its_action(agents, rng, passed):
    """The action in the target is the one that getAction returns next, even if it explores."""
    redrawn = Cause(
        "next-action-redrawn",
        "update learns from one action and getAction returns another, as when it"
        " draws a new action. Both must use the same one.",
    )
    row = shuffled(rng)
    with inheriting(passed):
        actions = expect_action_taken(agents, row, redrawn)
    if passed("q_learning_explores") and set(actions) == {choices.best_of(row)}:
        with choices.given("B", row):
            raise Failure(
                "Epsilon is 1. The grader called update and getAction('B') 100 times.",
                expected="any of the three actions",
                actual=f"always {actions[0]!r}, so the target is Q-learning's",
                cause=NOT_EPSILON_GREEDY,
            )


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
    with inheriting(passed), situation(f"Epsilon is {epsilon}."), choices.given("B", row):
        actions, _ = steps_to_b(agents, row, epsilon, 1000)
        shares = choices.epsilon_greedy(row, epsilon, random_ties=True)
        choices.expect_random(
            actions, shares, lambda seen: NOT_EPSILON_GREEDY, "update and getAction('B')"
        )


@needs(after=["sarsa_takes_its_action", "sarsa_update"])
def test_sarsa_action_zero(agents, rng, passed):
    """The next action, or the next state, may be 0 or a tuple."""
    row = shuffled(rng, range(3))
    from_one = {action + 1: q for action, q in row.items()}
    with inheriting(passed), relying_on(passed, "sarsa_takes_its_action"):
        expect_special(choices.FALSY, partial(expect_action_taken, agents), row, plain=from_one)
        with relying_on(passed, "sarsa_update"):
            learners.check_zeros(agents.apart(passed), SARSA)
            if passed("q_learning_any_action"):
                learners.check_tuples(agents.apart(passed), SARSA)


def expect_forgotten(agents, row, between, cause):
    """Fail if the epsilon at which update drew its action still shows after the call `between`.

    That cannot come from a mistake in a new draw, which has a check of its own.
    """
    learner, best = agents.knowing({"A": {"go": None}, "B": row}), choices.best_of(row)
    update, choose = agents.update(TO_B)
    # Each round teaches the row again, in case startEpisode empties the table.
    teach = [call for a, q in row.items() for call in agents.update(Step("B", a, q, ELSEWHERE))]
    greedy_in = {}
    for epsilon in (0.0, 1.0):
        calls = [Call("setEpsilon", (epsilon,)), update, between, Call("setEpsilon", (0.0,))]
        size = len(one_round := [*teach, *calls, choose])
        answers = learner.ask(*one_round * ROUNDS)[size - 1 :: size]
        greedy_in[epsilon] = sum(same(answer, best) for answer in answers)
    if (greedy_in[0] == ROUNDS) != (greedy_in[1] == ROUNDS):
        raise Failure(
            f"The grader called setEpsilon(e), {update}, {between},\n"
            f"setEpsilon(0) and {choose}, {ROUNDS} times for each e.",
            expected=f"the last call makes a new draw, so it returns {best!r} whatever e is",
            actual=f"it did so {greedy_in[0]} times with e = 0, and {greedy_in[1]} with e = 1",
            cause=cause,
        )


@needs(after=["sarsa_update"])
def test_sarsa_forgets(agents, rng, passed):
    """A drawn action is returned only once, and never in a new episode."""
    row = shuffled(rng)
    with inheriting(passed), relying_on(passed, "sarsa_update"), choices.given("B", row):
        expect_forgotten(agents, row, Call("getAction", ("B",)), REPEATED)
        expect_forgotten(agents, row, Call("startEpisode"), OUTLIVES)


@needs(after=["q_learning_ties", "sarsa_forgets"])
def test_sarsa_draws_anew(agents, rng, passed):
    """When update has drawn no action, getAction makes an epsilon-greedy draw of its own."""
    # An agent that does not forget is given its Q-values without a call of update.
    agents = replace(agents, update_works=passed("sarsa_forgets"))
    choose = agents.act("A", 0.0)
    with inheriting(passed), relying_on(passed, "sarsa_forgets"), situation("No action is stored."):
        choices.draw(agents.new({"A": list(NEXT_ROW)}), choose, list(NEXT_ROW), 10)
        if passed("q_learning_explores"):
            choices.check_exploring(agents, rng)
            learners.check_new_draws(agents)
        if passed("q_learning_ties"):
            choices.expect_ties(agents, agents.row([2.0, 1.0, 2.0]), choose, draws=600)


def check_own_next_action(agents, has_own_table):
    """The two agents have different actions in 'B', so it shows whose action is returned."""
    agents = agents.of_one_run()
    learner, other = (agents.new({"A": ["go"], "B": [action]}) for action in ("up", "down"))
    update, choose = agents.update(TO_B._replace(reward=8))
    before = other.table()["A"]["go"]
    with situation(f"Two agents were made. One got {update}, and the other {choose}."):
        learner.ask(update)
        if same(*other.ask(choose), "up"):
            raise Failure(
                expected="'down', the only legal action of the second agent",
                actual="'up', the action of the first",
                cause=ACTION_SHARED,
            )
        if has_own_table:  # a step that waits for getAction must not be learned by the other agent
            with situation("The second agent has had no update.", SHARED):
                expect_close(other.table()["A"]["go"], before, "Q('A', 'go')")


@needs(after=[MEMORY, "sarsa_update", "sarsa_draws_anew"])
def test_sarsa_memory(agents, passed):
    """An agent has its Q-values and next action to itself, and its Q-values outlast an episode."""
    with inheriting(passed), relying_on(passed, "sarsa_update"):
        learners.check_memory(agents, passed)
        with relying_on(passed, "sarsa_draws_anew"):
            check_own_next_action(agents, passed(MEMORY))
