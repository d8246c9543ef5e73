import shutil
import subprocess
import sys
import textwrap
import zipfile

import msgspec
import pytest
from support.commands import ROOT
from support.courses import MEAN, edit, submit
from support.publishing import call, environment, succeed, unzip

from autograder.authoring.new import STARTER, start_assignment
from autograder.authoring.verify import checks_earned
from autograder.commands import generate, grade, pack
from autograder.commands.release import main
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.publishing import leaks, selection
from autograder.staff.publishing.handout import disagreement
from autograder.staff.publishing.imports import module_name
from autograder.staff.publishing.release import Release, find_leaks
from autograder.submission.fingerprints import is_stub
from autograder.support.bundle import write_folder
from autograder.support.errors import UsageError

pytestmark = pytest.mark.slow

COURSE = Course(ROOT)
PLANNER = "rlcourse.classic.valueIterationAgents"
LIBRARY = 'library.packages = ["rlcourse"]'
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
    assert not (home / PLANNER_FILE).exists()
    assert [path.name for path in (home / "test_cases").iterdir()] == ["public"]
    assert Course(home).assignment_names() == ["qlearning"]
    assert not (home / "solutions").exists()
    assert (home / "run").stat().st_mode & 0o100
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


def test_a_download_knows_its_stubs_even_before_generate_has_run(sums, tmp_path):
    edit(sums.solutions / "sums.py", "def mean", "# A later hint.\ndef mean")
    write_folder(tmp_path, Release(sums).files)
    stub = (tmp_path / "student" / "sums.py").read_text()
    assert "A later hint" in stub
    assert is_stub(tmp_path / "test_cases" / "public" / "sums", "sums.py", stub)


def test_an_edited_library_file_is_named_and_handed_in(sums, tmp_path, capsys, monkeypatch):
    write_folder(home := tmp_path / "home", Release(with_keys(sums, LIBRARY)).files)
    monkeypatch.chdir(home)
    for command in (grade, pack):
        command.main([], Course(home))
    assert "you have changed" not in capsys.readouterr().out
    (home / "rlcourse/__init__.py").write_text("mine = 1")
    for command in (grade, pack):
        command.main([], Course(home))
        assert "you have changed rlcourse/__init__.py." in capsys.readouterr().out
    with zipfile.ZipFile(home / "sums-submission.zip") as packed:
        assert packed.read("rlcourse/__init__.py") == b"mine = 1"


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


def refusal(assignment, tmp_path, capsys):
    assert main(["--out", str(tmp_path / "release.zip")], assignment.course) == 1
    assert not (tmp_path / "release.zip").exists()
    return capsys.readouterr().err


def test_an_answer_in_other_words_is_found_by_pasting_it(sums, tmp_path, capsys):
    (sums.public / "oracle.py").write_text("import math\ndef mean(x): return math.fsum(x) / len(x)")
    assert "oracle.py, pasted into sums.py, passes mean_of_a_pair" in refusal(
        sums, tmp_path, capsys
    )


def test_a_class_of_another_name_is_pasted_too(sums):
    (sums.course.solutions / "sums.py").write_text(
        "class Lists:\n"
        + "".join(
            f"    def {name}(self, numbers):\n        # BEGIN SOLUTION q1\n"
            f"        {answer}\n        # END SOLUTION\n"
            for name, answer in (("mean", MEAN), ("spread", "return 0"))
        )
        + "def mean(numbers): return Lists().mean(numbers)\n"
    )
    (sums.public / "tools.py").write_text(
        "class Tools:\n    def mean(self, x): return sum(x) / len(x)\n    def spread(self): pass\n"
    )
    assert "tools.py, pasted into sums.py" in find_leaks(sums)[0]


def test_a_new_question_that_the_library_answers_needs_that_module_withheld(sums, tmp_path, capsys):
    add_value_iteration(sums)
    assert f"{PLANNER_FILE}, pasted into sums.py, passes" in refusal(sums, tmp_path, capsys)
    keys = f'withhold = ["{PLANNER}"]\nship = ["gridworld.py", "layouts/Book*"]'
    sums = with_keys(sums, f'{keys}\ndemos = ["gridworld.py -a value -i 3 -q"]')
    assert not (unpacked(sums.course, tmp_path, "sums") / PLANNER_FILE).exists()
    assert checks_earned(sums, {"sums.py": f"from {PLANNER} import *"}) == []


def add_value_iteration(sums):
    edit(sums.public / "assignment.toml", "checks = true\n", f"checks = true\n{LIBRARY}\n")
    edit(
        sums.public / "assignment.toml", "spread_of_any_list =", "plans = {}\nspread_of_any_list ="
    )
    with (sums.course.solutions / "sums.py").open("a") as solution:
        solution.write(
            "class ValueIterationAgent:\n    def __init__(self, mdp, discount, iterations):\n"
            "        # BEGIN SOLUTION q2\n        self.iterations = iterations\n"
            "        # END SOLUTION\n"
        )
    with (sums.public / "test_public.py").open("a") as checks:
        checks.write(
            'def test_plans(student):\n    """It plans."""\n'
            '    student.load("sums").ValueIterationAgent(None, 0.9, 0)\n'
        )


