"""Grade your work. Run with --help for the options."""

from rlcourse.cli.main import launch

if __name__ == "__main__":
    launch("grade", __file__)
