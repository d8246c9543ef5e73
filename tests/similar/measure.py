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
from support.mixed_class import KINDS, mixed_class
from support.ordinary import ordinary_answer

from autograder.commands.similar import main
from autograder.model.course import Course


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


def mixed_classes(seeds):
    """In each class of 114, there are five families and one copy of each kind."""
    standings, highest = {kind: [] for kind in KINDS}, []
    for seed in seeds:
        group = mixed_class(random.Random(seed))
        pairs = ranked(group.texts)
        highest.append(max(pair.score for pair in pairs if group.is_independent(pair)))
        for kind, copy in zip(KINDS, group.copies, strict=True):
            standings[kind].append(group.standing(copy, pairs))
    print(f"Best independent pair: median {statistics.median(highest):.2f}, top {max(highest):.2f}")
    for (part, is_renamed, is_distinctive), found in standings.items():
        row, place, above = map(statistics.median, zip(*found, strict=True))
        print(
            f"{part}, {'distinctive' if is_distinctive else 'ordinary'},"
            f" {'renamed' if is_renamed else 'word for word'}:"
            f" {sum(each.place <= 50 for each in found)} of {len(found)} on the page,"
            f" median place {place:g}, row {row:g}, independent pairs above {above:g}"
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
    mixed_classes(range(1000, 1030))
