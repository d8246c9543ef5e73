"""The command-line flags that every demo shares, and the choice of where to show it."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.support.errors import UsageError, choose

if TYPE_CHECKING:
    from rlcourse.display.backends.server import Locate
    from rlcourse.display.player import Display
    from rlcourse.display.scene import Screen

PLACES = ("auto", "page", "terminal", "none")
VARIABLE = "RLCOURSE_DISPLAY"

_open_own_page: "Callable[[], Screen] | None" = None


def use_page(open_page: "Callable[[], Screen]") -> None:
    """Show on this page every run that is shown at all. The browser workspace has no other."""
    global _open_own_page
    _open_own_page = open_page


def add_display_options(
    parser: ArgumentParser, text: str = "--text", quiet: str = "--quiet"
) -> None:
    """Add --display, -t, -q, --save and --theme. `text` and `quiet` are the long names."""
    group = parser.add_argument_group("display")
    group.add_argument(
        "--display",
        type=str.lower,
        choices=PLACES,
        help="where to show the run (default: a page on a desktop, else the terminal, else none)",
    )
    for flags, place, purpose in (
        (("-t", text), "terminal", "animate in the terminal"),
        (("-q", quiet), "none", "show nothing but the result"),
    ):
        group.add_argument(*flags, dest="display", action="store_const", const=place, help=purpose)
    group.add_argument(
        "--save",
        type=picture_file,
        metavar="FILE",
        help="write the final picture to FILE.png, or an animation to FILE.gif",
    )
    group.add_argument(
        "--theme",
        type=str.lower,
        choices=("light", "dark"),
        default="light",
        help="the colours of a saved file (default: light)",
    )


def picture_file(text: str) -> Path:
    """Refuse a file that could not be saved before the run, not after it."""
    path = Path(text).expanduser()
    if path.suffix.lower() not in (".png", ".gif"):
        raise ArgumentTypeError(f"{text} must end in .png or .gif")
    if not path.parent.is_dir():
        raise ArgumentTypeError(f"there is no folder {path.parent}")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ArgumentTypeError(f"{text} cannot be written")
    import matplotlib  # noqa: F401  # if it is missing, it is installed now and not after the run

    return path


def choose_place(asked: str | None, saving: bool = False, keyboard: bool = False) -> str:
    """Return "page", "terminal" or "none", or "auto" for a page that may fall back on those."""
    place = asked or choose(f"{VARIABLE} value", os.environ.get(VARIABLE) or "auto", PLACES)
    if place == "auto" and saving and not keyboard:
        return "none"
    if place == "page" or (place == "auto" and _on_desktop()):
        return place
    if place == "none" and not keyboard:
        return place
    if _open_own_page:
        return "page"
    return "terminal" if _in_terminal() else "none"


def open_display(
    options: Namespace | None = None,
    *,
    delay: float = 0.1,
    speed: float | None = 1.0,
    paused: bool = False,
    keyboard: bool = False,
    explain: Callable[[BaseException], str | None] = lambda error: None,
    locate: "Locate" = lambda stack: "",
) -> "Display":
    """Open the display that the flags ask for or, without flags, the best one there is.

    `delay` is the seconds per step at speed 1, and a speed of None leaves out its slider.
    With `keyboard`, the viewer steers with the arrow keys. `explain` describes an error,
    and `locate` the place where the code is while it keeps the page waiting.
    """
    from rlcourse.display.player import Display

    options = options or Namespace(display=None, save=None, theme="light")
    place = choose_place(options.display, options.save is not None, keyboard)
    screen = _open_page(place, locate)
    on_page = screen is not None
    if not on_page and place != "none" and _in_terminal() and (sys.stdin.isatty() or not keyboard):
        from rlcourse.display.backends.terminal import Terminal

        screen = Terminal()
    if keyboard and screen is None:
        raise UsageError("playing by keyboard needs a terminal or a browser (--display page)")
    return Display(
        screen,
        delay=delay,
        speed=speed,
        paused=paused and (on_page or sys.stdin.isatty()),
        keyboard=keyboard,
        lingers=on_page,
        save=options.save,
        theme=options.theme,
        explain=explain,
    )


def open_error_page(options: Namespace) -> "Display | None":
    """Open the page that a run would have opened if it had started, if there is one."""
    from rlcourse.display.player import Display

    page = _open_page(choose_place(options.display, options.save is not None), lambda stack: "")
    return Display(page, lingers=True) if page else None


def _open_page(place: str, locate: "Locate") -> "Screen | None":
    if place not in ("auto", "page"):
        return None
    if _open_own_page:
        return _open_own_page()
    from rlcourse.display.backends.server import open_page

    return open_page(insist=place == "page", browse=_on_desktop(), locate=locate)


def _on_desktop() -> bool:
    if any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_TTY", "CI")):
        return False
    windowed = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(windowed) or sys.platform in ("darwin", "win32")


def _in_terminal() -> bool:
    usable = sys.stdout.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")
    return usable and not _in_background()


def _in_background() -> bool:
    """A job started with & would be stopped as soon as it touched the keyboard."""
    try:
        return sys.platform != "win32" and os.tcgetpgrp(sys.stdout.fileno()) != os.getpgrp()
    except OSError:  # the terminal has no jobs
        return False
