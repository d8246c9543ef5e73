"""The Gradescope autograder: `build` makes its zip, and `__main__` runs inside the container."""

from typing import Literal

from msgspec import Struct

SETTINGS_FILE = "settings.json"
# The part of the container's memory that the grader itself needs.
RESERVED_MB = 320

Visibility = Literal["hidden", "after_due_date", "after_published"]


class Settings(Struct, frozen=True, kw_only=True):
    """The options of the `gradescope` command, saved in the zip."""

    format: Literal[1] = 1
    assignment: str
    hidden_results: Visibility
    memory_mb: int
    minutes: int
