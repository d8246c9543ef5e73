"""A term in which one download would hand out another assignment's answer is refused."""

import pytest
from support.classes import lay_out
from support.commands import ROOT
from support.courses import edit, make_course, solution_text

from autograder.authoring.new import start_assignment
from autograder.commands.term import main
from autograder.model.course import Course
from autograder.staff.term import leaks
from autograder.support.errors import UsageError

pytestmark = pytest.mark.slow


def check(course, folder, *names, last=""):
    text = "".join(
        f'[[assignments]]\nname = "{n}"\nfolder = "{at}"\n' for at, n in enumerate(names)
    )
    lay_out(folder, {"term.toml": text + last})
    return main([str(folder / "term.toml"), "--out", str(folder / "out")], course)


def test_a_module_that_one_assignment_needs_and_another_withholds(tmp_path):
    course = Course(ROOT)
    with pytest.raises(UsageError, match=r"bellman would hand out an answer to maze: .*floor_mdp"):
        check(course, tmp_path, "maze", "bellman")
    assert not (tmp_path / "out").exists()
    assert check(course, tmp_path, "maze", "bellman", last='reveals = ["maze"]') == 0
    with pytest.raises(UsageError, match="may name only earlier"):
        check(course, tmp_path, "maze", "bellman", last='reveals = ["bellman"]')


@pytest.mark.parametrize(
    ("helper", "evidence"),
    [(None, "holds text of solutions/sums.py"), ("from statistics import fmean\n", "passes")],
    ids=["the same text", "other words"],
)
def test_a_shipped_file_that_solves_a_later_assignment(tmp_path, helper, evidence):
    sums = make_course(tmp_path)
    start_assignment(sums.course, "first")
    edit(sums.course.public / "first" / "assignment.toml", "files =", 'ship = ["x.py"]\nfiles =')
    text = f"{helper}def mean(xs):\n    return fmean(xs)\n" if helper else solution_text(sums)
    lay_out(sums.course.root, {"x.py": text})
    with pytest.raises(UsageError, match=f"an answer to sums: x.py.* {evidence}.* put sums first"):
        check(sums.course, tmp_path, "first", "sums")


def test_a_search_is_repeated_only_after_a_change(tmp_path, monkeypatch):
    sums = make_course(tmp_path)
    first = sums.course.public / "first"
    start_assignment(sums.course, "first")
    sought, search = [], leaks._answers_in

    def noted(files, other):
        sought.append(other.name)
        return search(files, other)

    monkeypatch.setattr(leaks, "_answers_in", noted)
    for _ in range(2):
        assert check(sums.course, tmp_path, "first", "sums") == 0
        assert sought == ["sums", "first"]
    with (first / "handout.md").open("a", encoding="utf-8") as handout:
        handout.write(solution_text(sums))
    for _ in range(2):
        with pytest.raises(UsageError, match="an answer to sums"):
            check(sums.course, tmp_path, "first", "sums")
