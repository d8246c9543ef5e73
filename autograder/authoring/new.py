"""Starting an assignment from the small working one in starter/."""

import keyword
import re
from pathlib import Path
from string import Template

from autograder.authoring.generate import write_first_seed, write_stubs
from autograder.model.assignment import DEFAULT_ASSIGNMENT_FILE, Assignment
from autograder.model.course import Course
from autograder.submission.library_names import LIBRARY_NAMES
from autograder.support.errors import UsageError
from autograder.support.files import read_toml, write_atomically

STARTER = Path(__file__).with_name("starter")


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
    defaults = [layer.public / DEFAULT_ASSIGNMENT_FILE for layer in course.layers]
    if not any(map(Path.exists, defaults)):
        write_atomically(defaults[0], f"{[*course.assignment_names(), name][0]}\n".encode())
