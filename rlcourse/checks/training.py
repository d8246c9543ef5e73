"""Checks that train an agent for real. Training is random, so a poor run is tried again.

They say that an agent learns or wins, so give them the agents as they were handed in, with no
workaround.
"""

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from autograder.expect import same, show
from autograder.failures import Cause, Failure
from autograder.model.results import Grids
from rlcourse.checks.classic import ClassicAgents
from rlcourse.checks.learner import Learner, Settings, Table, q_name
from rlcourse.checks.referee import Referee
from rlcourse.harness import MAX_MOVES, new_game
from rlcourse.worlds.gridworld import Gridworld

ATTEMPTS = 5
GRIDWORLD_STEPS = 4000
SCORED_GAMES = 20
WINS_NEEDED = 17
ARROWS = {"north": "↑", "west": "←", "south": "↓", "east": "→", "exit": "exit"}


def best_of_several(attempt: Callable[[], None]) -> None:
    """Pass if any attempt does. Only a poor result is tried again: an error is not bad luck."""
    for _ in range(ATTEMPTS - 1):
        try:
            return attempt()
        except Failure as failure:
            if failure.status != "failed":
                raise
    return attempt()


def trained(agents: ClassicAgents, world: Any, settings: Settings, steps: int) -> Any:
    """Return an agent that has taken that many steps in `world`, which is in the worker."""
    actions = agents.harness.actions_in_new_order(world)
    agent = agents.build(actions, settings._asdict())
    agents.harness.train(agent, world, steps)
    return agent


def legal_choice(action: Any, legal: Sequence[str]) -> str:
    """Return the judge's own copy of the action that the agent chose."""
    for candidate in legal:
        if same(action, candidate):
            return candidate
    raise Failure(expected=f"the agent chooses one of {list(legal)}", actual=show(action))


def expect_best_path(agents: ClassicAgents, rows: list[list[Any]], moves: int) -> None:
    """Train without noise, then follow the largest Q-values. The best exit is `moves` away."""
    world, settings = Gridworld(rows), Settings(alpha=0.5, gamma=0.9, epsilon=0.8)
    world.setNoise(0)
    agent = trained(agents, agents.harness.gridworld(rows), settings, GRIDWORLD_STEPS)
    legal = {state: world.getPossibleActions(state) for state in world.getStates()}
    table = Learner(agents, agent, legal, settings).table()
    prize = max(cell for row in rows for cell in row if not isinstance(cell, str))
    state = world.getStartState()
    for moves_left in range(moves, -1, -1):
        row = table[state]
        action, expected = max(row, key=row.__getitem__), prize * settings.gamma**moves_left
        if abs(row[action] - expected) > 0.05 * expected or (action == "exit") != (moves_left == 0):
            raise Failure(
                f"With {settings}, your agent took {GRIDWORLD_STEPS} steps with no noise.",
                expected=f"a best Q-value near value iteration's {expected:.3f} in {state}",
                actual=f"{q_name(state, action)} = {row[action]:.3f}",
                grids=q_grids(world, table, state, action, expected),
            )
        state = world.getTransitionStatesAndProbs(state, str(action))[0][0]


def q_grids(world: Gridworld, table: Table, state: Any, action: Hashable, right: float) -> Grids:
    """Draw the agent's Q-values as they are, and with one of them put right."""

    def drawn(values: Table) -> list[list[str]]:
        columns, rows = range(world.grid.width), reversed(range(world.grid.height))
        return [[_cell(values.get((x, y), {})) for x in columns] for y in rows]

    return Grids(drawn(table | {state: table[state] | {action: right}}), drawn(table))


def _cell(row: Mapping[Hashable, float]) -> str:
    return "\n".join(f"{ARROWS[str(action)]} {value:.5g}" for action, value in row.items())


def expect_wins(
    agents: ClassicAgents, maze: list[str], games: int, rng: random.Random, extractor: str = ""
) -> None:
    """Let the agent train beside its own code, then score games that only the judge can change."""
    arguments = {"numTraining": games} | ({"extractor": extractor} if extractor else {})
    agent = agents.build(None, arguments)
    # As in the handout's commands, whole games are played after training too.
    agents.harness.train_at_pacman(agent, maze, games + 1)
    referee = Referee(*new_game(maze, rng), MAX_MOVES, legal_choice)
    endings = referee.play(agents.harness.PacmanGames(agent, maze, SCORED_GAMES), SCORED_GAMES)
    wins = sum(ending.state.isWin() for ending in endings)
    if wins < WINS_NEEDED:
        forgets = Cause(
            "no-do-action",
            "The agent never learns from its moves: its getAction must call doAction.",
        )
        raise Failure(
            f"Your agent trained for {games} games on this maze:\n" + "\n".join(maze),
            expected=f"at least {WINS_NEEDED} wins in the next {SCORED_GAMES} games",
            actual=f"{wins} wins",
            cause=forgets if agent.lastState is None else "",
        )
