"""autograder.py on our own assignment, with the flags of real handouts."""

import json
import shutil

import pytest
from support.classic_folders import REFERENCE, points
from support.commands import run
from support.publishing import unzip


@pytest.mark.slow
def test_the_handouts_commands_work_in_the_download(tmp_path):
    run("grader.py", "release", "-A", "reinforcement", "--out", tmp_path / "r.zip")
    [download] = unzip(tmp_path / "r.zip", tmp_path / "unzipped").iterdir()

    def autograder(flags):
        done = run("autograder.py", *flags.split(), cwd=download)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert "\nTotal: 0/25\n" in autograder("--no-graphics")
    shutil.copytree(REFERENCE, download / "mine")
    assert "\nTotal: 25/25\n" in autograder("--code-directory mine --mute --gradescope-output")
    assert json.loads((download / "gradescope_response.json").read_text())["score"] == 25
    only = "--student-code mine/analysis.py -q q1 -q q2"
    assert points(autograder(only)) == {"q1": 0, "q2": 1}


def test_a_classic_tests_name_runs_its_question():
    done = run("autograder.py", "-t", "test_cases/q2/1-bridge-grid", "--code", REFERENCE)
    assert done.stdout.startswith("There is no test test_cases/q2/1-bridge-grid here, so all of q2")
    assert points(done.stdout) == {"q2": 1}


def test_a_path_that_is_printed_runs_its_check():
    done = run("autograder.py", "-t", "test_cases/q2/cross_the_bridge", "--code", REFERENCE)
    assert done.stdout == "*** PASS: test_cases/q2/cross_the_bridge\n"


def test_an_unknown_question_is_refused():
    done = run("autograder.py", "-q", "q11")
    assert (done.returncode, done.stdout) == (2, "")
    assert "q10" in done.stderr
