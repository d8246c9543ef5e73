"""Your answers to the questions that ask for numbers. The handout describes each one."""


def question2() -> tuple[float, float]:
    """Return (discount, noise) with which the agent crosses the bridge of BridgeGrid.

    Start from (0.9, 0.2), and change only one of the two.
    """
    # Return your answer to q2.


def question3d() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) for the far exit, by the long way."""
    # Return your answer to q2.


def question3e() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) with which the agent never takes an exit."""
    # Return your answer to q2.


def question8() -> tuple[float, float] | str:
    """Can Q-learning be relied on to cross the bridge?

    The world is BridgeGrid with no noise. Return a pair (epsilon, learning rate) with which the
    agent learns the optimal policy in 50 episodes more than 99% of the time, or the string
    "NOT POSSIBLE" if there is no such pair.
    """
    # Return your answer to q2.
