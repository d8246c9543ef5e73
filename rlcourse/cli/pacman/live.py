"""Pacman on the page, in the terminal or in a saved file."""

from argparse import Namespace
from typing import Any

from rlcourse.cli.pacman.agents import KeyboardAgent
from rlcourse.cli.pacman.games import GameResult, PlayerLeft, View
from rlcourse.display.pacman_view import PacmanView
from rlcourse.display.player import Display
from rlcourse.display.scene import Scene
from rlcourse.worlds.pacman import GameState

_DIRECTIONS = {"up": "North", "down": "South", "left": "West", "right": "East"}
_KEYBOARD_BEATS = 1.6  # people need a little longer for a move
_ENDING_BEATS = 10


class LiveView(View):
    """`agent` is None in a replay. A GIF shows the last game."""

    def __init__(self, display: Display, options: Namespace, start: GameState, agent: Any) -> None:
        self._display, self._options = display, options
        self._by_hand = isinstance(agent, KeyboardAgent)
        if self._by_hand:
            agent.steer = self._steer
        name = "Replay" if agent is None else "You" if self._by_hand else type(agent).__name__
        self._view = PacmanView(f"Pacman: {name}", agent, start)
        self._games = 1 if agent is None else options.numGames - options.numTraining
        self._game = self._wins = 0
        self._started = False
        self.animated = display.watched

    def trained(self, result: GameResult) -> None:
        self._view.training_scores.add(result.state.getScore())
        self._view.state = result.state
        self._display.glimpse(self._training_scene)

    def begin(self, state: GameState) -> None:
        if self._game == 0:
            self._display.hurrying = False  # Fast forward was meant for the training only
        self._game += 1
        self._started = False
        self._view.state, self._view.decision, self._view.caption = state, None, ""
        self._show_progress()

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        if agent_index == 0 and not self._by_hand:
            # The board is still as Pacman saw it, so the Q-values are those that he chose by.
            self._view.decision = (self._view.state, action)
            self._view.caption = f"Pacman chooses {action}"
            self._display.frame(self._view.scene, film=self._game == self._games)
        self._view.state = state

    def end(self, result: GameResult) -> None:
        self._wins += result.won
        self._view.caption = result.verdict
        self._show_progress()
        if self._game < self._games:
            self._display.frame(self._view.scene, _ENDING_BEATS, film=False)

    def finish(self) -> None:
        self._display.finish(self._view.scene if self._game else self._training_scene)

    def _steer(self) -> str | None:
        """Show the board, and return the direction that was pressed meanwhile, if any."""
        display, scene = self._display, self._view.scene
        self._view.caption = "Steer with the arrow keys, or W, A, S and D"
        if self._started:
            display.frame(scene, _KEYBOARD_BEATS, film=self._game == self._games)
            arrow = display.latest_arrow()
        else:
            if self._game > 1:
                display.latest_arrow()  # keys from the last game do not start this one
            arrow, self._started = display.wait_for_arrow(scene), True
        if not display.watched:
            raise PlayerLeft
        return arrow and _DIRECTIONS[arrow]

    def _training_scene(self) -> Scene:
        played, total = self._view.training_scores.count, self._options.numTraining
        self._view.progress = {"Training game": f"{played:,} of {total:,}"}
        self._view.caption = "How the latest training game ended" if played else ""
        return self._view.scene()

    def _show_progress(self) -> None:
        several = {"Game": f"{self._game} of {self._games}", "Wins": str(self._wins)}
        self._view.progress = several if self._games > 1 else {}
