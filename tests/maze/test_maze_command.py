"""`lab.py maze`, as a student uses it."""

import pytest
from PIL import Image
from support.lab_runs import edited_solution, read_csv, run_as_in_a_release, run_lab

from rlcourse.labs.maze.trainer import save_table
from rlcourse.worlds.floor import load_floor


@pytest.fixture
def small(tmp_path):
    path = tmp_path / "small.floor"
    path.write_text("S.#\n..G\n")
    return path


def test_the_experiment_works_in_a_release_and_its_table_acts_again(small, tmp_path, capsys):
    out = tmp_path / "out"
    done = run_as_in_a_release("maze", "--map", small, "--episodes", 95, "--out", out)
    assert done.returncode == 0, done.stderr
    assert [row["episode"] for row in read_csv(out / "log.csv")][-2:] == ["90", "95"]
    assert len(read_csv(out / "episodes.csv")) == 95
    trained, best = read_csv(out / "comparison.csv")[2:]
    assert (trained["return"], trained["steps"]) == (best["return"], best["steps"])
    for picture in ("curves.png", "values.png", "race.gif"):
        with Image.open(out / picture) as image:
            assert len(image.convert("RGB").getcolors(1 << 20)) > 20

    no_loop = edited_solution(tmp_path, "mazeLab.py", "    history = []", "    raise KeyError")
    flags = ("--map", small, "--load", out / "q_table.npz", "--save", tmp_path / "race.png")
    status, printed = run_lab(capsys, "maze", *flags, code=no_loop)
    assert (status, "reaches the goal in 3 steps" in printed) == (0, True)


def test_training_can_be_filmed(small, tmp_path, capsys):
    flags = ("--map", small, "--episodes", 3, "--max-steps", 4, "--save", tmp_path / "run.gif")
    assert run_lab(capsys, "maze", *flags)[0] == 0
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames > 6


def test_the_seed_repeats_a_run(small, tmp_path, capsys):
    def picture(seed):
        flags = ("--map", small, "--episodes", 5, "--seed", seed, "--save", tmp_path / "end.png")
        run_lab(capsys, "maze", *flags)
        return (tmp_path / "end.png").read_bytes()

    assert picture(1) == picture(1) != picture(2)


def test_a_table_for_another_map_of_the_same_size_is_refused(small, tmp_path, capsys):
    save_table(tmp_path / "q.npz", load_floor(str(small)), [[0.0] * 4] * 6)
    small.write_text("S..\n#.G\n")
    status, printed = run_lab(capsys, "maze", "--map", small, "--load", tmp_path / "q.npz")
    assert (status, "belongs to another map" in printed) == (2, True)


def test_a_table_of_the_wrong_shape_is_refused(small, tmp_path, capsys):
    save_table(tmp_path / "q.npz", load_floor(str(small)), [[0.0] * 4])
    assert "6 x 4" in run_lab(capsys, "maze", "--map", small, "--load", tmp_path / "q.npz")[1]


def test_a_goal_beyond_the_time_limit_is_refused(capsys):
    status, printed = run_lab(capsys, "maze", "--max-steps", 13)
    assert (status, "the shortest path has 14" in printed) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("            done = terminated or truncated\n", "", "after its episode is over"),
        ("self.steps >= self.max_steps", "False", "has not truncated"),
        ("terminated, truncated, {}", "terminated, {}", "must be five values"),
        ("self.width * row + column,", "(row, column),", "observation is ("),
        ("    return history", "    return None", "train's result is not an array"),
        ("self.q[next_state].max()", "self.q[next_state].most()", "mazeLab.py"),
    ],
)
def test_a_mistake_gets_a_plain_message(tmp_path, capsys, old, new, says):
    code = edited_solution(tmp_path, "mazeLab.py", old, new)
    status, printed = run_lab(capsys, "maze", "--out", tmp_path, code=code)
    assert status != 0
    assert says in printed
    assert "rlcourse" not in printed
