"""The project that this engine came in: its pyproject.toml, launchers and licence."""

import re
from collections.abc import Collection
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

import msgspec

from autograder.course import Course
from autograder.errors import UsageError
from autograder.toml_files import read_toml

ENGINE = Path(__file__).parents[2]
_STAFF_EXTRAS = ("lint", "cluster")


def project_folder() -> Path:
    """Return the checkout around the engine, or the copy of its files that a wheel carries."""
    for launcher in (ENGINE.parent / "grader.py", *ENGINE.parent.glob("*/workspace/grader.py")):
        if launcher.is_file() and launcher.with_name("pyproject.toml").is_file():
            return launcher.parent
    raise UsageError(f"grader.py and pyproject.toml are missing from {ENGINE.parent}")


def program_packages() -> list[str]:
    """Return the engine, and the packages that hold the command line."""
    scripts = _settings(project_folder())["project"]["scripts"].values()
    return [ENGINE.name, *(re.split(r"[.:]", script)[0] for script in scripts)]


def workspace_name() -> str:
    """Return where a wheel keeps the files that belong to no package."""
    return f"{program_packages()[-1]}/workspace"


def dependencies(course: Course) -> list[str]:
    """Return what pip must install: the project's needs, and any that the course adds."""
    project = _settings(project_folder())["project"]
    added = _settings(course.root).get("project", {}).get("dependencies", [])
    needs = dict.fromkeys([*project["dependencies"], *added])
    return [need for need in needs if _name_in(need) != _name_in(project["name"])]


def comes_from_pip(package: str, course: Course) -> bool:
    """Tell whether one of the dependencies provides this package, so that it needs no copy."""
    needed = set(map(_name_in, dependencies(course)))
    if _name_in(package) in needed:
        return True
    return not needed.isdisjoint(map(_name_in, packages_distributions().get(package, [])))


def student_pyproject(course: Course, packages: list[str], files: Collection[str]) -> bytes:
    """Return the pyproject.toml of a download with these packages and files."""
    settings = _settings(project_folder())
    project = settings["project"]
    extras = project["optional-dependencies"] | {"test": []}  # `run` asks for this one
    project["optional-dependencies"] = {k: v for k, v in extras.items() if k not in _STAFF_EXTRAS}
    project["dependencies"] = dependencies(course)
    others = {name.partition("/")[0] for name in (*files, "pyproject.toml")} - set(packages)
    wheel = {
        "dev-mode-dirs": ["."],
        "only-include": packages,
        "force-include": {name: f"{workspace_name()}/{name}" for name in sorted(others)},
    }
    tool = {
        "hatch": {"build": {"targets": {"wheel": wheel}}},
        # An editor's test runner would show every check as broken: they run only in the grader.
        "pytest": {"ini_options": {"addopts": "--ignore=test_cases"}},
    }
    return msgspec.toml.encode(
        {"build-system": settings["build-system"], "project": project, "tool": tool}
    )


def _name_in(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def _settings(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    return read_toml(path, dict[str, Any]) if path.is_file() else {}
