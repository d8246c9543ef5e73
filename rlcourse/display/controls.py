"""What the viewer can press and slide. Callbacks run in the program's own thread, between steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

RATES = tuple(step / 20 for step in range(21))


class Button(Struct, tag=True, frozen=True):
    label: str
    on_press: Callable[[], object]
    key: str = ""


class Toggle(Struct, tag=True, frozen=True):
    label: str
    value: bool
    on_change: Callable[[bool], object]
    key: str = ""


class Slider(Struct, tag=True, frozen=True):
    """A choice among rising `stops`. The first of its two `keys` lowers it, the second raises."""

    label: str
    value: float
    on_change: Callable[[float], object]
    stops: Sequence[float] = RATES
    keys: str = ""
    unit: str = ""


Control = Button | Toggle | Slider


class Event(NamedTuple):
    """A key ("up", "n", " ", ...) or, with a value, the label of a control that was operated."""

    name: str
    value: float | None = None


CLOSED = Event("closed")  # the tab, or the terminal's input


def operate(control: Control, value: float) -> None:
    """Do what a click on the page asks for."""
    if isinstance(control, Button):
        control.on_press()
    elif isinstance(control, Toggle):
        control.on_change(bool(value))
    elif value in control.stops:
        control.on_change(value)


def press(control: Control, key: str) -> None:
    """Do what `key` means to this control, if anything."""
    if isinstance(control, Slider):
        lower = [stop for stop in control.stops if stop < control.value]
        higher = [stop for stop in control.stops if stop > control.value]
        if lower and key == control.keys[:1]:
            control.on_change(lower[-1])
        elif higher and key == control.keys[1:]:
            control.on_change(higher[0])
    elif key == control.key:
        operate(control, isinstance(control, Toggle) and not control.value)
