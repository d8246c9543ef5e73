"""The engine agrees with the plain statement of the rules, on random mazes and random play."""

import copy
import random
from dataclasses import astuple
from itertools import combinations, cycle, islice

from hypothesis import given, settings, strategies
from support.pacman_rules import PlainGame, mazes

from rlcourse.classic.featureExtractors import LookaheadExtractor, SimpleExtractor, closestFood
from rlcourse.worlds.pacman import GameState, Layout, getLayout

seeds = strategies.integers(0, 2**32)


def side_by_side(lines, seed, moves):
    """Play both engines alike, and yield them with whose turn it is."""
    rng, state, plain = random.Random(seed), GameState.initial(Layout(lines)), PlainGame(lines)
    for index in islice(cycle(range(len(plain.agents))), moves):
        yield index, state, plain
        if plain.won or plain.lost:
            return
        action = rng.choice(plain.legal_actions(index))
        state = state.generateSuccessor(index, action)
        plain.move(index, action)


def assert_same(state, plain):
    assert (state.getScore(), state.isWin(), state.isLose()) == (plain.score, plain.won, plain.lost)
    assert set(state.getFood().asList()) == plain.food
    assert state.getNumFood() == len(plain.food)
    assert state.getCapsules() == sorted(plain.capsules)
    assert state.getPacmanPosition() == plain.pacman.position
    assert state.getGhostPositions() == [ghost.position for ghost in plain.ghosts]
    for index, agent in enumerate(state.data.agentStates):
        seen = (agent.start.pos, agent.getPosition(), agent.getDirection(), agent.scaredTimer)
        assert seen == astuple(plain.agents[index])
        assert state.getLegalActions(index) == plain.legal_actions(index)


@settings(max_examples=300)
@given(mazes(), seeds)
def test_every_move_follows_the_rules(lines, seed):
    for _, state, plain in side_by_side(lines, seed, 300):
        assert_same(state, plain)


def test_scared_timers_run_out_as_the_rules_say():
    expiries = 0
    for seed in range(30):
        for index, state, plain in side_by_side(getLayout("huntGrid").lines, seed, 400):
            assert_same(state, plain)
            expiries += plain.agents[index].timer == 1
    assert expiries > 10


@settings(max_examples=40)
@given(mazes(), seeds)
def test_states_are_equal_exactly_when_the_rules_see_no_difference(lines, seed):
    seen = [
        (state, copy.deepcopy((plain.agents, plain.food, plain.capsules, plain.score)))
        for game_seed in (seed, seed, seed + 1)
        for _, state, plain in side_by_side(lines, game_seed, 25)
    ]
    for (state, facts), (other, other_facts) in combinations(seen, 2):
        assert (state == other) == (facts == other_facts)
        assert state != other or hash(state) == hash(other)


@settings(max_examples=80)
@given(mazes(), seeds)
def test_simple_features_match_their_definition(lines, seed):
    for index, state, plain in side_by_side(lines, seed, 40):
        if index == 0:
            cell = state.getPacmanPosition()
            assert closestFood(cell, state.getFood(), state.getWalls()) == plain.food_distance(cell)
            assert state.getFoodDistance(cell) == plain.food_distance(cell)
            for action in state.getLegalActions():
                assert SimpleExtractor().getFeatures(state, action) == plain.simple_features(action)


@settings(max_examples=150)
@given(mazes(), seeds)
def test_lookahead_warns_of_a_ghost_exactly_when_the_round_can_kill(lines, seed):
    for index, state, _ in side_by_side(lines, seed, 100):
        for action in state.getLegalActions() if index == 0 else []:
            ends = [state.generatePacmanSuccessor(action)]
            for ghost in range(1, state.getNumAgents()):
                ends = [end for end in ends if end.isOver()] + [
                    end.generateSuccessor(ghost, move)
                    for end in ends
                    for move in end.getLegalActions(ghost)
                ]
            warned = LookaheadExtractor().getFeatures(state, action)["ghost-next"] > 0
            assert warned == any(end.isLose() for end in ends)
