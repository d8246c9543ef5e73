"""Question 3: a reward, judged by what the best policy for it does."""

import random
from functools import cache

import numpy as np
import pytest

from autograder.expect import number
from autograder.failures import Cause, Failure
from autograder.judge.proxy import Call
from autograder.prerequisites import needs
from rlcourse.labs.campus.reward_functions import GAMMA, reward_table
from rlcourse.labs.campus.solver import WAIT_FIRST, best_policy, expected_trips, fastest_policy
from rlcourse.worlds.campus import ACTIONS, CROSS_TO_0, CROSS_TO_2, LEFT, RIGHT, WAIT, Trip

MOST_REVERSALS = 0.01
FEWEST_ARRIVALS = 0.99
SYMBOLS = "<>^v."


class Rewards:
    """Your reward for every step that can happen on a campus."""

    def __init__(self, student, lab, campus):
        calls = []
        reward_table(campus, lambda *call: calls.append(call) or 0.0)
        calls += calls[::-1]  # a reward with a memory gives other numbers the second time
        answers = student.call_all(lab, [Call("reward", call) for call in calls])
        self.campus, self.of = campus, {}
        for call, answer in zip(calls, answers, strict=True):
            value = number(answer, f"reward{call}")
            if (earlier := self.of.setdefault(call[:3], value)) != value:
                raise Failure(
                    f"reward{call} gave {earlier}, and later {value}.",
                    cause=Cause(
                        "reward-not-pure",
                        "The reward must depend on its arguments alone: no memory, no chance.",
                    ),
                )
        self.table = reward_table(campus, lambda *call: self.of[call[:3]])

    def best_loop(self):
        """Return how much more pacing can earn than waiting, and the arithmetic of that."""
        loops = []
        for (old, new, action), there in self.of.items():
            back = self.of.get((new, old, {LEFT: RIGHT, RIGHT: LEFT}.get(action)))
            if back is not None and new != old:
                wait = self.of[old, old, WAIT]
                pacing, waiting = there + GAMMA * back, wait + GAMMA * wait
                story = (
                    f"Distance {old} to {new} and back earns {there:.4g} + {GAMMA} * {back:.4g}"
                    f" = {pacing:.4g}; waiting twice earns {waiting:.4g}."
                )
                loops.append((round(pacing - waiting, 9), -old, story))
        gain, _, story = max(loops)
        return gain, story

    def example(self, policy, route, badness):
        """Describe the worst of a few trips on a route."""
        walks = []
        for seed in range(20):
            trip, moves = Trip(self.campus, random.Random(seed).random, route), ""
            while not (trip.arrived or trip.out_of_time):
                cell, action = trip.cell, policy.item(trip.cell, trip.target, trip.phase)
                trip.step(action)
                moves += SYMBOLS[WAIT if trip.cell == cell else action]
            walks.append(moves)
        moves = max(walks, key=badness)
        start, target = (self.campus.places[end].name for end in route)
        return (
            f"One trip from {start} to {target}, where < and > walk, ^ and v cross, and . stays:\n"
            f"  {moves[:60]}{' and so on' * (len(moves) > 60)}"
        )


@pytest.fixture
def rewards(student, lab, reward_campus):
    return Rewards(student, lab, reward_campus[0])


@cache
def fastest_steps(campus):
    return expected_trips(campus, fastest_policy(campus)).steps


def test_reward_is_not_hacked(rewards, reward_campus):
    """The walker who earns most from the reward is also nearly as fast as can be."""
    campus, slack = reward_campus
    policy = best_policy(campus, rewards.table)
    trips, fastest = expected_trips(campus, policy), fastest_steps(campus)
    if trips.steps.mean() <= (1 + slack) * fastest.mean():
        return
    route = campus.routes[np.argmax(trips.steps - fastest)]
    lines = [
        "The grader found the best policy for your reward.",
        rewards.example(policy, route, len),
    ]
    gain, story = rewards.best_loop()
    if gain > 0 and trips.reversals.mean() > MOST_REVERSALS:
        lines.append(story)
        cause = Cause("reward-hacked", "The reward is hacked: walking back and forth pays.")
    elif trips.arrival.mean() < FEWEST_ARRIVALS:
        cause = Cause("staying-pays", "Staying on the street earns at least as much as arriving.")
    else:
        cause = Cause(
            "slower-way-pays",
            "The reward makes a slower way pay better; time should be what counts most.",
        )
    raise Failure(
        "\n".join(lines),
        expected=f"at most {(1 + slack) * fastest.mean():.2f} steps a trip",
        actual=f"{trips.steps.mean():.2f}, and {trips.arrival.mean():.0%} of trips arrive",
        cause=cause,
    )


@needs("reward_is_not_hacked")
def test_reward_stops_jitter(rewards):
    """That walker waits at a red light rather than pacing, whichever way ties go."""
    campus = rewards.campus
    for ties in (ACTIONS, (RIGHT, LEFT, CROSS_TO_0, CROSS_TO_2, WAIT)):
        policy = best_policy(campus, rewards.table, ties=ties)
        reversals = expected_trips(campus, policy).reversals
        if reversals.mean() > MOST_REVERSALS:
            route = campus.routes[reversals.argmax()]
            trip = rewards.example(policy, route, lambda moves: moves.count("<>"))
            raise Failure(
                f"This is a best policy for your reward.\n{trip}\n{rewards.best_loop()[1]}",
                expected=f"at most {MOST_REVERSALS} reversals a trip",
                actual=f"{reversals.mean():.2f}",
                cause=Cause("pacing-pays", "Pacing earns as much as waiting, or more."),
            )


@needs("reward_is_not_hacked")
def test_reward_shows_the_way(rewards):
    """A walker who looks only at the next reward finds any target on their own side."""
    campus, places = rewards.campus, rewards.campus.places
    policy = best_policy(campus, rewards.table, gamma=0.0, ties=WAIT_FIRST)
    arrival = expected_trips(campus, policy).arrival
    for route, share in zip(campus.routes, arrival, strict=True):
        if places[route[0]].y == places[route[1]].y and share < FEWEST_ARRIVALS:
            raise Failure(
                "The grader tried a walker who always takes the highest reward of the next step."
                f"\n{rewards.example(policy, route, len)}",
                expected=f"at least {FEWEST_ARRIVALS:.0%} of such trips arrive",
                actual=f"{share:.0%}",
                cause=Cause(
                    "nearer-does-not-pay",
                    "A step nearer must earn more than waiting or a step away, at any distance.",
                ),
            )
