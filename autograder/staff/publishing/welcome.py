"""What a student meets on opening a download: the README, the write-up and the editor's set-up."""

import json
import posixpath
import re
import textwrap
from collections.abc import Mapping, Sequence
from urllib.parse import unquote
from xml.sax.saxutils import quoteattr

from autograder.authoring.editions import handout_text
from autograder.model.assignment import Assignment
from autograder.staff.publishing.project import editor_paths
from autograder.submission.fingerprints import QUOTE

GETTING_STARTED = """\
> You need Python 3.10 or newer, and nothing else. Run `python grader.py` in this folder; the first
> run installs a few packages here. If there is no `python`, type `python3` or, on Windows, `py`.
> See also the guides to [the grader](docs/students.md) and to [the demos](docs/display.md).
> You may read the checks, but your answers may not use their code, or a copy of it.
"""
TEXT_SUFFIXES = (".txt", ".md")

_RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:|#|/)[^)\s]+")
# As in [text](path), [text](<a path>), [label]: path, and HTML.
_ANY_LINK = re.compile(r"""\][(:] *(?:<([^>]+)>|([^)\s]+))|\b(?:src|href)=["']([^"']+)""")
_PYCHARM_PROJECT = """\
<?xml version="1.0" encoding="UTF-8"?>
<project version="4">
  <component name="ProjectModuleManager">
    <modules>
      <module fileurl="file://$PROJECT_DIR$/.idea/course.iml"
              filepath="$PROJECT_DIR$/.idea/course.iml" />
    </modules>
  </component>
</project>
"""
_PYCHARM_MODULE = """\
<?xml version="1.0" encoding="UTF-8"?>
<module type="PYTHON_MODULE" version="4">
  <component name="NewModuleRootManager">
    <content url="file://$MODULE_DIR$">
{sources}
      <excludeFolder url="file://$MODULE_DIR$/.venv" />
      <excludeFolder url="file://$MODULE_DIR$/.history" />
    </content>
    <orderEntry type="inheritedJdk" />
    <orderEntry type="sourceFolder" forTests="false" />
  </component>
</module>
"""


def readme(assignments: Sequence[Assignment], code_folders: Mapping[str, str]) -> str:
    """Return the handout itself or, for several assignments, a table of their handouts."""
    if len(assignments) == 1:
        [only] = assignments
        text = handout_text(only) or f"# {only.manifest.title}\n"
        text = _RELATIVE_LINK.sub(lambda link: _from_root(only, link[0]), text)
        title, _, rest = text.partition("\n") if text.startswith("#") else ("", "", text)
        return f"{title}\n\n{GETTING_STARTED}\n{rest.lstrip()}".lstrip()
    lines = [f"# {', '.join(each.manifest.title for each in assignments)}", "", GETTING_STARTED]
    lines += ["| Read the handout | Write your answers in | Grade them with |", "|---|---|---|"]
    for each in assignments:
        handout = f"[{each.manifest.title}](test_cases/public/{each.name}/handout.md)"
        files = ", ".join(f"`{code_folders[each.name]}/{name}`" for name in each.manifest.files)
        lines.append(f"| {handout} | {files} | `python grader.py -A {each.name}` |")
    return "\n".join(lines) + "\n"


def linked_files(assignment: Assignment) -> set[str]:
    """Return the files that the handout links to or shows, named from the course's root."""
    links = _ANY_LINK.findall(handout_text(assignment))
    return {_from_root(assignment, unquote("".join(link).partition("#")[0])) for link in links}


def _from_root(assignment: Assignment, link: str) -> str:
    return posixpath.normpath(f"test_cases/public/{assignment.name}/{link}")


def write_up_templates(assignment: Assignment) -> dict[str, str]:
    """Return a template for each write-up that is plain text, with the handout's questions."""
    manifest, templates = assignment.manifest, {}
    for name in manifest.text_files:
        if name == manifest.partner_file or not name.endswith(TEXT_SUFFIXES):
            continue
        advice = f"Write each answer below its question, on lines that do not start with {QUOTE}"
        marked = [q.title for q in manifest.questions if q.answer_file == name]
        questions = _questions_for(name, handout_text(assignment)) or marked
        parts = [f"{manifest.title}: write-up\n{advice}", *questions]
        quoted = [textwrap.indent(part, f"{QUOTE} ", lambda line: True) for part in parts]
        templates[name] = "".join(f"{part}\n\n\n\n" for part in quoted)
    return templates


def _questions_for(name: str, handout: str) -> list[str]:
    """Return each paragraph that starts with *For `NAME`:*, and each item of a list under it."""
    label, heading, questions = f"*For `{name}`:*", "", []
    paragraphs = iter(re.split(r"\n\s*\n", handout))
    for paragraph in paragraphs:
        if re.sub(r"[#*`:]", "", paragraph).strip() == f"For {name}":
            questions += re.split(r"\n(?=\d+\. |- )", next(paragraphs, "").strip())
        elif paragraph.startswith("#"):
            heading = re.sub(r"^#+ *| *\(.*", "", paragraph.partition("\n")[0])
        elif paragraph.startswith(label):
            text = " ".join(paragraph.removeprefix(label).split())
            questions.append(f"{heading}\n{textwrap.fill(text[:1].upper() + text[1:], 90)}".strip())
    return questions


def editor_settings() -> dict[str, bytes]:
    """Tell jedi and PyCharm where the flat imports lie, as pyproject.toml tells VS Code."""
    folders = [folder for folder in editor_paths() if folder != "."]
    urls = [quoteattr(f"file://$MODULE_DIR$/{folder}") for folder in folders]
    sources = "\n".join(f'      <sourceFolder url={url} isTestSource="false" />' for url in urls)
    jedi = [1, {"path": ".", "added_sys_path": folders}]
    return {
        ".jedi/project.json": json.dumps(jedi).encode(),
        ".idea/modules.xml": _PYCHARM_PROJECT.encode(),
        ".idea/course.iml": _PYCHARM_MODULE.format(sources=sources).encode(),
    }
