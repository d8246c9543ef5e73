"""A decision for a pair or a team is theirs together, whichever member it names."""

import shutil

import pytest
from support.classes import NO_CANVAS_POLICY, override

from autograder.commands import review
from autograder.staff.review import views

CANVAS = "Student,ID,Section,Sums (51)\nAna,1,,\nBen,2,,\nCy,3,,\n"
WITHOUT_BEN = CANVAS.replace("Ben,2,,\n", "")
POLICY = NO_CANVAS_POLICY + 'time_zone = "UTC"\ndeadline = 2026-10-05\npenalty.percent_per_day = 10'
# Two values for one thing, and what each makes of a 6 that is on time.
RIVALS = [
    ({"scores": {"q2": 1}}, {"scores": {"q2": 3}}, 7, 9),
    ({"numbers": {"total": 8}}, {"numbers": {"total": 0}}, 8, 0),
    ({"numbers": {"days_late": 1}}, {"numbers": {"days_late": 5}}, 5.4, 3),
]


def team(text, members=("Ana", "Ben"), day=5):
    """Return a download from Gradescope with one submission."""
    ids = {"Ana": 1, "Ben": 2, "Cy": 3}
    submitters = ", ".join(f"{{':name': {name}, ':sid': '{ids[name]}'}}" for name in members)
    time = f"2026-10-{day:02} 12:00:00 Z"
    metadata = f"submission_1:\n  :submitters: [{submitters}]\n  :created_at: {time}\n"
    return {"submission_metadata.yml": metadata, "submission_1/sums.py": text}


def ben_moves(code):
    """Return a download in which Ana has the old work, and Ben has new work with Cy."""
    old, new = team(code.six, ["Ana"]), team(code.six + "# Ours\n", ["Ben", "Cy"])
    new = {name.replace("_1", "_2"): text.replace("n_1", "n_2") for name, text in new.items()}
    metadata = "submission_metadata.yml"
    return old | new | {metadata: old[metadata] + new[metadata]}


@pytest.fixture(params=["partners", "team"])
def kim(request, batch, code, reviewer):
    pair = {"ana_1_1_sums.py": code.six, "ana_1_2_partner.txt": "Ben"}
    batch(team(code.six) if request.param == "team" else pair, gradebook=CANVAS, policy=POLICY)
    return reviewer()


@pytest.mark.parametrize(("first", "second", "_", "total"), RIVALS)
@pytest.mark.parametrize(("one", "shared"), [(1, "yes"), (2, "no")])
def test_a_decision_for_both_replaces_what_the_other_had(kim, first, second, _, total, one, shared):
    kim.decide("grade", one, shared=shared, reason="x", **first)
    preview = kim.decide("grade", 3 - one, shared="yes", reason="x", **second)
    assert any(line.replaced for line in preview.lines)
    assert kim.imported() == {1: total, 2: total}


@pytest.mark.parametrize(("first", "second", "theirs", "own"), RIVALS)
@pytest.mark.parametrize("one", [1, 2])
def test_a_decision_for_one_leaves_the_other_as_they_are(kim, first, second, theirs, own, one):
    kim.decide("grade", 1, shared="yes", reason="x", **first)
    kim.decide("grade", one, shared="no", reason="x", **second)
    assert kim.imported() == {one: own, 3 - one: theirs}


@pytest.mark.parametrize(("kims", "lees", "total", "_"), RIVALS)
@pytest.mark.parametrize("shared", ["yes", "no"])
def test_two_reviewers_who_disagree_about_a_pair_hold_the_grade(
    kim, reviewer, out, tmp_path, sums, kims, lees, total, _, shared
):
    copy = shutil.copytree(out, tmp_path / "copy")
    reviewer("Lee", copy).decide("grade", 2, shared=shared, reason="x", **lees)
    kim.decide("grade", 1, shared="yes", reason="x", **kims)
    review.main([str(out), "--merge", str(copy)], sums.course)
    assert kim.imported() == ({} if shared == "yes" else {1: total})
    kim.decide("keep", subject=kim.grade(2).flags[0].about[1])
    assert kim.imported() == {1: total, 2: total}


