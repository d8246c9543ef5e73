"""Grade as the classic autograder.py does, with its flags and its last lines.

examples:
  -q q2
  -t test_cases/q2/1-bridge-grid
  --test-directory old/test_cases --code-directory submission

The exit status is 0 whatever the grade, 2 if a flag or a test file is wrong, and 3 if the grader
itself failed. grader.py has more options, such as --debug.
"""

import dataclasses
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from msgspec.structs import replace

from autograder.commands import USAGE_ERROR
from autograder.judge.grading import grade
from autograder.judge.job import Job
from autograder.judge.seeds import as_graded
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.results import Result
from autograder.sandbox.staging import stage
from autograder.submission.code_folder import code_folder
from autograder.support.arguments import Parser, add_assignment, add_code
from autograder.support.errors import GraderFault, HiddenFault, UsageError, choose
from autograder.support.files import write_atomically
from rlcourse.classic_tests import report
from rlcourse.classic_tests.assignment import REFERENCE, WHOLE_PROJECT, write_assignment
from rlcourse.classic_tests.base import PLANNING
from rlcourse.classic_tests.folder import USUAL_NAME, identifier, is_classic, read_folder
from rlcourse.classic_tests.report import Suite

USUAL_TEST_CODE = "reinforcementTestClasses.py"


def main(argv: list[str], course: Course) -> int:
    options = _parser().parse_args(argv)
    for path in report.files_for_scripts(options):
        path.unlink(missing_ok=True)  # if this run gives no grade, the last one's must not stay
    if Path(options.test_case_code).name != USUAL_TEST_CODE:
        _warn(f"{options.test_case_code} is not run; this grader has its own test classes.")
    with TemporaryDirectory(prefix="classic-") as scratch:
        if place := _classic_folder(options, course):
            return _grade_folder(place, options, course, Path(scratch))
        if options.generate_solutions:
            raise UsageError("--generate-solutions needs a classic folder as --test-directory")
        return _grade_assignment(options, course, Path(scratch))


def _classic_folder(options: Namespace, course: Course) -> Path | None:
    """Return the folder that is meant, or None if it is an assignment of the course."""
    named: Path | None = options.test_directory
    if named and named.resolve() != course.public.parent.resolve():
        return named
    if options.assignment:
        return None
    if options.test and Path(f"{options.test}.test").is_file():
        return Path(options.test).absolute().parents[1]
    usual = named or Path(USUAL_NAME)
    return usual if is_classic(usual) else None


def _grade_assignment(options: Namespace, course: Course, scratch: Path) -> int:
    assignment = _assignment(course, options.assignment)
    imported = assignment.public / USUAL_NAME
    folder = read_folder(imported) if is_classic(imported) else None
    if folder and folder.problems:
        raise UsageError("\n".join(folder.problems.values()))
    suite = Suite(assignment, folder, Path(USUAL_NAME))
    questions, rule = _selection(suite, options)
    code = _code(options, assignment, assignment.student, scratch)
    job = dataclasses.replace(_job(suite, code, questions, rule), cores=psutil.cpu_count() or 1)
    try:
        result = grade(as_graded(job)).for_student()
    except HiddenFault:
        raise GraderFault(
            "It is in a hidden check. Staff see it with grader.py --reveal."
        ) from None
    report.show(suite, questions, result, options, with_points=not rule)
    report.write_test_outputs(suite, result)
    return 0


def _assignment(course: Course, name: str | None) -> Assignment:
    """Return the named assignment, or else the one that the classic question numbers mean."""
    if name or WHOLE_PROJECT not in course.assignment_names():
        return Assignment.load(course, name)
    default = Assignment.load(course)
    is_whole = f"{PLANNING}.py" in default.manifest.files
    return default if is_whole else Assignment.load(course, WHOLE_PROJECT)


def _grade_folder(place: Path, options: Namespace, course: Course, scratch: Path) -> int:
    generating = options.generate_solutions
    folder = read_folder(place, with_solutions=not generating)
    if not folder.questions:
        raise UsageError("\n".join(folder.problems.values()))
    assignment = write_assignment(
        Course(scratch / "course"),
        WHOLE_PROJECT,
        folder,
        place=folder.path,
        generating=generating,
        title="classic",
    )
    suite = Suite(assignment, folder, _from_here(folder.path))
    questions, rule = _selection(suite, options)
    problems = [folder.problems[name] for name in questions if name in folder.problems]
    gradable = [name for name in questions if name in folder.questions]
    if not gradable or (problems and generating):
        raise UsageError("\n".join(problems))
    code = _code(options, assignment, _usual_code(assignment, course), scratch)
    job = dataclasses.replace(_job(suite, code, gradable, rule), second_try=True)
    if generating:
        return _generate_solutions(suite, job)
    result = grade(job)
    _try_the_reference(suite, job, result, scratch / "reference")
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    report.show(suite, questions, result, options, with_points=not rule)
    report.write_test_outputs(suite, result)
    return USAGE_ERROR if problems else 0


def _from_here(path: Path) -> Path:
    here = Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _usual_code(assignment: Assignment, course: Course) -> Path | None:
    """The classic grader looks in the current folder. Failing that, we look in the course's."""
    places = [Path(), course.student / WHOLE_PROJECT, course.student]
    for place in places:
        if any((place / name).is_file() for name in assignment.manifest.files):
            return place
    return None


