"""What a demo says about a student's updates and backups, in the terminal and in its scenes."""

import random
import shutil
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.altered import NO_DISCOUNT, TABLE, UPDATE, altered_agent, altered_planner
from support.commands import ROOT, run
from support.scenes import show

from autograder.model.course import Course
from rlcourse.demos.live_checks.learner import UpdateCheck
from rlcourse.display.player import Display
from rlcourse.loader import load_student_file

SOLUTIONS = ROOT / "solutions"
APPROXIMATE = "pacman -p ApproximateQAgent -a extractor=SimpleExtractor -x 3 -n 4 -l mediumGrid"
WEIGHT_STEP = "self.alpha * error * value"
SUM = "self.weights * self.featExtractor.getFeatures(state, action)"
BACKUP = "reward + self.discount * self.values[nextState]"
SWEEP = "self.values[urgent] = self.bestQValue(urgent)"
BEST = (
    "return random.choice([a for a, value in zip(actions, values, strict=True) if value == best])"
)
SMALL_GRID = "pacman -p PacmanQAgent -x 30 -n 32 -l smallGrid"


def edited(folder, file, *edits):
    """Write a reference file with several edits, each (old, new), into `folder`."""
    source = (SOLUTIONS / file).read_text()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    (folder / file.rpartition("/")[2]).write_text(source)
    return folder


@pytest.mark.parametrize(
    "call",
    [
        "gridworld -a q -k 20",
        "crawler -k 300 --delay 0",
        "pacman -p PacmanQAgent -x 100 -n 101 -l smallGrid",
    ],
)
def test_the_first_wrong_update_stays_to_the_end_and_is_printed(call, tmp_path, capsys):
    shown = show(call, altered_agent(tmp_path, *NO_DISCOUNT))
    verdicts = [scene.verdict for scene in shown.scenes if scene.verdict]
    last = shown.last.verdict
    assert not last.right
    assert last.title.endswith("updates were wrong")
    assert last.text.endswith("Likely cause: The discount is left out.")
    assert {tuple(v.text.splitlines()[:3]) for v in verdicts} == {tuple(last.text.splitlines()[:3])}
    assert f"{last.title}\n{last.text}\n" in capsys.readouterr().err


def test_a_run_that_is_not_shown_reports_a_wrong_update_unless_it_is_quiet(tmp_path):
    call = ("gridworld.py", "-a", "q", "-k", 100, "--seed", 1, "--code")
    checked = run(*call, altered_agent(tmp_path, *NO_DISCOUNT))
    assert "of 2,000 checked updates were wrong" in checked.stderr
    assert "Q((2, 2), east) = 0 + 0.5 * (0 + 0.9 * 0.5 - 0) = 0.225\nYour agent has: 0.25" in (
        checked.stderr
    )
    quiet = run(*call, tmp_path, "-q", PYTHONPROFILEIMPORTTIME="1")
    assert quiet.stdout == checked.stdout
    assert "wrong" not in quiet.stderr
    assert "rlcourse.diagnosis.td" not in quiet.stderr


@pytest.mark.parametrize(
    ("call", "old", "new", "cause"),
    [
        # Its first wrong number is also that of an update which changes nothing.
        (
            "gridworld -a q -k 5 -r -0.1",
            "self.alpha * (target - old)",
            "self.alpha * reward + target - reward - old",
            "Alpha multiplies only the reward",
        ),
        ("gridworld -a q -k 5 -l 0.25", "self.alpha * (target", "0.2 * (target", "current alpha"),
        (
            "gridworld -a q -k 5 -r -1",
            UPDATE,
            f"{UPDATE}; self.qValues[state, 'west'] = self.qValues[state, action]",
            "another state or action",
        ),
        (
            "gridworld -a q -k 20",
            "= old + self.alpha * (target - old)",
            "= round(old + self.alpha * (target - old), 2)",
            "is rounded",
        ),
        (APPROXIMATE, WEIGHT_STEP, "self.alpha * error", "not multiplied by the feature's value"),
        (
            APPROXIMATE,
            SUM,
            "sum(self.weights[f] for f in self.featExtractor.getFeatures(state, action))",
            "weights are not multiplied",
        ),
        (APPROXIMATE, "self.weights[name] +=", "self.weights[name] +", "changes nothing"),
    ],
)
def test_the_cause_is_the_one_that_the_updates_point_to(call, old, new, cause, tmp_path):
    assert cause in show(call, altered_agent(tmp_path, old, new)).last.verdict.text


