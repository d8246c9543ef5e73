"""Pacman on show: the board, the reasons for each move, and the learning curve."""

from argparse import Namespace
from contextlib import suppress
from math import isclose
from typing import Any

from rlcourse.classic.learningAgents import ValueEstimationAgent
from rlcourse.demos import inspection
from rlcourse.demos.live_checks.learner import UpdateCheck
from rlcourse.demos.pacman.agents import DEEP_Q_AGENT, KeyboardAgent
from rlcourse.demos.pacman.games import GameResult, PlayerLeft, View
from rlcourse.display.charts import Curve
from rlcourse.display.pacman_picture import pacman_picture
from rlcourse.display.player import Display
from rlcourse.display.readings import format_number
from rlcourse.display.scene import Chart, Note, Panel, Scene, Table, Verdict
from rlcourse.worlds.pacman import GameState

ACTIONS = ("North", "South", "East", "West", "Stop")
MOST_FEATURES = 8

_DIRECTIONS = {"up": "North", "down": "South", "left": "West", "right": "East"}
_KEYBOARD_BEATS = 1.6  # people need a little longer for a move
_ENDING_BEATS = 10


class PacmanView:
    """Set the attributes as the run goes on, and ask for the scene."""

    def __init__(self, title: str, agent: Any, state: GameState) -> None:
        self.title, self.agent, self.state = title, agent, state
        self.decision: tuple[GameState, str] | None = None
        self.progress: dict[str, str] = {}
        self.caption = ""
        self.training_scores = Curve()
        self.check: UpdateCheck | None = None
        self.crash: Verdict | None = None
        self.note: Note | None = None
        self._feature_names: dict[Any, None] = {}

    def scene(self) -> Scene:
        panels: list[Panel] = []
        if self.decision and _has_q_values(self.agent):
            panels.append(self._q_table(*self.decision))
            with suppress(inspection.Unreadable):
                panels.append(self._feature_table(*self.decision))
        if self.training_scores.count:
            panels.append(Chart("Score in training", self.training_scores.series(), "game"))
        if self.note:
            panels.append(self.note)
        stats = self.progress | {"Score": f"{self.state.getScore():.0f}"}
        picture = pacman_picture(self.state)
        verdict = self.crash or (self.check.verdict() if self.check else None)
        return Scene(self.title, [picture], panels, stats, self.caption, verdict=verdict)

    def _q_table(self, state: GameState, chosen: str) -> Table:
        values = inspection.q_values(self.agent, state, state.getLegalActions())
        rows = [(a, _decimals(values[a]) if a in values else "wall") for a in ACTIONS]
        title = "Q-values" if state is self.state else "Q-values of the last move"
        return Table(title, ("action", "Q"), rows, ACTIONS.index(chosen))

    def _feature_table(self, state: GameState, chosen: str) -> Table:
        """While there is room, features keep their rows from move to move, even when they are 0."""
        features = inspection.features(self.agent, state, chosen)
        self._feature_names |= dict.fromkeys(name for name in features if isinstance(name, str))
        names = list({**self._feature_names, **features})
        weights = self._weights(names, features, state, chosen)
        products = {name: (weights or {}).get(name, 0.0) * f for name, f in features.items()}
        if len(names) > MOST_FEATURES:
            names = sorted(features, key=lambda n: (-abs(products[n]), not features[n]))
        shown, others = names[:MOST_FEATURES], names[MOST_FEATURES:]

        rows = [[_label(name), format_number(features.get(name, 0.0), 4)] for name in shown]
        if weights is None:
            title = f"Features of {chosen} (weights unknown)"
            return Table(title, ("feature", "value"), rows)
        for name, row in zip(shown, rows, strict=True):
            row += [_decimals(weights[name]), _decimals(products.get(name, 0.0))]
        if others:
            rest = sum(products[name] for name in others)
            rows.append([f"{len(others):,} more", "", "", _decimals(rest)])
        rows.append(["total", "", "", _decimals(sum(products.values()))])
        header = ("feature", "value", "weight", "product")
        return Table(f"Features of {chosen}", header, rows, marked=len(rows) - 1)

    def _weights(
        self, names: list[Any], features: dict[Any, float], state: GameState, action: str
    ) -> dict[Any, float] | None:
        """Return the weights only if they give the agent's own Q-value."""
        weights = inspection.stored_weights(self.agent, names)
        if weights is None:
            return None
        products = [weights[name] * value for name, value in features.items()]
        [q] = inspection.q_values(self.agent, state, [action]).values()
        slack = 1e-5 * max(map(abs, products), default=0.0)
        return weights if isclose(sum(products), q, abs_tol=slack) else None


def _has_q_values(agent: Any) -> bool:
    unwritten = ValueEstimationAgent.getQValue
    return getattr(type(agent), "getQValue", unwritten) is not unwritten


def _decimals(number: float) -> str:
    """Write large numbers as exactly as small ones, so that a column can be added up."""
    return f"{round(number, 3) + 0.0:.3f}" if abs(number) < 1e6 else f"{number:.3e}"


def _label(key: Any) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_label, key))})"
    return "this state" if isinstance(key, GameState) else str(key)[:40]


