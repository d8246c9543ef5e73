"""Scenes as arrays, PNG files and GIF animations."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rlcourse.display.backends.image import WIDTH, arrange
from rlcourse.display.backends.painter import Painter, Placed
from rlcourse.display.palette import rgba
from rlcourse.display.progress import track
from rlcourse.display.scene import Picture, Scene
from rlcourse.display.shapes import Cells, Shape, Sprite

_LAST_FRAME_MS = 2000
_SHORTEST_FRAME_MS = 40
_MOST_SAMPLES = 12
_ONE_REPEAT_IN = 13
_GIF_COLOURS = 125  # twice as many would only make the file larger


def rgb_array(picture: Picture, size: int = 512, theme: str = "light") -> NDArray[np.uint8]:
    """Return a picture as a height x width x 3 array whose longer side is `size`."""
    zoom = size / max(picture.width, picture.height)
    painter = Painter(picture.width, picture.height, zoom, theme, "card")
    return np.array(painter.paint([Placed(picture, 0, 0, picture.width)]))


def save_png(scene: Scene, path: Path, theme: str = "light") -> None:
    pictures, height = arrange(scene)
    Painter(WIDTH, height, 2.0, theme, "paper").paint(pictures).save(path, "PNG")


def save_gif(
    scenes: Sequence[Scene], path: Path, delay: float = 0.1, theme: str = "light", zoom: float = 1.0
) -> None:
    """Write an animation that shows each scene for `delay` seconds and lingers on the last."""
    sheets = [arrange(scene) for scene in scenes]
    painter = Painter(WIDTH, max(sheet.height for sheet in sheets), zoom, theme, "paper")
    # With one palette for all, only what changes from frame to frame has to be stored.
    palette = _palette([painter.paint(sheets[index].pictures) for index in _typical(scenes)], theme)
    frames = (
        painter.paint(sheet.pictures).quantize(palette=palette, dither=Image.Dither.NONE)
        for sheet in track(sheets, f"Drawing {path.name}")
    )
    durations = [max(_SHORTEST_FRAME_MS, round(delay * 1000))] * (len(scenes) - 1)
    next(frames).save(
        path,
        "GIF",
        save_all=True,
        append_images=frames,
        duration=[*durations, _LAST_FRAME_MS],
        loop=0,
    )


def _palette(samples: Sequence[Image.Image], theme: str) -> Image.Image:
    """Choose a GIF's colours. The large, flat backgrounds keep theirs, with no rival nearby."""
    flat = np.array([rgba(name, theme)[:3] for name in ("paper", "card", "floor")]) * 255
    found = _thinned(samples).quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    others = np.reshape(found.getpalette() or [], (-1, 3))
    others = others[np.abs(others[:, None] - flat).max(axis=2).min(axis=1) > 6]
    found.putpalette(np.vstack([flat.round(), others]).astype(np.uint8).tobytes())
    return found


def _thinned(images: Sequence[Image.Image]) -> Image.Image:
    """Return a row of pixels with every colour of the images, and only a few of the repeats."""
    pixels = np.frombuffer(b"".join(image.tobytes("raw", "RGBX") for image in images), np.uint32)
    kept = pixels != np.roll(pixels, 1)
    kept[::_ONE_REPEAT_IN] = True
    return Image.frombytes("RGB", (int(kept.sum()), 1), pixels[kept].tobytes(), "raw", "RGBX")


def _typical(scenes: Sequence[Scene]) -> set[int]:
    """Pick a few scenes that between them show every colour, a passing one too."""
    picks = {(len(scenes) - 1) * third // 3 for third in range(4)}
    seen: set[str] = set()
    for index, scene in enumerate(scenes):
        hues = {hue for picture in scene.pictures for hue in _hues(picture.shapes)}
        if hues - seen and len(picks) < _MOST_SAMPLES:
            picks.add(index)
        seen |= hues
    return picks


def _hues(shapes: Iterable[Shape]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, Sprite):
            yield from _hues(shape.shapes)
        colours = [getattr(shape, field, None) for field in ("fill", "stroke", "colour")]
        cells = chain.from_iterable(shape.colours) if isinstance(shape, Cells) else ()
        yield from (colour.partition("@")[0] for colour in {*colours, *cells} if colour)
