"""`fetch` against a model of Canvas on loopback, and what `batch` makes of its folder."""

import logging
import os
import shutil
import subprocess
import sys
import threading
from datetime import datetime, timedelta

import pytest
from support.canvas_site import TEST_STUDENT, TOKEN, Site, serving
from support.classes import NO_CANVAS_POLICY, lay_out, read_grades, read_zip
from support.commands import ROOT, run
from support.courses import solution_text
from support.grading import skip_unless_confined
from support.systems import Canvas, Student

from autograder.commands import COMMANDS
from autograder.commands import fetch as command
from autograder.staff.lms import fetched
from autograder.support.errors import UsageError

pytest.importorskip("canvasapi")

CLASS = [
    Student("Ana", "Ovale", "aovale", 11),
    Student("Ben", "Ito", "bito", 12),
    Student("=Cy", "=Cruz", "ccruz", 13),
]
DUE = datetime(2026, 10, 5, 23, 59, 59)
PENALTY = "[penalty]\npercent_per_day = 10\n"


def late(days):
    return DUE + timedelta(days=days, hours=-3)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    with serving(Site(CLASS)) as site:
        yield site


@pytest.fixture
def task(site):
    return site.add("Homework 1", DUE)


@pytest.fixture
def send(site, task, code):
    def send(login, days=0, text=code.ten, name="sums.py"):
        return site.hand_in(task, login, late(days), {name: text})[0]

    return send


@pytest.fixture
def fetch(site, task, sums, tmp_path):
    def fetch(url=None, folder=tmp_path / "in"):
        return command.main([url or site.address(task), "--out", str(folder)], sums.course)

    return fetch


@pytest.fixture
def grade(fetch, batch, imported):
    """Fetch and grade, and return the import."""

    def grade(policy=PENALTY):
        fetch()
        batch({}, policy=policy)
        return imported()

    return grade


def flags(out):
    return {
        who: row["flags"].split(":")[0] for who, row in read_grades(out).items() if row["flags"]
    }


def test_a_fetch_reaches_canvas_with_no_export_and_no_deadline_typed(site, task, send, grade, out):
    site.server.page_size = 2
    send("aovale"), send("bito", 2), send("ccruz", 3)
    task.own_due["ccruz"] = DUE + timedelta(days=2)
    assert grade() == {"11": 10, "12": 8, "13": 9}
    lms = Canvas(CLASS, {"Homework 1": 10})
    lms.take((out / "gradebook-import.csv").read_bytes())
    assert lms.grades["bito", "Homework 1"] == 8
    assert "'=Cruz" in (out / "gradebook-import.csv").read_text()
    assert "itoben_12_90001_sums.py" in read_zip(out / "canvas-feedback.zip")
    assert {method for method, _, _ in site.server.requests + site.storage.requests} == {"GET"}


def test_only_new_files_are_fetched_and_the_latest_attempt_counts(site, send, grade, code):
    send("aovale"), send("bito", 0, code.six)
    assert grade() == {"11": 10, "12": 6}
    site.storage.requests.clear()
    new = send("bito", 1, name="sums-1.py")
    assert grade() == {"11": 10, "12": 9}
    assert [path for _, path, _ in site.storage.requests] == [f"/{new}"]


def test_who_is_in_the_class(site, task, send, grade, out, capsys):
    site.students.append(Student("Di", "Park", "dpark", 14))
    for login in ("aovale", "bito", "ccruz", TEST_STUDENT.login):
        send(login)
    site.dropped = {"bito"}
    task.set_by_hand = {"ccruz": {"excused": True}, "dpark": {"assignment_visible": False}}
    assert grade() == {"11": 10}
    assert (sorted(read_grades(out)), flags(out)) == (["11", "13", "14"], {})
    assert capsys.readouterr().out.count("is left out: Ito, Ben (12).") == 2
    assert len(site.storage.requests) == 2


