"""Question 1: the environment's `step`."""

import pytest
from walks import EDGE, Move, moves_into, on_map, sample, taking, walk

from autograder.expect import expect_close, same, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.worlds.floor import GOAL, OPEN, WALL, Floor

RIGHT, DOWN, LEFT = 1, 2, 3
STANDARD_LIMIT = 200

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


def expect_arrival(step, move, cause, numbered=True):
    floor, (row, column) = move.floor, move.end
    if not same(step.position, move.end):
        raise Failure(
            expected=f"self.position = {move.end}",
            actual=f"self.position = {show(step.position)}",
            cause=cause,
        )
    if numbered and step.observation != floor.state(move.end):
        mistakes = {
            floor.state(move.start): Cause(
                "observation-before-move", "The observation is of the cell before the move."
            ),
            floor.state(move.ahead): Cause(
                "observation-of-refused-cell", "The observation is of the cell that was refused."
            ),
            floor.height * row + column: Cause(
                "height-for-width", "A row holds `width` cells, not `height`."
            ),
            8 * row + column: Cause("fixed-width", "Not every map is 8 cells wide."),
        }
        raise Failure(
            expected=f"observation = {floor.width} * {row} + {column} = {floor.state(move.end)}",
            actual=f"observation = {show(step.observation)}",
            cause=mistakes.get(
                step.observation, Cause("cell-numbering", "Cells are numbered row by row.")
            ),
        )


@pytest.fixture
def numbered(student, lab, mazes, passed):
    """Tell whether the observations are right. If only they are wrong, other rules are judged."""
    if not passed("moves"):
        with relying_on(passed, "moves"):
            for move in moves_into(mazes, OPEN):
                with taking(student, lab, move) as step:
                    expect_arrival(step, move, "", numbered=False)
    return passed("moves")


def test_step_returns_five_values(student, lab, mazes):
    """step returns (observation, reward, terminated, truncated, info)."""
    with taking(student, lab, next(moves_into(mazes, OPEN))):
        pass


@needs("step_returns_five_values")
def test_moves(student, lab, mazes):
    """Each action moves the agent by one cell, and the observation is that cell's number."""
    for move in moves_into(mazes, OPEN):
        with taking(student, lab, move) as step:
            cause = Cause(
                "action-directions",
                "Actions 0 to 3 are up, right, down and left, and row 0 is the top one.",
            )
            if same(step.position, move.start):
                cause = Cause(
                    "position-not-updated", "The move is refused, or self.position is not updated."
                )
            expect_arrival(step, move, cause)


@needs("step_returns_five_values", after=["moves"])
def test_walls_block(student, lab, mazes, numbered):
    """A move into a wall leaves the agent where it was."""
    cause = Cause(
        "walls-not-checked", "The cell that the move leads to has to be looked up in self.walls."
    )
    for move in moves_into(mazes, WALL):
        with taking(student, lab, move) as step:
            expect_arrival(step, move, cause, numbered)
            expect_flag(
                step,
                "terminated",
                False,
                Cause("blocked-move-ends", "A blocked move does not end the episode."),
            )


@needs("step_returns_five_values", after=["moves"])
def test_edges_block(student, lab, mazes, numbered):
    """A move off any of the four edges leaves the agent where it was."""
    for move in moves_into(mazes, EDGE):
        axis, limit = ("column", "width") if move.action in (RIGHT, LEFT) else ("row", "height")
        cause = Cause(f"{axis}-leaves-map", f"The {axis} has to stay from 0 to self.{limit} - 1.")
        with taking(student, lab, move, cause) as step:
            expect_arrival(step, move, cause, numbered)
            expect_flag(
                step,
                "terminated",
                False,
                Cause("blocked-move-ends", "A blocked move does not end the episode."),
            )


def blocking(passed):
    """Return the kinds of blocked move that work. The others have already cost points."""
    return [kind for kind, rule in ((WALL, "walls_block"), (EDGE, "edges_block")) if passed(rule)]


