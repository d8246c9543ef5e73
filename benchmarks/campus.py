"""The compiled campus trainer against the plain Gymnasium loop, side by side.

Both learn with the reference solution's encoding and schedule. The plain loop is timed on a
shorter run, since 10 million episodes would take it most of an hour. Times are CPU seconds, and
the compiled trainer's include importing numba, compiling, and the schedule in Python.
"""

import argparse
import random
import sys
from pathlib import Path
from time import process_time
from types import ModuleType

import gymnasium

from rlcourse.labs.campus.reward_functions import GAMMA
from rlcourse.labs.campus.run import Setting
from rlcourse.labs.campus.trainers import ALPHA, StudentLab
from rlcourse.loader import load_student_file
from rlcourse.worlds.campus import ACTIONS, load_campus

SOLUTION = Path(__file__).resolve().parents[1] / "solutions" / "campusLab.py"
LEAST_RATIO, MOST_STEPS = 50, 19.7


def plain_loop(lab: ModuleType, episodes: int, seed: int) -> int:
    """Train as a Gymnasium tutorial would, and return the number of steps."""
    env = gymnasium.make("rlcourse.envs:rlcourse/Campus-v0")
    agent, steps = lab.DictAgent(len(ACTIONS), ALPHA, GAMMA), 0
    random.seed(seed)
    env.reset(seed=seed)
    for episode in range(episodes):
        epsilon = lab.linear_epsilon(episode, episodes)
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            action = agent.act(state, epsilon)
            new_state, reward, terminated, truncated, _ = env.step(action)
            agent.learn(state, action, reward, new_state, terminated)
            state, steps = new_state, steps + 1
    return steps


def report(name: str, episodes: int, steps: float, seconds: float) -> float:
    print(f"{name:<16}{episodes:>12,}{steps:>14,.0f}{seconds:>9.1f}{steps / seconds:>13,.0f}")
    return steps / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10_000_000)
    parser.add_argument("--plain-episodes", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    lab = load_student_file(SOLUTION)
    print(f"{'':<16}{'episodes':>12}{'steps':>14}{'seconds':>9}{'steps/s':>13}")

    start = process_time()
    steps: float = plain_loop(lab, options.plain_episodes, options.seed)
    slow = report("Gymnasium loop", options.plain_episodes, steps, process_time() - start)

    start = process_time()
    run = Setting(load_campus(), StudentLab(lab), options.seed, fast=True).run(options.episodes)
    steps = done = 0
    for block in run.train():
        steps, done = steps + block.steps * (block.episode - done), block.episode
    fast = report("compiled", options.episodes, steps, process_time() - start)

    trips = run.trips()
    print(f"\n{fast / slow:.0f} times as fast (target: {LEAST_RATIO} or more)")
    print(
        f"{trips.steps.mean():.3f} steps a trip (target: {MOST_STEPS} or fewer),"
        f" and {trips.arrival.mean():.2%} arrive"
    )
    return 0 if fast / slow >= LEAST_RATIO and trips.steps.mean() <= MOST_STEPS else 1


if __name__ == "__main__":
    sys.exit(main())
