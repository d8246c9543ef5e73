"""A term's files follow each other, and hold nothing but settled grades."""

import shutil

import pytest
from support.classes import lay_out, read_csv, read_grades
from support.reviewing import Reviewer
from support.systems import Blackboard, Canvas, Moodle, Student

from autograder.commands import batch, review, term

ANA = "008989"


def update(semester, name):
    review.main([str(semester.folder / name), "--update"], semester.course)


@pytest.mark.parametrize("newer_export_for", ["batch", "term"])
def test_an_excuse_lasts_as_long_as_the_newest_export_has_it(semester, newer_export_for):
    semester.grade("sums", aovale=0)
    semester.use(Blackboard, {("aovale", "Sums"): "EX"})
    assert semester.run()["aovale"]["sums status"] == "excused"
    semester.use(Blackboard)
    semester.grade("sums", aovale=0) if newer_export_for == "batch" else semester.run()
    for folder in ("sums", "term"):
        semester.use(Blackboard)
        assert semester.imported(folder) == {("aovale", "Sums"): 10}


def test_excusing_lateness_reaches_every_import_at_once(semester, capsys):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    assert semester.run()["aovale"]["more"] == "8"
    semester.override("sums", 'student = "aovale"\ndays_late = 0')
    update(semester, "sums")
    assert "In more, Ovale, Ana (008989): 8 -> 10" in capsys.readouterr().out
    for folder in ("more", "term"):
        semester.use(Blackboard)
        assert semester.imported(folder)["aovale", "More"] == 10


def test_an_import_that_cannot_follow_is_withdrawn(semester):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    semester.run()
    semester.override("sums", 'student = "aovale"\ndays_late = 0')
    lay_out(semester.folder, {"more/overrides.toml": "[[override"})
    update(semester, "sums")
    assert [path.parent.name for path in semester.folder.glob("*/gradebook-import*")] == ["sums"]
    lay_out(semester.folder, {"more/overrides.toml": ""})
    update(semester, "sums")
    assert semester.imported("more")["aovale", "More"] == 10


def test_a_copy_of_a_folder_changes_no_other_folder(semester):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    copy = shutil.copytree(semester.folder / "sums", semester.folder / "copy")
    Reviewer(semester.course, copy).decide("grade", ANA, numbers={"days_late": 0}, reason="x")
    update(semester, "copy")
    assert read_grades(semester.folder / "more")[ANA]["total"] == "8"


def test_a_term_that_is_moved_still_follows(semester, tmp_path_factory):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    semester.folder = shutil.move(semester.folder, tmp_path_factory.mktemp("moved") / "term")
    semester.override("sums", 'student = "aovale"\ndays_late = 0')
    update(semester, "sums")
    assert read_grades(semester.folder / "more")[ANA]["total"] == "10"


def test_no_import_file_has_a_cell_that_is_not_a_settled_grade(semester):
    semester.use(Canvas, {("slee", "More"): 3.0})
    semester.grade("sums", aovale=0, slee=0)
    semester.grade("more", aovale=0, ccruz=0)
    semester.run()
    files = {path.name: read_csv(path)[2:] for path in semester.folder.glob("term/*-import*")}
    assert {name: [(row[3], *row[5:]) for row in rows] for name, rows in files.items()} == {
        "gradebook-import.csv": [("aovale", "10.00", "10.00")],
        "gradebook-import-sums.csv": [("slee", "10.00")],
        "gradebook-import-more.csv": [("ccruz", "10.00")],
    }


@pytest.mark.parametrize("first", ["scores 0", "has no files", "has a final grade"])
def test_a_slip_day_is_spent_only_where_it_saves_points(semester, first):
    semester.plan(("slip_days = 3", "slip_days = 1"))
    code = "x = 1" if first == "scores 0" else None
    rename = (lambda name: name.replace("sums.py", "notes.txt")) if "files" in first else str
    semester.grade("sums", code=code, rename=rename, aovale=1)
    if "final" in first:
        semester.override("sums", 'student = "aovale"\ntotal = 5')
    assert semester.grade("more", aovale=1)[ANA]["total"] == "10"


def test_a_gift_that_moves_a_slip_day_lowers_no_later_grade(semester):
    semester.plan(("slip_days = 3", "slip_days = 1"))
    semester.grade("sums", code="x = 1", aovale=1)
    semester.grade("more", aovale=1)
    semester.override("sums", 'student = "aovale"\nscores = {q1 = 1}')
    update(semester, "sums")
    assert read_grades(semester.folder / "more")[ANA]["flags"].startswith("fall")


