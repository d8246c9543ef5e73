"""Finding an answer in analysis.py, whose functions have other numbers in other editions."""

from collections.abc import Sequence
from typing import Any

from autograder.failures import NotWritten
from autograder.judge.proxy import Student


def first_answer(
    student: Student, question: str, other_names: Sequence[str], part: str = ""
) -> tuple[str, Any]:
    """Return the name and the answer of the question's function, such as question3a for q3 and a.

    If that holds no answer, the other names are tried. Classic stubs return a tuple of None.
    """
    names = [name + part for name in (f"question{question[1:]}", *other_names)]
    analysis = student.load("analysis")
    for name in dict.fromkeys(names):
        try:
            answer = getattr(analysis, name)() if student.has(analysis, name) else None
        except NotWritten:
            continue
        parts = answer if isinstance(answer, tuple | list) else [answer]
        if any(each is not None for each in parts):
            return name, answer
    raise NotWritten(f"{names[0]} in analysis.py")
