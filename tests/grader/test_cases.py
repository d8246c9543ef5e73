"""The code of a hidden case runs that case again, and is given only where that is so."""

import random
import runpy

import pytest
from support.classes import lay_out
from support.commands import ROOT
from support.courses import submit
from support.grading import COURSE, check, grade

from autograder.authoring.variants import read_variants
from autograder.commands.grade import main
from autograder.judge import cases
from autograder.judge.seeds import with_seed
from autograder.model.assignment import Assignment
from autograder.support.errors import UsageError

SEED = cases.SEED_PREFIX + "5eed" * 8
PUBLIC = """
import pytest
from autograder.prerequisites import needs

def ask(student, number):
    assert student.load("sums").spread([number]) == 0, f"spread([{number}])"

@pytest.fixture
def size():
    return 1

def test_mean_of_a_pair(student, rng):
    ask(student, rng.random())
{}
"""
# It fails on any number but those that the public checks draw.
MEMORISED = "return 0 if numbers[0] in {} else 1"


def public_draw(rule):
    return random.Random(f"public/0/test_{rule}/data").random()


def course_with(sums, tmp_path, public, hidden=""):
    """Return the assignment with these checks, and code that passes only their public runs."""
    lay_out(sums.public, {"test_public.py": PUBLIC.replace("{}", public)})
    lay_out(sums.hidden, {"test_hidden.py": hidden})
    known = [public_draw(rule) for rule in sums.manifest.rules]
    return submit(sums, tmp_path / "code", spread=MEMORISED.format(known))


PLAIN = """
def test_mean_of_any_list(student, rng): ask(student, rng.random())
def test_spread_of_any_list(student, rng): ask(student, rng.random())
"""


def test_a_seed_of_an_earlier_release_draws_what_it_did_and_has_no_codes(sums, tmp_path):
    failed = check(grade(sums, course_with(sums, tmp_path, PLAIN)), "mean_of_a_pair_hidden")
    number = random.Random("fixed for the tests/0/test_mean_of_a_pair/data").random()
    assert f"spread([{number}])" in failed.staff_message
    assert not failed.case


def test_a_code_gives_its_own_case_and_no_other(sums, tmp_path, capsys):
    code = course_with(sums, tmp_path, PLAIN)
    result = grade(with_seed(sums, SEED), code)
    first, other = (check(result, f"mean_of_{x}_hidden") for x in ("a_pair", "any_list"))
    assert first.case[:16] != other.case[:16]
    assert first.case not in str(result.for_student())
    assert first.case in str(result.for_student(reveal=True))
    assert "5eed" not in str(result)

    def rerun(rule, case):
        return main(["-t", rule, "--case", case, "--code", str(code)], sums.course)

    assert rerun(first.rule, f" {first.case.upper()}") == 1
    report = capsys.readouterr().out
    assert first.staff_message.splitlines()[0] in report
    assert report.endswith("It changes no grade.\n")
    assert "Total" not in report
    with pytest.raises(UsageError, match="is not a case of mean_of_any_list"):
        rerun(other.rule, first.case)


def test_a_mistyped_code_or_another_version_of_the_check_is_refused(tmp_path):
    file = lay_out(tmp_path, {"checks.py": "one\ntwo\n"}) / "checks.py"
    key = cases.key_for(SEED, "rule", 0)
    code = cases.code_for(key, "rule", file)
    file.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    assert cases.key_in(code, "rule", file) == key
    for wrong in (code[1:], key, code[::-1], "f" * 16 + code[16:]):
        with pytest.raises(UsageError, match="Copy the whole command"):
            cases.key_in(wrong, "rule", file)
    file.write_text("one\nthree\n")
    with pytest.raises(UsageError, match="`update`"):
        cases.key_in(code, "rule", file)


@pytest.mark.parametrize("more", [[], ["-t", "a", "-q", "q1"], ["-t", "a", "--json", "x.json"]])
def test_a_case_is_one_check_and_writes_no_result(sums, more):
    with pytest.raises(UsageError, match="--case"):
        main(["--case", "0" * 16, *more], sums.course)


SIZE = "import pytest\n@pytest.fixture\ndef size(): return 2\n"
LAST = "def test_spread_of_any_list(student, rng): ask(student, rng.random())"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("public", "hidden"),
    [
        ("def test_mean_of_any_list(student, rng, size): ask(student, rng.random() * size)", SIZE),
        (
            "def test_mean_of_any_list(student, rng, request):\n"
            "    ask(student, rng.random() * request.getfixturevalue('size'))",
            SIZE,
        ),
        (
            "def test_mean_of_any_list(student, rng): ask(student, rng.random())",
            "def test_mean_of_any_list(student, rng):\n"
            "    secret = rng.random()  # a comment\n"
            "    assert student.load('sums').spread([secret]) == 0",
        ),
        (
            "@needs(after=['mean_of_a_pair'])\ndef test_mean_of_any_list(student, rng, passed):\n"
            "    ask(student, rng.random() if passed('mean_of_a_pair') else 7)",
            "",
        ),
    ],
    ids=["a fixture", "a fixture by name", "a replacement", "a hidden failure before it"],
)
def test_no_code_is_given_where_more_than_the_seed_is_hidden(sums, tmp_path, public, hidden):
    code = course_with(sums, tmp_path, f"{public}\n{LAST}", hidden)
    result = grade(with_seed(sums, SEED), code).for_student(reveal=True)
    failed = check(result, "mean_of_any_list_hidden")
    assert (failed.status, failed.case) == ("failed", "")
    assert check(result, "spread_of_any_list_hidden").case
    assert "secret" not in failed.message
    assert "comment" not in failed.message


@pytest.mark.slow
def test_a_real_case_comes_back_in_a_download_unless_it_needs_stored_values():
    """benchmarks/revealed_cases.py does this for the rules of every assignment."""
    outcomes = runpy.run_path(ROOT / "benchmarks" / "revealed_cases.py")["outcomes"]
    assignment = Assignment.load(COURSE, "control")
    by_rule = {each.check: each for each in reversed(read_variants(assignment).wrong)}
    counts = outcomes(assignment, [by_rule["td_step"], by_rule["sample_averages"]], jobs=1)
    assert counts == {"show the same case": 1, "are offered no rerun": 1}
