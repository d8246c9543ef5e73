"""An edition's solution and handout, made from those of the full assignment.

Both are written once, as plain files with no template language. An edition leaves out what belongs
to the questions that it does not list, and numbers the rest anew.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.model.assignment import ADDITIONS, HANDOUT, Assignment
from autograder.model.manifest import FULL, Manifest, Question
from autograder.model.points import show_points
from autograder.submission.source import read_source
from autograder.support.errors import UsageError
from autograder.support.files import decode_text

Names = Mapping[str, str]  # the new name of each question that is kept, by its old name

POINTS = r"(\d+(?:\.\d+)?) (?i:points?|pts?|marks?)\b"
HEADING = re.compile(r"^#+ *(?:question *|q)(\d+[a-z]?)\b(.*)", re.IGNORECASE | re.MULTILINE)
TOTAL = re.compile(rf"\b(?:assignment|lab|project|code|it) is worth {POINTS}", re.IGNORECASE)

_TITLE = re.compile(r"\A\s*# .*\n?")
_FILE_ROW = re.compile(r"^([|-]) `([\w.-]+)`.*\n", re.MULTILINE)
_MARKER = re.compile(r"(?<=# BEGIN SOLUTION )\w+")
_FUNCTION = re.compile(r"\bquestion(\d+)(?=[a-z]?\b)")
_MENTION = re.compile(r"\b([Qq])uestions?\s+(\d+[a-z]?(?:(?:,|,?\s+and)\s+\d+[a-z]?)*)\b")
_CODE_OR_SECTION = re.compile(r"^```.*?^```|^(## )", re.MULTILINE | re.DOTALL)


def solution_texts(assignment: Assignment) -> dict[str, str]:
    """Return the reference solution, by file name."""
    texts = {}
    for name in assignment.manifest.files:
        owner = assignment.owner_of(name)
        texts[name] = read_source(owner.solutions / name)
        if assignment.manifest.edition != FULL or owner is not assignment:
            texts[name] = rewrite_solution(texts[name], _names(assignment, owner.name))
    return texts


def rewrite_solution(source: str, names: Names) -> str:
    """Drop the functions and classes of the other questions, and renumber the rest."""
    lines = source.splitlines(keepends=True)
    for unwanted in reversed(list(_unwanted(ast.parse(source).body, lines, names))):
        del lines[unwanted]
    return rewrite_text(_MARKER.sub(lambda old: names[old[0]], "".join(lines)), names)


def _unwanted(nodes: Sequence[ast.stmt], lines: list[str], names: Names) -> Iterator[slice]:
    """Yield the lines of each definition that answers only questions which are left out."""
    for node in nodes:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        place = _lines_of(node, lines)
        answered = set(_MARKER.findall("".join(lines[place])))
        if answered and answered.isdisjoint(names):
            yield place
        elif isinstance(node, ast.ClassDef):
            yield from _unwanted(node.body, lines, names)
        elif not answered.issubset(names):
            raise UsageError(
                f"{node.name} answers {' and '.join(sorted(answered))},"
                " so an edition must have all of them or none"
            )


def _lines_of(node: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> slice:
    """Return a definition's lines, with the blank ones above it and the comments that end it."""
    start = min(part.lineno for part in (node, *node.decorator_list)) - 1
    while start and not lines[start - 1].strip():
        start -= 1
    end = node.end_lineno or node.lineno
    for number, line in enumerate(lines[end:], end + 1):
        if line[: node.col_offset + 1].strip():
            break
        if line.strip():
            end = number
    return slice(start, end)


def rewrite_text(text: str, names: Names) -> str:
    """Renumber mentions such as "questions 1 and 2", `question3a` and `-q q1`."""
    numbers = {old.removeprefix("q"): new.removeprefix("q") for old, new in names.items()}

    def mention(found: re.Match[str]) -> str:
        mentioned = re.findall(r"(\d+)([a-z]?)", found[2])
        kept = [numbers[number] + part for number, part in mentioned if number in numbers]
        if not kept:
            return f"{'A' if found[1] == 'Q' else 'a'} question of another edition"
        *most, last = kept
        listed = f"s {', '.join(most)} and {last}" if most else f" {last}"
        return f"{found[1]}uestion{listed}"

    text = _FUNCTION.sub(lambda old: f"question{numbers.get(old[1], old[1])}", text)
    text = re.sub(r"(?<=-q )q\d+\b", lambda old: names.get(old[0], "q1"), text)
    return _MENTION.sub(mention, text)


class Sections(NamedTuple):
    opening: str
    questions: dict[str, str]  # by name, each with its heading
    closing: str


def handout_sections(text: str) -> Sections:
    """Split a handout at its `## Question N` headings. Any other section opens or closes it."""
    starts = [found.start() for found in _CODE_OR_SECTION.finditer(text) if found[1]]
    opening, questions, closing = "", {}, ""
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        if heading := HEADING.match(section := text[start:end]):
            questions[f"q{heading[1]}"] = section
        elif questions:
            closing += section
        else:
            opening += section
    return Sections(opening, questions, closing)


