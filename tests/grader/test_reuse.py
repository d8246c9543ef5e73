"""A result is reused just when nothing that it depends on has changed."""

import os
import shutil
import sys
from importlib import invalidate_caches
from importlib.metadata import version
from pathlib import Path

import pytest
from support.classes import lay_out, outcomes, read_grades
from support.commands import ROOT, run
from support.courses import edit, submit
from support.grading import COURSE
from support.publishing import succeed

from autograder.authoring.new import start_assignment
from autograder.model.assignment import Assignment
from autograder.staff.folder.installed import Installed
from autograder.staff.folder.result_keys import ResultKeys, digest, fingerprint

QLEARNING = Assignment.load(COURSE, "qlearning")
USES_TABLES = {"sums.py": b"import helpers", "helpers.py": b"def f():\n    import tables.io"}
PLAIN = {"sums.py": b"import math"}


def key(assignment, files):
    return ResultKeys(assignment, confined=True).key(files)


@pytest.fixture
def touch(monkeypatch):
    """Return a function that makes a file of this checkout seem to have another comment."""

    def touch(name):
        changed, read = ROOT / name, Path.read_bytes
        assert changed.is_file()
        monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == changed))

    return touch


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """An empty site-packages on the search path."""
    folder = tmp_path / "site-packages"
    folder.mkdir()
    monkeypatch.syspath_prepend(folder)
    return folder


def install(packages, name, number, module=None, requires=()):
    module, record = module or name, packages / f"{name}-0.dist-info"
    record.mkdir(exist_ok=True)
    lines = [f"Name: {name}", f"Version: {number}", *(f"Requires-Dist: {r}" for r in requires)]
    (record / "METADATA").write_text("\n".join(lines))
    (record / "RECORD").write_text(f"{module}.py,,\n{record.name}/RECORD,,\n")
    (packages / f"{module}.py").touch()
    invalidate_caches()


def test_the_digest_keeps_its_formula():
    """Folders that are already graded hold such digests."""
    known = "266580c70259d31ec07be93b8b2f3de51ed1a1c6c55b18fe6fc8215c47b4ff11"
    assert digest([("a.py", b"x = 1\n"), ("\N{GREEK SMALL LETTER PI}.py", b"")]) == known


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("autograder/judge/scorecard.py", True),
        ("autograder/worker/confine.py", True),
        ("rlcourse/diagnosis/td.py", True),
        ("rlcourse/classic/util.py", True),
        ("rlcourse/worlds/pacman/state.py", True),
        ("test_cases/public/qlearning/conftest.py", True),
        ("test_cases/hidden/qlearning/test_hidden.py", True),
        ("test_cases/hidden/qlearning/hidden.toml", False),  # only its seed counts
        ("layouts/BookGrid.grid", True),
        ("autograder/staff/review/templates/page.css", False),
        ("autograder/staff/archives.py", False),
        ("autograder/commands/grade.py", False),
        ("autograder/reports/text.py", False),
        ("autograder/reports/templates/result.html", False),
        ("rlcourse/display/palette.py", False),
        ("rlcourse/worlds/campus.py", False),
        ("test_cases/public/qlearning/handout.md", False),
        ("test_cases/public/maze/conftest.py", False),
    ],
)
def test_only_what_grading_uses_is_in_the_fingerprint(touch, name, matters):
    before = fingerprint(QLEARNING)
    touch(name)
    assert (fingerprint(QLEARNING) != before) == matters


def test_a_page_of_the_docs_that_is_shipped_is_not(touch):
    crowd = Assignment.load(COURSE, "crowd")
    before = fingerprint(crowd)
    touch(next(name for name in crowd.manifest.ship if name.endswith(".md")))
    assert fingerprint(crowd) == before


def test_confinement_and_pythons_version_are(sums, monkeypatch):
    seen = {key(sums, PLAIN), ResultKeys(sums, confined=False).key(PLAIN)}
    monkeypatch.setattr(sys, "version_info", (3, 99, 0))
    assert len({*seen, key(sums, PLAIN)}) == 3


def test_so_is_what_another_assignment_withholds(sums):
    start_assignment(sums.course, "more")
    before = fingerprint(sums)
    manifest = sums.course.public / "more" / "assignment.toml"
    edit(manifest, "format = 1", 'withhold = ["rlcourse.worlds.maps"]')
    assert fingerprint(sums) != before


@pytest.mark.parametrize("path", ['ROOT / "data" / "k.txt"', "f'../../../data/{name}.txt'"])
def test_so_is_a_file_elsewhere_in_the_course_that_a_check_names(sums, path):
    root = sums.course.root
    lay_out(sums.hidden, {"test_more.py": f"def read():\n    return open({path}), 'out'"})
    lay_out(root, {"data/k.txt": "1"})
    before = fingerprint(sums)
    lay_out(root, {"roster.csv": "name,id", "out/class/.batch/run.json": "{}", "out/a.csv": "1"})
    assert fingerprint(sums) == before
    lay_out(root, {"data/k.txt": "2"})
    assert fingerprint(sums) != before


