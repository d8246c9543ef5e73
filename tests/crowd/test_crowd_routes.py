"""Shortest ways round obstacles."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from rlcourse.labs.crowd.room import clearance
from rlcourse.labs.crowd.routes import ShortestPaths, straight_directions
from rlcourse.labs.crowd.scenario import Exit, Obstacle, Scenario, load_scenario
from rlcourse.labs.crowd.simulation import Evacuation
from rlcourse.solvers.crowd import projected_step

R, EXIT = 0.02, Exit()


def ways(points, balls, way_out=EXIT):
    obstacles = np.array([(*ball, 0, 0) for ball in balls]).reshape(-1, 5)
    return ShortestPaths(way_out, R, obstacles).from_points(np.array(points, float))


def test_in_an_empty_room_the_way_is_straight():
    points = np.array([(0.1, 0.5), (0.4, 0.9), (0.95, 0.5)])
    directions, distances = ways(points, [])
    assert directions == pytest.approx(straight_directions(points, Exit()))
    assert distances == pytest.approx([0.8, np.hypot(0.6, 0.4) - 0.1, 0])


def test_round_one_pillar_it_is_two_tangents_and_an_arc():
    (direction,), (distance,) = ways([(0.1, 0.5)], [(0.7, 0.5, 0.1)])
    arc = 0.12 * (np.arcsin(0.12 / 0.6) + np.arcsin(0.12 / 0.3))
    assert distance == pytest.approx(np.sqrt(0.36 - 0.12**2) + arc + np.sqrt(0.09 - 0.12**2) - 0.1)
    assert np.abs(direction) == pytest.approx([np.sqrt(0.96), 0.2])


@pytest.mark.parametrize(("gap", "is_open"), [(0.041, True), (0.039, False)])
def test_a_gap_is_a_way_only_if_an_agent_fits(gap, is_open):
    between_balls = [(0.6, 0.25 - gap / 2, 0.25), (0.6, 0.75 + gap / 2, 0.25)]
    along_wall = [(0.6, 0.25 + gap, 0.25), (0.6, 0.75, 0.25)]
    for balls in (between_balls, along_wall):
        assert np.isfinite(ways([(0.1, 0.4)], balls)[1][0]) == is_open


@pytest.mark.parametrize("seed", range(8))
def test_no_search_on_a_fine_mesh_finds_a_shorter_way(seed):
    rng = np.random.default_rng(seed)
    balls = rng.uniform((0.1, 0, 0.04), (1, 1, 0.16), (9, 3))
    way_out = Exit(tuple(rng.uniform(0.5, 1, 2)), 0.1)
    mesh = np.stack(np.meshgrid(*[np.linspace(R + 1e-6, 1 - R - 1e-6, 120)] * 2), -1).reshape(-1, 2)
    mesh = mesh[clearance(mesh, R, balls) > 0]
    i, j = KDTree(mesh).query_pairs(0.026, output_type="ndarray").T
    is_free = clearance((mesh[i] + mesh[j]) / 2, R, balls) > 0
    i, j = i[is_free], j[is_free]
    graph = sparse.csr_matrix((np.linalg.norm(mesh[i] - mesh[j], axis=1), (i, j)), (len(mesh),) * 2)
    goals = np.flatnonzero(np.linalg.norm(mesh - way_out.centre, axis=1) <= way_out.radius)
    searched = dijkstra(graph, False, goals, min_only=True)[::37]
    _, distances = ways(mesh[::37], balls, way_out)
    assert (distances <= searched + 0.001).all()

    # The mesh zigzags, and misses narrow gaps. Where it loses most, a walker proves the way real.
    has_way = np.flatnonzero(np.isfinite(distances))
    best = has_way[(searched[has_way] - distances[has_way]).argmax()]
    obstacles = tuple(Obstacle((x, y), size) for x, y, size in balls)
    room = Scenario(
        starts=(tuple(mesh[::37][best]),), heading="shortest", exit=way_out, obstacles=obstacles
    )
    assert Evacuation(room, projected_step, rng).run().time == pytest.approx(
        distances[best], abs=0.025
    )


@pytest.mark.parametrize("place", [(0.58, 0.5), (0.05, 0.9), (0.97, 0.03), (0.55, 0.42)])
def test_a_lone_walker_takes_as_long_as_the_way_is(place):
    pocket = replace(load_scenario("pocket"), agents=None, starts=(place,), heading="shortest")
    walker = Evacuation(pocket, projected_step, np.random.default_rng(0))
    (distance,) = walker.behaviours.shortest_paths(0).from_points(walker.positions)[1]
    assert distance <= walker.run().time <= distance + 0.02


@pytest.mark.parametrize(("heading", "status"), [("straight", "jammed"), ("Shortest", "evacuated")])
def test_the_pocket_catches_only_those_who_head_straight(heading, status):
    pocket = replace(load_scenario("pocket"), agents=20, heading=heading)
    assert Evacuation(pocket, projected_step, np.random.default_rng(0)).run().status == status
