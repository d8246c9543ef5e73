"""The planning checks on many random worlds, with agents that run in this process."""

import random
from dataclasses import dataclass, field
from itertools import product

import pytest

from autograder.failures import Failure
from rlcourse.checks.planning import sweeping
from rlcourse.checks.planning.iterations import expect_batch
from rlcourse.checks.planning.planners import Planners
from rlcourse.checks.planning.routes import ROUTES, Parameters, expect_route
from rlcourse.checks.planning.worlds import UNREACHED, World, Worlds
from rlcourse.classic.valueIterationAgents import ValueIterationAgent
from rlcourse.planning_harness import TableMDP
from rlcourse.worlds.gridworld import Gridworld


@dataclass(frozen=True)
class Local(Planners):
    plan: object = field(default=None)

    def history(self, world, counts):
        return [self.plan(TableMDP(world.steps), world.discount, count) for count in counts]


def local(plan):
    return Local(None, "", "Agent", plan=plan)


def batch(mdp, discount, iterations):
    agent = ValueIterationAgent(mdp, discount, iterations)
    return {state: agent.getValue(state) for state in mdp.getStates()}


def sweeper(seed, keep=max):
    """Return prioritized sweeping that settles each tie by a draw, and otherwise in each agent."""

    def plan(mdp, discount, iterations):
        agent, rng = ValueIterationAgent(mdp, discount, 0), random.Random(f"{seed}/{iterations}")

        def error(state):
            return abs(agent.backup(state) - agent.values[state])

        queue = {state: error(state) for state in mdp.getStates() if not mdp.isTerminal(state)}
        for _ in range(iterations):
            if queue:
                state = rng.choice([s for s in queue if queue[s] == max(queue.values())])
                del queue[state]
                agent.values[state] = agent.backup(state)
                for other in mdp.getStates():
                    if error(other) > sweeping.THETA:
                        queue[other] = keep(queue.get(other, 0), error(other))
        return {state: agent.getValue(state) for state in mdp.getStates()}

    return plan


def random_world(seed):
    rng = random.Random(seed)
    flags = ("noisy", "loops", "step_rewards", "ends_later", "renamed", "ends")
    kind = Worlds(scale=rng.choice([1, -1, -1e12]), **{f: rng.random() < 0.6 for f in flags})
    return kind.draw(rng, rng.randint(2, 6))


@pytest.mark.parametrize("seed", range(40))
def test_right_agents_pass_in_any_kind_of_world(seed):
    world = random_world(seed)
    expect_batch(local(batch), world)
    sweeping.expect_sweeping(local(sweeper(seed)), world, 10)


@pytest.mark.parametrize("seed", range(5))
def test_any_order_of_ties_passes(seed):
    grid = Gridworld([[" ", " ", 1], ["S", " ", " "]])
    grid.setLivingReward(-1)
    sweeping.expect_sweeping(local(sweeper(seed)), World.of(grid, 0.5), 14)


def test_a_queue_that_adds_up_errors_fails():
    with pytest.raises(Failure, match="the queue should hold"):
        for seed in range(10):
            agent = local(sweeper(seed, keep=lambda old, new: old + new))
            sweeping.expect_sweeping(agent, random_world(seed), 10)


@pytest.mark.parametrize(("noisy", "loops"), list(product([False, True], repeat=2)))
def test_a_world_has_only_the_difficulties_that_are_asked_for(noisy, loops):
    for seed, unreached in product(range(30), [False, True]):
        kind = Worlds(noisy=noisy, loops=loops, unreached=unreached)
        world = kind.draw(random.Random(seed), 3 + seed % 4)
        reached = {to for state in world.live for to in world.successors(state)}
        assert set(world.states) - reached == ({UNREACHED} if unreached else set())
        for place, state in enumerate(world.live):
            assert loops or not world.successors(state) & set(world.live[:place])
            for row in world.steps[state].values():
                assert len({to for to, _, _ in row}) == len(row) == 1 + noisy
                assert sum(p for _, p, _ in row) == pytest.approx(1)


def is_accepted(route, answer):
    try:
        expect_route(route, answer, "f()")
    except Failure:
        return False
    return True


@pytest.mark.parametrize(
    "answer",
    [(0, 0.3, 0.1), (0.01, 0.01, 0), (0.5, 0, -1), (0.9, 0.2, 0), (1, 1, -2), (0.1, 0, 1e9)],
)
def test_parameters_get_the_verdict_of_a_plain_agent(answer):
    world = ROUTES["never_exit"].world(Parameters(*answer))
    agent = ValueIterationAgent(world, answer[0])
    policy = {place: agent.getPolicy(place) for place in world.getStates()[1:]}
    for route in list(ROUTES.values())[1:]:
        assert is_accepted(route, answer) == (route.objection(world, policy) is None)


@pytest.mark.parametrize(
    "answer",
    ["012", {0: 1, 1: 1, 2: 1}, (1, 0), (1, 0, 2, 0), (1, 0, 10**400), (1, 0, [2]), 3, (1.1, 0, 2)],
)
def test_an_answer_of_another_form_is_refused(answer):
    with pytest.raises(Failure, match="cannot be used"):
        expect_route(ROUTES["never_exit"], answer, "f()")


def test_a_wrong_answers_policy_is_drawn():
    with pytest.raises(Failure) as caught:
        expect_route(ROUTES["cross_the_bridge"], (0.9, 0.2), "f()")
    assert str(caught.value).splitlines()[2].split() == ["[1]", "[<]", "<", ">", ">", ">", "10"]
