"""Question 3: the training loop, first on scripted episodes and then in a maze."""

from functools import partial
from itertools import combinations
from typing import NamedTuple

import pytest
from walks import moves_into

from autograder.evidence import Evidence
from autograder.expect import NO_RETURN, array, expect_all, expect_close, same, shaped, show
from autograder.failures import Blocked, Cause, Failure, StudentError, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks.training import ATTEMPTS, best_of_several
from rlcourse.worlds.floor import GOAL, OPEN, Floor

# The flags (terminated, truncated).
GOES_ON, TERMINATES, TRUNCATES, BOTH = (False, False), (True, False), (False, True), (True, True)
LONG = 10_100  # steps, which is more than a loop's own limit is likely to be
PARTS = [
    "table_starts_at_zero",
    "greedy_action",
    "exploring",
    "update_rule",
    "plays_whole_episodes",
    "learns_from_every_step",
    "truncation_is_not_the_end",
    "values_of_any_size",
]

EPISODE_COUNT = Cause("episode-count", "It should play exactly `episodes` episodes.")
STATE_NOT_ADVANCED = Cause(
    "state-not-advanced", "The state has to move on to the observation that the step returned."
)
RESET_NOT_UNPACKED = Cause(
    "reset-not-unpacked", "An episode starts from env.reset(), which returns (observation, info)."
)
NOT_ONE_UPDATE = Cause("not-one-update-each", "Every step, the last too, gets one update.")
ARGUMENT_ORDER = Cause(
    "update-argument-order", "The order is state, action, reward, next state, terminated."
)
STATE_ADVANCED_EARLY = Cause(
    "state-advanced-early", "The state moves on before the update, which needs the old one."
)
TRUNCATED_AS_TERMINATED = Cause(
    "truncated-passed-as-terminated",
    "Truncation stops the episode, but the next state still has a future.",
)
TOTAL_NOT_RESET = Cause("total-not-reset", "The sum has to start at 0 in each episode.")
TOTAL_IS_LAST_REWARD = Cause("total-is-last-reward", "This is only the last reward.")
STEPS_NOT_RESET = Cause("step-count-not-reset", "The count has to start at 0 in each episode.")
LAST_STEP_NOT_COUNTED = Cause("last-step-not-counted", "The last step counts too.")


