"""The student's whole path, from Pythons that have nothing installed. `.ci/run` provides them.

BARE_PYTHONS     executables of Python 3.10 or newer, separated as in PATH
OLD_PYTHON       an executable of Python 3.9
WINDOWS_PYTHON   the folder of a Python 3.11 for Windows, to run under Wine
"""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import msgspec
import pytest
from support.commands import ROOT
from support.courses import edit
from support.publishing import call, contents, succeed

from autograder.support.bundle import write_folder, write_zip

pytestmark = pytest.mark.slow

BARE = [path for path in os.environ.get("BARE_PYTHONS", "").split(os.pathsep) if path]
MAX_INSTALLED_MB = 150
FOLDER = "Álvaro Ruiz/mis prácticas"
# The last of each pair is the oldest Python that the platform has.
PLATFORMS = [
    ("x86_64-pc-windows-msvc", "3.10"),
    ("aarch64-pc-windows-msvc", "3.11"),
    ("x86_64-apple-darwin", "3.10"),
    ("aarch64-apple-darwin", "3.10"),
]
NEWEST = "3.15"


def needs(*programs, variable=None):
    lacking = [name for name in programs if not shutil.which(name)]
    lacking += [variable] if variable and not os.environ.get(variable) else []
    return pytest.mark.skipif(bool(lacking), reason=f"there is no {', '.join(lacking)}")


def go_the_whole_path(home, python, files):
    """`python(*arguments)` runs in `home`, and returns the exit status and all that was printed."""

    def says(expected, *arguments, status=0):
        actual, said = python(*arguments)
        assert (actual, expected in said) == (status, True), said
        assert "Traceback" not in said
        return said

    first = says("Next: write QLearningAgent", "grader.py", "-t", "first_update", status=1)
    assert first.startswith("Some packages are missing")
    installed = [path for path in (home / ".venv").rglob("*") if path.is_file()]
    assert sum(path.lstat().st_size for path in installed) <= MAX_INSTALLED_MB * 10**6

    stub = files["student/qlearningAgents.py"]
    for name in ("qlearningAgents.py", "analysis.py"):
        shutil.copy(ROOT / "solutions" / name, home / "student")
    assert "packages" not in says("Total: 15/15", "grader.py", "-q", "q1")

    loop = shutil.copytree(home / "student", home / "loop dir") / "qlearningAgents.py"
    edit(loop, "target = reward", "while True: pass\n        target = reward")
    line = loop.read_text("utf-8").splitlines().index("        while True: pass") + 1
    looping = ("grader.py", "--code", "loop dir", "-t", "first_update")
    # Wine reports the judge's CPU time as the worker's, so the usual limit would take minutes.
    manifest = "test_cases/public/qlearning/assignment.toml"
    edit(home / manifest, "check_seconds = 2.0", "check_seconds = 0.4")
    said = says(f"qlearningAgents.py, line {line}, in update", *looping, status=1)
    (home / manifest).write_bytes(files[manifest])
    assert 'grader.py --code "loop dir" -t first_update' in said

    says("AVERAGE RETURNS", "gridworld.py", "-a", "q", "-k", "5", "-q")
    says("", "crawler.py", "-k", "50", "-q")
    says(
        "Win Rate", "pacman.py", "-p", "PacmanQAgent", "-x", "5", "-n", "6", "-l", "smallGrid", "-q"
    )
    says("This needs", "gridworld.py", "-a", "q", "-k", "2", "--save", "grid.png")
    assert (home / "grid.png").read_bytes().startswith(b"\x89PNG")

    (home / "student/qlearningAgents.py").write_bytes(stub)
    says("turned back into the stub", "student/qlearningAgents.py", status=1)
    says("Restored qlearningAgents.py", "grader.py", "restore")
    write_zip(home / "new.zip", {f"qlearning/{name}": files[name] for name in files})
    says("Nothing changed", "grader.py", "update", "new.zip")
    says("Public checks: 45/45", "grader.py", "pack")
    assert "packed-from.txt" in contents(home / "qlearning-submission.zip")


def run_in(home, command, *arguments, **env):
    done = call(*command, *arguments, cwd=home, **env)
    return done.returncode, done.stderr + done.stdout


@pytest.mark.parametrize("python", BARE)
def test_a_bare_python(python, qlearning_files, tmp_path):
    home = tmp_path / FOLDER
    write_folder(home, qlearning_files)
    listing = (python, "-m", "pip", "list")
    before = succeed(*listing)
    go_the_whole_path(home, partial(run_in, home, [python], PYTHONUTF8=1), qlearning_files)
    assert succeed(*listing) == before

    moved = home.rename(tmp_path / "moved")
    status, said = run_in(moved, [python], "grader.py", "-t", "first_update")
    assert (status, "packages" in said) == (0, False)


