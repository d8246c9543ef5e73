"""What the page shows. Each view is a few parts of HTML, which the page puts in place."""

import io
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.staff.decisions.kinds import Decision, Override, in_conflict
from autograder.staff.flags import KINDS, TOPICS
from autograder.staff.grades.calculation import rulings_on
from autograder.staff.grades.grade import Grade
from autograder.staff.grades.mistakes import Loss, losses
from autograder.staff.grades.waivers import rule_of, waivers_in
from autograder.staff.outputs.html import templates_of
from autograder.staff.outputs.listing import (
    Document,
    by_mistake,
    identifiers,
    list_entry,
    other_files,
    read_document,
    states,
)
from autograder.staff.outputs.warnings import warnings_for
from autograder.staff.review import documents
from autograder.staff.review.answers import without_names
from autograder.staff.review.checks import example_of, tallies
from autograder.staff.review.previews import Preview
from autograder.staff.review.session import Session

ITEM_KEYS = "123456789qwertyuiop"

Query = Mapping[str, str]

_TEMPLATES = templates_of("autograder.staff.review")


class Tab(NamedTuple):
    """A file beside a student's failures."""

    label: str
    document: Document
    counts: bool = True  # it is one that was graded


def page(session: Session) -> str:
    return _render("page", session)


def state(session: Session, since: int) -> dict[str, Any]:
    """Return what has changed for the list and the header since a version."""
    updater, facts = session.updater, session.grades.roll.facts
    changed = session.changed_since(since)
    to_mark = {}
    for question in session.manifest.marked_questions if since < session.version else ():
        to_mark[question.name] = len(session.answers(question.name).to_mark)
    return {
        "version": session.version,
        "isWhole": since < session.loaded_at,
        "students": [list_entry(grade, session.keys[grade.person], facts) for grade in changed],
        "toMark": to_mark,
        "filesAreCurrent": updater.is_current,
        "problem": session.problem or updater.error,
    }


def asking(session: Session, preview: Preview) -> dict[str, Any]:
    """Return the question that takes the place of `state` when a decision must be confirmed."""
    return {
        "preview": {"token": preview.token, "html": _render("preview", session, preview=preview)}
    }


def overview(session: Session, query: Query) -> str:
    grades, ledger = list(session.grades), session.grades.roll.ledger
    signed = [each for each in ledger.by_id.values() if each.by and type(each) is not Decision]
    topics = [{TOPICS[flag.topic] for flag in grade.open_flags} for grade in grades]
    return _render(
        "overview",
        session,
        size=len(grades),
        counts=Counter(label for grade in grades for label in states(grade)),
        settled=sum(grade.settled for grade in grades),
        flags=Counter(label for labels in topics for label in labels),
        warnings=warnings_for(session.folder, session.grades),
        shows_hidden=session.grades.roll.facts.memory.shows_hidden,
        reviewers=Counter(each.by for each in signed if ledger.is_in_force(each.id)),
    )


def student(session: Session, query: Query) -> str:
    grade, roll = session.grade(query["key"]), session.grades.roll
    readings = grade.hand_in.own.work.readings if grade.hand_in.own else []
    choices = {}
    for number, reading in enumerate(readings):
        if reading.picks and not reading.submission.ties:
            choices[number] = reading, roll.outcome_of(reading.code)
    answer_keys = {}
    for question in session.manifest.marked_questions:
        answer_keys[question.name] = session.answers(question.name).key_of(grade)
    companions = [session.grades.by_person[each] for each in grade.hand_in.companions]
    return _render(
        "student",
        session,
        grade=grade,
        key=query["key"],
        identifiers=identifiers(grade),
        companions=companions,
        losses=_losses(session, grade),
        tabs=_tabs(session, grade),
        choices=choices,
        answer_keys=answer_keys,
        overrides=roll.ledger.ever_about(Override, grade.person),
    )


def mistakes(session: Session, query: Query) -> str:
    groups, known = by_mistake(session.grades), session.grades.roll.facts.mistakes
    asked = [key for key in groups if query.get("key") in known[key].names]
    mistake = next(iter(asked or groups), "")
    grades = groups.get(mistake, [])
    found = _losses(session, grades[0]) if grades else []
    return _render(
        "mistakes",
        session,
        groups=groups,
        mistake=mistake,
        known=known,
        grades=grades,
        costs=[sum(grade.outcome.mistakes[mistake].values()) for grade in grades],
        example=next(
            (loss for loss in found if set(loss.mistake) & set(known[mistake].names)), None
        ),
        rulings=partial(rulings_on, roll=session.grades.roll),
    )


