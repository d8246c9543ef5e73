"""Deadlines, extensions, penalties and the instructor's overrides."""

from datetime import datetime

import pytest
from support.classes import NO_CANVAS_POLICY, lay_out, outcomes

from autograder.model.manifest import Manifest, Question
from autograder.staff.grades.steps import Step, add_up
from autograder.staff.lms.uploads import Upload
from autograder.staff.policy.deadlines import Policy
from autograder.staff.policy.files import read_rules
from autograder.staff.roster.names import Names
from autograder.staff.roster.people import Directory, Person
from autograder.support.errors import UsageError

PEOPLE = {
    "ana": Person("Ana Ovale", sections=["001"]),
    "ben": Person("Ben Ito", sections=["001, 002, and D01"]),
    "cy": Person("Cy Cruz", aliases={"ccruz"}, sections=["0021"]),
}
POLICY = """\
time_zone = "America/Los_Angeles"
deadline = 2026-10-31 23:59:00
[sections]
"002" = "Nov 2, 2026 5 pm"
[penalty]
percent_per_day = 10
max_percent = 30
[[extensions]]
student = "ccruz"
days = 2
"""


@pytest.fixture
def policy(tmp_path):
    names = Names(Directory(PEOPLE.values()), {})
    return lambda text: Policy(read_rules(lay_out(tmp_path, {"p": text}) / "p", "sums"), names)


def cost(policy, lateness, earned):
    """Return the penalty, on an assignment of 45 points."""
    penalty = policy.rules.file.penalty
    late = Step("late", penalty.percent_for(lateness.days), of_possible=penalty.of == "possible")
    manifest = Manifest("Sums", 45, ["sums.py"], [Question("q1", 45)])
    return add_up([Step("checks", earned, "q1"), late], manifest).penalty


@pytest.mark.parametrize(
    ("who", "utc", "days", "penalty"),
    [
        ("ana", "11-01 06:59:59", None, 0),
        ("ana", "11-01 07:00:00", 1, 4),
        ("ana", "11-02 07:59:00", 1, 4),  # the clocks go back, so that day has 25 hours
        ("ana", "11-02 08:00:00", 2, 8),
        ("ana", "12-01 00:00:00", 30, 12),
        ("ben", "11-03 01:00:00", None, 0),
        ("ben", "11-03 01:01:00", 1, 4),
        ("cy", "11-03 07:59:00", None, 0),
        ("cy", "11-03 08:00:00", 1, 4),
    ],
)
def test_days_late_and_their_cost(policy, who, utc, days, penalty):
    upload = Upload("Gradescope", [], submitted_at=datetime.fromisoformat(f"2026-{utc}+00:00"))
    rules = policy(POLICY)
    lateness = rules.lateness(PEOPLE[who], upload)
    assert (lateness.days, cost(rules, lateness, 40)) == (days, penalty)


def test_grace_and_a_penalty_on_the_points_possible(policy):
    text = "grace_minutes = 5\n" + POLICY.replace("[penalty]", '[penalty]\nof = "possible"')
    rules, ana = policy(text), PEOPLE["ana"]
    for minute, earned, penalty in [(4, 40, 0), (5, 40, 4.5), (5, 3, 3)]:
        upload = Upload("Gradescope", [], submitted_at=datetime(2026, 11, 1, 0, minute))
        assert cost(rules, rules.lateness(ana, upload), earned) == penalty


@pytest.mark.parametrize("time", ["", "03/11/2026 10:00", "Dienstag, 3. November 2026"])
def test_an_unknown_time_is_a_doubt(policy, time):
    lateness = policy(POLICY).lateness(Person("Dee"), Upload("Moodle", []), time)
    assert not lateness.late
    assert lateness.doubt


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('time_zone = "America/Los_Angeles"', "", "needs a `time_zone`"),
        ("America/Los_Angeles", "Pacific", "is not a name like"),
        ("Nov 2, 2026 5 pm", "02/11/2026", "more than one date"),
        ("Nov 2, 2026 5 pm", "Nov 2", "more than one date"),
        ("Nov 2, 2026 5 pm", "2026-11-02 17:00 XYZ", "not a date"),
        ('"002"', '"003"', "no student is in section '003'"),
        ("days = 2", "", "either `until` or `days`"),
        ("max_percent", "maximum", "unknown field `maximum`"),
        ("time_zone", "format = 2\ntime_zone", "format"),
    ],
)
def test_a_mistake_in_the_policy_is_named(policy, old, new, message):
    with pytest.raises(UsageError, match=message):
        policy(POLICY.replace(old, new))


