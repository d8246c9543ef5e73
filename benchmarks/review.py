"""How fast the review page is with a large Q-learning class. It needs Chromium.

python benchmarks/review.py [--size 3000] [--keep DIR]

Times are taken in the browser, from the key or the click to the frame that shows the result.
A job that must be confirmed takes the time to its preview plus the time to save.
The peer is the same job without the page: opening report.html, or running `batch` again.
"""

import argparse
import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from autograder.authoring.variants import read_variants
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.staff.batch.grade_uploads import Grader
from autograder.staff.batch.run import run_batch
from autograder.staff.decisions.files import DecisionFiles
from autograder.staff.decisions.kinds import Mark
from autograder.staff.folder.record import Inputs

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support.invented import make_class  # noqa: E402
from support.reviewing import start_review  # noqa: E402

MISTAKES = [
    "the discount is left out",
    "ties go to the first action",
    "getValue has no answer for a terminal state",
    "the maximum starts from 0",
    "exploring leaves out the best action",
    "the difference is recomputed as the weights change",
]
REPEATS = 10
SHORT_NAMES = "const $ = (s) => document.querySelector(s), search = $('#finder input');"

# Runs a line of JavaScript, and returns the seconds until the page is at rest and drawn.
TIMED = """async (line) => {
  const start = performance.now();
  line();
  while (document.body.ariaBusy === "true") await new Promise((go) => setTimeout(go));
  await new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  return (performance.now() - start) / 1000;
}"""


def programs(assignment: Assignment) -> tuple[dict[str, str], list[dict[str, str]]]:
    """Return the solution, and some wrong programs."""

    def read(folder: Path) -> dict[str, str]:
        texts = {name: (folder / name).read_text("utf-8") for name in assignment.manifest.files}
        return {
            name: "".join(line for line in text.splitlines(True) if " SOLUTION" not in line)
            for name, text in texts.items()
        }

    variants = {each.name: each for each in read_variants(assignment).wrong}
    wrong = []
    for name in MISTAKES:
        with TemporaryDirectory() as folder:
            variants[name].write(assignment, Path(folder))
            wrong.append(read(Path(folder)))
    return read(assignment.solutions), wrong


def grade_class(folder: Path, size: int) -> float:
    """Grade a class into folder/out, mark two thirds of it, and return the time of a rerun."""
    assignment = Assignment.load(Course(ROOT), "qlearning:writeup")
    download, _, export, _, policy = make_class(
        folder, size, assignment.manifest, *programs(assignment)
    )
    inputs = Inputs(Path(download), Path(export), policy=Path(policy))
    grader = Grader(assignment, confined=False, jobs=2)
    grades = run_batch(grader, inputs, folder / "out")[0].grades
    marks = [
        Mark(each.person.id, "q5", ("returns", "bridge"), work=each.answers["q5"].id, by="Kim")
        for number, each in enumerate(grades)
        if each.hand_in.own and number % 3
    ]
    DecisionFiles(folder / "out", assignment).add("Kim", marks)
    start = time.perf_counter()
    run_batch(grader, inputs, folder / "out")
    return time.perf_counter() - start


def timed(page: Page, line: str) -> float:
    seconds = page.evaluate(f"() => ({TIMED})(() => {{ {SHORT_NAMES} {line} }})")
    if page.is_visible("#confirm"):  # the time to read the preview does not count
        page.wait_for_selector("#confirm button:not([aria-disabled])")
        seconds += timed(page, "$('#confirm button').click()")
    problems = "".join(page.locator("#problem, .error").all_text_contents())
    assert not problems, problems
    return seconds


def open_page(page: Page, address: str) -> float:
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_selector("#list > *")
    timed(page, "")
    return time.perf_counter() - start


def measure(page: Page) -> dict[str, list[float]]:
    key = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '%s', bubbles: true}))"
    times: dict[str, list[float]] = {}

    def add(job: str, line: str) -> None:
        times.setdefault(job, []).append(timed(page, line))

    timed(page, "$('[data-tab=students]').click()")
    for number in range(REPEATS):
        query = ["gita chen", "mar", "1234", "o", "priya"][number % 5]
        typed = (
            f"search.value = '{query}'; search.dispatchEvent(new Event('input', {{bubbles: true}}))"
        )
        add("Search", typed)
    for number in range(REPEATS):
        add("Show a student", key % "j")
        page.fill(".scores [name='numbers.extra']", str(number + 1))
        page.fill(".scores [name=reason]", "A benchmark")
        add("Save a decision", "$('.scores button').click()")
    timed(page, "location.hash = '#students?key=nobodyj_99'")
    page.fill(".flag [name=text]", "Jo Nobody")
    add("Say whose an upload is", "$('.flag button').click()")
    timed(page, "$('[data-tab=mark]').click()")
    for _ in range(REPEATS):
        add("Save a mark", key % "2")
        add("Go to the next answer", key % "Enter")
    page.click("#rubric summary")
    for number in range(3):
        page.fill(".item [type=number] >> nth=0", f"1.{number + 1}")
        add("Change an item that two thirds have", "$('.item button').click()")
    page.get_by_text("Files are up to date").wait_for()
    page.fill(".item [type=number] >> nth=0", "1.5")
    timed(page, "$('.item button').click()")
    start = time.perf_counter()
    page.get_by_text("Files are up to date").wait_for()
    times["The files follow such a change"] = [time.perf_counter() - start]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=3000)
    parser.add_argument("--keep", type=Path, help="make the class there, and leave it")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as driver:
        folder = options.keep or Path(scratch)
        times = {"Peer: run `batch` again": [grade_class(folder, options.size)]}
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.set_default_timeout(600_000)
        times["Peer: open report.html"] = [open_page(page, (folder / "out/report.html").as_uri())]
        page.goto("about:blank")
        start = time.perf_counter()
        with start_review(ROOT, folder / "out") as review:
            times["Start the command"] = [time.perf_counter() - start]
            times["Open the page"] = [open_page(page, review.url)]
            times |= measure(page)
    print(f"{options.size} students. Seconds: median, slowest")
    for job, seconds in times.items():
        print(f"{job:<40}{statistics.median(seconds):8.3f}{max(seconds):8.3f}")


if __name__ == "__main__":
    main()