@pytest.mark.parametrize(
    ("call", "old", "new"),
    [
        ("gridworld -a q -k 9", UPDATE, f"{UPDATE}; self.alpha *= 0.99"),
        ("gridworld -a q -k 9", UPDATE, f"self.alpha *= 0.99; {UPDATE}"),
        (APPROXIMATE, "self.weights = util.Counter()", "self.weights = util.Counter({'other': 5})"),
    ],
)
def test_right_arithmetic_is_not_flagged(call, old, new, tmp_path):
    shown = show(call, altered_agent(tmp_path, old, new))
    assert shown.last.verdict.right
    assert "but your agent" not in shown.notes


def test_weights_under_another_name_are_judged_by_their_q_values(tmp_path):
    source = (SOLUTIONS / "qlearningAgents.py").read_text().replace("self.weights", "self.theta")
    (tmp_path / "qlearningAgents.py").write_text(source)
    last = show(APPROXIMATE, tmp_path).last
    assert last.verdict.right
    assert list(last.panels[1].header) == ["feature", "value"]
    (tmp_path / "qlearningAgents.py").write_text(source.replace(WEIGHT_STEP, "error * value"))
    assert "learning rate is left out" in show(APPROXIMATE, tmp_path).last.verdict.text


IN_AN_ARRAY = (
    ("import random", "import random\nimport numpy as np"),
    ("self.weights = util.Counter()", "self.weights, self.w = np.zeros(9, 'float32'), {}"),
    (f"return {SUM}", "return sum(self.weights[i] * f for i, f in self.vector(state, action))"),
    ("in self.featExtractor.getFeatures(state, action).items()", "in self.vector(state, action)"),
    (
        "    def getWeights",
        "    def vector(self, state, action):\n"
        "        features = self.featExtractor.getFeatures(state, action).items()\n"
        "        return [(self.w.setdefault(name, len(self.w)), f) for name, f in features]\n"
        "    def getWeights",
    ),
)


@pytest.mark.parametrize(
    ("edits", "right", "columns"),
    [
        ([("self.featExtractor", "self.extractor")], True, 4),
        (IN_AN_ARRAY, True, 2),  # and `w` holds each feature's place in it
        (
            [("globals())()", "globals())().getFeatures"), ("Extractor.getFeatures", "Extractor")],
            None,
            0,
        ),
    ],
)
def test_only_what_can_be_read_is_judged_and_shown(edits, right, columns, tmp_path):
    last = show(APPROXIMATE, edited(tmp_path, "qlearningAgents.py", *edits)).last
    assert last.verdict.right is right
    assert (last.verdict.title == "The updates were not checked") == (right is None)
    tables = [panel for panel in last.panels if panel.title.startswith("Features")]
    assert sum(len(table.header) for table in tables) == columns


@pytest.mark.parametrize(
    ("call", "rate", "cause"),
    [
        ("crawler -k 50 --delay 0", "alpha", "not the agent's current alpha"),  # it equals epsilon
        ("crawler -k 99 --delay 0", "discount", "not the agent's current one"),  # and this is 1
        (SMALL_GRID, "alpha", "not the agent's current alpha"),
    ],
)
def test_a_rate_that_is_copied_at_the_start_is_named_as_that(call, rate, cause, tmp_path):
    edits = (f"self.{rate} * ", "self.copy * "), (TABLE, f"{TABLE}; self.copy = self.{rate}")
    assert cause in show(call, edited(tmp_path, "qlearningAgents.py", *edits)).last.verdict.text


