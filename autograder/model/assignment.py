"""One assignment of a course: its manifest and the folders that hold its checks."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.launch.withheld import is_present
from autograder.model.course import MANIFEST, SETTINGS, Course
from autograder.model.manifest import EDITIONS, FULL, Manifest, Table, read_manifest
from autograder.support.errors import UsageError, choose
from autograder.support.files import decode_text, read_toml

DEFAULT_ASSIGNMENT_FILE = "default.txt"
STORED_VALUES = "expected.json"
HANDOUT = "handout.md"
ADDITIONS = "additions.md"  # to the handout
KIT_FOLDERS = ("checks", "diagnosis")  # of a library's package: they hold what the checks know
STARTER = "autograder.authoring.starter"  # what `new` copies, a solution among it


class HiddenSettings(Table, frozen=True):
    """hidden.toml. A new seed gives the hidden checks fresh data."""

    seed: int | str


class CourseSettings(Table, frozen=True):
    """The file that `start` writes."""

    seed: Annotated[str, Meta(min_length=16)]  # a short one could be guessed
    editions: dict[str, str] = {}  # by assignment: the one that its plain name means
    format: Literal[1] = 1


class HiddenData(NamedTuple):
    """What takes the place of the hidden folder's hidden.toml and expected.json."""

    seed: str
    values: str


class _Draft(Struct):
    files: list[str] = []
    withhold: list[str] = []


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    manifest: Manifest
    label: str  # what follows -A: NAME, or NAME:EDITION if that is not its usual edition
    hidden_data: HiddenData | None = field(default=None, repr=False)

    @classmethod
    def load(cls, course: Course, name: str | None = None) -> "Assignment":
        """Load NAME or NAME:EDITION, in any letter case, or else the course's default."""
        names = course.assignment_names()
        if not names:
            raise UsageError(f"{course.root} holds no assignment under test_cases/public")
        name, _, edition = (name or _default_name(course, names)).partition(":")
        name = choose("assignment", name, names)
        _refuse_half_a_copy(course, name)
        full, files = read_manifest(course, name), edition_files(course, name)
        usual = _usual_editions(course, names).get(name, full.edition)
        edition = choose(f"edition of {name}", edition or usual, [FULL, *files])
        label = name if edition.casefold() == usual.casefold() else f"{name}:{edition}"
        full = replace(full, edition=FULL)
        if edition == FULL:
            return cls(course, name, full, label)
        from autograder.model.editions import (
            read_edition,  # a download has no editions, and lacks it
        )

        return cls(course, name, read_edition(files[edition], course, name, full), label)

    @classmethod
    def load_all(cls, course: Course, name: str | None = None) -> list["Assignment"]:
        """Load the named assignment, or else every one."""
        names = course.assignment_names()
        if name or not names:
            return [cls.load(course, name)]
        return [cls.load(course, known) for known in names]

    @classmethod
    def load_own(cls, course: Course, name: str | None = None) -> list["Assignment"]:
        """Load the named assignment, or else each that the course has written or added to."""
        return [each for each in cls.load_all(course, name) if name or each.own_public.is_dir()]

    @classmethod
    def with_drafts(cls, course: Course) -> list["Assignment"]:
        """Load every one. Of a manifest with a mistake, take only what must be kept secret."""
        assignments = []
        for name in course.assignment_names():
            try:
                assignments.append(cls.load(course, name))
            except UsageError:
                assignments.append(cls(course, name, _outline(course.checks_of(name)), name))
        return assignments

    def in_edition(self, edition: str) -> "Assignment":
        return self.load(self.course, f"{self.name}:{edition}")

    def editions(self) -> list["Assignment"]:
        return [self.in_edition(edition) for edition in self.edition_names()]

    def edition_names(self) -> list[str]:
        return [FULL, *edition_files(self.course, self.name)]

    def owner_of(self, file: str) -> "Assignment":
        """Return the full assignment whose solution has this file.

        An edition may borrow one. So may a course's own assignment, from those of the project.
        """
        if self.manifest.edition != FULL:
            names = [self.name, *self.manifest.checks_from]
        elif self.course.builds_on_project and not (self.solutions / file).is_file():
            names = [q.same_as.partition(".")[0] for q in self.manifest.questions if q.same_as]
        else:
            return self
        owners = (self.load(self.course, f"{name}:{FULL}") for name in names)
        return next((owner for owner in owners if file in owner.manifest.files), self)

    def folder_with(self, file: str, code: Path) -> Path:
        """Return `code`, unless that is the solution and the file is another assignment's."""
        is_solution = code.resolve() == self.solutions.resolve()
        return self.owner_of(file).solutions if is_solution else code

    @property
    def home(self) -> Course:
        """Where its manifest, checks and solution are: in the course, or else in the project."""
        return self.course.home_of(self.name)

    @property
    def is_borrowed(self) -> bool:
        """Whether it is the project's, in a course that must write nothing there."""
        return self.home != self.course

    @property
    def public(self) -> Path:
        return self.course.checks_of(self.name)

    @property
    def own_public(self) -> Path:
        """`public`, or where the course keeps what it adds to a borrowed assignment."""
        return self.course.public / self.name

    @property
    def public_folders(self) -> list[Path]:
        """`public` and `own_public`, each once."""
        return list(dict.fromkeys([self.public, self.own_public]))

    @property
    def check_folders(self) -> list[Path]:
        """Its own public folder, and those of the assignments whose checks it shares."""
        return [self.course.checks_of(name) for name in (self.name, *self.manifest.checks_from)]

    @property
    def hidden_folders(self) -> list[Path]:
        """The hidden side of each of `check_folders`."""
        names = (self.name, *self.manifest.checks_from)
        return [self.course.home_of(name).hidden / name for name in names]

    @property
    def hidden(self) -> Path:
        return self.home.hidden / self.name

    @property
    def solutions(self) -> Path:
        """solutions/, or solutions/NAME/ where another assignment has files of the same name."""
        own = self.home.solutions / self.name
        return own if own.is_dir() else self.home.solutions

    @property
    def student(self) -> Path:
        """student/, or student/NAME/ where the solutions have a folder of their own."""
        folders = [self._student_in(layer) for layer in (self.course, self.home)]
        return next(filter(self._has_a_file, folders), folders[-1])

    def _student_in(self, layer: Course) -> Path:
        own = layer.student / self.name
        has_own = self.solutions != self.home.solutions or self._has_a_file(own)
        return own if has_own else layer.student

    def _has_a_file(self, folder: Path) -> bool:
        return any((folder / name).is_file() for name in self.manifest.files)

    @property
    def harness(self) -> Path:
        """Code for the worker's side, such as a training loop: its own, or else a shared one."""
        paths = [folder / "harness.py" for folder in self.check_folders]
        return next(filter(Path.is_file, paths), paths[0])

    @property
    def seed_file(self) -> Path:
        return self.hidden / "hidden.toml"

    @property
    def private_seed_file(self) -> Path:
        """The seed that takes the place of a published one. Git ignores its folder."""
        return self.course.hidden / ".private" / f"{self.name}.toml"

    @property
    def hidden_checks_present(self) -> bool:
        declared = self.manifest.has_hidden_checks and self.seed_file.is_file()
        return declared or any(self.hidden.glob("test_*.py"))

    def shipped_paths(self) -> list[Path]:
        """Return the files and folders that `ship` matches, in each layer of the course."""
        paths: list[Path] = []
        for layer in self.course.layers:
            for pattern in self.manifest.ship:
                paths += sorted(layer.root.glob(pattern))
        return paths

    def left_out(self) -> set[str]:
        """Return what this assignment withholds, and what others do that it does not preload."""
        others = {m for other in self.with_drafts(self.course) for m in other.manifest.withhold}
        others = {m for m in others if is_present(m.partition(".")[0])}  # a draft's may not be
        return others.difference(self.manifest.library.preload).union(self.manifest.withhold)

    def withheld(self) -> list[str]:
        """Return the modules that student code may neither import nor read while it is graded."""
        packages = self.manifest.library.packages
        kits = [f"{package}.{part}" for package in packages for part in KIT_FOLDERS]
        return sorted({*self.left_out(), *kits, STARTER})

    def hidden_seed(self) -> str:
        return self.hidden_data.seed if self.hidden_data else read_seed(self.seed_file)

    def hidden_values(self) -> str:
        return self.hidden_data.values if self.hidden_data else read_values(self.hidden)


