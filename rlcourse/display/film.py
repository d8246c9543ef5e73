"""Choosing the steps of a run that a GIF shows."""

from msgspec.structs import replace

from rlcourse.display.scene import Draw, Scene, make_scene

MAX_GIF_FRAMES = 240


class Film:
    """The scenes of a GIF. A long run keeps every second step, then every fourth, and so on."""

    def __init__(self) -> None:
        self.scenes: list[Scene] = []
        self._steps, self._stride = 0, 1

    def add(self, draw: Draw) -> None:
        if self._steps % self._stride == 0:
            if len(self.scenes) == MAX_GIF_FRAMES:
                del self.scenes[1::2]
                self._stride *= 2
            self.scenes.append(make_scene(draw))
        self._steps += 1

    def ending_in(self, draw: Draw) -> list[Scene]:
        """Leave out a verdict that only the end has, or every frame would keep room for it."""
        last = make_scene(draw)
        if last.verdict and last.verdict.right is not False:
            last = replace(last, verdict=None)
        return [*self.scenes, last]
