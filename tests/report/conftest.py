import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import require


@pytest.fixture(scope="session")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any request, dialog or error."""
    troubles, pages = [], []

    def visit(path, fragment="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.set_default_timeout(15_000)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or troubles.append(request.url))
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda what: troubles.append(what))
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not troubles
