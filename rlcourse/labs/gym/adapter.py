"""Lets an agent of the classic interface act and learn in a Gymnasium environment."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import gymnasium
from gymnasium import spaces
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

import rlcourse.envs  # noqa: F401  (registers the course's own environments)
from autograder.support.errors import UsageError
from rlcourse.classic.mdp import MarkovDecisionProcess, State

# Gymnasium marks the step that terminates; the classic interface marks the state after it.
TERMINAL = "TERMINAL_STATE"
MAX_STEPS = 1000  # for an environment with no time limit of its own


def make_env(name: str, max_steps: int | None = None) -> gymnasium.Env[Any, Any]:
    """Make an environment with a time limit. A name without a version means the newest."""
    try:
        if ":" not in name:
            namespace, base, version = parse_env_id(name)
            if version is None:
                name = get_env_id(namespace, base, find_highest_version(namespace, base))
        env = gymnasium.make(name, max_episode_steps=max_steps)
    except (gymnasium.error.Error, ImportError) as error:
        raise UsageError(f"cannot make {name}: {str(error).splitlines()[0]}") from None
    if env.spec is None or env.spec.max_episode_steps is None:
        env = gymnasium.wrappers.TimeLimit(env, MAX_STEPS)
    return env


class PublishedRules(MarkovDecisionProcess):
    """The rules of an environment that publishes them as the table `P`, as FrozenLake does."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        world: Any = env.unwrapped
        if not hasattr(world, "P"):
            raise UsageError(f"{_name(env)} publishes no transition table, so no agent can plan")
        self._table = world.P

    def getStates(self) -> list[State]:
        return [TERMINAL, *self._table]

    def getStartState(self) -> State:
        return next(iter(self._table))

    def getPossibleActions(self, state: State) -> list[int]:
        return [] if state == TERMINAL else list(self._table[state])

    def getTransitionStatesAndProbs(self, state: State, action: int) -> list[tuple[State, float]]:
        chances: dict[State, float] = {}
        for after, chance, _ in self._outcomes(state, action):
            chances[after] = chances.get(after, 0.0) + chance
        return list(chances.items())

    def getReward(self, state: State, action: int, nextState: State) -> float:
        """Outcomes that pay differently may end in the same state, so this is their mean."""
        ways = [(p, r) for after, p, r in self._outcomes(state, action) if after == nextState and p]
        return sum(p * r for p, r in ways) / sum(p for p, _ in ways) if ways else 0.0

    def isTerminal(self, state: State) -> bool:
        return bool(state == TERMINAL)

    def _outcomes(self, state: State, action: int) -> Iterator[tuple[State, float, float]]:
        for chance, after, reward, terminated in self._table.get(state, {}).get(action, ()):
            yield TERMINAL if terminated else int(after), float(chance), float(reward)


def planner_for(
    env: gymnasium.Env[Any, Any], planner_class: Any, discount: float, iterations: int
) -> Callable[..., Any]:
    """Return what an `Adapter` takes in place of a learner's class."""
    rules = PublishedRules(env)
    return lambda **settings: planner_class(rules, discount, iterations)


def _name(env: gymnasium.Env[Any, Any]) -> str:
    return env.spec.id if env.spec else type(env.unwrapped).__name__


class Adapter:
    """An environment, and an agent made for it.

        adapter = Adapter(gymnasium.make("FrozenLake-v1"), QLearningAgent, gamma=0.99)
        returns = [adapter.episode() for _ in range(1000)]

    A state is the observation as plain ints, in tuples if it has several. An action is an int.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        agent_class: Callable[..., Any],
        seed: int | None = None,
        **settings: float,
    ) -> None:
        self.env, self.name = env, _name(env)
        if not isinstance(choices := env.action_space, spaces.Discrete):
            raise self._not_discrete("actions", choices)
        self.actions = tuple(range(int(choices.start), int(choices.start + choices.n)))
        self._state_of = self._reader(env.observation_space)
        self.agent = agent_class(actionFn=self.legal_actions, **settings)
        env.reset(seed=seed)

    def legal_actions(self, state: Hashable) -> tuple[int, ...]:
        return () if state == TERMINAL else self.actions

    def choose(self, method: str, state: Hashable) -> int:
        """Return what `getAction` or `getPolicy` chooses, if it is an action."""
        action = getattr(self.agent, method)(state)
        if action not in self.actions:
            raise UsageError(
                f"your {method}({state}) returned {action!r}; the legal actions are {self.actions}"
            )
        return int(action)

    def episode(self, learning: bool = True) -> float:
        """Play an episode and return its sum of rewards. Without `learning`, follow the policy.

        After a truncated step the agent sees an ordinary state, so that it still counts its value.
        """
        state = self._state_of(self.env.reset()[0])
        if hasattr(self.agent, "startEpisode"):  # an agent that plans has no episodes
            self.agent.startEpisode()
        total, truncated = 0.0, False
        while state != TERMINAL and not truncated:
            action = self.choose("getAction" if learning else "getPolicy", state)
            observation, reward, terminated, truncated, _ = self.env.step(action)
            after = TERMINAL if terminated else self._state_of(observation)
            if learning:
                self.agent.observeTransition(state, action, after, float(reward))
            state, total = after, total + float(reward)
        return total

    def _reader(self, space: spaces.Space[Any]) -> Callable[[Any], Hashable]:
        """Return a function that turns an observation from `space` into a dictionary key."""
        if isinstance(space, spaces.Discrete):
            return int
        if isinstance(space, spaces.Tuple | spaces.Dict):
            parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
            readers: dict[Any, Any] = {key: self._reader(part) for key, part in parts}
            return lambda seen: tuple(read(seen[key]) for key, read in readers.items())
        if space.dtype is not None and space.dtype.kind in "biu":
            return lambda seen: tuple(seen.ravel().tolist())
        raise self._not_discrete("observations", space)

    def _not_discrete(self, what: str, space: spaces.Space[Any]) -> UsageError:
        return UsageError(
            f"the {what} of {self.name} are a {type(space).__name__} space; a Q-table needs"
            " Discrete actions, and observations that are whole numbers"
        )
