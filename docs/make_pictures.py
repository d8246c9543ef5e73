"""Make the pictures that the README and the docs show, in docs/pictures/."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from autograder.authoring.variants import Variant, read_variants
from autograder.judge.job import Job
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.reports.html import render_page
from autograder.submission.source import read_source

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.workspace import Host, Workspace  # noqa: E402

PICTURES = ROOT / "docs" / "pictures"
MARKER = re.compile(r"^ *# (BEGIN|END) SOLUTION.*\n", re.MULTILINE)

# Each file is what its command writes with --save.
DEMOS = {
    "pacman.gif": "pacman.py -p ApproximateQAgent -a extractor=SimpleExtractor"
    " -x 50 -n 51 -l smallClassic --seed 3",
    "gridworld.png": "gridworld.py -a q -k 100 --seed 1",
}


def save_demo(name: str, command: str) -> None:
    flags = ["--code", "solutions", "-q", "--save", str(PICTURES / name)]
    subprocess.run(
        [sys.executable, *command.split(), *flags], cwd=ROOT, stdout=subprocess.DEVNULL, check=True
    )


def save_figure(lab: str, study: str) -> None:
    with TemporaryDirectory() as out:
        command = [sys.executable, "lab.py", lab, "--study", study, "--code", "solutions"]
        subprocess.run([*command, "--out", out], cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
        shutil.copy(Path(out, f"{study}.png"), PICTURES)


def solution_without_discount() -> tuple[Assignment, Variant]:
    assignment = Assignment.load(Course(ROOT), "qlearning")
    wrong = read_variants(assignment).wrong
    return assignment, next(each for each in wrong if each.name == "the discount is left out")


def save_report() -> None:
    """Photograph the page that a solution without its discount gets. This needs Chromium."""
    assignment, mistake = solution_without_discount()
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        mistake.write(assignment, Path(folder))
        checks = ("first_update", "ties_break_randomly", "update_rule", "gridworld_replay")
        result = grade_separately(Job(assignment, Path(folder), checks=checks)).for_student()
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1040, "height": 400})
        page.set_content(render_page("result.html", result=result, command="python grader.py"))
        page.locator("section").screenshot(path=PICTURES / "report.png")


def save_review() -> None:
    """Photograph the review page, with the sample class."""
    sample = ROOT / "examples" / "sample-class"
    grader = [sys.executable, str(ROOT / "grader.py")]
    inputs = [sample / "submissions.zip", "--gradebook", sample / "gradebook.csv", "--scale"]
    with TemporaryDirectory() as out, sync_playwright() as driver:
        batch = [*grader, "batch", *inputs, "--out", out, "-A", "qlearning:writeup"]
        subprocess.run(batch, stdout=subprocess.DEVNULL, check=True)
        review = [*grader, "review", out, "--as", "Kim", "--no-browser"]
        with subprocess.Popen(review, stdout=subprocess.PIPE, text=True) as server:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 900})
            address = server.stdout.readline().split()[-1]
            for picture, student, keys in [
                ("marking.png", "Example_Ada_101", "123"),
                ("review.png", "Madeup_Eli_105", ""),
            ]:
                page.goto(f"{address}#students?key={student}")
                if keys:
                    page.click(".scores a")
                for key in keys:
                    page.keyboard.press(key)
                page.wait_for_selector("body[aria-busy=false]")
                page.get_by_text("Files are up to date").wait_for()
                page.screenshot(path=PICTURES / picture)
            server.terminate()


def save_workspace() -> None:
    """Photograph the browser workspace, with the same mistake. This needs npm too."""
    assignment, mistake = solution_without_discount()
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        site, code = Path(folder, "site"), Path(folder, "code")
        subprocess.run([sys.executable, "grader.py", "site", "--out", site], cwd=ROOT, check=True)
        mistake.write(assignment, code)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 720})
        page.set_default_timeout(300_000)
        with Host(site) as host:
            workspace = Workspace(page, host.url)
            stub, written = workspace.text(), read_source(code / "qlearningAgents.py")
            rest = "    def getAction"  # the student has got as far as this
            workspace.write(MARKER.sub("", written.partition(rest)[0]) + stub[stub.index(rest) :])
            workspace.grade()
            page.click("#first-failure .primary")
            page.locator(".cm-activeLine").evaluate("(line) => line.scrollIntoView()")
            page.locator(".cm-scroller").evaluate("(code) => code.scrollTo(0, code.scrollTop - 12)")
            page.screenshot(path=PICTURES / "workspace.png")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    for name, command in DEMOS.items():
        save_demo(name, command)
    save_figure("control", "cliff")
    save_figure("policy", "corridor")
    save_report()
    save_review()
    save_workspace()


if __name__ == "__main__":
    main()
