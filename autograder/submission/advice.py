"""The causes of exceptions that lie outside a program's logic, and what to do about each.

They are about how a file was saved, what it imports and what it runs as it is imported. So they
hold in a demo just as in the grader. Each is named only when the exception itself shows it.
"""

import collections
import copy
import functools
import itertools
import linecache
import math
import random
import re
import sys
import traceback
from collections.abc import Collection, Iterable
from types import FrameType, ModuleType

from autograder.failures import Cause
from autograder.submission.library_names import LIBRARY_NAMES

UNDER_A_GUARD = 'under `if __name__ == "__main__":`'

PYTHON_2 = Cause("python-2", "This line is Python 2, and the course runs on Python 3.")
LIST_IN_PYTHON_2 = Cause(
    "list-in-python-2",
    "keys(), values(), items(), map(), filter() and zip() gave a list only in Python 2."
    " Put list() around the call.",
)
TABS = Cause("tabs", "Python 2 let tabs and spaces mix; Python 3 needs one or the other.")
NEWER_F_STRING = Cause(
    "newer-f-string",
    "Before Python 3.12, the braces of an f-string cannot hold its own quotes or a backslash."
    " Use the other kind of quotes, or a variable.",
)
NOT_UTF_8 = Cause(
    "not-utf-8", "The file is not saved as UTF-8, so an accented letter cannot be read."
)
NOTEBOOK = Cause(
    "notebook-line", "This line works only in a notebook, such as Jupyter or Colab. Remove it."
)
SHELL_COMMAND = Cause(
    "shell-command", "This line is a command for a terminal or a notebook, not Python. Remove it."
)
MERGE_MARKS = Cause(
    "merge-marks",
    "The file holds the marks of an unfinished merge. Keep one version of the lines between"
    " <<<<<<< and >>>>>>>, and delete the marks.",
)
PASTED_MARKS = Cause(
    "pasted-marks", "Marks such as ``` or >>> came along with pasted code. Remove them."
)
PASTED_CHARACTER = Cause(
    "pasted-character",
    "A character only looks like Python's own, as curly quotes and some spaces do."
    " Type the line again.",
)

MISSING_MODULE = Cause(
    "missing-module",
    "The code imports a module that is not here. If it is your own file, put it beside the others"
    " and hand it in. If it is a package that the course does not use, remove the import.",
)
RELATIVE_IMPORT = Cause(
    "relative-import", "Your files are not a package. Remove the dot in front of the module's name."
)
NOT_IN_THE_COURSE = Cause(
    "not-in-the-course",
    "The course's library has no such name. If you added it to a library file, such as util.py or"
    " featureExtractors.py, move it to a file of your own: your copy of the library is not used.",
)
NOT_IN_THE_LIBRARY = Cause(
    "not-in-the-library",
    "Python's module of this name has no such part. If you meant a file of your own, rename that"
    " file: one with the name of a library module is never used.",
)
MISSPELT = Cause(
    "misspelt-name", "A name is spelt a little differently, perhaps only in its capitals."
)
REMOVED = Cause(
    "removed-from-numpy", "Only older versions of numpy have this name. Use the one that it offers."
)

RUNS_ON_IMPORT = Cause(
    "runs-on-import",
    "This code runs whenever the file is imported, so an error in it stops everything."
    f" Put calls such as main() {UNDER_A_GUARD}.",
)
EXITS_ON_IMPORT = Cause(
    "exits-on-import",
    "Your code tried to end the program while its file was being imported."
    f" Put calls such as main() and unittest.main() {UNDER_A_GUARD}.",
)
EXITS = Cause(
    "exits", "Your code tried to end the program. Return a value instead of calling exit()."
)
SMALL_INTS = Cause(
    "numpy-32-bits",
    "The number does not fit in 32 bits, which is all that numpy uses by default in a browser,"
    " and sometimes on Windows. Add dtype=np.int64.",
)
OUT_OF_MEMORY = Cause(
    "out-of-memory", "Your code ran out of memory. Look for a collection that never stops growing."
)

# The line of a syntax error.
_BY_LINE = {
    r"(<{7}|={7}|>{7})": MERGE_MARKS,
    r"\s*(```|>>> )": PASTED_MARKS,
    r"\s*(\w+ *= *)?(!|%%?)[a-z]|\s*(In|Out) ?\[[\d ]*\]:": NOTEBOOK,
    r"\s*(pip3?|conda|python3?) +[-\w]": SHELL_COMMAND,
    r"\s*(print\s+[^\s(=]|raise\s+\w+\s*,|except\s+[\w.]+\s*,)|.*(<>|\blambda *\(\w+,)": PYTHON_2,
}
# What Python or a library says of the error.
_BY_WORDS = {
    r"Missing parentheses in call to|multiple exception types must be": PYTHON_2,
    r"name '(xrange|unicode|raw_input|basestring|cmp|long)' is not defined": PYTHON_2,
    r"no attribute '(has_key|iteritems|itervalues|iterkeys|maxint|izip|imap|ifilter)'": PYTHON_2,
    r"cannot import name '(izip|imap|ifilter)'": PYTHON_2,
    r"No module named '(Queue|cPickle|c?StringIO|Tkinter|sets|__builtin__|urllib2)'": PYTHON_2,
    r"'(dict_\w+|map|filter|zip)' (object is not subscriptable|has no len)": LIST_IN_PYTHON_2,
    r"name '(get_ipython|display)' is not defined": NOTEBOOK,
    r"No module named '(IPython|ipywidgets|google)\b": NOTEBOOK,
    "invalid character '\N{REPLACEMENT CHARACTER}'": NOT_UTF_8,
    r"^invalid (non-printable )?character": PASTED_CHARACTER,
    r"^attempted relative import with no known parent": RELATIVE_IMPORT,
    r"was removed in the NumPy|^module 'numpy' has no attribute .*\n.*deprecated alias": REMOVED,
    r"out of bounds for int32$": SMALL_INTS,
}
_NEWER_F_STRING = re.compile(r"""\bf(["'])[^"']*\{[^}]*(\1|\\)""")
_QUOTED_NAME = re.compile(r"'(\w+)'")
_STAR_IMPORT = re.compile(r"^from +([\w.]+) +import +\*", re.MULTILINE)
_PROGRAM_LINE = re.compile(r"\s*([\w.]+\(|(for|while|assert) )|.*\bsys\.argv\b")
_OFTEN_NOT_IMPORTED = (collections, copy, functools, itertools, math, random)


