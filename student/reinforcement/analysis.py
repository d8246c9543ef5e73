"""Your answers to the questions that ask for numbers. The handout describes each one."""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[2] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))


def question2() -> tuple[float, float]:
    """Return (discount, noise) with which the agent crosses the bridge of BridgeGrid.

    Start from (0.9, 0.2), and change only one of the two.
    """
    raise NotImplementedError("question2 (q2)")


def question3a() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) for the near exit, along the cliff."""
    raise NotImplementedError("question3a (q3)")


def question3b() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) for the near exit, by the long way."""
    raise NotImplementedError("question3b (q3)")


def question3c() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) for the far exit, along the cliff."""
    raise NotImplementedError("question3c (q3)")


def question3d() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) for the far exit, by the long way."""
    raise NotImplementedError("question3d (q3)")


def question3e() -> tuple[float, float, float]:
    """Return (discount, noise, living reward) with which the agent never takes an exit."""
    raise NotImplementedError("question3e (q3)")


def question8() -> tuple[float, float] | str:
    """Can Q-learning be relied on to cross the bridge?

    The world is BridgeGrid with no noise. Return a pair (epsilon, learning rate) with which the
    agent learns the optimal policy in 50 episodes more than 99% of the time, or the string
    "NOT POSSIBLE" if there is no such pair.
    """
    raise NotImplementedError("question8 (q8)")