def test_a_text_entry_gets_no_grade(site, task, send, grade, out):
    send("aovale"), site.hand_in(task, "bito", late(0), {})
    assert grade() == {"11": 10}
    assert read_grades(out)["12"]["status"] == "no files"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "total"),
    [
        ({"late_policy_status": "none", "late": False, "seconds_late": 0}, 10),
        ({"late_policy_status": "extended", "late": False, "seconds_late": 0}, 10),
        ({"late_policy_status": "late", "seconds_late": 86_400}, 9),
        ({"late_policy_status": "late", "seconds_late": 0}, None),
        ({"late_policy_status": "missing", "late": False}, None),
        ({"seconds_late": 600}, None),
        ({"late": False, "seconds_late": 0}, None),
        ({"cached_due_date": None, "late": False, "seconds_late": 0}, None),
    ],
)
def test_lateness_that_was_set_in_canvas(task, send, grade, fields, total):
    send("aovale", 3)
    task.set_by_hand["aovale"] = fields
    assert grade().get("11") == total


@pytest.mark.slow
def test_a_status_set_by_hand_speaks_only_for_its_student_and_its_due_date(
    site, task, send, grade, code
):
    site.hand_in(task, "aovale", late(2), {"sums.py": code.ten, "partner.txt": "bito"})
    send("ccruz", 3)
    on_time = {"late_policy_status": "none", "late": False, "seconds_late": 0}
    task.set_by_hand["ccruz"] = {"late_policy_status": "late", "seconds_late": 2 * 86_400}
    task.set_by_hand["bito"] = {"late_policy_status": "missing"}
    assert grade() == {"11": 8, "12": 8, "13": 8}
    task.set_by_hand["bito"] = on_time
    assert grade() == {"11": 8, "13": 8}
    task.set_by_hand |= {"aovale": on_time, "bito": {}}
    assert grade('extensions = [{ student = "ccruz", days = 2 }]\n' + PENALTY) == {"11": 10}


def test_a_status_set_by_hand_does_not_pass_to_newer_work(task, send, grade, code, out):
    send("aovale", 1, code.six)
    task.set_by_hand["aovale"] = {"late_policy_status": "none", "late": False, "seconds_late": 0}
    assert grade() == {"11": 6}
    send("aovale", 4)
    assert (grade(), flags(out)["11"]) == ({}, "old-time")
    task.set_by_hand.clear()
    assert grade() == {"11": 6}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own_days", "policy", "total"),
    [
        (0, "deadline = 2026-10-06", 8),  # more time for the class
        (0, "deadline = 2026-10-04", None),  # less time than the students were shown
        (2, "deadline = 2026-10-05", 9),
        (-1, "deadline = 2026-10-05", None),
        (-1, "", 6),
        (0, 'sections."002" = 2026-10-07', 9),
        (0, 'extensions = [{ student = "aovale", days = 2 }]', 9),
        (1, 'extensions = [{ student = "aovale", days = 1 }]', None),  # one extension, or two?
        (1, 'extensions = [{ student = "aovale", until = 2026-10-07 }]', 9),
    ],
)
def test_the_policy_beside_canvas_due_dates(site, task, send, grade, own_days, policy, total):
    site.sections["aovale"] = 2
    task.own_due["aovale"] = DUE + timedelta(days=own_days)
    send("aovale", 3)
    assert grade(f'time_zone = "UTC"\n{policy}\n{PENALTY}').get("11") == total


def test_a_due_date_that_moves_back_holds_the_grade_that_falls(task, send, grade, out):
    task.own_due["aovale"] = DUE + timedelta(days=2)
    send("aovale", 2), send("bito")
    assert grade() == {"11": 10, "12": 10}
    task.own_due.clear()
    assert (grade(), flags(out)["11"]) == ({"12": 10}, "fall")


def test_a_group_shares_its_upload_and_must_agree(site, task, send, grade, code, out):
    task.groups = {"aovale": "Team 1", "bito": "Team 1"}
    send("aovale", 1), send("ccruz", 0, code.six)
    assert grade() == {"11": 9, "12": 9, "13": 6}
    assert len(site.storage.requests) == 2
    task.groups["ccruz"] = "Team 1"  # Canvas would give the imported grade to all three
    assert (grade(), set(flags(out).values())) == ({}, {"split-group"})
    task.fields["grade_group_students_individually"] = True
    assert grade() == {"11": 9, "12": 9, "13": 6}


