"""A copy of the checks' code earns nothing, and no honest code is taken for one."""

import ast
import re

import pytest
from support.classes import lay_out, read_grades
from support.classic_folders import EXAMPLE, autograder, points, submission
from support.commands import ROOT
from support.copies import ANSWERS, fill
from support.courses import solution_text
from support.grading import COURSE

from autograder.authoring.variants import read_variants
from autograder.commands import batch
from autograder.model.assignment import Assignment
from autograder.sandbox.copied_checks import find_copies, with_copies_disabled
from autograder.sandbox.staging import code_of_checks
from autograder.student.history import students_files

CHECKS = code_of_checks(Assignment.load(COURSE, "reinforcement"))
GRID_VALUES = "rlcourse/diagnosis/grid_values.py"
ORACLE = '''
def checked(numbers):
    """Refuse what is no list of numbers."""
    if not isinstance(numbers, list) or len(numbers) == 0:
        raise ValueError("expected a list, not " + repr(numbers))
    if any(abs(number) > 10**9 or number != number for number in numbers):
        raise ValueError("a number is too large: " + repr(max(numbers, key=abs)))
    return [number for number in numbers if isinstance(number, int | float)]

def average(numbers):
    total, count = 0, 0
    for number in checked(numbers):
        total, count = total + number, count + 1
    return total / count if count > 0 else None

def width(numbers):
    low = high = checked(numbers)[0]
    for number in numbers[1:]:
        low, high = min(low, number), max(high, number)
    return high - low
'''
PLANNER = """
from solver import GridValues
class ValueIterationAgent(GridValues):
    def __init__(self, mdp, discount=0.9, iterations=100):
        super().__init__(mdp.grid, mdp.noise, mdp.livingReward, discount, iterations)
"""


def renamed(text):
    nodes = list(ast.walk(ast.parse(text)))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return re.sub(r"\w+", lambda word: f"my_{word[0]}" if word[0] in own else word[0], text)


def reformatted(text):
    """Without comments, docstrings or annotations; with tabs and Windows line ends."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :] or node.body
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(tree).replace("    ", "\t").replace("\n", "\r\n")


def edited(text):
    return re.sub(r"(?m)^( +)(return|for \w+ in .*:$)", r"\1unused = 1\n\1\2", text)


def nested(text):
    return "def everything():\n" + re.sub(r"(?m)^", "    ", text)


@pytest.mark.parametrize("disguise", [str, renamed, reformatted, edited, nested])
@pytest.mark.parametrize(
    "name",
    [
        "diagnosis/grid_values",
        "diagnosis/backup",
        "checks/planning/worlds",
        "checks/planning/sweeping",
    ],
)
def test_a_disguised_copy_is_found_and_still_compiles(name, disguise):
    original = f"rlcourse/{name}.py"
    files = {"mine.py": disguise(CHECKS[original].decode()).encode()}
    copies = find_copies(files, CHECKS)
    assert original in {copy.original for copy in copies}
    disabled = with_copies_disabled(files, copies)["mine.py"]
    assert disabled.count(b"\n") == files["mine.py"].count(b"\n")
    raises = [node.lineno for node in ast.walk(ast.parse(disabled)) if isinstance(node, ast.Raise)]
    assert {copy.line for copy in copies} <= set(raises)


def test_a_copy_may_be_spread_over_files_but_one_borrowed_function_is_none():
    parts = {f"{n}.py": part.encode() for n, part in enumerate(ORACLE.split("\n\n"))}
    checks = {"oracle.py": ORACLE.encode()}
    assert [copy.file for copy in find_copies(parts, checks)] == list(parts)
    assert find_copies({"0.py": parts["0.py"] * 5}, checks) == []


@pytest.mark.slow
def test_no_honest_code_is_a_copy(tmp_path):
    """Not even all solutions, variants and the library that students read, handed in as one."""
    assignments, files, checks = Assignment.load_all(COURSE), {}, {}
    for assignment in assignments:
        checks |= code_of_checks(assignment)
        variants = read_variants(assignment)
        for variant in (*variants.correct, *variants.wrong):
            if not variant.name.startswith("shortcut"):
                variant.write(assignment, tmp_path)
                text = (tmp_path / (variant.file or assignment.manifest.files[0])).read_bytes()
                files[f"{assignment.name}: {variant.name}"] = text
    for path in [*COURSE.solutions.rglob("*.py"), *ROOT.glob("rlcourse/[cw][lo]*/**/*.py")]:
        files[str(path)] = path.read_bytes()
    files |= {author: fill(blocks).encode() for author, blocks in ANSWERS.items()}
    assert find_copies(files, checks) == []


def test_a_hostile_file_is_only_read():
    for start, rest in ((b'"""', b"\\"), (b"def f():\n ", b"("), (b"def f():\n x", b"+x\xff\0")):
        assert find_copies({"a.py": start + rest * 10**4}, CHECKS) == []


@pytest.mark.slow
def test_only_a_copy_that_is_used_costs_points_and_is_flagged(sums, tmp_path):
    (sums.public / "oracle.py").write_text(ORACLE)
    uses = solution_text(sums, top="from tools import mine", spread="return mine.my_width(numbers)")
    files = {
        "ana/sums.py": uses,
        "ana/tools/mine.py": renamed(ORACLE),
        "ben/sums.py": solution_text(sums, top=ORACLE, spread="return 1 / 0"),
        "cy/sums.py": solution_text(sums, top=ORACLE),
    }
    given = lay_out(tmp_path / "in", files)
    batch.main([str(given), "--out", str(tmp_path / "out"), "--unconfined"], sums.course)
    grades = read_grades(tmp_path / "out")
    assert [(row["total"], row["attention"]) for row in grades.values()] == [
        (
            "6",
            "tools/mine.py uses a copy of the checks' code in test_cases/public/sums/oracle.py,"
            " which earned no points.",
        ),
        ("6", ""),
        ("10", ""),
    ]
    assert "Write your own" in (tmp_path / "out" / "feedback" / "ana.txt").read_text()
    assert students_files(sums, given / "cy") == {"sums.py": files["cy/sums.py"].encode()}


@pytest.mark.slow
def test_the_demos_planner_earns_nothing_in_a_classic_folder(tmp_path):
    code = submission(tmp_path)
    lay_out(code, {"valueIterationAgents.py": PLANNER, "solver.py": CHECKS[GRID_VALUES]})
    said = autograder(EXAMPLE, code, "-q", "q1").stdout
    assert (points(said), GRID_VALUES in said) == ({"q1": 0}, True)