def _selection(suite: Suite, options: Namespace) -> tuple[list[str], str | None]:
    """Return the questions that the flags ask for, and the check if they ask for only one."""
    asked = [f"q{name}" if name.isdigit() else name for name in options.question]
    if options.test:
        *folders, stem = Path(options.test).parts
        asked = [
            name for name in suite.questions if name.casefold() == "".join(folders[-1:]).casefold()
        ]
        for question in [*asked, *(() if suite.folder and asked else suite.questions)]:
            if rule := suite.rules(question).get(stem):
                return [question], rule
        asked = [choose("question", (folders or [stem])[-1], suite.questions)]
        if suite.rules(asked[0]):
            print(f"There is no test {options.test} here, so all of {asked[0]} is run.\n")
    wanted = {choose("question", name, suite.questions) for name in asked} or {*suite.questions}
    wanted.update(*map(suite.depends, wanted))
    return [name for name in suite.questions if name in wanted], None


def _job(suite: Suite, code: Path, questions: list[str], rule: str | None) -> Job:
    assignment = suite.assignment
    if rule is None:
        return Job(assignment, code, tuple(map(identifier, questions)))
    if suite.folder:  # a classic test runs alone, without the tests before it
        alone = [
            replace(q, checks={name: replace(r, after=[]) for name, r in q.checks.items()})
            for q in assignment.manifest.questions
        ]
        manifest = replace(assignment.manifest, questions=alone)
        assignment = dataclasses.replace(assignment, manifest=manifest)
    return Job(assignment, code, checks=(rule,))


def _code(options: Namespace, assignment: Assignment, usual: Path | None, scratch: Path) -> Path:
    """Return the folder to grade. The files of --student-code are gathered into one."""
    files = assignment.manifest.files
    folder = code_folder(assignment, options.code) if options.code else usual
    if not options.student_code:
        if folder is None:
            raise UsageError(f"name the folder that has {files[0]} with --code-directory")
        return folder
    code = scratch / "code"
    code.mkdir()
    for name in filter(None, map(str.strip, options.student_code.split(","))):
        path = Path(f"{name.removesuffix('.py')}.py")
        if folder and (options.code or not path.is_file()):
            path = folder / path
        if not path.parent.is_dir():
            raise UsageError(f"{path.parent} is not a folder")
        if path.name not in files:
            _warn(f"{path.name} is not graded; the tests load {', '.join(files)}.")
        for staged, content in stage(assignment, path.parent).files.items():
            if staged == path.name or staged not in files:  # the file, and its own modules
                write_atomically(code / staged, content)
    return code


def _generate_solutions(suite: Suite, job: Job) -> int:
    print(f"This overwrites the .solution files in {suite.place} with what the code gives.")
    print("Go on? (yes/no)", flush=True)
    if sys.stdin.readline().strip().lower() != "yes":
        print("Nothing was written.")
        return 0
    checks = {check.rule: check for check in grade(job).checks()}
    for question in suite.questions:
        for stem, rule in suite.rules(question).items():
            if rule in checks:
                path = suite.place / question / f"{stem}.solution"
                failure = checks[rule].message
                print(f"Kept {path}:\n{failure}" if failure else f"Wrote {path}")
    return 0


def _try_the_reference(suite: Suite, job: Job, result: Result, place: Path) -> None:
    """Warn if right code loses points too, as when a course has changed the classic code."""
    lost = [q.name for q in result.questions if any(c.status != "passed" for c in q.checks)]
    if lost and suite.folder and REFERENCE.is_dir():
        from rlcourse.classic_tests.importing import reference_files, shortfalls  # for staff only

        for name, text in reference_files(suite.folder).items():
            write_atomically(place / name, text.encode())
        questions = () if job.checks else tuple(lost)
        for line in shortfalls(grade(dataclasses.replace(job, code=place, questions=questions))):
            _warn(line)


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def _test_name(text: str) -> str:
    return text.replace("\\", "/").removesuffix(".test")


def _parser() -> Parser:
    parser = Parser(__doc__)
    add = parser.add_argument
    add("-q", "--question", action="append", default=[], help="grade only this question, as q1")
    add("-t", "--test", type=_test_name, metavar="PATH", help="run one test, and show no points")
    add("--test-directory", type=Path, metavar="DIR", help="run this folder of classic tests")
    add_assignment(parser, default="the classic project")
    add_code(parser)
    add("--student-code", metavar="A.py,B.py", help="grade only these files of that folder")
    add("--mute", action="store_true", help="hide what the code prints")
    add("-p", "--print-tests", action="store_true", help="show each classic test and its solution")
    add("--gradescope-output", action="store_true", help=f"write {report.GRADESCOPE_FILE}")
    add("--edx-output", action="store_true", help=f"write {report.EDX_PAGE} and {report.EDX_GRADE}")
    add("--generate-solutions", action="store_true", help="write .solution files from the code")
    add("--no-graphics", action="store_true", help="has no effect: grading draws nothing")
    add("--test-case-code", default=USUAL_TEST_CODE, metavar="FILE", help="has no effect")
    return parser
