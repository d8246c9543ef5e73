"""Running `grader.py review` as a user would."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def start_review(root, out, *flags):
    """Serve `out` from the course in `root`. The process has the page's address as `url`."""
    call = [sys.executable, root / "grader.py", "review", out, "--no-browser", *flags]
    with subprocess.Popen(call, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            first_line = process.stdout.readline()
            assert first_line.startswith("Review at "), first_line
            process.url = first_line.split()[-1]
            yield process
        finally:
            process.kill()