def test_students_who_leave_or_join_stop_nobody(semester):
    gift = '[[extra_slip_days]]\nstudent = "{}"\ndays = 1\n'
    semester.plan(top=gift.format("slee"))
    semester.grade("sums", aovale=0, slee=4)
    semester.students = [semester.students[0], Student("Di", "New", "dnew", 14)]
    semester.use(Blackboard)
    extension = 'extensions = [{student = "dnew", days = 9}]'
    semester.plan(top=gift.format("slee") + gift.format("dnew"), sums=extension)
    semester.grade("more", aovale=0, dnew=4)
    rows = semester.run()
    assert (rows["slee"]["sums"], rows["dnew"]["more"]) == ("10", "10")
    assert (
        "for dnew, who is not in this class" in (semester.folder / "term/warnings.txt").read_text()
    )


def test_canvas_s_late_policy_is_asked_about_once_in_a_term(semester):
    semester.use(Canvas)
    semester.plan(('canvas_late_policy = "off"', ""), ("slip_days = 3", ""), ("_per_day", ""))
    late = {"rename": lambda name: name.replace("_11_", "_LATE_11_"), "aovale": 1}
    assert semester.grade("sums", **late)["11"]["flags"] == "canvas-policy"
    lay_out(semester.folder, {"sums/overrides.toml": '[[canvas]]\nlate_policy = "off"'})
    update(semester, "sums")
    assert semester.grade("more", **late)["11"]["held"] == "no"


def test_a_new_folder_takes_the_terms_class_list(semester):
    lay_out(semester.folder, {"export.csv": semester.lms.export()})
    assert len(semester.grade("sums", with_export=False, aovale=0)) == 3
    assert semester.imported("sums") == {("aovale", "Sums"): 10}


def totals(semester, *names):
    rows = [read_grades(semester.folder / name)[ANA] for name in names]
    return ["held" if row["held"] == "yes" else row["total"] for row in rows]


def test_a_kept_grade_gives_no_slip_day_back(semester):
    semester.grade("sums", code="x = 1", aovale=1)
    semester.grade("more", aovale=3)
    semester.override("sums", 'student = "aovale"\nscores = {q1 = 1}')
    update(semester, "sums")
    kim = Reviewer(semester.course, semester.folder / "more")
    assert "An earlier assignment now takes more" in kim.grade(ANA).attention
    kim.decide("keep_higher", ANA)
    grade = kim.grade(ANA)
    assert (grade.total, grade.days_late, grade.slip_days[:2]) == (10, 3, (2, 0))
    kim.decide("grade", ANA, numbers={"days_late": 5}, reason="It was later")
    assert (kim.grade(ANA).total, kim.grade(ANA).held) == (7, False)


def test_deleted_slip_days_are_no_new_policy(semester):
    gift = '[[extra_slip_days]]\nstudent = "aovale"\ndays = 1\n'
    semester.plan(("slip_days = 3", ""), top=gift)
    semester.grade("sums", aovale=1)
    semester.plan(("slip_days = 3", ""))
    update(semester, "sums")
    assert "extra slip days" in read_grades(semester.folder / "sums")[ANA]["attention"]
    assert totals(semester, "sums") == ["held"]


def test_an_extension_that_is_lost_holds_the_later_grade_that_it_lowers(semester):
    semester.plan(sums='extensions = [{student = "aovale", days = 3}]')
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    semester.plan(top="grace_minutes = 5")
    update(semester, "sums")
    assert totals(semester, "sums", "more") == ["held", "held"]


@pytest.mark.parametrize(("action", "later"), [("excuse", "10"), ("accept", "8")])
def test_later_work_waits_for_a_cell_that_may_be_an_excuse(semester, action, later):
    semester.use(Blackboard, {("aovale", "Sums"): "Exempt"})
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    assert totals(semester, "sums", "more") == ["held", "held"]
    kim = Reviewer(semester.course, semester.folder / "sums")
    kim.decide(action, ANA, subject=kim.grade(ANA).holds[0].id)
    row = semester.run()["aovale"]
    assert (row["more"], row["sums status"] == "excused") == (later, action == "excuse")
    assert totals(semester, "more") == [later]


def test_later_work_waits_for_the_slip_days_of_work_that_has_gone(semester):
    semester.grade("sums", aovale=3, slee=0)
    semester.grade("more", aovale=2)
    shutil.rmtree(semester.folder / "sums-in")
    semester.grade("sums", slee=0)
    assert totals(semester, "more") == ["held"]


def test_an_excuse_in_another_folders_export_counts(semester):
    semester.grade("sums", aovale=3, slee=0)
    semester.run()
    kim = Reviewer(semester.course, semester.folder / "sums")
    semester.use(Blackboard, {("aovale", "Sums"): "EX"})
    assert semester.grade("more", aovale=2)[ANA]["total"] == "10"
    assert kim.grade(ANA).exemption == "excused"
    for folder in ("sums", "term"):
        assert semester.imported(folder)["aovale", "Sums"] == "EX"


def test_batch_names_a_newcomer_whom_the_terms_import_lacks(semester, capsys):
    semester.grade("sums", aovale=0)
    semester.run()
    semester.students = [*semester.students, Student("Di", "New", "dnew", 14)]
    semester.use(Blackboard)
    semester.grade("more", dnew=0)
    assert "export.csv: New, Di" in capsys.readouterr().out


