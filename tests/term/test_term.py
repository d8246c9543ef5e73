"""The term's gradebook, its slip days and its one import file."""

import pytest
from support.systems import Blackboard, Brightspace, Canvas, Moodle

from autograder.support.errors import UsageError

COLUMNS = ("sums", "more", "total", "slip_days_used", "slip_days_left")


def cells(row, *columns):
    return [row[column] for column in columns or COLUMNS]


@pytest.mark.parametrize("system", [Blackboard, Brightspace])
def test_slip_days_are_spent_in_order_and_the_term_is_imported(semester, system):
    before = {("ccruz", "More"): 3.0, ("aovale", "Quiz"): 1.0}
    semester.use(system, before)
    semester.grade("sums", aovale=2, slee=0, ccruz=5)
    more = semester.grade("more", aovale=3, slee=1)
    rows = semester.run()
    assert cells(rows["aovale"]) == ["10", "8", "18", "3", "0"]
    assert cells(rows["aovale"], "more days_late", "more slip_days") == ["3", "1"]
    assert cells(rows["slee"]) == ["10", "10", "20", "1", "2"]
    assert cells(rows["ccruz"]) == ["8", "", "", "3", "0"]
    assert more["008989"]["total"] == "8"
    feedback = next((semester.folder / "more" / "feedback").glob("Ovale*.txt")).read_text()
    assert "Slip days: 1 used here, 0 left." in feedback
    semester.lms.grades["aovale", "Quiz"] = 4.0
    assert semester.imported() == {
        **{("aovale", "Sums"): 10, ("aovale", "More"): 8, ("aovale", "Quiz"): 4},
        **{("slee", "Sums"): 10, ("slee", "More"): 10, ("ccruz", "Sums"): 8, ("ccruz", "More"): 3},
    }


def test_excusing_lateness_gives_its_slip_days_to_later_work(semester, capsys):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    semester.override("sums", 'student = "aovale"\ndays_late = 0')
    assert cells(semester.run()["aovale"]) == ["10", "10", "20", "2", "1"]
    assert "more: Ovale, Ana (008989): 8 -> 10" in capsys.readouterr().out
    assert semester.imported("more")["aovale", "More"] == 10


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ({"top": "max_slip_days = 1"}, ["9", "8", "17", "2", "1"]),
        ({"sums": "max_slip_days = 0"}, ["8", "10", "18", "3", "0"]),
        (
            {"top": '[[extra_slip_days]]\nstudent = "aovale"\ndays = 3'},
            ["10", "10", "20", "5", "1"],
        ),
        ({"sums": 'extensions = [{student = "aovale", days = 2}]'}, ["10", "10", "20", "3", "0"]),
        ({"sums": "penalty = {}"}, ["10", "10", "20", "3", "0"]),
        ({"more": "penalty = {percent = 50}"}, ["10", "5", "15", "2", "1"]),
    ],
)
def test_the_rules_of_slip_days(semester, plan, expected):
    semester.plan(**plan)
    semester.grade("sums", policy=None, aovale=2)
    semester.grade("more", policy=None, aovale=3)
    assert cells(semester.run()["aovale"]) == expected


def test_a_grade_that_depends_on_unknown_slip_days_is_held(semester):
    semester.use(Canvas)
    semester.grade("sums", rename=lambda name: name.replace("_11_", "_LATE_11_"), aovale=0, slee=0)
    semester.grade("more", aovale=0, slee=0)
    semester.override("more", 'student = "aovale"\ndays_late = 2')
    ana = semester.run()["aovale"]
    assert cells(ana) == [""] * 5
    assert cells(ana, "sums status", "more status") == ["held", "held"]
    assert semester.imported() == {("slee", "Sums"): 10, ("slee", "More"): 10}
    semester.override("sums", 'student = "aovale"\ndays_late = 2')
    assert cells(semester.run()["aovale"]) == ["10", "9", "19", "3", "0"]


def test_late_work_waits_for_an_earlier_assignment_and_for_its_new_deadline(semester):
    grades = semester.grade("more", aovale=1, slee=0)
    assert "The grades of sums are not here" in grades["008989"]["attention"]
    assert [grades[who]["held"] for who in ("008989", "008988")] == ["yes", "no"]
    semester.grade("sums", aovale=3)
    assert semester.run()["aovale"]["more"] == "9"
    semester.plan(("2026-09-21", "2026-09-22"))
    assert semester.grade("more", aovale=1, slee=0)["008989"]["total"] == "10"
    assert semester.run()["aovale"]["more"] == "10"


