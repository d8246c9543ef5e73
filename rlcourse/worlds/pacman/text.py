"""A state as text, in the symbols of a layout file. A scared ghost is a small g."""

from rlcourse.classic.snapshots import GameStateData
from rlcourse.classic.util import nearestPoint


def draw(data: GameStateData) -> str:
    """Return the board, with the score below it."""
    pacman, *ghosts = data.agentStates
    walls = data.layout.walls
    symbols = dict.fromkeys(walls.asList(), "%")
    symbols |= dict.fromkeys(data.food.asList(), ".")
    symbols |= dict.fromkeys(data.capsules, "o")
    symbols[nearestPoint(pacman.getPosition())] = "P"
    for ghost in ghosts:
        symbols[nearestPoint(ghost.getPosition())] = "g" if ghost.scaredTimer else "G"
    rows = [
        "".join(symbols.get((x, y), " ") for x in range(walls.width))
        for y in reversed(range(walls.height))
    ]
    return "\n".join([*rows, f"Score: {data.score:.0f}"])
