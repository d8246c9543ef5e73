from support.classes import lay_out
from support.commands import run
from support.courses import edit, solution_text, submit
from support.publishing import contents


def pack(sums, *options):
    done = run("grader.py", "pack", *options, cwd=sums.course.root)
    archive = sums.course.root / "sums-submission.zip"
    return done, contents(archive) if archive.exists() else None


def ask_for_an_essay(sums):
    edit(
        sums.public / "assignment.toml", "partner_file", 'attachments = ["essay.txt"]\npartner_file'
    )


def test_only_what_is_handed_in_is_packed(sums):
    ask_for_an_essay(sums)
    student = submit(sums, sums.course.student, spread="return 0")
    (student / "util.py").write_text("stale = True")
    (student / "sums copy.py").write_text("older = True")
    (student / "Partner.txt.txt").write_bytes("\ufeffZoë Ito\r\n".encode())
    (sums.course.root / "essay.txt").write_text("It works.")
    done, files = pack(sums)
    assert done.returncode == 0
    assert set(files) == {"sums.py", "essay.txt", "partner.txt"}
    assert files["sums.py"] == (student / "sums.py").read_bytes()
    assert "partner.txt says: Zoë Ito" in done.stdout
    assert "Public checks: 6/10" in done.stdout
    assert "provisional" in done.stdout


def test_a_file_that_does_not_compile_is_named_and_packed_all_the_same(sums):
    ask_for_an_essay(sums)
    submit(sums, sums.course.student, top="print 'hello'")
    done, files = pack(sums)
    assert done.returncode == 1
    assert "sums.py, line 1" in done.stdout
    assert "Python 2" in done.stdout
    assert "essay.txt, which is missing" in done.stdout
    assert list(files) == ["sums.py"]


def test_nothing_is_packed_without_one_clear_copy(sums):
    student = sums.course.student
    (student / "sums.py").unlink()
    done, files = pack(sums)
    assert (done.returncode, files) == (2, None)
    assert "sums.py is missing" in done.stderr
    (student / "sums (1).py").write_text(solution_text(sums))
    (student / "sums (2).py").write_text(solution_text(sums, mean="return 0"))
    done, files = pack(sums)
    assert (done.returncode, files) == (2, None)
    assert "2 different files could be sums.py" in done.stderr


def test_own_modules_are_packed_and_every_file_keeps_its_bytes(sums):
    ask_for_an_essay(sums)
    top = "# coding: cp1252\nimport statistics\nfrom tools.maths import average as médiane"
    code = solution_text(sums, top=top, mean="return médiane(numbers)")
    handed_in = {
        "sums.py": code.encode("cp1252"),
        "tools/maths.py": b"from statistics import fmean as average\r\n",
        "partner.txt": "Zoë Ito\r\n".encode("utf-16"),
        "essay.txt": "\r\n".encode("utf-16"),
    }
    lay_out(sums.student, handed_in | {"statistics.py": "raise SystemExit", "unused.py": ""})
    done, files = pack(sums)
    assert (done.returncode, files) == (0, handed_in)
    assert "partner.txt says: Zoë Ito\n" in done.stdout
    assert "essay.txt, which is empty" in done.stdout
    assert "Public checks: 10/10" in done.stdout


def test_code_in_utf_16_is_explained_and_the_assignments_own_folder_is_used(sums):
    lay_out(sums.course.student, {"sums/sums.py": solution_text(sums).encode("utf-16")})
    done, _ = pack(sums)
    assert done.returncode == 1
    assert "saved as UTF-16" in done.stdout
