"""What every registered environment promises."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from support.commands import ROOT

import rlcourse.envs  # noqa: F401
from autograder.support.errors import UsageError
from rlcourse.display import options
from rlcourse.display.player import Display

IDS = sorted(name for name in gymnasium.registry if name.startswith("rlcourse/"))
ENDLESS = {"rlcourse/Crawler-v0"}
CERTAIN = {"rlcourse/Crawler-v0", "rlcourse/Maze-v0"}

every_env = pytest.mark.parametrize("name", IDS)


def make(name, **settings):
    return gymnasium.make(f"rlcourse.envs:{name}", **settings)


def episode(env, seed, action_seed=0):
    """Act at random until the end, and return the first observation and each step's result."""
    env.action_space.seed(action_seed)
    first, steps = env.reset(seed=seed)[0], []
    while not steps or not any(steps[-1][2:4]):
        steps.append(env.step(env.action_space.sample()))
        assert len(steps) <= 5000, "the episode never ends"
    return first, steps


def test_the_worlds_are_registered():
    worlds = {"Maze", "Campus", "Gridworld", "Crawler", "Pacman", "Evacuation"}
    assert {f"rlcourse/{world}-v0" for world in worlds} <= set(IDS)


@every_env
@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasium_finds_no_fault(name, monkeypatch):
    monkeypatch.setenv(options.VARIABLE, "none")
    check_env(make(name).unwrapped)


@every_env
def test_the_seed_decides_the_episode(name):
    env = make(name)
    first = episode(env, seed=3)
    others = [episode(env, seed) for seed in range(4, 8)]
    assert data_equivalence(episode(env, seed=3), first, exact=True)
    assert data_equivalence(episode(make(name), seed=3), first, exact=True)
    all_alike = all(data_equivalence(other, first, exact=True) for other in others)
    assert all_alike == (name in CERTAIN)


@every_env
def test_observations_lie_in_their_space(name):
    env = make(name)
    first, steps = episode(env, seed=1)
    assert all(seen in env.observation_space for seen in (first, *(step[0] for step in steps)))


@every_env
def test_a_time_limit_truncates_without_terminating(name):
    _, steps = episode(make(name, max_episode_steps=1), seed=0)
    assert [step[2:4] for step in steps] == [(False, True)]


@every_env
def test_an_ending_terminates_without_truncating(name):
    env = make(name)
    endings = (episode(env, seed, seed)[1][-1][2:4] for seed in range(200))
    if name in ENDLESS:
        assert next(endings) == (False, True)
    else:
        assert (True, False) in endings


@every_env
def test_an_action_outside_the_space_is_refused(name):
    env = make(name, disable_env_checker=True)
    env.reset(seed=0)
    for action in (-1, int(env.action_space.n)):
        with pytest.raises(ValueError, match="not an action"):
            env.step(action)


@every_env
@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_picture_follows_the_episode(name, mode):
    env = make(name, render_mode=mode)
    env.reset(seed=0)
    env.action_space.seed(0)
    first = env.render()
    if mode == "ansi":
        assert len(first.splitlines()) > 1
    else:
        assert (first.dtype, first.ndim, first.shape[2]) == (np.uint8, 3, 3)

    def next_picture():
        env.step(env.action_space.sample())
        return env.render()

    assert any(not np.array_equal(next_picture(), first) for _ in range(30))


class Recorder:
    def __init__(self):
        self.frames, self.closed = [], False

    def show(self, frame):
        self.frames.append(frame)

    def poll(self, timeout):
        return None

    def close(self, error=""):
        self.closed = True


@every_env
def test_human_mode_shows_every_step_by_itself(name, monkeypatch):
    screen = Recorder()
    monkeypatch.setattr(options, "open_display", lambda delay: Display(screen, delay=delay))
    with make(name, render_mode="human") as env:
        env.reset(seed=0)
        env.step(0)
        assert len(screen.frames) == 2
        assert env.render() is None
    assert screen.closed


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_unknown_render_mode_is_refused():
    with pytest.raises(UsageError, match=r"choose from: .*rgb_array"):
        make("rlcourse/Maze-v0", render_mode="video")


def imported_after(statement):
    program = f"import sys; {statement}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_making_an_environment_needs_no_import_and_draws_nothing():
    modules = imported_after("import gymnasium; gymnasium.make('rlcourse.envs:rlcourse/Maze-v0')")
    assert not modules & {"matplotlib", "rlcourse.envs.pacman", "rlcourse.display.scene"}


def test_the_classic_commands_start_without_gymnasium():
    commands = (f"rlcourse.demos.{demo}.command" for demo in ("crawler", "gridworld", "pacman"))
    modules = imported_after(f"import rlcourse.cli.main, {', '.join(commands)}")
    assert not modules & {"gymnasium", "scipy", "numpy", "msgspec"}
