"""A term on Canvas, from `fetch` to the import, with no export, deadline or day typed."""

from datetime import datetime, timedelta

import pytest
from support.canvas_site import TOKEN, Site, large_class, serving
from support.classes import lay_out, read_grades
from support.courses import solution_text
from support.systems import Canvas

from autograder.commands import batch, fetch, term
from autograder.support.errors import UsageError

pytest.importorskip("canvasapi")

DUE = {"sums": datetime(2026, 9, 22, 6, 59, 59), "more": datetime(2026, 10, 6, 6, 59, 59)}
TITLES = {"sums": "Week 3", "more": "Week 5"}
TERM = """
slip_days = 3
penalty.percent_per_day = 10

[[assignments]]
name = "sums"
folder = "sums"

[[assignments]]
name = "more"
folder = "more"
"""


class FetchedTerm:
    def __init__(self, sums, site, folder):
        self.course, self.site, self.folder = (
            sums.course,
            site,
            lay_out(folder, {"term.toml": TERM}),
        )
        self.tasks = {name: site.add(TITLES[name], due) for name, due in DUE.items()}
        wrong = solution_text(sums, spread="return numbers[-1] - numbers[0]")
        self._code = {10: solution_text(sums), 6: wrong}

    def hand_in(self, name, student, days_late, score=10):
        time = DUE[name] + timedelta(days=days_late, hours=-5)
        self.site.hand_in(self.tasks[name], student.login, time, {f"{name}.py": self._code[score]})

    def grade(self, name):
        download = self.folder / f"{name}-in"
        self._run(fetch, self.site.address(self.tasks[name]), "--out", download)
        options = "--out", self.folder / name, "--policy", self.folder / "term.toml"
        self._run(batch, download, *options, "--unconfined")

    def run_term(self):
        self._run(term, self.folder / "term.toml", "--out", self.folder / "term")

    def imported(self):
        """Return what Canvas has after it has taken the term's files."""
        lms = Canvas(self.site.students, dict.fromkeys(TITLES.values(), 10))
        for path in (self.folder / "term").glob("gradebook-import*.csv"):
            lms.take(path.read_bytes())
        return lms.grades

    def _run(self, command, *argv):
        assert command.main(list(map(str, argv)), self.course) == 0


@pytest.fixture
def canvas(two_assignments, semester, tmp_path, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    with serving(Site(large_class(2))) as site:
        yield FetchedTerm(two_assignments[0], site, tmp_path)


@pytest.mark.slow
def test_a_class_of_400_with_slip_days_reaches_its_import_with_nothing_typed(canvas):
    students = canvas.site.students = large_class(400)
    first, second = canvas.tasks.values()
    second.groups = {each.login: f"Pair {n // 2}" for n, each in enumerate(students[-20:])}
    expected = {}
    for n, student in enumerate(students):
        score, slip_days = (6 if n % 7 == 0 else 10), 3
        days = {"sums": n % 5, "more": n % 3}
        if student.login in second.groups:  # they share one upload, and so one grade
            score, days = 10, {"sums": 2, "more": 2}
        for name, task in canvas.tasks.items():
            canvas.hand_in(name, student, days[name], score)
            if n % 11 == 0 and task is first and n < 380:
                task.own_due[student.login] = DUE[name] + timedelta(days=2)
                days[name] = max(days[name] - 2, 0)
            if n % 50 == 3 and task is first:
                task.set_by_hand[student.login] = {"excused": True}
                continue
            spent = min(days[name], slip_days)
            slip_days -= spent
            expected[student.login, task.title] = round(score * (1 - (days[name] - spent) / 10), 2)

    canvas.grade("sums"), canvas.grade("more"), canvas.run_term()
    assert canvas.imported() == expected
    assert len(expected) == 792 and len(set(expected.values())) == 6
    for name in DUE:
        assert not any(row["flags"] for row in read_grades(canvas.folder / name).values())


@pytest.mark.slow
def test_the_term_follows_each_new_fetch(canvas, capsys):
    (ana, ben), first = canvas.site.students, canvas.tasks["sums"]
    canvas.hand_in("sums", ana, 3), canvas.hand_in("sums", ben, 0), canvas.hand_in("more", ana, 1)
    canvas.grade("sums"), canvas.grade("more"), canvas.run_term()
    assert canvas.imported()[ana.login, "Week 5"] == 9

    first.own_due[ana.login] = first.due + timedelta(days=1)  # it gives a slip day back
    canvas.grade("sums")
    assert canvas.imported()[ana.login, "Week 5"] == 10

    canvas.site.late_policy = True  # only the fetch of "more" sees it
    canvas.grade("more")
    assert canvas.imported() == {(ben.login, "Week 3"): 10}

    canvas.site.late_policy, canvas.site.dropped = False, {ben.login}
    canvas.tasks["more"].due = first.due - timedelta(days=1)
    canvas.grade("more")
    assert canvas.imported() == {(ana.login, "Week 3"): 10}
    assert "sums is due later, but the term file lists it first" in capsys.readouterr().out


def test_one_assignment_of_canvas_is_not_graded_as_two(canvas):
    canvas.hand_in("sums", canvas.site.students[0], 0)
    canvas.grade("sums")
    canvas.tasks["more"] = canvas.tasks["sums"]
    with pytest.raises(UsageError, match="graded as sums already"):
        canvas.grade("more")


def test_an_export_with_older_points_than_the_fetch_is_refused(canvas):
    """Its import would give the grades on the old scale, and set Canvas's points back."""
    task, student = canvas.tasks["sums"], canvas.site.students[0]
    export = f"Student,ID,Section,{task.title} ({task.id})\nPoints Possible,,,20\nAna,1,,\n"
    term_file = f'gradebook = "old.csv"\n{TERM}'.replace(
        'folder = "sums"', 'folder = "sums"\nscale = true'
    )
    lay_out(canvas.folder, {"old.csv": export, "term.toml": term_file})
    canvas.hand_in("sums", student, 0)
    canvas.grade("sums")
    with pytest.raises(UsageError, match=r"old\.csv is out of date"):
        canvas.run_term()
