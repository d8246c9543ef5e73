"""The wheel, the sdist, and the program as it is installed outside the checkout."""

import shutil
import sys
import tarfile
from importlib.metadata import packages_distributions

import msgspec
import pytest
from support.commands import ROOT
from support.courses import edit, submit
from support.publishing import PROGRAM, call, contents, environment, succeed, unzip

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.course.start import start_course
from autograder.staff.publishing import leaks
from autograder.staff.publishing.distribution import student_files
from autograder.staff.publishing.imports import module_name
from autograder.staff.publishing.trial import pasted_answers
from autograder.support.errors import UsageError
from rlcourse.cli import init

pytestmark = pytest.mark.slow

ASSIGNMENTS = Assignment.load_all(Course(ROOT))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A clone in which student/ holds the solutions."""
    pytest.importorskip("hatchling", reason="hatchling is not installed")
    source = tmp_path_factory.mktemp("source") / "course"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "out", "tests")
    )
    shutil.copytree(source / "solutions", source / "student", dirs_exist_ok=True)
    (source / "student" / "draft.py").write_text("answers")
    return source


@pytest.fixture(scope="module")
def built(source, tmp_path_factory):
    """The sdist and the wheel. Each is built straight from the clone, as pip builds a wheel."""
    folder = tmp_path_factory.mktemp("dist")
    succeed(sys.executable, "-m", "build", "--no-isolation", "-sw", "--outdir", folder, source)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


def program_files(names):
    """Leave out what an installer adds."""
    ours = (name for name in names if name.startswith(("autograder/", "rlcourse/")))
    return {name for name in ours if "__pycache__" not in name}


def files_in(folder):
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("origin", ["clone", "sdist"])
def test_each_way_of_installing_gives_the_same_files(source, built, tmp_path, installer, origin):
    if installer == "uv" and not shutil.which("uv"):
        pytest.skip("uv is not installed")
    install = {
        "pip": (sys.executable, "-m", "pip", "install", "--no-compile"),
        "uv": ("uv", "pip", "install", "--no-cache", "--python", sys.executable),
    }[installer]
    what = source if origin == "clone" else built[0]
    succeed(*install, "--no-deps", "--no-build-isolation", "--target", tmp_path, what)
    assert program_files(files_in(tmp_path)) == program_files(contents(built[1]))


def test_an_editable_install_copies_nothing(source, tmp_path):
    succeed(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path, "-e", source)
    assert program_files(files_in(tmp_path)) == set()
    assert [path.read_text() for path in tmp_path.glob("*.pth")] == [str(source)]


def test_a_wheel_with_files_that_the_hook_did_not_choose_is_refused(source, tmp_path):
    source = shutil.copytree(source, tmp_path / "course")
    edit(source / "pyproject.toml", 'exclude = ["*"]', "")
    done = call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
    assert "the wheel would leak rlcourse/classic/valueIterationAgents.py" in done.stderr
    assert list((source / "dist").iterdir()) == []


def test_neither_archive_holds_solutions_or_hidden_checks(built):
    with tarfile.open(built[0]) as sdist:
        files = {member.name: sdist.extractfile(member).read() for member in sdist}
    wheel = contents(built[1])
    files |= wheel
    assert not [name for name in files if {"solutions", "hidden", "tests"} & set(name.split("/"))]
    secrets = [secret for each in ASSIGNMENTS for secret in leaks.hidden_material(each)]
    secrets += leaks.answers(Assignment.load(Course(ROOT), "qlearning"))
    assert leaks.search(files, secrets) == []
    stubs = {name: content for name, content in files.items() if "/student/" in name}
    passages = [secret for each in ASSIGNMENTS for secret in leaks.answers(each, leaks.PASSAGE)]
    assert leaks.search(stubs, passages) == []
    tops = {name.partition("/")[0] for name in wheel if ".dist-info" not in name}
    assert tops == {"autograder", "rlcourse"}


def test_neither_archive_holds_a_module_that_answers_an_assignment(built):
    with tarfile.open(built[0]) as sdist:
        names = [*sdist.getnames(), *contents(built[1])]
    answers = ("/solvers/evacuation.py", "/solvers/crowd.py", "/mdp_planning.py", "/envs/maze.py")
    unwanted = (*answers, "/campus_answers.py", "/classic/valueIterationAgents.py", "/draft.py")
    assert not [name for name in names if name.endswith(unwanted)]
    assert [name for name in names if name.endswith("/floor_mdp.py")]  # the Bellman lab's world


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda assignment: assignment.name)
def test_no_file_of_the_wheel_earns_a_point_when_pasted(built, assignment):
    files = {name: text for name, text in contents(built[1]).items() if "/student/" not in name}
    assert list(pasted_answers(assignment, files)) == []


def test_an_installed_program_says_in_one_line_that_it_lacks_a_solver(built, tmp_path):
    python, packages = environment(tmp_path / "venv")
    unzip(built[1], packages)
    done = call(python, *PROGRAM, "lab", "crowd", "--library", "--agents", 1, cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith("error: this copy leaves out rlcourse.")
    assert done.stderr.count("\n") == 1
    done = call(python, "-c", "from rlcourse.solvers import mdp_planning", cwd=tmp_path)
    assert "because it would answer an assignment" in done.stderr


def test_an_installed_program_says_in_one_line_what_a_course_needs(built, tmp_path):
    python, packages = environment(tmp_path / "venv")
    unzip(built[1], packages)
    start_course(tmp_path / "shared", [None])
    for command in (["start", "ours"], ["release", "--out", "all.zip"], ["gridworld"]):
        done = call(python, *PROGRAM, *command, cwd=tmp_path / "shared")
        assert done.returncode == 2
        assert done.stderr.endswith("clone in its place, with: python -m pip install -e CLONE\n")
        assert done.stderr.count("\n") == 1
    assert not (tmp_path / "shared" / "ours").exists()


def test_the_build_needs_no_package_but_those_that_its_hook_asks_for():
    program = (
        "import sys; before = set(sys.modules);"
        " from autograder.staff.publishing.distribution import wheel_files; wheel_files();"
        " print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    imported, owners = succeed(sys.executable, "-c", program, cwd=ROOT), packages_distributions()
    used = {
        name.replace("_", "-") for module in imported.split() for name in owners.get(module, [])
    }
    settings = msgspec.toml.decode((ROOT / "pyproject.toml").read_bytes())
    asked = " ".join(settings["tool"]["hatch"]["build"]["hooks"]["custom"]["dependencies"])
    assert "msgspec" in used
    assert {name for name in used if name not in asked} <= {
        "rlcourse",
        "tomli",
        "tomli-w",  # these two come with msgspec[toml]
        "typing-extensions",
    }


def test_without_solutions_an_edited_stub_is_not_handed_out(sums):
    submit(sums, sums.course.student)
    shutil.rmtree(sums.course.solutions)
    with pytest.raises(UsageError, match="has been edited"):
        student_files(sums.course)


def try_as_a_student(program, folder):
    succeed(*program, "init", "work", cwd=folder)
    code = shutil.copytree(ROOT / "solutions", folder / "answers")
    graded = succeed(*program, "grade", "--code", code, "-q", "q1", cwd=folder / "work")
    assert "Total: 15/15" in graded
    assert "did not run" in graded
    assert "0.64" in succeed(*program, "gridworld", "-a", "value", "-i", "100", cwd=folder / "work")
    assert (folder / "work" / "grader.py").is_file()


def test_the_wheel_serves_a_student_and_an_author(built, tmp_path, sums):
    python, packages = environment(tmp_path / "venv")
    unzip(built[1], packages)
    try_as_a_student((python, *PROGRAM), tmp_path)

    (sums.course.root / "grader.py").unlink()
    succeed(python, *PROGRAM, "release", "--out", tmp_path / "sums.zip", cwd=sums.course.root)
    names = contents(tmp_path / "sums.zip")
    assert {"sums/grader.py", "sums/run", "sums/pyproject.toml", "sums/LICENSE"} <= set(names)
    assert not [name for name in names if "/project/" in name]


def test_pip_installs_from_a_git_url(tmp_path):
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    python, packages = environment(tmp_path / "venv")
    url = f"git+{ROOT.as_uri()}"
    succeed(python, "-m", "pip", "install", "--no-deps", "--ignore-installed", url, cwd=tmp_path)
    withheld = (packages / "autograder" / "withheld.txt").read_text().split()
    assert "rlcourse.solvers.mdp_planning" in withheld
    assert not set(withheld) & set(map(module_name, program_files(files_in(packages))))
    try_as_a_student([python.with_name("rlcourse")], tmp_path)


def test_init_keeps_every_file_that_is_there(tmp_path, capsys):
    assert init.main([str(tmp_path)], Course(tmp_path)) == 0
    mine = [tmp_path / "student" / "analysis.py", tmp_path / "layouts" / "smallGrid.lay"]
    for path in mine:
        path.write_text("mine")
    (tmp_path / "grader.py").unlink()
    assert init.main([str(tmp_path)], Course(tmp_path)) == 0
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert (tmp_path / "grader.py").is_file()
    assert "smallGrid.lay differs" in capsys.readouterr().out
    assert (tmp_path / "docs" / "labs" / "crowd.md").is_file()  # its handout names it
    assert not (tmp_path / "solutions").exists()
    assert not (tmp_path / "test_cases" / "hidden").exists()


def test_init_from_the_staffs_copy_hands_out_stubs(sums):
    submit(sums, sums.course.student)
    (sums.course.student / "draft.py").write_text("answers")
    files = student_files(sums.course)
    assert b"NotImplementedError" in files["student/sums.py"]
    assert "student/draft.py" not in files


def test_init_refuses_a_solution_whose_answers_are_not_marked(sums):
    (sums.course.solutions / "sums.py").write_text("def total(numbers): return sum(numbers)\n")
    with pytest.raises(UsageError, match="its stub would be the solution"):
        student_files(sums.course)
