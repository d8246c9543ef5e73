"""Question 4: learning weights in place of a table."""

from dataclasses import replace

import test_q1_values as q1
import test_q2 as q2
from arithmetic import bracketed, random_settings, random_steps, random_world
from learners import DEFAULTS, ELSEWHERE, Learner, Learners, Settings, Step
from practice import best_of_several, expect_identity_wins, expect_simple_wins
from test_q1_update import EXTREME_SETTINGS, check_changed_settings, check_many_updates
from weights import LinearLearner, listed, random_features, random_vector

from autograder.expect import expect_close
from autograder.failures import Blocked, relying_on, situation

INHERITED = ("value_is_best_q", "policy_is_best_action", "reads_through_getQValue")
ACTING = ("greedy_at_epsilon_zero", "uniform_at_epsilon_one", *INHERITED)
ONE_STATE = {"A": ["go"]}


def test_approximate_agent_can_be_made(student):
    """An ApproximateQAgent can be made, with an extractor of the grader's choice."""
    Learners(student, "ApproximateQAgent").fresh({})


def test_first_weight_update(approximate, rng, passed):
    """A first update moves each weight from 0, in proportion to its feature's value."""
    cases = [
        (DEFAULTS, {"f1": 1.0, "f2": 3.0}, 8),
        (random_settings(rng), {"f1": -0.5, "f2": 0.0, "f3": rng.randint(2, 9) / 4}, -7),
        (Settings(alpha=1.0), {"f1": 1.0}, 1.002),
    ]
    for settings, vector, reward in cases:
        workshop = approximate.workshop()
        for _ in range(2):  # the second agent of a class must start afresh too
            linear = LinearLearner(
                approximate, ONE_STATE, {("A", "go"): vector}, settings, workshop
            )
            with situation("The agent is new.", "Every agent's own weights start at 0."):
                linear.learner.expect_q("A", "go", 0.0)
            with relying_on(passed, "value_is_best_q", "policy_is_best_action"):
                linear.check_update(Step("A", "go", ELSEWHERE, reward))


def test_q_is_weighted_sum(approximate, rng, passed):
    """Q(s, a) is the sum of each weight times its feature's value."""
    names = ["f1", "f2", "f3", "never updated"]
    vectors = [{"f1": 2.0, "f2": 3.0}, *(random_vector(rng, names) for _ in range(8))]
    features = {("A", "go"): {"f1": 1.0, "f2": 0.5, "f3": -2.0}}
    features |= {("B", action): vector for action, vector in enumerate(vectors)}
    linear = LinearLearner(approximate, ONE_STATE | {"B": list(range(9))}, features, DEFAULTS)
    with relying_on(passed, "first_weight_update"):
        linear.learner.update(Step("A", "go", ELSEWHERE, 16))
        weights = linear.weights()
    if not any(weights.values()):
        raise Blocked("first_weight_update")
    for action, vector in enumerate(vectors):
        terms = [(weights[name], value) for name, value in vector.items()]
        with situation(f"The weights are {listed(weights)}, and the features {listed(vector)}."):
            linear.learner.expect_q(
                "B",
                action,
                sum(w * f for w, f in terms),
                working=" + ".join(f"{bracketed(w)} * {bracketed(f)}" for w, f in terms),
                scale=100,
                mistakes={
                    "The weights are not multiplied by the features' values.": sum(
                        w for w, _ in terms
                    ),
                    "Only the last term is kept; add them all.": terms[-1][0] * terms[-1][1],
                    "Only the first term is used; add them all.": terms[0][0] * terms[0][1],
                },
            )


def test_approximate_choices(approximate, rng, passed):
    """The approximate agent values and chooses actions by the rules of questions 1 and 2."""
    with relying_on(passed, *INHERITED), situation("The agent is an ApproximateQAgent."):
        q1.test_value_is_best_q(approximate, rng)
        q1.test_policy_is_best_action(approximate, rng)
        # A rule that the plain agent broke has been charged already.
        if passed("negative_values"):
            q1.test_negative_values(approximate, rng)
        if passed("unseen_actions_count"):
            q1.test_unseen_actions_count(approximate, rng)
        if passed("any_state_or_action"):
            q1.test_any_state_or_action(approximate, rng)
        if passed("ties_break_randomly"):
            q1.expect_even_ties(approximate, q1.THREE_WAY_TIE, pairs=1000)
        if passed("greedy_at_epsilon_zero"):
            q2.expect_greedy_at_low_values(approximate, passed)
        if passed("explores_with_probability_epsilon"):
            row = q2.pacman_row(rng)
            q2.expect_epsilon_greedy(approximate.knowing({"A": row}, 0.7), row, 0.7, pairs=1000)


