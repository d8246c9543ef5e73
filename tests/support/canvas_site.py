"""A model of Canvas's API, and servers for it on loopback. It shares no code with the grader.

The fields follow Canvas's documentation. Files are on a second server, as on a real site.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlencode, urlsplit

from support.systems import Student

TOKEN = "7~not-a-real-token"
COURSE = 12
TEST_STUDENT = Student("Test", "Student", "test", 99_999)


@dataclass
class Task:
    """An assignment. What belongs to one student is by login."""

    id: int
    title: str
    due: datetime | None
    points: float = 10
    fields: dict = field(default_factory=dict)  # more of the API's
    groups: dict = field(default_factory=dict)  # each one's group, by its name
    own_due: dict = field(default_factory=dict)
    attempts: dict = field(default_factory=dict)  # the latest: its time, and its files' ids
    set_by_hand: dict = field(default_factory=dict)  # the API's fields that the staff have set


class Site:
    """One course. Times have no zone, and are in UTC."""

    def __init__(self, students):
        self.students, self.dropped, self.sections = list(students), set(), {}
        self.tasks, self.files, self._ids = {}, {}, count(90_000)
        self.late_policy = None  # or whether it is on
        self.url = self.storage_url = ""

    def add(self, title, due, **more):
        task = Task(500 + len(self.tasks), title, due, **more)
        self.tasks[task.id] = task
        return task

    def address(self, task):
        return f"{self.url}/courses/{COURSE}/assignments/{task.id}"

    def hand_in(self, task, login, time, files):
        """A group's members all get the attempt."""
        ids = [next(self._ids) for _ in files]
        for key, (name, content) in zip(ids, files.items(), strict=True):
            self.files[key] = name, content.encode()
        group = task.groups.get(login)
        for member in [who for who in task.groups if task.groups[who] == group] or [login]:
            task.attempts[member] = time, ids
        return ids

    def answer(self, path, query):
        """Return what the API has at a path, or None."""
        course = f"courses/{COURSE}"
        if match := re.fullmatch(rf"{course}/assignments/(\d+)(/submissions)?", path):
            task = self.tasks.get(int(match[1]))
            if task and match[2]:
                return [self._submission(task, s, query) for s in [*self.students, TEST_STUDENT]]
            return task and self._assignment(task)
        if path == f"{course}/users":
            everyone = self.students + [TEST_STUDENT] * ("enrollment_type[]" not in query)
            gone = self.dropped if "enrollment_state[]" in query else ()
            return [self._user(each, query) for each in everyone if each.login not in gone]
        if path == f"{course}/sections":
            return [{"id": n, "name": f"00{n}"} for n in (1, 2)]
        if path == f"{course}/late_policy" and self.late_policy is not None:
            return {"late_policy": {"late_submission_deduction_enabled": self.late_policy}}
        return self._about_groups(path)

    def _about_groups(self, path):
        for task in self.tasks.values():
            groups = dict(enumerate(sorted(set(task.groups.values())), start=task.id * 1000))
            if path == f"group_categories/{task.id}/groups":
                return [{"id": key, "name": name} for key, name in groups.items()]
            for key, name in groups.items():
                if path == f"groups/{key}/users":
                    return [
                        self._user(s) for s in self.students if task.groups.get(s.login) == name
                    ]
        return None

    def _assignment(self, task):
        fields = {"id": task.id, "name": task.title, "points_possible": task.points}
        fields |= {"due_at": _time(task.due), "grade_group_students_individually": False}
        return fields | {"group_category_id": task.id if task.groups else None} | task.fields

    def _user(self, student, query=None):
        included = (query or {}).get("include[]", ())
        user = {"id": student.number, "name": student.name, "login_id": student.login}
        user |= {"sortable_name": f"{student.last}, {student.first}"}
        user |= {"sis_user_id": student.registrar_id}
        if "email" in included:
            user["email"] = f"{student.login}@example.edu"
        if "enrollments" in included:
            user["enrollments"] = [{"course_section_id": self.sections.get(student.login, 1)}]
        return user

    def _submission(self, task, student, query):
        time, ids = task.attempts.get(student.login, (None, []))
        due = task.own_due.get(student.login, task.due)
        behind = max((time - due).total_seconds(), 0) if time and due else 0
        fields = {"user_id": student.number, "submitted_at": _time(time), "score": None}
        fields |= {"cached_due_date": _time(due), "late": behind > 0, "seconds_late": int(behind)}
        fields |= {"late_policy_status": None, "excused": None, "assignment_visible": True}
        if ids:
            fields["attachments"] = list(map(self._attachment, ids))
        if "user" in query.get("include[]", ()):
            fields["user"] = self._user(student)
        fields |= task.set_by_hand.get(student.login, {})
        if "visibility" not in query.get("include[]", ()):
            del fields["assignment_visible"]
        return fields

    def _attachment(self, key):
        name, content = self.files[key]
        url = f"{self.url}/files/{key}/download?verifier=secret{key}"
        return {"id": key, "display_name": name, "size": len(content), "url": url}


def _time(time):
    return time and f"{time.replace(tzinfo=timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


class Server(ThreadingHTTPServer):
    """`requests` has each method, path and Authorization header.

    `trouble` is called with each request's handler, and returns True if it has answered.
    """

    def __init__(self, site, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.site, self.requests, self.page_size = site, [], 100
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.trouble = lambda handler: False

    def handle_error(self, request, client_address):
        """A client that gives up is part of some tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def parse_request(self):
        if is_whole := super().parse_request():
            self.server.requests.append((self.command, self.path, self.headers["Authorization"]))
        return is_whole

    def do_GET(self):
        if not self.server.trouble(self):
            self.answer(self.server.site, urlsplit(self.path))

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass


class _Canvas(_Handler):
    def answer(self, site, url):
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            body = json.dumps({"errors": [f"Invalid: {self.headers['Authorization']}"]}).encode()
            return self.reply(401, body, {"WWW-Authenticate": "Bearer"})
        if match := re.fullmatch(r"/files/(\d+)/download", url.path):
            return self.reply(302, headers={"Location": f"{site.storage_url}/{match[1]}"})
        query, headers = parse_qs(url.query), {}
        found = site.answer(url.path.removeprefix("/api/v1/"), query)
        if isinstance(found, list):
            size = min(int(query.get("per_page", [10])[0]), self.server.page_size)
            start = int(query.get("page", ["mark:0"])[0].removeprefix("mark:"))
            if start + size < len(found):
                rest = urlencode(query | {"page": f"mark:{start + size}"}, doseq=True)
                headers["Link"] = f'<{site.url}{url.path}?{rest}>; rel="next"'
            found = found[start : start + size]
        return self.reply(404 if found is None else 200, json.dumps(found).encode(), headers)


class _Storage(_Handler):
    def answer(self, site, url):
        self.reply(200, site.files[int(url.path[1:])][1])


@contextmanager
def serving(site):
    """Start the two servers, which become `site.server` and `site.storage`."""
    with Server(site, _Canvas) as site.server, Server(site, _Storage) as site.storage:
        site.url, site.storage_url = site.server.url, site.storage.url
        for server in (site.server, site.storage):
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            site.server.shutdown()
            site.storage.shutdown()


def large_class(size):
    """Return so many students, with names that differ."""
    letters = str.maketrans("0123456789", "abcdefghij")
    return [
        Student("Sam", f"Sample{str(n).translate(letters)}", f"sam{n}", 1000 + n)
        for n in range(size)
    ]
