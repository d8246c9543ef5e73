"""Scenes as arrays, PNG files and GIF animations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from rlcourse.display.painter import Painter, Pixels
from rlcourse.display.palette import THEMES
from rlcourse.display.poster import draw_poster
from rlcourse.display.scene import Picture, Scene

_LAST_FRAME_MS = 2000
_SHORTEST_FRAME_MS = 40


def rgb_array(picture: Picture, size: int = 512, theme: str = "light") -> Pixels:
    """Return a picture as a height x width x 3 array whose longer side is `size`."""
    zoom = size / max(picture.width, picture.height)
    painter = Painter(picture.width, picture.height, zoom, theme, "card")
    painter.paint(picture, 0, 0, picture.width)
    return painter.pixels()


def save_png(scene: Scene, path: Path, theme: str = "light") -> None:
    Image.fromarray(draw_poster(scene, 2.0, theme)).save(path, "PNG")


def save_gif(
    scenes: Sequence[Scene], path: Path, delay: float = 0.1, theme: str = "light", zoom: float = 1.0
) -> None:
    """Write an animation that shows each scene for `delay` seconds and lingers on the last."""
    # With one palette for all, only what changes from frame to frame has to be stored.
    picks = sorted({(len(scenes) - 1) * quarter // 4 for quarter in range(5)})
    samples = [draw_poster(scenes[index], zoom, theme) for index in picks]
    size = (samples[0].shape[1], max(len(sample) for sample in samples))
    palette = Image.fromarray(np.vstack(samples)).quantize(
        255, Image.Quantize.MAXCOVERAGE, kmeans=1
    )

    def frame(scene: Scene) -> Image.Image:
        sheet = Image.new("RGB", size, THEMES[theme]["paper"])
        sheet.paste(Image.fromarray(draw_poster(scene, zoom, theme)))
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
