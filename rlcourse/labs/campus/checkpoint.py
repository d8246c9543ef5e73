"""Saving a run as it goes, and picking it up again."""

from collections.abc import Mapping
from pathlib import Path
from time import monotonic

import numpy as np

from autograder.errors import UsageError
from rlcourse.labs.campus.run import Block, Run
from rlcourse.storage import load_arrays, save_arrays

KIND = "campus checkpoint"
SECONDS_BETWEEN_SAVES = 5.0

# What must be the same for a run to go on exactly as it would have, and how a change is told.
_CHANGES = {
    "map": "belongs to another map",
    "episodes": "is from a run with --episodes {}",
    "seed": "is from a run with --seed {}",
    "reward": "is from a run with --reward {}",
    "trainer": "is from a run {}",
    "code": "was made by another version of campusLab.py",
}


class Checkpoint:
    """The file that keeps one run. `identity` has a value for each key of `_CHANGES`."""

    def __init__(self, path: Path, run: Run, identity: Mapping[str, str]) -> None:
        self.path, self._run, self._identity = path, run, identity
        if path.exists():
            self._resume()
        self._save()  # so that a file which cannot be written is refused before the work

    def keep_up(self) -> None:
        """Save if it is time to, or if the run is over. Call it between blocks."""
        if monotonic() >= self._next_save or not self._run.blocks_left:
            self._save()

    def _save(self) -> None:
        log = np.array(self._run.log, float).reshape(-1, len(Block._fields))
        save_arrays(
            self.path, KIND, {**self._identity, "q": self._run.trainer.q_table(), "log": log}
        )
        self._next_save = monotonic() + SECONDS_BETWEEN_SAVES

    def _resume(self) -> None:
        saved = load_arrays(self.path, KIND, [*_CHANGES, "q", "log"])
        for key, change in _CHANGES.items():
            if str(saved[key]) != self._identity[key]:
                raise UsageError(
                    f"{self.path} {change.format(str(saved[key])[:40])};"
                    " to start afresh, name another file"
                )
        q, log = saved["q"], saved["log"]
        if (
            (q.shape, log.shape[1:]) != (self._run.task.q_shape, (len(Block._fields),))
            or len(log) > self._run.blocks_left
            or not all(array.dtype == float and np.isfinite(array).all() for array in (q, log))
        ):
            raise UsageError(f"{self.path} is damaged: its tables do not fit this run")
        self._run.trainer.restore(q)
        self._run.log = [Block(int(episode), *means) for episode, *means in log.tolist()]
