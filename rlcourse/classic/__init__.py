"""The classic API that students import by flat names such as `util` and `game`."""
