"""The staff's pages, made from templates/. Every value is escaped: text stays text."""

import base64
import hashlib
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from autograder.model.points import show_points
from autograder.reports import html


def templates_of(*packages: str) -> Environment:
    """Return these packages' templates, with the staff's and the students' that they build on."""
    loaders = map(PackageLoader, (*packages, "autograder.staff.outputs", "autograder.reports"))
    templates = html.TEMPLATES.overlay(loader=ChoiceLoader(list(loaders)), auto_reload=False)
    templates.filters = templates.filters | {"signed": partial(show_points, signed=True)}
    return templates


_TEMPLATES = templates_of()


class Script(NamedTuple):
    """A module inside a page, and the source by which the page's policy lets only it run."""

    text: Markup
    source: Markup


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def inline_script(name: str) -> Script:
    text = (files(__package__) / "scripts" / name).read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Script(Markup(text), Markup(f"'sha256-{digest}'"))
