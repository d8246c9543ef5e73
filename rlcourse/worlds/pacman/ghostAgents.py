"""How the ghosts choose their moves."""

import random

from rlcourse.classic.game import Actions, Agent, Directions
from rlcourse.classic.util import Counter, manhattanDistance
from rlcourse.worlds.pacman.pieces import SCARED_SPEED
from rlcourse.worlds.pacman.state import GameState


class GhostAgent(Agent):
    """A ghost that draws each move from `getDistribution`, with `rng` or else `random`."""

    def __init__(self, index: int, rng: random.Random | None = None) -> None:
        super().__init__(index)
        self.rng = rng or random

    def getDistribution(self, state: GameState) -> Counter:
        """Return the probability of each legal action."""
        raise NotImplementedError(f"{type(self).__name__}.getDistribution")

    def getAction(self, state: GameState) -> str:
        chances = self.getDistribution(state)
        if not chances:
            return Directions.STOP
        actions: list[str] = list(chances)
        return self.rng.choices(actions, list(chances.values()))[0]


class RandomGhost(GhostAgent):
    """Takes any legal move, each as likely as the next."""

    def getDistribution(self, state: GameState) -> Counter:
        actions = state.getLegalActions(self.index)
        return Counter({action: 1 / len(actions) for action in actions})

    def getAction(self, state: GameState) -> str:
        actions = state.getLegalActions(self.index)
        if len(actions) == 1:  # a corridor, which is most of any maze
            return actions[0]
        return self.rng.choice(actions) if actions else Directions.STOP


class DirectionalGhost(GhostAgent):
    """Mostly heads for Pacman, or away from him when scared. Otherwise it moves at random."""

    def __init__(
        self,
        index: int,
        prob_attack: float = 0.8,
        prob_scaredFlee: float = 0.8,
        rng: random.Random | None = None,
    ) -> None:
        super().__init__(index, rng)
        self.prob_attack = prob_attack
        self.prob_scaredFlee = prob_scaredFlee

    def getDistribution(self, state: GameState) -> Counter:
        ghost, pacman = state.getGhostState(self.index), state.getPacmanPosition()
        scared = ghost.scaredTimer > 0
        distances = {}
        for action in state.getLegalActions(self.index):
            step = Actions.directionToVector(action, SCARED_SPEED if scared else 1)
            distances[action] = manhattanDistance(
                ghost.configuration.generateSuccessor(step).pos, pacman
            )

        wanted = (max if scared else min)(distances.values(), default=0)
        best = [action for action, distance in distances.items() if distance == wanted]
        resolve = self.prob_scaredFlee if scared else self.prob_attack
        chances = Counter({action: (1 - resolve) / len(distances) for action in distances})
        for action in best:
            chances[action] += resolve / len(best)
        return chances
