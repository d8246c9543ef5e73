"""Self-contained HTML pages, made from templates/. Every value is escaped: text stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.model.points import show_points, show_score
from autograder.reports import palette, text
from autograder.support.files import write_atomically

TEMPLATES = Environment(
    loader=PackageLoader("autograder.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(points=show_points, out_of=show_score)
TEMPLATES.globals.update(report=text, palette=Markup(palette.stylesheet()))


def render_page(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


def write_page(path: Path, template: str, **values: Any) -> None:
    write_atomically(path, render_page(template, **values).encode(errors="replace"))
