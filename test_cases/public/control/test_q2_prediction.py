"""Question 2: TD(0) and Monte Carlo. Each check has an example, and then random cases."""

from functools import partial

import pytest

from autograder.prerequisites import needs
from rlcourse.checks.functions import Function

UNCHANGED = "The list is as it was. Change `values` itself, not a copy."
VALUES = [8.0, 20.0, 4.0]


def in_place(student, name):
    update = getattr(student.load("controlLab"), name)
    return Function(name, partial(student.harness.values_after, update), "the list afterwards")


@pytest.fixture
def td(student):
    return in_place(student, "td_update")


@pytest.fixture
def mc(student):
    return in_place(student, "mc_update")


def cases(rng, middle):
    """Yield random arguments. `middle()` gives those between the values and alpha."""
    for gamma in (1.0, 0.0, *(rng.randint(5, 95) / 100 for _ in range(4))):
        values = [rng.randint(-40, 40) / 4 for _ in range(5)]
        rates = {"alpha": rng.randint(5, 95) / 100, "gamma": gamma}
        yield {"values": values, **middle(), **rates}, (5,)


def step(state, reward, next_state):
    return {"state": state, "reward": reward, "next_state": next_state}


def example(**middle):
    return {"values": VALUES, **middle, "alpha": 0.25, "gamma": 0.5}


def test_td_step(td, rng, stored):
    """td_update moves V(s) towards the reward plus the discounted V(s')."""
    mistakes = {
        UNCHANGED: VALUES,
        "The discount is left out.": [8, 20, 9.75],
        "The next state's value is left out.": [8, 20, 4.75],
        "The old value is not subtracted from the target.": [8, 20, 8.25],
        "The reward is discounted too. Only the future should be.": [8, 20, 6.375],
        "The learning rate is left out.": [8, 20, 17],
        "The old value is replaced by the step, not moved by it.": [8, 20, 3.25],
    }
    td.expect(example(**step(2, 7, 1)), [8, 20, 7.25], mistakes)
    zero = {"State 0 is taken for the end of the episode. Test with `is None`.": [8, 20, 4.75]}
    td.expect(example(**step(2, 7, 0)), [8, 20, 5.75], zero)
    anywhere = cases(rng, lambda: step(rng.randrange(5), rng.randint(-9, 9), rng.randrange(5)))
    td.expect_as_stored(anywhere, stored)


@needs(after=["td_step"])
def test_td_last_step(td, rng, stored):
    """Nothing follows the last step of an episode."""
    skipped = {"The last step is skipped, but its reward must be learned too.": VALUES}
    td.expect(example(**step(0, 28, None)), [13, 20, 4], skipped)
    ending = cases(rng, lambda: step(rng.randrange(5), rng.randint(-9, 9), None))
    td.expect_as_stored(ending, stored)


def episode(rng, states):
    return {"episode": [(state, rng.randint(-9, 9)) for state in states]}


def test_mc_returns(mc, rng, stored):
    """mc_update moves each visited state's value towards the return that followed."""
    mistakes = {
        UNCHANGED: VALUES,
        "Only the first state of the episode learns. Every visited state should.": [8, 19, 4],
        "The discount is left out.": [16, 26, 11],
        "Every state gets the return of the whole episode.": [10, 19, 7],
        "Each state gets only its own reward, not the return.": [8, 16, 11],
        "Rewards are discounted from the start of the episode, not from the visit.": [9, 19, 5],
        "The returns are summed from the wrong end.": [8.5, 16, 12.25],
    }
    mc.expect(example(episode=[(1, 4), (0, 8), (2, 32)]), [12, 19, 11], mistakes)
    no_revisits = cases(rng, lambda: episode(rng, rng.sample(range(5), rng.randint(1, 5))))
    mc.expect_as_stored(no_revisits, stored)


@needs("mc_returns")
def test_mc_first_visit(mc, rng, stored):
    """A state that is visited several times learns once, from its first visit."""
    every = "Every visit is used. Only the first should be."
    mistakes = {
        "The last visit is used. Going backwards, the first that you meet is the last.": [
            12,
            23,
            4,
        ],
        f"{every} (They are taken in order.)": [12, 22.25, 4],
        f"{every} (They are taken backwards.)": [12, 21.25, 4],
    }
    mc.expect(example(episode=[(1, 4), (0, 8), (1, 32)]), [12, 19, 4], mistakes)
    mc.expect_as_stored(cases(rng, lambda: episode(rng, rng.choices(range(5), k=9))), stored)
