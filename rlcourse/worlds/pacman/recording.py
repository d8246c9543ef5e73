"""A game as JSON: the maze, and every agent's moves in the order that they were made."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Annotated

import msgspec

from autograder.support.errors import UsageError
from rlcourse.worlds.maps import refuse_if_larger
from rlcourse.worlds.pacman.layout import Layout
from rlcourse.worlds.pacman.state import GameState, IllegalMove

FORMAT = 1
MAX_BYTES = 50_000_000


class _Header(msgspec.Struct):
    format: int


class Recording(_Header, omit_defaults=True):
    layout: list[str]
    ghosts: Annotated[int, msgspec.Meta(ge=0)]
    moves: list[str]
    stopped: str = ""  # why a game that was neither won nor lost ended

    @classmethod
    def of(cls, start: GameState, moves: list[str], stopped: str = "") -> "Recording":
        return cls(FORMAT, start.data.layout.lines, start.getNumAgents() - 1, moves, stopped)

    @classmethod
    def load(cls, path: Path) -> "Recording":
        """Read a recording, and refuse it unless all of it can be played."""
        if not path.is_file():
            raise UsageError(f"there is no recording {path}")
        refuse_if_larger(path, MAX_BYTES)
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        try:
            version = msgspec.json.decode(text, type=_Header).format
            if version != FORMAT:
                raise UsageError(f"it has format {version}, and this release reads {FORMAT}")
            recording = msgspec.json.decode(text, type=cls)
            for _ in recording.replay():
                pass
        except (msgspec.DecodeError, UsageError, IllegalMove) as error:
            raise UsageError(f"{path} is not a game that -r recorded: {error}") from None
        return recording

    def save(self, path: Path) -> None:
        """Write a new file. An existing one is never replaced."""
        with path.open("xb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")

    def start(self) -> GameState:
        return GameState.initial(Layout(self.layout), self.ghosts)

    def replay(self) -> Iterator[tuple[int, str, GameState]]:
        """Yield each move as the agent's index, its action and the state that this led to."""
        state = self.start()
        for index, action in zip(cycle(range(state.getNumAgents())), self.moves):
            state = state.generateSuccessor(index, action)
            yield index, action, state
