"""A settled grade falls only through new work, a decision about it or a new late policy."""

import shutil

import pytest
from support.browser import browser, page  # noqa: F401
from support.classes import NO_CANVAS_POLICY, lay_out, override, read_csv, read_grades
from support.courses import edit, make_course, solution_text
from support.reviewing import Reviewer, start_review

from autograder.commands import batch as batch_command
from autograder.commands import review
from autograder.support.errors import UsageError

CANVAS = "Student,ID,Section,Sums (51)\nAna,1,A,\nBen,2,A,\nCy,3,A,\n"
SENTENCE = "The list need not be sorted."


class Course:
    """A course whose checks may change. Ana and Cy fail one check of q1, and Ben that of q2."""

    def __init__(self, folder):
        self.sums, self.out, self.download = make_course(folder), folder / "out", folder / "in"
        pair = solution_text(self.sums, mean="return (numbers[0] + numbers[1]) / 2")
        unsorted = solution_text(self.sums, spread="return numbers[-1] - numbers[0]")
        lay_out(self.download, {"ana/sums.py": pair, "ben/sums.py": unsorted, "cy/sums.py": pair})
        self.export = lay_out(folder, {"export.csv": CANVAS}) / "export.csv"
        self.batch()

    def batch(self):
        argv = [self.download, "--out", self.out, "--gradebook", self.export, "--unconfined"]
        batch_command.main(list(map(str, argv)), self.sums.course)
        return self.imported()

    def review(self, option):
        review.main([str(self.out), option], self.sums.course)
        return self.imported()

    def imported(self):
        return {
            int(row[1]): float(row[-1]) for row in read_csv(self.out / "gradebook-import.csv")[1:]
        }

    def drop_a_check(self):
        edit(self.sums.public / "assignment.toml", "pair = { weight = 1 }", "pair = { weight = 0 }")


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.mark.parametrize(("answer", "total"), [("--keep-higher", 6), ("--confirm-lower", 4)])
def test_a_changed_check_holds_the_grades_that_it_lowers(course, answer, total):
    assert course.imported() == {1: 6, 2: 6, 3: 6}
    course.drop_a_check()
    assert course.batch() == course.batch() == {2: 6}
    assert (
        "has fallen from 6 to 4. The checks give less" in read_grades(course.out)["1"]["attention"]
    )
    assert course.review(answer) == course.batch() == {1: total, 2: 6, 3: total}
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("grade", 1, numbers={"extra": 1}, reason="It still adds")
    assert kim.imported()[1] == total + 1


@pytest.mark.slow
def test_the_page_shows_what_keeping_the_higher_grades_does(course, page):  # noqa: F811
    course.drop_a_check()
    course.batch()
    with start_review(course.sums.course.root, course.out) as process:
        page.goto(process.url)
        page.get_by_role("button", name="Decide for all 2").click()
        page.get_by_role("button", name="Keep the higher grades").click()
        page.get_by_text("2 grades change").wait_for()
        assert page.inner_text("#confirm tr:has-text('Ana')").split()[-3:] == ["4", "(held)", "6"]
        assert not (course.out / "decisions").exists()
        page.locator("#confirm").get_by_role("button", name="Save").click()
        page.get_by_text("Nothing needs attention").wait_for()
        page.get_by_text("Files are up to date").wait_for()
    assert course.imported() == {1: 6, 2: 6, 3: 6}


def test_no_gift_releases_a_fall_and_an_answer_can_be_taken_back(course):
    course.drop_a_check()
    course.batch()
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("grade", 1, 2, 3, numbers={"extra": 3}, reason="For all")
    assert kim.imported() == {2: 9}
    for action, total in [("keep_higher", 9), ("confirm_lower", 7)]:
        kim.decide(action, 1)
        saved = max(kim.session.saves)
        assert kim.imported() == {1: total, 2: 9}
        kim.decide("undo", subject=str(saved))
        assert kim.imported() == {2: 9}


