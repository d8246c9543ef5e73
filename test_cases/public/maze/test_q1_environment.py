"""Question 1: the environment's `step`."""

import math
from functools import partial

import pytest
from walks import EDGE, Env, Move, moves_into, on_map

from autograder.expect import expect_all, expect_close, same, show
from autograder.failures import Blocked, Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.worlds.floor import GOAL, OPEN, WALL, Floor

UP, RIGHT, DOWN, LEFT = range(4)
STANDARD_LIMIT = 200
FORM = "step_returns_five_values"
BASICS = [FORM, "moves"]
BLOCKING = {WALL: "walls_block", EDGE: "edges_block"}

DIRECTIONS = Cause(
    "action-directions", "Actions 0 to 3 are up, right, down and left, and row 0 is the top one."
)
NOT_MOVED = Cause("position-not-updated", "The move is refused, or self.position is not updated.")
OBSERVATION_BEFORE_MOVE = Cause(
    "observation-before-move", "The observation is of the cell before the move."
)
OBSERVATION_OF_REFUSED_CELL = Cause(
    "observation-of-refused-cell", "The observation is of the cell that was refused."
)
HEIGHT_FOR_WIDTH = Cause("height-for-width", "A row holds `width` cells, not `height`.")
FIXED_WIDTH = Cause("fixed-width", "Not every map is 8 cells wide.")
CELL_NUMBERING = Cause("cell-numbering", "Cells are numbered row by row.")
BLOCKED_MOVE_ENDS = Cause("blocked-move-ends", "A blocked move does not end the episode.")
DISTANCE_BEFORE_MOVE = Cause(
    "distance-before-move", "The distance is from the cell before the move."
)
DISTANCE_OF_REFUSED_CELL = Cause(
    "distance-of-refused-cell", "The distance is from the cell that was refused."
)
FIXED_GOAL = Cause("fixed-goal", "The goal is self.goal, which is not always (7, 7).")
NO_DISTANCE_COST = Cause("no-distance-cost", "The distance is left out.")
DISTANCE_COST_SIGN = Cause("distance-cost-sign", "The distance is a cost too, so it is subtracted.")
DISTANCE_WITHOUT_ABS = Cause(
    "distance-without-abs", "The goal can be above or to the left, so each difference needs abs()."
)
STRAIGHT_DISTANCE = Cause(
    "straight-distance", "The distance is the rows plus the columns, not a straight line."
)
FLAGS_SWAPPED = Cause("flags-swapped", "`terminated` comes first, and then `truncated`.")
COUNTED_LATE = Cause(
    "step-counted-late", "Count the step first, and then compare with self.max_steps."
)
FIXED_LIMIT = Cause("fixed-step-limit", "The limit is self.max_steps, which is not always 200.")
NEVER_TRUNCATES = Cause("never-truncates", "It never truncates. Does each step add to self.steps?")


@pytest.fixture
def env(student, lab, mazes, passed):
    """Your environment. If some of its moves are wrong, the other rules are judged on the rest."""
    env = Env(student, lab, passed(FORM), passed("moves"))
    if not env.moves_are_right:
        with relying_on(passed, *BASICS):
            env = env.with_own_directions()
    return env


def expect_position(step, cell, cause=""):
    if not same(step.position, cell):
        raise Failure(
            expected=f"self.position = {cell}",
            actual=f"self.position = {show(step.position)}",
            cause=cause,
        )


def expect_arrival(env, step, move, cause):
    floor, (row, column) = move.floor, move.end
    expect_position(step, move.end, cause)
    if env.moves_are_right:
        mistakes = {
            OBSERVATION_BEFORE_MOVE: floor.state(move.start),
            HEIGHT_FOR_WIDTH: floor.height * row + column,
            FIXED_WIDTH: 8 * row + column,
            CELL_NUMBERING: [floor.width * column + row, floor.height * column + row],
        }
        if move.meets in BLOCKING:
            mistakes = {OBSERVATION_OF_REFUSED_CELL: floor.state(move.ahead)}
        expected, working = floor.state(move.end), f"{floor.width} * {row} + {column}"
        expect_close(step.observation, expected, "observation", working=working, mistakes=mistakes)


def expect_path(env, floor, actions, cells):
    """Fail unless these actions, one after another, lead through these cells."""
    with situation(on_map(floor, f"step with {actions}, one after another")):
        steps = env.walk(floor, [actions])
        for count, (step, cell) in enumerate(zip(steps, cells, strict=True), start=1):
            with situation(f"This is step {count}."):
                expect_position(step, cell)
                expect_close(step.observation, floor.state(cell), "observation")


