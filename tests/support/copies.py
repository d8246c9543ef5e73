"""Original answers to the Q-learning assignment, and disguised copies of them."""

import ast
import re
import textwrap
from functools import cache

from autograder.authoring.stubs import make_stub
from autograder.staff.similar.ranking import Rarity, rank_pairs
from autograder.staff.similar.skeleton import Skeleton
from autograder.staff.similar.sources import Source, features_by_question
from support.commands import ROOT

_BLOCK = re.compile(r"^( *)# BEGIN SOLUTION.*?# END SOLUTION", re.MULTILINE | re.DOTALL)
_SOLUTION = (ROOT / "solutions" / "qlearningAgents.py").read_text(encoding="utf-8")
_ANSWERS = (ROOT / "tests" / "similar" / "answers.txt").read_text(encoding="utf-8")

ANSWERS = {
    name: rest.split("\n---\n")
    for name, _, rest in (part.partition("\n") for part in _ANSWERS.split("\n=== ")[1:])
}


QUESTIONS = {"q1": range(5), "q2": [5], "q4": [6, 7]}  # the blocks of each
SKELETON = Skeleton({"stub.py": make_stub(ROOT / "solutions" / "qlearningAgents.py")})


def with_question(own, question, copied):
    """Return the blocks `own`, with the answer to one question, or to "all", from `copied`."""
    places = range(8) if question == "all" else QUESTIONS[question]
    return [(copied if place in places else own)[place] for place in range(8)]


@cache
def _features(text):
    return features_by_question(SKELETON.read({"file.py": text}).functions)


def ranked(texts):
    """Return every pair of a class, given as {name: text}, with the most similar first."""
    sources = [Source(name, "class", {}, _features(text)) for name, text in texts.items()]
    return rank_pairs(sources, Rarity(sources), limit=len(sources) ** 2)


def fill(blocks):
    """Return the stub with these answers in its blocks."""
    answers = iter(blocks)
    return _BLOCK.sub(lambda block: textwrap.indent(next(answers), block[1]), _SOLUTION)


def hand_in(folder, text, partner=None):
    folder.mkdir(parents=True)
    (folder / "qlearningAgents.py").write_text(text, encoding="utf-8")
    (folder / "analysis.py").write_text("def question3():\n    return 'NOT POSSIBLE'\n")
    if partner:
        (folder / "partner.txt").write_text(partner, encoding="utf-8")


def _nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def _bodies(tree):
    inside = (node for function in _nodes(tree, ast.FunctionDef) for node in ast.walk(function))
    return [node.body for node in inside if isinstance(node, ast.FunctionDef | ast.For | ast.If)]


def rename(tree, rng):
    for function in _nodes(tree, ast.FunctionDef):
        names = [n.id for n in _nodes(function, ast.Name) if isinstance(n.ctx, ast.Store)]
        if function.name != "__init__":
            names += [parameter.arg for parameter in _nodes(function, ast.arg)]
        new = {name: f"v{rng.getrandbits(30)}" for name in names}
        for node in _nodes(function, ast.Name):
            node.id = new.get(node.id, node.id)
        for node in _nodes(function, ast.arg):
            node.arg = new.get(node.arg, node.arg)
    stored = [node for node in _nodes(tree, ast.Attribute) if isinstance(node.ctx, ast.Store)]
    table = min(stored, key=lambda node: getattr(node, "lineno", 999)).attr
    for node in _nodes(tree, ast.Attribute):
        if node.attr == table:
            node.attr = "brain"


def reorder(tree, rng):
    for owner in _nodes(tree, ast.ClassDef):
        rng.shuffle(owner.body)
    for body in _bodies(tree):
        for at in range(len(body) - 1):
            pair = body[at : at + 2]
            if all(isinstance(s, ast.Assign) and isinstance(s.targets[0], ast.Name) for s in pair):
                first, second = ({name.id for name in _nodes(s, ast.Name)} for s in pair)
                if pair[0].targets[0].id not in second and pair[1].targets[0].id not in first:
                    body[at : at + 2] = reversed(pair)


def flip_operands(tree, rng):
    mirror = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
    mirror |= {ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}
    for node in _nodes(tree, ast.BinOp):
        if isinstance(node.op, ast.Add | ast.Mult):
            node.left, node.right = node.right, node.left
    for node in _nodes(tree, ast.Compare):
        if type(node.ops[0]) in mirror:
            node.left, node.comparators = node.comparators[0], [node.left]
            node.ops = [mirror[type(node.ops[0])]()]


def flip_branches(tree, rng):
    for node in _nodes(tree, ast.If | ast.IfExp):
        if node.orelse:
            node.test = ast.UnaryOp(ast.Not(), node.test)
            node.body, node.orelse = node.orelse, node.body


def add_dead_code(tree, rng):
    junk = ("spare{} = [0, 1, 2]", "n{} = len(str(7)) + 1", "print('step', {})", "self.x{} = 3 * 4")
    for body in _bodies(tree):
        [statement] = ast.parse(rng.choice(junk).format(rng.getrandbits(30))).body
        if "self" not in ast.unparse(statement) or "self" in ast.unparse(body):
            body.insert(rng.randrange(len(body)), statement)


def add_temporaries(tree, rng):
    for body in _bodies(tree):
        for statement in [
            s for s in body if isinstance(s, ast.Assign | ast.AugAssign | ast.Return)
        ]:
            owner, field = statement, "value"
            while isinstance(getattr(owner, field), ast.BinOp) and rng.random() < 0.7:
                owner, field = getattr(owner, field), rng.choice(["left", "right"])
            name = f"t{rng.getrandbits(30)}"
            temporary = ast.Assign([ast.Name(name, ast.Store())], getattr(owner, field), lineno=0)
            setattr(owner, field, ast.Name(name, ast.Load()))
            body.insert(body.index(statement), temporary)


DISGUISES = (rename, reorder, flip_operands, flip_branches, add_dead_code, add_temporaries)


def disguise(text, rng, disguises=DISGUISES):
    tree = ast.parse(text)
    for change in disguises:
        change(tree, rng)
    return ast.unparse(tree)
