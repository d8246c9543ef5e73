"""A replacement for question 2 in one small scene, so that question 3 is judged by itself."""


def follow_script(module, order, goals):
    """Let the agents act in `order`, and the one on each cell of `goals` try for the cell there."""

    def turn_order(positions, distances):
        return list(order)

    def next_cell(cell, distances, taken):
        goal = goals.get(tuple(cell), cell)
        return cell if goal in taken else goal

    module.turn_order, module.next_cell = turn_order, next_cell
