"""A function with no code in it is not written yet, unless it is left empty on purpose."""

import pytest
from support.courses import MEAN, submit
from support.grading import check, grade

from autograder.model.results import Place
from autograder.reports.text import next_step
from autograder.submission.empty_functions import take_unwritten
from rlcourse.loader import load_student_file

MARKER = '"*** YOUR CODE HERE ***"'
AGENT = """
from learningAgents import ReinforcementAgent

class Agent(ReinforcementAgent):
    def __init__(self):
        super().__init__()
        {constructor}

    def {name}(self, *arguments):
        '''A docstring.'''
        {body}
"""


def unwritten(tmp_path, name, body="pass", constructor="pass", call=None):
    """Make the agent, and make a call as the grader would. Return the name that is reported."""
    path = tmp_path / "agent.py"
    path.write_text(AGENT.format(name=name, body=body, constructor=constructor))
    take_unwritten(())
    agent = load_student_file(path).Agent()
    assert getattr(agent, name).__doc__ == "A docstring."
    if call:
        call(agent)
    found = take_unwritten({str(path)})
    return found and found.name


@pytest.mark.parametrize("body", ["", "pass", "...", MARKER, f"{MARKER}; pass  # to do"])
def test_each_way_of_writing_nothing(tmp_path, body):
    assert unwritten(tmp_path, "plan", body, call=lambda agent: agent.plan()) == "Agent.plan"


@pytest.mark.parametrize("body", ["return None", "return", "return 0", f"{MARKER}; self.x = 1"])
def test_any_code_at_all_counts_as_written(tmp_path, body):
    assert unwritten(tmp_path, "plan", body, call=lambda agent: agent.plan()) is None


def test_the_library_expects_an_update_but_a_method_of_its_own_may_be_silenced(tmp_path):
    def step(agent):
        agent.startEpisode()
        agent.observeTransition("A", "up", "B", 1)

    assert unwritten(tmp_path, "update", call=step) == "Agent.update"
    assert unwritten(tmp_path, "startEpisode", call=lambda agent: agent.startEpisode()) is None


@pytest.mark.parametrize(
    ("name", "constructor", "counts"),
    [
        ("runValueIteration", "self.runValueIteration()", True),
        ("runValueIteration", "for _ in range(2): self.runValueIteration()", False),
        ("runValueIteration", "pass", False),
        ("best", "self.value = self.best()", True),
        ("debug", "self.debug()", False),
    ],
)
def test_what_only_the_students_own_code_calls(tmp_path, name, constructor, counts):
    assert bool(unwritten(tmp_path, name, constructor=constructor)) == counts


def test_a_formula_too_long_for_a_tree_still_loads(tmp_path):
    (tmp_path / "long.py").write_text("one = 1\ntotal = " + " + ".join(["one"] * 1500))
    assert load_student_file(tmp_path / "long.py").total == 1500


@pytest.mark.parametrize("backend", [{}, {"backend": "in-process"}], ids=["best", "in-process"])
def test_the_report_names_the_empty_function_and_not_an_empty_helper(sums, tmp_path, backend):
    edits = {"top": "def log(): pass", "mean": MARKER, "spread": "log()\nreturn 0"}
    result = grade(sums, submit(sums, tmp_path / "code", **edits), hidden=False, **backend)
    mean, spread = check(result, "mean_of_a_pair"), check(result, "spread_of_any_list")
    assert (mean.status, mean.message, mean.cause) == ("error", "Not written yet: mean", "")
    assert (mean.place, next_step(result)) == (Place("sums.py", 5), "Next: write mean.")
    assert (spread.status, spread.not_written) == ("failed", "")


def test_an_empty_function_costs_correct_code_nothing(sums, tmp_path):
    code = submit(sums, tmp_path / "code", top="def log(): pass", mean=f"shown = log()\n{MEAN}")
    assert grade(sums, code, hidden=False).score == 10
