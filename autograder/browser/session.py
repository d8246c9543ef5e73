"""What the page can ask of Python: to grade, to run a demo, to pack, and to read opened files.

Each task imports what it needs, since a Web Worker that runs a demo never grades.
"""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.browser.host import Host, tell
from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.submission.source import read_source
from autograder.support.errors import GraderFault, UsageError

Files = Mapping[str, bytes]


class Session:
    """Serves the students' download that is unpacked in `root`."""

    def __init__(self, root: str, host: Host) -> None:
        self._host = host
        self._assignment = Assignment.load(Course(Path(root)))
        folder, names = self._assignment.student, self._assignment.manifest.files
        self._stubs = {name: read_source(folder / name) for name in names}
        self._written: list[Path] = []
        os.chdir(root)

    def perform(self, task: str, files: Mapping[str, memoryview], options: dict[str, Any]) -> None:
        """Call one of the methods below with the student's files, and tell the page the outcome."""
        contents = {name: bytes(content) for name, content in files.items()}
        try:
            tell(self._host, "done", value=getattr(self, task)(contents, **options))
        except UsageError as error:
            tell(self._host, "refused", reason=str(error))
        except GraderFault as fault:
            reason = f"The grader itself failed, so there is no grade.\n{fault}"
            tell(self._host, "refused", reason=reason)

    def warm_up(self, files: Files, judge: bool) -> None:
        """Do the slow imports while the student is still reading."""
        from autograder.browser import demos

        demos.import_ahead(self._assignment)
        if judge:
            import autograder.browser.grading
            import autograder.judge.session  # noqa: F401

    def grade(self, files: Files, **options: Any) -> object:
        from autograder.browser.grading import grade_for_page

        self._write(files)
        return grade_for_page(self._assignment, self._stubs, self._host, **options)

    def run(self, files: Files, command: str) -> object:
        from autograder.browser.demos import Demo

        self._write(files)
        return Demo(self._assignment, self._host).run(command)

    def pack(self, files: Files) -> object:
        from autograder.student.pack import pack

        self._write(files)
        out = self._assignment.course.root / f"{self._assignment.name}-submission.zip"
        self._written.append(out)
        packed, folder = pack(self._assignment, None, out), str(self._assignment.student)
        return {
            "name": out.name,
            "content": out.read_bytes(),
            "names": packed.names,
            "remarks": [text.replace(folder, "your files") for text in packed.remarks],
        }

    def read(self, files: Files) -> object:
        from autograder.browser.opening import read_opened

        return read_opened(self._assignment.manifest, files)

    def _write(self, files: Files) -> None:
        """Put the code in student/, and other files where a command line would look for them."""
        student, root = self._assignment.student, self._assignment.course.root
        shutil.rmtree(student)
        student.mkdir()
        for path in self._written:
            path.unlink(missing_ok=True)
        self._written = []
        for name, content in files.items():
            path = (student if name.endswith(".py") else root) / name
            if not path.exists():  # a file of the download is never replaced
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                self._written.append(path)
