"""Matching uploads to the class list. Where it is not sure, it matches nobody and says so."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.staff.grades.grade import Row, Work
from autograder.staff.intake.clones import Clones
from autograder.staff.intake.submission import Layout, Submitter
from autograder.staff.roster.people import Directory, Person, either, match_by_name, words

_ADD_GROUPS = "Pass a --roster with a `group` column."


def make_rows(
    works: list[Work], people: list[Person], given: Mapping[Work, set[Person]] | None = None
) -> list[Row]:
    """Return a row for everyone who is listed or who uploaded, in order of name.

    `given` holds the uploads of which the staff have said whose they are.
    """
    given = given or {}
    rows = {person: Row(person, person.name) for person in people}
    matcher = _Matcher(people, works)
    uploads: dict[Person, list[tuple[Work, Submitter]]] = defaultdict(list)
    unlisted = []
    for work in works:
        for who in work.upload.submitters:
            candidates = matcher.candidates[work, who]
            owners = matcher.team(work, who) or (candidates if len(candidates) == 1 else set())
            if work in given and len(work.upload.submitters) == 1 and not owners >= given[work]:
                owners = given[work]
            for person in owners:
                uploads[person].append((work, who))
                rows[person].uploaded = len(owners) == len(work.upload.submitters) == 1
            if not owners:
                unlisted.append((_unlisted_row(work, who), candidates))

    extra = []
    for person, found in uploads.items():
        chosen = [(work, who) for work, who in found if person in given.get(work, ())]
        extra += _assign(rows[person], chosen or found)
    for row, candidates in unlisted:
        extra.append(row)
        if people:
            _flag_unlisted(row, [rows[person] for person in candidates])
        elif row.work and row.work.upload.layout == "Blackboard":
            row.person.aliases.add(row.person.id)
            row.person.logins.add(row.person.id)
        elif row.work and row.work.upload.layout == "folders":
            row.person.aliases.add(row.name)  # with no class list, the folder's name is the login
    listed = [r for r in rows.values() if r.person in uploads or not r.person.is_test_student]
    _mark_canvas_groups(listed, matcher.canvas_group_uploads)
    return sorted(listed + extra, key=lambda row: (words(row.name), row.person.id))


class _Matcher:
    """Finds whom each submitter could be. An id, login or address always outweighs a name."""

    def __init__(self, people: list[Person], works: list[Work]) -> None:
        self._directory = directory = Directory(people)
        self._teams: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for label in filter(None, map(_squeeze, {person.group, *person.labels})):
                self._teams[label].add(person)
        submitters = [(work, who) for work in works for who in work.upload.submitters]
        # A class list's ids may be the LMS's own or the registrar's; agreeing names tell which.
        self._ids_agree = any(
            directory.with_id(who.id) & directory.with_name(who.name)
            for work, who in submitters
            if work.upload.layout in ("Canvas", "Moodle")
        )
        strangers = {
            who: _as_person(who) for w, who in submitters if w.upload.layout == "Gradescope"
        }
        namesakes = match_by_name(list(strangers.values()), directory)
        self._namesakes = {who: namesakes[person] for who, person in strangers.items()}

        folders = [who.name for w, who in submitters if w.upload.layout == "folders"]
        self._clones = Clones(folders, directory, self._team_named)

        self.candidates = {(w, who): self._find(who, w.upload.layout) for w, who in submitters}
        self._prefer_full_names()
        self.canvas_group_uploads = {w for w, who in submitters if self._is_canvas_group(w, who)}

    def team(self, work: Work, who: Submitter) -> set[Person]:
        """Return the members, if the upload is a group's and the class list knows that group."""
        candidates = self.candidates[work, who]
        if (
            work.upload.layout == "folders"
            and candidates
            and candidates == self._clones.owners(who.name)
        ):
            return candidates
        if work in self.canvas_group_uploads and candidates:
            [member] = candidates
            return self._teams.get(_squeeze(member.group), set())
        if candidates or self._directory.with_name(who.name):
            return set()
        return self._team_named(who.name)

    def _find(self, who: Submitter, layout: Layout) -> set[Person]:
        directory = self._directory
        if layout == "folders":
            # One student's git login may be another one's campus login. Then it is not known.
            owners = self._clones.owners(who.name)
            return owners | directory.with_alias(who.name) if owners else directory.called(who.name)
        if layout == "Blackboard":
            return directory.with_login(who.id) or self._without_login(who)
        if layout == "Brightspace":
            return directory.with_folder(who.id) or self._without_number(who)
        if layout == "Gradescope":
            found = directory.with_alias(who.id) | directory.with_alias(who.email)
            return found or self._namesakes[who]
        found = directory.with_id(who.id)
        if layout == "Moodle":  # a team's id may equal some participant's
            found = {person for person in found if _names_agree(person, who)}
        else:
            found = {person for person in found if person.lms == layout or self._ids_agree}
        return found or {
            person
            for person in directory.with_name(who.name)
            if not (person.id and (self._ids_agree or person.lms == layout))
        }

    def _without_login(self, who: Submitter) -> set[Person]:
        """Find a Blackboard user among those whose login the class list does not have."""
        found = self._directory.with_name(who.name) or self._directory.with_alias(who.id)
        return {person for person in found if not person.logins}

    def _without_number(self, who: Submitter) -> set[Person]:
        """Find a Brightspace user among those whose number the class list does not have."""
        found = self._directory.with_name(who.name)
        return {person for person in found if not person.folder.isdecimal()}

    def _prefer_full_names(self) -> None:
        """Maria Garcia's upload is not Maria Elena Garcia's if another one surely is."""
        certain = set().union(*(found for found in self.candidates.values() if len(found) == 1))
        for (work, who), found in self.candidates.items():
            exact = found & self._directory.with_full_name(who.name)
            if len(exact) == 1 and found - exact <= certain:
                self.candidates[work, who] = exact

    def _is_canvas_group(self, work: Work, who: Submitter) -> bool:
        """Canvas puts a group's upload under the group's name, with the id of one member."""
        candidates = self.candidates[work, who]
        if work.upload.layout != "Canvas" or len(candidates) > 1:
            return False
        if not candidates:
            return bool(self._team_named(who.name))
        [person] = candidates
        if person in self._directory.with_full_name(who.name):
            return False
        label = rest = _squeeze(who.name)
        for word in sorted(words(" ".join([person.name, *person.logins])), key=len, reverse=True):
            rest = rest.replace(word, "", 1)
        if person.lms == "Canvas" or person in self._team_named(who.name):
            return rest != ""
        # A roster may spell the name in another way than Canvas does, or have no name.
        return rest == label and person.name not in person.aliases

    def _team_named(self, name: str) -> set[Person]:
        return self._teams.get(_squeeze(name), set())


