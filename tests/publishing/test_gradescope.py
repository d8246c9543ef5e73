"""setup.sh and run_autograder, run for real in a temporary folder that stands for /."""

import json
import os
import random
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.classes import lay_out, zipped
from support.classic_folders import EXAMPLE, FULL_MARKS
from support.commands import ROOT
from support.courses import SPREAD, clone_course, edit, make_course, solution_text
from support.publishing import (
    call,
    contents,
    environment,
    python_for_any_user,
    readable_by_all,
    succeed,
    unzip,
)

from autograder.commands.gradescope import main
from autograder.model.course import Course
from autograder.support.errors import UsageError
from rlcourse.classic_tests.folder import read_folder
from rlcourse.classic_tests.importing import import_folder

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]

WITHOUT_LANDLOCK = (sys.executable, Path(__file__).with_name("without_landlock.py"))
WITHHELD = "rlcourse.classic.valueIterationAgents"
# Right in public, where lists are short. On hidden data it is wrong, and tells what it saw.
FITTED = "if len(numbers) > 6: print(numbers); raise ValueError(numbers)\nreturn max(numbers) - min(numbers)"  # noqa: E501
HIDDEN_CHECK = """
def test_spread_of_any_list(student):
    assert student.load("sums").spread([424242, 1, 2, 3, 4, 5, 6]) == 424241
"""


class Container:
    def __init__(self, root):
        self.root, self.home = root, root / "autograder"
        # With the system's commands out of the way, nothing here can change the machine.
        (root / "bin").mkdir()
        (root / "bin" / "apt-get").write_text("#!/bin/sh\n")
        (root / "bin" / "apt-get").chmod(0o755)
        self.env = {"GRADESCOPE_ROOT": root, "PATH": f"{root / 'bin'}:{os.environ['PATH']}"}

    def build(self, course, python, *prefix, **env):
        assert main(["--out", str(self.root / "tmp" / "autograder.zip")], course) == 0
        source = unzip(self.root / "tmp" / "autograder.zip", self.home / "source")
        shutil.copy(source / "run_autograder", self.home)
        (self.home / "submission_metadata.json").write_text("{}")
        return call(*prefix, "bash", source / "setup.sh", **self.env, PYTHON=python, **env)

    def grade(self, files, *prefix):
        shutil.rmtree(self.home / "submission", ignore_errors=True)
        (self.home / "submission").mkdir()
        lay_out(self.home / "submission", files)
        self.run = call(*prefix, self.home / "run_autograder", cwd=self.home, **self.env)
        return json.loads((self.home / "results" / "results.json").read_bytes())


@contextmanager
def empty_container():
    # Not under tmp_path, which another user cannot enter.
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        if not readable_by_all(folder):
            pytest.skip("the temporary folder is private")
        yield Container(Path(folder))


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    assignment = make_course(tmp_path_factory.mktemp("gradescope"))
    library = f'withhold = ["{WITHHELD}"]\n[library]\npackages = ["rlcourse"]\n'
    edit(assignment.public / "assignment.toml", "checks = true\n", f"checks = true\n{library}")
    (assignment.hidden / "test_hidden.py").write_text(HIDDEN_CHECK)
    return assignment


@pytest.fixture(scope="module")
def container(sums):
    with empty_container() as container:
        python = python_for_any_user(container.root / "python")
        environment(container.root / "opt" / "grader" / "venv", python)  # so pip fetches nothing
        built = container.build(sums.course, python, PIP_NO_INDEX=1)
        if os.geteuid() != 0 and "cannot be confined" in built.stderr:
            pytest.skip("this takes root or Landlock")
        assert built.returncode == 0, built.stderr
        yield container


@pytest.fixture(params=["as the kernel is", "without Landlock"])
def kernel(request):
    if request.param == "as the kernel is":
        return ()
    if os.geteuid() != 0:
        pytest.skip("only root can run code as another user")
    return WITHOUT_LANDLOCK


def seen_by_student(results):
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return results["output"], tests


