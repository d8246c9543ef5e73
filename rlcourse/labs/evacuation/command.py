"""A crowd leaves a grid, by the rules in your evacuationLab.py.

With no flags, this runs three studies and writes their figures: obstacle density, moving doors,
and agents who push or block. --watch or --save plays one evacuation instead.
"""

from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from autograder.model.course import Course
from autograder.support.arguments import Parser, positive
from autograder.support.errors import UsageError
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.options import add_display_options
from rlcourse.labs.cores import Cores, add_cores
from rlcourse.labs.evacuation.picture import evacuation_scene
from rlcourse.labs.evacuation.rules import CheckedRules, Rules
from rlcourse.labs.evacuation.scenario import Scenario, load_scenario
from rlcourse.labs.evacuation.simulation import Evacuation, Status, describe
from rlcourse.labs.options import add_study, lab_parser, refuse_watching_a_study, watching

# Each study's own scenario, unless the user names one.
STUDIES = {"density": "room", "doors": "doors", "behaviour": "rush", "dqn": "offices"}
DEFAULT_STUDIES = ("density", "doors", "behaviour")
OVERRIDES = {
    "agents": "how many agents there are",
    "obstacles": "how many cells become obstacles, at random",
    "pushers": "how many of the agents push ahead",
    "blockers": "how many of the agents stand still beside the exit",
    "max_steps": "when a run times out",
}
STEP_SECONDS = 0.35


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    refuse_watching_a_study(options)
    if options.policy and options.study:
        raise UsageError("--policy scores a saved policy, so it does not go with --study")
    code = StudentCode(course, options.code)
    with code.errors_explained(watching(options)):
        rules = CheckedRules(code.load("evacuationLab.py"), options.field == "manhattan")
        if watching(options):
            _play_one(options, rules, code)
        else:
            with Cores(options.jobs, code) as cores:
                _experiment(options, rules, cores)
    return 0


def _parser() -> Parser:
    parser = lab_parser("evacuation", __doc__)
    add = parser.add_argument
    add_study(parser, STUDIES, "run only this study; dqn needs its extra")
    add("--runs", type=positive, default=300, metavar="N", help="for each point (default: 300)")
    add("--steps", type=positive, default=40_000, metavar="N", help="of DQN (default: 40000)")
    add("--policy", type=Path, metavar="FILE", help="score or watch a policy.npz from --study dqn")
    add("--watch", action="store_true", help="show one evacuation instead of the experiment")
    add_cores(parser)
    world = parser.add_argument_group("world")
    world.add_argument(
        "--scenario", metavar="NAME|PATH", help=f"{', '.join(STUDIES.values())} or a TOML file"
    )
    world.add_argument("--map", metavar="NAME|PATH", help="a .floor map; S marks a start")
    for name, meaning in OVERRIDES.items():
        world.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=meaning)
    world.add_argument(
        "--field",
        type=str.lower,
        choices=("search", "manhattan"),
        default="search",
        help="your distance_field (the default), or a distance that ignores walls",
    )
    add_display_options(parser)
    return parser


def _scenario(options: Namespace, default: str, varied: Iterable[str] = ()) -> Scenario:
    """Apply the flags. What a study varies is cleared in a default, so that any crowd fits."""
    changes = {name: value for name in OVERRIDES if (value := getattr(options, name)) is not None}
    if options.map and not options.scenario:
        return Scenario(map=options.map, **changes)
    if options.map:
        changes |= {"map": options.map, "plan": None}
    scenario = load_scenario(options.scenario or default)
    return scenario.changed(**dict.fromkeys(() if options.scenario else varied, 0) | changes)


def _play_one(options: Namespace, rules: Rules, code: StudentCode) -> None:
    scenario = _scenario(options, "offices" if options.policy else "room")
    policy = None
    if options.policy:
        from rlcourse.labs.evacuation.dqn import load_policy
        from rlcourse.labs.evacuation.env import shortened

        policy = load_policy(options.policy, scenario.floor)
        scenario = shortened(scenario, options.max_steps)
    run = Evacuation(scenario, rules, np.random.default_rng([options.seed, 0]))
    scene = partial(evacuation_scene, run)
    with code.open_display(options, delay=STEP_SECONDS) as display:
        while run.status is Status.RUNNING:
            display.frame(scene)
            run.step(policy.actions(run, list(run.positions)) if policy else None)
        display.finish(scene)
        print(describe(run))


def _experiment(options: Namespace, rules: Rules, cores: Cores) -> None:
    from rlcourse.labs.evacuation import study_behaviour, study_density, study_doors, study_learning
    from rlcourse.labs.evacuation.dqn import load_policy
    from rlcourse.labs.evacuation.env import shortened
    from rlcourse.labs.evacuation.trials import Trials
    from rlcourse.labs.output import Output

    names = ["dqn"] if options.policy else [options.study] if options.study else DEFAULT_STUDIES
    varied = ("obstacles", "pushers", "blockers")
    scenarios = {name: _scenario(options, STUDIES[name], varied) for name in names}
    studies: dict[str, Callable[[Scenario, Trials, Output], None]] = {
        "density": study_density.report,
        "doors": study_doors.report,
        "behaviour": study_behaviour.report,
        "dqn": partial(study_learning.report, steps=options.steps),
    }
    if "dqn" in scenarios:
        scenarios["dqn"] = shortened(scenarios["dqn"], options.max_steps)
    if options.policy:
        policy = load_policy(options.policy, scenarios["dqn"].floor)
        studies["dqn"] = partial(study_learning.report_policy, policy)
    trials, output = Trials(rules, options.runs, options.seed, cores), Output(options.out)
    for name, scenario in scenarios.items():
        studies[name](scenario, trials, output)
    print(output.summary())
