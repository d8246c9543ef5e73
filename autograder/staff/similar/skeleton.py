"""The code that was handed out, and reading a submission for what it adds to that."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from autograder.staff.similar.expressions import FUNCTIONS, Names, Term, is_prose, lines_of
from autograder.staff.similar.functions import Definition, definitions
from autograder.staff.similar.repair import parse, parse_repaired
from autograder.submission.source import describe_error

MIN_LINE_TOKENS = 4
MIN_NAME_LENGTH = 3
PASSAGE_LINES = 3

# The names that a skeleton defines, or mentions after a dot.
_GIVEN_NAME = re.compile(r"(?:\bdef |\bclass |\w\.|^(?=\w+ *[:=]))(\w+)", re.MULTILINE)
_UNWRITTEN = re.compile(r'NotImplementedError\("([\w.]+) \((\w+)\)"\)')  # as stubs have it
_TOKEN = re.compile(r"\w+|\S")


@dataclass(eq=False)
class Function:
    """One function of a submission. Its features leave out whatever was handed out."""

    file: str
    name: str
    lines: range
    term: Term
    words: set[str]  # every name that it uses
    structure: set[int]  # the hashes of its subtrees
    wording: dict[int, set[int]]  # hashes of the text, for each line that is not a docstring
    question: str = ""

    def text(self, files: Mapping[str, str]) -> list[str]:
        """Return its lines, given the files that it was read from."""
        return files[self.file].split("\n")[self.lines.start - 1 : self.lines.stop - 1]

    @property
    def all_wording(self) -> set[int]:
        return set().union(*self.wording.values())


class Reading(NamedTuple):
    functions: list[Function]
    mistakes: dict[str, str]  # for each file that does not parse, its first error


class Skeleton:
    """The code that everyone was given. Sharing it is no sign of copying."""

    def __init__(self, files: Mapping[str, str]) -> None:
        all_text = "\n".join(files.values())
        self._all_lines = {line.strip() for line in all_text.split("\n")}
        self._lines: dict[str, set[str]] = {}  # of each function
        self._names = set(_GIVEN_NAME.findall(all_text))
        self._features: set[int] = set()
        self._questions: dict[str, str] = {}
        functions = self.read(files).functions
        for function in functions:
            lines = function.text(files)
            self._lines.setdefault(function.name, set()).update(map(str.strip, lines))
            self._features |= function.structure | function.all_wording
        # A file that cannot be parsed is read as text, with its imports and docstrings.
        for text in files.values():
            self._features.update(*self._wording(_as_text(text), text.split("\n")).values())
        # Where the stubs name no questions, each function stands for one.
        self._questions = dict(_UNWRITTEN.findall(all_text)) or {
            function.name: function.name for function in functions if " " not in function.name
        }

    def read(self, files: Mapping[str, str]) -> Reading:
        """Return the functions of files that grew from this skeleton."""
        reading = Reading([], {})
        for file, text in files.items():
            found, mistake = self._definitions(text)
            lines = text.split("\n")
            reading.functions.extend(self._function(file, each, lines) for each in found)
            if mistake:
                reading.mistakes[file] = mistake
        self._assign_questions(reading.functions)
        return reading

    def has_line(self, function: str, line: str) -> bool:
        """Tell whether a line of the function with this name was handed out."""
        return not line.strip() or line.strip() in self._lines.get(function, self._all_lines)

    def _definitions(self, text: str) -> tuple[list[Definition], str]:
        mistake = ""
        try:
            try:
                tree = parse(text)
            except SyntaxError as error:
                described = describe_error(error, ()).replace("<unknown>, line", "Line")
                mistake = " ".join(described.split())[:300]
                tree = parse_repaired(text)
            return list(definitions(tree.body, Names(tree, self._names))), mistake
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            mistake = f"{mistake or 'Python cannot read it.'} Only its wording was compared."
            return [_as_text(text)], mistake

    def _function(self, file: str, definition: Definition, lines: list[str]) -> Function:
        name, numbers, term, _ = definition
        words = set(_TOKEN.findall(" ".join(lines[n - 1].partition("#")[0] for n in numbers)))
        structure = {feature for part in term.walk() for feature in part.features}
        wording = self._wording(definition, lines)
        return Function(file, name, numbers, term, words, structure - self._features, wording)

    def _wording(self, definition: Definition, lines: list[str]) -> dict[int, set[int]]:
        """Hash each line's code, its comment, its own names, and the passage that it ends."""
        names = _own_names(definition.node) - self._names
        wording = {}
        passage: list[int] = []  # the student's own lines of code so far
        # Docstrings are left out: another year's skeleton has other ones, and few students have it.
        for number in sorted(set(definition.lines) - _prose_lines(definition.node)):
            code, _, comment = lines[number - 1].partition("#")
            tokens = _TOKEN.findall(code)
            pieces = [tuple(tokens), ("#", *comment.casefold().split())]
            features = {hash(piece) for piece in pieces if len(piece) >= MIN_LINE_TOKENS}
            features.update(hash(("name", token)) for token in names.intersection(tokens))
            if tokens and not self.has_line(definition.name, lines[number - 1]):
                passage.append(hash(tuple(tokens)))
                if len(passage) >= PASSAGE_LINES:
                    features.add(hash(tuple(passage[-PASSAGE_LINES:])))
            wording[number] = features - self._features
        return wording

    def _assign_questions(self, functions: list[Function]) -> None:
        """A student's own helper belongs to the first question whose functions use it."""
        helpers: dict[str, list[Function]] = {}
        for function in functions:
            function.question = self._questions.get(function.name, "")
            short_name = function.name.rpartition(".")[2]
            if short_name not in self._names:
                helpers.setdefault(short_name, []).append(function)
        for question in dict.fromkeys(self._questions.values()):
            users = [function for function in functions if function.question == question]
            for user in users:
                for name in helpers.keys() & user.words:
                    users += helpers.pop(name)
                user.question = question


def features_of(functions: Iterable[Function]) -> tuple[set[int], set[int]]:
    """Return the features of the functions' structure, and those of their wording."""
    structure: set[int] = set()
    wording: set[int] = set()
    for function in functions:
        structure |= function.structure
        wording |= function.all_wording
    return structure, wording


def _as_text(text: str) -> Definition:
    """Return a whole file as one definition that has no structure."""
    return Definition("the whole file", range(1, text.count("\n") + 2), Term("Text"), ast.Pass())


def _own_names(node: ast.AST) -> set[str]:
    """Return the variables, attributes and functions that the code gives a name."""
    names = set()
    for inner in ast.walk(node):
        match inner:
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                names.add(name)
            case ast.FunctionDef(name):
                names.add(name)
    return {name for name in names if len(name) >= MIN_NAME_LENGTH}


def _prose_lines(node: ast.AST) -> set[int]:
    """Return the lines of a function's docstring, and of any other string that stands alone."""
    body = node.body if isinstance(node, FUNCTIONS) else []
    return {number for statement in filter(is_prose, body) for number in lines_of(statement)}
