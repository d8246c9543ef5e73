"""Pacman's scene, and playing it on the page and in a terminal."""
# ruff: noqa: F811

import json

import pytest
from support.browser import browser, page, watch  # noqa: F401
from support.commands import ROOT, run
from support.scenes import show
from support.terminal import DOWN, RIGHT, Terminal

from rlcourse.classic.learningAgents import ReinforcementAgent
from rlcourse.demos.pacman.view import PacmanView
from rlcourse.display.characters import plain_text
from rlcourse.display.pacman_picture import pacman_picture
from rlcourse.loader import load_student_file
from rlcourse.worlds.pacman import GameState, Layout

SOLUTIONS = ("--code", ROOT / "solutions")
BEND = "%%%%%\n%P .%\n%%%.%\n%%%%%\n"  # won by East, East, South, for 517 points


@pytest.fixture
def bend(tmp_path):
    (tmp_path / "bend.lay").write_text(BEND)
    return tmp_path / "bend.lay"


@pytest.fixture
def expect():
    return pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


def test_the_board_shows_every_piece_and_who_is_scared():
    start = GameState.initial(Layout(["%%%%%%%%%", "%Po .% G%", "%%%%%%%%%"]))
    assert plain_text(pacman_picture(start)).splitlines() == [
        "█" * 27,
        "███ <  ●     · ███   o o███",
        "█" * 27,
    ]
    after = plain_text(pacman_picture(start.generateSuccessor(0, "East")))
    assert after.splitlines()[1] == "███    <     · ███   x_x███"


def test_the_tables_give_the_reasons_for_a_move():
    agents = load_student_file(ROOT / "solutions" / "qlearningAgents.py")
    agent = agents.ApproximateQAgent(extractor="SimpleExtractor")
    agent.weights.update({"bias": 10, "eats-food": 50})
    state = GameState.initial(Layout(BEND.splitlines())).generateSuccessor(0, "East")
    view = PacmanView("", agent, state)
    view.decision = (state, "East")
    q_values, features = view.scene().panels
    assert q_values.rows[q_values.marked] == ("East", "6.000")
    assert {("North", "wall"), ("West", "1.000")} < set(q_values.rows)
    assert ["eats-food", "0.1000", "50.000", "5.000"] in features.rows
    view.decision = (state, "West")
    assert ["eats-food", "0.0000", "50.000", "0.000"] in view.scene().panels[1].rows
    assert len(agent.weights) == 2


def test_the_largest_of_many_features_are_shown_and_the_rows_add_up():
    agent = load_student_file(ROOT / "solutions" / "qlearningAgents.py").ApproximateQAgent()
    state = GameState.initial(Layout(BEND.splitlines()))
    view = PacmanView("", agent, state)
    view.decision = (state, "East")
    for names in ("abcdefgh", "mnopqrstuvwx"):  # the first ones never come again
        agent.featExtractor.getFeatures = lambda s, a, names=names: dict.fromkeys(names, 0.5)
        agent.weights.update({name: ord(name) + 0.25 for name in names})
        q_values, features = view.scene().panels
    *rows, total = features.rows
    assert [row[0] for row in rows] == [*"xwvutsrq", "4 more"]
    assert rows[0] == ["x", "0.5000", "120.250", "60.125"]
    assert sum(float(row[-1]) for row in rows) == float(total[-1]) == 688.5
    assert q_values.rows[q_values.marked] == ("East", total[-1])


def test_an_agent_without_q_values_gets_no_table():
    state = GameState.initial(Layout(BEND.splitlines()))
    view = PacmanView("", ReinforcementAgent(), state)
    view.decision = (state, "East")
    assert view.scene().panels == []


def test_the_random_start_of_deep_q_is_explained(monkeypatch):
    monkeypatch.setattr("rlcourse.worlds.pacman.deepQLearningAgents.RANDOM_STEPS", 100)
    call = "pacman -p PacmanDeepQAgent -m 8 -x {0} -n {0}"
    notes = show(call.format(20), ROOT / "solutions").notes.splitlines()
    assert notes[0].startswith("The first 100 moves are random")
    assert "began to learn in game 1" in notes[-1]  # the 13th or a little later
    assert "before your network could learn" in show(call.format(2), ROOT / "solutions").notes


def test_in_a_terminal_a_turn_waits_for_its_corner(bend, tmp_path):
    with Terminal("pacman.py --pause -r -l", bend, cwd=tmp_path) as terminal:
        terminal.expect("Press an arrow key")
        terminal.type(RIGHT + DOWN + " ")
        assert terminal.wait() == 0
        assert terminal.restored
        assert "Pacman emerges victorious! Score: 517" in terminal.text
    recorded = json.loads((tmp_path / "recorded-game-1.json").read_text())
    assert recorded["moves"] == ["East", "East", "South"]


def test_a_player_who_quits_gets_the_score_and_the_recording(bend, tmp_path):
    with Terminal("pacman.py --pause -r -n 5 -l", bend, cwd=tmp_path) as terminal:
        terminal.expect("Press an arrow key")
        terminal.type("Dq")
        terminal.expect("Press q again to quit")
        terminal.type("q")
        assert terminal.wait() == 0
        assert "The player quit. Score: -1\nRecorded as recorded-game-1.json" in terminal.text
        assert "Win Rate" not in terminal.text
    replayed = run("pacman.py", "-q", "--replay", tmp_path / "recorded-game-1.json")
    assert replayed.stdout == "The player quit. Score: -1\n"


def test_the_page_is_playable(page, watch, expect, bend):
    watch("pacman.py --pause -l", bend)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#stats dd")).to_have_text("-1")
    page.keyboard.press("s")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#caption")).to_have_text("Pacman emerges victorious!")
    expect(page.locator("#stats dd")).to_have_text("517")


@pytest.mark.slow
def test_the_page_shows_training_and_then_each_move_of_the_same_run(page, watch, expect):
    call = "pacman.py -p ApproximateQAgent -a extractor=SimpleExtractor -x 20 -n 22 -l mediumGrid"
    demo = watch(call, "--pause", "--seed", 1, *SOLUTIONS)
    page.keyboard.press("n")
    expect(page.locator("#stats dd").first).to_have_text("2 of 20")
    expect(page.get_by_role("img", name="Score in training")).to_be_visible()
    for _ in range(19):
        page.keyboard.press("n")
    expect(page.locator("#caption")).to_contain_text("Pacman chooses")
    chosen, value = page.locator(".marked").first.locator("td").all_text_contents()
    values = page.locator(".Table").first.locator("td:last-child").all_text_contents()
    assert float(value) == max(float(text) for text in values if text != "wall")
    expect(page.locator(".Table").last).to_contain_text(f"Features of {chosen}")
    expect(page.locator(".Table").last).to_contain_text("closest-food")
    page.keyboard.press("q")
    assert (
        demo.communicate(timeout=60)[0] == run(*call.split(), "-q", "--seed", 1, *SOLUTIONS).stdout
    )


@pytest.mark.slow
def test_the_page_steps_through_a_recording(page, watch, expect, tmp_path):
    game = {
        "format": 1,
        "layout": BEND.splitlines(),
        "ghosts": 0,
        "moves": ["East", "East", "South"],
    }
    (tmp_path / "game.json").write_text(json.dumps(game))
    watch("pacman.py --pause --replay", tmp_path / "game.json")
    for caption, score in (("chooses East", "-1"), ("chooses South", "8"), ("victorious", "517")):
        page.get_by_role("button", name="Step").click()
        expect(page.locator("#stats dd")).to_have_text(score)
        expect(page.locator("#caption")).to_contain_text(caption)
