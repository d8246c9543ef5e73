"""From a download, as each LMS and each student makes it, to submissions."""

import io
import stat
import tarfile
import zipfile
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.classes import lay_out, outcomes, zipped
from support.courses import solution_text

from autograder.staff import archives as entries
from autograder.staff.intake.choice import read_folder
from autograder.staff.intake.download import open_download
from autograder.staff.lms.canvas import split_name
from autograder.staff.lms.uploads import Submitter
from autograder.submission.own_modules import NameMatch, match_name
from autograder.support.errors import GraderFault, UsageError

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
    assert list(team.upload.submitters) == [
        Submitter("Zoë O'Vale", "0042", "zoe@example.edu"),
        Submitter("Ben Ito", "", "ben@example.edu"),
    ]
    assert team.upload.submitted_at == datetime(2026, 10, 6, 6, 12, 1, 123456, timezone.utc)
    assert (team.files, lost.hold) == ({"sums.py": CODE}, "no files")


@pytest.mark.parametrize(("text", "cause"), [("", "it is empty"), ("a: [1", "line 1")])
def test_broken_gradescope_metadata_is_explained(read, text, cause):
    with pytest.raises(UsageError, match=f"submission_metadata.yml .*{cause}"):
        read({"submission_metadata.yml": text, "submission_7/sums.py": CODE})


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
    assert match_name(stem + "".join(marks) + ending, wanted) == NameMatch("myAgents.py", True)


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
    "many archives": (zipped({f"{n}.zip": zipped({}) for n in range(50)}), "than 50 archives"),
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


CANVAS_NUMBERS = {
    "a lone group": {"group_1_4021_90017_sums.py": "group_1 (4021)"},
    "groups": {
        "team_101_4021_90017_sums.py": "team_101 (4021)",
        "team_102_4022_90018_2026_sums.py": "team_102 (4022)",
    },
    "a lone student": {"ovaleana_4021_90017_20261005_sums.py": "ovaleana (4021)"},
    "mixed": {
        "itoben_77_90011_sums.py": "itoben (77)",
        "lab_2026_4021_90017_sums.py": "lab_2026 (4021)",
        "group_2_LATE_4022_90018_sums.py": "group_2 (4022)",
        "group_3_4023_text.html": "group_3 (4023)",
        "leesam_12_90019_12345678_sums.py": "leesam (12)",
        "ngcy_LATE_13_90020_90021_sums.py": "ngcy (13)",
    },
}


@pytest.mark.parametrize("case", CANVAS_NUMBERS)
def test_a_number_in_a_canvas_name_is_not_taken_for_the_user(read, case):
    _, found = read(dict.fromkeys(CANVAS_NUMBERS[case], CODE))
    assert {s.upload.entries[0]: who for who, s in found.items()} == CANVAS_NUMBERS[case]


def test_a_known_user_decides_how_a_canvas_name_is_split():
    name = "group_1_4021_90017_sums.py"
    assert split_name(name, "4021").group("attachment", "file") == ("90017", "sums.py")
    assert split_name(name, "1").group("attachment", "file") == ("4021", "90017_sums.py")


@pytest.mark.parametrize(
    "paths",
    [
        ["Section A/ana", "Section A/ben", "Section B/cy"],
        ["Section A/ana", "Section A/ben", "cy"],
        ["Section A/ana", "Lab 2/ben", "labs/hw"],
        ["Section A/ana"],
        ["Section A/ana/hw", "Section A/ben/hw", "Section A/cy/hw"],
        ["Monday/ana", "Monday/ben", "Tuesday/cy", "Tuesday/di", "Friday/eve"],
    ],
)
def test_students_are_found_within_sections(read, paths):
    _, found = read({f"{path}/sums.py": CODE for path in paths})
    assert sorted(found) == [path.removesuffix("/hw").split("/")[-1] for path in paths]
    assert all((s.files, s.problems) == ({"sums.py": CODE}, []) for s in found.values())


def test_a_section_may_be_a_zip_or_a_download_of_its_own(read):
    files = {
        "Section A.zip": zipped({"Section A/ana/sums.py": CODE, "Section A/sam/sums.py": CODE}),
        "Section B/sam/sums.py": OTHER,
        "Section C/itoben_11_901_sums.py": CODE,
    }
    download, _ = read(files)
    assert [upload.label for upload in download.uploads] == ["ana", "sam", "sam", "itoben (11)"]


