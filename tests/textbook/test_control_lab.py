"""`lab.py control`, its worlds, and the facts that its docs state."""

import json
import random
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from PIL import Image
from support.browser import browser, page, watch  # noqa: F401
from support.commands import ROOT
from support.lab_runs import read_csv

from autograder.staff.publishing.distribution import sdist_files
from rlcourse.labs.control.scenes import Walker, explanation
from rlcourse.labs.control.studies import CLIFF_AGENTS, STUDIES, WALK_VALUES
from rlcourse.labs.control.worlds import CLIFF, DROP, MAZE

SOLUTION = ROOT / "solutions" / "control"
# The lab loads qlearningAgents by name, so each run gets a process of its own.
PROGRAM = "import runpy, sys; {}; runpy.run_path('lab.py', run_name='__main__')"
# Notes the font in which a page's canvases have last drawn each text.
NOTE_FONTS = """
window.fonts = {};
const pen = CanvasRenderingContext2D.prototype, fillText = pen.fillText;
pen.fillText = function (text, ...at) {
  fonts[text] = this.font;
  fillText.call(this, text, ...at);
};
"""


def lab(*args, code=SOLUTION, before="pass"):
    arguments = map(str, ["control", "--code", code, *args])
    command = [sys.executable, "-c", PROGRAM.format(before), *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=500)


def edited(folder, name, old, new):
    shutil.copytree(SOLUTION, folder / "code")
    text = (SOLUTION / name).read_text(encoding="utf-8")
    assert text.count(old) == 1
    (folder / "code" / name).write_text(text.replace(old, new), encoding="utf-8")
    return folder / "code"


def test_the_cliff_is_gymnasiums():
    name = next(key for key in gymnasium.registry if key.startswith("CliffWalking-v"))
    theirs = gymnasium.make(name).unwrapped
    assert CLIFF.start == theirs.reset()[0]
    for state in range(DROP.start):
        for action, ours in enumerate(CLIFF.outcomes[state]):
            ((_, next_state, reward, ends),) = theirs.P[state][action]
            assert (ours.next_state, ours.reward) == (next_state, reward)
            assert ends == (not CLIFF.actions(next_state))


def test_the_maze_is_the_books():
    """Its shortest path has 14 steps, and a walk at random takes 868.73 on average."""
    moves = np.zeros((54, 54))
    for state, outcomes in MAZE.outcomes.items():
        for outcome in outcomes:
            moves[state, outcome.next_state] += 1 / 4
    arrivals = [np.linalg.matrix_power(moves, steps)[MAZE.start, 8] > 0 for steps in range(15)]
    assert arrivals.index(True) == 14
    moves[:, 8] = 0
    steps = np.linalg.solve(np.eye(54) - moves, np.ones(54))
    assert steps[MAZE.start] == pytest.approx(868.73, abs=0.005)


def test_the_walks_values_solve_the_bellman_equation():
    padded = [0, *WALK_VALUES, 1]
    assert pytest.approx([(padded[i] + padded[i + 2]) / 2 for i in range(5)]) == WALK_VALUES


def test_an_agent_gets_a_whole_episode_and_its_end():
    class Walker:
        def __init__(self):
            self.plan, self.events = iter([1, 0] + [1] * 11 + [2]), []

        def __getattr__(self, name):
            return lambda *args: self.events.append((name, *args))

        def getAction(self, state):
            return next(self.plan)

    walker = Walker()
    assert CLIFF.play(walker, random.Random(0)).total_reward == -113
    assert walker.events[:2] == [("startEpisode",), ("observeTransition", 36, 1, 36, -100)]
    assert walker.events[-2:] == [("observeTransition", 35, 2, 47, -1), ("stopEpisode",)]


def test_students_never_get_the_expected_sarsa_example():
    """Its solution would pass question 5. `verify` pastes each file of the download."""
    holders = [name for name, text in sdist_files().items() if b"class ExpectedSarsaAgent" in text]
    assert holders == ["student/control/controlLab.py"]


