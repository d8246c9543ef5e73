"""What the page shows. Each view is a few parts of HTML, which the page puts in place."""

import io
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.staff.decisions.kinds import Decision, MistakeRuling, Override, in_conflict
from autograder.staff.folder.store import code_id
from autograder.staff.grades.grade import Row
from autograder.staff.grades.marks import marks_of
from autograder.staff.grades.mistakes import Loss, losses
from autograder.staff.outputs.listing import (
    FLAG_LABELS,
    Document,
    by_mistake,
    identifiers,
    list_entry,
    read_document,
)
from autograder.staff.pages import inline_script, render
from autograder.staff.review import documents
from autograder.staff.review.answers import Answers, without_names
from autograder.staff.review.session import Session

ITEM_KEYS = "123456789qwertyuiop"

Query = Mapping[str, str]


class Tab(NamedTuple):
    """A file beside a student's failures."""

    label: str
    document: Document
    counts: bool = True  # it is one that was graded


def page(session: Session) -> str:
    script = inline_script("finder.js", *(f"review/{name}.js" for name in ("list", "view", "page")))
    return _render("page", session, script=script)


def state(session: Session, since: int) -> dict[str, Any]:
    """Return what has changed for the list and the header since a version."""
    updater, manifest = session.updater, session.manifest
    rows = session.changed_since(since)
    to_mark = {}
    for question in manifest.marked_questions if since < session.version else ():
        to_mark[question.name] = len(Answers(session, question.name).to_mark())
    return {
        "version": session.version,
        "isWhole": since < session.loaded_at,
        "students": [list_entry(row, session.keys[row.person], manifest) for row in rows],
        "toMark": to_mark,
        "filesAreCurrent": updater.is_current,
        "problem": session.problem or updater.error,
    }


def overview(session: Session, query: Query) -> str:
    rows = list(session.rows)
    signed = [each for each in session.grades.decisions.by_id.values() if each.by]
    return _render(
        "overview",
        session,
        rows=rows,
        flags=Counter(label for row in rows for label in _flag_labels(row)),
        warnings=session.saved.warnings + session.grades.warnings(),
        reviewers=Counter(each.by for each in signed if _is_in_force(session, each)),
    )


def student(session: Session, query: Query) -> str:
    row, decisions = session.row(query["key"]), session.grades.decisions
    readings = row.work.readings if row.work else []
    choices = {}
    for number, reading in enumerate(readings):
        if reading.picks and not reading.submission.ties:
            choices[number] = reading, session.grades.outcome_of(code_id(reading.code))
    answer_keys = {}
    for question in session.manifest.marked_questions:
        answer_keys[question.name] = Answers(session, question.name).key_of(row)
    return _render(
        "student",
        session,
        row=row,
        key=query["key"],
        identifiers=identifiers(row),
        losses=_losses(session, row),
        tabs=_tabs(session, row),
        choices=choices,
        answer_keys=answer_keys,
        overrides=decisions.ever_about(Override, row.person),
    )


def mistakes(session: Session, query: Query) -> str:
    groups = by_mistake(session.rows)
    mistake = query["key"] if query.get("key") in groups else next(iter(groups), "")
    rows = groups.get(mistake, [])
    found = _losses(session, rows[0]) if rows else []
    return _render(
        "mistakes",
        session,
        groups=groups,
        mistake=mistake,
        rows=rows,
        costs=[round(sum(row.outcome.mistakes[mistake].values()), 4) for row in rows],
        example=next((loss for loss in found if loss.mistake == mistake), None),
        rulings=lambda mistake: session.grades.decisions.about(MistakeRuling, mistake),
    )


def mark(session: Session, query: Query) -> str:
    """Show one answer and the rubric. `show` names a rubric's item, to go through those with it."""
    answers = Answers(session, query["question"])
    question, to_mark, show = answers.question.name, answers.to_mark(), query.get("show", "")
    having = {item: answers.with_item(item) for item in answers.rubric.items}
    shown = having.get(show) or list(answers.by_key)
    key = query.get("key") or (shown if show else to_mark or shown or [""])[0]
    if key not in answers.by_key:
        return _render("marked", session, answers=answers, to_mark=to_mark, having=having)
    rows, is_anonymous = answers.by_key[key], bool(query.get("anonymous"))
    file = rows[0].answers[question].file
    document = file and read_document(file, session.store)
    if document and is_anonymous:
        people = [each.person for each in (*rows, *rows[0].companions)]
        document = document._replace(text=without_names(document.text, people))
    marks = marks_of(rows[0], question, session.grades.decisions)
    compare = session.grades.first_uses.compare
    current = [each for each in marks if compare(each, rows[0]) != "changed"]
    others = [each for each in to_mark if each > key] or [each for each in to_mark if each != key]
    return _render(
        "mark",
        session,
        answers=answers,
        key=key,
        rows=rows,
        document=document,
        is_anonymous=is_anonymous,
        marks=marks,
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


VIEWS = {"overview": overview, "student": student, "mistakes": mistakes, "mark": mark}


def zipped_files(session: Session, key: str) -> bytes:
    """Return a student's files under the right names, ready for `grader.py --code`."""
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for file in session.row(key).files().values():
            archive.writestr(file.name, session.store.content(file))
    return packed.getvalue()


def _render(name: str, session: Session, **values: Any) -> str:
    helpers = {"documents": documents, "address": _address, "flag_labels": FLAG_LABELS}
    known = {"session": session, "manifest": session.manifest}
    return render(f"review/{name}.html", **helpers, **known, **values)


def _address(tab: str, **query: str | None) -> str:
    return f"#{tab}?{urlencode({name: value for name, value in query.items() if value})}"


def _is_in_force(session: Session, decision: Decision) -> bool:
    return type(decision) is not Decision and decision.id not in session.grades.decisions.replaced


def _flag_labels(row: Row) -> set[str]:
    return {FLAG_LABELS[flag.kind] for flag in row.open_flags}


def _losses(session: Session, row: Row) -> list[Loss]:
    result = session.store.load_result(row.outcome.key)
    return losses(result) if result else []


def _tabs(session: Session, row: Row) -> list[Tab]:
    """Return the files that count, and then the other copies and uploads that might."""
    own = row.files()
    tabs = [Tab(file.name, read_document(file, session.store)) for file in own.values()]
    others = []
    if row.work:
        picked = [reading for reading in row.work.readings if reading.picks]
        others += [(f"Choice {number}", reading) for number, reading in enumerate(picked, 1)]
    others += [(work.upload.entries[0], work.readings[0]) for work in row.possible_work]
    for label, reading in others:
        for name, file in (reading.code | reading.texts).items():
            if own.get(name) != file:
                tabs.append(Tab(f"{label}: {file.name}", read_document(file, session.store), False))
    return tabs
