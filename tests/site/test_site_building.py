"""What `site` refuses, and the parts of the workspace that need no browser."""

import io
import json
import re
import shutil
import subprocess
import zipfile

import pytest
from msgspec.structs import replace
from support.commands import ROOT, run
from support.courses import edit, make_course, solution_text
from support.grading import COURSE

from autograder.browser.opening import read_opened
from autograder.browser.places import Places
from autograder.browser.site.contents import release_for_browser
from autograder.browser.site.tools import FRONTEND, PINS
from autograder.model.assignment import Assignment
from autograder.model.results import CheckResult, Place
from autograder.staff.publishing.release import Release
from autograder.support.errors import UsageError

QLEARNING = Assignment.load(COURSE, "qlearning")
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="there is no npm on PATH")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_only_the_site_has_the_browsers_code():
    added = release_for_browser(QLEARNING).files.keys() - Release(QLEARNING).files.keys()
    assert {"autograder/browser/session.py", "rlcourse/workspace.py"} <= added
    assert not [name for name in release_for_browser(QLEARNING).files if "/staff/" in name]


def test_every_version_is_pinned_and_no_registry_is_named():
    for folder in (FRONTEND, ROOT):
        assert not re.search(r'": "[\^~]', (folder / "package.json").read_text())
        assert not re.search(r'"resolved": "\w+:', (folder / "package-lock.json").read_text())
    assert all("==" in line for line in PINS.read_text().splitlines() if line[0] != "#")


def test_missing_tools_and_another_site_are_named(tmp_path):
    done = run("grader.py", "site", "--out", tmp_path / "new", PATH=str(tmp_path))
    assert done.returncode == 2 and "needs npm and node" in done.stderr
    (tmp_path / "index.html").write_text("The course's home page")
    done = run("grader.py", "site", "--out", tmp_path)
    assert done.returncode == 2 and "belongs to another site" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


@needs_npm
@pytest.mark.slow
def test_an_assignment_whose_packages_are_not_built_for_the_browser_is_refused(tmp_path):
    done = run("grader.py", "site", "-A", "crowd", "--out", tmp_path / "site")
    assert done.returncode == 2 and re.search("this assignment needs .*piqp", done.stderr)
    assert not (tmp_path / "site").exists()


@needs_npm
@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("test_cases/public/sums/handout.md", "# sums", "SOLUTION", "holds text of solutions"),
        (
            "solutions/sums.py",
            "def mean",
            "import threading\nthreading.Thread().start()\ndef mean",
            "in the browser's Python",
        ),
    ],
)
def test_a_leak_or_a_solution_that_fails_in_the_browser_is_refused(
    tmp_path, file, old, new, reason
):
    sums = make_course(tmp_path)
    edit(sums.course.root / file, old, new.replace("SOLUTION", solution_text(sums)))
    done = run("grader.py", "site", "--out", tmp_path / "site", cwd=sums.course.root, timeout=900)
    assert done.returncode == 1 and reason in done.stderr
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"analysis.py": "é = 1\n".encode()},
        {"Analysis (1).py": "é = 1\r\n".encode("utf-8-sig")},
        {"analysis.py.txt": "é = 1\r\n".encode("utf-16")},
        {"analysis.py": "é = 1\r".encode("cp1252")},
        {"work.ZIP": zipped({"analysis.py": "é = 1\n", "packed-from.txt": "download"})},
        {"work.zip": zipped({"a\\Analysis.py": "é = 1\n", "grader.py": "", "a/x.pyc": "\0"})},
        {"work.zip": zipped({"a/analysis.py": "é = 1\n", "__MACOSX/a/._analysis.py": "\0"})},
    ],
)
def test_a_file_opens_however_it_was_saved(files):
    opened = read_opened(QLEARNING.manifest, files)
    assert (opened.texts, opened.others) == ({"analysis.py": "é = 1\n"}, {})


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"analysis.py": b"", "analysis (1).py": b""}, "are both analysis.py"),
        ({"analysis.py": b"#" * 2**21}, "larger than the limit"),
        ({"analysis.py": bytes(range(256))}, "not plain text"),
        ({"cat.png": b"picture"}, "does not ask for it"),
        ({"work.zip": b"not a zip"}, "damaged"),
        ({"work.zip": zipped({"other.py": ""})}, "has none of"),
        ({"work.zip": zipped({"a/analysis.py": "", "b/analysis.py": ""})}, "in 2 folders"),
        ({"work.zip": zipped({"analysis.py": "#" * 60_000_000})}, "larger than the limit"),
        ({"work.zip": zipped({"analysis.py": "", "analysis copy.py": ""})}, "several copies"),
    ],
)
def test_files_that_cannot_be_opened_are_refused_with_the_reason(files, reason):
    with pytest.raises(UsageError, match=reason):
        read_opened(QLEARNING.manifest, files)


def test_the_partner_file_opens_as_text_whatever_its_name():
    manifest = replace(QLEARNING.manifest, partner_file="PARTNER")
    opened = read_opened(manifest, {"PARTNER": b"Bo\r\n"})
    assert (opened.texts, opened.others) == ({"PARTNER": "Bo\n"}, {})


def test_a_zipped_project_gives_only_the_submission():
    own = {"analysis.py": "import util, tools.maths\n", "tools/maths.py": "", "partner.txt": "Bo"}
    project = own | {"util.py": "stale = 1", "unused.py": "", "test_cases/q1/CONFIG": ""}
    files = {"project.zip": zipped({f"project/{name}": text for name, text in project.items()})}
    assert read_opened(QLEARNING.manifest, files).texts == own


@needs_npm
def test_plain_formulas_become_tex_and_code_does_not():
    blocks = {
        "w_i  ←  w_i + alpha · Q1(s', a*)": [r"w_{i}\leftarroww_{i}+\alpha\cdotQ_{1}(s',a^*)"],
        "V  =  Σ over s of  sqrt(ln N(s))     G = 0": [r"V=\sum_{s}\sqrt{\lnN(s)}", "G=0"],
        "x = max(values)": None,
    }
    script = f"""import {{ formulasToTex }} from "./formulas.js";
        const formulas = {json.dumps(list(blocks))}.map(formulasToTex);
        console.log(JSON.stringify(formulas).replaceAll(" ", ""))"""
    said = subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=FRONTEND)
    assert json.loads(said) == list(blocks.values())


def test_a_failure_leads_to_the_students_own_work_by_the_fields_of_its_result():
    lines = [
        "class A:",
        "    def given(self): return self.table[0]",
        "    def passes_on(self, x): return self.read(x)",
        "    def read(self, x): return x + 1",
        "    def learn(self): self.table = [self.read(0), self.read(1)]",
        "    def later(self): util.raiseNotDefined()",
    ]
    places = Places({"a.py": "\n".join(lines)}, {"a.py": "\n".join(lines[:2])})

    def leads_to(name, status, *chains, **fields):
        check = CheckResult(name, name, "given", status, False, 1, "given is wrong.", **fields)
        places.add(check, [tuple(("a.py", line) for line in chain) for chain in chains])
        return [place.line for place in places.of(check)]

    learning = ([2], [5], [5, 4])
    assert leads_to("learns", "failed", *learning) == [5, 4]
    assert leads_to("learns_once", "passed", *learning) == []
    assert leads_to("reads", "failed", *learning, [3], [3, 4]) == [4, 5]
    assert leads_to("waits", "blocked", blocked_by="reads") == [4, 5]
    assert leads_to("raises", "error", *learning, place=Place("a.py", 2)) == [2]
    assert leads_to("stub", "error", [6], not_written="later, at line 6 of a.py") == [6]
