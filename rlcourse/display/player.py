"""Playing a run to whoever is watching: pace, pause, keys, and the file to save."""

import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from types import TracebackType
from typing import NoReturn

from msgspec.structs import replace

from autograder.submission.source import summarize_error
from autograder.support.errors import UsageError
from rlcourse.classic.util import NotDefined
from rlcourse.display import readings
from rlcourse.display.controls import CLOSED, Button, Control, Slider, operate, press
from rlcourse.display.film import Film
from rlcourse.display.scene import FINISHED, Draw, Frame, Scene, Screen, make_scene

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 256)
LEAVE_KEY = "q"

_IN_WORKSPACE = sys.platform == "emscripten"  # where a button ends the run, and no tab is its own
_USAGE_ERROR = 2
_SHORTEST_FRAME = 1 / 40
_GLIMPSE_EVERY = 0.4
_GLIMPSE_SHARE = 0.02  # of the time goes into drawing glimpses
_LONGEST_GAP = 3.0  # between glimpses, or one slow drawing would freeze the view and its buttons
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
        self._film = Film() if save and save.suffix.lower() == ".gif" else None
        self._arrows: deque[str] = deque()
        self._controls: list[Control] = []
        self._beats_owed = 0.0
        self._next_glimpse = 0.0
        self._stepping = self._asking = self._finished = self._about_to_leave = False
        self._latest: Draw | None = None
        self._shown = Scene("The run has stopped", [])  # until there is a first frame
        self._error = ""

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
        self._latest = draw
        if not self.hurrying:
            self._beats_owed += beats  # steps too quick to see share one frame
        if self.paused or self._seconds(self._beats_owed) >= _SHORTEST_FRAME:
            beats, self._beats_owed = self._beats_owed, 0.0
            self._hold(draw, beats)
        else:
            self.glimpse(draw)

    def glimpse(self, draw: Draw) -> None:
        """Show work that runs at full speed, a few times a second. Call it as often as you like."""
        self._latest = draw
        if self._screen is not None and (self.paused or monotonic() >= self._next_glimpse):
            self._hold(draw, 0.0)

    def release(self) -> None:
        """End the frame that is shown now, even if it is paused. For a control's callback."""
        self._stepping = True

    def wait_for_arrow(self, draw: Draw) -> str | None:
        """Return the next arrow key, "up", "down", "left" or "right"; None if the viewer leaves."""
        self._asking, self._latest = True, draw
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
        self._finished, self._latest = True, draw
        self._show(draw)
        if not self._lingers:
            self.close()
        if self._save is None:
            return
        from rlcourse.display import files

        if self._film is None:
            files.save_png(make_scene(draw), self._save, self._theme)
        else:
            files.save_gif(self._film.ending_in(draw), self._save, self.delay, self._theme)
        print(f"Saved {self._save}", file=sys.stderr)

    def fail(self, message: str, error: BaseException) -> NoReturn:
        """End the program with an error. A page goes on showing it until the tab is closed."""
        if not self._lingers:
            self.close()
        sys.stdout.flush()
        if not (isinstance(error, NotDefined) and message == str(error)):  # that prints itself
            print(message, file=sys.stderr)
        self._show_error(message)
        if not _IN_WORKSPACE:
            self._linger()
        self.close()
        if isinstance(error, SystemExit) and isinstance(error.code, int | None):
            sys.exit(error.code)
        sys.exit(_USAGE_ERROR if isinstance(error, UsageError) else 1)

    def close(self, run_goes_on: bool = False) -> None:
        if self._screen is not None:
            screen, self._screen = self._screen, None
            screen.close(run_goes_on)

    def __enter__(self) -> "Display":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self._linger()
        except BaseException as late:  # the controls of a finished page still ask the agent
            error = late
            raise
        finally:
            try:
                if error is not None and self.watched and self._lingers:
                    self._show_ending(error)
            finally:
                self.close()

    def _show_ending(self, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt):
            self._latest = None  # drawing asks the agent, which may be in an endless loop
            self._show_error("The program was stopped with Ctrl-C.")
        elif isinstance(error, UsageError):
            self.fail(f"error: {error}", error)
        elif explanation := self._explain(error):
            self.fail(explanation, error)
        elif isinstance(error, SystemExit) and isinstance(error.code, str):
            self.fail(error.code, error)
        else:
            self._show_error(summarize_error(error))

    def _show_error(self, message: str) -> None:
        """Show it above the moment at which it happened, or else above the last one shown."""
        scene = self._shown
        if self._latest is not None:
            # Drawing asks the agent, which has just failed.
            with suppress(*readings.FAILURES), readings.aside():
                scene = self._latest()
        praised = scene.verdict and scene.verdict.right
        scene = replace(scene, controls=(), verdict=None if praised else scene.verdict)
        self._error, self._finished, self._latest = message, True, lambda: scene
        self._show(self._latest)

    def _linger(self) -> None:
        """Keep a finished page alive, so that its controls still work and it can be reloaded."""
        if not (self.watched and self._finished and self._latest):
            return
        try:
            sys.stdout.flush()
            if not _IN_WORKSPACE:
                print("Close the tab or press Ctrl-C to end.", file=sys.stderr, flush=True)
            while self.watched:
                self._listen(self._latest, 1.0)
        except KeyboardInterrupt:
            print(file=sys.stderr)

    def _seconds(self, beats: float) -> float:
        return beats * self.delay / (self.speed or 1.0)

    def _hold(self, draw: Draw, beats: float) -> None:
        """Show a scene and attend to the viewer for its `beats`, and for as long as paused."""
        start = monotonic()
        self._show(draw, self._seconds(beats))
        drawn = monotonic()
        gap = max(_GLIMPSE_EVERY, (drawn - start) / _GLIMPSE_SHARE)
        self._next_glimpse = drawn + min(gap, _LONGEST_GAP)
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
        name = event.name.lower() if self._steering and event.value is None else event.name
        # The key lies beside W and A, so while steering it has to be pressed twice.
        self._about_to_leave = self._steering and name == LEAVE_KEY and not self._about_to_leave
        if event == CLOSED:
            self._leave()
        elif self._steering and name in _ARROWS:
            self._arrows.append(_ARROWS[name])
            return True
        elif not self._about_to_leave:
            for control in self._controls:
                if event.value is None:
                    press(control, name)
                elif name == control.label:
                    operate(control, event.value)
        self._show(draw)
        return True

    @property
    def _steering(self) -> bool:
        return self._keyboard and not self._finished

    def _show(self, draw: Draw, seconds: float = 0.1) -> None:
        if self._screen is None:
            return
        scene, playback = make_scene(draw), self._playback()
        self._controls = [*playback, *scene.controls]
        frame = Frame(scene, playback, self._status(), seconds, self._steering, self._error)
        self._screen.show(frame)
        self._shown = scene

    def _status(self) -> str:
        if self._finished:
            return "Stopped by an error" if self._error else FINISHED
        if self._about_to_leave:
            return f"Press {LEAVE_KEY} again to quit"
        if self._asking:
            return "Press an arrow key"
        return "Paused" if self.paused else ""

    def _playback(self) -> list[Control]:
        if self._finished:
            return [Button("End the program", self._leave, LEAVE_KEY)]
        leave = Button("Quit" if self._keyboard else "Stop watching", self._leave, LEAVE_KEY)
        if self._asking:
            return [leave]
        controls: list[Control] = [
            Button("Play" if self.paused else "Pause", self._toggle_pause, " "),
            Button("Step", self._step, "n"),
        ]
        if not self._keyboard:
            controls.append(Button("Fast forward", self._hurry, "f"))
        if self.speed is not None:
            controls.append(Slider("Speed", self.speed, self._set_speed, SPEEDS, "-+", "x"))
        return [*controls, leave]

    def _leave(self) -> None:
        self.close(run_goes_on=not self._finished and not self._keyboard)

    def _toggle_pause(self) -> None:
        self.paused, self.hurrying = not self.paused, False

    def _step(self) -> None:
        self.paused, self.hurrying, self._stepping = True, False, self.paused

    def _hurry(self) -> None:
        self.paused, self.hurrying = False, True

    def _set_speed(self, speed: float) -> None:
        self.speed, self.hurrying = speed, False
