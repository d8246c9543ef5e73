import shutil
import subprocess
import sys
import textwrap
import zipfile

import msgspec
import pytest
from support.commands import ROOT
from support.courses import MEAN, edit, submit
from support.publishing import call, contents, environment, succeed, unzip

from autograder.assignment import Assignment
from autograder.commands.new import start_assignment
from autograder.commands.release import main
from autograder.course import Course
from autograder.errors import UsageError
from autograder.publishing import leaks
from autograder.publishing.release import Release, find_leaks

COURSE = Course(ROOT)
PLANNER = "rlcourse.classic.valueIterationAgents"
PLANNER_FILE = "rlcourse/classic/valueIterationAgents.py"


def with_keys(assignment, text):
    edit(assignment.public / "assignment.toml", "checks = true\n", f"checks = true\n{text}\n")
    return Assignment.load(assignment.course, assignment.name)


def unpacked(course, folder, name):
    assert main(["-A", name, "--out", str(folder / "release.zip")], course) == 0
    return unzip(folder / "release.zip", folder) / name


def test_the_release_grades_and_runs_a_demo_elsewhere(tmp_path):
    home = unpacked(COURSE, tmp_path, "qlearning")
    python, _ = environment(tmp_path / "venv")
    graded = succeed(python, "grader.py", "--code", ROOT / "solutions", "-q", "q1", cwd=home)
    assert "Total: 15/15" in graded
    assert "provisional" in graded
    assert "0.64" in succeed(python, "gridworld.py", "-a", "value", "-i", "100", cwd=home)
    assert [path.name for path in (home / "test_cases").iterdir()] == ["public"]
    assert Course(home).assignment_names() == ["qlearning"]
    assert not (home / "solutions").exists()
    assert (home / "run").stat().st_mode & 0o100
    project = msgspec.toml.decode((home / "pyproject.toml").read_bytes())["project"]
    assert project["optional-dependencies"]["test"] == []
    plain_pytest = subprocess.run([sys.executable, "-m", "pytest"], cwd=home, capture_output=True)
    assert plain_pytest.returncode == pytest.ExitCode.NO_TESTS_COLLECTED


def test_a_course_in_its_own_folder_gets_launchers_and_fresh_stubs(sums, tmp_path):
    (sums.course.root / "grader.py").unlink()
    sums = with_keys(sums, 'ship = ["gridworld.py", "layouts/Book*"]')
    submit(sums, sums.course.student)
    (sums.public / "handout.md~").write_text(MEAN)
    home = unpacked(sums.course, tmp_path / "out", "sums")
    assert (home / "layouts" / "BookGrid.grid").is_file()
    graded = call(environment(tmp_path / "venv")[0], "grader.py", cwd=home)
    assert "Total: 0/10" in graded.stdout
    assert "Next: write mean (q1)" in graded.stdout


def test_what_any_assignment_withholds_is_left_out_unless_it_is_preloaded(sums):
    start_assignment(sums.course, "other")
    other = with_keys(Assignment.load(sums.course, "other"), f'withhold = ["{PLANNER}"]')
    assert PLANNER_FILE not in Release(other).files
    assert PLANNER_FILE not in Release(sums).files
    sums = with_keys(sums, f'library.preload = ["{PLANNER}"]')
    assert PLANNER_FILE in Release(sums).files
    shutil.copy(ROOT / PLANNER_FILE, other.public / "planner.py")
    assert "a copy of the withheld" in find_leaks(other)[0]


def test_a_courses_own_package_is_copied_and_its_dependencies_are_not(sums, monkeypatch):
    root = sums.course.root
    (root / "tools").mkdir()
    (root / "tools" / "__init__.py").touch()
    (root / "pyproject.toml").write_text('project.dependencies = ["rlcourse[fast]", "sympy>=1"]')
    monkeypatch.syspath_prepend(root)
    files = Release(with_keys(sums, 'library.packages = ["tools", "numpy"]')).files
    assert "tools/__init__.py" in files
    assert not [name for name in files if name.startswith("numpy")]
    needs = msgspec.toml.decode(files["pyproject.toml"])["project"]["dependencies"]
    assert "sympy>=1" in needs
    assert "rlcourse[fast]" not in needs


