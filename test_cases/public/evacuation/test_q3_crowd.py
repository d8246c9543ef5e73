"""Question 3: one step of a whole crowd. No field comes from question 1."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest
from answers import calling
from rooms import CENTRE, DIRECTIONS, all_cells, beside, field_of, free_cells, some_ids, walled

from autograder.failures import Blocked, Cause, Failure, relying_on
from autograder.prerequisites import needs

CROWDS = 6
TIE_RULES = ("ties_by_id", "cut_off_go_last", "order_of_directions")  # no exit time needs these
WAY_RULES = (
    "nearest_first",
    "any_ids",
    "steps_nearer",
    "steps_onto_exit",
    "waits_otherwise",
    "avoids_taken_cells",
    "stays_on_the_grid",
)
CROWD_RULES = (
    "one_move_each",
    "every_agent",
    "no_shared_cell",
    "queue_moves_together",
    "one_at_the_exit",
)

NOT_ONE_TURN = Cause(
    "not-one-turn-each",
    "Each agent gets exactly one turn, and moves to the cell that next_cell names.",
)
NEW_CELL_NOT_TAKEN = Cause(
    "new-cell-not-taken", "A cell counts as taken from the moment that someone steps onto it."
)
WAITING_CELL_NOT_TAKEN = Cause(
    "waiting-cell-not-taken", "An agent who waits still takes up its cell."
)
LEFT_CELL_NOT_FREED = Cause(
    "left-cell-not-freed", "The front must move first, and the cell that it leaves is free at once."
)
EXIT_SHARED = Cause(
    "exit-shared", "The exit is a cell like any other: it holds one agent in a step."
)
TIES_NOT_BY_ID = Cause("move-ties-not-by-id", "Ties go to the lowest id.")
DIRECTION_ORDER = Cause(
    "move-direction-order", "An agent takes the first nearer cell of up, right, down and left."
)
CUT_OFF_MOVES = Cause("cut-off-agent-moves", "An agent who is cut off stays where it is.")
NOT_IN_TURN = Cause(
    "moves-not-in-turn",
    "Agents act one by one in turn_order, each seeing the moves before its own.",
)

pytestmark = needs(after=[*WAY_RULES, *TIE_RULES])


class Scene(NamedTuple):
    turns: dict  # where the agents stand, in the order in which they act
    distances: np.ndarray
    goals: dict  # the cell that an agent tries for, by the cell where it stands
    allowed: list  # the ways in which they may stand afterwards
    cause: str = ""
    mistaken: dict | None = None  # how they stand after that mistake, if it has only one result


def corridor(*distances):
    """Return a walled corridor whose cells are (1, 1), (1, 2)..."""
    return walled(np.array([distances], float))


def queue(agents, ahead, room=1):
    """Return a queue whose first agent is at the front, with `room` for one step or for none."""
    distances = range(2, 2 + room + len(agents))
    field = corridor(*(distances if ahead == "left" else reversed(distances)))
    cells = [(1, list(field[1]).index(distance)) for distance in distances[room:]]
    turns = dict(zip(agents, cells, strict=True))
    goals = {cell: beside(cell, ahead) for cell in cells[1 - room :]}
    moved = {agent: goals.get(cell, cell) for agent, cell in turns.items()}
    if not room:
        return Scene(turns, field, goals, [turns], WAITING_CELL_NOT_TAKEN, moved)
    only_front = turns | {agents[0]: moved[agents[0]]}
    return Scene(turns, field, goals, [moved], LEFT_CELL_NOT_FREED, only_front)


def contest(ways, agents, distance, cause):
    """Set two agents on either side of one cell. Either may win it."""
    turns = dict(sorted(zip(agents, (beside(CENTRE, way) for way in ways), strict=True)))
    field = field_of({CENTRE: distance} | dict.fromkeys(turns.values(), distance + 1), (5, 5))
    wins = [turns | {agent: CENTRE} for agent in turns]
    goals = dict.fromkeys(turns.values(), CENTRE)
    return Scene(turns, field, goals, wins, cause, dict.fromkeys(turns, CENTRE))


def contests(rng, distance, cause):
    return [
        contest(ways, some_ids(rng, 2), distance, cause) for ways in combinations(DIRECTIONS, 2)
    ]


def random_crowd(rng, shape):
    row, column = rng.choice(all_cells(shape))
    field = np.fromfunction(lambda r, c: abs(r - row) + abs(c - column), shape)
    cells = rng.sample(free_cells(field), rng.randint(5, 10))
    return dict(zip(some_ids(rng, len(cells)), cells, strict=True)), field


@pytest.fixture
def expect_move(passed):
    """Return the check of a scene. If question 2 has a mistake, a script replaces it."""
    is_scripted = not all(map(passed, WAY_RULES + TIE_RULES))

    def check(lab, scene):
        script = (list(scene.turns), scene.goals) if is_scripted else None
        for positions in (dict(reversed(scene.turns.items())), scene.turns):
            with calling("move_crowd", positions, scene.distances):
                actual = lab.move(positions, scene.distances, script)
                if actual not in scene.allowed:
                    ways = ({a: after[a] for a in positions} for after in scene.allowed)
                    raise Failure(
                        expected=" or ".join(map(str, ways)),
                        actual=str(actual),
                        cause=scene.cause if scene.mistaken in (None, actual) else "",
                    )

    return check


@pytest.fixture
def expect_scenes(lab, expect_move, passed):
    """Return a function that judges scenes apart from the first two rules of this question."""

    def expect(scenes):
        with relying_on(passed, "one_move_each"):
            own = replace(lab, afresh=not passed("one_move_each"))
            own.expect_all(expect_move, scenes, excused=not passed("every_agent"))

    return expect


def test_one_move_each(lab, expect_move, rng, passed):
    """With a free way ahead, each agent moves one cell."""
    scenes = []
    for columns in ([4], [2, 5], [2, 4, 6], [3, 6]):
        turns = dict(zip(some_ids(rng, len(columns)), [(1, c) for c in columns], strict=True))
        goals = {cell: beside(cell, "left") for cell in turns.values()}
        after = {agent: goals[cell] for agent, cell in turns.items()}
        scenes.append(Scene(turns, corridor(1, 2, 3, 4, 5, 6), goals, [after], NOT_ONE_TURN))
    with relying_on(passed, "nearest_first", "steps_nearer"):
        lab.expect_all(expect_move, scenes, excused=True)


@needs("one_move_each")
def test_every_agent(lab, expect_move, rng, passed):
    """Every agent counts, whatever its id, and even if it waits."""
    scenes = []
    for agent in (*some_ids(rng, 2), 0, 1000):
        scenes += [queue([agent], "left"), queue([agent], "left", room=0)]
    if lab.holds(expect_move, [queue([1, 2], "left", room=0)]):  # else a later check says why not
        scenes += [queue([0, 1], ahead, room=0) for ahead in ("left", "right")]
    with relying_on(passed, "any_ids", "waits_otherwise"):
        lab.expect_all(expect_move, [scene._replace(cause="") for scene in scenes])


@needs(after=["every_agent"])
def test_no_shared_cell(expect_scenes, rng, passed):
    """Two agents never end a step on the same cell."""
    stuck = [queue(some_ids(rng, 2), ahead, room=0) for ahead in ("left", "right")]
    with relying_on(passed, "avoids_taken_cells"):
        expect_scenes(contests(rng, 3, NEW_CELL_NOT_TAKEN) + stuck)


@needs(after=["every_agent"])
def test_queue_moves_together(expect_scenes, rng, passed):
    """A cell is free as soon as its agent has left it, so a queue moves up as one."""
    ids = [[2, 1], [1, 2], some_ids(rng, 4), some_ids(rng, 6)]
    with relying_on(passed, "nearest_first"):
        expect_scenes([queue(agents, ahead) for agents in ids for ahead in ("left", "right")])


@needs(after=["no_shared_cell"])
def test_one_at_the_exit(expect_scenes, rng, passed):
    """An agent who reaches the exit holds it until the step ends."""
    with relying_on(passed, "no_shared_cell", "steps_onto_exit"):
        expect_scenes(contests(rng, 0, EXIT_SHARED))


@needs(after=CROWD_RULES)
def test_priorities_in_a_crowd(lab, expect_scenes, rng, stored, passed, room_size):
    """move_crowd leaves ties to turn_order, and the choice of a direction to next_cell."""
    crowds = [random_crowd(rng, room_size) for _ in range(CROWDS)]
    scenes = []
    if passed("ties_by_id") and passed("no_shared_cell"):
        for ways in combinations(DIRECTIONS, 2):
            for agents in ((9, 10), (10, 9)):
                scene = contest(ways, agents, 3, TIES_NOT_BY_ID)
                scenes.append(scene._replace(allowed=scene.allowed[:1], mistaken=scene.allowed[1]))
    if passed("order_of_directions"):
        for ways in combinations(DIRECTIONS, 2):
            first, second = (beside(CENTRE, way) for way in ways)
            field = field_of({CENTRE: 5, first: 4, second: 3}, (5, 5))
            goals = {CENTRE: first}
            scenes.append(
                Scene({1: CENTRE}, field, goals, [{1: first}], DIRECTION_ORDER, {1: second})
            )
    if not scenes:
        raise Blocked("order_of_directions")
    if passed("cut_off_go_last") and passed("waits_otherwise"):
        field = corridor(1, 2, np.inf, np.inf)
        for free, cut_off in ((7, 3), (3, 7)):
            turns, after = {free: (1, 2), cut_off: (1, 4)}, {free: (1, 1), cut_off: (1, 4)}
            scenes.append(Scene(turns, field, {(1, 2): (1, 1)}, [after], CUT_OFF_MOVES))
    expect_scenes(scenes)

    if all(map(passed, WAY_RULES + TIE_RULES + CROWD_RULES)):
        scenes = []
        for number, (inside, open_field) in enumerate(crowds):
            positions = {agent: (row + 1, column + 1) for agent, (row, column) in inside.items()}
            field = walled(open_field)
            with calling("move_crowd", positions, field):
                after = stored(f"crowd {number}", lab.move(positions, field))
            scenes.append(Scene(positions, field, {}, [after], NOT_IN_TURN))
        expect_scenes(scenes)


def expect_legal(before, after, field):
    for agent, (row, column) in after.items():
        if abs(row - before[agent][0]) + abs(column - before[agent][1]) > 1:
            raise Failure(f"Agent {agent} jumped to {(row, column)}.")
        if not (0 <= row < field.shape[0] and 0 <= column < field.shape[1]):
            raise Failure(f"Agent {agent} left the grid, for {(row, column)}.")
    if len(set(after.values())) < len(after):
        raise Failure(f"Two agents share a cell: {after}.")


def exit_times(lab, inside, field, steps):
    times = []
    for step in range(1, steps + 1):
        with calling("move_crowd", inside, field):
            after = lab.move(inside, field)
            expect_legal(inside, after, field)
        inside = {agent: cell for agent, cell in after.items() if field[cell] > 0}
        times += [step] * (len(after) - len(inside))
        if not inside:
            break
    return times


@needs(after=CROWD_RULES)
def test_exit_times(lab, rng, passed, room_size):
    """Step after step, a crowd leaves at the times that the handout's formula gives."""
    for _ in range(CROWDS):
        starts, field = random_crowd(rng, room_size)
        starts[0] = starts.pop(min(starts))  # the lab's own crowds have an agent 0
        expected = [0]
        for distance in sorted(int(field[cell]) for cell in starts.values()):
            expected.append(max(distance, expected[-1] + 1))
        with relying_on(passed, *WAY_RULES, *CROWD_RULES):
            times = exit_times(lab, starts, field, steps=expected[-1])
            with calling("move_crowd step after step, starting", starts, field):
                if times != expected[1:]:
                    raise Failure(
                        expected=f"agents leave in the steps {expected[1:]}", actual=str(times)
                    )
