"""Grading in a real Chromium gives what the command line gives, and no code can hang the page."""

import json
import shutil

import pytest
from PIL import Image, ImageColor
from support.classes import read_grades
from support.commands import run
from support.courses import solution_text
from support.grading import COURSE
from support.publishing import contents
from support.workspace import SUB_PATH, Workspace, checks_of

from autograder.authoring.variants import read_variants
from autograder.judge.job import Job
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment
from autograder.model.results import to_json
from autograder.sandbox.backend import ENDLESS_LOOP, ENDLESS_WAIT
from autograder.support.bundle import ORIGIN_FILE
from rlcourse.display.palette import SERIES_COLOURS, THEMES

pytestmark = pytest.mark.slow

QLEARNING = Assignment.load(COURSE, "qlearning")
VARIANTS_TRIED = 6


def solution_files(assignment):
    return [assignment.solutions / name for name in assignment.manifest.files]


def verdicts(result):
    return {name: (c["status"], c["cause"]) for name, c in checks_of(result).items()}


def test_from_the_stubs_to_full_marks_and_a_zip_that_batch_grades_the_same(
    site, host, page, tmp_path
):
    server, requested = host(site("qlearning")), []
    page.context.on("request", lambda request: requested.append(request.url))
    workspace = Workspace(page, server.url)

    assert workspace.grade()["score"] == 0
    assert "This score is for practice" in page.inner_text("#summary")
    assert "Not written yet: QLearningAgent." in page.inner_text("#first-failure")
    code = page.locator(".cm-scroller")
    code.evaluate("(code) => code.scrollTo(500, 0)")
    page.click("#first-failure .primary")
    assert "raise NotImplementedError" in page.inner_text(".cm-activeLine")
    drawn = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
    page.evaluate(drawn)
    assert code.evaluate("(code) => code.scrollLeft") == 0

    for path in solution_files(QLEARNING):
        page.get_by_role("tab", name=path.name).click()
        workspace.write(path.read_text(encoding="utf-8"))
    assert page.is_visible("#stale")
    assert workspace.grade()["score"] == 45
    assert page.inner_text("#announcement") == "45 of 45 points. Every public check passes."

    page.get_by_role("tab", name="qlearningAgents.txt").click()
    workspace.write("Ich weiß es: ε matters.")
    packed = workspace.downloaded(lambda: workspace.press("Download zip"))
    assert all(url.startswith((server.url, "blob:", "data:")) for url in requested)
    assert all(path.startswith(SUB_PATH) for path in server.asked)

    home = tmp_path / "home"
    home.mkdir()
    for path in solution_files(QLEARNING):
        shutil.copy(path, home)
    (home / "qlearningAgents.txt").write_text("Ich weiß es: ε matters.", encoding="utf-8")
    run("grader.py", "pack", "--code", home, "--out", tmp_path / "native.zip")
    files = contents(packed)
    assert files.pop(ORIGIN_FILE).startswith(b"download ")
    assert files == contents(tmp_path / "native.zip")

    (tmp_path / "class").mkdir()
    shutil.copy(packed, tmp_path / "class" / "ada.zip")
    done = run("grader.py", "batch", tmp_path / "class", "--out", tmp_path / "out", "--unconfined")
    assert done.returncode == 0, done.stderr
    [row] = read_grades(tmp_path / "out").values()
    assert float(row["total"]) == 45


