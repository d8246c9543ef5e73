"""A class that is less tidy than `ordinary`'s: other years' skeletons, comments, and families.

All prose is random words. Only the names of two helpers come from the classic skeleton.
"""

import math
import random
import re
import textwrap
from itertools import product
from typing import NamedTuple

from autograder.staff.similar.groups import find_cases
from support.copies import ANSWERS, QUESTIONS
from support.ordinary import ordinary_answer

FAMILIES = (16, 12, 8, 5, 3)  # how many files descend from each public solution
YEARS = (50, 25, 5, 15, 5)  # how common each skeleton is
HELPERS = {"getValue": "computeValueFromQValues", "getPolicy": "computeActionFromQValues"}
YEARS_WITH_HELPERS = 3
PARTS = ([0, 1, 4], [2], [3], [5], [6], [7])  # blocks that are rewritten together
COPIED = {"all": range(8), **QUESTIONS, "half of q1": [2, 3]}  # the blocks of each
KINDS = list(product(COPIED, (False, True), (True, False)))  # the last three fields of `Copy`
METHODS = (
    "__init__(self, **args)",
    "getQValue(self, state, action)",
    "getValue(self, state)",
    "getPolicy(self, state)",
    "update(self, state, action, nextState, reward)",
    "getAction(self, state)",
    "getQValue(self, state, action)",
    "update(self, state, action, nextState, reward)",
)
WORDS = "the a of each best value state action legal weight we pick keep next old sum if none"
QUIRKS = (
    (r"= (self.getLegalActions\(state\))", r"= list(\1)"),
    (r"= (self.getLegalActions\(state\))", r"= \1 or []"),
    (r"if (not \w+|len\(\w+\) == 0):", r"if state is None or \1:"),
    (r"random.choice\((\w+)\)", r"\1[random.randrange(len(\1))]"),
    (r"(self.getValue\(nextState\))", r"(\1 if self.getLegalActions(nextState) else 0)"),
    (r"(self.getValue\(nextState\))", r"self.getQValue(nextState, self.getPolicy(nextState))"),
    (r"(self.getQValue\(state, \w+\))", r"float(\1)"),
    (r"in (\w+)(.keys\(\))?:", r"in list(\1):"),
    (r"in (\w+)(.keys\(\))?:", r"in sorted(\1):"),
    (r"(self.featExtractor.getFeatures\(state, action\))", r"\1.copy()"),
    (r"(self.epsilon)", r"float(\1)"),
    (r"(self.alpha)", r"float(\1)"),
)


class Copy(NamedTuple):
    author: str
    copier: str
    part: str  # one of COPIED
    is_renamed: bool
    is_distinctive: bool  # its author is one of the 16, and not the program


class Standing(NamedTuple):
    row: int  # in the table
    place: float  # on the page; infinite if it is left out
    independent_above: int  # pairs of independent work that rank higher


class MixedClass(NamedTuple):
    texts: dict[str, str]
    origins: dict[str, str]  # two files with different origins are independent work
    copies: list[Copy]

    def is_independent(self, pair):
        return self.origins[pair.a.label] != self.origins[pair.b.label]

    def standing(self, copy, pairs):
        """Return where a copy is among the ranked pairs."""
        both = {copy.author, copy.copier}
        above = [{pair.a.label, pair.b.label} for pair in pairs].index(both)
        cases = [{source.label for source in case.members} for case in find_cases(pairs)]
        place = next((at for at, case in enumerate(cases, start=1) if both <= case), math.inf)
        return Standing(above + 1, place, sum(map(self.is_independent, pairs[:above])))


def prose(rng):
    return " ".join(rng.choices(WORDS.split(), k=rng.randint(3, 9)))