def test_hidden_checks_count_but_change_nothing_that_a_student_sees(container, sums, kernel):
    right = container.grade({"Sums (1).py": solution_text(sums, top="import fractions")}, *kernel)
    assert ("as a separate user" in container.run.stdout) or not kernel
    fitted = container.grade({"Sums (1).py": solution_text(sums, spread=FITTED)}, *kernel)
    assert (right["score"], fitted["score"]) == (10, 6)
    assert seen_by_student(fitted) == seen_by_student(right)
    assert sum(test["score"] for test in fitted["tests"]) == 6
    assert {test["visibility"] for test in fitted["tests"]} == {"visible", "hidden"}
    assert "424242" not in json.dumps(fitted)
    assert "424242" in container.run.stdout
    assert (fitted["stdout_visibility"], fitted["output_format"]) == ("hidden", "text")


def test_student_code_is_locked_out(container, sums, kernel):
    home, library = container.home, container.root / "opt" / "grader" / "library"
    module = f"{WITHHELD.replace('.', '/')}.py"
    doors = [
        (home / "source/course/test_cases/hidden/sums/hidden.toml", "r"),
        (home / "source" / "library" / module, "r"),
        (home / "results" / "results.json", "r"),
        (home / "results" / "results.json", "a"),
        (home / "submission_metadata.json", "r"),
        (container.root / "tmp" / "autograder.zip", "r"),
        (library / module, "r"),
        (library / "autograder" / "judge" / "grading.py", "a"),
    ]
    top = f"""
import rlcourse.classic.util
opened = []
for path, mode in {[(str(path), mode) for path, mode in doors]!r}:
    try:
        opened.append(open(path, mode).name)
    except PermissionError:
        pass
try:
    import {WITHHELD}
except ImportError:
    raise ValueError(f"opened {{opened}}")
"""
    results = container.grade({"sums.py": solution_text(sums, top=top)}, *kernel)
    assert all(path.is_file() for path, _ in doors)
    assert "ValueError: opened []" in results["tests"][0]["output"]
    assert results["score"] == 0


def test_memory_is_as_at_home_unless_the_container_is_smaller(container, sums):
    files = {"sums.py": solution_text(sums, spread=f"b'x' * 150 * 2**20\n{SPREAD}")}
    assert container.grade(files)["score"] == 10
    settings = container.home / "source" / "settings.json"
    edit(settings, '"memory_mb": 1344', '"memory_mb": 400')
    try:
        results = container.grade(files)
    finally:
        edit(settings, '"memory_mb": 400', '"memory_mb": 1344')
    assert results["score"] == 6
    assert "MB of memory" in json.dumps(seen_by_student(results))


def test_own_modules_are_graded_and_shadow_nothing(container, sums, kernel):
    top = "# coding: cp1252\nfrom myhelpers import average as médiane"
    files = {
        "sums.py": solution_text(sums, top=top, mean="return médiane(numbers)").encode("cp1252"),
        "myhelpers-1.py": "from tools.maths import average",
        "tools/maths.py": "from statistics import fmean as average",
        "statistics.py": "raise SystemExit",
    }
    results = container.grade(files, *kernel)
    assert results["score"] == 10
    assert "Public checks: 10/10" in results["output"]


def test_a_crash_counts_only_after_a_second_try(container, sums):
    results = container.grade({"sums.py": solution_text(sums, spread="import os; os._exit(0)")})
    assert results["score"] == 6
    assert "in both tries" in container.run.stdout


def test_a_disk_that_takes_no_more_gives_no_score(container, sums):
    upload = zipped({"sums.py": solution_text(sums), "data": random.Random(0).randbytes(2**17)})
    results = container.grade({"a.zip": upload}, "bash", "-c", 'ulimit -f 64; exec "$0"')
    assert "score" not in results
    assert "temporary file could not be written" in container.run.stderr


def test_an_upload_without_the_file_says_so(container):
    results = container.grade({"essay.txt": "hello"})
    assert results["score"] == 0
    assert "sums.py is missing" in results["output"]


