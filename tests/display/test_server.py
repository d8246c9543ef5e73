import json
from http.client import HTTPConnection

import pytest

from rlcourse.display.backends.server import PageServer
from rlcourse.display.controls import Event


@pytest.fixture(scope="module")
def server():
    server = PageServer()
    yield server
    server.end(b"{}")


def ask(server, path, body=None, **headers):
    connection = HTTPConnection(*server.server_address, timeout=30)
    path = path.replace("TOKEN", server.token)
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse()


def test_it_listens_on_loopback_only(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


def test_the_page_may_load_nothing_from_elsewhere(server):
    with ask(server, "/TOKEN/") as response:
        assert response.status == 200
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/", "/page.js", "/wrong/", "/wrong/frames", "/TOKENx/"])
def test_it_needs_the_token(server, path):
    with ask(server, path) as response:
        assert response.status == 403


@pytest.mark.parametrize(("path", "body"), [("/TOKEN/", None), ("/TOKEN/event", '["q", null]')])
def test_it_needs_its_own_name_as_the_host(server, path, body):
    with ask(server, path, body, Host="course.example") as response:
        assert response.status == 403
    assert server.events.empty()


@pytest.mark.parametrize("name", ["../page.py", "%2e%2e/page.py", "page.html", "assets/page.js"])
def test_it_serves_only_its_own_assets(server, name):
    with ask(server, f"/TOKEN/{name}") as response:
        assert response.status == 404


@pytest.mark.parametrize("body", ["", "{", "[1, 2]", '["a", "b"]', json.dumps(["a" * 2000, 1])])
def test_a_malformed_event_is_refused(server, body):
    with ask(server, "/TOKEN/event", body) as response:
        assert response.status == 400
    assert server.events.empty()


def test_an_event_reaches_the_program(server):
    with ask(server, "/TOKEN/event", '["Speed", 2]') as response:
        assert response.status == 204
    assert server.events.get(timeout=30) == Event("Speed", 2.0)


def test_a_new_tab_gets_the_latest_frame_and_the_last_one_before_the_port_closes():
    server = PageServer()
    server.publish(b"1")
    server.publish(b"2")
    with ask(server, "/TOKEN/frames") as response:
        frames = (line for line in response if line.startswith(b"data"))
        assert next(frames) == b"data: 2\n"
        server.end(b"3")
        assert list(frames) == [b"data: 3\n"]
    assert server.socket.fileno() == -1
