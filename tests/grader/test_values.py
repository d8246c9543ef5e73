"""What passes between judge and worker, and how it is compared."""

import io
import math
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from support.courses import submit

from autograder.chance import FALSE_ALARM, is_plausible
from autograder.expect import array, expect_close, number, same, shaped
from autograder.failures import Failure, StudentError
from autograder.judge.job import Job
from autograder.judge.pool import open_pool
from autograder.judge.proxy import Call, Student
from autograder.worker import wire

KEYS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=2),
    max_leaves=4,
)
DATA = st.recursive(
    KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
JUNK = [None, "1", math.nan, math.inf, 10**400, object(), [[1], [2, 3]], {1: 2}, np.array([np.nan])]


def round_trip(value):
    return wire.decoder(lambda ref: "remote")(wire.dumps(value, lambda value: 0))


@given(DATA)
def test_plain_data_arrives_unchanged(value):
    copy = round_trip(value)
    assert (copy, type(copy)) == (value, type(value))


def test_numbers_of_other_kinds_arrive_plain_and_objects_stay_behind():
    sent = [np.float32(0.5), np.int64(3), np.str_("up"), np.True_, Fraction(1, 4), object(), 1j]
    assert round_trip(sent) == [0.5, 3, "up", True, 0.25, "remote", "remote"]
    table = np.arange(6.0).reshape(2, 3).T
    assert np.array_equal(round_trip(table), table)


def test_an_array_of_objects_is_never_built():
    with pytest.raises(ValueError, match="only arrays of numbers"):
        wire.decoder(int)(b'{"array": ["O", [1], "AAAAAAAAAAA="]}')


def test_an_oversized_message_is_refused_unread():
    with pytest.raises(wire.TooLarge):
        wire.receive(io.BytesIO(b"\xff\xff\xff\xff"), limit=1000)


@pytest.mark.parametrize("junk", JUNK, ids=lambda junk: type(junk).__name__)
def test_junk_is_the_students_failure_and_never_the_graders(junk):
    for vet in (
        lambda: number(junk, "x"),
        lambda: array(junk, (None,), "x"),
        lambda: shaped(junk, list[int], "x"),
        lambda: expect_close(junk, 1.0, "x", mistakes={"slip": 2.0}),
    ):
        with pytest.raises(Failure):
            vet()
    assert not same(junk, (1, 2))


@pytest.mark.parametrize("draws", [20, 200, 1000, 6000])
@pytest.mark.parametrize("probability", [0.0001, 0.01, 0.25, 0.5, 0.97])
def test_the_chance_of_a_false_alarm_is_as_stated(draws, probability):
    rejected = [k for k in range(draws + 1) if not is_plausible(k, draws, probability)]
    assert binom.pmf(rejected, draws, probability).sum() < FALSE_ALARM


def test_a_small_bias_is_seen():
    assert not is_plausible(1800, 6000, 0.25)
    assert not is_plausible(1, 6000, 0)


def test_a_batch_gives_the_results_before_an_exception(sums, tmp_path):
    code = submit(sums, tmp_path / "code", top="log = []\ndef peek(): return log")
    with open_pool(Job(sums, code)) as pool, pool.worker(seconds=5) as worker:
        student, peek = Student(worker.ask, {}, ""), Call("peek")
        calls = [peek, Call("log.append", (1,), times=2), peek, Call("peek", keep=False)]
        replies = student.call_all(student.load("sums"), [*calls, Call("mean", ([],)), peek])
    assert list(islice(replies, 5)) == [[], None, None, [1, 1], None]
    with pytest.raises(StudentError, match="ZeroDivisionError"):
        next(replies)