def test_a_terms_import_is_withdrawn_when_a_folder_leaves_the_term(semester):
    semester.grade("sums", aovale=4)
    semester.grade("more", aovale=0)
    semester.run()
    argv = [semester.folder / "sums-in", "--out", semester.folder / "sums", "--unconfined"]
    batch.main([*map(str, argv), "--forget", "policy"], semester.course)
    for name in ("sums", "more"):
        update(semester, name)
        assert not list(semester.folder.glob("term/*-import*"))
    semester.run()
    assert semester.imported()["aovale", "Sums"] == 9


def test_a_terms_import_is_withdrawn_when_another_folder_takes_its_place(semester):
    semester.grade("sums", aovale=0)
    semester.run()
    argv = [semester.folder / "term.toml", "--out", semester.folder / "new"]
    term.main(list(map(str, argv)), semester.course)
    assert not list(semester.folder.glob("term/*-import*"))
    assert (semester.folder / "term" / "gradebook.csv").exists()


def test_a_new_address_in_moodle_is_asked_about(semester):
    semester.use(Moodle)
    semester.plan(('gradebook = "export.csv"', ""))
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=1)
    sheet = semester.folder / "more.csv"
    content = sheet.read_bytes().replace(b"aovale@", b"ana@")
    sheet.write_bytes(content.replace(b"Participant 11", b"Participant 21"))
    [folder] = (semester.folder / "more-in").iterdir()
    folder.rename(folder.with_name(folder.name.replace("_11_", "_21_")))
    shutil.rmtree(semester.folder / "more")
    argv = [folder.parent, "--out", semester.folder / "more", "--gradebook", sheet, "-A", "more"]
    argv += ["--unconfined", "--policy", semester.folder / "term.toml"]
    batch.main(list(map(str, argv)), semester.course)
    assert "another id or address" in read_grades(semester.folder / "more")["21"]["attention"]
    semester.run()
    assert "has a namesake" in (semester.folder / "term" / "warnings.txt").read_text()


@pytest.mark.parametrize(("answer", "later"), [("--keep-higher", "10"), ("--confirm-lower", "8")])
def test_a_lost_extension_takes_no_slip_day_unasked(semester, answer, later):
    semester.plan(sums='extensions = [{student = "aovale", days = 3}]')
    semester.grade("sums", aovale=3)
    semester.plan()
    semester.grade("more", aovale=2)
    assert totals(semester, "sums", "more") == ["held", "held"]
    review.main([str(semester.folder / "sums"), answer], semester.course)
    assert totals(semester, "sums", "more") == ["10", later]


def test_one_who_is_gone_from_an_earlier_folder_gets_no_slip_day_back(semester):
    semester.grade("sums", aovale=3, slee=0)
    semester.grade("more", aovale=2)
    semester.students = semester.students[1:]
    semester.use(Blackboard)
    shutil.rmtree(semester.folder / "sums-in")
    semester.grade("sums", slee=0)
    assert totals(semester, "more") == ["8"]


def test_imports_that_cannot_follow_a_renamed_term_file_are_withdrawn(semester):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    semester.run()
    (semester.folder / "term.toml").rename(semester.folder / "autumn.toml")
    semester.override("sums", 'student = "aovale"\ndays_late = 0')
    update(semester, "sums")
    assert [path.parent.name for path in semester.folder.glob("*/gradebook-import*")] == ["sums"]


def test_a_lost_excuse_is_listed_as_a_change(semester, capsys):
    semester.use(Blackboard, {("aovale", "Sums"): "EX"})
    semester.grade("sums", aovale=0)
    semester.use(Blackboard)
    semester.run()
    assert "excused -> 10. The newest export" in capsys.readouterr().out


def test_an_export_that_is_only_touched_takes_no_excuse_away(semester):
    semester.grade("sums", aovale=0)
    semester.run()
    semester.use(Blackboard, {("aovale", "Sums"): "EX"})
    semester.grade("sums", aovale=0)
    semester.use(Blackboard)
    assert semester.run()["aovale"]["sums status"] == "excused"


def test_a_zero_for_missing_work_does_not_replace_an_excuse_unasked(semester):
    semester.use(Blackboard, {("aovale", "Sums"): "EX"})
    semester.grade("sums", slee=0)
    semester.override("sums", 'student = "aovale"\ntotal = 0')
    semester.use(Blackboard)
    assert semester.grade("sums", slee=0)[ANA]["flags"] == "lost-excuse"
    assert semester.imported("sums") == {("slee", "Sums"): 10}


def test_an_older_download_frees_no_slip_day(semester):
    semester.grade("sums", aovale=3)
    semester.grade("more", aovale=2)
    shutil.rmtree(semester.folder / "sums-in")
    semester.grade("sums", code="x = 1", aovale=1)
    assert totals(semester, "sums", "more") == ["held", "held"]