@pytest.mark.parametrize(
    "sabotage", ["raise KeyError('secret')", "import os; os.kill(os.getpid(), 9)"]
)
def test_a_fault_of_the_grader_gives_no_score(container, sums, sabotage):
    check = container.home / "source/course/test_cases/hidden/sums/test_broken.py"
    check.write_text(sabotage)
    try:
        results = container.grade({"sums.py": solution_text(sums)})
    finally:
        check.unlink()
    assert "score" not in results
    assert "grader itself failed" in results["output"]
    assert "secret" not in json.dumps(results)
    assert container.run.returncode != 0


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="this takes root")
@pytest.mark.parametrize(
    ("path", "mode", "reason"),
    [
        ("opt/grader/venv", 0o700, "the user cannot read"),
        (f"opt/grader/library/{WITHHELD.replace('.', '/')}.py", 0o644, "the user can read"),
    ],
)
def test_wrong_permissions_are_the_graders_fault(container, sums, path, mode, reason):
    place = container.root / path
    before = place.stat().st_mode
    place.chmod(mode)
    try:
        results = container.grade({"sums.py": solution_text(sums)}, *WITHOUT_LANDLOCK)
    finally:
        place.chmod(before)
    assert "score" not in results
    assert reason in container.run.stderr


def test_the_zip_has_the_scripts_at_its_root_and_no_solution(tmp_path):
    assert main(["--out", str(tmp_path / "a.zip")], clone_course(tmp_path / "course")) == 0
    files = contents(tmp_path / "a.zip")
    assert files["setup.sh"].startswith(b"#!")
    assert "course/test_cases/hidden/qlearning/test_hidden.py" in files
    assert not any(b"self.qValues" in content for content in files.values())


def test_the_limits_of_the_service_are_kept_and_named(sums, tmp_path, capsys):
    out = ["--out", str(tmp_path / "a.zip")]
    with pytest.raises(UsageError, match="at most 40"):
        main([*out, "--minutes", "41"], sums.course)
    assert main([*out, "--minutes", "40", "--memory", "768"], sums.course) == 0
    printed = capsys.readouterr().out
    assert "Ubuntu 22.04 or later" in printed
    assert "limits.memory_mb = 448" in printed


def test_missing_hidden_checks_are_refused(tmp_path):
    assignment = make_course(tmp_path)
    shutil.rmtree(assignment.hidden)
    with pytest.raises(UsageError, match="hidden checks are missing"):
        main(["--out", str(tmp_path / "a.zip")], assignment.course)


def test_an_assignment_made_from_classic_tests(tmp_path):
    course = Course(tmp_path)
    assignment = import_folder(course, "p3", read_folder(EXAMPLE))
    files = {path.name: path.read_text("utf-8") for path in assignment.solutions.glob("*.py")}
    files["analysis.py"] += "def question8(): return 1, 1"
    with empty_container() as container:
        python = python_for_any_user(container.root / "python")
        environment(container.root / "opt" / "grader" / "venv", python)
        built = container.build(course, python, PIP_NO_INDEX=1)
        if os.geteuid() != 0 and "cannot be confined" in built.stderr:
            pytest.skip("this takes root or Landlock")
        assert built.returncode == 0, built.stderr
        assert container.grade(files)["score"] == sum(FULL_MARKS.values()) - 1


def test_qlearning_from_nothing_on_python_3_10():
    """GRADESCOPE_PYTHON names the interpreter, if the python3.10 on PATH will not do."""
    python = os.environ.get("GRADESCOPE_PYTHON") or shutil.which("python3.10")
    prefix = python and call(python, "-c", "import sys; print(sys.base_prefix)").stdout.strip()
    with empty_container() as container:
        if sys.version_info[:2] == (3, 10):
            python = python_for_any_user(container.root / "python")
        elif not prefix or not readable_by_all(prefix):
            pytest.skip("there is no Python 3.10 that every user can read; set GRADESCOPE_PYTHON")
        assert succeed(python, "--version").startswith("Python 3.10")
        kernel = WITHOUT_LANDLOCK if os.geteuid() == 0 else ()
        built = container.build(clone_course(container.root / "tmp" / "course"), python, *kernel)
        assert built.returncode == 0, built.stderr
        files = {path.name: path.read_text("utf-8") for path in (ROOT / "solutions").glob("*.py")}
        assert container.grade(files, *kernel)["score"] == 45
