"""A grade goes to the student who earned it, or waits for the staff."""

import zipfile

import pytest
from support.classes import lay_out, outcomes, read_gradebook

from autograder.staff.outputs.listing import list_entry
from autograder.support.errors import UsageError

CANVAS = """\
Student,ID,SIS Login ID,Section,Sums (51)
"Lee, Sam",101,slee1,A,
"Ovale, Ana",102,aovale,A,
"Ito, Ben",103,bito,A,
"Garcia, Maria",104,mgarcia,A,
"Garcia, Maria Elena",105,megarcia,A,
"""
GROUPS = "login,group\naovale,Group 1\nbito,Group 1\nslee1,Group 2\nmgarcia,Group 2\n"


def zero_for(student):
    return f'[[override]]\nstudent = "{student}"\nreason = "missing"\ntotal = 0\n'


@pytest.mark.parametrize(
    ("roster", "folder"),
    [
        ("name,id,login\nSam Lee,101,slee1\nSam Lee,207,slee2", "slee2"),
        ("name,login\nSam Lee,slee2\nAna Ovale,other", "slee2"),
        ("name,id\nSam Lee,207", "207"),
        ("name,id\nSam Lee,207\nAna Ovale,102", "207"),
        ("name,id\nSam Lee,207\nSam Lee,208\nAna Ovale,900", "207"),
        ("name,email\nSam Lee,slee2@x.edu\nAna Ovale,aovale@x.edu", "slee2@x.edu"),
    ],
)
def test_a_namesake_on_the_roster_is_someone_else(batch, code, imported, roster, folder):
    files = {f"{folder}/sums.py": code.ten, "bito/sums.py": code.six}
    grades = batch(files, gradebook=CANVAS, roster=roster)
    assert imported() == {"103": 6}
    assert outcomes(grades)["101"] == ("missing", "")
    [namesake] = [row for row in grades.values() if row["student"] == folder]
    assert (namesake["held"], namesake["attention"]) == ("yes", "Not in the gradebook export.")


@pytest.mark.parametrize(
    "roster",
    [
        "name,id\nSam Lee,900\nAna Ovale,901",  # the registrar's ids
        "name,id,login\n,900,slee1",
        "name,id,login\n-,900,slee1\nSam Lee,900,",
        "id,sis id\n101,900",
    ],
)
def test_a_roster_adds_what_nothing_contradicts(batch, code, imported, roster):
    batch({"900/sums.py": code.six}, gradebook=CANVAS, roster=roster)
    assert imported() == {"101": 6}


def test_a_roster_row_with_no_name_goes_by_its_login(batch, code):
    grades = batch({"ana/sums.py": code.ten}, roster="name,id,login\nAna,1,ana\n,2,bito\n-,,cy")
    assert [row["student"] for row in grades.values()] == ["ana", "bito", "cy"]


def test_a_gradescope_namesake_is_someone_else(batch, code, imported):
    files = {"submission_metadata.yml": ""}
    for n, (name, login) in enumerate([("Sam Lee", "slee2"), ("Ben Ito", "bito")]):
        submitter = f'{{":name": {name}, ":email": {login}@x.edu}}'
        files["submission_metadata.yml"] += f"submission_{n}:\n  :submitters: [{submitter}]\n"
        files[f"submission_{n}/sums.py"] = code.ten
    batch(files, gradebook=CANVAS)
    assert imported() == {"103": 10}


def test_a_private_address_on_gradescope_is_not_missing_work(batch, code, reviewer):
    metadata = 'submission_1:\n  :submitters: [{":name": Gus Gray, ":email": gus@home.example}]'
    files = {"submission_metadata.yml": metadata, "submission_1/sums.py": code.ten}
    batch(files, roster="name,id,email\nGus Gray,1,ggray@example.edu\nHal Hu,2,hhu@example.edu")
    kim = reviewer()
    assert (kim.flags(1), kim.flags(2)) == (["may-be-theirs"], ["missing"])
    tags = list_entry(kim.grade(1), "", kim.session.grades.roll.facts)
    assert "Handed in nothing" not in str(tags)
    kim.decide("upload", subject="submission_1", text="1")
    assert (kim.grade(1).total, kim.grade(1).held) == (10, False)


