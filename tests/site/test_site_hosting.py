"""The site on a host: offline, replaced by a new version, in a frame, and where it cannot run."""

import shutil
import subprocess
import sys
from urllib.request import urlopen

import pytest
from support.browser import NAMES, PATIENCE_MS
from support.courses import edit, solution_text
from support.webdriver import program
from support.workspace import Workspace, without_python

pytestmark = pytest.mark.slow


def build_and_serve(root, *flags):
    """Build a site with --serve, and return the page that it serves."""
    command = [sys.executable, "grader.py", "site", *flags, "--serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[1] for line in server.stdout if line.startswith("Open "))
            assert url.startswith("http://127.0.0.1:")
            return urlopen(url).read()
        finally:
            server.terminate()


def test_a_new_version_keeps_the_work_and_an_open_tab_and_works_offline(
    site, host, page, sums, tmp_path
):
    out = shutil.copytree(site("sums"), tmp_path / "site")
    server = host(out)
    old = Workspace(page, server.url)
    old.write(solution_text(sums, spread="return 0"))
    old.wait_for("#offline-state", "Works offline")

    root = shutil.copytree(sums.course.root, tmp_path / "course")
    public = root / "test_cases/public/sums"
    edit(root / "solutions" / "sums.py", "def spread", "CORRECTED = True\n\n\ndef spread")
    edit(public / "handout.md", "# sums", "# Sums, with $x^2$ and <b>")
    (public / "editions").mkdir()
    (public / "editions" / "thirds.toml").write_text("[questions]\nq1 = 6.6667\nq2 = 0.003")
    (out / "notes.txt").write_text("not ours")
    assert b"<title>sums</title>" in build_and_serve(root, "-A", "sums:thirds", "--out", out)
    assert (out / "notes.txt").exists() and len(list(out.glob("course-*"))) == 1

    page.evaluate("""() => {
        const workers = navigator.serviceWorker;
        window.isTakenOver = new Promise((done) => (workers.oncontrollerchange = done));
        dispatchEvent(new Event("focus"));
    }""")
    old.wait_for("#notices", "new version")
    page.evaluate("isTakenOver.then(() => {})")
    old.run("python sums.py")  # in a fresh Python, from files that the host no longer has
    old.wait_for("#demo-state", "Ended")
    assert page.inner_text("#demo-state") == "Ended", page.inner_text("#printed")

    old.press("Reload")
    new = Workspace(page)
    new.press("See the new version")
    assert "CORRECTED" in new.text()
    assert "<b>" in page.inner_text("article h1") and page.locator("h1 .katex math").count() == 1

    server.server_close()
    page.reload()
    assert new.text() == solution_text(sums, spread="return 0")
    new.grade()
    assert page.inner_text("#score strong") == "6.66/6.67"  # 6.67/6.67 would hide the loss
    assert page.locator(".question > summary .points").all_inner_texts() == ["6.67/6.67", "0/0.01"]
    assert page.locator(".check .points").last.text_content() == " 0/0.01"


def test_with_no_offline_copy_each_missing_file_names_the_new_version(site, host, page, tmp_path):
    out = shutil.copytree(site("qlearning"), tmp_path / "site")
    [course] = out.glob("course-*")
    page.route("**/nothing", lambda route: route.abort())  # any route turns the cache off
    page.add_init_script("delete Navigator.prototype.serviceWorker")  # as over plain HTTP
    workspace = Workspace(page, host(out).url)
    workspace.wait_for("#offline-state", "Needs a connection")
    workspace.run("python gridworld.py -a random -m")
    workspace.view.get_by_text("Press an arrow key").wait_for()

    shutil.rmtree(course / "view")
    workspace.run("python gridworld.py -a random -m")
    workspace.wait_for("#printed", "The live view did not load. The host lacks a file")
    assert page.is_hidden("#view")

    shutil.rmtree(course)
    edit(out / "index.html", 'data-version="', 'data-version="newer')
    page.click("#handout-tab")
    page.locator("article a", has_text="util.py").click()
    workspace.wait_for("[data-topic=files]", "There is a new version")
    for _ in range(2):  # the first run may get a Python that was loaded before
        workspace.run("python gridworld.py -a random -m")
        workspace.wait_for("#printed", "There is a new version")

    page.reload()  # as from a cache that has kept a page whose files are gone
    workspace.wait_for("#notices", "The editor has not started. The host lacks a file")


def test_a_host_that_redirects_scripts_is_named(site, host, page):
    page.goto(host(site("sums"), host(site("sums"))).url)
    page.get_by_text("This host sends the page's files to another address").wait_for()


@pytest.fixture(params=["Not safe in this frame", "Not saved"])
def window(request, browser, tmp_path):
    """A window, and what a frame in it says. In a private one, a frame can store nothing."""
    if request.param == "Not saved":
        context = browser.new_context()
    else:
        settings = tmp_path / "profile" / "Default" / "Preferences"
        settings.parent.mkdir(parents=True)
        settings.write_text('{"profile": {"cookie_controls_mode": 0}}')  # as Chrome has it
        launch = browser.browser_type.launch_persistent_context
        usual = ["--disable-features="]  # Playwright turns off the separate storage of frames
        context = launch(tmp_path / "profile", executable_path=program(*NAMES), args=usual)
    with context:
        context.set_default_timeout(PATIENCE_MS)
        without_python(context)
        yield context, request.param


def test_in_a_frame_it_warns_and_its_own_tab_gets_the_work(site, host, window, tmp_path):
    context, state = window
    page = context.new_page()
    url = host(site("sums")).url
    (tmp_path / "index.html").write_text(f'<iframe src="{url}" width=1200 height=700></iframe>')
    (tmp_path / "strict.html").write_text(f'<iframe src="{url}" sandbox=allow-scripts></iframe>')
    lms = host(tmp_path).url.replace("127.0.0.1", "localhost")  # another site, to a browser
    page.goto(lms)
    frame = page.frame_locator("iframe")

    def type_and_leave(text):
        frame.locator(".cm-content").press("ControlOrMeta+a")
        page.keyboard.insert_text(text)
        assert "not safe" in frame.locator("[data-topic=frame]").inner_text()
        assert frame.locator("#save-state").inner_text() == state
        with page.expect_popup() as opened:
            frame.get_by_role("button", name="Open in its own tab").click()
        return Workspace(opened.value)

    tab = type_and_leave("first = 1")
    tab.wait_for("#notices", "sums.py came with you")
    assert tab.text() == "first = 1"
    tab.write("went_on = 2")
    tab.wait_for("#save-state", "Saved in this browser")

    tab = type_and_leave("left_behind = 3")
    tab.press("Earlier versions")
    assert tab.downloaded(lambda: tab.press("Download")).read_text() == "left_behind = 3"
    tab.press("Close")
    assert tab.text() == "went_on = 2"

    page = context.new_page()
    page.goto(f"{lms}strict.html")
    page.frame_locator("iframe").get_by_text(f"Open it in its own tab: {url}").wait_for()
