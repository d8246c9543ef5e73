"""The live page in Firefox and in WebKit."""

import pytest
from support.altered import NO_DISCOUNT, altered_agent
from support.browser import serve
from support.webdriver import other_browser, wait_for_text  # noqa: F401

COLOURS_ON_CANVAS = """
  const canvas = document.querySelector("#pictures canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return [...new Set(new Uint32Array(data.buffer))];
"""
WALL = {"light": 0xFF68564B, "dark": 0xFF9C877B}  # opacity, blue, green and red


@pytest.mark.slow
def test_a_run_is_drawn_steered_and_judged(other_browser, tmp_path):  # noqa: F811
    tab = other_browser
    code = altered_agent(tmp_path, *NO_DISCOUNT)
    with serve("gridworld.py -a q -m -n 0 -k 2 --code", code) as demo:
        try:
            tab.get(demo.url)
            wait_for_text(tab, "#status", "Press an arrow key")
            tab.find_element("tag name", "body").send_keys("wWdddd")
            wait_for_text(tab, "#stats", "2 of 2")
            for way in ("up", "up", "right", "right", "right", "right"):
                tab.find_element("css selector", f"#arrows [value={way}]").click()
            wait_for_text(tab, "#status", "Finished")
            wait_for_text(tab, "#verdict", "1 of 12 updates was wrong")

            tab.find_element("id", "theme").click()
            theme = tab.execute_script("return document.documentElement.dataset.theme")
            tab.refresh()
            wait_for_text(tab, "#verdict", "The discount is left out.")
            assert WALL[theme] in tab.execute_script(COLOURS_ON_CANVAS)
            tab.save_screenshot(str(tmp_path / "page.png"))
            tab.find_element("css selector", "#controls button").click()
            assert demo.wait(timeout=60) == 0
        finally:
            demo.kill()
