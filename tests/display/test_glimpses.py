"""Showing work that runs at full speed."""

from types import SimpleNamespace

from rlcourse.display import player
from rlcourse.display.scene import Scene


def test_one_slow_drawing_does_not_freeze_the_view(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(player, "monotonic", lambda: clock.now)
    shown_at = []

    def show(frame):
        clock.now += 0 if shown_at else 1
        shown_at.append(clock.now)

    display = player.Display(SimpleNamespace(show=show, poll=lambda timeout: None), speed=None)
    while clock.now < 5:
        display.glimpse(lambda: Scene("Training", []))
        clock.now += 0.25
    assert shown_at == [1, 4, 4.5]