@pytest.mark.parametrize(("line", "grades"), [("shared = false", {"1": 7, "2": 9}), ("", {"1": 7})])
def test_a_typed_exception_must_say_so(batch, code, imported, line, grades):
    typed = override(1, "scores.q2 = 1\nshared = true") + override(2, f"scores.q2 = 3\n{line}")
    batch(team(code.six), gradebook=CANVAS, overrides=typed)
    assert imported() == grades


@pytest.mark.parametrize(
    ("change", "total"),
    [({"scores": {"q2": 4}}, 8), ({"numbers": {"days_late": 0}}, 6)]
    + [({"numbers": {"extra": points}}, 4.8 + points) for points in (2, -2)],
)
@pytest.mark.parametrize(("action", "class_list"), [("take_over", WITHOUT_BEN), ("accept", CANVAS)])
def test_a_decision_does_not_vanish_with_the_member_whom_it_names(
    batch, code, reviewer, change, total, action, class_list
):
    batch(team(code.six, day=7), gradebook=CANVAS, policy=POLICY)
    kim = reviewer()
    kim.decide("grade", 2, shared="yes", reason="x", **change)
    assert kim.imported() == {1: total, 2: total}
    batch(team(code.six, ["Ana"], day=7), gradebook=class_list)
    assert (kim.imported(), kim.flags(1)) == ({}, ["team-decision"])
    kim.decide(action, 1, subject=kim.grade(1).flags[0].id)
    wanted = total if action == "take_over" else 4.8
    assert kim.imported() == {1: wanted}
    batch(team(code.six, day=7), gradebook=CANVAS)  # he returns, and nothing counts twice
    assert kim.imported() == {1: wanted, 2: total}


def test_a_decision_that_is_merged_after_its_member_has_left(
    batch, code, reviewer, out, tmp_path, sums
):
    batch(team(code.six), gradebook=CANVAS)
    copy = shutil.copytree(out, tmp_path / "copy")
    reviewer("Lee", copy).decide("grade", 2, scores={"q2": 3}, shared="yes", reason="x")
    batch(team(code.six, ["Ana"]), gradebook=WITHOUT_BEN)
    review.main([str(out), "--merge", str(copy)], sums.course)
    kim = reviewer()
    assert kim.imported() == {}
    kim.decide("take_over", 1, subject=kim.grade(1).flags[0].id)
    assert kim.imported() == {1: 9}


@pytest.mark.parametrize("comes", ["in a copy", "in a file", "with the download"])
@pytest.mark.parametrize("ben", ["has left", "has moved"])
def test_a_typed_decision_that_comes_after_its_member_has_gone(
    batch, code, reviewer, out, tmp_path, sums, comes, ben
):
    batch(team(code.six), gradebook=CANVAS)
    typed, copy = (
        override(2, "scores.q2 = 3\nshared = true"),
        shutil.copytree(out, tmp_path / "copy"),
    )
    (copy / "overrides.toml").write_text(typed)
    later = {"overrides": typed} if comes == "with the download" else {}
    if ben == "has left":
        batch(team(code.six, ["Ana"]), gradebook=WITHOUT_BEN, **later)
    else:
        batch(ben_moves(code), **later)
    if not later:
        source = copy if comes == "in a copy" else copy / "overrides.toml"
        review.main([str(out), "--merge", str(source)], sums.course)
    kim = reviewer()
    assert (1 in kim.imported(), kim.flags(1)) == (False, ["team-decision"])
    assert "Ben (2)" in kim.grade(1).attention
    kim.decide("take_over", 1, subject=kim.grade(1).flags[0].id)
    assert kim.imported()[1] == 9


@pytest.mark.parametrize("is_answered", [False, True])
def test_to_confirm_by_typing_changes_nothing_for_the_others(batch, code, reviewer, is_answered):
    typed = override(2, "extra = 2\nshared = true")
    batch(team(code.six), gradebook=CANVAS, overrides=typed)
    batch(ben_moves(code))
    kim = reviewer()
    if is_answered:
        kim.decide("take_over", 1, subject=kim.grade(1).flags[0].id)
    batch({}, overrides=f'{typed}work = "{kim.grade(2).hand_in.id}"')
    assert kim.imported() == ({1: 8, 2: 8} if is_answered else {2: 8})


