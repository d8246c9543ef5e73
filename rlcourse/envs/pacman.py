"""Pacman-v0: a game of Pacman against random ghosts, observed as a stack of planes."""

import random
from math import ceil, floor
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from rlcourse.classic.game import VECTORS
from rlcourse.envs.rendering import RenderedEnv
from rlcourse.worlds.pacman import SCARED_TIME, GameState, RandomGhost
from rlcourse.worlds.pacman.layout import load_layout

if TYPE_CHECKING:
    from rlcourse.display.scene import Scene

Planes = NDArray[np.float32]

ACTIONS = ("North", "South", "East", "West", "Stop")
WALLS, PELLETS, CAPSULES, PACMAN, GHOSTS, SCARED_GHOSTS, GHOST_TRACKS = PLANES = range(7)


class PacmanEnv(RenderedEnv[Planes, int]):
    """An observation is indexed [plane, x, y], and `state` is the whole `GameState`.

    A scared ghost shows the share of its time that is left. A ghost's track is the cell behind
    it, to which it will not turn back. A step is Pacman's move and then the ghosts'; its reward is
    the change in score. A move into a wall counts as Stop, and `info["action_mask"]` tells which
    are legal. Winning or losing terminates the episode.
    """

    def __init__(
        self, layout: str = "smallClassic", ghosts: int = 4, render_mode: str | None = None
    ) -> None:
        super().__init__(render_mode)
        maze = load_layout(layout)
        self.state = self._start = GameState.initial(maze, ghosts)
        self._empty = np.zeros((len(PLANES), maze.width, maze.height), np.float32)
        for x, y in maze.walls.asList():
            self._empty[WALLS, x, y] = 1
        self._rng = random.Random()
        self._ghosts = [RandomGhost(i, self._rng) for i in range(1, self.state.getNumAgents())]
        self.observation_space = Box(0.0, 1.0, self._empty.shape, np.float32)
        self.action_space = Discrete(len(ACTIONS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        super().reset(seed=seed)
        self._rng.seed(int(self.np_random.integers(2**63)))
        self.state = self._start
        self.show()
        return self._observation(), self._info()

    def step(self, action: int) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        self.check_action(action)
        before = self.state
        move = ACTIONS[action] if ACTIONS[action] in before.getLegalActions() else "Stop"
        self.state = before.generateSuccessor(0, move)
        for ghost in self._ghosts:
            if not self.state.isOver():
                self.state = self.state.generateSuccessor(ghost.index, ghost.getAction(self.state))
        self.show()
        reward = self.state.getScore() - before.getScore()
        return self._observation(), reward, self.state.isOver(), False, self._info()

    def scene(self) -> "Scene":
        from rlcourse.display.pacman_picture import pacman_picture
        from rlcourse.display.scene import Scene

        stats = {"Score": f"{self.state.getScore():.0f}"}
        return Scene("Pacman", [pacman_picture(self.state)], stats=stats)

    def _observation(self) -> Planes:
        state, planes = self.state, self._empty.copy()
        for plane, cells in (
            (PELLETS, state.getFoodPositions()),
            (CAPSULES, state.getCapsules()),
            (PACMAN, [state.getPacmanPosition()]),
        ):
            for cell in cells:
                planes[plane][cell] = 1
        for ghost in state.getGhostStates():
            (x, y), (dx, dy) = ghost.getPosition(), VECTORS[ghost.getDirection()]
            plane = SCARED_GHOSTS if ghost.scaredTimer else GHOSTS
            between = np.s_[floor(x) : ceil(x) + 1, floor(y) : ceil(y) + 1]  # one cell, or two
            planes[plane][between] = ghost.scaredTimer / SCARED_TIME or 1
            planes[GHOST_TRACKS, _behind(x, dx), _behind(y, dy)] = 1
        return planes

    def _info(self) -> dict[str, Any]:
        legal = self.state.getLegalActions()
        mask = np.array([name in legal for name in ACTIONS], np.int8)
        return {"action_mask": mask, "score": self.state.getScore(), "won": self.state.isWin()}


def _behind(coordinate: float, heading: int) -> int:
    return ceil(coordinate) - 1 if heading > 0 else floor(coordinate) - heading
