"""A confined worker against files and a loopback listener that these tests set up."""

import os
import socket
import subprocess
import sys

import pytest
from support.courses import MEAN, edit, submit
from support.grading import check, grade, scores, skip_unless_confined

from autograder.support.errors import UsageError


@pytest.fixture(autouse=True)
def confined():
    skip_unless_confined()


def outcomes(assignment, tmp_path, attempts, **options):
    """Have student code try each statement, and return those that were not denied."""
    body = (
        "import fcntl, os, resource, shutil, signal, socket, subprocess\n"
        "allowed = []\n"
        f"for attempt in {attempts!r}:\n"
        "    try: exec(attempt); allowed.append(attempt)\n"
        "    except (PermissionError, ValueError): pass\n"
        "raise LookupError(allowed)"
    )
    result = grade(assignment, submit(assignment, tmp_path / "code", mean=body), **options)
    assert scores(result) == {"q1": 0, "q2": 4}
    return check(result, "mean_of_a_pair").message.rpartition("LookupError: ")[2]


def test_it_reads_nothing_but_python_the_library_and_its_own_files(sums, tmp_path):
    classmate = submit(sums, tmp_path / "classmate")
    secrets = [
        sums.course.solutions / "sums.py",
        sums.public / "test_public.py",
        sums.hidden / "hidden.toml",
        classmate / "sums.py",
        f"/proc/{os.getpid()}/environ",
    ]
    attempts = [f"open({str(path)!r})" for path in secrets] + [f"os.listdir({str(tmp_path)!r})"]
    assert outcomes(sums, tmp_path, [*attempts, "open(__file__)"]) == "['open(__file__)']"


def test_it_changes_nothing_outside_its_scratch_folder(sums, tmp_path):
    manifest = sums.public / "assignment.toml"
    before, path = (manifest.read_bytes(), manifest.stat()), repr(str(manifest))
    attempts = [
        f"open({path}, 'a')",
        f"os.open({path}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({path}, 0)",
        f"os.remove({path})",
        f"os.rename({path}, 'mine')",
        f"os.link({path}, 'mine')",
        f"open({str(tmp_path / 'new')!r}, 'w')",
        "open('../../canary', 'w')",
        "open('notes', 'w')",
    ]
    assert outcomes(sums, tmp_path, attempts) == """["open('notes', 'w')"]"""
    # These report success, so that shutil.copy works, and must change nothing.
    ignored = f"import os; os.chmod({path}, 0o777); os.utime({path}, (0, 0))"
    assert grade(sums, submit(sums, tmp_path / "code", top=ignored)).score == 10
    assert manifest.read_bytes() == before[0]
    assert manifest.stat().st_ctime_ns == before[1].st_ctime_ns


def test_it_opens_no_socket(sums, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        attempts = [
            f"socket.socket().connect({address})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})",
            "socket.socket(socket.AF_UNIX)",
            "socket.socketpair()",
        ]
        assert outcomes(sums, tmp_path, attempts) == "[]"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_it_starts_and_touches_no_process(sums, tmp_path):
    wait = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(wait, stdin=subprocess.PIPE) as sibling:
        attempts = [
            "os.fork() or os._exit(0)",
            "subprocess.run(['true'])",
            f"os.execv({sys.executable!r}, ['python', '-c', ''])",
            f"os.kill({sibling.pid}, signal.SIGTERM)",
            f"resource.prlimit({sibling.pid}, resource.RLIMIT_CPU, (0, 0))",
            f"os.setpriority(os.PRIO_PROCESS, {sibling.pid}, 19)",
            f"fcntl.fcntl(0, fcntl.F_SETOWN, {sibling.pid})",
            "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        ]
        assert outcomes(sums, tmp_path, attempts) == "[]"
        assert sibling.poll() is None


def test_ordinary_python_still_works(sums, tmp_path):
    body = (
        "import concurrent.futures, decimal, hashlib, json, logging, sqlite3, tempfile, numpy\n"
        "with tempfile.NamedTemporaryFile() as file: file.write(b'x')\n"
        "with concurrent.futures.ThreadPoolExecutor(2) as pool:\n"
        "    return pool.submit(numpy.mean, numbers).result()"
    )
    result = grade(sums, submit(sums, tmp_path / "code", mean=body))
    assert (result.score, result.confinement) == (10, "full")


def test_it_sees_none_of_the_judges_environment(sums, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    body = f"import os; assert 'COURSE_TOKEN' not in os.environ\n{MEAN}"
    assert grade(sums, submit(sums, tmp_path / "code", mean=body)).score == 10


def test_filling_the_scratch_folder_is_stopped(sums, tmp_path):
    limits = "has_hidden_checks = true\n[limits]\nscratch_mb = 1"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    body = "for n in range(9): open(str(n), 'w').write('x' * 500_000)\nwhile True: pass"
    result = grade(sums, submit(sums, tmp_path / "code", mean=body))
    assert "more than 1 MB of files" in check(result, "mean_of_a_pair").message


def test_a_withheld_module_can_be_neither_imported_nor_read(sums, tmp_path, monkeypatch):
    library = tmp_path / "site" / "toolbox"
    library.mkdir(parents=True)
    for name in ("__init__", "helpers", "answers"):
        (library / f"{name}.py").write_text("")
    monkeypatch.syspath_prepend(library.parent)
    keys = (
        'has_hidden_checks = true\nwithhold = ["toolbox.answers"]\nlibrary.packages = ["toolbox"]'
    )
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", keys)
    # The checks import it once the workers' rules are made, and so write its compiled copy.
    (library / "__pycache__").mkdir()
    fixture = "import pytest\n@pytest.fixture(autouse=True)\ndef late(): import toolbox.answers"
    (sums.public / "conftest.py").write_text(fixture)
    compiled = library / "__pycache__" / f"answers.{sys.implementation.cache_tag}.pyc"
    secrets = [f"open({str(path)!r})" for path in (library / "answers.py", compiled)]
    attempts = ["import toolbox.helpers", *secrets]
    assert outcomes(sums, tmp_path, attempts) == "['import toolbox.helpers']"
    result = grade(sums, submit(sums, tmp_path / "code", mean="import toolbox.answers"))
    assert "does an assignment's task" in check(result, "mean_of_a_pair").message


def test_a_link_to_the_solution_is_not_followed(sums, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "sums.py").symlink_to(sums.course.solutions / "sums.py")
    result = grade(sums, tmp_path / "code")
    assert result.score == 0
    assert "is a link" in check(result, "mean_of_a_pair").message


def test_without_confinement_a_student_is_graded_and_a_class_is_refused(sums):
    result = grade(sums, sums.course.solutions, backend="spawned")
    assert (result.score, result.confinement) == (10, "none")
    with pytest.raises(UsageError, match="Linux container or WSL"):
        grade(sums, sums.course.solutions, backend="spawned", require_confinement=True)


def test_the_worker_runs_the_judges_copy_of_the_library(sums, tmp_path, monkeypatch):
    """A student's download must win over an older one that is installed."""
    download = tmp_path / "download" / "rlcourse"
    download.mkdir(parents=True)
    (download / "__init__.py").write_text("NEWER = True")
    monkeypatch.syspath_prepend(download.parent)
    keys = 'has_hidden_checks = true\nlibrary.packages = ["rlcourse"]'
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", keys)
    assert (
        grade(sums, submit(sums, tmp_path / "code", top="from rlcourse import NEWER")).score == 10
    )
