"""The written part of question 3."""

if __name__ == "__main__":  # Leave this here. It makes your editor's Run button work.
    import pathlib, subprocess, sys

    grader = pathlib.Path(__file__).resolve().parents[1] / "grader.py"
    sys.exit(subprocess.call([sys.executable, grader, __file__]))


def question3() -> tuple[float, float] | str:
    """Can Q-learning be relied on to cross the bridge?

    The world is BridgeGrid with no noise. Return a pair (epsilon, learning rate) with which the
    agent learns the optimal policy in 50 episodes more than 99% of the time, or the string
    "NOT POSSIBLE" if there is no such pair.
    """
    raise NotImplementedError("question3 (q3)")
