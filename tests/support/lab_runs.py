"""Running `lab.py` inside the test's own process, which spares it a second of imports."""

import csv
import subprocess
import sys
from pathlib import Path

from autograder.model.course import Course
from autograder.staff.publishing.selection import withheld_from_everyone
from rlcourse.cli.main import run
from support.commands import ROOT


def run_lab(capsys, *args, code=ROOT / "solutions"):
    """Return the exit status and all that was printed."""
    try:
        status = run("lab", [*map(str, args), "--code", str(code)], Course(ROOT))
    except SystemExit as stop:
        status = 1
        print(stop.code)
    printed = capsys.readouterr()
    return status, printed.out + printed.err


def edited_solution(folder, filename, old, new):
    source = (ROOT / "solutions" / filename).read_text(encoding="utf-8")
    assert source.count(old) == 1
    (folder / Path(filename).name).write_text(source.replace(old, new), encoding="utf-8")
    return folder


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def run_as_in_a_release(*args):
    """Run a lab in a process that lacks the modules that the wheel leaves out."""
    withheld = sorted(withheld_from_everyone())
    program = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({withheld}));"
        " runpy.run_path('lab.py', run_name='__main__')"
    )
    command = [sys.executable, "-c", program, *map(str, args), "--code", "solutions"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=300)
