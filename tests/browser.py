"""Pages in headless Chromium. A test fails on any console error, and on any request that leaves its site."""

import shutil
import threading
from contextlib import ExitStack

import pytest

from replays.viewer.server import Server
from replays.viewer.video import headless_browser


@pytest.fixture(scope="module")
def browser():
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        pytest.skip("these tests need Chromium or Chrome on the PATH")
    with headless_browser() as browser:
        yield browser


@pytest.fixture
def serve():
    """Takes a site, and gives its address."""
    with ExitStack() as cleanup:

        def start(site):
            server = cleanup.enter_context(Server(site))
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            cleanup.callback(server.shutdown)
            return server.url

        yield start


@pytest.fixture
def visit(browser):
    """Takes an address, and gives its page once that is drawn."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    faults, homes = [], ["data:", "blob:"]

    def screen(route):
        if route.request.url.startswith(tuple(homes)):
            route.continue_()
        else:
            faults.append(f"request to {route.request.url}")
            route.abort()

    def open_page(url):
        homes.append(url.rpartition("/")[0] + "/")
        page = context.new_page()
        page.goto(url)
        page.wait_for_selector("body[data-ready]")
        return page

    context.route("**/*", screen)
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    yield open_page
    context.close()
    assert not faults
