"""The whole experiment: run the plan, then write each study's table and figure."""

from collections.abc import Mapping, Sequence
from functools import partial

from rlcourse.labs.crowd import figures
from rlcourse.labs.crowd.plan import STUDIES, Setting
from rlcourse.labs.crowd.results import Measure, Result, by_series, tabulate
from rlcourse.labs.crowd.runs import Runner
from rlcourse.labs.estimates import Estimate
from rlcourse.labs.output import Output
from rlcourse.worlds.crowd.wishes import COOPERATIVE


def run_experiment(
    studies: Mapping[str, Sequence[Setting]], runner: Runner, output: Output
) -> None:
    scenarios = dict.fromkeys(each.scenario for study in studies.values() for each in study)
    answers = runner.outcomes(scenarios)
    done: dict[str, list[Result]] = {}
    for name, settings in studies.items():
        for series, x, scenario in settings:
            if isinstance(answer := answers[scenario], str):
                print(f"Left out ({series}, {STUDIES[name][2]} {x:g}): {answer}.")
            else:
                done.setdefault(name, []).append(Result(series, x, scenario, answer))
    for name, results in done.items():
        _report(name, results, runner, output)
    _write_runs(done, runner.seeds, output)
    print("Times are means of the runs that everyone left, with 95% intervals.")
    print(output.summary())


def _report(name: str, results: list[Result], runner: Runner, output: Output) -> None:
    title, series, x = STUDIES[name]
    path, extra = output.path(f"{name}.png"), dict[str, Measure]()
    if name == "size":
        figures.time_and_jams(path, results, x)
        figures.pressure(output.path("pressure.png"), results, runner.start)
    elif name == "radius":
        figures.time_and_jams(path, results, x)
    elif name == "timestep":
        extra["exit time error"] = drift = partial(_drift, by_series(results))
        figures.time_steps(path, results, drift)
    elif name == "routes":
        figures.routes(path, results, runner.start)
    elif name == "doors":
        figures.doors(path, results, runner.start)
    else:
        extra["cooperative exit time"] = partial(Result.exit_time, kind=COOPERATIVE)
        figures.behaviour(path, results, runner.start)
    tabulate(output, name, title, (series, x), results, extra)


def _drift(crowds: Mapping[str, list[Result]], result: Result) -> Estimate:
    return result.drift_from(finest=crowds[result.series][-1])


def _write_runs(done: Mapping[str, list[Result]], seeds: Sequence[int], output: Output) -> None:
    """Write a row for every run, and point out any that the solver failed."""
    fields = ("status", "steps", "time", "left_behind", "worst_overlap", "reason")
    runs = [
        ((name, result.series, result.x, seed), outcome)
        for name, results in done.items()
        for result in results
        for seed, outcome in zip(seeds, result.outcomes, strict=True)
    ]
    rows = [[*run, *(getattr(outcome, field) for field in fields)] for run, outcome in runs]
    output.data("runs", ["study", "series", "x", "seed", *fields], rows)
    if failed := [outcome.reason for _, outcome in runs if outcome.status == "solver failed"]:
        print(f"The solver failed in {len(failed)} of {len(runs)} runs. In the first, {failed[0]}.")
