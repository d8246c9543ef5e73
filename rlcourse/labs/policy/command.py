"""Draw the short corridor's learning curves with your REINFORCE, and balance CartPole's pole."""

from rlcourse.labs.policy.scenes import watch_cartpole
from rlcourse.labs.policy.studies import STUDIES
from rlcourse.labs.study_command import StudyLab

NEEDED = ("probabilities", "reinforce", "gae", "ppo_gradient")

main = StudyLab("policy", __doc__, STUDIES, watch_cartpole, "CartPole", 0.02, NEEDED).main
