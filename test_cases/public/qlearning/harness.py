"""The part of the checks that runs beside your agent: it builds agents and trains them.

It knows no expected value. The judge, in another process, decides what is right.
"""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from types import ModuleType
from typing import Any

from rlcourse.classic import featureExtractors, util
from rlcourse.classic.environment import Environment
from rlcourse.worlds.crawler import CrawlingRobot, CrawlingRobotEnvironment
from rlcourse.worlds.gridworld import Gridworld, GridworldEnvironment
from rlcourse.worlds.pacman import GameState, Layout, RandomGhost, play

Agent = Any
Legal = dict[Hashable, Sequence[Hashable]]
Pair = tuple[Hashable, Hashable]

REST = "rest"
LIFT = 10_000.0
MAX_MOVES = 300


class Workshop:
    """Builds agents of one class, making up for small faults that have already cost points.

    pad_terminals   gives terminal states one action, REST, whose Q-value stays 0
    lift_values     raises all Q-values alike while the agent chooses, so that none is negative
    """

    def __init__(self, module: ModuleType, name: str, pad_terminals: bool, lift_values: bool):
        self.module = module
        if not isinstance(getattr(module, name, None), type):
            raise LookupError(f"{module.__name__}.py has no class {name}")
        self.agent_class = getattr(module, name)
        self.pad_terminals, self.lift_values = pad_terminals, lift_values

    def pin_q_values(self, values: dict[Pair, float]) -> None:
        """From now on, build a subclass whose getQValue gives these values."""

        class Pinned(self.agent_class):
            pinned_value_was_read = False

            def getQValue(self, state: Hashable, action: Hashable) -> float:
                self.pinned_value_was_read = True
                return values.get((state, action), 0.0)

        self.agent_class = Pinned

    def script_features(self, legal: Legal, features: dict[Pair, dict[Hashable, float]]) -> str:
        """Offer an extractor with these features, and one of its own for any other pair."""

        class ScriptedExtractor(featureExtractors.FeatureExtractor):
            def getFeatures(self, state: Hashable, action: Hashable) -> util.Counter:
                if action != REST and action not in legal[state]:
                    raise ValueError(f"{action!r} is not legal in {state!r}, so it has no features")
                return util.Counter(features.get((state, action), {(state, action): 1.0}))

        self.module.ScriptedExtractor = featureExtractors.ScriptedExtractor = ScriptedExtractor
        return ScriptedExtractor.__name__

    def scripted(self, legal: Legal, settings: dict[str, Any]) -> Agent:
        """Build an agent for a made-up world, in which `legal` lists each state's actions."""
        return self.build(lambda state: legal[state][:], settings)

    def for_pacman(self, settings: dict[str, Any]) -> Agent:
        return self.build(GameState.getLegalActions if self.pad_terminals else None, settings)

    def for_gridworld(self, rows: list[list[Any]], settings: dict[str, Any]) -> Agent:
        return self.build(Gridworld(rows).getPossibleActions, settings)

    def for_crawler(self, settings: dict[str, Any]) -> Agent:
        return self.build(CrawlingRobotEnvironment(CrawlingRobot()).getPossibleActions, settings)

    def build(self, actions: Callable[[Any], Any] | None, settings: dict[str, Any]) -> Agent:
        if self.pad_terminals:
            _give_rest_no_features(featureExtractors.SimpleExtractor)
            settings["actionFn"] = lambda state: actions(state) or [REST]
        elif actions:
            settings["actionFn"] = actions
        agent = self.agent_class(**settings)
        if self.lift_values:
            for name in ("getAction", "getPolicy", "computeActionFromQValues"):
                if hasattr(agent, name):
                    setattr(agent, name, _with_lifted_values(agent, getattr(agent, name)))
        return agent


def _give_rest_no_features(extractor: type) -> None:
    original = extractor.getFeatures
    extractor.getFeatures = lambda self, state, action: (
        util.Counter() if action == REST else original(self, state, action)
    )


def _with_lifted_values(agent: Agent, choose: Callable[[Any], Any]) -> Callable[[Any], Any]:
    true_value = agent.getQValue

    def lifted(state: Hashable) -> Any:
        before = agent.getQValue
        agent.getQValue = lambda state, action: true_value(state, action) + LIFT
        try:
            return choose(state)
        finally:
            agent.getQValue = before

    return lifted


def update(agent: Agent, *transition: Any) -> None:
    agent.update(*transition)


def q_values(agent: Agent, pairs: list[Pair]) -> list[Any]:
    return [agent.getQValue(state, action) for state, action in pairs]


def answers(agent: Agent, method: str, state: Hashable, times: int) -> list[Any]:
    return [getattr(agent, method)(state) for _ in range(times)]


def count_choices(
    agent: Agent, method: str, state: Hashable, actions: list[Hashable], pairs: int
) -> list[list[int]]:
    """Ask twice in a row, `pairs` times. Entry [i][j] counts action i followed by action j."""
    choose = getattr(agent, method)
    seen = Counter((choose(state), choose(state)) for _ in range(pairs))
    for action in (action for pair in seen for action in pair):
        _require_legal(method, action, actions)
    return [[seen[first, second] for second in actions] for first in actions]


def train_in_gridworld(agent: Agent, rows: list[list[Any]], steps: int) -> None:
    world = Gridworld(rows)
    world.setNoise(0)
    _train(agent, GridworldEnvironment(world), steps)


def train_crawler(agent: Agent, steps: int) -> None:
    _train(agent, CrawlingRobotEnvironment(CrawlingRobot()), steps)


def _train(agent: Agent, world: Environment, steps: int) -> None:
    agent.startEpisode()
    for _ in range(steps):
        if not world.getPossibleActions(world.getCurrentState()):
            world.reset()
            agent.startEpisode()
        state = world.getCurrentState()
        action = agent.getAction(state)
        _require_legal("getAction", action, world.getPossibleActions(state))
        agent.observeTransition(state, action, *world.doAction(action))


def _require_legal(method: str, action: Any, legal: Sequence[Hashable]) -> None:
    if action not in legal:
        raise ValueError(f"{method} returned {action!r}, but the legal actions are {legal}")


class PacmanTable:
    """Trains an agent, then follows the judge's games so as to show it each position."""

    def __init__(self, agent: Agent, maze: list[str]) -> None:
        self.agent = agent
        self.start = self.state = GameState.initial(Layout(maze))

    def train(self, games: int) -> None:
        rng = random.Random(random.getrandbits(64))
        ghosts = [RandomGhost(index, rng) for index in range(1, self.start.getNumAgents())]
        for _ in range(games):
            play(self.start, self.agent, ghosts, max_moves=MAX_MOVES)

    def move(self, new_game: bool, moves: list[tuple[int, str]]) -> Any:
        """Catch up with the judge's moves, and return the agent's best."""
        if new_game:
            self.state = self.start
        for mover, action in moves:
            self.state = self.state.generateSuccessor(mover, action)
        return self.agent.getPolicy(self.state)