def test_where_the_course_lies_is_not(sums, tmp_path):
    moved = sums.course._replace(root=shutil.copytree(sums.course.root, tmp_path / "moved"))
    assert key(Assignment.load(moved), PLAIN) == key(sums, PLAIN)


GRADE_AND_LIST = """
import sys
from pathlib import Path
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.judge.grading import grade
from autograder.judge.job import Job

assignment = Assignment.load(Course(Path.cwd()), sys.argv[1])
grade(Job(assignment, assignment.solutions, backend="in-process"))
for name, module in list(sys.modules.items()):
    if name.startswith(("autograder.", "rlcourse.")) and not hasattr(module, "__path__"):
        print(module.__file__)
"""


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "evacuation" else pytest.mark.slow)
        for name in COURSE.assignment_names()
    ],
)
def test_every_module_that_grading_really_imports_counts(name, monkeypatch):
    listed = succeed(sys.executable, "-c", GRADE_AND_LIST, name, cwd=ROOT).splitlines()
    imported = {Path(file).resolve().relative_to(ROOT).as_posix() for file in listed}
    hashed = {}
    monkeypatch.setattr("autograder.staff.folder.result_keys.digest", hashed.update)
    fingerprint(Assignment.load(COURSE, name))
    assert len(imported) > 20
    assert imported - hashed.keys() == set()


def test_a_library_module_counts_for_those_who_import_it(touch):
    draws = {"qlearningAgents.py": b"from rlcourse.display import charts"}
    before = [key(QLEARNING, draws), key(QLEARNING, PLAIN)]
    touch("rlcourse/display/palette.py")
    assert [key(QLEARNING, draws) == before[0], key(QLEARNING, PLAIN) == before[1]] == [False, True]


def test_a_package_counts_for_those_who_import_it(sums, packages):
    keys, plain = [key(sums, USES_TABLES)], key(sums, PLAIN)
    for name, number, more in [
        ("big_tables", "1.0", {"module": "tables", "requires": ["Time.Zones>=1"]}),
        ("time_zones", "1.0", {}),
        ("time_zones", "1.1", {}),
    ]:
        install(packages, name, number, **more)
        keys.append(key(sums, USES_TABLES))
    assert len(set(keys)) == 4
    assert key(sums, PLAIN) == plain


def test_batch_grades_again_once_a_missing_package_is_installed(sums, packages, tmp_path):
    submit(sums, tmp_path / "in" / "ana", top="import tables")
    submit(sums, tmp_path / "in" / "ben")

    def batch():
        arguments = ("batch", tmp_path / "in", "--out", tmp_path / "out", "--unconfined")
        search_path = os.pathsep.join(map(str, [ROOT, packages]))
        run("grader.py", *arguments, cwd=sums.course.root, PYTHONPATH=search_path)
        grades = outcomes(read_grades(tmp_path / "out"))
        return grades["ana"][1], len(list((tmp_path / "out" / ".batch" / "results").iterdir()))

    assert batch() == ("0", 2)
    install(packages, "tables", "1.0")
    assert batch() == ("10", 3)


def test_a_package_that_was_copied_in_counts_too(sums, packages):
    keys = {key(sums, USES_TABLES)}
    for text in ("x = 1", "x = 2"):
        (packages / "tables.py").write_text(text)
        invalidate_caches()
        keys.add(key(sums, USES_TABLES))
    assert len(keys) == 3


def test_a_package_that_is_never_used_does_not_count(sums, packages):
    install(packages, "tables", "1.0", requires=["plots; extra == 'all'"])
    before = key(sums, USES_TABLES)
    install(packages, "plots", "1.0")
    install(packages, "helpers", "1.0")  # the student's own module comes first
    assert key(sums, USES_TABLES) == before


def test_the_packages_of_the_checks_count_for_everyone(sums):
    def needed(assignment):
        return ResultKeys(assignment, confined=True).dependencies(PLAIN)

    scipy = f"scipy {version('scipy')}"
    assert f"pytest {version('pytest')}" in needed(sums)
    assert scipy in needed(Assignment.load(COURSE, "crowd"))
    assert scipy not in needed(sums)


def test_each_module_is_looked_up_once(sums, monkeypatch):
    asked = []
    monkeypatch.setattr(Installed, "versions", lambda self, name: asked.append(name) or set())
    keys = ResultKeys(sums, confined=True)
    assert len({keys.key({"sums.py": b"import tables.io # %d" % n}) for n in range(50)}) == 50
    assert asked.count("tables") == 1
