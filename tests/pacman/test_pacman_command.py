"""The Pacman command, as students and course scripts use it."""

import inspect
import json
import shlex
import shutil
import sys

import pytest
from support.commands import ROOT, run

from autograder.model.course import Course
from rlcourse.classic.featureExtractors import SimpleExtractor
from rlcourse.cli import main

LEARN = "-p ApproximateQAgent -l mediumGrid -q --seed 1 -x 20 -n 23"
REFERENCE = (ROOT / "solutions" / "qlearningAgents.py").read_text(encoding="utf-8")


@pytest.fixture
def pacman(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder; return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def command(line, root=ROOT):
        try:
            status = main.run("pacman", shlex.split(line), Course(root))
        except SystemExit as end:
            status = end.code
        out, err = capsys.readouterr()
        return (1, out, err + status) if isinstance(status, str) else (status, out, err)

    return command


def write_agent(folder, body):
    header = "import util\nclass MyAgent:\n    def getAction(self, state):\n"
    (folder / "myAgents.py").write_text(f"{header}        {body}\n")


@pytest.mark.parametrize(
    ("edited", "running"),
    [(["control", "reinforcement"], "student/reinforcement"), (["control"], "solutions")],
)
def test_a_copy_without_the_agent_does_not_replace_the_stub(pacman, tmp_path, edited, running):
    root = tmp_path / "course"
    for folder in ("student", "solutions", "test_cases/public"):
        shutil.copytree(ROOT / folder, root / folder)
    for name in edited:
        shutil.copy(root / "solutions" / name / "qlearningAgents.py", root / "student" / name)
    status, out, err = pacman("-p PacmanQAgent -l smallGrid -q", root)
    assert status == 0, err
    assert out.startswith(f"Running {running}/qlearningAgents.py")


@pytest.mark.parametrize("quiet", ["-q", ""])
def test_the_classic_lines(pacman, tmp_path, quiet):
    (tmp_path / "bite.lay").write_text("%%%%\n%P.%\n%%%%\n")
    flags = "-p pacmanqagent -a EPSILON=0,alpha=1 -l bite -x 100 -n 102 -f"
    status, out, _ = pacman(f"{flags} {quiet}")
    lines = out.splitlines()
    assert status == 0
    assert lines[0].startswith("Running solutions/qlearningAgents.py")
    assert lines[1:4] == [
        "Beginning 100 episodes of Training",
        "Reinforcement Learning Status:",
        "\tCompleted 100 out of 100 training episodes",
    ]
    assert lines[4].startswith("\tAverage Rewards over all training: 50")
    assert lines[5].startswith("\tAverage Rewards for last 100 episodes: 50")
    assert lines[6:] == [
        "Training Done (turning off epsilon and alpha)",
        "Pacman emerges victorious! Score: 509",
        "Pacman emerges victorious! Score: 509",
        "Average Score: 509.0",
        "Scores:        509.0, 509.0",
        "Win Rate:      2/2 (1.00)",
        "Record:        Win, Win",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-l nowhere", "unknown layout 'nowhere'; choose from: "),
        ("-p Nobody", "choose from: ApproximateQAgent, GreedyAgent, KeyboardAgent"),
        ("-p GreedyAgent -g Casper", "choose from: DirectionalGhost, RandomGhost"),
        (f"{LEARN} -a extractor=Magic", "IdentityExtractor, LookaheadExtractor, SimpleExtractor"),
        (f"{LEARN} -a extractor=gone.py:Mine", "there is no extractor file gone.py"),
        (f"{LEARN} -a extractor=mine.py", "name the class too"),
        (f"{LEARN} -a speed=2", "choose from: alpha, epsilon, extractor, gamma, numTraining"),
        (f"{LEARN} -a epsilon=1.5", "epsilon must be a number from 0 to 1"),
        (f"{LEARN} -a alpha=nan", "alpha must be a number from 0 to 1"),
        (f"{LEARN} -a gamma=high", "gamma must be a number from 0 to 1"),
        (f"{LEARN} -a numTraining=-3", "numTraining must be a number of games"),
        ("-p GreedyAgent -a evalFn=luck", "luck"),
        ("-x 50 -n 10", "-x 50 is more than -n 10"),
        ("-n -1", "whole number"),
        ("--timeout 0", "expected a number"),
        ("-p GreedyAgent --code nowhere", "there is no folder nowhere"),
        ("--replay gone.json", "there is no recording gone.json"),
    ],
)
def test_bad_input_gets_one_line(pacman, line, message):
    status, _, err = pacman(line)
    assert status == 2
    assert message in err
    assert err.count("\n") == 1


