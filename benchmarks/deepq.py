"""The Deep Q lab: how often the reference wins, and how often a right network fails to fit."""

import os
import random
import sys
import time
from importlib import import_module
from itertools import pairwise

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy starts

import numpy as np
from pacman_replay import COURSE, match_for
from scipy.stats import binomtest

from autograder.support.arguments import Parser, positive
from rlcourse.classic import nn
from rlcourse.labs.deepq import harness

TEST_GAMES = 100
CONFIDENCE = 0.999
DESIGNS = [
    (128, 64),
    (16,),
    (256,),
    (32, 32, 32, 32),
    (256, 128, 64),
]  # the first is the reference's


class Layers:
    """A right network with hidden layers of these widths."""

    def __init__(self, sizes: list[int], learning_rate: float) -> None:
        self.layers = [(nn.Parameter(n, m), nn.Parameter(1, m)) for n, m in pairwise(sizes)]
        self.learning_rate = learning_rate

    def run(self, node: nn.Node) -> nn.Node:
        for number, (weights, bias) in enumerate(self.layers):
            node = nn.AddBias(nn.Linear(nn.ReLU(node) if number else node, weights), bias)
        return node

    def gradient_update(self, states: nn.Node, targets: nn.Node) -> None:
        parameters = [parameter for layer in self.layers for parameter in layer]
        gradients = nn.gradients(nn.SquareLoss(self.run(states), targets), parameters)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.update(gradient, -self.learning_rate)


def measure_wins(seeds: int, layout: str) -> None:
    print("| Seed | Wins of 100 | CPU seconds |\n|---|---|---|")
    for seed in range(seeds):
        start = time.process_time()
        flags = ["-p", "PacmanDeepQAgent", "--code", str(COURSE.solutions), "-l", layout]
        match = match_for([*flags, "--seed", str(seed)])
        results = [match.play() for _ in range(match.pacman.numTraining + TEST_GAMES)]
        wins = sum(result.won for result in results[-TEST_GAMES:])
        print(f"| {seed} | {wins} | {time.process_time() - start:.1f} |", flush=True)


def measure_false_alarms(runs: int) -> None:
    sys.path.append(str(COURSE.public / "deepq"))
    checks, rng = import_module("test_deepq_training"), random.Random(0)
    np.random.seed(0)

    def fails(widths: tuple[int, ...], rate: float) -> bool:
        states, targets = checks.exclusive_or(rng)
        network = Layers([checks.STATE_DIM, *widths, checks.ACTION_DIM], rate)
        allowed = checks.FIT_SHARE * np.mean(targets**2)
        try:
            harness.train(network, states, targets, checks.FIT_STEPS, allowed / 2)
        except FloatingPointError:
            return True
        return not np.mean((network.run(nn.Constant(states)).data - targets) ** 2) <= allowed

    rates = sorted(set(checks.FIT_RATES))
    print(f"\n| Hidden layers | Of {runs} tries at {rates}, these fail | All tries fail, at most |")
    print("|---|---|---|")
    for widths in DESIGNS:
        failed = {rate: sum(fails(widths, rate) for _ in range(runs)) for rate in rates}
        chance = 1.0
        for rate in checks.FIT_RATES:
            test = binomtest(failed[rate], runs, alternative="less")
            chance *= test.proportion_ci(CONFIDENCE).high
        print(f"| {widths} | {list(failed.values())} | {chance:.0e} |", flush=True)


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--seeds", type=positive, default=5)
    parser.add_argument("--runs", type=positive, default=200)
    parser.add_argument("--layout", default="smallGrid", help="a maze's name or path")
    options = parser.parse_args()
    measure_wins(options.seeds, options.layout)
    measure_false_alarms(options.runs)


if __name__ == "__main__":
    main()
