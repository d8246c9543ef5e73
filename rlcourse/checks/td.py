"""`Target` and `diagnose`, under the kit's name. The arithmetic is in `rlcourse.diagnosis.td`."""

from rlcourse.diagnosis.td import *  # noqa: F403
from rlcourse.diagnosis.weights import *  # noqa: F403
