"""Which hidden seed a class is graded with."""

import json
import shutil

import pytest
from support.classes import lay_out, read_grades
from support.cluster import local_cluster
from support.commands import ROOT
from support.courses import make_course, solution_text
from support.grading import skip_unless_confined
from support.publishing import contents, unzip

from autograder.authoring.generate import record_values
from autograder.commands import batch, gradescope
from autograder.judge.job import Job
from autograder.judge.seeds import FOLDER_SEED, course_seed, is_published
from autograder.judge.separate import grade_separately
from autograder.model.assignment import Assignment, read_seed
from autograder.model.course import Course
from autograder.model.results import write_json
from autograder.staff import class_seed
from autograder.staff.folder.record import Record
from autograder.staff.publishing.release import Release
from autograder.support.errors import UsageError
from rlcourse.cli.main import run

PUBLISHED = read_seed(ROOT / "test_cases/hidden/qlearning/hidden.toml")
# Its failure shows the hidden data, and it cannot pass without the right stored value.
HIDDEN_CHECK = """
def test_mean_of_any_list(student, rng, stored):
    numbers = [rng.random() for _ in range(9)]
    actual = student.load("sums").mean(numbers)
    assert actual == stored("mean", actual), numbers
"""
WRONG_WHEN_LONG = "return sum(numbers) / len(numbers) + (numbers[0] < 1 and len(numbers) == 9)"


def set_seed(assignment, seed):
    assignment.seed_file.write_text(f'seed = "{seed}"\n')


@pytest.fixture
def fresh(tmp_path):
    """An assignment with a published seed."""
    assignment = make_course(tmp_path)
    set_seed(assignment, PUBLISHED)
    return assignment


@pytest.fixture
def with_values(fresh):
    (fresh.hidden / "test_hidden.py").write_text(HIDDEN_CHECK)
    record_values(fresh)
    return fresh


@pytest.fixture
def untried(fresh):
    """With no solution to try a seed on, the choice of one takes no time."""
    shutil.rmtree(fresh.course.solutions)
    return fresh


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def grade_class(assignment, tmp_path, *flags, course=None):
    """Grade two students. Return their totals, and the hidden data that one of them failed on."""
    right, wrong = solution_text(assignment), solution_text(assignment, mean=WRONG_WHEN_LONG)
    given = lay_out(tmp_path / "in", {"ana/sums.py": right, "ben/sums.py": wrong})
    argv = [given, "--out", tmp_path / "out", *flags]
    argv += [] if "--scheduler" in flags else ["--unconfined"]
    assert batch.main(list(map(str, argv)), course or assignment.course) == 0
    totals = [row["total"] for row in read_grades(tmp_path / "out").values()]
    return totals, hidden_stories(*tmp_path.glob("out/.batch/results/*.json"))


def hidden_stories(*results):
    first_questions = [json.loads(path.read_bytes())["questions"][0] for path in results]
    stories = [check["staff_message"] for each in first_questions for check in each["checks"]]
    return {story.splitlines()[0] for story in stories if story}


def seed_for(assignment, folder, record=None):
    said = []
    seeded = class_seed.for_folder(assignment, folder, record or Record(), said.append)
    return seeded.hidden_seed(), " ".join(said)


def test_every_seed_in_this_repository_is_known_to_be_published():
    files = [*ROOT.glob("test_cases/hidden/*/hidden.toml"), *ROOT.glob("examples/**/hidden.toml")]
    assert len(files) > 10
    assert [path for path in files if not is_published(read_seed(path))] == []


@pytest.mark.slow
def test_a_new_class_gets_a_private_seed_and_its_folder_keeps_it(with_values, tmp_path, capsys):
    course, out = with_values.course, tmp_path / "out"
    other_clone = Course(shutil.copytree(course.root, tmp_path / "clone"))
    tracked = files_in(with_values.hidden)
    first = grade_class(with_values, tmp_path)
    assert first[0] == ["10", "6"]
    assert str(with_values.private_seed_file) in capsys.readouterr().out
    seed = read_seed(with_values.private_seed_file)
    assert seed != PUBLISHED
    assert files_in(with_values.hidden) == tracked
    assert (with_values.private_seed_file.parent / ".gitignore").read_text() == "*\n"
    assert [p for p, text in files_in(out).items() if seed.encode() in text] == [out / FOLDER_SEED]

    reveal = ["--code", str(tmp_path / "in" / "ben"), "--reveal", "--json", str(tmp_path / "r")]
    run("grade", reveal, course)
    assert hidden_stories(tmp_path / "r") == first[1]

    # A colleague's course has a seed of its own, with its stored values.
    theirs = Assignment.load(other_clone)
    set_seed(theirs, "chosen by a colleague")
    record_values(theirs)
    assert grade_class(with_values, tmp_path, course=other_clone) == first
    assert "0 graded in this run" in capsys.readouterr().out
    run("grade", [*reveal, "--code", str(out / "submissions" / "ben")], other_clone)
    assert hidden_stories(tmp_path / "r") == first[1]
    totals, data = grade_class(with_values, tmp_path, "--forget", "seed", course=other_clone)
    assert (totals, len(data)) == (first[0], 2)
    assert read_seed(out / FOLDER_SEED) == "chosen by a colleague"


