"""The outlines and widths of text, in matplotlib's own font at size 1."""

import re
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from numpy.typing import NDArray

_SIZE = text_to_path.FONT_SCALE  # at which the font is read
# Reading the font is slow, and a film has thousands of numbers made of the same ten digits. No
# digit is kerned or joined to its neighbour, so each can be read on its own.
_PIECES = re.compile(r"[0-9]|[^0-9]+")


@lru_cache(maxsize=4096)
def text_outline(text: str, bold: bool) -> Path:
    """Return a line of text that starts at (0, 0)."""
    vertices, codes, left = [np.empty((0, 2))], [], 0.0
    for piece in _PIECES.findall(text):
        its_vertices, its_codes = _outline(piece, bold)
        vertices.append(its_vertices + np.array([left, 0.0]))
        codes += its_codes
        left += _advance(piece, bold)
    return Path(np.concatenate(vertices), codes)


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    return sum(_advance(piece, bold) for piece in _PIECES.findall(text))


@lru_cache(maxsize=1024)
def _outline(piece: str, bold: bool) -> tuple[NDArray[np.float64], list[int]]:
    vertices, codes = text_to_path.get_text_path(_font(bold), piece, ismath=False)
    return np.reshape(vertices, (-1, 2)) / _SIZE, list(map(int, codes))


@lru_cache(maxsize=1024)
def _advance(piece: str, bold: bool) -> float:
    """Return the room that a piece takes between two others. matplotlib measures only ink."""
    return _ink_width(f"0{piece}0", bold) - _ink_width("00", bold)


@lru_cache(maxsize=1024)
def _ink_width(text: str, bold: bool) -> float:
    return text_to_path.get_text_width_height_descent(text, _font(bold), ismath=False)[0] / _SIZE


def _font(bold: bool) -> FontProperties:
    return FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal", size=_SIZE)
