"""A grade belongs to the code: a busy, full or broken machine never changes it."""

import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from support.commands import run
from support.courses import MEAN, edit, submit
from support.grading import check, grade, scores

from autograder.judge import grading
from autograder.judge.job import Job
from autograder.sandbox import forked, machine
from autograder.support.errors import GraderFault

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="they use Linux's own tools"),
]

PAIR = ("mean_of_a_pair",)


@pytest.fixture
def hasty(sums):
    limits = "has_hidden_checks = true\n[limits]\ncheck_seconds = 0.15"
    edit(sums.public / "assignment.toml", "has_hidden_checks = true", limits)
    return type(sums).load(sums.course, sums.name)


@pytest.fixture
def before_each_request(monkeypatch):
    """Have a function called with the worker's process and the number of the request."""
    monkeypatch.setattr(grading, "PAUSES_BEFORE_TRIES", (0, 0, 0))
    exchange, requests = forked._ForkedWorker._exchange, []

    def arrange(meddle):
        def meddling(worker, request):
            requests.append(request)
            meddle(worker._watchdog.process, len(requests))
            return exchange(worker, request)

        monkeypatch.setattr(forked._ForkedWorker, "_exchange", meddling)

    return arrange


def grade_here(assignment, code=None, **options):
    return grading.grade(Job(assignment, code or assignment.course.solutions, **options))


def test_a_judge_that_is_slow_to_read_a_reply_charges_nothing(hasty, monkeypatch):
    """The judge wakes long after each reply, as it does when it waits for a core."""
    poller = forked._poller

    def late_poller(stream, event):
        is_ready, looks = poller(stream, event), iter(range(10**6))

        def is_ready_late(seconds):
            if seconds and next(looks) < 10:
                is_ready(60)
                time.sleep(seconds)
                return False
            return is_ready(seconds)

        return is_ready_late

    monkeypatch.setattr(forked, "_poller", late_poller)
    assert grade_here(hasty, checks=PAIR, hidden=False).score == 2


def test_a_worker_that_is_kept_from_running_is_charged_nothing(hasty, before_each_request):
    def hold_back(worker, number):
        if number == 2:
            worker.suspend()
            threading.Timer(0.6, worker.resume).start()

    before_each_request(hold_back)
    assert grade_here(hasty, checks=PAIR, hidden=False).score == 2


@pytest.mark.parametrize("victim", [lambda worker: worker, psutil.Process.parent])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_process_killed_from_outside_is_tried_again(sums, before_each_request, victim, how):
    before_each_request(lambda worker, number: number == 7 and victim(worker).send_signal(how))
    result = grade_here(sums, second_try=True)
    assert (result.score, result.concerns) == (10, [])


def test_workers_that_are_killed_every_time_give_a_fault(sums, before_each_request):
    before_each_request(lambda worker, number: worker.kill())
    with pytest.raises(GraderFault, match="ended from outside"):
        grade_here(sums)


def test_a_crash_counts_for_staff_only_after_a_second_try(sums, before_each_request):
    before_each_request(lambda worker, number: number == 2 and worker.send_signal(signal.SIGSEGV))
    result = grade_here(sums, second_try=True)
    assert (result.score, result.concerns) == (10, [])


@pytest.mark.parametrize(
    ("body", "concern"),
    [
        ("while True: pass", "ran out of time in both tries at mean_of_a_pair"),
        ("import os; os._exit(0)", "crashed or passed a limit in both tries at mean_of_a_pair"),
        ("raise OSError(28, 'No space left on device')", "in both tries at mean_of_a_pair"),
        ('raise RuntimeError("can\'t start new thread")', "in both tries at mean_of_a_pair"),
        ("import os, time; os.closerange(3, 99); time.sleep(99)", "ran out of time"),
    ],
)
def test_what_happens_twice_on_a_sound_machine_counts_and_is_flagged(
    hasty, tmp_path, body, concern
):
    result = grade(hasty, submit(hasty, tmp_path / "code", mean=body), second_try=True)
    assert scores(result) == {"q1": 0, "q2": 4}
    [flag] = result.concerns
    assert concern in flag
    assert result.for_student().concerns == []


@pytest.mark.parametrize(
    ("top", "reason"),
    [("def broken(:", "SyntaxError"), ("import absent", "No module named"), ("1 / 0", "line 1")],
)
def test_a_file_that_never_loads_is_flagged(sums, tmp_path, top, reason):
    [flag] = grade(sums, submit(sums, tmp_path / "code", top=top), second_try=True).concerns
    assert flag.startswith("sums.py never loaded") and reason in flag


def test_an_ordinary_mistake_is_not_flagged(sums, tmp_path):
    result = grade(sums, submit(sums, tmp_path / "code", mean="return 1 / 0"), second_try=True)
    assert (result.score, result.concerns) == (4, [])


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48k", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_printing_on_a_full_disk_costs_nothing(sums, tmp_path, small_disk):
    assert grade(sums, submit(sums, tmp_path / "code", top="print('x' * 60_000)")).score == 10


@pytest.mark.parametrize(
    "top",
    [
        "with open('log', 'w') as log: log.write('x' * 60_000)",
        "try: open('log', 'wb', 0).writelines([b'x' * 60_000] * 2)\nexcept OSError: sum = max",
    ],
)
def test_a_write_on_a_full_disk_gives_a_fault_and_no_grade(sums, tmp_path, small_disk, top):
    with pytest.raises(GraderFault, match="No space left"):
        grade(sums, submit(sums, tmp_path / "code", top=top))


def test_a_machine_without_threads_gives_a_fault(sums, tmp_path, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(grading, "PAUSES_BEFORE_TRIES", (0, 0))
    monkeypatch.setattr(machine.threading.Thread, "start", refuse)
    code = submit(sums, tmp_path / "code", mean='raise RuntimeError("can\'t start new thread")')
    with pytest.raises(GraderFault, match="new thread"):
        grade_here(sums, code)


def test_jobs_follows_the_cores_that_this_process_may_use():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        usage = run("grader.py", "batch", "--help").stdout
    finally:
        os.sched_setaffinity(0, cores)
    assert "may use: 1)" in " ".join(usage.split())


@pytest.mark.parametrize(
    "body",
    [
        "import time; time.sleep(1000)",
        "import time\nwhile True: time.sleep(0.001)",
        "import threading; threading.Event().wait()",
    ],
)
def test_a_sleeper_is_stopped_where_every_process_looks_busy(hasty, tmp_path, monkeypatch, body):
    """On macOS, psutil reports a sleeping process as running."""
    monkeypatch.setattr(psutil.Process, "status", lambda process: psutil.STATUS_RUNNING)
    code = submit(hasty, tmp_path / "code", mean=body)
    result = grade_here(hasty, code, checks=PAIR, hidden=False, backend="spawned")
    assert "after waiting" in check(result, "mean_of_a_pair").message


def test_many_short_sleeps_add_up(hasty, tmp_path):
    code = submit(hasty, tmp_path / "code", mean=f"import time; time.sleep(0.04)\n{MEAN}")
    assert check(grade(hasty, code, hidden=False), "mean_of_any_list").status == "timeout"
