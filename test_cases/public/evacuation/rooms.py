"""Small rooms for the checks, and how a message draws them."""

import numpy as np

DIRECTIONS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
CENTRE = (2, 2)  # of a 5 x 5 field
LARGEST_SQUARE = 20


def all_cells(shape):
    return list(np.ndindex(*shape))


def beside(cell, direction, steps=1):
    down, right = DIRECTIONS[direction]
    return cell[0] + steps * down, cell[1] + steps * right


def field_of(values, shape):
    """Return a field that holds `values` at their cells, and infinity elsewhere."""
    field = np.full(shape, np.inf)
    for cell, value in values.items():
        field[cell] = value
    return field


def walled(field):
    """Put a wall round a field, so that a mistake at the grid's edge is charged only once."""
    return np.pad(field, 1, constant_values=np.inf)


def framed(walls, exits):
    """Put a wall round a room, and make a small room square. Its cells move by (1, 1)."""
    side = max(walls.shape) if max(walls.shape) <= LARGEST_SQUARE else 0
    padding = [(1, 1 + max(side - length, 0)) for length in walls.shape]
    return np.pad(walls, padding, constant_values=True), [(r + 1, c + 1) for r, c in exits]


def free_cells(field):
    """Return the cells that an agent may start on: neither a wall nor an exit."""
    return [cell for cell in all_cells(field.shape) if 0 < field[cell] < np.inf]


def some_ids(rng, count):
    """Return ids with gaps, in no order. Only the checks that are about ids use 0."""
    return rng.sample(range(1, 30), count)


def numbers(field):
    return [[f"{value:g}" for value in row] for row in field]


def plan(walls, exits):
    marks = np.where(walls, "#", ".")
    for cell in exits:
        marks[cell] = "G"
    return marks.tolist()


def agent_marks(shape, positions):
    marks = np.full(shape, ".", dtype=object)
    for agent, cell in positions.items():
        marks[cell] = str(agent)
    return marks.tolist()


def side_by_side(**grids):
    """Write grids of cell texts next to each other, each under its name."""
    blocks = []
    for name, grid in grids.items():
        size = max(len(text) for row in grid for text in row)
        lines = [name, *(" ".join(text.rjust(size) for text in row) for row in grid)]
        blocks.append([line.ljust(max(map(len, lines))) for line in lines])
    return "\n".join(f"  {'    '.join(parts)}".rstrip() for parts in zip(*blocks, strict=True))
