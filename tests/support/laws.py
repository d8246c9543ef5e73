"""The gradebook's seven laws, as a state machine over a messy term. See docs/gradebook.md."""

import re
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta, timezone
from decimal import Decimal
from functools import cache
from itertools import count, product
from pathlib import Path
from unittest.mock import patch

import hypothesis
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from msgspec.structs import replace

from autograder.model.assignment import Assignment
from autograder.staff.decisions.kinds import Override, Waiver
from autograder.staff.folder import reading
from autograder.staff.grades.settle import settle_term
from autograder.staff.outputs.class_files import file_stems
from autograder.staff.refresh import open_class, update
from autograder.staff.review.forms import Form
from autograder.staff.review.previews import carry_out
from autograder.staff.review.session import Session
from autograder.support.errors import UsageError
from support.messy_term import (
    DEADLINES,
    GROUPS,
    LOGINS,
    MISTAKE,
    NAMES,
    RULES,
    SCORES,
    start_course,
)
from support.timed_terms import TERMS, CanvasApi

STEPS = 50  # in one term, at most
CHECKED = "grades checked"

names, logins = st.sampled_from(NAMES), st.sampled_from(LOGINS)
all_but_one = st.sampled_from(LOGINS[:-1])  # `batch` refuses an export that fits no upload
kinds, days = st.sampled_from(list(SCORES)), st.integers(0, 3)
groups = st.dictionaries(all_but_one, st.sampled_from(list(GROUPS)))
partners = st.none() | logins
downloads = st.sampled_from(["later", "now", "old export"])
rules = st.sampled_from(["percent", "slip", "deadline", "grace", "extend", "accommodate"])
sharing = st.sampled_from(["", "yes", "no"])
changes = st.sampled_from(
    [{"scores": {"q2": 1}}, {"scores": {"q2": 3}}, {"scores": {"q1": 5.5}}]
    + [{"numbers": {key: n}} for key, n in [("total", 0), ("total", 8), ("extra", -4)]]
    + [{"numbers": {"days_late": n}} for n in (0, 2)]
)
reviewers = st.sampled_from(["Kim", "Lee", "Max"])
edits = changes | st.sampled_from(["amend", "remove"])  # those two are of the latest decision