@pytest.mark.slow
def test_a_cluster_needs_no_copy_of_the_seed(with_values, tmp_path):
    skip_unless_confined()
    with_values.private_seed_file.parent.touch()  # so the course cannot save one
    with local_cluster(tmp_path / "dask", workers=1) as cluster:
        totals, data = grade_class(with_values, tmp_path, "--scheduler", cluster.scheduler_address)
    assert totals == ["10", "6"]
    write_json(tmp_path / "r", grade_separately(Job(with_values, tmp_path / "in" / "ben")))
    assert len(data | hidden_stories(tmp_path / "r")) == 2  # the published seed gives other data


@pytest.mark.slow
def test_gradescope_gets_the_private_seed_and_its_values(with_values, tmp_path):
    assert gradescope.main(["--out", str(tmp_path / "a.zip")], with_values.course) == 0
    seed = read_seed(with_values.private_seed_file)
    files = contents(tmp_path / "a.zip")
    assert {name for name in files if seed.encode() in files[name]} == {
        "course/test_cases/hidden/sums/hidden.toml",
        "course/test_cases/hidden/sums/expected.json",
    }
    there = Assignment.load(Course(unzip(tmp_path / "a.zip", tmp_path / "source") / "course"))
    assert grade_separately(Job(there, with_values.solutions)).score == 10

    (with_values.public / "notes.txt").write_text(seed)
    assert "holds the hidden seed" in Release(with_values).leaks()[0]


@pytest.mark.slow
def test_a_seed_on_which_the_solution_fails_is_not_kept(fresh, monkeypatch):
    unlucky = "def test_mean_of_any_list(student, rng): assert rng.random() < 0.5"
    (fresh.hidden / "test_hidden.py").write_text(unlucky)
    bad, good = "b", "a"
    seeds = iter([bad] * class_seed.TRIES + [bad, good])
    monkeypatch.setattr(class_seed, "new_seed", lambda: next(seeds))
    with pytest.raises(UsageError, match="such as mean_of_any_list_hidden"):
        class_seed.for_new_class(fresh, print)
    assert course_seed(fresh) == PUBLISHED
    assert class_seed.for_new_class(fresh, print).hidden_seed() == course_seed(fresh) == good


def test_the_private_seed_serves_every_new_folder_until_the_course_chooses_one(untried, tmp_path):
    seed, _ = seed_for(untried, tmp_path / "a")
    assert not is_published(seed)
    assert seed_for(untried, tmp_path / "b") == (seed, "")
    set_seed(untried, "our own")
    assert seed_for(untried, tmp_path / "c") == ("our own", "")


def test_a_course_that_cannot_be_written_to_still_gets_no_published_seed(untried, tmp_path):
    untried.private_seed_file.parent.touch()  # unlike a mode, this stops root too
    seed, said = seed_for(untried, tmp_path / "out")
    assert (is_published(seed), "kept only in --out" in said) == (False, True)


@pytest.mark.parametrize("graded", ["class/graded", "0.2.0/reviewed/graded"])
def test_a_folder_of_an_earlier_release_keeps_the_published_seed(untried, tmp_path, graded):
    folder, record = ROOT / "tests" / "released" / graded, Record(assignment="sums")
    private, _ = seed_for(untried, tmp_path / "new")
    seed, said = seed_for(untried, folder, record)
    assert (seed, "which is published" in said) == (PUBLISHED, True)
    # One that never met a hidden check has no seed to keep.
    assert seed_for(untried, tmp_path / "provisional", record) == (private, "")


def test_stored_values_that_cannot_follow_are_refused(untried, tmp_path):
    values = {"format": 1, "seed": PUBLISHED, "values": {"test_mean_of_any_list: mean": 1}}
    (untried.hidden / "expected.json").write_text(json.dumps(values))
    with pytest.raises(UsageError, match="cannot be made for its hidden seed, because there is no"):
        seed_for(untried, tmp_path / "out")
    assert not untried.private_seed_file.exists()
