"""A student as the staff's pages list them, and a student's file as those pages show it."""

from collections.abc import Iterable
from typing import NamedTuple

from autograder.model.points import round_points
from autograder.staff.flags import TOPICS
from autograder.staff.folder.store import Store
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.grade import Grade
from autograder.staff.intake.works import SavedFile
from autograder.submission.source import decode_source
from autograder.support.files import decode_text, is_pdf

MAX_SHOWN_CHARACTERS = 200_000

_NOT_TEXT = (".doc", ".docx", ".odt", ".rtf", ".pages", ".png", ".jpg", ".jpeg")


class Document(NamedTuple):
    """One of a student's files, ready to be shown."""

    file: SavedFile
    kind: str  # "code", "text", "markdown", "pdf" or "other"
    text: str = ""


def read_document(file: SavedFile, store: Store) -> Document:
    """Read a student's file, and choose how a page shows it."""
    content = store.content(file)
    if is_pdf(content):
        return Document(file, "pdf")
    if file.name.casefold().endswith(_NOT_TEXT):
        return Document(file, "other")
    kind = {"py": "code", "md": "markdown"}.get(file.name.rpartition(".")[2].casefold(), "text")
    text = decode_source(content) if kind == "code" else decode_text(content)
    if "\0" in text:
        return Document(file, "other")
    if len(text) > MAX_SHOWN_CHARACTERS:
        text = text[:MAX_SHOWN_CHARACTERS] + "\n\n(The file goes on. Open it to read the rest.)"
    return Document(file, kind, text)


def other_files(grade: Grade) -> dict[str, SavedFile]:
    """Return the unused files that may be the student's work, by where they are saved."""
    files = enumerate(grade.other_files().values(), start=1)
    return {f"not-used/{number}_{file.name}": file for number, file in files}


def list_entry(grade: Grade, stem: str, facts: Facts) -> dict[str, object]:
    """Return what finder.js needs to search, filter and sort by."""
    so_far = round_points(sum(grade.scores.values())) if grade.scores else None
    return {
        "key": stem,
        "name": grade.person.name,
        "details": " · ".join(identifiers(grade)[:2]),
        "names": _names(grade),
        "total": grade.total,
        "points": so_far if grade.total is None else grade.total,
        "status": grade.status,
        "held": grade.held,
        "flags": len(grade.open_flags),
        "urgency": urgency(grade),
        "tags": _tags(grade, facts),
    }


def urgency(grade: Grade) -> int:
    """Return a student's place under Needs attention. The lowest come first."""
    if is_routine(grade):
        return 3 if grade.status == "unmarked" else 2
    return 1 if grade.settled else 0


def is_routine(grade: Grade) -> bool:
    """Tell whether a student needs attention only for having handed in nothing, or for a mark."""
    return all(flag.code in ("missing", "unmarked") for flag in grade.open_flags)


def states(grade: Grade) -> list[str]:
    """Return the labels of the Status filter that fit a student."""
    labels = {
        "Needs attention": grade.open_flags,
        "Held": grade.held,
        "No grade": grade.total is None,
        "Handed in nothing": grade.status == "missing" and not grade.hand_in.possible_work,
        "Not marked yet": grade.status == "unmarked",
        "Late": grade.late,
        "Has a decision": grade.decisions,
    }
    return [label for label, applies in labels.items() if applies]


def identifiers(grade: Grade) -> list[str]:
    """Return the student's id, logins and addresses."""
    person = grade.person
    known = [person.id, *sorted(person.logins), *sorted(person.emails)]
    return [each for each in dict.fromkeys(known) if each and each != person.name]


def by_mistake(grades: Iterable[Grade]) -> dict[str, list[Grade]]:
    """Return the students who made each mistake, by its id, the most common first."""
    groups: dict[str, list[Grade]] = {}
    for grade in grades:
        for mistake in grade.outcome.mistakes:
            groups.setdefault(mistake, []).append(grade)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _names(grade: Grade) -> list[str]:
    person, match = grade.person, grade.hand_in.match
    names = [
        person.name,
        grade.name,
        person.id,
        *sorted(person.aliases),
        person.folder,
        person.group,
    ]
    if match.work and match.uploaded:
        names.append(match.work.upload.submitters[0].name)
    return list(dict.fromkeys(filter(None, names)))


def _tags(grade: Grade, facts: Facts) -> list[str]:
    """Return the filters that the student passes, each as "heading|label"."""
    tags = [f"Status|{label}" for label in states(grade)]
    tags += [f"Flag|{TOPICS[flag.topic]}" for flag in grade.open_flags]
    for question in facts.manifest.questions:
        if round_points(question.points - grade.scores.get(question.name, question.points)) > 0:
            tags.append(f"Lost points in|{question.name} {question.title}")
    tags += [f"Mistake|{facts.mistakes[key].text}" for key in grade.outcome.mistakes]
    tags += [f"Section|{section}" for section in grade.person.sections]
    return list(dict.fromkeys(tags))
