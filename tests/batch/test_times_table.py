"""`batch --times`: reading the table, whose each row is, and when a time is in doubt."""

import random
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, override

from autograder.staff.roster import hand_in_times
from autograder.staff.roster.hand_in_times import read_hand_in_times
from autograder.support.errors import UsageError

ZONE = ZoneInfo("America/New_York")
POLICY = f"""{NO_CANVAS_POLICY}time_zone = "America/New_York"
deadline = 2026-10-15 17:00:00
penalty.percent_per_day = 10
"""
ON_TIME, ONE_DAY, TWO_DAYS = "2026-10-15 17:00:59", "2026-10-15 17:01", "2026-10-17 09:00"


def read(text, folder):
    rows = read_hand_in_times(lay_out(folder, {"times": text}) / "times", ZONE)
    return [(row.who.name or row.who.folder, str(row.span.in_zone(ZONE).end)[:16]) for row in rows]


def table(*rows, header="student,submitted"):
    return "\n".join([header, *map(",".join, rows)])


def results(grades):
    """Return each total, or the flag that holds it."""
    return {
        who: row["flags"].split(":")[0] if row["held"] == "yes" else row["total"]
        for who, row in grades.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "login,time\nana,2026-10-05 22:41",
        "\ufeffHand-ins\n\nLOGIN;Submitted At;Due\n\nana;5 Oct 2026 10:41 PM;2026-10-04\nben;-;",
        "login\tDate\tTime\nana\t2026-10-05\t22:41:07",
        "login,Submitted (UTC)\nana,2026-10-06 02:41",
        "login,time,time zone\nana,2026-10-06 04:41,UTC+2",
        "login,Submitted (America/Los_Angeles)\nana,2026-10-05 19:41",
        "login,Submitted Europe/Paris\nana,2026-10-06 04:41",
        "login,Submitted (EDT)\nana,2026-10-05 22:41",
        "login,Submitted (YYYY-MM-DD HH:MM)\nana,2026-10-05 22:41",
        "login,SUBMITTED AT\nana,2026-10-05 22:41",
        "login,time,UTC offset\nana,2026-10-05 16:41,-10:00",
        "login,time,offset\nana,2026-10-06 08:11,+0530",
        "login,time,timezone\nana,2026-10-06 11:41,asia/tokyo",
        "login,Submitted (UTC)\nana,2026-10-05T22:41-04:00",
        "repository,pushed_at\nhttps://git.example.edu/c/ana.git,Mon Oct 5 19:41:07 2026 -0700",
        "login,submission id,timestamp\nana,1234567890,1791254467",
        "login,submitted,submission time,time\nana,yes,2026-10-06T02:41Z,2026-11-01\nben,no,none,",
    ],
)
def test_spellings_of_one_table(text, tmp_path):
    assert read(text, tmp_path) == [("ana", "2026-10-05 22:41")]


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        *((f"Submitted{zone}", "") for zone in (" (Pacific)", " [PT]", " Pacific Time", " CET")),
        *(("Submitted", zone) for zone in ("PST", "Pacific", "-300", "7", "Mars/Olympus")),
    ],
)
def test_a_zone_that_is_not_clear_is_refused(title, cell, tmp_path):
    with pytest.raises(UsageError, match="not clear which time zone"):
        read(f"login,{title},zone\nana,2026-10-05 22:41,{cell}", tmp_path)


def test_a_time_that_stands_for_none_is_refused(tmp_path):
    with pytest.raises(UsageError, match="cannot be a time of handing in"):
        read(table(("ana", "0001-01-01T00:00:00Z")), tmp_path)


