"""The colours of pictures. Their shades in each theme are those of the grader's pages."""

from functools import lru_cache
from math import isnan

from autograder.reports.palette import THEMES as THEMES

# A name from THEMES or "#rrggbb", optionally with an opacity: "blue@0.4".
Colour = str

SERIES_COLOURS = ("blue", "orange", "green", "red", "purple", "sky")


def tint(colour: Colour, opacity: float) -> Colour:
    """Return a see-through colour."""
    return f"{colour}@{opacity:.2f}"


def heat(value: float, limit: float) -> Colour:
    """Return blue for a positive value and orange for a negative one, strongest at ±limit."""
    share = abs(value) / limit if limit > 0 else 0.0
    return tint("gain" if value > 0 else "loss", 0.0 if isnan(share) else min(1.0, share))


@lru_cache(maxsize=4096)
def rgba(colour: Colour, theme: str = "light") -> tuple[float, float, float, float]:
    """Return red, green, blue and opacity, each from 0 to 1, as matplotlib takes them."""
    name, _, opacity = colour.partition("@")
    code = name if name.startswith("#") else THEMES[theme][name]
    red, green, blue = bytes.fromhex(code[1:])
    return red / 255, green / 255, blue / 255, float(opacity or 1)
