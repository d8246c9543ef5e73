"""Mazes, and the text that describes them.

    %%%%%%%      %  wall       P  Pacman
    %P . o%      .  pellet     G  a ghost; write 1 to 4 instead to put the ghosts in order
    % %%% %      o  capsule
    %.   G%
    %%%%%%%

A maze is a rectangle with a wall all round and one Pacman.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from autograder.support.errors import UsageError
from rlcourse.classic.game import Cell, Grid
from rlcourse.worlds.maps import find_map, read_map
from rlcourse.worlds.pacman.maze import Maze
from rlcourse.worlds.pacman.pieces import Ghost, Pacman

MAX_SIDE = 200
# The names that Berkeley's handouts use. We have mazes of our own for only some of them.
CLASSIC_NAMES = (
    "capsuleClassic", "contestClassic", "mediumClassic", "mediumGrid", "minimaxClassic",
    "openClassic", "originalClassic", "powerClassic", "smallClassic", "smallGrid", "testClassic",
    "trappedClassic", "trickyClassic",
)  # fmt: skip

_SYMBOLS = "%.oPG1234 "
_PLAIN_SPELLING = str.maketrans("Opg\N{NO-BREAK SPACE}", "oPG ")


class Layout:
    """A maze and where everything in it starts. The grids and lists that it gives are copies."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rows = _checked_rows(lines)
        self.width, self.height = len(self._rows[0]), len(self._rows)
        cells: dict[str, list[Cell]] = defaultdict(list)
        for y, row in enumerate(reversed(self._rows)):
            for x, symbol in enumerate(row):
                cells[symbol].append((x, y))

        walls = Grid(self.width, self.height)
        for x, y in cells["%"]:
            walls[x][y] = True
        self.maze = Maze.of(walls)
        self._walls = walls
        self.foodCells = self.maze.cellSet(cells["."])
        self.capsuleCells = self.maze.cellSet(cells["o"])
        ghosts = [cells["G"] + cells["1"], cells["2"], cells["3"], cells["4"]]
        self.pacmanStart = Pacman.at(self.maze, cells["P"][0])
        self.ghostStarts = tuple(
            Ghost.at(self.maze, cell) for group in ghosts for cell in sorted(group)
        )

    @property
    def lines(self) -> list[str]:
        """The maze as text, top row first."""
        return list(self._rows)

    @property
    def walls(self) -> Grid:
        return self._walls.copy()

    @property
    def food(self) -> Grid:
        return self.maze.grid(self.foodCells)

    @property
    def capsules(self) -> list[Cell]:
        return self.maze.cellList(self.capsuleCells)

    def getNumGhosts(self) -> int:
        return len(self.ghostStarts)

    def isWall(self, pos: Cell) -> bool:
        return not self.maze.contains(self.maze.openCells, pos)

    def deepCopy(self) -> "Layout":
        return Layout(self._rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self._rows,)

    def __str__(self) -> str:
        return "\n".join(self._rows)


def getLayout(name: str) -> Layout | None:
    """Return the layout with that name or path, or None if there is none."""
    try:
        path = find_map("layout", name, ".lay")
    except UsageError:
        return None
    return load_layout(str(path))


def load_layout(name: str) -> Layout:
    """Return the layout with that name or path, or refuse with the names that there are."""
    try:
        path = find_map("layout", name, ".lay")
    except UsageError as error:
        for classic in CLASSIC_NAMES:
            if name.casefold().removesuffix(".lay") == classic.casefold():
                raise UsageError(
                    f"{error}. This course does not have Berkeley's maze {classic}."
                    f" If you have {classic}.lay, copy it into the folder `layouts`"
                ) from None
        raise
    lines = read_map(path)
    try:
        return Layout(lines)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _checked_rows(lines: Iterable[str]) -> tuple[str, ...]:
    """Return the rows of a maze, or refuse with the line that is wrong."""
    rows: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if row := line.strip():
            if len(row) > MAX_SIDE or len(rows) == MAX_SIDE:
                raise UsageError(f"a maze can be at most {MAX_SIDE} by {MAX_SIDE} cells")
            rows[number] = row.translate(_PLAIN_SPELLING)
    if not rows:
        raise UsageError("the maze is empty")

    first, last = min(rows), max(rows)
    width = len(rows[first])
    for number, row in rows.items():
        if set(row[width - 1 :]) == {"%"}:  # some classic mazes have a stray wall at the right
            row = rows[number] = row[:width]
        if unknown := row.strip(_SYMBOLS):
            raise UsageError(
                f"line {number} has {unknown[0]!r}; a maze is made of % . o P G 1 2 3 4 and spaces"
            )
        if len(row) != width:
            raise UsageError(f"line {number} is {len(row)} cells wide, but line {first} is {width}")
        border = row if number in (first, last) else row[0] + row[-1]
        if set(border) != {"%"}:
            raise UsageError(
                f"line {number} leaves a gap; a maze needs a wall (%) on all four sides"
            )

    pacmen = [number for number, row in rows.items() for _ in range(row.count("P"))]
    if not pacmen:
        raise UsageError("the maze has no Pacman; mark his start with P")
    if len(pacmen) > 1:
        raise UsageError(f"line {pacmen[1]} has a second Pacman; a maze needs exactly one P")
    return tuple(rows.values())
