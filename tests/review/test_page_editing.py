"""The review page in a real browser: stray presses, drafts, confirmations, phones and PDFs."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from support import invented
from support.browser import browser, page  # noqa: F401
from support.invented import make_class
from support.reviewing import start_review

from autograder.commands.batch import main

pytestmark = pytest.mark.slow

STATE = "**/state?*"
ACCEPT = "main button[data-key=a]"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def graded(sums, code, tmp_path_factory):
    """A class of 30, several of whom have a flag that the key `a` accepts."""
    folder = tmp_path_factory.mktemp("class")
    wrong = [{"sums.py": code.six}, {"sums.py": f"{code.ten}\nif\n"}]
    arguments = make_class(folder, 30, sums.manifest, {"sums.py": code.ten}, wrong)
    assert main([*arguments, "--out", str(folder / "out"), "--unconfined"], sums.course) == 0
    return folder / "out"


class Desk:
    """The page, with a network that can hold a save back or answer it with a preview."""

    def __init__(self, tab, url):
        self.tab = tab
        self.posts = []
        self.previews = []  # the answers to the next posts
        self.held = None
        tab.route(STATE, self._route)
        tab.goto(url)
        self.rest()

    def _route(self, route):
        if route.request.method == "POST":
            self.posts.append(route.request.post_data_json)
            if self.held is not None:
                return self.held.append(route)
        return self._answer(route)

    def _answer(self, route):
        if route.request.method != "POST":
            return route.continue_()
        if self.previews:
            return route.fulfill(json={"preview": self.previews.pop(0)})
        body = route.request.post_data_json
        body.pop("confirmed", None)  # the server did not make this token
        return route.continue_(post_data=body)

    def hold(self):
        self.held = []

    def release(self):
        while not self.held:
            self.tab.wait_for_timeout(20)
        held, self.held = self.held, None
        for route in held:
            self._answer(route)
        self.rest()

    def rest(self):
        self.tab.wait_for_selector("body[aria-busy=false]")

    def look(self):
        """Wait as long as someone who reads the page would."""
        self.rest()
        self.tab.wait_for_selector("button[aria-disabled] >> nth=0", state="detached")

    def click(self, selector):
        self.tab.locator(selector).first.click()
        self.rest()

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def open(self, student):
        self.click("[data-tab=students]")
        self.tab.get_by_label("Search").fill(str(student))
        self.press("Enter")
        self.rest()

    def open_acceptable(self):
        self.tab.get_by_label("Filter").select_option("Flag|The result")
        assert self.tab.locator("#list a").count() >= 3
        self.click("#list a")

    def reload(self):
        self.tab.reload()
        self.rest()

    def change_list(self, change):
        """Reload, with `change` applied to the students whom the server lists."""

        def answer(route):
            state = route.fetch().json()
            change(state["students"])
            route.fulfill(json=state)

        self.tab.route("**/state?since=0", answer)
        self.reload()

    def change_view(self, old, new):
        """Let the server's view of a student have other HTML."""

        def answer(route):
            view = route.fetch().json()
            assert old in view["html"]
            route.fulfill(json=view | {"html": view["html"].replace(old, new, 1)})

        self.tab.route("**/student?*", answer)

    def middle(self, selector):
        box = self.tab.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def text(self, selector):
        return self.tab.inner_text(selector)

    def value(self, selector):
        return self.tab.input_value(selector)

    @property
    def heading(self):
        return self.text("main h1")

    @property
    def is_asking(self):
        return self.tab.is_visible("#confirm")


@pytest.fixture
def desk(sums, graded, out, page):  # noqa: F811
    shutil.copytree(graded, out)
    page.set_default_timeout(20_000)
    with start_review(sums.course.root, out, "--as", "Kim") as process:
        yield Desk(page, process.url)
        page.unroute_all(behavior="ignoreErrors")


def preview(token, rows=1, falls=False):
    head = "<tr><th>Student</th><th>Now</th><th>After</th><th>What is replaced</th></tr>"
    row = "<tr class='{}'><td>Placeholder, Chloé</td><td>10</td><td>7</td><td>Final grade 10</td>"
    body = row.format("") * (rows - 1) + row.format("falls" if falls else "")
    table = f"<table class='changes'>{head}{body}</table>"
    return {"token": token, "html": f"<h2>Preview {token}</h2><p>Grades change.</p>{table}"}


# One press is one decision


