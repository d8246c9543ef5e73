"""What a download holds of the library, and what its first run installs."""

import dataclasses
import shutil

import pytest
from msgspec.structs import replace
from support.commands import ROOT
from support.courses import edit
from support.grading import COURSE

from autograder.launch.requirements import name_in
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.publishing.imports import Library, module_name
from autograder.staff.publishing.release import Release
from autograder.support.bundle import write_folder, write_zip
from autograder.support.errors import UsageError
from rlcourse.loader import DEFAULT_NAMES, FLAT_NAMES

MAZE_RULES = "rlcourse.solvers.floor_mdp"  # one lab withholds it, and another preloads it


def with_keys(assignment, text):
    edit(assignment.public / "assignment.toml", "checks = true\n", f"checks = true\n{text}\n")
    return Assignment.load(assignment.course, assignment.name)


def modules(assignment):
    return set(map(module_name, Release(assignment).files))


def without_the_key(assignment):
    manifest = assignment.manifest
    library = replace(manifest.library, download=[])
    return dataclasses.replace(assignment, manifest=replace(manifest, library=library))


@pytest.fixture
def library(tmp_path):
    files = {
        "pack/__init__.py": b"",
        "pack/start.py": b"from . import near\nNAME = 'pack.named:f'\ndef f(): import pack.far",
        "pack/near.py": b"import numpy",
        "pack/far/__init__.py": b"def f(): import pack.command",
        "pack/far/pages/a.html": b"",
        "pack/named.py": b"",
        "pack/command.py": b"import pack.staff",
        "pack/staff/__init__.py": b"",
        "pack/staff/data.txt": b"",
    }
    write_folder(tmp_path, files)
    return Library({name: tmp_path / name for name in files}, for_staff=["pack.staff"])


def test_import_statements_are_followed_and_a_package_brings_its_data(library):
    found = library.reachable(["pack.start"])
    assert "numpy" in found
    expected = ["__init__.py", "start.py", "near.py", "far/__init__.py", "far/pages/a.html"]
    assert list(library.files(found)) == [f"pack/{name}" for name in expected]


def test_a_string_is_followed_only_when_that_is_asked_for(library):
    assert "pack.named" in library.reachable(["pack.start"], through_strings=True)


def test_an_assignment_that_does_not_use_the_library_gets_none_of_it(sums):
    assert not [name for name in modules(sums) if name.startswith("rlcourse.classic")]


def test_what_is_declared_comes_with_the_flat_names_and_nothing_else(sums):
    (sums.public / "handout.md").write_text("Run `lab.py policy`, and read rlcourse/envs/pacman.py")
    held = modules(with_keys(sums, 'library.download = ["rlcourse.labs.control"]'))
    assert {"rlcourse.labs.control.command", "rlcourse.display.player"} <= held
    assert {*FLAT_NAMES.values(), *filter(None, DEFAULT_NAMES.values())} <= held
    assert held.isdisjoint({"rlcourse.labs.policy", "rlcourse.envs"})


@pytest.mark.parametrize("keys", ['library.packages = ["rlcourse"]', 'ship = ["lab.py"]'])
def test_with_no_declaration_it_is_all_but_answers_and_the_staffs_code(sums, keys):
    held = modules(with_keys(sums, keys))
    assert {"rlcourse.labs.policy.command", "rlcourse.envs.pacman"} <= held
    unwanted = {MAZE_RULES, "rlcourse.checks.classic", "rlcourse.cli.new", "autograder.staff"}
    assert held & unwanted == set()


def test_an_answer_to_another_lab_comes_if_a_check_imports_it(sums):
    edit(sums.public / "test_public.py", "import statistics", f"import statistics, {MAZE_RULES}")
    release = Release(sums)
    assert MAZE_RULES in map(module_name, release.files)
    assert "scipy" in map(name_in, release.requirements)


def test_a_declared_module_that_does_not_exist_is_named(sums):
    with pytest.raises(UsageError, match=r"names rlcourse\.lab, which does not exist"):
        Release(with_keys(sums, 'library.download = ["rlcourse.lab"]'))


def test_the_first_run_installs_only_what_grading_may_import():
    release = Release(Assignment.load(COURSE, "qlearning"))
    first = set(map(name_in, release.requirements))
    assert {"numpy", "pytest-timeout", "rich"} <= first
    assert first.isdisjoint({"jinja2", "matplotlib", "scipy"})
    assert {"jinja2", "matplotlib", "scipy"} <= release.on_demand.keys()


@pytest.mark.parametrize(
    ("module", "installed"), [("rlcourse.envs.rendering", False), ("rlcourse.display.files", True)]
)
def test_what_draws_is_installed_at_once_only_if_a_check_imports_it(sums, module, installed):
    edit(sums.public / "test_public.py", "import statistics", f"import statistics, {module}")
    assert ("pillow" in map(name_in, Release(sums).requirements)) == installed


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.assignment_names())
def test_every_download_stays_under_1_mb_with_the_key_or_without(name, tmp_path):
    assignment = Assignment.load(COURSE, name)
    declared, undeclared = Release(assignment).files, Release(without_the_key(assignment)).files
    assert declared.keys() <= undeclared.keys()
    write_zip(tmp_path / "download.zip", undeclared)
    assert (tmp_path / "download.zip").stat().st_size < 10**6


@pytest.mark.slow
def test_an_assignment_that_release_0_2_0_made_from_classic_tests_has_a_download(tmp_path):
    course = Course(shutil.copytree(ROOT / "tests/released/0.2.0/imported", tmp_path / "course"))
    assert Release(Assignment.load(course)).objections() == []