def expect_flag(step, name, expected, cause):
    if not same(actual := getattr(step, name), expected):
        raise Failure(
            expected=f"{name} = {expected}", actual=f"{name} = {show(actual)}", cause=cause
        )


def test_step_returns_five_values(student, lab, mazes):
    """step returns (observation, reward, terminated, truncated, info)."""
    with Env(student, lab).taking(next(moves_into(mazes, OPEN))):
        pass


@needs(after=[FORM])
def test_moves(student, lab, mazes, passed):
    """Each action moves the agent by one cell, and the observation is that cell's number."""
    env = Env(student, lab, passed(FORM))

    def expect_move(move):
        with env.taking(move) as step:
            cause = ""
            if any(same(step.position, Move(move.floor, a).ahead) for a in range(4)):
                cause = DIRECTIONS
            elif same(step.position, move.start):
                cause = NOT_MOVED
            expect_arrival(env, step, move, cause)

    with relying_on(passed, FORM):
        # In the open, a wrong direction cannot pass for a refused move.
        middle = Floor(("....G", ".S...", "....."))
        in_the_open = [Move(middle, action) for action in range(4)]
        expect_all(expect_move, [*in_the_open, *moves_into(mazes, OPEN)])
        circle = [(0, 1), (1, 1), (1, 0), (0, 0)]
        expect_path(env, Floor(("S..", "..G")), [RIGHT, DOWN, LEFT, UP], circle)


def expect_blocked(env, move):
    cause = Cause(
        "walls-not-checked", "The cell that the move leads to has to be looked up in self.walls."
    )
    if move.meets == EDGE:
        axis, limit = ("column", "width") if move.action in (RIGHT, LEFT) else ("row", "height")
        cause = Cause(f"{axis}-leaves-map", f"The {axis} has to stay from 0 to self.{limit} - 1.")
    with env.taking(move) as step:
        expect_arrival(env, step, move, cause if same(step.position, move.ahead) else "")
        expect_flag(step, "terminated", False, BLOCKED_MOVE_ENDS)


def check_blocking(env, mazes, kind, rows):
    """`rows` is a map on which the second step to the right is blocked."""
    env.working(moves_into(mazes, OPEN))  # an agent that never moves is not blocked by anything
    expect_all(partial(expect_blocked, env), moves_into(mazes, kind))
    if env.moves_are_right:
        expect_path(env, Floor(rows), [RIGHT, RIGHT, LEFT], [(0, 1), (0, 1), (0, 0)])


@needs(after=BASICS)
def test_walls_block(env, mazes, passed):
    """A move into a wall leaves the agent where it was."""
    with relying_on(passed, *BASICS):
        check_blocking(env, mazes, WALL, ("S.#", "..G"))


@needs(after=BASICS)
def test_edges_block(env, mazes, passed):
    """A move off any of the four edges leaves the agent where it was."""
    with relying_on(passed, *BASICS):
        check_blocking(env, mazes, EDGE, ("S.", ".G"))


def expect_reward(env, move):
    def gaps(cell, goal=move.floor.goals[0]):
        return goal[0] - cell[0], goal[1] - cell[1]

    def distance(*cells):
        return sum(map(abs, gaps(*cells)))

    def reward(distance):
        return -(10 + distance) / 1000

    rows, columns = gaps(move.end)
    wrong_distances = {
        DISTANCE_BEFORE_MOVE: distance(move.start),
        DISTANCE_OF_REFUSED_CELL: distance(move.ahead),
        FIXED_GOAL: distance(move.end, (7, 7)),
        NO_DISTANCE_COST: 0,
        DISTANCE_COST_SIGN: -distance(move.end),
        DISTANCE_WITHOUT_ABS: rows + columns,
        STRAIGHT_DISTANCE: math.hypot(rows, columns),
    }
    with env.taking(move) as step:
        expect_close(
            step.reward,
            reward(distance(move.end)),
            "reward",
            working=f"-0.01 - 0.001 * {distance(move.end)}",
            mistakes={cause: reward(wrong) for cause, wrong in wrong_distances.items()},
        )


@needs(after=BASICS)
def test_step_reward(env, mazes, passed):
    """A step costs 0.01, and 0.001 for each unit of distance from the new cell to the goal."""
    with relying_on(passed, *BASICS):
        expect_all(partial(expect_reward, env), env.working(moves_into(mazes, OPEN)))


def blocking(passed):
    """Return the kinds of blocked move that work. The others have already cost points."""
    return [kind for kind, rule in BLOCKING.items() if passed(rule)]


