"""The `rlcourse` program, and the way in for the launchers."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from autograder.course import Course
from autograder.errors import GraderFault, UsageError
from rlcourse.errors import InputError

GRADER_COMMANDS = {
    "grade": "grade one submission",
    "pack": "check and zip what a student hands in",
    "batch": "grade a whole class",
    "similar": "rank pairs of submissions by likeness",
    "release": "build the students' download",
    "gradescope": "build the Gradescope autograder",
    "new": "start a new assignment",
    "generate": "regenerate stubs and stored values from the solutions",
    "verify": "prove assignments sound",
}
COURSE_COMMANDS = {
    "init": "lay out a student's workspace",
    "gridworld": "watch an agent learn in Gridworld",
    "crawler": "watch a robot learn to crawl",
    "pacman": "play Pacman, or watch an agent learn to",
    "lab": "run a lab's experiment",
}

WRONG_CALL = 2
GRADER_FAILED = 3
INTERRUPTED = 130
READER_LEFT = 141


def main() -> NoReturn:
    """Run `rlcourse COMMAND ...` on the course around the current folder."""
    command, *argv = sys.argv[1:] or ["--help"]
    commands = GRADER_COMMANDS | COURSE_COMMANDS
    if command in commands:
        sys.argv[0] = f"rlcourse {'grade' if command in GRADER_COMMANDS else command}"
        sys.exit(run(command, argv, Course.around(Path.cwd())))
    print("usage: rlcourse COMMAND [--help]\n")
    for name, purpose in commands.items():
        print(f"  {name:<12}{purpose}")
    sys.exit(0 if command in ("-h", "--help") else WRONG_CALL)


def launch(command: str, launcher: str) -> NoReturn:
    """Run a command on the course that the launcher script lies in."""
    sys.exit(run(command, sys.argv[1:], Course(Path(launcher).resolve().parent)))


def run(command: str, argv: list[str], course: Course) -> int:
    """Run a command and return its exit status, with errors told in one line."""
    if command == "grade" and argv and argv[0] in GRADER_COMMANDS:
        command, *argv = argv
    package = "autograder.commands" if command in GRADER_COMMANDS else "rlcourse.cli"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    try:
        status: int = import_module(f"{package}.{command}").main(argv, course)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return READER_LEFT
    except (UsageError, InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return WRONG_CALL
    except GraderFault as fault:
        print(f"The grader itself failed, so there is no grade.\n{fault}", file=sys.stderr)
        return GRADER_FAILED
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return INTERRUPTED
    return status
