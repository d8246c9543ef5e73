"""A student as the staff's pages list them, and a student's file as those pages show it."""

from collections.abc import Iterable
from typing import NamedTuple

from autograder.files import decode_text, is_pdf
from autograder.manifest import Manifest
from autograder.source import decode_source
from autograder.staff.folder.store import SavedFile, Store
from autograder.staff.grades.grade import FlagKind, Row

MAX_SHOWN_CHARACTERS = 200_000

FLAG_LABELS: dict[FlagKind, str] = {
    "conflict": "Decisions that disagree",
    "override": "An override to confirm",
    "mark": "A mark to confirm",
    "identity": "Whose work it is",
    "group": "Groups",
    "partner": "Partners",
    "copies": "Two copies of a file",
    "files": "Missing or odd files",
    "result": "The result",
    "deadline": "Lateness",
    "draft": "Drafts",
    "gradebook": "The gradebook",
    "rerun": "Work that has gone",
}


class Document(NamedTuple):
    """One of a student's files, ready to be shown."""

    file: SavedFile
    kind: str  # "code", "text", "markdown", "pdf" or "other"
    text: str = ""


def read_document(file: SavedFile, store: Store) -> Document:
    content = store.content(file)
    if is_pdf(content):
        return Document(file, "pdf")
    kind = {"py": "code", "md": "markdown"}.get(file.name.rpartition(".")[2].casefold(), "text")
    text = decode_source(content) if kind == "code" else decode_text(content)
    if "\0" in text:
        return Document(file, "other")
    if len(text) > MAX_SHOWN_CHARACTERS:
        text = text[:MAX_SHOWN_CHARACTERS] + "\n\n(The file goes on. Open it to read the rest.)"
    return Document(file, kind, text)


def list_entry(row: Row, stem: str, manifest: Manifest) -> dict[str, object]:
    """Return what finder.js needs to search, filter and sort by."""
    so_far = round(sum(row.scores.values()), 4) if row.scores else None
    return {
        "key": stem,
        "name": row.person.name,
        "details": " · ".join(identifiers(row)[:2]),
        "names": _names(row),
        "total": row.total,
        "points": so_far if row.total is None else row.total,
        "status": row.status,
        "held": row.held,
        "flags": len(row.open_flags),
        "tags": _tags(row, manifest),
    }


def identifiers(row: Row) -> list[str]:
    """Return the student's id, logins and addresses."""
    person = row.person
    known = [person.id, *sorted(person.logins), *sorted(person.emails)]
    return [each for each in dict.fromkeys(known) if each and each != person.name]


def by_mistake(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Return the students who made each mistake, with the most common mistake first."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        for mistake in row.outcome.mistakes:
            groups.setdefault(mistake, []).append(row)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _names(row: Row) -> list[str]:
    person = row.person
    names = [person.name, row.name, person.id, *sorted(person.aliases), person.folder, person.group]
    if row.work and row.uploaded:
        names.append(row.work.upload.submitters[0].name)
    return list(dict.fromkeys(filter(None, names)))


def _tags(row: Row, manifest: Manifest) -> list[str]:
    """Return the filters that the student passes, each as "heading|label"."""
    states = {
        "Needs attention": row.open_flags,
        "Held": row.held,
        "No grade": row.total is None,
        "Handed in nothing": row.status == "missing",
        "Not marked yet": row.status == "unmarked",
        "Late": row.late,
        "Has a decision": row.decisions,
    }
    tags = [f"Status|{label}" for label, applies in states.items() if applies]
    tags += [f"Flag|{FLAG_LABELS[flag.kind]}" for flag in row.open_flags]
    for question in manifest.questions:
        if (row.scores or {}).get(question.name, question.points) < question.points:
            tags.append(f"Lost points in|{question.name} {question.title}")
    tags += [f"Mistake|{mistake}" for mistake in row.outcome.mistakes]
    tags += [f"Section|{section}" for section in row.person.sections]
    return list(dict.fromkeys(tags))
