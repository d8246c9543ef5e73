"""A time, a team or a cell belongs to the work and the export that it came with."""

import shutil
import subprocess
import sys
import time

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, outcomes, override, read_csv, read_grades
from support.courses import solution_text

from autograder.commands import review
from autograder.support.errors import UsageError

CANVAS = "Student,ID,Section,Sums (51)\nAna,1,A,\nBen,2,B,\nCy,3,A,\nDi,4,A,\n"
POLICY = 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10\n'
ANAS = "Ana_7_assignsubmission_file/sums.py"
ON_TIME, LATE = "Monday, 5 October 2026, 9:00 AM", "Wednesday, 7 October 2026, 9:00 AM"


def worksheet(submitted):
    header = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
    return f'{header}Participant 7,Ana,Submitted for grading,,10,"{submitted}"\n'


def test_new_work_with_the_old_worksheet_is_held(batch, code, imported):
    batch({ANAS: code.six}, gradebook=worksheet(ON_TIME), policy=POLICY)
    for _ in range(2):
        grades = batch({ANAS: code.ten})
        assert (imported(), grades["7"]["flags"].split(":")[0]) == ({}, "old-time")
    batch({}, gradebook=worksheet(LATE))
    assert imported() == {"7": 8}


def test_a_new_worksheet_with_the_old_work_is_held(batch, code, imported):
    batch({ANAS: code.six}, gradebook=worksheet(ON_TIME), policy=POLICY)
    flag = batch({}, gradebook=worksheet(LATE))["7"]["flags"]
    assert imported() == {}
    fall = batch({}, overrides=override(7, f'accept = "{flag}"'))["7"]["flags"]
    assert imported() == {}  # they handed in the same file again, which is no new work
    batch({}, overrides=override(7, f'accept = ["{flag}", "{fall}"]'))
    assert imported() == {"7": 4.8}
    batch({ANAS: code.ten})
    assert imported() == {}


def test_an_old_time_waits_for_the_policy_that_makes_it_matter(batch, code, imported):
    batch({ANAS: code.six}, gradebook=worksheet(ON_TIME))
    batch({ANAS: code.ten})
    assert imported() == {"7": 10}
    batch({}, policy=POLICY)
    assert imported() == {}


def test_an_older_download_is_held_even_if_it_scores_more(batch, code, imported, tmp_path):
    batch({"ana_1_20_sums.py": code.six}, gradebook=CANVAS)
    shutil.rmtree(tmp_path / "in")
    assert "had a newer upload" in batch({"ana_1_10_sums.py": code.ten})["1"]["attention"]
    assert imported() == {}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL")
def test_a_rerun_that_is_killed_while_it_grades_leaves_all_old(batch, sums, code, out, tmp_path):
    batch({ANAS: code.six}, gradebook=worksheet(ON_TIME), policy=POLICY)
    before = (out / "gradebook-import.csv").read_bytes()
    slow = solution_text(sums, top="import time; time.sleep(1)")
    lay_out(tmp_path, {f"in/{ANAS}": slow, "gradebook": worksheet(LATE)})
    saved = len(list((out / ".batch" / "files").iterdir()))
    call = [sys.executable, sums.course.root / "grader.py", "batch", tmp_path / "in", "--out", out]
    with subprocess.Popen([*call, "--unconfined"], stdout=subprocess.DEVNULL) as process:
        while len(list((out / ".batch" / "files").glob("[!.]*"))) == saved:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    review.main([str(out), "--update"], sums.course)
    assert (out / "gradebook-import.csv").read_bytes() == before
    assert read_grades(out)["7"]["late"] == "no"


@pytest.mark.parametrize("title", ["Sums quiz", "Sums (redo)", "Pre-Sums", "Sums feedback form"])
def test_a_column_that_only_has_the_title_in_it_is_not_filled(batch, code, title):
    with pytest.raises(UsageError, match="--column"):
        batch({"ana/sums.py": code.ten}, gradebook=f"Student,ID,{title} (5),Lab 3 (6)\nAna,1,,\n")


