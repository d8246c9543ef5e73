"""A new folder takes its assignment and its edition from the term file."""

import pytest
from support.classes import lay_out
from support.grading import COURSE

from autograder.staff.batch.defaults import name_in_term
from autograder.support.errors import UsageError

TERM = """
[[assignments]]
name = "maze"
folder = "first"

[[assignments]]
name = "reinforcement:short"
folder = "second"
"""


@pytest.fixture
def name_for(tmp_path):
    lay_out(tmp_path, {"term.toml": TERM})
    return lambda name, out: name_in_term(COURSE, name, tmp_path / out, tmp_path / "term.toml")


@pytest.mark.parametrize(
    ("name", "out"),
    [(None, "second"), ("reinforcement", "second"), ("Reinforcement", "a copy")],
)
def test_the_term_files_edition_is_graded(name_for, name, out, capsys):
    assert name_for(name, out) == "reinforcement:short"
    assert "from the term file" in capsys.readouterr().out


def test_another_edition_is_refused(name_for):
    with pytest.raises(UsageError, match="lists reinforcement:short, not reinforcement:full"):
        name_for("reinforcement:full", "second")
