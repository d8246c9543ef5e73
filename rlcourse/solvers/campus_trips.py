"""What a policy does on the campus, worked out exactly rather than sampled."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rlcourse.worlds.campus import Campus, Floats, Integers

_NEGLIGIBLE = 1e-14


@dataclass(frozen=True)
class Trips:
    """Expectations over the clock and the draws, with one entry for each of `campus.routes`.

    A trip that runs out of time counts as `max_steps` long. A reversal is a step left directly
    after a step right, or the other way round. `crossed` has a column for each crossing.
    """

    steps: Floats
    arrival: Floats
    reversals: Floats
    crossed: Floats


def expected_trips(campus: Campus, policy: Integers) -> Trips:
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
    rows = np.arange(size).repeat(campus.draws)
    goes_on = csr_array(((chances * ~arrives).ravel(), (rows, successor.ravel())), (size, size))
    left, right = ((stride == way) @ chances for way in (-1, 1))
    reverses_next = ~arrives * ((stride < 0) * right[successor] + (stride > 0) * left[successor])
    events = [np.ones(cell.shape), arrives, reverses_next]
    events += [crosses & (cell % campus.length == x) for x in campus.crossings]

    starts = np.arange(size).reshape(shape)[
        [campus.goals[start] for start, _ in campus.routes], [end for _, end in campus.routes]
    ]
    ahead = np.column_stack([event @ chances for event in events])
    totals = np.zeros((len(campus.routes), len(events)))
    for step in range(1, campus.max_steps + 1):
        now = ahead.take(starts, axis=0).mean(axis=1)
        now[:, 2] *= step < campus.max_steps  # the last step has no next one
        totals += now
        if now[:, 0].max() < _NEGLIGIBLE:
            break
        ahead = goes_on @ ahead
    return Trips(totals[:, 0], totals[:, 1], totals[:, 2], totals[:, 3:])