@pytest.mark.parametrize(
    ("call", "old", "new", "said"),
    [
        ("gridworld -a q -k 30", "best = max(", "best = min(", "with the smallest Q-value"),
        ("gridworld -a q -k 9 -e 1", BEST, "return actions[0]", "first action in every state"),
        ("crawler -k 200 --delay 0", "best = max(", "best = min(", "with the smallest Q-value"),
        (SMALL_GRID, BEST, "return actions[-1]", "The policy is wrong"),
        (APPROXIMATE, "best = max(", "best = min(", "with the smallest Q-value"),
        ("gridworld -a q -k 3", BEST, "return actions[values.index(best)]", "40 times in a row"),
        ("gridworld -a q -k 100 -r -0.1", BEST, "return actions[values.index(best)]", "in a row"),
        ("gridworld -a q -k 50", "flipCoin(self.epsilon)", "flipCoin(0)", "Your agent has: 0"),
        (SMALL_GRID, "flipCoin(self.epsilon)", "flipCoin(0.5)", "choice of actions is wrong"),
        ("gridworld -a q -k 9 -e 0", "flipCoin(self.epsilon)", "flipCoin(0.1)", "epsilon is 0"),
    ],
)
def test_right_updates_do_not_hide_a_wrong_choice(call, old, new, said, tmp_path):
    verdict = show(call, altered_agent(tmp_path, old, new), most=1).last.verdict
    assert verdict.right is False
    assert said in verdict.title + verdict.text


def test_a_crash_that_is_caught_stays_on_the_page(tmp_path, capsys):
    code = altered_agent(tmp_path, UPDATE, f"{UPDATE}; 1 / (self.episodesSoFar != 3)")
    verdict = show(f"{SMALL_GRID} -c", code, most=1, status=1).last.verdict
    assert (verdict.right, verdict.title) == (False, "1 of 32 games ended in an error")
    assert "in update" in verdict.text
    assert "were right" not in capsys.readouterr().err


def test_an_update_that_is_never_called_is_not_praised(tmp_path):
    code = altered_agent(tmp_path, "self.doAction(state, action)", "pass")
    verdict = show(SMALL_GRID, code, most=1).last.verdict
    assert (verdict.right, verdict.text) == (None, "Your agent's update was never called.")


@settings(max_examples=25)
@given(st.floats(0, 1), st.floats(0, 1), st.integers(-12, 150), st.integers(0, 99))
def test_the_reference_is_right_at_any_setting_and_size(alpha, gamma, exponent, seed):
    agents, rng = load_student_file(SOLUTIONS / "qlearningAgents.py"), random.Random(seed)
    for agent_class in (agents.QLearningAgent, agents.ApproximateQAgent):
        agent = agent_class(actionFn=lambda state: "ab"[:state], alpha=alpha, gamma=gamma)
        check = UpdateCheck(agent, limit=30)
        for _ in range(40):
            reward = rng.uniform(-1, 1) * 10.0**exponent
            agent.observeTransition(rng.randint(1, 2), "a", rng.randint(0, 2), reward)
        assert check.wrong == 0
        assert check.checked == 30 or exponent >= 99


def test_right_code_with_an_unlucky_policy_is_told_so(capsys):
    verdict = show("gridworld -a q -k 100 --seed 2", SOLUTIONS).last.verdict
    assert verdict.title == "All 1,656 updates were right"
    assert "the arrows earn 0 on average. The best policy earns 0.491" in verdict.text
    assert "constant alpha of 0.5" in verdict.text
    assert verdict.text in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "said", "not_said"),
    [
        ("gridworld -a q -k 100 --seed 1", "on average, like the best", "differ"),
        ("gridworld -a q -k 2 -e 0.01", "too short to check exploring", "(-i)"),
        ("gridworld -a value -i 100 -d 1 -n 0", "ties are broken at random", "differ"),
        ("gridworld -a q -k 1 -n 0", "the discount played no part", "slip"),
        ("gridworld -a q -k 3 -d 1 -r 1 -e 1", "does not settle", "best policy"),
        ("gridworld -a value -i 1 -d 0.5", "The best policy earns 0.0", "like the best"),
        ("gridworld -a asynchvalue -i 30", "more iterations", "alpha"),
        ("gridworld -a priosweepvalue -i 60", "order in which the queue", "differ"),
        ("crawler -k 2000 --delay 0", "the fastest possible 3.48", "(-i)"),
        ("crawler -k 50 -d 1 --delay 0", "every movement often enough", "discount of"),
        ("crawler -a value -i 20 -d 0.9 --delay 0", "fastest possible 3.48", "(-k"),
        ("pacman -p PacmanQAgent -x 5 -n 7 -l smallGrid", "won 0 of 2 games", "features"),
    ],
)
def test_a_right_run_gives_only_reasons_that_apply(call, said, not_said):
    shown = show(call, SOLUTIONS)
    assert shown.last.verdict.right
    assert said in shown.last.verdict.text
    assert not_said not in shown.last.verdict.text
    assert not any(scene.verdict for scene in shown.scenes[:-1])


