"""How long `fetch` and `batch` take for a large class, on a model of Canvas on this machine.

python benchmarks/fetch.py [--size 400] [--delay 0.05]

Each student has a different solution of a small assignment. --delay is the seconds that each
request waits, as on a network.
"""

import argparse
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.canvas_site import TOKEN, Site, large_class, serving
from support.commands import run
from support.courses import make_course, solution_text

DUE = datetime(2026, 10, 5, 23, 59, 59)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=400)
    parser.add_argument("--delay", type=float, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as name, serving(Site(large_class(options.size))) as site:
        sums, task = make_course(Path(name)), site.add("Sums", DUE)
        for n, student in enumerate(site.students):
            files = {"sums.py": solution_text(sums, top=f"NUMBER = {n}")}
            site.hand_in(task, student.login, DUE + timedelta(days=n % 3, hours=-1), files)
        (sums.course.root / "policy.toml").write_text("penalty.percent_per_day = 10")
        site.server.trouble = site.storage.trouble = lambda _: time.sleep(options.delay)
        fetch = ["fetch", site.address(task), "--out", "fetched"]
        batch = ["batch", "fetched", "--out", "out", "--policy", "policy.toml"]
        for which, argv in [("First", fetch), ("Next", fetch), ("First", batch), ("Next", batch)]:
            site.server.requests, site.storage.requests, start = [], [], time.perf_counter()
            done = run("grader.py", *argv, cwd=sums.course.root, timeout=3600, CANVAS_TOKEN=TOKEN)
            assert done.returncode == 0, done.stderr
            seconds = time.perf_counter() - start
            requests = len(site.server.requests + site.storage.requests)
            print(f"{which} {argv[0]}: {seconds:.1f} s, {requests} requests", flush=True)


if __name__ == "__main__":
    main()