def test_canvas_marks_cost_nothing_unless_configured(batch, code):
    files = {f"s{n}_LATE_{n}_{n}_sums.py": code.ten for n in (1, 2)}
    files["s3_3_3_sums.py"] = code.ten
    late = {who: (row["late"], row["total"]) for who, row in batch(files).items()}
    assert late == {"1": ("yes", "10"), "2": ("yes", "10"), "3": ("no", "10")}
    grades = batch(files, policy="[penalty]\npercent = 25\n[[extensions]]\nstudent = 2\ndays = 1")
    assert [(row["raw"], row["total"]) for row in grades.values()] == [
        ("10", "7.5"),
        ("10", "10"),
        ("10", "10"),
    ]
    assert "extension" in grades["2"]["attention"]


def test_each_member_of_a_gradescope_team_has_their_own_deadline(batch, code):
    metadata = """\
submission_1:
  :submitters:
  - {":name": Ana, ":sid": '7', ":email": other@example.edu}
  - {":name": Benjamin, ":sid": '', ":email": ben@example.edu}
  :created_at: 2026-10-06 12:00:00.000000000 Z
"""
    grades = batch(
        {"submission_metadata.yml": metadata, "submission_1/sums.py": code.ten},
        roster="name,id,email,section\nAna Ovale,007,,A\nBen Ito,8,ben@example.edu,B",
        policy='time_zone = "UTC"\npenalty.percent = 10\n'
        "[sections]\nA = 2026-10-05\nB = 2026-10-06",
    )
    assert outcomes(grades) == {"007": ("graded", "9"), "8": ("graded", "10")}


def test_overrides_apply_on_every_run_and_their_reasons_stay_private(batch, code, out):
    files = {
        "ana_LATE_1_1_sums.py": code.six,
        "ana_LATE_1_2_partner.txt": "Dee",
        "ben_LATE_2_3_sums.py": code.six,
        "cy_3_4_sums.py": code.ten,
        "cy_3_5_sums-1.py": code.six,
    }
    options = {
        "roster": "id,name\n1,Ana\n2,Ben\n3,Cy\n4,Dee\n5,Eli",
        "policy": "penalty.percent=50",
    }
    assert outcomes(batch(files, **options))["3"] == ("ambiguous", "")
    text = (out / "overrides.toml").read_text()
    for student, decision in [
        ("ana", "scores = {Q2 = 2}"),
        ("2", "total = 9"),
        ("Cy", 'use = "cy_3_5_sums-1.py"'),
        ("eli", "total = 0"),
    ]:
        text += f'[[override]]\nstudent = "{student}"\nreason = "confidential"\n{decision}\n'
    (out / "overrides.toml").write_text(text)
    for _ in range(2):
        assert outcomes(batch(files, **options)) == {
            "1": ("overridden", "4"),
            "2": ("overridden", "9"),
            "3": ("graded", "6"),
            "4": ("overridden", "4"),
            "5": ("overridden", "0"),
        }
    assert (out / "overrides.toml").read_text() == text
    assert "confidential" in (out / "report.html").read_text(encoding="utf-8")
    assert not any(b"confidential" in path.read_bytes() for path in (out / "feedback").iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('override = [{student = "ana", total = 5}]', "reason"),
        ('override = [{student = "anna", reason = "x", total = 5}]', "no student is called"),
        ('override = [{student = "ana", reason = "x", total = 50}]', "above the maximum"),
        ('override = [{student = "ana", reason = "x", scores = {q9 = 1}}]', "choose from: q1, q2"),
        ('assignment = "primes"', "is for primes"),
    ],
)
def test_a_mistake_in_the_overrides_is_named(batch, code, text, message):
    with pytest.raises(UsageError, match=message):
        batch({"ana/sums.py": code.ten}, overrides=text)


def test_a_pick_that_names_no_file_is_flagged(batch, code):
    files = {"cy_3_4_sums.py": code.six, "cy_3_5_sums_final.py": code.ten}
    overrides = '[[override]]\nstudent = 3\nreason = "asked"\nuse = "sums_final.py"'
    grades = batch(files, overrides=overrides)
    assert "sums_final.py, which was not used" in grades["3"]["attention"]


