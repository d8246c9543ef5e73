"""What the checks of questions 3 to 7 share.

A formula is judged on ordinary steps. Each edge case has a smaller check of its own.
"""

from dataclasses import dataclass, replace

from autograder.expect import expect_close
from autograder.failures import Cause, Failure, StudentError, relying_on, situation
from autograder.judge.proxy import Call
from rlcourse.checks import choices
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.learner import Step, q_name
from rlcourse.checks.td import Q_LEARNING

# The checks of QLearningAgent, which the later agents extend.
LOOKING_AHEAD = ["q_learning_values", "q_learning_last_step", "q_learning_any_action"]
INHERITED = ["q_learning_update", "q_learning_explores", *LOOKING_AHEAD]

TWO_STATES, LEARNED = {"A": ["up"], "B": ["up"]}, q_name("A", "up")
NEW_EPISODE = [Call("stopEpisode", keep=False), Call("startEpisode", keep=False)]

NEGATIVE = Cause(
    "wrong-when-negative",
    "It goes wrong where no Q-value is above 0. A search for the largest must not start from 0,"
    " nor from another finite number.",
)
TERMINAL = Cause(
    "terminal-unhandled",
    "A terminal state is one with no legal actions, and it needs an answer of its own.",
)
TUPLES = Cause(
    "tuples-mishandled",
    "A state or an action can be a tuple. np.random.choice, for one, cannot draw among those.",
)
SHARED = Cause(
    "learners-share-table",
    "What an agent learns is kept in the class or the module, so all agents share it.",
)
FORGOTTEN = Cause(
    "table-reset", "The Q-values are lost between episodes. Set them up only in __init__."
)
RESEEDED = Cause(
    "reseeded", "Every episode makes the same draws. Do not seed the generator in startEpisode."
)


@dataclass(frozen=True)
class Agents(ClassicAgents):
    ordinary: bool = False  # no episode ends, no reward is negative, and no tie is judged

    def build(self, *arguments):
        if self.file == "controlLab" and self.module is None:
            self.student.load("qlearningAgents")  # afresh too, in case its agents share a table
        return super().build(*arguments)

    def batches(self, learner, steps):
        return super().batches(learner, list(map(_ordinary, steps)) if self.ordinary else steps)

    def can_judge(self, update):
        ahead = list(update.ahead.values())
        return not (self.ordinary and any(ahead) and ahead.count(max(ahead)) > 1)

    def apart(self, passed):
        """Work around a mistake in getValue or getPolicy, which has cost points in question 3."""
        return replace(self, supply_to_update=not all(map(passed, LOOKING_AHEAD)))

    def of_one_run(self):
        """Make all agents from one run of the file, as the experiment does."""
        return replace(self, module=self.student.load(self.file))


def _ordinary(step):
    next_state = step.state if step.terminated else step.next_state
    return Step(step.state, step.action, abs(step.reward), next_state)


def inheriting(passed):
    """Let a failure in the block wait for QLearningAgent, if that has a mistake."""
    return relying_on(passed, *INHERITED)


def because(cause, description="Ordinary steps are learned correctly, but this one is not."):
    return situation(description, cause, explains=StudentError)


def expect_step_into(agents, state, row, target=Q_LEARNING, reward=5):
    """Judge one step into a state with these Q-values. With none, the step ends the episode."""
    learner = agents.knowing({"A": {"go": None}, state: row})
    (seen,) = learner.observe([Step("A", "go", reward, state, terminated=not row)])
    with situation(seen):
        update, actual = seen.update(target), seen.after["A"]["go"]
        what, working = q_name("A", "go"), update.working()
        expect_close(actual, update.new, what, working=working, scale=update.scale)


def check_last_step(agents, target=Q_LEARNING):
    with because(TERMINAL):
        expect_step_into(agents, "end", {}, target)
        expect_step_into(agents, "TERMINAL_STATE", {}, target, reward=-3)


def check_negative_values(agents, target=Q_LEARNING):
    with because(NEGATIVE):
        for values in ([-7.0, -2.0, -4.0], [-3e9, -5e9, -1e9], [-6.0, None, -1.0]):
            expect_step_into(agents, "B", agents.row(values), target, reward=-5)


def check_zeros(agents, target=Q_LEARNING):
    with because(choices.FALSY):
        expect_step_into(agents, 0, {"up": 3.0, "down": 8.0}, target)
        expect_step_into(agents, "B", {0: 8.0, 1: 3.0}, target)
        expect_step_into(agents, "B", {0: 3.0, 1: 8.0}, target)


def check_tuples(agents, target=Q_LEARNING):
    with because(TUPLES):
        expect_step_into(agents, (2, 3), {(0, 1): 3.0, (1, 0): 8.0}, target)


def learn(learner):
    """Let a new agent learn Q('A', 'up'), often enough for any table to move, and return that."""
    first, *_, last = learner.observe([Step("A", "up", 8, "B")] * 40)
    if last.after["A"] == first.before["A"]:
        raise Failure(str(last), expected=f"{LEARNED} changes", actual="it stays as it was")
    return last.after["A"]["up"]


def check_own_table(agents):
    of_one_run = agents.of_one_run()
    learner, other = of_one_run.new(TWO_STATES), of_one_run.new(TWO_STATES)
    before = other.table()["A"]["up"]
    learn(learner)
    with situation(f"Two agents were made. One learned {LEARNED}, and the other is asked.", SHARED):
        expect_close(other.table()["A"]["up"], before, LEARNED)


def check_table_is_kept(agents):
    learned = learn(learner := agents.new(TWO_STATES))
    with situation(f"It learned {LEARNED}. Then came stopEpisode and startEpisode.", FORGOTTEN):
        learner.ask(*NEW_EPISODE)
        expect_close(learner.table()["A"]["up"], learned, LEARNED)


def check_new_draws(agents):
    """Check that the first action of an episode is not always the same."""
    learner = agents.knowing({"A": agents.row([None] * 3)}, epsilon=1.0)
    calls = [NEW_EPISODE[-1], Call("getAction", ("A",))]
    actions = learner.ask(*calls * 50)[1::2]
    if len(set(map(repr, actions))) == 1:
        raise Failure(
            f"Epsilon is 1. The grader called {calls[0]} and {calls[1]}, 50 times.",
            expected="any of three actions",
            actual=f"always {actions[0]!r}",
            cause=RESEEDED,
        )
