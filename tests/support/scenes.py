"""Running a demo inside the test's own process, with a screen that keeps every scene."""

import gc
import sys
from unittest.mock import patch

from autograder.model.course import Course
from rlcourse.cli.main import run
from rlcourse.display.controls import CLOSED
from rlcourse.display.player import Display
from rlcourse.display.scene import Note
from support.commands import ROOT

COURSE = Course(ROOT)


class Recorder:
    def __init__(self):
        self.scenes = []

    def show(self, frame):
        self.scenes.append(frame.scene)

    def poll(self, timeout):
        return CLOSED  # only a finished run listens

    def close(self, run_goes_on=False):
        pass

    @property
    def last(self):
        return self.scenes[-1]

    @property
    def notes(self):
        panels = [panel for scene in self.scenes for panel in scene.panels]
        return "\n".join(panel.text for panel in panels if isinstance(panel, Note))


def show(call, code=None, course=COURSE, most=30, status=0):
    """Run a command such as "gridworld -a q", and keep its first `most` scenes and its last."""
    screen, (command, *words) = Recorder(), call.split()
    words += ["--code", str(code)] if code else []
    words += [] if "--seed" in words else ["--seed", "1"]

    def frame(display, draw, *timing, **filming):
        if len(screen.scenes) < most:
            display._show(draw)

    threshold = gc.get_threshold()
    with (
        patch("rlcourse.display.options._open_own_page", lambda: screen),
        patch.multiple(Display, frame=frame, glimpse=frame),
        patch.multiple(sys, path=sys.path[:], path_hooks=sys.path_hooks[:]),
    ):
        try:
            assert run(command, [*words, "--display", "page"], course) == status
        finally:
            gc.set_threshold(*threshold)
            for name in ("qlearningAgents", "valueIterationAgents", "model"):
                sys.modules.pop(name, None)
    return screen
