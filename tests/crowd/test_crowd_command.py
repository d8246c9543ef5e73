"""`lab.py crowd`, as a user runs it."""

import sys

import numpy as np
import pytest
from PIL import Image
from support.browser import browser, page, watch  # noqa: F401
from support.commands import ROOT
from support.lab_runs import read_csv

from autograder.model.course import Course
from rlcourse.cli.main import run as run_command
from rlcourse.demos.student_code import StudentCode
from rlcourse.labs.cores import Cores
from rlcourse.labs.crowd import experiment
from rlcourse.labs.crowd.runs import Runner, portable_step, student_step
from rlcourse.labs.crowd.scenario import Exit, Scenario
from rlcourse.labs.storage import load_arrays

SOLUTION = (ROOT / "solutions" / "crowdLab.py").read_text()


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in an empty folder. Return its status and its output."""
    monkeypatch.chdir(tmp_path)

    def call(line, code=SOLUTION):
        (tmp_path / "crowdLab.py").write_text(code)
        flags = [] if "--library" in line else ["--code", "."]
        status = run_command("lab", ["crowd", *line.split(), *flags], Course(ROOT))
        return status, "".join(capsys.readouterr())

    return call


def test_a_recording_has_every_step_and_nan_once_an_agent_has_left(lab, tmp_path):
    status, said = lab("--agents 100 --seed 1 --save run.npz")
    saved = load_arrays(tmp_path / "run.npz", "crowd run")
    positions = saved["positions"]
    assert status == 0
    assert f"evacuated: 100 of 100 left in {len(positions) - 1} steps" in said
    assert positions.shape[1:] == (100, 2)
    assert (saved["radius"], saved["dt"]) == (0.02, 0.01)
    exit_steps = np.rint(saved["exit_times"] / 0.01).astype(int)
    gone = np.arange(len(positions))[:, None] >= exit_steps
    assert (np.isnan(positions) == gone[..., None]).all()
    last_seen = np.linalg.norm(positions[exit_steps - 1, range(100)] - (1, 0.5), axis=1)
    assert ((last_seen > 0.1) & (last_seen < 0.15)).all()


def test_a_seed_repeats_a_run(lab):
    first, again, other = (lab(f"--library --agents 30 --seed {seed}") for seed in (3, 3, 4))
    assert first == again != other


def test_a_gif_has_a_frame_for_each_step(lab, tmp_path):
    _, said = lab(
        "--scenario door --agents 6 --pushers 1 --blockers 1 --time-limit 0.04 --save a.gif"
    )
    assert "timed out after 4 steps, with 6 of 6 still inside" in said
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--agents 1000", "do not fit"),
        ("--agents 0", "--agents 0: Expected `int` >= 1"),
        ("--radius nan", "--radius nan"),
        ("--exit-radius 0.01", "reaching the exit"),
        ("--heading up", "choose from: straight, shortest"),
        ("--save run.txt", "must end in .npz, .png or .gif"),
        ("--agents 5 --runs 3", "do not go with"),
        ("--scenario gate --study doors", "takes no --scenario"),
        ("--agents 4000 --radius 0.001 --save big.npz", "too many to record"),
    ],
)
def test_a_wrong_call_is_refused_in_one_line(lab, line, message):
    status, said = lab(line)
    assert (status, said.count("\n")) == (2, 1)
    assert message in said


def test_an_error_shows_the_students_own_line(lab):
    with pytest.raises(SystemExit, match=r"(?s)crowdLab.py, line \d+, in project\n.*NameError"):
        lab("--agents 3", SOLUTION.replace("np.repeat(weights", "np.repeat(wieghts"))
    with pytest.raises(SystemExit, match=r"Not written yet: projected_step \(q3\)"):
        lab("", (ROOT / "student" / "crowdLab.py").read_text())


def test_a_step_that_overlaps_is_a_failure(lab):
    status, said = lab("--agents 50", "def projected_step(x, u, w, *_): return u, w")
    assert status == 1
    assert "solver failed" in said and "radii into another" in said


def test_an_own_room_is_studied_without_the_withheld_module(lab, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rlcourse.solvers.crowd", None)
    monkeypatch.setattr(experiment, "CROWD_SIZES", (1, 3, 400))
    (tmp_path / "mine.toml").write_text("dt = 0.04\nexit = {centre = [0.6, 0.5]}")
    status, said = lab("--scenario mine.toml --study size --runs 2 --jobs 1 --out here")
    assert status == 0
    assert "Left out (mine, agents 400): 400 agents of radius 0.02 do not fit" in said
    runs = read_csv(tmp_path / "here" / "runs.csv")
    _, summary = read_csv(tmp_path / "here" / "size.csv")
    assert float(summary["time"]) == pytest.approx(np.mean([float(r["time"]) for r in runs[2:]]))
    assert (summary["agents"], summary["evacuated"], summary["jam %"]) == ("3", "2", "0.0")


@pytest.mark.slow
def test_every_study_writes_its_figure_and_table(lab, tmp_path, monkeypatch):
    smaller = {"CROWD_SIZES": (5, 10), "RADII": (0.02, 0.03), "TIME_STEPS": (4, 2, 1)}
    for name, values in smaller.items():
        monkeypatch.setattr(experiment, name, values)
    assert lab("--library --runs 1 --jobs 1 --out here")[0] == 0
    for study in experiment.STUDIES:
        assert read_csv(tmp_path / "here" / f"{study}.csv")
        with Image.open(tmp_path / "here" / f"{study}.png") as picture:
            assert picture.width > 1000
    straight, shortest = read_csv(tmp_path / "here" / "routes.csv")
    assert (straight["time"], straight["jammed"], shortest["evacuated"]) == ("", "1", "1")


@pytest.mark.slow
def test_cores_and_a_cluster_give_the_same_runs():
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    rooms = [Scenario(agents=size, exit=Exit((0.6, 0.5))) for size in (5, 12)]

    def times(progress):
        (answers,) = progress
        return [answers[room, seed].exit_times.tolist() for room in rooms for seed in range(2)]

    code = StudentCode(Course(ROOT), ROOT / "solutions")
    with Cores(2, code) as cores:
        here = Runner(student_step(code.load("crowdLab.py")), range(2))
        expected = times(here.on_cores({"": rooms}, cores))
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        there = Runner(portable_step(SOLUTION), range(2))
        assert times(there.on_cluster({"": rooms}, cluster.scheduler_address)) == expected


@pytest.mark.slow
def test_the_live_page_shows_the_run_to_its_end(page, watch):  # noqa: F811
    watch("lab.py", "crowd", "--watch", "--agents", 5, "--dt", 0.08, "--library")
    page.get_by_text("Everyone has left.").wait_for()
    assert page.get_by_text("0 of 5").is_visible()
