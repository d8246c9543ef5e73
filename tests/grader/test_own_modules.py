"""Which modules are the student's own does not depend on what is installed on the machine."""

import sys
from importlib.util import find_spec

import pytest
from support.commands import run
from support.courses import edit, submit
from support.grading import COURSE, grade

from autograder.model.assignment import Assignment
from autograder.sandbox.staging import stage
from autograder.staff.publishing import project
from autograder.submission.library_names import DEPENDENCIES
from autograder.submission.own_modules import is_library
from autograder.submission.source import make_importable
from rlcourse import loader

BACKENDS = ["spawned", "in-process", *["forked"] * (sys.platform == "linux")]
AVERAGE = "def average(numbers):\n    return sum(numbers) / len(numbers)\n"


def with_helper(sums, folder, path):
    """Write a correct submission that needs its own file at `path`."""
    module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    submit(sums, folder, top=f"from {module} import average", mean="return average(numbers)")
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_text(AVERAGE)
    return folder


# Wherever pytest is, so is the package iniconfig, which the project does not declare.
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("path", ["iniconfig.py", "iniconfig/__init__.py", "iniconfig/maths.py"])
def test_an_own_module_comes_before_an_installed_package(sums, tmp_path, backend, path):
    assert find_spec("iniconfig")
    code = with_helper(sums, tmp_path / "code", path)
    assert grade(sums, code, backend=backend, hidden=False).score == 10


@pytest.mark.parametrize("backend", BACKENDS)
def test_it_does_so_even_if_a_library_has_imported_that_package(sums, tmp_path, backend):
    library = 'has_hidden_checks = true\n[library]\npreload = ["pytest"]'
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", library)
    code = with_helper(sums, tmp_path / "code", "pluggy.py")
    assert grade(Assignment.load(sums.course), code, backend=backend, hidden=False).score == 10


def test_a_demo_agrees_with_the_grader(tmp_path):
    solution = (COURSE.solutions / "qlearningAgents.py").read_text(encoding="utf-8")
    (tmp_path / "qlearningAgents.py").write_text(f"{solution}\nimport iniconfig, colorsys\n")
    (tmp_path / "iniconfig.py").write_text("print('my own module')")
    (tmp_path / "colorsys.py").write_text("raise SystemExit('a library was replaced')")
    done = run("gridworld.py", "-a", "q", "-k", "1", "-q", "--code", tmp_path)
    assert (done.returncode, "my own module" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize("name", ["test", "chunk", "tomllib", "compression", "profiling"])
def test_a_name_that_only_some_pythons_have_is_the_students(sums, tmp_path, name):
    code = with_helper(sums, tmp_path / "code", f"{name}.py")
    assert grade(sums, code, hidden=False).score == 10


def test_a_dependency_is_a_library_even_where_it_is_not_installed(sums, tmp_path, monkeypatch):
    code = with_helper(sums, tmp_path / "code", "scipy.py")
    monkeypatch.setattr(sys, "path", [])
    assert list(stage(sums, code).files) == ["sums.py"]


def test_the_classic_names_belong_only_to_assignments_that_serve_them(sums, tmp_path):
    loader.install()  # as another command in the same process may have done
    (tmp_path / "model.py").touch()
    make_importable(str(tmp_path))
    classic = Assignment.load(COURSE, "qlearning").manifest
    found = [is_library(name, classic) for name in ("util", "model")]
    (tmp_path / "model.py").unlink()
    assert found == [True, False]
    assert not is_library("util", sums.manifest)


def test_the_list_of_dependencies_follows_pyproject():
    declared = project.dependencies(COURSE)
    assert project.providing(DEPENDENCIES, declared) == declared
    assert {name for name in DEPENDENCIES if not project.providing([name], declared)} == set()
