"""A result gives a failure's place, exception, cause and blocker as data, beside its message."""

import json
import sys

import msgspec
import pytest
from support.commands import run
from support.courses import MEAN, edit, submit
from support.grading import check, grade

from autograder.model.results import CheckResult, Place

BACKENDS = ["spawned", "in-process", *["forked"] * (sys.platform == "linux")]
BODY = Place("sums.py", 7)  # the first line of mean()


def first_check(sums, tmp_path, backend=BACKENDS[-1], **edits):
    code = submit(sums, tmp_path / "code", **edits)
    return check(grade(sums, code, backend=backend, checks=("mean_of_a_pair",)), "mean_of_a_pair")


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_exception_gives_its_innermost_line_and_its_own_words(sums, tmp_path, backend):
    code = submit(sums, tmp_path / "code", mean="from tools import parts\nreturn parts.total()")
    (code / "tools").mkdir()
    (code / "tools" / "parts.py").write_text("def total():\n    return {}['x']\n")
    result = grade(sums, code, backend=backend)
    first = check(result, "mean_of_a_pair")
    assert (first.place, first.error) == (Place("parts.py", 2), "KeyError: 'x'")
    assert {c.blocked_by for c in result.checks() if c.status == "blocked"} == {"mean_of_a_pair"}
    assert not first.blocked_by


@pytest.mark.parametrize(
    ("edits", "place", "error"),
    [
        ({"top": "x = = 1"}, Place("sums.py", 1), "SyntaxError: invalid syntax"),
        ({"mean": "return eval('x = = 1')"}, BODY, "SyntaxError: invalid syntax"),
        ({"mean": "raise SystemExit"}, BODY, "SystemExit"),  # advice follows in the message
        ({"mean": "raise OSError('\\x1b[2J\\nother.py, line 3')"}, BODY, "OSError: ?[2J"),
        ({"mean": "return 'sums.py, line 3'"}, None, ""),
    ],
)
def test_the_fields_do_not_come_from_the_message(sums, tmp_path, edits, place, error):
    first = first_check(sums, tmp_path, **edits)
    assert (first.place, first.error) == (place, error)


@pytest.mark.parametrize("backend", [name for name in BACKENDS if name != "in-process"])
def test_a_timeout_has_a_place_and_no_error(sums, tmp_path, backend):
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 0.4"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    first = first_check(sums, tmp_path, backend, mean="while True: pass")
    assert (first.status, first.place, first.error) == ("timeout", BODY, "")


@pytest.mark.parametrize("place", [["sums.py", -1], ["sums.py", 10**30], [7, "sums.py"]])
def test_a_malformed_place_or_id_from_the_worker_is_dropped(sums, tmp_path, place):
    report = ["error", "Odd", "story", "x" * 5000, ["Not An Id", "Some cause."], place]
    top = f"from autograder.worker.server import Server; Server._report = lambda *_: {report}"
    first = first_check(sums, tmp_path, top=top, mean="return 1 / 0")
    assert (first.place, first.cause, first.cause_id) == (None, "Some cause.", "")
    assert 0 < len(first.error) < 300


def test_only_staff_see_where_a_hidden_check_failed(sums, tmp_path):
    hidden = "def test_mean_of_a_pair(student):\n    student.load('sums').mean([1, 2, 3, 4])\n"
    (sums.hidden / "test_hidden.py").write_text(hidden)
    code = submit(sums, tmp_path / "code", mean=f"assert len(numbers) != 4, 'secret'\n{MEAN}")

    def hidden_check(*flags):
        out = tmp_path / "result.json"
        run("grader.py", "--code", code, "--json", out, *flags, cwd=sums.course.root)
        checks = json.loads(out.read_text())["questions"][0]["checks"]
        found = next(c for c in checks if c["name"] == "mean_of_a_pair_hidden")
        return found["status"], found["place"], found["error"]

    place = {"file": "sums.py", "line": 7}
    assert hidden_check("--reveal") == ("error", place, "AssertionError: secret")
    assert hidden_check() == ("error", None, "")


def test_a_stored_check_without_these_fields_is_read():
    stored = {
        "name": "a",
        "rule": "a",
        "title": "A",
        "status": "error",
        "hidden": False,
        "points": 1,
    }
    read = msgspec.convert(stored, CheckResult)
    assert (read.cause_id, read.blocked_by, read.place, read.error) == ("", "", None, "")
