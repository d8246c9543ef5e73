"""Question 4: learning weights in place of a table."""

from dataclasses import replace

import test_q1_values as q1
import test_q2_exploring as q2
from outcomes import EARLIER, expect_learning, pointing_to_first_cause

from autograder.expect import expect_all, expect_close, shaped
from autograder.failures import Blocked, Cause, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks import choices
from rlcourse.checks.classic import check_current_settings, expect_unchanged
from rlcourse.checks.learner import Settings
from rlcourse.checks.linear import LinearAgents, check_weight_updates, check_weighted_sum
from rlcourse.checks.training import expect_wins
from rlcourse.checks.updates import check_first_updates, check_updates

GAMES = {"IdentityExtractor": 400, "SimpleExtractor": 50}  # of training
UPDATING = ["identity_acts_like_a_table", "weight_rule"]
OWN = ["first_weight_update", "approximate_choices", "approximate_no_legal_action"]
INHERITED = [*q1.CHARGED_ONCE, "reads_through_getQValue", "ties_break_randomly"]
pytestmark = needs("agent_can_be_made", after=[*INHERITED, *OWN])

TRAINING = Settings(alpha=0.2, gamma=0.8, epsilon=0.05)
FINAL_NOT_INHERITED = Cause(
    "final-not-inherited", "`final` must call the inherited one, which ends the episode."
)
FINAL_CALLED_TWICE = Cause(
    "final-called-twice",
    "Each game counts twice. Call the inherited `final` once, and leave the counting to it.",
)
LAST_MOVE = Cause(
    "moves-not-learned-once",
    "Each move must be learned once, with its own reward. The inherited `final` does that for the"
    " last one.",
)
STILL_TRAINING = Cause(
    "settings-after-training", "Once training is over, epsilon and alpha must stay at 0."
)


def test_approximate_agent_can_be_made(student):
    """An ApproximateQAgent can be made, with an extractor of the grader's choice."""
    LinearAgents(student, "qlearningAgents", "ApproximateQAgent").new({})


@needs("approximate_agent_can_be_made")
def test_first_weight_update(approximate, rng):
    """With one feature of value 1, a first update moves its weight by alpha times the reward."""
    with situation("Each pair of a state and an action has one feature, whose value is 1."):
        check_first_updates(approximate, rng)


@needs("approximate_agent_can_be_made")
def test_q_is_weighted_sum(approximate, rng):
    """Q(s, a) is the sum of each weight times its feature's value."""
    check_weighted_sum(approximate, rng, waits_for="first_weight_update")


@needs(
    "approximate_agent_can_be_made",
    "reads_through_getQValue",
    after=["any_state_or_action", "explores_with_probability_epsilon"],
)
def test_approximate_choices(approximate, rng, passed):
    """The approximate agent values and chooses actions by the same rules as the plain one."""
    with relying_on(passed, "first_weight_update"), situation("The agent is an ApproximateQAgent."):
        q1.check_plain_case(approximate)
        # A rule that the plain agent broke has cost points already.
        for rule, check in {
            "unseen_q_is_zero": lambda: q1.test_unseen_q_is_zero(approximate, rng),
            "negative_values": lambda: q1.test_negative_values(approximate, rng),
            "unseen_actions_count": lambda: q1.test_unseen_actions_count(approximate, rng, passed),
            "any_state_or_action": lambda: q1.test_any_state_or_action(approximate, rng),
            "ties_break_randomly": lambda: choices.expect_ties(
                approximate, {"a": 2, "b": 2, "c": 1}
            ),
            "greedy_at_epsilon_zero": lambda: q2.expect_greedy_in_special_rows(approximate, passed),
        }.items():
            if passed(rule):
                check()
        if passed("explores_with_probability_epsilon") and passed("uniform_at_epsilon_one"):
            choices.expect_epsilon_greedy(approximate, q2.pacman_row(rng), 0.7, draws=2000)


@needs("approximate_agent_can_be_made", after=["no_action_to_take"])
def test_approximate_no_legal_action(approximate, rng, passed):
    """The approximate agent copes with terminal states, which have no features."""
    with relying_on(passed, "first_weight_update"), situation("The agent is an ApproximateQAgent."):
        q1.expect_target(approximate.knowing({"A": {"go": None}, "B": {"go": None}}), "A", 0)
        q1.expect_terminal_answers(approximate, rng, in_update=True)
        if passed("no_action_to_take"):
            q2.test_no_action_to_take(approximate, rng)


