"""Where things are in a course's folder."""

from pathlib import Path
from typing import NamedTuple

from autograder.support.errors import UsageError
from autograder.support.project import ROOT

SETTINGS = "rlcourse.toml"  # `start` writes it. A course that has it builds on the project
MANIFEST = "assignment.toml"


class Course(NamedTuple):
    """A folder with student/, test_cases/ and, for the staff, solutions/.

    One that `start` made holds only what is the instructor's. The project has the rest.
    """

    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Course":
        """Return the course that `folder` lies in, or an empty one at `folder` itself."""
        courses = (cls(place) for place in (folder, *folder.parents))
        found = (each for each in courses if each.public.is_dir() or each.builds_on_project)
        return next(found, cls(folder))

    @classmethod
    def project(cls) -> "Course":
        """Return the staff's clone that this program lies in."""
        project = cls(ROOT)
        if not (project.solutions.is_dir() and project.hidden.is_dir()):
            raise UsageError(
                "this copy of rlcourse has no solutions or hidden checks; install the staff's"
                " clone in its place, with: python -m pip install -e CLONE"
            )
        return project

    @property
    def student(self) -> Path:
        return self.root / "student"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def public(self) -> Path:
        return self.root / "test_cases" / "public"

    @property
    def hidden(self) -> Path:
        return self.root / "test_cases" / "hidden"

    @property
    def settings(self) -> Path:
        return self.root / SETTINGS

    @property
    def builds_on_project(self) -> bool:
        return self.settings.is_file()

    @property
    def layers(self) -> list["Course"]:
        """The folders that it is made of. Where two have the same thing, the first counts."""
        return [self, self.project()] if self.builds_on_project else [self]

    def home_of(self, assignment: str) -> "Course":
        """Return the layer that has an assignment's manifest, checks and solution."""
        homes = (each for each in self.layers if (each.public / assignment / MANIFEST).is_file())
        return next(homes, self)

    def checks_of(self, assignment: str) -> Path:
        """Return the folder of an assignment's manifest and public checks."""
        return self.home_of(assignment).public / assignment

    def name_of(self, path: Path) -> str:
        """Return a path as a download spells it: from the root of its layer."""
        roots = [each.root for each in self.layers if path.is_relative_to(each.root)]
        return path.relative_to(max(roots, key=lambda root: len(root.parts))).as_posix()

    def assignment_names(self) -> list[str]:
        manifests = (path for each in self.layers for path in each.public.glob(f"*/{MANIFEST}"))
        return sorted({path.parent.name for path in manifests})
