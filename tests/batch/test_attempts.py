"""Downloads from Blackboard and Brightspace: whose work it is, which attempt counts, and when."""

from datetime import datetime

import pytest
from support.classes import lay_out, outcomes, zipped
from support.systems import Blackboard, Brightspace, Student

from autograder.staff.intake.download import open_download

ANA = Student("Ana", "Ovale", "a_ovale", 11)
SAM, OTHER_SAM = Student("Sam", "Lee", "slee1", 12), Student("Sam", "Lee", "slee2", 13)
ON_TIME, LATE = datetime(2026, 10, 5, 9, 5), datetime(2026, 10, 7, 0, 30)
POLICY = 'time_zone = "Asia/Tokyo"\ndeadline = 2026-10-05\n[penalty]\npercent_per_day = 10'
STAMP = "attempt_2026-10-05-22-41-07"


@pytest.fixture(params=[Blackboard, Brightspace])
def lms(request):
    return request.param([ANA, SAM, OTHER_SAM], {"Sums": 10})


@pytest.fixture
def read(sums, tmp_path):
    def read(files, preferred=()):
        path = lay_out(tmp_path, {"in.zip": zipped(files)}) / "in.zip"
        with open_download(path, sums) as download:
            return download, [download.read(n, preferred) for n in range(len(download))]

    return read


def by_ana(lms, *uploads):
    return {lms.upload(ANA, "Sums", name, time): text for name, text, time in uploads}


def test_the_last_attempt_counts_and_is_late_by_the_courses_clock(batch, code, lms):
    files = by_ana(lms, ("sums.py", code.six, ON_TIME), ("Sums (1).py", code.ten, LATE))
    ana = batch(files, gradebook=lms.export(), policy=POLICY)[ANA.registrar_id]
    assert (ana["raw"], ana["days_late"], ana["total"], ana["attention"]) == ("10", "2", "8", "")


def test_a_later_attempt_may_hold_only_the_file_that_changed(read, lms):
    first = zipped({"hw/sums.py": "import tools", "hw/tools.py": "x = 1"})
    _, [ana] = read(by_ana(lms, ("hw.zip", first, ON_TIME), ("tools.py", "x = 2", LATE)))
    assert ana.files == {"sums.py": b"import tools", "tools.py": b"x = 2"}
    assert ana.upload.submitted_at == LATE


@pytest.mark.parametrize(("name", "text"), [("sums.py", "x = 1\r\n"), ("letter.pdf", "Sorry")])
def test_an_attempt_that_changes_nothing_makes_nobody_late(read, lms, name, text):
    _, [ana] = read(by_ana(lms, ("sums.py", "x = 1\n", ON_TIME), (name, text, LATE)))
    assert (ana.upload.submitted_at, ana.problems) == (ON_TIME, [])


def test_staff_can_pick_an_earlier_attempt_and_its_time_comes_with_it(read, lms):
    files = by_ana(lms, ("sums.py", "x = 1", ON_TIME), ("sums.py", "x = 2", LATE))
    _, [ana] = read(files, preferred=list(files)[:1])
    assert (ana.files, ana.upload.submitted_at) == ({"sums.py": b"x = 1"}, ON_TIME)


def test_blackboards_receipts_tell_the_title_from_the_login(read):
    files = {
        f"HW_1_s_1_{STAMP}.txt": "\ufeffNom\u00a0: Zoë (Zo) Lee (s_1)\r\nDevoir : HW_1",
        f"HW_1_s_1_{STAMP}_my_sums.py": "x = 1",
        f"HW_1_s_2_{STAMP}_sums.py": "x = 2",
        f"HW_1_s_3_{STAMP}.txt": "Name: Only Text (s_3)",
    }
    download, found = read(files)
    assert (download.layout, download.strays) == ("Blackboard", [])
    assert [(each.upload.label, each.hold) for each in found] == [
        ("Zoë (Zo) Lee (s_1)", None),
        ("s_2", None),
        ("Only Text (s_3)", "no files"),
    ]


def test_a_blackboard_login_is_no_other_students_id_and_a_group_is_known_by_name(batch, code):
    roster = "name,id,login,group\nAna Ovale,77,aovale,\nBen Ito,78,77,\n"
    roster += "Cy Cruz,79,cc,Red Team\nDi Dunn,80,dd,Red Team\n"
    files = {f"Sums_77_{STAMP}_sums.py": code.six, f"Sums_Red Team_{STAMP}_sums.py": code.ten}
    totals = {who: row["total"] for who, row in batch(files, roster=roster).items()}
    assert totals == {"77": "", "78": "6", "79": "10", "80": "10"}


@pytest.mark.parametrize(
    ("rest", "time"),
    [
        ("Oct 5, 2026 930 PM/sums.py", datetime(2026, 10, 5, 21, 30)),
        ("October 15, 2026 1205 AM - sums.py", datetime(2026, 10, 15, 0, 5)),
        ("5 Sept 2026 2130/hw - new/sums.py", datetime(2026, 9, 5, 21, 30)),
        ("5 août 2026 21h30/sums.py", None),
        ("05-10-2026 930 PM/sums.py", None),
    ],
)
def test_brightspaces_names(read, rest, time):
    download, [ana] = read({f"15-35 - Ana Ovale - Ruiz - {rest}": "x = 1", "index.html": ""})
    assert (download.layout, download.strays) == ("Brightspace", [])
    assert (ana.upload.label, ana.upload.submitted_at) == ("Ana Ovale - Ruiz (15)", time)
    assert ana.files == {"sums.py": b"x = 1"}


def test_attempts_in_an_unknown_order_are_left_to_the_staff(read):
    _, [ana] = read({f"1-2 - Ana - {d} août 2026 21h30/sums.py": f"x = {d}" for d in (5, 6)})
    assert ana.hold == "ambiguous"


def test_brightspaces_namesakes_wait_until_the_roster_tells_them_apart(batch, code, out):
    lms = Brightspace([ANA, SAM, OTHER_SAM], {"Sums": 10})
    work = {ANA: code.ten, OTHER_SAM: code.six}
    files = {lms.upload(who, "Sums", "sums.py", ON_TIME): text for who, text in work.items()}
    grades = batch(files, gradebook=lms.export())
    assert "Put 150013 in the right student's `folder` column" in grades["150013"]["attention"]
    lms.take((out / "gradebook-import.csv").read_bytes())
    assert lms.grades == {("a_ovale", "Sums"): 10}
    grades = batch(files, roster="login,folder\nslee2,150013\n")
    assert outcomes(grades)[OTHER_SAM.registrar_id] == ("graded", "6")
    assert outcomes(grades)[SAM.registrar_id] == ("missing", "")
