"""Play Pacman, or watch an agent learn to. Run with --help for the options."""

from rlcourse.cli.main import launch

if __name__ == "__main__":
    launch("pacman", __file__)
