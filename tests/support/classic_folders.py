"""Classic test folders and submissions for the tests, made from the example and the reference."""

import re
import shutil

from support.commands import ROOT, run
from support.courses import edit

EXAMPLE = ROOT / "examples" / "classic-tests"
REFERENCE = ROOT / "solutions" / "reinforcement"
FULL_MARKS = {"q1": 4, "q2": 4, "q3": 2, "q4": 4, "q5": 2, "q6": 2, "q7": 3}


def copy_example(folder):
    return shutil.copytree(EXAMPLE, folder / "test_cases")


def submission(folder, **edits):
    """Copy the reference, with an (old, new) edit or a line to add for each named module."""
    code = shutil.copytree(REFERENCE, folder / "code")
    for module, change in edits.items():
        path = code / f"{module}.py"
        if isinstance(change, str):
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n{change}\n")
        else:
            edit(path, *change)
    return code


def autograder(tests, code, *flags, **options):
    arguments = ["--test-directory", tests, "--code-directory", code, *flags]
    return run(ROOT / "autograder.py", *arguments, **options)


def points(output):
    """Read the summary as a course's script does."""
    return {q: int(n) for q, n in re.findall(r"^Question (\w+): (\d+)/\d+$", output, re.MULTILINE)}