def test_as_in_the_browser_it_shows_its_figures_with_numpy_alone(tmp_path):
    missing = ["matplotlib", "scipy", "PIL", "gymnasium", "loky", "multiprocessing"]
    frame = tmp_path / "page.json"
    before = f"""sys.modules.update(dict.fromkeys({missing}))
import numpy.random, rich.console, subprocess
sys.platform = "emscripten"
from rlcourse.display import controls, options
from rlcourse.display.backends.page import Page
class Channel:
    publish = end = lambda self, message: open({str(frame)!r}, "wb").write(message)
    events = iter([controls.Event("1"), controls.CLOSED])
    poll = lambda self, timeout: next(self.events) if timeout >= 1 else None
options.use_page(lambda: Page(Channel()))"""
    done = lab("--live", "--display", "page", "--runs", 2, "--out", tmp_path, before=before)
    assert done.returncode == 0, done.stderr
    shown = json.loads(frame.read_bytes())
    assert shown["title"] == STUDIES[0].title
    bands = [shape for shape in shown["pictures"][0]["shapes"] if shape["type"] == "Polygon"]
    assert len(bands) == 4
    assert len(read_csv(tmp_path / "dyna_curves.csv")) == 50


def test_a_stub_is_left_out_and_a_wrong_method_is_marked(tmp_path):
    code = edited(
        tmp_path,
        "controlLab.py",
        "    first_returns = {}\n",
        "    raise NotImplementedError('mc')\n",
    )
    file = code / "controlLab.py"
    file.write_text(file.read_text().replace("gamma * future", "0.9 * future"))
    done = lab("--study", "walk", "--out", tmp_path, code=code)
    assert "MC, alpha 0.02: not written yet: mc" in done.stdout
    assert [row["in the band"] for row in read_csv(tmp_path / "walk.csv")] == ["NO", "NO"]
    with Image.open(tmp_path / "walk.png") as image:
        assert len(image.convert("RGB").getcolors(1 << 20)) > 20


def test_the_seed_repeats_a_run(tmp_path):
    def curves(seed):
        lab("--study", "bias", "--runs", 3, "--seed", seed, "--live", "-q", "--out", tmp_path)
        return read_csv(tmp_path / "bias_curves.csv")

    assert curves(1) == curves(1) != curves(2)


def test_a_seed_gives_the_scores_that_it_gave_in_release_0_2_0(tmp_path):
    """One more or one less random draw in the solution would change them."""
    lab("--study", "cliff", "--runs", 2, "--out", tmp_path)
    scores = [row["yours"] for row in read_csv(tmp_path / "cliff.csv")]
    assert scores == ["-48.51", "-26.15", "-19.58"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "name", "old", "new", "says"),
    [
        ("bandits", "controlLab.py", "return random_argmax(self.means)", "pass", "from 0 to 9"),
        ("walk", "controlLab.py", "def td_update", "def td", "has no td_update"),
        ("bias", "controlLab.py", "util.flipCoin(0.5)", "util.coin", "controlLab.py"),
        ("dyna", "qlearningAgents.py", "random.choice([a", "min([a", "break ties at random"),
    ],
)
def test_a_mistake_gets_a_plain_message(tmp_path, study, name, old, new, says):
    code = edited(tmp_path, name, old, new)
    done = lab("--study", study, "--live", "-q", "--out", tmp_path, code=code)
    assert done.returncode != 0
    assert says in done.stderr
    assert "in play" not in done.stderr


@pytest.mark.slow
def test_the_solutions_scores_lie_in_their_bands(tmp_path):
    assert lab("--out", tmp_path).returncode == 0
    rows = [row for study in STUDIES for row in read_csv(tmp_path / f"{study.name}.csv")]
    assert [row["in the band"] for row in rows] == ["yes"] * 22


@pytest.mark.slow
def test_the_cliffs_page_can_be_read_on_a_laptop_and_explains_a_loop(page, watch):  # noqa: F811
    page.set_viewport_size({"width": 1366, "height": 650})
    page.add_init_script(NOTE_FONTS)
    watch("lab.py control --watch --code", SOLUTION)
    page.keyboard.press("f")
    page.get_by_text("SARSA: 67 falls. Greedy path: a loop.").wait_for()
    page.get_by_text("Even right code ends in a loop").wait_for()
    assert page.evaluate("panels.scrollHeight <= panels.clientHeight")
    page.wait_for_function("parseFloat(fonts['-13'].match(/[\\d.]+px/)) > 11")


def test_a_loop_that_right_code_does_not_end_in_is_not_excused():
    walkers = [Walker(label, agent=None) for label in CLIFF_AGENTS]
    walkers[2].path = [CLIFF.start, 47]
    assert explanation(walkers).text.startswith("With right code, Q-learning would reach G")
