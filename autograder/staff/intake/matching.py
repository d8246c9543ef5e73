"""Matching uploads to the class list. Where it is not sure, it matches nobody and says so."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograder.staff.flags import Flag, short_code
from autograder.staff.intake.clones import Clones
from autograder.staff.intake.works import Work
from autograder.staff.lms.uploads import Layout, Submitter
from autograder.staff.roster.people import Directory, Person, either, match_by_name, words

_ADD_GROUPS = "Pass a --roster with a `group` column."


@dataclass(frozen=True)
class Match:
    """A student, and the upload that is theirs."""

    person: Person
    name: str  # in the outputs
    work: Work | None = None  # their own upload, or their team's
    uploaded: bool = False  # `work` is known to come from them, and not from a teammate
    by_group: bool = False  # `work` is theirs because the class list has them in a group
    is_listed: bool = True
    has_several: bool = False  # uploads, so that none counts
    possible_work: tuple[Work, ...] = ()  # uploads that may be theirs
    is_given: bool = False  # only the staff's word makes `work` theirs
    set_aside: tuple[Work, ...] = ()  # theirs too, but the staff chose `work`
    canvas_group: str = ""  # Canvas gives one grade to everyone in it
    flags: tuple[Flag, ...] = ()

    def flagged(self, code: str, text: str, advice: str = "") -> "Match":
        return replace(self, flags=(*self.flags, Flag(code, text, advice=advice)))


class _Claim(NamedTuple):
    """One reason to think that an upload is a student's."""

    work: Work
    who: Submitter
    is_alone: bool
    by_group: bool
    is_given: bool


def match_uploads(
    works: list[Work],
    people: list[Person],
    given: Mapping[Work, set[Person]] | None = None,
    leavers: Collection[Person] = (),
) -> list[Match]:
    """Return everyone who is listed or who uploaded, in order of name.

    `given` holds the uploads of which the staff have said whose they are. An upload with only a
    name may be that of one of the `leavers`, who are no longer listed.
    """
    given = given or {}
    matcher = _Matcher([*people, *leavers], works)
    claims: dict[Person, list[_Claim]] = defaultdict(list)
    unclear: dict[Person, list[tuple[Work, Submitter]]] = defaultdict(list)
    matches = []
    for work in works:
        is_one = len(work.upload.submitters) == 1
        for who in work.upload.submitters:
            candidates, team = matcher.candidates[work, who], matcher.team(work, who)
            candidates = candidates if candidates.difference(leavers) else set()
            owners = found = team or (candidates if len(candidates) == 1 else set())
            if is_one and not found >= given.get(work, set()):
                owners = team | given[work]
            is_alone = is_one and len(owners) == 1
            for person in owners:
                claims[person].append(
                    _Claim(work, who, is_alone, person in team, person not in found)
                )
            if not owners:
                candidates = candidates or matcher.ruled_out(work, who).difference(leavers)
                matches.append(_unlisted(work, who, candidates, has_list=bool(people)))
                for person in candidates:
                    unclear[person].append((work, who))

    listed = []
    for person in people:
        if person in claims:
            match, *others = _assign(person, claims[person], given)
            listed.append(match)
            matches += others
        elif not person.is_test_student:
            listed.append(_without_upload(person, unclear[person]))
    matches += _with_canvas_groups(listed, matcher.canvas_group_uploads, matcher.may_be_renamed)
    return sorted(matches, key=lambda match: (words(match.name), match.person.id))


class _Matcher:
    """Finds whom each submitter could be. An id, login or address always outweighs a name."""

    def __init__(self, people: list[Person], works: list[Work]) -> None:
        self._directory = directory = Directory(people)
        self._teams: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            if label := squeeze(person.group):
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
        self.may_be_renamed = False
        names = [work.upload.submitters[0].name for work in self.canvas_group_uploads]
        if not any(map(self._team_named, names)):
            self._tell_groups_from_new_names()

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
            return self._teams.get(squeeze(member.group), set())
        if candidates or self._directory.with_name(who.name):
            return set()
        return self._team_named(who.name)

    def ruled_out(self, work: Work, who: Submitter) -> set[Person]:
        """Return namesakes who may be the sender: on Gradescope, students type their address."""
        return self._directory.with_name(who.name) if work.upload.layout == "Gradescope" else set()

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
            found = {person for person in found if names_agree(person, who)}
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
        directory = self._directory
        login, _, name = who.name.partition(" ")  # some sites put the login before the name
        by_login = directory.with_login(login) if name else set()
        found = (by_login & directory.with_name(name)) or directory.with_name(who.name)
        found = found or {person for person in by_login if not person.has_name}
        if not found and login.islower():
            found = {person for person in directory.with_name(name) if not person.logins}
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
        if work.upload.layout != "Canvas" or work.upload.is_fetched or len(candidates) > 1:
            return False
        if not candidates:
            return bool(self._team_named(who.name))
        [person] = candidates
        if person in self._directory.with_full_name(who.name):
            return False
        label = rest = squeeze(who.name)
        for word in sorted(words(" ".join([person.name, *person.logins])), key=len, reverse=True):
            rest = rest.replace(word, "", 1)
        if person.lms == "Canvas" or person in self._team_named(who.name):
            return rest != ""
        # A roster may spell the name in another way than Canvas does, or have no name.
        return rest == label and person.name not in person.aliases

    def _tell_groups_from_new_names(self) -> None:
        """In group work, nobody who is in a group has an upload under their own name."""
        in_groups = {
            work
            for (work, _), found in self.candidates.items()
            if work.upload.layout == "Canvas" and any(person.group for person in found)
        }
        other_names = in_groups & self.canvas_group_uploads
        if len(in_groups - other_names) > len(other_names):
            self.canvas_group_uploads = set()
        elif other_names:
            self.may_be_renamed = len(other_names) == 1 or in_groups != other_names

    def _team_named(self, name: str) -> set[Person]:
        return self._teams.get(squeeze(name), set())


