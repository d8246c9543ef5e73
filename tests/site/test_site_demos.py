"""The handout's commands, in the library's live views."""

import pytest
from support.grading import COURSE
from support.webdriver import other_browser, wait_for_text  # noqa: F401

pytestmark = pytest.mark.slow

AGENTS = COURSE.solutions / "qlearningAgents.py"
STEERED = "python gridworld.py -a q -k 1 -m -n 0"
TO_THE_EXIT = ("Up", "Up", "Right", "Right", "Right", "Right")


def test_demos_can_be_steered_paused_stepped_and_hurried(visit):
    workspace = visit("qlearning")
    page, view = workspace.page, workspace.view
    workspace.open_files(AGENTS)
    page.click("#demo-tab")
    page.locator("#demos div", has_text="-m").get_by_role("button").first.click()
    view.get_by_text("Press an arrow key").wait_for()
    page.keyboard.press("ArrowUp")
    view.get_by_text("Chose north").wait_for()
    last_update = view.locator("#panels > *", has_text="Last update")
    for width, height in ((1280, 800), (1024, 768), (1366, 768)):
        page.set_viewport_size({"width": width, "height": height})
        text, bar = last_update.locator("p").bounding_box(), view.locator("#bar").bounding_box()
        assert text["y"] + text["height"] <= bar["y"], (width, height)

    workspace.run(STEERED)
    workspace.wait_for("#printed", "RUNNING 1 EPISODE")
    view.get_by_text("Press an arrow key").wait_for()
    workspace.press("More room")
    for arrow in TO_THE_EXIT:
        page.keyboard.press(f"Arrow{arrow}")
    workspace.wait_for("#printed", "RETURN WAS 0.59049")
    workspace.press("More room")

    workspace.run("python gridworld.py -a q -k 30 --seed 1")
    view.get_by_role("button", name="Pause").click()
    view.get_by_text("Paused").wait_for()
    paused_at = view.locator("#stats").text_content()
    page.wait_for_timeout(500)
    assert view.locator("#stats").text_content() == paused_at
    view.get_by_role("button", name="Step").click()
    view.locator("#stats").filter(has_not_text=paused_at).wait_for()
    view.get_by_role("slider", name="Speed").press("End")
    view.get_by_text("256x").wait_for()
    view.get_by_role("button", name="Play").click()
    workspace.wait_for("#printed", "updates were right")

    workspace.press("Switch between light and dark")
    view.locator("html[data-theme=dark]").wait_for()


def agents_that(mistake):
    """Return the solution, with this as the first line of `update`, and that line's number."""
    lines = AGENTS.read_text(encoding="utf-8").split("\n")
    above = next(n for n, line in enumerate(lines, 1) if "def update(" in line)
    return "\n".join([*lines[:above], f"        {mistake}", *lines[above:]]), above + 1


def test_every_way_in_which_a_demo_ends_is_shown(visit):
    workspace = visit("qlearning")
    page = workspace.page

    def told():
        """Return what is said in the two places that a student cannot overlook."""
        workspace.wait_for("#demo-state", "Ended with an error")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")
        return page.inner_text("#trouble") + workspace.view.locator("#error").text_content()

    for mistake, words in (
        ("1 / 0", "ZeroDivisionError"),
        ("import sys; sys.exit()", "tried to end the program"),
        ("util.raiseNotDefined()", "Not written yet: update"),
        ("import os; os._exit(0)", "ended or crashed Python"),
    ):
        workspace.write(agents_that(mistake)[0])
        workspace.run("python gridworld.py -a q -k 1")
        assert told().count(words) == 1, mistake

    text, line = agents_that("while True: print('<b>', state)")
    workspace.write(text)
    workspace.run("python gridworld.py -a q -k 1")
    workspace.wait_for("#trouble", f"qlearningAgents.py, line {line}")
    workspace.write("typed = 1")
    workspace.wait_for("#save-state", "Saved in this browser")
    assert page.inner_text("#printed").count("<b>") in range(100, 2001)
    page.click("#stop-demo")
    workspace.wait_for("#demo-state", "Stopped")
    assert f"qlearningAgents.py, line {line}" in page.inner_text("#trouble")


def test_a_script_of_ones_own_writes_a_file_and_may_end_itself(visit):
    workspace = visit("sums")
    workspace.create("mine.py")
    workspace.write("import sys\nopen('out.txt', 'w').write('kept')\nsys.exit()\n")
    workspace.run("python mine.py")
    workspace.press("Written files (1)")
    assert workspace.downloaded(lambda: workspace.press("out.txt")).read_text() == "kept"
    workspace.press("Close")
    assert workspace.page.inner_text("#demo-state") == "Ended"

    workspace.run("python mime.py")
    workspace.wait_for("#printed", "mine.py")
    workspace.write("import itertools\nprint(open('out.txt').read())\nsum(itertools.count())")
    workspace.run("python mine.py")  # Python cannot interrupt this loop to say where it is
    workspace.wait_for("#trouble", "press Stop")
    assert workspace.page.inner_text("#printed").strip() == "kept"


def test_firefox_and_webkit_grade_steer_and_keep_the_work(site, host, other_browser):  # noqa: F811
    from selenium.webdriver import Keys

    def find(selector):
        return other_browser.find_element("css selector", selector)

    def wait_for_python(selector, text):
        """On a busy machine, WebKit takes over a minute to start each Python."""
        wait_for_text(other_browser, selector, text, patience=300)

    other_browser.get(host(site("qlearning")).url)
    wait_for_text(other_browser, ".cm-content", "import")
    find("#skip").send_keys(Keys.ENTER)
    other_browser.switch_to.active_element.send_keys("# kept")
    wait_for_text(other_browser, "#save-state", "Saved")
    other_browser.refresh()
    wait_for_text(other_browser, ".cm-content", "# kept")
    drop = """
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[0]], "qlearningAgents.py"));
        document.body.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
    """
    other_browser.execute_script(drop, AGENTS.read_text(encoding="utf-8"))
    wait_for_python("#notices", "Opened qlearningAgents.py")
    find("#grade").click()
    wait_for_python("#score", "41/45")

    find("#demo-tab").click()
    find("#command").clear()
    find("#command").send_keys(STEERED, Keys.ENTER)
    assert find("#stop-demo").is_enabled()
    wait_for_python("#printed", "RUNNING 1 EPISODE")
    other_browser.switch_to.frame(find("#view"))
    wait_for_text(other_browser, "#status", "Press an arrow key")
    for arrow in TO_THE_EXIT:
        find(f"#arrows [aria-label={arrow}]").click()
    other_browser.switch_to.default_content()
    wait_for_text(other_browser, "#printed", "RETURN WAS 0.59049")
