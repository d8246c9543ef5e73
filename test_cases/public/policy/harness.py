"""Runs beside your code. It lets the grader judge one function apart from those that it calls."""

import numpy as np

# Their numbers mean nothing, but each depends on all its arguments.
SUBSTITUTES = {
    "returns_to_go": lambda rewards, gamma: np.sin(gamma * rewards[::-1]) + rewards,
    "probabilities": lambda theta, x: (squares := 1 + (theta @ x - 1) ** 2) / squares.sum(),
    "grad_log_prob": lambda theta, x, action: np.cos(theta + action) * x,
}


def call_apart(lab, name, *arguments):
    """Call a function of `lab`, with substitutes in place of the others."""
    function, own = getattr(lab, name), dict(vars(lab))
    vars(lab).update(SUBSTITUTES)
    try:
        return function(*arguments)
    finally:
        vars(lab).clear()
        vars(lab).update(own)
