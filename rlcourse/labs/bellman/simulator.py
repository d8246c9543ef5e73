"""Experience drawn from a finite MDP, for a learner that may not look at its rules."""

import random
from typing import Any

import numpy as np

from rlcourse import validation
from rlcourse.solvers.mdp import FiniteMDP

MAX_STEPS = 100


class Simulator:
    """Episodes start in any state that is not terminal, so that every Q-value gets its turn."""

    def __init__(self, mdp: FiniteMDP, seed: int) -> None:
        self._rng, self._n_actions = random.Random(seed), mdp.n_actions
        self._rewards = mdp.rewards.tolist()
        rows = mdp.transitions.tolil()
        self._outcomes = [
            list(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True)
        ]
        terminal = ((mdp.endings() == 1) & (mdp.rewards == 0)).all(axis=1)
        self._terminal = terminal.tolist()
        self.starts: list[int] = np.flatnonzero(~terminal).tolist()

    def step(self, state: int, action: int) -> tuple[float, int, bool]:
        """Return the reward, the next state, and whether the episode has terminated."""
        draw, reward = self._rng.random(), self._rewards[state][action]
        for next_state, chance in self._outcomes[state * self._n_actions + action]:
            draw -= chance
            if draw < 0:
                return reward, next_state, self._terminal[next_state]
        return reward, state, True

    def teach(self, learner: Any, episodes: int) -> None:
        for _ in range(episodes):
            state = self._rng.choice(self.starts)
            for _ in range(MAX_STEPS):
                action = validation.index(learner.choose_action(state), self._n_actions, "action")
                reward, next_state, terminated = self.step(state, action)
                learner.update(state, action, reward, next_state, terminated)
                if terminated:
                    break
                state = next_state
