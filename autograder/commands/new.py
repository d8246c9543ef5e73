"""Start a small working assignment: a manifest, a handout, a marked solution and checks."""

import keyword
import re
from pathlib import Path
from string import Template

from autograder.arguments import Parser, command_line
from autograder.assignment import DEFAULT_ASSIGNMENT_FILE, Assignment
from autograder.authoring.generate import write_first_seed, write_stubs
from autograder.course import Course
from autograder.errors import UsageError
from autograder.files import read_toml, write_atomically
from autograder.library_names import LIBRARY_NAMES

STARTER = Path(__file__).parents[1] / "authoring" / "starter"


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "new")
    parser.add_argument("name", help="the assignment's name, which its file takes too")
    name = parser.parse_args(argv).name
    for path in start_assignment(course, name):
        print(f"Wrote {path.relative_to(course.root)}")
    print("Make it your own, then run:")
    for command in ("generate", "verify"):
        print(f"  {command_line(command)} -A {name}")
    return 0


def start_assignment(course: Course, name: str) -> list[Path]:
    """Write the starter's files under `name`, and return them."""
    public, hidden = course.public / name, course.hidden / name
    files = {
        course.solutions / f"{name}.py": "solution.py",
        **{public / file: file for file in ("assignment.toml", "handout.md", "test_public.py")},
        **{hidden / file: file for file in ("test_hidden.py", "variants.toml")},
    }
    claim_name(course, name, [*files, course.student / f"{name}.py"])
    answers = read_toml(STARTER / "answers.toml", dict[str, str])
    for path, template in files.items():
        text = Template((STARTER / f"{template}.in").read_text(encoding="utf-8"))
        write_atomically(path, text.substitute(answers, name=name).encode())
    assignment = Assignment.load(course, name)
    return [*files, *write_first_seed(assignment), *write_stubs(assignment)]


def claim_name(course: Course, name: str, places: list[Path]) -> None:
    """Refuse a name that is unfit or whose `places` are taken. Keep the default assignment."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or keyword.iskeyword(name):
        raise UsageError(f"{name!r} cannot name a Python file; use letters, digits and _")
    if name in {*LIBRARY_NAMES, "harness"}:
        raise UsageError(f"{name} is the name of a module already; choose another")
    if name.casefold() in map(str.casefold, course.assignment_names()):
        raise UsageError(f"there is an assignment called {name} already")
    for path in places:
        if path.exists():
            raise UsageError(f"{path} exists already; choose another name")
    default = course.public / DEFAULT_ASSIGNMENT_FILE
    if not default.exists():
        write_atomically(default, f"{[*course.assignment_names(), name][0]}\n".encode())
