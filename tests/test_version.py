import json
import re
import subprocess
import sys

import pytest
from support.commands import ROOT, run

from autograder import __version__
from autograder.support.files import read_toml

LAUNCHERS = ["grader", "autograder", "gridworld", "crawler", "pacman", "lab"]


def test_the_package_and_the_changelog_state_the_same_version():
    newest = re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[1]
    assert read_toml(ROOT / "pyproject.toml", dict)["project"]["version"] == __version__ == newest


@pytest.mark.parametrize(
    "launcher", ["grader", "autograder", "gridworld", "crawler", "pacman", "lab"]
)
def test_a_launcher_tells_its_version_without_any_package(launcher):
    command = [sys.executable, "-S", ROOT / f"{launcher}.py", "--version"]
    assert subprocess.check_output(command, text=True) == f"rlcourse {__version__}\n"


def test_a_command_tells_the_version():
    assert run("grader.py", "pack", "--version").stdout == f"rlcourse {__version__}\n"


def test_a_result_records_the_version(tmp_path):
    run("grader.py", "--code", "solutions", "-t", "first_update", "--json", tmp_path / "r.json")
    assert json.loads((tmp_path / "r.json").read_text())["version"] == __version__
