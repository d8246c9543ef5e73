"""The kit on an agent that has a numpy table and numbered states: the maze lab's."""

import random
from functools import partial

import pytest
from support.grading import COURSE

from autograder.authoring.variants import Variant
from autograder.failures import Failure
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.proxy import Call, Student
from autograder.model.assignment import Assignment
from rlcourse.checks import choices, updates
from rlcourse.checks.learner import Adapter

CHECKS = [
    updates.check_first_updates,
    partial(updates.check_updates, endings=0),
    partial(updates.check_updates, endings=1),
    choices.check_greedy,
    choices.check_ties,
    choices.check_exploring,
    updates.check_values_of_any_size,
]


class Tables(Adapter):
    def __init__(self, student):
        self.student = student

    def make(self, legal, settings):
        shape = len(legal), len(legal[0])
        return self.student.load("mazeLab").QTableAgent(*shape, **settings._asdict(), seed=1)

    def teach(self, learner, table):
        cells = [((s, a), q) for s, row in table.items() for a, q in row.items()]
        learner.ask(*(Call("q.__setitem__", cell) for cell in cells))

    def read(self, state, action):
        return Call("q.item", (state, action))

    def update(self, step):
        return [Call("update", tuple(step))]

    def act(self, state, epsilon):
        return Call("choose_action", (state,))

    def best(self, state):
        return Call("greedy_action", (state,))


def check_everything(folder, *edits):
    maze = Assignment.load(COURSE, "maze")
    Variant(name="edited", edits=list(edits)).write(maze, folder)
    with open_pool(Job(maze, folder)) as pool, pool.worker(seconds=20) as worker:
        agents = Tables(Student(worker.ask, {}, ""))
        for check in CHECKS:
            check(agents, random.Random(0))


def test_the_solution_passes(tmp_path):
    assert check_everything(tmp_path) is None


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.0 if terminated else ", "", "The step terminated"),
        ("self.q[next_state].max()", "self.q[next_state].argmax()", "number of the best action"),
        ("self.q[next_state].max()", "max(-1e9, *self.q[next_state])", "starts from a number"),
        (
            "self.q[state].argmax()",
            "self.rng.choice(np.flatnonzero(self.q[state] == max(self.q[state])))",
            "first best action",
        ),
        ("integers(self.n_actions)", "integers(self.n_actions - 1)", "Exploring leaves out"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, words):
    with pytest.raises(Failure, match=words):
        check_everything(tmp_path, (old, new))
