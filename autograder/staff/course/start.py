"""The folder of a course that builds on the project, and holds only what is the instructor's."""

from collections.abc import Sequence
from pathlib import Path
from string import Template

from autograder.judge.cases import new_seed
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.support.errors import UsageError
from autograder.support.files import decode_text, write_atomically

TERM_FILE = "term.toml"
_IGNORED = """\
# Students' work and grades stay out of git.
out/
earlier/
/*.zip
.history/
__pycache__/
"""
_SETTINGS = """\
# This course has all the assignments of the installed rlcourse, and its own.
format = 1
# The hidden checks draw their data from this. Only the staff may see it.
seed = "{}"

[editions]
# NAME = "ours"   # makes `-A NAME` mean NAME:ours
"""


def start_course(root: Path, names: Sequence[str | None]) -> list[Path]:
    """Write the files that `root` lacks, and return them. The term lists these assignments."""
    project, course = Course.project(), Course(root)
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file; name a folder")
    if root.resolve().is_relative_to(project.root):
        raise UsageError(
            f"{root} is inside the clone, which must stay as it is; choose a folder outside it,"
            f" such as {project.root.with_name('our-course')}"
        )
    if (root / "autograder").is_dir():
        raise UsageError(f"{root} has a copy of the grader; choose a new folder")
    term = _term_text([Assignment.load(project, name) for name in names])
    written = keep_classes_out_of_git(root)
    if not (root / TERM_FILE).exists():
        write_atomically(root / TERM_FILE, term.encode())
        written.append(root / TERM_FILE)
    if not course.builds_on_project:
        write_atomically(course.settings, _SETTINGS.format(new_seed()).encode(), sync=True)
        written.append(course.settings)
    return written


def keep_classes_out_of_git(folder: Path) -> list[Path]:
    """Add the lines that the folder's .gitignore lacks, and return it if it has changed."""
    path = folder / ".gitignore"
    lines = decode_text(path.read_bytes()).splitlines() if path.is_file() else []
    missing = [line for line in _IGNORED.splitlines() if line not in lines]
    if missing:
        write_atomically(path, "\n".join([*lines, *missing, ""]).encode())
    return [path] if missing else []


def folder_for(label: str) -> str:
    """Return where a term file puts an assignment's grades."""
    return f"out/{label.replace(':', '-')}"


def _term_text(assignments: list[Assignment]) -> str:
    template = Path(__file__).with_name(f"{TERM_FILE}.in").read_text(encoding="utf-8")
    rules, start, entry = template.partition("\n[[assignments]]")
    labels = dict.fromkeys(each.label for each in assignments)
    fill = Template(start + entry).substitute
    return rules + "".join(fill(name=label, folder=folder_for(label)) for label in labels)