def test_a_merge_brings_back_nothing_that_was_deleted(
    batch, code, imported, out, tmp_path, sums, capsys
):
    batch(team(code.six), gradebook=CANVAS)
    (out / "overrides.toml").write_text(override(1, "total = 0"))
    batch({})
    copy = shutil.copytree(out, tmp_path / "copy")
    (out / "overrides.toml").write_text("")
    review.main([str(out), "--merge", str(copy)], sums.course)
    assert imported() == {"1": 6, "2": 6}
    assert "Left out, since you deleted or changed it here: 1" in capsys.readouterr().out
    (copy / "overrides.toml").write_text(override(1, "total = 0", "For another reason"))
    review.main([str(out), "--merge", str(copy)], sums.course)
    assert imported() == {"1": 0, "2": 6}


@pytest.mark.parametrize("is_typed", [False, True])
def test_to_confirm_for_one_who_has_moved_releases_no_old_teammate(batch, code, reviewer, is_typed):
    typed = override(2, "extra = 2\nshared = true") * is_typed
    batch(team(code.six), gradebook=CANVAS, overrides=typed)
    kim = reviewer()
    if not is_typed:
        kim.decide("grade", 2, numbers={"extra": 2}, shared="yes", reason="x")
    batch(ben_moves(code))
    kim.decide("keep", subject=kim.grade(2).flags[0].about[0])
    assert kim.imported() == {2: 8}
    kim.decide("take_over", 1, subject=kim.grade(1).flags[0].id)
    kim.decide("accept", 3, subject=kim.grade(3).flags[0].id)
    assert kim.imported() == {1: 8, 2: 8, 3: 6}


@pytest.mark.parametrize(("action", "total"), [("take_over", 0), ("accept", 6)])
def test_a_new_member_inherits_no_zero(batch, code, reviewer, action, total):
    batch(team(code.six), gradebook=CANVAS)
    kim = reviewer()
    kim.decide("grade", 1, numbers={"total": 0}, shared="yes", reason="x", note="Copied")
    batch(team(code.six, ["Ana", "Ben", "Cy"]))
    assert kim.imported() == {1: 0, 2: 0}
    kim.decide(action, 3, subject=kim.grade(3).flags[0].id)
    assert (kim.imported()[3], "Copied" in kim.feedback(3)) == (total, total == 0)


@pytest.mark.parametrize("members", [["Ana", "Ben", "Cy"], ["Ana", "Cy"]])
def test_a_new_member_inherits_no_zero_that_was_typed(batch, code, reviewer, members):
    batch(team(code.six), gradebook=CANVAS, overrides=override(1, "total = 0\nshared = true"))
    batch(team(code.six, members), gradebook=CANVAS if "Ben" in members else WITHOUT_BEN)
    kim = reviewer()
    assert (3 in kim.imported(), kim.flags(3)) == (False, ["team-decision"])
    kim.decide("accept", 3, subject=kim.grade(3).flags[0].id)
    assert kim.imported()[3] == 6


def test_a_typed_decision_that_waited_is_for_all_who_were_members(batch, code, imported):
    zero = override(1, "total = 0\nshared = true")
    download = team(code.six, ["Ana", "Ben", "Cy"])
    batch(download, gradebook=CANVAS, overrides=zero + override(3, "total = 5"))
    assert imported() == {"1": 0, "2": 0}
    batch(download, overrides=zero)
    assert imported() == {"1": 0, "2": 0, "3": 0}


@pytest.mark.parametrize(("action", "total"), [("keep", 8), ("remove", 6)])
@pytest.mark.parametrize("kept_by", ["confirming", "changing the rest"])
def test_a_removal_is_not_lost_to_a_copy_that_kept_the_decision(
    kim, reviewer, out, tmp_path, sums, kept_by, action, total
):
    kim.decide("grade", 1, numbers={"extra": 2, "days_late": 1}, shared="yes", reason="x")
    gift = kim.grade(1).decisions[0].id
    copy = shutil.copytree(out, tmp_path / "copy")
    reviewer("Lee", copy).decide("remove", subject=gift)
    if kept_by == "confirming":
        kim.decide("keep", subject=gift)
    kim.decide("grade", 1, numbers={"days_late": 0}, shared="yes", reason="x")
    review.main([str(out), "--merge", str(copy)], sums.course)
    assert kim.imported() == {}
    assert "Lee removed a decision" in kim.grade(1).attention
    [kept] = kim.grade(1).flags[0].about
    kim.decide(action, subject=kept)
    assert kim.imported() == {1: total, 2: total}
    kim.decide("undo", subject=str(max(kim.session.saves)))
    assert kim.imported() == {}