class LiveView(View):
    """`agent` is None in a replay. A GIF shows the last game."""

    def __init__(
        self,
        display: Display,
        options: Namespace,
        start: GameState,
        agent: Any,
        check: UpdateCheck | None,
    ) -> None:
        self._display, self._options = display, options
        self._by_hand = isinstance(agent, KeyboardAgent)
        if self._by_hand:
            agent.steer = self._steer
        name = "Replay" if agent is None else "You" if self._by_hand else type(agent).__name__
        self._view = PacmanView(f"Pacman: {name}", agent, start)
        self._view.check = check
        self._games = 1 if agent is None else options.numGames - options.numTraining
        self._game = self._wins = self._crashes = 0
        self._first_error = ""
        self._random_games = 0  # that a deep Q-learning agent has played before it learns
        self._started = False
        self.animated = display.watched

    def trained(self, result: GameResult) -> None:
        self._view.training_scores.add(result.state.getScore())
        self._view.state = result.state
        self._count_crash(result)
        if type(self._view.agent).__name__ == DEEP_Q_AGENT:
            self._view.note = self._random_start()
        self._display.glimpse(self._training_scene)

    def begin(self, state: GameState) -> None:
        if self._game == 0:
            self._display.hurrying = False  # Fast forward was meant for the training only
        self._game += 1
        self._started = False
        self._view.state, self._view.decision, self._view.caption = state, None, ""
        self._show_progress()

    def move(self, agent_index: int, action: str, state: GameState) -> None:
        if agent_index == 0 and not self._by_hand:
            # The board is still as Pacman saw it, so the Q-values are those that he chose by.
            self._view.decision = (self._view.state, action)
            self._view.caption = f"Pacman chooses {action}"
            self._display.frame(self._view.scene, film=self._game == self._games)
        self._view.state = state

    def end(self, result: GameResult) -> None:
        self._wins += result.won
        self._view.caption = result.verdict
        self._count_crash(result)
        self._show_progress()
        if self._game < self._games:
            self._display.frame(self._view.scene, _ENDING_BEATS, film=False)

    def finish(self) -> None:
        if self._view.check and not self._view.crash:
            self._view.check.conclude(self._how_it_played)
        self._display.finish(self._view.scene if self._game else self._training_scene)

    def _count_crash(self, result: GameResult) -> None:
        """With -c the run goes on, and the first error stays in view."""
        if result.error:
            self._crashes += 1
            self._first_error = self._first_error or result.error
            self._view.decision = None  # asking the agent for its Q-values may fail again
        if self._crashes:
            played = self._view.training_scores.count + self._game
            games = f"{self._crashes:,} of {played:,} games" if played > 1 else "The game"
            self._view.crash = Verdict(False, f"{games} ended in an error", self._first_error)

    def _random_start(self) -> Note:
        from rlcourse.worlds.pacman.deepQLearningAgents import RANDOM_STEPS  # it needs numpy

        moves, games = self._view.agent.steps, self._view.training_scores.count
        text = f"The first {RANDOM_STEPS:,} moves are random, to fill the replay memory. "
        if moves > RANDOM_STEPS:
            text += f"Your network began to learn in game {self._random_games + 1:,}."
        elif games < self._options.numTraining:
            self._random_games = games
            text += f"Your network learns only after them: {moves:,} are done."
        else:
            text += (
                f"Training ended after {moves:,}, before your network could learn. Train longer."
            )
        return Note("A random start", text)

    def _how_it_played(self) -> list[str]:
        """The best policy has far too many states to work out, so there are only the games."""
        if not self._game:
            return ["To see how its policy plays, make -n larger than -x."]
        games = f"{self._game:,} game{'s' * (self._game > 1)}"
        lines = [f"It won {self._wins:,} of {games}. The best policy is not known for Pacman."]
        if self._wins < self._game:
            limit = (
                "An agent with weights knows only what its features tell it (extractor=)"
                if inspection.is_approximate(self._view.agent)
                else "A table knows only the boards that it has met in training"
            )
            lines.append(f"Right code can lose. {limit}, and it may need more training (-x).")
        return lines

    def _steer(self) -> str | None:
        """Show the board, and return the direction that was pressed meanwhile, if any."""
        display, scene = self._display, self._view.scene
        self._view.caption = "Steer with the arrow keys, or W, A, S and D"
        if self._started:
            display.frame(scene, _KEYBOARD_BEATS, film=self._game == self._games)
            arrow = display.latest_arrow()
        else:
            if self._game > 1:
                display.latest_arrow()  # keys from the last game do not start this one
            arrow, self._started = display.wait_for_arrow(scene), True
        if not display.watched:
            raise PlayerLeft
        return arrow and _DIRECTIONS[arrow]

    def _training_scene(self) -> Scene:
        played, total = self._view.training_scores.count, self._options.numTraining
        self._view.progress = {"Training game": f"{played:,} of {total:,}"}
        self._view.caption = "How the latest training game ended" if played else ""
        return self._view.scene()

    def _show_progress(self) -> None:
        several = {"Game": f"{self._game} of {self._games}", "Wins": str(self._wins)}
        self._view.progress = several if self._games > 1 else {}