def advice(error: BaseException, own_files: Collection[str]) -> str:
    """Return the cause of an exception in the student's files, or ""."""
    if isinstance(error, SyntaxError):
        return _of_syntax(error)
    if cause := _of_words(str(error)) or _of_missing_name(error, own_files):
        return cause
    if type(error) is ModuleNotFoundError and error.name:
        return MISSING_MODULE
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if type(error) is SystemExit:
        return EXITS_ON_IMPORT if _line_being_imported(error, own_files) else EXITS
    return RUNS_ON_IMPORT if runs_on_import(error, own_files) else ""


def runs_on_import(error: BaseException, own_files: Collection[str]) -> bool:
    """Tell whether the exception ended a program that a file runs as it is imported."""
    return bool(_PROGRAM_LINE.match(_line_being_imported(error, own_files)))


def own_frames(error: BaseException, own_files: Collection[str]) -> list[tuple[FrameType, str]]:
    """Return the student's frames, outermost first, each with the text of its line."""
    return [
        (frame, linecache.getline(frame.f_code.co_filename, number))
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in own_files
    ]


def _line_being_imported(error: BaseException, own_files: Collection[str]) -> str:
    for frame, line in reversed(own_frames(error, own_files)):
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
            return line
    return ""


def _of_syntax(error: SyntaxError) -> str:
    line = error.text or ""
    if isinstance(error, TabError):
        return TABS
    if sys.version_info < (3, 12) and _NEWER_F_STRING.search(line):
        return NEWER_F_STRING
    by_line = (cause for pattern, cause in _BY_LINE.items() if re.match(pattern, line))
    return next(by_line, "") or _of_words(str(error))


def _of_words(message: str) -> str:
    return next((cause for words, cause in _BY_WORDS.items() if re.search(words, message)), "")


def _of_missing_name(error: BaseException, own_files: Collection[str]) -> str:
    """Explain a name that the library lacks. The student's own copy of it may well have it."""
    frames, quoted = own_frames(error, own_files), _QUOTED_NAME.search(str(error))
    if not frames or not quoted:
        return ""
    frame, line = frames[-1]

    def is_the_courses(module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None)
        is_library = module.partition(".")[0] in LIBRARY_NAMES
        return file is not None and file not in own_files and not is_library

    if isinstance(error, AttributeError) and error.name:
        if isinstance(error.obj, ModuleType):
            is_lacking = is_the_courses(error.obj.__name__)
        else:
            module = sys.modules.get(type(error.obj).__module__)
            is_lacking = f".{error.name}(" in line and _has_a_short_name(module)
        return _misspelt_or(NOT_IN_THE_COURSE, error.name, dir(error.obj)) if is_lacking else ""
    if type(error) is ImportError and (module := sys.modules.get(error.name or "")):
        if is_the_courses(module.__name__):
            return _misspelt_or(NOT_IN_THE_COURSE, quoted[1], dir(module))
        if module.__name__ in LIBRARY_NAMES:
            return _misspelt_or(NOT_IN_THE_LIBRARY, quoted[1], dir(module))
    if type(error) is NameError:
        text = "".join(linecache.getlines(frame.f_code.co_filename))
        # Python sets `name`. A function that looks a class up by its name does not.
        is_called = f"{quoted[1]}(" in line or error.name is None
        has_star = any(map(is_the_courses, _STAR_IMPORT.findall(text)))
        if is_called and has_star and not _is_defined_elsewhere(quoted[1], text):
            known = [*frame.f_locals, *frame.f_globals, *frame.f_builtins]
            return _misspelt_or(NOT_IN_THE_COURSE, quoted[1], known)
    return ""


def _has_a_short_name(module: ModuleType | None) -> bool:
    """Tell whether students know a library module by a name such as `util`, and may have a copy."""
    package, _, name = getattr(module, "__name__", "").rpartition(".")
    return bool(package) and sys.modules.get(name) is module


def _is_defined_elsewhere(name: str, text: str) -> bool:
    """Tell whether the name is only out of reach, or its import has been forgotten."""
    in_python = any(hasattr(module, name) for module in _OFTEN_NOT_IMPORTED)
    return in_python or bool(re.search(rf"\b(def|class) +{name}\b|\b{name} *=[^=]", text))


def _misspelt_or(cause: str, name: str, known: Iterable[str]) -> str:
    def plain(spelling: str) -> str:
        return spelling.casefold().replace("_", "")

    def less_a_letter(word: str) -> set[str]:
        return {word[:at] + word[at + 1 :] for at in range(len(word)) if word[at].isalpha()}

    def variants(spelling: str) -> set[str]:
        word = plain(spelling)
        return {word} | (less_a_letter(word) if len(word) > 4 else set())

    return MISSPELT if any(variants(name) & variants(other) for other in known) else cause
