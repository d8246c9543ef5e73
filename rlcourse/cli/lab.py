"""`lab.py NAME`: hand over to the named lab."""

from importlib import import_module

from autograder.arguments import program_name
from autograder.course import Course
from rlcourse.errors import choose

LABS = {
    "maze": "a Gymnasium maze, a Q-table and a training loop",
    "gym": "your QLearningAgent on any discrete Gymnasium environment",
    "campus": "crossing a street with traffic lights",
    "bellman": "solving a known world exactly",
    "evacuation": "a crowd leaves a grid",
    "crowd": "a crowd of disks leaves a room",
}


def main(argv: list[str], course: Course) -> int:
    if not argv or argv[0] in ("-h", "--help"):
        print(f"usage: {program_name()} NAME [--help]\n")
        for name, subject in LABS.items():
            print(f"  {name:<12}{subject}")
        return 0 if argv else 2
    name = choose("lab", argv[0], LABS)
    status: int = import_module(f"rlcourse.cli.labs.{name}").main(argv[1:], course)
    return status
