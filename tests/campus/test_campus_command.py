"""`lab.py campus`, on a small map."""

import csv
import sys

import pytest
from PIL import Image
from support.campus import LANE, SOLUTION
from support.commands import ROOT

from autograder.model.course import Course
from rlcourse.cli.main import run
from rlcourse.labs.campus import command

WITHHELD = ("rlcourse.labs.campus.compiled", "rlcourse.labs.campus.reference")


@pytest.fixture
def lab(tmp_path, capsys, monkeypatch):
    """Run the command on edits of the solution, and return its status and all that it printed."""
    monkeypatch.setattr(command, "STUDY_EPISODES", 200)
    monkeypatch.setenv("RLCOURSE_DISPLAY", "none")

    def call(*flags, text=LANE, edit=("", "")):
        (tmp_path / "lane.campus").write_text(text)
        (tmp_path / "campusLab.py").write_text(SOLUTION.read_text().replace(*edit))
        places = ["--code", tmp_path, "--out", tmp_path / "out", "--map", tmp_path / "lane.campus"]
        argv = ["campus", *places, "--episodes", 1500, *flags]
        return run("lab", list(map(str, argv)), Course(ROOT)), "".join(capsys.readouterr())

    return call


def table(path):
    with path.open() as file:
        return {row[0]: row[1:] for row in csv.reader(file)}


def test_the_experiment_in_a_students_download_without_numba(lab, tmp_path, monkeypatch):
    for module in ("numba", *WITHHELD):
        monkeypatch.setitem(sys.modules, module, None)
    status, printed = lab()
    assert status == 0
    assert "leaves out the two repaired rewards" in printed
    out = tmp_path / "out"
    assert {path.stem for path in out.glob("*.png")} == {"learning", "routes", "rewards", "size"}
    walkers = table(out / "walkers.csv")
    assert 6 < float(walkers["optimum"][0]) <= float(walkers["agent"][0]) < 15  # untrained: 30
    assert list(table(out / "rewards.csv"))[1:] == ["plain", "small-tip", "big-tip", "yours"]
    assert "1500" in table(out / "training.csv")

    status, printed = lab("--fast")
    assert (status, "numba" in printed and "[fast]" in printed) == (2, True)


@pytest.mark.slow
def test_the_experiment_on_a_map_where_nobody_has_to_cross(lab, tmp_path):
    text = 'length = 3\nplaces = [{name = "$a^", x = 0, y = 0}, {name = "b$", x = 2, y = 0}]'
    assert lab(text=text + "\nlights = [{x = 1, y = 1, chance = 1}]")[0] == 0
    assert table(tmp_path / "out" / "walkers.csv")["agent"][0] == "2.0"
    assert len(table(tmp_path / "out" / "rewards.csv")) == 7


def test_a_race_is_saved_as_a_gif(lab, tmp_path):
    status, printed = lab("--save", tmp_path / "race.gif", "--races", 1)
    assert (status, "home" in printed) == (0, True)
    with Image.open(tmp_path / "race.gif") as film:
        assert film.n_frames >= 7


def test_a_checkpoint_is_resumed_only_by_the_same_run(lab, tmp_path):
    flags = ("--watch", "--checkpoint", tmp_path / "run.npz")
    _, first = lab(*flags)
    _, second = lab(*flags)
    assert second == f"Resuming {tmp_path / 'run.npz'} after episode 1,500.\n{first}"
    assert "another map" in lab(*flags, text=LANE.replace("0.5", "0.6"))[1]
    assert "with --episodes 1500" in lab(*flags, "--episodes", 9)[1]
    assert "with --reward plain" in lab(*flags, "--reward", "yours")[1]
    assert "another version" in lab(*flags, edit=("0.05", "0.1"))[1]


def test_an_unattended_run_reports_progress(lab, monkeypatch):
    monkeypatch.setattr("rlcourse.labs.campus.run.SECONDS_BETWEEN_LINES", 0)
    assert "Training: 750 of 1,500 episodes" in lab("--watch")[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return row.index(max(row))", "return -1", "act's result is -1, but it must be an action"),
        ("return row.index(max(row))", "return 5", "act's result is 5"),
        ("return row.index(max(row))", "pass", "act's result is None"),
        ("return td_error", "pass", "learn's result is None, but it must be the TD error"),
        ("return td_error", "return float('nan')", "learn's result is nan"),
        ("return number", "return [number]", "a hashable state"),
        ("return number", "pass", "encode's result is None"),
        ("return start + (end - start) * progress", "pass", "linear_epsilon's result is None"),
        ("return -0.1 - effort + guidance", "return 'a'", "reward's result is 'a'"),
        ("class DictAgent", "class Agent", "has no DictAgent"),
    ],
)
def test_a_wrong_answer_is_named(lab, old, new, message):
    status, printed = lab("--watch", "--reward", "yours", edit=(old, new))
    assert status == 2
    assert message in printed


def test_an_error_shows_the_students_frames_only(lab):
    with pytest.raises(SystemExit, match="ZeroDivisionError") as ending:
        lab("--watch", edit=("return td_error", "return 1 / 0"))
    assert "trainers.py" not in str(ending.value)
