"""Frames as a GIF. All share one palette, so each stores only the pixels that change.

Pillow's `save` would find those pixels again by comparing whole frames, which takes longer than
painting them. So it is given the changes of each frame to encode.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from rlcourse.display.backends.painter import Changes, Colours, as_image
from rlcourse.display.palette import rgba

_COLOURS = 124  # with the flat ones and _UNCHANGED, 128; twice as many only make the file larger
_UNCHANGED = 127  # the transparent entry of the palette
_ONE_REPEAT_IN = 13
_LONGEST_MS = 655_350  # that a GIF can show a frame for
_END = b";"


class _Patch(NamedTuple):
    """The part of a frame that has changed, as entries of the palette."""

    entries: NDArray[np.uint8]
    corner: tuple[int, int]


def choose_palette(samples: Sequence[Colours], theme: str) -> Image.Image:
    """Choose a GIF's colours. The large, flat backgrounds keep theirs, with no rival nearby."""
    pixels = np.concatenate(samples, axis=None)
    # Most pixels repeat the one before. A few of those are enough to give their colour its weight.
    kept = pixels != np.roll(pixels, 1)
    kept[::_ONE_REPEAT_IN] = True
    found = as_image(pixels[kept]).quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1)
    flat = np.array([rgba(name, theme)[:3] for name in ("paper", "card", "floor")]) * 255
    others = np.reshape(found.getpalette() or [], (-1, 3))
    others = others[np.abs(others[:, None] - flat).max(axis=2).min(axis=1) > 6]
    found.putpalette(np.vstack([flat.round(), others]).astype(np.uint8).tobytes())
    return found


def encode(
    frames: Iterable[Changes],
    milliseconds: Iterable[int],
    shape: tuple[int, ...],
    palette: Image.Image,
) -> bytes:
    """Return a GIF of `shape` rows and columns that loops. The first frame has every pixel."""
    patches: list[_Patch] = []
    durations: list[int] = []
    for patch, duration in zip(_patches(frames, shape, palette), milliseconds, strict=True):
        if patch is None:
            durations[-1] += duration
        else:
            patches.append(patch)
            durations.append(duration)

    screen = Image.new("P", (shape[1], shape[0]))
    screen.putpalette(bytes(palette.getpalette() or []).ljust(3 * (_UNCHANGED + 1), b"\0"))
    parts, _ = GifImagePlugin.getheader(screen, info={"loop": 0})
    for (entries, corner), duration in zip(patches, durations, strict=True):
        parts += GifImagePlugin.getdata(
            Image.fromarray(entries),
            corner,
            duration=min(duration, _LONGEST_MS),
            transparency=_UNCHANGED,
        )
    return b"".join([*parts, _END])


def _patches(
    frames: Iterable[Changes], shape: tuple[int, ...], palette: Image.Image
) -> Iterator[_Patch | None]:
    """Yield None for a frame that looks like the one before."""
    height, width = shape
    shown = np.full(height * width, _UNCHANGED, np.uint8)
    for places, colours in frames:
        entries = _nearest(colours, palette)
        differ = entries != shown[places]
        if not differ.any():
            yield None
            continue
        places, entries = places[differ], entries[differ]
        shown[places] = entries
        rows, columns = np.divmod(places, width)
        top, left = int(rows.min()), int(columns.min())
        patch = np.full((rows.max() - top + 1, columns.max() - left + 1), _UNCHANGED, np.uint8)
        patch[rows - top, columns - left] = entries
        yield _Patch(patch, (left, top))


def _nearest(colours: Colours, palette: Image.Image) -> NDArray[np.uint8]:
    if not len(colours):
        return np.empty(0, np.uint8)
    row = as_image(colours).quantize(palette=palette, dither=Image.Dither.NONE)
    return np.frombuffer(row.tobytes(), np.uint8)
