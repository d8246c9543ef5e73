"""A download in an editor: imports, completion, the Run button, and --watch."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import unquote
from xml.etree import ElementTree

import jedi
import pytest
from support.commands import ROOT, run
from support.courses import submit
from support.grading import COURSE

from autograder.model.assignment import Assignment
from autograder.submission.fingerprints import is_stub, with_run_button, without_run_button
from autograder.support.bundle import write_folder
from rlcourse.loader import FLAT_NAMES

STUB = "student/qlearningAgents.py"
TYPED = """

class Mine(QLearningAgent):
    def typing(self):
        self.getLegalActions
        util.flipCoin
        SimpleExtractor
        Directions
"""
# Where each of those last lines leads, and another name that must be offered on the first two.
DEFINED_IN = ["learningAgents.py", "util.py", "featureExtractors.py", "game.py"]
OFFERED = ["discount", "Counter"]


@pytest.fixture
def home(qlearning_files, tmp_path, monkeypatch):
    write_folder(tmp_path / "my cöurse", qlearning_files)
    monkeypatch.chdir(tmp_path / "my cöurse")
    return tmp_path / "my cöurse"


def typed_into(path):
    """Add TYPED to the file, and return its text and its last lines with their numbers from 0."""
    text = path.read_text(encoding="utf-8") + TYPED
    path.write_text(text, encoding="utf-8")
    return text, list(enumerate(text.splitlines()))[-len(DEFINED_IN) :]


@pytest.mark.slow
def test_jedi_completes_and_finds_the_source(home):
    _, lines = typed_into(home / STUB)
    project = jedi.get_default_project(home / "student")
    script = jedi.Script(path=home / STUB, project=project)
    for (number, line), file in zip(lines, DEFINED_IN, strict=True):
        [found] = script.goto(number + 1, len(line), follow_imports=True)
        assert found.module_path.resolve() == home / "rlcourse/classic" / file
    for (number, line), name in zip(lines, OFFERED, strict=False):
        assert name in {each.name for each in script.complete(number + 1, line.index(".") + 1)}


@contextmanager
def language_server(program, folder):
    """Start it as an editor does, and yield a function that sends a message and awaits a reply."""
    pipe = subprocess.PIPE
    with subprocess.Popen([program, "--stdio"], stdin=pipe, stdout=pipe) as server:

        def send(method, params, *, reply=True):
            message = {"jsonrpc": "2.0", "method": method, "params": params}
            body = json.dumps(message | ({"id": method} if reply else {})).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()
            while reply:
                length = int(server.stdout.readline().split()[1])
                server.stdout.readline()
                if (answer := json.loads(server.stdout.read(length))).get("id") == method:
                    return answer["result"]
            return None

        try:
            folders = [{"uri": folder.as_uri(), "name": "course"}]
            send("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
            send("initialized", {}, reply=False)
            send("workspace/didChangeConfiguration", {"settings": {}}, reply=False)
            yield send
        finally:
            server.kill()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pyright"), reason="pyright is not on PATH")
def test_pyright_resolves_completes_and_finds_the_source(home):
    (home / "student/flat.py").write_text("".join(f"import {name}\n" for name in FLAT_NAMES))
    (home / "student/wrong.py").write_text("import no_such_module\n")
    checked = subprocess.run(["pyright", "--outputjson", "student"], capture_output=True)
    problems = json.loads(checked.stdout)["generalDiagnostics"]
    assert [each["message"] for each in problems] == [
        'Import "no_such_module" could not be resolved'
    ]

    text, lines = typed_into(home / STUB)
    document = {"uri": (home / STUB).as_uri()}
    with language_server(shutil.which("pyright-langserver"), home) as send:
        opened = document | {"languageId": "python", "version": 1, "text": text}
        send("textDocument/didOpen", {"textDocument": opened}, reply=False)

        def ask(what, line, character):
            position = {"line": line, "character": character}
            return send(f"textDocument/{what}", {"textDocument": document, "position": position})

        for (number, line), file in zip(lines, DEFINED_IN, strict=True):
            found = ask("definition", number, len(line) - 1)
            assert unquote(found[0]["uri"]).endswith(f"my cöurse/rlcourse/classic/{file}")
        for (number, line), name in zip(lines, OFFERED, strict=False):
            offered = ask("completion", number, line.index(".") + 1)["items"]
            assert name in {each["label"] for each in offered}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pyright"), reason="pyright is not on PATH")
def test_pyright_resolves_the_imports_of_every_stub():
    command = ["pyright", "--outputjson", "--pythonpath", sys.executable, "student"]
    report = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True).stdout)
    assert report["summary"]["filesAnalyzed"] == len(list(ROOT.glob("student/**/*.py")))
    assert report["generalDiagnostics"] == []


def test_pycharm_is_told_the_folder_of_every_flat_name(home):
    [module] = ElementTree.parse(home / ".idea/modules.xml").iter("module")
    settings = ElementTree.parse(module.get("filepath").replace("$PROJECT_DIR$", str(home)))
    urls = [each.get("url") for each in settings.iter("sourceFolder")]
    folders = {url.removeprefix("file://$MODULE_DIR$/") for url in urls}
    for target in FLAT_NAMES.values():
        assert target.rpartition(".")[0].replace(".", "/") in folders


@pytest.mark.slow
def test_the_run_button_grades_or_runs_the_students_own_main_block(home):
    pressed = run("qlearningAgents.py", cwd=home / "student")
    assert "Next: write QLearningAgent.getQValue" in pressed.stdout
    with (home / STUB).open("a") as file:
        file.write("\nif __name__ == '__main__':\n    print(util.Counter()['a'] + 7)\n    1 / 0\n")
    pressed = run(STUB, cwd=home)
    assert (pressed.returncode, pressed.stdout) == (1, "7\n")
    assert pressed.stderr.endswith("    1 / 0\nZeroDivisionError: division by zero\n")


def test_a_named_file_is_graded_where_it_lies(sums, tmp_path):
    folder = submit(sums, tmp_path / "loop dir", spread="return 0")
    said = run("grader.py", folder / "sums.py", "--public-only", cwd=sums.course.root).stdout
    assert "Total: 6/10" in said
    assert f'grader.py --code "{folder.as_posix()}" -t ' in said
    assert "neither a command nor a Python file" in run("grader.py", "pakc").stderr


@pytest.mark.parametrize(
    "stub", ["", "x = 1", '"""Doc."""\n\nimport util\n', "from __future__ import annotations\n"]
)
def test_the_run_button_can_be_added_to_any_stub_and_taken_off(stub):
    runnable = with_run_button(stub, 2)
    compile(runnable, "stub.py", "exec")
    assert without_run_button(runnable) == stub != runnable


def test_every_stub_of_the_course_has_a_run_button_and_is_still_known():
    for assignment in Assignment.load_all(COURSE):
        for name in assignment.manifest.files:
            path = assignment.student / name
            text = path.read_text(encoding="utf-8")
            depth = len(path.relative_to(ROOT).parts) - 1
            assert text == with_run_button(without_run_button(text), depth), path
            assert is_stub(assignment.public, name, text)


def test_watch_grades_each_save_and_says_what_changed(sums):
    command = [sys.executable, "grader.py", "--watch", "--public-only"]
    with subprocess.Popen(
        command, cwd=sums.course.root, stdout=subprocess.PIPE, text=True
    ) as watch:

        def next_report():
            return "".join(
                iter(watch.stdout.readline, "Save a file to grade it again. Ctrl-C stops.\n")
            )

        try:
            assert "Total: 0/10" in next_report()
            submit(sums, sums.student, top="from helpers import *")
            (sums.student / "helpers.py").touch()
            while "Total: 10/10" not in (report := next_report()):
                pass
            assert "from 0 to 10 points" in report
            assert "Now passes: mean_of_a_pair" in report
            (sums.student / "helpers.py").write_text("max = min")
            report = next_report()
            assert "from 10 to 6 points" in report
            assert "No longer passes: spread" in report
        finally:
            watch.kill()
