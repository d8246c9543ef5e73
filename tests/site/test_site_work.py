"""A student's work is never lost, and the page works for everyone."""

import shutil
from contextlib import suppress

import pytest
from support.commands import run
from support.courses import edit, solution_text
from support.workspace import Workspace

pytestmark = pytest.mark.slow


def saved(workspace):
    workspace.wait_for("#save-state", "Saved in this browser")


def test_work_survives_a_reload_and_a_crash(visit):
    workspace = visit("sums")
    page = workspace.page
    workspace.write("# é ✓\n")
    page.keyboard.type("x = 1")
    saved(workspace)
    page.reload()
    assert workspace.text() == "# é ✓\nx = 1"

    workspace.write("y = 2")
    saved(workspace)
    with page.expect_event("crash"), suppress(Exception):
        page.goto("chrome://crash")
    assert Workspace(page.context.new_page(), workspace.url).text() == "y = 2"


def test_two_tabs_follow_each_other_and_a_clash_keeps_both_texts(visit):
    first = visit("sums")
    second = Workspace(first.page.context.new_page(), first.url)
    first.write("from_first = 1")
    second.wait_for(".cm-content", "from_first")
    second.write("from_second = 2")
    first.wait_for(".cm-content", "from_second")

    # As if the second tab were frozen, and never heard of this edit.
    first.page.evaluate("BroadcastChannel.prototype.postMessage = () => {}; null")
    first.write("unheard = 3")
    saved(first)
    second.write("later = 4")
    second.wait_for("#notices", "changed in another tab")
    second.press("Earlier versions")
    second.press("Restore")
    assert second.text() == "unheard = 3"


def test_reset_asks_first_and_can_be_undone_even_after_a_reload(visit):
    workspace = visit("sums")
    stub = workspace.text()
    workspace.write("mine = 1")
    for answer, text in (("Cancel", "mine = 1"), ("Reset", stub)):
        workspace.choose("Reset this file…")
        workspace.press(answer)
        assert workspace.text() == text
    workspace.press("Undo")
    assert workspace.text() == "mine = 1"

    workspace.choose("Reset this file…")
    workspace.press("Reset")
    workspace.wait_for("#notices", "was reset")
    saved(workspace)
    workspace.page.reload()
    assert workspace.text() == stub
    workspace.choose("Earlier versions…")
    workspace.press("Restore")
    assert workspace.text() == "mine = 1"


def test_a_browser_that_keeps_nothing_says_so_at_once_and_still_packs(page, visit, sums):
    page.add_init_script("indexedDB.open = () => { throw new DOMException('', 'SecurityError') }")
    workspace = visit("sums")
    assert "cannot keep your work" in page.get_by_role("alert").inner_text()
    workspace.write(solution_text(sums))
    assert page.inner_text("#save-state") == "Not saved"
    packed = workspace.downloaded(lambda: workspace.press("Download zip"))

    workspace.press("Close")
    workspace.write("")
    zipped = {"name": "sums (2).zip", "mimeType": "application/zip", "buffer": packed.read_bytes()}
    assert workspace.open_files(zipped) == "Opened sums.py."
    assert workspace.text() == solution_text(sums)


def test_a_full_disk_is_told_of_at_the_first_key_and_the_text_is_saved_later(visit):
    workspace = visit("sums")
    page = workspace.page
    page.evaluate("""() => {
        const { put } = IDBObjectStore.prototype;
        IDBObjectStore.prototype.put = function (record) {
            if (!window.hasRoom) throw new DOMException("", "QuotaExceededError");
            return put.call(this, record);
        };
    }""")
    workspace.write("a")
    workspace.wait_for("[role=alert]", "has no room")
    page.evaluate("window.hasRoom = true")
    page.keyboard.type("b")
    saved(workspace)
    page.reload()
    assert workspace.text() == "ab"


def test_it_works_offline_and_a_new_version_keeps_the_work(site, host, page, sums, tmp_path):
    out = shutil.copytree(site("sums"), tmp_path / "site")
    server = host(out)
    workspace = Workspace(page, server.url)
    workspace.write(solution_text(sums))
    workspace.wait_for("#offline-state", "Works offline")

    root = shutil.copytree(sums.course.root, tmp_path / "course")
    edit(root / "solutions" / "sums.py", "def spread", "CORRECTED = True\n\n\ndef spread")
    edit(root / "test_cases/public/sums/handout.md", "# sums", "# Sums, with $x^2$ and <b>")
    (out / "notes.txt").write_text("not ours")
    done = run("grader.py", "site", "--out", out, cwd=root, timeout=900)
    assert done.returncode == 0, done.stderr
    assert (out / "notes.txt").exists() and len(list(out.glob("course-*"))) == 1

    page.evaluate("dispatchEvent(new Event('focus'))")
    workspace.wait_for("#notices", "new version")
    workspace.press("Reload")
    workspace.press("See the new version")
    assert "CORRECTED" in workspace.text()
    assert "<b>" in page.inner_text("article h1") and page.locator("h1 .katex math").count() == 1

    server.server_close()
    page.reload()
    assert workspace.text() == solution_text(sums)
    assert workspace.grade()["score"] == 10


def test_the_keyboard_alone_is_enough(visit, sums):
    workspace = visit("sums")
    page, keys = workspace.page, workspace.page.keyboard

    def tab_to(selector, key="Tab"):
        for _ in range(30):
            if page.evaluate("(it) => document.activeElement.matches(it)", selector):
                return
            keys.press(key)
        pytest.fail(f"{selector} cannot be reached")

    tab_to(".cm-content")
    keys.press("ControlOrMeta+a")
    keys.insert_text(solution_text(sums, spread="return 1 / 0"))
    keys.press("ControlOrMeta+Enter")
    assert workspace.result()["score"] == 6
    assert "6 of 10 points. First failure:" in page.inner_text("#announcement")
    keys.press("Escape")
    tab_to("#first-failure .primary", "Shift+Tab")
    keys.press("Enter")
    assert page.inner_text(".cm-focused .cm-activeLine").strip() == "return 1 / 0"
    keys.press("Escape")
    tab_to("#results-tab", "Shift+Tab")
    keys.press("ArrowLeft")
    assert page.is_visible("article")
    tab_to("#pack", "Shift+Tab")
    assert workspace.downloaded(lambda: keys.press("Enter")).stat().st_size
    page.locator("dialog").wait_for()
    keys.press("Escape")
    for control in ("#menu summary", "#versions"):
        tab_to(control)
        keys.press("Enter")
    workspace.wait_for("dialog li", "when you graded it")


def test_on_a_dark_tablet_the_library_opens_read_only(page, visit):
    page.set_viewport_size({"width": 768, "height": 1024})
    page.emulate_media(color_scheme="dark")
    page.route("**/worker.js", lambda route: route.abort())  # the editor needs no Python
    workspace = visit("qlearning")
    workspace.wait_for("[role=alert]", "Python could not start")
    assert page.locator("article .katex math").count() == 3
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(241, 244, 249)"
    assert page.evaluate("document.body.scrollWidth") == 768

    page.locator("article a", has_text="util.py").click()
    workspace.wait_for("#file-note", "Read-only: rlcourse/classic/util.py")
    assert page.is_hidden("article")
    workspace.write("spoilt")
    assert "class Counter" in workspace.text()
