"""partner.txt, as people type it, and who gets which grade."""

import re

import pytest
from support.classes import lay_out, outcomes, read_grades
from support.courses import edit, make_course

from autograder.commands.batch import main
from autograder.staff.intake.partner_files import read_partner_file
from autograder.staff.roster.people import Directory, Person

ANA = Person("O'Vale, Ana", "1", aliases={"aovale"})
BEN = Person("Itō, Ben Kenji", "2", aliases={"bito", "ben.ito@example.edu"})
CY = Person("de la Cruz-Vega, Cy", "3", aliases={"cy", "0042"})
SAMS = [Person("Lee, Sam", str(n), aliases={f"slee{n}"}) for n in (4, 5)]
CLASS = Directory([ANA, BEN, CY, *SAMS, Person("One, Nora", "6", aliases={"none"})])


@pytest.mark.parametrize(
    ("text", "partner"),
    [
        ("Ben Ito", BEN),
        ("ito, ben", BEN),
        ("BEN KENJI ITŌ.", BEN),
        ("bito", BEN),
        ("Partner: @bito", BEN),
        ("Ben.Ito@Example.edu", BEN),
        ("Ben Ito <ben.ito@example.edu>", BEN),
        ("Ana O\u2019Vale (aovale)\nBen Ito (bito)\nSection 3", BEN),
        ("My partner is Ben Ito, and we had fun!", BEN),
        ("Partner-Ben Ito", BEN),
        ("Ito,Ben", BEN),
        ("Ben Ito".encode("utf-16").decode(errors="replace"), BEN),
        ("Cy de la Cruz Vega", CY),
        ("cy@example.edu", CY),
        ("ID: 42", CY),
        ("Sam Lee (slee5)", SAMS[1]),
        ("slee4 - Sam Lee", SAMS[0]),
        *[(text, None) for text in ("", "None.", "N/A", "-", "no partner", "I worked alone")],
        ("Ana O'Vale, no partner", None),
    ],
)
def test_a_clear_partner_file(text, partner):
    assert read_partner_file(text, ANA, CLASS)[:2] == (partner, "")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Sam Lee", "could mean Lee, Sam (4) or Lee, Sam (5)"),
        ("Ben Ito and cy", "more than one"),
        ("Ben Ito (slee4)", "more than one"),
        ("I worked alone. Thanks to Ben Ito for hints", "denies"),
        ("Bne Ito", "no other student"),
        ("Cy Twombly", "no other student"),
        ("bito@elsewhere.example", "no other student"),
        ("Ana O'Vale", "no other student"),
        ("Ben Ito " * 200, "too long"),
    ],
)
def test_an_unclear_partner_file_names_nobody(text, doubt):
    file = read_partner_file(text, ANA, CLASS)
    assert file.partner is None
    assert doubt in file.doubt


def test_who_gets_which_grade(batch, code):
    uploads = {
        "ana": (code.ten, "abe"),  # who uploaded nothing
        "bea": (code.ten, "bob"),  # who uploaded only partner.txt
        "bob": (None, "bea"),
        "cat": (code.ten, "cy"),  # one-sided
        "cy": (code.six, "none"),
        "dee": (code.ten, "dan"),  # both want dan
        "dot": (code.six, "dan"),
        "eve": (code.ten, "eli"),  # a pair whose uploads differ
        "eli": (code.six, "eve"),
        "fay": (code.six, "Zed Unknown"),
        "gus": (None, "ana"),  # who has never heard of him
        "hal": (code.ten, "ivy"),  # whose own upload is refused
    }
    files = {f"{who}/partner.txt": text for who, (_, text) in uploads.items()}
    files |= {f"{who}/sums.py": text for who, (text, _) in uploads.items() if text}
    grades = batch(files | {"ivy.zip": "x"}, roster="\n".join(["login", *uploads, "abe\ndan\nivy"]))
    assert outcomes(grades) == {
        **dict.fromkeys(["ana", "bea", "cat", "dee", "eve", "hal"], ("graded", "10")),
        **dict.fromkeys(["cy", "dot", "eli", "fay"], ("graded", "6")),
        **dict.fromkeys(["abe", "bob"], ("partner", "10")),
        "dan": ("missing", ""),
        "gus": ("no files", ""),
        "ivy": ("refused", ""),
    }
    told = {"cat": "one-sided", "dan": "conflict", "eli": "differently", "fay": "Zed Unknown"}
    for who, word in (told | {"gus": "conflict", "hal": "one-sided"}).items():
        assert word in grades[who]["attention"]
    assert not any(grades[who]["attention"] for who in ("ana", "abe", "bea", "bob"))


def test_a_pairs_files_count_for_both(tmp_path, code):
    assignment = make_course(tmp_path)
    manifest = assignment.public / "assignment.toml"
    edit(manifest, '["sums.py"]', '["sums.py", "extra.py"]\nattachments = ["essay.txt"]')
    lay_out(assignment.course.solutions, {"extra.py": ""})
    uploads = {
        "ana": {"sums.py": code.six, "extra.py": "a = 1", "partner.txt": "ben"},
        "ben": {"essay.txt": "words", "partner.txt": "ana"},
        "cat": {"sums.py": code.ten, "partner.txt": "dan"},
        "dan": {"extra.py": "a = 1", "partner.txt": "cat"},
    }
    for who, files in uploads.items():
        lay_out(tmp_path / "in" / who, files)
    out = tmp_path / "out"
    main([str(tmp_path / "in"), "--out", str(out), "--unconfined"], assignment.course)
    grades = read_grades(out)
    assert [(row["total"], row["attention"]) for row in grades.values()] == [
        ("6", ""),
        ("6", ""),
        ("10", ""),
        ("10", ""),
    ]
    for who, missing in {"ana": [], "ben": [], "cat": ["essay.txt"], "dan": ["essay.txt"]}.items():
        feedback = (out / "feedback" / f"{who}.txt").read_text()
        assert re.findall(r"(\S+) is missing", feedback) == missing
