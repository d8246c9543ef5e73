"""From a download, as each LMS and each student makes it, to submissions."""

import io
import stat
import tarfile
import zipfile
from datetime import datetime, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.classes import lay_out, zipped

from autograder.errors import UsageError
from autograder.intake import Submitter, entries, open_download, read_folder
from autograder.intake.names import Match, match_name

CODE, OTHER = b"x = 1\n", b"x = 2\n"
GRADESCOPE = """---
submission_7:
  :submitters:
  - :name: Zoë O'Vale
    :sid: '0042'
    :email: zoe@example.edu
  - :name: Ben Ito
    :sid:
    :email: ben@example.edu
  :created_at: &1 2026-10-05 23:12:01.123456000 -07:00
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: !binary |-
      /w==
  :history:
  - :created_at: 2026-09-01 10:00:00.000000000 Z
submission_8:
  :submitters:
  :created_at: *1
"""


@pytest.fixture(params=["unpacked", "zipped", "wrapped"])
def read(request, sums, tmp_path):
    def read(files):
        if request.param == "unpacked":
            path = lay_out(tmp_path / "in", files)
        else:
            if request.param == "wrapped":
                files = {f"hw 3/{name}": content for name, content in files.items()}
            path = lay_out(tmp_path, {"in.zip": zipped(files)}) / "in.zip"
        with open_download(path, sums) as download:
            return download, {submission.upload.label: submission for submission in download}

    return read


@pytest.fixture
def one(sums, tmp_path):
    return lambda files: read_folder(lay_out(tmp_path / "one", files), sums)


def test_canvas(read):
    download, found = read(
        {
            "leesam_11_901_Sums (1)-2.py": CODE,
            "leesam_11_902_partner-1.txt": "\ufeffBen Ito\r\n",
            "leesam_LATE_12_903_2024_1_sums.zip": zipped({"hw/sums.py": OTHER}),
            "müllerzoë_13_text.html": "see my e-mail",
            "007_14_904_sums.py": CODE,
            "LATE_anon_aB3xQ_905_sums.py": CODE,
            "by e-mail/sums.py": CODE,
            "notes.txt": "",
        }
    )
    assert (download.layout, download.strays) == ("Canvas", ["notes.txt"])
    assert {who: (s.files.get("sums.py"), s.upload.marked_late) for who, s in found.items()} == {
        "leesam (11)": (CODE, False),
        "leesam (12)": (OTHER, True),
        "müllerzoë (13)": (None, False),
        "007 (14)": (CODE, False),
        "anon (aB3xQ)": (CODE, True),
        "by e-mail": (CODE, False),
    }
    assert found["leesam (11)"].partner_text == "Ben Ito"
    assert found["müllerzoë (13)"].hold == "no files"
    assert found["müllerzoë (13)"].notes == ["Not used: müllerzoë_13_text.html."]


def test_moodle(read):
    download, found = read(
        {
            "Ana [Nan] Ovale_731_assignsubmission_file/sums.py": CODE,
            "Ana [Nan] Ovale_731_assignsubmission_onlinetext/onlinetext.html": "",
            "Ben Ito_732_assignsubmission_file_/deep/sums.py": CODE,
            "Participant_733_assignsubmission_file_sums.py": CODE,
            "Default group_assignsubmission_file/sums.py": CODE,
        }
    )
    assert download.layout == "Moodle"
    names = ["Ana [Nan] Ovale (731)", "Ben Ito (732)", "Default group", "Participant (733)"]
    assert {who: s.files for who, s in found.items()} == {n: {"sums.py": CODE} for n in names}


def test_gradescope(read):
    files = {"submission_metadata.yml": GRADESCOPE, "submission_7/sums.py": CODE}
    _, found = read({f"assignment_5_export/{name}": text for name, text in files.items()})
    team, lost = found.values()
    assert team.upload.submitters == [
        Submitter("Zoë O'Vale", "0042", "zoe@example.edu"),
        Submitter("Ben Ito", "", "ben@example.edu"),
    ]
    assert team.upload.submitted_at == datetime(2026, 10, 6, 6, 12, 1, 123456, timezone.utc)
    assert (team.files, lost.hold) == ({"sums.py": CODE}, "no files")


def test_folders_that_only_look_like_canvas_stay_apart(read):
    files = {"ana_2026_10_final/sums.py": CODE, "ben_2026_10_final.zip": zipped({"sums.py": OTHER})}
    download, found = read(files)
    assert (download.layout, list(found)) == ("folders", ["ana_2026_10_final", "ben_2026_10_final"])


def test_a_lone_students_project_is_not_taken_for_a_class(sums, tmp_path):
    lay_out(tmp_path, {"ana/student/sums.py": CODE, "ana/layouts/a.lay": ""})
    with open_download(tmp_path, sums) as download:
        assert [upload.label for upload in download.uploads] == ["ana"]


@pytest.mark.parametrize("name", ["sums.py", "half.zip"])
def test_what_is_no_class_is_refused(sums, tmp_path, name):
    lay_out(tmp_path, {name: zipped({"a/sums.py": CODE})[:30]})
    path = tmp_path / name if name.endswith("zip") else tmp_path
    with pytest.raises(UsageError, match=r"no submissions|whole zip"), open_download(path, sums):
        pass


UUID = "-0f8fad5b-d9cb-469f-a165-70867728950e"


