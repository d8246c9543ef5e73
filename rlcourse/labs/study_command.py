"""The command of a lab whose experiment is a list of studies."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import NamedTuple

from msgspec.structs import replace

from autograder.model.course import Course
from autograder.support.arguments import positive
from rlcourse.demos.flags import add_option, add_switch, seed_everything
from rlcourse.demos.student_code import StudentCode
from rlcourse.display.controls import Button
from rlcourse.display.options import add_display_options
from rlcourse.display.player import Display
from rlcourse.display.scene import Scene
from rlcourse.labs.cores import Batch, Cores, add_cores
from rlcourse.labs.options import add_study, lab_parser, watching
from rlcourse.labs.output import Output
from rlcourse.labs.studies import Results, Round, Study, run_methods
from rlcourse.validation import defined

HEADER = ("method", "score", "yours", "expected", "margin", "in the band")
MOST_RUNS = 20_000  # every run's curves are kept in memory


class StudyLab(NamedTuple):
    name: str
    description: str | None
    studies: Sequence[Study]
    watch: Callable[[ModuleType, int, Display], None]  # takes the student's file and the seed
    watched: str  # what --watch shows
    delay: float
    needed: Sequence[str] = ()  # what the student's file must define, if no study checks that

    def main(self, argv: list[str], course: Course) -> int:
        options = self._parse(argv)
        watch = watching(options) and not options.live
        # The browser workspace has no matplotlib, with which files are painted.
        live = options.live or sys.platform == "emscripten"
        studies = [study for study in self.studies if options.study in (None, study.name)]
        code = StudentCode(course, options.code)
        with code.errors_explained(options if watch or live else None):
            lab = code.load(f"{self.name}Lab.py")
            for name in self.needed:
                defined(lab, name)
            if watch:
                seed_everything(options.seed)
                with code.open_display(options, delay=self.delay) as display:
                    self.watch(lab, options.seed, display)
                return 0
            with Cores(options.jobs, code) as cores:
                work = [(Results(study), _start(study, lab, options, cores)) for study in studies]
                if live:
                    with code.open_display(options, speed=None) as display:
                        _show_figures(work, options, display)
                else:
                    _write_figures(work, options)
        return 0

    def _parse(self, argv: list[str]) -> Namespace:
        parser = lab_parser(self.name, self.description)
        add_study(parser, [study.name for study in self.studies])
        add_option(parser, "--runs", "N", None, "how many runs each curve is the mean of", positive)
        add_switch(parser, "--live", "show the figures as they grow, instead of writing them")
        add_switch(parser, "--watch", f"show {self.watched}, instead of the figures")
        add_cores(parser)
        add_display_options(parser)
        options = parser.parse_args(argv)
        if (options.runs or 0) > MOST_RUNS:
            parser.error(f"--runs may be at most {MOST_RUNS}")
        return options


Work = Sequence[tuple[Results, Batch[Round]]]


def _start(study: Study, lab: ModuleType, options: Namespace, cores: Cores) -> Batch[Round]:
    run = partial(run_methods, study, lab, options.seed)
    return cores.start([partial(run, number) for number in range(options.runs or study.runs)])


def _write_figures(work: Work, options: Namespace) -> None:
    from rlcourse.display.files import save_png

    output = Output(options.out)
    for results, batch in work:
        for ended in batch.finish(results.study.title):
            results.add(ended)
        _report(results, output)
        save_png(results.scene(), output.path(f"{results.study.name}.png"), options.theme)
    print(output.summary())


def _show_figures(work: Work, options: Namespace, display: Display) -> None:
    """Show the study that is running, until the viewer picks one with its button."""
    output = Output(options.out)
    begun: list[Results] = []
    shown = -1

    def pick(index: int) -> None:
        nonlocal shown
        shown = index

    def scene() -> Scene:
        buttons = [
            Button(each.study.name.capitalize(), partial(pick, index), str(index + 1))
            for index, each in enumerate(begun)
        ]
        return replace(begun[shown].scene(), controls=buttons)

    for results, batch in work:
        begun.append(results)
        for _ in batch:
            for ended in batch.answers[results.rounds :]:
                results.add(ended)
            display.glimpse(scene)
        _report(results, output)
    display.finish(scene)
    print(output.summary())


def _report(results: Results, output: Output) -> None:
    """Print the scores beside their bands, and write them and the mean curves as CSV."""
    study, rows = results.study, []
    for score in results.scores():
        numbers = (f"{n:.4g}" for n in (score.mean, score.expected))
        verdict = "yes" if score.in_band else "NO"
        rows.append((score.method, score.name, *numbers, round(score.margin, 3), verdict))
    output.table(study.name, study.title, HEADER, rows)
    for remark in results.remarks():
        print(remark)
    print()

    columns = {}
    for label in filter(results.counted, results.runs):
        for plot, means in zip(study.plots, results.curves(label).mean(axis=0), strict=True):
            columns[f"{label}: {plot.title}"] = means.round(5).tolist()
    lines = ((x, *values) for x, values in enumerate(zip(*columns.values(), strict=True), 1))
    output.data(f"{study.name}_curves", (study.x_label, *columns), lines)
