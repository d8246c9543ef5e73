"""Where things are in a course's folder."""

from pathlib import Path
from typing import NamedTuple


class Course(NamedTuple):
    """A folder with student/, test_cases/ and, for the staff, solutions/."""

    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Course":
        """Return the course that `folder` lies in, or an empty one at `folder` itself."""
        courses = (cls(place) for place in (folder, *folder.parents))
        return next((course for course in courses if course.public.is_dir()), cls(folder))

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

    def assignment_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.public.glob("*/assignment.toml"))
