"""Checking one update against the handout's formula, and naming the slip behind a wrong number."""

import random
from collections.abc import Iterator

from learners import Learner, Legal, Settings, Step, q_name

from autograder.expect import expect_close, is_close, show
from autograder.failures import situation

UNCHANGED = "The update changes nothing: the new value is not stored where getQValue looks."
FIXED_ALPHA = "The learning rate is not the agent's current self.alpha."
FIXED_GAMMA = "The discount is not the agent's current self.discount."


class Terms:
    """The numbers that go into one update, as the agent itself reports them beforehand."""

    def __init__(self, learner: Learner, step: Step) -> None:
        self.learner, self.step, self.settings = learner, step, learner.settings
        actions = learner.legal[step.state]
        pairs = [
            (state, a) for state in (step.state, step.next_state) for a in learner.legal[state]
        ]
        values = learner.q_values(pairs)
        self.here, self.ahead = values[: len(actions)], values[len(actions) :]
        self.old = self.here[actions.index(step.action)]
        self.best = max(self.ahead, default=0.0)
        self.error = step.reward + self.settings.gamma * self.best - self.old
        self.new = self.old + self.settings.alpha * self.error
        self.scale = max(abs(self.old), abs(step.reward), abs(self.best), 1e-3)

    def __str__(self) -> str:
        ahead = ", ".join(map(show, self.ahead)) or "none, as it is terminal"
        return (
            f"With {self.settings}, the grader called {self.step}.\n"
            f"Before it, {q_name(*self.step[:2])} = {show(self.old)},"
            f" and the Q-values of {show(self.step.next_state)} were {ahead}."
        )

    def error_working(self) -> str:
        gamma, best, old = (bracketed(x) for x in (self.settings.gamma, self.best, self.old))
        return f"({show(self.step.reward)} + {gamma} * {best} - {old})"

    def mistaken_errors(self) -> dict[str, float]:
        """Return the TD error that each common slip gives."""
        (alpha, gamma, epsilon), r, old, best = self.settings, self.step.reward, self.old, self.best
        ahead = self.ahead or [0.0]
        not_best = "The look-ahead is not the largest Q-value of the next state"
        return {
            UNCHANGED: 0.0,
            "This is what you get when the discount is left out.": r + best - old,
            "This is what you get when the next state's value is left out.": r - old,
            "This is what you get when the reward is left out.": gamma * best - old,
            "The old Q-value is not subtracted from the target.": r + gamma * best,
            "The difference has the wrong sign.": -self.error,
            "The reward is discounted too; only the future should be.": gamma * (r + best) - old,
            "The discount covers the old Q-value too.": r + gamma * (best - old),
            "Epsilon is used in place of the discount.": r + epsilon * best - old,
            "Alpha is used in place of the discount.": r + alpha * best - old,
            "The look-ahead uses this state, not the next.": r + gamma * max(self.here) - old,
            "V(s) is subtracted in place of Q(s, a).": r + gamma * best - max(self.here),
            f"{not_best}, but the smallest.": r + gamma * min(ahead) - old,
            f"{not_best}, but their mean.": r + gamma * sum(ahead) / len(ahead) - old,
            f"{not_best}, but their sum.": r + gamma * sum(ahead) - old,
            **{f"{not_best}, but number {i}.": r + gamma * q - old for i, q in enumerate(ahead, 1)},
        }

    def mistaken_changes(self) -> dict[str, float]:
        """Return the change, for a feature of value 1, that each common slip gives."""
        (alpha, gamma, epsilon), error = self.settings, self.error
        return {cause: alpha * wrong for cause, wrong in self.mistaken_errors().items()} | {
            "This is what you get when the learning rate is left out.": error,
            "Alpha and 1 - alpha have changed places.": (1 - alpha) * error,
            "Epsilon is used in place of the learning rate.": epsilon * error,
            "The discount is used in place of the learning rate.": gamma * error,
            "Alpha multiplies only the reward; mind the brackets.": (
                error - (1 - alpha) * self.step.reward
            ),
        }

    def fixed_rates(self, change: float) -> dict[str, float]:
        """If a round alpha or gamma explains `change`, it was typed in or copied too early."""
        alpha, rest, guesses = self.settings.alpha, self.step.reward - self.old, {}
        if self.error:
            guesses[FIXED_ALPHA] = round(change / self.error, 2) * self.error
        if alpha * self.best:
            gamma = round((change / alpha - rest) / self.best, 2)
            guesses[FIXED_GAMMA] = alpha * (rest + gamma * self.best)
        return guesses

    def check(self) -> None:
        """Make the update, and hold the new Q-value to the formula."""
        old, alpha, pair = self.old, self.settings.alpha, self.step[:2]
        with situation(str(self)):
            self.learner.update(self.step)
            (actual,) = self.learner.q_values([pair])
            if is_close(actual, self.new, self.scale):
                return
            expect_close(
                actual,
                self.new,
                q_name(*pair),
                working=f"{show(old)} + {show(alpha)} * {self.error_working()}",
                scale=self.scale,
                mistakes={
                    **{cause: old + change for cause, change in self.mistaken_changes().items()},
                    "The old Q-value is replaced by the step, not moved by it.": self.new - old,
                    "The old Q-value is dropped from the blend.": alpha * (self.error + old),
                    "The old Q-value is counted twice.": self.new + old,
                    **{cause: old + c for cause, c in self.fixed_rates(actual - old).items()},
                },
            )


def check_update(learner: Learner, step: Step) -> None:
    Terms(learner, step).check()


def bracketed(value: float) -> str:
    return f"({show(value)})" if value < 0 else show(value)


def random_settings(rng: random.Random) -> Settings:
    return Settings(*(percent / 100 for percent in rng.sample(range(5, 96), 3)))


def random_world(rng: random.Random) -> Legal:
    """Return three states with a few actions each, and a terminal one."""
    *names, terminal = (f"s{number}" for number in rng.sample(range(100), 4))
    actions = ["up", "down", "left", "right"]
    return {name: rng.sample(actions, rng.randint(1, 3)) for name in names} | {terminal: []}


def random_steps(
    rng: random.Random, legal: Legal, count: int, *, size: float = 10, negative: bool
) -> Iterator[Step]:
    """Yield steps that revisit pairs, stay in place, end episodes and sometimes pay nothing."""
    for _ in range(count):
        state = rng.choice([state for state, actions in legal.items() if actions])
        reward = rng.randint(-100 * negative, 100) * size / 100 if rng.random() < 0.8 else 0
        yield Step(state, rng.choice(legal[state]), rng.choice(list(legal)), reward)
