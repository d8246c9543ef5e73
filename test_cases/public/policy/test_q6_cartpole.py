"""Question 6: CartPole. The grader plays the episodes, and calls your functions to learn."""

from test_q3_reinforce import CALLED, PARTS

from autograder.expect import array
from autograder.failures import Failure, relying_on
from autograder.prerequisites import needs
from rlcourse.checks.training import best_of_several
from rlcourse.labs.policy import training
from rlcourse.labs.policy.training import PASS_MARK, SCORED_EPISODES

# Training cannot say what is wrong. If it fails, it points to one of these checks.
REINFORCE = [*CALLED, *PARTS, "whole_episode"]
PPO = ["advantages", "termination", "truncation", "clipped_gradient"]


def expect_balance(train, lab, rng):
    """Train until the pass mark is reached, and fail if it never is."""
    episodes = []
    for batch in train(lab, rng, array):
        episodes += batch
        if len(episodes) >= SCORED_EPISODES and training.score(episodes) >= PASS_MARK:
            return
    raise Failure(
        "The grader trained with your functions, and this was its last try.",
        expected=f"{SCORED_EPISODES} episodes in a row with a mean of {PASS_MARK} steps or more",
        actual=f"the last {SCORED_EPISODES} had a mean of {training.score(episodes):.0f}",
    )


def expect_learning(train, lab, rng, passed, checks):
    """A poor result is put down to bad luck, and tried again, only if those checks have passed."""

    def attempt():
        with relying_on(passed, *checks):
            expect_balance(train, lab, rng)

    best_of_several(attempt)


@needs(after=REINFORCE)
def test_reinforce_balances(lab, rng, passed):
    """REINFORCE learns to balance the pole."""
    expect_learning(training.train_reinforce, lab, rng, passed, REINFORCE)


@needs(after=PPO)
def test_ppo_balances(lab, rng, passed):
    """PPO learns to balance the pole."""
    expect_learning(training.train_ppo, lab, rng, passed, PPO)
