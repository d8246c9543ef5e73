"""What a course's library may add to the browser workspace, in a module PACKAGE.workspace."""

from importlib import import_module
from importlib.util import find_spec
from typing import Protocol, cast

from autograder.model.assignment import Assignment


class View(Protocol):
    """The way to the library's page, which the workspace shows in a frame."""

    def publish(self, message: bytes) -> None: ...

    def receive(self, timeout: float) -> str:
        """Return the viewer's next event as JSON, or "" if none comes in time."""


class Hooks(Protocol):
    __name__: str
    TEACHING_FOLDERS: tuple[str, ...]  # whose files students may open, the most useful first

    def page_files(self) -> dict[str, bytes]:
        """Return page.html and what it loads. Its connection.js is replaced."""

    def connect(self, view: View) -> None:
        """Make the demos show themselves through `view`."""


def library_hooks(assignment: Assignment) -> list[Hooks]:
    names = [f"{package}.workspace" for package in assignment.manifest.library.packages]
    return [cast(Hooks, import_module(name)) for name in names if find_spec(name)]
