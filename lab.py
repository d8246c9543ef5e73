"""Run a lab's experiment. Run with --help for the options."""

from rlcourse.cli.main import launch

if __name__ == "__main__":
    launch("lab", __file__)
