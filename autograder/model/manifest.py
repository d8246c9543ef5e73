"""assignment.toml: what is handed in, what each check is worth, and the limits it runs under."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.model.course import MANIFEST, Course
from autograder.support.errors import UsageError, choose
from autograder.support.files import read_toml

Name = Annotated[str, Meta(pattern=r"^\w+$")]
FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]
PythonFile = Annotated[str, Meta(pattern=r"^\w+\.py$")]
QuestionPath = Annotated[str, Meta(pattern=r"^\w+\.\w+$")]
Amount = Annotated[float, Meta(ge=0, le=1e6)]
Points = Annotated[float, Meta(ge=-1e6, le=1e6)]  # given, or taken away
Limit = Annotated[float, Meta(gt=0, le=1e6)]

EDITIONS = "editions"  # the folder, beside assignment.toml, that holds the other editions
FULL = "full"  # the edition that has every question of assignment.toml
WRITE_UP_SUFFIXES = (".txt", ".md", ".pdf")  # a student may use any, whichever the manifest has


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table in which a misspelt key is an error."""


class Rule(Table, frozen=True):
    """One graded rule: a public check and, perhaps, a hidden one of the same name."""

    weight: Amount = 1
    seconds: Limit | None = None
    hidden: bool = True  # whether the public check may run again on hidden data
    # These two add to what `@needs` says beside the check.
    needs: list[str] = []
    after: list[str] = []


class RubricItem(Table, frozen=True):
    """Something that the staff may find in an answer. A mark is the sum of its items."""

    points: Points
    text: Annotated[str, Meta(min_length=1)]


class Question(Table, frozen=True):
    name: Name
    points: Amount
    title: str = ""
    checks: dict[Name, Rule] = {}
    same_as: QuestionPath | None = None  # a question of another assignment, whose checks it has
    extra_points: Amount = 0  # what its checks can earn above the maximum
    # A question with these has no checks: the staff mark it by hand.
    answer_file: FileName | None = None
    rubric: dict[Name, RubricItem] = {}
    # These serve editions, which pick among the questions.
    topic: str = ""  # a name that stays the same when the question's number changes
    files: list[PythonFile] = []  # those that it needs; by default, all
    builds_on: list[Name] = []  # the questions without which it cannot be set
    demos: list[str] = []
    text: str = ""  # what an edition adds to the question's section of the handout

    @property
    def best_score(self) -> float:
        return self.points + self.extra_points

    def part(self, rule: str) -> float:
        """Return the fraction of this question that one of its rules is."""
        return self.checks[rule].weight / sum(r.weight for r in self.checks.values())

    def share(self, rule: str) -> float:
        """Return the points that one of this question's rules is worth."""
        return self.best_score * self.part(rule)


class Limits(Table, frozen=True):
    check_seconds: Limit = 2
    total_seconds: Limit = 45
    memory_mb: Limit = 1024
    output_kb: Limit = 64
    message_mb: Limit = 2
    scratch_mb: Limit = 64
    file_kb: Limit = 1024
    answer_mb: Limit = 20  # for a write-up, which may be a PDF


class Library(Table, frozen=True):
    """The course's own code, which student files may import."""

    packages: list[str] = []
    prepare: str | None = None  # "module:function", called before any student code
    preload: list[str] = []  # imported once, outside the student's time
    download: list[str] = []  # the modules and packages that the demos start from; by default, all


class Manifest(Table, frozen=True):
    title: str
    points: Amount
    files: Annotated[list[PythonFile], Meta(min_length=1)]
    questions: list[Question]
    format: Literal[1] = 1
    attachments: list[FileName] = []
    partner_file: FileName | None = None
    has_hidden_checks: bool = False
    checks_from: list[Name] = []  # other assignments, whose checks the questions may list
    unused_checks: list[Name] = []  # checks of its own that no question lists
    edition: str = FULL
    withhold: list[str] = []
    ship: list[str] = []  # further files for the release, as patterns from the course's root
    unsearched: list[str] = []  # files to hand out, though no search for answers can read them
    demos: list[str] = []  # commands that must work in the release, such as "lab.py maze"
    library: Library = Library()
    limits: Limits = Limits()
    settings: dict[str, Any] = {}

    @property
    def text_files(self) -> list[str]:
        """What is handed in beside the code."""
        names = [*self.attachments, *self.write_ups, *filter(None, [self.partner_file])]
        return list(dict.fromkeys(names))

    @property
    def write_ups(self) -> list[str]:
        """The files, other than code, that are marked by hand."""
        names = (question.answer_file for question in self.questions)
        return [name for name in names if name and name not in self.files]

    @property
    def checked_questions(self) -> list[Question]:
        return [question for question in self.questions if not question.answer_file]

    @property
    def marked_questions(self) -> list[Question]:
        """The questions that the staff mark by hand."""
        return [question for question in self.questions if question.answer_file]

    def question_of(self, rule: str) -> Question:
        return next(question for question in self.questions if rule in question.checks)

    @property
    def best_scores(self) -> dict[str, float]:
        return {question.name: question.best_score for question in self.questions}

    @property
    def checked_points(self) -> float:
        return round(sum(question.points for question in self.checked_questions), 4)

    def without_rubrics(self) -> "Manifest":
        """Return a copy for students. A rubric tells what a good answer says."""
        return replace(self, questions=[replace(q, rubric={}) for q in self.questions])

    @property
    def all_demos(self) -> list[str]:
        return [*self.demos, *(demo for question in self.questions for demo in question.demos)]

    @property
    def rules(self) -> dict[str, Rule]:
        return {name: rule for q in self.questions for name, rule in q.checks.items()}

    def seconds_for(self, rule: str) -> float:
        return self.rules[rule].seconds or self.limits.check_seconds


