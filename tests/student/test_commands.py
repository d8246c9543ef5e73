"""Commands that we print can be pasted into the shells that this machine has."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.commands import ROOT

from autograder.support.arguments import pasteable

WORDS = ["loop dir", "a,b=c", "x.py:My", "-x.y", "=a", "a&b", "(1)", "*", "#1", "it's", "~", "a;b"]
SHELLS = {"bash": "-c", "zsh": "-c", "pwsh": "-Command", "powershell": "-Command", "cmd": "/c"}


@pytest.mark.parametrize("shell", SHELLS)
def test_each_word_arrives_whole(shell, tmp_path):
    if not shutil.which(shell) or (os.name == "nt" and shell == "bash"):
        pytest.skip(f"there is no {shell}")
    words = WORDS if os.name == "nt" else [*WORDS, "$HOME", "a!b"]
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    command = pasteable("python", "echo.py", *words)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    done = subprocess.run(
        f"cmd /c {command}" if shell == "cmd" else [shell, SHELLS[shell], command],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
    )
    assert json.loads(done.stdout) == words


def test_no_message_quotes_a_command_in_a_way_of_its_own():
    for package in ("autograder", "rlcourse"):
        for path in (ROOT / package).rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            if path.name != "arguments.py":
                assert not re.search(r"shlex\.(quote|join)", text), path
            assert not re.search(r"(python \w+\.py|pip install) [^`\n]*( '|  #)", text), path