def test_a_seed_repeats_a_run_whatever_the_hash_seed(tmp_path):
    # This agent's choices depend on the order of a set of states, and on numpy's generator.
    write_agent(
        tmp_path,
        "moves = {state.generatePacmanSuccessor(a): a for a in state.getLegalActions()}\n"
        "        return moves[list(set(moves))[numpy.random.randint(len(moves))]]\n"
        "import numpy",
    )
    flags = ["-p", "MyAgent", "--code", tmp_path, "-g", "DirectionalGhost", "-n", 5, "-q", "--seed"]
    first, again, other = (
        run("pacman.py", *flags, seed, PYTHONHASHSEED=hash_seed).stdout
        for seed, hash_seed in [(1, "1"), (1, "2"), (2, "1")]
    )
    assert "Win Rate" in first
    assert first == again != other


def test_training_imports_no_heavy_library():
    done = run("pacman.py", *LEARN.split(), PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "random" in imported
    assert not imported & {"numpy", "matplotlib", "pytest", "rich", "msgspec"}


def test_an_extractor_in_a_file_of_ones_own(pacman, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from featureExtractors import *\n"
        "class Mine(SimpleExtractor):\n"
        "    def __init__(self): print('mine is in use')\n"
    )
    _, plain, _ = pacman(f"{LEARN} -a extractor=SimpleExtractor")
    _, mine, _ = pacman(f"{LEARN} -a extractor=mine.py:mine")
    assert mine.replace("mine is in use\n", "") == plain != mine
    assert "choose from: Mine\n" in pacman(f"{LEARN} -a extractor=mine.py:Yours")[2]


def test_a_copy_of_simple_extractor_works_as_it_is(pacman, tmp_path):
    copy = inspect.getsource(SimpleExtractor).replace("SimpleExtractor", "Mine")
    (tmp_path / "mine.py").write_text(f"from featureExtractors import *\n{copy}")
    original = pacman(f"{LEARN} -a extractor=SimpleExtractor")
    assert pacman(f"{LEARN} -a extractor=mine.py:Mine") == original


def test_the_new_extractor_reaches_a_file_that_never_imported_it(pacman, tmp_path):
    narrow = REFERENCE.replace("featureExtractors import *", "featureExtractors import util")
    (tmp_path / "qlearningAgents.py").write_text(narrow, encoding="utf-8")
    assert "3/3" in pacman(f"{LEARN} --code . -a extractor=LookaheadExtractor")[1]
    (tmp_path / "featureExtractors.py").write_text("class Mine: ...")
    assert "move Mine to the agent's file" in pacman(f"{LEARN} --code . -a extractor=Mine")[2]


def test_a_class_that_is_commented_out(pacman, tmp_path):
    (tmp_path / "myAgents.py").write_text('"""\nclass MyAgent:\n    pass\n"""\n')
    status, _, err = pacman("-p MyAgent")
    assert status == 2
    assert "myAgents.py has no MyAgent" in err


def test_stale_and_broken_neighbours_do_no_harm(pacman, tmp_path):
    (tmp_path / "qlearningAgents.py").write_text(REFERENCE, encoding="utf-8")
    for name in ("util", "learningAgents", "keyboardAgents", "otherAgents"):
        (tmp_path / f"{name}.py").write_text("class OtherAgent:\n    print 'old'\n")
    assert pacman(f"{LEARN} --code .")[0] == 0
    status, _, err = pacman("-p OtherAgent")
    assert status == 1
    assert "otherAgents.py, line 2" in err
    assert "Python 2" in err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "myAgents.py, line 4, in getAction\n    return 1 / 0\nZeroDivisionError"),
        ("return None", "Pacman chose None, but the legal moves are"),
        ("util.raiseNotDefined()", "getAction, at line 4 of myAgents.py"),
    ],
)
def test_an_agents_mistake_is_shown_as_what_it_is(pacman, tmp_path, body, message):
    write_agent(tmp_path, body)
    status, _, err = pacman("-p MyAgent -q")
    assert status == 1
    assert err.count(message) == 1
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return 'Up'", "chose 'Up'"),
        ("util.time.sleep(1)", "more than 0.05 seconds"),
    ],
)
def test_with_c_a_crash_loses_only_that_game(pacman, tmp_path, body, message):
    write_agent(tmp_path, body)
    status, out, err = pacman("-p MyAgent -q -n 2 -c --timeout 0.05")
    assert status == 1
    assert "Record:        Loss, Loss" in out
    assert err.count(message) == 1