def test_an_extension_never_shortens_the_time(policy):
    rules = policy(POLICY.replace("days = 2", "until = 2026-10-29"))
    for day, days in [(datetime(2026, 10, 31, 12), None), (datetime(2026, 11, 1, 12), 1)]:
        upload = Upload("Gradescope", [], submitted_at=day)
        assert rules.lateness(PEOPLE["cy"], upload, PEOPLE["cy"]).days == days


SUBMITTED, EXTENDED = "Submitted for grading", "Submitted for grading - Extension granted until: "


@pytest.mark.parametrize(
    ("status", "due", "can_change", "grade"),
    [
        (SUBMITTED, "-", "Yes", 7),
        (EXTENDED + "Friday, 9 October 2026, 5:00 PM", "", "Yes", 10),
        (EXTENDED + "Wednesday, 7 October 2026, 5:00 PM - Graded", "", "Yes", 9),
        (EXTENDED + "Thursday, 1 October 2026, 5:00 PM", "", "Yes", 7),
        (SUBMITTED, "Friday, 9 October 2026, 5:00 PM", "Yes", 10),
        (EXTENDED + "10/09/26", "", "Yes", None),
        (SUBMITTED, "", "No", None),
        ("Draft (not submitted)", "", "Yes", None),
    ],
)
def test_what_a_moodle_worksheet_says(batch, code, imported, status, due, can_change, grade):
    sheet = "Identifier,Full name,Status,Due date,Grade,Maximum Grade,Grade can be changed,"
    sheet += (
        f'Last modified (submission)\nParticipant 7,Ana,"{status}","{due}",,10.00,{can_change},'
    )
    sheet += '"Thursday, 8 October 2026, 1:00 PM"\n'
    policy = 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10'
    grades = batch(
        {"Ana_7_assignsubmission_file/sums.py": code.ten}, gradebook=sheet, policy=policy
    )
    assert imported().get("7") == grade
    assert bool(grades["7"]["attention"]) == (grade is None)


@pytest.mark.parametrize(
    ("upload", "policy"),
    [
        ("ana_LATE_1_1_sums.py", "penalty.percent_per_day = 10"),
        ("ana_LATE_1_1_sums.py", "grace_minutes = 5\npenalty.percent = 20"),
        ("ana_LATE_1_1_sums.py", "penalty.percent = 20\nextensions = [{student = 1, days = 1}]"),
        ("ana/sums.py", 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent = 20'),
    ],
)
def test_a_doubtful_deadline_holds_the_grade(batch, code, imported, upload, policy):
    gradebook = "Student,ID,Section,Sums (51)\nAna,1,,\n"
    policy = NO_CANVAS_POLICY + policy
    decision = '[[override]]\nstudent = 1\nreason = "checked"\n'
    for overrides in ("", decision + "scores = {q1 = 1}"):
        grades = batch({upload: code.ten}, gradebook=gradebook, policy=policy, overrides=overrides)
        assert (imported(), grades["1"]["held"]) == ({}, "yes")
    for days, grade in [(0, 10), (2, 8)]:
        batch({}, overrides=f"{decision}days_late = {days}")
        assert imported() == {"1": grade}


def test_a_moodle_draft_gives_a_partner_no_grade(batch, code, imported):
    sheet = "Identifier,Full name,Status,Grade,Maximum Grade\n"
    sheet += "Participant 7,Ana,Draft (not submitted),,10\nParticipant 8,Ben,No submission,,10\n"
    folder = "Ana_7_assignsubmission_file"
    batch({f"{folder}/sums.py": code.ten, f"{folder}/partner.txt": "Ben"}, gradebook=sheet)
    assert imported() == {}
    batch({}, overrides='[[override]]\nstudent = 7\nreason = "forgot the button"\ntotal = 10')
    assert imported() == {"7": 10, "8": 10}


@pytest.mark.parametrize("policy", ["", "# deadline = 2026-10-05\n", "format = 1\n"])
def test_a_policy_that_says_nothing_is_refused(batch, code, policy):
    with pytest.raises(UsageError, match="has no deadline, penalty or extension"):
        batch({"ana/sums.py": code.ten}, policy=policy)
