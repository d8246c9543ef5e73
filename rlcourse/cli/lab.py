"""`lab.py NAME`: hand over to the named lab."""

from autograder.commands import Command, dispatch
from autograder.course import Course

LABS = {
    "maze": Command("rlcourse.cli.labs.maze", "a Gymnasium maze, a Q-table and a training loop"),
    "gym": Command("rlcourse.cli.labs.gym", "your QLearningAgent on a Gymnasium environment"),
    "campus": Command("rlcourse.cli.labs.campus", "crossing a street with traffic lights"),
    "bellman": Command("rlcourse.cli.labs.bellman", "solving a known world exactly"),
    "evacuation": Command("rlcourse.cli.labs.evacuation", "a crowd leaves a grid"),
    "crowd": Command("rlcourse.cli.labs.crowd", "a crowd of disks leaves a room"),
}


def main(argv: list[str], course: Course) -> int:
    return dispatch("lab", LABS, argv, course)