def test_a_double_click_accepts_one_student(desk):
    desk.open_acceptable()
    first, mouse = desk.heading, desk.tab.mouse
    mouse.click(*desk.middle(ACCEPT))
    desk.look()  # the system decides how slow a double click may be
    mouse.move(*desk.middle(ACCEPT))
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    desk.rest()
    assert (len(desk.posts), desk.heading != first) == (1, True)
    desk.click(ACCEPT)
    assert len({post["students"][0] for post in desk.posts}) == 2


@pytest.mark.parametrize(
    "press",
    [
        "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', bubbles: true}))",
        f"document.querySelector('{ACCEPT}').click()",
    ],
    ids=["key", "tap"],
)
def test_a_second_press_just_after_the_next_student_came_does_nothing(desk, press):
    desk.open_acceptable()
    # The page itself presses again, so a slow machine cannot make the gap long.
    desk.tab.evaluate(f"""async () => {{
      {press};
      while (document.body.ariaBusy === "true") await new Promise((go) => setTimeout(go));
      {press};
    }}""")
    desk.rest()
    assert len(desk.posts) == 1


def test_a_held_key_accepts_one_student(desk):
    desk.open_acceptable()
    for _ in range(3):
        desk.tab.keyboard.down("a")
        desk.look()
    desk.tab.keyboard.up("a")
    assert len(desk.posts) == 1
    desk.press("a")
    desk.rest()
    assert len(desk.posts) == 2


def test_keys_that_wait_for_a_slow_save_accept_nobody_else(desk):
    desk.open_acceptable()
    desk.hold()
    desk.press("a", "a", "j", "a")
    desk.release()
    assert len(desk.posts) == 1


def test_extra_credit_and_a_tick_are_sent_once(desk):
    desk.open(invented.GITA)
    desk.tab.fill(".scores [name='numbers.extra']", "1")
    desk.tab.fill(".scores [name=reason]", "A bonus")
    desk.hold()
    desk.press("Enter", "Enter")
    desk.release()
    assert len(desk.posts) == 1
    desk.click("[data-tab=mark]")
    for _ in range(2):
        desk.tab.keyboard.down("1")
        desk.rest()
    desk.tab.locator(".tick").nth(1).dblclick()
    desk.rest()
    assert [len(post["items"]) for post in desk.posts[1:]] == [1, 2]


# Drafts


def test_saving_one_rubric_row_keeps_what_was_typed_in_another(desk):
    desk.click("[data-tab=mark]")
    desk.click("#rubric summary")
    first, second = ".item textarea >> nth=0", ".item textarea >> nth=1"
    desk.tab.fill(first, "The first text")
    desk.tab.fill(second, "The second text")
    desk.click(".item button")
    assert "The first text" in desk.text("[data-saves]")
    assert "The second text" not in desk.text("[data-saves]")
    assert desk.value(second) == "The second text"
    assert desk.tab.locator(".unsaved").count() == 1
    desk.click("text=Next →")
    assert desk.value(second) == "The second text"
    desk.click(".item button >> nth=1")
    assert "The second text" in desk.text("[data-saves]")
    assert desk.tab.locator(".unsaved").count() == 0
    desk.tab.fill(first, "A second thought")
    desk.reload()
    desk.click("text=Discard")
    assert desk.value(first) == "The first text"
    desk.reload()
    assert desk.value(first) == "The first text"


def test_a_draft_lasts_until_it_is_saved_and_belongs_to_one_student(desk):
    note, score = ".scores [name=note]", "[name='scores.q2']"
    desk.open(invented.GITA)
    desk.tab.fill(score, "2")
    desk.tab.fill(note, "Look at line 3.")
    desk.click(".scores a")
    desk.tab.go_back()
    desk.tab.wait_for_selector(note)
    assert desk.value(note) == "Look at line 3."
    desk.open(invented.BROKEN)
    assert (desk.value(note), desk.value(score)) == ("", "")
    desk.open(invented.GITA)
    desk.reload()
    assert (desk.value(note), desk.value(score)) == ("Look at line 3.", "2")
    desk.click(".scores button")  # it is refused, for it has no reason
    desk.reload()
    desk.tab.fill(".scores [name=reason]", "A regrade")
    desk.click(".scores button")
    assert "Look at line 3." in desk.text(".told")
    assert desk.value(note) == ""
    desk.reload()
    assert (desk.value(note), desk.value(score)) == ("", "")


