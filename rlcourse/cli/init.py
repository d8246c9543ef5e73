"""Lay out a student's workspace: the files to edit, the public checks, the maps and the launchers.

No file that is there already is ever overwritten, so it is safe to run again.
"""

import shlex
from pathlib import Path

from autograder.arguments import Parser
from autograder.assignment import Assignment
from autograder.course import Course
from autograder.files import write_atomically
from autograder.publishing.bundle import files_under
from rlcourse.errors import InputError
from rlcourse.maps import WORKSPACE

PARTS = (
    "student", "test_cases/public", "layouts", "docs/students.md", "docs/display.md",
    "grader.py", "gridworld.py", "pacman.py", "crawler.py", "lab.py",
)  # fmt: skip


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    folder = parser.parse_args(argv).folder
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder")

    written = kept = 0
    for name, content in workspace_files(Course(WORKSPACE)).items():
        path = folder / name
        if not path.exists() and not path.is_symlink():
            write_atomically(path, content)
            written += 1
            continue
        kept += 1
        if not name.startswith("student/") and path.is_file() and path.read_bytes() != content:
            print(f"{path} differs from the course's. To renew it, delete it and run this again.")
    print(f"Wrote {written} files to {folder}" + (f", and kept {kept}." if kept else "."))
    print(f"Each assignment's handout.md is in {folder / 'test_cases' / 'public'}.")
    print(f"The library that your code builds on is in {Path(__file__).parents[1]}.")
    print(f"Next: cd {shlex.quote(str(folder))}, edit the files in student/, run: rlcourse grade")
    return 0


def workspace_files(source: Course) -> dict[str, bytes]:
    files = {
        path.relative_to(source.root).as_posix(): path.read_bytes()
        for part in PARTS
        for path in files_under(source.root / part)
    }
    if source.solutions.is_dir():  # in the staff's copy, student/ may hold someone's answers
        files = {name: text for name, text in files.items() if not name.startswith("student/")}
        for assignment in Assignment.load_all(source):
            for name, stub in assignment.stubs().items():
                files[f"student/{name}"] = stub.encode()
    return files
