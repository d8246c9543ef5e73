"""The record of the work that each typed decision was made for.

The review page writes that work into the decision. For one that a person typed, a file beside
overrides.toml records it when the decision is first read.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.model.results import write_json
from autograder.staff.decisions.kinds import Decision, Mark, Override, listed
from autograder.staff.flags import short_code
from autograder.support.errors import UsageError
from autograder.support.files import one_line

UNKNOWN_WORK = "unknown"  # no work has this id, so the decision waits to be confirmed


class IntendedWork(Struct, frozen=True):
    work: str
    inferred: bool = False  # from equal scores, because release 0.1.0 did not record the work


IntendedWorks = Mapping[str, IntendedWork]  # by `key_of` the decision


class _Record(Struct, frozen=True):
    format: Literal[1] = 1
    overrides: dict[str, IntendedWork] = {}


def key_of(decision: Override | Mark) -> str:
    """Name a decision by what it decides. A new reason does not make it a new decision."""
    if isinstance(decision, Mark):
        decided: object = [decision.question, sorted(decision.item_names), decision.points]
    else:
        decided = [decision.values(), [one_line(text) for text in listed(decision.accept)]]
    spelt = msgspec.json.encode(decided, order="sorted").decode()
    return f"{str(decision.student).casefold()} {spelt}"


def as_written(decision: Decision) -> str:
    """Return a code that tells a copy of a decision from the same thing decided once more."""
    return short_code(decision.id, decision.reason)


def split_key(key: str) -> tuple[str, str]:
    """Return the student as they were spelt, and what is decided, apart from accepted flags."""
    student, _, spelt = key.partition(" [")
    return student, spelt if spelt.startswith("{}") else spelt.partition("},[")[0]


def read_intended_works(overrides: Path) -> IntendedWorks:
    """Read the record that lies beside this overrides file, if there is one."""
    path = _beside(overrides)
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Record).overrides
    except FileNotFoundError:
        return {}
    except msgspec.MsgspecError as error:
        raise UsageError(f"{path} is damaged ({error}); restore it from a copy") from None


def add_intended_works(overrides: Path, new: IntendedWorks) -> None:
    """Record those that are not recorded yet."""
    recorded = read_intended_works(overrides)
    if not new.keys() <= recorded.keys():
        write_json(_beside(overrides), _Record(overrides={**new, **recorded}))


def _beside(overrides: Path) -> Path:
    return overrides.with_suffix(".applied.json")
