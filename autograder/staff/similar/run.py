"""One run of `similar`: gather the sources, rank their pairs, and write the table and the page."""

import os
from pathlib import Path
from typing import NamedTuple

from autograder.authoring.editions import solution_texts
from autograder.authoring.stubs import make_stubs, runnable
from autograder.model.assignment import Assignment
from autograder.reports.html import render_page
from autograder.staff.folder.ended import EARLIER
from autograder.staff.folder.reading import read_record
from autograder.staff.grades.settle import Grades
from autograder.staff.lms.gradebook import read_export
from autograder.staff.refresh import open_class
from autograder.staff.roster.people import Person
from autograder.staff.roster.rosters import merge, read_roster
from autograder.staff.similar.evidence import Evidence
from autograder.staff.similar.groups import Case, find_cases
from autograder.staff.similar.ranking import Pair, Rarity, rank_pairs, typical_best
from autograder.staff.similar.skeleton import Skeleton
from autograder.staff.similar.sources import Sources
from autograder.staff.writer import OutFolder
from autograder.submission.source import read_source
from autograder.support.errors import UsageError
from autograder.support.files import as_text, to_csv

TABLE = "similarity.csv"
PAGE = "similarity.html"
PRINTED_CASES = 5
PRINTED_NAMES = 4


class Request(NamedTuple):
    """The options of the command."""

    input: Path
    out: Path
    earlier: list[Path]
    skeleton: list[Path]
    gradebook: Path | None
    roster: Path | None
    show: int
    pairs: int


def run_similar(assignment: Assignment, request: Request) -> None:
    """Compare the class, write the table and the page, and print the most similar cases."""
    skeleton = _skeleton(assignment, request.skeleton)
    sources = Sources(assignment, skeleton)
    reviewed = _reviewed(assignment, request.out)
    sources.add_class(request.input, _class_list(request, reviewed), reviewed)
    class_size = len(sources.compared)
    for path in _earlier_classes(assignment, request):
        sources.add_earlier(path)
    if _has_solution(assignment):
        sources.add_solutions(solution_texts(assignment))

    rarity = Rarity(sources.compared)
    pairs = rank_pairs(sources.compared, rarity, request.pairs)
    cases = find_cases(pairs)[: request.show]
    page = render_page(
        "similarity.html",
        title=assignment.manifest.title,
        sources=sources,
        class_size=class_size,
        others=len(sources.compared) - class_size,
        cases=cases,
        partners=[pair for pair in pairs if pair.are_partners],
        evidence=Evidence(skeleton, rarity),
        typical=typical_best(pairs),
    )
    out = OutFolder(request.out, "similar")
    out.write(TABLE, _table(pairs[: request.pairs]))
    out.write(PAGE, page)
    out.finish()

    print(f"Compared {class_size} submissions. Files not compared: {len(sources.omitted)}.")
    for case in cases[:PRINTED_CASES]:
        print(f"  {_summary(case)}")
    print(f"Wrote {request.out / TABLE} and {request.out / PAGE}")
    for path in out.kept:
        print(f"An earlier file may have your notes, so it was moved to {path}")


def _reviewed(assignment: Assignment, out: Path) -> Grades | None:
    """Return the grades of this assignment, if `batch` has used the same folder."""
    record = read_record(out)
    if record.assignment != assignment.name or not record.class_file:
        return None
    return open_class(assignment.course, out).grades


def _earlier_classes(assignment: Assignment, request: Request) -> list[Path]:
    """Return those that were given, and those that `next-term` kept beside the folder's term."""
    term, given = read_record(request.out).inputs.policy, {p.resolve() for p in request.earlier}
    kept = sorted((term.parent / EARLIER / assignment.name).glob("*.zip")) if term else []
    added = [Path(os.path.relpath(path)) for path in kept if path.resolve() not in given]
    for path in added:
        print(f"Using --earlier {path}, from the term's folder.")
    if term and not kept and not given:
        print(f"No earlier class is compared, since there is none in {term.parent / EARLIER}.")
    return [*request.earlier, *added]


def _class_list(request: Request, reviewed: Grades | None) -> list[Person]:
    """Read the class list that was given, or else take the one that `batch` used."""
    if reviewed and not request.gradebook and not request.roster:
        return [person for person, match in reviewed.roll.matches.items() if match.is_listed]
    listed = read_export(request.gradebook).people if request.gradebook else []
    return merge(listed, read_roster(request.roster) if request.roster else [])


def _has_solution(assignment: Assignment) -> bool:
    files = assignment.manifest.files
    return all((assignment.owner_of(name).solutions / name).is_file() for name in files)


def _skeleton(assignment: Assignment, folders: list[Path]) -> Skeleton:
    names = assignment.manifest.files
    if _has_solution(assignment):
        stubs, folder = make_stubs(assignment), assignment.student
        files = {name: runnable(stubs[name], folder / name, assignment.course) for name in names}
    else:
        files = {name: read_source(assignment.student / name) for name in names}
    for folder in folders:
        paths = [folder / name for name in names if (folder / name).is_file()]
        if not paths:
            raise UsageError(f"{folder} holds none of {', '.join(names)}")
        for path in paths:
            files[str(path.absolute())] = read_source(path)
    return Skeleton(files)


def _table(pairs: list[Pair]) -> str:
    rows = [["a", "b", "score", "note", "question", "a_name", "b_name"]]
    for pair in pairs:
        facts = [f"{pair.score:.4f}", pair.note, pair.question]
        cells = [pair.a.label, pair.b.label, *facts, pair.a.name, pair.b.name]
        rows.append(list(map(as_text, cells)))
    return to_csv(rows)


def _summary(case: Case) -> str:
    best, members = case.pairs[0], case.members
    names = "; ".join(source.name for source in members[:PRINTED_NAMES])
    if len(members) > 2:
        more = "; ..." if len(members) > PRINTED_NAMES else ""
        return f"{best.score:.2f}  A group of {len(members)}: {names}{more}"
    return "  ".join(filter(None, [f"{best.score:.2f}", names, best.question, best.note]))
