"""What the report says of a partial run, and how its page reads on a phone."""

import pytest
from support.browser import browser, page  # noqa: F401
from support.courses import submit
from support.grading import grade, qlearning

from autograder.reports.html import render_page
from autograder.reports.text import render_text

COMMAND = "python grader.py"


def text_of(result):
    return render_text(result.for_student(), COMMAND).plain


def page_of(result):
    return render_page("result.html", result=result.for_student(), command=COMMAND)


def test_a_blocked_check_alone_shows_the_failure_that_blocks_it(sums, tmp_path):
    code = submit(sums, tmp_path / "code", mean="return 1 / 0")
    whole = grade(sums, code)
    blocked = next(check for check in whole.checks() if check.status == "blocked")
    alone = grade(sums, code, checks=(blocked.rule,))
    for shown in (text_of(alone), page_of(alone)):
        assert "ZeroDivisionError" in shown
        assert "Next: fix the error in sums.py, line " in shown
        assert "only the part that you asked for" in shown
    assert "(partial run)" in page_of(alone)
    assert alone.max_score == blocked.points
    assert (whole.partial, whole.obstacles, "partial" in page_of(whole)) == (False, [], False)


def test_a_pass_that_sets_a_mistake_aside_says_so(sums, tmp_path):
    with (sums.public / "test_public.py").open("a") as checks:
        checks.write(
            "\nfrom autograder.prerequisites import needs\n"
            "@needs(after=['mean_of_a_pair'])\n"
            "def test_spread_of_any_list(passed):\n    passed('mean_of_a_pair')\n"
        )
    right = grade(sums, submit(sums, tmp_path / "right"), hidden=False)
    assert "*" not in text_of(right)
    wrong = grade(sums, submit(sums, tmp_path / "wrong", mean="return 0"), hidden=False)
    assert "  passed*  spread of any list" in text_of(wrong)
    assert "these checks show: mean_of_a_pair.\nTotal: 4/10" in text_of(wrong)
    assert "Judged apart from mean_of_a_pair" in page_of(wrong)


def test_a_hidden_failure_explains_why_it_passes_at_home(sums, tmp_path):
    (sums.hidden / "test_long.py").write_text(
        "from autograder.expect import expect_close\n"
        "def test_mean_of_any_list(student):\n"
        "    expect_close(student.load('sums').mean([1] * 20), 1, 'mean')\n"
    )
    body = "return 0 if len(numbers) > 12 else sum(numbers) / len(numbers)"
    code = submit(sums, tmp_path / "code", mean=body)
    staffs = grade(sums, code)
    [failed] = [check for check in staffs.checks() if check.status == "failed"]
    assert failed.hidden
    assert f"At home only the public check runs: {COMMAND} -t {failed.rule}" in text_of(staffs)
    at_home = grade(sums, code, checks=(failed.rule,), hidden=False)
    assert "hidden check failed, it can still pass here" in text_of(at_home)


@pytest.mark.slow
def test_on_a_phone_the_first_failure_is_in_view_and_nothing_scrolls_sideways(page, tmp_path):  # noqa: F811
    result = grade(
        *qlearning(tmp_path, ("target = reward + self.discount * ", "target = reward + ")),
        hidden=False,
    )
    assert any(check.grids for check in result.checks())
    page.set_viewport_size({"width": 320, "height": 640})
    page.set_content(page_of(result))
    assert page.locator(".status.failed").first.bounding_box()["y"] < 400
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