def test_someone_who_steers_is_not_told_to_change_epsilon():
    with patch.object(Display, "wait_for_arrow", side_effect=["up", "up", *["right"] * 4]):
        text = show("gridworld -a q -m -n 0", SOLUTIONS).last.verdict.text
    assert "You never tried" in text
    assert "-e" not in text


def test_a_wrong_sweep_shows_the_true_sum(tmp_path):
    code = altered_planner(tmp_path, BACKUP, "reward + self.values[nextState]")
    shown = show("gridworld -a value -i 3 -v -k 0", code)
    assert "+ 0.1·(0 + 0.9·0.000)\n= 0.720, but your agent has 0.8" in shown.notes
    assert shown.last.verdict.title == "4 of 33 backups were wrong"
    assert "(2, 2), in iteration 2" in shown.last.verdict.text
    assert shown.last.verdict.text.endswith("The discount is left out.")


@pytest.mark.parametrize(
    ("agent", "old", "new", "said"),
    [
        ("value", "updated = util.Counter()", "updated = self.values", "changed in place"),
        ("value", "for a in choices), default=0.0)", "for a in choices), default=1)", "wrong"),
        ("value", "return max(legal,", "return min(legal,", "action with the smallest Q-value"),
        ("priosweepvalue", SWEEP, "self.bestQValue(urgent)", "Iteration 1 changed no value"),
        ("priosweepvalue", "push(state, -error", "push(state, error", "had the largest error"),
        ("priosweepvalue", "in predecessors[urgent]", "in ()", "Iterations 12 to 23 changed no"),
        (
            "priosweepvalue",
            SWEEP,
            "self.values[urgent] = round(self.bestQValue(urgent), 2)",
            "rounded",
        ),
        ("asynchvalue", "states[turn %", "states[(turn + 1) %", "not that state's turn"),
        ("priosweepvalue", BACKUP, "reward + self.values[nextState]", "discount is left out"),
    ],
)
def test_each_planner_is_checked_without_v(agent, old, new, said, tmp_path):
    code = altered_planner(tmp_path, old, new)
    verdict = show(f"gridworld -a {agent} -i 30 -r -0.1", code).last.verdict
    assert not verdict.right
    assert said in verdict.title + verdict.text


@pytest.mark.parametrize("count", ["self.iterations - 1", "min(1, self.iterations)"])
@pytest.mark.parametrize("reward", [0, -0.3])
def test_a_mistake_that_the_kit_does_not_name_gets_no_cause(count, reward, tmp_path):
    loop = "for _ in range(self.iterations):\n            updated"
    code = altered_planner(tmp_path, loop, loop.replace("self.iterations", count))
    verdict = show(f"gridworld -a value -r {reward}", code).last.verdict
    assert not verdict.right
    assert "cause" not in verdict.text


def sweep_with_ties(folder, generator, *edits):
    queue = "queue = util.PriorityQueue()"
    ties = [(queue, f"import random; {queue}; draw = {generator}.random")]
    ties += [(f"-error({state}))", f"(-error({state}), draw()))") for state in ("state", "earlier")]
    return edited(folder, "reinforcement/valueIterationAgents.py", *ties, *edits)


@pytest.mark.parametrize("generator", ["random.Random()", "random.Random(self.iterations)"])
def test_a_sweep_that_breaks_ties_at_random_is_accused_only_if_it_is_wrong(generator, tmp_path):
    call = "gridworld -a priosweepvalue -i 20 -k 0 -r -1"
    assert show(call, sweep_with_ties(tmp_path, generator)).last.verdict.right
    wrong = sweep_with_ties(tmp_path, generator, (BACKUP, "reward + self.values[nextState]"))
    assert show(call, wrong).last.verdict.text.endswith("The discount is left out.")


