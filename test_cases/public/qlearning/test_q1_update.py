"""Question 1: learning from experience."""

from dataclasses import replace
from functools import partial

from outcomes import EARLIER, pointing_to_first_cause
from test_q1_values import CHARGED_ONCE

from autograder.expect import expect_close, is_close
from autograder.failures import Failure, situation
from autograder.prerequisites import needs
from rlcourse.checks.choices import draw, given
from rlcourse.checks.classic import ClassicAgents, check_current_settings
from rlcourse.checks.learner import Settings, Step
from rlcourse.checks.training import q_grids
from rlcourse.checks.updates import check_first_updates, check_updates
from rlcourse.worlds.gridworld import Gridworld, GridworldEnvironment

pytestmark = needs(after=CHARGED_ONCE)


def test_agent_can_be_made(student):
    """qlearningAgents.py loads, and a QLearningAgent can be made."""
    ClassicAgents(student, "qlearningAgents", "QLearningAgent").new({})


@needs("agent_can_be_made")
def test_first_update(tabular, rng):
    """A first update moves Q(s, a) from 0 towards the reward, by the fraction alpha."""
    tabular.or_else(lambda agents: check_first_updates(agents, rng), supply_to_update=True)


@needs("first_update")
def test_update_rule(tabular, rng):
    """update follows the Q-learning formula."""
    check_updates(tabular, rng)


@needs("update_rule")
def test_update_follows_settings(tabular, rng):
    """update uses the current alpha and discount, and leaves the settings as they are."""
    check_current_settings(tabular, rng)


@needs("first_update", after=[*EARLIER, "update_rule"])
def test_gridworld_replay(own_tabular, grid, rng, passed, failure_of):
    """On a random walk through Gridworld, updates, values and policy follow their formulas."""
    # No method is replaced here, so that a wrong formula in any of them shows.
    agents = replace(own_tabular, pad_terminals=not passed("no_legal_action"))
    world = Gridworld(grid[0])
    attempt = partial(expect_replay, world=world, steps=random_walk(world, rng))
    try:
        with pointing_to_first_cause(agents, attempt, failure_of):
            attempt(agents)
    except Failure as failure:
        # A wrong formula is shown again here, because the grids make it easy to see.
        if failure.status == "failed" and (formula := failure_of("update_rule")):
            failure.cause = formula.cause
        raise


def random_walk(world, rng):
    walk, steps = GridworldEnvironment(world, rng), []
    for number in range(80):
        world.setLivingReward(0.5 if number < 60 else 0)  # first get values, then pass them on
        if world.isTerminal(walk.getCurrentState()):
            walk.reset()
        state = walk.getCurrentState()
        action = rng.choice(world.getPossibleActions(state))
        next_state, reward = walk.doAction(action)
        steps.append(Step(state, action, reward, next_state))
    return steps


def expect_replay(agents, world, steps):
    legal = {state: world.getPossibleActions(state) for state in world.getStates()}
    learner = agents.new(legal, Settings(alpha=0.5, gamma=0.9))
    for number, seen in enumerate(learner.observe(steps), 1):
        try:
            with situation(f"Step {number} of a random walk is the first to go wrong."):
                seen.expect_arithmetic()
        except Failure as failure:
            failure.grids = q_grids(world, seen.after, *seen.step[:2], seen.update().new)
            raise
    for state, row in seen.after.items():
        if row:
            best = [action for action in row if is_close(row[action], max(row.values()))]
            with situation("The agent learned from a random walk."), given(state, row):
                expect_close(learner.agent.getValue(state), row[best[0]], f"getValue({state})")
                draw(learner, agents.best(state), best, 4)
