"""The colours of every page and picture: named, so that each theme can give them its own shade.

The hues are Okabe and Ito's, which stay apart under the common kinds of colour blindness. Good
and bad are blue and orange, never green and red.
"""

_SHARED = {  # (light theme, dark theme)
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
# Small text needs more contrast than a shape does, so only pages have these.
_FOR_TEXT = {
    "accent": ("#00659e", "#56b4e9"),  # links, and what is good
    "bad": ("#a84600", "#f9955a"),
    "mark": ("#ffe3c2", "#5a3512"),  # behind a line or a warning that must be seen
    "keyword": ("#8a3a9b", "#df94be"),
    "string": ("#00694d", "#5fd4b1"),
    "number": ("#9a4b00", "#f0ad24"),
}


def _themes(shades: dict[str, tuple[str, str]]) -> dict[str, dict[str, str]]:
    return {
        "light": {name: light for name, (light, _) in shades.items()},
        "dark": {name: dark for name, (_, dark) in shades.items()},
    }


THEMES = _themes(_SHARED)


def stylesheet() -> str:
    """Return each colour as a CSS variable. A page follows the device, or its own `data-theme`."""
    rules = {}
    for theme, colours in _themes(_SHARED | _FOR_TEXT).items():
        variables = " ".join(f"--{name}: {code};" for name, code in colours.items())
        rules[theme] = f"{{ color-scheme: {theme}; {variables} }}"
    return (
        f":root {rules['light']}\n"
        f":root[data-theme=dark] {rules['dark']}\n"
        f"@media (prefers-color-scheme: dark) {{ :root:not([data-theme]) {rules['dark']} }}\n"
    )
