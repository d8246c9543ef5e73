"""Running tasks on threads, on processes and on a real cluster on loopback."""

import math

import pytest
from support.cluster import local_cluster

from autograder.support.errors import UsageError
from autograder.support.parallel import run_tasks

WAYS = [{"jobs": 1}, {"jobs": 2, "threads": True}, {"jobs": 2}]


@pytest.mark.parametrize("way", WAYS)
def test_each_task_comes_with_its_answer_or_its_error(way):
    answers = run_tasks(math.sqrt, [4, -1, 9, 16], on_error=type, **way)
    assert dict(answers) == {4: 2, -1: ValueError, 9: 3, 16: 4}


def test_an_error_is_raised_by_default():
    with pytest.raises(ValueError):
        list(run_tasks(math.sqrt, [4, -1], jobs=2, threads=True))


def test_tasks_are_drawn_only_as_there_is_room():
    tasks = iter(range(1000))
    next(run_tasks(abs, tasks, jobs=3, threads=True))
    assert next(tasks) == 3


@pytest.mark.slow
def test_a_cluster_gives_the_same_answers(tmp_path):
    with local_cluster(tmp_path, workers=1) as cluster:
        tasks = [-1, *range(150)]
        way = {"jobs": 1, "scheduler": cluster.scheduler_address}
        answers = dict(run_tasks(math.sqrt, tasks, on_error=type, **way))
    assert answers == {-1: ValueError} | {n: math.sqrt(n) for n in range(150)}


def test_a_misspelt_address_is_told_in_one_line():
    pytest.importorskip("distributed", reason="the cluster extra is not installed")
    with pytest.raises(UsageError, match="cannot reach a Dask scheduler at tpc://"):
        list(run_tasks(abs, [1], jobs=1, scheduler="tpc://127.0.0.1:1"))
