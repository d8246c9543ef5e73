"""Small models of four LMSs: what each exports, and what its importer does with a file.

They follow each system's source code or documentation, and share no code with the grader.
Where those leave a rule open, a model takes the harsher one: a blank cell clears a grade.
"""

import csv
import io
import re
from datetime import datetime
from typing import NamedTuple


class Student(NamedTuple):
    first: str
    last: str
    login: str
    number: int  # the LMS's own

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def registrar_id(self):
        return f"00{9000 - self.number}"


class Rejected(Exception):
    """The importer refuses the file, or would make a new column or student of it."""


def _csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def _rows(content, delimiter=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=delimiter))


class System:
    """`points` is by assignment's title, and `grades` by login and title."""

    def __init__(self, students, points, grades=None):
        self.students, self.points, self.grades = students, dict(points), dict(grades or {})
        self.ids = {title: 500 + at for at, title in enumerate(points)}

    def cells(self, student):
        grades = [self.grades.get((student.login, title), "") for title in self.points]
        return [grade if isinstance(grade, str) else f"{grade:.2f}" for grade in grades]

    def enter(self, student, title, grade):
        if grade == "":
            self.grades.pop((student.login, title), None)
        else:
            self.grades[student.login, title] = grade

    def find(self, *tests):
        for test in tests:
            for student in filter(test, self.students):
                return student
        raise Rejected("unknown student")


class Canvas(System):
    def upload(self, student, title, file, time):
        slug = re.sub(r"\W", "", f"{student.last}{student.first}".lower())
        return f"{slug}_{student.number}_{90_000 + student.number}_{file}"

    def export(self):
        titles = [f"{title} ({self.ids[title]})" for title in self.points]
        rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles, "Final Score"]]
        rows.append([""] * 5 + ["Manual Posting"] * len(titles) + [""])
        points = [f"{each:.2f}" for each in self.points.values()]
        rows.append(["    Points Possible", "", "", "", "", *points, "(read only)"])
        for s in self.students:
            who = [f"{s.last}, {s.first}", s.number, s.registrar_id, s.login, "001"]
            rows.append([*who, *self.cells(s), "50.00"])
        return _csv(rows).encode()

    def take(self, content):
        top = [_rows(content, mark)[:3] for mark in ";,"]
        fits = [len(rows[0]) >= 4 and len(set(map(len, rows))) == 1 for rows in top]
        if not any(fits):
            raise Rejected("no delimiter gives equal rows of at least four cells")
        header, *rows = _rows(content, ";" if fits[0] else ",")
        optional = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
        identity = ["ID", *(title for title in optional if title in header), "Section"]
        first = len(identity) + 1
        if "Student" not in header[0] or header[1:first] != identity:
            raise Rejected("the first columns are wrong")
        for row in rows:
            for heading, cell in zip(header[first:], row[first:], strict=True):
                if re.search("(Final|Current) (Score|Points|Grade)", heading):
                    continue
                title = self._title(heading)
                if row[0].strip() == "Points Possible":
                    self.points[title] = self._number(cell) if cell else self.points[title]
                elif row[0]:
                    student = self.find(lambda s, row=row: str(s.number) == row[1])
                    is_word = cell.upper() in ("", "EX", "N/A")
                    self.enter(student, title, cell.upper() if is_word else self._number(cell))

    def _title(self, heading):
        for title, number in self.ids.items():
            if heading.endswith(f"({number})") or heading == title:
                return title
        raise Rejected(f"{heading} would be a new assignment")

    @staticmethod
    def _number(cell):
        whole, fraction = re.fullmatch(r"(.*?)(?:[.,](\d*))?", cell).groups("")
        return float(re.sub("[.,]", "", whole) + "." + fraction)


