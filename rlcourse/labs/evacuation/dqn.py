"""Training DQN on Evacuation-v0, and its policy as plain arrays. Only training needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.support.errors import UsageError
from autograder.support.extras import import_extra
from rlcourse.display.progress import track
from rlcourse.labs.evacuation.env import EvacuationEnv, observation_size, observe
from rlcourse.labs.evacuation.simulation import STEERING, Evacuation
from rlcourse.labs.storage import load_arrays, save_arrays
from rlcourse.worlds.floor import Floor

KIND = "grid evacuation policy"
HIDDEN_LAYERS = (64, 64)

_LAYERS = [(f"weights_{n}", f"biases_{n}") for n in range(len(HIDDEN_LAYERS) + 1)]

CHECKPOINTS = 20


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


def make_model(env: EvacuationEnv, steps: int, seed: int) -> Any:
    baselines = import_extra("stable_baselines3", "dqn")
    import_extra("torch", "dqn").set_num_threads(1)  # more threads only slow so small a network
    return baselines.DQN(
        "MlpPolicy",
        env,
        policy_kwargs={"net_arch": list(HIDDEN_LAYERS)},
        gamma=0.97,
        learning_rate=1e-3,
        batch_size=128,
        buffer_size=min(steps, 100_000),
        learning_starts=min(1000, steps // 10),
        train_freq=4,
        target_update_interval=400,
        exploration_fraction=0.3,
        exploration_final_eps=0.05,
        seed=seed,
        device="cpu",
    )


def train(env: EvacuationEnv, steps: int, seed: int) -> list[tuple[int, Policy]]:
    """Train for `steps`, and return the policy as it was at evenly spaced steps."""
    model = make_model(env, steps, seed)
    due = {round(steps * n / CHECKPOINTS) for n in range(1, CHECKPOINTS + 1)}
    clock = track(range(1, steps + 1), "Training DQN")
    policies = []

    def after_step(*_: object) -> bool:
        if (step := next(clock, None)) in due:
            policies.append((step, policy_of(model, env.scenario.floor)))
        return True

    model.learn(steps, callback=after_step)
    next(clock, None)  # takes the bar away
    return policies


def policy_of(model: Any, floor: Floor) -> Policy:
    """Copy a DQN's network out of torch."""
    arrays = [tensor.detach().numpy().copy() for tensor in model.q_net.parameters()]
    return Policy(floor, list(zip(arrays[::2], arrays[1::2], strict=True)))