def test_a_confirmation_is_for_one_fall(course):
    manifest = course.sums.public / "assignment.toml"
    original = manifest.read_text()
    course.drop_a_check()
    course.batch()
    course.review("--confirm-lower")
    manifest.write_text(original)
    assert course.batch() == {1: 6, 2: 6, 3: 6}
    course.drop_a_check()
    assert course.batch() == {2: 6}


@pytest.mark.slow
@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("is_typed", [True, False])
def test_a_refund_outlives_the_wording_of_its_cause(course, has_id, is_typed):
    checks = course.sums.public / "test_public.py"
    if not has_id:
        edit(checks, f'Cause("assumes-sorted", "{SENTENCE}")', f'"{SENTENCE}"')
        course.batch()
    if is_typed:
        ruling = f'[[mistake]]\nmistake = "{SENTENCE}"\npoints = 3\nreason = "Ours"'
        lay_out(course.out, {"overrides.toml": ruling})
    else:
        kim = Reviewer(course.sums.course, course.out)
        [mistake] = kim.grade(2).outcome.mistakes
        kim.decide("rule", subject=mistake, numbers={"points": 3}, reason="Ours")
    assert course.review("--update")[2] == 9
    edit(checks, SENTENCE, "The numbers may come in any order.")
    shutil.copy(course.download / "ben/sums.py", course.download / "cy/sums.py")
    assert course.batch() == {1: 6, 2: 9, 3: 9}


def test_new_work_and_a_new_policy_may_lower_a_grade(batch, code, imported):
    batch({"ana_LATE_1_1_sums.py": code.ten}, gradebook=CANVAS)
    batch({}, policy=NO_CANVAS_POLICY + "penalty.percent = 50")
    assert imported() == {"1": 5}
    batch({"ana_LATE_1_1_sums.py": code.six})
    assert imported() == {"1": 3}


def test_a_corrected_roster_holds_the_grade_that_it_lowers(batch, code, imported):
    files = {"x1/sums.py": code.ten, "x2/sums.py": code.six}
    batch(files, gradebook=CANVAS, roster="name,id,folder\nAna,1,x1\nBen,2,x2")
    batch({}, roster="name,id,folder\nAna,1,x2\nBen,2,x1")
    assert imported() == {"2": 10}


@pytest.mark.parametrize("change", ["section", "extension"])
def test_a_lost_deadline_is_no_new_policy(batch, code, reviewer, change):
    policy = 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10\n'
    policy = NO_CANVAS_POLICY + policy + "sections.B = 2026-10-06\n"
    extension = "extensions = [{student = 1, days = 1}]"
    files = {"Sums_ana_attempt_2026-10-07-12-00-00_sums.py": code.ten}
    roster = "name,id,login,section\nAna,1,ana,B\nBen,2,ben,B"
    batch(files, gradebook=CANVAS, roster=roster, policy=policy + extension)
    batch(
        {},
        **(
            {"policy": policy}
            if change == "extension"
            else {"roster": roster.replace("ana,B", "ana,A")}
        ),
    )
    kim = reviewer()
    assert (kim.imported(), kim.grade(1).total) == ({}, 9)
    kim.decide("keep_higher", 1)
    assert kim.imported() == {1: 10}


def test_another_partners_work_is_not_new_work(batch, code, imported):
    files = {"ana/sums.py": code.ten, "ana/partner.txt": "Ben", "cy/sums.py": code.six}
    batch(files, gradebook=CANVAS)
    batch({"ana/partner.txt": "none", "cy/partner.txt": "Ben"})
    assert imported() == {"1": 10, "3": 6}


@pytest.mark.parametrize(
    "change", [("\npenalty", "\ngrace_minutes = 5\npenalty"), ("day = 10", "day = 5")]
)
@pytest.mark.parametrize("is_one_run", [True, False])
def test_a_new_policy_does_not_hide_a_lost_extension(batch, code, imported, change, is_one_run):
    policy = (
        NO_CANVAS_POLICY + 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10'
    )
    files = {"Sums_ana_attempt_2026-10-07-12-00-00_sums.py": code.ten}
    batch(files, gradebook=CANVAS, policy=policy + "\nextensions = [{student = 1, days = 2}]")
    if not is_one_run:
        batch({}, policy=policy)
    grades = batch({}, policy=policy.replace(*change))
    assert imported() == {}
    assert "An extension of theirs has changed or gone" in grades["1"]["attention"]


