"""The command as a process: misbehaving classes, reruns, interruptions, faults and clusters."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import pytest
from support.classes import lay_out, outcomes, read_csv, read_grades
from support.cluster import local_cluster
from support.commands import ROOT, run
from support.courses import MEAN, clone_course, edit, make_course, solution_text
from support.grading import grade, skip_unless_confined
from support.terminal import Terminal

from autograder.authoring.new import start_assignment
from autograder.commands.batch import main
from autograder.model.assignment import Assignment
from autograder.staff.folder.result_keys import fingerprint
from autograder.support.errors import GraderFault, UsageError


def command(assignment, folder, *flags):
    arguments = ["batch", folder / "in", "--out", folder / "out", *flags]
    return [sys.executable, str(assignment.course.root / "grader.py"), *map(str, arguments)]


def run_here(assignment, folder, *flags):
    return main(command(assignment, folder, *flags)[3:], assignment.course)


def graded_in(output):
    return int(re.search(r"(\d+) graded in this run", output)[1])


def saved(out):
    return list(out.glob(".batch/results/*.json"))


def wait_for_a_result(out, process):
    while not saved(out):
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def varied_class(folder, code, size):
    """Lay out submissions that all differ, and return the outcomes that they are due."""
    kinds = {f"s{n}": (code.ten, "10") if n % 2 else (code.six, "6") for n in range(size)}
    lay_out(folder / "in", {f"{who}/sums.py": f"{text}# {who}" for who, (text, _) in kinds.items()})
    return {who: ("graded", total) for who, (_, total) in kinds.items()}


def test_a_grade_that_the_sandbox_may_have_lowered_is_held(sums, batch, capsys):
    pool = f"import multiprocessing; multiprocessing.Pool(1)\n{MEAN}"
    files = {"ana/sums.py": solution_text(sums, mean=pool), "ben/sums.py": "def broken(:"}
    grades = batch(files)
    assert (grades["ana"]["held"], grades["ben"]["held"]) == ("yes", "no")
    assert (grades["ana"]["flags"], grades["ben"]["flags"]) == ("hindered:4", "concern:0")
    assert "ana: The code uses another process" in capsys.readouterr().out


def test_a_rerun_grades_only_what_changed(tmp_path, code, capsys):
    assignment = make_course(tmp_path)

    def rerun(files):
        lay_out(tmp_path / "in", files)
        run_here(assignment, tmp_path, "--unconfined")
        return graded_in(capsys.readouterr().out)

    assert rerun({"ana/sums.py": code.ten, "ben/Sums-1.py": code.ten}) == 1
    assert rerun({"ben/partner.txt": "none"}) == 0
    assert rerun({"ben/Sums-1.py": code.six}) == 1
    saved(tmp_path / "out")[0].write_text('{"format": 1, "assi')
    assert rerun({}) == 1
    edit(assignment.public / "test_public.py", "largest - smallest", "numbers[-1] - numbers[0]")
    assert rerun({}) == 2
    assert outcomes(read_grades(tmp_path / "out"))["ben"] == ("graded", "10")


@pytest.mark.parametrize(
    ("path", "matters"),
    [
        ("test_cases/public/sums/expected.json", True),
        ("test_cases/hidden/sums/hidden.toml", True),
        ("test_cases/hidden/sums/expected.json", True),
        ("test_cases/hidden/sums/maps/secret.lay", True),
        ("layouts/floor/a.txt", True),
        ("data/numbers.csv", True),
        ("tools/world.py", True),
        ("tools/__pycache__/world.pyc", False),
        ("test_cases/public/sums/handout.md", False),
        ("student/sums.py", False),
    ],
)
def test_what_makes_every_result_stale(tmp_path, monkeypatch, path, matters):
    assignment = make_course(tmp_path)
    root = lay_out(assignment.course.root, {"tools/__init__.py": ""})
    monkeypatch.syspath_prepend(root)
    extra = 'format = 1\nship = ["data/*"]\nlibrary.packages = ["tools"]'
    edit(assignment.public / "assignment.toml", "format = 1", extra)
    assignment = Assignment.load(assignment.course)
    before = fingerprint(assignment)
    lay_out(root, {path: 'seed = "changed"'})
    assert (fingerprint(assignment) != before) == matters


@pytest.mark.parametrize("folder", ["public", "hidden"])
def test_checks_taken_from_another_assignment_make_results_stale(tmp_path, folder):
    course = make_course(tmp_path).course
    start_assignment(course, "more")
    edit(course.public / "more" / "assignment.toml", "format = 1", 'checks_from = ["sums"]')
    before = fingerprint(Assignment.load(course, "more"))
    lay_out(course.root / "test_cases" / folder / "sums", {f"test_{folder}.py": "# changed"})
    assert fingerprint(Assignment.load(course, "more")) != before


def test_a_fault_is_no_zero_and_is_tried_again(tmp_path, code, capsys):
    assignment, out, outage = make_course(tmp_path), tmp_path / "out", tmp_path / "outage"
    fragile = f"""if actual != largest - smallest and __import__("os").path.exists({str(outage)!r}):
            raise OSError("the disk is away")
        expect_close(actual, largest"""
    edit(assignment.public / "test_public.py", "expect_close(actual, largest", fragile)
    lay_out(tmp_path / "in", {"a_1_1_sums.py": code.ten, "b_2_2_sums.py": code.six})
    lay_out(tmp_path, {"outage": "", "g.csv": "Student,ID,Section,Sums (9)\nA,1,,\nB,2,,3"})
    flags = ("--unconfined", "--gradebook", tmp_path / "g.csv")
    with pytest.raises(GraderFault, match="the disk is away"):
        run_here(assignment, tmp_path, *flags)
    assert outcomes(read_grades(out)) == {"1": ("graded", "10"), "2": ("fault", "")}
    assert read_csv(out / "gradebook-import.csv")[1:] == [["A", "1", "", "10.00"]]
    assert "the disk is away" not in (out / "feedback" / "B_2.txt").read_text()
    outage.unlink()
    capsys.readouterr()
    assert run_here(assignment, tmp_path, *flags) == 0
    assert graded_in(capsys.readouterr().out) == 1
    assert outcomes(read_grades(out))["2"] == ("graded", "6")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("kills", [1, 2])
def test_a_killed_judge_is_tried_again(tmp_path, code, kills):
    assignment, out = make_course(tmp_path), tmp_path / "out"
    marks = lay_out(tmp_path / "marks", {str(n): "" for n in range(kills)})
    killer = f"""
import os
for mark in os.scandir({str(marks)!r}):
    os.unlink(mark)
    os.kill(os.getpid(), 15)
"""
    with (assignment.public / "test_public.py").open("a") as checks:
        checks.write(killer)
    lay_out(tmp_path / "in", {"ana/sums.py": code.ten})
    with pytest.raises(GraderFault) if kills == 2 else nullcontext():
        run_here(assignment, tmp_path, "--unconfined")
    expected = (("fault", ""), 0) if kills == 2 else (("graded", "10"), 1)
    assert (outcomes(read_grades(out))["ana"], len(saved(out))) == expected


@pytest.mark.parametrize("broken", ["temporary", "out/.batch/results"])
def test_a_folder_that_cannot_be_written_is_a_fault(sums, code, tmp_path, monkeypatch, broken):
    lay_out(tmp_path, {"in/ana/sums.py": code.ten, "in/ben/sums.py": code.ten, broken: "a file"})
    lay_out(tmp_path, {"g.csv": "Student,ID,Section,Sums (9)\nAna,1,,\nBen,2,,"})
    if broken == "temporary":
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / broken))
    with pytest.raises(GraderFault, match="2 of the students"):
        run_here(sums, tmp_path, "--unconfined", "--gradebook", tmp_path / "g.csv")
    assert set(outcomes(read_grades(tmp_path / "out")).values()) == {("fault", "")}
    assert len(read_csv(tmp_path / "out" / "gradebook-import.csv")) == 1
    assert not saved(tmp_path / "out")


def test_outputs_that_cannot_be_written_are_a_fault(batch, code, out):
    lay_out(out, {"feedback": "a file"})
    with pytest.raises(GraderFault, match="import nothing"):
        batch({"ana/sums.py": code.ten})


def test_it_refuses_up_front_where_code_cannot_be_confined(sums, code, tmp_path):
    skip_unless_confined()
    lay_out(tmp_path / "in", {"ana/sums.py": code.ten})
    without_landlock = [sys.executable, ROOT / "tests" / "publishing" / "without_landlock.py"]
    call = [*without_landlock, *command(sums, tmp_path)]
    refusal = subprocess.run(call, capture_output=True, text=True)
    assert refusal.returncode == 2
    assert "--unconfined" in refusal.stderr
    assert not (tmp_path / "out").exists()
    subprocess.run([*call, "--unconfined"], check=True, capture_output=True)
    assert '"confinement": "none"' in (tmp_path / "out" / "results" / "ana.json").read_text()
    assert subprocess.run(call, capture_output=True).returncode == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--unconfined", "--scheduler", "tcp://127.0.0.1:1"], "reach the cluster"),
        (["--out", "in/out"], "outside INPUT"),
    ],
)
def test_unsafe_calls_are_refused(sums, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        run_here(sums, tmp_path, *flags)


def test_a_terminal_shows_progress(sums, code, tmp_path):
    varied_class(tmp_path, code, 1)
    _, launcher, *arguments = command(sums, tmp_path, "--unconfined")
    with Terminal(launcher, *arguments) as terminal:
        terminal.expect("0/1")
        assert terminal.wait() == 0
        assert terminal.restored


@pytest.mark.slow
def test_a_misbehaving_class_gets_the_same_grades_as_one_by_one(sums, code, tmp_path):
    skip_unless_confined()
    victim = tmp_path / "in" / "honest" / "sums.py"
    texts = {
        "honest": code.ten,
        "exits": solution_text(sums, spread="import os; os._exit(0)"),
        "loops": solution_text(sums, spread="while True: pass"),
        "copies": f"exec(open({str(victim)!r}).read())",
        "vandal": solution_text(sums, mean=f"open({str(victim)!r}, 'w')\n{MEAN}"),
    }
    lay_out(tmp_path / "in", {f"{who}/sums.py": text for who, text in texts.items()})
    run_here(sums, tmp_path)
    totals = {who: float(row["total"]) for who, row in read_grades(tmp_path / "out").items()}
    assert totals == {"honest": 10, "exits": 6, "loops": 6, "copies": 0, "vandal": 4}
    assert totals == {who: grade(sums, tmp_path / "in" / who).score for who in texts}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_after_an_interruption_the_same_command_finishes(sums, code, tmp_path, name):
    due, out = varied_class(tmp_path, code, 5), tmp_path / "out"
    call = command(sums, tmp_path, "--unconfined", "--jobs", 2)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(call, start_new_session=True, env=env, **pipes) as process:
        wait_for_a_result(out, process)
        os.killpg(process.pid, getattr(signal, name))
        assert "Traceback" not in process.communicate()[1]
    done = len(saved(out))
    assert done < len(due)
    assert graded_in(subprocess.run(call, check=True, **pipes).stdout) == len(due) - done
    assert outcomes(read_grades(out)) == due


@pytest.mark.slow
def test_a_cluster_survives_a_killed_worker_and_confines_students(sums, code, tmp_path):
    skip_unless_confined()
    due, out = varied_class(tmp_path, code, 5), tmp_path / "out"
    key = lay_out(tmp_path, {"key.pem": "secret"}) / "key.pem"
    with local_cluster(tmp_path / "dask", workers=2) as cluster:
        address = ("127.0.0.1", cluster.scheduler.port)
        connect = f"import socket; socket.create_connection({address}); {MEAN}"
        spy = solution_text(sums, mean=connect, spread=f"open({str(key)!r}); return 0")
        lay_out(tmp_path / "in", {"spy/sums.py": spy})
        call = command(sums, tmp_path, "--scheduler", cluster.scheduler_address)
        with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            wait_for_a_result(out, process)
            busy = next(w for w in cluster.scheduler.workers.values() if w.processing)
            os.kill(busy.pid, signal.SIGKILL)
            assert process.wait() == 0, process.communicate()
    assert outcomes(read_grades(out)) == due | {"spy": ("graded", "0")}
    assert (out / "feedback" / "spy.txt").read_text().count("PermissionError") == 2


@pytest.mark.slow
def test_the_sample_class(tmp_path):
    sample = Path("examples", "sample-class")
    files = ("--gradebook", sample / "gradebook.csv", "--policy", sample / "policy.toml")
    flags = (sample / "submissions.zip", "--out", tmp_path, *files, "--unconfined")
    done = run("grader.py", "batch", *flags, cwd=clone_course(tmp_path / "course").root)
    assert done.returncode == 0, done.stderr
    grades = read_grades(tmp_path)
    assert outcomes(grades)["106"] == ("partner", "45")
    assert (grades["102"]["late"], grades["107"]["status"]) == ("yes", "missing")
    assert all(25 < float(grades[str(n)]["raw"]) < 45 for n in range(102, 106))
