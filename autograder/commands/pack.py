"""Check the files that you hand in, zip them, and show their score on the public checks.

If a file is missing or does not compile, the zip is still written, and the exit status is 1.
"""

from contextlib import suppress
from pathlib import Path

from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.points import show_score
from autograder.reports.text import HIDDEN_NOTES, hand_note, next_step
from autograder.student.history import History
from autograder.student.pack import pack, unpacked
from autograder.submission.code_folder import code_folder
from autograder.support.arguments import Parser, add_assignment, add_code
from autograder.support.bundle import zip_path
from autograder.support.errors import GraderFault


def main(argv: list[str], course: Course) -> int:
    parser = Parser(__doc__, "pack")
    add_assignment(parser)
    add_code(parser)
    parser.add_argument("--out", type=zip_path, metavar="ZIP", help="default: NAME-submission.zip")
    options = parser.parse_args(argv)
    assignment = Assignment.load(course, options.assignment)
    out = options.out or Path(f"{assignment.name}-submission.zip")
    packed = pack(assignment, options.code and code_folder(assignment, options.code), out)
    print(f"Wrote {out}, with {', '.join(packed.names)}.", *packed.remarks, sep="\n")
    print(_public_score(assignment, packed.code))
    if not options.code:
        history = History(assignment)
        with suppress(OSError):
            history.save()
        for line in history.warnings():
            print(line)
    return 0 if packed.is_sound else 1


def _public_score(assignment: Assignment, code: dict[str, bytes]) -> str:
    try:
        with unpacked(code) as folder:
            result = grade(Job(assignment, folder, hidden=False))
    except GraderFault as fault:
        return f"The grader itself failed, so there is no score. The zip is complete.\n{fault}"
    parts = ", ".join(f"{q.name} {show_score(q.score, q.max_score)}" for q in result.questions)
    score = f"Public checks: {show_score(result.score, result.max_score)} ({parts})."
    lines = [f"{score} {HIDDEN_NOTES[result.hidden_checks]}", hand_note(result), next_step(result)]
    return "\n".join(filter(None, lines))