def test_on_moodle_each_folders_worksheet_is_brought_up_to_date(semester):
    semester.use(Moodle)
    semester.grade("sums", policy=None, aovale=2)
    semester.grade("more", policy=None, aovale=2)
    with pytest.raises(UsageError, match="holds one assignment"):
        semester.run()
    semester.plan(('gradebook = "export.csv"', ""))
    rows = semester.run()
    assert cells(rows["Ana Ovale"]) == ["10", "9", "19", "3", "0"]
    assert "'=Cy Cruz" in rows
    assert list(semester.imported("more").values()) == [9]


def test_excused_work_scaled_columns_and_replaced_grades(semester):
    semester.use(Canvas)
    semester.grade("sums", aovale=0, slee=0)
    semester.grade("more", aovale=0, slee=0)
    semester.lms.grades = {("aovale", "Sums"): "EX", ("slee", "More"): 70.0}
    semester.lms.points["More"] = 100
    with pytest.raises(
        UsageError, match="more: the assignment is out of 10 and its column out of 100"
    ):
        semester.run()
    semester.plan(more="scale = true")
    assert cells(semester.run()["aovale"], "sums status", "total", "max") == ["excused", "10", "10"]
    warnings = (semester.folder / "term" / "warnings.txt").read_text()
    assert "more: Lee, Sam (12): importing replaces 70 by 100." in warnings
    assert semester.imported() == {
        **{("aovale", "Sums"): "EX", ("aovale", "More"): 100},
        **{("slee", "Sums"): 10, ("slee", "More"): 100},
    }


def test_work_that_is_not_marked_has_no_grade_but_has_spent_its_slip_days(semester):
    semester.lms = Blackboard(semester.lms.students, {"Essay": 15, "More": 10})
    semester.plan(('"sums"', '"essay"'))
    semester.grade("essay", aovale=2)
    semester.grade("more", aovale=2)
    ana = semester.run()["aovale"]
    assert cells(ana, "essay", "essay status", "more", "total") == ["", "unmarked", "9", ""]
    assert semester.imported() == {("aovale", "More"): 9}


def test_a_student_who_left_is_kept_in_the_gradebook_but_not_imported(semester):
    semester.grade("sums", aovale=0, slee=1)
    semester.lms.students = semester.lms.students[:1]
    assert set(semester.run()) == {"aovale", "slee"}
    assert semester.imported() == {("aovale", "Sums"): 10}


def test_a_term_with_no_grades_yet_has_no_totals_and_no_import_file(semester):
    assert cells(semester.run()["slee"], "total", "slip_days_left") == ["", "3"]
    assert not (semester.folder / "term" / "gradebook-import.csv").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2026-10-05", "2026-09-01", "more is due before an assignment above it"),
        ("2026-10-05", '"05/10/2026"', "`more.deadline`: .* could be more than one date"),
        ('folder = "more"', 'folder = "./sums"', "a `folder` of its own"),
        ('folder = "more"', 'folder = "term"', "must not be an assignment's folder"),
        ('name = "more"', 'name = "mroe"', "unknown assignment 'mroe'"),
        ('"sums"\ndeadline', '"sums"\ncolumn = "More"\ndeadline', "sums fills 'More .*' too"),
        ("slip_days = 3", "slip_days = 1.5", "`slip_days`"),
        ("slip_days = 3", "deadline = 2026-10-05", "unknown field `deadline`"),
    ],
)
def test_a_mistake_in_the_term_file_is_named(semester, old, new, message):
    semester.grade("sums", aovale=0)
    semester.grade("more", aovale=0)
    semester.plan((old, new))
    with pytest.raises(UsageError, match=message):
        semester.run()
    assert not (semester.folder / "term" / "gradebook.csv").exists()


def test_a_folder_of_another_assignment_is_refused(semester):
    semester.grade("more", aovale=0)
    semester.plan(('folder = "more"', 'folder = "other"'), ('folder = "sums"', 'folder = "more"'))
    with pytest.raises(UsageError, match="holds the grades of more, not sums"):
        semester.run()


def test_an_exports_only_column_is_not_filled_with_other_work(semester):
    semester.grade("sums", aovale=0)
    semester.lms = Blackboard(semester.lms.students, {"More": 10})
    with pytest.raises(UsageError, match="name the column to fill with `column`"):
        semester.run()


@pytest.mark.parametrize("excused_before_grading", [True, False])
def test_excused_work_spends_no_slip_days(semester, excused_before_grading):
    excused = {("aovale", "Sums"): "EX"}
    semester.use(Blackboard, excused if excused_before_grading else None)
    semester.grade("sums", aovale=3, slee=0)
    semester.grade("more", aovale=2)
    semester.use(Canvas, excused)
    assert cells(semester.run()["aovale"]) == ["", "10", "10", "2", "1"]
    assert "aovale" not in (semester.folder / "sums" / "gradebook-import.csv").read_text()
