"""Playing a run to whoever is watching: pace, pause, keys, and the file to save."""

import random
import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from types import TracebackType

from rlcourse.display.backends import LEAVE_KEY, Event, Frame, Screen
from rlcourse.display.controls import Button, Control, Slider, operate, press
from rlcourse.display.scene import Scene

Draw = Callable[[], Scene]

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 256)
MAX_GIF_FRAMES = 240

_SHORTEST_FRAME = 1 / 40
_GLIMPSE_EVERY = 0.4
_GLIMPSE_SHARE = 0.02  # of the time, at most, goes into drawing glimpses
_ARROWS = {"up": "up", "left": "left", "down": "down", "right": "right"}
_ARROWS |= {"w": "up", "a": "left", "s": "down", "d": "right"}


class Display:
    """Shows a run on a screen, in a file, in both or nowhere. `options.open_display` makes one.

    Its methods take a function that makes the scene, and call it only when the scene is needed.
    """

    def __init__(
        self,
        screen: Screen | None = None,
        *,
        delay: float = 0.1,
        speed: float | None = 1.0,
        paused: bool = False,
        keyboard: bool = False,
        lingers: bool = False,
        save: Path | None = None,
        theme: str = "light",
        explain: Callable[[BaseException], str | None] = lambda error: None,
    ) -> None:
        self.delay = delay
        self.speed = speed
        self.paused = paused
        self.hurrying = False
        self._screen, self._keyboard, self._lingers = screen, keyboard, lingers
        self._save, self._theme, self._explain = save, theme, explain
        self._film = _Film() if save and save.suffix.lower() == ".gif" else None
        self._arrows: deque[str] = deque()
        self._controls: list[Control] = []
        self._beats_owed = 0.0
        self._next_glimpse = 0.0
        self._stepping = self._asking = False
        self._last: Draw | None = None

    @property
    def watched(self) -> bool:
        """Whether someone is looking. It turns false when they close the tab or press q."""
        return self._screen is not None

    @property
    def active(self) -> bool:
        """Whether any scene will be needed."""
        return self.watched or self._save is not None

    def frame(self, draw: Draw, beats: float = 1.0, film: bool = True) -> None:
        """Show one step for `beats` times the delay and, if `film`, add it to the GIF."""
        if film and self._film is not None:
            self._film.add(draw)
        if self._screen is None:
            return
        if not self.hurrying:
            self._beats_owed += beats  # steps too quick to see share one frame
        if self.paused or self._seconds(self._beats_owed) >= _SHORTEST_FRAME:
            beats, self._beats_owed = self._beats_owed, 0.0
            self._hold(draw, beats)
        else:
            self.glimpse(draw)

    def glimpse(self, draw: Draw) -> None:
        """Show work that runs at full speed, a few times a second. Call it as often as you like."""
        if self._screen is not None and (self.paused or monotonic() >= self._next_glimpse):
            self._hold(draw, 0.0)

    def release(self) -> None:
        """End the frame that is shown now, even if it is paused. For a control's callback."""
        self._stepping = True

    def wait_for_arrow(self, draw: Draw) -> str | None:
        """Return the next arrow key, "up", "down", "left" or "right"; None if the viewer leaves."""
        self._asking = True
        self._show(draw)
        while self._screen is not None and not self._arrows:
            self._listen(draw, 1.0)
        self._asking = False
        return self._arrows.popleft() if self._arrows else None

    def latest_arrow(self) -> str | None:
        """Return the last arrow key pressed since the previous call, without waiting."""
        arrow = self._arrows[-1] if self._arrows else None
        self._arrows.clear()
        return arrow

    def finish(self, draw: Draw) -> None:
        """Show the final scene and write the file. Print your results after this."""
        self._last = draw
        self._show(draw)
        if not self._lingers:
            self.close()
        if self._save is None:
            return
        from rlcourse.display import files

        if self._film is None:
            files.save_png(_make(draw), self._save, self._theme)
        else:
            files.save_gif([*self._film.scenes, _make(draw)], self._save, self.delay, self._theme)
        print(f"Saved {self._save}", file=sys.stderr)

    def close(self, error: str = "") -> None:
        if self._screen is not None:
            screen, self._screen = self._screen, None
            screen.close(error)

    def __enter__(self) -> "Display":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is None:
            self._linger()
        elif isinstance(error, KeyboardInterrupt):
            self.close()
        else:
            self.close(self._explain(error) or f"{type(error).__name__}: {error}")

    def _linger(self) -> None:
        """Keep a finished page alive, so that its controls still work."""
        try:
            if self._screen is not None and self._last is not None:
                sys.stdout.flush()
                if sys.platform != "emscripten":  # the workspace has a button for that
                    print("Close the tab or press Ctrl-C to end.", file=sys.stderr)
                while self.watched:
                    self._listen(self._last, 1.0)
        except KeyboardInterrupt:
            print(file=sys.stderr)
        finally:
            self.close()

    def _seconds(self, beats: float) -> float:
        return beats * self.delay / (self.speed or 1.0)

    def _hold(self, draw: Draw, beats: float) -> None:
        """Show a scene and attend to the viewer for its `beats`, and for as long as paused."""
        start = monotonic()
        self._show(draw, self._seconds(beats))
        self._next_glimpse = start + max(_GLIMPSE_EVERY, (monotonic() - start) / _GLIMPSE_SHARE)
        while self._screen is not None and not self._stepping:
            left = 0.0 if self.hurrying else start + self._seconds(beats) - monotonic()
            heard = self._listen(draw, 1.0 if self.paused else min(1.0, max(0.0, left)))
            if not heard and not self.paused and left <= 1.0:
                break
        self._stepping = False

    def _listen(self, draw: Draw, timeout: float) -> bool:
        event = self._screen.poll(timeout) if self._screen is not None else None
        if event is None:
            return False
        if event == Event(LEAVE_KEY):
            self.close()
        elif self._keyboard and event.name in _ARROWS:
            self._arrows.append(_ARROWS[event.name])
        else:
            for control in self._controls:
                if event.value is None:
                    press(control, event.name)
                elif event.name == control.label:
                    operate(control, event.value)
            self._show(draw)
        return True

    def _show(self, draw: Draw, seconds: float = 0.1) -> None:
        if self._screen is None:
            return
        scene = _make(draw)
        playback = [] if self._last or self._asking else self._playback()
        self._controls = [*playback, *scene.controls]
        if self._last:
            status = "Finished"
        elif self._asking:
            status = "Press an arrow key"
        else:
            status = "Paused" if self.paused else ""
        self._screen.show(Frame(scene, playback, status, seconds))

    def _playback(self) -> list[Control]:
        controls: list[Control] = [
            Button("Play" if self.paused else "Pause", self._toggle_pause, " "),
            Button("Step", self._step, "n"),
        ]
        if not self._keyboard:
            controls.append(Button("Fast forward", self._hurry, "f"))
        if self.speed is not None:
            controls.append(Slider("Speed", self.speed, self._set_speed, SPEEDS, "-+", "x"))
        return controls

    def _toggle_pause(self) -> None:
        self.paused, self.hurrying = not self.paused, False

    def _step(self) -> None:
        self.paused, self.hurrying, self._stepping = True, False, self.paused

    def _hurry(self) -> None:
        self.paused, self.hurrying = False, True

    def _set_speed(self, speed: float) -> None:
        self.speed, self.hurrying = speed, False


class _Film:
    """The scenes of a GIF. A long run keeps every second step, then every fourth, and so on."""

    def __init__(self) -> None:
        self.scenes: list[Scene] = []
        self._steps, self._stride = 0, 1

    def add(self, draw: Draw) -> None:
        if self._steps % self._stride == 0:
            if len(self.scenes) == MAX_GIF_FRAMES:
                del self.scenes[1::2]
                self._stride *= 2
            self.scenes.append(_make(draw))
        self._steps += 1


def _make(draw: Draw) -> Scene:
    """Make a scene without disturbing the run: asking an agent may draw random numbers."""
    state = random.getstate()
    try:
        return draw()
    finally:
        random.setstate(state)