@settings(max_examples=60)
@given(
    st.sampled_from(["myAgents", "myagents", "MYAGENTS"]),
    st.lists(st.sampled_from(["-1", "-12", " (1)", "(2)", UUID, " copy", " - Copy"]), max_size=3),
    st.sampled_from([".py", ".PY", ".py.txt", ".py.py", ".py-1.txt"]),
)
def test_marks_of_a_copy_do_not_change_which_file_it_is(stem, marks, ending):
    wanted = ["myAgents.py", "myAgents.txt", "agents.py"]
    assert match_name(stem + "".join(marks) + ending, wanted) == Match("myAgents.py", True)


@pytest.mark.parametrize("name", ["util.py", "sums.pyc", "test_sums.py", "sums.pdf", "sums.py~"])
def test_other_files_are_not_taken(name):
    assert match_name(name, ["sums.py"]) is None


def test_a_whole_project_yields_only_the_students_own_work(one, sums):
    project = {
        "p/sums.py": CODE,
        "p/copy/sums.py": b"\xef\xbb\xbf" + CODE.replace(b"\n", b"\r\n"),
        "p/student/sums.py": (sums.course.student / "sums.py").read_bytes(),
        "p/sums_old.py": OTHER,
        "p/util.py": OTHER,
        "p/.venv/lib/sums.py": OTHER,
        "__MACOSX/p/._sums.py": OTHER,
    }
    submission = one({"p.zip": zipped(project)})
    assert (submission.files, submission.problems) == ({"sums.py": CODE}, [])
    for unused in ("copy/sums.py", "student/sums.py", "sums_old", "util.py", ".venv", "__MACOSX"):
        assert unused in submission.notes[0]


def test_two_different_copies_are_not_guessed_between(one):
    submission = one({"sums.py": CODE, "sums-1.py": OTHER})
    assert (submission.hold, submission.files) == ("ambiguous", {})
    assert submission.problems == ["2 different files could be sums.py: sums.py, sums-1.py."]


def test_a_loosely_named_file_is_used_and_flagged(one):
    submission = one({"ana_sums_final.py": CODE})
    assert submission.files == {"sums.py": CODE}
    assert submission.problems == ["ana_sums_final.py was taken as sums.py."]


def tarred(name, content=CODE, link=None):
    packed, info = io.BytesIO(), tarfile.TarInfo(name)
    if link:
        info.type, info.linkname = tarfile.SYMTYPE, link
    else:
        info.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def zipped_link():
    info = zipfile.ZipInfo("sums.py")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({info: "../../ben/sums.py"})


def test_tar_files_and_windows_paths_are_read(one):
    files = {"a.tar.gz": tarred("./p/sums.py"), "b.zip": zipped({"p\\partner.txt": "Ben"})}
    submission = one(files)
    assert (submission.files, submission.partner_text) == ({"sums.py": CODE}, "Ben")


BAD = {
    "climbs": (zipped({"sums.py": CODE, "../x.py": ""}), "points outside"),
    "absolute": (zipped({"/tmp/sums.py": CODE}), "points outside"),
    "drive": (zipped({"C:\\sums.py": CODE}), "points outside"),
    "tar climbs": (tarred("a/../../sums.py"), "points outside"),
    "zip link": (zipped_link(), "is a link"),
    "tar link": (tarred("sums.py", link="../ben/sums.py"), "is a link"),
    "bomb": (zipped({"sums.py": CODE, "data": bytes(4 * 2**20)}), "more than the limit of 3 MB"),
    "tar bomb": (tarred("data", bytes(4 * 2**20)), "more than the limit of 3 MB"),
    "many files": (zipped({str(n): "" for n in range(101)}), "more than the limit of 100 files"),
    "large file": (zipped({"sums.py": bytes(2**21)}), "larger than the limit of 1024 kB"),
    "deep": (zipped({"a/" * 2000 + "sums.py": CODE}), "folders deep"),
    "nested": (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}), "within 3"),
    "cut short": (zipped({"sums.py": CODE})[:-30], "is damaged"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_archive_is_refused_for_that_student_alone(read, monkeypatch, kind):
    monkeypatch.setattr(entries, "MAX_UNPACKED_MB", 3)
    monkeypatch.setattr(entries, "MAX_ENTRIES", 100)
    archive, reason = BAD[kind]
    _, found = read({"ana.zip": archive, "ben/sums.py": CODE})
    assert (found["ana"].hold, found["ana"].files) == ("refused", {})
    assert reason in found["ana"].problems[0]
    assert (found["ben"].hold, found["ben"].files) == (None, {"sums.py": CODE})


def test_a_link_to_a_classmates_work_is_not_followed(sums, tmp_path):
    lay_out(tmp_path, {"ben/sums.py": CODE, "ana/notes.txt": "", "cy/notes.txt": ""})
    (tmp_path / "ana" / "sums.py").symlink_to(tmp_path / "ben" / "sums.py")
    (tmp_path / "cy" / "work").symlink_to(tmp_path / "ben")
    with open_download(tmp_path, sums) as download:
        assert [submission.hold for submission in download] == ["refused", None, "no files"]


def test_names_in_utf8_that_the_zip_does_not_declare(sums, tmp_path):
    archive = zipped({"zoXX/sums.py": CODE}).replace(b"XX", "ë".encode())
    with open_download(lay_out(tmp_path, {"in.zip": archive}) / "in.zip", sums) as download:
        assert download.uploads[0].label == "zoë"
