"""Faults that the gradebook once had, or could have. Each can be put in, to test the laws."""

import inspect
import textwrap
from contextlib import ExitStack, contextmanager

from autograder.staff.decisions.files import DecisionFiles
from autograder.staff.grades import calculation, importing, revealing, staleness, teams, timing
from autograder.staff.grades.overrides import Orders
from autograder.staff.policy import canvas_dates, slip_days
from autograder.staff.review import actions

# Each edit is a function, some of its text, and what takes the place of that.
FAULTS = {
    "a gift replaces a final grade or an earlier gift": [
        (actions._Decider._replacing, "if in_place_of_points and ", "if "),
    ],
    "a merge skips a decision that has been replaced": [
        (DecisionFiles.merge, "if key not in known]", "if key not in known | settled]"),
        (actions._lineage, "(each.id, *each.replaces)", "(each.id,)"),
    ],
    "a partner's extra credit replaces the shared one": [
        (
            Orders.steps,
            "if each.extra is not None:",
            "if each.extra and (each in self.own or not any(own.extra for own in self.own)):",
        ),
    ],
    "new work gets the old worksheet's time": [
        (staleness.time_doubt, "old.stamp == source.stamp and", "False and"),
    ],
    "a slip day is spent where it saves nothing": [
        (
            slip_days.worth_spending,
            "return max(choices, key=",
            "return max(choices) or max([0], key=",
        ),
    ],
    "a folder takes the roster's new teams": [
        (teams.in_their_teams, "if not kept_teams:", "if True:"),
    ],
    "new work gets the old table's time": [
        (staleness.sightings, "if spans := roll.times.sure.get(part.work):", "if spans := []:"),
    ],
    "a student who is not in the table is on time": [
        (
            timing._by_table,
            'unknown("The table of times has no row that is clearly for this student.")',
            "Lateness()",
        ),
    ],
    "a student's own due date in Canvas is ignored": [
        (canvas_dates.possible_deadlines, "{max(own, stated + extra)}", "{stated + extra}"),
    ],
    "a group's members get different grades": [
        (importing.with_groups_agreeing, ")) > 1 and", ")) > 9 and"),
    ],
    "a waiver spends a slip day that later work needs": [
        (calculation.Scoring.grade, "lateness, _, penalty", "lateness, slip_days, penalty"),
    ],
    "hidden cases are shown while slip days run": [
        (revealing._last_minute, "min(slip_days, rules.slip_days[1])", "0"),
    ],
    "work that follows the hidden cases gets a grade": [
        (revealing.after_reveal, "known is not None and", "False and"),
    ],
}


@contextmanager
def put_back(fault):
    with ExitStack() as stack:
        for function, old, new in FAULTS[fault]:
            source = textwrap.dedent(inspect.getsource(function))
            assert old in source, f"{function.__name__} has changed, so rewrite this fault"
            names = {}
            exec(source.replace(old, new), function.__globals__, names)
            stack.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = names[function.__name__].__code__
        yield
