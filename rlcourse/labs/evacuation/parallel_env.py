"""The grid evacuation with every agent steered, in PettingZoo's parallel API."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from gymnasium.spaces import Space

from autograder.support.extras import import_extra
from rlcourse.labs.evacuation.env import STEP_REWARD, EvacuationEnv, Observation, observe
from rlcourse.labs.evacuation.rules import Rules
from rlcourse.labs.evacuation.scenario import Scenario

if TYPE_CHECKING:
    from pettingzoo import ParallelEnv
else:
    ParallelEnv = import_extra("pettingzoo", "multiagent").ParallelEnv

Infos = dict[str, dict[str, Any]]


class _WholeCrowd(EvacuationEnv):
    def marked(self) -> None:
        return None


class ParallelEvacuationEnv(ParallelEnv):  # type: ignore[misc]
    """Agents "agent_0", "agent_1"... each see, act and earn as in `EvacuationEnv`.

    All choose at once, and their moves are then made nearest first. So two who want one cell never
    share it, and two who want each other's cells both wait.
    """

    metadata = EvacuationEnv.metadata | {"name": "evacuation_v0"}

    def __init__(
        self,
        scenario: str | Scenario = "offices",
        rules: Rules | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._world = world = _WholeCrowd(scenario, rules, max_steps, render_mode)
        self._ids = {f"agent_{agent}": agent for agent in range(world.scenario.crowd_size)}
        self.render_mode = world.render_mode
        self.possible_agents = list(self._ids)
        self.agents: list[str] = []
        # Each agent has spaces of its own, so that seeding one leaves the others alone.
        self.observation_spaces = {name: deepcopy(world.observation_space) for name in self._ids}
        self.action_spaces = {name: deepcopy(world.action_space) for name in self._ids}

    def observation_space(self, agent: str) -> Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._world.reset(seed=seed)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(
        self, actions: dict[str, int]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if missing := [name for name in self.agents if name not in actions]:
            raise ValueError(f"{missing[0]} is still inside, and needs an action")
        self._world.steer({self._ids[name]: actions[name] for name in self.agents})
        terminated, truncated = {}, {}
        for name in self.agents:
            terminated[name], truncated[name] = self._world.ending(self._ids[name])
        observations, infos = self._observations(), self._infos()
        rewards = dict.fromkeys(self.agents, STEP_REWARD)
        self.agents = [name for name in self.agents if not (terminated[name] or truncated[name])]
        return observations, rewards, terminated, truncated, infos

    def render(self) -> Any:
        return self._world.render()

    def close(self) -> None:
        self._world.close()

    def _observations(self) -> dict[str, Observation]:
        views = observe(self._world.run, [self._ids[name] for name in self.agents])
        return {name: views[self._ids[name]] for name in self.agents}

    def _infos(self) -> Infos:
        return {name: self._world.info() for name in self.agents}