def test_one_students_two_folders_are_no_section_and_equal_copies_are_flagged(read):
    files = {f"{who}/old/sums.py": CODE for who in ("ana", "ben")}
    _, found = read(files | {"ana/new/sums.py": OTHER, "ben/new/sums.py": CODE})
    assert {who: s.hold for who, s in found.items()} == {"ana": "ambiguous", "ben": None}
    assert "ben/new/sums.py and ben/old/sums.py" in found["ben"].problems[0]


IMPORTS = b"import statistics, sums_2\nfrom myhelpers import argmax\n"


def test_the_modules_that_the_code_imports_are_taken(read):
    helpers = b"# caf\xe9\r\nfrom tools.maths import argmax\r\n"
    project = {
        "hw/sums.py": IMPORTS,
        "hw/sums_2.py": OTHER,
        "hw/MyHelpers.py": helpers,
        "hw/myhelpers_2.py": CODE,
        "hw/old/myhelpers.py": OTHER,
        "hw/tools/maths.py": CODE,
        "hw/maths.py": OTHER,
        "hw/statistics.py": CODE,
        "hw/statistics (1).py": OTHER,
    }
    _, found = read(
        {
            "ana_11_901_hw.zip": zipped(project),
            "ben_12_902_sums-1.py": IMPORTS,
            "ben_12_903_myhelpers-1.py": CODE,
            "ben_12_904_sums_2.py": CODE,
            "cy_13_905_hw.zip": zipped({"sums.py": IMPORTS}),
            "cy_13_906_myhelpers (1).py": CODE,
            "di_14_907_sums.py": IMPORTS,
            "di_14_908_myhelpers.py": CODE,
            "di_14_909_myhelpers-1.py": OTHER,
        }
    )
    ana, ben, cy, di = found.values()
    own = {"sums_2.py": OTHER, "myhelpers.py": helpers, "tools/maths.py": CODE}
    assert (ana.files, ana.problems) == ({"sums.py": IMPORTS, **own}, [])
    assert "statistics.py" in ana.notes[-1]
    assert "tools/maths.py" not in ana.notes[-1]
    assert ben.files == {"sums.py": IMPORTS, "myhelpers.py": CODE, "sums_2.py": CODE}
    assert cy.files == {"sums.py": IMPORTS, "myhelpers.py": CODE}
    assert di.hold == "ambiguous"
    assert "2 different files could be myhelpers.py" in di.problems[0]


def test_a_file_deep_in_the_project_is_not_taken_for_a_module(one):
    files = {"student/sums.py": IMPORTS, "course/labs/myhelpers.py": CODE}
    assert one(files).files == {"sums.py": IMPORTS}


def test_the_digest_follows_the_files_that_count(one):
    first = one({"sums.py": IMPORTS, "myhelpers.py": CODE}).digest
    assert one({"unused.py": CODE}).digest == first
    assert one({"myhelpers.py": OTHER}).digest != first


def test_code_keeps_its_bytes_and_is_compared_as_python_reads_it(one):
    code = "# coding: cp1252\nm{}diane = 1\n"
    first, second = (code.format(letter).encode("cp1252") for letter in "éè")
    assert one({"sums.py": first}).files == {"sums.py": first}
    assert one({"sums-1.py": second}).hold == "ambiguous"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_partner_file_is_read_as_windows_saves_it(one, encoding):
    assert one({"partner.txt": "Zoë Ito\r\n".encode(encoding)}).partner_text == "Zoë Ito"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this takes Linux")
@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_a_full_disk_is_not_blamed_on_the_archive(one, monkeypatch, name):
    monkeypatch.setattr(entries, "TemporaryFile", partial(open, "/dev/full", "w+b"))
    with pytest.raises(GraderFault, match="No space left"):
        one({name: zipped({"sums.py": CODE}) if name == "a.zip" else tarred("sums.py")})


def test_batch_grades_a_numbered_group_with_its_own_module(batch, sums, out):
    code = solution_text(sums, top="from myhelpers import fmean", mean="return fmean(numbers)")
    files = {
        "group_1_4021_90017_sums.py": code,
        "group_1_4021_90018_myhelpers-1.py": "from statistics import fmean",
    }
    assert outcomes(batch(files)) == {"4021": ("graded", "10")}
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        assert archive.namelist() == ["student_4021_90017_feedback.py"]


def test_batch_finds_a_moodle_group_whose_name_lost_its_slash(batch, code):
    roster = "name,id,group\nAna Ovale,1,Lab 1/2\nBen Ito,2,Lab 1/2\nCy Ng,3,Lab 1/3"
    grades = batch({"Lab 12_55_assignsubmission_file/sums.py": code.ten}, roster=roster)
    assert [grades[who]["total"] for who in "123"] == ["10", "10", ""]
