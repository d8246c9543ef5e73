"""Rosters and gradebooks: who is who, and an import that changes nothing else."""

import pytest
from support.classes import lay_out, outcomes, read_csv, read_gradebook

from autograder.staff.roster.rosters import read_roster
from autograder.support.errors import UsageError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (50),Project 3: Sums (51),Final Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,5.00,10.00,(read only)
"Lee, Sam",11,S11,slee1,001,,4.00,,80.00
"Lee, Sam",12,S12,slee2,001 and D01,,3.00,2.00,60.00
"=Ito, Ben",13,S13,bito,002,,,EX,
"Ovale, Ana",14,S14,aovale,002,,5.00,7.00,90.00
"Student, Test",15,,abc,001,,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 7,Ana Ovale,ana@example.edu,Submitted,Red,,100.00,Yes,\
"Tuesday, 6 October 2026, 12:30 AM",-,- see me
Participant 8,Ben Ito,ben@example.edu,Submitted,Red,,100.00,Yes,-,-,
Participant 9,Cy Cruz,cy@example.edu,No submission,Blue,55.00,100.00,Yes,-,-,
"""


def test_canvas_import_holds_one_column_and_only_rows_with_a_grade(batch, code, out):
    files = {
        "leesam_11_1_sums.py": code.ten,
        "leesam_12_2_sums.py": code.six,
        "itoben_13_3_sums.py": code.ten,
        "ovaleana_99_4_sums.py": code.six,  # a namesake who has left the course
    }
    grades = batch(files, gradebook=CANVAS)
    assert read_csv(out / "gradebook-import.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Project 3: Sums (51)"],
        ["    Points Possible", "", "", "", "", "10.00"],
        ["Lee, Sam", "11", "S11", "slee1", "001", "10.00"],
        ["Lee, Sam", "12", "S12", "slee2", "001 and D01", "6.00"],
    ]
    assert outcomes(grades)["14"] == ("missing", "")
    assert "15" not in grades
    assert "replaces the gradebook's 2 by 6" in grades["12"]["attention"]
    assert "not on the class list" in grades["99"]["attention"]
    assert grades["13"]["student"] == "'=Ito, Ben"


def test_canvas_with_split_names_semicolons_and_decimal_commas(batch, code, out):
    export = "\ufeffLastName;FirstName;ID;SIS Login ID;Section;Sums (5)\r\n"
    export += "    Points Possible;;;;;12,50\r\nMüller;Zoë;11;zm;A;\r\n"
    batch({"müllerzoë_11_1_sums.py": code.six}, "--scale", gradebook=export)
    header, _, row = read_csv(out / "gradebook-import.csv", ";")
    assert (header[:2], row) == (["Student", "ID"], ["Müller, Zoë", "11", "zm", "A", "7,50"])


def test_a_moodle_team_is_not_taken_for_the_participant_with_its_id(batch, code, out):
    batch({"Red_9_assignsubmission_file/sums.py": code.six}, "--scale", gradebook=MOODLE)
    before = read_csv(out.parent / "gradebook")
    after = [[*row[:5], "60.00", *row[6:]] for row in before[1:3]]
    assert read_csv(out / "gradebook-import.csv") == [before[0], *after]


def test_a_translated_blind_moodle_worksheet(batch, code, out):
    sheet = "ID;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert (Bewertung)\n"
    sheet += "Teilnehmer/in7;Abgegeben;;10,00;Ja;-\nTeilnehmer/in8;Keine Abgabe;;10,00;Ja;-\n"
    batch({"Teilnehmer in_7_assignsubmission_file/sums.py": code.six}, gradebook=sheet)
    [_, row] = read_csv(out / "gradebook-import.csv", ";")
    assert row == ["Teilnehmer/in7", "Abgegeben", "6,00", "10,00", "Ja", "-"]


def test_moodle_times_meet_the_rosters_sections(batch, code):
    policy = 'time_zone = "Asia/Tokyo"\n[sections]\nA = 2026-10-05\n[penalty]\npercent = 50'
    files = {"Ana Ovale_7_assignsubmission_file/sums.py": code.ten}
    roster = "E-mail,Section\nANA@example.edu,A\n"
    ana = batch(files, "--no-scale", gradebook=MOODLE, roster=roster, policy=policy)["7"]
    assert (ana["raw"], ana["total"], ana["days_late"]) == ("10", "5", "1")


def test_folders_are_matched_by_login_id_or_name_and_never_by_guess(batch, code, out):
    folders = ["slee1", "Sam Lee", "ana_ovale", "aovale", "Sam Lee (12)"]
    grades = batch({f"{name}/sums.py": code.ten for name in folders}, gradebook=CANVAS)
    assert [row[1] for row in read_csv(out / "gradebook-import.csv")[2:]] == ["11", "12"]
    assert grades["11"]["student"] == "slee1"
    assert "could be Lee, Sam (11) or Lee, Sam (12)" in grades["Sam Lee"]["attention"]
    assert outcomes(grades)["14"] == ("ambiguous", "")


def test_a_roster_of_registrars_ids_is_matched_by_name(batch, code):
    roster = "Student ID,Name\n12,Ana Ovale\n900,Ben Ito\n"
    grades = batch({"itoben_12_1_sums.py": code.six}, roster=roster)
    assert outcomes(grades) == {"12": ("missing", ""), "900": ("graded", "6")}


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (CANVAS.replace("10.00", "100.00"), "pass --scale"),
        (CANVAS.replace("10.00", "#REF!"), "line 3: the assignment's points are '#REF!'"),
        (CANVAS.replace("Sums", "Other"), "--column, from: 'Quiz"),
        (CANVAS.replace("Quiz", "Lab 2: Sums"), "--column"),
        (CANVAS.replace(",12,", ",11,"), "line 5: Lee, Sam .11. is listed twice"),
        (CANVAS.replace('"Ovale, Ana"', "Ovale, Ana"), "line 7: too many cells"),
        (CANVAS.replace(",11,", ",77,"), "nobody in"),
        ("name,email\nAna,a@example.edu", "goes after --roster"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_doubtful_gradebook_stops_the_run_before_grading(batch, code, out, export, message):
    with pytest.raises(UsageError, match=message):
        batch({"leesam_11_1_sums.py": code.ten}, gradebook=export)
    assert not (out / "grades.csv").exists()


@pytest.mark.parametrize("column", ["quiz", "Quiz (50)", "50"])
def test_a_column_can_be_named(sums, tmp_path, column):
    gradebook = read_gradebook(lay_out(tmp_path, {"g": CANVAS}) / "g", sums, column)
    assert (gradebook.title, gradebook.max_score) == ("Quiz (50)", 5)


@pytest.mark.parametrize(
    "text",
    [
        "Last name,First name,ID,Email,Section\nItō,Ben,7,b@x.edu,A\n",
        "\ufeffCS 101;;;;\r\n;;;;\r\nSURNAME;given_name;Student ID;E-Mail;section\r\n"
        " Itō ;Ben;7.0;b@x.edu;A\r\n;;;;\r\n",
        'Name\n\n\tname\tid\temail\tsection\t\n\t"Itō, Ben"\t7\tb@x.edu\tA\t\n',
    ],
)
def test_rosters_as_people_save_them(tmp_path, text):
    [ben] = read_roster(lay_out(tmp_path, {"r": text}) / "r")
    assert (str(ben), ben.aliases, ben.sections) == ("Itō, Ben (7)", {"7", "b@x.edu"}, ("A",))


def test_a_column_is_found_by_whole_words_only(sums, tmp_path):
    path = tmp_path / "export.csv"
    path.write_text(CANVAS.replace("Quiz", "Checksums"))
    assert read_gradebook(path, sums).title == "Project 3: Sums (51)"
    path.write_text(CANVAS.replace("Project 3: Sums", "Lab 12"))
    with pytest.raises(UsageError, match="name the column"):
        read_gradebook(path, sums, "Lab 1")


def test_an_only_column_that_is_empty_is_filled_only_on_request(sums, tmp_path):
    path = tmp_path / "export.csv"
    path.write_text("Student,ID,Section,Quiz 1 (7)\nPoints Possible,,,10\nAna,1,,\n")
    with pytest.raises(UsageError, match=r"with --column, from: 'Quiz 1 \(7\)'"):
        read_gradebook(path, sums)
    assert read_gradebook(path, sums, "Quiz 1").title == "Quiz 1 (7)"
