"""Rank pairs of submissions by likeness, for a person to judge. No student code is run.

INPUT is what `batch` takes. The solutions are compared too. A high score is a reason to read the
pair, and no proof of copying.
"""

from itertools import islice
from pathlib import Path

from autograder.arguments import Parser, add_assignment, positive
from autograder.assignment import Assignment
from autograder.authoring.stubs import make_stub
from autograder.course import Course
from autograder.errors import UsageError
from autograder.files import as_text, to_csv, write_atomically
from autograder.judge.pages import write_page
from autograder.source import read_source
from autograder.staff.batch.roster import read_roster
from autograder.staff.similar.evidence import Evidence
from autograder.staff.similar.features import Skeleton, Unreadable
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
    # Partners hand in the same code, and would crowd everyone else off the page.
    shown = list(islice((pair for pair in pairs if not pair.are_partners), options.show))
    _write_table(options.out / TABLE, pairs)
    write_page(
        options.out / PAGE,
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

    print(f"Compared {class_size} submissions. Files not compared: {len(sources.omitted)}.")
    for pair in shown[:PRINTED_PAIRS]:
        print(f"  {pair.score:.2f}  {pair.a.name}  {pair.b.name}  {pair.note}".rstrip())
    print(f"Wrote {options.out / TABLE} and {options.out / PAGE}")
    return 0


def _skeleton(assignment: Assignment, further: list[Path]) -> Skeleton:
    course, files = assignment.course, []
    for name in assignment.manifest.files:
        solution = course.solutions / name
        stub = make_stub(solution) if solution.is_file() else read_source(course.student / name)
        files.append((name, stub))
    for folder in further:
        paths = [folder / name for name in assignment.manifest.files if (folder / name).is_file()]
        if not paths:
            raise UsageError(f"{folder} holds none of {', '.join(assignment.manifest.files)}")
        files += [(str(path), read_source(path)) for path in paths]
    try:
        return Skeleton(files)
    except Unreadable as reason:
        raise UsageError(f"the skeleton cannot be read: {reason}") from None


def _write_table(path: Path, pairs: list[Pair]) -> None:
    rows = [(as_text(p.a.name), as_text(p.b.name), f"{p.score:.4f}", p.note) for p in pairs]
    write_atomically(path, to_csv([("a", "b", "score", "note"), *rows]).encode(errors="replace"))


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
    add("--roster", type=Path, metavar="CSV", help="a class list, to know partners by their login")
    add("--show", type=positive, default=50, metavar="N", help="pairs on the page (default: 50)")
    add(
        "--pairs",
        type=positive,
        default=50_000,
        metavar="N",
        help="pairs in the table (default: 50000)",
    )
    return parser
