"""The policy lab: the pieces of REINFORCE and PPO, in numpy alone.

The handout states every rule that is graded. Every argument that holds several numbers is a numpy
array. `theta` has a row for each action and a column for each feature.
"""

import numpy as np


def returns_to_go(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Return, for each step of an episode, the discounted sum of the rewards from that step on."""
    # BEGIN SOLUTION q1
    returns = np.zeros(len(rewards))
    following = 0.0
    for t in reversed(range(len(rewards))):
        returns[t] = following = rewards[t] + gamma * following
    return returns
    # END SOLUTION


def probabilities(theta: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return the softmax policy's probability of each action, in a state with the features x."""
    # BEGIN SOLUTION q2
    preferences = theta @ x
    weights = np.exp(preferences - preferences.max())
    return weights / weights.sum()
    # END SOLUTION


def grad_log_prob(theta: np.ndarray, x: np.ndarray, action: int) -> np.ndarray:
    """Return the gradient, in theta, of the log of the probability of `action`."""
    # BEGIN SOLUTION q2
    chosen = np.arange(len(theta)) == action
    return np.outer(chosen - probabilities(theta, x), x)
    # END SOLUTION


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
    # BEGIN SOLUTION q3
    returns = returns_to_go(rewards, gamma)
    for t, x in enumerate(xs):
        delta = returns[t] - w @ x
        w = w + alpha_w * delta * x
        theta = theta + alpha * gamma**t * delta * grad_log_prob(theta, x, actions[t])
    return theta, w
    # END SOLUTION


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
    # BEGIN SOLUTION q4
    deltas = rewards + gamma * np.where(terminated, 0.0, next_values) - values
    advantages = np.zeros(len(rewards))
    later = 0.0
    for t in reversed(range(len(rewards))):
        if terminated[t] or truncated[t]:
            later = 0.0
        advantages[t] = later = deltas[t] + gamma * lam * later
    return advantages
    # END SOLUTION


def ppo_objective(
    logp: np.ndarray, old_logp: np.ndarray, advantages: np.ndarray, clip: float
) -> float:
    """Return PPO's clipped objective, a mean over the steps, which training maximizes.

    logp[t] is the log of the probability of step t's action now, and old_logp[t] when it was taken.
    """
    # BEGIN SOLUTION q5
    ratios = np.exp(logp - old_logp)
    clipped = np.clip(ratios, 1 - clip, 1 + clip)
    return np.minimum(ratios * advantages, clipped * advantages).mean()
    # END SOLUTION


def ppo_gradient(
    logp: np.ndarray, old_logp: np.ndarray, advantages: np.ndarray, clip: float
) -> np.ndarray:
    """Return the derivative of `ppo_objective` in each entry of logp."""
    # BEGIN SOLUTION q5
    ratio = np.exp(logp - old_logp)
    is_flat = np.where(advantages > 0, ratio > 1 + clip, ratio < 1 - clip)
    return np.where(is_flat, 0.0, ratio * advantages) / len(logp)
    # END SOLUTION
