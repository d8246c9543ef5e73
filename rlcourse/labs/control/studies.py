"""The five studies. Their numbers and titles follow the second edition of the book."""

import math
import random
from functools import partial
from pathlib import Path
from statistics import fmean
from types import ModuleType

from rlcourse.labs.control.worlds import BIAS, CLIFF, LEFT, MAZE
from rlcourse.labs.studies import Method, Plot, Run, Study
from rlcourse.validation import defined, index, numbers

BANDS = Path(__file__).with_name("control-bands.json")

ARMS = 10
WALK_VALUES = [number / 6 for number in range(1, 6)]  # exact, from the left state to the right
CLIFF_AGENTS = {
    "Q-learning": "QLearningAgent",
    "SARSA": "SarsaAgent",
    "Expected SARSA": "ExpectedSarsaAgent",
}
CLIFF_ALPHA, CLIFF_EPISODES = 0.5, 500


def bandit(name: str, setting: float, lab: ModuleType, rng: random.Random) -> Run:
    means = [rng.gauss(0, 1) for _ in range(ARMS)]
    agent, best = defined(lab, name)(ARMS, setting), means.index(max(means))
    rewards, hits = [], []
    for _ in range(1000):
        arm = index(agent.getAction(), ARMS, "getAction()")
        rewards.append(rng.gauss(means[arm], 1))
        hits.append(100 * (arm == best))
        agent.update(arm, rewards[-1])
    return Run([rewards, hits], [fmean(rewards[900:]), fmean(hits[900:])])


def random_walk(name: str, alpha: float, lab: ModuleType, rng: random.Random) -> Run:
    update, values, errors = defined(lab, name), [0.5] * 5, []
    for _ in range(100):
        state, episode = 2, []
        while 0 <= state < 5:
            ahead = state + rng.choice((-1, 1))
            reward = float(ahead == 5)
            if name == "td_update":
                update(values, state, reward, ahead if 0 <= ahead < 5 else None, alpha, 1.0)
            episode.append((state, reward))
            state = ahead
        if name == "mc_update":
            update(values, episode, alpha, 1.0)
        errors.append(math.dist(numbers(values, (5,), "list of values"), WALK_VALUES) / 5**0.5)
    return Run([errors], errors[-1:])


def cliff(name: str, lab: ModuleType, rng: random.Random) -> Run:
    agent = CLIFF.agent(lab, name, alpha=CLIFF_ALPHA)
    returns = [CLIFF.play(agent, rng).total_reward for _ in range(CLIFF_EPISODES)]
    greedy = CLIFF.describe(CLIFF.greedy_path(agent))
    return Run([returns], [fmean(returns[100:])], greedy)


def bias(name: str, lab: ModuleType, rng: random.Random) -> Run:
    agent = BIAS.agent(lab, name, alpha=0.1)
    left = [100 * (BIAS.play(agent, rng).actions[0] == LEFT) for _ in range(300)]
    return Run([left], [fmean(left[:100]), fmean(left[250:])])


def dyna(n: int, lab: ModuleType, rng: random.Random) -> Run:
    agent = MAZE.agent(lab, "DynaQAgent", alpha=0.1, gamma=0.95, planningSteps=n)
    steps = [len(MAZE.play(agent, rng).actions) for _ in range(50)]
    return Run([steps], [fmean(steps[2:10])])


STUDIES = [
    Study(
        "bandits",
        "The ten-armed testbed (figures 2.2 and 2.4)",
        "step",
        runs=500,
        plots=[Plot("Reward", (0, 2), {"best": 1.538753}), Plot("Percent best arm", (0, 100))],
        scores=["reward, steps 901-1000", "percent best arm"],
        methods=[
            Method("greedy", partial(bandit, "BanditAgent", 0.0), [(1.035, 0.6), (36, 48)]),
            Method("eps 0.01", partial(bandit, "BanditAgent", 0.01), [(1.308, 0.6), (60, 48)]),
            Method("eps 0.1", partial(bandit, "BanditAgent", 0.1), [(1.365, 0.6), (80, 29)]),
            Method("UCB, c 2", partial(bandit, "UCBAgent", 2.0), [(1.488, 0.6), (86, 22)]),
        ],
        bands=BANDS,
    ),
    Study(
        "walk",
        "The random walk (example 6.2)",
        "episode",
        runs=100,
        plots=[Plot("Root mean squared error of the values", (0, 0.25))],
        scores=["error after 100 episodes"],
        methods=[
            Method("TD, alpha 0.05", partial(random_walk, "td_update", 0.05), [(0.036, 0.017)]),
            Method("TD, alpha 0.1", partial(random_walk, "td_update", 0.1), [(0.056, 0.024)]),
            Method("MC, alpha 0.02", partial(random_walk, "mc_update", 0.02), [(0.080, 0.017)]),
            Method("MC, alpha 0.04", partial(random_walk, "mc_update", 0.04), [(0.061, 0.030)]),
        ],
        bands=BANDS,
    ),
    Study(
        "cliff",
        "The cliff (example 6.6)",
        "episode",
        runs=50,
        plots=[Plot("Return", (-100, 0), {"best with epsilon 0.1": -20.7077})],
        scores=["return, episodes 101-500"],
        methods=[
            Method("Q-learning", partial(cliff, "QLearningAgent"), [(-49.7, 3.4)]),
            Method("SARSA", partial(cliff, "SarsaAgent"), [(-27.3, 3.1)]),
            Method("Expected SARSA", partial(cliff, "ExpectedSarsaAgent"), [(-21.0, 1.0)]),
        ],
        bands=BANDS,
        outcomes="greedy paths",
    ),
    Study(
        "bias",
        "Maximization bias (figure 6.5)",
        "episode",
        runs=1000,
        plots=[Plot("Percent left from A", (0, 100), {"best with epsilon 0.1": 5})],
        scores=["percent left, episodes 1-100", "percent left, episodes 251-300"],
        methods=[
            Method("Q-learning", partial(bias, "QLearningAgent"), [(74.9, 20), (12.2, 19)]),
            Method("Double Q-learning", partial(bias, "DoubleQAgent"), [(19.6, 16), (6.8, 10)]),
        ],
        bands=BANDS,
    ),
    Study(
        "dyna",
        "Dyna-Q in a maze (figure 8.2)",
        "episode",
        runs=30,
        plots=[Plot("Steps", (0, 1000), {"shortest": 14})],
        scores=["steps, episodes 3-10"],
        methods=[
            Method("no planning", partial(dyna, 0), [(250, 89)]),
            Method("5 planning steps", partial(dyna, 5), [(25.4, 6.1)]),
            Method("50 planning steps", partial(dyna, 50), [(17.2, 2.0)]),
        ],
        bands=BANDS,
    ),
]
