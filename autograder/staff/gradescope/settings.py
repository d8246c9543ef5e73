"""settings.json, which travels in the zip."""

from typing import Literal

from msgspec import Struct

FILE_NAME = "settings.json"

Visibility = Literal["hidden", "after_due_date", "after_published"]

# What the judge and the workers' parent need of the container's memory.
RESERVED_MB = 320
# What is kept back from the container's time, to end before Gradescope gives a zero.
RESERVED_SECONDS = 30


class Settings(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    assignment: str
    hidden_results: Visibility = "hidden"
    memory_mb: int = 768
    minutes: int = 10
