"""What the Q-learning download holds."""

import re
import shutil

import pytest
from support import commands
from support.courses import edit
from support.grading import COURSE
from support.publishing import contents

from autograder.authoring.new import start_assignment
from autograder.model.assignment import Assignment
from autograder.staff.intake.choice import read_folder
from autograder.staff.publishing.release import Release
from autograder.staff.publishing.welcome import write_up_templates
from autograder.submission.fingerprints import is_blank
from autograder.support.bundle import write_folder
from rlcourse.cli.main import run


def test_it_holds_no_staff_code_and_no_other_lab(qlearning_files):
    unwanted = r"autograder/(staff|authoring|intake|browser)/|rlcourse/(labs|envs)/|.*\.zip"
    assert [name for name in qlearning_files if re.match(unwanted, name)] == []


def test_the_readme_is_the_handout_and_its_links_lead_somewhere(qlearning_files):
    readme = qlearning_files["README.md"].decode()
    assert readme.startswith("# Q-learning\n\n> You need Python 3.10")
    assert "## Question 4" in readme
    assert set(re.findall(r"\]\((?!http)([^)#]+)", readme)) <= qlearning_files.keys()


def test_it_has_each_file_that_a_stub_names():
    files = Release(Assignment.load(COURSE, "campus")).files
    named = re.findall(r"\b\w+/[\w/]+\.(?:md|py)\b", files["student/campusLab.py"].decode())
    assert "test_cases/public/campus/handout.md" in named
    assert set(named) <= files.keys()


def test_one_download_holds_several_assignments(sums):
    start_assignment(sums.course, "other")
    files = Release(sums, Assignment.load(sums.course, "other")).files
    assert {"student/sums.py", "student/other.py"} <= files.keys()
    assert files["test_cases/public/default.txt"] == b"sums\n"
    assert b"`python grader.py -A other`" in files["README.md"]


@pytest.mark.slow
def test_no_assignment_in_it_may_need_the_answer_to_another():
    release = Release(*(Assignment.load(COURSE, name) for name in ("bellman", "maze")))
    assert release.leaks() == [
        "rlcourse/solvers/floor_mdp.py answers maze, and another of these assignments needs it"
    ]


def test_a_demo_finds_its_agent_where_two_assignments_have_the_file(tmp_path):
    for name in ("control", "reinforcement"):
        shutil.copytree(COURSE.solutions / name, tmp_path / name)
    done = commands.run(
        "pacman.py", "-p", "PacmanQAgent", "-l", "smallGrid", "-q", "--code", tmp_path
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_a_template_asks_each_question_of_the_handout(qlearning_files):
    template = qlearning_files["student/qlearningAgents.txt"]
    assert is_blank(template)
    assert b"> Give the reason for your answer." in template
    for assignment in Assignment.load_all(COURSE):
        for name, text in write_up_templates(assignment).items():
            assert text.count("\n\n\n\n") > 1, f"the handout has no *For `{name}`:*"


def test_a_template_never_passes_for_a_write_up_or_hides_one(sums, tmp_path, capsys):
    edit(sums.public / "assignment.toml", "partner_file", 'attachments = ["a.txt"]\npartner_file')
    sums = Assignment.load(sums.course)
    template = write_up_templates(sums)["a.txt"].encode("utf-16")
    write_folder(sums.student, {"a.txt": template})
    pack = ["--out", str(tmp_path / "out.zip")]
    run("pack", pack, sums.course)
    assert "a.txt, which is still the template" in capsys.readouterr().out
    assert "still the template" in read_folder(sums.student, sums).missing["a.txt"]

    write_folder(sums.course.root, {"a.txt": b"It works."})
    run("pack", pack, sums.course)
    assert contents(tmp_path / "out.zip")["a.txt"] == b"It works."
    write_folder(sums.student, {"a (1).txt": b"It works."})
    assert read_folder(sums.student, sums).texts["a.txt"] == b"It works."
