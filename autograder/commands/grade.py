"""Grade one submission.

Exit status: 0 for full marks, 1 below that, 2 for a wrong call, 3 if the grader itself failed.
Other commands, each with its own --help:
  for students      pack
  for instructors   batch, similar, release, gradescope
  for authors       new, generate, verify
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

from autograder.arguments import Parser, add_assignment, add_code, program_name
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.errors import GraderFault, HiddenFault
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.results import Fault, Result, write_json


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    job = Job(
        assignment,
        options.code or assignment.student,
        questions=tuple(options.question),
        checks=tuple(options.test),
        hidden=not options.public_only,
        cores=len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1,
        debug=options.debug,
    )
    try:
        result = grade(job)
    except GraderFault as fault:
        story = str(fault)
        if isinstance(fault, HiddenFault) and not options.reveal:
            story = "The fault is in a hidden check. Staff can see it with --reveal."
        if options.json:
            write_json(options.json, Fault(assignment=assignment.name, fault=story))
        raise GraderFault(story) from None
    _report(result if options.reveal else result.for_student(), assignment.label, options)
    return 0 if all(check.status == "passed" for check in result.checks()) else 1


def _report(result: Result, label: str, options: argparse.Namespace) -> None:
    from rich.console import Console

    from autograder.judge.report import render_text

    command = program_name()
    if options.assignment:
        command += f" -A {label}"
    if options.code:
        command += f" --code {shlex.quote(str(options.code))}"
    if options.json:
        write_json(options.json, result)
    if options.html:
        from autograder.judge.pages import write_page

        write_page(options.html, "result.html", result=result, command=command)
    Console(soft_wrap=True).print(render_text(result, command))


def _parser() -> Parser:
    parser = Parser(__doc__)
    add_assignment(parser)
    add_code(parser)
    add = parser.add_argument
    add("-q", "--question", action="append", default=[], help="grade only this question, as q1")
    add("-t", "--test", action="append", default=[], metavar="CHECK", help="run only this check")
    add("--json", type=Path, metavar="FILE", help="also write the result as JSON")
    add("--html", type=Path, metavar="FILE", help="also write the report as a page")
    add("--debug", action="store_true", help="run your own code here, where breakpoints work")
    add("--public-only", action="store_true", help="leave out the hidden checks")
    add("--reveal", action="store_true", help="for staff: show why hidden checks failed")
    add("--no-graphics", action="store_true", help="accepted for old scripts; grading draws none")
    return parser
