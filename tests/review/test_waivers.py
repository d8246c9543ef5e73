"""A bad check: one decision gives everyone its points, and lowers nobody."""

import shutil
from dataclasses import replace

import msgspec
import pytest
from support.classes import lay_out, override, read_grades
from support.courses import MEAN, edit, make_course, solution_text
from support.reviewing import Reviewer

from autograder.commands.batch import main
from autograder.staff.decisions.kinds import Waiver
from autograder.staff.grades.settle import settle
from autograder.staff.refresh import open_class, update
from autograder.support.errors import UsageError

CANVAS = "Student,ID,Section,Sums (51)\nPoints Possible,,,10\n"
CANVAS += "Ana,1,,\nBen,2,,\nCy,3,,\nDi,4,,\nEd,5,,\n"
PAIR, LIST, SPREAD = "mean_of_a_pair", "mean_of_any_list", "spread_of_any_list"  # 2, 4 and 4 points
BLOCKED = ["blocked"]
# Ana is right. Ben fails PAIR, which blocks LIST. Cy fails only SPREAD's hidden check.
# Di has left `mean` unwritten, and Ed has handed in nothing.
BEFORE = {1: 10, 2: 4, 3: 6, 4: 4}
HIDDEN = f"def test_{SPREAD}(student):\n    assert student.load('sums').spread([1000]) == 0\n"


def uploads(sums):
    stub = (sums.public.parents[2] / "solutions" / "sums.py").read_text()
    return {
        "ana_1_11_sums.py": solution_text(sums),
        "ben_2_12_sums.py": solution_text(sums, mean=MEAN.replace("/", "//")),
        "cy_3_13_sums.py": solution_text(
            sums, spread="return min(max(numbers), 99) - min(numbers)"
        ),
        "di_4_14_sums.py": stub.replace(MEAN, "pass"),
    }


def run_batch(sums, folder):
    argv = [folder / "in", "--out", folder / "out", "--gradebook", folder / "export.csv"]
    assert main([*map(str, argv), "--unconfined"], sums.course) == 0


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("waivers")
    sums = make_course(folder)
    lay_out(sums.hidden, {"test_hidden.py": HIDDEN})
    lay_out(folder / "in", uploads(sums))
    run_batch(sums, lay_out(folder, {"export.csv": CANVAS}))
    return folder, sums


@pytest.fixture
def kim(graded, tmp_path):
    """A reviewer, in a copy of the course and its class."""
    folder, sums = graded
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return Reviewer(type(sums.course)(tmp_path / "course"), tmp_path / "out")


def waive(reviewer, rule, items=BLOCKED, **fields):
    return reviewer.decide("waive", subject=rule, items=items, reason="Private", **fields)