def test_a_leak_stops_the_release(sums, tmp_path, capsys):
    edit(sums.public / "handout.md", "never empty.", f"never empty: `{MEAN.replace(' / ', '/')}`")
    assert main(["--out", str(tmp_path / "release.zip")], sums.course) == 1
    assert "handout.md holds text of solutions/sums.py" in capsys.readouterr().err
    assert not (tmp_path / "release.zip").exists()


def test_an_answer_outside_the_markers_stops_the_release(sums, tmp_path, capsys):
    marked = f"# BEGIN SOLUTION q1\n    {MEAN}\n    # END SOLUTION"
    edit(sums.course.solutions / "sums.py", marked, MEAN)
    assert main(["--out", str(tmp_path / "release.zip")], sums.course) == 1
    assert "they pass mean_of_a_pair" in capsys.readouterr().err
    assert not (tmp_path / "release.zip").exists()


def test_shipping_what_is_private_is_a_leak(sums):
    root = sums.course.root
    (root / "data").mkdir()
    (root / "data" / "link.toml").symlink_to(sums.hidden / "hidden.toml")
    with zipfile.ZipFile(root / "data" / "old.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(sums.course.solutions / "sums.py", "answer.py")
    found = "\n".join(find_leaks(with_keys(sums, 'ship = ["data", "solutions/*"]')))
    assert "data/link.toml is for the staff alone" in found
    assert "solutions/sums.py is for the staff alone" in found
    assert "data/old.zip/answer.py holds text of solutions/sums.py" in found


@pytest.fixture(scope="module")
def secrets():
    assignment = Assignment.load(COURSE, "qlearning")
    return [*leaks.answers(assignment), *leaks.hidden_material(assignment)]


def test_each_kind_of_secret_is_found(secrets):
    hidden = COURSE.hidden / "qlearning"
    solution = (COURSE.solutions / "qlearningAgents.py").read_text()
    checks = (hidden / "test_hidden.py").read_text()
    texts = {
        "line": max((line for line in solution.splitlines() if "self.alpha *" in line), key=len),
        "commented": textwrap.indent(solution[solution.index("def getAction") :][:500], "# "),
        "short answer": (COURSE.solutions / "analysis.py").read_text().replace('"', "'"),
        "check": checks[checks.rindex("def test_") :],
        "seed": f"Use {Assignment.load(COURSE, 'qlearning').hidden_seed()}.",
        "variant": (hidden / "variants.toml").read_text().split("[[wrong]]")[1],
    }
    for name, text in texts.items():
        assert leaks.search({name: text.encode()}, secrets), name


def test_trivial_lines_and_the_form_of_an_answer_are_no_leak(secrets):
    text = """question3() may return "NOT POSSIBLE".
        actions = self.getLegalActions(state)
        if not actions:
            return None
        return random.choice(actions)
    """
    assert leaks.search({"handout.md": text.encode()}, secrets) == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('ship = ["../*"]', "does not lie inside"),
        ('ship = ["maps/*"]', "matches no file"),
        ('withhold = ["rlcourse.solver"]', "does not exist"),
    ],
)
def test_a_slip_in_the_manifest_is_named(sums, keys, message):
    with pytest.raises(UsageError, match=message):
        find_leaks(with_keys(sums, keys))


def test_a_solution_without_markers_is_not_handed_out(sums):
    (sums.course.solutions / "sums.py").write_text(f"def mean(numbers):\n    {MEAN}\n")
    with pytest.raises(UsageError, match="BEGIN SOLUTION"):
        find_leaks(sums)


def test_out_cannot_overwrite_a_source_file(sums):
    with pytest.raises(UsageError, match=r"ends in \.zip"):
        main(["--out", str(sums.course.solutions / "sums.py")], sums.course)


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSE.assignment_names())
def test_every_release_has_all_that_its_public_checks_need(name, tmp_path):
    home = unpacked(COURSE, tmp_path, name)
    withheld = Assignment.load(COURSE, name).manifest.withhold
    names = "\n".join(contents(tmp_path / "release.zip"))
    assert not any(f"{module.replace('.', '/')}.py" in names for module in withheld)
    succeed(environment(tmp_path / "venv")[0], "grader.py", "--code", ROOT / "solutions", cwd=home)
