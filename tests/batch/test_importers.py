"""Each system's import file, put through a model of that system's importer."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.classes import lay_out, read_gradebook
from support.systems import SYSTEMS, Blackboard, Brightspace, Canvas, Moodle, Rejected, Student

from autograder.staff.lms.gradebook import read_export
from autograder.support.errors import UsageError

ANA, BEN, CY, DI = CLASS = [
    Student("Ana", "O'Vale", "a_ovale", 11),
    Student("Ben", "Itō", "20260012", 12),
    Student("Cy", "Cruz - Ruiz", "ccruz", 13),
    Student("Di", "Müller", "dm", 14),
]
POINTS = {"Project_3: Sums": 10, "Quiz": 5}
SUMS = "Project_3: Sums"
TIME = datetime(2026, 10, 5, 21, 30)


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_import_enters_the_settled_grades_and_changes_nothing_else(batch, code, out, system):
    before = {("ccruz", SUMS): 3.0, ("dm", SUMS): 7.0, ("a_ovale", "Quiz"): 1.0}
    lms = system(CLASS, POINTS, before)
    work = [(ANA, "sums.py", code.ten), (BEN, "sums (1).py", code.six)]
    work += [(CY, "sums-1.py", code.ten), (CY, "sums-2.py", code.six)]  # which one counts?
    files = {lms.upload(who, SUMS, name, TIME): text for who, name, text in work}
    batch(files, gradebook=lms.export())
    since = {("a_ovale", "Quiz"): 4.0, ("dm", SUMS): 8.0}  # entered after the export
    lms.grades |= since
    lms.take((out / "gradebook-import.csv").read_bytes())
    assert lms.grades == before | since | {("a_ovale", SUMS): 10, ("20260012", SUMS): 6}
    assert lms.points == POINTS


GRADES = st.dictionaries(
    st.tuples(st.sampled_from([s.login for s in CLASS]), st.sampled_from(list(POINTS))),
    st.integers(0, 200_000).map(lambda cents: cents / 100),
)


@pytest.mark.parametrize("system", [Canvas, Blackboard, Brightspace])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(before=GRADES, new=GRADES)
def test_a_file_for_several_columns_has_only_those_with_every_grade(
    tmp_path_factory, system, before, new
):
    lms = system(CLASS, POINTS, before)
    export = read_export(lay_out(tmp_path_factory.getbasetemp(), {"g": lms.export()}) / "g")
    people = {min(person.logins): person.line for person in export.people}
    grades = {column: {} for column in export.columns}
    for (login, title), grade in new.items():
        grades[export.columns[list(POINTS).index(title)]][people[login]] = grade
    lms.take(export.import_file(grades).encode())
    complete = {key: grade for key, grade in new.items() if all((key[0], t) in new for t in POINTS)}
    assert (lms.grades, lms.points) == (before | complete, POINTS)


@pytest.mark.parametrize(
    ("system", "old", "new"),
    [
        (Canvas, "Student,ID", "ID,Student"),
        (Canvas, " (500)", " (7)"),
        (Moodle, "Last modified (grade)", "Modified"),
        (Blackboard, " Score]", "]"),
        (Brightspace, ",#\r", ",\r"),
        (Brightspace, "\n#008989,#", "\n8989,"),
    ],
)
def test_the_models_reject_what_the_importers_reject(sums, tmp_path, system, old, new):
    lms = system(CLASS, POINTS)
    gradebook = read_gradebook(lay_out(tmp_path, {"g": lms.export()}) / "g", sums)
    good = gradebook.filled(dict.fromkeys(gradebook.export.rows, 5))
    lms.take(good.encode())
    with pytest.raises(Rejected):
        lms.take(good.replace(old, new).encode())


def test_moodle_keeps_a_grade_that_changed_after_the_export(batch, code, out):
    lms = Moodle(CLASS, POINTS, {("a_ovale", SUMS): 1.0, ("dm", SUMS): 1.0})
    lms.changed = {"a_ovale": TIME, "dm": TIME}
    files = {lms.upload(who, SUMS, "sums.py", TIME): code.six for who in (ANA, DI)}
    batch(files, gradebook=lms.export())
    lms.changed["dm"] = TIME.replace(day=9)
    lms.take((out / "gradebook-import.csv").read_bytes())
    assert lms.grades == {("a_ovale", SUMS): 6, ("dm", SUMS): 1}


FULL_WIDTH = {ord(c): ord(c) + 0xFEE0 for c in "0123456789."}


@pytest.mark.parametrize("cells", ["7.50,10.00".translate(FULL_WIDTH), "7.50E+00,1.00E+01"])
def test_numbers_in_other_forms(sums, tmp_path, cells):
    export = Moodle(CLASS[:1], POINTS, {("a_ovale", SUMS): 7.5}).export().decode()
    export = export.replace("7.50,10.00", cells)
    gradebook = read_gradebook(lay_out(tmp_path, {"g": export}) / "g", sums)
    assert (gradebook.cell(*gradebook.export.rows.values()).grade, gradebook.max_score) == (7.5, 10)


@pytest.mark.parametrize(
    ("system", "old", "new", "message"),
    [
        (Blackboard, "10 Score", "10 Percentage", "set its Primary Display to Score"),
        (Blackboard, "Username", "User", "needs the columns"),
        (Blackboard, '"dm"', '"CCruz"', "line 5: .* is listed twice"),
        (Blackboard, "20260012", "2.026e+07", r"rounded an id to 2.026e\+07, for Itō, Ben"),
        (Brightspace, "#008988", "2,02612E+11".join('""'), "rounded an id .* for Itō, Ben"),
        (Brightspace, "#dm", "#ccruz", "line 5: .* is listed twice"),
        (
            Brightspace,
            "50,#\r\n#008986",
            "50,#\r\nTotal,,,,,7\r\n#008986",
            "line 5: a student's row",
        ),
        (Brightspace, "Points Grade", "Scheme Symbol", "has no assignment's column"),
        (Canvas, "Project_3:", "Final Grade of", "Canvas imports no column with 'Final Grade'"),
    ],
)
def test_an_export_that_would_not_import_is_refused(sums, tmp_path, system, old, new, message):
    text = system(CLASS, POINTS).export().decode("utf-16" if system is Blackboard else "utf-8")
    with pytest.raises(UsageError, match=message):
        read_gradebook(lay_out(tmp_path, {"g": text.replace(old, new)}) / "g", sums, "Sums")