class Turn(NamedTuple):
    """One scripted step, and what the loop called between it and the next."""

    episode: int
    state: int
    own_state: object  # what the loop gave to choose_action
    action: int
    result: tuple  # (next_state, reward, terminated, truncated)
    calls: list

    def made(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def __str__(self):
        names = ("observation", "reward", "terminated", "truncated")
        result = ", ".join(f"{n} {value}" for n, value in zip(names, self.result, strict=True))
        return (
            f"In episode {self.episode}, from state {self.state}, env.step({show(self.action)})"
            f" returned\n{result}."
        )


class Rehearsal(NamedTuple):
    turns: list[Turn]
    log: list  # every call, as its name and its arguments
    history: object  # what train returned


def write_script(rng):
    """Episodes as (first state, steps), which end in each possible way. No state comes twice.

    The last episode is a spare one, for a loop that plays one too many.
    """
    states = rng.sample(range(1, 1000), 40)
    states = iter([states[0], 0, *states[1:]])
    script = []
    for rewards, ending in (
        ([0.25, 0.0, -0.5], TERMINATES),
        ([0.75, -0.25, 1.0], TRUNCATES),
        ([1.25], TERMINATES),
        ([rng.randint(-8, 8) / 4 for _ in range(rng.randint(2, 6))], BOTH),
        ([rng.randint(-8, 8) / 4 for _ in range(rng.randint(2, 6))], TRUNCATES),
        ([0.5, 1.0], TERMINATES),
        ([0.5, 1.0], TERMINATES),
    ):
        first, flags = next(states), [GOES_ON] * (len(rewards) - 1) + [ending]
        steps = [(next(states), r, *pair) for r, pair in zip(rewards, flags, strict=True)]
        script.append((first, steps))
    return script


def all_ending(script, flags):
    return [(first, [*steps[:-1], (*steps[-1][:2], *flags)]) for first, steps in script]


def follow(script, log):
    """Match the loop's calls with the script, and fail where they differ."""
    stretches = [[]]  # the calls before the first step, and after each
    actions = []
    for name, arguments in log:
        if name == "step":
            actions.append(arguments)
            stretches.append([])
        else:
            stretches[-1].append((name, arguments))

    turns = []
    for episode, (state, steps) in enumerate(script, start=1):
        if turns and episode >= len(script) - 1 and len(actions) == len(turns):
            break  # one episode too few or too many fails only plays_to_the_end
        for index, result in enumerate(steps):
            before = stretches[len(turns)]
            with situation(str(turns[-1]) if turns else "The grader called train."):
                chosen = expect_turn(before, actions[len(turns) :], state, index == 0, turns)
            turns.append(Turn(episode, state, *chosen, result, stretches[len(turns) + 1]))
            state = result[0]
    if len(actions) > len(turns):
        raise Failure(
            f"The grader asked for {len(script) - 1} episodes, and train went on after the last.",
            cause=EPISODE_COUNT,
        )
    return turns


def expect_turn(before, actions, state, first, turns):
    """Return the state and the action of the loop's next step."""
    was_reset = any(name == "reset" for name, _ in before)
    if not first and (was_reset or not actions):
        cause = Cause(
            "episode-cut-short", "An episode goes on until a step is terminated or truncated."
        )
        raise Failure(expected="another step", actual="the loop left the episode", cause=cause)
    if not actions:
        cause = Cause(
            "returns-inside-loop",
            "It should play exactly `episodes` episodes. Is `return` inside the loop?",
        )
        raise Failure(expected="another episode", actual="train stopped", cause=cause)
    if first and not was_reset:
        if not turns:
            cause = Cause("no-reset", "Every episode starts with env.reset().")
        elif turns[-1].result[2]:
            cause = Cause(
                "episode-end-missed",
                "The loop does not see the episode end, or does not reset. Is its flag updated?",
            )
        else:
            cause = Cause("truncation-ignored", "A truncated episode is over too.")
        raise Failure(expected="env.reset()", actual="env.step(...)", cause=cause)
    chosen = [arguments for name, arguments in before if name == "choose_action"]
    if not chosen or len(chosen[-1]) != 2 or not same(chosen[-1][1:], actions[0]):
        cause = Cause(
            "other-action-taken",
            "Each step takes the action that agent.choose_action has just returned.",
        )
        raise Failure(expected=f"choose_action({state}), then a step with its action", cause=cause)
    return chosen[-1]


def play(student, lab, script):
    """Ask for all the episodes but the spare one."""
    reply = student.harness.rehearse(lab, script, len(script) - 1)
    shape = tuple[list[tuple[str, tuple[object, ...]]], object]
    log, history = shaped(reply, shape, "The record of calls")
    return Rehearsal(follow(script, log), log, history)


@pytest.fixture
def rehearse(student, lab, rng, passed):
    """Run the loop. If it has failed to play whole episodes, try ones that ask less of it."""

    def run():
        script = write_script(rng)
        if passed("plays_whole_episodes"):
            return play(student, lab, script)
        easier = [all_ending(script, TERMINATES), all_ending(script, BOTH), script[-2:]]
        with relying_on(passed, "plays_whole_episodes"):
            for attempt in (script, *easier):
                try:
                    return play(student, lab, attempt)
                except Failure as failure:
                    if failure.status != "failed":
                        raise
        raise Blocked("plays_whole_episodes")

    return run


def test_plays_whole_episodes(student, lab, rng):
    """train resets, and takes the agent's actions until the episode is terminated or truncated."""
    turns = play(student, lab, write_script(rng)).turns

    def expect_state(pair):
        last, turn = pair
        if not same(turn.own_state, turn.state):
            if not last or last.episode != turn.episode:
                fits = [RESET_NOT_UNPACKED]
            else:
                fits = [STATE_NOT_ADVANCED] * same(turn.own_state, last.own_state)
            raise Failure(
                str(last or "The grader called train."),
                expected=f"choose_action({turn.state})",
                actual=f"choose_action({show(turn.own_state)})",
                evidence=Evidence(fits),
            )

    expect_all(expect_state, zip([None, *turns], turns, strict=False))


@needs(after=["plays_whole_episodes"])
def test_plays_to_the_end(student, lab, passed):
    """train plays the episodes that it is asked for, in any environment, however long one lasts."""
    lengths = [LONG, 1, 2, 4]
    asked = f"The grader asked for three episodes, which last {LONG:,} steps, 1 step and 2 steps."
    maze_only = Cause("maze-only", "The loop uses something that not every environment has.")
    with relying_on(passed, "plays_whole_episodes"):
        with situation(asked, maze_only, explains=StudentError):
            reply = student.harness.count_steps(lab, lengths, 3)
        if (taken := shaped(reply, int, "The number of steps")) != LONG + 3:
            cause = Cause(
                "own-step-limit",
                "The loop has a limit of its own. Go on until terminated or truncated.",
            )
            if taken == LONG + 1:
                cause = Cause("one-episode-too-few", "It plays one episode too few.")
            elif taken > LONG + 3:
                cause = EPISODE_COUNT
            raise Failure(asked, expected=f"{LONG + 3:,} steps", actual=f"{taken:,}", cause=cause)


@needs(after=["plays_whole_episodes"])
def test_episodes_differ(student, lab, passed):
    """train does not start two episodes with the same seed."""
    with relying_on(passed, "plays_whole_episodes"):
        reply = student.harness.random_draws(lab, 5)
        draws = shaped(reply, list[dict[str, float]], "The record of random numbers")
        if len(draws) < 2:
            raise Failure("The grader asked for 5 episodes.", actual=f"{len(draws)} episodes")
    for (first, earlier), (second, later) in combinations(enumerate(draws, start=1), 2):
        for name, number in earlier.items():
            if later.get(name) == number:
                raise Failure(
                    f"The grader drew a random number from {name} in each episode.",
                    expected="different numbers",
                    actual=f"{show(number)} in both episode {first} and episode {second}",
                    cause=Cause(
                        "seeded-each-episode",
                        "The same seed is set again, so a random world repeats one episode."
                        " Set a seed once at most.",
                    ),
                )


def expect_update(turn):
    next_state, reward, terminated, truncated = turn.result
    expected = (turn.own_state, turn.action, reward, next_state, terminated)
    updates = turn.made("update")
    if same(updates, [expected]):
        return
    mistakes = {
        STATE_ADVANCED_EARLY: (next_state, *expected[1:]),
        TRUNCATED_AS_TERMINATED: (*expected[:4], terminated or truncated),
    }
    fits = [cause for cause, wrong in mistakes.items() if same(updates, [wrong])]
    if len(updates) != 1:
        fits.append(NOT_ONE_UPDATE)
    elif sorted(map(repr, updates[0])) == sorted(map(repr, expected)):
        fits.append(ARGUMENT_ORDER)
    raise Failure(
        str(turn),
        expected=f"agent.update{expected}",
        actual=", ".join(f"agent.update{show(each)}" for each in updates[:3]) or "no update",
        evidence=Evidence(fits),
    )


@needs(after=["plays_whole_episodes"])
def test_learns_from_every_step(rehearse):
    """After every step, and before the next choice, train passes that step to agent.update."""
    turns = [turn for turn in rehearse().turns if not turn.result[3]]
    expect_all(expect_update, turns)
    for turn in turns:
        names = [name for name, _ in turn.calls]
        if "choose_action" in names[: names.index("update")]:
            cause = Cause(
                "chooses-before-learning",
                "The agent should learn from a step before it chooses the next action.",
            )
            raise Failure(str(turn), actual="choose_action came before update", cause=cause)


@needs(after=["plays_whole_episodes", "learns_from_every_step"])
def test_truncation_is_not_the_end(rehearse, passed):
    """A step that is only truncated is passed on as not terminated."""
    turns = [turn for turn in rehearse().turns if turn.result[3]]
    if not any(turn.result[2:] == TRUNCATES for turn in turns):
        raise Blocked("plays_whole_episodes")
    with relying_on(passed, "learns_from_every_step"):
        expect_all(expect_update, turns)


@needs(after=["plays_whole_episodes"])
def test_decays_after_each_episode(rehearse):
    """train calls agent.decay_epsilon once after each episode."""
    turns, log, _ = rehearse()
    cause = Cause(
        "decay-not-once", "Epsilon decays once when an episode is over, however it ended."
    )
    names = [name for name, _ in log]
    if "set epsilon" in names:
        by_hand = Cause("loop-sets-epsilon", "Leave epsilon to agent.decay_epsilon.")
        raise Failure("train changed agent.epsilon itself.", cause=by_hand)
    if "decay_epsilon" in names[: names.index("step")]:
        raise Failure("train called decay_epsilon before its first step.", cause=cause)
    for turn in turns:
        expected, actual = int(any(turn.result[2:])), len(turn.made("decay_epsilon"))
        if actual != expected:
            raise Failure(
                str(turn),
                expected=f"{'one' if expected else 'no'} call of decay_epsilon after this step",
                actual=str(actual),
                cause=cause,
            )


def expect_entry(turns, numbered_entry):
    episode, entry = numbered_entry
    so_far = [turn.result for turn in turns if turn.episode <= episode]
    rewards = [turn.result[1] for turn in turns if turn.episode == episode]
    terminated = so_far[-1][2]
    ending = "terminated" if terminated else "was truncated"
    with situation(f"Episode {episode} paid {rewards} and {ending}."):
        total, steps, success = shaped(entry, tuple[object, object, object], "Its entry")
        mistakes = {
            TOTAL_NOT_RESET: sum(result[1] for result in so_far),
            TOTAL_IS_LAST_REWARD: rewards[-1],
        }
        expect_close(total, sum(rewards), "its sum of rewards", mistakes=mistakes)
        mistakes = {STEPS_NOT_RESET: len(so_far), LAST_STEP_NOT_COUNTED: len(rewards) - 1}
        expect_close(steps, len(rewards), "its steps", mistakes=mistakes)
        if not same(success, terminated):
            cause = Cause(
                "success-not-terminated",
                "Success means that the last step terminated, whatever it paid.",
            )
            raise Failure(expected=f"success = {terminated}", actual=show(success), cause=cause)


@needs(after=["plays_whole_episodes"])
def test_reports_each_episode(rehearse):
    """train returns each episode's (sum of rewards, steps, whether it terminated)."""
    for call in ("The grader called train.", "The grader called train a second time."):
        turns, _, history = rehearse()
        count = turns[-1].episode
        with situation(call):
            if not isinstance(history, list | tuple) or len(history) != count:
                raise Failure(
                    expected=f"a list of {count} triples, one for each episode",
                    actual=show(history),
                    cause=NO_RETURN if history is None else "",
                )
            expect_all(partial(expect_entry, turns), enumerate(history, start=1))


@needs(after=PARTS)
def test_learns_a_maze(student, lab, rng, maze_to_learn, passed):
    """In the grader's own maze, your loop and your agent find the shortest path and its value."""
    rows, shortest = maze_to_learn
    floor = Floor(tuple(rows))
    successors = [[state] * 4 for state in range(floor.height * floor.width)]
    for move in moves_into([rows], OPEN, GOAL):
        successors[floor.state(move.start)][move.action] = floor.state(move.end)
    start, goal = floor.state(floor.starts[0]), floor.state(floor.goals[0])
    settings = {"alpha": 0.5, "gamma": 0.9, "epsilon_decay": 0.99, "min_epsilon": 0.3}
    value = 2 * 0.9 ** (shortest - 1) - 1  # a cost of 0.1 a step, and 1 on arrival

    def attempt():
        maze, seed = (successors, start, goal), rng.getrandbits(32)
        reply = student.harness.learn(lab, maze, 150, seed=seed, **settings)
        table, actions = shaped(reply, tuple[object, object], "What was learned")
        q = array(table, (len(successors), 4), "self.q")
        greedy, state = array(actions, (len(successors),), "The list of greedy actions"), start
        for _ in range(shortest):
            state = successors[state][int(greedy[state])] if greedy[state] in range(4) else state
        if state != goal or abs(q[start].max() - value) >= 0.02:
            raise Failure(
                f"Your agent trained for 150 episodes in the maze {rows}, in {ATTEMPTS} attempts.",
                expected=f"{shortest} greedy steps reach the goal; the start is worth {value:.2f}",
                actual=f"they end at {floor.cell(state)}; the start is worth {q[start].max():.2f}",
            )

    with relying_on(passed, *PARTS):
        best_of_several(attempt)
