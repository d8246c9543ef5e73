"""Measure the browser workspace: its size, how soon its editor works, and a warm grade.

Runs on Linux, and needs npm, playwright and Chromium.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import NAMES  # noqa: E402
from support.workspace import Host, Workspace  # noqa: E402

# Notes when, on the page's own clock, the editor is first drawn and Python is ready.
STOPWATCH = """
window.times = {};
(function look() {
  const state = document.getElementById("python-state")?.textContent;
  if (document.querySelector(".cm-line")) times.editor ??= performance.now() / 1000;
  if (state === "Python is ready") times.python = performance.now() / 1000;
  else requestAnimationFrame(look);
})();
"""
# A home connection: 20 Mbit/s, and 40 ms for a round trip.
NETWORK = {"offline": False, "latency": 40, "downloadThroughput": 2.5e6, "uploadThroughput": 1e6}


def first_visit(browser: Browser, url: str, slow_network: bool) -> float:
    """Return the seconds until the editor is drawn, with nothing in the browser's cache."""
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.add_init_script(STOPWATCH)
        if slow_network:
            session = context.new_cdp_session(page)
            session.send("Network.enable")
            session.send("Network.emulateNetworkConditions", NETWORK)
        Workspace(page, url)
        return float(page.wait_for_function("times.editor").json_value())


def grade_natively() -> None:
    core = min(os.sched_getaffinity(0))
    subprocess.run(
        [sys.executable, "grader.py", "--code", "solutions", "--public-only"],
        cwd=ROOT,
        capture_output=True,
        check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, {core}),
    )


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def compare_grades(browser: Browser, url: str, runs: int) -> None:
    page = browser.new_page(bypass_csp=True)  # the page forbids the scripts that wait on it
    page.set_default_timeout(300_000)
    page.add_init_script(STOPWATCH)
    workspace = Workspace(page, url)
    print(f"Python is ready after {page.wait_for_function('times.python').json_value():.1f} s")
    workspace.open_files(ROOT / "solutions/qlearningAgents.py", ROOT / "solutions/analysis.py")

    def grade_in_browser() -> None:
        page.click("#grade")
        page.wait_for_function("() => document.getElementById('stop-grading').hidden")
        assert page.inner_text("#badge") == "45/45"

    print(f"The first grade takes {timed(grade_in_browser):.2f} s")
    grade_natively()
    pairs = [(timed(grade_in_browser), timed(grade_natively)) for _ in range(runs)]
    warm, native = (median(times) for times in zip(*pairs, strict=True))
    print(f"A warm grade takes {warm:.2f} s, and a native one on one core {native:.2f} s")
    print(f"That is {warm / native:.2f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--site", type=Path, help="a Q-learning site that is built already")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary, sync_playwright() as driver:
        site = options.site or Path(temporary)
        if not options.site:
            build = [sys.executable, "grader.py", "site", "--out", site]
            seconds = timed(lambda: subprocess.run(build, cwd=ROOT, check=True))
            print(f"Building takes {seconds:.0f} s")
        size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
        print(f"The site is {size / 1e6:.1f} MB")
        executable = next(filter(None, map(shutil.which, NAMES)))
        browser = driver.chromium.launch(executable_path=executable)
        with Host(site) as host:
            for slow, where in ((False, "on loopback"), (True, "at 20 Mbit/s")):
                times = [first_visit(browser, host.url, slow) for _ in range(options.runs)]
                print(f"The editor works after {median(times):.2f} s {where}")
            compare_grades(browser, host.url, options.runs)


if __name__ == "__main__":
    main()
