"""Where a run is shown, what that costs in imports, and what --save writes."""

import re
import subprocess
import sys

import pytest
from PIL import Image
from support.commands import ROOT, run

from autograder.support.errors import UsageError
from rlcourse.display.film import MAX_GIF_FRAMES
from rlcourse.display.options import choose_place
from rlcourse.display.player import Display
from rlcourse.display.scene import Scene, Verdict

SOLUTIONS = ("--code", ROOT / "solutions")
DEMOS = [
    "gridworld.py -a q -k 2 --seed 1",
    "crawler.py -k 300 --seed 1",
    "pacman.py -p ApproximateQAgent -a extractor=SimpleExtractor -x 9 -n 10 -l smallGrid --seed 1",
]


@pytest.mark.parametrize(
    ("variables", "terminal", "call", "place"),
    [
        ("DISPLAY=:0", True, {}, "auto"),
        ("WAYLAND_DISPLAY=w", False, {}, "auto"),
        ("DISPLAY=:0 SSH_CONNECTION=x", True, {}, "terminal"),
        ("DISPLAY=:0 CI=true", False, {}, "none"),
        ("DISPLAY=:0", True, {"asked": "terminal"}, "terminal"),
        ("DISPLAY=:0", True, {"asked": "none"}, "none"),
        ("DISPLAY=:0", True, {"saving": True}, "none"),
        ("DISPLAY=:0 RLCOURSE_DISPLAY=None", True, {}, "none"),
        ("RLCOURSE_DISPLAY=none", False, {"asked": "page"}, "page"),
        ("", True, {}, "terminal"),
        ("", True, {"asked": "none", "keyboard": True}, "terminal"),
        ("", False, {"asked": "terminal"}, "none"),
        ("TERM=dumb", True, {}, "none"),
    ],
)
def test_the_place_suits_the_surroundings(monkeypatch, variables, terminal, call, place):
    monkeypatch.setattr("os.environ", dict(pair.split("=") for pair in variables.split()))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    assert choose_place(**{"asked": None} | call) == place


def test_a_misspelt_default_is_refused(monkeypatch):
    monkeypatch.setenv("RLCOURSE_DISPLAY", "tk")
    with pytest.raises(UsageError, match="choose from: auto, page, terminal, none"):
        choose_place(None)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a browser of their own")
def test_a_desktop_without_a_browser_still_gets_its_result():
    desktop = {"DISPLAY": ":99", "CI": "", "SSH_CONNECTION": "", "SSH_TTY": ""}
    result = run("gridworld.py", "--display", "auto", PATH="", BROWSER="", **desktop)
    assert "No browser opened the page" in result.stderr
    assert "AVERAGE RETURNS" in result.stdout


def imported(*call):
    result = run(*call, *SOLUTIONS, PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0, result.stderr[-2000:]
    return set(re.findall(r"\| +([\w.]+)$", result.stderr, re.MULTILINE))


@pytest.mark.parametrize("demo", DEMOS)
@pytest.mark.parametrize("flags", [[], ["-q"]])
def test_a_run_that_shows_nothing_imports_nothing_heavy(demo, flags):
    modules = imported(*demo.split(), *flags)
    assert "rlcourse.display.options" in modules
    assert not modules & {"numpy", "matplotlib", "rich", "http.server", "webbrowser"}


def test_a_quiet_game_of_pacman_starts_without_the_readers_of_other_files():
    assert not imported(*DEMOS[-1].split(), "-q") & {"msgspec", "charset_normalizer"}


def test_nothing_imports_tkinter():
    sources = [path for name in ("rlcourse", "autograder") for path in (ROOT / name).rglob("*.py")]
    importing = re.compile(r"^\s*(import|from)\s.*\b(tkinter|turtle|pyplot|pylab)\b", re.MULTILINE)
    assert [path for path in sources if importing.search(path.read_text(encoding="utf-8"))] == []
    every_display_module = (
        "import importlib, pkgutil, sys, rlcourse.display as display\n"
        "for found in pkgutil.iter_modules(display.__path__, 'rlcourse.display.'):\n"
        "    importlib.import_module(found.name)\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", every_display_module], text=True)
    assert "matplotlib" in modules
    assert not re.search(r"tkinter|pyplot", modules)


@pytest.mark.slow
@pytest.mark.parametrize("demo", DEMOS)
def test_each_demo_saves_a_picture_without_tkinter(tmp_path, demo):
    modules = imported(*demo.split(), "--save", tmp_path / "run.PNG", "--theme", "dark")
    assert not modules & {"tkinter", "_tkinter", "matplotlib.pyplot"}
    with Image.open(tmp_path / "run.PNG") as image:
        assert (image.format, image.width) == ("PNG", 1920)
        assert image.getpixel((2, 2)) == (14, 18, 25)
        assert len(image.getcolors(1 << 24)) > 500


@pytest.mark.slow
@pytest.mark.parametrize("demo", DEMOS)
def test_each_demo_saves_an_animation_of_the_very_same_run(tmp_path, demo):
    filmed = run(*demo.split(), *SOLUTIONS, "-q", "--save", tmp_path / "run.gif")
    assert filmed.stdout == run(*demo.split(), *SOLUTIONS, "-q").stdout != ""
    with Image.open(tmp_path / "run.gif") as gif:
        assert gif.n_frames > 5


def test_a_long_run_is_filmed_evenly(tmp_path, monkeypatch):
    saved = []
    monkeypatch.setattr("rlcourse.display.files.save_gif", lambda scenes, *_: saved.extend(scenes))
    with Display(save=tmp_path / "run.gif") as display:
        for step in range(1000):
            display.frame(lambda step=step: Scene(str(step), []))
        display.finish(lambda: Scene("end", [], verdict=Verdict(True, "", "")))
    assert saved == [Scene(str(title), []) for title in [*range(0, 1000, 8), "end"]]
    assert len(saved) <= MAX_GIF_FRAMES


def test_the_example_in_the_docs_runs(tmp_path):
    page = (ROOT / "docs" / "drawing.md").read_text(encoding="utf-8")
    (tmp_path / "walk.py").write_text(page.split("```python")[1].split("```")[0])
    assert "Ended at" in run("walk.py", "--save", "walk.png", cwd=tmp_path).stdout
    assert (tmp_path / "walk.png").stat().st_size > 10_000