def _squeeze(name: str) -> str:
    return "".join(words(name))


def _names_agree(person: Person, who: Submitter) -> bool:
    """A site may add a login to the name, and blind marking puts "Participant" in its place."""
    listed, given = words(person.name.removesuffix(person.id)), words(who.name)
    return set(listed) <= set(given) or "".join(listed) == "".join(given)


def _as_person(who: Submitter) -> Person:
    return Person(who.name, who.id, aliases={who.email} - {""})


def _unlisted_row(work: Work, who: Submitter) -> Row:
    return Row(_as_person(who), who.name, work, uploaded=len(work.upload.submitters) == 1)


def _flag_unlisted(row: Row, candidates: list[Row]) -> None:
    assert row.work
    if not candidates:
        row.flag("identity", "This student is not on the class list.", holds=True)
        return
    names = either(candidate.person for candidate in candidates)
    advice = "Put the id in the upload's name."
    if row.work.upload.layout == "Brightspace":
        advice = f"Put {row.person.id} in the right student's `folder` column of a --roster."
    row.flag("identity", f"This could be {names}.", holds=True, advice=advice)
    for candidate in candidates:
        if candidate.work is None:
            candidate.possible_work.append(row.work)
            candidate.flag("identity", f"The upload of {row.name} may be theirs.", holds=True)


def _assign(row: Row, uploads: list[tuple[Work, Submitter]]) -> list[Row]:
    """Give a student their upload. If they have several, return a row of its own for each."""
    if len(uploads) == 1:
        [(row.work, who)] = uploads
        row.person.aliases |= {who.email} - {""}
        if row.work.upload.layout == "folders" and row.uploaded:
            row.name = who.name
            row.person.aliases.add(who.name)
        return []
    row.status = "ambiguous"
    row.possible_work = [work for work, _ in uploads]
    sources = " and ".join(work.upload.entries[0] for work in row.possible_work)
    advice = "Remove all but one, or give a `total` in the overrides file."
    row.flag("identity", f"Has {len(uploads)} submissions: {sources}.", holds=True, advice=advice)
    extra = []
    for work in row.possible_work:
        # Under a label of its own, so that the student's name and id still mean one row.
        other = _unlisted_row(work, Submitter(f"submission {work.upload.entries[0]}"))
        other.flag("identity", f"One of several submissions by {row.person}.", holds=True)
        extra.append(other)
    return extra


def _mark_canvas_groups(rows: list[Row], group_uploads: set[Work]) -> None:
    """Note each student's group. Flag those who may be in a group whose members are not known."""
    if not group_uploads:
        return
    members_unknown = False
    groups = {_squeeze(row.person.group) for row in rows}
    for row in rows:
        row.canvas_group = _squeeze(row.person.group)
        if row.work and row.work in group_uploads and row.canvas_group:
            name = row.work.upload.submitters[0].name
            if _squeeze(name) in groups - {row.canvas_group}:
                text = f"Canvas calls their group {name}, but the roster says {row.person.group}."
                row.flag("group", text, holds=True, advice="Correct the roster.")
        if row.work in group_uploads and not row.canvas_group:
            members_unknown = True
            text = "This is a group's upload. Canvas gives its grade to the whole group."
            row.flag("group", text, advice=_ADD_GROUPS)
    for row in rows:
        if members_unknown and not row.work and not row.canvas_group:
            text = "This is group work, and their group may have handed it in."
            row.flag("group", text, holds=True, advice=_ADD_GROUPS)
