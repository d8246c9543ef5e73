"""Two terms as an instructor and a TA run them, with an upgrade of the clone in the middle."""

import shutil

import pytest
from support.classes import lay_out, read_csv, read_grades
from support.commands import ROOT
from support.courses import edit
from support.grading import skip_unless_confined
from support.publishing import contents, environment, succeed

from autograder.authoring.editions import solution_texts
from autograder.model.assignment import Assignment
from autograder.model.course import Course

pytestmark = pytest.mark.slow

EDITION = "test_cases/public/reinforcement/editions/ours.toml"
OWN_FILES = {
    EDITION: 'title = "Project 1"\n[questions]\ndiscount_grid = 5\n',
    "test_cases/public/reinforcement/additions.md": "Ask in room 101.\n",
    "term.toml": """\
time_zone = "Europe/Paris"
slip_days = 1

[penalty]
percent_per_day = 10

[[assignments]]
name = "reinforcement:ours"
folder = "out/p1"
deadline = 2026-09-21

[[assignments.extensions]]
student = "ben"
days = 2
""",
}


def git(folder, *arguments):
    who = ("-c", "user.name=Ada Example", "-c", "user.email=ada@example.edu")
    return succeed("git", *who, *arguments, cwd=folder)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Change")


def published(folder):
    """Make a repository of the project, as its makers have it."""
    unneeded = shutil.ignore_patterns(".*", "__pycache__", "node_modules", "out", "tests", "*.gif")
    shutil.copytree(ROOT, folder, ignore=unneeded)
    shutil.copy(ROOT / ".gitignore", folder)
    git(folder, "init", "--quiet")
    commit(folder)
    return folder


def test_two_terms_with_an_upgrade_between(tmp_path):
    skip_unless_confined()
    pytest.importorskip("hatchling", reason="hatchling is not installed")
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    upstream, clone, home = published(tmp_path / "upstream"), tmp_path / "clone", tmp_path / "ours"
    git(tmp_path, "clone", "--quiet", upstream, clone)
    python, _ = environment(tmp_path / "venv")
    succeed(python, "-m", "pip", "install", "--no-deps", "--ignore-installed", "-e", clone)

    def rlcourse(*arguments, cwd=home):
        return succeed(python.with_name("rlcourse"), *arguments, cwd=cwd)

    def run_term(folder, out, day, handed_out, cwd=home):
        """Ana and Ben are three days late. Ana also sends the stub, as it was handed out."""
        code = solution_texts(Assignment.load(Course(home), "reinforcement:ours"))["analysis.py"]
        files = {"ana/mine/analysis.py": code, "ana/student/analysis.py": handed_out}
        download = lay_out(tmp_path / day, files | {"ben/analysis.py": code})
        lay_out(tmp_path, {"times.csv": f"name,time\nana,{day} 12:00\nben,{day} 12:00\n"})
        options = ["--policy", folder / "term.toml", "--times", tmp_path / "times.csv"]
        rlcourse("batch", download, "-A", "reinforcement", "--out", out, *options, cwd=cwd)
        return {who: row["total"] for who, row in read_grades(out).items()}

    rlcourse("start", home, cwd=tmp_path)
    lay_out(home, OWN_FILES)
    rlcourse("release", "-A", "reinforcement:ours", "--out", "out/p1.zip")
    download = contents(home / "out/p1.zip")
    assert b"Ask in room 101." in download["reinforcement/README.md"]
    stub = download["reinforcement/student/analysis.py"]
    git(home, "init", "--quiet")
    commit(home)

    # Upstream changes the very files that a fork would have changed, and the stub too.
    edit(upstream / "test_cases/public/reinforcement/handout.md", "You will write", "You write")
    edit(upstream / "test_cases/public/reinforcement/assignment.toml", 'title = "', 'title = "A ')
    solution = upstream / "solutions/reinforcement/analysis.py"
    solution.write_text(solution.read_text() + "# Good luck.\n")
    commit(upstream)
    git(clone, "pull", "--quiet", "--ff-only")

    assert run_term(home, home / "out/p1", "2026-09-24", stub) == {"ana": "4", "ben": "5"}
    rlcourse("term", "term.toml", "--out", "out/term")
    fall = read_csv(home / "out/term/gradebook.csv")

    rlcourse("next-term", "term.toml", "--out", "spring", "--first-deadline", "2027-02-01")
    edit(home / EDITION, "= 5", "= 20")
    rlcourse("release", "-A", "reinforcement:ours", "--out", "spring/out/p1.zip")
    commit(home)
    git(tmp_path, "clone", "--quiet", home, assistant := tmp_path / "assistant")
    spring, out = assistant / "spring", assistant / "spring/out/reinforcement-ours"
    assert run_term(spring, out, "2027-02-04", stub, assistant) == {"ana": "16", "ben": "16"}
    seeds = [(each / ".batch/seed.toml").read_text() for each in (home / "out/p1", out)]
    assert seeds[0] != seeds[1]
    assert set(contents(home / "spring/earlier/reinforcement/term1-2026-09-ours.zip")) == {
        "ana/analysis.py",
        "ben/analysis.py",
    }

    rlcourse("term", "term.toml", "--out", "out/term")
    assert read_csv(home / "out/term/gradebook.csv") == fall
    assert not [name for name in git(home, "ls-files").split() if "out/" in name or ".zip" in name]
    written = git(clone, "status", "--porcelain", "--ignored").splitlines()
    assert [line for line in written if "__pycache__" not in line] == []
