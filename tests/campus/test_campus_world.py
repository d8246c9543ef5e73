"""The world, its maps and its Gymnasium environment."""

import random

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from support.campus import LANE, SOLUTION, university

from autograder.support.errors import UsageError
from rlcourse.loader import load_student_file
from rlcourse.worlds.campus import WAIT, load_campus

PLACES = [(0, 2), (5, 2), (15, 0), (27, 0), (27, 2)]


def make(**options):
    return gymnasium.make("rlcourse.envs:rlcourse/Campus-v0", **options)


def by_the_book(x, y, lights, action):
    if action in (2, 3):
        crossing = {1: 0, 15: 1, 26: 2}.get(x)
        return (x, 2 * (action - 2)) if crossing is not None and lights[crossing] else (x, y)
    ahead = (x + {0: -1, 1: 1, 4: 0}[action], y)
    closed = (ahead == (14, 2) and not lights[3]) or (ahead == (25, 2) and not lights[4])
    return (x, y) if closed or not 0 <= ahead[0] <= 27 else ahead


def test_random_walks_follow_the_rules():
    env, rng, encode = make(), random.Random(0), load_student_file(SOLUTION).encode
    routes, unlit = set(), []
    for seed in range(150):
        observation, info = env.reset(seed=seed)
        routes.add(info["view"][:3])
        for step in range(1, 151):
            view, k = info["view"], info["clock"]
            timed = (k % 15 >= 13, (k + 7) % 15 >= 13, k % 19 >= 16, (k + 7) % 15 < 12)
            assert view.lights[:4] == timed
            unlit.append(view.lights[4])
            bits = sum(on << bit for bit, on in enumerate(view.lights))
            assert observation == ((28 * view.y // 2 + view.x) * 5 + view.target) * 32 + bits
            assert observation == encode(view, university())

            action = rng.randrange(5)
            observation, reward, terminated, truncated, info = env.step(action)
            assert info["view"][:2] == by_the_book(view.x, view.y, view.lights, action)
            assert (info["clock"], reward) == ((k + 1) % 285, -0.1)
            assert terminated == (info["view"][:2] == PLACES[view.target])
            assert truncated == (step == 150 and not terminated)
            if terminated:
                break
    assert len(routes) == 20
    assert sum(unlit) / len(unlit) == pytest.approx(0.9, abs=0.01)


def test_sizes():
    assert (make().observation_space.n, make().action_space.n) == (8960, 5)
    assert make(full_state=True).observation_space.n == 159_600
    assert len(set(university().views())) == 4480


def test_the_full_state_tells_the_clock():
    env = make(full_state=True)
    _, info = env.reset(seed=1, options={"route": ("Cafe", "castle")})
    observation, *_, info = env.step(WAIT)
    assert observation == (((28 + 5) * 5 + 3) * 285 + info["clock"]) * 2 + info["view"].lights[4]


@pytest.mark.parametrize("full_state", [False, True])
def test_gymnasium_accepts_it(full_state, monkeypatch):
    monkeypatch.setenv("RLCOURSE_DISPLAY", "none")
    check_env(make(full_state=full_state).unwrapped, skip_render_check=full_state)


def test_text_shows_the_walker_the_target_and_each_light():
    env = make(render_mode="ansi")
    _, info = env.reset(seed=0, options={"route": ("cafe", "castle")})
    text, lights = env.render(), info["view"].lights
    assert [text.count(mark) for mark in "@*=x"] == [1, 1, sum(lights), 5 - sum(lights)]
    assert "library" in text


def test_another_reward_and_wrong_calls():
    env = make(reward=lambda old, new, action, gamma: old - new)
    env.reset(seed=0, options={"route": ("cafe", "store")})
    assert [env.step(action)[1] for action in (1, 0, 4)] == [1, -1, 0]
    with pytest.raises(ValueError, match="not an action"):
        env.step(-1)
    with pytest.raises(UsageError, match="two different places"):
        env.reset(options={"route": ("cafe", "cafe")})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("length = 6", "length 6", "is TOML.*line 1"),
        ("length = 6", "", "missing required field `length`"),
        ("length = 6", "lenght = 6", "unknown field `lenght`"),
        ("length = 6", "length = 5", r"place at \(5, 2\) is off the map"),
        ("x = 5, y = 2", "x = 5, y = 1", r"places\[1\].y"),
        ("x = 5, y = 2", "x = 0, y = 0", "two places are at"),
        ('"shop"', '"Home"', "two places are called"),
        ("x = 4, y = 1", "x = 1, y = 1", "two lights are at"),
        ("period = 4, green = 1", "period = 4", "either `period` and `green`, or `chance`"),
        ("period = 4, green = 1", "period = 4, green = 5", "longer than its `period`"),
        ("chance = 0.5", "chance = 50", "<= 1"),
        ("chance = 0.5", "chance = nan", r"lights\[2\].chance"),
        ("period = 4,", "period = 9973, green = 1 }, { x = 2, y = 1, period = 97,", "the limit"),
        ("y = 1", "y = 0", "no light is on the road"),
        ("green = 1", "green = 0", "shop cannot be reached from home: the way is never open"),
        ("x = 3, y = 2, chance = 0.5", "x = 5, y = 2, chance = 0", "the way is never open"),
        ("max_steps = 30", "max_steps = 5", "6 steps away, and max_steps is 5"),
    ],
)
def test_a_bad_map_is_explained(tmp_path, old, new, message):
    path = tmp_path / "bad.campus"
    path.write_text(LANE.replace(old, new))
    with pytest.raises(UsageError, match=f"bad.campus: .*{message}"):
        load_campus(str(path))


def test_a_map_saved_on_windows(tmp_path):
    (tmp_path / "a.campus").write_text(LANE)
    (tmp_path / "b.campus").write_text(f"\n{LANE}\n\n", "utf-8-sig", newline="\r\n")
    assert load_campus(str(tmp_path / "a")).plan == load_campus(str(tmp_path / "b")).plan
