"""Question 1: bandits. The grader decides which arm is pulled, and what it pays."""

from collections import namedtuple
from functools import partial
from math import log, sqrt
from statistics import fmean

import pytest
from learners import SHARED, expect_negative, expect_special

from autograder.evidence import only
from autograder.expect import expect_all, expect_close, is_close, number, show
from autograder.failures import Cause, Failure, StudentError, relying_on, situation
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.checks import choices
from rlcourse.checks.learner import Adapter, Settings, Step

CHOOSE = Call("getAction")
# What a bound knows: an arm's mean and pulls, the step, the step of its last pull, and c.
Arm = namedtuple("Arm", "q n t last c")

STEP_BY_ALL_PULLS = Cause(
    "step-by-all-pulls", "The step is divided by the pulls of all arms. Count each arm's own."
)
PULL_COUNT_OFF_BY_ONE = Cause("pull-count-off-by-one", "The arm's count is off by one.")
ESTIMATE_NOT_MEAN = Cause(
    "estimate-not-mean", "This is the last reward, or the sum. It should be the mean."
)
CONSTANT_STEP = Cause(
    "constant-step", "The step size is constant, so later rewards count more than earlier ones."
)
INT_MEANS = Cause("int-means", "The mean is cut to a whole number, as in an array of ints.")
UNTRIED_NOT_ZERO = Cause("untried-arm-unhandled", "An untried arm has no mean. Its Q-value is 0.")
ZERO_FOR_UNTRIED = Cause(
    "zero-for-untried", "An arm that has paid 0 counts as untried. Look at its number of pulls."
)
T_AND_N_SWAPPED = Cause("t-and-n-swapped", "t and N have changed places.")
STALE_BONUS = Cause(
    "stale-bonus",
    "An arm's bonus is worked out only when it is pulled. It grows with t at every step.",
)
T_OFF_BY_ONE = Cause("t-off-by-one", "t is the number of pulls so far plus 1.")
BONUS_WITHOUT_LOG = Cause("bonus-without-log", "The logarithm is left out.")
BONUS_LOG_BASE = Cause("bonus-log-base", "The logarithm should be the natural one.")
NO_SQUARE_ROOT = Cause("no-square-root", "The square root is left out.")
N_OUTSIDE_ROOT = Cause("n-outside-root", "The square root covers N too.")
NO_C = Cause("no-c", "c is left out.")
C_INSIDE_ROOT = Cause("c-inside-root", "c belongs in front of the square root.")
EXTRA_TWO = Cause("bonus-with-two", "There is a 2 under the root. Here c takes its place.")
NO_BONUS = Cause("no-bonus", "The bonus is left out.")


class Bandits(Adapter):
    """A bandit has one state. Its second argument, epsilon or c, is `Settings.epsilon` here."""

    states = (None, "unused")
    random_ties = True

    def __init__(self, student, name, module=None):
        self.student, self.name, self.module = student, name, module

    def make(self, legal, settings):
        module = self.module or self.student.load("controlLab")
        return getattr(module, self.name)(len(legal[None]), settings.epsilon)

    def teach(self, learner, table):
        learner.ask(*(Call("update", pull, keep=False) for pull in table[None].items()))

    def read(self, state, action):
        return Call("getQValue", (action,))

    def update(self, step):
        return [Call("update", (step.action, step.reward), keep=False)]

    def act(self, state, epsilon):
        return CHOOSE


@pytest.fixture
def greedy(student):
    return Bandits(student, "BanditAgent")


@pytest.fixture
def ucb(student):
    return Bandits(student, "UCBAgent")


def test_sample_averages(greedy, rng):
    """getQValue is the mean of the rewards that an arm has paid."""
    first = [(0, 0), (2, 0), (1, 0)]  # another check asks about an untried arm
    pulls = [*first, (1, 0), (1, 21), (1, 50), (0, -3)]
    pulls += [(rng.randrange(3), rng.randint(-99, 99) / 4) for _ in range(30)]
    learner = greedy.new({None: range(3)})
    greedy.teach(learner, {None: dict(first)})

    def expect_means(case):
        t, seen = case
        paid = [[reward for pulled, reward in pulls[:t] if pulled == arm] for arm in range(3)]
        _, pulled, reward, *_ = seen.step
        old, n = seen.before[None][pulled], len(paid[pulled])
        mistakes = {
            STEP_BY_ALL_PULLS: old + (reward - old) / t,
            PULL_COUNT_OFF_BY_ONE: [old + (reward - old) / k for k in (n - 1, n + 1)],
            ESTIMATE_NOT_MEAN: [reward, old + reward],
            CONSTANT_STEP: [old + (reward - old) * k for k in (0.1, learner.settings.epsilon)],
            INT_MEANS: [int(fmean(paid[pulled])), int(old + (reward - old) / n)],
        }
        with situation(f"The grader called update with {pulls[:t]}."):
            for arm in (pulled, *{0, 1, 2} - {pulled}):
                actual, what = seen.after[None][arm], f"getQValue({arm})"
                named = mistakes if arm == pulled else {}
                expect_close(actual, fmean(paid[arm]), what, mistakes=named, scale=25)

    steps = [Step(None, arm, reward, None) for arm, reward in pulls[len(first) :]]
    expect_all(expect_means, enumerate(learner.observe(steps), len(first) + 1))


