"""Editions: another choice of an assignment's questions and points, in editions/NAME.toml.

    [questions]
    value_iteration = 6                            a question's topic or name, and its points
    sweeping = { points = 0, extra_points = 1 }    any keys of a question
    deep = { points = 4, same_as = "deepq.q1" }    a question of another assignment

The questions are numbered in that order. Any other key replaces the manifest's.
"""

from pathlib import Path
from typing import Any

import msgspec

from autograder.model.course import Course
from autograder.model.manifest import Manifest, Question, consistent, read_manifest
from autograder.support.errors import UsageError, choose
from autograder.support.files import describe_mistake, read_toml

Keys = dict[str, Any]  # a TOML table


def read_edition(path: Path, course: Course, assignment: str, full: Manifest) -> Manifest:
    """Return an edition's manifest. Each question's `same_as` says where it comes from."""
    keys = read_toml(path, Keys)
    try:
        made = _Edition(course, assignment, full).manifest(keys | {"edition": path.stem})
        manifest = msgspec.convert(made, Manifest, strict=False)
    except (msgspec.ValidationError, UsageError) as error:
        raise UsageError(f"{path}: {describe_mistake(error)}") from None
    return consistent(manifest, path)


class _Edition:
    """Gathers the listed questions, and what they need from the manifests that they come from."""

    def __init__(self, course: Course, name: str, full: Manifest) -> None:
        self._course, self._name, self._full = course, name, full
        self._sources = {name: full}
        self._taken: list[str] = []

    def manifest(self, keys: Keys) -> Keys:
        listed = keys.get("questions")
        if not listed or not isinstance(listed, dict):
            raise UsageError("expected `[questions]`, and below it lines of `topic = points`")
        questions = [self._question(f"q{n}", *entry) for n, entry in enumerate(listed.items(), 1)]
        made: Keys = msgspec.to_builtins(self._full)
        for name, other in list(self._sources.items())[1:]:
            _add_needs(made, name, other)
        files = dict.fromkeys(name for question in questions for name in question.files)
        own = [q for q in questions if (q.same_as or "").startswith(f"{self._name}.")]
        rules = {rule for question in own for rule in question.checks}
        made["points"] = sum(question.points for question in questions)
        made["files"] = list(files) or made["files"]
        made["unused_checks"] += [rule for rule in self._full.rules if rule not in rules]
        return _merged(made, keys | {"questions": msgspec.to_builtins(questions)})

    def _question(self, name: str, key: str, entry: Any) -> Question:
        keys = entry if isinstance(entry, dict) else {"points": entry}
        if "same_as" in keys:
            source, _, wanted = str(keys["same_as"]).partition(".")
            original = self._take(source, wanted)
        elif "title" in keys and key not in _by_topic_and_name(self._full):
            original = {}  # a question of the edition's own
        else:
            original = self._take(self._name, key)
        made = _merged(original, keys) | {"name": name, "same_as": original.get("same_as")}
        try:
            return msgspec.convert(made, Question, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"in `questions.{key}`: {error}") from None

    def _take(self, source: str, wanted: str) -> Keys:
        """Return the keys of a question of this assignment, or of another."""
        manifest = self._manifest_of(source)
        offered = _by_topic_and_name(manifest)
        question = offered[choose(f"question of {source}", wanted, offered)]
        origin = f"{source}.{question.name}"
        if origin in self._taken:
            raise UsageError(f"{wanted} is listed twice")
        for earlier in (offered[name] for name in question.builds_on):
            if f"{source}.{earlier.name}" not in self._taken:
                raise UsageError(
                    f"{wanted} builds on {earlier.topic or earlier.name}, so list that above it"
                )
        self._taken.append(origin)
        keys: Keys = msgspec.to_builtins(question)
        files = question.files or manifest.files
        return keys | {"same_as": origin, "files": files, "builds_on": []}

    def _manifest_of(self, source: str) -> Manifest:
        if source not in self._sources:
            if source not in self._course.assignment_names():
                raise UsageError(f"there is no assignment {source} to take a question from")
            self._sources[source] = read_manifest(self._course, source)
        return self._sources[source]


def _by_topic_and_name(manifest: Manifest) -> dict[str, Question]:
    by_topic = {question.topic: question for question in manifest.questions if question.topic}
    return by_topic | {question.name: question for question in manifest.questions}


def _add_needs(made: Keys, name: str, other: Manifest) -> None:
    """Add what the checks of another assignment need in order to run."""
    library, limits = made["library"], made["limits"]
    for table, key, more in (
        (made, "checks_from", [name, *other.checks_from]),
        (made, "ship", other.ship),
        (made, "unsearched", other.unsearched),
        (made, "withhold", other.withhold),
        (library, "packages", other.library.packages),
        (library, "preload", other.library.preload),
    ):
        table[key] = list(dict.fromkeys([*table[key], *more]))
    ours, theirs = library["download"], other.library.download  # an empty one asks for everything
    library["download"] = sorted({*ours, *theirs}) if ours and theirs else []
    library["prepare"] = library["prepare"] or other.library.prepare
    total_seconds = limits["total_seconds"] + other.limits.total_seconds
    limits |= {key: max(limit, getattr(other.limits, key)) for key, limit in limits.items()}
    limits["total_seconds"] = total_seconds
    made["settings"] = other.settings | made["settings"]


def _merged(old: Keys, new: Keys) -> Keys:
    """Return `old` with the keys of `new`, also within its tables."""
    merged = old | new
    for key in old.keys() & new.keys():
        if isinstance(old[key], dict) and isinstance(new[key], dict):
            merged[key] = _merged(old[key], new[key])
    return merged