def read_manifest(course: Course, assignment: str) -> Manifest:
    """Read a manifest, with the questions that it shares. Refuse one that does not add up."""
    path = course.checks_of(assignment) / MANIFEST
    return consistent(_with_shared_questions(path, course), path)


def consistent(manifest: Manifest, path: Path) -> Manifest:
    """Return the manifest that was read from `path`, unless it contradicts itself."""
    if problem := _inconsistency(manifest):
        raise UsageError(f"{path}: {problem}")
    return manifest


def _read(path: Path) -> Manifest:
    try:
        return read_toml(path, Manifest)
    except UsageError:
        _name_faulty_rule(path)
        raise


def _with_shared_questions(path: Path, course: Course, takers: tuple[Path, ...] = ()) -> Manifest:
    """Read a manifest, and fill in what it takes from other assignments. What it states wins.

    `takers` are the manifests that wait for this one. Two may take from each other.
    """
    manifest = _read(path)
    if path in takers:
        return manifest
    sources = [q.same_as.partition(".")[0] for q in manifest.questions if q.same_as]
    checks_from = list(dict.fromkeys([*manifest.checks_from, *sources]))
    others: dict[str, Manifest] = {}
    for name in checks_from:
        other = course.checks_of(name) / MANIFEST
        # A download has the other assignment's checks, but not its manifest.
        if other == path or not (other if name in sources else other.parent).exists():
            raise UsageError(f"{path}: there is no other assignment {name} to take checks from")
        if other.is_file():
            others[name] = _with_shared_questions(other, course, (*takers, path))
    # Their checks may import the helpers of a third assignment.
    indirect = [name for each in others.values() for name in each.checks_from]
    checks_from += [n for n in dict.fromkeys(indirect) if n not in (*checks_from, path.parent.name)]

    def filled_in(question: Question) -> Question:
        if not question.same_as:
            return question
        source, _, name = question.same_as.partition(".")
        offered = {q.name: q for q in others[source].questions}
        original = offered[choose(f"question of {source}", name, offered)]
        checks = original.checks | question.checks
        return replace(
            question,
            title=question.title or original.title,
            checks=checks,
            answer_file=question.answer_file or original.answer_file,
            rubric=original.rubric | question.rubric,
        )

    settings = {key: value for other in others.values() for key, value in other.settings.items()}
    return replace(
        manifest,
        questions=[filled_in(question) for question in manifest.questions],
        checks_from=checks_from,
        settings=settings | manifest.settings,
    )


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
    if not manifest.checked_questions:
        return "at least one of the `questions` needs `checks`"
    earlier: set[str] = set()
    for number, question in enumerate(manifest.questions):
        if unknown := set(question.files) - set(manifest.files):
            return f"`files` of {question.name} names {min(unknown)}, which is not handed in"
        if unknown := set(question.builds_on) - {q.name for q in manifest.questions[:number]}:
            return f"`builds_on` of {question.name} names {min(unknown)}, which is not listed above"
        if not question.title:
            return f"{question.name} needs a `title`"
        if problem := _grading_problem(question, manifest):
            return problem
        for name, rule in question.checks.items():
            if name in earlier:
                return f"`checks.{name}` is listed twice"
            for key, others in (("needs", rule.needs), ("after", rule.after)):
                if unknown := set(others) - earlier:
                    return f"`checks.{name}.{key}` names {min(unknown)}, which is not listed above"
            earlier.add(name)
    return None


def _grading_problem(question: Question, manifest: Manifest) -> str | None:
    """A question is graded by its checks, or else by hand."""
    name, file = question.name, question.answer_file
    if file is None:
        if question.rubric:
            return f"{name} has a `rubric`, so it needs an `answer_file`, which the staff read"
        if not any(rule.weight for rule in question.checks.values()):
            return f"`checks` of {name} needs a check with a `weight` above 0"
    elif question.checks:
        return f"{name} has both `checks` and an `answer_file`; make two questions of it"
    elif file not in manifest.files and Path(file).suffix.casefold() not in WRITE_UP_SUFFIXES:
        kinds = ", ".join(WRITE_UP_SUFFIXES)
        return f"`answer_file` of {name} must be one of `files`, or end in one of {kinds}"
    return None
