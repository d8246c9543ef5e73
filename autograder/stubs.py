"""Cutting the marked answers out of a solution to make the students' stub.

# BEGIN SOLUTION q1          becomes an error that names the function and its question
# BEGIN SOLUTION: a hint     becomes the comment "# a hint"
# END SOLUTION               ends either kind
"""

import re
from pathlib import Path

from autograder.errors import UsageError
from autograder.source import read_source

_BLOCK = re.compile(
    r"^(?P<indent>[ \t]*)# BEGIN SOLUTION(?: (?P<question>\w+)|: (?P<hint>[^\n]+))[ \t]*\n"
    r"(?P<answer>.*?)"
    r"^[ \t]*# END SOLUTION[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
_MARKER = re.compile(r"#\s*(BEGIN|END)\s+SOLUTION", re.IGNORECASE)
_DEFINITION = re.compile(r"^(?P<indent>[ \t]*)(?:def|class) (?P<name>\w+)", re.MULTILINE)


def make_stub(solution: Path) -> str:
    """Return the text that students start from."""
    source = read_source(solution)
    blocks = list(_BLOCK.finditer(source))
    # A misspelt marker would otherwise leave its answer in the stub.
    for marker in _MARKER.finditer(source):
        if not any(_delimits(block, marker.start()) for block in blocks):
            line = source.count("\n", 0, marker.start()) + 1
            raise UsageError(
                f"{solution}, line {line}: expected '# BEGIN SOLUTION q1' or"
                " '# BEGIN SOLUTION: a hint', closed by '# END SOLUTION'"
            )
    return _BLOCK.sub(_placeholder, source)


def marked_answers(solution: Path) -> list[str]:
    """Return the code between each pair of markers."""
    return [block["answer"] for block in _BLOCK.finditer(read_source(solution))]


def is_untouched(stub: Path, solution: Path) -> bool:
    """Tell whether a student's file is still exactly the stub of `solution`."""
    return stub.is_file() and solution.is_file() and read_source(stub) == make_stub(solution)


def _delimits(block: re.Match[str], position: int) -> bool:
    in_answer = block.start("answer") <= position < block.end("answer")
    return block.start() <= position < block.end() and not in_answer


def _placeholder(block: re.Match[str]) -> str:
    indent = block["indent"]
    if block["hint"]:
        return f"{indent}# {block['hint'].strip()}"
    name = _enclosing_name(block.string[: block.start()], len(indent))
    return f'{indent}raise NotImplementedError("{name} ({block["question"]})")'


def _enclosing_name(code_above: str, depth: int) -> str:
    names: list[str] = []
    for definition in reversed(list(_DEFINITION.finditer(code_above))):
        if len(definition["indent"]) < depth:
            depth = len(definition["indent"])
            names.insert(0, definition["name"])
    return ".".join(names)
