"""The demos in a real browser."""

import re
import signal

import pytest
from support.altered import NO_DISCOUNT, TABLE, UPDATE, altered_agent
from support.browser import browser, page, serve, watch  # noqa: F401
from support.commands import ROOT

# ruff: noqa: F811
expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

SOLUTIONS = ("--code", ROOT / "solutions")
CANVAS_HAS_COLOUR = """colour => {
  const canvas = document.querySelector("canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).includes(0xff000000 + colour);
}"""


def stat(page, label):
    return page.locator(f"#stats dt:text-is('{label}') + dd")


def click(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def press(page, *directions):
    for direction in directions:
        page.keyboard.press(f"Arrow{direction}")


def output(demo, page):
    page.keyboard.press("q")
    printed, complaints = demo.communicate(timeout=60)
    assert demo.returncode == 0, complaints
    return printed


@pytest.mark.slow
def test_arrow_keys_steer_and_the_update_is_spelled_out(page, watch):
    demo = watch("gridworld.py -a q -k 2 -m -n 0", *SOLUTIONS)
    press(page, "Up", "Up", "Right", "Right", "Right", "Down")
    expect(stat(page, "Episode")).to_have_text("2 of 2")
    page.reload()
    expect(stat(page, "Episode")).to_have_text("2 of 2")
    press(page, "Up", "Up", "Right", "Right", "Right")
    note = page.locator(".Note")
    expect(note).to_contain_text("Q((2, 2), east)")
    expect(note).to_contain_text("= 0.000 + 0.5·(0 + 0.9·0.500 \N{MINUS SIGN} 0.000) = 0.225")
    expect(note).not_to_contain_text("but your agent")

    page.get_by_label("Compare with value iteration").check()
    expect(page.locator("#pictures h2")).to_have_text(["Learned", "Value iteration"])
    expect(stat(page, "Largest gap in V")).to_have_text("1.00")  # the unvisited -1
    press(page, "Left")
    expect(page.locator("#status")).to_have_text("Finished")
    assert "0.2250 > | 0.7500 *" in output(demo, page)


def test_sliders_pause_and_step_reach_the_agent(page, watch, tmp_path):
    spy = "print('used', self.epsilon, self.alpha, self.discount)"
    code = altered_agent(tmp_path, UPDATE, f"{UPDATE}; {spy}")
    demo = watch("crawler.py", "-p", "-k", 1003, "--code", code)
    click(page, "Step")
    expect(stat(page, "Step")).to_have_text("1")
    for label, stop in {"Epsilon": "2", "Alpha": "20", "Gamma": "19"}.items():
        page.get_by_role("slider", name=label).fill(stop)
    click(page, "Step")
    click(page, "Skip 1,000")
    expect(stat(page, "Step")).to_have_text("1,002")
    expect(page.locator("#status")).to_have_text("Paused")
    used = [line for line in output(demo, page).splitlines() if line.startswith("used")]
    assert used == ["used 0.5 0.8 0.8"] + ["used 0.1 1.0 0.95"] * 1002


def test_a_students_error_shows_as_text_on_the_page_and_in_the_terminal(page, watch, tmp_path):
    code = altered_agent(tmp_path, UPDATE, "raise KeyError('<b>bold</b>')")
    demo = watch("gridworld.py", "-a", "q", "-p", "--code", code)
    page.keyboard.press("Space")
    expect(page.get_by_role("alert")).to_contain_text("KeyError: '<b>bold</b>'")
    expect(page.get_by_role("alert")).to_contain_text("in update")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("in update")
    expect(page.locator("#status")).to_have_text("Stopped by an error")
    expect(page.locator("#caption")).to_contain_text("Chose")  # the step that it failed on
    click(page, "End the program")
    assert "KeyError: '<b>bold</b>'" in demo.communicate(timeout=60)[1]
    assert demo.returncode == 1


@pytest.mark.parametrize(
    ("call", "filename"),
    [
        ("gridworld.py -a q", "qlearningAgents.py"),
        pytest.param("pacman.py -p PacmanQAgent", "qlearningAgents.py", marks=pytest.mark.slow),
        pytest.param("lab.py crowd --watch", "crowdLab.py", marks=pytest.mark.slow),
    ],
)
def test_a_file_that_cannot_load_says_so_on_the_page(page, tmp_path, call, filename):
    (tmp_path / filename).write_text("class PacmanQAgent(:\n")
    with serve(call, "--code", tmp_path) as demo:
        page.goto(demo.url)
        expect(page.get_by_role("alert")).to_contain_text("SyntaxError")
        expect(page.get_by_role("heading", level=1)).to_have_text("The run has stopped")
        page.keyboard.press("q")
    assert demo.returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "old", "new", "said", "status"),
    [
        (
            "gridworld.py -a q -s 256",
            UPDATE,
            "util.raiseNotDefined()",
            "Not written yet: update",
            1,
        ),
        ("crawler.py", TABLE, "raise SystemExit(7)", "in __init__\n    raise SystemExit(7)", 7),
        ("pacman.py -p PacmanQAgent", TABLE, "raise SystemExit", "tried to end the program", 0),
        ("pacman.py -p PacmanQAgent", "self.getPolicy(state)", "'Up'", "Pacman chose 'Up'", 1),
        ("crawler.py", TABLE, f"{TABLE}; del type(self).update", "yet: QLearningAgent.update", 1),
    ],
)
def test_the_page_says_how_the_program_ended(page, watch, tmp_path, call, old, new, said, status):
    demo = watch(call, "--code", altered_agent(tmp_path, old, new), until="#error")
    expect(page.get_by_role("alert")).to_contain_text(said)
    click(page, "End the program")
    assert demo.communicate(timeout=60)[1].count(said) == 1
    assert demo.returncode == status


