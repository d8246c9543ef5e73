"""The rules of Pacman, stated as plainly as possible, for the fast engine to be held to.

Nothing here is cached, packed into bits or shared with the engine.
"""

import math
from dataclasses import dataclass

from hypothesis import strategies

STEPS = {"West": (-1, 0), "Stop": (0, 0), "East": (1, 0), "North": (0, 1), "South": (0, -1)}
OPPOSITE = {"West": "East", "East": "West", "North": "South", "South": "North", "Stop": "Stop"}


def nearest(position):
    return tuple(math.floor(coordinate + 0.5) for coordinate in position)


def moved(position, action, speed=1):
    return position[0] + STEPS[action][0] * speed, position[1] + STEPS[action][1] * speed


@dataclass
class Mover:
    start: tuple
    position: tuple
    heading: str = "Stop"
    timer: int = 0


class PlainGame:
    """A game that changes in place."""

    def __init__(self, lines):
        def cells(symbol):
            rows = enumerate(reversed(lines))
            return {(x, y) for y, row in rows for x, found in enumerate(row) if found == symbol}

        self.area = len(lines) * len(lines[0])
        self.walls, self.food, self.capsules = cells("%"), cells("."), cells("o")
        self.agents = [Mover(cell, cell) for cell in [*cells("P"), *sorted(cells("G"))]]
        self.pacman, *self.ghosts = self.agents
        self.score = 0
        self.won = self.lost = False

    def legal_actions(self, index):
        agent = self.agents[index]
        if self.won or self.lost:
            return []
        if agent.position != nearest(agent.position):
            return [agent.heading]
        actions = [action for action in STEPS if moved(agent.position, action) not in self.walls]
        if agent is not self.pacman:
            for unwanted in ("Stop", OPPOSITE[agent.heading]):
                if unwanted in actions and len(actions) > 1:
                    actions.remove(unwanted)
        return actions

    def move(self, index, action):
        agent = self.agents[index]
        agent.position = moved(agent.position, action, 0.5 if agent.timer else 1)
        if action != "Stop":
            agent.heading = action
        if agent is self.pacman:
            self.score -= 1
            self.eat(agent.position)
            for ghost in self.ghosts:
                self.meet(ghost)
        else:
            if agent.timer == 1:
                agent.position = nearest(agent.position)
            agent.timer = max(agent.timer - 1, 0)
            self.meet(agent)

    def eat(self, cell):
        if cell in self.food:
            self.food.remove(cell)
            self.score += 10
            if not self.food:
                self.score += 500
                self.won = True
        if cell in self.capsules:
            self.capsules.remove(cell)
            for ghost in self.ghosts:
                ghost.timer = 40

    def meet(self, ghost):
        (x, y), (gx, gy) = self.pacman.position, ghost.position
        if abs(x - gx) + abs(y - gy) > 0.7:
            return
        if ghost.timer:
            self.score += 200
            ghost.position, ghost.heading, ghost.timer = ghost.start, "Stop", 0
        elif not self.won and not self.lost:
            self.score -= 500
            self.lost = True

    def neighbors(self, position):
        return {moved(nearest(position), action) for action in STEPS} - self.walls

    def food_distance(self, cell):
        reached = {cell}
        for distance in range(self.area):
            if reached & self.food:
                return distance
            reached = {near for place in reached for near in self.neighbors(place)}
        return None

    def simple_features(self, action):
        cell = moved(self.pacman.position, action)
        ghosts = sum(cell in self.neighbors(ghost.position) for ghost in self.ghosts)
        features = {"bias": 1, "#-of-ghosts-1-step-away": ghosts}
        if cell in self.food and not ghosts:
            features["eats-food"] = 1
        if (distance := self.food_distance(cell)) is not None:
            features["closest-food"] = distance / self.area
        return {name: value / 10 for name, value in features.items()}


@strategies.composite
def mazes(draw):
    """Small mazes of any shape, with shut-off rooms and plenty of capsules."""
    width, height = draw(strategies.integers(2, 8)), draw(strategies.integers(2, 6))
    rng = draw(strategies.randoms(use_true_random=True))
    cells = rng.choices("% .o", weights=(3, 3, 4, 1), k=width * height)
    agents = "P" + "G" * draw(strategies.integers(0, 3))
    for place, symbol in zip(rng.sample(range(len(cells)), len(agents)), agents, strict=True):
        cells[place] = symbol
    rows = ["".join(cells[start : start + width]) for start in range(0, len(cells), width)]
    return ["%" * (width + 2), *(f"%{row}%" for row in rows), "%" * (width + 2)]
