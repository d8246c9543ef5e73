"""Measure `similar`: `PYTHONPATH=tests python tests/similar/measure.py`."""

import csv
import random
import resource
import statistics
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from support.commands import ROOT
from support.copies import ANSWERS, disguise, fill, hand_in

from autograder.commands.similar import main
from autograder.course import Course


def ranked(texts, show=1):
    with TemporaryDirectory() as folder:
        for name, text in texts.items():
            hand_in(Path(folder, "class", name), text)
        with redirect_stdout(None):
            main([f"{folder}/class", "--out", folder, "--show", str(show)], Course(ROOT))
        with Path(folder, "similarity.csv").open(encoding="utf-8") as table:
            return [(row["a"], row["b"], float(row["score"])) for row in csv.DictReader(table)]


def rewritten(blocks, count, rng):
    """Return a disguised copy in which `count` of the seven methods are someone else's."""
    blocks = list(blocks)
    for place in rng.sample(range(1, 8), count):
        blocks[place] = rng.choice([b for b in ANSWERS.values() if b[place] != blocks[place]])[
            place
        ]
    return disguise(fill(blocks), rng)


def small_classes(rng):
    originals = {name: fill(blocks) for name, blocks in ANSWERS.items()}
    scores = [score for *_, score in ranked(originals)]
    print(f"Originals: median {statistics.median(scores):.2f}, highest {max(scores):.2f}")
    for count in (0, 1, 2, 3):
        found = []
        for name, blocks in ANSWERS.items():
            pairs = ranked(originals | {"~copy": rewritten(blocks, count, rng)})
            rank = next(at for at, pair in enumerate(pairs) if pair[:2] == (name, "~copy"))
            found.append((rank + 1, pairs[rank][2]))
        ranks, scores = zip(*found, strict=True)
        print(
            f"{count} methods replaced: first {ranks.count(1)} of {len(ranks)} times,"
            f" worst rank {max(ranks)}, median score {statistics.median(scores):.2f}"
        )


def large_class(rng, size=1000, copies=20):
    authors = list(ANSWERS.values())
    texts = {
        f"s{number}": fill([rng.choice(authors)[place] for place in range(8)])
        for number in range(size - copies)
    }
    texts |= {f"s{number}-copy": disguise(texts[f"s{number}"], rng) for number in range(copies)}
    before = resource.getrusage(resource.RUSAGE_SELF)
    pairs = ranked(texts, show=50)
    after = resource.getrusage(resource.RUSAGE_SELF)
    ranks = [at + 1 for at, (a, b, _) in enumerate(pairs) if b == f"{a}-copy"]
    print(
        f"{size} students: {len(ranks)} of {copies} copies within the first {max(ranks)} pairs;"
        f" {sum(after[:2]) - sum(before[:2]):.1f} s of CPU, {after.ru_maxrss // 1024} MB"
    )


if __name__ == "__main__":
    small_classes(random.Random(1))
    large_class(random.Random(1))
