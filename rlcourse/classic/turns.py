"""How a game of Pacman runs: whose turn it is, and what each agent is told."""

from collections.abc import Callable, Sequence
from typing import Any

MAX_MOVES = 10_000

# Called after each move with the agent's index, its action and the state that this led to.
MoveListener = Callable[[int, str, Any], object]


class Game:
    """One game. Pacman, agent 0, moves first and then each ghost, round after round.

    An agent needs only `getAction(state)`. If it has these methods, they are called too:

        registerInitialState(state)   once, before the first move
        observationFunction(state)    before each of its moves; returns the state to act on
        final(state)                  once, with the last state
    """

    def __init__(self, start: Any, agents: Sequence[Any]) -> None:
        if len(agents) != start.getNumAgents():
            raise ValueError(f"this game needs {start.getNumAgents()} agents, not {len(agents)}")
        self.state = start
        self.agents = agents

    def run(self, max_moves: int = MAX_MOVES, on_move: MoveListener | None = None) -> None:
        """Play until the game is won or lost, or Pacman has had `max_moves` turns."""
        self._announce("registerInitialState")
        self.state = self._take_turns(max_moves, on_move)
        self._announce("final")

    def _announce(self, hook: str) -> None:
        for agent in self.agents:
            if hasattr(agent, hook):
                getattr(agent, hook)(self.state)

    def _take_turns(self, max_moves: int, on_move: MoveListener | None) -> Any:
        turns = [
            (index, getattr(agent, "observationFunction", None), agent.getAction)
            for index, agent in enumerate(self.agents)
        ]
        state = self.state
        # Only whole rounds are played. In a game that is cut short, `final` therefore gets the
        # state that Pacman would have seen next, and a learner's last update is an ordinary one.
        for _ in range(max_moves):
            for index, observe, choose in turns:
                if state.isOver():
                    return state
                action = choose(observe(state) if observe else state)
                state = state.generateSuccessor(index, action)
                if on_move:
                    on_move(index, action, state)
        return state
