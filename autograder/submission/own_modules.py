"""Which of a student's files count: those that the assignment names, and their own modules.

Grading, `pack`, `batch` and `similar` all ask here, so they agree on what a submission is. A name
that belongs to a library is never the student's: a stale util.py beside their code shadows nothing.
"""

import ast
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import PurePath
from typing import Any, NamedTuple

from autograder.model.manifest import WRITE_UP_SUFFIXES, Manifest
from autograder.submission.library_names import LIBRARY_NAMES
from autograder.submission.source import decode_source

MAX_OWN_MODULES = 100

# Statements are found one by one, so that a syntax error elsewhere in the file hides none of them.
_STATEMENT = re.compile(
    r"\b(from[ \t]+[\w.]{1,200}[ \t]+)?import[ \t]*(\([^()]{0,2000}\)|[ \t*][\w.,* \t]{0,2000})"
)
_CALL = re.compile(r"""\b(?:import_module|__import__)\(\s*["'](\w[\w.]{0,200})["']""")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# What a browser, an LMS or a file manager adds to the name of a second copy.
COPY_MARKS = rf"(?:-{_UUID}|[- _]\d+|[ _]?\(\d+\)|(?: -)? copy)*"


class NameMatch(NamedTuple):
    wanted: str
    certain: bool  # False for a name such as ana_sums_final.py


class TooManyModules(Exception):
    """The submission imports more of its own files than we accept."""


def match_name(name: str, wanted: Iterable[str]) -> NameMatch | None:
    """Return the wanted file that `name` stands for, such as sums.py for "Sums (1).py"."""
    name = name.casefold().strip()
    similar = []
    for choice in sorted(wanted, key=len, reverse=True):  # part_2.py is no copy of part.py
        stem, dot, extension = choice.casefold().partition(".")
        suffix = re.escape(dot + extension)
        # Windows hides extensions, which gives names such as sums.py.txt and partner.txt.txt.
        ending = rf"{suffix}{COPY_MARKS}(?:{suffix}|\.txt)?"
        if re.fullmatch(re.escape(stem) + COPY_MARKS + ending, name):
            return NameMatch(choice, certain=True)
        resembles = _letters(stem) in _letters(name) and not name.startswith("test_")
        if resembles and name.endswith(dot + extension):
            similar.append(choice)
    return NameMatch(similar[0], certain=False) if similar else None


def match_file(name: str, manifest: Manifest) -> NameMatch | None:
    """Return the manifest's file that `name` stands for. A write-up may be of another kind."""
    wanted = {each: each for each in manifest.files + manifest.text_files}
    for write_up in manifest.write_ups:
        for suffix in WRITE_UP_SUFFIXES:
            wanted.setdefault(PurePath(write_up).stem + suffix, write_up)
    match = match_name(name, wanted)
    return match and NameMatch(wanted[match.wanted], match.certain)


def with_own_suffix(name: str, sent_as: str, manifest: Manifest) -> str:
    """Return the name to save a file under: report.pdf, if that was sent for report.txt."""
    suffix = PurePath(sent_as).suffix.casefold()
    is_other_kind = name in manifest.write_ups and suffix in WRITE_UP_SUFFIXES
    return PurePath(name).stem + suffix if is_other_kind else name


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def find_own_modules(
    manifest: Manifest, files: Mapping[str, bytes], read: Callable[[str], bytes | None]
) -> dict[str, bytes]:
    """Return the other files that `files` import, directly or through each other.

    `read` gets a path such as "helpers.py" or "tools/maths.py", relative to the student's code. It
    returns that file's content, whatever the letter case of its name, or None.
    """
    return follow_imports(manifest, files, read, lambda name: not is_library(name, manifest))


def follow_imports(
    manifest: Manifest,
    files: Mapping[str, bytes],
    read: Callable[[str], bytes | None],
    is_wanted: Callable[[str], bool],
) -> dict[str, bytes]:
    """Return what `files` import, of the modules whose top-level name is wanted."""
    found: dict[str, bytes] = {}
    tried = {*files, *manifest.files}
    waiting = list(files.items())
    while waiting:
        for module in imported_modules(*waiting.pop()):
            stem = module.replace(".", "/")
            for path in (f"{stem}.py", f"{stem}/__init__.py"):
                if path in tried:
                    continue
                tried.add(path)
                content = read(path)
                if content is not None and is_wanted(module.partition(".")[0]):
                    found[path] = content
                    waiting.append((path, content))
            if len(found) > MAX_OWN_MODULES:
                raise TooManyModules(f"The code imports more than {MAX_OWN_MODULES} of its files.")
    return found


def imported_modules(path: str, content: bytes) -> list[str]:
    """Return each dotted name that the file at `path` may import, after the packages around it."""
    text = decode_source(content).replace("\\\n", " ")
    names = _CALL.findall(text)
    for statement in _STATEMENT.finditer(text):
        names.extend(_names_in(statement[0], package=path.split("/")[:-1]))
    modules: list[str] = []
    for name in names:
        parts = name.split(".")[:10]
        if all(part.isidentifier() for part in parts):
            modules.extend(".".join(parts[:end]) for end in range(1, len(parts) + 1))
    return list(dict.fromkeys(modules))


def _names_in(statement: str, package: list[str]) -> Iterator[str]:
    try:
        [node] = ast.parse(statement).body
    except (SyntaxError, ValueError):  # prose in a comment
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = package[: len(package) + 1 - node.level] if node.level else []
        module = [*start, node.module] if node.module else start
        yield ".".join(module)
        yield from (".".join([*module, alias.name]) for alias in node.names)


def is_library(name: str, manifest: Manifest) -> bool:
    """Tell whether Python, our dependencies or the assignment's library has the top-level `name`.

    The answer is the same on every machine: another installed package does not count.
    """
    library = manifest.library
    declared = {module.partition(".")[0] for module in (*library.packages, *library.preload)}
    return name in {*LIBRARY_NAMES, *declared, "harness"} or is_course_module(name, manifest)


def is_course_module(name: str, manifest: Manifest) -> bool:
    """Tell whether the course serves one of its modules under this short name, such as `util`."""
    # With no folders to search, the answer does not depend on what this process has run before.
    specs = (finder.find_spec(name, []) for finder in _finders_of(manifest.library.prepare))
    return any(spec and spec.loader for spec in specs)  # one without a loader is an empty folder


def top_name(path: str) -> str:
    """Return the first name in the import of a file: `tools`, for tools/maths.py."""
    return path.removesuffix(".py").partition("/")[0]


def _finders_of(prepare: str | None) -> list[Any]:
    """Return the import hooks with which a course serves names of its own, such as `util`."""
    if not prepare:
        return []
    _prepare(prepare)
    package = re.split(r"[.:]", prepare)[0]
    return [each for each in sys.meta_path if each.__module__.partition(".")[0] == package]


@cache
def _prepare(function: str) -> None:
    pkgutil.resolve_name(function)()
