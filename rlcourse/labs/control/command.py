"""Draw the figures of Sutton and Barto's book with your agents, over the bands that they expect."""

from rlcourse.labs.control.scenes import watch_cliff
from rlcourse.labs.control.studies import STUDIES
from rlcourse.labs.study_command import StudyLab

main = StudyLab("control", __doc__, STUDIES, watch_cliff, "three agents on the cliff", 0.12).main
