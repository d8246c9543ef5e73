"""Which versions of other packages a worker would import on this machine."""

import re
from collections.abc import Iterator
from functools import cached_property
from importlib.machinery import PathFinder
from importlib.metadata import Distribution, distributions
from pathlib import Path

from autograder.launch.requirements import name_in
from autograder.support.bundle import digest, files_under
from autograder.worker.setup import library_path

_TOP_NAME = re.compile(r"^\w+(?=/|\.py,|\.[\w.-]*(?:so|pyd),|$)", re.MULTILINE)
_OPTIONAL = re.compile(r";.*\bextra\b")


class Installed:
    """It reads the packages' records once, so make a new one after anything is installed."""

    def __init__(self) -> None:
        self._folders = library_path()

    def versions(self, module: str) -> set[str]:
        """Describe the packages that provide a top-level module, and all that they require.

        An example is {"numpy 2.1.0"}. The set is empty if the module is not installed.
        """
        if module not in self._providers:
            return set(self._copied_files(module))
        versions: dict[str, str] = {}
        waiting = list(self._providers[module])
        while waiting:
            name = waiting.pop()
            if name not in versions and (package := self._packages.get(name)):
                versions[name] = package.version
                needs = package.requires or []
                waiting += [name_in(need) for need in needs if not _OPTIONAL.search(need)]
        return {f"{name} {version}" for name, version in versions.items()}

    @cached_property
    def _packages(self) -> dict[str, Distribution]:
        packages: dict[str, Distribution] = {}
        for package in distributions(path=self._folders):  # as in an import, the first one wins
            packages.setdefault(name_in(package.name or ""), package)
        return packages

    @cached_property
    def _providers(self) -> dict[str, set[str]]:
        """The packages by module. In Python 3.10, packages_distributions() misses many."""
        providers: dict[str, set[str]] = {}
        for name, package in self._packages.items():
            listing = "\n".join(package.read_text(f) or "" for f in ("RECORD", "top_level.txt"))
            for module in set(_TOP_NAME.findall(listing)):
                providers.setdefault(module, set()).add(name)
        return providers

    def _copied_files(self, module: str) -> Iterator[str]:
        """A module that was installed by copying it has no version, so its content stands in."""
        if spec := PathFinder.find_spec(module, self._folders):
            for place in spec.submodule_search_locations or [str(spec.origin)]:
                yield from (digest(path.read_bytes()) for path in files_under(Path(place)))
