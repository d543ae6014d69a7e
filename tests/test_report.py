import shutil

import pytest
from playwright.sync_api import sync_playwright

# Pairs of labels in one chart whose boxes cross, and labels that leave their chart.
CLASHES = """() => [...document.querySelectorAll('.chart')].flatMap((chart) => {
    const labels = [...chart.querySelectorAll('text')].filter((text) => text.textContent.trim());
    const boxes = labels.map((text) => text.getBoundingClientRect()), frame = chart.getBoundingClientRect();
    return boxes.flatMap((a, i) => {
        const crosses = boxes.slice(0, i).some((b) =>
            Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2);
        return crosses || a.left < frame.left - 1 || a.right > frame.right + 1 ? [labels[i].textContent] : [];
    });
})"""
EMPTY = "() => document.querySelectorAll('.chart:not(:has(.point, .js-line, .box))').length"
LEARNED = {
    "Predicted and actual uplift",
    "Qini curve",
    "Learners",
    "Score distributions",
    "Quadrants",
    "Drivers",
}
SECTIONS = {
    "hillstrom": (
        LEARNED | {"Balance", "Segments", "A tree to read", "What each policy is worth"},
        {"Overlap"},
    ),
    "cps": ({"Balance", "Overlap", "Average effect"}, LEARNED | {"What each policy is worth"}),
    "cookie_cats": ({"Checks", "Average effect"}, LEARNED | {"Balance", "Segments"}),
    "churn": (LEARNED, {"Overlap"}),
}


def shown(mean):
    decimals = 0 if mean >= 100 else 2 if mean >= 10 else 4
    return f"{mean:,.{decimals}f}"


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        pytest.skip("The report's tests need Chromium on the PATH.")
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=offline)


@pytest.mark.parametrize("name", SECTIONS)
def test_the_report_renders_cleanly_offline_at_any_width(request, browser, name):
    results = request.getfixturevalue(name)
    file = results.folder / "report.html"
    assert file.stat().st_size < 5e6
    for width in (1200, 380):
        page, problems = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("console", lambda message, found=problems: found.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on(
            "request",
            lambda sent, found=problems: (
                sent.url.startswith(("file:", "data:")) or found.append(sent.url)
            ),
        )
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready=yes]")
        present, absent = SECTIONS[name]
        titles = set(page.locator("section > h2").all_inner_texts())
        assert present <= titles and not absent & titles
        for row in results.table("naive").iloc[[0, -1]].itertuples():
            page.select_option("#outcome", row.outcome)
            page.select_option("#arm", row.arm)
            page.wait_for_selector("body[data-ready=yes]")
            assert (
                f"The treated average {shown(row.mean_treated)} "
                f"and the controls {shown(row.mean_control)}."
            ) in page.inner_text("#comparison")
            assert (page.evaluate(CLASHES), page.evaluate(EMPTY), problems) == ([], 0, [])
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert not {"undefined", "NaN", "None"} & set(page.inner_text("main").split())
        page.close()


def test_the_report_answers_first_and_holds_users_text_as_text(churn, hillstrom):
    page = (churn.folder / "report.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page and "&lt;script&gt;電話 lowered 状態" in page
    assert "12345678901234567890" not in page
    page = (hillstrom.folder / "report.html").read_text(encoding="utf-8")
    effect = hillstrom.table("effects").query(
        "is_headline and estimand == 'ate' and outcome == 'visit' and arm == 'Mens E-Mail'"
    )
    assert f"Mens E-Mail raised visit by {effect.estimate.item():.4f}" in page
    assert "in profit" in page