class Moodle(System):
    """One assignment's worksheet: the first one's."""

    def __init__(self, *args):
        super().__init__(*args)
        self.title = next(iter(self.points))
        self.locked, self.changed, self.times = set(), {}, {}

    def upload(self, student, title, file, time):
        self.times[student.login] = f"{time:%A, %d %B %Y, %I:%M %p}"
        return f"{student.name}_{student.number}_assignsubmission_file/{file}"

    def export(self):
        rows = [["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]]
        rows[0] += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
        for s in self.students:
            changed = self.changed.get(s.login)
            rows.append(
                [
                    *(f"Participant {s.number}", s.name, f"{s.login}@example.edu"),
                    "Submitted for grading" if s.login in self.times else "No submission",
                    *(self.cells(s)[0], f"{self.points[self.title]:.2f}"),
                    *("No" if s.login in self.locked else "Yes", self.times.get(s.login, "-")),
                    f"{changed:%A, %d %B %Y, %I:%M %p}" if changed else "-",
                ]
            )
        return _csv(rows).encode("utf-8-sig")

    def take(self, content):
        header, *rows = _rows(content)
        if not {"Identifier", "Grade", "Last modified (grade)"} <= set(header):
            raise Rejected("a column is missing")
        for row in (dict(zip(header, cells, strict=True)) for cells in rows):
            student = self.find(lambda s, row=row: f"Participant {s.number}" == row["Identifier"])
            seen = datetime.min
            if row["Last modified (grade)"] != "-":
                seen = datetime.strptime(row["Last modified (grade)"], "%A, %d %B %Y, %I:%M %p")
            is_stale = self.changed.get(student.login, datetime.min) > seen
            if row["Grade"] and not is_stale and student.login not in self.locked:  # noqa: SIM102
                if 0 <= float(row["Grade"]) <= self.points[self.title]:
                    self.enter(student, self.title, float(row["Grade"]))


class Blackboard(System):
    def upload(self, student, title, file, time):
        return f"{title}_{student.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}"

    def _headings(self):
        return {f"{t} [Total Pts: {p:g} Score] |{self.ids[t]}": t for t, p in self.points.items()}

    def export(self):
        rows = [["Last Name", "First Name", "Username", "Student ID", "Last Access"]]
        rows[0] += ["Availability", "Total [Total Pts: up to 99 Score] |499", *self._headings()]
        for s in self.students:
            who = [s.last, s.first, s.login, s.registrar_id, "2026-10-05 09:00:00", "Yes"]
            rows.append([*who, "50.00", *self.cells(s)])
        return _csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")

    def take(self, content):
        header, *rows = _rows(content)
        if header[:3] != ["Last Name", "First Name", "Username"]:
            raise Rejected("the first columns are wrong")
        if not set(header[3:]) <= self._headings().keys():
            raise Rejected("a heading would be a new column")
        for row in rows:
            student = self.find(lambda s, row=row: s.login == row[2])
            for heading, cell in zip(header[3:], row[3:], strict=True):
                if cell != "Needs Grading":
                    self.enter(student, self._headings()[heading], cell and float(cell))


class Brightspace(System):
    def upload(self, student, title, file, time):
        when = f"{time:%b} {time.day}, {time.year} {int(f'{time:%I%M}')} {time:%p}"
        return f"{150_000 + student.number}-{self.ids[title]} - {student.name} - {when}/{file}"

    def _headings(self):
        return {f"{t} Points Grade <Numeric MaxPoints:{p:g}>": t for t, p in self.points.items()}

    def export(self):
        rows = [["OrgDefinedId", "Username", "Last Name", "First Name", "Email", *self._headings()]]
        rows[0] += ["Calculated Final Grade Numerator", "End-of-Line Indicator"]
        for s in self.students:
            who = [f"#{s.registrar_id}", f"#{s.login}", s.last, s.first, f"{s.login}@example.edu"]
            rows.append([*who, *self.cells(s), "50", "#"])
        return _csv(rows).encode()

    def take(self, content):
        header, *rows = _rows(content)
        if header[-1] != "End-of-Line Indicator" or any(row[-1] != "#" for row in rows):
            raise Rejected("a line has no end")
        if header[0] not in ("OrgDefinedId", "Username"):
            raise Rejected("there is no key")
        for row in (dict(zip(header[:-1], cells[:-1], strict=True)) for cells in rows):
            number, login = row.pop("OrgDefinedId", ""), row.pop("Username", "")
            student = self.find(
                lambda s, number=number: f"#{s.registrar_id}" == number,
                lambda s, login=login: f"#{s.login}" == login,
            )
            for heading, cell in row.items():
                if heading not in self._headings():
                    raise Rejected(f"{heading} would be a new grade item")
                self.enter(student, self._headings()[heading], cell and float(cell))


SYSTEMS = [Canvas, Moodle, Blackboard, Brightspace]
