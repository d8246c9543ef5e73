"""A crowd of disks leaves a room, by the projected step in your crowdLab.py.

With no flags, this runs every study and writes its table and figure. With --scenario, it varies the
crowd size, radius and time step in that room. Any flag under "one evacuation" runs just one.
"""

import sys
from argparse import ArgumentTypeError, Namespace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from autograder.model.course import Course
from autograder.submission.source import read_source
from autograder.support.arguments import Parser, positive
from autograder.support.errors import UsageError
from autograder.support.parallel import add_scheduler
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.options import add_display_options, picture_file
from rlcourse.display.player import Display
from rlcourse.display.progress import track
from rlcourse.labs.cores import Cores, add_cores
from rlcourse.labs.crowd.experiment import STUDIES, plan, run_experiment
from rlcourse.labs.crowd.picture import crowd_scene
from rlcourse.labs.crowd.runs import (
    STUDENT_FILE,
    Runner,
    StudentFault,
    library_step,
    portable_step,
    student_step,
)
from rlcourse.labs.crowd.scenario import HEADINGS, Scenario, load_scenario
from rlcourse.labs.crowd.simulation import KINDS, Evacuation, ProjectedStep, RunSummary
from rlcourse.labs.options import add_study, lab_parser, watching
from rlcourse.labs.output import Output
from rlcourse.labs.storage import save_arrays

STEP_SECONDS = 0.06
MAX_RUNS = 10_000
SOLVER_FAILED = 1

# For each flag that changes the scenario: the key that it sets, its type and its meaning.
CHANGES: dict[str, tuple[str, type, str]] = {
    "--agents": ("agents", int, "how many agents, in random places (default: 100)"),
    "--radius": ("radius", float, "the agents' radius (default: 0.02)"),
    "--exit-radius": ("exit.radius", float, "the exit's radius (default: 0.1)"),
    "--heading": ("heading", str, f"{' or '.join(HEADINGS)} (default: straight)"),
    "--pushers": ("pushers.count", int, "how many of the agents push ahead"),
    "--blockers": ("blockers.count", int, "how many of the agents stop in front of the exit"),
    "--dt": ("dt", float, "the time step (default: half the radius)"),
    "--time-limit": ("time_limit", float, "when the run times out (default: 10)"),
}

RECORDING = "crowd run"
MAX_RECORDED = 50_000_000  # steps times agents


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    changes = {flag: vars(options)[flag] for flag in CHANGES if vars(options)[flag] is not None}
    is_single = changes or watching(options)
    if is_single and (options.study or options.runs or options.scheduler):
        raise UsageError("--study, --runs and --scheduler do not go with one evacuation's flags")
    if (options.runs or 0) > MAX_RUNS:
        raise UsageError(f"--runs can be at most {MAX_RUNS}")
    scenario = _changed(
        load_scenario(options.scenario) if options.scenario else Scenario(), changes
    )
    seeds = range(options.seed, options.seed + (options.runs or 6))
    code = StudentCode(course, options.code)
    try:
        with code.errors_explained(watching(options)):
            runner = Runner(_step(options, code), seeds)
            if is_single:
                return _evacuate_once(options, scenario, runner, code)
            return _experiment(options, scenario, runner, code)
    except StudentFault as fault:
        sys.exit(str(fault))


def _parser() -> Parser:
    parser = lab_parser("crowd", __doc__)
    add = parser.add_argument
    add("--scenario", metavar="NAME|PATH", help="a TOML file, or one in layouts/crowd")
    add("--library", action="store_true", help="use the library's faster step, not your file")
    add_study(parser, STUDIES)
    add("--runs", type=positive, metavar="N", help="runs of each setting (default: 6)")
    add_cores(parser)
    add_scheduler(parser)

    parser.conflict_handler = "resolve"  # our --save, which also takes .npz, replaces the display's
    add_display_options(parser)
    add = parser.add_argument_group("one evacuation").add_argument
    add("--watch", action="store_true", help="show it as it runs")
    add("--save", type=_saved_file, metavar="FILE", help="positions to .npz, or a .png or .gif")
    for flag, (_, kind, meaning) in CHANGES.items():
        add(flag, dest=flag, type=kind, metavar="WAY" if kind is str else "N", help=meaning)
    return parser


