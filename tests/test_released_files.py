"""What users stored with an earlier release opens whole. See released/README.md."""

import csv
import json
import shutil

import msgspec
import numpy as np
import pytest
from support.commands import ROOT, run

from autograder.results import Result
from rlcourse.storage import load_arrays


@pytest.fixture
def released(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "released", tmp_path / "released")
    shutil.copy(ROOT / "grader.py", folder / "course")
    return folder


def is_part_of(old, new):
    """Tell whether `new` has all that `old` has. It may have gained keys."""
    if isinstance(old, dict):
        return all(is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def test_a_result_keeps_every_field(released):
    saved = (released / "result.json").read_bytes()
    result = msgspec.json.decode(saved, type=Result)
    assert is_part_of(json.loads(saved), msgspec.to_builtins(result))


def test_a_course_still_grades(released):
    done = run("grader.py", "--code", "solutions", cwd=released / "course")
    assert (done.returncode, "Total: 10/10" in done.stdout) == (0, True)


@pytest.mark.slow
def test_a_course_still_verifies(released):
    done = run("grader.py", "verify", cwd=released / "course")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_batch_folder_keeps_its_grades_and_overrides(released):
    folder = released / "class"
    out = folder / "graded"
    decisions = (out / "overrides.toml").read_text().splitlines()
    arguments = (folder / "downloads", "--out", out, "--roster", folder / "roster.csv")
    done = run("grader.py", "batch", *arguments, "--unconfined", cwd=released / "course")
    assert done.returncode == 0, done.stderr
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["id"]: row["total"] for row in csv.DictReader(file)}
    assert totals == {"101": "10", "102": "9", "104": "6", "105": "10", "107": "0"}
    assert set(decisions) <= set((out / "overrides.toml").read_text().splitlines())


def test_a_pacman_recording_replays(released):
    done = run("pacman.py", "--replay", released / "recorded-game-1.json", "-q")
    assert "victorious! Score: 433" in done.stdout


@pytest.mark.slow
def test_a_q_table_still_solves_its_maze(released):
    table = released / "q_table.npz"
    done = run("lab.py", "maze", "--code", "solutions", "--load", table, "--out", released / "out")
    assert "trained, greedy 0.779 14.00 100.0%" in " ".join(done.stdout.split()), done.stderr


@pytest.mark.slow
def test_a_checkpoint_resumes(released):
    checkpoint = released / "checkpoint.npz"
    with np.load(checkpoint) as before:
        table = before["q"]
    study = ("campus", "--study", "routes", "--episodes", 50, "--seed", 1, "--code", released)
    done = run("lab.py", *study, "--checkpoint", checkpoint, "--out", released / "out")
    assert done.returncode == 0, done.stderr
    with np.load(checkpoint) as after:
        assert np.array_equal(after["q"], table)


def test_a_crowd_recording_loads(released):
    recording = load_arrays(released / "crowd-run.npz", "crowd run")
    assert recording["positions"].shape == (92, 4, 2)
