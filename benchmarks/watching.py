"""Measure what watching the learning curve costs Pacman's training, against -q.

Runs on Linux and macOS, and needs playwright and Chromium.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import NAMES, serve  # noqa: E402
from support.terminal import Terminal  # noqa: E402


def quiet(call: str, page: Page) -> None:
    subprocess.run([sys.executable, *call.split(), "-q"], cwd=ROOT, capture_output=True, check=True)


def on_page(call: str, page: Page) -> None:
    with serve(call) as demo:
        page.goto(demo.url)
        for line in demo.stdout:
            if line.startswith("Training Done"):
                break
        page.keyboard.press("q")
        demo.communicate()


def in_terminal(call: str, page: Page) -> None:
    with Terminal(call) as terminal:
        terminal.wait()


def measure(way: Callable[[str, Page], None], call: str, page: Page) -> tuple[float, float]:
    """Return the CPU time of the program, without the browser's, and the time on the clock."""

    def clocks() -> tuple[float, float]:
        used = psutil.Process().cpu_times()
        return used.children_user + used.children_system, time.perf_counter()

    before = clocks()
    way(call, page)
    after = clocks()
    return after[0] - before[0], after[1] - before[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    call = "pacman.py -p PacmanQAgent -l smallGrid --code solutions --seed 1"
    call += f" -x {options.games} -n {options.games}"
    ways = {"`-q`": quiet, "Page": on_page, "Terminal": in_terminal}
    with sync_playwright() as driver:
        executable = next(filter(None, map(shutil.which, NAMES)), None)
        page = driver.chromium.launch(executable_path=executable).new_page()
        rounds = [
            [measure(way, call, page) for way in ways.values()] for _ in range(options.repeats)
        ]

    print(
        "| Shown on | CPU time | Against `-q` | Wall time | Against `-q` |\n|---|---|---|---|---|"
    )
    for index, name in enumerate(ways):
        cells = [name]
        for clock in (0, 1):
            seconds = median(times[index][clock] for times in rounds)
            ratio = median(times[index][clock] / times[0][clock] for times in rounds)
            cells += [f"{seconds:.2f} s", f"{ratio - 1:+.0%}"]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
