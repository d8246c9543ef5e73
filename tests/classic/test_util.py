"""util behaves as students' files expect."""

import random
import time

import pytest

from rlcourse.classic import util
from rlcourse.classic.backend import ReplayMemory
from rlcourse.classic.util import Counter


def test_only_indexing_inserts_a_key():
    counter = Counter()
    assert counter.get("a") is None
    assert "a" not in counter
    assert type(counter["a"]) is int
    assert counter == {"a": 0}


def test_argmax_is_the_first_of_the_largest():
    counter = Counter(a=-3, b=-1, c=-1, d=-2)
    assert counter.argMax() == "b"
    assert counter.sortedKeys() == ["b", "c", "d", "a"]
    assert Counter().argMax() is None


def test_arithmetic_leaves_its_operands_alone():
    a, b = Counter(x=1, y=2), Counter(y=2, z=3)
    assert a * b == b * a == a * {"y": 2} == 4
    assert a + b == {"x": 1, "y": 4, "z": 3}
    assert a - b == {"x": 1, "y": 0, "z": -3}
    alias = a
    alias += b
    assert (a, b) == ({"x": 1, "y": 2}, {"y": 2, "z": 3})
    assert {type(result) for result in (alias, a - b, a.copy())} == {Counter}


def test_radd_adds_in_place():
    weights, steps = Counter(x=1, y=2), Counter(y=2, z=3)
    assert weights.__radd__(steps) is None
    assert (weights, steps) == ({"x": 1, "y": 4, "z": 3}, {"y": 2, "z": 3})


def test_changes_in_place():
    counter = Counter(a=1)
    counter.incrementAll("ab", 1)
    counter.divideAll(2)
    assert counter == {"a": 1, "b": 0.5}
    assert util.normalize(counter) == {"a": 2 / 3, "b": 1 / 3}
    assert counter.totalCount() == 1.5
    counter.normalize()
    assert counter.totalCount() == 1


def test_a_zero_total_is_not_normalized():
    assert util.normalize(Counter(a=1, b=-1)) == {"a": 1, "b": -1}
    assert util.normalize([0, 0]) == [0, 0]
    assert util.normalize([1, 3]) == [0.25, 0.75]


def test_flip_coin_is_one_global_draw():
    random.seed(1)
    expected = [random.random() < 0.3 for _ in range(50)]
    random.seed(1)
    assert [util.flipCoin(0.3) for _ in range(50)] == expected


@pytest.mark.parametrize(
    "draw",
    [
        lambda: util.sample(Counter(a=1, b=3, c=0)),
        lambda: util.sample([1, 3, 0], "abc"),
        lambda: util.sample([-1, -3, 0], "abc"),
        lambda: util.nSample([0.25, 0.75, 0], "abc", 2)[1],
        lambda: util.chooseFromDistribution([(0.25, "a"), (0.75, "b")]),
        lambda: util.chooseFromDistribution(Counter(a=0.25, b=0.75)),
    ],
)
def test_sampling_follows_the_weights(draw):
    random.seed(0)
    draws = [draw() for _ in range(2000)]
    assert set(draws) == {"a", "b"}
    assert draws.count("b") == pytest.approx(1500, abs=80)


def drained(container):
    items = []
    while not container.isEmpty():
        items.append(container.pop())
    return "".join(items)


def test_containers_pop_in_their_order():
    containers = util.Stack(), util.Queue(), util.PriorityQueueWithFunction(ord)
    for container in containers:
        for item in "bca":
            container.push(item)
    assert [drained(container) for container in containers] == ["acb", "bca", "abc"]


def test_update_adds_or_lowers_and_keeps_the_rank_in_ties():
    queue = util.PriorityQueue()
    for item, priority in [("a", 5), ("b", 1), ("c", 2), ("a", 1), ("b", 9), ("d", 0)]:
        queue.update(item, priority)
    assert drained(queue) == "dabc"


def test_small_helpers():
    assert util.manhattanDistance((1, 5), (3, 2)) == 5
    assert util.nearestPoint((2.5, 3.5)) == (3, 4)
    assert [util.sign(x) for x in (-2, 0, 2)] == [-1, 1, 1]
    assert util.getProbability("a", [0.25, 0.25, 0.5], "aba") == 0.75
    assert util.arrayInvert([[1, 2, 3], [4, 5, 6]]) == [[1, 4], [2, 5], [3, 6]]
    assert util.matrixAsList([[False, True], [True, False]]) == [(0, 1), (1, 0)]
    assert util.FixedRandom().random.random() == random.Random(3).random()


def test_lookup():
    assert util.lookup("thing", {"thing": 1}) == 1
    assert util.lookup("random.choice", {}) == random.choice
    with pytest.raises(NameError, match="nothing"):
        util.lookup("nothing", {})


def test_raise_not_defined_names_its_caller(capsys):
    def getValue():
        util.raiseNotDefined()

    with pytest.raises(SystemExit) as caught:
        getValue()
    line = getValue.__code__.co_firstlineno + 1
    assert caught.value.code == 1
    assert str(caught.value) == f"Not written yet: getValue, at line {line} of test_util.py"
    assert caught.value.not_written == f"getValue, at line {line} of test_util.py"
    assert str(caught.value) in capsys.readouterr().err


@pytest.mark.parametrize("alarms", [True, False])
def test_a_slow_call_times_out(monkeypatch, alarms):
    if not alarms:
        monkeypatch.delattr("signal.setitimer", raising=False)
    assert util.TimeoutFunction(abs, 60)(-1) == 1
    with pytest.raises(util.TimeoutFunctionException):
        util.TimeoutFunction(time.sleep, 0.01)(0.1)


def test_replay_memory_keeps_the_latest():
    memory = ReplayMemory(3)
    for step in range(5):
        memory.push(step, "go", 1.0, step + 1, False)
    assert sorted(transition.state for transition in memory.pop(3)) == [2, 3, 4]
    assert len(memory) == 3