def test_the_note_of_a_mark_lasts_through_a_reload_and_enter_saves_it(desk):
    desk.click("[data-tab=mark]")
    desk.press("1")
    desk.rest()
    desk.tab.fill("[name=note]", "Half a")
    desk.reload()
    assert desk.value("[name=note]") == "Half a"
    desk.press("n", "Enter")
    desk.rest()
    assert desk.posts[-1]["note"] == "Half a"


def test_a_note_that_is_typed_behind_a_slow_save_arrives_whole(desk):
    desk.click("[data-tab=mark]")
    desk.hold()
    desk.press("1", "Enter", "2", "n")
    desk.tab.keyboard.type("See 1 and 2x")
    desk.press("Backspace", "Enter", "Enter", "1", "a", "-", "0", ".")
    desk.release()
    desk.press("5", "Enter")
    desk.rest()
    assert [post.get("note") for post in desk.posts] == [None, None, "See 1 and 2", None, None]
    assert desk.posts[1]["subject"] == desk.posts[2]["subject"] != desk.posts[3]["subject"]
    assert desk.posts[-1]["numbers"] == {"points": -0.5}


def test_typing_goes_on_while_a_save_comes_back(desk):
    desk.open_acceptable()
    student = desk.heading
    desk.hold()
    desk.tab.click(ACCEPT)
    desk.tab.click("[name='scores.q2']")
    desk.tab.keyboard.type("1.")
    desk.release()
    desk.tab.keyboard.type("5")
    assert (desk.heading, desk.value("[name='scores.q2']")) == (student, "1.5")
    assert desk.tab.locator(ACCEPT).count() == 0


def test_a_queued_save_sends_what_the_form_said_when_it_was_pressed(desk):
    desk.click("[data-tab=mark]")
    desk.click("#rubric summary")
    desk.hold()
    for row in (0, 1):
        desk.tab.fill(f".item textarea >> nth={row}", f"Text {row}")
        desk.tab.click(f".item button >> nth={row}")
    desk.tab.fill(".item textarea >> nth=1", "Text 1, and more")
    desk.release()
    assert [post["text"] for post in desk.posts] == ["Text 0", "Text 1"]
    assert desk.value(".item textarea >> nth=1") == "Text 1, and more"


def test_decide_for_all_keeps_a_draft_for_each_list(desk):
    reason = "#decide [name=reason]"
    desk.click("#for-all")
    desk.tab.fill(reason, "For the flagged")
    desk.press("Escape")
    desk.click("[data-tab=students]")
    desk.click("#for-all")
    assert desk.value(reason) == ""
    desk.press("Escape")
    desk.click("[data-tab=attention]")
    desk.click("#for-all")
    assert desk.value(reason) == "For the flagged"


# The confirmation


def test_save_posts_the_same_body_with_each_token(desk):
    desk.open_acceptable()
    student = desk.heading
    desk.previews = [preview("one"), preview("two", rows=500, falls=True)]
    desk.click(ACCEPT)
    assert (desk.text("#confirm h2"), desk.text(":focus")) == ("Preview one", "Save")
    desk.look()
    desk.press("Enter")
    desk.rest()
    assert (desk.text("#confirm h2"), desk.text(":focus")) == ("Preview two", "Cancel")
    assert desk.middle("#confirm button")[1] < desk.tab.viewport_size["height"]
    desk.click("#confirm button:text('Save')")
    body = desk.posts[0]
    assert desk.posts == [body, body | {"confirmed": "one"}, body | {"confirmed": "two"}]
    assert (desk.is_asking, desk.heading != student) == (False, True)


@pytest.mark.parametrize("way", ["Escape", "Cancel"])
def test_cancel_saves_nothing_keeps_the_text_and_stays(desk, out, way):
    desk.open_acceptable()
    student = desk.heading
    desk.click(".flag summary")
    desk.tab.fill(".flag [name=note]", "A note")
    desk.previews = [preview("one")]
    desk.hold()
    desk.tab.click(ACCEPT)
    desk.press("j")
    desk.release()
    if way == "Escape":
        desk.press("Escape")
    else:
        desk.click("#confirm button:text('Cancel')")
    desk.tab.wait_for_selector("#confirm", state="hidden")
    desk.rest()
    assert (len(desk.posts), desk.heading) == (1, student)
    assert desk.value(".flag [name=note]") == "A note"
    assert not list(out.glob("decisions/*.toml"))
    desk.click(ACCEPT)
    assert desk.heading != student


