"""The demos in a real pseudo-terminal."""

import signal

import pytest
from support.altered import UPDATE, altered_agent
from support.commands import ROOT, run
from support.terminal import DOWN, LEFT, RIGHT, UP, Terminal

SOLUTIONS = ("--code", ROOT / "solutions")


def test_arrow_keys_steer_and_the_agent_learns_from_it():
    with Terminal("gridworld.py -a q -k 2 -m -n 0", *SOLUTIONS) as terminal:
        terminal.expect("Press an arrow key")
        terminal.type(UP + UP + RIGHT * 3 + LEFT)
        terminal.expect("EPISODE 1 COMPLETE: RETURN WAS 0.59049")
        terminal.type(DOWN + "\x1bOA" + "wddd")  # application mode, and letters, work too
        terminal.expect("= 0.225")
        terminal.type(UP)
        assert terminal.wait() == 0
        assert terminal.restored
        assert "0.2250 > | 0.7500 *" in terminal.text


def test_steering_needs_no_getaction(tmp_path):
    code = altered_agent(tmp_path, "return self.getPolicy(state)", "raise NotImplementedError")
    with Terminal("gridworld.py -a q -m -n 0 -e 0 --code", code) as terminal:
        terminal.expect("Press an arrow key")
        terminal.type(RIGHT + "qq")
        assert terminal.wait() == 0
        assert "ended in (1, 0)" in terminal.text
        assert "VALUES AFTER 0 EPISODES" in terminal.text


def test_watching_changes_nothing_about_the_run():
    call = ["gridworld.py", "-a", "q", "-k", 20, "--seed", 3, *SOLUTIONS]
    with Terminal(*call, "-p") as terminal:
        terminal.expect("Paused")
        terminal.type("vnn")
        terminal.expect("Step 2")
        terminal.type("f")
        assert terminal.wait() == 0
        assert run(*call, COLUMNS="80").stdout.split("\n", 1)[1] in terminal.text


def test_keys_tune_the_crawler_and_skip_ahead():
    with Terminal("crawler.py", "-p", "-k", 1500, *SOLUTIONS) as terminal:
        terminal.expect("Epsilon 0.5")
        terminal.type("eeAk")
        terminal.expect("Step 1,000")
        terminal.expect("Epsilon 0.4")
        terminal.expect("Alpha 0.85")
        terminal.type("q")
        terminal.expect("Speed after 1,500 steps")
        assert terminal.wait() == 0


def test_ctrl_c_leaves_the_terminal_as_it_was():
    with Terminal("gridworld.py", "-m") as terminal:
        terminal.expect("Press an arrow key")
        assert not terminal.restored
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.wait() == 130
        assert terminal.restored
        assert "Traceback" not in terminal.text


@pytest.mark.parametrize(
    ("line", "shown"),
    [("print('[red]mine'); 1 / 0", "[red]mine\n"), ("1 / 0", "ZeroDivisionError")],
)
def test_a_students_output_and_error_reach_the_terminal(tmp_path, line, shown):
    code = altered_agent(tmp_path, UPDATE, line)
    with Terminal("gridworld.py", "-a", "q", "--code", code) as terminal:
        assert terminal.wait() == 1
        assert shown in terminal.text
        assert terminal.restored


@pytest.mark.parametrize("size", [{"COLUMNS": "20", "LINES": "5"}, {"NO_COLOR": "1"}])
def test_a_poor_terminal_will_do(size):
    with Terminal("gridworld.py -a q -s 99 --compare", *SOLUTIONS, **size) as terminal:
        assert terminal.wait() == 0
        assert "VALUES AFTER 1 EPISODES" in terminal.text


def test_a_job_in_the_background_leaves_the_terminal_alone(tmp_path):
    (tmp_path / "shell.py").write_text(
        "import fcntl, os, subprocess, sys, termios\n"
        "os.setsid()\n"
        "fcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
        "job = [sys.executable, 'gridworld.py']\n"
        "sys.exit(subprocess.run(job, preexec_fn=os.setpgrp, timeout=50).returncode)\n"
    )
    with Terminal(tmp_path / "shell.py") as terminal:
        terminal.expect("AVERAGE RETURNS")
        assert "Stop watching" not in terminal.text
