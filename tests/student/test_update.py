"""`update`, and the download that `pack` names."""

import json
import zipfile
from datetime import timedelta

import pytest
from msgspec.structs import replace
from support.courses import solution_text
from support.publishing import contents

from autograder.model.course import Course
from autograder.model.results import to_json
from autograder.staff.intake.choice import read_folder
from autograder.student.history import History
from autograder.support.bundle import RECORD_FILE, Download, write_folder, write_zip
from rlcourse.cli.main import run

OLD = {"lib/a.py": b"a = 1\n", "lib/b.py": b"b = 1\n", "lib/gone.py": b"", "student/x.py": b"x\n"}


@pytest.fixture
def home(sums):
    """The course as a download, with work in it."""
    files = OLD | {"student/sums.py": (sums.student / "sums.py").read_bytes()}
    write_folder(sums.course.root, with_record(files))
    (sums.student / "sums.py").write_text(solution_text(sums))
    return sums.course.root


def with_record(files, assignment="sums", days=0):
    record = Download.of(files, {assignment: "student"})
    return files | {RECORD_FILE: to_json(replace(record, built=record.built + timedelta(days)))}


def zipped(home, files):
    write_zip(home.parent / "new.zip", {f"sums/{name}": files[name] for name in files})
    return home.parent / "new.zip"


def update(home, new, capsys, *options):
    status = run("update", [str(new), *options], Course(home))
    return status, "".join(capsys.readouterr())


def snapshot(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("unpacked", [False, True])
def test_the_course_is_renewed_and_the_work_is_kept(sums, home, capsys, unpacked):
    (home / "lib/a.py").write_text("mine = 1")
    (home / "lib/b.py").write_text("mine = 2")
    (home / "mine.lay").write_text("%%%")
    files = {"lib/a.py": b"a = 2\n", "lib/b.py": OLD["lib/b.py"], "mine.lay": b"theirs"}
    files = with_record(files | {"student/sums.py": b"# new stub", "student/x.py": b"y\n"})
    new = zipped(home, files)
    if unpacked:
        write_folder(new := home.parent / "sums 2", files)
    status, said = update(home, new, capsys)
    assert status == 0
    assert "Your student/sums.py is kept" in said
    expected = {
        "student/sums.py": solution_text(sums),
        "student/sums.py.new": "# new stub",
        "student/x.py": "y\n",
        "lib/a.py": "a = 2\n",
        "lib/a.py.old": "mine = 1",
        "lib/b.py": "mine = 2",
        "mine.lay.old": "%%%",
    }
    assert {name: (home / name).read_text() for name in expected} == expected
    assert not (home / "lib/gone.py").exists()
    assert len(History(sums).versions()) == 1
    assert "Nothing changed" in update(home, new, capsys)[1]


def test_a_new_stub_replaces_the_last_one_only_if_that_is_unedited(home, capsys):
    def take(stub):
        said = update(home, zipped(home, with_record(OLD | {"student/sums.py": stub})), capsys)[1]
        return {path.name: path.read_bytes() for path in home.glob("student/*.new*")}, said

    take(b"first")
    assert take(b"second")[0] == {"sums.py.new": b"second"}
    (home / "student/sums.py.new").write_text("mine")
    for stub in (b"third", b"fourth"):
        copies, said = take(stub)
        assert copies == {"sums.py.new": b"mine", "sums.py.new2": stub}
        assert "see student/sums.py.new2." in said


def test_a_copy_never_takes_the_name_of_another_file(home, capsys):
    (home / "lib/a.py").write_text("mine")
    (home / "lib/a.py.old2").write_text("mine, earlier")
    new = OLD | {"lib/a.py": b"a = 2\n", "lib/a.py.old": b"theirs"}
    update(home, zipped(home, with_record(new)), capsys)
    copies = [path.read_text() for path in sorted(home.glob("lib/a.py.old*"))]
    assert copies == ["theirs", "mine, earlier", "mine"]


def test_nothing_of_a_dropped_package_can_hide_a_new_module(home, capsys):
    packages = {"lib/edited/__init__.py": b"", "lib/clean/inner/__init__.py": b""}
    update(home, zipped(home, with_record(OLD | packages)), capsys)
    write_folder(home, {"lib/edited/__init__.py": b"mine", "lib/clean/__pycache__/a.pyc": b""})
    (home / "student/x.py").write_text("work")
    new = with_record({"lib/edited.py": b"", "lib/clean.py": b""})
    assert "Yours is lib/edited/__init__.py.old" in update(home, zipped(home, new), capsys)[1]
    left = {path.relative_to(home / "lib").as_posix() for path in (home / "lib").rglob("*")}
    assert left == {"clean.py", "edited.py", "edited", "edited/__init__.py.old"}
    assert (home / "student/x.py").read_text() == "work"


def test_other_line_endings_are_no_edit(home, capsys):
    (home / "lib/a.py").write_bytes(b"a = 1\r\n")
    update(home, zipped(home, with_record(OLD | {"lib/a.py": b"a = 2\n"})), capsys)
    assert not (home / "lib/a.py.old").exists()
    assert (home / "student/sums.py").is_file()


def outside(name):
    files = with_record({"inside": b""})
    record = json.loads(files[RECORD_FILE])
    record["files"][name] = record["files"]["inside"]
    return files | {name: b"", RECORD_FILE: json.dumps(record).encode()}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (with_record(OLD, "maze"), "is a download of maze"),
        (with_record(OLD, days=-1), "add --older"),
        (with_record(OLD, days=1) | {"lib/a.py": b"cut"}, "lib/a.py is missing or changed"),
        (OLD, "is not a download of this course"),
        (OLD | {RECORD_FILE: b"\xff{"}, "damaged or too new"),
        *((outside(name), "damaged") for name in ("../x", "/x", "a/../../x", "C:x", "..\\x")),
    ],
)
def test_a_wrong_download_changes_nothing(home, capsys, files, message):
    before = snapshot(home)
    status, said = update(home, zipped(home, files), capsys)
    assert (status, message in said, snapshot(home)) == (2, True, before), said


def test_a_zip_that_was_cut_short_or_a_clone_is_refused(home, capsys):
    new = zipped(home, with_record(OLD))
    new.write_bytes(new.read_bytes()[:-40])
    assert "Download it again" in update(home, new, capsys)[1]
    (home / RECORD_FILE).unlink()
    assert "git pull" in update(home, new, capsys)[1]


def test_pack_names_its_download_and_the_staff_see_that(sums, home, tmp_path):
    out = tmp_path / "handed-in.zip"
    assert run("pack", ["--out", str(out)], sums.course) == 0
    origin = str(Download.at(home))
    assert contents(out)["packed-from.txt"].decode() == f"{origin}\n"
    with zipfile.ZipFile(out) as archive:
        archive.extractall(tmp_path / "ana")
    assert read_folder(tmp_path / "ana", sums).notes == [f"Packed from {origin}."]
    (home / RECORD_FILE).write_text("damaged")
    assert run("pack", ["--out", str(out)], sums.course) == 0
