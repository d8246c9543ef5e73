"""The four studies: two in Sutton and Barto's short corridor, and CartPole with each method."""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from types import ModuleType

import numpy as np

from rlcourse.labs.policy import training
from rlcourse.labs.policy.training import Episode
from rlcourse.labs.studies import Method, Plot, Run, Study
from rlcourse.validation import numbers

BANDS = Path(__file__).with_name("policy-bands.json")

CORRIDOR_STEPS = 1000  # an episode of this length means that the policy has collapsed
FIRST_CHANCE_OF_RIGHT = 0.05


def walk_corridor(chance_of_right: float, rng: random.Random) -> list[int]:
    """Return an episode's actions: 0 for left, 1 for right. The middle cell reverses them."""
    cell = 0
    actions: list[int] = []
    while cell < 3 and len(actions) < CORRIDOR_STEPS:
        actions.append(int(rng.random() < chance_of_right))
        goes_right = bool(actions[-1]) != (cell == 1)
        cell = cell + 1 if goes_right else max(0, cell - 1)
    return actions


def corridor_returns(
    alpha: float, alpha_w: float, episodes: int, lab: ModuleType, rng: random.Random
) -> list[int]:
    """Return each episode's return, until the policy collapses. All cells look the same to it."""
    gap = math.log(FIRST_CHANCE_OF_RIGHT / (1 - FIRST_CHANCE_OF_RIGHT))
    theta, w, returns = np.array([[-gap / 2], [gap / 2]]), np.zeros(1), []
    for _ in range(episodes):
        _, right = numbers(lab.probabilities(theta, np.ones(1)), (2,), "result of probabilities")
        actions = np.array(walk_corridor(float(right), rng))
        if (steps := len(actions)) == CORRIDOR_STEPS:
            break
        xs, rewards = np.ones((steps, 1)), np.full(steps, -1.0)
        pair = lab.reinforce(theta, w, xs, actions, rewards, 1.0, alpha, alpha_w)
        theta, w = training.new_parameters(pair, theta)
        returns.append(-steps)
    return returns


def corridor(alpha: float, alpha_w: float, lab: ModuleType, rng: random.Random) -> Run:
    returns = corridor_returns(alpha, alpha_w, 1000, lab, rng)
    if len(returns) < 1000:
        return Run([], [], "collapsed")
    return Run([returns], [fmean(returns[100:200]), fmean(returns[900:])])


def collapse(alpha: float, alpha_w: float, lab: ModuleType, rng: random.Random) -> Run:
    survived = len(corridor_returns(alpha, alpha_w, 50, lab, rng))
    percent = [100 * (episode >= survived) for episode in range(50)]
    return Run([percent], percent[-1:])


def cartpole(
    train: Callable[[ModuleType, random.Random], Iterator[list[Episode]]],
    lab: ModuleType,
    rng: random.Random,
) -> Run:
    batches = list(train(lab, rng))
    lengths = [fmean(episode.steps for episode in batch) for batch in batches]
    return Run([lengths], [training.score([episode for batch in batches for episode in batch])])


BALANCING = Plot("Steps before the pole falls", (0, 500), {"pass mark": training.PASS_MARK})

STUDIES = [
    Study(
        "corridor",
        "REINFORCE in the short corridor (figures 13.1 and 13.2)",
        "episode",
        runs=20,
        plots=[Plot("Return", (-100, 0), {"best": -11.656854})],
        scores=["return, episodes 101-200", "return, episodes 901-1000"],
        methods=[
            Method("alpha 2^-12", partial(corridor, 2**-12, 0.0), [(-17.0, 2.9), (-11.7, 0.9)]),
            Method("2^-13", partial(corridor, 2**-13, 0.0), [(-25.6, 4.3), (-12.5, 1.0)]),
            Method("2^-14", partial(corridor, 2**-14, 0.0), [(-37.5, 5.1), (-15.0, 1.4)]),
            Method("2^-9, baseline", partial(corridor, 2**-9, 2**-6), [(-12.1, 1.2), (-12.0, 1.1)]),
        ],
        bands=BANDS,
        outcomes="left out of the mean",
    ),
    Study(
        "collapse",
        "Collapses in the short corridor",
        "episode",
        runs=40,
        plots=[Plot("Percent of the runs that have collapsed", (0, 100))],
        scores=["percent collapsed in 50 episodes"],
        methods=[
            Method("alpha 2^-9", partial(collapse, 2**-9, 0.0), [(67, 47)]),
            Method("2^-9, baseline", partial(collapse, 2**-9, 2**-6), [(1, 10)]),
        ],
        bands=BANDS,
    ),
    Study(
        "reinforce",
        "REINFORCE on CartPole",
        "episode",
        runs=5,
        plots=[BALANCING],
        scores=["steps, last 20 episodes"],
        methods=[Method("REINFORCE", partial(cartpole, training.train_reinforce), [(480, 34)])],
        bands=BANDS,
    ),
    Study(
        "ppo",
        "PPO on CartPole",
        "batch",
        runs=5,
        plots=[BALANCING],
        scores=["steps, last 20 episodes"],
        methods=[Method("PPO", partial(cartpole, training.train_ppo), [(447, 41)])],
        bands=BANDS,
    ),
]
