"""Try the gradebook's laws on many messy terms, and see whether they catch old faults.

python benchmarks/laws.py [--steps 100000] [--seed 0] [--jobs 2]
python benchmarks/laws.py --faults

A failure prints the steps that led to it. Set TMPDIR to a folder in memory for more speed.
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.laws import CHECKED, Laws, try_laws
from support.old_faults import FAULTS, put_back

TERMS = 200  # for each seed
MAX_TERMS = 500  # in which to find a fault


def steps_in(tally: Counter[str]) -> int:
    return tally.total() - tally[CHECKED]


def try_seed(seed: int) -> Counter[str]:
    return try_laws(TERMS, seed)


def search(fault: str, seed: int) -> str:
    with put_back(fault):
        try:
            try_laws(MAX_TERMS, seed)
        except AssertionError as error:
            return f"found within {steps_in(Laws.tally):,} steps ({error}): {fault}"
    return f"MISSED in {steps_in(Laws.tally):,} steps: {fault}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--faults", action="store_true")
    options = parser.parse_args()
    start, seed, tally = time.perf_counter(), options.seed, Counter[str]()
    with ProcessPoolExecutor(options.jobs) as pool:
        if options.faults:
            for line in pool.map(search, FAULTS, [seed] * len(FAULTS)):
                print(line, flush=True)
            return
        while steps_in(tally) < options.steps:
            tally += sum(pool.map(try_seed, range(seed, seed + options.jobs)), Counter())
            seed += options.jobs
            print(f"{steps_in(tally):,} steps in {time.perf_counter() - start:.0f} s", flush=True)
    print("No law was broken:", ", ".join(f"{n:,} {name}" for name, n in tally.most_common()))


if __name__ == "__main__":
    main()
