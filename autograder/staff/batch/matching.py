"""Matching uploads to the class list. Where it is not sure, it matches nobody and says so."""

from autograder.intake import Submitter
from autograder.intake.submission import Layout
from autograder.staff.batch.people import Directory, Person, either, words
from autograder.staff.batch.rows import Row, Work

_TEST_STUDENT = {"student", "test"}  # Canvas lists one in every course


def make_rows(works: list[Work], people: list[Person]) -> list[Row]:
    """Return a row for everyone who is listed or who uploaded, in order of name."""
    matcher = _Matcher(people, works)
    claims: dict[Person, list[tuple[Work, Submitter]]] = {person: [] for person in people}
    rows = []
    for work in works:
        for submitter in work.upload.submitters:
            owners, doubt = matcher.owners(submitter, work.upload.layout)
            for person in owners:
                claims[person].append((work, submitter))
            if not owners:
                rows.append(_unlisted(work, submitter, doubt if people else ""))
    for person, uploads in claims.items():
        if uploads or set(words(person.name)) != _TEST_STUDENT:
            rows += _listed(person, uploads)
    return sorted(rows, key=lambda row: (words(row.name), row.person.id))


class _Matcher:
    def __init__(self, people: list[Person], works: list[Work]) -> None:
        self._directory = Directory(people)
        self._teams: dict[tuple[str, ...], set[Person]] = {}
        for person in people:
            for label in person.labels:
                self._teams.setdefault(tuple(words(label)), set()).add(person)
        # A class list's ids may be the LMS's own or the registrar's; agreeing names tell which.
        self._ids_agree = any(
            self._directory.with_id(who.id) & self._directory.with_name(who.name)
            for work in works
            if work.upload.layout in ("Canvas", "Moodle")
            for who in work.upload.submitters
        )

    def owners(self, who: Submitter, layout: Layout) -> tuple[set[Person], str]:
        """Return whose upload this is, or else why that is not known."""
        if layout == "folders":
            found = self._directory.called(who.name)
        elif layout == "Gradescope":
            found = self._directory.with_alias(who.id) | self._directory.with_alias(who.email)
            found = found or self._by_name_alone(who)
        else:
            found = self._by_lms_id(who, layout)
            team = self._teams.get(tuple(words(who.name)), set()) if layout == "Moodle" else set()
            if not found and team and not self._directory.with_name(who.name):
                return team, ""
            found = found or {
                person
                for person in self._directory.with_name(who.name)
                if not (person.id and (self._ids_agree or person.lms == layout))
            }
        if len(found) == 1:
            return found, ""
        return set(), f"This could be {either(found)}." if found else "Not on the class list."

    def _by_lms_id(self, who: Submitter, layout: Layout) -> set[Person]:
        found = self._directory.with_id(who.id)
        if layout == "Moodle":  # a team's id may equal some participant's
            return {person for person in found if _names_agree(person, who)}
        return {person for person in found if person.lms == layout or self._ids_agree}

    def _by_name_alone(self, who: Submitter) -> set[Person]:
        """A namesake who is listed with another e-mail address is someone else."""
        return {
            person
            for person in self._directory.with_name(who.name)
            if not (who.email and any("@" in alias for alias in person.aliases))
        }


def _names_agree(person: Person, who: Submitter) -> bool:
    """A site may add a login to the name, and blind marking puts "Participant" in its place."""
    listed, given = words(person.name.removesuffix(person.id)), words(who.name)
    return set(listed) <= set(given) or "".join(listed) == "".join(given)


def _unlisted(work: Work, who: Submitter, doubt: str) -> Row:
    aliases = {who.email} - {""}
    row = Row(Person(who.name, who.id, aliases=aliases), who.name, work)
    if doubt:
        row.attention.append(doubt)
    return row


def _listed(person: Person, uploads: list[tuple[Work, Submitter]]) -> list[Row]:
    if not uploads:
        return [Row(person, person.name)]
    if len(uploads) == 1:
        [(work, who)] = uploads
        in_folder = work.upload.layout == "folders"
        person.aliases |= {who.email, who.name if in_folder else ""} - {""}
        return [Row(person, who.name if in_folder else person.name, work)]
    sources = " and ".join(work.upload.entries[0] for work, _ in uploads)
    row = Row(person, person.name, status="ambiguous")
    row.attention.append(f"Has {len(uploads)} submissions: {sources}. Remove one, or override.")
    # Under labels of their own, so that the student's name and id still mean one row.
    labels = [Submitter(f"submission {work.upload.entries[0]}") for work, _ in uploads]
    doubt = f"One of several submissions by {person}."
    return [
        row,
        *(_unlisted(w, label, doubt) for (w, _), label in zip(uploads, labels, strict=True)),
    ]