def test_canvas_own_late_policy_never_doubles_a_penalty(site, send, grade, out, capsys):
    send("aovale"), send("bito", 1)
    site.late_policy = True
    assert grade(NO_CANVAS_POLICY + PENALTY) == {"11": 10}
    assert flags(out)["12"] == "canvas-penalty"
    assert "Warning: Canvas's own late policy is on" in capsys.readouterr().out
    site.late_policy = False
    assert grade() == {"11": 10, "12": 9}


def test_the_staff_are_asked_if_the_token_may_not_read_the_late_policy(site, send, grade, out):
    send("bito", 1)
    site.server.trouble = lambda request: "late_policy" in request.path and request.reply(403)
    assert (grade(), flags(out)["12"]) == ({}, "canvas-policy")


def test_a_fetch_takes_the_place_of_a_download_and_its_export(send, batch, grade, code, tmp_path):
    export = Canvas(CLASS, {"Sums": 10}).export()
    batch({"ovaleana_LATE_11_90000_sums.py": code.ten}, gradebook=export, policy=PENALTY)
    shutil.rmtree(tmp_path / "in")
    send("aovale", 2)
    assert grade() == {"11": 8}
    with pytest.raises(UsageError, match="leave out --gradebook"):
        batch({}, gradebook=export)


@pytest.mark.parametrize("fields", [{"cached_due_date": None}, {"late_policy_status": "extended"}])
def test_hidden_cases_wait_for_a_student_whose_time_has_no_end(task, send, fetch, batch, fields):
    send("aovale")
    task.set_by_hand["bito"] = fields
    fetch()
    with pytest.raises(UsageError, match="No deadline is known for Ito, Ben"):
        batch({}, "--reveal")
    task.set_by_hand.clear()
    fetch()
    assert batch({}, "--reveal")["11"]["total"] == "10"


def test_an_older_fetch_is_refused(send, fetch, grade, batch, tmp_path):
    send("aovale")
    fetch(folder=tmp_path / "old")
    grade()
    shutil.copytree(tmp_path / "old", tmp_path / "in", dirs_exist_ok=True)
    with pytest.raises(UsageError, match="older than what was graded"):
        batch({})


@pytest.mark.parametrize("source", ["zip", "other assignment"])
def test_a_fetched_class_takes_no_other_source(
    site, send, fetch, grade, batch, code, source, tmp_path
):
    send("aovale")
    grade()
    shutil.rmtree(tmp_path / "in")
    files = {"ovaleana_11_90000_sums.py": code.ten}
    if source != "zip":
        other, files = site.add("Homework 2", DUE), {}
        site.hand_in(other, "aovale", late(0), {"sums.py": code.ten})
        fetch(site.address(other))
    with pytest.raises(UsageError, match="--forget canvas"):
        batch(files)
    assert batch(files, "--forget", "canvas")["11"]["total"] == "10"


@pytest.mark.parametrize(
    ("status", "body"), [(429, b""), (403, b"Rate Limit Exceeded"), (503, b"")]
)
def test_throttling_is_waited_out(site, send, fetch, status, body, monkeypatch, tmp_path):
    pauses, site.server.page_size = [], 1
    monkeypatch.setattr("time.sleep", pauses.append)
    send("aovale")
    site.server.trouble = lambda request: (
        len(site.server.requests) % 3 and request.reply(status, body)
    )
    assert fetch() == 0
    assert set(pauses) == {1, 2} and len(list((tmp_path / "in" / "files").iterdir())) == 1
    site.server.trouble = lambda request: request.reply(status, body, {"Retry-After": 7})
    with pytest.raises(UsageError, match="too busy"):
        fetch()
    assert pauses[-1] == 7