@needs("step_reward", after=[*BASICS, *BLOCKING.values()])
def test_blocked_move_reward(env, mazes, passed):
    """A blocked move costs the same, by the distance from the cell where the agent stays."""
    if not (kinds := blocking(passed)):
        raise Blocked("walls_block")
    expect_all(partial(expect_reward, env), moves_into(mazes, *kinds))


def expect_goal(env, move):
    with env.taking(move) as step:
        entered = Cause("goal-not-entered", "The goal is entered like any open cell.")
        expect_arrival(env, step, move, entered)
        missed = Cause(
            "goal-not-terminal",
            "Compare the cell after the move with self.goal, as a tuple and with ==.",
        )
        expect_flag(step, "terminated", True, FLAGS_SWAPPED if step.truncated is True else missed)
        truncates = Cause("goal-truncates", "Only the time limit truncates an episode.")
        expect_flag(step, "truncated", False, truncates)
        charged = Cause("goal-step-charged", "The step that reaches the goal costs nothing.")
        expect_close(step.reward, 1.0, "reward", mistakes={charged: 0.99})


@needs(after=BASICS)
def test_goal_ends_the_episode(env, mazes, passed):
    """Reaching the goal pays exactly 1 and terminates the episode. No other cell does."""
    elsewhere = Cause("terminates-elsewhere", "Only self.goal terminates an episode.")
    with relying_on(passed, *BASICS):
        expect_all(partial(expect_goal, env), env.working(moves_into(mazes, GOAL)))
        for move in env.working(moves_into(mazes, OPEN)):
            with env.taking(move) as step:
                expect_flag(step, "terminated", False, elsewhere)


def why_not_in_time(env, floor):
    """Name the mistake that fits the steps at which two episodes are truncated."""
    ends = []
    for limit in (3, 7):
        steps = env.walk(floor, [[RIGHT, LEFT] * (STANDARD_LIMIT // 2)], limit)
        flags = [step.truncated is True or step.terminated is True for step in steps]
        ends.append(flags.index(True) + 1 if any(flags) else None)
    causes = {(4, 8): COUNTED_LATE, (200, 200): FIXED_LIMIT, (None, None): NEVER_TRUNCATES}
    return causes.get(tuple(ends), "")


def expect_truncation(env, floor, limit, pattern, cause=""):
    """Play two episodes, in each of which the pattern of actions repeats until the limit."""
    actions = (pattern * limit)[:limit]
    calls = f"step with {show(actions)} and self.max_steps = {limit}, in two episodes"
    not_reset = Cause(
        "steps-not-reset", "The count has to start again after reset, as self.steps does."
    )
    terminates = Cause(
        "time-limit-terminates", "Running out of time is truncation. Only the goal terminates."
    )
    with situation(on_map(floor, calls)):
        for index, step in enumerate(env.walk(floor, [actions] * 2, limit)):
            episode, count = index // limit + 1, index % limit + 1
            with situation(f"This is step {count} of episode {episode}."):
                if count == limit:
                    expect_flag(step, "terminated", False, terminates)
                if not same(step.truncated, count == limit):
                    why = not_reset if episode > 1 else cause or why_not_in_time(env, floor)
                    expect_flag(step, "truncated", count == limit, why)


@needs(after=[*BASICS, *BLOCKING.values(), "step_reward", "goal_ends_the_episode"])
def test_time_limit(env, rng, passed):
    """The episode is truncated, and not terminated, at its max_steps-th step."""
    floor = Floor(("S..G", "#..."))
    not_counted = Cause("blocked-step-not-counted", "A blocked move is a step too.")
    with relying_on(passed, *BASICS):
        for limit in (3, 1, rng.randint(5, 30), STANDARD_LIMIT + 20):
            expect_truncation(env, floor, limit, [RIGHT, LEFT])
        for kind in blocking(passed):
            expect_truncation(env, floor, 3, [DOWN if kind == WALL else LEFT], not_counted)
    if not env.moves_are_right:
        return
    if passed("step_reward"):
        why = Cause(
            "truncated-step-differs", "The step that is truncated moves and pays like any other."
        )
        with situation(on_map(floor, "step(1), with self.max_steps = 1"), why):
            (last,) = env.walk(floor, [[RIGHT]], 1)
            expect_position(last, (0, 1))
            expect_close(last.observation, floor.state((0, 1)), "observation")
            expect_close(last.reward, -0.012, "reward", working="-0.01 - 0.001 * 2")
    if passed("goal_ends_the_episode"):
        why = Cause("goal-on-last-step", "The goal counts on the very last step too.")
        with situation(on_map(floor, "step(1) three times, with self.max_steps = 3"), why):
            last = env.walk(floor, [[RIGHT] * 3], 3)[-1]
            expect_flag(last, "terminated", True, why)
            expect_close(last.reward, 1.0, "reward")
