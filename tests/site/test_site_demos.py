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
    workspace.press("Run python gridworld.py -a q -k 100")
    workspace.wait_for("#demo-state", "Ended with an error")
    assert "Not written yet" in page.inner_text("#printed")

    workspace.open_files(AGENTS)
    workspace.run(STEERED)
    view.get_by_text("Press an arrow key").wait_for()
    for arrow in TO_THE_EXIT:
        page.keyboard.press(f"Arrow{arrow}")
    workspace.wait_for("#printed", "RETURN WAS 0.59049")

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


def test_a_wrong_flag_a_written_file_and_an_endless_loop(visit):
    workspace = visit("qlearning")
    page = workspace.page
    workspace.run("python pacmen.py")
    workspace.wait_for("#printed", "pacman.py")

    workspace.choose("New file…")
    page.keyboard.type("mine.py\n")
    page.get_by_role("tab", name="mine.py").wait_for()
    workspace.write("import util\nopen('out.txt', 'w').write(str(util.Counter()['a']))\n")
    workspace.run("python mine.py")
    workspace.press("Written files (1)")
    assert workspace.downloaded(lambda: workspace.press("out.txt")).read_text() == "0"
    workspace.press("Close")

    workspace.write("print(open('out.txt').read(), '<b>')\nwhile True: pass\n")
    workspace.run("python mine.py")
    workspace.wait_for("#stalled", "mine.py, line 2")
    assert page.inner_text("#printed").strip() == "0 <b>"
    page.click("#stop-demo")
    workspace.wait_for("#demo-state", "Stopped")


def test_firefox_and_webkit_grade_steer_and_keep_the_work(site, host, other_browser):  # noqa: F811
    from selenium.webdriver import Keys

    def find(selector):
        return other_browser.find_element("css selector", selector)

    other_browser.get(host(site("qlearning")).url)
    wait_for_text(other_browser, "#python-state", "Python is ready")
    drop = """
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[0]], "qlearningAgents.py"));
        document.body.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
    """
    other_browser.execute_script(drop, AGENTS.read_text(encoding="utf-8"))
    wait_for_text(other_browser, "#notices", "Opened qlearningAgents.py")
    wait_for_text(other_browser, "#save-state", "Saved")
    other_browser.refresh()
    wait_for_text(other_browser, "#python-state", "Python is ready")
    find("#grade").click()
    wait_for_text(other_browser, "#score", "41/45", patience=300)

    find("#demo-tab").click()
    find("#command").clear()
    find("#command").send_keys(STEERED, Keys.ENTER)
    wait_for_text(other_browser, "#printed", "RUNNING 1 EPISODE")
    other_browser.switch_to.frame(find("#view"))
    wait_for_text(other_browser, "#status", "Press an arrow key")
    for arrow in TO_THE_EXIT:
        find(f"#arrows [aria-label={arrow}]").click()
    other_browser.switch_to.default_content()
    wait_for_text(other_browser, "#printed", "RETURN WAS 0.59049")
