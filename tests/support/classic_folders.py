"""Classic test folders and submissions for the tests, made from the example and the reference."""

import random
import re
import shutil

from rlcourse.classic import util
from rlcourse.classic_tests.files import ClassicFile
from rlcourse.loader import load_student_file
from rlcourse.worlds.gridworld import TERMINAL_STATE, Gridworld
from support.commands import ROOT, run
from support.courses import edit

EXAMPLE = ROOT / "examples" / "classic-tests"
REFERENCE = ROOT / "solutions" / "reinforcement"
FULL_MARKS = {"q1": 4, "q2": 4, "q3": 2, "q4": 4, "q5": 2, "q6": 2, "q7": 3}


def copy_example(folder):
    return shutil.copytree(EXAMPLE, folder / "test_cases")


class TwiceX:
    def getFeatures(self, cell, action):
        return util.Counter(dict.fromkeys([cell, ("x", cell[0]), ("y", cell[0]), action], 1.0))


def remake_under_python_3(path):
    """Rewrite a Q-learning test's solution with the reference, drawing outcomes as listed."""
    test, agents = ClassicFile(path), load_student_file(REFERENCE / "qlearningAgents.py")
    world, rng = Gridworld(test.grid()), random.Random(3)
    cells = sorted(set(world.getStates()) - {TERMINAL_STATE})
    make = agents.ApproximateQAgent if "extractor" in test else agents.QLearningAgent
    agent = make(actionFn=world.getPossibleActions, alpha=test.number("learningRate"))
    agent.discount, agent.featExtractor = test.number("discount"), TwiceX()
    blocks = []

    def write(key, word):
        rows = [
            " ".join(
                str(word((x, y))) if (x, y) in cells else "_" * 10 for x in range(world.grid.width)
            )
            for y in reversed(range(world.grid.height))
        ]
        blocks.append("\n".join([f'{key}: """', *rows, '"""\n']))

    def q_word(action):
        offers = world.getPossibleActions
        return lambda cell: agent.getQValue(cell, action) if action in offers(cell) else "illegal"

    length = test.count("numExperiences")
    for step in range(length + 1):
        if step < 10 or step == length:
            for action in ("north", "west", "south", "east", "exit"):
                write(f"q_values_k_{step}_action_{action}", q_word(action))
        if step < length:
            cell = cells[int(rng.random() * len(cells))]
            actions = world.getPossibleActions(cell)
            action = actions[int(rng.random() * len(actions))]
            outcomes = world.getTransitionStatesAndProbs(cell, action)
            [after] = rng.choices(*zip(*outcomes, strict=True))
            agent.update(cell, action, after, world.getReward(cell, action, after))
    write("values", agent.getValue)
    write("policy", agent.getPolicy)
    path.with_suffix(".solution").write_text("".join(blocks))


def submission(folder, **edits):
    """Copy the reference, with an (old, new) edit or a line to add for each named module."""
    code = shutil.copytree(REFERENCE, folder / "code")
    for module, change in edits.items():
        path = code / f"{module}.py"
        if isinstance(change, str):
            with path.open("a", encoding="utf-8") as file:
                file.write(f"\n{change}\n")
        else:
            edit(path, *change)
    return code


def autograder(tests, code, *flags, **options):
    arguments = ["--test-directory", tests, "--code-directory", code, *flags]
    return run(ROOT / "autograder.py", *arguments, **options)


def points(output):
    """Read the summary as a course's script does."""
    return {q: int(n) for q, n in re.findall(r"^Question (\w+): (\d+)/\d+$", output, re.MULTILINE)}
