"""Question 1: learning from experience."""

from arithmetic import Terms, check_update, random_settings, random_steps, random_world
from learners import ELSEWHERE, Learners, Settings, Step
from pictures import q_grids

from autograder.failures import Failure, relying_on, situation
from rlcourse.worlds.gridworld import Gridworld, GridworldEnvironment

TWO_STATES = {"A": ["left", "right"], "B": ["left", "right", "up"]}
# The last step has an old value, a reward and a look-ahead on which the common slips all differ.
TIDY_STEPS = [
    Step("B", "left", ELSEWHERE, 12),
    Step("B", "right", ELSEWHERE, 40),
    Step("B", "up", ELSEWHERE, 4),
    Step("A", "right", ELSEWHERE, 28),
    Step("A", "left", "B", 10),
    Step("A", "left", "A", 5),
]
EXTREME_SETTINGS = [
    Settings(alpha=1.0),
    Settings(gamma=0.0),
    Settings(gamma=1.0),
    Settings(alpha=0.0),
]


def check_many_updates(learners, rng, *, negative):
    learner = learners.fresh(TWO_STATES)
    for step in TIDY_STEPS:
        check_update(learner, step)
    varied = [(random_settings(rng), size) for size in (10, 0.01, 1e9)]
    for settings, size in varied + [(settings, 10) for settings in EXTREME_SETTINGS]:
        legal = random_world(rng)
        learner = learners.fresh(legal, settings)
        for step in random_steps(rng, legal, 15, size=size, negative=negative):
            check_update(learner, step)


def check_changed_settings(learner, legal, rng, check):
    for by_setter in (True, False):
        for change in (
            {"alpha": random_settings(rng).alpha},
            {"gamma": random_settings(rng).gamma},
        ):
            learner.change(by_setter=by_setter, **change)
            with situation(f"While the agent ran, its {next(iter(change))} was changed."):
                for step in random_steps(rng, legal, 10, negative=False):
                    check(learner, step)
    with situation("The agent made a series of updates."):
        learner.expect_unchanged("alpha", "gamma", "epsilon")


def test_first_update(student, rng):
    """A first update moves Q(s, a) from 0 towards the reward, by the fraction alpha."""
    learners = Learners(student, "QLearningAgent")
    cases = [
        (Settings(), [8, 20]),
        (random_settings(rng), [-rng.randint(1, 99), rng.randint(1, 99)]),
        (Settings(alpha=1.0, gamma=1.0), [1.002, 500]),
    ]
    for settings, rewards in cases:
        learner = learners.fresh(TWO_STATES, settings)
        with situation("The agent is new.", "Every Q-value starts at 0."):
            learner.expect_q("A", "left", 0.0)
        for action, reward in zip(TWO_STATES["A"], rewards, strict=True):
            check_update(learner, Step("A", action, "B", reward))


def test_update_rule(lenient_tabular, rng, passed):
    """update follows the Q-learning formula."""
    negative = passed("negative_values") and passed("unseen_actions_count")
    with relying_on(passed, "value_is_best_q", "policy_is_best_action"):
        check_many_updates(lenient_tabular, rng, negative=negative)


def test_update_follows_settings(lenient_tabular, rng):
    """update uses the current alpha and discount, and leaves the settings as they are."""
    legal = random_world(rng)
    check_changed_settings(lenient_tabular.fresh(legal), legal, rng, check_update)


def test_gridworld_replay(lenient_tabular, grid, rng, passed):
    """A walk through a slippery Gridworld leaves exactly the right Q-values."""
    world = Gridworld(grid)
    world.setLivingReward(0.5)
    walk = GridworldEnvironment(world, rng)
    legal = {state: world.getPossibleActions(state) for state in world.getStates()}
    learner = lenient_tabular.fresh(legal, Settings(alpha=0.5, gamma=0.9))
    with relying_on(passed, "value_is_best_q", "policy_is_best_action"):
        for number in range(1, 121):
            if not legal[walk.getCurrentState()]:
                walk.reset()
            state = walk.getCurrentState()
            action = rng.choice(legal[state])
            step = Step(state, action, *walk.doAction(action))
            terms = Terms(learner, step)
            try:
                with situation(f"Step {number} of a random walk is the first to go wrong."):
                    terms.check()
            except Failure as failure:
                if failure.status == "failed":
                    failure.grids = q_grids(world, learner, {(state, action): terms.new})
                raise
