"""A result as text for the student."""

import textwrap
from collections.abc import Collection, Iterator

from msgspec.structs import replace
from rich.text import Text

from autograder.model.points import show_points, show_score
from autograder.model.results import CheckResult, QuestionResult, Result

HIDDEN_NOTES = {
    "ran": "The hidden checks ran.",
    "not run": "Hidden checks exist and did not run, so this score is provisional.",
    "none": "This assignment has no hidden checks.",
}
CONFINEMENT_NOTES = {
    "full": "The code ran confined.",
    "user": "The code ran confined, as a separate user.",
    "none": "The code ran unconfined.",
}
OBSTACLES = "These must pass first"
_WIDTH = 88
_INDENT = " " * 11


def deciding_checks(question: QuestionResult) -> list[CheckResult]:
    """Return one check for each rule: the first that did not pass, or else the public one."""
    deciding: dict[str, CheckResult] = {}
    for check in question.checks:
        known = deciding.setdefault(check.rule, check)
        if known.status == "passed" and check.status != "passed":
            deciding[check.rule] = check
    return list(deciding.values())


def next_step(result: Result) -> str:
    """Say what to work on first."""
    for check in (*result.obstacles, *result.checks()):
        if check.status not in ("passed", "blocked"):
            if check.not_written:
                return f"Next: write {check.not_written}."
            if check.status == "error" and check.place:
                return f"Next: fix the error in {check.place.file}, line {check.place.line}."
            if check.error:
                return f"Next: fix this error: {check.error}"
            return f"Next: fix {check.name}."
    return ""


def apart_note(result: Result) -> str:
    """Explain the star on a check that passed only with another check's mistake set aside."""
    shown = [check for question in result.questions for check in deciding_checks(question)]
    rules = ", ".join(dict.fromkeys(rule for check in shown for rule in check.apart_from))
    return f"* Judged apart from the mistakes that these checks show: {rules}." if rules else ""


def hand_note(result: Result) -> str:
    """Name the questions that the score leaves out, if there are any."""
    parts = [
        f"{q.name} ({q.title}, out of {show_points(q.max_score)})" for q in result.marked_by_hand
    ]
    return f"Not in this score, and marked by hand: {', '.join(parts)}." if parts else ""


def partial_note(result: Result) -> str:
    """Say that a run of some checks is not the whole grade, and why a pass may not be final."""
    if not result.partial:
        return ""
    note = "This is only the part that you asked for, not your whole score."
    if result.hidden_checks == "not run" and not next_step(result):
        note += (
            "\nIf your feedback says that a hidden check failed, it can still pass here:"
            "\nthe hidden check tests the same rule on other data, which only the staff have."
        )
    return note


def rerun_line(check: CheckResult, command: str) -> tuple[str, str]:
    """Return a label and the command that runs one check again."""
    if check.case:
        return "Rerun this case:", f"{command} -t {check.rule} --case {check.case}"
    is_out_of_reach = check.hidden and not check.staff_message
    label = "At home only the public check runs:" if is_out_of_reach else "Rerun:"
    return label, f"{command} -t {check.rule}"


def render_text(result: Result, command: str) -> Text:
    """Lay out the report. `command` is what regrades this submission; `.plain` drops colour."""
    report = render_questions(result, command)
    report.append(f"Total: {show_score(result.score, result.max_score)}\n", "bold")
    for note in filter(None, [hand_note(result), partial_note(result)]):
        report.append(f"{note}\n")
    notes = f"{HIDDEN_NOTES[result.hidden_checks]} {CONFINEMENT_NOTES[result.confinement]}"
    return report.append(f"{notes}\n{next_step(result)}".rstrip())


def render_case(result: Result, command: str, code: str) -> Text:
    """Lay out how one check went on a revealed case. That earns no points, so it shows none."""
    report, [check] = Text(), result.checks()
    for each in (*result.obstacles, replace(check, case=code)):
        report.append(_render_check(each, {}, command))
    return report.append("This was one hidden case from your feedback. It changes no grade.")


def render_questions(result: Result, command: str, waived: Collection[str] = ()) -> Text:
    """Lay out each question's score and checks, with no total. `waived` names rules."""
    report = Text()
    shown: dict[str, str] = {}
    if result.obstacles:
        report.append(f"{OBSTACLES}\n", "bold")
        for check in result.obstacles:
            report.append(_render_check(check, shown, command))
    for question in result.questions:
        score = show_score(question.score, question.max_score)
        report.append(f"{question.name}  {question.title}  {score}\n", "bold")
        waiting: dict[str, list[str]] = {}
        for check in deciding_checks(question):
            if check.status == "blocked":
                waiting.setdefault(check.message, []).append(check.name)
            else:
                report.append(_render_check(check, shown, command))
        for reason, names in waiting.items():
            report.append("  blocked  ", "yellow").append(_listed(reason.removesuffix("."), names))
        if given := [c.rule for c in deciding_checks(question) if c.rule in waived and c.points]:
            report.append("  waived   ", "green").append(_listed("You get the points of", given))
        report.append("\n")
    if note := apart_note(result):
        report.append(f"{textwrap.fill(note, _WIDTH)}\n")
    return report


def _listed(heading: str, names: list[str]) -> str:
    return f"\n{_INDENT}".join(textwrap.wrap(f"{heading}: {', '.join(names)}", _WIDTH)) + "\n"


def _render_check(check: CheckResult, shown: dict[str, str], command: str) -> Text:
    text = Text()
    status = f"{check.status}*" if check.apart_from else check.status
    text.append(f"  {status:<9}", "green" if check.status == "passed" else "bold red")
    text.append(check.title).append(f"  [{check.name}]\n", "dim")
    for paragraph in _details(check, shown, command):
        text.append(textwrap.indent(paragraph, _INDENT) + "\n")
    return text


def _details(check: CheckResult, shown: dict[str, str], command: str) -> Iterator[str]:
    if check.status == "passed":
        return
    if check.not_written:
        yield check.message
    elif not check.hidden and check.message in shown:
        yield f"The same as {shown[check.message]}, above."
    else:
        shown[check.message] = check.name
        yield check.message
        if check.staff_message:
            yield f"For staff only:\n{textwrap.indent(check.staff_message, '  ')}"
        if check.output:
            yield f"Your code printed:\n{textwrap.indent(check.output, '  ')}"
        yield " ".join(rerun_line(check, command)) + "\n"
