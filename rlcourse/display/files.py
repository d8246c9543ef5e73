"""Scenes as arrays, PNG files and GIF animations."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from rlcourse.display.backends.image import Painter, Pixels, draw_scene
from rlcourse.display.palette import THEMES, rgba
from rlcourse.display.scene import Picture, Scene
from rlcourse.display.shapes import Cells, Shape, Sprite

_LAST_FRAME_MS = 2000
_SHORTEST_FRAME_MS = 40
_MOST_SAMPLES = 12
_GIF_COLOURS = 125  # twice as many would only make the file larger


def rgb_array(picture: Picture, size: int = 512, theme: str = "light") -> Pixels:
    """Return a picture as a height x width x 3 array whose longer side is `size`."""
    zoom = size / max(picture.width, picture.height)
    painter = Painter(picture.width, picture.height, zoom, theme, "card")
    painter.paint(picture, 0, 0, picture.width)
    return painter.pixels()


def save_png(scene: Scene, path: Path, theme: str = "light") -> None:
    Image.fromarray(draw_scene(scene, 2.0, theme)).save(path, "PNG")


def save_gif(
    scenes: Sequence[Scene], path: Path, delay: float = 0.1, theme: str = "light", zoom: float = 1.0
) -> None:
    """Write an animation that shows each scene for `delay` seconds and lingers on the last."""
    # With one palette for all, only what changes from frame to frame has to be stored.
    samples = [draw_scene(scenes[index], zoom, theme) for index in _typical(scenes)]
    size = (samples[0].shape[1], max(len(sample) for sample in samples))
    palette = _palette(np.vstack(samples), theme)

    def frame(scene: Scene) -> Image.Image:
        sheet = Image.new("RGB", size, THEMES[theme]["paper"])
        sheet.paste(Image.fromarray(draw_scene(scene, zoom, theme)))
        return sheet.quantize(palette=palette, dither=Image.Dither.NONE)

    durations = [max(_SHORTEST_FRAME_MS, round(delay * 1000))] * (len(scenes) - 1)
    frame(scenes[0]).save(
        path,
        "GIF",
        save_all=True,
        append_images=map(frame, scenes[1:]),
        duration=[*durations, _LAST_FRAME_MS],
        loop=0,
    )


def _palette(sample: Pixels, theme: str) -> Image.Image:
    """Choose a GIF's colours. The large, flat backgrounds keep theirs, with no rival nearby."""
    flat = np.array([rgba(name, theme)[:3] for name in ("paper", "card", "floor")]) * 255
    found = Image.fromarray(sample).quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    others = np.reshape(found.getpalette() or [], (-1, 3))
    others = others[np.abs(others[:, None] - flat).max(axis=2).min(axis=1) > 6]
    found.putpalette(np.vstack([flat.round(), others]).astype(np.uint8).tobytes())
    return found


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