def test_a_random_sweep_that_cannot_be_watched_is_not_checked(tmp_path):
    plan = "self.runValueIteration()"
    hidden = (plan, f"{plan}; self.table = self.values"), ("n self.values[", "n self.table[")
    code = sweep_with_ties(tmp_path, "random.Random(self.iterations)", *hidden)
    verdict = show("gridworld -a priosweepvalue -i 9 -k 0 -r -1", code).last.verdict
    assert (verdict.right, verdict.title) == (None, "Only some backups were checked")


def test_checking_a_planner_changes_neither_its_output_nor_whether_it_runs(tmp_path, capsys):
    loop = "for _ in range(self.iterations):\n            updated"
    code = altered_planner(tmp_path, loop, f"print('made', 1 / self.iterations)\n        {loop}")
    assert show("gridworld -a value -i 4", code).last.verdict.title.endswith("were right")
    assert capsys.readouterr().out.count("made") == 1


@pytest.mark.parametrize(
    ("agent", "states"),
    [
        ("asynchvalue", [None, None, (0, 0), (0, 1), (0, 2)]),  # the terminal state is first
        ("priosweepvalue", [None, (3, 1), (3, 2), (2, 2), (1, 2)]),
    ],
)
def test_the_page_shows_which_state_is_backed_up(agent, states):
    scenes = show(f"gridworld -a {agent} -i 4 -v -k 0", SOLUTIONS).scenes[:-1]
    for scene, state in zip(scenes, states, strict=True):
        outlines = [s for s in scene.pictures[0].shapes if getattr(s, "stroke", "") == "ink"]
        assert [(int(shape.x), int(shape.y)) for shape in outlines] == [state][: bool(state)]
        assert (f"Backed up {state}" in scene.panels[0].text) == bool(state)


MINE = """
from qlearningAgents import QLearningAgent
from valueIterationAgents import ValueIterationAgent

class Optimist(QLearningAgent):
    def getValue(self, state):
        return super().getValue(state) + 1

class PatientAgent(ValueIterationAgent):
    def __init__(self, mdp, discount, iterations):
        super().__init__(mdp, discount, 2 * iterations)

class FussyAgent(QLearningAgent):
    def __init__(self, steps, **args): ...

class Helper: ...
"""


@pytest.fixture
def mine(tmp_path):
    shutil.copytree(SOLUTIONS / "reinforcement", tmp_path, dirs_exist_ok=True)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "broken.py").write_text("class BrokenAgent(:")
    return tmp_path


@pytest.mark.parametrize("demo", ["gridworld -i 3", "crawler -k 50 -i 3 --delay 0"])
@pytest.mark.parametrize("name", ["optimist", "PatientAgent"])
def test_any_class_runs_and_is_not_held_to_another_class_s_rule(mine, demo, name):
    shown = show(f"{demo} -a {name}", mine)
    assert shown.last.title.casefold().endswith(name.casefold())
    assert shown.last.verdict.right is None
    assert shown.last.verdict.title.endswith("were not checked")
    assert "←" not in shown.notes


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Helper", "Helper has no getAction"),
        ("FussyAgent", "'steps'"),
        ("Nobody", "choose from: asynchvalue, priosweepvalue, q, random, value, Approx"),
    ],
)
def test_a_class_that_does_not_fit_gets_one_line(mine, name, message):
    result = run("gridworld.py", "-a", name, "--code", mine)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.fixture
def course(tmp_path):
    for part in ("student", "solutions", "test_cases/public"):
        shutil.copytree(ROOT / part, tmp_path / part)
    return Course(tmp_path)


def test_ours_plans_only_until_the_student_has_begun(course, capsys):
    assert show("gridworld -a value", course=course).last.title.endswith("(provided)")
    show("gridworld -a asynchvalue", course=course)
    assert "Running solutions/reinforcement/valueIterationAgents.py" in capsys.readouterr().out
    altered_planner(course.student / "reinforcement", BACKUP, "reward")
    assert not show("gridworld -a value", course=course).last.verdict.right


def test_in_the_planning_download_even_the_stub_is_run(course, capsys):
    shutil.rmtree(course.solutions)
    shutil.move(course.student / "reinforcement" / "valueIterationAgents.py", course.student)
    with pytest.raises(SystemExit):
        show("gridworld -a value", course=course)
    assert "Not written yet: ValueIterationAgent" in capsys.readouterr().err
