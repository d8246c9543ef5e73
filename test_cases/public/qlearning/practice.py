"""Checks that train an agent for real. Training is random, so a poor run is given another go."""

import random
from collections.abc import Callable
from typing import Any

from learners import Learners

from autograder.expect import same, show
from autograder.failures import Failure
from rlcourse.worlds.pacman import GameState, Layout, RandomGhost

ATTEMPTS = 5
SCORED_GAMES = 20
WINS_NEEDED = 17
MAX_MOVES = 300


def best_of_several(attempt: Callable[[], None]) -> None:
    """Pass if any attempt does. Only falling short is tried again: an error is not bad luck."""
    for _ in range(ATTEMPTS - 1):
        try:
            return attempt()
        except Failure as failure:
            if failure.status != "failed":
                raise
    return attempt()


def legal_choice(action: Any, legal: list[str]) -> str:
    """Return the judge's own copy of the action that the agent chose."""
    for candidate in legal:
        if same(action, candidate):
            return candidate
    raise Failure(expected=f"getPolicy returns one of {legal}", actual=show(action))


def expect_identity_wins(learners: Learners, maze: list[str], rng: random.Random) -> None:
    _expect_wins(learners, "IdentityExtractor", maze, 400, rng)


def expect_simple_wins(learners: Learners, maze: list[str], rng: random.Random) -> None:
    _expect_wins(learners, "SimpleExtractor", maze, 50, rng)


def _expect_wins(
    learners: Learners, extractor: str, maze: list[str], games: int, rng: random.Random
) -> None:
    """Train beside the agent, then score games that only the judge can change."""
    # Training is not declared over, since training_ends has already graded that moment.
    agent = learners.workshop().for_pacman({"extractor": extractor, "numTraining": games + 1})
    table = learners.student.harness.PacmanTable(agent, maze)
    table.train(games)
    start = GameState.initial(Layout(maze))
    wins = sum(_play_scored_game(table, start, rng) for _ in range(SCORED_GAMES))
    if wins < WINS_NEEDED:
        raise Failure(
            f"With {extractor}, your agent trained for {games} games on\n" + "\n".join(maze),
            expected=f"at least {WINS_NEEDED} wins in the next {SCORED_GAMES} games",
            actual=f"{wins} wins",
            cause="PacmanQAgent.getAction must call doAction, and `final` the inherited one.",
        )


def _play_scored_game(table: Any, start: GameState, rng: random.Random) -> bool:
    ghosts = [RandomGhost(index, rng) for index in range(1, start.getNumAgents())]
    state, moves = start, []
    for turn in range(MAX_MOVES):
        action = legal_choice(table.move(turn == 0, moves), state.getLegalActions())
        state, moves = state.generateSuccessor(0, action), [(0, action)]
        for ghost in ghosts:
            if not state.isOver():
                moves.append((ghost.index, ghost.getAction(state)))
                state = state.generateSuccessor(*moves[-1])
        if state.isOver():
            break
    return state.isWin()