def test_an_earlier_deadline_applies_at_once(batch, code, imported):
    policy = 'time_zone = "UTC"\ndeadline = 2026-10-06\npenalty.percent_per_day = 10\n'
    policy = NO_CANVAS_POLICY + policy + "extensions = [{student = 1, days = 1}]"
    files = {"Sums_ana_attempt_2026-10-07-12-00-00_sums.py": code.ten}
    batch(files, gradebook=CANVAS, policy=policy)
    batch({}, policy=policy.replace("10-06", "10-05"))
    assert imported() == {"1": 9}


@pytest.mark.parametrize(("stays", "total"), [("Kim", 6), ("Lee", 4)])
def test_two_answers_to_one_fall_are_a_conflict(course, tmp_path, stays, total):
    course.drop_a_check()
    course.batch()
    copy = shutil.copytree(course.out, tmp_path / "copy")
    Reviewer(course.sums.course, copy, "Lee").decide("confirm_lower", 1)
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("keep_higher", 1)
    assert kim.imported() == {1: 6, 2: 6}
    assert course.review(f"--merge={copy}") == {2: 6}
    [conflict] = kim.grade(1).open_flags
    by_reviewer = {kim.session.grades.roll.ledger.by_id[key].by: key for key in conflict.about}
    kim.decide("keep", subject=by_reviewer[stays])
    assert kim.imported() == {1: total, 2: 6}


def test_new_work_does_not_hide_a_lost_extension(batch, code, imported):
    policy = 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10\n'
    policy, extension = NO_CANVAS_POLICY + policy, "extensions = [{student = 1, days = 2}]"
    name = "Sums_ana_attempt_2026-10-07-1{}-00-00_sums.py"
    batch({name.format(2): code.six}, gradebook=CANVAS, policy=policy + extension)
    batch({name.format(3): code.ten}, policy=policy)
    assert imported() == {}
    batch({}, overrides=override(1, "days_late = 0"))
    assert imported() == {"1": 10}


def test_the_higher_grade_is_one_that_an_upload_earned(batch, code, reviewer, tmp_path):
    policy = NO_CANVAS_POLICY + "penalty.percent = 20"
    batch({"ana_LATE_1_20_sums.py": code.ten}, gradebook=CANVAS, policy=policy)
    shutil.rmtree(tmp_path / "in")
    batch({"ana_1_10_sums.py": code.six})
    kim = reviewer()
    assert kim.flags(1) == ["old-download"]
    kim.decide("accept", 1, subject=kim.grade(1).holds[0].id)
    kim.decide("keep_higher", 1)
    assert kim.imported() == {1: 8}


@pytest.mark.slow
def test_a_kept_grade_outlasts_new_points_for_the_questions(course):
    course.drop_a_check()
    course.batch()
    course.review("--keep-higher")
    manifest = course.sums.public / "assignment.toml"
    edit(manifest, "points = 4", "points = 3")
    edit(manifest, "points = 6", "points = 7")
    assert course.batch() == {2: 7}
    assert course.review("--keep-higher") == {1: 6, 2: 7, 3: 6}


def refund(kim, student, points):
    [mistake] = kim.grade(student).outcome.mistakes
    kim.decide("rule", subject=mistake, numbers={"points": points}, reason="Ours")


@pytest.mark.parametrize("order", ["refund, fall", "fall, refund"])
@pytest.mark.slow
def test_a_refund_counts_beside_a_kept_score(course, order):
    kim = Reviewer(course.sums.course, course.out)
    for step in order.split(", "):
        if step == "refund":
            refund(kim, 1, 1)
            kim.imported()
        else:
            course.drop_a_check()
            course.batch()
            course.review("--keep-higher")
    assert kim.imported() == {1: 7, 2: 6, 3: 7}
    kim.decide("remove", subject=kim.grade(1).decisions[-1].id)
    assert kim.imported() == {1: 6, 2: 6, 3: 6}
    refund(kim, 1, 9)
    assert kim.imported() == {1: 10, 2: 6, 3: 10}


