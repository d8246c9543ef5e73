"""`lab.py NAME`: hand over to the named lab."""

import os

from autograder.commands import Command, dispatch
from autograder.model.course import Course
from autograder.support.garbage import collect_garbage_rarely

LABS = {
    "maze": Command("rlcourse.labs.maze.command", "a maze, a Q-table and a training loop"),
    "gym": Command("rlcourse.labs.gym.command", "your QLearningAgent on a Gymnasium environment"),
    "control": Command("rlcourse.labs.control.command", "the textbook's figures, from your code"),
    "policy": Command("rlcourse.labs.policy.command", "REINFORCE and PPO, from your functions"),
    "campus": Command("rlcourse.labs.campus.command", "crossing a street with traffic lights"),
    "bellman": Command("rlcourse.labs.bellman.command", "solving a known world exactly"),
    "evacuation": Command("rlcourse.labs.evacuation.command", "a crowd leaves a grid"),
    "crowd": Command("rlcourse.labs.crowd.command", "a crowd of disks leaves a room"),
}


def main(argv: list[str], course: Course) -> int:
    # Before anything imports numpy. The labs use the cores for whole runs, which its threads slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_garbage_rarely()
    return dispatch("lab", LABS, argv, course)
