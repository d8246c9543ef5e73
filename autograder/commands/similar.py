"""Rank pairs of submissions by similarity, for a person to judge. No student code is run.

INPUT is what `batch` takes. The solutions are compared too. A high score is a reason to read the
pair. It is not proof of copying.
"""

from itertools import islice
from pathlib import Path

from autograder.arguments import Parser, add_assignment, positive
from autograder.assignment import Assignment
from autograder.authoring.stubs import make_stub
from autograder.course import Course
from autograder.errors import UsageError
from autograder.files import as_text, to_csv
from autograder.judge.pages import render_page
from autograder.source import read_source
from autograder.staff.batch.folder import OutFolder
from autograder.staff.batch.roster import read_roster
from autograder.staff.similar.evidence import Evidence
from autograder.staff.similar.functions import Skeleton, Unreadable
from autograder.staff.similar.ranking import Pair, Ranking, typical_best
from autograder.staff.similar.sources import Sources

TABLE = "similarity.csv"
PAGE = "similarity.html"
PRINTED_PAIRS = 5


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    skeleton = _skeleton(assignment, options.skeleton)
    sources = Sources(assignment, skeleton)
    sources.add_class(options.input, read_roster(options.roster) if options.roster else [])
    class_size = len(sources.compared)
    for path in options.earlier:
        sources.add_earlier(path)
    sources.add_solutions()

    ranking = Ranking(sources.compared)
    pairs = ranking.pairs(options.pairs)
    evidence = Evidence(skeleton, ranking, len(sources.compared))
    # Partners hand in the same code, and would fill the page.
    shown = list(islice((pair for pair in pairs if not pair.are_partners), options.show))
    page = render_page(
        "similarity.html",
        title=assignment.manifest.title,
        class_size=class_size,
        others=len(sources.compared) - class_size,
        shown=[(pair, evidence.matches(pair)) for pair in shown],
        partners=[pair for pair in pairs if pair.are_partners],
        omitted=sources.omitted,
        rare_limit=evidence.rare_limit,
        typical=typical_best(pairs),
    )
    out = OutFolder(options.out, "similar")
    out.write(TABLE, _table(pairs))
    out.write(PAGE, page)
    out.finish()

    print(f"Compared {class_size} submissions. Files not compared: {len(sources.omitted)}.")
    for pair in shown[:PRINTED_PAIRS]:
        print(f"  {pair.score:.2f}  {pair.a.name}  {pair.b.name}  {pair.note}".rstrip())
    print(f"Wrote {options.out / TABLE} and {options.out / PAGE}")
    for path in out.kept:
        print(f"An earlier file may have your notes, so it was moved to {path}")
    return 0


def _skeleton(assignment: Assignment, folders: list[Path]) -> Skeleton:
    names, files = assignment.manifest.files, {}
    for name in names:
        solution, stub = assignment.owner_of(name).solutions / name, assignment.student / name
        files[name] = make_stub(solution) if solution.is_file() else read_source(stub)
    for folder in folders:
        paths = [folder / name for name in names if (folder / name).is_file()]
        if not paths:
            raise UsageError(f"{folder} holds none of {', '.join(names)}")
        for path in paths:
            files[str(path.absolute())] = read_source(path)
    try:
        return Skeleton(files)
    except Unreadable as reason:
        raise UsageError(f"the skeleton cannot be read: {reason}") from None


def _table(pairs: list[Pair]) -> str:
    rows = [(as_text(p.a.name), as_text(p.b.name), f"{p.score:.4f}", p.note) for p in pairs]
    return to_csv([("a", "b", "score", "note"), *rows])


def _parser() -> Parser:
    parser = Parser(__doc__, "similar")
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help="the class's submissions")
    add("--out", type=Path, required=True, metavar="DIR", help=f"for {TABLE} and {PAGE}")
    add_assignment(parser)
    add(
        "--earlier",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="an earlier class, or a folder with one solution; may be repeated",
    )
    add(
        "--skeleton",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="more code that was handed out, such as an earlier year's stubs; may be repeated",
    )
    add(
        "--roster",
        type=Path,
        metavar="CSV",
        help="a class list, to recognise partners by their login",
    )
    add("--show", type=positive, default=50, metavar="N", help="pairs on the page (default: 50)")
    add(
        "--pairs",
        type=positive,
        default=50_000,
        metavar="N",
        help="pairs in the table (default: 50000)",
    )
    return parser
