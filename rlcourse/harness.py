"""The part of the checks that runs beside your agent: it builds agents and trains them.

It knows no expected value. The judge, in another process, decides what is right.
"""

import random
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from itertools import count
from types import ModuleType
from typing import Any

from autograder.failures import Cause
from rlcourse.classic import featureExtractors, util
from rlcourse.classic.environment import Environment
from rlcourse.worlds.crawler import CrawlingRobot, CrawlingRobotEnvironment
from rlcourse.worlds.gridworld import Gridworld, GridworldEnvironment
from rlcourse.worlds.pacman import GameState, Layout, RandomGhost, play
from rlcourse.worlds.pacman.ghostAgents import GhostAgent

Agent = Any

REST = "rest"  # an action whose Q-value stays 0
ELSEWHERE = "elsewhere"  # a state of every made-up world, whose only action is REST
LIFT = 10_000.0
MAX_MOVES = 300
OTHER_NAMES = {"getValue": "computeValueFromQValues", "getPolicy": "computeActionFromQValues"}

_ATTEMPTS = count()


class NoFeatures(ValueError):
    likely_cause = Cause(
        "illegal-action-queried",
        "Features or a Q-value are asked for an action that is not legal, such as None.",
    )


def build(
    module: ModuleType,
    name: str,
    actions: Any,
    arguments: dict[str, Any],
    features: Mapping[Any, Any] | None,
    pad_terminals: bool,
    lift_values: bool,
    share_equal_values: bool,
    blind: bool,
) -> Agent:
    """Make an agent. rlcourse/checks/classic.py explains the parameters."""
    if not isinstance(getattr(module, name, None), type):
        raise LookupError(f"{module.__name__}.py has no class {name}")
    if isinstance(actions, dict):
        legal = {ELSEWHERE: [REST], **actions}
        actions = lambda state: legal[state][:]  # noqa: E731
    if features is not None:
        arguments["extractor"] = _offer_extractor(module, actions, features)
    if pad_terminals:
        arguments["actionFn"] = lambda state: actions(state) or [REST]
    elif actions:
        arguments["actionFn"] = actions
    agent = getattr(module, name)(**arguments)
    if lift_values:
        for method in ("getAction", "getPolicy", OTHER_NAMES["getPolicy"]):
            if hasattr(agent, method):
                setattr(agent, method, _with_lifted_values(agent, getattr(agent, method)))
    if share_equal_values:
        _share_equal_values(agent)
    if blind:
        _make_blind(agent)
    return agent


def _offer_extractor(module: ModuleType, actions: Any, features: Mapping[Any, Any]) -> str:
    """Offer an extractor with these features, and with one of its own for any other pair."""

    class ScriptedExtractor(featureExtractors.FeatureExtractor):
        def getFeatures(self, state: Hashable, action: Hashable) -> util.Counter:
            if action != REST and action not in actions(state):
                raise NoFeatures(f"{action!r} is not legal in {state!r}, so it has no features")
            return util.Counter(features.get((state, action), {(state, action): 1.0}))

    for home in (module, featureExtractors):
        setattr(home, ScriptedExtractor.__name__, ScriptedExtractor)
    return ScriptedExtractor.__name__