def squeeze(name: str) -> str:
    """Return the form in which the names of groups are compared."""
    return "".join(words(name))


def names_agree(person: Person, who: Submitter) -> bool:
    """A site may add a login to the name, and blind marking puts "Participant" in its place."""
    listed, given = words(person.name.removesuffix(person.id)), words(who.name)
    return set(listed) <= set(given) or "".join(listed) == "".join(given)


def _as_person(who: Submitter) -> Person:
    return Person(who.name, who.id, aliases=frozenset({who.email} - {""}))


def _stranger(work: Work, person: Person) -> Match:
    is_alone = len(work.upload.submitters) == 1
    return Match(person, person.name, work, uploaded=is_alone, is_listed=False)


def _unlisted(work: Work, who: Submitter, candidates: set[Person], *, has_list: bool) -> Match:
    """Return the student of an upload that fits no one student of the class list."""
    person, layout = _as_person(who), work.upload.layout
    if candidates:
        advice = "Put the id in the upload's name."
        if layout == "Brightspace":
            advice = f"Put {who.id} in the right student's `folder` column of a --roster."
        elif layout == "Gradescope":
            advice = "Correct their id on Gradescope, or give `upload` in an override."
        text = f"This could be {either(candidates)}."
        return _stranger(work, person).flagged("whose-upload", text, advice)
    if has_list:
        text = "This student is not on the class list."
        return _stranger(work, person).flagged("not-listed", text)
    if layout == "Blackboard":
        person = replace(person, aliases=person.aliases | {who.id}, logins=frozenset([who.id]))
    elif layout == "folders":  # with no class list, the folder's name is the login
        person = replace(person, aliases=person.aliases | {who.name})
    return _stranger(work, person)


def _without_upload(person: Person, unclear: Iterable[tuple[Work, Submitter]]) -> Match:
    works, flags = [], []
    for work, who in unclear:
        works.append(work)
        text = f"The upload of {who.name} may be theirs."
        flags.append(Flag("may-be-theirs", text, short_code(work.digest)))
    return Match(person, person.name, possible_work=tuple(works), flags=tuple(flags))


def _assign(person: Person, claims: list[_Claim], given: Mapping[Work, set[Person]]) -> list[Match]:
    """Give a student their upload. If they have several, each of those follows as a stranger's."""
    chosen = [claim for claim in claims if person in given.get(claim.work, ())] or claims
    if len(chosen) == 1:
        [(work, who, is_alone, by_group, is_given)] = chosen
        is_own_folder = work.upload.layout == "folders" and is_alone
        aliases = {who.email, who.name if is_own_folder else ""} - {""}
        if not aliases <= person.aliases:
            person = replace(person, aliases=person.aliases | aliases)
        match = Match(person, who.name if is_own_folder else person.name, work, is_alone, by_group)
        set_aside = tuple(claim.work for claim in claims if claim.work is not work)
        return [replace(match, is_given=is_given, set_aside=set_aside)]
    works = tuple(claim.work for claim in chosen)
    sources = " and ".join(work.upload.entries[0] for work in works)
    advice = "Remove all but one, or say which counts with `upload` in the overrides file."
    match = Match(person, person.name, has_several=True, possible_work=works)
    matches = [
        match.flagged("several-uploads", f"Has {len(works)} submissions: {sources}.", advice)
    ]
    for work in works:
        # Under a label of its own, so that the student's name and id still mean one row.
        other = _stranger(work, Person(f"submission {work.upload.entries[0]}"))
        matches.append(other.flagged("one-of-several", f"One of several submissions by {person}."))
    return matches


def _with_canvas_groups(
    matches: list[Match], group_uploads: set[Work], may_be_renamed: bool
) -> list[Match]:
    """Note each student's group. Flag those who may be in a group whose members are not known."""
    if not group_uploads:
        return [replace(match, canvas_group=match.person.canvas_group) for match in matches]
    groups = {squeeze(match.person.group) for match in matches}
    members_unknown = any(m.work in group_uploads and not m.person.group for m in matches)
    marked = []
    for match in matches:
        work, group = match.work, squeeze(match.person.group)
        match = replace(match, canvas_group=group)
        if work and work in group_uploads and group:
            name = work.upload.submitters[0].name
            if squeeze(name) in groups - {group}:
                text = f"Canvas calls their group {name}, but the roster says {match.person.group}."
                advice = "Correct the roster, and pass --forget teams."
                match = match.flagged("other-group", text, advice)
            elif may_be_renamed:
                text = f"The upload's name, {name}, may be their group's or a student's new name."
                advice = "If this is no group work, export the gradebook and download again."
                match = match.flagged("maybe-group", text, advice)
        elif work in group_uploads:
            text = "This is a group's upload. Canvas gives its grade to the whole group."
            match = match.flagged("group-upload", text, _ADD_GROUPS)
        elif members_unknown and not work and not group:
            text = "An upload's name is not a student's, so it may be their group's."
            advice = f"{_ADD_GROUPS} If a student has a new name, download the work again."
            match = match.flagged("unknown-group", text, advice)
        marked.append(match)
    return marked
