"""Stopping a run and taking it up again."""

from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from support.campus import setting

from autograder.support.errors import UsageError
from rlcourse.labs.campus.run import KIND, Checkpoint, complete
from rlcourse.labs.storage import save_arrays

IDENTITY = dict.fromkeys(["map", "episodes", "seed", "reward", "trainer", "code"], "1")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("rlcourse.labs.campus.run.SECONDS_BETWEEN_SAVES", 0)
    return tmp_path / "run.npz"


@pytest.mark.parametrize("fast", [False, True])
def test_a_resumed_run_equals_an_unbroken_one(path, fast):
    if fast and find_spec("numba") is None:
        pytest.skip("needs the extra `fast`")
    whole, stopped, resumed = (setting(fast=fast, seed=3).run(251) for _ in range(3))
    keeper = Checkpoint(path, stopped, IDENTITY)
    list(islice(stopped.train(), 30))
    keeper.save_if_due()
    complete(whole, "")

    Checkpoint(path, resumed, IDENTITY)
    assert resumed.log == whole.log[:30]
    assert complete(resumed, "").log == whole.log
    assert whole.log[-1].episode == 251
    assert np.array_equal(resumed.trainer.q_table(), whole.trainer.q_table())
    assert complete(setting(fast=fast, seed=4).run(251), "").log != whole.log


def test_a_bad_checkpoint_is_refused_and_left_alone(path):
    run = setting().run(10)
    Checkpoint(path, run, IDENTITY)
    whole = path.read_bytes()
    for key, message in {"map": "another map", "seed": "--seed 1", "code": "campusLab"}.items():
        with pytest.raises(UsageError, match=message):
            Checkpoint(path, run, IDENTITY | {key: "2"})
    assert path.read_bytes() == whole

    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(UsageError, match="cut short"):
        Checkpoint(path, run, IDENTITY)
    for q in (np.zeros((3, 5)), np.full((4480, 5), np.nan), np.full((4480, 5), "a")):
        save_arrays(path, KIND, IDENTITY | {"q": q, "log": np.zeros((0, 6))})
        with pytest.raises(UsageError, match="do not fit"):
            Checkpoint(path, run, IDENTITY)


def test_an_interrupted_save_leaves_the_earlier_file_whole(path, monkeypatch):
    run = setting().run(10)
    keeper = Checkpoint(path, run, IDENTITY)
    earlier = path.read_bytes()

    def write_half(self, content):
        with self.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise KeyboardInterrupt

    next(run.train())
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        keeper.save_if_due()
    assert path.read_bytes() == earlier
    assert list(path.parent.iterdir()) == [path]