@pytest.mark.parametrize("second", ["hw1_fixed.py", "work.rar", "work.ipynb"])
def test_a_later_attempt_that_cannot_be_used_holds_the_grade(batch, code, imported, second):
    first, later = (f"Sums_ana_attempt_2026-10-0{day}-12-00-00_" for day in (3, 4))
    files = {f"{first}sums.py": code.six, f"{first}scratch.py": "", f"{first}partner.txt": "Ben"}
    batch(files, gradebook=CANVAS)
    assert imported() == {"1": 6, "2": 6}
    grades = batch({later + second: code.ten})
    assert (imported(), second in grades["1"]["attention"]) == ({}, True)


@pytest.mark.parametrize(
    ("deadline", "expected"),
    [("2026-10-07", {"1": 8, "3": 10}), ("2026-10-04", {"1": 8, "2": 8, "3": 10})],
)
def test_canvas_may_not_know_a_sections_deadline(batch, code, imported, deadline, expected):
    policy = POLICY.replace("percent_per_day = 10", "percent = 20") + f"sections.B = {deadline}"
    names = ["ana_LATE_1_1_sums.py", "ben_LATE_2_2_sums.py", "cy_3_3_sums.py"]
    batch(dict.fromkeys(names, code.ten), gradebook=CANVAS, policy=NO_CANVAS_POLICY + policy)
    assert imported() == expected


def test_a_folder_keeps_its_teams(batch, code, imported, capsys):
    roster = "name,id,group\nAna,1,Red\nBen,2,{}\nCy,3,Blue\nDi,4,{}"
    files = {"Red/sums.py": code.ten, "Blue/sums.py": code.six}
    batch(files, gradebook=CANVAS, roster=roster.format("Red", "Blue"))
    batch({}, roster=roster.format("Blue", "Red"))
    assert imported() == {"1": 10, "2": 10, "3": 6, "4": 6}
    assert "This folder keeps its teams" in capsys.readouterr().out
    batch({"Blue/sums.py": code.six + "# Again\n"})
    assert imported() == {"1": 10, "3": 6}  # is Di still in Blue, and is Ben?
    batch({}, "--forget", "teams")
    assert imported() == {"1": 10, "3": 6, "4": 10}  # and Ben's grade has fallen


def test_nobody_joins_a_team_that_has_handed_in(batch, code, imported):
    roster = "name,id,group\nAna,1,Red\nBen,2,Red\nCy,3,"
    batch({"Red/sums.py": code.ten}, gradebook=CANVAS, roster=roster)
    assert batch({}, roster=roster + "Red")["3"]["flags"].startswith("team-joined")
    batch({}, overrides=override(3, 'upload = "Red"'))
    assert imported() == {"1": 10, "2": 10, "3": 10}


def test_one_who_leaves_stops_nobody_and_keeps_their_extension(batch, code, imported, capsys):
    files = {f"Sums_{who}_attempt_2026-10-06-12-00-00_sums.py": code.ten for who in ("ana", "ben")}
    policy = (
        NO_CANVAS_POLICY
        + POLICY
        + 'sections.B = 2026-10-05\nextensions = [{student = "Ben", days = 1}]'
    )
    batch(files, gradebook=CANVAS, policy=policy, overrides=override(2, "extra = 1"))
    assert imported() == {"1": 9, "2": 11}
    batch({}, gradebook=CANVAS.replace("Ben,2,B,\n", ""))
    assert (imported(), "'B' any more" in capsys.readouterr().out) == ({"1": 9}, True)
    batch({}, gradebook=CANVAS)
    assert imported() == {"1": 9, "2": 11}


def test_a_misspelt_extension_holds_the_one_whom_it_may_mean(batch, code, imported):
    files = {f"Sums_{who}_attempt_2026-10-06-12-00-00_sums.py": code.ten for who in ("ana", "ben")}
    policy = NO_CANVAS_POLICY + POLICY + 'extensions = [{student = "Anna", days = 1}]'
    assert "'Anna'" in batch(files, gradebook=CANVAS, policy=policy)["1"]["attention"]
    assert imported() == {"2": 9}


GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
Teilnehmer/in1;Ana;Zur Bewertung abgegeben;;10,00;Ja;Montag, 5. Oktober 2026, 09:00;-
Teilnehmer/in2;Ben;Zur Bewertung abgegeben - 1 Tag zu spät;;10,00;Ja;\
Dienstag, 6. Oktober 2026, 21:00;-
Teilnehmer/in3;Cy;Entwurf (nicht abgegeben);;10,00;Nein;Montag, 5. Oktober 2026, 09:00;-
Teilnehmer/in4;Di;Zur Bewertung abgegeben - Verlängert bis: Freitag, 9. Oktober 2026, 12:00;\
;10,00;Ja;Dienstag, 6. Oktober 2026, 21:00;-
"""


def test_a_german_worksheet(batch, code, out):
    names = enumerate(["Ana", "Ben", "Cy", "Di"], start=1)
    files = {f"{name}_{n}_assignsubmission_file/sums.py": code.ten for n, name in names}
    grades = batch(files, gradebook=GERMAN, policy=POLICY)
    assert [row[3] for row in read_csv(out / "gradebook-import.csv", ";")[1:]] == ["10,00", "9,00"]
    assert (grades["3"]["flags"], grades["4"]["flags"]) == ("draft locked", "lateness")


def test_a_worksheet_in_an_unknown_language_is_held_until_it_is_read(batch, code, reviewer):
    sheet = (
        "Tunniste,Nimi,Tila,Arvosana,Maksimi,Voi muuttaa\nOsallistuja 7,Ana,Lähetetty,,10,Kyllä\n"
    )
    assert "Lähetetty" in batch({ANAS: code.ten}, gradebook=sheet)["7"]["attention"]
    kim = reviewer()
    for topic in ("Drafts", "The gradebook"):
        assert not kim.grade(7).settled
        kim.decide("accept", 7, choice=topic)
    assert kim.grade(7).settled


def test_a_profile_name_is_not_the_students_name(batch, code, imported):
    roster = "identifier,github_username,github_id,name\nAna,octo,71,Ben\nBen,cat,72,\nCy,,,\n"
    batch(
        {"hw-octo/sums.py": code.ten, "hw-cat/sums.py": code.six}, gradebook=CANVAS, roster=roster
    )
    assert imported() == {"1": 10, "2": 6}


@pytest.mark.parametrize(
    ("cell", "flag", "held"),
    [
        ("Needs Grading", "", "no"),
        ("Needs Grading(9.00)", "replaces", "no"),
        ("Exempt", "unread-cell", "yes"),
        ("B+", "unread-cell", "yes"),
    ],
)
def test_a_cell_that_cannot_be_read_is_not_replaced_unasked(batch, code, cell, flag, held):
    export = f"Last Name,First Name,Username,Sums [Total Pts: 10] |5\nOvale,Ana,ana,{cell}\n"
    row = batch({"ana/sums.py": code.six}, gradebook=export)["ana"]
    assert (row["flags"].split(":")[0], row["held"]) == (flag, held)


def test_brightspace_may_cut_a_grade_down(batch, code):
    export = "Username,Sums Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#ana,,#\n"
    gift = override('"ana"', "extra = 2")
    assert (
        batch({"ana/sums.py": code.ten}, gradebook=export, overrides=gift)["ana"]["held"] == "yes"
    )
    assert batch({}, overrides=gift + 'accept = "capped"')["ana"]["held"] == "no"


@pytest.mark.parametrize(
    "name",
    [
        "202020-29393 - aovale Ana Ovale - Sep 20, 2026 1035 PM/sums.py",
        "Sums_aovale_Tentative_2026-03-11-00-00-47_sums.py",
        "Sums_aovale_Versuch_2026-03-11-00-00-47_sums.py",
    ],
)
@pytest.mark.parametrize("columns", [",Last Name,First Name", ""])
def test_other_sites_names_are_read(batch, code, name, columns):
    export = f"Username{columns},Sums Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
    export += f"#aovale{columns and ',Ovale,Ana'},,#\n"
    assert outcomes(batch({name: code.six}, gradebook=export)) == {"aovale": ("graded", "6")}


def test_the_staff_are_asked_once_about_canvas_s_own_late_policy(batch, code, reviewer):
    files = {"ana_LATE_1_1_sums.py": code.ten, "ben_2_2_sums.py": code.ten}
    batch(files, gradebook=CANVAS, policy="penalty.percent = 10")
    kim = reviewer()
    assert (kim.imported(), kim.flags(1)) == ({2: 10}, ["canvas-policy"])
    kim.decide("canvas_is_off", 1)
    batch({"cy_LATE_3_3_sums.py": code.ten})
    assert kim.imported() == {1: 9, 2: 10, 3: 9}


@pytest.mark.parametrize(
    ("name", "encoding"), [("Иванова", "cp1251"), ("山田", "shift_jis"), ("Иванова", "utf-8")]
)
def test_an_encoding_that_had_to_be_assumed_is_named(batch, code, capsys, name, encoding):
    batch({"ana/sums.py": code.ten}, roster=f"name,login\n{name},ana\n".encode(encoding))
    said = capsys.readouterr().out
    assert said.count(
        'read as Windows-1252 (Western European). If names look wrong, save it as "CSV UTF-8"'
    ) == (encoding != "utf-8")


def test_an_older_download_brings_back_no_zero(batch, code, imported, tmp_path):
    zero = override(1, "total = 0")
    batch({"ben_2_1_sums.py": code.six}, gradebook=CANVAS, overrides=zero)
    batch({"ana_1_2_sums.py": code.ten})
    (tmp_path / "in" / "ana_1_2_sums.py").unlink()
    for _ in range(2):
        flag = batch({})["1"]["flags"]
        assert imported() == {"2": 6}
    batch({}, overrides=zero + override(1, f'accept = "{flag}"'))
    assert imported() == {"1": 0, "2": 6}


@pytest.mark.parametrize("is_left", [[], ["ben/partner.txt"]])
def test_lost_work_is_not_replaced_by_a_partners(batch, code, imported, tmp_path, is_left):
    files = {"ana/sums.py": code.ten, "ana/partner.txt": "Ben", "ben/sums.py": code.six}
    batch(files, gradebook=CANVAS)
    shutil.rmtree(tmp_path / "in" / "ben")
    batch(dict.fromkeys(is_left, "Ana"))
    assert imported() == {"1": 10}


def test_an_older_upload_is_held_for_the_partner_that_it_names(batch, code, imported, tmp_path):
    batch({"ana_1_20_sums.py": code.six}, gradebook=CANVAS)
    shutil.rmtree(tmp_path / "in")
    batch({"ana_1_10_sums.py": code.ten, "ana_1_11_partner.txt": "Ben"})
    assert imported() == {}


def group_worksheet(*groups):
    """Red has handed in on time, and any other group late."""
    rows = ["Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission)"]
    for number, (name, group) in enumerate(zip(["Ana", "Ben", "Cy"], groups, strict=True), 1):
        time = ON_TIME if group.startswith("Red") else LATE
        rows.append(f'Participant {number},{name},Submitted for grading,{group},,10,"{time}"')
    return "\n".join(rows)


@pytest.fixture
def groups(batch, code):
    files = {
        "Red_71_assignsubmission_file/sums.py": code.ten,
        "Blue_72_assignsubmission_file/sums.py": code.six,
    }
    batch(files, gradebook=group_worksheet("Red", "Red", "Blue"), policy=POLICY)


def test_a_new_group_does_not_give_its_time_to_the_old_groups_work(batch, groups, imported):
    batch({}, gradebook=group_worksheet("Red", "Blue", "Blue"))
    assert imported() == {"1": 10, "2": 10, "3": 4.8}
    assert batch({}, gradebook=group_worksheet("Red", "Red", "Red"))["3"]["flags"] == "lateness"


def test_a_group_may_change_its_name(batch, groups, imported, tmp_path):
    folder = tmp_path / "in" / "Red_71_assignsubmission_file"
    folder.rename(folder.with_name("Red Sox_71_assignsubmission_file"))
    for _ in range(2):
        batch({}, gradebook=group_worksheet("Red Sox", "Red Sox", "Blue"))
        assert imported() == {"1": 10, "2": 10, "3": 4.8}


@pytest.mark.parametrize(
    ("others", "expected"),
    [("", {}), ("cy_3_3", {"3": 10}), ("cy_3_3 di_4_4", {"1": 10, "3": 10, "4": 10})],
)
def test_a_students_new_name_is_not_a_groups_name(batch, code, imported, others, expected):
    roster = "name,id,group\nAna,1,Red\nBen,2,Red\nCy,3,Blue\nDi,4,Green"
    files = {f"{who}_sums.py": code.ten for who in ["stone_1_1", *others.split()]}
    batch(files, gradebook=CANVAS, roster=roster)
    assert imported() == expected


@pytest.mark.parametrize("has_gap", [True, False])
def test_a_newcomer_does_not_get_the_work_of_a_namesake_who_left(batch, code, has_gap):
    export = "Username,Last Name,First Name,Sums Points Grade <Numeric MaxPoints:10>\n#b,Ito,Ben,\n"
    names = ["1-9 - Sam Lee", "2-9 - Ben Ito"]
    files = {f"{name} - Oct 5, 2026 930 PM/sums.py": code.ten for name in names}
    batch(files, gradebook=export + "#slee,Lee,Sam,", overrides=override('"slee"', "extra = -1"))
    if has_gap:
        batch({}, gradebook=export)
    for _ in range(2):
        row = batch({}, gradebook=export + "#slee2,Lee,Sam,")["slee2"]
        assert (row["total"], row["flags"].split(":")[0]) == ("", "may-be-theirs")
    assert batch({}, roster="login,folder\nslee2,1")["slee2"]["total"] == "10"


def test_an_extension_outlasts_the_login_that_it_names(batch, code, imported):
    policy = POLICY + 'extensions = [{student = "ao1", days = 2}]'
    batch({ANAS: code.ten}, gradebook=worksheet(LATE), policy=policy, roster="name,login\nAna,ao1")
    for _ in range(2):
        batch({}, "--forget", "roster")
        assert imported() == {"7": 10}


@pytest.mark.parametrize("change", ["extension", "deadline", "Canvas's date"])
def test_days_late_belong_to_their_deadline(batch, code, imported, tmp_path, change):
    policy, said = NO_CANVAS_POLICY + POLICY, override(1, "days_late = 3")
    batch({"ana_LATE_1_1_sums.py": code.ten}, gradebook=CANVAS, policy=policy, overrides=said)
    assert imported() == {"1": 7}
    if change == "Canvas's date":
        (tmp_path / "in/ana_LATE_1_1_sums.py").rename(tmp_path / "in/ana_1_1_sums.py")
    elif change == "deadline":
        policy = policy.replace("10-05", "10-07")
    else:
        policy += "extensions = [{student = 1, days = 2}]"
    for _ in range(2):
        flag = batch({}, policy=policy)["1"]["flags"]
        assert imported() == {}
    batch({}, overrides=said + override(1, f'accept = "{flag}"'))
    assert imported() == {"1": 7}
    batch({}, overrides=override(1, "days_late = 1"))
    assert imported() == {"1": 9}


def test_one_who_joins_a_group_that_then_hands_in_again_is_held(batch, groups, code, imported):
    sheet = group_worksheet("Red", "Blue", "Blue").replace(LATE, LATE.replace("9:00", "9:30"))
    for _ in range(2):
        batch({"Blue_72_assignsubmission_file/sums.py": code.ten}, gradebook=sheet)
        assert imported() == {"1": 10, "3": 8}


def test_a_newcomer_is_not_the_partner_of_a_namesake_who_left(batch, code, imported):
    batch({"ana_1_1_sums.py": code.ten, "ana_1_2_partner.txt": "Ben"}, gradebook=CANVAS)
    grades = batch({}, gradebook=CANVAS.replace("Ben,2", "Ben,9"))
    assert (imported(), grades["1"]["flags"].split(":")[0]) == ({"1": 10}, "partner-unclear")


def test_another_teams_name_is_no_new_name(batch, code, imported):
    roster = "name,id,group\nAna,1,{}\nBen,2,{}"
    batch({"Blue/sums.py": code.ten}, gradebook=CANVAS, roster=roster.format("Red", "Blue"))
    batch({}, roster=roster.format("Blue", "Red"))
    assert imported() == {"2": 10}


def test_an_older_download_brings_back_no_shared_decision(batch, code, imported, tmp_path):
    files = {"ana_1_1_sums.py": code.ten, "ana_1_2_partner.txt": "Ben"}
    batch(files, gradebook=CANVAS, overrides=override(2, "extra = -4\nshared = true"))
    batch({"ben_2_3_sums.py": code.six, "ben_2_4_partner.txt": "Ana"})
    for path in (tmp_path / "in").glob("ben_*"):
        path.unlink()
    assert batch({})["1"]["flags"].startswith("gone-work")
    assert imported() == {}
