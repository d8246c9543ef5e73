"""Scenes as arrays, PNG files and GIF animations."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rlcourse.display.backends import gif
from rlcourse.display.backends.image import WIDTH, arrange
from rlcourse.display.backends.painter import Painter, Placed, as_image
from rlcourse.display.progress import track
from rlcourse.display.scene import Picture, Scene
from rlcourse.display.shapes import Cells, Shape, Sprite

_LAST_FRAME_MS = 2000
_SHORTEST_FRAME_MS = 40
_MOST_SAMPLES = 12


def rgb_array(picture: Picture, size: int = 512, theme: str = "light") -> NDArray[np.uint8]:
    """Return a picture as a height x width x 3 array whose longer side is `size`."""
    zoom = size / max(picture.width, picture.height)
    painter = Painter(picture.width, picture.height, zoom, theme, "card")
    painter.paint([Placed(picture, 0, 0, picture.width)])
    return np.array(as_image(painter.pixels))


def save_png(scene: Scene, path: Path, theme: str = "light") -> None:
    pictures, height = arrange(scene)
    painter = Painter(WIDTH, height, 2.0, theme, "paper")
    painter.paint(pictures)
    as_image(painter.pixels).save(path, "PNG")


def save_gif(
    scenes: Sequence[Scene], path: Path, delay: float = 0.1, theme: str = "light", zoom: float = 1.0
) -> None:
    """Write an animation that shows each scene for `delay` seconds and lingers on the last."""
    sheets = [arrange(scene) for scene in scenes]
    height = max(sheet.height for sheet in sheets)
    painter, samples = Painter(WIDTH, height, zoom, theme, "paper"), []
    for index in _typical(scenes):
        painter.paint(sheets[index].pictures)
        samples.append(painter.pixels.copy())
    palette = gif.choose_palette(samples, theme)

    painter = Painter(WIDTH, height, zoom, theme, "paper")
    frames = (painter.paint(sheet.pictures) for sheet in track(sheets, f"Drawing {path.name}"))
    durations = [max(_SHORTEST_FRAME_MS, round(delay * 1000))] * (len(scenes) - 1)
    content = gif.encode(frames, [*durations, _LAST_FRAME_MS], painter.pixels.shape, palette)
    Path(path).write_bytes(content)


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
