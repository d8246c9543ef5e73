"""Places for the checks' agents to stand."""

import math

import numpy as np

HAIR = 1e-9  # as good as touching, but rounding cannot make the gap 0 or less


def unit(angle):
    return np.array([math.cos(angle), math.sin(angle)])


def slanted(rng):
    """Return a unit vector that is well clear of both axes and both diagonals."""
    return unit(rng.uniform(0.3, 0.6) + rng.randrange(4) * math.pi / 2)


def scattered(rng, count, radius, obstacles=(), side=1.0):
    """Return places in the room's lower left `side` x `side`, where nothing overlaps."""
    places = []
    while len(places) < count:
        place = [round(rng.uniform(radius + 0.001, side - radius - 0.001), 3) for _ in "xy"]
        balls = [*((x, y, radius) for x, y in places), *obstacles]
        if all(math.dist(place, ball[:2]) > radius + ball[2] for ball in balls):
            places.append(place)
    return np.array(places)


def lattice_with_pairs(rng, side, pairs, radius, gap):
    """Return side x side agents, well apart but for some pairs (i, j) that are `gap` apart."""
    ticks = (np.arange(side) + 0.5) / side
    positions = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    couples = [(2 * k, 2 * k + 1) for k in rng.sample(range(side * side // 2), pairs)]
    for i, j in couples:
        positions[j] = positions[i] + (2 * radius + gap) * unit(rng.uniform(-0.3, 0.3))
    return positions, couples