def test_to_remove_a_change_is_no_dispute_about_the_rest(kim):
    kim.decide("grade", 1, numbers={"extra": 2, "days_late": 1}, shared="yes", reason="x")
    preview = kim.decide("grade", 1, numbers={"days_late": 2}, shared="yes", reason="x")
    assert [each.values() for each in preview.lines[0].replaced] == [{"days_late": 1}]
    [days] = [each for each in kim.grade(1).decisions if each.days_late]
    kim.decide("remove", subject=days.id)
    for total in (8, 6.8, 8, 6.8):
        assert kim.imported() == {1: total, 2: total}
        kim.decide("undo", subject=str(max(kim.session.saves)))


@pytest.mark.parametrize(("days", "grades"), [(1, {1: 5.4}), (0, {1: 6, 2: 6})])
def test_days_for_a_team_do_not_make_one_with_an_extension_late(
    batch, code, reviewer, days, grades
):
    policy = POLICY + "\nextensions = [{student = 2, days = 2}]"
    batch(team(code.six, day=7), gradebook=CANVAS, policy=policy)
    kim = reviewer()
    kim.decide("grade", 1, numbers={"days_late": days}, shared="yes", reason="x")
    assert kim.imported() == grades


def test_a_moodle_folder_for_each_member_is_one_upload(batch, code, tmp_path):
    def grade(bens_team, **options):
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        members = [("Ana", 1, "T-1"), ("Ben", 2, bens_team), ("Cy-Li", 3, "T-2")]
        files, rows = (
            {},
            ["Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)"],
        )
        for name, number, group in members:
            text = code.six if group == "T-1" else code.ten
            files[f"{group}-{name}_{number}_assignsubmission_file/sums.py"] = text
            rows.append(f"Participant {number},{name},Submitted,{group},,10,-")
        grades = batch(files, gradebook="\n".join(rows), **options)
        return [grades[number]["total"] for number in "123"]

    assert grade("T-1", overrides=override(1, "scores.q2 = 1\nshared = true")) == ["7", "7", "10"]
    assert grade("T-2") == ["7", "7", "10"]


def test_the_undo_of_a_removal_has_a_preview_that_can_be_shown(kim):
    kim.decide("grade", 1, numbers={"extra": 1}, shared="yes", reason="x")
    kim.decide("remove", subject=kim.grade(1).decisions[0].id)
    preview = kim.decide("undo", subject=str(max(kim.session.saves)))
    assert "2 grades change" in views.asking(kim.session, preview)["preview"]["html"]


def test_a_gift_for_everyone_counts_once_for_a_partner_who_is_found_later(batch, code, reviewer):
    batch({"ana_1_1_sums.py": code.six, "ana_1_2_partner.txt": "Benny"}, gradebook=CANVAS)
    kim = reviewer()
    kim.decide("grade", 1, 2, 3, numbers={"extra": 1}, reason="For all")
    kim.decide("partner", 1, text="2")
    kim.decide("keep", subject=kim.grade(2).flags[0].about[0])
    assert kim.imported() == {1: 7, 2: 7}


def test_two_gifts_from_before_the_pair_was_known_wait_for_a_word(batch, code, reviewer):
    batch({"ana_1_1_sums.py": code.six}, gradebook=CANVAS)
    kim = reviewer()
    for student in (1, 2):
        kim.decide("grade", student, numbers={"extra": 1}, reason="x")
    kim.decide("partner", 1, text="2")
    kim.decide("keep", subject=kim.grade(2).flags[0].about[0])
    assert (kim.imported(), kim.flags(2)) == ({1: 7}, ["conflict"])


def test_the_same_files_handed_in_again_are_no_new_work(batch, code, reviewer):
    batch(team(code.six, ["Ana"]), gradebook=CANVAS, policy=POLICY)
    batch(team(code.six, ["Ana"], day=7))
    kim = reviewer()
    assert (kim.imported(), kim.flags(1)) == ({}, ["fall"])
    kim.decide("keep_higher", 1)
    assert kim.imported() == {1: 6}
