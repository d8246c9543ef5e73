"""Downloads of a class, and what `batch` makes of them."""

import csv
import io
import zipfile

from autograder.staff.lms.gradebook import Wishes, gradebook_for, read_export

NO_CANVAS_POLICY = 'canvas_late_policy = "off"\n'  # to begin a policy file with


def override(student, decision, reason="why"):
    return f'[[override]]\nstudent = {student}\nreason = "{reason}"\n{decision}\n'


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def lay_out(folder, files):
    """Write {relative path: text or bytes} under `folder`, and return that."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read_csv(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def read_grades(out):
    """Return the rows of grades.csv by id, or by name where there is no id."""
    header, *rows = read_csv(out / "grades.csv")
    return {row[1] or row[0]: dict(zip(header, row, strict=True)) for row in rows}


def read_gradebook(path, assignment, column=None):
    return gradebook_for(read_export(path, column), assignment, Wishes(column, False), str(path))


def outcomes(grades):
    return {who: (row["status"], row["total"]) for who, row in grades.items()}
