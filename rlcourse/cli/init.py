"""Lay out a student's folder: the files to edit, the public checks, the maps and the launchers.

No file that is there already is ever overwritten, so it is safe to run again.
"""

from pathlib import Path

from autograder.model.course import Course
from autograder.staff.publishing.distribution import student_files
from autograder.support.arguments import Parser, pasteable
from autograder.support.errors import UsageError
from autograder.support.files import write_atomically
from rlcourse.worlds.maps import PROJECT


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    folder = parser.parse_args(argv).folder
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder")

    written = kept = 0
    for name, content in student_files(Course(PROJECT)).items():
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
    print("Next, edit the files in student/, and run:")
    print(f"  {pasteable('cd', folder)}\n  rlcourse grade")
    return 0
