"""Judging a discount, a noise and a living reward by the route that the best policy then takes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from autograder.expect import is_number, show
from autograder.failures import Cause, Failure
from rlcourse.diagnosis.grid_values import GridValues
from rlcourse.worlds.gridworld import EXIT, MOVES, Gridworld, read_grid
from rlcourse.worlds.maps import LAYOUTS

Place = tuple[int, int]
Policy = Mapping[Place, str]

SWEEPS = 100
TIE = 1e-14  # relative: Q-values this close may differ only by rounding
BRIDGE_DISCOUNT, BRIDGE_NOISE = 0.9, 0.2
LARGEST_REWARD = 1e100
SIGNS = {"north": "^", "west": "<", "south": "v", "east": ">"}


class Parameters(NamedTuple):
    discount: float
    noise: float
    living_reward: float = 0.0


class Route(NamedTuple):
    """`moves` are required of the policy. With none, it must never exit."""

    grid: str
    hint: str
    moves: Policy
    exit: Place | None = None  # where its path without slips must end

    def world(self, parameters: Parameters) -> Gridworld:
        world = read_grid(LAYOUTS / f"{self.grid}.grid")
        world.setNoise(parameters.noise)
        world.setLivingReward(parameters.living_reward)
        return world

    def objection(self, world: Gridworld, policy: Policy) -> str | None:
        """Say how `policy` is not one that takes this route."""
        for place, direction in self.moves.items():
            if policy[place] != direction:
                return f"at {place} it goes {policy[place]}, and should go {direction}"
        end = path(world, policy)[-1]
        exits = policy[end] == EXIT
        if not self.moves and exits:
            return f"it exits at {end}"
        if self.exit not in (None, end):
            outcome = f"it exits at {end}" if exits else "it never exits"
            return f"{outcome}, and should exit at {self.exit}"
        return None


def _going(direction: str, *places: Place) -> dict[Place, str]:
    return dict.fromkeys(places, direction)


ROUTES = {
    "cross_the_bridge": Route(
        "BridgeGrid",
        Cause("bridge-not-crossed", "The crossing is still not worth its risk."),
        _going("east", (1, 1)),
    ),
    "near_exit_by_the_cliff": Route(
        "DiscountGrid",
        Cause("not-close-and-risky", "The agent has to be impatient, and not afraid of slipping."),
        _going("east", (0, 1), (1, 1)) | _going("north", (2, 1)),
    ),
    "near_exit_the_safe_way": Route(
        "DiscountGrid",
        Cause("not-close-and-safe", "The agent has to be impatient, but afraid of slipping."),
        _going("north", (0, 1), (0, 2), (0, 3))
        | _going("east", (0, 4), (1, 4))
        | _going("south", (2, 4), (2, 3)),
    ),
    "far_exit_by_the_cliff": Route(
        "DiscountGrid",
        Cause("not-distant-and-risky", "The agent has to be patient, and not afraid of slipping."),
        _going("east", (0, 1), (1, 1), (2, 1), (3, 1)) | _going("north", (4, 1)),
    ),
    "far_exit_the_safe_way": Route(
        "DiscountGrid",
        Cause("not-distant-and-safe", "The agent has to be patient, but afraid of slipping."),
        _going("north", (0, 1)),
        exit=(4, 2),
    ),
    "never_exit": Route(
        "DiscountGrid", Cause("does-not-stay", "Staying has to be worth more than any exit."), {}
    ),
}


def expect_route(route: Route, answer: Any, what: str) -> None:
    """Fail unless the parameters in `answer`, which `what` returned, lead to this route."""
    parameters = read_parameters(route, answer, what)
    world = route.world(parameters)
    exact = GridValues(world.grid, world.noise, world.livingReward, parameters.discount, SWEEPS)
    # Where Q-values differ only in their last digits, it is open whether they tie.
    policy, if_no_tie = best_policy(exact, TIE), best_policy(exact, 0)
    if (objection := route.objection(world, policy)) and route.objection(world, if_no_tie):
        raise Failure(
            f"{what} returns {show(answer)}. This is then the best policy in {route.grid},"
            f" with its path in brackets:\n{picture(world, policy)}\n"
            f"Counting (x, y) from the bottom left, {objection}.",
            cause=route.hint,
        )


def read_parameters(route: Route, answer: Any, what: str) -> Parameters:
    """Validate an answer. Any sequence will do, and so will a number that is written as text."""
    bridge = route.grid == "BridgeGrid"

    def refusal(wanted: str, cause: str) -> Failure:
        called = f"{what} returns an answer that cannot be used."
        return Failure(called, expected=wanted, actual=show(answer), cause=cause)

    numbers = _numbers(answer)
    if len(numbers) != (2 if bridge else 3):
        form = "(discount, noise)" if bridge else "(discount, noise, living reward)"
        gave_up = "NOT POSSIBLE" in show(answer).upper()
        cause = (
            Cause("answer-exists", "There is an answer to this one.")
            if gave_up
            else Cause("answer-form", "The answer has another form.")
        )
        raise refusal(f"the numbers {form}", cause)
    discount, noise, reward = parameters = Parameters(*numbers)
    if not (0 <= discount <= 1 and 0 <= noise <= 1 and abs(reward) <= LARGEST_REWARD):
        wanted = "a discount and a noise from 0 to 1"
        if not bridge:
            wanted += f", and a living reward within {LARGEST_REWARD:g} of 0"
        raise refusal(wanted, Cause("answer-out-of-range", "A number is out of range."))
    if bridge and min(abs(discount - BRIDGE_DISCOUNT), abs(noise - BRIDGE_NOISE)) > 1e-7:
        wanted = f"a discount of {BRIDGE_DISCOUNT}, or a noise of {BRIDGE_NOISE}"
        raise refusal(
            wanted, Cause("both-numbers-changed", "You may change only one of the two numbers.")
        )
    return parameters


def _numbers(answer: Any) -> list[float]:
    """Return the finite numbers that `answer` consists of, or none."""
    if isinstance(answer, str | dict | set | frozenset):
        return []
    try:
        numbers = [float(part) for part in answer]
    except (TypeError, ValueError, OverflowError):
        return []
    return numbers if all(map(is_number, numbers)) else []


def best_policy(exact: GridValues, tie: float) -> Policy:
    """Return each cell's best action. A tie goes to north, west, south, east, in that order."""
    policy = {}
    for place in exact.values:
        if row := exact.q_values(place):
            best = max(row.values())
            policy[place] = next(move for move, q in row.items() if q >= best - tie * abs(best))
    return policy


def path(world: Gridworld, policy: Policy) -> list[Place]:
    """Follow the policy without slipping, until it exits or comes back to a cell."""
    places = [world.getStartState()]
    while policy[places[-1]] != EXIT:
        (x, y), (dx, dy) = places[-1], MOVES[policy[places[-1]]]
        if (x + dx, y + dy) in places or (x + dx, y + dy) not in policy:
            break
        places.append((x + dx, y + dy))
    return places


def picture(world: Gridworld, policy: Policy) -> str:
    """Draw the policy's arrows among the walls and the exits."""
    grid, taken = world.grid, path(world, policy)

    def cell(x: int, y: int) -> str:
        sign = SIGNS.get(policy.get((x, y), ""), str(grid[x][y]))
        return f"[{sign}]".rjust(6) if (x, y) in taken else f"{sign} ".rjust(6)

    rows = reversed(range(grid.height))
    return "\n".join("".join(cell(x, y) for x in range(grid.width)).rstrip() for y in rows)
