import random
from pathlib import Path

import numpy as np
import pytest

from autograder.support.errors import UsageError
from rlcourse.labs import storage
from rlcourse.labs.storage import load_arrays, save_arrays


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "new" / "table.npz"
    save_arrays(path, "Q-table", {"q": np.arange(12.0).reshape(3, 4), "name": "maze"})
    return path


def test_arrays_come_back_and_open_with_plain_numpy(saved):
    arrays = load_arrays(saved, "Q-table", ["q", "name"])
    assert (arrays["q"][2, 3], arrays["name"].item()) == (11, "maze")
    with np.load(saved) as plain:
        assert (plain["format"], plain["kind"]) == (1, "Q-table")


def test_a_file_cut_short_anywhere_is_named_as_such(saved):
    whole = saved.read_bytes()
    for length in range(0, len(whole), 3):
        saved.write_bytes(whole[:length])
        with pytest.raises(UsageError, match="cut short"):
            load_arrays(saved, "Q-table")


def test_a_damaged_byte_never_gives_other_numbers(saved):
    whole, rng, refused = saved.read_bytes(), random.Random(0), 0
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= rng.randrange(1, 256)
        saved.write_bytes(damaged)
        try:
            assert load_arrays(saved, "Q-table", ["q"])["q"].ravel().tolist() == list(range(12))
        except UsageError:
            refused += 1
    assert refused > len(whole) / 3


@pytest.mark.parametrize(
    ("write", "says"),
    [
        (lambda path: path.unlink(), "there is no Q-table file"),
        (lambda path: path.write_text("0.5,0.25\n"), "not in the .npz format"),
        (lambda path: np.savez(path, q=[1.0]), "another program wrote it"),
        (lambda path: save_arrays(path, "checkpoint", {}), "a checkpoint file, not a Q-table"),
        (lambda path: save_arrays(path, "Q-table", {}, version=2), "has format 2"),
        (lambda path: save_arrays(path, "Q-table", {}), "lacks q"),
    ],
)
def test_a_foreign_file_is_named_as_such(saved, write, says):
    write(saved)
    with pytest.raises(UsageError, match=says):
        load_arrays(saved, "Q-table", ["q"])


def test_a_file_past_the_limit_is_not_unpacked(saved, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 100)
    with pytest.raises(UsageError, match="unpacks to more than"):
        load_arrays(saved, "Q-table")


def test_objects_are_never_pickled(saved):
    with pytest.raises(TypeError, match="holds Python objects"):
        save_arrays(saved, "Q-table", {"q": {"state": 1}})


def test_an_interrupted_save_leaves_the_earlier_file_whole(saved, monkeypatch):
    before, write = saved.read_bytes(), Path.write_bytes

    def interrupted(path, content):
        write(path, content[:50])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_arrays(saved, "Q-table", {"q": np.ones(9)})
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
