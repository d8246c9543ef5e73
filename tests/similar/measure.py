"""Measure `similar`: `PYTHONPATH=tests python tests/similar/measure.py`."""

import random
import resource
import statistics
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from support.commands import ROOT
from support.copies import ANSWERS, QUESTIONS, disguise, fill, hand_in, ranked, with_question
from support.lab_runs import read_csv
from support.ordinary import ordinary_answer

from autograder.commands.similar import main
from autograder.course import Course


def one_copy_at_a_time(rng):
    """In a class of 117, one student copies from each of the 16 authors in turn."""
    ordinary = {f"s{number}": fill(ordinary_answer(rng)) for number in range(100)}
    everyone = ordinary | {name: fill(blocks) for name, blocks in ANSWERS.items()}
    for title, texts in (("100 ordinary answers", ordinary), ("with the 16", everyone)):
        scores = [pair.score for pair in ranked(texts)]
        print(f"{title}: median {statistics.median(scores):.2f}, highest {max(scores):.2f}")
    for question in ("all", *QUESTIONS):
        for is_disguised in (False, True):
            ranks, scores = [], []
            for name, blocks in ANSWERS.items():
                text = fill(with_question(ordinary_answer(rng), question, blocks))
                pairs = ranked(everyone | {"~": disguise(text, rng) if is_disguised else text})
                rank = [(pair.a.label, pair.b.label) for pair in pairs].index((name, "~"))
                ranks.append(rank + 1)
                scores.append(pairs[rank].score)
            print(
                f"{question}, {'disguised' if is_disguised else 'word for word'}:"
                f" {sum(rank <= len(pairs) / 100 for rank in ranks)} of 16 in the top 1%,"
                f" median rank {statistics.median(ranks):g}, worst {max(ranks)} of {len(pairs)},"
                f" median score {statistics.median(scores):.2f}"
            )


def large_class(rng, size=1000, copies=20):
    texts = {f"s{number}": fill(ordinary_answer(rng)) for number in range(size - copies)}
    texts |= {f"s{number}-copy": disguise(texts[f"s{number}"], rng) for number in range(copies)}
    with TemporaryDirectory() as folder:
        for name, text in texts.items():
            hand_in(Path(folder, "class", name), text)
        before = resource.getrusage(resource.RUSAGE_SELF)
        with redirect_stdout(None):
            main([f"{folder}/class", "--out", folder], Course(ROOT))
        after = resource.getrusage(resource.RUSAGE_SELF)
        rows = read_csv(Path(folder, "similarity.csv"))
    ranks = [at + 1 for at, row in enumerate(rows) if row["b"] == f"{row['a']}-copy"]
    others = [float(row["score"]) for row in rows if row["b"] != f"{row['a']}-copy"]
    print(
        f"{size} students: {len(ranks)} of {copies} copies within the first {max(ranks)} pairs;"
        f" other pairs at 0.8 or more: {sum(score >= 0.8 for score in others)};"
        f" {sum(after[:2]) - sum(before[:2]):.1f} s of CPU, {after.ru_maxrss // 1024} MB"
    )


if __name__ == "__main__":
    large_class(random.Random(7))
    one_copy_at_a_time(random.Random(7))