def test_wrong_variants_get_the_scores_and_causes_of_the_command_line(visit, tmp_path):
    wrong = [v for v in read_variants(QLEARNING).wrong if "stopped" not in v.says]
    workspace, causes = visit("qlearning"), set()
    for number, variant in enumerate(wrong[:: len(wrong) // VARIANTS_TRIED][:VARIANTS_TRIED]):
        folder = tmp_path / str(number)
        variant.write(QLEARNING, folder)
        native = json.loads(to_json(grade_separately(Job(QLEARNING, folder, hidden=False))))
        workspace.open_files(*folder.glob("*.py"))
        result = workspace.grade()
        assert (result["score"], verdicts(result)) == (native["score"], verdicts(native)), (
            variant.name
        )
        causes |= {cause for _, cause in verdicts(result).values()}
    assert len(causes) > 2


def test_code_that_passes_a_limit_is_stopped_and_the_other_checks_still_run(visit, sums):
    workspace = visit("sums")
    page = workspace.page

    def first_check(mean):
        workspace.write(solution_text(sums, mean=mean))
        result = workspace.grade()
        assert result["score"] == 4, mean
        return checks_of(result)["mean_of_a_pair"]

    looping = first_check("while True: pass")
    assert (looping["status"], looping["cause"]) == ("timeout", ENDLESS_LOOP)
    page.click("#first-failure pre a")
    assert page.inner_text(".cm-activeLine").strip() == "while True: pass"

    assert first_check("import time\ntime.sleep(1000)")["cause"] == ENDLESS_WAIT
    assert "RecursionError" in first_check("return mean(numbers)")["message"]
    hoarding = first_check("import numpy\nkept = numpy.empty(2**26)\nwhile True: pass")
    assert "more than 100 MB of memory" in hoarding["message"]
    # Python cannot interrupt the first, and does not survive the second.
    assert first_check("import itertools\nreturn sum(itertools.count())")["cause"] == ENDLESS_LOOP
    assert "crashed" in first_check("import os\nos.abort()")["message"]


def test_the_page_stays_usable_during_an_endless_loop(visit, sums, page):
    page.add_init_script("setInterval = () => {}")  # with no watchdog, this grade never ends
    workspace = visit("sums")
    workspace.write(solution_text(sums, spread="import itertools\nsum(itertools.count())"))
    workspace.press("Grade")
    workspace.wait_for("[data-status=passed]", "Passed")
    workspace.write(solution_text(sums))
    packed = workspace.downloaded(lambda: workspace.press("Download zip"))
    assert contents(packed)["sums.py"].decode() == solution_text(sums)
    workspace.press("Close")
    workspace.press("Stop")
    workspace.wait_for("#score", "Stopped")
    assert workspace.grade()["score"] == 10


def test_what_code_changes_in_python_is_gone_with_it_and_its_text_stays_text(visit, sums):
    workspace = visit("sums")
    page = workspace.page
    workspace.write(solution_text(sums, top="import math\nmath.fsum = None"))
    workspace.grade()
    workspace.write(
        solution_text(sums, mean="import math\nreturn math.fsum(numbers) / len(numbers)")
    )
    assert workspace.grade()["score"] == 10

    markup = "<img src=x onerror=alert(1)><b>"
    workspace.write(solution_text(sums, mean=f"print({markup!r})\nraise ValueError({markup!r})"))
    workspace.grade()
    assert f"ValueError: {markup}" in page.inner_text("#first-failure")
    assert f"Your code printed\n\n{markup}" in page.inner_text("#first-failure")
    assert not page.locator("#results img, #results b").count()

    workspace.press("Grade only q1")
    assert workspace.result()["max_score"] == 6
    assert "not your whole score" in page.inner_text("#summary")

    for command, reply in (
        ("python grader.py --help", "grade only this question"),
        ("python grader.py pack -h", "grade only this question"),
        ("python grader.py -A maze", "this page has the assignment sums, and not maze"),
        ("python autograder.py --debug", "--debug does not work on this page"),
        ("python grader.py batch", "batch does not work on this page"),
        ("python grader.py -q", "-q needs a name"),
    ):
        workspace.run(command)
        assert reply in page.inner_text("#printed") and page.is_visible("#printed")
    workspace.run("python3 grader.py --assignment=sums -qq2")
    assert workspace.result()["max_score"] == 4


def assert_formulas_are_whole(page):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.click("#handout-tab")
    assert page.locator(".katex-display").count() and not page.locator(".katex-error").count()
    cut_off = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator(".katex-display").evaluate_all(cut_off) == 0


def test_a_wrong_number_in_planning_leads_to_the_students_function(visit):
    assignment, workspace = Assignment.load(COURSE, "reinforcement"), visit("reinforcement")
    page = workspace.page
    workspace.open_files(*solution_files(assignment))
    assert workspace.grade()["score"] == assignment.manifest.checked_points
    assert_formulas_are_whole(page)
    workspace.press("Run python gridworld.py -a value -i 100 -k 10")
    workspace.view.locator("canvas").first.wait_for()
    page.click("#stop-demo")

    solution = workspace.text()
    for function, mistake in (
        ("runValueIteration", "pass"),
        ("computeActionFromValues", "return (*self.mdp.getPossibleActions(state), None)[0]"),
    ):
        start = solution.index("\n", solution.index(f"def {function}("))
        workspace.write(f"{solution[:start]}\n        {mistake}; return{solution[start:]}")
        workspace.run("python grader.py -q q1")
        workspace.result()
        assert "Go to ValueIterationAgent.getValue" not in page.text_content("#results")
        page.click("#first-failure .primary")
        assert f"def {function}(" in page.inner_text(".cm-activeLine")

    workspace.write(solution.replace("default=0.0", 'default=float("-inf")'))
    workspace.press("Grade only q1")
    workspace.result()
    workspace.wait_for("[data-status=passed]", "Judged apart from backup_rule")


def test_a_labs_figure_is_shown_and_can_be_downloaded(visit):
    assignment, workspace = Assignment.load(COURSE, "control"), visit("control")
    workspace.open_files(*solution_files(assignment))
    assert workspace.grade()["score"] == assignment.manifest.checked_points
    assert_formulas_are_whole(workspace.page)
    workspace.run("python lab.py control --study cliff --runs 2")
    workspace.wait_for("#printed", "Wrote to")
    picture = Image.open(workspace.downloaded(lambda: workspace.press("Save picture")))
    assert picture.format == "PNG" and picture.width > 1200
    colours = {colour[:3] for _, colour in picture.getcolors(2**24)}
    assert {ImageColor.getrgb(THEMES["light"][name]) for name in SERIES_COLOURS[:2]} <= colours

    workspace.page.evaluate("HTMLCanvasElement.prototype.toBlob = (done) => done(null); null")
    workspace.press("Save picture")
    workspace.wait_for("#notices", "too large for this browser")
