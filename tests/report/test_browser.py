import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.pages import HEADER, job, published
from tests.support import NEWEST, require

MARKUP = "</script></svg><img src=x onerror=alert(1)>{{7*7}}"
ROWS = ".findings tbody tr:visible"


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    store = tmp_path_factory.mktemp("browser") / "store"
    published(NEWEST / "sacct-raw.txt.zst", store=store)
    return store / "report.html"


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any request, dialog or error."""
    troubles, pages = [], []

    def visit(path, fragment="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or troubles.append(request.url))
        for event in "console", "pageerror", "dialog":
            page.on(event, lambda what: troubles.append(what))
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not troubles


def test_the_answers_are_on_the_first_screen_without_javascript(visit, report):
    page = visit(report, java_script_enabled=False, viewport={"width": 1280, "height": 720})
    for part in "#verdict", "#new", "#stake", ".leading":
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < 720
    assert page.locator("svg:visible").count() == 5
    assert "mixed-typed-and-untyped-nodes" in page.inner_text(".findings")


def test_tables_sort_and_filter(visit, report):
    page = visit(report)
    for descending in True, False:
        page.click(".findings th:has-text('At stake') button")
        hours = page.locator(f"{ROWS} td:last-child").evaluate_all("cells => cells.map(c => +c.dataset.key)")
        assert hours == sorted(hours, reverse=descending) != hours[::-1]
    page.fill("#findings input", "BOB mixed-typed")
    assert {text.split(".")[0] for text in page.locator(f"{ROWS} a").all_inner_texts()} == {"48"}


def test_a_cause_leads_to_its_findings_and_a_link_to_one(visit, report):
    page = visit(report)
    link = page.locator("#cause-1 a[data-cause]")
    link.click()
    assert link.inner_text() == f"{page.locator(ROWS).count()} findings"
    example = page.locator("#cause-2 .evidence a").first
    example.click()
    assert page.locator("tr:target").is_visible()
    assert 0 <= visit(report, example.get_attribute("href")).locator("tr:target").bounding_box()["y"] < 720


def test_dark_is_dark_and_print_is_light(visit, report):
    ink = "parseInt(getComputedStyle(document.body).color.slice(4))"
    page = visit(report, color_scheme="dark")
    assert visit(report).evaluate(ink) < 60 < 200 < page.evaluate(ink)
    page.emulate_media(media="print")
    assert page.evaluate(ink) < 60
    assert not page.locator("#findings input").is_visible()


@pytest.mark.parametrize("width", [360, 768])
def test_nothing_is_wider_than_a_phone_or_tablet(visit, report, width):
    page = visit(report, viewport={"width": width, "height": 800})
    page.click("#checks summary")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_users_text_stays_text(visit, write, tmp_path):
    records = write("1.psv", HEADER + job(1, step_gpus=2, name=MARKUP + "\x1b\u202e", account=MARKUP))
    published(records, page=tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert MARKUP + r"\x1b\u202e" in page.inner_text(".findings")
    assert MARKUP in page.inner_text("#by-account")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