@pytest.mark.slow
def test_a_kept_score_is_of_one_question(course):
    wrong = {
        "mean": "return (numbers[0] + numbers[1]) / 2",
        "spread": "return numbers[-1] - numbers[0]",
    }
    lay_out(course.download, {"ana/sums.py": solution_text(course.sums, **wrong)})
    assert course.batch()[1] == 2
    course.drop_a_check()
    course.batch()
    course.review("--keep-higher")
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("grade", 1, scores={"q2": 4}, reason="A regrade")
    refund(kim, 2, 4)
    assert kim.imported()[1] == 6


@pytest.mark.parametrize("answer", ["--update", "--keep-higher"])
@pytest.mark.slow
def test_a_fall_is_not_given_back_twice(course, answer):
    """The new check finds a new mistake, and the staff then give its points back."""
    checks = course.sums.public / "test_public.py"
    edit(checks, ".mean([1, 2])", ".mean([0, 0, 4.5])")
    edit(checks, '@needs("mean_of_a_pair")\n', "")
    assert course.batch() == {2: 6}
    course.review(answer)
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("rule", subject="fails:mean_of_a_pair", numbers={"points": 2}, reason="Ours")
    assert kim.imported() == {1: 6, 2: 6, 3: 6}


@pytest.mark.slow
def test_a_refund_that_is_typed_too_is_no_fall(course):
    kim = Reviewer(course.sums.course, course.out)
    refund(kim, 2, 2)
    assert kim.imported()[2] == 8
    lay_out(
        course.out,
        {"overrides.toml": f'[[mistake]]\nmistake = "{SENTENCE}"\npoints = 2\nreason = "x"'},
    )
    assert course.review("--update")[2] == 8


@pytest.mark.slow
def test_a_grade_that_is_kept_after_new_weights_can_still_rise(course):
    manifest = course.sums.public / "assignment.toml"
    original = manifest.read_text()
    edit(manifest, "points = 6", "points = 3")
    edit(manifest, "points = 4", "points = 7")
    assert course.batch() == {1: 8, 3: 8}
    assert course.review("--keep-higher")[2] == 6
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("grade", 2, numbers={"extra": 1}, reason="It still adds")
    assert kim.imported()[2] == 7
    assert "  q2: 0\n  Kept from an earlier grade: +3\n  Extra credit: +1\n" in kim.feedback(2)
    kim.decide("grade", 2, scores={"q1": 1}, reason="A decision still counts")
    assert kim.imported()[2] == 3
    kim.decide("undo", subject=str(max(kim.session.saves)))
    refund(kim, 2, 5)
    assert kim.imported()[2] == 9.86  # 6 + 5 / 7 * 4 + 1, by the earlier points
    kim.decide("undo", subject=str(max(kim.session.saves)))
    manifest.write_text(original)
    assert course.batch()[2] == 7
    kim.decide("grade", 2, scores={"q1": 4}, reason="Nothing is left of the top-up")
    assert kim.imported()[2] == 5


@pytest.mark.slow
def test_a_top_up_does_not_outlast_another_scale(course):
    manifest = course.sums.public / "assignment.toml"
    edit(manifest, "points = 6", "points = 3")
    edit(manifest, "points = 4", "points = 7")
    course.batch()
    course.review("--keep-higher")
    for old, new in [(3, 0.3), (7, 0.7), (10, 1)]:
        edit(manifest, f"points = {old}", f"points = {new}")
    course.batch()
    course.review("--confirm-lower")
    assert course.imported()[2] == 0.3


@pytest.mark.slow
def test_a_final_grade_hides_no_fall(course):
    kim = Reviewer(course.sums.course, course.out)
    kim.decide("grade", 1, numbers={"total": 0}, reason="Copied?")
    kim.imported()
    course.drop_a_check()
    assert course.batch() == {1: 0, 2: 6}
    course.review("--keep-higher")
    kim.decide("remove", subject=kim.grade(1).decisions[0].id)
    assert kim.imported() == {2: 6, 3: 6}
    assert course.review("--keep-higher") == {1: 6, 2: 6, 3: 6}


