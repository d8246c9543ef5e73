"""The project that this engine came in: its pyproject.toml, launchers and licence."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

import msgspec

from autograder.launch.requirements import name_in
from autograder.model.course import Course
from autograder.model.manifest import Table
from autograder.support.errors import UsageError
from autograder.support.files import read_toml
from autograder.support.project import ENGINE

_STAFF_EXTRAS = ("test", "lint", "cluster", "canvas", "site")


class DownloadParts(Table, frozen=True, rename="kebab"):
    """`tool.rlcourse.download` in pyproject.toml, which explains it."""

    always: list[str]
    with_library: list[str]
    drawing: list[str]


def project_folder() -> Path:
    """Return the checkout around the engine, or the copy of its files that a wheel carries."""
    for launcher in (ENGINE.parent / "grader.py", *ENGINE.parent.glob("*/project/grader.py")):
        if launcher.is_file() and launcher.with_name("pyproject.toml").is_file():
            return launcher.parent
    raise UsageError(f"grader.py and pyproject.toml are missing from {ENGINE.parent}")


@cache
def program_packages() -> tuple[str, ...]:
    """Return the engine, and the packages that hold the command line."""
    scripts = _settings(project_folder())["project"]["scripts"].values()
    return ENGINE.name, *(re.split(r"[.:]", script)[0] for script in scripts)


def folder_in_wheel() -> str:
    """Return where a wheel keeps the files that belong to no package."""
    return f"{program_packages()[-1]}/project"


def download_parts() -> DownloadParts:
    table = _settings(project_folder())["tool"]["rlcourse"]["download"]
    return msgspec.convert(table, DownloadParts)


def dependencies(course: Course) -> list[str]:
    """Return all that the staff's copy installs: the project's needs, and the course's."""
    own = _settings(project_folder())["project"]["dependencies"]
    return list(dict.fromkeys([*own, *added_by(course)]))


def added_by(course: Course) -> list[str]:
    """Return the dependencies in the pyproject.toml of a course that has a folder of its own."""
    if course.root.resolve() == project_folder().resolve():
        return []
    project = _settings(project_folder())["project"]
    added = _settings(course.root).get("project", {}).get("dependencies", [])
    return [
        need
        for need in added
        if name_in(need) != name_in(project["name"]) and need not in project["dependencies"]
    ]


def editor_paths() -> list[str]:
    """Return the folders in which an editor must look for what students import."""
    [environment] = _settings(project_folder())["tool"]["pyright"]["executionEnvironments"]
    return list(environment["extraPaths"])


def optional_dependencies() -> list[str]:
    extras = _settings(project_folder())["project"].get("optional-dependencies", {})
    return [need for extra in extras.values() for need in extra]


def modules_of(requirement: str) -> set[str]:
    """Return the names under which a package is imported, such as PIL for pillow."""
    name = name_in(requirement)
    installed = {
        module
        for module, owners in _owners().items()
        if name in map(name_in, owners) and module.isidentifier() and not module.startswith("_")
    }
    return installed or {name.replace("-", "_")}


def providing(packages: Collection[str], requirements: Iterable[str]) -> list[str]:
    """Return those of the requirements that provide one of the packages."""
    return [need for need in requirements if not modules_of(need).isdisjoint(packages)]


def comes_from_pip(package: str, course: Course) -> bool:
    """Tell whether one of the dependencies provides this package, so that it needs no copy."""
    return bool(providing([package], [*dependencies(course), *optional_dependencies()]))


def student_pyproject(
    packages: list[str], files: Collection[str], required: list[str], on_demand: Mapping[str, str]
) -> bytes:
    """Return the pyproject.toml of a download with these packages, files and requirements."""
    settings = _settings(project_folder())
    project = settings["project"]
    extras = project["optional-dependencies"]
    project["optional-dependencies"] = {k: v for k, v in extras.items() if k not in _STAFF_EXTRAS}
    project["dependencies"] = required
    others = {name.partition("/")[0] for name in (*files, "pyproject.toml")} - set(packages)
    wheel = {
        "dev-mode-exact": True,  # a plain .pth file with an accent in it stops Python on Windows
        "only-include": packages,
        "force-include": {name: f"{folder_in_wheel()}/{name}" for name in sorted(others)},
    }
    tool = {
        "hatch": {"build": {"targets": {"wheel": wheel}}},
        # An editor's test runner would show every check as broken: they run only in the grader.
        "pytest": {"ini_options": {"addopts": "--ignore=test_cases"}},
        "pyright": settings["tool"]["pyright"],
        "rlcourse": {"on-demand": {module: [on_demand[module]] for module in sorted(on_demand)}},
    }
    return msgspec.toml.encode(
        {"build-system": settings["build-system"], "project": project, "tool": tool}
    )


@cache
def _owners() -> Mapping[str, list[str]]:
    return packages_distributions()


def _settings(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    return read_toml(path, dict[str, Any]) if path.is_file() else {}
