"""A folder keeps its teams when the class list moves on to those of the next assignment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from autograder.staff.flags import short_code
from autograder.staff.grades.facts import Facts
from autograder.staff.grades.memory import Team
from autograder.staff.intake.matching import Match, squeeze
from autograder.staff.intake.works import Work
from autograder.staff.lms.export import Row
from autograder.staff.roster.people import Person
from autograder.staff.roster.rosters import merge


def in_their_teams(facts: Facts) -> tuple[list[Person], dict[Person, Team]]:
    """Return the class, and the class list's team for each student who has another one here."""
    groups = _moodle_groups(facts)
    people = [
        replace(person, group=groups[person.line]) if person.line in groups else person
        for person in merge(facts.export.people if facts.export else [], facts.roster)
    ]
    kept_teams = [each.team for each in facts.memory.students if each.team]
    if not kept_teams:
        return people, {}
    before, _ = facts.memory.of({person: person.name for person in people})
    teams = {person: before[person].team or Team() for person in before}
    new_names = _new_names(people, teams, facts)
    names = {squeeze(new_names.get(team.group, team.group)) for team in kept_teams}
    folders = {team.folder for team in kept_teams}
    placed, moved = [], {}
    for person in people:
        kept = teams.get(person, Team())
        group = new_names.get(kept.group, kept.group)
        # Nobody joins a team that has handed in its work.
        group = group or ("" if squeeze(person.group) in names else person.group)
        folder = kept.folder or ("" if person.folder in folders else person.folder)
        if (squeeze(group), folder) != (squeeze(person.group), person.folder):
            listed_team = Team(person.group, person.folder)
            person = replace(person, group=group, folder=folder)
            moved[person] = listed_team
        placed.append(person)
    return placed, moved


def teams_of(people: Collection[Person]) -> dict[Person, Team]:
    """Return each student's team. A folder that only one student has makes none."""
    sharing = Counter(person.folder for person in people)
    return {p: Team(p.group, p.folder if sharing[p.folder] > 1 else "") for p in people}


def upload_code(work: Work) -> str:
    """Return a code that changes with an upload's files, and with its sender."""
    sender = work.upload.submitters[0]
    return short_code(sender.id or sender.name, work.digest)


def joined_work(matches: Iterable[Match], moved: Mapping[Person, Team]) -> dict[Person, str]:
    """Return a code for the upload of each one's new team, or nothing if it has none."""
    by_group, by_folder = {}, {}
    for match in matches if moved else ():
        if match.work:
            person, code = match.person, upload_code(match.work)
            group = person.group if match.by_group else match.work.upload.submitters[0].name
            if group:
                by_group[squeeze(group)] = code
            if person.folder:
                by_folder[person.folder] = code
    return {
        person: by_group.get(squeeze(group)) or by_folder.get(folder, "")
        for person, (group, folder) in moved.items()
    }


def stand_ins(
    people: Collection[Person], moved: Collection[Person], facts: Facts
) -> dict[Person, Row | None]:
    """Return a teammate's row for each student whose own row is about their new Moodle group."""
    if not moved or not facts.export or not _moodle_groups(facts):
        return {}
    rows = facts.export.rows
    stayed = {squeeze(p.group): rows[p.line] for p in people if p.line and p not in moved}
    return {person: stayed.get(squeeze(person.group)) for person in moved if person.group}


def _moodle_groups(facts: Facts) -> dict[int, str]:
    """Return groups by the worksheet's line. Their heading is translated, so uploads find them."""
    uploads = {
        squeeze(w.upload.submitters[0].name) for w in facts.works if w.upload.layout == "Moodle"
    }
    groups = {}
    for line, row in facts.export.rows.items() if facts.export and uploads else ():
        if found := [each for each in row.labels - {row.person.name} if squeeze(each) in uploads]:
            groups[line] = min(found)
    return groups


def _new_names(people: list[Person], kept: Mapping[Person, Team], facts: Facts) -> dict[str, str]:
    """Find each group that has the same members, and a new name that the download has too."""
    was: dict[str, set[Person]] = defaultdict(set)
    now: dict[str, set[Person]] = defaultdict(set)
    for person in people:
        was[kept.get(person, Team()).group].add(person)
        now[person.group].add(person)
    by_members = {frozenset(members): name for name, members in now.items() if name}
    renamed = {old: by_members.get(frozenset(members), old) for old, members in was.items() if old}
    taken = {squeeze(each.team.group) for each in facts.memory.students if each.team}
    renamed = {old: new for old, new in renamed.items() if squeeze(new) not in taken}
    uploads = {squeeze(w.upload.submitters[0].name) for w in facts.works} if renamed else set()
    return {
        old: new
        for old, new in renamed.items()
        if squeeze(new) in uploads and squeeze(old) not in uploads
    }