def test_the_token_reaches_no_file_log_or_other_host(site, send, grade, tmp_path, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    send("aovale")
    assert grade() == {"11": 10}
    assert [header for _, _, header in site.storage.requests] == [None]
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "Request: GET" in caplog.text and TOKEN not in caplog.text + str(capsys.readouterr())
    assert TOKEN.encode() not in written and b"verifier" not in written


def test_an_attachment_on_another_host_is_fetched_without_the_token(site, task, send, grade):
    key = send("aovale")
    file = {"id": key, "display_name": "sums.py", "size": len(site.files[key][1])}
    task.set_by_hand["aovale"] = {"attachments": [file | {"url": f"{site.storage_url}/{key}"}]}
    assert grade() == {"11": 10}
    assert site.storage.requests == [("GET", f"/{key}", None)]


@pytest.mark.parametrize("how", ["link", "redirect"])
def test_a_list_is_never_followed_to_another_host(site, fetch, how, tmp_path):
    elsewhere = f"{site.storage_url}/api/v1/more?from={site.url}/api/v1/"
    answers = {
        "link": (200, b"[]", {"Link": f'<{elsewhere}>; rel="next"'}),
        "redirect": (302, b"", {"Location": elsewhere}),
    }
    site.server.trouble = lambda r: "submissions" in r.path and r.reply(*answers[how])
    with pytest.raises(UsageError, match="another host"):
        fetch()
    assert site.storage.requests == [] and not (tmp_path / "in").exists()


def test_a_list_without_an_end_is_given_up(site, fetch, monkeypatch):
    monkeypatch.setattr("autograder.staff.lms.canvas_api.MAX_PAGES", 5)
    site.server.trouble = lambda r: (
        "submissions" in r.path
        and r.reply(200, b"[]", {"Link": f'<{site.url}{r.path}>; rel="next"'})
    )
    with pytest.raises(UsageError, match="more than 5 pages"):
        fetch()


@pytest.mark.parametrize(
    ("token", "message"),
    [("7~wrong", "does not accept the token"), ("", "put your access"), ("7~a\nb", "has a space")],
)
def test_a_bad_token_is_explained_and_not_shown(fetch, token, message, monkeypatch, tmp_path):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    with pytest.raises(UsageError, match=message) as error:
        fetch()
    assert "7~" not in str(error.value) and not (tmp_path / "in").exists()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, b"{}"), "must be a teacher's"),
        ((404,), "check the address"),
        ((500,), "try again later"),
        ((200, b"<html>Log in</html>"), "not as Canvas gives it"),
        ((200, b'[{"user_id": null}]'), "not as Canvas gives it"),
    ],
)
def test_a_failed_list_leaves_the_last_fetch_as_it_was(site, fetch, answer, message, tmp_path):
    fetch()
    before = (tmp_path / "in" / fetched.LISTING).read_bytes()
    site.server.page_size = 2
    site.server.trouble = lambda request: "mark" in request.path and request.reply(*answer)
    with pytest.raises(UsageError, match=message):
        fetch()
    assert (tmp_path / "in" / fetched.LISTING).read_bytes() == before


def test_addresses():
    from autograder.staff.lms.canvas_api import read_address

    page = "canvas.example.edu/courses/12/assignments/345"
    for text in (page, f" https://{page}/edit?module_item_id=7#top", f"HTTPS://C{page[1:]}"):
        assert str(read_address(text)) == f"https://{page}"
    with pytest.raises(UsageError, match="must start with https"):
        read_address(f"http://{page}")
    for text in ("https://canvas.example.edu/courses/12", f"ftp://{page}", f"https://a:b@{page}"):
        with pytest.raises(UsageError, match="expected the address"):
            read_address(text)


def test_plain_http_is_refused_outside_loopback(site, send, fetch, monkeypatch, capsys):
    """Only the site counts as loopback here, so the storage stands for a host far away."""
    monkeypatch.setattr("autograder.staff.lms.canvas_api._is_loopback", site.url.__eq__)
    send("aovale")
    with pytest.raises(UsageError, match="some files are missing"):
        fetch()
    assert site.storage.requests == [] and "https://" in capsys.readouterr().out


def test_a_folder_is_for_one_assignment(site, task, fetch, tmp_path):
    fetch()
    with pytest.raises(UsageError, match="its own --out"):
        fetch(site.address(site.add("Homework 2", DUE)))
    with pytest.raises(UsageError, match="holds other files"):
        fetch(folder=lay_out(tmp_path / "mine", {"notes.txt": "x"}))
    task.fields["anonymize_students"] = True
    with pytest.raises(UsageError, match="anonymously"):
        fetch()


def cut_off(request):
    request.close_connection = True
    return request.reply(200, b"x = ", {"Content-Length": 500})


