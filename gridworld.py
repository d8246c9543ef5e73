"""Watch an agent learn in Gridworld. Run with --help for the options."""

from rlcourse.cli.main import launch

if __name__ == "__main__":
    launch("gridworld", __file__)
