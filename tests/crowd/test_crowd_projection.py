"""The projected step, against closed forms and against another algorithm."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import nnls
from scipy.spatial.distance import cdist, pdist
from support.commands import ROOT

from rlcourse.labs.crowd.room import starting_places
from rlcourse.labs.crowd.scenario import Obstacle, Scenario
from rlcourse.loader import load_student_file
from rlcourse.worlds.crowd.quadratic import Infeasible, SolverFailed, solve_qp

R, DT = 0.02, 0.01


def take(step, positions, desired, weights=None, obstacles=(), dt=DT):
    weights = np.ones(len(positions)) if weights is None else np.array(weights, float)
    arrays = np.array(positions, float), np.array(desired, float), weights
    return step(*arrays, R, np.reshape(obstacles, (-1, 5)), dt)


def exactly(expected):
    return pytest.approx(np.array(expected, float), abs=1e-6)


@pytest.mark.parametrize("n", [1, 2, 3, 10, 20])
def test_a_line_pushed_from_behind_moves_at_one_over_n(step, n):
    line = [(0.1 + 2 * R * k, 0.5) for k in range(n)]
    velocities, _ = take(step, line, [(1, 0)] + [(0, 0)] * (n - 1))
    assert velocities == exactly([(1 / n, 0)] * n)


def test_a_gap_is_used_up_first(step):
    velocities, pressures = take(step, [(0.5, 0.5), (0.544, 0.5)], [(1, 0), (0, 0)])
    assert velocities == exactly([(0.7, 0), (0.3, 0)])
    assert pressures == exactly([0.3, 0.3])


def test_an_agent_slides_along_an_obstacle(step):
    place = (0.5, 0.5) + 0.12 * np.array([-1, 1]) / np.sqrt(2)
    velocities, _ = take(step, [place], [(1, 0)], obstacles=[(0.5, 0.5, 0.1, 0, 0)])
    assert velocities == exactly([(0.5, 0.5)])


def test_a_moving_obstacle_pushes(step):
    velocities, _ = take(step, [(0.62, 0.5)], [(-1, 0.2)], obstacles=[(0.5, 0.5, 0.1, 0.7, 3)])
    assert velocities == exactly([(0.7, 0.2)])


def test_the_heavier_agent_gives_way_less(step):
    velocities, _ = take(step, [(0.5, 0.5), (0.54, 0.5)], [(1, 0), (-1, 0)], weights=[4, 1])
    assert velocities == exactly([(0.6, 0), (0.6, 0)])


def test_pressure_builds_up_towards_a_wall(step):
    _, pressures = take(step, [(R + 2 * R * k, 0.5) for k in range(4)], [(-1, 0)] * 4)
    assert pressures == exactly([7, 5, 3, 1])


def test_a_row_from_wall_to_wall_can_only_slide(step):
    velocities, _ = take(step, [(R + 2 * R * k, 0.5) for k in range(25)], [(0.6, 0.8)] * 25)
    assert velocities == exactly([(0, 0.8)] * 25)


def every_constraint(positions, obstacles, dt):
    def row(*pushes):
        entries = np.zeros_like(positions)
        for agent, normal in pushes:
            entries[agent] = normal
        return entries.ravel()

    for i, j in combinations(range(len(positions)), 2):
        apart = np.linalg.norm(offset := positions[i] - positions[j])
        yield row((i, offset / apart), (j, -offset / apart)), (2 * R - apart) / dt
    for i, place in enumerate(positions):
        for normal in np.eye(2):
            yield row((i, normal)), (R - place @ normal) / dt
            yield row((i, -normal)), (R - 1 + place @ normal) / dt
        for ball in obstacles:
            apart = np.linalg.norm(offset := place - ball[:2])
            yield row((i, offset / apart)), (R + ball[2] - apart) / dt + offset @ ball[3:] / apart


@pytest.mark.parametrize("seed", range(12))
def test_it_is_the_projection_onto_every_constraint(step, seed):
    """The reference is Lawson and Hanson's least-distance method, with no neighbour list."""
    rng = np.random.default_rng(seed)
    room = Scenario(
        agents=24, start_area=((0, 0), (0.3, 0.3)), obstacles=(Obstacle((0.2, 0.2), 0.05),)
    )
    positions, obstacles = starting_places(room, rng), room.obstacles_at(0)
    obstacles[:, 3:] = rng.uniform(-0.3, 0.3, 2)
    desired = rng.normal(-0.5, 1, positions.shape)
    weights, dt = rng.choice([1.0, 4.0, 50.0], 24), rng.choice([0.01, 0.04])

    A, b = map(np.array, zip(*every_constraint(positions, obstacles, dt), strict=True))
    scale = np.repeat(weights, 2) ** -0.5
    system, target = np.vstack([(A * scale).T, b - A @ desired.ravel()]), np.eye(49)[-1]
    residual = system @ nnls(system, target)[0] - target
    expected = desired + (-scale * residual[:-1] / residual[-1]).reshape(-1, 2)

    velocities, _ = take(step, positions, desired, weights, obstacles, dt)
    assert np.abs(expected - desired).max() > 0.5
    assert velocities == pytest.approx(expected, abs=1e-3)
    assert (A @ velocities.ravel() - b).min() > -1e-7


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_rows_scale_changes_only_its_multiplier(scale):
    A = sparse.csc_matrix([[scale, scale], [0, 0]], dtype=float)
    x, multipliers = solve_qp(np.eye(2), [0, 0], A, [scale, -1])
    assert x == exactly([0.5, 0.5])
    assert multipliers * (scale, 1) == exactly([0.5, 0])
    assert A[0, 0] == scale


def test_the_solver_names_what_is_wrong():
    with pytest.raises(Infeasible):
        solve_qp(np.eye(1), [0], [[1], [-1]], [1, 1])
    with pytest.raises(SolverFailed, match="NaN"):
        solve_qp(np.eye(1), [np.nan], [[1]], [1])
    with pytest.raises(ValueError, match=r"not \(2, 2\), \(1, 2\)"):
        solve_qp(np.eye(2), [[0, 0]], [[1, 0]], [1])


def test_the_solutions_rows_predict_the_gaps_after_a_small_move():
    """The checks store these rows, so here they are compared with plain geometry."""
    lab, rng = load_student_file(ROOT / "solutions" / "crowdLab.py"), np.random.default_rng(0)
    positions, velocities = rng.random((6, 2)), rng.normal(size=(6, 2))
    balls, radius, dt = np.array([(2, 0.3, 0.1, -1, 2), (0.5, -1, 0.2, 0, 0)]), 1e-3, 1e-5
    moved, centres = positions + dt * velocities, balls[:, :2] + dt * balls[:, 3:]
    for (A, b), gaps in (
        (lab.pair_constraints(positions, radius, dt, 9), pdist(moved) - 2 * radius),
        (lab.wall_constraints(positions, radius, dt, 9), np.hstack([moved, 1 - moved]) - radius),
        (
            lab.obstacle_constraints(positions, radius, balls, dt, 9),
            cdist(moved, centres) - balls[:, 2] - radius,
        ),
    ):
        predicted = dt * (A @ velocities.ravel() - b)
        assert np.sort(predicted) == pytest.approx(np.sort(gaps, axis=None), abs=1e-8)
