"""A decision never counts for another question than the one that it was made for."""

import json

import pytest
from support.classes import lay_out, read_grades
from support.courses import edit, make_course

from autograder.commands.batch import main
from autograder.support.errors import UsageError

ESSAY = """
[questions.{name}]
title = "{name}"
points = 5
answer_file = "sums.py"
rubric.neat = {{ points = 2, text = "Neat code" }}
"""
STYLE, COMMENTS = (ESSAY.format(name=name) for name in ("Style", "Comments"))
IN_ORDER, SWAPPED = "q1 = 5\nq2 = 5\n", "q2 = 5\nq1 = 5\n"
SCORE = "[[override]]\nstudent = 1\nscores = {{ {} = 3 }}\nreason = 'By hand'\n"
REFUSAL = r"decisions about {} in .*\.toml would count for the wrong question"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path).course


@pytest.fixture
def grade(tmp_path, course, out, code):
    """Write an edition, and grade Ana by it. Her mean is right, and her spread is wrong."""
    lay_out(tmp_path, {"in/ana/sums.py": code.six, "roster.csv": "name,id\nAna,1"})

    def run(questions, edition="ours"):
        lay_out(course.public / "sums", {f"editions/{edition}.toml": f"[questions]\n{questions}"})
        argv = [tmp_path / "in", "--out", out, "--roster", tmp_path / "roster.csv"]
        main([*map(str, argv), "--unconfined", "-A", f"sums:{edition}"], course)
        return read_grades(out)["1"]["total"]

    return run


@pytest.mark.parametrize(("edition", "is_recorded"), [("ours", True), ("b", True), ("b", False)])
def test_a_score_stops_the_run_until_it_is_made_again(grade, out, edition, is_recorded):
    lay_out(out, {"overrides.toml": SCORE.format("q2")})
    assert grade(IN_ORDER) == "8"
    if not is_recorded:  # as in release 0.2.0
        record = json.loads((out / ".batch/run.json").read_bytes())
        del record["questions"]
        (out / ".batch/run.json").write_text(json.dumps(record))
    with pytest.raises(UsageError, match=REFUSAL.format("q2")):
        grade(SWAPPED, edition)
    assert read_grades(out)["1"]["total"] == "8"
    lay_out(out, {"overrides.toml": ""})
    assert grade(SWAPPED, edition) == "5"
    lay_out(out, {"overrides.toml": SCORE.format("q1")})
    assert grade(SWAPPED, edition) == "8"


@pytest.mark.parametrize("later", [COMMENTS + STYLE, COMMENTS])
def test_so_does_a_mark(grade, reviewer, course, later):
    grade(IN_ORDER + STYLE + COMMENTS)
    reviewer(course=course).mark(1, "neat")
    with pytest.raises(UsageError, match=REFUSAL.format("q3")):
        grade(IN_ORDER + later)
    with pytest.raises(UsageError, match="run `batch` on it again"):
        reviewer(course=course)


def test_other_changes_stop_nothing(grade, reviewer, course, out):
    lay_out(out, {"overrides.toml": SCORE.format("q2")})
    grade(IN_ORDER)
    grade(IN_ORDER + STYLE, "b")
    reviewer(course=course).mark(1, "neat")
    edit(course.public / "sums" / "assignment.toml", 'title = "', 'title = "New: ')
    assert grade("q1 = 6\nq2 = 4\n" + STYLE.replace('"Style"', '"Good style"'), "b") == "11"
