"""The grader's commands, and the dispatcher that every table of commands uses."""

import os
from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

from autograder.launch.withheld import is_present
from autograder.model.course import Course
from autograder.support.arguments import program_name
from autograder.support.errors import choose

USAGE_ERROR = 2  # an exit status
CANVAS_TOKEN = "CANVAS_TOKEN"  # an environment variable


class Command(NamedTuple):
    """A module whose `main(argv, course)` returns the exit status. It is imported only to run."""

    module: str
    purpose: str
    needs_token: bool = False

    def run(self, argv: list[str], course: Course) -> int:
        if not self.needs_token:  # so that no process that we start inherits it
            os.environ.pop(CANVAS_TOKEN, None)
        status: int = import_module(self.module).main(argv, course)
        return status


COMMANDS = {
    "grade": Command("autograder.commands.grade", "grade one submission"),
    "pack": Command("autograder.commands.pack", "check and zip what a student hands in"),
    "update": Command("autograder.commands.update", "take a corrected download, keeping the work"),
    "restore": Command("autograder.commands.restore", "get back an earlier version of the work"),
    "fetch": Command("autograder.commands.fetch", "get a class from Canvas", needs_token=True),
    "batch": Command("autograder.commands.batch", "grade a whole class"),
    "term": Command("autograder.commands.term", "write the term's gradebook, with slip days"),
    "next-term": Command("autograder.commands.next_term", "make the next term from this one"),
    "review": Command("autograder.commands.review", "settle flags and mark by hand, on a page"),
    "similar": Command("autograder.commands.similar", "find the most similar submissions"),
    "release": Command("autograder.commands.release", "build the students' download"),
    "site": Command("autograder.commands.site", "build the workspace for the browser"),
    "gradescope": Command("autograder.commands.gradescope", "build the Gradescope autograder"),
    "start": Command("autograder.commands.start", "start a course in a folder of its own"),
    "new": Command("autograder.commands.new", "start a new assignment"),
    "adopt": Command("autograder.commands.adopt", "copy an assignment into such a course"),
    "generate": Command("autograder.commands.generate", "update the stubs and stored values"),
    "verify": Command("autograder.commands.verify", "test that assignments are graded correctly"),
}


def dispatch(kind: str, commands: Mapping[str, Command], argv: list[str], course: Course) -> int:
    """Run the command that `argv` starts with. If it names none, list them."""
    if argv and argv[0] not in ("-h", "--help"):
        return commands[choose(kind, argv[0], commands)].run(argv[1:], course)
    print(f"usage: {program_name()} {kind.upper()} [--help]\n")
    print(list_commands(commands))
    return 0 if argv else USAGE_ERROR


def list_commands(commands: Mapping[str, Command]) -> str:
    """Return a line for each command that this copy of the course has."""
    present = {name: command for name, command in commands.items() if is_present(command.module)}
    return "\n".join(f"  {name:<12}{command.purpose}" for name, command in present.items())