def handout_text(assignment: Assignment) -> str:
    """Return the handout, with the course's additions. It is empty if there is neither."""
    text, added = _edition_handout(assignment), _read(assignment.own_public / ADDITIONS)
    if not added.strip():
        return text
    title = found[0] if (found := _TITLE.match(text)) else ""
    sections = (found.start() for found in _CODE_OR_SECTION.finditer(added) if found[1])
    cut = next(sections, len(added))
    return _joined([title, added[:cut], text.removeprefix(title), added[cut:]])


def _edition_handout(assignment: Assignment) -> str:
    manifest, text = assignment.manifest, _read(assignment.public / HANDOUT)
    if manifest.edition == FULL or not text:
        return text
    opening, _, closing = handout_sections(text)
    full = assignment.in_edition(FULL).manifest
    if manifest.title != full.title:
        opening = f"# {manifest.title}\n{_TITLE.sub('', opening, 1)}"
    opening = _with_files_to_hand_in(opening, manifest, full)
    opening = TOTAL.sub(lambda old: re.sub(POINTS, _points(manifest.points), old[0]), opening, 1)
    names = _names(assignment, assignment.name)
    sections = [_section(assignment, question) for question in manifest.questions]
    return _joined([rewrite_text(opening, names), *sections, rewrite_text(closing, names)])


def _joined(parts: Sequence[str]) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


def _with_files_to_hand_in(opening: str, manifest: Manifest, full: Manifest) -> str:
    """Make the list or table of files name the edition's. With none, name those that it adds."""
    before, now = ([*each.files, *each.text_files] for each in (full, manifest))
    rows = [row for row in _FILE_ROW.finditer(opening) if row[2] in before]
    added = {name: _purpose(name, manifest) for name in now if name not in before}
    if rows:
        form = "| `{}` | {} |\n" if rows[-1][1] == "|" else "- `{}`: {}\n"
        # The partner file stays last.
        place = rows[-1].start() if rows[-1][2] == full.partner_file else rows[-1].end()
        new_rows = "".join(form.format(*each) for each in added.items())
        opening = opening[:place] + new_rows + opening[place:]
    elif added:
        opening = f"{opening.rstrip()}\n\nAlso hand in:\n\n"
        opening += "".join(f"- `{name}`: {purpose}\n" for name, purpose in added.items())
    dropped = set(before) - set(now)
    return _FILE_ROW.sub(lambda row: "" if row[2] in dropped else row[0], opening)


def _purpose(file: str, manifest: Manifest) -> str:
    if file == manifest.partner_file:
        return "Only if you worked in a pair: your partner's name, login or e-mail address"
    titles = [q.title for q in manifest.questions if file in (*q.files, q.answer_file)]
    return f"Your answer to: {'; '.join(titles)}" if titles else "Your write-up"


def _section(assignment: Assignment, question: Question) -> str:
    worth = _points(question.points)
    if question.extra_points:
        worth += f", and {show_points(question.extra_points)} of extra credit"
    paragraphs = [f"## Question {question.name[1:]}: {question.title} ({worth})"]
    if question.answer_file and not question.same_as:
        paragraphs.append(f"Write your answer in `{question.answer_file}`. The staff mark it.")
    if question.same_as:
        paragraphs += [
            f"Write your answer in `{name}`, and hand that file in too."
            for name in question.files
            if assignment.owner_of(name).name != assignment.name
        ]
        paragraphs.append(_original_text(assignment, question, *question.same_as.split(".")))
    return "\n\n".join(part.strip() for part in (*paragraphs, question.text) if part.strip())


def _original_text(assignment: Assignment, question: Question, source: str, name: str) -> str:
    """Return what the full handout says below the question's heading, renumbered."""
    owner = Assignment.load(assignment.course, f"{source}:{FULL}")
    sections = handout_sections(_read(owner.public / HANDOUT)).questions
    if name not in sections:
        raise UsageError(
            f"{owner.public / HANDOUT} has no heading `## Question {name[1:]}`,"
            " so an edition cannot tell which text belongs to that question"
        )
    original = next(other for other in owner.manifest.questions if other.name == name)
    before, now = (q.points + q.extra_points for q in (original, question))
    text = re.sub(  # the parts of a question, as in "(1 point)", keep their shares
        rf"\({POINTS}\)",
        lambda old: f"({_points(float(old[1]) * now / (before or 1))})",
        sections[name].partition("\n")[2],
    )
    text = re.sub(rf"(?<=-A ){source}\b", assignment.name, text)
    return rewrite_text(text, _names(assignment, source))


def _names(assignment: Assignment, source: str) -> Names:
    origins = {q.name: q.same_as.split(".") for q in assignment.manifest.questions if q.same_as}
    return {old: new for new, (origin, old) in origins.items() if origin == source}


def _read(path: Path) -> str:
    return decode_text(path.read_bytes()) if path.is_file() else ""


def _points(points: float) -> str:
    shown = show_points(points)
    return f"{shown} point{'' if shown == '1' else 's'}"
