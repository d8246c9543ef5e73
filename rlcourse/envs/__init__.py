"""The course's worlds as Gymnasium environments.

    gymnasium.make("rlcourse.envs:rlcourse/Maze-v0")

The part before the colon imports this package, which registers them all. A world's own module
is imported only when it is made.
"""

import gymnasium

# Gymnasium's small environments publish their rules as a table `P`. P[state][action] lists what
# may happen: (probability, next state, reward, terminated).
Transition = tuple[float, int, float, bool]
Table = dict[int, dict[int, list[Transition]]]

gymnasium.register("rlcourse/Maze-v0", "rlcourse.envs.maze:MazeEnv")
gymnasium.register("rlcourse/Campus-v0", "rlcourse.labs.campus.env:CampusEnv")
gymnasium.register("rlcourse/Evacuation-v0", "rlcourse.labs.evacuation.env:EvacuationEnv")

# The classic worlds have no clock of their own, so Gymnasium's TimeLimit truncates them.
gymnasium.register(
    "rlcourse/Gridworld-v0", "rlcourse.envs.gridworld:GridworldEnv", max_episode_steps=200
)
gymnasium.register(
    "rlcourse/Crawler-v0", "rlcourse.envs.crawler:CrawlerEnv", max_episode_steps=1000
)
gymnasium.register("rlcourse/Pacman-v0", "rlcourse.envs.pacman:PacmanEnv", max_episode_steps=1000)
