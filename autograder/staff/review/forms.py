"""What the page sends."""

import re
from typing import Literal

from msgspec import Struct

Action = Literal[
    "grade", "accept", "pick", "partner", "upload", "rule", "mark", "rubric", "keep", "count_both",
    "remove", "undo", "keep_higher", "confirm_lower", "take_over", "excuse", "canvas_is_off",
    "waive",
]  # fmt: skip

# These come along when text is pasted, and a file would not give them back as they were.
_ODD_SPACES = re.compile(r"[\0-\x08\x0b-\x1f\x7f\xa0]")


class Form(Struct):
    """The fields of any form. A field that was left empty is not sent."""

    action: Action
    version: int  # of the class as the tab showed it
    students: list[str] = []
    subject: str = ""  # a flag, a mistake, a rule, an answer, a rubric's item or a decision
    question: str = ""
    choice: str = ""
    items: list[str] = []
    numbers: dict[str, float] = {}
    scores: dict[str, float] = {}
    text: str = ""
    reason: str = ""
    note: str = ""
    shared: Literal["", "yes", "no"] = ""  # whether it is for the student's partner or team too
    confirmed: str = ""  # the token of the preview that the reviewer has agreed to

    def __post_init__(self) -> None:
        for name in ("text", "reason", "note"):
            setattr(self, name, _ODD_SPACES.sub(" ", getattr(self, name)))
