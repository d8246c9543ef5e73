"""The policy lab: the pieces of REINFORCE and PPO, in numpy alone.

The handout states every rule that is graded. Every argument that holds several numbers is a numpy
array. `theta` has a row for each action and a column for each feature.
"""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))

import numpy as np


def returns_to_go(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Return, for each step of an episode, the discounted sum of the rewards from that step on."""
    raise NotImplementedError("returns_to_go (q1)")


def probabilities(theta: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return the softmax policy's probability of each action, in a state with the features x."""
    raise NotImplementedError("probabilities (q2)")


def grad_log_prob(theta: np.ndarray, x: np.ndarray, action: int) -> np.ndarray:
    """Return the gradient, in theta, of the log of the probability of `action`."""
    raise NotImplementedError("grad_log_prob (q2)")


def reinforce(
    theta: np.ndarray,
    w: np.ndarray,
    xs: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
    gamma: float,
    alpha: float,
    alpha_w: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Learn from one episode, and return the new theta and the baseline's new weights w.

    At step t the features were xs[t], and actions[t] earned rewards[t].
    """
    raise NotImplementedError("reinforce (q3)")


def gae(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    lam: float,
) -> np.ndarray:
    """Return the generalized advantage estimate of each step, in a batch of several episodes.

    values[t] and next_values[t] are the critic's values of the states before and after step t.
    The two boolean arrays tell whether step t ended its episode, and how.
    """
    raise NotImplementedError("gae (q4)")


def ppo_objective(
    logp: np.ndarray, old_logp: np.ndarray, advantages: np.ndarray, clip: float
) -> float:
    """Return PPO's clipped objective, a mean over the steps, which training maximizes.

    logp[t] is the log of the probability of step t's action now, and old_logp[t] when it was taken.
    """
    raise NotImplementedError("ppo_objective (q5)")


def ppo_gradient(
    logp: np.ndarray, old_logp: np.ndarray, advantages: np.ndarray, clip: float
) -> np.ndarray:
    """Return the derivative of `ppo_objective` in each entry of logp."""
    raise NotImplementedError("ppo_gradient (q5)")
