"""One Bellman backup, under the kit's name. The arithmetic is in `rlcourse.diagnosis.backup`."""

from rlcourse.diagnosis.backup import *  # noqa: F403