def skeleton_file(year, blocks, keeps_docstrings=True):
    """Return one year's skeleton, with these answers in it. Half of its text is every year's."""

    def method(place, head, body):
        lines = [prose(random.Random(f"{place} {n} {n % 2 and year}")) for n in range(6)]
        docstring = "\n".join(['"""', *lines, '"""\n']) if keeps_docstrings else ""
        hint = f"# {prose(random.Random(f'{place} {year}'))}\n" if place in (5, 8) else ""
        body = textwrap.indent(docstring + hint + body, "    ")
        return textwrap.indent(f"def {head}:\n{body}\n", "  ")

    methods = []
    for place, (head, block) in enumerate(zip(METHODS, blocks, strict=True)):
        name = head.partition("(")[0]
        if year >= YEARS_WITH_HELPERS:
            for plain, helper in HELPERS.items():
                block = block.replace(helper, plain)
        elif name in HELPERS:
            methods.append(f"  def {head}:\n      return self.{HELPERS[name]}(state)\n")
            head = head.replace(name, HELPERS[name])
        if place == 6:
            methods.append("class ApproximateQAgent(QLearningAgent):\n")
        methods.append(method(place, head, block))
    methods.append(method(8, "final(self, state)", f"self.report(state, self.games % {year + 2})"))
    return "import random, util\nclass QLearningAgent(ReinforcementAgent):\n" + "".join(methods)


def commented(blocks, rng):
    """Half of the students write no comments, and a few write many."""
    share = rng.choice([0, 0, 0, 0.1, 0.2, 0.5])

    def comment(line):
        return f"{line[1]}# {prose(rng)}\n{line[0]}" if rng.random() < share else line[0]

    return [re.sub(r"(?m)^( *)\w.*", comment, block) for block in blocks]


def renamed(blocks, rng):
    """Return the blocks without their comments, and with new names for their variables."""
    suffix = rng.randrange(1000)
    result = []
    for block in blocks:
        block = re.sub(r"(?m)^ *#.*\n", "", block)
        for name in set(re.findall(r"(?m)(?:^ *|for )(\w+)(?= = | in |, )", block)) - {"action"}:
            block = re.sub(rf"(?<![.\w]){name}\b(?!\(|=)", f"{name}_{suffix}", block)
        result.append(block)
    return result


def own_answer(rng, blocks=None):
    """Return an answer with one student's habits."""
    blocks = blocks or ordinary_answer(rng)
    for pattern, replacement in QUIRKS:
        if rng.random() < 0.06:
            blocks = [re.sub(pattern, replacement, block) for block in blocks]
    if rng.random() < 0.6:
        for plain, helper in HELPERS.items():
            blocks = [block.replace(plain, helper) for block in blocks]
    return commented(blocks, rng)


def descendant(public, rng):
    """Return a public solution with none, some or half of it rewritten."""
    blocks, own = list(public), own_answer(rng)
    share = rng.choice([0, 0.2, 0.35, 0.5])
    for part in PARTS:
        if rng.random() < share:
            for place in part:
                blocks[place] = own[place]
    return commented(renamed(blocks, rng), rng) if rng.random() < 0.4 else blocks


def mixed_class(rng, size=114):
    """Return a class with the families, one copy of each of the KINDS, and independent work."""

    def any_year():
        return rng.choices(range(len(YEARS)), YEARS)[0]

    varied = [own_answer(rng, blocks) for blocks in rng.sample(list(ANSWERS.values()), 16)]
    texts, origins = {}, {}
    for family, members in enumerate(FAMILIES):
        public, year = varied.pop(), any_year()
        for member in range(members):
            name = f"family{family}-{member}"
            its_year = year if rng.random() < 0.7 else any_year()
            texts[name] = skeleton_file(its_year, descendant(public, rng), rng.random() < 0.9)
            origins[name] = f"family{family}"

    answers, copies = [], []
    for part, is_renamed, is_distinctive in KINDS:
        original = varied.pop() if is_distinctive else own_answer(rng)
        copied = renamed(original, rng) if is_renamed else original
        copy, copied = own_answer(rng), commented(copied, rng)
        for place in COPIED[part]:
            copy[place] = copied[place]
        author, copier = f"s{len(answers)}", f"s{len(answers) + 1}"
        answers += [original, copy]
        copies.append(Copy(author, copier, part, is_renamed, is_distinctive))
    answers += varied
    answers += [own_answer(rng) for _ in range(size - len(texts) - len(answers))]
    for number, blocks in enumerate(answers):
        texts[f"s{number}"] = skeleton_file(any_year(), blocks, rng.random() < 0.9)
        origins[f"s{number}"] = f"s{number}"
    origins |= {copy.copier: copy.author for copy in copies}
    return MixedClass(texts, origins, copies)
