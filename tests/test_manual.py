"""The commands that the README, the docs and the handouts show, run as a reader would."""

import re
import shlex
import shutil
import sys

import pytest
from support.classes import read_csv
from support.commands import ROOT, run
from support.grading import COURSE, skip_unless_confined
from support.publishing import PROGRAM, succeed
from support.terminal import UP, Terminal

from autograder.model.assignment import Assignment
from autograder.staff.publishing.release import COMMON_FILES

GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *ROOT.glob("examples/*/*.md")]
WALK_THROUGH = ROOT / "docs" / "instructors.md"
HANDOUTS = sorted(COURSE.public.glob("*/handout.md"))
PAGES = [*GUIDES, *HANDOUTS, ROOT / "student" / "README.md", ROOT / "CHANGELOG.md"]
PARTS = ("solutions", "student", "test_cases", "examples", "layouts")

# A long command runs at a small size: the last flag wins.
SMALL = {
    r"lab.py campus(?!.*--watch)": "--episodes 2000",
    r"lab.py evacuation($| --study)": "--runs 5",
    r"lab.py crowd --out": "--runs 1",
    r"lab.py crowd .*door.gif": "--time-limit 0.2",
    r"lab.py bellman$": "--episodes 500 --largest 20",
    r"lab.py gym$": "--episodes 100",
    r"lab.py (control|policy)(?!.*--(watch|save))": "--runs 1",
    r"--study dqn": "--steps 300",
    r"PacmanDeepQAgent": "-x 5",
}
# These measure, install, or serve until they are stopped. The last kind have tests of their own.
NOT_RUN = [
    r"grader.py run ",
    r"-m pip install",
    r"grader.py review ",
    r"grader.py site ",
]
EXTRAS = {"--fast": "numba", "--study dqn": "stable_baselines3"}
# cmd, PowerShell, zsh and bash all read these alike. PowerShell splits a bare word at a comma.
PASTEABLE = re.compile(r"""(python|rlcourse|cd)( [\w./:=+-]+| "[^"$`%!\\]*")*""")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [line for block in blocks for line in block.splitlines()]


def runnable(page):
    return [line for line in commands(page) if not any(re.search(p, line) for p in NOT_RUN)]


def arguments(line):
    for flag, package in EXTRAS.items():
        if flag in line:
            pytest.importorskip(package)
    smaller = [flags for pattern, flags in SMALL.items() if re.search(pattern, line)]
    return shlex.split(" ".join([line, *smaller]))[1:]


HANDOUT_COMMANDS = list(dict.fromkeys(line for page in HANDOUTS for line in runnable(page)))


@pytest.fixture
def clone(tmp_path):
    for part in PARTS:
        shutil.copytree(ROOT / part, tmp_path / part)
    for launcher in ROOT.glob("*.py"):
        shutil.copy(launcher, tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_can_be_pasted_into_any_shell(page):
    assert [line for line in commands(page) if not PASTEABLE.fullmatch(line)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in GUIDES if runnable(page) and page != WALK_THROUGH], ids=name_of
)
def test_a_guides_commands_work_in_their_order(page, clone):
    skip_unless_confined()
    for line in runnable(page):
        if line.startswith("python lab.py") and line in HANDOUT_COMMANDS:
            continue
        done = run(*arguments(line), cwd=clone)
        grades_the_stubs = re.fullmatch(r"python grader.py( -\w \S+)*", line)
        assert done.returncode == bool(grades_the_stubs), line + done.stdout + done.stderr
        assert re.fullmatch(r"(Saved \S+\n)?(\nAll .* were right\n(.+\n)+)?", done.stderr), line


@pytest.mark.slow
def test_the_instructors_commands_take_the_sample_through_a_term(tmp_path):
    skip_unless_confined()
    [term] = re.findall(r"```toml\n(.*?)```", WALK_THROUGH.read_text("utf-8"), re.DOTALL)
    (here := tmp_path / "clone").mkdir()
    for line in runnable(WALK_THROUGH):
        if line.startswith("cd "):
            here /= line.removeprefix("cd ")
            shutil.copytree(ROOT / "examples" / "sample-term", here, dirs_exist_ok=True)
            (here / "term.toml").write_text(term)
        else:
            succeed(sys.executable, *PROGRAM, *arguments(line), cwd=here, PYTHONPATH=ROOT)
    header, *rows = read_csv(here / "out" / "term" / "gradebook.csv")
    used = {row[header.index("login")]: row[header.index("slip_days_used")] for row in rows}
    assert (used["aexample"], used["bsample"], used["cplaceholder"]) == ("0", "3", "0")
    assert len(list(here.glob("2027-spring/earlier/*/*.zip"))) == 2


@pytest.mark.slow
@pytest.mark.parametrize("line", HANDOUT_COMMANDS)
def test_a_handouts_command_works_once_the_assignment_is_done(line, clone):
    shutil.rmtree(clone / "test_cases" / "hidden")
    shutil.rmtree(clone / "student")
    (clone / "solutions").rename(clone / "student")
    words = arguments(line)
    if "-m" in words:
        with Terminal(clone / words[0], *words[1:], cwd=clone) as terminal:
            terminal.expect("Press an arrow key")
            terminal.type(f"{UP}qq")
            assert terminal.wait() == 0
    else:
        done = run(*words, cwd=clone)
        assert done.returncode == 0, done.stdout + done.stderr
        assert done.stdout


def links(page):
    """Return the file and the anchor of each link that stays inside the project."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / (target or page.name)).resolve(), anchor) for target, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_the_readme_or_the_list_of_labs_links_to_every_page():
    listed = {path for index in ("README.md", "docs/labs.md") for path, _ in links(ROOT / index)}
    assert set(ROOT.glob("docs/**/*.md")) <= listed


@pytest.mark.parametrize("assignment", Assignment.load_all(COURSE), ids=lambda each: each.name)
def test_the_pages_in_a_download_link_only_to_its_files(assignment):
    patterns = [*COMMON_FILES, *assignment.manifest.ship, f"test_cases/public/{assignment.name}/*"]
    shipped = {path for pattern in patterns for path in ROOT.glob(pattern)}
    for page in shipped.intersection(PAGES):
        assert {path for path, _ in links(page)} <= shipped, page
