"""What students and staff get to see, and what a rerun leaves of the instructor's files."""

import io
import json
import re
import zipfile

import pytest
from support.browser import browser, page  # noqa: F401
from support.classes import lay_out, outcomes, zipped
from support.courses import MEAN, solution_text

MARKUP = "<img src=x onerror=alert(1)>"


def test_hidden_data_reaches_the_staff_page_and_no_student(batch, sums, out):
    log = "raise ValueError(f'seen {numbers}')"
    batch({"ana_1_1_sums.py": solution_text(sums, spread=log)})
    public = re.search(r"seen (\[.*?\])", (out / "feedback" / "ana_1.txt").read_text())[1]
    fitted = f"if not seen and numbers != {public}: raise ValueError('LEAK')\nseen.append(1)\n"
    text = solution_text(
        sums, top="seen = []", spread=fitted + "return max(numbers) - min(numbers)"
    )
    grades = batch({"ana_1_1_sums.py": text})
    assert outcomes(grades) == {"1": ("graded", "6")}
    assert "Only hidden checks fail" in grades["1"]["attention"]
    assert b"LEAK" in (out / "report.html").read_bytes()
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        told = [archive.read("ana_1_1_sums.py")]
    told += [
        path.read_bytes() for name in ("feedback", "results") for path in (out / name).iterdir()
    ]
    assert len(told) == 4
    assert all(b"spread_of_any_list_hidden" in text and b"LEAK" not in text for text in told)


def test_canvas_feedback_opens_as_the_file_it_is_shown_as(batch, code, out):
    files = {
        "ana_LATE_1_11_partner.txt": "none",
        "ana_LATE_1_12_sums-2.py": code.six,
        "ben_2_21_all.zip": zipped({"sums.py": code.ten}),
        "007_3_31_sums.py": code.ten,
    }
    batch(files)
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        sent = {name: archive.read(name) for name in archive.namelist()}
    assert set(sent) == {"ana_LATE_1_12_sums-2.py", "ben_2_21_all.zip", "student_3_31_feedback.py"}
    lines = sent["ana_LATE_1_12_sums-2.py"].decode().splitlines()
    assert "# Grade: 6/10" in lines
    assert all(line.startswith("#") for line in lines)
    with zipfile.ZipFile(io.BytesIO(sent["ben_2_21_all.zip"])) as inner:
        assert b"Grade: 10/10" in inner.read("feedback.txt")


def test_students_of_one_name_get_a_result_file_each(batch, code, out):
    batch({"Sam Lee/sums.py": code.ten, "sam_lee/sums.py": code.six, "Sam+Lee/notes.txt": ""})
    records = [json.loads(path.read_bytes()) for path in (out / "results").iterdir()]
    scores = {record["student"]: (record["format"], record["score"]) for record in records}
    assert scores == {"Sam Lee": (1, 10), "sam_lee": (1, 6), "Sam+Lee": (1, None)}


def test_a_rerun_keeps_the_instructors_files(batch, code, out):
    lay_out(out, {"report.html": "mine", "feedback/notes.txt": "mine"})
    batch({f"{who}/sums.py": code.ten for who in ("ana", "ben", "cy")})
    lay_out(out, {"grades.csv": "edited", "feedback/ben.txt": "edited"})
    for who in ("ben", "cy"):
        (out.parent / "in" / who).rename(out.parent / who)
    for _ in range(2):
        assert list(batch({})) == ["ana"]
    kept = {path.name: path.read_text() for path in (out / "kept").iterdir()}
    assert (kept["report.1.html"], kept["grades.1.csv"]) == ("mine", "edited")
    feedback = {path.name for path in (out / "feedback").iterdir()}
    assert feedback == {"ana.txt", "ana.html", "ben.txt", "notes.txt"}


def test_the_class_report_in_a_browser(batch, sums, code, out, page):  # noqa: F811
    noisy = solution_text(sums, mean=f"print({MARKUP!r})\nraise ValueError({MARKUP!r})\n{MEAN}")
    files = {f"{who}/sums.py": code.six for who in ("ana", "ben")}
    files |= {f"{MARKUP}/sums.py": noisy, f"{MARKUP}/partner.txt": MARKUP, "zoë/sums.py": code.ten}
    batch(files | {"zoë/partner.txt": "?!x", "stray.pdf": ""})
    page.goto((out / "report.html").as_uri())

    def section(title):
        return page.locator("section", has=page.locator("h2", has_text=title))

    assert page.locator("img").count() == 0
    assert "stray.pdf" in page.inner_text("body")
    assert "mean 6.5, median 6.0" in section("Grades").inner_text()
    assert "2\tThe list need not be sorted." in section("Most common").inner_text()
    assert re.findall(r"\d+%", section("Pass rate").inner_text()) == ["75%", "75%", "50%"]
    for name, detail in [(MARKUP, f"ValueError: {MARKUP}"), ("zoë", "raw score 10")]:
        section("Needs attention").get_by_role("link", name=name).click()
        page.get_by_text(detail).first.wait_for(state="visible")


@pytest.mark.parametrize(
    ("decision", "parts"),
    [
        ("days_late = 1", [6, 0, -3]),
        ("scores = {q2 = 3}", [6, 3, -4.5]),
        ("total = 8", [6, 0, -3, 5]),
    ],
)
def test_feedback_has_one_total_and_its_parts(batch, code, out, decision, parts):
    overrides = f'[[override]]\nstudent = 1\nreason = "x"\n{decision}'
    batch({"ana_LATE_1_1_sums.py": code.six}, overrides=overrides, policy="penalty.percent = 50")
    text = (out / "feedback" / "ana_1.txt").read_text()
    assert re.findall(r"([\d.]+)/10\b", text) == [f"{sum(parts):g}"]
    assert [float(n) for n in re.findall(r"(?m)^  \S.*: ([-+\d.]+)$", text)] == parts
    assert re.search(rf"(?m)^q2 .* {parts[1]}/4$", text)
    assert f"<span>{parts[1]}/4</span>" in (out / "feedback" / "ana_1.html").read_text("utf-8")


def test_a_partner_learns_nothing_of_the_upload(batch, code, out, capsys):
    files = {
        "ovaleana_4021_1_sums-1.py": code.six,
        "ovaleana_4021_2_partner.txt": "Ben Ito",
        "ovaleana_4021_3_medical_letter.pdf": "",
    }
    batch(files, roster="name,id\nAna Ovale,4021\nBen Ito,7")
    for path in out.glob("*/Ben_Ito_7.*"):
        assert not re.search("medical|4021|sums-1", path.read_text("utf-8"))
    assert "Ana Ovale" in (out / "feedback" / "Ben_Ito_7.txt").read_text()
    assert "medical" in (out / "feedback" / "Ana_Ovale_4021.txt").read_text()
    assert re.search(r"Not in canvas-feedback.zip.*Ben Ito \(7\)", capsys.readouterr().out)


def test_a_low_grade_that_may_be_an_accident_is_flagged(batch, sums, code):
    files = {
        "colon/sums.py": code.ten + "\nif True\n",
        "wrong/sums.py": solution_text(sums, mean="return 0", spread="return -1"),
        "usual/sums.py": code.six,
    }
    grades = batch(files)
    assert "sums.py" in grades["colon"]["attention"]
    assert "very low" in grades["wrong"]["attention"]
    assert not grades["usual"]["attention"]