def test_the_press_that_opened_the_confirmation_does_not_answer_it(desk):
    desk.open_acceptable()
    desk.previews = [preview("one")]
    desk.tab.focus(ACCEPT)
    for _ in range(3):
        desk.tab.keyboard.down("Enter")
        desk.look()
    desk.tab.keyboard.up("Enter")
    desk.tab.mouse.move(*desk.middle("#confirm button"))
    desk.tab.mouse.down(click_count=2)
    desk.tab.mouse.up(click_count=2)
    desk.rest()
    assert (desk.is_asking, len(desk.posts)) == (True, 1)


def test_queued_saves_wait_behind_the_confirmation(desk):
    desk.click("[data-tab=mark]")
    desk.click("#rubric summary")
    desk.previews = [preview("one")]
    desk.hold()
    for row in (0, 1):
        desk.tab.fill(f".item textarea >> nth={row}", f"Text {row}")
        desk.tab.click(f".item button >> nth={row}")
    desk.release()
    desk.look()
    assert len(desk.posts) == 1
    desk.click("#confirm button:text('Cancel')")
    assert [post["text"] for post in desk.posts] == ["Text 0", "Text 1"]
    assert desk.value(".item textarea >> nth=0") == "Text 0"


def test_a_cancelled_tick_goes_and_so_do_the_keys_for_the_next_answer(desk):
    desk.click("[data-tab=mark]")
    answer = desk.heading
    desk.previews = [preview("one")]
    desk.hold()
    desk.press("1", "Enter", "2", "n")
    desk.tab.keyboard.type("For the next")
    desk.release()
    desk.click("#confirm button:text('Cancel')")
    assert (len(desk.posts), desk.heading, desk.value("[name=note]")) == (1, answer, "")
    assert desk.tab.locator(".tick :checked").count() == 0
    assert "For the next" in desk.text(".unplaced")


# What the forms and the list take from the server


def test_grades_that_fell_can_be_decided_for_all(desk):
    actions = {"keep_higher": "Keep the higher grades", "confirm_lower": "Confirm the lower grades"}
    fell = "Flag|A grade that fell"

    def let_two_fall(students):
        for student in students:
            student["tags"] = [tag for tag in student["tags"] if tag != fell]
        for student in students[:2]:
            student["tags"].append(fell)

    desk.click("#for-all")
    assert desk.tab.get_by_label("Add extra credit").last.is_visible()
    assert not any(label in desk.text("#decide") for label in actions.values())
    desk.change_list(let_two_fall)
    desk.tab.get_by_label("Filter").select_option(fell)
    keys = [link.get_attribute("data-student") for link in desk.tab.locator("#list a").all()]
    desk.click("#for-all")
    for action, label in actions.items():
        desk.previews = [preview(action)]
        desk.click(f"#decide button:text('{label}')")
        desk.click("#confirm button:text('Cancel')")
        post = desk.posts[-1]
        assert (post["action"], post["students"], post["choice"]) == (action, keys, fell[5:])


def test_radio_buttons_and_checkboxes_are_posted_and_kept(desk):
    form = '<form class="scores">'
    fields = """
      <input type="radio" name="pair" value="yes" checked>
      <input type="radio" name="pair" value="no">
      <input type="checkbox" name="lone" value="yes"><input type="checkbox" name="off" value="yes">
      <input type="checkbox" name="many" value="a"><input type="checkbox" name="many" value="b">"""
    desk.change_view(form, form + fields)
    desk.open(invented.GITA)
    desk.tab.focus("[name=pair]")
    desk.press("ArrowRight")
    desk.tab.check("[name=lone]")
    desk.tab.check("[name=many][value=b]")
    desk.reload()
    desk.previews = [preview("one")]
    desk.click(".scores button")
    sent = [desk.posts[0].get(name) for name in ("pair", "lone", "off", "many")]
    assert sent == ["no", "yes", None, ["b"]]


def test_a_download_link_leaves_the_page_as_it_is(desk):
    desk.change_view(" download", ' data-key="d" download')
    desk.open(invented.GITA)
    address = desk.tab.url
    for use in (lambda: desk.click("a[data-key=d]"), lambda: desk.press("d")):
        with desk.tab.expect_download() as download:
            use()
        assert download.value.path().stat().st_size > 0
        assert (desk.tab.url, desk.heading) == (address, "Chen, Gita")


