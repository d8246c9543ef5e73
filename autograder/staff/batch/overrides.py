"""overrides.toml: the instructor's own decisions. It is read on every run, and never rewritten."""

from pathlib import Path
from typing import Literal

from msgspec import field
from msgspec.structs import replace

from autograder.assignment import Assignment
from autograder.errors import UsageError, choose
from autograder.files import write_atomically
from autograder.manifest import Amount, Manifest
from autograder.staff.batch.people import Directory, Person
from autograder.toml_files import Table, read_toml

_TEMPLATE = """\
# Your decisions, which every rerun applies. Students see the score, and never the reason.
format = 1
assignment = "{assignment}"

# [[override]]
# student = "name, id, login or e-mail address"
# reason = "why"
# total = {points:g}                  # the final score: no late penalty is taken from it
# scores = {{ {question} = 0 }}         # or else the scores of some questions
# use = ["path of a file"]    # which of two rival files to grade, as the report spells it
"""


class Override(Table, frozen=True):
    student: str | int
    reason: str
    total: Amount | None = None
    scores: dict[str, Amount] = field(default_factory=dict)
    use: tuple[str, ...] | str = ()

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.use,) if isinstance(self.use, str) else self.use


class OverridesFile(Table, frozen=True):
    format: Literal[1] = 1
    assignment: str | None = None
    override: tuple[Override, ...] = ()


def start_overrides(path: Path, assignment: Assignment) -> None:
    """Write a file of comments to begin from, unless there is one."""
    if not path.exists():
        manifest = assignment.manifest
        text = _TEMPLATE.format(
            assignment=assignment.name, points=manifest.points, question=manifest.questions[0].name
        )
        write_atomically(path, text.encode())


def read_overrides(path: Path, assignment: Assignment) -> list[Override]:
    file = read_toml(path, OverridesFile)
    if (file.assignment or assignment.name).casefold() != assignment.name.casefold():
        raise UsageError(
            f"{path} is for {file.assignment}, not {assignment.name};"
            " give each assignment an --out of its own"
        )
    overrides = []
    for override in file.override:
        try:
            overrides.append(_vetted(override, assignment.manifest))
        except UsageError as error:
            raise UsageError(f"{path}: the override for {override.student}: {error}") from None
    return overrides


def by_student(
    overrides: list[Override], directory: Directory, path: Path
) -> dict[Person, Override]:
    assigned: dict[Person, Override] = {}
    for override in overrides:
        student = directory.one(str(override.student), str(path))
        if assigned.setdefault(student, override) is not override:
            raise UsageError(f"{path}: {student} has two overrides")
    return assigned


def _vetted(override: Override, manifest: Manifest) -> Override:
    """Return the override with its questions spelt as the manifest spells them."""
    if not override.reason.strip():
        raise UsageError("it needs a `reason`")
    if override.total is None and not override.scores and not override.use:
        raise UsageError("it needs `total`, `scores` or `use`")
    if override.total is not None and override.scores:
        raise UsageError("it has both `total` and `scores`; give one")
    if (override.total or 0) > manifest.points:
        raise UsageError(f"it has a `total` above the maximum of {manifest.points:g}")
    points = {question.name: question.points for question in manifest.questions}
    scores = {choose("question", name, points): score for name, score in override.scores.items()}
    if len(scores) < len(override.scores):
        raise UsageError("it scores one question twice")
    for name, score in scores.items():
        if score > points[name]:
            raise UsageError(f"it gives {name} more than its {points[name]:g} points")
    return replace(override, scores=scores)
