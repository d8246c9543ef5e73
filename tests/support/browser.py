"""A real headless Chromium, and demos that serve it their page.

from support.browser import browser, page, watch  # noqa: F401

def test_something(page, watch):
    demo = watch("gridworld.py -m")
    page.keyboard.press("ArrowUp")
"""

import os
import shutil
import subprocess
import sys

import pytest

from support.commands import ROOT

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    executable = next(filter(None, map(shutil.which, NAMES)), None)
    if executable is None:
        pytest.skip("there is no Chromium or Chrome on PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable)


@pytest.fixture
def page(browser):
    """A fresh tab. The test fails if a script in it raises."""
    errors = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(PATIENCE_MS)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors


def serve(call, *args, cwd=ROOT):
    """Start a launcher with `--display page`. The process gets the page's address as `url`."""
    script, *words = str(call).split()
    process = subprocess.Popen(
        [sys.executable, str(ROOT / script), *words, *map(str, args), "--display", "page"],
        cwd=cwd,
        env=os.environ | {"CI": "1"},  # so that no desktop's own browser opens
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    said = ""
    for line in process.stderr:
        if line.startswith("Watch at "):
            process.url = line.split()[-1]
            return process
        said += line
    raise AssertionError(f"{script} ended without serving a page:\n{said}")


@pytest.fixture
def watch(page):
    """A function that starts a launcher, opens its page in `page`, and returns the process."""
    started = []

    def start(call, *args, until="canvas", **options):
        started.append(serve(call, *args, **options))
        page.goto(started[-1].url)
        page.wait_for_selector(until)
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
