"""Gradescope: its Export Submissions, whose submission_metadata.yml names the students."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import yaml
from dateutil.parser import parse

from autograder.staff.archives import Entry
from autograder.staff.lms.uploads import Bundle, Contents, Submitter, Upload
from autograder.support.errors import UsageError
from autograder.support.files import printable

METADATA = "submission_metadata.yml"

_BULKY = (":results", ":history")
_NULL = ("", "~", "null")


def read_download(entries: list[Entry]) -> Contents | None:
    """Group the entries by submission, if they have Gradescope's metadata among them."""
    by_name = {entry.name: entry for entry in entries}
    metadata = by_name.pop(METADATA, None)
    if metadata is None or metadata.open is None:
        return None
    bundles = []
    for name, upload in _read_uploads(metadata).items():
        bundles.append(Bundle(upload, [by_name.pop(name, Entry(name, children=list))]))
    return Contents("Gradescope", bundles, []).with_folders(list(by_name.values()))


def _read_uploads(metadata: Entry) -> dict[str, Upload]:
    """Return each submission's students and time, by the name of its folder."""
    try:
        with metadata.stream() as stream:
            # Read as events: the file holds every past result, and tags that only Ruby knows.
            events = yaml.parse(stream, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            root = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
            if root is None:
                raise ValueError("it is empty")
            records = _build(root, events, {})
        return {folder: _upload(folder, record) for folder, record in records.items()}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise UsageError(f"{METADATA} is not in Gradescope's format: {reason}") from None


def _upload(folder: str, record: dict[str, Any]) -> Upload:
    submitters = []
    for person in record.get(":submitters") or []:
        name, sid, email = (printable(person.get(key, "")) for key in (":name", ":sid", ":email"))
        submitters.append(Submitter(name, sid, email))
    time = _time(record.get(":created_at", ""))
    return Upload(
        "Gradescope", tuple(submitters or [Submitter(folder)]), (folder,), submitted_at=time
    )


def _time(value: str | dict[str, str]) -> datetime | None:
    text = value if isinstance(value, str) else value.get("utc")  # Rails' TimeWithZone
    return parse(text) if text else None


def _build(event: Any, events: Iterator[Any], anchors: dict[str, Any]) -> Any:
    """Return the value that begins with `event` as dicts, lists and strings."""
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(str(event.anchor), "")
    value: Any
    if isinstance(event, yaml.ScalarEvent):
        value = "" if event.value in _NULL and not event.style else event.value
    else:
        value = []
        for inner in events:
            if isinstance(inner, yaml.CollectionEndEvent):
                break
            value.append(_build(inner, events, anchors))
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(value[::2], value[1::2], strict=True)
            value = {key: item for key, item in pairs if key not in _BULKY}
    if event.anchor:
        anchors[event.anchor] = value
    return value