def test_c_changes_nothing_for_a_sound_agent(pacman):
    assert pacman(f"{LEARN} -c") == pacman(LEARN)


@pytest.mark.parametrize(("flags", "score"), [("", -10_000), ("-m -1", -10_000), ("-m 7", -7)])
def test_no_game_runs_for_ever(pacman, tmp_path, flags, score):
    write_agent(tmp_path, "return 'Stop'")
    assert f"Pacman ran out of moves! Score: {score}\n" in pacman(f"-p MyAgent -k 0 -q {flags}")[1]


def test_a_recording_replays_the_game_and_replaces_no_file(pacman, tmp_path):
    (tmp_path / "recorded-game-1.json").write_text("precious")
    _, played, _ = pacman("-p GreedyAgent -l huntGrid -k 1 -t -r --seed 3")
    status, replayed, _ = pacman("--replay recorded-game-2.json -t")
    assert status == 0
    assert replayed.count("Score:") > 3
    assert played.startswith(replayed)
    assert (tmp_path / "recorded-game-1.json").read_text() == "precious"


@pytest.mark.parametrize(
    ("body", "ending"),
    [("1 / 0", "Pacman crashed!"), ("return 'Stop'", "Pacman ran out of moves!")],
)
def test_a_replay_ends_as_the_game_did(pacman, tmp_path, body, ending):
    write_agent(tmp_path, body)
    played = pacman("-p MyAgent -k 0 -m 3 -q -c -r")[1]
    replayed = pacman("--replay recorded-game-1.json -q")[1]
    assert replayed.startswith(ending)
    assert played.startswith(replayed)


RECORDING = {"format": 1, "layout": ["%%%%", "%P.%", "%%%%"], "ghosts": 0, "moves": ["East"]}


def test_format_1_keeps_opening(pacman, tmp_path):
    (tmp_path / "game.json").write_text(json.dumps(RECORDING), encoding="utf-8-sig")
    assert pacman("--replay game.json -q")[1] == "Pacman emerges victorious! Score: 509\n"
    (tmp_path / "game.json").write_text(json.dumps(RECORDING | {"moves": []}))
    assert pacman("--replay game.json -q")[1] == "The recording ends here. Score: 0\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("(dp0\nS'layout'", "malformed"),
        (json.dumps({"format": 2}), "format 2"),
        (json.dumps(RECORDING | {"moves": ["West"]}), "chose 'West'"),
        (json.dumps(RECORDING | {"ghosts": -1}), "ghosts"),
        (json.dumps(RECORDING | {"layout": ["%"]}), "no Pacman"),
    ],
)
def test_a_bad_recording_is_refused(pacman, tmp_path, content, cause):
    (tmp_path / "game.json").write_text(content)
    status, out, err = pacman("--replay game.json")
    assert (status, out) == (2, "")
    assert cause in err


def test_an_extractor_that_is_a_dataclass_can_extend_ours(pacman, tmp_path):
    mine = "@dataclass\nclass Mine(SimpleExtractor):\n    unused: int = 0"
    imports = "from dataclasses import dataclass\nfrom featureExtractors import *"
    (tmp_path / "mine.py").write_text(f"{imports}\n{mine}")
    original = pacman(f"{LEARN} -a extractor=SimpleExtractor")
    assert pacman(f"{LEARN} -a extractor=mine.py:Mine") == original
