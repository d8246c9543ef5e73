"""A policy that DQN learns, against the greedy rule, on the same starts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rlcourse.display.progress import track
from rlcourse.labs.estimates import (
    Estimate,
    Line,
    cells,
    columns,
    estimates_plot,
    mean,
    percent,
    percentage,
)
from rlcourse.labs.evacuation.dqn import Policy, train
from rlcourse.labs.evacuation.env import EvacuationEnv
from rlcourse.labs.evacuation.scenario import Scenario
from rlcourse.labs.evacuation.simulation import Evacuation, Status
from rlcourse.labs.evacuation.trials import Trials
from rlcourse.labs.output import Output, Row, print_table
from rlcourse.labs.plots import Plot

CURVE_RUNS = 60
ALONE, SHARED = "one learner, the rest greedy", "everyone on the policy"


class Score(NamedTuple):
    """`time` is the learner's exit or the crowd's last, in the runs that have one."""

    finished: Estimate
    time: Estimate
    greedy_time: Estimate  # in those same runs
    delay: Estimate


def play(policy: Policy, run: Evacuation, learner: int | None = None) -> Evacuation:
    """Steer `learner` until it has left or, without one, everyone until the run ends."""
    while run.status is Status.RUNNING and learner not in run.exit_times:
        run.step(policy.actions(run, list(run.positions) if learner is None else [learner]))
    return run


def compare(
    policy: Policy, scenario: Scenario, trials: Trials, description: str = ""
) -> dict[str, Score]:
    """With a description, show the progress."""
    alone, shared = [], []
    numbers = range(trials.runs)
    for number in track(numbers, description) if description else numbers:
        start = partial(trials.start, scenario, number)
        greedy, learner = start().run(), number % scenario.crowd_size
        learned = play(policy, start(), learner)
        alone.append((learned.exit_times.get(learner), greedy.exit_times.get(learner)))
        shared.append((play(policy, start()).evacuation_time, greedy.evacuation_time))
    return {ALONE: _score(alone), SHARED: _score(shared)}


def report(scenario: Scenario, trials: Trials, output: Output, steps: int) -> None:
    env = EvacuationEnv(scenario, trials.rules, scenario.max_steps)
    policies = train(env, steps, trials.seed)
    policies[-1][1].save(output.path("policy.npz"))
    few = replace(trials, runs=min(trials.runs, CURVE_RUNS))
    curve = {step: compare(p, scenario, few) for step, p in track(policies, "Learning curve")}
    rows = [[step, *row] for step, scores in curve.items() for row in _rows(scores)]
    output.data("learning", ["steps", "setting", *columns(Score._fields)], rows)
    _draw(curve, scenario.max_steps, output)
    report_policy(policies[-1][1], scenario, trials, output)


def report_policy(policy: Policy, scenario: Scenario, trials: Trials, output: Output) -> None:
    scores = compare(policy, scenario, trials, "Scoring the policy")
    output.data("policy", ["setting", *columns(Score._fields)], _rows(scores))
    print_table(
        f"The learned policy against the greedy rule, on the same {trials.runs} starts",
        ["setting", f"out in {scenario.max_steps} steps", "exit step", "greedy's", "difference"],
        [[name, percent(score.finished.value), *score[1:]] for name, score in scores.items()],
    )


def _rows(scores: dict[str, Score]) -> list[Row]:
    return [[setting, *cells(*score)] for setting, score in scores.items()]


def _score(pairs: Sequence[tuple[int | None, int | None]]) -> Score:
    """Sum up (learned, greedy) times. A start that the greedy rule cannot leave is left out."""
    possible = [(learned, greedy) for learned, greedy in pairs if greedy is not None]
    both = [(learned, greedy) for learned, greedy in possible if learned is not None]
    return Score(
        percentage(len(both), len(possible)),
        mean(learned for learned, _ in both),
        mean(greedy for _, greedy in both),
        mean(learned - greedy for learned, greedy in both),
    )


def _draw(curve: dict[int, dict[str, Score]], limit: int, output: Output) -> None:
    def plot(field: str, title: str, y_label: str, greedy: float) -> Plot:
        lines = [
            Line(setting, list(curve), [getattr(s[setting], field) for s in curve.values()], colour)
            for setting, colour in ((ALONE, "blue"), (SHARED, "orange"))
        ]
        levels = {"the greedy rule": greedy}
        return estimates_plot(title, "steps of DQN training", lines, levels=levels, y_label=y_label)

    finishing = plot("finished", f"Out within {limit} steps", "percent of runs", 100)
    delays = plot("delay", "Delay, in the runs that finish", "steps after the greedy rule", 0)
    output.figure("learning", [finishing, delays], panel_size=(5.5, 4.8))
