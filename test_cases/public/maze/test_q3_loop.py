"""Question 3: the training loop, first on scripted episodes and then in a maze."""

from typing import NamedTuple

import pytest
from walks import moves_into

from autograder.expect import NO_RETURN, array, expect_close, same, shaped, show
from autograder.failures import Cause, Failure, relying_on, situation
from autograder.prerequisites import needs
from rlcourse.checks.training import ATTEMPTS, best_of_several
from rlcourse.worlds.floor import GOAL, OPEN, Floor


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


def write_script(rng):
    """Episodes as (first state, steps), which end in each possible way. No state comes twice."""
    states = iter(rng.sample(range(1000), 300))
    script = []
    for length, ending in (
        (2, (True, False)),
        (3, (False, True)),
        (1, (True, False)),
        (rng.randint(2, 6), (True, True)),
        (rng.randint(2, 6), (False, True)),
    ):
        flags = [(False, False)] * (length - 1) + [ending]
        steps = [(next(states), rng.randint(-8, 8) / 4, *pair) for pair in flags]
        script.append((next(states), steps))
    return script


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
        if episode == len(script) and len(actions) == len(turns):
            break  # one episode too few is a small mistake, which fails only plays_to_the_end
        for index, result in enumerate(steps):
            before = stretches[len(turns)]
            with situation(str(turns[-1]) if turns else "The grader called train."):
                chosen = expect_turn(before, actions[len(turns) :], state, index == 0, turns)
            turns.append(Turn(episode, state, *chosen, result, stretches[len(turns) + 1]))
            state = result[0]
    if len(actions) > len(turns):
        raise Failure(
            f"The grader asked for {len(script)} episodes, and train went on after the last.",
            cause=Cause("episode-count", "It should play exactly `episodes` episodes."),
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
    shape = tuple[list[tuple[str, tuple[object, ...]]], object]
    return shaped(student.harness.rehearse(lab, script), shape, "The record of calls")


@pytest.fixture
def rehearse(student, lab, rng, passed):
    """Run the loop. If its episodes are not those of the script, nothing more can be judged."""

    def run():
        script = write_script(rng)
        with relying_on(passed, "plays_whole_episodes"):
            log, history = play(student, lab, script)
            return follow(script, log), history

    return run


def test_plays_whole_episodes(student, lab, rng):
    """train resets, and takes the agent's actions until the episode is terminated or truncated."""
    script = write_script(rng)
    turns = follow(script, play(student, lab, script)[0])
    for last, turn in zip([None, *turns], turns, strict=False):
        if not same(turn.own_state, turn.state):
            cause = Cause(
                "state-not-advanced",
                "The state has to move on to the observation that the step returned.",
            )
            if not last or last.episode != turn.episode:
                cause = Cause(
                    "reset-not-unpacked",
                    "An episode starts from env.reset(), which returns (observation, info).",
                )
            raise Failure(
                str(last or "The grader called train."),
                expected=f"choose_action({turn.state})",
                actual=f"choose_action({show(turn.own_state)})",
                cause=cause,
            )


@needs(after=["plays_whole_episodes"])
def test_plays_to_the_end(student, lab, rng, passed):
    """train plays every episode that it is asked for, however long one lasts."""
    length = rng.randint(1100, 1200)
    steps = [(count % 1000, 0.0, False, count == length) for count in range(1, length + 1)]
    with relying_on(passed, "plays_whole_episodes"):
        log, _ = play(student, lab, [(0, steps), (0, [(1, 0.0, True, False)])])
        if (taken := sum(name == "step" for name, _ in log)) != length + 1:
            own_limit = Cause(
                "own-step-limit",
                "The loop has a limit of its own. Go on until terminated or truncated.",
            )
            raise Failure(
                f"The grader asked for two episodes: one of {length} steps, and one of 1 step.",
                expected=f"{length + 1} steps",
                actual=f"{taken} steps",
                cause=Cause("one-episode-too-few", "It plays one episode too few.")
                if taken == length
                else own_limit,
            )


def expect_update(turn, cause):
    next_state, reward, terminated, _ = turn.result
    expected = (turn.own_state, turn.action, reward, next_state, terminated)
    if not same(updates := turn.made("update"), [expected]):
        raise Failure(
            str(turn),
            expected=f"agent.update{expected}",
            actual=", ".join(f"agent.update{show(each)}" for each in updates[:3]) or "no update",
            cause=cause
            if len(updates) == 1
            else Cause("not-one-update-each", "Every step, the last too, gets one update."),
        )


@needs(after=["plays_whole_episodes"])
def test_learns_from_every_step(rehearse):
    """After every step, and before the next choice, train passes that step to agent.update."""
    for turn in rehearse()[0]:
        if not turn.result[3]:
            expect_update(
                turn,
                Cause(
                    "update-argument-order",
                    "The order is state, action, reward, next state, terminated.",
                ),
            )
            names = [name for name, _ in turn.calls]
            if "choose_action" in names[: names.index("update")]:
                cause = Cause(
                    "chooses-before-learning",
                    "The agent should learn from a step before it chooses the next action.",
                )
                raise Failure(str(turn), actual="choose_action came before update", cause=cause)


@needs(after=["learns_from_every_step"])
def test_truncation_is_not_the_end(rehearse, passed):
    """A step that is only truncated is passed on as not terminated."""
    cause = Cause(
        "truncated-passed-as-terminated",
        "Truncation stops the episode, but the next state still has a future.",
    )
    for turn in rehearse()[0]:
        if turn.result[3]:
            with relying_on(passed, "learns_from_every_step"):
                expect_update(turn, cause)


@needs(after=["plays_whole_episodes"])
def test_decays_after_each_episode(rehearse):
    """train calls agent.decay_epsilon once after each episode."""
    for turn in rehearse()[0]:
        expected, actual = int(any(turn.result[2:])), len(turn.made("decay_epsilon"))
        if actual != expected:
            raise Failure(
                str(turn),
                expected=f"{'one' if expected else 'no'} call of decay_epsilon after this step",
                actual=str(actual),
                cause=Cause(
                    "decay-not-once",
                    "Epsilon decays once when an episode is over, however it ended.",
                ),
            )


@needs(after=["plays_whole_episodes"])
def test_reports_each_episode(rehearse):
    """train returns each episode's (sum of rewards, steps, whether it terminated)."""
    turns, history = rehearse()
    count = turns[-1].episode
    if not isinstance(history, list | tuple) or len(history) != count:
        raise Failure(
            expected=f"a list of {count} triples, one for each episode",
            actual=show(history),
            cause=NO_RETURN if history is None else "",
        )
    for episode, entry in enumerate(history, start=1):
        results = [turn.result for turn in turns if turn.episode == episode]
        rewards, terminated = [result[1] for result in results], results[-1][2]
        ending = "terminated" if terminated else "was truncated"
        with situation(f"Episode {episode} paid {rewards} and {ending}."):
            total, steps, success = shaped(entry, tuple[object, object, object], "Its entry")
            earlier = sum(turn.result[1] for turn in turns if turn.episode <= episode)
            mistakes = {
                Cause("total-not-reset", "The sum has to start at 0 in each episode."): earlier,
                Cause("total-is-last-reward", "This is only the last reward."): rewards[-1],
            }
            expect_close(total, sum(rewards), "its sum of rewards", mistakes=mistakes)
            mistakes = {
                Cause("last-step-not-counted", "The last step counts too."): len(rewards) - 1
            }
            expect_close(steps, len(rewards), "its steps", mistakes=mistakes)
            if not same(success, terminated):
                cause = Cause(
                    "success-not-terminated",
                    "Success means that the last step terminated, whatever it paid.",
                )
                raise Failure(expected=f"success = {terminated}", actual=show(success), cause=cause)


@needs("plays_whole_episodes", "update_rule", after=["learns_from_every_step", "exploring"])
def test_learns_a_maze(student, lab, rng, maze_to_learn, passed):
    """Your loop and your agent together find the shortest path, and its value."""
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
        table = student.harness.learn(lab, maze, 150, seed=seed, **settings)
        q, state = array(table, (len(successors), 4), "self.q"), start
        for _ in range(shortest):
            state = successors[state][q[state].argmax()]
        if state != goal or abs(q[start].max() - value) >= 0.02:
            raise Failure(
                f"Your agent trained for 150 episodes in the maze {rows}, in {ATTEMPTS} attempts.",
                expected=f"{shortest} greedy steps reach the goal; the start is worth {value:.2f}",
                actual=f"they end at {floor.cell(state)}; the start is worth {q[start].max():.2f}",
            )

    parts = ("table_starts_at_zero", "greedy_action", "exploring", "learns_from_every_step")
    with relying_on(passed, *parts):
        best_of_several(attempt)