def test_approximate_no_legal_action(approximate, rng, passed):
    """The approximate agent copes with terminal states, which have no features."""
    with relying_on(passed, *INHERITED), situation("The agent is an ApproximateQAgent."):
        if passed("no_legal_action"):
            q1.test_no_legal_action(approximate, rng)
        else:
            approximate.fresh({"end": []}).expect_value("end", 0.0)
        if passed("no_action_to_take"):
            q2.test_no_action_to_take(approximate, rng, passed)


def copes_with_negatives(learners, passed):
    return not learners.lift_values and passed("unseen_actions_count")


def check_weight_updates(linear, steps, *, negative):
    """Unless `negative`, pass over steps whose look-ahead would meet a fault already charged."""
    for step in steps:
        ahead = [] if negative else linear.learner.q_values_in(step.next_state)
        if not any(ahead) or max(ahead) > 0:
            linear.check_update(step)


def test_weight_rule(lenient_approximate, rng, passed):
    """update moves the weights by the formula, with one difference for all of them."""
    legal = {"A": ["go", "stay"], "B": ["left", "right"]}
    features = {
        ("A", "go"): {"f1": 1.0, "f2": 0.5},
        ("A", "stay"): {"f1": 3.0},
        ("B", "left"): {"f2": 1.0},
        ("B", "right"): {"f1": 1.0, "f2": 2.0},
    }
    negative = copes_with_negatives(lenient_approximate, passed)
    with relying_on(passed, *INHERITED):
        linear = LinearLearner(lenient_approximate, legal, features, DEFAULTS)
        linear.check_update(Step("A", "go", ELSEWHERE, 16))
        linear.check_update(Step("A", "go", "B", 9))
        varied = [(random_settings(rng), size) for size in (10, 0.01, 1e9)]
        for settings, size in varied + [(settings, 10) for settings in EXTREME_SETTINGS]:
            legal = random_world(rng)
            features = random_features(rng, legal)
            linear = LinearLearner(lenient_approximate, legal, features, settings)
            steps = random_steps(rng, legal, 12, size=size, negative=True)
            check_weight_updates(linear, steps, negative=negative)


def test_weights_follow_settings(lenient_approximate, rng, passed):
    """The weight update uses the current alpha and discount, and leaves the settings alone."""
    legal = random_world(rng)
    linear = LinearLearner(lenient_approximate, legal, random_features(rng, legal), DEFAULTS)
    negative = copes_with_negatives(lenient_approximate, passed)
    check_changed_settings(
        linear.learner,
        legal,
        rng,
        lambda _, s: check_weight_updates(linear, [s], negative=negative),
    )


def test_identity_acts_like_a_table(lenient_approximate, rng, passed):
    """With IdentityExtractor, the approximate agent learns just what a table would."""
    learners = replace(lenient_approximate, extractor="IdentityExtractor")
    negative = copes_with_negatives(learners, passed)
    with relying_on(passed, "weight_rule"), situation("The extractor is IdentityExtractor."):
        check_many_updates(learners, rng, negative=negative)


def test_training_ends(lenient_approximate, open_maze, passed):
    """Games of Pacman run to their end, and after training the agent stops exploring."""
    # As on the command line, the settings arrive as text.
    settings = Settings(alpha=0.2, gamma=0.8, epsilon=0.05)
    as_text = {name: str(value) for name, value in settings._asdict().items()}
    as_text |= {"extractor": "SimpleExtractor", "numTraining": "2"}
    harness = lenient_approximate.student.harness
    agent = lenient_approximate.workshop().for_pacman(as_text)
    table = harness.PacmanTable(agent, open_maze)
    cause = "`final` must call the inherited one, and must not fail once training is over."
    with relying_on(passed, *ACTING), situation("The agent played 1 game of 2 to train.", cause):
        table.train(1)
        if passed("weights_follow_settings") and passed("action_follows_epsilon"):
            Learner(harness, agent, {}, settings).expect_unchanged("alpha", "gamma", "epsilon")
    with relying_on(passed, *ACTING), situation("The agent played 3 games, 2 to train.", cause):
        table.train(2)
        expect_close(agent.episodesSoFar, 3, "self.episodesSoFar")
        expect_close(agent.epsilon, 0, "self.epsilon")
        expect_close(agent.alpha, 0, "self.alpha")


def test_wins_with_identity_features(lenient_approximate, tiny_maze, rng, passed):
    """With IdentityExtractor, it learns to win on a tiny maze."""
    with relying_on(passed, *ACTING, "training_ends"):
        best_of_several(lambda: expect_identity_wins(lenient_approximate, tiny_maze, rng))


def test_wins_with_simple_features(lenient_approximate, open_maze, rng, passed):
    """With SimpleExtractor, it learns to win nearly always within 50 games."""
    with relying_on(passed, *ACTING, "training_ends"):
        best_of_several(lambda: expect_simple_wins(lenient_approximate, open_maze, rng))
