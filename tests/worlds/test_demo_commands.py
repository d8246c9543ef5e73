"""gridworld.py and crawler.py with no display."""

import re

import pytest
from support.altered import UPDATE, altered_agent
from support.commands import ROOT, run

SOLUTIONS = ("--code", ROOT / "solutions")


def last_table(output):
    return [
        re.findall(r"(-?\d+\.\d+) (\S)", line)
        for line in output.split("\nVALUES")[-1].split("\n")
        if "|" in line
    ]


def test_value_iteration_prints_the_textbook_table():
    result = run("gridworld.py", "-a", "VALUE", "-i", 100, "-g", "bookgrid")
    assert last_table(result.stdout) == [
        [("0.6450", ">"), ("0.7444", ">"), ("0.8478", ">"), ("1.0000", "*")],
        [("0.5663", "^"), ("0.5719", "^"), ("-1.0000", "*")],
        [("0.4907", "^"), ("0.4308", "<"), ("0.4755", "^"), ("0.2773", "<")],
    ]


def test_every_sweep_is_printed_on_request():
    output = run("gridworld.py", "-a", "value", "-i", 3, "-v", "-k", 0).stdout
    assert re.findall(r"^VALUES AFTER (\d)", output, re.MULTILINE) == ["1", "2", "3"]


def test_q_learning_finds_the_exact_values_of_a_grid_from_a_file(tmp_path):
    (tmp_path / "hall.grid").write_text("S . 8\n")
    flags = "-a q -k 200 -n 0 -d 0.5 -r -1 -l 1 -e 1 --seed 0"
    result = run("gridworld.py", "-g", tmp_path / "hall.grid", *flags.split(), *SOLUTIONS)
    assert last_table(result.stdout) == [[("0.5000", ">"), ("3.0000", ">"), ("8.0000", "*")]]


@pytest.mark.parametrize("call", ["gridworld.py -a q -k 30", "crawler.py -k 500"])
def test_a_seed_repeats_a_run(call):
    first, again, other = (run(*call.split(), "--seed", n, *SOLUTIONS).stdout for n in (1, 1, 2))
    assert first == again != other


def test_trace_prints_the_classic_lines():
    output = run("gridworld.py", "-a", "value", "-n", 0, "--trace").stdout
    assert (
        "Started in state: (3, 2)\nTook action: exit\n"
        "Ended in state: TERMINAL_STATE\nGot reward: 1\n" in output
    )
    assert "EPISODE 1 COMPLETE: RETURN WAS 0.59049\n" in output


def test_an_agent_that_never_exits_is_cut_short():
    result = run("gridworld.py", "-a", "value", "-r", 5, "-n", 0, "-k", 2)
    assert result.returncode == 0
    assert "Cut short after 1200 steps: 2 of the episodes" in result.stdout


def test_a_table_never_wraps():
    output = run("gridworld.py", "-a", "value", "-g", "BridgeGrid", COLUMNS="80").stdout
    assert max(map(len, output.splitlines())) <= 80
    assert output.count("exit -100") == 10


def test_a_students_own_value_iteration_is_used(tmp_path):
    (tmp_path / "valueIterationAgents.py").write_text(
        "from learningAgents import ValueEstimationAgent\n"
        "class ValueIterationAgent(ValueEstimationAgent):\n"
        "    def __init__(self, mdp, discount=0.9, iterations=100): self.n = iterations\n"
        "    def getValue(self, state): return self.n\n"
        "    def getQValue(self, state, action): return 0\n"
        "    def getPolicy(self, state): return 'south'\n"
    )
    result = run("gridworld.py", "-a", "value", "-i", 7, "-k", 0, "--code", tmp_path)
    assert last_table(result.stdout)[0] == [("7.0000", "v")] * 4


def test_the_crawler_learns_to_walk():
    output = run("crawler.py", "--seed", 0, *SOLUTIONS).stdout
    before, after = map(float, re.findall(r"(-?\d+\.\d+) per step", output))
    assert abs(before) < 0.5
    assert 1.7 < after < 1.85


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("gridworld.py -g Nope", "unknown grid 'Nope'; choose from: BookGrid, BridgeGrid"),
        ("gridworld.py -a sarsa", "choose from: asynchvalue, priosweepvalue, q, random, value, "),
        ("gridworld.py -e 1.5", "expected a number from 0 to 1, not '1.5'"),
        ("gridworld.py -n nan", "expected a number from 0 to 1"),
        ("gridworld.py -k -3", "expected a whole number"),
        ("gridworld.py -v", "add -a value"),
        ("gridworld.py -m", "needs a terminal or a browser"),
        ("gridworld.py --save run.jpg", "must end in .png or .gif"),
        ("crawler.py --save nowhere/run.png", "there is no folder nowhere"),
        ("crawler.py --code nowhere", "there is no"),
        ("crawler.py -l 2", "expected a number from 0 to 1"),
    ],
)
def test_bad_input_gets_one_line(call, message):
    result = run(*call.split())
    assert result.returncode == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("call", ["gridworld.py -a q", "crawler.py"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (UPDATE, "1 / 0", "in update\n    1 / 0\nZeroDivisionError"),
        (UPDATE, "if", "SyntaxError"),
        ("return self.getPolicy(state)", "return None", "is None, but it must be a legal action: "),
    ],
)
def test_a_students_error_is_shown_as_theirs(tmp_path, call, old, new, message):
    result = run(*call.split(), "-e", 0, "--code", altered_agent(tmp_path, old, new))
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr
