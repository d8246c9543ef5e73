"""`next-term`: the new term's file, and what becomes of the old term."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.classes import lay_out, read_csv, read_grades
from support.courses import add_write_up, edit, solution_text
from support.same_packages import same_packages  # noqa: F401

from autograder.authoring.generate import record_values
from autograder.authoring.new import start_assignment
from autograder.commands import batch, next_term, review, similar, term
from autograder.judge.seeds import FOLDER_SEED, course_seed
from autograder.model.assignment import Assignment, read_seed
from autograder.staff.course.dates import next_text, shift_to
from autograder.staff.policy.files import read_term
from autograder.support.errors import UsageError

TERM = """\
# Our rules.
time_zone = "America/Los_Angeles"
slip_days = 3  # as the syllabus says
canvas_late_policy = "off"
roster = "..\\\\lists\\\\roster.csv"

[[extra_slip_days]]
student = "ana"
days = 2

[[assignments]]
name = "maze"
folder = "../maze"
deadline = 2026-10-19
sections = { "002" = "Oct 20, 2026 5 pm" }

[[assignments.extensions]]
student = "ana"
days = 2
reason = "Illness"

[[assignments]]
name = "reinforcement:short"
folder = "grades/p3"
deadline = 2026-11-10T07:59:00Z
extensions = [{ student = "ben", days = 1 }]
show_hidden_after = 2026-11-20 09:00:00
"""
NEXT = """\
# Our rules.
time_zone = "America/Los_Angeles"
slip_days = 3  # as the syllabus says
roster = "roster.csv"

[[assignments]]
name = "maze"
folder = "out/maze"
deadline = 2027-03-01
sections = { "002" = 2027-03-02 17:00:00 }

[[assignments]]
name = "reinforcement:short"
folder = "out/reinforcement-short"
deadline = 2027-03-22 23:59:00
show_hidden_after = 2027-04-02 09:00:00
"""
SUMS = '[[assignments]]\nname = "sums"\nfolder = "out/sums"\n'
MARK = '\n[[mark]]\nstudent = "ana"\nquestion = "q3"\nitems = ["clear"]\n'
LONG_MEAN = "\n".join(
    [
        "heap, seen = 0, 0",
        "for place, number in enumerate(numbers):",
        "    heap, seen = heap + number, place + 1",
        "return heap / seen",
    ]
)


def moved(path, day):
    old = read_term(path)
    return next_text(old, path, shift_to(day, old, path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_dates_move_and_nothing_of_the_class_stays(tmp_path, encoding):
    path = lay_out(tmp_path, {"term.toml": TERM.replace("\n", "\r\n").encode(encoding)})
    assert moved(path / "term.toml", "March 1, 2027") == NEXT


@given(days=st.lists(st.integers(0, 120), min_size=1, max_size=4), later=st.integers(1, 800))
def test_each_deadline_keeps_its_distance_and_its_time_on_the_clock(tmp_path_factory, days, later):
    due = [datetime(2026, 9, 1, 17, 30) + timedelta(each) for each in sorted(days)]
    text = 'time_zone = "Europe/Paris"\n'
    for number, time in enumerate(due):
        text += f'[[assignments]]\nname = "a{number}"\nfolder = "{number}"\ndeadline = {time}\n'
    path = lay_out(tmp_path_factory.getbasetemp(), {"term.toml": text}) / "term.toml"
    path.write_text(moved(path, str(due[0].date() + timedelta(later))))
    new = [entry.deadline for entry in read_term(path).assignments]
    assert new == [time + timedelta(later) for time in due]


@pytest.mark.parametrize(
    ("day", "message"),
    [(None, "--first-deadline 2027-10-18"), ("2026-10-19", "after"), ("3/1/27", "more than one")],
)
def test_a_first_deadline_in_doubt_is_refused(tmp_path, day, message):
    with pytest.raises(UsageError, match=message):
        moved(lay_out(tmp_path, {"term.toml": TERM}) / "term.toml", day)


def test_without_deadlines_no_date_of_this_term_stays(tmp_path):
    text = f'time_zone = "Europe/Paris"\n{SUMS}'
    lay_out(tmp_path, {"term.toml": f"{text}show_hidden_after = 2026-11-20\n"})
    assert moved(tmp_path / "term.toml", None) == text


def command(module, sums, *argv):
    assert module.main(list(map(str, argv)), sums.course) == 0


def run_term(sums, folder, name):
    """Grade a class of two, one of whom has a mean of their own."""
    code = {name: solution_text(sums, mean=LONG_MEAN), "ben": solution_text(sums)}
    files = {f"{who}/sums.py": text for who, text in code.items()}
    download = lay_out(folder / "in", files | {f"{name}/report.txt": "Why"})
    options = ["--out", folder / "out/sums", "--policy", folder / "term.toml", "--unconfined"]
    command(batch, sums, download, "-A", "sums", *options)
    return read_grades(folder / "out/sums")


def test_a_past_term_keeps_its_grades_and_its_seed_whatever_the_course_does(sums, tmp_path):
    sums, fall = add_write_up(sums), lay_out(tmp_path / "fall", {"term.toml": SUMS})
    run_term(sums, fall, "ana")
    with (fall / "out/sums/overrides.toml").open("a") as file:
        file.write(MARK)
    command(review, sums, fall / "out/sums", "--update")
    before, seed = read_grades(fall / "out/sums"), course_seed(sums)
    assert before["ana"]["total"] == "13"

    command(next_term, sums, fall / "term.toml", "--out", tmp_path / "spring")
    assert read_seed(fall / "out/sums" / FOLDER_SEED) == seed != course_seed(sums)
    assert record_values(sums) == []
    assert run_term(sums, fall, "ana") == before

    manifest = sums.public / "assignment.toml"
    edit(manifest, "points = 3, text", "points = 1, text")
    edit(manifest, "points = 15", "points = 17")
    edit(manifest, "points = 6", "points = 8")
    command(review, sums, fall / "out/sums", "--update")
    command(term, sums, fall / "term.toml", "--out", fall / "out/term")
    assert read_grades(fall / "out/sums") == before
    with pytest.raises(UsageError, match="has ended, and the questions of sums have changed"):
        run_term(Assignment.load(sums.course, "sums"), fall, "ana")


def test_similar_compares_every_earlier_class(sums, tmp_path):
    terms = [lay_out(tmp_path / "one", {"term.toml": SUMS}), tmp_path / "two", tmp_path / "three"]
    for folder, later, name in zip(terms, terms[1:], ["ana", "bo"], strict=False):
        run_term(sums, folder, name)
        command(next_term, sums, folder / "term.toml", "--out", later)
    run_term(sums, terms[2], "cy")
    start_assignment(sums.course, "other")
    (sums.course.public / "default.txt").write_text("other")
    command(similar, sums, terms[2] / "in", "--out", terms[2] / "out/sums")
    pairs = read_csv(terms[2] / "out/sums/similarity.csv")[1:]
    copied = sorted(max(a, b, key=len).split("/")[-2:] for a, b, *_ in pairs[:2] if "cy" in (a, b))
    month = f"{date.today():%Y-%m}"
    assert copied == [[f"term1-{month}-full.zip", "ana"], [f"term2-{month}-full.zip", "bo"]]


def test_work_that_is_graded_after_the_term_does_not_meet_the_next_terms_data(sums, tmp_path):
    fall, seed = lay_out(tmp_path / "fall", {"term.toml": SUMS}), course_seed(sums)
    command(next_term, sums, fall / "term.toml", "--out", tmp_path / "spring")
    run_term(sums, fall, "ana")
    assert read_seed(fall / "out/sums" / FOLDER_SEED) == seed != course_seed(sums)
    for out in (tmp_path / "spring", fall):
        with pytest.raises(UsageError, match="has a term already"):
            command(next_term, sums, fall / "term.toml", "--out", out)
    with pytest.raises(UsageError, match="has ended"):
        run_term(add_write_up(sums), fall, "ana")