def _with_lifted_values(agent: Agent, choose: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def lifted(state: Hashable) -> Any:
        before = agent.getQValue
        agent.getQValue = lambda state, action: before(state, action) + LIFT
        try:
            return choose(state)
        finally:
            agent.getQValue = before

    return lifted


def _share_equal_values(agent: Agent) -> None:
    """Make getQValue return one object for equal values, so that `is` acts like `==`."""
    read = agent.getQValue
    known: dict[str, Any] = {}

    def getQValue(state: Hashable, action: Hashable) -> Any:
        value = read(state, action)
        return known.setdefault(repr(value), value)

    agent.getQValue = getQValue


def _make_blind(agent: Agent) -> None:
    """Replace the methods that value and choose actions by ones that know nothing."""

    def any_action(state: Hashable) -> Any:
        return random.choice(agent.getLegalActions(state) or [None])

    def getAction(state: Hashable) -> Any:
        agent.doAction(state, action := any_action(state))
        return action

    for method, blind in {"getValue": lambda state: 0.0, "getPolicy": any_action}.items():
        setattr(agent, method, blind)
        setattr(agent, OTHER_NAMES[method], blind)
    agent.getAction = getAction


def supply(agent: Agent, answers: dict[str, dict[Hashable, Any]]) -> None:
    """Replace methods by the judge's answers, which are given for each state."""
    for method, by_state in answers.items():
        for name in (method, OTHER_NAMES[method]):
            setattr(agent, name, lambda state, by_state=by_state: by_state[state])


def supply_q_values(agent: Agent, table: dict[Hashable, dict[Hashable, float]]) -> None:
    """Replace getQValue by this table, as a subclass might."""

    def getQValue(state: Hashable, action: Hashable) -> float:
        agent.supplied_q_was_read = True
        return table.get(state, {}).get(action, 0.0)

    agent.getQValue, agent.supplied_q_was_read = getQValue, False


def set_weights(agent: Agent, weights: dict[Hashable, float]) -> None:
    agent.getWeights().update(weights)


def _new_generator() -> random.Random:
    """Return a generator that makes each attempt differ, even if your code calls `random.seed`."""
    return random.Random(f"{random.getrandbits(64)}/{next(_ATTEMPTS)}")


def gridworld(rows: list[list[Any]]) -> Environment:
    world = Gridworld(rows)
    world.setNoise(0)
    return GridworldEnvironment(world)


def crawler() -> Environment:
    return CrawlingRobotEnvironment(CrawlingRobot())


def actions_in_new_order(world: Environment) -> Callable[[Hashable], Any]:
    """Return the world's `getPossibleActions`, with each state's actions in a new order."""
    rng = _new_generator()

    @cache
    def ordered(state: Hashable) -> Any:
        actions = world.getPossibleActions(state)
        return type(actions)(rng.sample(actions, len(actions)))  # type: ignore[call-arg]

    return lambda state: ordered(state)[:]


def train(agent: Agent, world: Environment, steps: int) -> None:
    agent.startEpisode()
    for _ in range(steps):
        state = world.getCurrentState()
        if not (legal := world.getPossibleActions(state)):
            world.reset()
            agent.startEpisode()
            state = world.getCurrentState()
            legal = world.getPossibleActions(state)
        if (action := agent.getAction(state)) not in legal:
            raise ValueError(f"getAction returned {action!r}, but the legal actions are {legal}")
        agent.observeTransition(state, action, *world.doAction(action))


def train_at_pacman(agent: Agent, maze: list[str], games: int) -> None:
    start, ghosts = new_game(maze, _new_generator())
    for _ in range(games):
        play(start, agent, ghosts, max_moves=MAX_MOVES)


def rewards_of_a_game(agent: Agent, maze: list[str]) -> tuple[list[Any], int, float]:
    """Play a game. Return the rewards that reached `update`, Pacman's moves, and the score."""
    rewards: list[Any] = []
    movers: list[int] = []
    update = agent.update

    def watched(state: Any, action: Any, nextState: Any, reward: Any) -> Any:
        rewards.append(reward)
        return update(state, action, nextState, reward)

    start, ghosts = new_game(maze, _new_generator())
    agent.update = watched
    end = play(start, agent, ghosts, MAX_MOVES, lambda mover, action, state: movers.append(mover))
    return rewards, movers.count(0), end.getScore()


def new_game(
    maze: list[str], rng: random.Random, kind: type[GhostAgent] = RandomGhost, most_ghosts: int = 4
) -> tuple[GameState, list[GhostAgent]]:
    """Return the first state of a game, and its ghosts, which draw their moves from `rng`."""
    start = GameState.initial(Layout(maze), most_ghosts)
    ghosts = [kind(index) for index in range(1, start.getNumAgents())]
    for ghost in ghosts:
        ghost.rng = rng
    return start, ghosts


class PacmanGames:
    """Follows the games that the judge scores, so as to show the agent each position."""

    def __init__(self, agent: Agent, maze: list[str], games: int, most_ghosts: int = 4) -> None:
        self.agent = agent
        self.states = [GameState.initial(Layout(maze), most_ghosts)] * games

    def next_moves(self, last_round: dict[int, list[str]]) -> dict[int, Any]:
        """Make the last round's moves in each game, and return the agent's next move there."""
        for game, moves in last_round.items():
            self.follow(game, moves)
        return {game: self.choose(self.states[game]) for game in last_round}

    def follow(self, game: int, moves: list[str]) -> None:
        """Make Pacman's move and then the ghosts'."""
        for mover, action in enumerate(moves):
            self.states[game] = self.states[game].generateSuccessor(mover, action)

    def choose(self, state: GameState) -> Any:
        return self.agent.getAction(state)