@pytest.mark.parametrize(("other", "day"), [("10/25/2026", "05-10"), ("25/10/2026", "10-05")])
def test_the_other_rows_tell_whether_the_day_comes_first(other, day, tmp_path):
    rows = read(table(("ana", "5/10/2026 9:00"), ("ben", other)), tmp_path)
    assert rows[0] == ("ana", f"2026-{day} 09:00")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,when\nana,2026-10-05", "no header row"),
        ("login,last access\nana,2026-10-05", 'a column called "submitted"'),
        ("login,submitted,uploaded\nana,2026-10-05,2026-10-06", "'submitted' or 'uploaded'"),
        ("login,time\nana,5/10/2026 9:00", "line 2: .* could be more than one date"),
        ("login,time\nana,2026-10-05\nben,46301.02", "line 3: .* is not a date"),
        ("login,time (CST)\nana,2026-10-05 9:00", "line 2: .*CST"),
        ("login,time\n,2026-10-05", "line 2: this row has a time, but no student"),
        ("login,assignment,time\nana,1,2026-10-05\nben,2,2026-10-05", "several assignments"),
        ("login,time" + "\nana,2026-10-05" * 4, "more than 3 rows"),
    ],
)
def test_an_unclear_table_is_refused(text, message, tmp_path, monkeypatch):
    monkeypatch.setattr(hand_in_times, "MAX_ROWS", 3)
    with pytest.raises(UsageError, match=message):
        read(text, tmp_path)


def test_any_spelling_of_random_times_reads_back(tmp_path):
    rng = random.Random(0)
    spellings = ["%Y-%m-%dT%H:%M:%S%z", "%a %b %d %H:%M:%S %Y %z", "%d %B %Y %I:%M %p %z"]
    start = datetime(2026, 1, 1, tzinfo=timezone.utc)
    times = [start + timedelta(minutes=rng.randrange(525_600)) for _ in range(100)]
    zones = [timezone(timedelta(minutes=30 * rng.randint(-22, 26))) for _ in times]
    texts = [
        t.astimezone(z).strftime(rng.choice(spellings)) for t, z in zip(times, zones, strict=True)
    ]
    rows = read(table(*(("ana", text) for text in texts)), tmp_path)
    assert rows == [("ana", str(time.astimezone(ZONE))[:16]) for time in times]


def test_folders_get_their_times_and_each_doubt_holds(batch, code, capsys):
    rows = [("a", ON_TIME), ("b", ONE_DAY), ("gone", ON_TIME)]
    rows += [("d", ON_TIME), ("d", TWO_DAYS), ("e", ONE_DAY), ("e", "2026-10-16 09:00")]
    rows += [("f", "2026-10-14"), ("g", "2026-10-15")]
    files = {f"{name}/sums.py": code.ten for name in "abcdefg"}
    grades = batch(files, times=table(*rows), policy=POLICY)
    held = dict.fromkeys("cdg", "lateness")
    assert results(grades) == {"a": "10", "b": "9", "e": "9", "f": "10"} | held
    for who, words in [("c", "no row"), ("d", "several times"), ("g", "only the day")]:
        assert words in grades[who]["attention"]
    assert "fit nobody in the class: 4." in capsys.readouterr().out


def test_a_row_finds_its_upload_by_any_name(batch, code):
    roster = "name,id,email,folder\nAna Ovale,1,ana@example.edu,ana-o\nSam Lee,2,,sam\n"
    roster += "Sam Lee,3,,lee\nCy Cruz,4,,red\nDi Park,5,,red\nEd Kim,6,,ed\nFay Wu,7,,fay"
    files = {
        f"hw-1-{name}/sums.py": code.ten for name in ("ana-o", "sam", "lee", "red", "ed", "fay")
    }
    rows = [
        ("ANA@example.edu", "", ONE_DAY),
        ("Sam Lee", "", TWO_DAYS),
        ("Sam Lee", "lee", ON_TIME),
    ]
    rows += [("Park Di", "", TWO_DAYS), ("", "hw-1-ed", ONE_DAY), ("Fay Wu", "hw-1-ed", ONE_DAY)]
    times = table(*rows, header="student,repo,submitted")
    grades = batch(files, roster=roster, times=times, policy=POLICY)
    assert results(grades) == {"1": "9", "4": "8", "5": "8", "6": "9"} | dict.fromkeys(
        "237", "lateness"
    )