@needs("first_weight_update")
def test_identity_acts_like_a_table(approximate, rng):
    """With IdentityExtractor, the approximate agent learns just what a table would."""
    with situation("The extractor is IdentityExtractor."):
        check_updates(replace(approximate, extractor="IdentityExtractor"), rng)


@needs("first_weight_update", after=["q_is_weighted_sum"])
def test_weight_rule(approximate, rng, passed):
    """update moves the weights by the formula, with one difference for all of them."""
    with relying_on(passed, "q_is_weighted_sum"):
        check_weight_updates(approximate, rng)


@needs("identity_acts_like_a_table")
def test_weights_follow_settings(approximate, rng):
    """The weight update uses the current alpha and discount, and leaves the settings alone."""
    check_current_settings(approximate, rng)


@needs(
    "approximate_agent_can_be_made",
    after=[*EARLIER, "q_is_weighted_sum", "weights_follow_settings"],
)
def test_training_ends(own_approximate, open_maze, passed, failure_of):
    """Games of Pacman run to their end, and `final` counts each and learns its last move."""
    if not passed("first_weight_update") and not passed("q_is_weighted_sum"):
        raise Blocked("first_weight_update")

    def attempt(agents):
        expect_games_counted(agents, open_maze, passed)
        expect_settings_of_training(agents, open_maze, passed)
        expect_last_move_learned(agents, open_maze)

    with pointing_to_first_cause(own_approximate, attempt, failure_of):
        attempt(own_approximate)


def games_played(agents, maze, passed):
    """Yield a new agent after each of three games, with their number and a sentence about it."""
    # As on the command line, the settings arrive as text.
    as_text = {name: str(value) for name, value in TRAINING._asdict().items()}
    agent = agents.build(None, as_text | {"extractor": "SimpleExtractor", "numTraining": "2"})
    for games in (1, 2, 3):
        played = f"The agent played game {games}. It trains for 2, and its settings came as text."
        with relying_on(passed, "first_weight_update"), situation(played):
            agents.harness.train_at_pacman(agent, maze, 1)
        yield agent, games, played


def expect_games_counted(agents, maze, passed):
    def expect_count(case):
        agent, games, played = case
        mistakes = {FINAL_NOT_INHERITED: 0, FINAL_CALLED_TWICE: 2 * games}
        with situation(played):
            expect_close(agent.episodesSoFar, games, "self.episodesSoFar", mistakes=mistakes)

    expect_all(expect_count, games_played(agents, maze, passed))


def expect_settings_of_training(agents, maze, passed):
    for agent, games, played in games_played(agents, maze, passed):
        with situation(played, STILL_TRAINING):
            if games > 1:
                expect_close(agent.epsilon, 0, "self.epsilon")
                expect_close(agent.alpha, 0, "self.alpha")
            elif passed("weights_follow_settings") and passed("action_follows_epsilon"):
                expect_unchanged(agent, TRAINING)


def expect_last_move_learned(agents, maze):
    agent = agents.build(None, {"extractor": "SimpleExtractor", "numTraining": 1})
    game = agents.harness.rewards_of_a_game(agent, maze)
    rewards, moves, score = shaped(game, tuple[list[float], int, float], "The list of rewards")
    if rewards:  # an agent that learns from no move at all fails where it has to win
        with situation(f"The agent played a game of {moves} moves.", LAST_MOVE):
            expect_close(len(rewards), moves, "the number of calls of update")
            expect_close(sum(rewards), score, "the sum of their rewards")


def winning(extractor, maze, rng):
    return lambda agents: expect_wins(agents, maze, GAMES[extractor], rng, extractor)


@needs(*UPDATING, after=EARLIER)
def test_wins_with_identity_features(own_approximate, tiny_maze, rng, passed, failure_of):
    """With IdentityExtractor, it learns to win on a tiny maze."""
    attempt = winning("IdentityExtractor", tiny_maze, rng)
    expect_learning(own_approximate, attempt, passed, failure_of)


@needs(*UPDATING, "q_is_weighted_sum", after=EARLIER)
def test_wins_with_simple_features(own_approximate, open_maze, rng, passed, failure_of):
    """With SimpleExtractor, it learns to win nearly always within 50 games."""
    if isinstance(crash := failure_of("training_ends"), Blocked):
        raise Blocked(crash.rule, crash.seen)  # it has just failed in this maze, so a win is luck
    attempt = winning("SimpleExtractor", open_maze, rng)
    expect_learning(own_approximate, attempt, passed, failure_of)