def test_the_checks_that_an_assignment_shares_go_with_it(sums, tmp_path):
    start_assignment(sums.course, "other")
    other = Assignment.load(sums.course, "other")
    (other.solutions / "other").mkdir()
    shutil.copy(sums.solutions / "sums.py", other.solutions)
    for path in (
        *other.public.glob("*.py"),
        *other.hidden.glob("*.py"),
        other.public / "handout.md",
    ):
        path.unlink()
    (other.public / "assignment.toml").write_text(
        'title = "Other"\npoints = 3\nfiles = ["sums.py"]\nhas_hidden_checks = true\n'
        'questions = [{name = "q1", points = 2, same_as = "sums.q1"},'
        ' {name = "q2", points = 1, same_as = "sums.q2"}]\n'
    )
    home = unpacked(sums.course, tmp_path, "other")
    assert (home / "student" / "sums.py").is_file()
    assert not (home / "test_cases" / "public" / "sums" / "handout.md").exists()
    hidden = selection.hidden_checks(Assignment.load(sums.course, "other"))
    assert "test_cases/hidden/sums/test_hidden.py" in hidden
    assert "test_cases/hidden/sums/variants.toml" not in hidden


def test_a_download_that_cannot_grade_is_not_released(sums, tmp_path, capsys):
    edit(sums.public / "test_public.py", "import statistics", f"import statistics, {PLANNER}")
    assert f"leaves out {PLANNER}" in refusal(sums, tmp_path, capsys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('ship = ["gridworld.py"]\ndemos = ["gridworld.py -a value -q"]', "BookGrid"),
        ('ship = ["crawler.py"]\nwithhold = ["rlcourse.worlds.crawler"]', "crawler.py --help"),
    ],
)
def test_a_download_whose_demo_fails_is_not_released(sums, tmp_path, capsys, keys, message):
    assert message in refusal(with_keys(sums, keys), tmp_path, capsys)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(6 points)", "(**5** Points)", "gives q1 5 points, but the manifest 6"),
        ("## Question 2", "## Question 3", "has a question q3"),
        ("## Question 2", "## Part 2", "no heading for q2"),
        ("Write the two", "The lab is worth 12 points. Write the two", "states 12 points in all"),
    ],
)
def test_a_handout_that_disagrees_is_named(sums, old, new, message):
    assert disagreement(sums) is None
    edit(sums.public / "handout.md", old, new)
    assert message in disagreement(sums)


def test_a_handout_that_disagrees_is_not_released(sums, tmp_path, capsys):
    edit(sums.public / "handout.md", "(4 points)", "(9 points)")
    assert "gives q2 9 points" in refusal(sums, tmp_path, capsys)


def test_the_starter_earns_nothing_when_pasted_or_run(sums):
    sources = [path.read_text() for path in STARTER.iterdir() if path.is_file()]
    run = f"exec(open({str(STARTER / 'solution.py.in')!r}).read())"
    for text in [run, *(source for source in sources if "def mean" in source)]:
        assert checks_earned(sums, {"sums.py": text}) == []
    assert [path for path in selection.withheld(sums) if path.parent == STARTER]


def test_generate_leaves_current_files_alone(sums, capsys):
    edit(sums.public / "test_public.py", "pair(student):", "pair(student, stored):")
    edit(sums.public / "test_public.py", "actual, 1.5", 'actual, stored("pair", actual)')
    generate.main([], sums.course)
    assert "expected.json" in capsys.readouterr().out
    edit(sums.public / "expected.json", "1.5", "1.5000000000001")  # as another machine may round
    before = {path: path.stat().st_mtime_ns for path in sums.course.root.rglob("*.json")}
    generate.main([], sums.course)
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert "Wrote" not in capsys.readouterr().out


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
def test_a_mistake_in_the_manifest_is_named(sums, keys, message):
    with pytest.raises(UsageError, match=message):
        find_leaks(with_keys(sums, keys))


def test_a_solution_without_markers_is_not_handed_out(sums):
    (sums.course.solutions / "sums.py").write_text(f"def mean(numbers):\n    {MEAN}\n")
    with pytest.raises(UsageError, match="BEGIN SOLUTION"):
        find_leaks(sums)


def test_out_cannot_overwrite_a_source_file(sums):
    with pytest.raises(UsageError, match=r"ends in \.zip"):
        main(["--out", str(sums.course.solutions / "sums.py")], sums.course)


@pytest.mark.parametrize("name", COURSE.assignment_names())
def test_every_handout_agrees_with_its_manifest(name):
    assert disagreement(Assignment.load(COURSE, name)) is None


@pytest.mark.parametrize("name", COURSE.assignment_names())
def test_no_download_holds_a_withheld_module(name):
    """That each one works and leaks nothing is a requirement in test_assignments.py."""
    assignment = Assignment.load(COURSE, name)
    modules = set(map(module_name, Release(assignment).files))
    assert "autograder.model.assignment" in modules
    assert modules.isdisjoint(assignment.left_out())


@pytest.mark.parametrize("name", ["crowd", "evacuation"])
def test_a_lab_that_does_not_use_the_checks_kit_gets_none_of_it(name):
    files = Release(Assignment.load(COURSE, name)).files
    assert [file for file in files if file.startswith("rlcourse/checks/")] == []
