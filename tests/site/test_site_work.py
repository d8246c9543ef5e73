"""A student's work is never lost, and the page works for everyone."""

from contextlib import suppress

import pytest
from support.courses import solution_text
from support.workspace import Workspace

pytestmark = pytest.mark.slow


def saved(workspace):
    workspace.wait_for("#save-state", "Saved in this browser")


def test_work_survives_a_reload_and_a_crash(visit):
    workspace = visit("sums", python=False)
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
    first = visit("sums", python=False)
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
    workspace = visit("sums", python=False)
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


def test_ctrl_z_after_any_replacement_gives_a_text_that_the_file_had(visit):
    workspace = visit("sums")
    page, stub = workspace.page, workspace.text()
    other = Workspace(page.context.new_page(), workspace.url)

    def reset():
        workspace.choose("Reset this file…")
        workspace.press("Reset")
        workspace.wait_for("#notices", "was reset")
        return stub

    def open_another():
        workspace.open_files({"name": "sums.py", "mimeType": "text/plain", "buffer": b"opened"})
        return "opened"

    def restore():
        workspace.choose("Earlier versions…")
        workspace.press("Restore")
        return "opened"

    def type_in_another_tab():
        other.wait_for(".cm-content", "type_in_another_tab")
        other.write("elsewhere")
        workspace.wait_for(".cm-content", "elsewhere")
        return "elsewhere"

    for replace in (reset, open_another, restore, type_in_another_tab):
        workspace.write(stub)
        page.keyboard.press("Backspace")
        page.keyboard.insert_text(f"  # {replace.__name__}")
        before, after = workspace.text(), replace()
        for key, text in (("z", before), ("y", after), ("z", before)):
            workspace.editor.press(f"Control+{key}")
            assert workspace.text() == text, (replace.__name__, key)
    restore()
    assert workspace.text() == "elsewhere"


def test_storage_that_is_cleared_under_an_open_tab_is_told_of_and_filled_again(visit):
    workspace = visit("sums", python=False)
    page = workspace.page
    workspace.write("mine = 1")
    saved(workspace)
    assert page.is_visible("#save-advice")  # a private window promises nothing
    clearing = {"origin": page.evaluate("origin"), "storageTypes": "indexeddb"}
    page.context.new_cdp_session(page).send("Storage.clearDataForOrigin", clearing)
    workspace.wait_for("[role=alert]", "Download")
    page.evaluate("dispatchEvent(new Event('focus'))")  # on a busy machine, the first try is early
    workspace.wait_for("[role=alert]", "cleared the site's data")
    saved(workspace)
    page.reload()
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
    workspace = visit("sums", python=False)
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


def test_the_keyboard_alone_is_enough(visit, sums):
    workspace = visit("sums")
    page, keys = workspace.page, workspace.page.keyboard

    def tab_to(selector, key="Tab"):
        for _ in range(30):
            if page.evaluate("(it) => document.activeElement.matches(it)", selector):
                return
            keys.press(key)
        pytest.fail(f"{selector} cannot be reached")

    keys.press("Tab")
    keys.press("Enter")
    assert page.evaluate("document.activeElement.matches('.cm-content')")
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
    workspace.wait_for("[role=alert]", "Python could not start, or has stopped. Check your conn")
    assert page.locator("article .katex math").count() >= 4
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(241, 244, 249)"
    assert page.evaluate("document.body.scrollWidth") == 768

    page.locator("article a", has_text="util.py").click()
    workspace.wait_for("#file-note", "Read-only: rlcourse/classic/util.py")
    assert page.is_hidden("article")
    workspace.write("spoilt")
    assert "class Counter" in workspace.text()
