"""The Gridworld scene: what the agent believes, its last update, and how its returns are going."""
# ruff: noqa: RUF001

from argparse import Namespace
from collections.abc import Sequence
from functools import cached_property
from math import isclose
from typing import TYPE_CHECKING, Any

from rlcourse.demos import inspection
from rlcourse.diagnosis.grid_values import GridValues
from rlcourse.display import readings
from rlcourse.display.charts import Curve
from rlcourse.display.controls import Control, Toggle
from rlcourse.display.gridworld_picture import Place, QValues, Values, gridworld_picture
from rlcourse.display.player import Display
from rlcourse.display.readings import format_number
from rlcourse.display.scene import Chart, Note, Panel, Scene
from rlcourse.worlds.gridworld import EXIT, Gridworld

if TYPE_CHECKING:  # a run loads only the checks that it needs
    from rlcourse.demos.live_checks.learner import UpdateCheck
    from rlcourse.demos.live_checks.planning import Planning
    from rlcourse.demos.live_checks.updates import SeenUpdate

MOST_BACKUPS = 60_000  # to spend on the values to compare with
NO_COMPARISON = f"No comparison: value iteration does not settle here in {MOST_BACKUPS:,} backups."
ENDLESS_TIES = (
    "That holds if ties are broken at random. With a discount of 1, a move that leads nowhere can"
    " tie for best, and a right agent may take it for ever."
)
_AS_GOOD = 0.01  # the share of the best return that a policy may fall short by
_EXACT = 1e-4  # values that settle are known no better than this
_DIRECTIONS = {"up": "north", "left": "west", "down": "south", "right": "east"}


def read_values(world: Gridworld, agent: Any) -> Values:
    return {state: inspection.value(agent, state) for state in world.getStates()[1:]}


def read_q_values(world: Gridworld, agent: Any) -> QValues:
    return {
        state: inspection.q_values(agent, state, world.getPossibleActions(state))
        for state in world.getStates()[1:]
    }