def test_needs_attention_is_ordered_by_urgency(desk):
    flagged = []

    def reverse(students):
        for place, student in enumerate(students):
            student["urgency"] = -place
        flagged.extend(each["name"] for each in students if each["flags"])

    desk.change_list(reverse)
    assert desk.tab.locator("#list .name").all_inner_texts() == flagged[::-1]


# Phones and PDFs


def test_every_screen_fits_a_phone(desk):
    def off_screen():
        return desk.tab.evaluate("""() => {
          const parts = "a, aside, .pane, .answer, .files, dialog, input, select, button";
          return [...document.querySelectorAll(parts)].filter((part) => {
            const { left, right, width } = part.getBoundingClientRect();
            const isSqueezed = part.matches(".pane, .answer, .files") && width < 340;
            return part.checkVisibility() && (left < 0 || right > 360 || isSqueezed);
          }).map((part) => part.outerHTML.slice(0, 80));
        }""")

    desk.tab.set_viewport_size(PHONE)
    for tab in ("attention", "students", "mistakes", "mark"):
        desk.click(f"[data-tab={tab}]")
        assert off_screen() == []
        assert desk.tab.evaluate("scrollY") == 0
    desk.open(invented.BROKEN)  # its file opens at the line that fails
    assert desk.tab.evaluate("scrollY") == 0
    desk.click("a.place")
    assert 0 < desk.middle(".source .failed")[1] < PHONE["height"]
    desk.click("[data-tab=mark]")
    desk.click(".tick")
    assert desk.text(".grade") != "Not marked"
    desk.click("[data-tab=attention]")
    desk.click("#for-all")
    desk.previews = [preview("one", rows=300)]
    desk.click("#decide [value=accept]")
    assert desk.is_asking
    assert off_screen() == []
    assert desk.middle("#confirm button")[1] < PHONE["height"]


def lines_of_text(frame):
    """Count the dark stripes on white paper."""
    grey = np.asarray(Image.open(io.BytesIO(frame.screenshot())).convert("L"))
    left = grey[:, grey.shape[1] // 10 : grey.shape[1] // 2]
    has_ink = ((left < 160).sum(axis=1) > 10) & ((left > 250).mean(axis=1) > 0.2)
    return int((has_ink[1:] & ~has_ink[:-1]).sum())


@pytest.mark.parametrize("screen", ["student", "mark"])
def test_a_pdf_is_drawn(desk, screen):
    desk.open(invented.PDF)
    desk.click("[role=tab]:text('report.pdf')" if screen == "student" else ".scores a")
    for _ in range(100):  # the viewer does not say when it is done
        if (lines := lines_of_text(desk.tab.locator("iframe"))) >= 7:
            break
        desk.tab.wait_for_timeout(200)
    assert lines >= 7  # the write-up has seven lines, and the viewer's error message fewer


def test_a_browser_without_a_pdf_viewer_offers_the_file(desk):
    desk.tab.evaluate("Object.defineProperty(navigator, 'pdfViewerEnabled', {value: false}) && 0")
    desk.open(invented.PDF)
    desk.click(".scores a")
    with desk.tab.expect_download() as download:
        desk.click(".answer a:text('Download it')")
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_waiving_a_bad_check_and_taking_that_back(desk):
    tab, waive, save = desk.tab, "button[value=waive]", "#confirm button"
    tab.unroute(STATE)  # these previews are the server's own
    desk.click("[data-tab=checks]")
    assert tab.inner_text("main h1") == "The spread is right whatever the order of the numbers."
    desk.click(waive)
    assert "needs a `reason`" in tab.inner_text("main .error")
    tab.fill("main [name=reason]", "A bad check")
    tab.fill("main [name=note]", invented.MARKUP)
    desk.click(waive)
    assert "\t6 so far\t10 so far" in tab.inner_text("#confirm")
    desk.click(save)
    assert tab.inner_text(".groups [aria-current] .badge") == "waived"
    assert invented.MARKUP in tab.inner_text(".decision")

    desk.open(invented.GITA)
    assert "q2 4/4" in tab.inner_text(".scores")
    desk.click("main a:text-is('spread_of_any_list')")
    desk.click("button[value=remove]")
    assert "\t10 so far\t6 so far" in tab.inner_text("#confirm")
    desk.click(save)
    assert tab.locator(".groups .badge").count() == 0
