"""A TA's jobs, in a real browser, on a class of 400."""

import shutil
import signal
import sys
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support import invented
from support.browser import browser, page  # noqa: F401
from support.classes import read_csv, read_grades
from support.courses import RUBRIC, solution_text
from support.invented import MARKUP, make_class
from support.reviewing import start_review

from autograder.commands.batch import main

pytestmark = pytest.mark.slow

SECRET = "a private reason"
LOADS_AS_SCRIPT = """(src) => new Promise((answer) => {
  const hooks = { onload: () => answer(true), onerror: () => answer(false) };
  document.head.append(Object.assign(document.createElement("script"), { src, ...hooks }));
})"""


@pytest.fixture(scope="module")
def graded(sums, code, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    noisy = solution_text(sums, spread=f"print({MARKUP!r})\nraise ValueError({MARKUP!r})")
    wrong = [{"sums.py": code.six}, {"sums.py": noisy}]
    arguments = make_class(folder, 400, sums.manifest, {"sums.py": code.ten}, wrong)
    assert main([*arguments, "--out", str(folder / "out"), "--unconfined"], sums.course) == 0
    return folder / "out"


class Desk:
    """One tab of the review page."""

    def __init__(self, tab, process, out):
        self.tab, self.process, self.out = tab, process, out
        tab.on("dialog", lambda dialog: pytest.fail("a student's script ran"))
        tab.goto(process.url)
        self.rest()

    def rest(self):
        self.tab.wait_for_selector("body[aria-busy=false]")
        assert self.tab.locator("img, main script").count() == 0

    def click(self, name, role="button"):
        self.tab.get_by_role(role, name=name).first.click()
        self.rest()

    def confirm(self):
        """Save what the preview shows, and return its text."""
        text = self.text("#confirm")
        self.tab.locator("#confirm").get_by_role("button", name="Save").click()
        self.rest()
        return text

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
        self.rest()

    def fill(self, form, **fields):
        for name, value in fields.items():
            self.tab.locator(f"{form} [name$={name}]").first.fill(str(value))

    def search(self, text):
        self.tab.get_by_label("Search").fill(text)
        return self.tab.locator("#list .name").all_inner_texts()

    def open(self, text):
        self.click("Students", "link")
        self.search(str(text))
        self.press("Enter")

    def text(self, selector="main"):
        return self.tab.inner_text(selector)

    def totals(self):
        """Wait for the files to follow, and return the import's grades by id."""
        self.tab.get_by_text("Files are up to date").wait_for()
        return {int(r[1]): float(r[-1]) for r in read_csv(self.out / "gradebook-import.csv")[2:]}


@pytest.fixture
def desk(sums, graded, out, page):  # noqa: F811
    shutil.copytree(graded, out)
    with start_review(sums.course.root, out, "--as", "Kim") as process:
        yield Desk(page, process, out)


def test_answering_a_regrade_request(desk, code):
    desk.click("Students", "link")
    for typed in ("Gita Chen", "chen,gita", "chengita", "GCHEN4X1", "00101", "git ch"):
        assert desk.search(typed)[0] == "Chen, Gita"
    assert desk.search("hanna sorensen") == ["Sørensen, Hanna"]
    desk.search("")
    desk.tab.get_by_label("Filter").select_option("Lost points in|q1 The mean")
    assert "Madeup, Eli" in desk.search("")
    assert "Chen, Gita" not in desk.search("")
    desk.tab.get_by_label("Filter").select_option("")
    desk.tab.get_by_label("Order").select_option("Highest grade first")
    assert desk.text("#list .number") == "10 + ?"

    desk.open(invented.BROKEN)
    assert desk.tab.locator(".loss").count() == 1
    assert desk.text(".cost") == "\N{MINUS SIGN}10"
    assert desk.text(".source .failed") == f"if {MARKUP!r}"

    desk.open("gita chen")
    desk.click("report.md", "tab")
    assert desk.text("article strong") == "Bold"
    assert MARKUP in desk.text("article")
    assert desk.tab.locator("article a").count() == 0
    with desk.tab.expect_download() as download:
        desk.click("Download", "link")
    with zipfile.ZipFile(download.value.path()) as files:
        assert files.namelist() == ["sums.py", "report.md"]
        assert files.read("sums.py").decode() == code.six

    desk.fill(".scores", q2=2.5, q3=5, extra=1)
    desk.click("Save")
    assert "needs a `reason`" in desk.text(".scores .error")
    desk.fill(".scores", reason=SECRET, note=f"You are right. {MARKUP}")
    desk.click("Save")
    assert desk.text(".grade") == "14.5/15"
    assert desk.totals() == {invented.GITA: 14.5}
    told = [path.read_bytes() for path in desk.out.glob("[fr]*/*")]
    with zipfile.ZipFile(desk.out / "canvas-feedback.zip") as archive:
        told += map(archive.read, archive.namelist())
    assert not any(SECRET.encode() in text for text in told)
    desk.tab.goto((desk.out / "feedback" / "Chen_Gita_101.html").as_uri())
    assert f"You are right. {MARKUP}" in desk.text("body")


def test_needs_attention_is_worked_down_to_zero(desk):
    desk.open(invented.COPIES)
    assert "+    return numbers[-1] - numbers[0]" in desk.text(".source .added")
    desk.tab.get_by_label("scores 6/10").check()
    desk.click("Use this one")
    desk.open(invented.PARTNER)
    desk.click("Confirm Example, Ada")
    desk.open(invented.LATE)
    desk.fill(".flag", reason=SECRET)
    desk.click("Excuse")
    desk.open(invented.STRANGER)
    desk.fill(".flag", text="Jo Nobody")
    desk.click("Give it to them")
    assert "Nobody, Jo" in desk.confirm()
    desk.open(invented.MARKED_UP)
    assert MARKUP in desk.text("h1")
    desk.click("No partner")

    desk.click("Needs attention", "link")
    desk.tab.get_by_label("Filter").select_option("Flag|Lateness")
    desk.click("Decide for all")
    desk.fill("dialog", days_late=2, reason="From the LMS")
    desk.click("Save for all")
    desk.confirm()
    desk.click("Needs attention", "link")
    desk.tab.get_by_label("Filter").select_option("Flag|The result")
    flagged = desk.tab.locator("#list a").count()
    desk.tab.click("#list a")
    desk.rest()
    desk.press("a")
    assert desk.tab.locator("#list a").count() == flagged - 1
    desk.click("Undo")
    assert desk.tab.locator("#list a").count() == flagged
    desk.click("Needs attention", "link")
    first = desk.text("h1")
    desk.press("a")
    assert desk.text("h1") != first  # although that one still waits for a mark
    desk.click("Decide for all")
    desk.click("Accept their flags")
    assert "No grade changes" in desk.confirm()

    assert desk.text("#flagged") == "400"  # nobody has a grade until q3 is marked
    marks = [f'[[mark]]\nstudent = {number}\nquestion = "q3"\n' for number in range(101, 501)]
    (desk.out / "overrides.toml").write_text("".join(marks))
    desk.tab.wait_for_function("() => document.querySelector('#flagged').textContent < 50")
    desk.click("Needs attention", "link")
    desk.click("Canvas's late policy is off")
    desk.confirm()
    assert desk.text("h1") == "Nothing needs attention"

    desk.totals()
    grades = read_grades(desk.out)
    assert not any(row["attention"] or row["held"] == "yes" for row in grades.values())
    chosen = (invented.COPIES, invented.PARTNER, invented.ABSENT)
    assert [grades[str(number)]["q2"] for number in chosen] == ["0", "4", "0"]
    assert grades[str(invented.LATE)]["late"] == "no"
    assert {row["days_late"] for row in grades.values()} == {"", "2"}


def test_one_decision_for_all_who_made_a_mistake(desk):
    desk.click("Mistakes", "link")
    assert f"ValueError: {MARKUP}" in desk.text(".groups")
    desk.click("need not be sorted", "link")
    count = int(desk.text(".groups [aria-current] .count"))
    desk.fill(".card", points=3, reason=SECRET, note="The handout was unclear.")
    desk.click(f"Save for all {count}")
    assert f"{count} grades change" in desk.confirm()
    desk.click("Go through their work", "link")
    assert desk.text("#for-all") == f"Decide for all {count}…"
    desk.totals()
    assert sum(row["q2"] == "3" for row in read_grades(desk.out).values()) == count > 50


def test_marking_by_keyboard(desk):
    desk.click("Mark q3", "link")
    assert desk.text("[data-question] .count") == "398"  # the pair counts once
    name = desk.text("h1")
    desk.tab.get_by_label("Hide names").check()
    desk.rest()
    assert name not in desk.tab.inner_html("main")
    desk.press("1", "2", "Enter", "0", "Enter", "1", "3", "n")  # faster than the server answers
    desk.tab.keyboard.type("See 2 and 3")
    desk.press("Enter", "ArrowLeft")
    assert (desk.text("h1"), desk.text(".grade")) == ("Answer 2", "0/5")
    desk.press("ArrowRight")
    assert (desk.text(".grade"), desk.tab.input_value("[name=note]")) == ("2/5", "See 2 and 3")
    desk.tab.get_by_text("Edit the rubric").click()
    desk.fill(".item", points=2)
    desk.click("Save")
    assert "Grades that fall: 2" in desk.confirm()
    assert desk.text(".grade") == "1/5"

    assert len(desk.totals()) == 3
    assert sorted(row["q3"] for row in read_grades(desk.out).values())[-4:] == ["", "0", "1", "4"]


def test_a_pair_is_marked_once_and_a_pdf_is_shown(desk):
    desk.open(invented.SILENT)
    desk.tab.click(".scores a")
    desk.rest()
    assert desk.text("h1") == "Notreal, Fay and Pretend, Gus"
    desk.tab.get_by_text(RUBRIC["example"]).first.click()
    desk.rest()
    assert desk.totals() == {invented.PAIR: 12, invented.SILENT: 12}
    with desk.tab.expect_response("**/pdf?*") as pdf:
        desk.open(invented.PDF)
        desk.click("report.pdf", "tab")
    assert (pdf.value.status, pdf.value.headers["content-type"]) == (200, "application/pdf")
    # The policy allows scripts from the page's own address, and students' files come from there.
    assert not desk.tab.evaluate(LOADS_AS_SCRIPT, pdf.value.url.replace("/pdf?", "/document?"))


def test_two_tabs_show_their_conflict_and_a_killed_program_loses_nothing(desk, sums):
    other = Desk(desk.tab.context.new_page(), desk.process, desk.out)
    for each, total in ((desk, 9), (other, 11)):
        each.open(invented.GITA)
        each.fill(".scores", total=total, reason=f"Says {total}")
    for each in (desk, other):
        each.click("Save")
    assert "disagree" in other.text(".flag")
    desk.tab.get_by_text("Says 11").first.wait_for()  # the first tab learns of it by itself
    desk.click("Keep this one")
    assert "Says 11" in desk.confirm()
    desk.process.kill()
    desk.tab.get_by_text("The program has stopped").wait_for()
    with start_review(sums.course.root, desk.out) as process:
        assert Desk(desk.tab, process, desk.out).totals() == {invented.GITA: 9}


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_only_its_own_page_is_served_and_ctrl_c_finishes_the_files(sums, graded, out):
    shutil.copytree(graded, out)
    body = '{"action": "grade", "version": 1, "students": ["Chen_Gita_101"], "reason": "x",'
    body += '"numbers": {"total": 1}}'
    with start_review(sums.course.root, out) as process:
        address = urlsplit(process.url)

        def status(path, body=None, **headers):
            connection = HTTPConnection(address.netloc)
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse().status

        state = f"{address.path}state"
        assert address.hostname == "127.0.0.1"
        assert status("/state") == status(state, Host="course.example") == 403
        assert status(state, body, Origin="http://course.example") == 403
        assert status(state, "{") == status(f"{address.path}pdf?key=../run.json") == 400
        script = f"{address.path}review/scripts/main.js"
        assert (status(script), status(script, Host="course.example")) == (200, 403)
        assert status(f"{address.path}review/scripts/../server.py") == 404
        assert not (out / "decisions").exists()
        assert status(state, body) == 200
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert read_grades(out)["101"]["total"] == "1"


def test_the_static_report_has_search_code_and_points(graded, page):  # noqa: F811
    page.goto((graded / "report.html").as_uri())
    page.get_by_label("Search").fill("Eli Madeup")
    assert page.locator(".student").count() == 1
    assert page.locator(".cost").all_inner_texts() == ["\N{MINUS SIGN}10"]
    page.get_by_role("link", name="sums.py, line").click()
    assert f"if {MARKUP!r}" in page.inner_text(".code")
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="Fictional, Dev").click()  # whom the search had hidden
    page.locator("#Fictional_Dev_102").wait_for()
