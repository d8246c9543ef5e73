"""`lab.py bellman`, as a student uses it."""

import pytest
from PIL import Image
from support.lab_runs import edited_solution, read_csv, run_as_in_a_release, run_lab


@pytest.mark.slow
def test_the_experiment_works_in_a_release(tmp_path):
    done = run_as_in_a_release("bellman", "--episodes", 500, "--largest", 12, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    starts = [row["V(start)"] for row in read_csv(tmp_path / "methods.csv")]
    assert starts == [*["-5.695328"] * 3, "-9.881037", *["-6.463956"] * 3, "-9.881037"]
    assert len(read_csv(tmp_path / "values.csv")) == 20
    assert [row["states"] for row in read_csv(tmp_path / "timing.csv")] == ["25", "100", "144"]
    distances = [float(row["largest |Q - Q*|"]) for row in read_csv(tmp_path / "convergence.csv")]
    assert distances[-1] < distances[0] / 2
    for picture in ("values", "convergence", "timing"):
        with Image.open(tmp_path / f"{picture}.png") as image:
            assert len(image.convert("RGB").getcolors(1 << 20)) > 20


def test_a_large_map_leaves_out_the_slow_methods(tmp_path, capsys):
    (tmp_path / "hall.floor").write_text(
        "\n".join(["S" + "." * 59, *["." * 60] * 48, "G" + "." * 59])
    )
    flags = ("--map", tmp_path / "hall.floor", "--noise", 0, "--largest", 2, "--out", tmp_path)
    status, printed = run_lab(capsys, "bellman", *flags)
    assert (status, "left out on so large a map" in printed) == (0, True)
    start = float(read_csv(tmp_path / "methods.csv")[0]["V(start)"])
    assert start == pytest.approx(-10 * (1 - 0.9**49))


def test_value_iteration_can_be_filmed(tmp_path, capsys):
    (tmp_path / "line.floor").write_text("S..G")
    flags = ("--map", tmp_path / "line.floor", "--noise", 0, "--save", tmp_path / "run.gif")
    _, printed = run_lab(capsys, "bellman", *flags)
    assert "V(start) is -2.710. The walker reached the goal in 3 steps." in printed
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == 8


def test_a_fixed_policy_is_evaluated_without_a_discount(tmp_path, capsys):
    (tmp_path / "line.floor").write_text("S.G")
    flags = ("--map", tmp_path / "line.floor", "--discount", 1, "--out", tmp_path)
    assert run_lab(capsys, "bellman", "--evaluate", "right", *flags)[0] == 0
    assert [row["V(start)"] for row in read_csv(tmp_path / "policy.csv")] == [
        "-2.000000",
        "-2.500000",
    ]


def test_the_answers_are_drawn_as_far_as_they_are_written(tmp_path, capsys):
    code = edited_solution(
        tmp_path, "bellmanLab.py", "return 0.9, 0.0, 2.0", "raise NotImplementedError"
    )
    assert run_lab(capsys, "bellman", "--answers", "--out", tmp_path, code=code)[0] == 0
    verdicts = [row["policy"] for row in read_csv(tmp_path / "answers.csv")]
    assert verdicts == ["as wanted"] * 5 + ["not written yet"]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--evaluate up --discount 1", "singular: from (0, 0) this policy never reaches the goal"),
        ("--discount 1", "only --evaluate takes a discount above"),
        ("--answers --watch", "choose one of"),
        ("--map nowhere", "unknown map 'nowhere'"),
        ("--largest 5000", "from 2 to 1000"),
    ],
)
def test_a_wrong_call_is_told_its_fault(tmp_path, capsys, flags, says):
    status, printed = run_lab(capsys, "bellman", *flags.split(), "--out", tmp_path)
    assert status == 2
    assert says in printed


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("            return values\n", "            return None\n", "value_iteration's result"),
        (
            "            return rounds\n",
            "            return actions\n",
            "policy_iteration's result",
        ),
        ("def q_from_values(", "q_from_values = None\ndef other(", "bellmanLab.py"),
    ],
)
def test_a_slip_gets_a_plain_message(tmp_path, capsys, old, new, says):
    code = edited_solution(tmp_path, "bellmanLab.py", old, new)
    status, printed = run_lab(capsys, "bellman", "--out", tmp_path, code=code)
    assert status != 0
    assert says in printed
