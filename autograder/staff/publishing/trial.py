"""Trying a download as a student would: unpack it, grade, run the demos, and paste from it."""

import ast
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from autograder.authoring.editions import solution_texts
from autograder.authoring.stubs import blanks, make_stubs
from autograder.authoring.verify import checks_earned
from autograder.model.assignment import Assignment
from autograder.model.results import Result
from autograder.staff.publishing.readable import texts_in
from autograder.support.arguments import pasteable
from autograder.support.bundle import write_folder

MAX_SECONDS = 600  # for one command
_LINES_SHOWN = 12


class _Broken(Exception):
    """A command does not work in the download."""


def why_broken(places: Sequence[tuple[Assignment, str]], files: Mapping[str, bytes]) -> str | None:
    """Say what does not work in the unpacked download. `places` name the code's folders."""
    with TemporaryDirectory() as folder:
        home = Path(folder, "download")
        write_folder(home, files)
        try:
            for assignment, code in places:
                _grade(home, assignment)
                for name, text in solution_texts(assignment).items():
                    (home / code / name).write_text(text, encoding="utf-8")
                checks = _grade(home, assignment).checks()
                if failed := [check.name for check in checks if check.status != "passed"]:
                    return f"in the download, the solution fails {', '.join(failed)}"
            for command in _demos([assignment for assignment, _ in places], files):
                _run(home, command)
        except _Broken as error:
            return str(error)
    return None


def _demos(assignments: list[Assignment], files: Mapping[str, bytes]) -> list[list[str]]:
    """Return the manifests' demos, and a request for help to each launcher that has none."""
    lines = dict.fromkeys(line for each in assignments for line in each.manifest.all_demos)
    demos = [shlex.split(line) for line in lines]
    launchers = {name for name in files if "/" not in name and name.endswith(".py")}
    untried = launchers - {"grader.py", *(command[0] for command in demos if command)}
    return [*demos, *([name, "--help"] for name in sorted(untried))]


def _grade(home: Path, assignment: Assignment) -> Result:
    result = home.with_name("result.json")
    result.unlink(missing_ok=True)
    _run(home, ["grader.py", "-A", assignment.name, "--json", str(result)], writes=result)
    return msgspec.json.decode(result.read_bytes(), type=Result)


def _run(home: Path, command: list[str], writes: Path | None = None) -> None:
    """Run a command. If it `writes` a grade, status 1 only means that points were lost."""
    shown = f"in the download, `python {pasteable(*command[:3] if writes else command)}`"
    try:
        done = subprocess.run(
            [sys.executable, *command],
            cwd=home,
            env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise _Broken(f"{shown} has not ended after {MAX_SECONDS} seconds") from None
    graded = writes is not None and writes.is_file() and done.returncode in (0, 1)
    if not graded and (writes or done.returncode):
        said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
        raise _Broken("\n".join([f"{shown} fails:", *said[-_LINES_SHOWN:]]))


def pasted_answers(assignment: Assignment, files: Mapping[str, bytes]) -> Iterator[str]:
    """Paste each file that seems to do the students' task below the stub, and grade that.

    This finds an answer that shares no text with the solution.
    """
    stubs = make_stubs(assignment)
    own = {f"student/{name}" for name in stubs}
    texts = list(texts_in({name: files[name] for name in sorted(files.keys() - own)}))
    for target, stub in stubs.items():
        tasks = _tasks(assignment.owner_of(target).solutions / target)
        for name, source, _ in texts:
            for renaming in _candidates(source, tasks):
                paste = f"{stub}\nexec({source!r})\n{renaming}"
                if earned := checks_earned(assignment, stubs | {target: paste}):
                    yield (
                        f"{name}, pasted into {target}, passes {', '.join(earned)};"
                        " remove it, or name its module in `withhold`"
                    )
                    break


def _tasks(solution: Path) -> dict[str, set[str]]:
    """Return each function or class that students write, with the methods that they write."""
    tasks: dict[str, set[str]] = {}
    for blank in blanks(solution):
        name, *method = blank.function.split(".")
        tasks.setdefault(name, set()).update(method[:1])
    return tasks


def _candidates(source: str, tasks: Mapping[str, set[str]]) -> Iterator[str]:
    """Yield a line to follow `source`, for each way in which it may do one of the tasks.

    It may define a task's own name, or a class of another name that has the task's methods.
    """
    if not any(word in source for name, methods in tasks.items() for word in (name, *methods)):
        return
    try:
        nodes = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # it may be any text
        return
    defined = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    if any(node.name in tasks for node in defined):
        yield ""
    for node in defined:
        has = {part.name for part in node.body if isinstance(part, ast.FunctionDef)}
        for name, methods in tasks.items():
            if len(methods) > 1 and methods <= has and node.name != name:
                yield f"{name} = {node.name}\n"
