"""The steps from which the Q-learning tests teach an agent. Solutions hold only for these."""

import random
from collections.abc import Callable, Sequence
from functools import cache

from rlcourse.classic.mdp import State
from rlcourse.worlds.gridworld import TERMINAL_STATE, Cell, Gridworld

Step = tuple[State, str, State, float]  # the arguments of `update`
Outcome = tuple[State, float]
Order = Callable[[list[Outcome]], list[Outcome]]  # of a step's outcomes, before one is drawn

SEED = 3
_SLOTS = 8


def experience(rows: Sequence[Sequence[Cell]], count: int, order: Order) -> list[Step]:
    """Return the first `count` steps, each from a random cell.

    Quirk: whatever the test says, the noise is 0.2 and the living reward is 0.
    """
    world, rng = Gridworld(rows), random.Random(SEED)
    states = sorted(state for state in world.getStates() if state != TERMINAL_STATE)

    @cache
    def outcomes(state: State, action: str) -> list[Outcome]:
        return order(world.getTransitionStatesAndProbs(state, action))

    steps = []
    for _ in range(count):
        # rng.choice draws in another way than it did in Python 2.
        state = states[int(rng.random() * len(states))]
        actions = world.getPossibleActions(state)
        action = actions[int(rng.random() * len(actions))]
        after = _outcome_at(rng.random(), outcomes(state, action))
        steps.append((state, action, after, world.getReward(state, action, after)))
    return steps


def _outcome_at(draw: float, outcomes: list[Outcome]) -> State:
    total = 0.0
    for state, probability in outcomes:
        total += probability
        if total > draw:
            return state
    return outcomes[-1][0]


def in_python_3_order(outcomes: list[Outcome]) -> list[Outcome]:
    """Keep the order in which the world lists them, as a dictionary does today."""
    return outcomes


def in_python_2_order(outcomes: list[Outcome]) -> list[Outcome]:
    """Quirk: order the outcomes as a dictionary did in Python 2, which made most solutions."""
    if len(outcomes) == 1:
        return outcomes
    slots: dict[int, Outcome] = {}
    for outcome in outcomes:
        x, y = outcome[0]
        slot = perturbation = (((0x345678 ^ x) * 1000003 ^ y) * 1082525 + 97531) % 2**64
        while slot % _SLOTS in slots:
            slot = 5 * slot + perturbation + 1
            perturbation >>= 5
        slots[slot % _SLOTS] = outcome
    return [slots[slot] for slot in sorted(slots)]


ORDERS: tuple[Order, ...] = (in_python_2_order, in_python_3_order)  # the more common one first
