"""The pages in headless Chromium, made from courses in which every name is hostile."""

import html
import json
import shutil

import pandas as pd
import pytest
from conftest import engagement
from playwright.sync_api import expect, sync_playwright

HOSTILE = "\"'></title></svg></script><script>alert(1)</script><img src=x onerror=alert(2)>"
# A folder's name cannot hold a slash.
FOLDERS = ["\"'><img src=x onerror=alert(3)>", "javascript:alert(4) #?%"]
STUDENTS = 60
PAGES = ["report", "forum", "courses"]
DESKTOP, PHONE = {"width": 1100, "height": 900}, {"width": 390, "height": 800}


def simulate_hostile(folder, seed):
    engagement("simulate", "--students", STUDENTS, "--weeks", 5, "--chapters", 3, "--seed", seed, "--out", folder)
    for file, columns in {
        "log.csv": ["User full name", "Event context"],
        "roster.csv": ["student"],
        "discussion.csv": ["userfullname", "subject"],
    }.items():
        table = pd.read_csv(folder / file, dtype=str, keep_default_na=False)
        table[columns] += f" {HOSTILE}"
        if "message" in table:
            table["message"] += html.escape(HOSTILE) + HOSTILE
        table.to_csv(folder / file, index=False)
    settings = (folder / "course.toml").read_text().splitlines()
    named = [f"name = {json.dumps(HOSTILE)}" if line.startswith("name =") else line for line in settings]
    (folder / "course.toml").write_text("\n".join(named))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    courses, results = tmp_path_factory.mktemp("courses"), tmp_path_factory.mktemp("results")
    for seed, name in enumerate(FOLDERS, start=1):
        simulate_hostile(courses / name, seed)
    engagement("report", courses / FOLDERS[0], "--out", results / "report")
    engagement("forum", courses / FOLDERS[0], "--no-model", "--out", results / "forum")
    engagement("report", courses, "--out", results / "courses")
    return results


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        yield browser.new_page(offline=True)
        browser.close()


@pytest.fixture
def visit(tab, results):
    """Opens a page. Whatever the test then does, there may be no error, dialog or request but for a page itself."""
    faults = []

    def requested(request):
        if not (request.url.startswith(results.as_uri()) and request.url.endswith("/index.html")):
            faults.append(request.url)

    def alerted(dialog):
        faults.append(dialog.message)
        dialog.dismiss()

    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error.message),
        "request": requested,
        "dialog": alerted,
    }

    def open_page(name, size=DESKTOP):
        tab.set_viewport_size(size)
        tab.goto((results / name / "index.html").as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def table_with(page, heading):
    return page.locator(f".interactive:has(th:has-text('{heading}'))").first


def column(table, heading):
    """The texts of a column, in the rows that show."""
    place = table.locator("th").all_text_contents().index(heading)
    return table.locator(f"tbody tr:visible > :nth-child({place + 1})").all_text_contents()


def click_heading(table, heading):
    table.locator(f"th button:text-is('{heading}')").click()


@pytest.mark.parametrize("name", PAGES)
def test_hostile_names_stay_text(visit, name):
    page = visit(name)
    assert page.locator("body script, img, [onerror]").count() == 0
    assert any(HOSTILE in text for text in page.locator("td").all_text_contents())
    if name != "courses":
        assert page.title() == page.locator("h1").text_content() == HOSTILE
        assert any("</title></svg>" in text for text in page.locator("svg title").all_text_contents())


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone(visit, name):
    page = visit(name, PHONE)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    # A chart does not clip, so a label that runs off the screen would not show in that width.
    boxes = page.locator("figure text:visible").evaluate_all(
        "all => all.map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"
    )
    assert [text for text, box in boxes if box["left"] < 0 or box["right"] > PHONE["width"]] == []


def test_reasons_can_be_read_on_a_phone_without_scrolling(visit):
    why = table_with(visit("courses", PHONE), "Why").locator("tbody td:last-child").first.bounding_box()
    assert why["width"] > 300 and why["x"] + why["width"] <= PHONE["width"]


def test_a_table_shows_all_sorts_and_searches(visit, results):
    students = pd.read_csv(results / "report/students.csv")
    table = table_with(visit("report"), "Engagement")
    assert len(column(table, "Student")) == 50
    table.get_by_text(f"Show all {STUDENTS} rows").click()
    assert sorted(column(table, "Student")) == sorted(students["student"])

    for descending in [False, True]:
        click_heading(table, "Clicks")
        clicks = [int(text.replace(",", "")) for text in column(table, "Clicks")]
        assert clicks == sorted(students["events"], reverse=descending)
    click_heading(table, "Student")
    assert column(table, "Student") == sorted(students["student"])

    table.locator("input").fill("STÜDENT 0057")
    assert column(table, "Student") == [f"Student 0057 {HOSTILE}"]
    expect(table.locator("[role=status]")).to_have_text(f"1 of {STUDENTS} rows")
    table.locator("input").fill("")
    assert len(column(table, "Student")) == 50


@pytest.mark.parametrize(("name", "size"), [("report", DESKTOP), ("forum", PHONE)])
def test_the_slider_shows_one_week_at_a_time(visit, name, size):
    figure = visit(name, size).locator("figure:has(.slider)")
    shown = figure.locator("[data-frame]:visible")
    expect(shown).to_have_attribute("data-frame", "All weeks")
    figure.locator("input").press("ArrowRight")
    expect(shown).to_have_attribute("data-frame", "Week 1")
    figure.locator("input").press("End")
    expect(shown).to_have_attribute("data-frame", "Week 5")
    expect(figure.locator(".slider span")).to_have_text("Week 5")


def test_pointing_at_a_name_picks_out_its_links(visit):
    page = visit("forum")
    chart = page.locator(".bundles:visible")

    def links(selector):
        return chart.locator(selector).evaluate_all("all => all.map(link => [link.dataset.from, link.dataset.to])")

    everything = links("[data-from]")
    node = next(start for start, _ in everything if any(end == start for _, end in everything))
    chart.locator(f"[data-node='{node}'] path").hover()
    assert links(".out") == [link for link in everything if link[0] == node]
    assert links(".in") == [link for link in everything if link[1] == node]
    expect(chart.locator(".in").first).to_have_css("stroke-opacity", "1")
    page.mouse.move(0, 0)
    assert links(".in, .out") == []


@pytest.mark.parametrize("place", range(len(FOLDERS)))
def test_each_course_links_to_its_report(visit, place):
    page = visit("courses")
    page.locator("td a").nth(place).click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
