"""Making a classic folder an assignment of the course, with our reference as its solution."""

import re
from collections.abc import Iterator

from autograder.authoring.editions import rewrite_solution
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.model.results import Result
from autograder.submission.source import read_source
from autograder.support.files import write_atomically
from rlcourse.classic_tests.analysis_tests import GridPolicyTest, WrittenAnswerTest
from rlcourse.classic_tests.assignment import REFERENCE, file_names, write_assignment
from rlcourse.classic_tests.base import ANALYSIS, MODEL, ClassicTest
from rlcourse.classic_tests.folder import CONFIG, USUAL_NAME, Folder, Question, identifier
from rlcourse.classic_tests.game_tests import EvalAgentTest

SHIP = [
    "autograder.py",
    "gridworld.py",
    "crawler.py",
    "pacman.py",
    "layouts/*.grid",
    "layouts/*.lay",
]

# For each class that runs it, the question of the reference whose code it needs most.
AGENT_CODE = {
    "ValueIterationTest": "q1",
    "AsynchronousValueIterationTest": "q4",
    "PrioritizedSweepingValueIterationTest": "q5",
    "QLearningTest": "q6",
    "EpsilonGreedyTest": "q7",
    "ApproximateQLearningTest": "q10",
}
BUILDS_ON = {"q4": ["q1"], "q5": ["q1"], "q6": ["q7"], "q7": ["q6"], "q10": ["q6", "q7"]}

_UNKNOWN_ANSWER = '''\
def unknown() -> tuple[float, float, float]:
    """Return (discount, noise, living reward). The handout says what the agent should do."""
    # BEGIN SOLUTION q3
    return 0.9, 0.2, 0.0
    # END SOLUTION
'''


def import_folder(course: Course, name: str, folder: Folder) -> Assignment:
    """Write the assignment. Of the folder, only what is graded is copied: students get it all."""
    public = course.public / name
    files = {public / "handout.md": _handout(name, folder)}
    files[public / USUAL_NAME / CONFIG] = f'order: "{" ".join(folder.order)}"\n'
    if REFERENCE.is_dir():
        files |= {course.solutions / name / n: text for n, text in reference_files(folder).items()}
    configs = [folder.path / question / CONFIG for question in folder.order]
    for path in [*configs, *(path for test in folder.tests for path in test.files())]:
        # A maze lies beside the folder, and stays there.
        home = public / USUAL_NAME if path.is_relative_to(folder.path) else public
        write_atomically(home.joinpath(*path.parts[-2:]), path.read_bytes())
    for path, text in files.items():
        write_atomically(path, text.encode())
    return write_assignment(course, name, folder, partner_file="partner.txt", ship=SHIP)


def reference_files(folder: Folder) -> dict[str, str]:
    """Return our solution, with the folder's own questions and function names."""
    names: dict[str, str] = {}
    tests = [(identifier(q.name), test) for q in folder.questions.values() for test in q.tests]
    for question, test in tests:
        if own := AGENT_CODE.get(test.file.text("class")):
            names.setdefault(own, question)
    # What no test is about belongs to the first question that needs it.
    for question, test in tests:
        if code := _code_needed(test):
            for part in (code, *BUILDS_ON.get(code, [])):
                names.setdefault(part, question)
    texts = {}
    for name in file_names(folder):
        if name == f"{ANALYSIS}.py":
            texts[name] = _analysis(read_source(REFERENCE / name), tests)
        elif name == f"{MODEL}.py":  # the solution of the lab `deepq`, which has one question
            question = next(question for question, test in tests if MODEL in test.modules)
            texts[name] = rewrite_solution(read_source(REFERENCE.parent / name), {"q1": question})
        else:
            texts[name] = rewrite_solution(read_source(REFERENCE / name), names)
    return texts


def _code_needed(test: ClassicTest) -> str | None:
    if isinstance(test, GridPolicyTest):
        return "q1"
    if isinstance(test, EvalAgentTest):
        return "q10" if test.agent_class == "ApproximateQAgent" else "q6"
    return AGENT_CODE.get(test.file.text("class"))


def _analysis(source: str, tests: list[tuple[str, ClassicTest]]) -> str:
    """Return analysis.py, with the reference's answer under each name that a test calls."""
    found = re.finditer(r"^def (\w+).*?# END SOLUTION\n", source, re.MULTILINE | re.DOTALL)
    answers = {match[1]: match[0] for match in found}
    functions: dict[str, str] = {}
    for question, test in tests:
        if isinstance(test, WrittenAnswerTest):
            ours = "question8"
        elif isinstance(test, GridPolicyTest):
            ours = "question2" if test.is_bridge else f"question3{test.function[-1]}"
        else:
            continue
        text = re.sub(r"^def \w+", f"def {test.function}", answers.get(ours, _UNKNOWN_ANSWER))
        # A stub that raised an exception would also cost the points for the other answers.
        text = re.sub(r"(?<=# BEGIN SOLUTION) \w+", f": Return your answer to {question}.", text)
        functions.setdefault(test.function, text)
    return "\n\n".join([source.partition("\n\n\n")[0] + "\n", *functions.values()])


def shortfalls(result: Result) -> Iterator[str]:
    """Say where the reference, whose result this is, falls short of full marks."""
    for question in result.questions:
        if failed := next((check for check in question.checks if check.status != "passed"), None):
            yield (
                f"our reference solution does not pass {question.name}, so right code may lose"
                " points there. Did the course change that question or the classic code?\n"
                f"  {failed.title}\n  " + failed.message.replace("\n", "\n  ")
            )


def _handout(name: str, folder: Folder) -> str:
    points = sum(question.max_points for question in folder.questions.values())
    files = ", ".join(f"`{file}`" for file in file_names(folder))
    opening = (
        f"# {name}\n\nThis assignment is worth {points} points. You hand in {files}."
        " Your course's own handout explains the task, and this page lists what is tested.\n\n"
        "`python autograder.py` grades all questions."
        f" The tests are in [{USUAL_NAME}]({USUAL_NAME})."
    )
    return "\n\n".join([opening, *map(_section, folder.questions.values())]) + "\n"


def _section(question: Question) -> str:
    heading = re.sub(r"^[qQ](?=\d+[a-z]?$)", "Question ", question.name)
    worth = f"{question.max_points} point{'' if question.max_points == 1 else 's'}"
    titles = "".join(f"- {title}\n" for title in dict.fromkeys(t.title for t in question.tests))
    return f"## {heading} ({worth})\n\n{titles}\nTest it: `python autograder.py -q {question.name}`"
