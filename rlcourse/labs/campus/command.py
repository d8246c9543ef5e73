"""Crossing a street with traffic lights, with the agent in your campusLab.py.

With no flags, this runs three studies and writes their figures: routes (cross now or later?),
rewards (jitter and hacking) and size (what more states cost). --watch or --save shows the
trained agent in a race instead.
"""

from argparse import Namespace
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from autograder.model.course import Course
from autograder.support.arguments import Parser, positive
from autograder.support.errors import UsageError
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.options import add_display_options
from rlcourse.labs.campus import study_rewards, study_routes, study_size
from rlcourse.labs.campus.race import Race
from rlcourse.labs.campus.run import REWARDS, Checkpoint, Run, Setting, complete
from rlcourse.labs.campus.trainers import FILE, StudentLab
from rlcourse.labs.cores import Batch, Cores, add_cores
from rlcourse.labs.options import add_study, lab_parser, refuse_watching_a_study, watching
from rlcourse.labs.output import Output, print_table
from rlcourse.worlds.campus import DEFAULT_MAP, load_campus

STUDIES = ("routes", "rewards", "size")
MAIN_EPISODES, STUDY_EPISODES = 150_000, 5000
MAX_EPISODES = 1_000_000_000
STEP_SECONDS = 0.2


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    refuse_watching_a_study(options)
    if options.study in ("rewards", "size") and (options.checkpoint or options.reward != "plain"):
        raise UsageError(f"--checkpoint and --reward are for routes, not for {options.study}")
    if (options.episodes or 0) > MAX_EPISODES:
        raise UsageError(f"a run can have at most {MAX_EPISODES:,} episodes")

    campus = load_campus(options.map)
    code = StudentCode(course, options.code)
    with code.errors_explained(watching(options)):
        source = code.find(FILE)
        setting = Setting(campus, StudentLab(code.load_path(source)), options.seed, options.fast)
        if watching(options):
            _race(options, setting, source, code)
        else:
            with Cores(options.jobs, code) as cores:
                _experiment(options, setting, source, cores)
    return 0


def _parser() -> Parser:
    parser = lab_parser("campus", __doc__)
    add = parser.add_argument
    add("--map", default=DEFAULT_MAP, metavar="NAME|PATH", help="a .campus file")
    add_study(parser, STUDIES)
    add(
        "--episodes",
        type=positive,
        metavar="N",
        help=f"of the main run (default: {MAIN_EPISODES}), or of each run in --study rewards"
        f" or size (default: {STUDY_EPISODES})",
    )
    add("--reward", type=str.lower, choices=REWARDS, default="plain", help="of the main run")
    add("--fast", action="store_true", help="use the compiled trainer in place of your agent")
    add("--checkpoint", type=Path, metavar="FILE", help="keep the main run there, and resume it")
    add("--watch", action="store_true", help="show training and a race instead of the experiment")
    add("--races", type=positive, default=4, metavar="N", help="to show (default: %(default)s)")
    add_cores(parser)
    add_display_options(parser)
    return parser


def _experiment(options: Namespace, setting: Setting, source: Path, cores: Cores) -> None:
    out = Output(options.out)
    episodes = (options.study and options.episodes) or STUDY_EPISODES
    rewards = study_rewards.jobs(setting, episodes) if options.study in (None, "rewards") else []
    size = study_size.jobs(setting, episodes) if options.study in (None, "size") else []
    # The other cores work on the later studies while this one makes the main run.
    later: Batch[Any] = cores.start([*rewards, *size])
    if options.study in (None, "routes"):
        run, after_block = _main_run(options, setting, source)
        study_routes.report(complete(run, "Training", after_block), out)
    outcomes = later.finish()
    if rewards:
        study_rewards.report(setting.campus, episodes, outcomes[: len(rewards)], out)
    if size:
        study_size.report(setting.campus, episodes, outcomes[len(rewards) :], out)
    print(out.summary())


def _race(options: Namespace, setting: Setting, source: Path, code: StudentCode) -> None:
    run, after_block = _main_run(options, setting, source)
    race = Race(run, options.seed)
    with code.open_display(options, delay=STEP_SECONDS) as display:
        race.train(display, after_block)
        race.play(display, options.races)
        display.finish(race.scene)
        print_table("Steps in each race", race.header, race.results)


def _main_run(options: Namespace, setting: Setting, source: Path) -> tuple[Run, Callable[[], None]]:
    """Return the run, resumed if it has a checkpoint, and what to call after each block."""
    run = setting.run(options.episodes or MAIN_EPISODES, setting.reward(options.reward))
    if options.checkpoint is None:
        return run, lambda: None
    identity = {
        "map": sha256(msgspec.json.encode(setting.campus.plan)).hexdigest(),
        "episodes": str(run.episodes),
        "seed": str(setting.seed),
        "reward": options.reward,
        "trainer": "with --fast" if setting.fast else "without --fast",
        "code": sha256(b"\n".join(source.read_bytes().splitlines())).hexdigest(),
    }
    checkpoint = Checkpoint(options.checkpoint, run, identity)
    if run.log:
        print(f"Resuming {checkpoint.path} after episode {run.log[-1].episode:,}.", flush=True)
    return run, checkpoint.save_if_due
