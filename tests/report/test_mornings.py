"""One store's report on later mornings, and a page too small for its store, in a browser."""

import re
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from tests.report.pages import HEADER, job, published, reported
from tests.support import answer, require
from tresaudit.report import faults

ROWS = ".findings tbody tr:visible"
TOLD = "#findings output"
KNOWN_KINDS = ("a", "b", "c", "d", "e")


def too_much_of(kind, number, day):
    """A step with more of a GRES than its job. Each kind is a cause."""
    return (
        job(number, day).replace("node=1|x", f"gres/{kind}=2,node=1|x").replace("node=1|t", f"gres/{kind}=1,node=1|t")
    )


@pytest.fixture(scope="module")
def mornings(tmp_path_factory):
    """The page after 40 faulty jobs and five lesser causes; one more job; a new cause; and two quiet months."""
    folder = tmp_path_factory.mktemp("mornings")
    first = [job(n, step_gpus=2, user=f"u{n % 20}", account="gpu" if n < 4 else "gpu-lab") for n in range(1, 41)]
    first += [too_much_of(kind, 50 + n, "2025-03-01") for n, kind in enumerate(KNOWN_KINDS)]
    nights = {
        "first": "".join(first),
        "one more": job(61, "2025-03-02", step_gpus=2),
        "new cause": too_much_of("f", 62, "2025-03-03"),
        "quiet": job(63, "2025-05-01"),
    }
    for name, rows in nights.items():
        (folder / "export").write_text(HEADER + rows)
        (folder / f"{name}.html").write_text(published(folder / "export", store=folder / "store"))
    return folder


def words(locator):
    return " ".join(locator.inner_text().lower().split())


def test_one_more_job_is_1_new_of_41(visit, mornings):
    page = visit(mornings / "one more.html", java_script_enabled=False)
    assert words(page.locator(".leading li").first).endswith("82 gpu-hours at stake 1 new of 41 jobs")
    assert words(page.locator(f"{ROWS} a").first) == "61"


def test_a_new_cause_comes_first_and_then_the_largest(visit, mornings):
    new, largest, *_, more = visit(mornings / "new cause.html").locator(".leading li").all()
    assert re.search("gres/f .* 1 new of 1 job$", words(new))
    assert words(largest).endswith("82 gpu-hours at stake 41 jobs")
    assert words(more) == "and 1 more cause"


def test_old_errors_keep_the_page_red_and_their_links_say_where_they_are(visit, mornings):
    old = visit(mornings / "first.html").locator(f"{ROWS} a").first.get_attribute("href")
    page = visit(mornings / "quiet.html", old)
    assert page.get_attribute("body", "data-verdict") == "error"
    assert re.match("older errors are still open .* 47 errors", words(page.locator("#verdict")))
    expect(page.locator("#absent")).to_be_in_viewport()
    _, *command = shlex.split(page.inner_text("#absent code"))
    assert [row["finding_id"] for row in answer(*command)] == [old[1:]]


@pytest.mark.filterwarnings("ignore:totals may be too low")
def test_a_sound_period_is_not_green_while_errors_are_open(visit, mornings):
    reported(mornings / "store", starttime="2025-04-15")
    assert visit(mornings / "asked.html").get_attribute("body", "data-verdict") == "warning"


def test_owners_and_statuses_filter_exactly(visit, mornings):
    page = visit(mornings / "one more.html")
    for name, value, jobs in ("user", "u1", {1, 21}), ("account", "gpu", {1, 2, 3}), ("status", "new", {61}):
        page.select_option(f"[name={name}]", value)
        assert set(map(int, page.locator(f"{ROWS} a").all_inner_texts())) == jobs
        page.select_option(f"[name={name}]", "")
    page.fill("#findings input", "u1")
    assert page.locator(ROWS).count() == 2


def test_every_count_beside_a_link_is_its_rows(visit, mornings):
    page = visit(mornings / "one more.html")
    page.click("#checks details:not(#skipped) summary >> nth=0")
    links = page.locator("a[data-view]").all()
    assert len(links) == 8
    for link in links:
        link.click()
        assert page.locator(ROWS).count() == int(link.inner_text().split()[0])
    page.click("#verdict a")
    assert page.locator("#skipped tbody tr:visible").count() == int(page.inner_text("#verdict a").split()[0])


@pytest.mark.filterwarnings("ignore:totals may be too low")
@pytest.mark.parametrize(("groups", "told"), [(100, "2 more left out"), (0, "Up to ")])
def test_each_view_says_what_is_left_out_and_how_to_list_it(visit, mornings, monkeypatch, groups, told):
    monkeypatch.setattr(faults, "_MOST_FAULTS", 9)
    monkeypatch.setattr(faults, "_MOST_GROUPS_LEFT_OUT", groups)
    reported(mornings / "store", starttime="2025-03-01", endtime="2025-04-01")
    page = visit(mornings / "asked.html")
    page.click("#cause-1 a:text('41 jobs')")
    assert (page.locator(ROWS).count(), "38 more left out" in page.inner_text(TOLD)) == (3, True)
    user = "u7" if groups else page.locator(ROWS).last.get_attribute("data-user")
    page.select_option("[name=user]", user)
    assert told in page.inner_text(TOLD)
    _, *command = shlex.split(page.inner_text(f"{TOLD} code"))
    assert [row["user"] for row in answer(*command)] == [user, user]


def test_a_partial_day_is_marked_and_every_days_figure_is_text(visit, mornings):
    page = visit(mornings / "new cause.html", java_script_enabled=False)
    assert page.locator("figure").last.locator("rect[data-partial]").count() == 2
    page.click("#by-time summary")
    assert words(page.locator("#by-time tbody")) == "mar 01 (part) 45 90 360 mar 02 1 2 8 mar 03 (part) 1 2 8"


def test_focus_stays_clear_of_the_sticky_heading(visit, mornings):
    page = visit(mornings / "first.html", viewport={"width": 1000, "height": 400})
    page.locator(f"{ROWS} a").last.focus()
    is_seen = """() => {
        const box = document.activeElement.getBoundingClientRect();
        return document.elementFromPoint(box.x + 1, box.top + 1) === document.activeElement;
    }"""
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_seen)


def test_print_repeats_the_headings_and_names_the_filter(visit, mornings, tmp_path):
    require("pdftotext")
    page = visit(mornings / "first.html")
    page.select_option("[name=account]", "gpu-lab")
    page.pdf(path=tmp_path / "r.pdf")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "r.pdf", "-"], capture_output=True, text=True).stdout
    sheets = text.partition("All faults")[2].split("\f")
    assert "Filtered by account gpu-lab: 37 of 45 rows." in text
    with_rows = [sheet for sheet in sheets if "2025-03-01" in sheet]
    assert len(with_rows) > 1
    assert all("Cause and evidence" in sheet for sheet in with_rows)
