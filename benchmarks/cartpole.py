"""How often one try at the policy lab's training checks fails with the right solution."""

import random
import sys
from importlib import import_module
from pathlib import Path

from scipy.stats import binomtest

from autograder.arguments import Parser, positive
from autograder.failures import Failure
from rlcourse.checks.training import ATTEMPTS
from rlcourse.labs.policy.training import train_ppo, train_reinforce
from rlcourse.loader import load_student_file

ROOT = Path(__file__).resolve().parents[1]
CONFIDENCE = 0.999


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--runs", type=positive, default=200)
    runs = parser.parse_args().runs
    sys.path.append(str(ROOT / "test_cases" / "public" / "policy"))
    expect_balance = import_module("test_q6_cartpole").expect_balance
    lab = load_student_file(ROOT / "solutions" / "policyLab.py")
    for name, train in (("REINFORCE", train_reinforce), ("PPO", train_ppo)):
        failed = 0
        for seed in range(runs):
            try:
                expect_balance(train, lab, random.Random(seed))
            except Failure:
                failed += 1
        bound = binomtest(failed, runs, alternative="less").proportion_ci(CONFIDENCE).high
        print(
            f"{name}: {failed} of {runs} tries failed. The rate is at most {bound:.3f},"
            f" so all {ATTEMPTS} tries fail at most {bound**ATTEMPTS:.0e} of the time."
        )


if __name__ == "__main__":
    main()
