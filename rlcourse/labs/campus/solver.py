"""Policies that need no learning, and the exact expected results of any policy.

A policy is a table [cell, target, phase] -> action.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rlcourse.labs.campus.reward_functions import GAMMA, plain, reward_table
from rlcourse.worlds.campus import (
    ACTIONS,
    CROSS_TO_0,
    CROSS_TO_2,
    LEFT,
    RIGHT,
    WAIT,
    Campus,
    Floats,
    Integers,
    View,
)

NAIVE_WALKERS = ("first", "last", "any green")
WAIT_FIRST = (WAIT, LEFT, RIGHT, CROSS_TO_0, CROSS_TO_2)

_TIE = 1e-9  # as a share of the largest reward
_HORIZON = 2000  # steps beyond a trip's limit; ends the sweeps where some cell is cut off

_NEGLIGIBLE = 1e-14


def best_policy(
    campus: Campus, rewards: Floats, gamma: float = GAMMA, ties: Sequence[int] = ACTIONS
) -> Integers:
    """Return the policy that earns most from a `reward_table`, if it may read the clock.

    Of equally good actions it takes the one that comes first in `ties`.
    """
    cells, targets = campus.distances.shape
    order = np.array(ties)
    # Both are [pattern, action, cell, target]; `successors` indexes the flattened `values`.
    new_cells = campus.moves.transpose(1, 2, 0)[:, order, :, None]
    successors = new_cells * targets + np.arange(targets)
    stayed, moved = rewards.transpose(3, 2, 0, 1)[:, order] / (np.abs(rewards).max() or 1.0)
    earned = np.where(new_cells == np.arange(cells)[:, None], stayed, moved)

    under_way = campus.distances > 0
    patterns = campus.pattern_of.reshape(campus.period, campus.draws)
    values = np.zeros((cells, targets))
    policy = np.empty((campus.period, campus.draws, cells, targets), np.intp)
    # The clock only runs forwards, so one lap backwards looks a whole period further ahead.
    for _ in range(2 + (campus.max_steps + _HORIZON) // campus.period):
        last_lap = values
        for clock in reversed(range(campus.period)):
            q = earned[patterns[clock]] + gamma * values.take(successors[patterns[clock]])
            best = q.max(axis=1)
            policy[clock] = (q >= best[:, None] - _TIE).argmax(axis=1)
            values = np.einsum("d,dct->ct", campus.draw_chances, best) * under_way
        if np.abs(values - last_lap).max() < _TIE / 1000:
            break
    return order[policy.reshape(-1, cells, targets).transpose(1, 2, 0)]


def fastest_policy(campus: Campus) -> Integers:
    """Return the exact optimum: the fewest steps on average, with no pacing."""
    return best_policy(campus, reward_table(campus, plain), gamma=1.0, ties=WAIT_FIRST)


def naive_policy(campus: Campus, walker: str) -> Integers:
    """Return one of NAIVE_WALKERS, who cross only to reach the target's side.

    They wait at the first or the last crossing on the way. "any green" also takes an earlier
    one that happens to be open.
    """

    def choose(view: View) -> int:
        target = campus.places[view.target]
        heading_for = target.x
        if view.y != target.y:
            heading_for = campus.crossings_on_the_way(view)[0 if walker == "first" else -1]
            is_open = campus.crossing_is_open(view)
            if is_open and (walker == "any green" or view.x == heading_for):
                return CROSS_TO_0 if target.y == 0 else CROSS_TO_2
        return WAIT if view.x == heading_for else LEFT if heading_for < view.x else RIGHT

    return campus.spread([choose(view) for view in campus.views()])


@dataclass(frozen=True)
class Trips:
    """Expectations over the clock and the draws, with one entry for each of `campus.routes`.

    A trip that runs out of time counts as `max_steps` long. A reversal is a step left directly
    after a step right, or the other way round. `crossed` has a column for each crossing, if
    those were counted.
    """

    steps: Floats
    arrival: Floats
    reversals: Floats
    crossed: Floats


def expected_trips(campus: Campus, policy: Integers, count_crossings: bool = False) -> Trips:
    """Add up, step by step, the chance of each event under `policy[cell, target, phase]`."""
    shape = (*campus.distances.shape, campus.period)
    size = int(np.prod(shape))
    # These are all [state, draw], where a state is a cell, a target and a clock.
    cell, target, phase = np.indices(policy.shape).reshape(3, size, campus.draws)
    new_cell = campus.moves[cell, campus.pattern_of[phase], policy.reshape(cell.shape)]
    successor = np.ravel_multi_index((new_cell, target, phase // campus.draws + 1), shape, "wrap")
    arrives = campus.distances[new_cell, target] == 0
    stride = new_cell % campus.length - cell % campus.length
    crosses = (new_cell != cell) & (stride == 0)

    chances = np.array(campus.draw_chances)
    left, right = ((stride == way) @ chances for way in (-1, 1))
    reverses_next = ~arrives * ((stride < 0) * right[successor] + (stride > 0) * left[successor])
    events = [np.ones(cell.shape), arrives, reverses_next]
    if count_crossings:
        events += [crosses & (cell % campus.length == x) for x in campus.crossings]

    starts = np.arange(size).reshape(shape)[
        [campus.goals[start] for start, _ in campus.routes], [end for _, end in campus.routes]
    ]
    # An arrival leads to one more state, which is never left, and in which nothing happens.
    following = np.full((campus.draws, size + 1), size)
    following[:, :size] = np.where(arrives, size, successor).T
    ahead = [np.append(event @ chances, 0.0) for event in events]
    totals = np.zeros((len(campus.routes), len(events)))
    for step in range(1, campus.max_steps + 1):
        now = np.stack([each.take(starts) for each in ahead], axis=-1).mean(axis=1)
        now[:, 2] *= step < campus.max_steps  # the last step has no next one
        totals += now
        if now[:, 0].max() < _NEGLIGIBLE:
            break
        # Nothing needs clipping, but that mode spares a check of each index.
        ahead = [chances @ each.take(following, mode="clip") for each in ahead]
    return Trips(totals[:, 0], totals[:, 1], totals[:, 2], totals[:, 3:])