@needs(after=["sample_averages"])
def test_untried_arms(greedy, passed):
    """An arm that has not been tried has Q = 0."""
    learner = greedy.new({None: range(2)})
    with relying_on(passed, "sample_averages"):
        with situation("The agent is new.", UNTRIED_NOT_ZERO, explains=StudentError):
            expect_close(learner.agent.getQValue(1), 0, "getQValue(1)")
        greedy.teach(learner, {None: {1: 8.0}})
        with situation("The agent pulled only arm 1."):
            expect_close(learner.agent.getQValue(0), 0, "getQValue(0)")


def expect_best_arm(bandits, means):
    choices.expect_greedy(bandits, bandits.row(means), epsilon=0.0)


# With one reward that is not 0, the best arms are the same whatever the step size is.


@needs(after=["sample_averages"])
def test_bandit_explores(greedy, rng, passed):
    """getAction picks any arm with probability epsilon, and otherwise a best one."""
    with relying_on(passed, "sample_averages"):
        for epsilon in (0, 1, rng.randint(20, 40) / 100):
            row = greedy.row(rng.sample([7.0, 0.0, 0.0, 0.0], 4))
            choices.expect_epsilon_greedy(greedy, row, epsilon)
    if passed("sample_averages"):
        choices.check_greedy(greedy, rng, epsilon=0.0)
        for means in ([-7.0, -2.0, -4.0], [-300.0, -500.0, -100.0]):
            expect_negative(partial(expect_best_arm, greedy), means)


@needs(after=["sample_averages", "untried_arms", "bandit_explores"])
def test_bandit_ties(greedy, rng, passed):
    """Ties for the best arm are broken at random."""
    with relying_on(passed, "sample_averages", "bandit_explores"):
        choices.expect_ties(greedy, greedy.row(rng.sample([-1.0, 0.0, 0.0, 0.0], 4)))
    if passed("untried_arms"):
        choices.expect_ties(greedy, greedy.row([None] * 3))
        choices.expect_ties(greedy, greedy.row([None, -1.0, 0.0]), draws=600)


@needs(after=["sample_averages"])
def test_ucb_tries_every_arm(ucb, rng, passed):
    """UCBAgent takes an untried arm while there is one."""

    def expect_untried_first(reward):
        learner, untried = ucb.new({None: range(5)}), rng.sample(range(5), 5)
        while untried:
            with situation(f"The arms {sorted(untried)} are untried. The others paid {reward:g}."):
                choices.draw(learner, CHOOSE, sorted(untried), 20)
            with relying_on(passed, "sample_averages"):
                learner.ask(Call("update", (untried.pop(), reward), keep=False))

    expect_untried_first(1000.0)
    expect_untried_first(-1000.0)
    expect_special(ZERO_FOR_UNTRIED, expect_untried_first, 0.0, plain=1.0)


WRONG_BONUSES = {
    T_AND_N_SWAPPED: lambda a: a.c * sqrt(log(a.n) / a.t),
    STALE_BONUS: (lambda a: a.c * sqrt(log(a.last + 1) / a.n)),
    T_OFF_BY_ONE: lambda a: a.c * sqrt(log(a.t - 1) / a.n),
    BONUS_WITHOUT_LOG: lambda a: a.c * sqrt(a.t / a.n),
    BONUS_LOG_BASE: lambda a: a.c * sqrt(log(a.t, 10) / a.n),
    NO_SQUARE_ROOT: lambda a: a.c * log(a.t) / a.n,
    N_OUTSIDE_ROOT: lambda a: a.c * sqrt(log(a.t)) / a.n,
    NO_C: lambda a: sqrt(log(a.t) / a.n),
    C_INSIDE_ROOT: lambda a: sqrt(a.c * log(a.t) / a.n),
    EXTRA_TWO: lambda a: a.c * sqrt(2 * log(a.t) / a.n),
    NO_BONUS: lambda a: 0,
}


def bonus(arm):
    return arm.c * sqrt(log(arm.t) / arm.n)


def is_best(choice, arms, bonus):
    bounds = [arm.q + bonus(arm) for arm in arms]
    return is_close(bounds[choice], max(bounds))


