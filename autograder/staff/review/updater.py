"""Keeping grades.csv, the feedback and the import file up to date while the staff decide.

A large class takes seconds to write, so that happens in another process, and no page waits for it.
"""

import threading
from functools import partial
from pathlib import Path

from autograder.model.course import Course
from autograder.staff.refresh import update
from autograder.support.garbage import collect_garbage_rarely
from autograder.support.parallel import run_in_process

PAUSE_SECONDS = 0.5  # lets several decisions share one update
RETRY_SECONDS = 10  # a spreadsheet, for one, may have a file open


class Updater:
    def __init__(self, course: Course, folder: Path) -> None:
        self._update = partial(_update, course)
        self._folder = folder
        self._requested, self._done = 1, 0  # the files may be older than the decisions
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.error = ""

    @property
    def is_current(self) -> bool:
        return self._done == self._requested

    def start(self) -> None:
        self._wake.set()
        self._thread.start()

    def request(self) -> None:
        self._requested += 1
        self._wake.set()

    def finish(self) -> None:
        """Stop, and leave the files up to date."""
        self._stop.set()
        self._wake.set()
        self._thread.join()
        if not self.is_current:
            self._update(self._folder)

    def _run(self) -> None:
        while True:
            self._wake.wait(RETRY_SECONDS if self.error else None)
            if self._stop.wait(PAUSE_SECONDS):
                return
            self._wake.clear()
            requested = self._requested
            try:
                run_in_process(self._update, self._folder)
            except Exception as error:
                self.error = str(error) or type(error).__name__
            else:
                self.error, self._done = "", requested


def _update(course: Course, folder: Path) -> None:
    collect_garbage_rarely()
    update(course, folder)  # its grades need not travel back
