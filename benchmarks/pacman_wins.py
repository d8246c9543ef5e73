"""Measure how often the reference agents win after training, over several seeds."""

import argparse
from pathlib import Path
from statistics import mean

from pacman_replay import COURSE, match_for

SEEDS = range(10)
TEST_GAMES = 100
EXPERIMENTS = [  # extractor, training games, maze
    ("IdentityExtractor", 200, "tinyGrid"),
    ("IdentityExtractor", 2000, "smallGrid"),
    ("SimpleExtractor", 50, "mediumGrid"),
    ("SimpleExtractor", 50, "smallClassic"),
    ("SimpleExtractor", 50, "mediumClassic"),
    ("LookaheadExtractor", 50, "mediumClassic"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=Path, metavar="DIR", help="other mazes of these names")
    layouts = parser.parse_args().layouts or COURSE.root / "layouts"

    print("| Extractor | Training games | Maze | Wins | Worst seed | Mean score |")
    print("|---|---|---|---|---|---|")
    for extractor, training, maze in EXPERIMENTS:
        path = layouts / f"{maze}.lay"
        if not path.is_file():
            continue
        wins, scores = [], []
        for seed in SEEDS:
            flags = f"-p ApproximateQAgent -a extractor={extractor} -x {training} -n {training}"
            match = match_for([*flags.split(), "-l", str(path), "--seed", str(seed)])
            ends = [match.play().state for _ in range(training + TEST_GAMES)][training:]
            wins.append(mean(end.isWin() for end in ends))
            scores += [end.getScore() for end in ends]
        results = f"{mean(wins):.1%} | {min(wins):.0%} | {mean(scores):.0f}"
        print(f"| {extractor} | {training} | {maze} | {results} |", flush=True)


if __name__ == "__main__":
    main()