class LiveView:
    """Is told what happens in a run, and shows it. A random walk has no `agent`."""

    def __init__(
        self, display: Display, world: Gridworld, options: Namespace, title: str, learns: bool
    ) -> None:
        self.display, self.world, self.learns = display, world, learns
        self.title, self.discount = f"Gridworld: {title}", options.discount
        self.show_q_values = learns
        self.compare = options.compare
        self.steered = options.manual  # whether a person chooses the moves
        self.agent: Any = None
        self.check: UpdateCheck | None = None
        self.planning: Planning | None = None
        self.position: Any = None
        self.returns = Curve()
        self._options = options
        self._episode = self._steps = 0
        self._cut_short: dict[str, str] = {}
        self._step: tuple[Any, str, Any, float] | None = None
        self._tried: set[tuple[Place, str]] = set()

    def planned(self, planning: "Planning") -> None:
        """The planner has run more iterations. With -v, show the latest."""
        self.planning, self.agent = planning, planning.agent
        if self._options.valueSteps:
            # The first ones are slow enough to follow; a long run gathers speed.
            slow = 8 if planning.sweeps else 3 * len(self.world.getStates())
            self.display.frame(self.scene, beats=4 * slow / max(slow, planning.done))

    def before_step(self, episode: int, steps: int, state: Any) -> None:
        self._episode, self._steps, self.position = episode, steps, state
        # The first steps are slow enough to follow; a long run gathers speed.
        beats = 0 if self.steered else min(3 / (2 + episode), 30 / (steps + 1))
        self.display.frame(self.scene, beats)

    def steer(self, legal: Sequence[str]) -> str | None:
        """Wait for the viewer's move; None if they leave."""
        arrow = self.display.wait_for_arrow(self.scene)
        return arrow and (EXIT if EXIT in legal else _DIRECTIONS[arrow])

    def after_step(self, state: Any, action: str, next_state: Any, reward: float) -> None:
        self._step, self.position = (state, action, next_state, reward), next_state
        self._tried.add((state, action))

    def after_episode(self, earned: float, cut_short: int, max_steps: int) -> None:
        self._steps += 1
        self.returns.add(earned)
        if cut_short:
            self._cut_short = {f"Cut short at {max_steps:,} steps": f"{cut_short:,}"}

    def finish(self, judged: bool) -> None:
        tally = self.check or self.planning
        if tally and judged:
            tally.conclude(self.policy_against_the_best)
        self.display.finish(self.scene)

    def scene(self) -> Scene:
        panels: list[Panel] = []
        outlined: tuple[Any, str | None] | None = None
        if self.check and self.check.running:
            panels.append(Note("Last update", _update_note(self.check.latest)))
        if self.learns and self._step:
            outlined = self._step[:2]
        if self.position is not None:
            panels.append(self._returns_chart())
        elif self.planning and self.agent:
            panels.append(Note("Last iteration", _iteration_note(self.planning)))
            if self.planning.latest and self.planning.latest.backup.outcomes:
                outlined = self.planning.latest.backup.state, None
        if self.agent is None:
            picture = gridworld_picture(self.world, self.position, axes=True)
            return Scene(self.title, [picture], panels, self._stats(), self._caption())

        stats = self._stats()
        controls: list[Control] = [Toggle("Q-values", self.show_q_values, self._set_q_values, "v")]
        agents = {"Q-values" if self.show_q_values else "Values": self.agent}
        if self.learns:
            label = "Compare with value iteration"
            controls.append(Toggle(label, self.compare, self._set_compare, "c"))
        if self.compare and self._optimal:
            agents = {"Learned": self.agent, "Value iteration": self._optimal}
            learned = read_values(self.world, self.agent)
            gap = max(abs(v - self._optimal.getValue(state)) for state, v in learned.items())
            stats["Largest gap in V"] = format_number(gap)
        pictures = [
            gridworld_picture(
                self.world,
                self.position if agent is self.agent else None,
                read_q_values(self.world, agent),
                None if self.show_q_values else read_values(self.world, agent),
                outlined if agent is self.agent else None,
                title,
                axes=True,
            )
            for title, agent in agents.items()
        ]
        tally = self.check or self.planning
        verdict = tally.verdict() if tally else None
        return Scene(self.title, pictures, panels, stats, self._caption(), controls, verdict)

    def policy_against_the_best(self) -> list[str]:
        """Say what the arrows earn from the start, what the best policy does, and why not alike."""
        if self._optimal is None:
            return [NO_COMPARISON]
        q_values, start = read_q_values(self.world, self.agent), self.world.getStartState()
        policy = {place: readings.best_actions(qs) or list(qs) for place, qs in q_values.items()}
        followed, best = self._settled(policy), self._optimal.getValue(start)
        earned = followed.getValue(start) if followed else None
        earns = "may loop" if earned is None else f"earn {_rounded(earned)} on average"
        if earned is not None and isclose(earned, best, rel_tol=_AS_GOOD, abs_tol=_EXACT):
            lines = [f"From the start, the arrows {earns}, like the best policy."]
            has_ties = any(len(actions) > 1 for actions in policy.values())
            return [*lines, ENDLESS_TIES] if has_ties and self.discount == 1 else lines
        worse = 0
        for place, actions in policy.items():
            exact = self._optimal.q_values(place)
            worse += any(max(exact.values()) - exact[action] > _EXACT for action in actions)
        gap = (
            f"From the start, the arrows {earns}. The best policy earns {_rounded(best)},"
            f" and chooses otherwise in {worse} of the {len(policy)} cells."
        )
        return [gap, f"Right code can differ like this. {' '.join(self._reasons(q_values))}"]

    def _reasons(self, q_values: QValues) -> list[str]:
        if not self.learns:
            return ["The values have not settled yet: try more iterations (-i)."]
        reasons = []
        if untried := sum(map(len, q_values.values())) - len(self._tried):
            reasons.append(
                f"You never tried {untried} of the moves: raise -k, and steer into them."
                if self.steered
                else f"It never tried {untried} of the moves: raise -k, or -e to explore."
            )
        if self.world.noise and self.agent.alpha >= 0.1:
            reasons.append(
                f"Moves slip, and with a constant alpha of {self.agent.alpha:g} a Q-value follows"
                " the luck of its last few tries: lower -l, and raise -k."
            )
        return reasons or ["Values spread back one step at each visit: raise -k."]

    def _stats(self) -> dict[str, str]:
        stats = {}
        if self.planning:
            stats["Sweeps" if self.planning.sweeps else "Iterations"] = f"{self.planning.done:,}"
        if self._episode:
            stats["Episode"] = f"{self._episode} of {self._options.episodes}"
            stats["Step"] = str(self._steps)
        return stats | self._cut_short

    def _caption(self) -> str:
        caption = "" if self.position is None else f"Starting in {self.position}"
        if self._step:
            state, action, next_state, reward = self._step
            if self.world.isTerminal(next_state):
                caption = f"Took the exit at {state}, reward {reward:g}"
            else:
                caption = f"Chose {action} in {state}, ended in {next_state}, reward {reward:g}"
        if self.compare and not self._optimal:
            return f"{caption}\n{NO_COMPARISON}"
        return caption

    def _returns_chart(self) -> Chart:
        start = self.world.getStartState()
        levels = {"optimal on average": self._optimal.getValue(start)} if self._optimal else {}
        return Chart("Return per episode", self.returns.series(), "episode", levels)

    @cached_property
    def _optimal(self) -> GridValues | None:
        return self._settled(None)

    def _settled(self, policy: dict[Place, list[str]] | None) -> GridValues | None:
        """Return a policy's values, or the best one's; None if that takes long, or for ever."""
        world = self.world
        solver = GridValues(world.grid, world.noise, world.livingReward, self.discount)
        return solver if solver.settle(MOST_BACKUPS // len(solver.values), policy) else None

    def _set_q_values(self, on: bool) -> None:
        self.show_q_values = on

    def _set_compare(self, on: bool) -> None:
        self.compare = on


def _update_note(seen: "SeenUpdate | None") -> str:
    rule = "← Q + α·(r + γ·V(s′) − Q)"
    if seen is None:
        return f"Q(s, a)\n{rule}\n\nThere has been no update yet."
    update, old = seen.update, _term(seen.update.old)
    return (
        f"{seen.q_name(update.action)}\n{rule}\n"
        f"= {old} + {update.alpha:g}·"
        f"({update.reward:g} + {update.gamma:g}·{_term(update.future)} − {old})\n"
        + _result(update.new, seen.actual)
    )


def _iteration_note(planning: "Planning") -> str:
    if planning.unseen:
        return "This is a new run of your agent, which took other steps than the one before."
    if planning.latest is None:
        return "No value changed." if planning.done else "None has been run yet."
    backup, actual = planning.latest
    if not backup.outcomes:
        return "It was the turn of the terminal state, which has nothing to back up."
    if planning.method is None:
        return f"Largest change: {backup.state}\nfrom {_term(backup.old)} to {_term(actual)}"
    action = max(backup.outcomes, key=backup.q)
    terms = [
        f"{chance:.3g}·({reward:g} + {backup.discount:g}·{_term(value)})"
        for _, chance, reward, value in backup.outcomes[action]
        if chance
    ]
    which = "Backed up every cell.\nLargest change:" if planning.sweeps else "Backed up"
    return (
        f"{which} {backup.state}, best by {action}\nV ← Σ T·(r + γ·V(s′))\n= "
        + "\n+ ".join(terms)
        + f"\n{_result(backup.value, actual)}"
    )


def _result(due: float, actual: float) -> str:
    """End a sum with what it comes to, whatever the agent has made of it."""
    result = f"= {format_number(due, 3)}"
    if format_number(actual, 3) == format_number(due, 3) or isclose(actual, due, rel_tol=1e-5):
        return result
    return f"{result}, but your agent has {actual:.4g}"


def _rounded(number: float) -> str:
    return f"{round(number, 4) + 0.0:.3g}"


def _term(number: float) -> str:
    text = format_number(number, 3)
    return f"({text})" if number < 0 else text
