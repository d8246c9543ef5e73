"""Some versions of Moodle give each member of a group a folder with a copy of the group's files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from autograder.staff.intake.matching import names_agree, squeeze
from autograder.staff.intake.works import Work
from autograder.staff.lms.export import Export, Row
from autograder.staff.lms.uploads import Submitter


def with_groups_joined(works: Sequence[Work], export: Export | None) -> list[Work]:
    """Make one upload of the copies, named as the other versions name a group's."""
    rows = {row.person.id: row for row in export.rows.values()} if export else {}
    copies: dict[str, list[Work]] = defaultdict(list)
    joined = []
    for work in works:
        who = work.upload.submitters[0]
        row = rows.get(who.id) if work.upload.layout == "Moodle" else None
        if row and (group := _group_in(who, row)):
            copies[group].append(work)
        else:
            joined.append(work)
    for group, alike in copies.items():
        is_one = len({work.digest for work in alike}) == 1
        joined += [_renamed(alike[0], group)] if is_one else alike
    return joined


def _group_in(who: Submitter, row: Row) -> str:
    """Return the group in a name such as "Team 1-Ana Ovale", if the worksheet has it too."""
    parts = who.name.split("-")
    for count in range(1, len(parts)):
        group, name = "-".join(parts[:count]), "-".join(parts[count:])
        is_listed = squeeze(group) in filter(None, map(squeeze, row.labels))
        if is_listed and names_agree(row.person, Submitter(name)):
            return group
    return ""


def _renamed(work: Work, group: str) -> Work:
    readings = []
    for reading in work.readings:
        upload = replace(reading.submission.upload, submitters=(Submitter(group),))
        submission = replace(reading.submission, upload=upload)
        readings.append(structs.replace(reading, submission=submission))
    return Work(readings)
