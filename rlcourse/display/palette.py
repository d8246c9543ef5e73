"""The colours: named, so that each theme can give them its own shade.

The hues are Okabe and Ito's, which stay apart under the common kinds of colour blindness. Good
and bad are blue and orange, never green and red.
"""

from functools import lru_cache
from math import isnan

# A name from the table or "#rrggbb", optionally with an opacity: "blue@0.4".
Colour = str

_SHADES = {  # (light theme, dark theme)
    "paper": ("#f2f4f8", "#0e1219"),
    "card": ("#ffffff", "#181e29"),
    "floor": ("#edf0f5", "#252d3b"),
    "rule": ("#d5dae3", "#364052"),
    "wall": ("#4b5668", "#7b879c"),
    "muted": ("#586376", "#a0abbd"),
    "ink": ("#161d2a", "#f1f4f9"),
    "blue": ("#0072b2", "#56b4e9"),
    "orange": ("#e69f00", "#f0ad24"),
    "green": ("#009e73", "#2bc79c"),
    "red": ("#d55e00", "#f57a33"),
    "purple": ("#cc79a7", "#df94be"),
    "sky": ("#56b4e9", "#a5d8f5"),
    "yellow": ("#f5d327", "#f7dc3c"),
    # The ends of the heat scale, chosen so that ink can be read on both.
    "gain": ("#55aceb", "#1668ad"),
    "loss": ("#f59b42", "#a8520e"),
}
THEMES = {
    theme: {name: shades[index] for name, shades in _SHADES.items()}
    for index, theme in enumerate(("light", "dark"))
}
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
