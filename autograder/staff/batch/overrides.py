"""overrides.toml: the staff's decisions. It is read on every run, and never rewritten.

A decision belongs to the work that it was made for. A second file, beside the first, records
which work that was.
"""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from autograder.assignment import Assignment
from autograder.errors import UsageError, choose
from autograder.files import write_atomically
from autograder.manifest import Amount, Manifest
from autograder.results import write_json
from autograder.staff.batch.history import History
from autograder.staff.batch.people import Directory, Person
from autograder.staff.batch.rows import Row
from autograder.toml_files import Table, read_toml

_TEMPLATE = """\
# Your decisions, which every rerun applies. Students see the score, and never the reason.
format = 1
assignment = "{assignment}"

# [[override]]
# student = "name, id, login or e-mail address"
# reason = "why"
# total = {points:g}                  # the final grade, whatever the late penalty is
# scores = {{ {question} = 0 }}         # or else the scores of some questions
# days_late = 0               # how late the work is; 0 means on time
# use = ["path of a file"]    # which of two files to grade, as the report spells it
"""


class Override(Table, frozen=True):
    """One decision about one student."""

    student: str | int
    reason: str
    total: Amount | None = None
    scores: dict[str, Amount] = field(default_factory=dict)
    days_late: Annotated[int, Meta(ge=0, le=1000)] | None = None
    use: tuple[str, ...] | str = ()
    work: str = ""  # the `Row.work_id` for which the staff have confirmed it

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.use,) if isinstance(self.use, str) else self.use


class OverridesFile(Table, frozen=True):
    format: Literal[1] = 1
    assignment: str | None = None
    override: tuple[Override, ...] = ()


class Decision(NamedTuple):
    """An override, and whether the work that it was made for is still the student's."""

    override: Override
    work: Literal["same", "probably the same", "changed"]


class _FirstUse(Struct, frozen=True):
    work: str
    inferred: bool = False  # from equal scores, because release 0.1.0 did not record the work


class _FirstUses(Struct, frozen=True):
    format: Literal[1] = 1
    overrides: dict[str, _FirstUse] = {}


def start_overrides(path: Path, assignment: Assignment) -> None:
    """Write a file of comments to begin from, unless there is one."""
    if not path.exists():
        manifest = assignment.manifest
        text = _TEMPLATE.format(
            assignment=assignment.name, points=manifest.points, question=manifest.questions[0].name
        )
        write_atomically(path, text.encode())


def read_overrides(path: Path, assignment: Assignment) -> list[Override]:
    """Read the file, and check each override against the assignment."""
    file = read_toml(path, OverridesFile)
    if (file.assignment or assignment.name).casefold() != assignment.name.casefold():
        raise UsageError(
            f"{path} is for {file.assignment}, not {assignment.name};"
            " give each assignment an --out of its own"
        )
    overrides = []
    for override in file.override:
        try:
            overrides.append(_validated(override, assignment.manifest))
        except UsageError as error:
            raise UsageError(f"{path}: the override for {override.student}: {error}") from None
    return overrides


def by_student(
    overrides: list[Override], directory: Directory, path: Path
) -> dict[Person, Override]:
    """Find the student of each override."""
    assigned: dict[Person, Override] = {}
    for override in overrides:
        student = directory.one(str(override.student), str(path))
        if assigned.setdefault(student, override) is not override:
            raise UsageError(f"{path}: {student} has two overrides")
    return assigned


def compare_with_work(
    overrides: dict[Person, Override], rows: list[Row], history: History, path: Path
) -> dict[Row, Decision]:
    """Tell for each override whether its work has changed, and record the work of each new one."""
    record = path.with_suffix(".applied.json")
    try:
        saved = msgspec.json.decode(record.read_bytes(), type=_FirstUses).overrides
    except FileNotFoundError:
        saved = {}
    except msgspec.MsgspecError as error:
        raise UsageError(f"{record} is damaged ({error}); restore it from a copy") from None
    first_uses, decisions = dict(saved), {}
    for row in rows:
        override = overrides.get(row.person)
        if override is None:
            continue
        first = first_uses.setdefault(_key(override), _first_use(row, history))
        if override.work:
            first = _FirstUse(override.work.strip().casefold())
        if first.work != row.work_id:
            decisions[row] = Decision(override, "changed")
        else:
            decisions[row] = Decision(override, "probably the same" if first.inferred else "same")
    if first_uses != saved:
        write_json(record, _FirstUses(overrides=first_uses))
    return decisions


def _key(override: Override) -> str:
    """Name a decision by what it decides. A new reason does not make it a new decision."""
    decided = [override.total, sorted(override.scores.items()), override.days_late, override.paths]
    return f"{str(override.student).casefold()} {msgspec.json.encode(decided).decode()}"


def _first_use(row: Row, history: History) -> _FirstUse:
    """The staff decided on what the last run showed them, even if new files have come since."""
    before = history.before(row)
    if before is None:
        return _FirstUse(row.work_id)
    if before.work:
        return _FirstUse(before.work)
    if before.checked_scores == row.checked_scores:
        return _FirstUse(row.work_id, inferred=True)
    return _FirstUse("unknown")


def _validated(override: Override, manifest: Manifest) -> Override:
    """Return the override with its questions spelt as the manifest spells them."""
    if not override.reason.strip():
        raise UsageError("it needs a `reason`")
    numbers = (override.total, override.days_late)
    if numbers == (None, None) and not override.scores and not override.use:
        raise UsageError("it needs `total`, `scores`, `days_late` or `use`")
    if override.total is not None and override.scores:
        raise UsageError("it has both `total` and `scores`; give one")
    points = {question.name: question.best_score for question in manifest.questions}
    if (override.total or 0) > (most := round(sum(points.values()), 4)):
        raise UsageError(f"it has a `total` above the maximum of {most:g}")
    scores = {choose("question", name, points): score for name, score in override.scores.items()}
    if len(scores) < len(override.scores):
        raise UsageError("it scores one question twice")
    for name, score in scores.items():
        if score > points[name]:
            raise UsageError(f"it gives {name} more than its {points[name]:g} points")
    return replace(override, scores=scores)