def try_laws(terms, seed, systems=tuple(TERMS), steps=STEPS):
    """Try so many terms, and return how often each kind of step came. Raises AssertionError."""
    options = hypothesis.settings(
        max_examples=terms,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    Laws.systems = systems
    with _course():
        run_state_machine_as_test(hypothesis.seed(seed)(lambda: Laws()), settings=options)
    return Laws.tally


def try_steps(take_steps):
    """Try one term, whose steps a function takes. Raises AssertionError."""
    with _course():
        machine = Laws()
        try:
            take_steps(machine)
        finally:
            machine.teardown()


@contextmanager
def _course():
    with tempfile.TemporaryDirectory() as folder:
        Laws.assignments, Laws.tally = start_course(Path(folder)), Counter()
        with without_waiting(), patch("autograder.staff.refresh.now", lambda: Laws.now):
            yield


class Killed(BaseException):
    pass


@contextmanager
def without_waiting():
    """Leave out what takes time and decides no grade: pages, the disk, and reading twice."""
    with ExitStack() as stack:
        stack.enter_context(patch("os.fsync"))
        stack.enter_context(patch.object(Assignment, "load", cache(Assignment.load)))
        for module in ("feedback", "report"):
            page = f"autograder.staff.outputs.{module}.render"
            stack.enter_context(patch(page, lambda *_, **__: "<!-- details -->"))
        for reader in ("read_export", "read_roster", "read_rules", "read_hand_in_times"):
            stack.enter_context(
                patch.object(reading, reader, _by_content(getattr(reading, reader)))
            )
        yield


def _by_content(read):
    found = {}

    def read_once(path, *more):
        key = path and (path.read_bytes(), path.suffix and path, *more)  # a policy has paths in it
        if key not in found:
            found[key] = read(path, *more)
        return found[key]

    return read_once


def login_of(student):
    person = student.person
    return min(person.logins or person.emails, default="").partition("@")[0]


def by_login(grades):
    return {login_of(grade): grade for grade in grades if login_of(grade)}


def shown(grades):
    return [(str(g.person), g.status, g.total, g.held, g.attention, g.messages) for g in grades]


class Laws(RuleBasedStateMachine):
    """`_course` sets the first two of these, and `try_laws` the third."""

    assignments = tally = systems = None

    def __init__(self):
        super().__init__()
        self._folder = tempfile.TemporaryDirectory()
        self.term, self._pages = None, {}
        self._grades = {}  # as the files have them, by assignment
        self._went_out = {}  # the last imported total, by assignment and login
        self._may_fall = set()  # of those keys
        self._vouched = defaultdict(set)  # the logins whose doubts the staff have waved through
        self._has_old_download = set()  # the assignments that were last graded from one
        self._has_copy = False
        self._before_reveal = {}  # the uploads when a hidden case was first shown, by assignment
        Laws.now = DEADLINES["sums"].replace(tzinfo=timezone.utc)
        self._has_kept_teams = False

    def teardown(self):
        if self.term:
            self.term.close()
        self._folder.cleanup()

    @initialize(
        system=st.integers(0, 59).map(lambda n: Laws.systems[n % len(Laws.systems)]),
        teams=groups,
        first=st.lists(st.tuples(names, logins, kinds, days, partners), max_size=8),
        partner=st.none() | all_but_one,
    )
    def begin(self, system, teams, first, partner=None):
        self.term = TERMS[system](self.assignments, Path(self._folder.name), system, teams)
        for upload in [*((name, "dpark", "right", 0, partner) for name in NAMES), *first]:
            self.term.hand_in(*upload)
        for name in NAMES:
            self.term.first_uploads[name] = dict(self.term.uploads[name])
            self._batch(name)

    # What students and the registrar do. The staff may or may not download it at once.

    @rule(name=names, login=logins, kind=kinds, late=days, partner=partners, how=downloads)
    def upload(self, name, login, kind, late, partner, how):
        self._step("upload")
        self.term.hand_in(name, login, kind, late, partner)
        if how != "later":
            self._batch(name, with_export=how == "now")

    @rule(name=names, which=st.integers(0, 3), kind=kinds, late=days, how=downloads)
    def resubmit(self, name, which, kind, late, how):
        uploads = list(self.term.uploads[name].values())
        earlier = uploads[which % len(uploads)]
        self.upload(name, earlier.owners[0], kind, late, earlier.partner, how)

    @rule(login=all_but_one, family=st.sampled_from(["Stone", "Lee"]))
    def rename(self, login, family):
        self._step("rename")
        self.term.students[login] = self.term.students[login]._replace(last=family)

    @rule(login=all_but_one)
    def drop_or_return(self, login):
        self._step("drop")
        self.term.dropped ^= {login}

    @rule(name=names, login=logins)
    def excuse_or_not(self, name, login):
        self._step("excuse")
        self.term.excused ^= {(name, login)}

    @precondition(lambda self: self.term.system is CanvasApi)
    @rule(name=names, login=logins)
    def move_a_due_date_in_canvas(self, name, login):
        self._step("due date")
        self.term.due_later ^= {(name, login)}
        self._batch(name)

    @precondition(lambda self: self._has_kept_teams or self.term.system is CanvasApi)
    @rule(teams=groups)
    def regroup(self, teams):
        """The roster moves on to the teams of the next assignment."""
        self._step("regroup")
        self.term.groups = teams
        self._batch("sums")

    # What the staff do.

    @rule(name=names)
    def rerun(self, name):
        self._step("rerun")
        self._batch(name)

    @rule(name=names)
    def change_the_checks(self, name):
        self._step("checks")
        self.term.edition[name] ^= 1
        self._batch(name)

    @rule(name=names)
    def grade_the_first_download_by_mistake(self, name):
        self._step("old download")
        self._batch(name)  # only the times of a whole download can show that another is older
        term, newest = self.term, self.term.uploads[name]
        term.uploads[name] = term.first_uploads[name]
        term.download(name)
        term.uploads[name] = newest
        self._has_old_download.add(name)
        self._check(name, term.batch(name).grades)

    @rule(name=names, login=logins, what=st.sets(rules, min_size=1, max_size=2))
    def change_the_policy(self, name, login, what):
        self._step("policy")
        term = self.term
        term.extended ^= {(name, login)} if "extend" in what else set()
        term.accommodated ^= {login} if "accommodate" in what else set()
        term.grace ^= "grace" in what  # nobody is that close to a deadline
        term.percent = 30 - term.percent if "percent" in what else term.percent
        term.slip_days = (term.slip_days + ("slip" in what)) % 3
        term.postponed[name] ^= "deadline" in what
        if what & {"percent", "slip", "deadline"}:
            self._may_fall.update(self._went_out)
        term.write_policy()
        self._update(name)

    @rule()
    def run_term(self):
        self._step("term")
        self.term.run_term()
        self._check()

    @rule(name=names, login=logins, change=changes, shared=sharing)
    def change_a_grade(self, name, login, change, shared):
        self._step("decide")
        before, after = self._decide(name, "grade", [login], shared=shared, reason="x", **change)
        old, new = before.get(login), after.get(login)
        if old and old.total is not None and new.total is not None:
            others = [q for q in old.scores if q not in change.get("scores", ())]
            assert [new.scores[q] for q in others] == [old.scores[q] for q in others], "law 2"
            if old.is_final and "total" not in change.get("numbers", ()):
                assert new.total == old.total, "law 2: a final grade stands"
        companions = new.hand_in.companions if new else []
        for who, other in after.items():
            if other.person in companions and None not in (other.total, before[who].total):
                scores = before[who].scores | (change.get("scores", {}) if shared == "yes" else {})
                assert not shared or other.scores == scores, "law 2: for all, or for one"

    @rule(
        name=names,
        who=st.tuples(logins) | st.lists(logins, min_size=1, unique=True),
        points=st.sampled_from([1, 2.005]),
        shared=sharing,
    )
    def give(self, name, who, points, shared):
        self._step("gift")
        numbers = {"extra": points}
        before, after = self._decide(
            name, "grade", who, numbers=numbers, shared=shared, reason="x", is_gift=True
        )
        for login, old in before.items():
            if old.total is not None:
                assert after[login].total is not None and after[login].total >= old.total, "law 2"
            if old.is_final:
                assert after[login].total == old.total, "law 2: a final grade stands"
            elif old.total and login in who and old.slip_days.spent == after[login].slip_days.spent:
                gain = after[login].sum.total - old.sum.total
                assert gain == pytest.approx(points), "law 2: a gift adds"

    @rule(name=names, points=st.sampled_from([1, 4]))
    def refund_a_mistake(self, name, points):
        self._step("refund")
        self._may_fall.update(self._went_out)  # it may replace a larger refund
        self._decide(name, "rule", [], subject=MISTAKE, numbers={"points": points}, reason="x")

    @rule(name=names, question=st.sampled_from(list(RULES)))
    def waive_or_not(self, name, question):
        self._step("waiver")
        waivers = self._page(name).grades.roll.ledger.about(Waiver, None)
        if same := [each for each in waivers if each.check == RULES[question]]:
            self._decide(name, "remove", [], about=LOGINS, subject=same[0].id)
            return
        earlier = {each: by_login(grades) for each, grades in self._grades.items()}
        fields = {"subject": RULES[question], "items": ["blocked"], "reason": "x"}
        self._decide(name, "waive", [], is_gift=True, **fields)
        for each, grades in self._grades.items():
            for login, new in by_login(grades).items():
                old = earlier[each][login]
                assert (new.total or 0) >= (old.total or 0), "law 2: a waiver lowers nobody"
                assert new.fall is None or old.fall, "law 2: nor does it make a grade fall"
                is_set = any(s.kind == "score" and s.question == question for s in new.steps)
                if each == name and new.checked_scores and not is_set:
                    most = grades.roll.facts.manifest.best_scores[question]
                    assert new.scores[question] == pytest.approx(most), "law 2: all get its points"

    @rule(days=st.sampled_from([1, 2, 15]))
    def wait(self, days):
        self._step("wait")
        Laws.now += timedelta(days=days)
        self._update("sums")

    @rule(name=names, login=logins, partner=partners)
    def pair(self, name, login, partner):
        self._step("pair")
        keys = self._keys(self._page(name))
        if partner != login and (partner is None or partner in keys):
            self._decide(name, "partner", [login], choice=keys[partner] if partner else "none")

    @rule(
        name=names,
        login=logins,
        which=st.integers(0, 3),
        action=st.sampled_from(["keep", "remove", "count_both"]),
    )
    def revisit(self, name, login, which, action):
        self._step("revisit")
        if decision := self._decision_about(self._page(name), login, which):
            self._decide(name, action, [], about=[login], subject=decision.id)

    @rule(name=names)
    def undo(self, name):
        self._step("undo")
        if saves := self._page(name).saves:
            with suppress(UsageError):  # it has been changed since
                self._decide(name, "undo", [], about=LOGINS, subject=str(max(saves)))

    @rule(name=names, login=logins)
    def accept(self, name, login):
        self._step("accept")
        grade = by_login(self._page(name).grades).get(login)
        for flag in (
            [each for each in grade.open_flags if each.can_be_accepted][:1] if grade else []
        ):
            if flag.holds:
                self._vouched[name].add(login)
            self._decide(name, "accept", [login], subject=flag.id)

    @rule(name=names, action=st.sampled_from(["keep_higher", "confirm_lower"]))
    def settle_falls(self, name, action):
        self._step("falls")
        grades = by_login(self._page(name).grades).items()
        fallen = {who: g for who, g in grades if g.fall and g.fall.flag in g.open_flags}
        _, after = self._decide(name, action, list(fallen))
        for login, old in fallen.items():
            wanted = old.fall.higher if action == "keep_higher" else old.total
            assert after[login].total == wanted, "law 3: the staff's answer counts"
            assert "fall" not in [flag.code for flag in after[login].open_flags]

    @rule(
        login=logins,
        edits=st.lists(st.tuples(reviewers, edits), min_size=1, max_size=5),
        is_new_copy=st.booleans(),
        merges_at_once=st.booleans(),
    )
    def decide_in_a_copy(self, login, edits, is_new_copy, merges_at_once):
        self._step("decide elsewhere")
        copy = self.term.out("copy")
        if is_new_copy or not self._has_copy:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(self.term.out("sums"), copy)
            self._has_copy = True
        for reviewer, edit in edits:
            page = Session(self.term.course, copy, reviewer)
            key, last = self._keys(page).get(login), self._decision_about(page, login, -1)
            if edit == "remove" and last:
                _confirming(Form("remove", page.version, subject=last.id), page)
            elif key:
                change = edit if isinstance(edit, dict) else _amended(last)
                _confirming(Form("grade", page.version, [key], reason="x", **change), page)
        if merges_at_once:
            self.merge()

    @precondition(lambda self: self._has_copy)
    @rule()
    def merge(self):
        self._step("merge")
        course, ours, other = self.term.course, self.term.out("sums"), self.term.out("other")
        files = sorted(self.term.out("copy").glob("decisions/*.toml"))
        shutil.rmtree(other, ignore_errors=True)
        shutil.copytree(ours, other)
        for folder, order in ((ours, files), (other, files[::-1])):
            for file in order:
                open_class(course, folder).folder.files.merge(file)
        one, two = (shown(open_class(course, folder).grades) for folder in (ours, other))
        assert one == two, "law 1: the order of merges"
        self._may_fall.update(self._went_out)
        self._update("sums")

    @rule(name=names, moment=st.integers(0, 40))
    def kill_a_rerun(self, name, moment):
        self._step("kill")
        term, out = self.term, self.term.out(name)
        old, old_import = shown(open_class(term.course, out).grades), term.imported(out)
        term.download(name)
        moments, real = count(), Path.replace

        def die_or_replace(source, target):
            if next(moments) == moment:
                raise Killed
            return real(source, target)

        with patch.object(Path, "replace", die_or_replace), suppress(Killed):
            term.batch(name)
        left, left_import = shown(open_class(term.course, out).grades), term.imported(out)
        self._batch(name)
        assert left in (old, shown(self._grades[name])), "law 1: all old or all new"
        assert left_import in (old_import, {}, term.imported(out)), "law 1"

    @rule(name=names)
    def grade_from_scratch(self, name):
        self._step("scratch")
        self._batch(name)
        if self.term.groups != self.term.teams:
            return  # only the folder knows the teams now
        fresh = self.term.out("fresh")
        shutil.rmtree(fresh, ignore_errors=True)
        with suppress(FileNotFoundError):
            shutil.copytree(self.term.out(name) / "decisions", fresh / "decisions")
        theirs = by_login(self.term.batch(name, fresh).grades)
        for login, grade in by_login(self._grades[name]).items():
            if grade.settled and theirs[login].settled:
                assert grade.total == theirs[login].total, "law 1: an update equals a new run"

    # How they do it.

    def _step(self, name):
        self.tally[name] += 1

    def _batch(self, name, *, with_export=True):
        term = self.term
        term.download(name, with_export=with_export)
        written = term.batch(name).grades
        counted = [term.downloaded[name]]
        if name in self._has_old_download and self._vouched[name]:
            counted.append(term.first_uploads[name])
        self._has_old_download.discard(name)
        for earlier, (key, upload) in product(counted, term.uploads[name].items()):
            if (old := earlier.get(key)) != upload:
                self._allow_fall(name, [*upload.owners, upload.partner, old and old.partner])
        term.downloaded[name] = dict(term.uploads[name])
        self._check(name, written)

    def _update(self, name):
        self._check(name, update(self.term.course, self.term.out(name)).grades)

    def _page(self, name):
        if name not in self._pages:
            self._pages[name] = Session(self.term.course, self.term.out(name), "Kim")
        self._pages[name].follow_files()
        assert not self._pages[name].problem
        return self._pages[name]

    def _keys(self, page):
        return {login: page.keys[grade.person] for login, grade in by_login(page.grades).items()}

    def _decision_about(self, page, login, which):
        grade = by_login(page.grades).get(login)
        decisions = page.grades.roll.ledger.about(Override, grade.person) if grade else []
        return decisions[which % len(decisions)] if decisions else None

    def _decide(self, name, action, who, *, about=(), is_gift=False, **fields):
        """Save a form, and check it against its preview. Return the grades before and after."""
        page = self._page(name)
        keys, before, ledger = self._keys(page), by_login(page.grades), page.grades.roll.ledger
        who = [login for login in who if login in keys]
        if not who and action in ("grade", "partner"):
            return before, before
        preview = _confirming(
            Form(action, page.version, [keys[each] for each in who], **fields), page
        )
        after = by_login(page.grades)
        changed = {each for each in before if before[each].total != after[each].total}
        if preview:
            listed = {line.key: line.after for line in preview.lines}
            for login in changed:
                assert listed[keys[login]].startswith(
                    ("no grade", f"{after[login].total or 0:g}")
                ), "law 2"
        elif action not in ("undo", "remove", "keep", "count_both"):
            gone = page.grades.roll.ledger.replaced - ledger.replaced
            assert changed <= set(who) and not gone, "law 2: the page shows it first"
        if action == "grade":
            linked = {
                p for each in who for p in (before[each].person, *before[each].hand_in.companions)
            }
            assert {before[each].person for each in changed} <= linked, "law 2: only whom it names"
        if not is_gift:
            self._allow_fall(name, [*who, *about, *changed])
        on_the_page = shown(page.grades)
        self._update(name)
        assert on_the_page == shown(self._grades[name]), "law 1: the page agrees with the files"
        return before, after

    def _allow_fall(self, name, logins):
        """It may reach partners and teams, and through slip days the later assignment."""
        grades = by_login(self._grades.get(name, ()))
        people = {p for each in logins if each in grades for p in grades[each].hand_in.companions}
        logins = {*logins, *(login for login, grade in grades.items() if grade.person in people)}
        logins |= set(LOGINS) - grades.keys()  # one who has left may come back to it
        self._may_fall.update(
            (each, login) for each in NAMES[NAMES.index(name) :] for login in logins
        )

    # The laws that hold after every run.

    def _check(self, latest=None, written=None):
        term, everything = self.term, {}
        reader, folders = reading.Reader(term.course), filter(Path.exists, map(term.out, NAMES))
        facts = [reader.open(path, reading.read_record(path)).facts for path in folders]
        for name, grades in zip(NAMES, settle_term(facts), strict=False):
            self._grades[name] = grades
            if name == latest:
                assert _outcomes(grades) == _outcomes(written), (
                    "law 1: one more run changes nothing"
                )
            imported = term.imported(term.out(name))
            everything |= imported
            self._check_import(name, grades, imported)
            if grades.roll.facts.memory.shows_hidden:
                self._check_hidden_cases(name, grades)
            if term.system is CanvasApi:
                _check_canvas(name, imported, term.fetched[name])
            for grade, stem in file_stems(grades).items():
                if (name, login_of(grade)) in imported:
                    self.tally[CHECKED] += 1
                    self._check_fall(name, grade)
                    self._check_facts(name, grade)
                    self._check_slip_days(name, grade)
                    feedback = term.out(name) / "feedback" / f"{stem}.txt"
                    _check_feedback(feedback.read_text("utf-8"), imported[name, login_of(grade)])
        assert term.imported(term.out("term")).items() <= everything.items(), "law 5"
        self._has_kept_teams |= any(
            g.hand_in.match.by_group and g.settled for g in self._grades["sums"]
        )

    def _check_import(self, name, grades, imported):
        factor = grades.roll.facts.gradebook.factor
        settled = {(name, login_of(g)): g.entered(factor) for g in grades if g.is_imported}
        assert imported == settled, "law 5: the import has the settled grades, and no other"
        for grade in grades:
            is_left_out = any(grade.is_accepted(flag) for flag in grade.flags)
            assert grade.is_imported or grade.open_flags or is_left_out or grade.exemption, "law 5"

    def _check_hidden_cases(self, name, grades):
        """They are shown, so nobody can hand in. Note which work the folder had by then."""
        term, now = self.term, Laws.now.replace(tzinfo=None)
        for login, grade in by_login(grades).items():
            is_first = name == NAMES[0]  # so all their slip days are left
            slip_days = is_first * (term.slip_days + (login in term.accommodated))
            last = term.deadline(name, login) + timedelta(days=slip_days)
            assert now > last or grade.exemption, "law 7: no case is shown too soon"
        if any(MISTAKE in each.mistakes for each in grades.roll.facts.outcomes.values()):
            uploads = [*term.downloaded[name].values(), *term.first_uploads[name].values()]
            self._before_reveal.setdefault(name, uploads)

    def _check_fall(self, name, grade):
        key = name, login_of(grade)
        assert grade.total >= self._went_out.get(key, 0) or key in self._may_fall, "law 3"
        self._went_out[key] = grade.total
        self._may_fall.discard(key)

    def _check_facts(self, name, grade):
        """An imported grade is for the student's real work, handed in at its real time."""
        login, part = login_of(grade), grade.hand_in.graded
        if part is None or grade.is_final or login in self._vouched[name]:
            return
        author = login_of(part)
        uploads = [each for each in self.term.downloaded[name].values() if author in each.owners]
        if not author:  # their partner has left the class
            return
        assert uploads, "law 4: a team belongs to its work"
        assert uploads[0] in self._before_reveal.get(name, uploads), "law 7: later work is held"
        checked = tuple(grade.checked_scores.values())
        assert checked == SCORES[uploads[0].kind][self.term.edition[name]], "law 4: whose work"
        if not any(each.days_late is not None for each in _overrides(grade)):
            late = self.term.days_late(name, login, uploads[0])
            assert (grade.days_late or 0) == late, "law 4: a time belongs to its work"

    def _check_slip_days(self, name, grade):
        spent, late = grade.slip_days.spent, grade.days_late or 0
        if grade.is_final or spent is None or any(e.keep_penalty for e in _overrides(grade)):
            return
        extra = sum(each.extra or 0 for each in grade.decisions if isinstance(each, Override))

        def total(slip_days):
            return max(
                grade.sum.raw * (1 - self.term.percent * (late - slip_days) / 100) + extra, 0
            )

        if grade.waived:  # more slip days may cover those points, and for free
            most = min(spent + (grade.slip_days.left or 0), late)
            is_known = grade.slip_days.left is not None
            assert grade.total >= total(most) - 0.00501, "a waiver's points get slip days too"
            assert grade.total <= total(most if is_known else late) + 0.00501, "the arithmetic"
            return
        assert grade.total == pytest.approx(total(spent), abs=0.00501), "the arithmetic"
        assert not spent or total(spent) > total(spent - 1), "a slip day must save points"
        if grade.slip_days.left and spent < late:
            assert total(spent + 1) == pytest.approx(total(spent)), (
                "a slip day is spent if it saves"
            )


def _check_canvas(name, imported, fetched):
    """The import undoes no excuse, and Canvas copies no member's grade over another's."""
    assert all((name, login) not in imported for login in fetched.excused), "law 4: an excuse"
    by_group = defaultdict(set)
    for login, group in fetched.groups.items():
        by_group[group].add(imported.get((name, login)))
    assert all(len(numbers) == 1 for numbers in by_group.values()), "law 4: a group has one grade"


def _outcomes(grades):
    return {str(each.person): (each.total, each.held, each.attention) for each in grades}


def _overrides(grade):
    return [each for each in (*grade.decisions, *grade.shared) if isinstance(each, Override)]


def _amended(decision):
    """Return a change of what a decision has set."""
    if decision and decision.total is not None:
        return {"numbers": {"total": (decision.total + 1) % 10}}
    scores = decision.scores if decision and decision.scores else {"q2": 0}
    return {"scores": {question: (score + 1) % 4 for question, score in scores.items()}}


def _confirming(form, page):
    preview = carry_out(form, page)
    if preview:
        assert not carry_out(replace(form, confirmed=preview.token), page, preview)
    return preview


def _check_feedback(text, number):
    grade, parts = re.search(r"Grade: (.*)/.*\n((?:  .*\n)*)", text).groups()
    printed = [Decimal(line.rpartition(" ")[2]) for line in parts.splitlines()]
    assert sum(printed) == Decimal(grade) == Decimal(str(number)), "law 6"
    assert all(each == round(each, 2) for each in printed), "law 6"
