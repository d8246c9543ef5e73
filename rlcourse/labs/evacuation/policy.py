"""A learned policy as plain arrays, which acts, saves and loads without torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.errors import UsageError
from rlcourse.envs.evacuation import observation_size, observe
from rlcourse.storage import load_arrays, save_arrays
from rlcourse.worlds.evacuation.simulation import STEERING, Evacuation
from rlcourse.worlds.floor import Floor

KIND = "grid evacuation policy"
HIDDEN_LAYERS = (64, 64)

_LAYERS = [(f"weights_{n}", f"biases_{n}") for n in range(len(HIDDEN_LAYERS) + 1)]


@dataclass(frozen=True)
class Policy:
    """A Q-network for one map: layers of (weights, biases), with ReLU between them."""

    floor: Floor
    layers: Sequence[tuple[NDArray[Any], NDArray[Any]]]

    def q_values(self, observations: NDArray[Any]) -> NDArray[Any]:
        *hidden, (last_weights, last_biases) = self.layers
        values = observations
        for weights, biases in hidden:
            values = np.maximum(values @ weights.T + biases, 0)
        q: NDArray[Any] = values @ last_weights.T + last_biases
        return q

    def actions(self, run: Evacuation, agents: list[int]) -> dict[int, int]:
        """Return the best action of each of `agents`."""
        best = self.q_values(np.array(list(observe(run, agents).values()))).argmax(axis=1)
        return dict(zip(agents, best.tolist(), strict=True))

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"map": self.floor.rows}
        for names, layer in zip(_LAYERS, self.layers, strict=True):
            arrays.update(zip(names, layer, strict=True))
        save_arrays(path, KIND, arrays)


def load_policy(path: Path, floor: Floor) -> Policy:
    arrays = load_arrays(path, KIND, ["map", *(name for names in _LAYERS for name in names)])
    if arrays["map"].tolist() != list(floor.rows):
        raise UsageError(
            f"{path} was trained on another map than {floor.name};"
            " name the same --scenario or --map as in training"
        )
    layers = [(arrays[weights], arrays[biases]) for weights, biases in _LAYERS]
    sizes = (observation_size(floor), *HIDDEN_LAYERS, len(STEERING))
    for layer, inputs, outputs in zip(layers, sizes, sizes[1:], strict=False):
        for array, shape in zip(layer, ((outputs, inputs), (outputs,)), strict=True):
            if array.shape != shape or array.dtype.kind != "f" or not np.isfinite(array).all():
                raise UsageError(f"{path} is damaged: its weights do not make a network")
    return Policy(floor, layers)
