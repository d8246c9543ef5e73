"""Real Firefox and WebKit, for smoke tests. Playwright can drive only its own builds of these.

from support.webdriver import other_browser, wait_for_text  # noqa: F401

def test_something(other_browser):
    other_browser.get(url)
    wait_for_text(other_browser, "#status", "Finished")
"""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

PATIENCE = 60


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"there is no {names[0]} on PATH")


def firefox(webdriver, stack, env):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=env))


def webkit(webdriver, stack, env):
    """Debian's webkit2gtk-driver. Its browser has no headless mode, so it gets a virtual screen."""
    driver = program("WebKitWebDriver")
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    env = env | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    service = webdriver.WebKitGTKService(driver, env=env)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.fixture(params=[firefox, webkit])
def other_browser(request, tmp_path_factory):
    """A Selenium driver. A test that uses it runs once in each browser."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
    env = os.environ | {"HOME": str(tmp_path_factory.mktemp("home"))}
    with ExitStack() as stack:
        driver = stack.enter_context(request.param(webdriver, stack, env))
        driver.set_window_size(1366, 900)
        yield driver


def wait_for_text(driver, selector, text, patience=PATIENCE):
    """Wait until the first element that a CSS selector finds contains this text."""
    from selenium.common import TimeoutException
    from selenium.webdriver.support.wait import WebDriverWait

    script = "return document.querySelector(arguments[0])?.textContent ?? ''"
    try:
        WebDriverWait(driver, patience, poll_frequency=0.1).until(
            lambda _: text in driver.execute_script(script, selector)
        )
    except TimeoutException:
        shown = driver.execute_script("return document.body.innerText")
        pytest.fail(f"There is no {text!r} in {selector}. The page says:\n{shown}")