def test_a_late_partner_file_is_no_new_work(batch, code, imported, tmp_path):
    policy = NO_CANVAS_POLICY + "penalty.percent = 20"
    batch({"ana_1_1_sums.py": code.ten}, gradebook=CANVAS, policy=policy)
    shutil.rmtree(tmp_path / "in")
    grades = batch({"ana_LATE_1_2_sums.py": code.ten, "ana_LATE_1_3_partner.txt": "none"})
    assert (imported(), grades["1"]["flags"][:4]) == ({}, "fall")


@pytest.mark.parametrize("order", ["keep, pair", "pair, keep"])
@pytest.mark.parametrize(("action", "total"), [("take_over", 6), ("accept", 4)])
@pytest.mark.slow
def test_a_partner_who_is_found_later_waits_for_the_kept_grade(course, order, action, total):
    course.export.write_text(CANVAS + "Dee,4,A,\n")
    course.drop_a_check()
    course.batch()
    kim = Reviewer(course.sums.course, course.out)
    for step in order.split(", "):
        kim.decide("keep_higher" if step == "keep" else "partner", 1, text="4")
        imported = kim.imported()
    assert (imported, kim.flags(4)) == ({1: 6, 2: 6}, ["team-decision"])
    kim.decide(action, 4, subject=kim.grade(4).flags[0].id)
    assert kim.imported() == {1: 6, 2: 6, 4: total}


@pytest.fixture
def kept_extension(batch, code, reviewer):
    """The reviewer, who has kept the grade of Ana when her extension of two days went."""
    policy = 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10\n'
    policy, extension = NO_CANVAS_POLICY + policy, "extensions = [{student = 1, days = 2}]"
    files = {"Sums_ana_attempt_2026-10-07-12-00-00_sums.py": code.ten}
    batch(files, gradebook=CANVAS, policy=policy + extension)
    batch({}, policy=policy)
    kim = reviewer()
    kim.decide("keep_higher", 1)
    return kim


def test_a_kept_extension_is_not_a_later_partners(kept_extension):
    kim = kept_extension
    kim.decide("partner", 1, text="2")
    assert kim.imported() == {1: 10, 2: 8}


@pytest.mark.slow
def test_a_renamed_question_is_no_fall(course):
    for path in (course.sums.public / "assignment.toml", course.sums.course.solutions / "sums.py"):
        edit(path, "q1", "mean")
    assert course.batch() == {1: 6, 2: 6, 3: 6}


def test_a_partners_late_upload_is_new_work_for_one_who_had_none(batch, code, imported):
    policy, zeros = NO_CANVAS_POLICY + "penalty.percent = 20", override(2, "total = 0")
    batch({"cy_3_1_sums.py": code.ten}, gradebook=CANVAS, policy=policy, overrides=zeros)
    batch({"ana_LATE_1_2_sums.py": code.ten, "ana_LATE_1_3_partner.txt": "Ben"}, overrides="#")
    assert imported() == {"1": 8, "2": 8, "3": 10}


def test_days_that_the_staff_set_are_no_lost_extension(kept_extension):
    kim = kept_extension
    assert kim.imported() == {1: 10}
    kim.decide("grade", 1, numbers={"days_late": 1}, reason="x")
    assert kim.imported() == {1: 9}


@pytest.mark.slow
def test_a_copy_from_before_new_weights_can_be_merged(course, tmp_path):
    copy = shutil.copytree(course.out, tmp_path / "copy")
    Reviewer(course.sums.course, copy, "Lee").decide("grade", 1, numbers={"total": 1}, reason="x")
    edit(course.sums.public / "assignment.toml", "points = 4", "points = 5")
    edit(course.sums.public / "assignment.toml", "points = 10", "points = 11")
    course.batch()
    with pytest.raises(UsageError, match="holds no decisions"):
        review.main(
            [str(course.out), f"--merge={copy}", f"--merge={course.download}"], course.sums.course
        )
    assert course.imported()[1] == 1
