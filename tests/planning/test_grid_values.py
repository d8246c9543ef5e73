import pytest

from rlcourse.classic.valueIterationAgents import ValueIterationAgent
from rlcourse.diagnosis.grid_values import GridValues
from rlcourse.worlds.gridworld import read_grid
from rlcourse.worlds.maps import LAYOUTS


@pytest.mark.parametrize("path", sorted(LAYOUTS.glob("*.grid")), ids=lambda path: path.stem)
@pytest.mark.parametrize(
    ("noise", "living_reward", "discount", "sweeps"),
    [(0.2, 0.0, 0.9, 30), (0.0, -1.0, 1.0, 3), (1.0, 2.0, 0.3, 7), (0.2, 0.0, 0.9, 0)],
)
def test_it_agrees_exactly_with_value_iteration(path, noise, living_reward, discount, sweeps):
    world = read_grid(path)
    world.setNoise(noise)
    world.setLivingReward(living_reward)
    ours = GridValues(world.grid, noise, living_reward, discount, sweeps)
    general = ValueIterationAgent(world, discount, sweeps)
    for state in world.getStates():
        assert ours.getValue(state) == general.getValue(state)
        assert ours.getPolicy(state) == general.getPolicy(state)
        for action in world.getPossibleActions(state):
            assert ours.getQValue(state, action) == general.getQValue(state, action)
