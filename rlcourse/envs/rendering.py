"""Gymnasium's three render modes, for any environment that can describe itself as a scene."""

from typing import TYPE_CHECKING, Any, TypeVar

import gymnasium

from autograder.support.errors import choose

if TYPE_CHECKING:
    from rlcourse.display.player import Display
    from rlcourse.display.scene import Scene

Observation = TypeVar("Observation")
Action = TypeVar("Action")


class RenderedEnv(gymnasium.Env[Observation, Action]):
    """A subclass writes `scene`, and calls `show` at the end of `reset` and of `step`.

    `ansi` and `rgb_array` return the scene's first picture. `human` plays the whole scene on a
    page or in the terminal, whichever there is.
    """

    metadata = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 8}  # noqa: RUF012
    # Gymnasium types Discrete as holding numpy ints, and these environments use plain ones.
    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]

    def __init__(self, render_mode: str | None = None) -> None:
        if render_mode is not None:
            self.render_mode = choose("render mode", render_mode, self.metadata["render_modes"])
        self._display: Display | None = None

    def scene(self) -> "Scene":
        """Describe this moment."""
        raise NotImplementedError

    def show(self) -> None:
        """Play this moment if the mode is `human`, in which nobody has to call `render`."""
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        if self.render_mode == "ansi":
            from rlcourse.display.characters import plain_text

            return plain_text(self.scene().pictures[0])
        if self.render_mode == "rgb_array":
            from rlcourse.display.files import rgb_array

            return rgb_array(self.scene().pictures[0])
        if self.render_mode == "human":
            from rlcourse.display.options import open_display

            self._display = self._display or open_display(delay=1 / self.metadata["render_fps"])
            self._display.frame(self.scene)
        return None

    def close(self) -> None:
        if self._display is not None:
            self._display.close()
            self._display = None

    def check_action(self, action: object) -> None:
        """Refuse an action outside the action space, which an index such as -1 would hide."""
        if action not in self.action_space:
            raise ValueError(f"{action!r} is not an action of {self.action_space}")
