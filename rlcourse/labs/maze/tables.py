"""A Q-table on disk, together with the map that it was learned on."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.errors import UsageError
from rlcourse.storage import load_arrays, save_arrays
from rlcourse.worlds.floor import MOVES, Floor

KIND = "maze Q-table"


def save_table(path: Path, floor: Floor, q: NDArray[Any]) -> None:
    save_arrays(path, KIND, {"q": q, "map": floor.rows, "map_name": floor.name})


def load_table(path: Path, floor: Floor) -> NDArray[Any]:
    saved = load_arrays(path, KIND, ("q", "map", "map_name"))
    if saved["map"].tolist() != list(floor.rows):
        name = str(saved["map_name"])[:80]
        which = f"an earlier or another {name}" if name == floor.name else name
        raise UsageError(
            f"{path} belongs to another map: it was learned on {which}; name that with --map"
        )
    q = saved["q"]
    shape = (floor.height * floor.width, len(MOVES))
    if q.shape != shape or q.dtype.kind != "f" or not np.isfinite(q).all():
        raise UsageError(f"{path} is damaged: q should hold {shape[0]} x {shape[1]} finite numbers")
    return q