@needs(variable="OLD_PYTHON")
def test_python_3_9_finds_a_newer_one_or_says_what_to_install(qlearning_files, tmp_path):
    write_folder(tmp_path, qlearning_files)
    old = os.environ["OLD_PYTHON"]
    alone = str(Path(old).parent)
    for launcher in tmp_path.glob("*.py"):
        status, said = run_in(tmp_path, [old], launcher.name, PATH=alone)
        assert (status, said.count("\n")) == (2, 1), said
        assert "needs Python 3.10 or newer, not 3.9" in said

    # An environment that 3.9 has made, as an earlier ./run did, is replaced.
    succeed(old, "-m", "venv", "--without-pip", tmp_path / ".venv")
    path = os.pathsep.join([alone, str(Path(BARE[0]).parent), os.defpath])
    _, said = run_in(tmp_path, ["./run"], "grader.py", "-t", "first_update", PATH=path)
    assert said.startswith("The Python in .venv is too old")
    assert "Next: write QLearningAgent" in said


def wheels_for(files, platform, version, folder):
    """Return the pinned packages of the download and of `--save`. Fail if one has no wheel."""
    settings = msgspec.toml.decode(files["pyproject.toml"])
    later = settings["tool"]["rlcourse"]["on-demand"]
    wanted = [*settings["project"]["dependencies"], *later["PIL"], *later["matplotlib"]]
    (folder / "wanted.txt").write_text("\n".join(wanted))
    target = ("--python-platform", platform, "--python-version", version, "--only-binary", ":all:")
    options = ("--no-header", "--no-annotate", "--no-python-downloads", "--python", sys.executable)
    return succeed("uv", "pip", "compile", *target, *options, folder / "wanted.txt").split()


@needs("uv")
@pytest.mark.parametrize(("platform", "oldest"), PLATFORMS)
def test_every_package_has_a_wheel(platform, oldest, qlearning_files, tmp_path):
    for version in (oldest, NEWEST):
        pins = wheels_for(qlearning_files, platform, version, tmp_path)
        assert {"numpy", "msgspec", "psutil"} <= {pin.partition("==")[0] for pin in pins}


@pytest.fixture
def wine(tmp_path):
    """The settings of a fresh Wine prefix, with Python in C:\\Python311."""
    overrides = "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d"
    env = {"WINEPREFIX": tmp_path / "prefix", "WINEDEBUG": "-all", "WINEARCH": "win64"}
    env |= {"LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": overrides}
    try:
        # A server that stays up saves each command the start of Windows.
        env["WINEPREFIX"].mkdir()
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for command in (["wineserver", "-p"], ["wineboot", "-i"]):
            subprocess.run(command, env={**os.environ, **env, "DISPLAY": ""}, check=True, **nowhere)
        succeed("wine", "winecfg", "-v", "win10", **env)
        shutil.copytree(os.environ["WINDOWS_PYTHON"], tmp_path / "prefix/drive_c/Python311")
        # numpy calls functions that Wine's own C library lacks.
        yield env | {"WINEDLLOVERRIDES": f"{overrides};ucrtbase=n,b"}
    finally:
        call("wineserver", "-k", **env)  # ends the processes of this prefix alone


@pytest.mark.timeout(1800)  # Wine suffers more than most from a busy machine
@needs("wine", "uv", variable="WINDOWS_PYTHON")
def test_windows_python_under_wine(wine, qlearning_files, tmp_path):
    drive = wine["WINEPREFIX"] / "drive_c"
    pins = wheels_for(qlearning_files, "x86_64-pc-windows-msvc", "3.11", tmp_path)
    target = ("--platform", "win_amd64", "--python-version", "3.11", "--no-deps")
    succeed(sys.executable, "-m", "pip", "download", *target, "-d", drive / "wheels", *pins)
    succeed(
        sys.executable, "-m", "pip", "download", "-d", drive / "wheels", "hatchling", "editables"
    )
    home = drive / "users" / FOLDER
    write_folder(home, qlearning_files)
    env = {**os.environ, **wine, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": r"C:\wheels"}
    for name in ("DISPLAY", "PYTHONPATH", "PIP_CERT", "PIP_CONSTRAINT"):
        env.pop(name, None)

    def python(*arguments):
        # Under Wine, Python starts only if all three streams are pipes.
        command = ["wine", r"C:\Python311\python.exe", *arguments]
        done = subprocess.run(command, cwd=home, env=env, input=b"", capture_output=True)
        return done.returncode, (done.stderr + done.stdout).decode("cp1252", "replace")

    go_the_whole_path(home, python, qlearning_files)
    # A .pth file with this folder's accents in it would keep Python from starting.
    assert python("grader.py", "run", "-m", "pip", "install", "-e", ".")[0] == 0
    assert python("grader.py", "run", "-c", "import rlcourse") == (0, "")


@needs("actionlint")
def test_the_workflow_for_real_windows_and_macos_is_valid():
    succeed("actionlint", *ROOT.glob(".github/workflows/*.yml"))
