"""Getting the packages that a download or a clone needs, with nothing but the standard library.

A Python that has them is used as it is. Any other is never changed: the command starts again in a
private environment, .venv, and pip installs them there.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from autograder.launch.environment import PrivateEnvironment
from autograder.launch.requirements import Requirements, missing
from autograder.support.project import ROOT

_IMPORT = re.compile(rb"^[ \t]*(?:import|from)[ \t]+(\w+)", re.M)

_launched: Requirements | None = None


class _Wanted(BaseException):
    """The command must start again with another package. Nothing on the way may catch this."""


@contextmanager
def packages_provided(folder: Path) -> Iterator[None]:
    """Run the block of a launcher in `folder` with all the packages that it turns out to need."""
    global _launched
    if folder != ROOT or sys.platform == "emscripten" or not (ROOT / "pyproject.toml").is_file():
        yield  # the program is installed, and its packages with it
        return
    again, project, private = list(sys.argv), Requirements(), PrivateEnvironment()
    ready = private.has(project.required) if private.is_running else not missing(project.required)
    if not ready:
        private.start(project.required, again)
    _launched = project
    try:
        yield
    except (ModuleNotFoundError, _Wanted) as error:
        module = error.name if isinstance(error, ModuleNotFoundError) else str(error)
        if not (wanted := project.providing(module or "")):
            raise
        private.start([*project.required, *wanted], again, module)
    finally:
        _launched = None


def provide(modules: Iterable[str], sources: Iterable[bytes] = ()) -> None:
    """Under a launcher, install what a worker is going to import, since it cannot do so itself.

    The student's `sources` may import any package that the staff will have when they grade.
    """
    if _launched:
        imported = {name.decode() for source in sources for name in _IMPORT.findall(source)}
        for module in (*modules, *sorted(imported & _launched.on_demand.keys())):
            package = module.partition(".")[0]
            if _launched.providing(package) and not find_spec(package):
                raise _Wanted(package)


def run_private_python(arguments: list[str]) -> NoReturn:
    """Become the private environment's Python, as `./run` does."""
    project = Requirements()
    PrivateEnvironment().start([*project.required, *project.extras.get("test", [])], arguments)