@pytest.mark.parametrize(
    "broken",
    [
        cut_off,
        lambda r: r.reply(404),
        lambda r: r.reply(200, b"Log in"),
        lambda r: r.reply(200, b"x" * 10**6),
    ],
)
def test_a_broken_download_gives_that_student_no_grade(
    site, send, fetch, batch, grade, imported, broken
):
    key, _ = send("aovale"), send("bito")
    site.storage.trouble = lambda request: request.path == f"/{key}" and broken(request)
    with pytest.raises(UsageError, match="some files are missing"):
        fetch()
    assert batch({})["11"]["status"] == "refused" and imported() == {"12": 10}
    site.storage.trouble = lambda request: False
    assert grade() == {"11": 10, "12": 10}


def test_a_file_that_is_changed_or_too_large_is_not_graded(
    site, send, fetch, batch, code, monkeypatch, tmp_path
):
    monkeypatch.setattr(fetched, "MAX_UPLOAD_MB", 0.1)
    send("aovale"), send("bito", 0, code.ten + "#" * 200_000)
    fetch()
    [path] = (tmp_path / "in" / "files").iterdir()
    path.write_text("cut")
    assert [batch({})[who]["status"] for who in ("11", "12")] == ["refused", "refused"]
    assert len(site.storage.requests) == 1


def test_a_hostile_name_stays_in_the_folder(site, task, send, grade, code, tmp_path):
    names = ["../../evil.py", "/evil", "C:\\evil", "a\0\n\x1b", "é" * 400, "con.", fetched.LISTING]
    site.hand_in(task, "aovale", late(0), {"sums.py": code.ten} | dict.fromkeys(names, "x"))
    send("bito", name="..")
    assert grade() == {"11": 10}
    assert len(list((tmp_path / "in" / "files").iterdir())) == len(names) + 2
    assert {path.name for path in (tmp_path / "in").iterdir()} == {fetched.LISTING, "files"}


def test_a_students_own_listing_tells_nothing(send, fetch, batch, code, tmp_path):
    send("aovale")
    fetch(folder=tmp_path / "real")
    listing = (tmp_path / "real" / fetched.LISTING).read_text()
    files = {"ana/sums.py": code.six, f"ana/{fetched.LISTING}": listing, "ben/sums.py": code.ten}
    assert sorted(batch(files)) == ["ana", "ben"]


@pytest.mark.slow
def test_a_killed_fetch_is_refused_and_then_resumed(site, task, send, grade, batch, code, tmp_path):
    send("aovale", 0, code.six)
    grade()
    send("aovale", 1), send("bito")
    reached, killed = threading.Event(), threading.Event()
    site.storage.requests.clear()
    site.storage.trouble = lambda r: (
        len(site.storage.requests) == 2 and (reached.set() or killed.wait())
    )
    argv = [
        sys.executable,
        ROOT / "grader.py",
        "fetch",
        site.address(task),
        "--out",
        tmp_path / "in",
    ]
    with subprocess.Popen(argv) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    with pytest.raises(UsageError, match="did not finish"):
        batch({})
    assert grade() == {"11": 9, "12": 10}
    assert len(site.storage.requests) == 3


def test_only_fetch_keeps_the_token(sums, monkeypatch):
    for name, is_kept in [("fetch", True), ("batch", False), ("grade", False)]:
        monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
        with pytest.raises(SystemExit):
            COMMANDS[name].run(["--help"], sums.course)
        assert ("CANVAS_TOKEN" in os.environ) == is_kept


SEARCH = """
import os
seen = repr(dict(os.environ)) + repr(os.environb)
for process in ["self", os.getppid()]:
    try:
        seen += open(f"/proc/{process}/environ").read()
    except OSError:
        pass
assert "PYTHONHASHSEED" in seen and "not-a-real" + "-token" not in seen
"""


@pytest.mark.slow
def test_no_worker_sees_the_token(sums, tmp_path):
    skip_unless_confined()
    folder = lay_out(tmp_path / "in", {"ana/sums.py": solution_text(sums, top=SEARCH)})
    argv = ["batch", folder, "--out", tmp_path / "out"]
    done = run("grader.py", *argv, cwd=sums.course.root, CANVAS_TOKEN=TOKEN)
    assert read_grades(tmp_path / "out")["ana"]["total"] == "10", done.stdout
