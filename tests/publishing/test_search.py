"""What the search for answers can read, and what a draft of another assignment does to it."""

import bz2
import gzip
import html
import io
import json
import lzma
import tarfile

import numpy as np
import pytest
from support.classes import lay_out, zipped
from support.courses import edit, solution_text

from autograder.authoring.new import start_assignment
from autograder.commands import gradescope, release
from autograder.model.assignment import Assignment
from autograder.staff.publishing import leaks, readable
from autograder.staff.publishing.release import Release, find_leaks
from autograder.support.errors import UsageError

ANSWER = "def total(rows):\n    first = rows[0]\n    return first + 1 if first < 2 else 0\n"
SECRETS = [leaks.Secret("the answer", ANSWER)]
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x01\x02"


def tarred(content, mode):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as tar:
        entry = tarfile.TarInfo("inner")
        entry.size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def saved(array):
    packed = io.BytesIO()
    np.savez_compressed(packed, array)
    return packed.getvalue()


def nested(content, depth):
    return nested(gzip.compress(content), depth - 1) if depth else content


def locked(archive):
    flags = archive.rindex(b"PK\1\2") + 8
    return archive[:flags] + b"\1" + archive[flags + 1 :]


PARAGRAPHS = "".join(
    f"<w:p><w:t>{html.escape(line[:6])}</w:t><w:t>{html.escape(line[6:])}</w:t></w:p>"
    for line in ANSWER.splitlines()
)
READABLE = {
    **{name: ANSWER.encode(name) for name in ("utf-16", "utf-16-be", "utf-32", "utf-8-sig")},
    "cp1251": f"# \N{CYRILLIC SMALL LETTER YA}\n{ANSWER}".encode("cp1251"),
    "added by PowerShell": b"Notes\n" + ANSWER.encode("utf-16-le"),
    "added to UTF-16": "Notes\n".encode("utf-16") + ANSWER.encode(),
    **{f"tar.{kind}": tarred(ANSWER.encode(), f"w:{kind}") for kind in ("", "gz", "bz2", "xz")},
    **{kind.__name__: kind.compress(ANSWER.encode()) for kind in (gzip, bz2, lzma)},
    "nested": zipped({"a.tgz": tarred(zipped({"a.py": ANSWER.encode("utf-16")}), "w:gz")}),
    "notebook": json.dumps({"cells": [{"source": ANSWER.splitlines(keepends=True)}]}).encode(),
    "docx": zipped({"word/document.xml": f"<w:body>{PARAGRAPHS}</w:body>"}),
}
UNREADABLE = {
    "pdf": b"%PDF-1.4\n(def) Tj",
    "rtf": b"{\\rtf1 def\\par}",
    "picture": PICTURE,
    "7z": b"7z\xbc\xaf\x27\x1c\0\4",
    "picture in a zip": zipped({"a.png": PICTURE}),
    "locked zip": locked(zipped({"a.py": ANSWER})),
    "cut short": gzip.compress(ANSWER.encode())[:-12],
    "too deep": nested(ANSWER.encode(), readable.MAX_DEPTH + 1),
    "too large": gzip.compress(b" " * 2**21),
    "pickled array": saved(np.array([{}])),
}


@pytest.mark.parametrize("kind", READABLE)
def test_an_answer_is_found_however_it_is_saved(kind):
    files = {"notes": READABLE[kind]}
    assert leaks.search(files, SECRETS)
    assert leaks.unreadable(files, []) == []


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_cannot_be_read_is_named(kind, monkeypatch):
    monkeypatch.setattr(readable, "MAX_UNPACKED_MB", 1)
    [sentence] = leaks.unreadable({"notes": UNREADABLE[kind]}, [])
    assert 'unsearched = ["notes"]' in sentence


def test_numbers_and_empty_files_need_no_search():
    assert leaks.unreadable({"a.npz": saved(np.arange(9.0)), "empty": b""}, []) == []


def test_a_file_that_is_handed_out_on_purpose_need_not_be_readable(sums):
    links = "![](a.png) [b](<b c.png>) <img src='d%20e.png'> [f](../../../f.pdf#page=2)"
    edit(sums.public / "handout.md", "never empty.", f"never empty. {links}")
    edit(sums.public / "assignment.toml", "format = 1", 'unsearched = ["g.pt"]')
    names = [f"test_cases/public/sums/{name}.png" for name in ("a", "b c", "d e", "stray")]
    files = dict.fromkeys([*names, "f.pdf", "g.pt"], PICTURE)
    [sentence] = leaks.unreadable(files, [Assignment.load(sums.course)])
    assert sentence.startswith(names[-1])


@pytest.mark.slow
def test_release_ships_nothing_that_it_has_not_read(sums, tmp_path, capsys):
    in_other_words = "import math\ndef mean(x): return math.fsum(x) / len(x)"
    files = {
        "old.txt": solution_text(sums).encode("utf-16"),
        "other.tar.gz": tarred(in_other_words.encode(), "w:gz"),
        "key.pdf": UNREADABLE["pdf"],
    }
    lay_out(sums.public, files)
    assert release.main(["--out", str(tmp_path / "a.zip")], sums.course) == 1
    said = capsys.readouterr().err
    assert "old.txt holds text of solutions/sums.py" in said
    assert "other.tar.gz/inner, pasted into sums.py, passes" in said
    assert "key.pdf cannot be searched" in said
    with pytest.raises(UsageError, match=r"key\.pdf cannot be searched"):
        gradescope.main(["--out", str(tmp_path / "a.zip")], sums.course)
    assert not (tmp_path / "a.zip").exists()


@pytest.mark.slow
def test_a_draft_stops_no_release_and_still_keeps_its_secrets(sums):
    start_assignment(sums.course, "draft")
    draft = Assignment.load(sums.course, "draft")
    withheld = "rlcourse.worlds.crawler"
    edit(draft.public / "assignment.toml", "points = 10", f'withhold = ["{withheld}", "later.on"]')
    lay_out(draft.hidden, {"variants.toml": '[[wrong]]\nname = "no says"\nedits = []\n[[correct]]'})
    draft.seed_file.unlink()
    answer = (
        f"    # BEGIN SOLUTION q1\n    return {' + '.join('abcdefghijklm')}\n    # END SOLUTION"
    )
    (draft.solutions / "draft.py").write_text(f"def add():\n{answer}\n# BEGIN SOLUTON\n")
    lay_out(sums.course.public, {"worse/assignment.toml": "title = 'not closed"})
    assert find_leaks(sums) == []
    assert withheld in Release(sums).files["autograder/withheld.txt"].decode()

    (sums.public / "notes.txt").write_text(f'{answer}\nname = "no says"\nedits = []')
    assert [sentence.split(":")[0].split(" holds ")[1] for sentence in find_leaks(sums)] == [
        "a variant of draft",
        "text of solutions/draft.py",
    ]
    lay_out(sums.course.public, {"worse/assignment.toml": "withhold = ['not closed"})
    with pytest.raises(UsageError, match=r"worse.assignment\.toml"):
        find_leaks(sums)