@pytest.mark.slow
def test_the_page_notices_a_program_that_dies(page, watch):
    watch("gridworld.py -p").kill()
    expect(page.get_by_role("alert")).to_contain_text("ended without a message")


@pytest.mark.slow
@pytest.mark.parametrize(
    "call", ["crawler.py -k 50 --delay 0", "gridworld.py -a q -s 256 -g DiscountGrid --seed 1"]
)
def test_a_verdict_leaves_the_picture_its_size(page, watch, call):
    page.set_viewport_size({"width": 1366, "height": 650})
    watch(call, "-p", *SOLUTIONS)
    before = page.locator("#pictures canvas").bounding_box()
    click(page, "Fast forward")
    expect(page.locator("#verdict.right")).to_be_in_viewport(ratio=1)
    assert page.locator("#verdict").evaluate("card => card.scrollHeight <= card.clientHeight")
    assert page.locator("#pictures canvas").bounding_box()["height"] > 0.95 * before["height"]


def test_a_chart_fills_the_width_of_its_panel(page, watch):
    watch("lab.py evacuation --watch", *SOLUTIONS)
    box = page.locator("#panels canvas").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(380 / 300, rel=0.02)


@pytest.mark.slow
def test_pause_holds_the_run_until_play(page, watch):
    watch("gridworld.py -a q -k 300", *SOLUTIONS)
    expect(stat(page, "Step")).not_to_have_text("0")
    click(page, "Pause")
    expect(page.locator("#status")).to_have_text("Paused")
    held = page.locator("#stats").text_content()
    page.keyboard.press("+")
    expect(page.locator("output")).to_have_text("2x")
    page.wait_for_timeout(600)
    assert page.locator("#stats").text_content() == held
    click(page, "Play")
    expect(page.locator("#stats")).not_to_have_text(held)


@pytest.mark.slow
def test_a_new_speed_takes_effect_at_once(page, watch):
    watch("gridworld.py -s 0.001")  # four minutes a step
    page.get_by_role("slider", name="Speed").fill("9")
    expect(page.locator("#status")).to_have_text("Finished")


@pytest.mark.slow
def test_value_iteration_goes_sweep_by_sweep_in_both_themes(page, watch):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    demo = watch("gridworld.py", "-a", "value", "-v", "-p")
    page.keyboard.press("n")
    page.keyboard.press("n")
    expect(stat(page, "Sweeps")).to_have_text("2")
    expect(page.locator(".Note")).to_contain_text("(2, 2), best by east")
    expect(page.locator(".Note")).to_contain_text("= 0.720")
    for gain in (0xEBAC55, 0xAD6816):  # the +1 cell, as blue, green and red
        page.wait_for_function(CANVAS_HAS_COLOUR, arg=gain)
        click(page, "Switch between light and dark")
    assert all(url.startswith(demo.url) for url in requests)


