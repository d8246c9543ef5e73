"""`lab.py evacuation`, as a user runs it."""

import sys

import pytest
from PIL import Image
from support.commands import ROOT
from support.lab_runs import read_csv

from autograder.authoring.stubs import make_stub
from autograder.model.course import Course
from rlcourse.cli.main import run

SOLUTIONS = ROOT / "solutions"


@pytest.fixture
def lab(capsys, tmp_path, monkeypatch):
    """Run the command as in a student's download, without the library's own rules or torch."""
    monkeypatch.setitem(sys.modules, "rlcourse.labs.evacuation.reference", None)
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)

    def call(*args, code=SOLUTIONS):
        argv = ["evacuation", "--code", code, "--out", tmp_path, *args]
        status = run("lab", list(map(str, argv)), Course(ROOT))
        return status, "".join(capsys.readouterr())

    return call


def test_the_experiment_writes_figures_and_data_that_agree(lab, tmp_path):
    assert lab("--runs", 6, "--agents", 5)[0] == 0
    figures = {path.name for path in tmp_path.glob("*.png")}
    assert figures == {"density.png", "doors.png", "behaviour.png"}
    runs = read_csv(tmp_path / "density_runs.csv")
    assert all(int(each["got_out"]) + int(each["cut_off"]) == 5 for each in runs)
    for level in read_csv(tmp_path / "density.csv"):
        own = [each for each in runs if each["obstacles"] == level["obstacles"]]
        times = [int(each["last_exit"]) for each in own if each["last_exit"]]
        assert float(level["time"]) == pytest.approx(sum(times) / len(times), abs=1e-4)
    doors = {row["timetable"]: float(row["last_exit"]) for row in read_csv(tmp_path / "doors.csv")}
    assert doors["nothing moves"] < doors["the whole timetable"] < doors["only the doors close"]


def test_timeouts_are_counted_and_never_averaged(lab, tmp_path):
    status, output = lab("--study", "behaviour", "--runs", 2, "--max-steps", 8)
    assert (status, "2 timed out" in output) == (0, True)
    for row in read_csv(tmp_path / "behaviour.csv"):
        assert row["last_exit"] == row["theirs"] == row["others"] == ""


def test_a_gif_of_your_own_map_has_a_frame_for_each_step(lab, tmp_path):
    (tmp_path / "mine.floor").write_text("S#G\n...\n")
    status, output = lab("--map", tmp_path / "mine.floor", "--save", tmp_path / "run.gif")
    assert status == 0
    assert "Evacuated: 1 of 1 agents got out, the last in step 4." in output
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames == 5


def test_a_seed_repeats_a_run(lab):
    endings = [lab("-q", "--seed", seed) for seed in (1, 1, 2, 3, 4)]
    assert endings[0] == endings[1]
    assert len(set(endings)) > 1


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--agents", 100], "100 agents do not fit"),
        (["--obstacles", -1], "obstacles must be from 0"),
        (["--scenario", "no/such.toml"], "there is no scenario file"),
        (["--policy", "none.npz"], "there is no grid evacuation policy file"),
        (["--study", "doors", "--watch"], "does not go with --watch"),
        (["--study", "dqn"], '".[dqn]"'),
    ],
)
def test_a_wrong_call_gets_one_line(lab, args, message):
    status, output = lab(*args)
    assert (status, output.count("\n")) == (2, 1)
    assert message in output


def test_the_stub_names_what_is_missing(lab, tmp_path):
    (tmp_path / "evacuationLab.py").write_text(make_stub(SOLUTIONS / "evacuationLab.py"))
    with pytest.raises(SystemExit, match=r"distance_field \(q1\)"):
        lab("-q", code=tmp_path)