@needs("step_returns_five_values", after=["walls_block", "edges_block"])
@pytest.mark.usefixtures("numbered")
def test_step_reward(student, lab, mazes, rng, passed):
    """A step costs 0.01, and 0.001 for each unit of distance from the new cell to the goal."""
    for kind in (OPEN, *blocking(passed)):
        for move in sample(rng, moves_into(mazes, kind), 8):
            goal = move.floor.goals[0]

            def reward_at(cell, goal=goal):
                return -0.01 - 0.001 * (abs(cell[0] - goal[0]) + abs(cell[1] - goal[1]))

            expected = reward_at(move.end)
            (row, column), distance = move.end, round(-1000 * expected - 10)
            mistakes = {
                DISTANCE_BEFORE_MOVE: reward_at(move.start),
                DISTANCE_OF_REFUSED_CELL: reward_at(move.ahead),
                FIXED_GOAL: reward_at(move.end, (7, 7)),
                NO_DISTANCE_COST: -0.01,
                DISTANCE_COST_SIGN: -0.01 + 0.001 * distance,
                DISTANCE_WITHOUT_ABS: (-0.01 - 0.001 * (goal[0] - row + goal[1] - column)),
            }
            with taking(student, lab, move) as step:
                working = f"-0.01 - 0.001 * {distance}"
                expect_close(step.reward, expected, "reward", working=working, mistakes=mistakes)


def expect_flag(step, name, expected, cause):
    if getattr(step, name) != expected:
        raise Failure(
            expected=f"{name} = {expected}", actual=f"{name} = {not expected}", cause=cause
        )


@needs("step_returns_five_values", after=["moves"])
def test_goal_ends_the_episode(student, lab, mazes, numbered):
    """Reaching the goal pays exactly 1 and terminates the episode. No other cell does."""
    for move in moves_into(mazes, GOAL):
        with taking(student, lab, move) as step:
            expect_arrival(
                step,
                move,
                Cause("goal-not-entered", "The goal is entered like any open cell."),
                numbered,
            )
            expect_flag(
                step,
                "terminated",
                True,
                Cause("goal-not-terminal", "Compare the cell after the move with self.goal."),
            )
            expect_flag(
                step,
                "truncated",
                False,
                Cause("goal-truncates", "Only the time limit truncates an episode."),
            )
            mistakes = {
                Cause("goal-step-charged", "The step that reaches the goal costs nothing."): 0.99
            }
            expect_close(step.reward, 1.0, "reward", mistakes=mistakes)
    for move in moves_into(mazes, OPEN):
        with taking(student, lab, move) as step:
            expect_flag(
                step,
                "terminated",
                False,
                Cause("terminates-elsewhere", "Only self.goal terminates an episode."),
            )


@needs("step_returns_five_values", after=["step_reward", "goal_ends_the_episode"])
def test_time_limit(student, lab, rng, passed):
    """The episode is truncated, and not terminated, at its max_steps-th step."""
    floor = Floor(("S..G", "#..."))
    cases = [(limit, [RIGHT, LEFT]) for limit in (3, 1, rng.randint(5, 30), STANDARD_LIMIT + 20)]
    cases += [(3, [DOWN if kind == WALL else LEFT]) for kind in blocking(passed)]
    for limit, pattern in cases:
        actions = (pattern * limit)[:limit]
        calls = f"step with {show(actions)} and self.max_steps = {limit}, in two episodes"
        with relying_on(passed, "moves"), situation(on_map(floor, calls)):
            for index, step in enumerate(walk(student, lab, floor, [actions] * 2, limit)):
                episode, count = index // limit + 1, index % limit + 1
                if episode > 1:
                    cause = Cause(
                        "steps-not-reset",
                        "The count has to start again after reset, as self.steps does.",
                    )
                elif len(pattern) == 1:
                    cause = Cause("blocked-step-not-counted", "A blocked move is a step too.")
                else:
                    cause = Cause(
                        "step-counted-late",
                        "Count the step first, and then compare with self.max_steps.",
                    )
                with situation(f"This is step {count} of episode {episode}."):
                    if count == limit:
                        why = Cause(
                            "time-limit-terminates",
                            "Running out of time is truncation. Only the goal terminates.",
                        )
                        expect_flag(step, "terminated", False, why)
                    expect_flag(step, "truncated", count == limit, cause)
    if passed("step_reward"):
        why = Cause(
            "truncated-step-differs", "The step that is truncated moves and pays like any other."
        )
        with situation(on_map(floor, "step(1), with self.max_steps = 1"), why):
            (last,) = walk(student, lab, floor, [[RIGHT]], 1)
            expect_arrival(last, Move(floor, RIGHT), why, passed("moves"))
            expect_close(last.reward, -0.012, "reward", working="-0.01 - 0.001 * 2")
    if passed("goal_ends_the_episode"):
        with situation(on_map(floor, "step(1) three times, with self.max_steps = 3")):
            last = walk(student, lab, floor, [[RIGHT] * 3], 3)[-1]
            expect_flag(
                last,
                "terminated",
                True,
                Cause("goal-on-last-step", "The goal counts on the very last step too."),
            )
            expect_close(last.reward, 1.0, "reward")