@pytest.mark.slow
def test_a_wrong_update_is_pointed_out(page, watch, tmp_path):
    code = altered_agent(tmp_path, UPDATE, "self.qValues[state, action] = target")
    watch("gridworld.py -a q -m -r -1 --code", code)
    press(page, "Up")
    expect(page.locator(".Note")).to_contain_text("= -0.500, but your agent has -1")
    expect(page.locator("#verdict")).to_contain_text("The learning rate is left out.")


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-a q -k 50 -p", "-a q -m", "-a value -k 0"])
def test_closing_the_tab_ends_the_program_with_its_result(page, watch, flags):
    demo = watch("gridworld.py", *flags.split(), *SOLUTIONS)
    page.close()
    printed, complaints = demo.communicate(timeout=60)
    assert demo.returncode == 0
    assert "VALUES AFTER" in printed
    assert "Traceback" not in complaints


@pytest.mark.slow
def test_ctrl_c_tells_the_page(page, watch):
    demo = watch("crawler.py", *SOLUTIONS)
    demo.send_signal(signal.SIGINT)
    assert demo.communicate(timeout=60)[1].endswith("\nInterrupted.\n")
    expect(page.locator("#status")).to_have_text("The program has ended")
    expect(page.get_by_role("alert")).to_contain_text("stopped with Ctrl-C")
    expect(page.get_by_role("button", name="End the program")).to_be_disabled()


def test_the_finished_page_keeps_the_first_wrong_update_and_the_theme(page, watch, tmp_path):
    demo = watch("gridworld.py -a q -k 30 --seed 1 --code", altered_agent(tmp_path, *NO_DISCOUNT))
    click(page, "Fast forward")
    expect(page.locator("#status")).to_have_text("Finished")
    click(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("#verdict h2")).to_contain_text("updates were wrong")
    text = page.locator("#verdict p").text_content()
    assert "= 0.225\nYour agent has: 0.25\nLikely cause: The discount is left out." in text
    click(page, "End the program")
    assert text in demo.communicate(timeout=60)[1]


def test_capitals_and_buttons_steer_and_one_q_does_not_quit(page, watch):
    demo = watch("gridworld.py -m -n 0")
    page.keyboard.press("Shift+W")
    expect(page.locator("#caption")).to_contain_text("ended in (0, 1)")
    page.keyboard.press("q")
    expect(page.locator("#status")).to_have_text("Press q again to quit")
    click(page, "Up")
    expect(page.locator("#caption")).to_contain_text("ended in (0, 2)")
    expect(page.locator("#status")).to_have_text("Press an arrow key")
    click(page, "Quit")
    assert demo.wait(timeout=60) == 0


def test_compared_grids_use_a_tall_window(page, watch):
    page.set_viewport_size({"width": 960, "height": 1000})
    watch("gridworld.py -a q -p --compare", *SOLUTIONS)
    upper, lower = (each.bounding_box() for each in page.locator("#pictures canvas").all())
    assert upper["y"] + upper["height"] <= lower["y"]
    assert upper["height"] / 3.2 * 0.12 > 12  # pixels for a digit


@pytest.mark.slow
def test_a_loop_is_named_on_the_page_and_by_ctrl_c(page, watch, tmp_path):
    demo = watch("gridworld.py -a q --code", altered_agent(tmp_path, UPDATE, "while True: pass"))
    expect(page.locator("#stalled")).to_contain_text("in update\n    while True: pass")
    demo.send_signal(signal.SIGINT)
    assert "in update\n    while True: pass\nInterrupted." in demo.communicate(timeout=60)[1]
    expect(page.locator("#stalled")).to_be_hidden()


@pytest.mark.slow
def test_a_wrong_kind_of_answer_is_shown_in_plain_words(page, watch, tmp_path):
    code = altered_agent(tmp_path, "return self.getPolicy(state)", "return None")
    demo = watch("gridworld.py -a q -e 0 --code", code)
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^error: your getAction"))
    page.keyboard.press("q")
    assert demo.communicate(timeout=60)[1].count("your getAction") == 1
    assert demo.returncode == 2


@pytest.mark.slow
def test_a_page_that_is_left_says_that_the_run_goes_on(page, watch):
    watch("lab.py campus --watch", *SOLUTIONS)
    expect(stat(page, "Episodes")).to_contain_text("of 150,000")
    click(page, "Stop watching")
    expect(page.locator("#status")).to_contain_text("The run goes on")
