"""Reading from Canvas's API. Nothing here can write to it, or send the token to another host."""

import ipaddress
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec

from autograder.support.errors import UsageError
from autograder.support.extras import import_extra

canvasapi = import_extra("canvasapi", "canvas")
if TYPE_CHECKING:
    import requests
else:
    requests = import_extra("requests", "canvas")

T = TypeVar("T")

TIMEOUT_SECONDS = 30
PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each new try, while a server is busy
MAX_PAUSE = 120  # that a server may ask for
DOWNLOAD_TRIES = 2
MAX_PAGES = 2_000

_PAGE = re.compile(r"(?:/api/v1)?/courses/(\d+)/assignments/(\d+)(?:/.*)?")
_BUSY = (429, 502, 503, 504)


class CanvasError(UsageError):
    """Its message never quotes a server or an address, since either may hold a secret."""


class NotFound(CanvasError):
    pass


class NotAllowed(CanvasError):
    pass


class Address(NamedTuple):
    """Where an assignment is."""

    site: str
    course: int
    assignment: int

    def __str__(self) -> str:
        return f"{self.site}/courses/{self.course}/assignments/{self.assignment}"


def read_address(text: str) -> Address:
    """Read the address of an assignment's page, as a browser shows it."""
    url = text.strip() if "://" in text else f"https://{text.strip()}"
    site = _site(url)
    page = site and _PAGE.fullmatch(urlsplit(url).path)
    if not page:
        raise UsageError(
            "expected the address of an assignment's page, such as"
            " https://canvas.example.edu/courses/12/assignments/345"
        )
    if not site.startswith("https:") and not _is_loopback(site):
        raise UsageError("the address must start with https://, or others could read the token")
    return Address(site, int(page[1]), int(page[2]))


class CanvasApi:
    """One request at a time, which Canvas is unlikely to throttle."""

    def __init__(self, site: str, token: str) -> None:
        # canvasapi logs its requests, so it never gets the token. It has no option for a session.
        self._requester = canvasapi.requester.Requester(site, "")
        self._requester._session = _session(_Adapter(site, token, may_leave=False))
        self._requester._session.hooks["response"].append(self._check_next_page)
        self._downloads = _session(_Adapter(site, token, may_leave=True))
        self._pages = 0

    def get(self, path: str, shape: type[T], query: dict[str, Any] | None = None) -> T:
        """Return one object. `path` follows /api/v1/."""
        with self._explained(path):
            return msgspec.convert(
                self._requester.request("GET", path, **query or {}).json(), shape
            )

    def list_of(self, path: str, shape: type[T], query: dict[str, Any] | None = None) -> list[T]:
        """Return the objects on all pages of a list."""
        self._pages = 0

        def convert(_requester: object, fields: object) -> T:
            return msgspec.convert(fields, shape)

        pages = canvasapi.paginated_list.PaginatedList
        with self._explained(path):
            return list(pages(convert, self._requester, "GET", path, **query or {}))

    def download(self, url: str, size: int) -> bytes:
        """Return a whole file, and never read much more than its `size`."""
        for _ in range(DOWNLOAD_TRIES):
            problem = "the connection broke"
            with suppress(requests.RequestException), self._downloads.get(url, stream=True) as got:
                if got.status_code != HTTPStatus.OK:
                    raise CanvasError(f"the server answered with status {got.status_code}")
                content = bytearray()
                for block in got.iter_content(2**16):
                    content += block
                    if len(content) > size:
                        break
                if len(content) == size:
                    return bytes(content)
                problem = "it does not have the size that Canvas lists"
        raise CanvasError(problem)

    def _check_next_page(self, response: requests.Response, **_: object) -> None:
        if link := response.links.get("next"):
            self._pages += 1
            if not link["url"].startswith(self._requester.base_url):
                raise CanvasError(
                    "Canvas puts the next page of a list on another host, which must not get the"
                    " token. If your Canvas has a second address, use that one"
                )
            if self._pages >= MAX_PAGES:
                raise CanvasError(f"a list in Canvas has more than {MAX_PAGES:,} pages")

    @contextmanager
    def _explained(self, path: str) -> Iterator[None]:
        errors = canvasapi.exceptions
        try:
            yield
        except errors.InvalidAccessToken:
            raise CanvasError(
                "Canvas does not accept the token: it is wrong, has expired, or is for another site"
            ) from None
        except (errors.Unauthorized, errors.Forbidden):
            raise NotAllowed(
                f"the token may not read {path}; it must be a teacher's or a TA's in this course"
            ) from None
        except errors.ResourceDoesNotExist:
            raise NotFound(f"Canvas has no {path}; check the address") from None
        except errors.CanvasException:
            raise CanvasError(f"Canvas failed to answer for {path}; try again later") from None
        except (requests.JSONDecodeError, msgspec.ValidationError) as error:
            raise CanvasError(f"the answer for {path} is not as Canvas gives it: {error}") from None
        except requests.RequestException as error:
            raise CanvasError(
                f"the connection to Canvas failed ({type(error).__name__}); check the address and"
                " the network, and try again"
            ) from None


class _Adapter(requests.adapters.HTTPAdapter):
    """Every request passes here, also after a redirect. This is the only place with the token."""

    def __init__(self, site: str, token: str, *, may_leave: bool) -> None:
        super().__init__(max_retries=1)  # a connection that was kept open may have closed
        self.max_retries.respect_retry_after_header = False  # `send` waits, and within a limit
        self._site, self._token, self._may_leave = site, token, may_leave

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        assert request.method == "GET"
        site = _site(request.url or "")
        is_local = _is_loopback(site) and _is_loopback(self._site)
        request.headers.pop("Authorization", None)
        if site == self._site:
            request.headers["Authorization"] = f"Bearer {self._token}"
        elif not self._may_leave:
            raise CanvasError(
                "Canvas sends us on to another host, which must not get the token. Use the address"
                " that your browser shows after you have logged in"
            )
        elif not site.startswith("https:") and not is_local:
            raise CanvasError("its address does not start with https://")
        options["timeout"] = TIMEOUT_SECONDS
        if is_local:
            options["proxies"] = {}  # a proxy could read plain http
        pauses = iter(PAUSES)
        while _is_busy(response := super().send(request, **options)):
            response.close()
            if (pause := next(pauses, None)) is None:
                raise CanvasError("the server is too busy to answer; try again later")
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), MAX_PAUSE) if asked.isdecimal() else pause)
        return response


def _session(adapter: _Adapter) -> requests.Session:
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return session


def _is_busy(response: requests.Response) -> bool:
    if response.status_code == HTTPStatus.FORBIDDEN:  # as older versions of Canvas throttle
        return b"Rate Limit Exceeded" in response.content
    return response.status_code in _BUSY


def _site(url: str) -> str:
    """Return the scheme, host and port in one spelling, or nothing if this is no web address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        usual_port = {"http": 80, "https": 443}.get(parts.scheme)
        if usual_port and parts.hostname and not re.search(r"[@\\]", parts.netloc):
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            port = "" if parts.port in (None, usual_port) else f":{parts.port}"
            return f"{parts.scheme}://{host}{port}"
    return ""


def _is_loopback(site: str) -> bool:
    host = urlsplit(site).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