def _saved_file(text: str) -> Path:
    path = Path(text).expanduser()
    if path.suffix.lower() not in (".npz", ".png", ".gif"):
        raise ArgumentTypeError(f"{text} must end in .npz, .png or .gif")
    return path if path.suffix.lower() == ".npz" else picture_file(text)


def _changed(scenario: Scenario, changes: dict[str, Any]) -> Scenario:
    """Apply the flags, under the same limits as a file's values."""
    for flag, value in changes.items():
        fields = msgspec.to_builtins(scenario) | ({"starts": ()} if flag == "--agents" else {})
        table, _, key = CHANGES[flag][0].rpartition(".")
        (fields[table] if table else fields)[key] = value
        try:
            scenario = msgspec.convert(fields, Scenario)
        except msgspec.ValidationError as error:
            raise UsageError(f"{flag} {value}: {str(error).partition(' - at ')[0]}") from None
    return scenario


def _step(options: Namespace, code: StudentCode) -> ProjectedStep:
    if options.library:
        if options.code:
            raise UsageError("--library runs no student's file, so it does not go with --code")
        return library_step()
    path = code.find(STUDENT_FILE)
    step = student_step(code.load_path(path))
    return portable_step(read_source(path)) if options.scheduler else step


def _evacuate_once(
    options: Namespace, scenario: Scenario, runner: Runner, code: StudentCode
) -> int:
    evacuation = runner.start(scenario)
    record = options.save if options.save and options.save.suffix.lower() == ".npz" else None
    if record:
        options.save = None
    if not (options.watch or options.display):
        options.display = "none"
    with code.open_display(options, delay=STEP_SECONDS) as display:
        outcome = play(evacuation, display, record)
        if record:
            print(f"Saved {record}", file=sys.stderr)
        print(describe(outcome))
    return SOLVER_FAILED if outcome.status == "solver failed" else 0


def _experiment(options: Namespace, scenario: Scenario, runner: Runner, code: StudentCode) -> int:
    studies = plan({Path(options.scenario).stem: scenario} if options.scenario else {})
    if options.study:
        if options.study not in studies:
            raise UsageError(f"the {options.study} study has its own rooms; it takes no --scenario")
        studies = {options.study: studies[options.study]}
    runner.start(scenario).step()  # a faulty room or an unwritten function shows at once
    with Cores(options.jobs, code) as cores:
        run_experiment(studies, runner, options.scheduler or cores, Output(options.out))
    return 0


def play(evacuation: Evacuation, display: Display, record: Path | None = None) -> RunSummary:
    """Run to the end. A recording has the starting places, then a row for each step."""
    scenario = evacuation.scenario
    if record and scenario.max_steps * scenario.size > MAX_RECORDED:
        raise UsageError(
            f"{scenario.max_steps:,} steps of {scenario.size} agents are too many to record;"
            " lower --time-limit"
        )
    scene, rows = partial(crowd_scene, evacuation), []
    steps = takewhile(lambda _: evacuation.status is None, count())
    for _ in steps if display.watched else track(steps, "Evacuating"):
        if record:
            rows.append(evacuation.positions.copy())
        display.frame(scene)
        evacuation.step()
    outcome = evacuation.run()
    if record:
        arrays: dict[str, ArrayLike] = {
            "positions": np.array([*rows[: outcome.steps], evacuation.positions]),
            "dt": scenario.time_step,
            "radius": scenario.radius,
            "status": outcome.status,
            "exit_times": outcome.exit_times,
            "exit_pressure": outcome.exit_pressure,
            "behaviours": np.array(KINDS)[outcome.kinds],
            "scenario": msgspec.json.encode(scenario).decode(),
        }
        save_arrays(record, RECORDING, arrays)
    display.finish(scene)
    return outcome


def describe(outcome: RunSummary) -> str:
    size = len(outcome.exit_times)
    ending = (
        f"evacuated: {size} of {size} left in {outcome.steps} steps, at time {outcome.time:.4g}."
        if outcome.status == "evacuated"
        else f"{outcome.status} after {outcome.steps} steps, with {outcome.left_behind} of {size}"
        f" still inside: {outcome.reason}."
    )
    return (
        f"{ending}\nPeak pressure at the exit {outcome.exit_pressure.max(initial=0):.2f};"
        f" worst overlap {outcome.worst_overlap:.1g} radii."
    )