@pytest.mark.parametrize("other", ["Garcia, Maria Elena", "Garcia Lopez, Maria"])
def test_a_name_that_is_part_of_another_names_no_partner(batch, code, imported, other):
    files = {"aovale/sums.py": code.ten, "aovale/partner.txt": "Maria Garcia"}
    grades = batch(files, gradebook=CANVAS.replace("Garcia, Maria Elena", other))
    assert imported() == {"102": 10}
    assert all(grades[who]["attention"] for who in ("102", "104", "105"))
    batch({"aovale/partner.txt": "Maria Garcia (mgarcia)"})
    assert imported() == {"102": 10, "104": 10}


def test_a_name_that_is_part_of_another_names_no_folder_or_override(batch, code, imported, out):
    with pytest.raises(UsageError, match="give the id"):
        batch({"mgarcia/sums.py": code.six}, gradebook=CANVAS, overrides=zero_for("Maria Garcia"))
    (out.parent / "in" / "mgarcia").rename(out.parent / "in" / "Maria Garcia")
    batch({}, gradebook=CANVAS)
    assert imported() == {}
    batch({"Maria Elena Garcia/sums.py": code.ten})
    assert imported() == {"104": 6, "105": 10}


@pytest.mark.parametrize("slug", ["group1", "ovaleandito"])
def test_a_canvas_group_with_unknown_members(batch, code, imported, slug):
    files = {f"{slug}_102_1_sums.py": code.ten, "leesam_101_2_sums.py": code.six}
    grades = batch(files, gradebook=CANVAS, overrides=zero_for("bito"))
    assert imported() == {"101": 6, "102": 10}
    assert all("`group` column" in grades[who]["attention"] for who in ("102", "103", "104"))


def test_a_canvas_group_from_the_roster(batch, code, imported, out):
    files = {"group_1_102_9001_sums.py": code.ten, "group_1_102_9002_private.pdf": ""}
    grades = batch(files, gradebook=CANVAS, roster=GROUPS, overrides=zero_for("megarcia"))
    assert imported() == {"102": 10, "103": 10, "105": 0}
    assert not grades["103"]["attention"]
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        [name] = archive.namelist()
        assert name == "student_102_9001_feedback.py"
        assert b"private" not in archive.read(name)
    batch({}, overrides=zero_for("bito") + zero_for("slee1"))  # each would reach a whole group
    assert imported() == {}
    batch({}, overrides=zero_for("slee1") + zero_for("mgarcia"))
    assert imported() == {"101": 0, "102": 10, "103": 10, "104": 0}


def test_a_roster_that_disagrees_with_canvas_about_a_group(batch, code, imported):
    grades = batch({"group2_102_1_sums.py": code.ten}, gradebook=CANVAS, roster=GROUPS)
    assert imported() == {}
    assert "Correct the roster" in grades["103"]["attention"]


@pytest.mark.parametrize(
    ("points", "grade"), [("1,000.00", "600.00"), ("1.000,00", "600,00"), ("1 000", "600.00")]
)
def test_points_with_a_thousands_separator(sums, tmp_path, points, grade):
    export = f'Student;ID;Section;Sums (5)\nPoints Possible;;;"{points}"\nAna;1;;\n'
    gradebook = read_gradebook(lay_out(tmp_path, {"g": export}) / "g", sums)
    assert gradebook.max_score == 1000
    assert (
        gradebook.filled(dict.fromkeys(gradebook.export.rows, 600)).split()[-1] == f"Ana;1;;{grade}"
    )


def test_an_id_that_a_spreadsheet_rounded_is_refused(batch, code):
    with pytest.raises(UsageError, match=r"line 2: a spreadsheet has rounded an id to 2\.02"):
        batch({"ana/sums.py": code.ten}, roster="name,id\nAna,2.02612E+11")


@pytest.mark.parametrize("student", ["2.02612E+11", '"2,02612e+11"'])
def test_a_rounded_id_names_nobody_in_a_policy(batch, code, student):
    policy = f"[[extensions]]\nstudent = {student}\ndays = 1"
    with pytest.raises(UsageError, match="a spreadsheet has rounded an id"):
        batch({"ana/sums.py": code.ten}, roster="name,id\nAna,202612000000", policy=policy)
