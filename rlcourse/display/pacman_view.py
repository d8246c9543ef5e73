"""The Pacman scene: the board, the reasons for the next move, and the learning curve."""

from collections.abc import Mapping
from typing import Any

from rlcourse.classic.learningAgents import ValueEstimationAgent
from rlcourse.display import readings
from rlcourse.display.charts import Curve
from rlcourse.display.pacman_picture import pacman_picture
from rlcourse.display.scene import Chart, Panel, Scene, Table, format_number
from rlcourse.worlds.pacman import GameState

ACTIONS = ("North", "South", "East", "West", "Stop")
MOST_FEATURES = 8


class PacmanView:
    """Set the attributes as the run goes on, and ask for the scene."""

    def __init__(self, title: str, agent: Any, state: GameState) -> None:
        self.title, self.agent, self.state = title, agent, state
        self.decision: tuple[GameState, str] | None = None
        self.progress: dict[str, str] = {}
        self.caption = ""
        self.training_scores = Curve()
        self._feature_names: dict[str, None] = {}

    def scene(self) -> Scene:
        panels: list[Panel] = []
        if self.decision and _has_q_values(self.agent):
            panels.append(self._q_table(*self.decision))
            if hasattr(self.agent, "featExtractor"):
                panels.append(self._feature_table(*self.decision))
        if self.training_scores.count:
            panels.append(Chart("Score in training", self.training_scores.series(), "game"))
        stats = self.progress | {"Score": f"{self.state.getScore():.0f}"}
        return Scene(self.title, [pacman_picture(self.state)], panels, stats, self.caption)

    def _q_table(self, state: GameState, chosen: str) -> Table:
        values = readings.q_values(self.agent, state, state.getLegalActions())
        rows = [(a, format_number(values[a], 5) if a in values else "wall") for a in ACTIONS]
        return Table("Q-values", ("action", "Q"), rows, ACTIONS.index(chosen))

    def _feature_table(self, state: GameState, chosen: str) -> Table:
        """Features keep their rows from move to move, even while they are 0."""
        features = self.agent.featExtractor.getFeatures(state, chosen)
        named = (name for name in features if isinstance(name, str))
        self._feature_names |= dict.fromkeys(named)
        keys = [*(key for key in features if not isinstance(key, str)), *self._feature_names]
        weights = _weights(self.agent)
        rows = [
            (
                _label(key),
                format_number(features.get(key, 0.0), 4),
                "?" if weights is None else format_number(weights.get(key, 0.0)),
            )
            for key in keys[:MOST_FEATURES]
        ]
        if len(keys) > MOST_FEATURES:
            rows.append((f"and {len(keys) - MOST_FEATURES} more", "", ""))
        return Table(f"Features of {chosen}", ("feature", "value", "weight"), rows)


def _has_q_values(agent: Any) -> bool:
    unwritten = ValueEstimationAgent.getQValue
    return getattr(type(agent), "getQValue", unwritten) is not unwritten


def _weights(agent: Any) -> Mapping[Any, float] | None:
    """Students keep their weights under a name of their choice; these are the usual ones."""
    tables = [getattr(agent, name, None) for name in ("weights", "weight", "w")]
    return max((table for table in tables if isinstance(table, Mapping)), key=len, default=None)


def _label(key: Any) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_label, key))})"
    return "this state" if isinstance(key, GameState) else str(key)[:40]
