"""Finding an assignment's checks: its own, shared ones, and hidden reruns."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from autograder.judge.job import Job
from autograder.judge.scorecard import Check
from autograder.judge.stored import StoredValues

CHECK = pytest.StashKey[Check]()
HIDDEN_FIXTURES = pytest.StashKey[set[str]]()  # of a public check that runs again


class _Folder(NamedTuple):
    """The public and hidden files of checks that one assignment keeps."""

    public: list[pytest.Module]
    hidden: list[pytest.Module]
    checks: list[pytest.Function]


class _File(pytest.Module):
    """A file of checks, collected with more fixtures than it defines itself."""

    defaults: Iterable[pytest.Module] = ()  # files whose fixtures it may override
    overrides: Iterable[pytest.Module] = ()  # files whose fixtures replace its own

    def _getobj(self) -> Any:
        module = super()._getobj()  # type: ignore[no-untyped-call]
        merged = type(module)(module.__name__)
        vars(merged).update(_fixtures(self.defaults) | vars(module) | _fixtures(self.overrides))
        return merged


def all_checks(
    job: Job, session: pytest.Session, files: list[pytest.Module], own: list[pytest.Function]
) -> list[pytest.Function]:
    """Return every check, labelled. pytest has found the assignment's `own` ones in `files`."""
    home, manifest = job.assignment.home, job.assignment.manifest
    hidden = [file for file in files if file.path.is_relative_to(home.hidden)]
    public = [file for file in files if file not in hidden]
    for item in own:
        _label(item, hidden=item.path.is_relative_to(home.hidden))
    checks = own + _reruns(job, session, _Folder(public, hidden, own))
    checks = [item for item in checks if item.stash[CHECK].rule not in manifest.unused_checks]
    for name in manifest.checks_from:
        folder = _shared_folder(job, session, name)
        defined = {item.stash[CHECK].rule for item in checks if not item.stash[CHECK].hidden}
        wanted, taken = manifest.rules.keys() - defined, {item.stash[CHECK] for item in checks}
        for item in folder.checks + _reruns(job, session, folder):
            if item.stash[CHECK].rule in wanted and item.stash[CHECK] not in taken:
                checks.append(item)
    return checks


def _shared_folder(job: Job, session: pytest.Session, name: str) -> _Folder:
    """Collect another assignment's checks. They keep their own fixtures."""
    home = job.assignment.course.home_of(name)
    public, hidden = home.public / name, home.hidden / name
    conftest = [_file(session, path) for path in public.glob("conftest.py")]

    def files_in(folder: Path) -> list[pytest.Module]:
        return [_file(session, path, conftest) for path in sorted(folder.glob("test_*.py"))]

    public_files, hidden_files = files_in(public), files_in(hidden) if job.runs_hidden else []
    checks = _collect(public_files, hidden=False) + _collect(hidden_files, hidden=True)
    return _Folder(public_files, hidden_files, checks)


def _reruns(job: Job, session: pytest.Session, folder: _Folder) -> list[pytest.Function]:
    """Return a hidden copy of each public check whose data would then be different."""
    if not job.runs_hidden or session.testsfailed:
        return []
    assignment = job.assignment
    copies = [
        _file(session, file.path, getattr(file, "defaults", ()), folder.hidden, copy=True)
        for file in folder.public
    ]
    hidden_fixtures, reruns = set(_fixtures(folder.hidden)), _collect(copies, hidden=True)
    for item in reruns:
        item.stash[HIDDEN_FIXTURES] = hidden_fixtures
    hidden_data = {"rng", *hidden_fixtures}
    written = {item.stash[CHECK] for item in folder.checks}
    wanted = {name for name, rule in assignment.manifest.rules.items() if rule.hidden}
    store = StoredValues.of(job, hidden=True)
    return [
        item
        for item in reruns
        if item.stash[CHECK].rule in wanted
        and item.stash[CHECK] not in written
        and hidden_data.intersection(item.fixturenames)
        and ("stored" not in item.fixturenames or store.covers(item.name))
    ]


def _file(
    session: pytest.Session,
    path: Path,
    defaults: Iterable[pytest.Module] = (),
    overrides: Iterable[pytest.Module] = (),
    *,
    copy: bool = False,
) -> _File:
    # pytest offers a fixture to all that has the same node id, so a copy needs its own.
    nodeid = "/".join(path.parts[-3:]) + (" again" if copy else "")
    file = _File.from_parent(session, path=path, nodeid=nodeid)
    file.defaults, file.overrides = defaults, overrides
    return file


def _collect(files: Iterable[pytest.Module], *, hidden: bool) -> list[pytest.Function]:
    found = [item for file in files for item in file.session.genitems(file)]
    return [_label(item, hidden=hidden) for item in found if isinstance(item, pytest.Function)]


def _label(item: pytest.Function, *, hidden: bool) -> pytest.Function:
    item.stash[CHECK] = Check(item.originalname.removeprefix("test_"), hidden)
    return item


def _fixtures(files: Iterable[pytest.Module]) -> dict[str, Any]:
    """Return what the files define, less their checks and marks. pytest picks out the fixtures."""
    return {
        name: value
        for file in files
        for name, value in vars(file.obj).items()
        if callable(value) and not name.startswith(("test_", "pytestmark"))
    }