def scripts(rng):
    """Yield c and some pulls: random ones, and then pulls after which two bounds nearly tie."""
    for c in (2, 0.5, 3, 2):
        arms = [0, 1, 2, *rng.choices(range(3), [5, 2, 1], k=25)]
        yield c, [(arm, rng.randint(1, 13) * c / 8) for arm in arms]
    for nudge in (0.998, 1.002):
        c, n = rng.choice((0.5, 2, 3)), rng.randint(2, 5)
        lead = bonus(Arm(0, 1, n + 2, 0, c)) - bonus(Arm(0, n, n + 2, 0, c))
        yield c, [(0, 1.0), *[(1, 1 + lead * nudge)] * n]


def decisions(ucb, c, pulls, ask_early):
    """Yield the agent's choice after each pull, with the arms as its own getQValue gives them.

    An agent may count t in getAction. So, if it can answer, it is asked while arms are untried too.
    """
    count = len(dict(pulls))
    learner = ucb.new({None: range(count)}, Settings(epsilon=c))
    n, last = [0] * count, [0] * count
    for t, (arm, reward) in enumerate(pulls, 1):
        if ask_early and not all(n):
            choices.draw(learner, CHOOSE, range(count), 1)
        learner.ask(Call("update", (arm, reward), keep=False))
        n[arm], last[arm] = n[arm] + 1, t
        if all(n):
            (choice,) = choices.draw(learner, CHOOSE, range(count), 1)
            means = learner.table()[None]
            yield choice, [Arm(means[a], n[a], t + 1, last[a], c) for a in means]


@needs(after=["sample_averages", "ucb_tries_every_arm"])
def test_ucb_bound(ucb, rng, passed):
    """UCBAgent takes an arm with the highest upper confidence bound."""
    ask_early = passed("ucb_tries_every_arm")
    with relying_on(passed, "sample_averages", "ucb_tries_every_arm"):
        seen = [each for c, pulls in scripts(rng) for each in decisions(ucb, c, pulls, ask_early)]
    for choice, arms in seen:
        if not is_best(choice, arms, bonus):
            causes = [c for c, b in WRONG_BONUSES.items() if all(is_best(*s, b) for s in seen)]
            rows = [
                f"Arm {index} has Q = {show(a.q)}, N = {a.n} and the bound {show(a.q + bonus(a))}."
                for index, a in enumerate(arms)
            ]
            raise Failure(
                "\n".join([f"c is {arms[0].c}, and t is {arms[0].t}.", *rows]),
                expected="getAction() is the arm with the highest bound",
                actual=f"getAction() = {choice}",
                cause=only(causes),
            )


@needs(after=["sample_averages", "ucb_bound"])
def test_ucb_ties(ucb, passed):
    """UCBAgent draws among the arms with the highest bound, even if that is negative."""
    # Each arm is pulled once, so all have the same bonus.
    with relying_on(passed, "sample_averages", "ucb_bound"):
        choices.expect_ties(ucb, ucb.row([0.0] * 3))
        if passed("sample_averages"):
            choices.expect_ties(ucb, ucb.row([4.0, 1.0, 4.0]), draws=600)
            expect_negative(partial(expect_best_arm, ucb), [-70.0, -20.0, -40.0])


def pull(learner, pulls, ask):
    for arm, reward in pulls:
        learner.ask(*[CHOOSE] if ask else [], Call("update", (arm, reward), keep=False))


def expect_undisturbed(bandits, question, ask):
    """Fail if the answer to `question` depends on the pulls of another agent."""
    # With these pulls, UCB takes arm 1 at t = 6. It would take arm 0 at t = 26.
    first, later = [(0, 0.0), (1, 0.75), (1, 0.75)], [(1, 0.75), (1, 0.75)]
    answers = []
    for other_pulls in ([], [(0, 8.0), (1, 8.0)] * 10):
        one_run = Bandits(bandits.student, bandits.name, bandits.student.load("controlLab"))
        learner, other = (one_run.new({None: range(2)}, Settings(epsilon=1.0)) for _ in range(2))
        pull(learner, first, ask)
        pull(other, other_pulls, ask)
        pull(learner, later, ask)
        answers += learner.ask(question)
    alone, disturbed = (number(answer, str(question)) for answer in answers)
    with situation(
        f"A {bandits.name} got update with {first + later}.\n"
        "Its answer changes if a second agent makes 20 pulls in between.",
        SHARED,
    ):
        expect_close(disturbed, alone, str(question))


@needs(after=["sample_averages", "ucb_tries_every_arm", "ucb_bound"])
def test_bandit_memory(greedy, ucb, passed):
    """An agent learns only from its own pulls, whatever other agents do."""
    with relying_on(passed, "sample_averages"):
        for bandits in (greedy, ucb):
            expect_undisturbed(bandits, Call("getQValue", (1,)), ask=False)
    if all(map(passed, ["sample_averages", "ucb_tries_every_arm", "ucb_bound"])):
        expect_undisturbed(ucb, CHOOSE, ask=True)
