"""The `rlcourse` program, and the way in for the launchers."""

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from autograder import commands
from autograder.commands import USAGE_ERROR, Command, dispatch
from autograder.launch.first_run import packages_provided, run_private_python
from autograder.launch.withheld import why_missing
from autograder.model.course import Course
from autograder.support.arguments import VERSION_LINE
from autograder.support.errors import GraderFault, UsageError
from autograder.support.project import ROOT

COMMANDS = commands.COMMANDS | {
    "new": commands.COMMANDS["new"]._replace(module="rlcourse.cli.new"),  # it adds --from
    "autograder": Command("rlcourse.cli.autograder", "grade as the classic autograder.py does"),
    "init": Command("rlcourse.cli.init", "set up a student's folder"),
    "gridworld": Command("rlcourse.demos.gridworld.command", "watch an agent learn in Gridworld"),
    "crawler": Command("rlcourse.demos.crawler.command", "watch a robot learn to crawl"),
    "pacman": Command("rlcourse.demos.pacman.command", "play Pacman, or watch an agent learn to"),
    "lab": Command("rlcourse.cli.lab", "run a lab's experiment"),
}

GRADER_FAILED = 3
INTERRUPTED = 130
BROKEN_PIPE = 141


def main() -> NoReturn:
    """Run `rlcourse COMMAND ...` on the course around the current folder."""
    _answer_version()
    command, *argv = sys.argv[1:] or ["--help"]
    sys.argv[0] = "rlcourse"  # usage lines and advice start with this
    if command in COMMANDS:
        sys.argv[0] += " grade" if command in commands.COMMANDS else f" {command}"
    sys.exit(run(command, argv, Course.around(Path.cwd())))


def launch(command: str, launcher: str) -> NoReturn:
    """Run a command on the course that the launcher script lies in."""
    _answer_version()
    home, argv = Course(Path(launcher).resolve().parent), sys.argv[1:]

    def start() -> int:
        if command == "grade" and argv[:1] == ["run"]:
            run_private_python(argv[1:])
        with packages_provided(home.root):
            return _dispatch(command, argv, _course_meant(home))

    sys.exit(_exit_status(start))


def _course_meant(home: Course) -> Course:
    """The clone's launchers also serve a course that builds on it, when they are run there."""
    if home.root != ROOT or not home.hidden.is_dir():
        return home
    here = Course.around(Path.cwd())
    return here if here.builds_on_project else home


def run(command: str, argv: list[str], course: Course) -> int:
    """Run a command with the packages that this Python has, and return its exit status."""
    return _exit_status(lambda: _dispatch(command, argv, course))


def _answer_version() -> None:
    """Answer before any package is set up, since a set-up that fails is a reason to ask."""
    if sys.argv[1:] == ["--version"]:
        print(VERSION_LINE)
        sys.exit()


def _dispatch(command: str, argv: list[str], course: Course) -> int:
    # `grader.py` takes the name of any other grader command as its first argument.
    names_another = command == "grade" and argv and argv[0] in commands.COMMANDS
    return dispatch("command", COMMANDS, argv if names_another else [command, *argv], course)


def _exit_status(command: Callable[[], int]) -> int:
    """Run a command, with any usage error printed in one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return USAGE_ERROR
    except ModuleNotFoundError as error:
        print(f"error: {why_missing(error.name or '')}", file=sys.stderr)
        return USAGE_ERROR
    except GraderFault as fault:
        print(f"The grader itself failed, so there is no grade.\n{fault}", file=sys.stderr)
        return GRADER_FAILED
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return INTERRUPTED
    return status
