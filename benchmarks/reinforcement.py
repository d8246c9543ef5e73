"""Time a full grade of `reinforcement` beside one of `qlearning`, with the hidden checks.

The two take turns, and each figure is a median. Run it on an idle machine.
"""

from statistics import median

from against_release import GRADE, ROOT, run

from autograder.support.arguments import Parser, positive

COMMANDS = {
    "qlearning": GRADE,
    "reinforcement": "grader.py -A reinforcement --code solutions/reinforcement",
}


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--repeats", type=positive, default=9)
    repeats = parser.parse_args().repeats
    rounds = [[run(command, ROOT) for command in COMMANDS.values()] for _ in range(1 + repeats)]
    print(f"{'':<16}{'wall':>8}{'CPU':>8}")
    medians = []
    # The first round only compiles the files.
    for name, runs in zip(COMMANDS, zip(*rounds[1:], strict=True), strict=True):
        wall, cpu = median(each.wall for each in runs), median(each.cpu for each in runs)
        medians.append((wall, cpu))
        print(f"{name:<16}{wall:>6.2f} s{cpu:>6.2f} s")
    (old_wall, old_cpu), (wall, cpu) = medians
    print(f"{'ratio':<16}{wall / old_wall:>8.2f}{cpu / old_cpu:>8.2f}")


if __name__ == "__main__":
    main()
