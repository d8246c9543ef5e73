"""What can go wrong in the first run's set-up. A tiny package stands for the real ones."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.commands import ROOT
from support.courses import edit
from support.publishing import call, python_for_any_user

from autograder.launch.requirements import missing
from autograder.support.bundle import write_folder, write_zip

LAUNCHER = """
import sys
from pathlib import Path
from autograder.launch.first_run import packages_provided
from autograder.support.errors import UsageError

try:
    with packages_provided(Path(__file__).resolve().parent):
        for name in ["tiny", *sys.argv[1:]]:
            __import__(name)
        print("works in", Path(sys.prefix).name)
except UsageError as error:
    sys.exit(f"error: {error}")
"""
PYPROJECT = """
[project]
dependencies = ["tiny>=2"]  # a comment
[tool.rlcourse.on-demand]
later = ["later"]
"""


def wheel(folder, name):
    info = f"{name}-2.0.dist-info"
    files = {
        f"{name}.py": "",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 2.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    encoded = {path: text.encode() for path, text in files.items()}
    write_zip(folder / f"{name}-2.0-py3-none-any.whl", encoded)
    return encoded


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "my course"
    parts = [ROOT / f"autograder/{n}.py" for n in ("__init__", "support/errors", "support/project")]
    parts += ROOT.glob("autograder/launch/*.py")
    files = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in parts}
    write_folder(folder, files | {"go.py": LAUNCHER.encode(), "pyproject.toml": PYPROJECT.encode()})
    for name in ("tiny", "later"):
        wheel(tmp_path / "wheels", name)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    return folder


def go(home, *arguments, **env):
    done = call(sys.executable, "go.py", *arguments, cwd=home, **env)
    return done.stderr + done.stdout


def test_a_python_that_has_the_packages_is_used_as_it_is(home, tmp_path):
    write_folder(tmp_path / "site", wheel(tmp_path, "tiny"))
    assert go(home, PYTHONPATH=tmp_path / "site").startswith("works in")
    assert not (home / ".venv").exists()


@pytest.mark.parametrize(
    ("requirement", "met"),
    [
        ("Tiny_Thing>=1.9", True),
        ("tiny-thing[extra]>=1.10.0", True),
        ("tiny.thing>=1.11", False),
        ("other", False),
        ("other; os_name == 'nt'", True),
    ],
)
def test_names_and_versions_are_compared_as_pip_does(tmp_path, requirement, met):
    (tmp_path / "tiny_thing-1.10.dist-info").mkdir()
    assert (missing([requirement], [tmp_path]) == []) == met


def test_the_packages_are_found_wherever_this_kind_of_python_keeps_them(home, tmp_path):
    # A free-threaded Python has lib/python3.14t. This one only says that it has started.
    settings = b"home = /usr/bin\nversion = 3.14.0\n"
    write_folder(home / ".venv", {"pyvenv.cfg": settings, "bin/python": b"#!/bin/sh\necho started"})
    (home / ".venv/bin/python").chmod(0o755)
    write_folder(home / ".venv/lib/python3.14t/site-packages", wheel(tmp_path, "tiny"))
    assert go(home) == "started\n"


def test_a_python_without_venv_says_what_to_install(home):
    (home / "go.py").write_text(f"import sys; sys.modules['ensurepip'] = None\n{LAUNCHER}")
    assert "its venv module is not installed" in go(home).splitlines()[-1]


@pytest.mark.slow
def test_a_read_only_folder_is_named(home):
    with TemporaryDirectory() as name:
        open_to_all = Path(name)
        open_to_all.chmod(0o755)
        python = python_for_any_user(open_to_all)
        folder = shutil.copytree(home, open_to_all / "course")
        folder.chmod(0o555)
        user = "nobody" if os.geteuid() == 0 else None  # root can write anywhere
        done = subprocess.run([python, "go.py"], cwd=folder, user=user, capture_output=True)
        folder.chmod(0o755)
    [line] = done.stderr.decode().splitlines()
    assert "Copy the folder to a place where you can write" in line


@pytest.mark.slow
def test_after_no_network_the_next_run_recovers_and_more_is_installed_when_needed(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{closed.getsockname()[1]}/simple"
        said = go(home, PIP_NO_INDEX=0, PIP_FIND_LINKS="", PIP_INDEX_URL=index)
    assert "cannot download the packages. Check your network" in said.splitlines()[-1]
    assert go(home).endswith("The set-up is done.\nworks in .venv\n")
    assert go(home, "later").startswith("This needs later.")
    moved = home.rename(home.with_name("elsewhere"))
    assert go(moved, "later") == "works in .venv\n"


@pytest.mark.slow
@pytest.mark.parametrize("way", ["from its wheel", "by ensurepip"])
def test_the_environment_gets_pip_and_compiled_packages(home, way):
    if way == "by ensurepip":
        edit(home / "autograder/launch/bundled_pip.py", "pip-*.whl", "nothing")
    assert go(home, PYTHONDONTWRITEBYTECODE=1).endswith("works in .venv\n")
    assert list(home.glob(".venv/lib/*/site-packages/__pycache__/tiny.*.pyc"))
    assert (home / ".venv/bin/pip").is_file()


@pytest.mark.slow
def test_a_half_installed_environment_repairs_itself_from_inside(home):
    go(home)
    [packages] = home.glob(".venv/lib/*/site-packages")
    for name in ("tiny.py", "pip/__main__.py"):
        (packages / name).unlink()
    (home / ".venv/unfinished").touch()
    assert call(home / ".venv/bin/python", "go.py", cwd=home).stdout == "works in .venv\n"
    assert (packages / "pip/__main__.py").is_file()


@pytest.mark.slow
def test_a_conditional_package_with_no_build_stops_only_what_needs_it(home, tmp_path):
    wheel(tmp_path / "wheels", "rare")
    needs = '"tiny>=2", "rare>=3; python_version > \'3\'"'
    (home / "pyproject.toml").write_text(PYPROJECT.replace('"tiny>=2"', needs))
    assert go(home).endswith("works in .venv\n")
    assert "error: rare is not offered for" in go(home, "rare")
    assert go(home) == "works in .venv\n"


@pytest.mark.slow
def test_after_a_killed_set_up_two_commands_at_once_both_recover(home):
    def start():
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            [sys.executable, "go.py"], cwd=home, start_new_session=True, **streams
        )

    with start() as first:
        next(line for line in first.stdout if "Looking for" in line)
        os.killpg(first.pid, signal.SIGKILL)
    said = [each.communicate()[0] for each in (start(), start())]
    assert all(each.endswith("works in .venv\n") for each in said), said
    assert "".join(said).count("The last set-up did not finish") == 1


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["gone", "not a program"])
def test_an_environment_from_another_computer_is_made_again(home, tmp_path, damage):
    venv.create(home / ".venv", symlinks=True)
    [packages] = home.glob(".venv/lib/*/site-packages")
    write_folder(packages, wheel(tmp_path, "tiny"))
    python = home / ".venv/bin/python"
    python.unlink()
    if damage == "not a program":  # as a link becomes when it is zipped or synchronised
        python.write_text("python3")
    said = go(home)
    assert said.startswith("The Python in .venv")
    assert said.endswith("works in .venv\n")