def type_in(reviewer, text):
    with (reviewer.out / "overrides.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def typed(check, more=""):
    return f'[[waiver]]\ncheck = "{check}"\nreason = "Private"\n{more}'


def regrade(reviewer, old=None, new=None, *files):
    assignment = reviewer.session.folder.assignment
    for name in files:
        edit(assignment.public / name, old, new)
    run_batch(assignment, reviewer.out.parent)


@pytest.mark.parametrize(
    ("waiver", "raised"),
    [
        (typed(PAIR), {2: 10, 4: 6}),  # a stub frees nothing that waits for it
        (typed(f" Test_{PAIR.upper()} ", "with_blocked = false"), {2: 6, 4: 6}),
        (typed(LIST), {2: 8, 4: 8}),
        (typed(SPREAD), {3: 10}),
        (typed(f"{SPREAD}_hidden"), {3: 10}),
        (typed(f"{LIST}_hidden"), {}),  # they do not pass the public check
        (f"{typed(PAIR)}\n{typed(LIST)}\n{typed(PAIR.title())}", {2: 10, 4: 10}),
    ],
)
def test_who_gets_what(kim, waiver, raised):
    type_in(kim, waiver)
    assert kim.imported() == BEFORE | raised


def test_the_feedback_adds_up_and_says_why(kim):
    preview = waive(kim, PAIR, note="The handout allowed rounding.")
    assert [(line.now, line.after) for line in preview.lines] == [("4", "10"), ("4", "6")]
    feedback = kim.feedback(2)
    assert "Grade: 10/10\n  q1: 0\n  q1, given for a waived check: 6\n  q2: 4\n" in feedback
    assert f"have waived the check {PAIR}" in feedback
    assert f"You get the points of: {PAIR}, {LIST}" in feedback
    assert "The handout allowed rounding." in feedback
    assert "Private" not in feedback
    page = (kim.out / "feedback" / f"{kim.key(2)}.html").read_text(encoding="utf-8")
    assert "waived: 2/2" in page
    assert "waived" not in kim.feedback(1)


@pytest.mark.parametrize(("points", "total"), [(1, 7), (4, 10), (6, 10), (-1, 6)])
@pytest.mark.parametrize("order", [1, -1])
def test_points_for_the_mistake_come_back_once(kim, points, total, order):
    ruling = {"subject": "rounds-down", "numbers": {"points": points}, "reason": "x"}
    steps = [lambda: waive(kim, PAIR, items=[]), lambda: kim.decide("rule", **ruling)]
    for step in steps[::order]:
        step()
        assert 2 in kim.imported(), "nothing is held"
    assert kim.imported()[2] == total


def test_two_mistakes_points_never_stand_in_for_each_other(kim):
    """Without a limit for each mistake, the refund and the waiver would fill the question."""
    facts, ben = kim.session.grades.roll.facts, kim.grade(2)
    failures = [each for each in ben.outcome.failures if each.name in (PAIR, LIST)]
    failures[1] = msgspec.structs.replace(failures[1], mistake="other", waits_for={})
    mistakes = {"rounds-down": {"q1": 2}, "other": {"q1": 4}}
    outcome = msgspec.structs.replace(ben.outcome, mistakes=mistakes, failures=failures)
    kim.decide("rule", subject="rounds-down", numbers={"points": 2}, reason="x")
    waive(kim, PAIR)
    facts = replace(kim.session.grades.roll.facts, outcomes=dict.fromkeys(facts.outcomes, outcome))
    assert {grade.scores["q1"] for grade in settle(facts) if grade.scores} == {2}


def test_a_set_score_or_total_stands_and_the_preview_says_so(kim):
    type_in(kim, override(2, "scores = { q1 = 1 }") + override(4, "total = 0"))
    preview = waive(kim, PAIR)
    assert [line.remarks for line in preview.lines] == [
        ["The score that the staff set for q1 stands over this."],
        ["Their final grade stands over this."],
    ]
    assert kim.imported() == BEFORE | {2: 5, 4: 0}
    assert "given for a waived check" not in kim.feedback(2)


def test_undo_and_remove_take_it_back_and_hold_nobody(kim):
    waive(kim, PAIR)
    assert kim.imported()[2] == 10
    waive(kim, PAIR, items=[])
    assert kim.imported()[2] == 6
    kim.decide("undo", subject=str(max(kim.session.saves)))
    assert kim.imported()[2] == 10
    [waiver] = kim.grade(2).decisions
    kim.decide("remove", subject=waiver.id)
    assert kim.imported() == BEFORE


@pytest.mark.parametrize("items", [BLOCKED, []])
def test_two_reviewers_waive_one_check(kim, tmp_path, items):
    lee = Reviewer(kim.course, shutil.copytree(kim.out, tmp_path / "copy"), "Lee")
    waive(kim, PAIR)
    waive(lee, PAIR, items)
    kim.session.folder.files.merge(lee.out)
    if items != BLOCKED:
        assert kim.imported() == {1: 10, 3: 6}
        [flag] = kim.grade(2).holds
        ours = next(k for k in flag.about if kim.session.grades.roll.ledger.by_id[k].by == "Kim")
        kim.decide("keep", subject=ours)
    assert kim.imported() == BEFORE | {2: 10, 4: 6}


def test_a_misspelt_check_is_refused(kim):
    type_in(kim, typed("mean_of_pair"))
    with pytest.raises(UsageError, match=f"'mean_of_pair', which is no check; choose from: {PAIR}"):
        update(kim.course, kim.out)


def test_results_of_an_earlier_release_wait_for_a_regrade(kim):
    facts = open_class(kim.course, kim.out).folder.facts
    outcomes = {k: msgspec.structs.replace(v, failures=None) for k, v in facts.outcomes.items()}
    grades = settle(replace(facts, outcomes=outcomes, decisions=[Waiver(PAIR, reason="x")]))
    held = {grade.person.id: [flag.code for flag in grade.holds] for grade in grades if grade.held}
    assert held == {each: ["old-result"] for each in "234"}


@pytest.mark.slow
def test_it_covers_later_work_and_is_not_needed_once_the_check_is_fixed(kim, tmp_path):
    waive(kim, PAIR)
    shutil.copy(tmp_path / "in" / "ben_2_12_sums.py", tmp_path / "in" / "ed_5_15_sums.py")
    regrade(kim)
    assert kim.imported() == BEFORE | {2: 10, 4: 6, 5: 10}

    # Now LIST runs for Ben, and he fails it. That is a fall, so it waits for the staff.
    regrade(kim, "mean([1, 2])\n", "mean([1, 2]) and 1.5\n", "test_public.py")
    assert kim.imported() == {1: 10, 3: 6, 4: 6}
    assert "from 10 to 6" in read_grades(kim.out)["2"]["attention"]
    waive(kim, SPREAD)
    assert kim.flags(2) == ["fall"], "another gift does not hide it"
    kim.decide("keep_higher", 2)
    kim.decide("confirm_lower", 5)
    waive(kim, LIST, items=[])
    assert kim.imported() == {1: 10, 2: 10, 3: 10, 4: 10, 5: 10}


@pytest.mark.slow
def test_a_renamed_check_stops_no_regrade_and_lowers_nobody_in_silence(kim, capsys):
    type_in(kim, typed(PAIR))
    kim.imported()
    regrade(kim, PAIR, "mean_of_two", "test_public.py", "assignment.toml")
    assert f"The waiver of {PAIR} is not used" in capsys.readouterr().out
    assert kim.imported() == {1: 10, 3: 6}
    waive(kim, "mean_of_two")
    assert kim.imported() == BEFORE | {2: 10, 4: 6}


@pytest.mark.slow
def test_a_kept_score_gets_only_the_points_that_it_lacks(kim):
    """Ana's fall comes from the bad check itself. Cy's does too, but he had lost another."""
    public = kim.session.folder.assignment.public
    edit(
        public / "assignment.toml", f"{SPREAD} = {{ weight = 1 }}", f"{SPREAD} = {{}}\nsure = {{}}"
    )
    with (public / "test_public.py").open("a") as file:
        file.write("\ndef test_sure(student):\n    assert True\n")
    regrade(kim)
    assert kim.imported() == BEFORE | {3: 8}
    regrade(kim, "assert True", "assert False", "test_public.py")
    kim.decide("keep_higher", 1, 2, 3, 4)
    waive(kim, "sure")
    assert kim.imported() == BEFORE | {3: 8}
    [waiver] = [each for each in kim.grade(3).decisions if isinstance(each, Waiver)]
    kim.decide("remove", subject=waiver.id)
    waive(kim, SPREAD)
    assert kim.imported() == BEFORE | {3: 10}


def test_the_report_says_which_failed_checks_are_waived(kim, graded):
    type_in(kim, typed(SPREAD))
    update(graded[1].course, kim.out)
    report = (kim.out / "report.html").read_text(encoding="utf-8")
    assert report.count("<strong>Waived</strong>") == 1
    assert f"{SPREAD}_hidden</code></span> <strong>Waived" in report
