"""The progress bar shows on a terminal, and nowhere else."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest
from support.commands import ROOT

SCRIPT = """
from rlcourse.display import progress
progress.PATIENCE = 0
for number in progress.track(range(3), "Counting"):
    print(number)
"""


def count(stderr):
    return subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=ROOT,
        env=os.environ | {"TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        check=True,
    )


def test_a_pipe_gets_no_bar():
    done = count(subprocess.PIPE)
    assert (done.stdout, done.stderr) == ("0\n1\n2\n", "")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_the_bar_and_piped_output_stays_in_its_pipe():
    screen, terminal = os.openpty()
    assert count(terminal).stdout == "0\n1\n2\n"
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):
        while chunk := reader.read(4096):  # on Linux this ends in an error
            shown += chunk
    assert b"Counting" in shown
