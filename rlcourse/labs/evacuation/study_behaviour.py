"""Agents who push ahead or block the exit, against those who wait their turn."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from rlcourse.display.progress import track
from rlcourse.labs.estimates import Estimate, Line, cells, columns, estimates_plot, mean
from rlcourse.labs.evacuation.picture import ROLE_COLOURS
from rlcourse.labs.evacuation.scenario import Scenario
from rlcourse.labs.evacuation.simulation import Role
from rlcourse.labs.evacuation.trials import Trial, Trials, endings
from rlcourse.labs.output import Output, print_table

SHARES = {Role.PUSHER: (0, 0.1, 0.3, 0.5, 0.8, 1), Role.BLOCKER: (0, 0.1, 0.2, 0.4)}


class Mix(NamedTuple):
    """The runs in which `number` agents have `role`, and all others cooperate."""

    role: Role
    number: int
    last_exit: Estimate
    theirs: Estimate  # mean exit times
    others: Estimate
    endings: str


def measure(scenario: Scenario, role: Role, number: int, trials: Trials) -> Mix:
    pushers, blockers = (number, 0) if role is Role.PUSHER else (0, number)
    outcomes = trials.outcomes(scenario.changed(pushers=pushers, blockers=blockers))
    return Mix(
        role,
        number,
        mean(outcome.time for outcome in outcomes),
        mean(_mean_exit(outcome, role) for outcome in outcomes),
        mean(_mean_exit(outcome, Role.COOPERATIVE) for outcome in outcomes),
        endings(outcomes),
    )


def report(scenario: Scenario, trials: Trials, output: Output) -> None:
    cases = [
        (role, number)
        for role, shares in SHARES.items()
        for number in sorted({round(share * scenario.crowd_size) for share in shares})
    ]
    mixes = [measure(scenario, *case, trials) for case in track(cases, "Pushers and blockers")]
    print_table(
        f"Pushers and blockers among {scenario.crowd_size} agents, {trials.runs} runs each",
        ["agents", "last exit", "their mean exit", "the others'", "endings"],
        [[f"{mix.number} {mix.role.value}s", *mix[2:]] for mix in mixes],
    )
    output.data(
        "behaviour",
        ["role", "number", *columns(Mix._fields[2:5]), "endings"],
        [[mix.role.value, mix.number, *cells(*mix[2:5]), mix.endings] for mix in mixes],
    )
    _draw(mixes, scenario, output)


def _mean_exit(outcome: Trial, role: Role) -> float | None:
    times = [time for agent, time in outcome.exit_times.items() if outcome.roles[agent] is role]
    return fmean(times) if times and outcome.time is not None else None


def _draw(mixes: Sequence[Mix], scenario: Scenario, output: Output) -> None:
    titles = {
        Role.PUSHER: "Pushing ahead",
        Role.BLOCKER: f"Standing beside the exit for {scenario.blocks_for} steps",
    }
    plots = []
    for role, title in titles.items():
        own = [mix for mix in mixes if mix.role is role]
        xs, name = [mix.number for mix in own], f"{role.value}s"
        lines = [
            Line("last exit", xs, [mix.last_exit for mix in own], "ink"),
            Line(f"mean exit of {name}", xs, [mix.theirs for mix in own], ROLE_COLOURS[role]),
            Line("mean exit of cooperative agents", xs, [mix.others for mix in own], "blue"),
        ]
        x_label = f"{name} among {scenario.crowd_size} agents"
        plots.append(estimates_plot(title, x_label, lines, y_label="step", x_ticks=xs))
    output.figure("behaviour", plots, panel_size=(5.5, 4.8))
