"""Watch a robot learn to crawl. Run with --help for the options."""

from rlcourse.cli.main import launch

if __name__ == "__main__":
    launch("crawler", __file__)
