"""What the checks of questions 3 to 7 share.

A formula is judged on ordinary steps. Each edge case has a smaller check of its own.
"""

from dataclasses import dataclass, replace
from functools import partial

from autograder.expect import expect_close
from autograder.failures import Cause, Failure, NotWritten, WorkerLost, relying_on, situation
from autograder.judge.proxy import Call
from rlcourse.checks import choices
from rlcourse.checks.classic import ClassicAgents, succeeds
from rlcourse.checks.learner import Settings, Step, q_name
from rlcourse.diagnosis.td import Q_LEARNING

# The checks of QLearningAgent, which the later agents extend.
LOOKING_AHEAD = ["q_learning_values", "q_learning_last_step", "q_learning_any_action"]
INHERITED = ["q_learning_update", "q_learning_explores", *LOOKING_AHEAD]
MEMORY = "q_learning_memory"

TWO_STATES, LEARNED = {"A": ["up", "down", "left"], "B": ["up"]}, q_name("A", "up")
NEGATIVE_VALUES = ([-7.0, -2.0, -4.0], [-3e9, -5e9, -1e9], [-6.0, None, -1.0])
NEW_EPISODE = [Call("stopEpisode", keep=False), Call("startEpisode", keep=False)]
ANY_KEY = "States and actions can be of any kind, and of several kinds in one world."

NEGATIVE = Cause(
    "wrong-when-negative",
    "It goes wrong where no Q-value is above 0. Does a search for the largest start from 0,"
    " or from another finite number?",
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
    "table-reset",
    "The Q-values are changed or lost between episodes. Set them up only in __init__.",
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


def expect_special(cause, check, case, *, plain):
    """Run `check(case)`. A failure gets `cause` only if `check(plain)` passes.

    The two cases must differ only in what the cause names, such as an action 0 in place of 1.
    """
    try:
        check(case)
    except (NotWritten, WorkerLost):
        raise
    except Failure as failure:
        if not failure.cause and succeeds(partial(check, plain)):
            failure.cause = cause
        raise


def expect_negative(check, values):
    """Run a check on a list of Q-values, of which none is above 0."""
    expect_special(NEGATIVE, check, values, plain=[q and -q for q in values])


def expect_step_into(agents, state, row, target=Q_LEARNING, reward=5):
    """Judge one step into a state with these Q-values. With none, the step ends the episode."""
    learner = agents.knowing({"A": {"go": None}, state: row})
    (seen,) = learner.observe([Step("A", "go", reward, state, terminated=not row)])
    with situation(seen):
        update, actual = seen.update(target), seen.after["A"]["go"]
        what, working = q_name("A", "go"), update.working()
        expect_close(actual, update.new, what, working=working, scale=update.scale)


def check_last_step(agents, target=Q_LEARNING):
    for state, reward in (("end", 5), ("TERMINAL_STATE", -3)):
        step_into = partial(expect_step_into, agents, state, target=target, reward=reward)
        expect_special(TERMINAL, step_into, {}, plain={"up": None})


def check_negative_values(agents, target=Q_LEARNING):
    def step_into(values):
        expect_step_into(agents, "B", agents.row(values), target, reward=-5)

    for values in NEGATIVE_VALUES:
        expect_negative(step_into, values)


def check_zeros(agents, target=Q_LEARNING):
    def step_into(case):
        with situation(ANY_KEY):
            expect_step_into(agents, *case, target)

    row = {"up": 3.0, "down": 8.0}
    expect_special(choices.FALSY, step_into, (0, row), plain=(1, row))
    for x, y in ((8.0, 3.0), (3.0, 8.0)):
        expect_special(choices.FALSY, step_into, ("B", {0: x, 1: y}), plain=("B", {1: x, 2: y}))


def check_tuples(agents, target=Q_LEARNING):
    def step_into(case):
        with situation(ANY_KEY):
            expect_step_into(agents, *case, target)

    tuples, numbers = ((2, 3), {(0, 1): 3.0, (1, 0): 8.0}), (2, {1: 3.0, 2: 8.0})
    expect_special(TUPLES, step_into, tuples, plain=numbers)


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


def is_inherited(check, student):
    """Tell whether QLearningAgent itself has the mistake that this check of memory looks for."""
    try:
        check(Agents(student, "qlearningAgents", "QLearningAgent"))
    except WorkerLost:
        raise
    except Failure as failure:
        return failure.cause in (SHARED, FORGOTTEN)
    return False


def check_memory(agents, passed=None):
    """Check that Q-values belong to one agent, and last from one episode to the next.

    A subclass gives `passed`, so that it is not charged again for a mistake of QLearningAgent.
    """
    learn(agents.new(TWO_STATES))
    for check in (check_own_table, check_table_is_kept):
        if passed is None or passed(MEMORY) or not is_inherited(check, agents.student):
            check(agents)


def check_new_draws(agents):
    """Check that startEpisode does not make a random action the same every time."""
    learner = agents.new(TWO_STATES, Settings(epsilon=1.0))
    start, choose = NEW_EPISODE[-1], Call("getAction", ("A",))
    within_episode = learner.ask(choose._replace(times=50))
    first_actions = learner.ask(*[start, choose] * 50)[1::2]
    if len(set(map(repr, first_actions))) == 1 < len(set(map(repr, within_episode))):
        raise Failure(
            f"Epsilon is 1. The grader called {start} and {choose}, 50 times.",
            expected="any of three actions",
            actual=f"always {first_actions[0]!r}",
            cause=RESEEDED,
        )


def check_still_explores(agents, passed):
    """Check that a subclass chooses as epsilon-greedily as QLearningAgent, if that one does."""
    if not (passed("q_learning_explores") and passed("q_learning_ties")):
        return
    learn(learner := agents.new(TWO_STATES))
    row, epsilon = learner.table()["A"], learner.settings.epsilon
    shares = choices.epsilon_greedy(row, epsilon, random_ties=True)
    with situation(f"Epsilon is {epsilon:g}."), choices.given("A", row):
        choices.expect_shares(learner, agents.act("A", epsilon), shares, lambda seen: "", 1000)
    check_new_draws(agents)
