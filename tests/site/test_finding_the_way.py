"""Search, the glossary's links, folds and the drawer, as a reader uses them."""

import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.search import records


def search(page, words):
    page.goto(f"{page.url.partition('?')[0]}?q={words}")
    expect(page.locator("#search-status")).to_contain_text("Passages found")
    while page.locator("#search-more").is_visible():
        count = page.locator("#search-hits li").count()
        page.click("#search-more")
        expect(page.locator("#search-hits li").nth(count)).to_be_visible()
    return page.locator("#search-hits a")


def test_a_search_lands_on_the_marked_passage(visit):
    page = visit("search", "phone")
    search(page, "median heuristic").and_(page.locator("[href^=fixed-f]")).first.tap()
    expect(page.locator("mark.found").first).to_have_text("median heuristic")
    page.wait_for_load_state()
    page.evaluate("MathJax.startup.promise")
    expect(page.locator("mark.found").first).to_be_in_viewport()


def test_a_search_ignores_accents_and_puts_the_home_chapter_near_the_top(visit):
    page = visit("search")

    def places(words):
        links = search(page, words).all()
        return [re.sub(r"\?[^#]*", "", link.get_attribute("href")) for link in links]

    for plain, accented in (("Nystrom", "Nyström"), ("Matern", "Matérn")):
        assert set(places(plain)) == set(places(accented)) != set()
    assert (
        "fixed-features.html#a-failure-we-can-predict" in places("median heuristic")[:3]
    )
    assert any(place.startswith("bochner.html") for place in places("Bochner")[:3])


def test_the_index_holds_no_tex_and_no_solutions(site):
    page = site / "bochner.html"
    indexed = " ".join(record.text for record in records(page))
    assert "stationary kernel is an average of cosines" in indexed
    assert re.findall(r"\\\S*|\$", indexed) == []
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    solutions = soup.select("#exercises details.fold p")
    passages = [
        text for p in solutions for text in p.stripped_strings if len(text) > 60
    ]
    assert passages and [text for text in passages if text in indexed] == []


def test_a_glossary_link_lands_on_its_term(visit):
    page = visit("glossary")
    page.click("#term-arcsine-kernel + dd a[href^='kernels.html']")
    expect(page.locator("mark.found").first).to_contain_text(
        "arcsine", ignore_case=True
    )
    expect(page.locator("mark.found").first).to_be_in_viewport()


def test_solutions_are_folded_without_a_script_and_in_print(browser, address, visit):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{address}/bochner.html")
        solution = page.locator("details.fold", has_text="Solution").first
        expect(solution.locator("p").first).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.locator("p").first).to_be_visible()
    page = visit("bochner")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator("details.fold p:visible").count() == 0


def test_a_reader_is_not_told_that_a_check_was_skipped(visit):
    verdicts = visit("bochner").locator(".cell_output", has_text="not attempted")
    assert verdicts.count() > 0
    assert not any(verdict.is_visible() for verdict in verdicts.all())


def test_a_link_into_a_fold_opens_it(visit):
    page = visit("bochner")
    target = page.locator(
        "details.aside [id^=fig-], details.aside [id^=equation-]"
    ).first
    page.goto(f"{page.url}#{target.get_attribute('id')}")
    expect(target).to_be_in_viewport()


def test_the_drawer_closes_after_a_choice_and_no_button_floats(visit):
    page = visit("bochner", "phone")
    page.locator(".article-header-buttons .secondary-toggle").tap()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Takeaways").tap()
    expect(drawer).to_be_hidden()
    expect(page.locator("#takeaways h2")).to_be_in_viewport()
    page.mouse.wheel(0, -300)
    page.evaluate("document.querySelector('#pst-back-to-top').style.display = 'block'")
    expect(page.locator("#pst-back-to-top")).to_be_hidden()


def test_a_citation_marks_its_entry(visit):
    page = visit("bochner")
    page.locator("article a[href^='references.html#']").first.click()
    entry = page.locator(".citation:target")
    expect(entry).to_be_in_viewport()
    expect(entry).to_have_css("background-color", "rgb(255, 229, 138)")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_sliders_frames_follow_the_theme(visit, theme):
    frame = (
        visit("bochner", theme=theme).locator(".invertible .slider-figure img").first
    )
    is_inverted = "invert" in frame.evaluate("image => getComputedStyle(image).filter")
    assert is_inverted == (theme == "dark")
    card = frame.locator("xpath=ancestor::div[contains(@class, 'text_html')]")
    expect(card).to_have_css("background-color", "rgba(0, 0, 0, 0)")
