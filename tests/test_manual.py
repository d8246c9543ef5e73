"""The commands that the README and the handouts show, run as a reader would."""

import re
import shlex
import shutil

import pytest
from support.commands import ROOT, run
from support.grading import COURSE, skip_unless_confined
from support.terminal import UP, Terminal

from autograder.assignment import Assignment

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *COURSE.public.glob("*/handout.md")]
PARTS = ("solutions", "student", "test_cases", "examples", "layouts")

# A command that is marked as long runs at a small size: the last flag wins.
SMALL = {"campus": ["--episodes", "2000"], "evacuation": ["--runs", "5"], "crowd": ["--runs", "1"]}


def commands(page):
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            _, *words = shlex.split(line, comments=True)
            yield words + (SMALL[words[1]] if "# takes a while" in line else [])


@pytest.fixture
def clone(tmp_path):
    for part in PARTS:
        shutil.copytree(ROOT / part, tmp_path / part)
    for launcher in ROOT.glob("*.py"):
        shutil.copy(launcher, tmp_path)
    return tmp_path


@pytest.mark.slow
def test_the_readme(clone):
    skip_unless_confined()
    for words in commands(ROOT / "README.md"):
        if words != ["-m", "pytest"]:
            done = run(*words, cwd=clone)
            below_full_marks = words == ["grader.py"]  # the stubs
            assert (done.returncode, done.stderr) == (below_full_marks, ""), words


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        pytest.param(words, id=" ".join(words))
        for assignment in Assignment.load_all(COURSE)
        for words in commands(assignment.public / "handout.md")
    ],
)
def test_a_handouts_command_works_once_the_assignment_is_done(words, clone):
    shutil.rmtree(clone / "test_cases" / "hidden")
    shutil.rmtree(clone / "student")
    (clone / "solutions").rename(clone / "student")
    if "dqn" in words:
        pytest.importorskip("stable_baselines3")
        words = [*words, "--steps", "300"]
    if "-m" in words:
        with Terminal(clone / words[0], *words[1:], cwd=clone) as terminal:
            terminal.expect("Q-values")
            terminal.type(f"{UP}q")
            assert terminal.wait() == 0
    else:
        done = run(*words, cwd=clone)
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
