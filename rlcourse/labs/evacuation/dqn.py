"""Training stable-baselines3's DQN on Evacuation-v0. Only this needs torch."""

from typing import Any

from autograder.extras import import_extra
from rlcourse.display.progress import track
from rlcourse.envs.evacuation import EvacuationEnv
from rlcourse.labs.evacuation.policy import HIDDEN_LAYERS, Policy
from rlcourse.worlds.floor import Floor

CHECKPOINTS = 20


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
