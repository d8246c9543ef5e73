"""Recognising an assignment's file under the name that a browser, an LMS or a student gave it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_COPY_MARKS = rf"(?:-{_UUID}|[- _]\d+|[ _]?\(\d+\)|(?: -)? copy)*"
_CLUTTER = re.compile(
    r"\..+|__MACOSX|__pycache__|site-packages|venv|node_modules|Thumbs\.db|desktop\.ini"
)


class Match(NamedTuple):
    wanted: str
    certain: bool  # False for a name such as ana_sums_final.py


def is_clutter(name: str) -> bool:
    """Say whether a file or folder is of a kind that tools leave behind."""
    return name != ".." and _CLUTTER.fullmatch(name) is not None


def match_name(name: str, wanted: Iterable[str]) -> Match | None:
    """Return which of the wanted files a name stands for, if any."""
    name = name.casefold().strip()
    similar = []
    for choice in sorted(wanted, key=len, reverse=True):  # part_2.py is no copy of part.py
        stem, dot, extension = choice.casefold().partition(".")
        suffix = re.escape(dot + extension)
        # Windows hides extensions, which gives names such as sums.py.txt and partner.txt.txt.
        ending = rf"{suffix}{_COPY_MARKS}(?:{suffix}|\.txt)?"
        if re.fullmatch(re.escape(stem) + _COPY_MARKS + ending, name):
            return Match(choice, certain=True)
        resembles = _letters(stem) in _letters(name) and not name.startswith("test_")
        if resembles and name.endswith(dot + extension):
            similar.append(choice)
    return Match(similar[0], certain=False) if similar else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