def read_settings(course: Course) -> CourseSettings:
    return read_toml(course.settings, CourseSettings)


def read_seed(path: Path) -> str:
    if not path.is_file():
        raise UsageError(f"there is no {path}; the `generate` command writes one")
    return str(read_toml(path, HiddenSettings).seed)


def read_values(folder: Path) -> str:
    """Return the text of a folder's stored values, which is empty if it has none."""
    path = folder / STORED_VALUES
    return decode_text(path.read_bytes()) if path.is_file() else ""


def _outline(public: Path) -> Manifest:
    """Return what a manifest with a mistake hands in and withholds."""
    path = public / MANIFEST
    try:
        draft = read_toml(path, _Draft)
    except UsageError:
        if "withhold" in decode_text(path.read_bytes()):  # to guess might leak an answer
            raise
        draft = _Draft()
    return Manifest(public.name, 0, draft.files, [], withhold=draft.withhold)


def edition_files(course: Course, name: str) -> dict[str, Path]:
    """Return an assignment's other editions, by name. The course's own wins over the project's."""
    folders = (course.checks_of(name), course.public / name)
    files = {path.stem: path for each in folders for path in each.glob(f"{EDITIONS}/*.toml")}
    return dict(sorted(files.items()))


def _usual_editions(course: Course, names: list[str]) -> dict[str, str]:
    chosen = read_settings(course).editions if course.builds_on_project else {}
    return {choose(f"assignment in {SETTINGS}", name, names): chosen[name] for name in chosen}


def _refuse_half_a_copy(course: Course, name: str) -> None:
    """Of a borrowed assignment, a changed check would be handed out and never used to grade."""
    if course.home_of(name) == course:
        return
    own, hidden = course.public / name, course.hidden / name
    found = [*own.rglob("*.py"), *own.glob(HANDOUT), *own.glob(STORED_VALUES)]
    found += [path for path in hidden.rglob("[!.]*") if path.suffix in (".py", ".toml", ".json")]
    if found:
        raise UsageError(
            f"{found[0]} would not be used, because {name} is the project's. Add to its handout in"
            f" {ADDITIONS}. To change more, move that file away and run: rlcourse adopt {name}"
        )


def _default_name(course: Course, names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    for layer in course.layers:
        if (default := layer.public / DEFAULT_ASSIGNMENT_FILE).is_file():
            return decode_text(default.read_bytes()).strip()
    raise UsageError(f"name an assignment with -A; choose from: {', '.join(names)}")
