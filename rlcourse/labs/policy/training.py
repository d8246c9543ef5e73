"""The training loops for CartPole. They play the episodes, and your functions do the learning.

There are two actions, so the policy needs no softmax here. It pushes right with the probability
sigmoid(z), where z is the preference for right minus the preference for left.
"""

import random
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rlcourse.validation import numbers

Array = NDArray[Any]
# Takes a value, the shape that it must have, and its name. The grader has one of its own.
Validate = Callable[[Any, tuple[int | None, ...], str], Array]

SCALE = np.array([1.0, 1.0, 0.1, 0.5])  # the usual size of each observation
GAMMA = 0.99
SCORED_EPISODES, PASS_MARK, MOST_STEPS = 20, 200, 500

EPISODES, ALPHA, ALPHA_W = 100, 0.0005, 0.001  # for REINFORCE
BATCHES, BATCH_STEPS, LAMBDA, CLIP, ASCENTS, STEP_SIZE = 15, 2000, 0.95, 0.2, 10, 0.2  # for PPO


class Episode(NamedTuple):
    """Each step pays 1. There is one more state than there are actions."""

    observations: Array
    actions: Array
    terminated: bool

    @property
    def steps(self) -> int:
        return len(self.actions)

    @property
    def xs(self) -> Array:
        """The features of each state: the scaled observation, and a 1."""
        return np.column_stack([self.observations / SCALE, np.ones(self.steps + 1)])


class CartPole:
    def __init__(self, rng: random.Random) -> None:
        self._env = gymnasium.make("CartPole-v1").unwrapped  # `play` keeps the time limit
        self._env.reset(seed=rng.getrandbits(32))
        self._rng = np.random.default_rng(rng.getrandbits(32))

    def play(self, theta: Array) -> Episode:
        difference = theta[1] - theta[0]
        weights, offset = difference[:-1] / SCALE, difference[-1]
        observations, actions = [self._env.reset()[0]], []
        for threshold in self._rng.logistic(size=MOST_STEPS):  # below z with probability sigmoid(z)
            actions.append(int(threshold < weights @ observations[-1] + offset))
            observation, _, terminated, _, _ = self._env.step(actions[-1])
            observations.append(observation)
            if terminated:
                break
        return Episode(np.array(observations), np.array(actions), terminated)


def score(episodes: list[Episode]) -> float:
    """Return the mean length of the last episodes."""
    return fmean(episode.steps for episode in episodes[-SCORED_EPISODES:])


def new_parameters(pair: Any, old: Array, validate: Validate = numbers) -> tuple[Array, Array]:
    """Validate the pair that `reinforce` has returned. `old` is the theta that it was given."""
    theta, w = pair if isinstance(pair, tuple | list) and len(pair) == 2 else (None, None)
    return (
        validate(theta, old.shape, "theta, in the pair (theta, w) from reinforce,"),
        validate(w, old.shape[1:], "w, in the pair (theta, w) from reinforce,"),
    )


def train_reinforce(
    lab: Any, rng: random.Random, validate: Validate = numbers
) -> Iterator[list[Episode]]:
    """Learn after each episode, and yield it as a batch of one."""
    world, theta, w = CartPole(rng), np.zeros((2, 5)), np.zeros(5)
    for _ in range(EPISODES):
        episode = world.play(theta)
        xs, rewards = episode.xs[:-1], np.ones(episode.steps)
        pair = lab.reinforce(theta, w, xs, episode.actions, rewards, GAMMA, ALPHA, ALPHA_W)
        theta, w = new_parameters(pair, theta, validate)
        yield [episode]


def train_ppo(
    lab: Any, rng: random.Random, validate: Validate = numbers
) -> Iterator[list[Episode]]:
    """Learn after each batch of episodes, and yield it."""
    world, theta = CartPole(rng), np.zeros((2, 5))
    critic: Array = np.zeros(15)
    for _ in range(BATCHES):
        batch: list[Episode] = []
        while sum(episode.steps for episode in batch) < BATCH_STEPS:
            batch.append(world.play(theta))
        xs = np.concatenate([episode.xs[:-1] for episode in batch])
        next_xs = np.concatenate([episode.xs[1:] for episode in batch])
        actions = np.concatenate([episode.actions for episode in batch])

        products = _products(xs)
        values, next_values = products @ critic, _products(next_xs) @ critic
        rewards, (terminated, truncated) = np.ones(len(xs)), _endings(batch)
        result = lab.gae(rewards, values.copy(), next_values, terminated, truncated, GAMMA, LAMBDA)
        advantages = validate(result, rewards.shape, "result of gae")
        critic = np.linalg.lstsq(products, advantages + values, rcond=None)[0]

        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        toward_action = xs * (2 * actions - 1)[:, None]
        old_logp = _log_probabilities(theta, toward_action)
        for _ in range(ASCENTS):
            logp = _log_probabilities(theta, toward_action)
            result = lab.ppo_gradient(logp.copy(), old_logp.copy(), advantages.copy(), CLIP)
            slopes = validate(result, logp.shape, "result of ppo_gradient")
            push = (slopes * (1 - np.exp(logp))) @ toward_action  # the chain rule, from logp to z
            theta = theta + STEP_SIZE * np.array([-push, push])
        yield batch


def _log_probabilities(theta: Array, toward_action: Array) -> Array:
    """`toward_action` holds each step's features, negated if the action was left."""
    return np.asarray(-np.logaddexp(0, -toward_action @ (theta[1] - theta[0])))


def _products(xs: Array) -> Array:
    """Return the critic's features: the product of each pair of features."""
    first, second = np.triu_indices(xs.shape[1])
    return np.asarray(xs[:, first] * xs[:, second])


def _endings(batch: list[Episode]) -> tuple[Array, Array]:
    """Tell for each step whether it terminated its episode, and whether it truncated it."""
    lengths = [episode.steps for episode in batch]
    is_last = np.isin(np.arange(1, sum(lengths) + 1), np.cumsum(lengths))
    fell = np.repeat([episode.terminated for episode in batch], lengths)
    return is_last & fell, is_last & ~fell
