"""Students' files as HTML. What they wrote stays text: no tag, link or picture comes through."""

import difflib
from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

MAX_COMPARED_LINES = 2000

_MARKDOWN = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])


@lru_cache(maxsize=64)
def code_lines(text: str) -> list[Markup]:
    """Return each line of Python, coloured."""
    coloured = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in coloured.removesuffix("\n").split("\n")]


@lru_cache(maxsize=8)
def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def differences(first: str, second: str) -> list[str]:
    """Return the lines that differ, each after - or +, with a few around them."""
    lines = (text.split("\n")[:MAX_COMPARED_LINES] for text in (first, second))
    return list(difflib.unified_diff(next(lines), next(lines), lineterm=""))[2:]
