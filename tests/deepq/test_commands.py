"""Deep Q in pacman.py, in a class, in a classic folder and in an edition."""

import csv
import re
import shutil

import pytest
from support.classic_folders import autograder, points
from support.commands import ROOT, run
from support.courses import clone_course, edit
from support.grading import skip_unless_confined
from support.publishing import unzip

PYTORCH = "import torch\n\nclass DeepQNetwork(torch.nn.Module): ...\n"
PACMAN = ("pacman.py", "-p", "PacmanDeepQAgent", "-q", "--seed", "0")


def submission(folder, *edits):
    """The reference, beside copies of the classic project's files, which must shadow nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "solutions" / "model.py", folder)
    for change in edits:
        edit(folder / "model.py", *change)
    (folder / "nn.py").write_text("raise SystemExit('stale')")
    (folder / "deepQLearningAgents.py").write_text("class PacmanDeepQAgent: ...")
    return folder


@pytest.fixture
def tests(tmp_path):
    question = tmp_path / "test_cases" / "q7"
    question.mkdir(parents=True)
    (question / "CONFIG").write_text('class: "PartialCreditQuestion"\nmax_points: "4"')
    (question / "play.test").write_text('class: "DeepQLearningTest"\nlayout: "smallGrid"')
    (question / "play.solution").touch()
    return question.parent


@pytest.mark.slow
def test_the_reference_learns_to_win():
    done = run(*PACMAN, "-n", "100", "--code", "solutions")
    assert "Beginning 3000 episodes" in done.stdout
    assert int(re.search(r"Win Rate: +(\d+)/100", done.stdout)[1]) >= 80


@pytest.mark.parametrize(
    ("flags", "training", "shown"), [("-n 2", 3, 2), ("-x 1 -n 2 -l mediumGrid", 1, 1)]
)
def test_the_network_says_how_long_to_train_unless_x_does(tmp_path, flags, training, shown):
    done = run(*PACMAN, *flags.split(), "--code", submission(tmp_path, ("3000", "3")))
    assert f"Beginning {training} episodes" in done.stdout
    assert re.search(rf"Win Rate: +\d/{shown} ", done.stdout)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("import nn\n", PYTORCH), "written for PyTorch"),
        (("size = 64", "size = 0"), "batch_size must be from 1 to 10,000, not 0"),
        (("return nn.AddBias", "nn.AddBias"), "run must return a node of 1 x 5, not None"),
    ],
)
def test_a_network_that_cannot_train_is_explained(tmp_path, change, message):
    done = run(*PACMAN, "--code", submission(tmp_path, change))
    assert message in done.stderr
    assert done.returncode
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_pytorch_file_is_flagged_in_a_class_even_where_torch_is_installed(tmp_path):
    skip_unless_confined()
    (tmp_path / "site-packages" / "torch").mkdir(parents=True)
    (tmp_path / "site-packages" / "torch" / "__init__.py").write_text("class nn: Module = object")
    submission(tmp_path / "class" / "ana")
    (submission(tmp_path / "class" / "ben") / "model.py").write_text(PYTORCH)
    flags = ("batch", tmp_path / "class", "-A", "deepq", "--out", tmp_path / "out")
    course = clone_course(tmp_path / "course")
    course.hidden.joinpath("deepq", "hidden.toml").write_text("seed = 1")
    run("grader.py", *flags, cwd=course.root, PYTHONPATH=str(tmp_path / "site-packages"))
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        ana, ben = csv.DictReader(file)
    assert (ana["raw"], ben["raw"]) == ("20", "0")
    assert "written for PyTorch" in ben["attention"]


@pytest.mark.slow
def test_a_classic_folder_gives_the_extra_point_for_80_wins(tests, tmp_path):
    done = autograder(tests, submission(tmp_path / "code"))
    assert points(done.stdout) == {"q7": 5}
    assert "play.test (5 of 5 points)" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("wins", "earned", "verdict"), [(59, 0, "FAIL"), (60, 4, "PASS")])
def test_a_classic_folder_needs_60_wins(tests, tmp_path, wins, earned, verdict):
    # The pellet is one step away. This network steps there in its first games, and later stops.
    (tmp_path / "layouts").mkdir()
    (tmp_path / "layouts" / "smallGrid.lay").write_text("%%%%%%%%\n%G   P.%\n%%%%%%%%")
    code = tmp_path / "code"
    code.mkdir()
    (code / "model.py").write_text(f"""
import nn, deepQLearningAgents
class DeepQNetwork:
    batch_size = numTrainingGames = 1
    def __init__(self, *sizes): pass
    def run(self, states): return nn.Constant([[0] * 5])
deepQLearningAgents.PacmanDeepQAgent.getAction = (
    lambda self, state: "East" if self.episodesSoFar <= {wins} else "Stop"
)
""")
    done = autograder(tests, code)
    assert points(done.stdout) == {"q7": earned}
    assert f"*** {verdict}: " in done.stdout
    assert f"won {wins} of 100" in done.stdout


@pytest.mark.slow
def test_the_download_of_the_edition(tmp_path):
    done = run("grader.py", "release", "-A", "reinforcement:deep-q", "--out", tmp_path / "r.zip")
    assert done.returncode == 0, done.stderr
    [download] = unzip(tmp_path / "r.zip", tmp_path / "unzipped").iterdir()
    assert "DeepQNetwork.run (q7)" in (download / "student" / "model.py").read_text()
    submission(download / "student", ("3000", "3"))
    assert points(run("autograder.py", "-q", "q7", cwd=download).stdout) == {"q7": 4}
    assert "Win Rate" in run(*PACMAN, cwd=download).stdout
