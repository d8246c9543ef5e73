"""Searching a download for answers and for anything of the hidden checks.

Texts are compared as runs of tokens, so layout, quotes and comment marks hide nothing.
An answer in other words is found by pasting it and grading that: see `trial`.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from autograder.authoring.stubs import make_stub, marked_answers
from autograder.judge.seeds import course_seed
from autograder.model.assignment import Assignment, read_settings
from autograder.staff.publishing.readable import texts_in
from autograder.staff.publishing.welcome import linked_files
from autograder.submission.source import read_source
from autograder.support.bundle import files_under
from autograder.support.errors import UsageError
from autograder.support.files import read_toml

# The fewest tokens that count as a leak. Anyone might write something shorter.
WHOLE_ANSWER = 8
ONE_LINE = 15
PASSAGE = 24
MIN_SEED_LENGTH = 6

_TOKEN = re.compile(r"""\w+|[^\w\s#'"`\\]""")
_COMMENT = re.compile(r"(^|\s)#.*")


class Secret(NamedTuple):
    what: str
    text: str


class _Variant(msgspec.Struct):
    name: str
    edits: list[tuple[str, str]] = []


def search(
    files: Mapping[str, bytes], secrets: list[Secret], exempt: Collection[str] = ()
) -> list[str]:
    """Return a sentence for each file and kind of secret that it holds."""
    texts: dict[str, str] = {}
    for name, text, _ in texts_in({n: content for n, content in files.items() if n not in exempt}):
        texts[name] = f"{texts.get(name, '')}\n{_flatten(text)}"
    everything = "\n".join(texts.values())
    leaks: dict[tuple[str, str], str] = {}
    for what, text in secrets:
        if (needle := _flatten(text)) in everything:
            for name in (name for name in texts if needle in texts[name]):
                leaks.setdefault((name, what), " ".join(text.split())[:70])
    return [f"{name} holds {what}: {quote}" for (name, what), quote in leaks.items()]


def unreadable(files: Mapping[str, bytes], assignments: Sequence[Assignment]) -> list[str]:
    """Return a sentence for each file that cannot be searched, unless it is there on purpose."""
    allowed = {n for each in assignments for n in (*each.manifest.unsearched, *linked_files(each))}
    return [
        f"{text.name} cannot be searched for answers. Remove it. Or, if students should get it,"
        f' link to it in the handout, or add `unsearched = ["{name}"]` to assignment.toml'
        for name, content in files.items()
        if name not in allowed
        for text in islice((t for t in texts_in({name: content}) if not t.is_whole), 1)
    ]


def answers(assignment: Assignment, shortest: int = WHOLE_ANSWER) -> Iterator[Secret]:
    """Yield the telling parts of the solutions, less whatever the stubs hand out anyway."""
    for name in assignment.manifest.files:
        solution = assignment.owner_of(name).solutions / name
        if not solution.is_file():
            continue
        stub, source = "", read_source(solution)
        texts = [part for answer in marked_answers(solution) for part in _telling_parts(answer)]
        with suppress(UsageError):  # in a draft, the markers may be wrong
            stub = _flatten(make_stub(solution))
            # An answer too short to tell by itself is found along with the function around it.
            texts += _functions(source)
        texts.append(source)
        for text in texts:
            if _size(text) >= shortest and _flatten(text) not in stub:
                yield Secret(f"text of solutions/{name}", text)


def hidden_material(assignment: Assignment) -> Iterator[Secret]:
    for path in files_under(assignment.hidden):
        source = read_source(path)
        for text in (*(_functions(source) if path.suffix == ".py" else ()), source):
            if _size(text) >= (WHOLE_ANSWER if text is source else PASSAGE):
                yield Secret(f"text of {assignment.course.name_of(path)}", text)
    with suppress(UsageError):  # there may be no seed yet
        for seed in {assignment.hidden_seed(), course_seed(assignment)}:
            text = seed if len(seed) >= MIN_SEED_LENGTH and _size(seed) else f"seed = {seed}"
            yield Secret(f"the hidden seed of {assignment.name}", text)
    if assignment.course.builds_on_project:
        yield Secret("the course's private seed", read_settings(assignment.course).seed)
    for variant in _variants(assignment):
        edits = [new for _, new in variant.edits if _size(new) >= 2 * PASSAGE]
        for text in (f"name = {variant.name} edits =", *edits):
            yield Secret(f"a variant of {assignment.name}", text)


def _variants(assignment: Assignment) -> Iterator[_Variant]:
    """Yield those that can be read. `verify` reports a mistake in one, which stops no release."""
    tables: dict[str, list[object]] = {}
    with suppress(UsageError, FileNotFoundError):
        tables = read_toml(assignment.hidden / "variants.toml", dict[str, list[object]])
    for table in chain(*tables.values()):
        with suppress(msgspec.ValidationError):
            yield msgspec.convert(table, _Variant)


def _telling_parts(answer: str) -> Iterator[str]:
    """Yield each long line, each passage of whole lines, and the whole."""
    lines = [_COMMENT.sub("", line) for line in answer.splitlines()]
    yield from (line for line in lines if _size(line) >= ONE_LINE)
    for start in range(len(lines)):
        passages = ("\n".join(lines[start : end + 1]) for end in range(start, len(lines)))
        if passage := next((text for text in passages if _size(text) >= PASSAGE), None):
            yield passage
    yield "\n".join(lines)


def _functions(source: str) -> Iterator[str]:
    lines = source.split("\n")
    with suppress(SyntaxError):  # `verify` reports that
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                yield "\n".join(lines[node.lineno - 1 : node.end_lineno])


def _flatten(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(text))} "


def _size(text: str) -> int:
    return len(_TOKEN.findall(text))