def checks(session: Session, query: Query) -> str:
    """Show the check that is asked for, or else the one that most students fail."""
    found, ledger = tallies(session.folder, session.grades), session.grades.roll.ledger
    check = found.get(query["key"]) or max(found.values(), key=lambda each: len(each.failing))
    outcomes = [grade.outcome for grade in session.grades]
    return _render(
        "waivers",
        session,
        checks=found,
        check=check,
        example=example_of(check, session.folder),
        is_disputed=bool(ledger.disputed(check.waivers)),
        unused=waivers_in(ledger, session.manifest).get("", []),
        is_old=any(each.mistakes and each.failures is None for each in outcomes),
    )


def mark(session: Session, query: Query) -> str:
    """Show one answer and the rubric. `show` names a rubric's item, to go through those with it."""
    answers = session.answers(query["question"])
    question, to_mark, show = answers.question.name, answers.to_mark, query.get("show", "")
    having = answers.by_item
    shown = having.get(show) or list(answers.by_key)
    key = query.get("key") or (shown if show else to_mark or shown or [""])[0]
    if key not in answers.by_key:
        return _render("marked", session, answers=answers, to_mark=to_mark, having=having)
    grades, is_anonymous = answers.by_key[key], bool(query.get("anonymous"))
    files = [
        read_document(each, session.folder.store) for each in grades[0].answers[question].files
    ]
    if is_anonymous:
        people = [grades[0].person, *grades[0].hand_in.companions]
        files = [each._replace(text=without_names(each.text, people)) for each in files]
    current, stale = answers.marks(grades[0])
    others = [each for each in to_mark if each > key] or [each for each in to_mark if each != key]
    return _render(
        "mark",
        session,
        answers=answers,
        key=key,
        grades=grades,
        files=files,
        is_anonymous=is_anonymous,
        marks=[each.id for each in current + stale],
        notes=list(dict.fromkeys(each.note for each in current if each.note)),
        mark=current[0] if current else None,
        is_disputed=bool(in_conflict(current)),
        having=having,
        show=show,
        to_mark=to_mark,
        previous=max((each for each in shown if each < key), default=None),
        next=min((each for each in shown if each > key), default=None),
        next_to_mark=others[0] if others else "end",
        item_keys=ITEM_KEYS,
    )


VIEWS = {
    "overview": overview,
    "student": student,
    "mistakes": mistakes,
    "checks": checks,
    "mark": mark,
}


def zipped_files(session: Session, key: str) -> bytes:
    """Return a student's files under the right names, ready for `grader.py --code`."""
    grade, packed = session.grade(key), io.BytesIO()
    files = {file.name: file for file in grade.hand_in.files().values()} | other_files(grade)
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, session.folder.store.content(file))
    return packed.getvalue()


def _render(name: str, session: Session, **values: Any) -> str:
    helpers: dict[str, Any] = {"documents": documents, "address": _address, "topics": TOPICS}
    helpers |= {"topics_of": _topics_of, "rubric_of": lambda name: session.answers(name).rubric}
    helpers["rule_of"] = partial(rule_of, manifest=session.manifest)
    known = {"session": session, "manifest": session.manifest, "roll": session.grades.roll}
    return _TEMPLATES.get_template(f"{name}.html").render(**helpers, **known, **values)


def _address(tab: str, **query: str | None) -> str:
    return f"#{tab}?{urlencode({name: value for name, value in query.items() if value})}"


def _topics_of(flag_ids: list[str]) -> list[str]:
    kinds = [(KINDS.get(each.partition(":")[0]), each) for each in flag_ids]
    return list(dict.fromkeys(TOPICS[kind.topic] if kind else each for kind, each in kinds))


def _losses(session: Session, grade: Grade) -> list[Loss]:
    result = session.folder.result(grade.outcome.key)
    return losses(result) if result else []


def _tabs(session: Session, grade: Grade) -> list[Tab]:
    """Return the files that count, and then the other copies and uploads that might."""
    hand_in, read = grade.hand_in, partial(read_document, store=session.folder.store)
    own = hand_in.files()
    tabs = [Tab(file.name, read(file)) for file in own.values()]
    others = []
    if hand_in.own:
        picked = [reading for reading in hand_in.own.work.readings if reading.picks]
        others += [(f"Choice {number}", reading) for number, reading in enumerate(picked, 1)]
    for work in (*hand_in.possible_work, *hand_in.match.set_aside):
        others.append((work.upload.entries[0], work.readings[0]))
    for label, reading in others:
        for name, file in (reading.code | reading.texts).items():
            if own.get(name) != file:
                tabs.append(Tab(f"{label}: {file.name}", read(file), counts=False))
    shown = {tab.document.file.sha256 for tab in tabs}
    unused = [file for file in grade.other_files().values() if file.sha256 not in shown]
    return tabs + [Tab(f"Not used: {file.name}", read(file), counts=False) for file in unused]
