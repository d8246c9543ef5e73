"""Comparing the questions and points that a handout states with those of the manifest."""

import re

from autograder.authoring.editions import HEADING, POINTS, TOTAL, handout_text
from autograder.model.assignment import Assignment
from autograder.model.points import round_points, show_points


def disagreement(assignment: Assignment) -> str | None:
    """Say where handout.md states other questions or points than assignment.toml."""
    path, manifest = assignment.public / "handout.md", assignment.manifest
    text = handout_text(assignment).replace("*", "")
    total = TOTAL.search(HEADING.split(text)[0])
    if total and _differs(total[1], manifest.points):
        right = show_points(manifest.points)
        return f"{path} states {total[1]} points in all, but the manifest has {right}"
    points = {question.name.casefold(): question.points for question in manifest.questions}
    if not all(re.fullmatch(r"q\d+[a-z]?", name) for name in points):
        return None  # nothing says which heading belongs to which question
    headings = [(f"q{number}".casefold(), rest) for number, rest in HEADING.findall(text)]
    for name, rest in headings:
        if name not in points:
            if name[:-1] in points and name[-1].isalpha():  # a part of a question, such as 3a
                continue
            return f"{path} has a question {name}, but the manifest has none"
        if (stated := re.search(POINTS, rest)) and _differs(stated[1], points[name]):
            right = show_points(points[name])
            return f"{path} gives {name} {stated[1]} points, but the manifest {right}"
    if headings and (missing := points.keys() - dict(headings).keys()):
        return f"{path} has no heading for {min(missing)}, which the manifest grades"
    return None


def _differs(stated: str, points: float) -> bool:
    """A handout shows two decimal places at most, so it cannot state a third of a point exactly."""
    return round_points(float(stated)) != round_points(points)