def test_a_time_must_fit_canvas_late_mark(batch, code):
    cases = {
        ("_LATE", TWO_DAYS): "8",
        ("_LATE", ON_TIME, TWO_DAYS): "8",  # the mark rules out the first attempt
        ("_LATE", "2026-10-15"): "9",
        ("_LATE", ON_TIME): "lateness",
        ("_LATE",): "lateness",
        ("", ON_TIME): "10",
        ("", "2026-10-15"): "10",
        ("",): "10",
        ("", TWO_DAYS): "lateness",
        ("", ON_TIME, TWO_DAYS): "lateness",  # the download may be old
    }
    files, rows = {}, []
    for number, (mark, *times) in enumerate(cases, start=10):
        files[f"sam{chr(87 + number)}{mark}_{number}_900{number}_sums.py"] = code.ten
        rows += [(str(number), time) for time in times]
    grades = batch(files, times=table(*rows, header="id,submitted"), policy=POLICY)
    assert [results(grades)[str(n)] for n in range(10, 20)] == list(cases.values())

    extension = 'extensions = [{ student = "10", days = 2 }, { student = "18", days = 2 }]'
    grades = results(batch({}, policy=POLICY + extension))
    assert grades["10"] == grades["18"] == "10"


def test_a_table_may_not_contradict_the_downloads_own_times(batch, code):
    name = "Sums_{}_attempt_2026-10-17-09-00-00_sums.py"
    files = {name.format(login): code.ten for login in ("ana", "ben", "cy")}
    grades = batch(files, times=table(("ana", TWO_DAYS), ("ben", ON_TIME)), policy=POLICY)
    assert results(grades) == {"ana": "8", "ben": "lateness", "cy": "8"}


@pytest.mark.parametrize("name", ["ana/sums.py", "ana_LATE_11_90001_sums.py"])
def test_new_work_never_gets_the_old_tables_time(batch, code, name):
    def grade(text, *rows):
        return list(
            results(
                batch({name: text}, times=table(("zed", ONE_DAY), *rows), policy=POLICY)
            ).values()
        )

    assert grade(code.six, ("ana", ONE_DAY)) == ["5.4"]
    assert grade(code.ten) == ["lateness"]
    assert grade(code.ten, ("ana", ONE_DAY)) == ["old-time"]
    assert grade(code.ten, ("ana", TWO_DAYS)) == ["8"]


def test_old_work_never_gets_the_new_tables_time(batch, code):
    batch({"ana/sums.py": code.six}, times=table(("ana", ON_TIME)), policy=POLICY)
    grades = batch({}, times=table(("ana", TWO_DAYS)))
    assert results(grades) == {"ana": "old-download"}
    accepted = override('"ana"', f'accept = "{grades["ana"]["flags"].split()[0]}"')
    assert results(batch({}, overrides=accepted)) == {"ana": "fall"}


def test_the_table_is_remembered_and_can_be_forgotten(batch, code, reviewer, tmp_path, capsys):
    batch({"ana/sums.py": code.ten}, times=table(("ana", "2026-10-17T13:00Z")))
    assert "no --policy gives a deadline" in capsys.readouterr().out
    assert results(batch({}, policy=POLICY)) == {"ana": "8"}
    assert "Using --times" in capsys.readouterr().out
    (tmp_path / "times").unlink()
    assert [grade.total for grade in reviewer().session.grades] == [8]
    with pytest.raises(UsageError, match="--forget times"):
        batch({})
    assert results(batch({}, "--forget", "times")) == {"ana": "lateness"}


def test_a_time_in_another_year_is_held(batch, code):
    times = table(("ana", ON_TIME.replace("2026", "2025")), ("ben", "2027-10-15 09:00"))
    grades = batch({"ana/sums.py": code.ten, "ben/sums.py": code.ten}, times=times, policy=POLICY)
    assert [(row["held"], "its year" in row["attention"]) for row in grades.values()] == [
        ("yes", True)
    ] * 2
