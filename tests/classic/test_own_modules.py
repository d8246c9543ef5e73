"""A student's own modules work alike in the demos and in the grader."""

import py_compile
import shutil

import pytest
from support.commands import ROOT, run

REFERENCE = (ROOT / "solutions" / "qlearningAgents.py").read_text(encoding="utf-8")
BEST = "def best(values):\n    return max(values, default=0.0)\n"

GRIDWORLD = "gridworld.py -a q -k 3 --seed 1"
PACMAN = "pacman.py -p PacmanQAgent -l smallGrid -x 3 -n 4 -q --seed 1"
CRAWLER = "crawler.py -k 20 --seed 1"
GRADER = "grader.py -q q1 --public-only"


def submission(folder, imports, call, **modules):
    """The reference, with `call` in place of its `max`, beside a stale util.py and `modules`."""
    agents = REFERENCE.replace("import util\n", f"import util\n{imports}\n")
    agents = agents.replace("return max(values, default=0.0)", f"return {call}")
    assert imports in agents and call in agents
    files = {"qlearningAgents": agents, "util": "print 'stale'", **modules}
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text, encoding="cp1252")
    shutil.copy(ROOT / "solutions" / "analysis.py", folder)
    return "--code", folder


@pytest.mark.parametrize("demo", [GRIDWORLD, PACMAN, CRAWLER])
def test_a_demo_imports_a_helper(tmp_path, demo):
    helper = f"# café\nfrom util import Counter\n{BEST}"
    code = submission(tmp_path, "from myhelpers import best", "best(values)", myhelpers=helper)
    expected = run(*demo.split(), "--code", ROOT / "solutions").stdout
    assert run(*demo.split(), *code).stdout == expected != ""


def test_a_library_inside_the_students_folder_stays_a_library(tmp_path):
    package = tmp_path / ".venv" / "site-packages" / "compiled"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("from compiled.core import best")
    (tmp_path / "source.py").write_text(BEST)
    py_compile.compile(tmp_path / "source.py", package / "core.pyc")
    code = submission(tmp_path, "from compiled import best", "best(values)")
    assert run(*GRIDWORLD.split(), *code, PYTHONPATH=str(package.parent)).returncode == 0


def test_an_error_in_a_helper_shows_its_line(tmp_path):
    helper = "def best(values):\n    return 1 / 0\n"
    code = submission(tmp_path, "from myhelpers import best", "best(values)", myhelpers=helper)
    errors = run(*GRIDWORLD.split(), *code).stderr
    assert "myhelpers.py, line 2, in best\n    return 1 / 0\nZeroDivisionError" in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("import model", "model.best(values)"),
        ("from model import *", "best(values)"),
        ("from valueIterationAgents import best", "best(values)"),
        ("from grading import best", "best(values)"),
    ],
)
def test_the_students_file_comes_before_the_default(tmp_path, imports, call):
    code = submission(tmp_path, imports, call, **{imports.split()[1]: BEST})
    assert run(*GRIDWORLD.split(), *code).returncode == 0


@pytest.mark.parametrize("command", [GRIDWORLD, pytest.param(GRADER, marks=pytest.mark.slow)])
def test_a_model_is_run_only_if_it_is_used(tmp_path, command):
    broken = "import a_missing_library\n"
    imports = "import model, nn\nimport model, nn"
    code = submission(tmp_path, imports, "max(values, default=0.0)", model=broken, nn=broken)
    assert run(*command.split(), *code).returncode == 0

    code = submission(tmp_path, imports, "model.best(values)", model=broken)
    failed = run(*command.split(), *code)
    assert failed.returncode == 1
    assert "No module named 'a_missing_library'" in failed.stdout + failed.stderr
