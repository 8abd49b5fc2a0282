import pytest
from playwright.sync_api import expect

from tests.report.pages import HEADER, job, published
from tests.support import NEWEST

MARKUP = "</script></svg><img src=x onerror=alert(1)>{{7*7}}"
ROWS = ".findings tbody tr:visible"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    store = tmp_path_factory.mktemp("browser") / "store"
    published(NEWEST / "sacct-raw.txt.zst", store=store)
    return store / "report.html"


def test_the_answers_are_on_the_first_screen_without_javascript(visit, report):
    page = visit(report, java_script_enabled=False, viewport={"width": 1280, "height": 720})
    for part in "#verdict", "#new", "#stake", ".leading":
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < 720
    assert page.locator("svg:visible").count() == 5
    assert "mixed-typed-and-untyped-nodes" in page.inner_text(".findings")


def test_the_stake_sorts_by_kind_and_then_by_hours(visit, report):
    page = visit(report)
    page.click(".findings th:has-text('At stake') button")
    stakes = [text.split() for text in page.locator(f"{ROWS} td:last-child").all_inner_texts() if text]
    assert list(dict.fromkeys(unit for _, unit in stakes)) == ["GPU-hours", "MPS-hours", "billing-hours"]
    of_gpus = [float(hours) for hours, unit in stakes if unit == "GPU-hours"]
    assert of_gpus == sorted(of_gpus, reverse=True) != of_gpus[::-1]


def test_words_filter(visit, report):
    page = visit(report)
    page.fill("#findings input", "BOB mixed-typed")
    assert page.locator(f"{ROWS} a").all_inner_texts() == ["48"]


def test_a_link_reaches_a_finding_that_is_filtered_out_and_folded_away(visit, report):
    page = visit(report)
    folded = page.locator(".findings details p").last.get_attribute("id")
    page.select_option("[name=status]", "resolved")
    page.evaluate(f"location.hash = '{folded}'")
    expect(page.locator(":target")).to_be_in_viewport()
    expect(visit(report, f"#{folded}").locator(":target")).to_be_in_viewport()


def test_on_a_phone_the_stake_has_its_label(visit, report):
    cell = visit(report, viewport={"width": 360, "height": 800}).locator(f"{ROWS} td:last-child").first
    assert "At stake" in cell.evaluate("cell => getComputedStyle(cell, '::before').content")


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
    page.click("#skipped summary")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_users_text_stays_text(visit, write, tmp_path):
    records = write("1.psv", HEADER + job(1, step_gpus=2, name=MARKUP + "\x1b\u202e", account=MARKUP))
    published(records, page=tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert MARKUP + r"\x1b\u202e" in page.inner_text(".findings")
    assert MARKUP in page.inner_text("#by-account")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
