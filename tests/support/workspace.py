"""Serving a built site as a plain host does, and using it as a student does."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

SUB_PATH = "/courses/rl%202/work/"
# Keeps the page's Web Worker messages, in which the whole result lies.
KEEP_RESULTS = """
window.Worker = class extends Worker {
  constructor(...settings) {
    super(...settings);
    this.addEventListener("message", ({ data }) => {
      if (data.value?.result) window.result = data.value.result;
    });
  }
};
"""


class Host(ThreadingHTTPServer):
    """Serves `folder` below a sub-path, with no special header and no media type for .wasm.

    With `storage`, another host, it sends all but pages and styles there, as Canvas's Files do.
    """

    request_queue_size = 64

    def __init__(self, folder, storage=None):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        self.storage, self.asked = storage, []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, address):
        """A tab may go away at any moment."""

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = {".wasm": "application/octet-stream"}  # noqa: RUF012

    def send_head(self):
        if not self.server.storage or self.path.endswith(("/", ".html", ".css")):
            return super().send_head()
        self.send_response(302)
        self.send_header("Location", self.server.storage.url + self.path.removeprefix(SUB_PATH))
        self.end_headers()
        return None

    def translate_path(self, path):
        self.server.asked.append(path)
        inside = path.removeprefix(SUB_PATH[:-1]) if path.startswith(SUB_PATH) else "/nothing"
        return super().translate_path(inside)

    def log_message(self, *arguments):
        pass


class Workspace:
    """The workspace in one of Playwright's tabs. Without a `url`, the tab shows it already."""

    def __init__(self, page, url=None):
        self.page, self.url = page, url
        self.editor = page.locator(".cm-content")
        self.view = page.frame_locator("#view")
        page.add_init_script(KEEP_RESULTS)
        if url:
            page.goto(url)
        self.editor.wait_for(state="attached")

    def wait_for(self, selector, text):
        self.page.locator(selector).filter(has_text=text).first.wait_for(state="attached")

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).first.click()

    def choose(self, item):
        self.page.click("#menu summary")
        self.press(item)

    def write(self, text):
        """Put this text in place of all that the editor shows."""
        self.editor.focus()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def text(self):
        """Return the shown file, as the student would download it."""
        return self.downloaded(lambda: self.choose("Download this file")).read_text("utf-8")

    def downloaded(self, action):
        with self.page.expect_download() as download:
            action()
        return download.value.path()

    def open_files(self, *paths):
        self.page.set_input_files("#chooser", paths)
        self.page.locator("[data-topic=files]").filter(has_not_text="Opening…").wait_for()
        return self.page.inner_text("[data-topic=files] p")

    def create(self, name):
        self.choose("New file…")
        self.page.keyboard.type(f"{name}\n")
        self.page.get_by_role("tab", name=name).wait_for()

    def grade(self):
        self.press("Grade")
        return self.result()

    def result(self):
        """Wait for the grade that has begun, and return it in the form that --json writes."""
        self.page.locator("#stop-grading").wait_for(state="hidden", timeout=300_000)
        assert self.page.locator("#score strong").count(), self.page.inner_text("#results")
        return self.page.evaluate("window.result")

    def run(self, command):
        self.page.click("#demo-tab")
        self.page.fill("#command", command)
        self.page.press("#command", "Enter")


def without_python(context):
    """Keep Python from loading in these tabs. The editor needs none, and it takes seconds."""
    context.route("**/worker.js", lambda route: route.fulfill(content_type="text/javascript"))


def checks_of(result):
    return {
        check["name"]: check for question in result["questions"] for check in question["checks"]
    }
