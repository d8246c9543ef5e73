"""The packages that pyproject.toml asks for, and whether a Python has them."""

import ast
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from autograder.support.project import ROOT

ON_DEMAND = "tool.rlcourse.on-demand"  # a download's table of the packages that can wait

_TABLE_OR_LIST = re.compile(
    r"""^\[+([\w.-]+)\]|^([\w-]+) *= *(\[(?:[\s,]|#.*\n|"(?:[^"\\]|\\.)*"|'[^']*')*\])""", re.M
)
_INSTALLED = re.compile(r"(.+?)-(\d.*)\.(?:dist|egg)-info")


class Requirements:
    """The requirements in pyproject.toml."""

    def __init__(self) -> None:
        # Python 3.10 cannot read TOML, but a list of strings is written alike in Python.
        tables: dict[str, dict[str, list[str]]] = {}
        lists: dict[str, list[str]] = {}
        text = (ROOT / "pyproject.toml").read_text(encoding="utf-8-sig")
        for table, key, items in _TABLE_OR_LIST.findall(text):
            if table:
                lists = tables.setdefault(table, {})
            else:
                lists[key] = ast.literal_eval(items)
        self.required = tables.get("project", {}).get("dependencies", [])
        self.extras = tables.get("project.optional-dependencies", {})
        self.on_demand = tables.get(ON_DEMAND, {})

    def providing(self, module: str) -> list[str]:
        """Return the requirements that would make `module` importable."""
        known = [*self.required, *(need for extra in self.extras.values() for need in extra)]
        named = [need for need in known if name_in(need) == name_in(module)]
        return self.on_demand.get(module, named[:1])


def name_in(requirement: str) -> str:
    """Return a package's name, in the spelling by which pip compares names."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def missing(requirements: Iterable[str], folders: Iterable[str | Path] = sys.path) -> list[str]:
    """Return those that are absent or too old. One with a condition may not apply, so it passes."""
    # importlib.metadata would take longer than all the rest of the start.
    versions: dict[str, str] = {}
    for folder in folders:
        with suppress(OSError):
            for found in filter(None, map(_INSTALLED.fullmatch, os.listdir(folder))):  # noqa: PTH208
                versions.setdefault(name_in(found[1]), found[2])

    def is_met(requirement: str) -> bool:
        version, least = versions.get(name_in(requirement)), re.search(r"[>=~]=(.*)", requirement)
        return version is not None and (not least or _numbers(version) >= _numbers(least[1]))

    return [need for need in requirements if ";" not in need and not is_met(need)]


def _numbers(version: str) -> list[int]:
    release = re.split(r"[^\d.]", version.strip())[0]
    return [*map(int, re.findall(r"\d+", release)), 0, 0, 0][:4]
