FITS_THE_SCREEN = "document.documentElement.scrollWidth <= innerWidth"
# Firefox fetches the next chapter ahead of time, which is not this page's weight.
OWN_BYTES = """() => performance.getEntries()
    .filter(entry => entry.encodedBodySize && !entry.name.includes("/_static/"))
    .filter(entry => entry.name != document.querySelector("link[rel=next]")?.href)
    .reduce((total, entry) => total + entry.encodedBodySize, 0)"""
SET_FOLDS = """isOpen => document.querySelectorAll("details.fold")
    .forEach(fold => fold.open = isOpen)"""
CUT_FORMULAS = """() => [...document.querySelectorAll("article .math")]
    .filter(node => node.checkVisibility())
    .filter(node => node.matches("div") ? node.scrollWidth > node.clientWidth + 1
        : node.getBoundingClientRect().right > innerWidth)
    .map(node => node.id || node.textContent.slice(0, 80))"""
CLIPPED = """kind => [...document.querySelectorAll(`article ${kind ?? "*"}`)]
    .filter(node => getComputedStyle(node).overflowX != "visible")
    .filter(node => node.checkVisibility() && !node.matches("mjx-container *"))
    .filter(node => node.scrollWidth > node.clientWidth + 2)
    .map(node => node.id || node.textContent.slice(0, 80))"""


def require_sliders_to_move(page):
    for figure in page.locator(".slider-figure:visible").all():
        handle, shown = figure.get_by_role("slider"), figure.locator("img:visible")
        seen = []
        for key in ("Home", "ArrowRight", "End"):
            handle.press(key)
            assert shown.evaluate("image => image.naturalWidth") > 500
            value = shown.get_attribute("data-value")
            assert figure.locator("output").inner_text() == value
            seen.append(shown.get_attribute("src"))
        assert len(set(seen)) == 3
        handle.click(position={"x": 2, "y": 10})
        assert shown.get_attribute("src") == seen[0]


def require_to_show_whole_or_say_so(page):
    page.evaluate("document.fonts.ready")
    assert page.evaluate(CUT_FORMULAS) == []
    page.evaluate(SET_FOLDS, True)
    page.wait_for_function(f"() => ({CLIPPED})(':not(.scrolls)').length == 0")
    assert page.evaluate(FITS_THE_SCREEN)
    page.evaluate(SET_FOLDS, False)


def test_a_page_works_on_every_screen_in_both_themes(visit, page_name):
    page = visit(page_name, "phone", "dark")
    assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0
    # MathJax shows an unknown command in red, and raises no error.
    assert page.locator('mjx-container [style*="color: red"]').count() == 0
    assert 0 < page.evaluate(OWN_BYTES) <= 1_500_000
    require_to_show_whole_or_say_so(page)

    def require_to_work_in(*themes):
        for theme in themes:
            page.emulate_media(color_scheme=theme)
            page.wait_for_selector(f"html[data-theme={theme}]")
            assert page.evaluate(FITS_THE_SCREEN)
        require_sliders_to_move(page)

    require_to_work_in("dark", "light")
    page.set_viewport_size({"width": 1280, "height": 900})
    require_to_work_in("light", "dark")

    # The width of a sheet of A4 paper inside its margins.
    page.set_viewport_size({"width": 718, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(FITS_THE_SCREEN)
    assert page.evaluate(CLIPPED) == []
    furniture = ".bd-sidebar-primary:visible, .header-article-items:visible"
    assert page.locator(furniture).count() == 0


def test_the_notebook_button_downloads_a_file(visit):
    page = visit("bochner")
    assert page.locator(".btn-download-notebook-button[download]").count() == 1
    with page.expect_download() as download:
        page.click(".btn-download-notebook-button")
    assert download.value.suggested_filename == "bochner.ipynb"
