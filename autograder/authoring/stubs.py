"""Cutting the marked answers out of a solution to make the students' stub.

# BEGIN SOLUTION q1          becomes an error that names the function and its question
# BEGIN SOLUTION: a hint     becomes the comment "# a hint"
# END SOLUTION               ends either kind
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.editions import solution_texts
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.submission.fingerprints import with_run_button
from autograder.submission.source import read_source
from autograder.support.errors import UsageError

_BLOCK = re.compile(
    r"^(?P<indent>[ \t]*)# BEGIN SOLUTION(?: (?P<question>\w+)|: (?P<hint>[^\n]+))[ \t]*\n"
    r"(?P<answer>.*?)"
    r"^[ \t]*# END SOLUTION[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
# Whatever may have been meant as a marker.
_MARKER = re.compile(r"#\s*((?i:(begin|start|end)[ _-]*sol[un])|(BEGIN|END)\b|\w+ SOLUTION)")
_DEFINITION = re.compile(r"^(?P<indent>[ \t]*)(?:def|class) (?P<name>\w+)", re.MULTILINE)


class Blank(NamedTuple):
    """A solution in which one answer has been left out, so that its function returns None."""

    function: str
    question: str
    source: str


def make_stubs(assignment: Assignment) -> dict[str, str]:
    """Return the text that students start from, by file name."""
    for name in assignment.manifest.files:
        owner = assignment.owner_of(name)
        make_sound_stub(owner.solutions / name, [q.name for q in owner.manifest.questions])
    texts = solution_texts(assignment)
    return {name: _BLOCK.sub(_placeholder, text) for name, text in texts.items()}


def runnable(stub: str, path: Path, course: Course) -> str:
    """Return the stub as it is saved at `path`: if the course has a launcher, it can be run."""
    if not (course.root / "grader.py").is_file():
        return stub
    return with_run_button(stub, course.name_of(path).count("/"))


def make_sound_stub(solution: Path, questions: list[str]) -> str:
    """Return the stub, refusing one that is unfit to hand out."""
    if not solution.is_file():
        raise UsageError(f"there is no {solution}, from which the students' stub is made")
    stub = make_stub(solution)
    if flaw := _flaw(read_source(solution), stub, questions):
        raise UsageError(f"{solution}{flaw}")
    return stub


def make_stub(solution: Path) -> str:
    """Return the text that students start from."""
    source = read_source(solution)
    blocks = list(_BLOCK.finditer(source))
    # A misspelt marker would otherwise leave its answer in the stub.
    for marker in _MARKER.finditer(source):
        if not any(_delimits(block, marker.start()) for block in blocks):
            raise UsageError(
                f"{solution}, line {_line(marker)}: expected '# BEGIN SOLUTION q1' or"
                " '# BEGIN SOLUTION: a hint', closed by '# END SOLUTION'"
            )
    return _BLOCK.sub(_placeholder, source)


def marked_answers(solution: Path) -> list[str]:
    """Return the code between each pair of markers."""
    return [block["answer"] for block in _BLOCK.finditer(read_source(solution))]


def blanks(solution: Path) -> Iterator[Blank]:
    """Yield the solution once for each marked answer, with only that answer left out."""
    source = read_source(solution)
    for block in _BLOCK.finditer(source):
        if block["question"]:
            text = f"{source[: block.start()]}{block['indent']}return None{source[block.end() :]}"
            yield Blank(_enclosing_name(block), block["question"], text)


def _flaw(source: str, stub: str, questions: list[str]) -> str | None:
    if stub == source:
        return " has no '# BEGIN SOLUTION', so its stub would be the solution"
    for block in _BLOCK.finditer(source):
        if (question := block["question"]) and question not in questions:
            return f", line {_line(block)}: {question} is none of {', '.join(questions)}"
        if question and not _enclosing_name(block):
            return f", line {_line(block)}: indent the marker as far as the function's body"
    for what, text in (("it", source), ("its stub", stub)):
        try:
            ast.parse(text)
        except SyntaxError as error:
            return f": line {error.lineno} of {what} is not valid Python: {error.msg}"
    return None


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def _delimits(block: re.Match[str], position: int) -> bool:
    in_answer = block.start("answer") <= position < block.end("answer")
    return block.start() <= position < block.end() and not in_answer


def _placeholder(block: re.Match[str]) -> str:
    indent = block["indent"]
    if block["hint"]:
        return f"{indent}# {block['hint'].strip()}"
    return f'{indent}raise NotImplementedError("{_enclosing_name(block)} ({block["question"]})")'


def _enclosing_name(block: re.Match[str]) -> str:
    code_above, depth = block.string[: block.start()], len(block["indent"])
    names: list[str] = []
    for definition in reversed(list(_DEFINITION.finditer(code_above))):
        if len(definition["indent"]) < depth:
            depth = len(definition["indent"])
            names.insert(0, definition["name"])
    return ".".join(names)
