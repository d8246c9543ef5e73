"""The Gridworld scene: what the agent believes, its last update, and how its returns are going."""
# ruff: noqa: RUF001

from functools import cached_property
from math import isclose
from typing import Any, NamedTuple

from rlcourse.display import readings
from rlcourse.display.charts import Curve
from rlcourse.display.controls import Control, Toggle
from rlcourse.display.gridworld_picture import Place, QValues, Values, gridworld_picture
from rlcourse.display.scene import Chart, Note, Panel, Scene, format_number
from rlcourse.solvers.grid_values import GridValues
from rlcourse.worlds.gridworld import Gridworld

_MOST_BACKUPS = 60_000  # to spend on the values to compare with
_SETTLED = 1e-5


class Transition(NamedTuple):
    state: Any
    action: str
    next_state: Any
    reward: float


def read_values(world: Gridworld, agent: Any) -> Values:
    return {state: readings.value(agent, state) for state in world.getStates()[1:]}


def read_q_values(world: Gridworld, agent: Any) -> QValues:
    return {
        state: readings.q_values(agent, state, world.getPossibleActions(state))
        for state in world.getStates()[1:]
    }


class GridworldView:
    """Is told what happens, and makes a scene of it on demand. A random walk has no `agent`."""

    def __init__(
        self, world: Gridworld, agent: Any, discount: float, title: str, learns: bool, compare: bool
    ) -> None:
        self.world, self.agent, self.discount, self.title = world, agent, discount, title
        self.learns = learns
        self.show_q_values = learns
        self.compare = compare
        self.position: Any = None
        self.stats: dict[str, str] = {}
        self.returns = Curve()
        self._step: Transition | None = None
        self._before_update = (0.0, 0.0)
        self._sweep_note = "Every value starts at 0."

    def note_step(self, step: Transition) -> None:
        """Call this before the agent learns from the step."""
        self._step, self.position = step, step.next_state
        if self.learns:
            onward = self._q_values(step.next_state).values()
            self._before_update = self._q_values(step.state)[step.action], max(onward, default=0.0)

    def note_sweep(self, agent: Any, old: Values) -> None:
        """Spell out the largest change that a sweep of value iteration made to the old values."""
        self.agent = agent
        new = read_values(self.world, agent)
        state = max(new, key=lambda state: abs(new[state] - old[state]))

        def outcomes(action: str) -> list[tuple[float, float, float]]:
            return [
                (chance, self.world.getReward(state, action, after), old.get(after, 0.0))
                for after, chance in self.world.getTransitionStatesAndProbs(state, action)
                if chance
            ]

        action = max(
            self.world.getPossibleActions(state),
            key=lambda action: sum(p * (r + self.discount * v) for p, r, v in outcomes(action)),
        )
        terms = [f"{p:.3g}·({r:g} + {self.discount:g}·{_term(v)})" for p, r, v in outcomes(action)]
        self._sweep_note = (
            f"Largest change: {state}, best by {action}\n"
            "V ← Σ T·(r + γ·V(s′))\n= " + "\n+ ".join(terms) + f"\n= {_term(new[state])}"
        )

    def scene(self) -> Scene:
        panels: list[Panel] = []
        if self.learns:
            panels.append(Note("Last update", self._update_note()))
        elif self.position is None and self.agent is not None:
            panels.append(Note("Last sweep", self._sweep_note))
        if self.position is not None:
            panels.append(self._returns_chart())
        if self.agent is None:
            picture = gridworld_picture(self.world, self.position)
            return Scene(self.title, [picture], panels, dict(self.stats), self._caption())

        stats = dict(self.stats)
        controls: list[Control] = [Toggle("Q-values", self.show_q_values, self._set_q_values, "v")]
        agents = {"Q-values" if self.show_q_values else "Values": self.agent}
        if self.learns and self._optimal:
            controls.append(
                Toggle("Compare with value iteration", self.compare, self._set_compare, "c")
            )
            if self.compare:
                agents = {"Learned": self.agent, "Value iteration": self._optimal}
                learned = read_values(self.world, self.agent)
                gap = max(abs(v - self._optimal.getValue(state)) for state, v in learned.items())
                stats["Largest gap in V"] = format_number(gap)
        updated: tuple[Place, str] | None = self._step[:2] if self._step and self.learns else None
        pictures = [
            gridworld_picture(
                self.world,
                self.position if agent is self.agent else None,
                read_q_values(self.world, agent),
                None if self.show_q_values else read_values(self.world, agent),
                updated if agent is self.agent else None,
                title,
            )
            for title, agent in agents.items()
        ]
        return Scene(self.title, pictures, panels, stats, self._caption(), controls)

    def _caption(self) -> str:
        if self._step is None:
            return "" if self.position is None else f"Starting in {self.position}"
        state, action, next_state, reward = self._step
        if self.world.isTerminal(next_state):
            return f"Took the exit at {state}, reward {reward:g}"
        return f"Chose {action} in {state}, ended in {next_state}, reward {reward:g}"

    def _update_note(self) -> str:
        rule = "← Q + α·(r + γ·V(s′) − Q)"
        if self._step is None:
            return f"Q(s, a)\n{rule}\nEvery Q-value starts at 0.\nNothing has been learned yet."
        state, action, _, reward = self._step
        (old, onward), alpha, gamma = self._before_update, self.agent.alpha, self.discount
        due = old + alpha * (reward + gamma * onward - old)
        got = self._q_values(state)[action]
        agrees = isclose(got, due, rel_tol=1e-5, abs_tol=1e-7)
        return (
            f"Q({state}, {action})\n{rule}\n"
            f"= {_term(old)} + {alpha:g}·"
            f"({reward:g} + {gamma:g}·{_term(onward)} − {_term(old)})\n"
            f"= {format_number(due, 3)}" + ("" if agrees else f", but your agent has {got:.4g}")
        )

    def _returns_chart(self) -> Chart:
        start = self.world.getStartState()
        levels = {"optimal on average": self._optimal.getValue(start)} if self._optimal else {}
        return Chart("Return per episode", self.returns.series(), "episode", levels)

    @cached_property
    def _optimal(self) -> GridValues | None:
        """Value iteration run until it settles; None if that would take long, or for ever."""
        world = self.world
        solver = GridValues(world.grid, world.noise, world.livingReward, self.discount)
        states = self.world.getStates()
        for _ in range(_MOST_BACKUPS // len(states)):
            old = solver.values
            solver.sweep()
            if all(abs(solver.values[state] - old[state]) < _SETTLED for state in states):
                return solver
        return None

    def _q_values(self, state: Any) -> dict[str, float]:
        return readings.q_values(self.agent, state, self.world.getPossibleActions(state))

    def _set_q_values(self, on: bool) -> None:
        self.show_q_values = on

    def _set_compare(self, on: bool) -> None:
        self.compare = on


def _term(number: float) -> str:
    text = format_number(number, 3)
    return f"({text})" if number < 0 else text
