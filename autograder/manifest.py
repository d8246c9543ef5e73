"""assignment.toml: what is handed in, what each check is worth, and the limits it runs under."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.errors import UsageError
from autograder.toml_files import Table, read_toml

Name = Annotated[str, Meta(pattern=r"^\w+$")]
FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]
PythonFile = Annotated[str, Meta(pattern=r"^\w+\.py$")]
Amount = Annotated[float, Meta(ge=0, le=1e6)]
Limit = Annotated[float, Meta(gt=0, le=1e6)]


class Rule(Table, frozen=True):
    """One graded rule: a public check and, perhaps, a hidden one of the same name."""

    weight: Amount = 1
    needs: list[str] = []  # must pass first
    after: list[str] = []  # must run first, so that `passed` can ask about them
    seconds: Limit | None = None


class Question(Table, frozen=True):
    name: Name
    title: str
    points: Amount
    checks: dict[Name, Rule]

    def share(self, rule: str) -> float:
        """Return the points that one of this question's rules is worth."""
        return self.points * self.checks[rule].weight / sum(r.weight for r in self.checks.values())


class Limits(Table, frozen=True):
    check_seconds: Limit = 2
    total_seconds: Limit = 45
    memory_mb: Limit = 1024
    output_kb: Limit = 64
    message_mb: Limit = 2
    scratch_mb: Limit = 64
    file_kb: Limit = 1024


class Library(Table, frozen=True):
    """The course's own code, which student files may import."""

    packages: list[str] = []
    prepare: str | None = None  # "module:function", called before any student code
    preload: list[str] = []  # imported once, outside the student's time


class Manifest(Table, frozen=True):
    title: str
    points: Amount
    files: Annotated[list[PythonFile], Meta(min_length=1)]
    questions: list[Question]
    format: Literal[1] = 1
    attachments: list[FileName] = []
    partner_file: FileName | None = None
    has_hidden_checks: bool = False
    withhold: list[str] = []
    ship: list[str] = []  # further files for the release, as patterns from the course's root
    demos: list[str] = []  # commands that must work in the release, such as "lab.py maze"
    library: Library = Library()
    limits: Limits = Limits()
    settings: dict[str, Any] = {}

    @property
    def text_files(self) -> list[str]:
        """What is handed in beside the code."""
        return [*self.attachments, *filter(None, [self.partner_file])]

    @property
    def rules(self) -> dict[str, Rule]:
        return {name: rule for q in self.questions for name, rule in q.checks.items()}

    def seconds_for(self, rule: str) -> float:
        return self.rules[rule].seconds or self.limits.check_seconds

    def with_prerequisites(self, names: set[str]) -> list[str]:
        """Return these rules and all that must run before them, in running order."""
        wanted = set(names)
        for name, rule in reversed(self.rules.items()):
            if name in wanted:
                wanted.update(rule.needs, rule.after)
        return [name for name in self.rules if name in wanted]


def read_manifest(path: Path) -> Manifest:
    try:
        manifest = read_toml(path, Manifest)
    except UsageError:
        _name_faulty_rule(path)
        raise
    if problem := _inconsistency(manifest):
        raise UsageError(f"{path}: {problem}")
    return manifest


def _name_faulty_rule(path: Path) -> None:
    """msgspec writes a table's key as `[...]`, so each rule is validated again, by name."""

    class LooseQuestion(Struct):
        checks: dict[str, Any] = {}

    class LooseManifest(Struct):
        questions: list[LooseQuestion] = []

    for question in read_toml(path, LooseManifest).questions:
        for name, rule in question.checks.items():
            try:
                msgspec.convert(rule, Rule)
            except msgspec.ValidationError as error:
                raise UsageError(f"{path}: in `checks.{name}`: {error}") from None


def _inconsistency(manifest: Manifest) -> str | None:
    total = sum(question.points for question in manifest.questions)
    if abs(total - manifest.points) > 1e-9:
        return f"`points` is {manifest.points:g}, but the questions add up to {total:g}"
    if len({question.name.casefold() for question in manifest.questions}) < len(manifest.questions):
        return "two `questions` share a `name`"
    earlier: set[str] = set()
    for question in manifest.questions:
        if not any(rule.weight for rule in question.checks.values()):
            return f"`checks` of {question.name} needs a check with a `weight` above 0"
        for name, rule in question.checks.items():
            if name in earlier:
                return f"`checks.{name}` is listed twice"
            for key, others in (("needs", rule.needs), ("after", rule.after)):
                if unknown := set(others) - earlier:
                    return f"`checks.{name}.{key}` names {min(unknown)}, which is not listed above"
            earlier.add(name)
    return None
