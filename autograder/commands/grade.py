"""Grade one submission.

Exit status: 0 for full marks, 1 below that, 2 for a usage error, 3 if the grader itself failed.
"""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autograder.commands import COMMANDS, list_commands
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.seeds import as_graded
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.results import Fault, Result, write_json
from autograder.student import run_button
from autograder.student.history import History
from autograder.submission.code_folder import (
    code_folder,
    edited_library,
    library_warnings,
    note_unused_copies,
)
from autograder.support.arguments import Parser, add_assignment, add_code, pasteable, program_name
from autograder.support.errors import GraderFault, HiddenFault, UsageError

Judge = Callable[[Job], Result]


def main(argv: list[str], course: Course) -> int:
    options = _read_options(argv)
    if options.file:
        assignment = run_button.assignment_of(options.file, course, options.assignment)
        if (status := run_button.run_own_main_block(options.file, assignment)) is not None:
            return status
        _aim_at_file(options, assignment)
    else:
        assignment = Assignment.load(course, options.assignment)
        options.code = options.code and code_folder(assignment, options.code)
    job = Job(
        assignment,
        options.code or assignment.student,
        questions=tuple(options.question),
        checks=tuple(options.test),
        hidden=not options.public_only,
        case=options.case or "",
        cores=len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1,
        debug=options.debug,
    )
    if not job.code.is_dir() and not options.code:
        raise UsageError(" ".join([f"{job.code} is missing.", *History(assignment).warnings()]))
    if options.watch:
        from autograder.judge.separate import grade_separately
        from autograder.student.watch import watch

        watch(job, lambda: _grade_and_report(job, options, grade_separately))
    result = _grade_and_report(job, options, grade)
    atexit.register(gc.freeze)  # Python's last search for garbage would only delay the exit
    return 0 if all(check.status == "passed" for check in result.checks()) else 1


def _aim_at_file(options: argparse.Namespace, assignment: Assignment) -> None:
    """Set the options that grade the folder in which the named file lies."""
    if len(assignment.course.assignment_names()) > 1:
        options.assignment = assignment.label
    if options.file.resolve().parent != assignment.student.resolve():
        options.code = options.file.parent


def _grade_and_report(job: Job, options: argparse.Namespace, judge: Judge) -> Result:
    """Grade, keeping a version of the student's own folder if it can be written to."""
    history, version = History(job.assignment), None
    is_own_work = job.code.resolve() == job.assignment.student.resolve()
    if is_own_work:
        with suppress(OSError):
            version = history.save()
    result = _grade(job, options, judge)
    if version:
        with suppress(OSError):
            history.note_score(version, result)
    if result.score < result.max_score:
        note_unused_copies(job.assignment, job.code)
    _report(result, job.assignment.label, options)
    if is_own_work:
        for line in history.warnings():
            print(line)
    for line in library_warnings(edited_library(job.assignment)):
        print(line)
    return result


def _grade(job: Job, options: argparse.Namespace, judge: Judge) -> Result:
    try:
        result = judge(as_graded(job))
    except GraderFault as fault:
        story = str(fault)
        if isinstance(fault, HiddenFault) and not options.reveal:
            story = "The fault is in a hidden check. Staff can see it with --reveal."
        if options.json:
            write_json(options.json, Fault(assignment=job.assignment.name, fault=story))
        raise GraderFault(story) from None
    return result if options.reveal else result.for_student()


def _report(result: Result, label: str, options: argparse.Namespace) -> None:
    from rich.console import Console

    from autograder.reports.text import render_case, render_text

    command = program_name()
    if options.assignment:
        command += f" {pasteable('-A', label)}"
    if options.code:
        command += f" {pasteable('--code', options.code)}"
    if options.json:
        write_json(options.json, result)
    if options.html:
        from autograder.reports.html import write_page

        write_page(options.html, "result.html", result=result, command=command)
    case = options.case
    report = render_case(result, command, case) if case else render_text(result, command)
    Console(soft_wrap=True).print(report)


def _read_options(argv: list[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.case is not None:
        if not options.case or len(options.test) != 1 or options.question:
            parser.error("--case goes with one -t; copy the whole command from your feedback")
        if options.json or options.html or options.watch:
            parser.error("--case gives no score, so leave out --json, --html and --watch")
    return options


def _parser() -> Parser:
    others = {name: command for name, command in COMMANDS.items() if command.module != __name__}
    parser = Parser(
        f"{__doc__}\nOther commands, each with its own --help:\n{list_commands(others)}"
    )
    add_assignment(parser)
    add_code(parser)
    add = parser.add_argument
    add("file", nargs="?", type=_python_file, help="grade the assignment that has this file")
    add("-q", "--question", action="append", default=[], help="grade only this question, as q1")
    add("-t", "--test", action="append", default=[], metavar="CHECK", help="run only this check")
    add("--case", metavar="CODE", help="run that check on a hidden case that your feedback shows")
    add("--json", type=Path, metavar="FILE", help="also write the result as JSON")
    add("--html", type=Path, metavar="FILE", help="also write the report as a page")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--watch", action="store_true", help="grade again on each save, and show what changed")
    mode("--debug", action="store_true", help="run your own code here, where breakpoints work")
    add("--public-only", action="store_true", help="leave out the hidden checks")
    add("--reveal", action="store_true", help="for staff: show why hidden checks failed")
    add("--no-graphics", action="store_true", help="accepted for old scripts; grading draws none")
    return parser


def _python_file(text: str) -> Path:
    if not text.lower().endswith(".py"):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a command nor a Python file")
    return Path(text)
