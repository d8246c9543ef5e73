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

_AFTER_A_TOP_NAME = r"(/|\.py,|\.[\w.-]*(so|pyd),|\n)"
_OPTIONAL = re.compile(r";.*\bextra\b")


class Installed:
    """It reads the packages' records once, so make a new one after anything is installed."""

    def __init__(self) -> None:
        self._folders = library_path()

    def versions(self, module: str) -> set[str]:
        """Describe the packages that provide a top-level module, and all that they require.

        An example is {"numpy 2.1.0"}. The set is empty if the module is not installed.
        """
        waiting = self._providers(module)
        if not waiting:
            return set(self._copied_files(module))
        versions: dict[str, str] = {}
        while waiting:
            package = waiting.pop(0)
            metadata = package.metadata  # `name` and `version` would each read it again
            if (name := name_in(metadata["Name"] or "")) in versions:
                continue  # as in an import, the first one wins
            versions[name] = metadata["Version"]
            for need in package.requires or []:
                if not _OPTIONAL.search(need):
                    waiting += distributions(name=name_in(need), path=self._folders)
        return {f"{name} {version}" for name, version in versions.items()}

    def _providers(self, module: str) -> list[Distribution]:
        """In Python 3.10, packages_distributions() misses many."""
        entry = re.compile(rf"\n{re.escape(module)}{_AFTER_A_TOP_NAME}")
        return [package for package, listing in self._listings if entry.search(listing)]

    @cached_property
    def _listings(self) -> list[tuple[Distribution, str]]:
        """Each package, with a line for each of its files and of its top-level names."""
        return [
            (each, f"\n{each.read_text('RECORD') or ''}\n{each.read_text('top_level.txt') or ''}\n")
            for each in distributions(path=self._folders)
        ]

    def _copied_files(self, module: str) -> Iterator[str]:
        """A module that was installed by copying it has no version, so its content stands in."""
        if spec := PathFinder.find_spec(module, self._folders):
            for place in spec.submodule_search_locations or [str(spec.origin)]:
                yield from (digest(path.read_bytes()) for path in files_under(Path(place)))
