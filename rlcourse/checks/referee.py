"""Games of Pacman that count. The judge plays them, and asks the agent only for its moves."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from autograder.expect import shaped
from rlcourse.worlds.pacman import GameState
from rlcourse.worlds.pacman.ghostAgents import GhostAgent


class Ending(NamedTuple):
    state: GameState
    last_round: list[str]  # the moves that the agent has not been told of


class Referee(NamedTuple):
    start: GameState
    ghosts: Sequence[GhostAgent]
    max_moves: int
    legal_choice: Callable[[Any, Sequence[str]], str]  # returns the judge's own copy, or raises

    def play(self, player: Any, games: int) -> list[Ending]:
        """Play games side by side, with one round trip for each turn.

        `player` is the harness's PacmanGames, which follows the games in the worker.
        """
        states = [self.start] * games
        rounds: list[list[str]] = [[] for _ in states]
        for _ in range(self.max_moves):
            going_on = {game: rounds[game] for game in range(games) if not states[game].isOver()}
            if not going_on:
                break
            answers = shaped(player.next_moves(going_on), dict[int, Any], "The list of moves")
            for game in going_on:
                states[game], rounds[game] = self._play_round(states[game], answers.get(game))
        return list(map(Ending, states, rounds))

    def _play_round(self, state: GameState, answer: Any) -> tuple[GameState, list[str]]:
        moves = [self.legal_choice(answer, state.getLegalActions())]
        state = state.generateSuccessor(0, moves[0])
        for ghost in self.ghosts:
            if not state.isOver():
                moves.append(ghost.getAction(state))
                state = state.generateSuccessor(ghost.index, moves[-1])
        return state, moves
