import html
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from upliftdb import StudyError
from upliftdb.report import advice
from upliftdb.report.facts import Facts
from upliftdb.report.formatting import Measure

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
EMPTY = """() => [...document.querySelectorAll('.chart:not(:has(.point, .js-line))')]
    .filter((chart) => chart.offsetParent).length"""
LEARNED = {"Deciles", "Qini curve", "Learners", "Quadrants", "Drivers"}
SECTIONS = {
    "hillstrom": (LEARNED | {"Balance", "Segments", "Which treatment is better"}, {"Overlap"}),
    "cps": ({"Balance", "Overlap", "Average effect"}, LEARNED),
    "cookie_cats": ({"Checks", "Average effect"}, LEARNED | {"Balance", "Segments"}),
    "churn": (LEARNED | {"A tree to read"}, {"Overlap"}),
}


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"This test needs {names[0]} on the PATH.")
    return found


@pytest.fixture(scope="module")
def browser():
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=offline)


def opened(browser, results, width, **options):
    page, problems = browser.new_page(viewport={"width": width, "height": 800}, **options), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("request", lambda sent: sent.url[:5] in ("file:", "data:") or problems.append(sent.url))
    page.goto((results.folder / "report.html").as_uri())
    page.wait_for_selector("body[data-ready=yes]")
    return page, problems


def assert_fits(page, width):
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert (page.evaluate(CLASHES), page.evaluate(EMPTY)) == ([], 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def text_of(results):
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    page = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.S)
    return html.unescape(re.sub("</?code>|<br>", "", page))


@pytest.mark.parametrize("name", SECTIONS)
def test_the_report_renders_cleanly_offline_at_any_width(request, browser, name):
    results = request.getfixturevalue(name)
    assert (results.folder / "report.html").stat().st_size < 5e6
    for width in (1200, 360):
        page, problems = opened(browser, results, width)
        present, absent = SECTIONS[name]
        titles = {text.split(":")[0] for text in page.locator("h2:visible").all_inner_texts()}
        assert present <= titles and not absent & titles
        assert_fits(page, width)
        last = results.table("naive").iloc[-1]
        page.select_option("#outcome", last.outcome)
        page.select_option("#arm", last.arm)
        page.wait_for_selector("body[data-ready=yes]")
        for title in page.locator(".comparison h2:visible").all_inner_texts():
            assert last.outcome in title and last.arm in title
        assert_fits(page, width)
        assert problems == []
        assert not re.findall(r"undefined|NaN|\bNone\b|`", page.inner_text("main"))
        page.close()


def test_on_a_phone_a_swipe_scrolls_and_a_reload_keeps_the_choice(browser, hillstrom):
    page, _ = opened(browser, hillstrom, 360, has_touch=True, is_mobile=True)
    assert page.input_value("#outcome") == "spend"
    chart = page.locator(".chart").first
    chart.scroll_into_view_if_needed()
    box, before = chart.bounding_box(), page.evaluate("scrollY")
    touch, start = page.context.new_cdp_session(page), box["y"] + box["height"] / 3
    for kind, rise in [("touchStart", 0), *(("touchMove", 15 * n) for n in range(1, 9))]:
        points = [{"x": 180, "y": start - rise}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("(before) => scrollY > before + 50", arg=before, timeout=5000)

    page.select_option("#outcome", "visit")
    page.reload()
    page.wait_for_selector("body[data-ready=yes]")
    assert page.locator(".comparison:visible").get_attribute("data-outcome") == "visit"
    page.locator("summary").first.press("Enter")
    assert page.locator("details table").first.is_visible()


def test_the_report_fits_on_paper(browser, hillstrom):
    page, _ = opened(browser, hillstrom, 1200)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    widths = page.locator(".chart:visible .main-svg").evaluate_all(
        "(all) => all.map((each) => each.getBoundingClientRect().width)"
    )
    assert set(widths) == {640} and page.evaluate(CLASHES) == []
    assert page.pdf().startswith(b"%PDF")


def test_firefox_draws_it_too(churn, tmp_path):
    """Playwright cannot drive a stock Firefox, so the page prints its own measurements."""
    probe = f"""<script>const timer = setInterval(() => {{
        if (document.body.dataset.ready !== "yes") return;
        clearInterval(timer);
        const found = [({CLASHES})(), ({EMPTY})(), document.documentElement.scrollWidth <= 360];
        dump("found " + JSON.stringify(found) + "\\n");
    }}, 100); setTimeout(() => dump("found nothing\\n"), 60000)</script>"""
    (tmp_path / "report.html").write_bytes(
        (churn.folder / "report.html").read_bytes() + probe.encode()
    )
    (tmp_path / "phone.html").write_text(
        '<iframe src="report.html" width="360" height="700"></iframe>'
    )
    settings = ["browser.dom.window.dump.enabled", "network.dns.disabled"]
    (tmp_path / "user.js").write_text("".join(f'user_pref("{name}", true);' for name in settings))
    command = [
        program("firefox-esr", "firefox"),
        "--headless",
        "--no-remote",
        "--profile",
        tmp_path,
    ]
    with subprocess.Popen(
        [*command, tmp_path / "phone.html"], stdout=subprocess.PIPE, text=True
    ) as firefox:
        found = next((line for line in firefox.stdout if line.startswith("found ")), "")
        firefox.terminate()
    assert found.strip() == "found [[],0,true]"


@pytest.mark.parametrize("name", SECTIONS)
def test_a_figure_is_the_same_wherever_it_stands(request, name):
    results = request.getfixturevalue(name)
    page, summary = text_of(results), results.summary()
    for line in filter(None, summary.splitlines()):
        assert re.sub(r"^\w.*?\? ", "", line).strip().replace("`", "") in page
    # An interval has one estimate, and each of the summary's stands in a table or a chart's values too.
    figure = r"([-+]?\$?\d[\d,.]*(?: points)?) (\(\S+ to \S+\))"
    tables = " ".join(re.findall("<table>.*?</table>", page, re.S))
    stated = re.findall(figure, summary)
    # The other methods' estimates are other figures, though their intervals may round alike.
    page = re.sub("The effect by each method.*?</figure>", "", page, flags=re.S)
    assert stated
    for estimate, interval in stated:
        beside = {found for found, ends in re.findall(figure, page) if ends == interval}
        assert {each.lstrip("+") for each in beside} == {estimate.lstrip("+")}
        is_alone = f"first, the effect is {estimate}", f"retention_7 by {estimate}"
        assert interval in tables or any(each in summary for each in is_alone)

    worth = results.table("policy_worth").query("is_recommended").iloc[0]
    assert worth.profit == results.table("runs").profit.iloc[-1]
    sizes = results.table("list_sizes").query("is_recommended")
    assert sizes.profit.tolist() == [worth.profit] * bool(worth.share)


def test_the_terminal_says_what_the_page_does(hillstrom):
    assert hillstrom.summary() in (hillstrom.folder / "terminal.txt").read_text()


def test_the_answers_are_in_the_readers_words(churn, hillstrom, cookie_cats, cps):
    page = (churn.folder / "report.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page and "12345678901234567890" not in page
    assert "With &lt;script&gt;電話, the rate of 状態 = 解約 fell" in page
    assert "lower is better for 状態 = 解約" in page
    assert "the rate of visit rose from 10.6% to 18.2%: +7.6 points" in hillstrom.summary()
    assert "average spend per person rose" in hillstrom.summary()
    assert "Keep gate_30: gate_40 lowers retention_7." in cookie_cats.summary()
    assert "The raw gap in re78" in cps.summary() and "-$8,498" in cps.summary()
    assert "would change the number with retention_7 by -740 (" in cookie_cats.summary()
    codes = cookie_cats.table("answers").set_index("question").answer
    assert (codes.did_it_work, codes.does_targeting_help) == ("did_harm", "not_tested")


def test_a_harm_to_the_treated_alone_is_not_scaled_to_everyone(cookie_cats):
    facts = Facts(cookie_cats)
    assert len(advice._other_harms(facts)) == 1
    for row in facts.headlines:
        row["estimand"] = "att"
    assert advice._other_harms(facts) == []


def test_a_notebook_gets_the_reports_charts(hillstrom, cookie_cats):
    assert "Give Mens E-Mail to everyone" in hillstrom._repr_html_()
    figure = hillstrom.plot("deciles", outcome="visit", arm="Womens E-Mail")
    rows = hillstrom.table("deciles").query(
        "outcome == 'visit' and arm == 'Womens E-Mail' and learner == 'auto'"
    )
    assert list(figure.data[0].y) == pytest.approx(list(100 * rows.actual_uplift), rel=1e-5)
    assert "Womens E-Mail" in hillstrom.plot("qini", arm="Womens E-Mail").layout.title.text
    with pytest.raises(StudyError, match="no chart 'qini'"):
        cookie_cats.plot("qini")


@pytest.mark.parametrize(
    ("measure", "value", "text"),
    [
        (Measure.known_to(0.006, is_share=True), 0.0272, "+2.7 points"),
        (Measure.known_to(0.006, is_share=True), -0.00001, "+0.0 points"),
        (Measure.known_to(5000, currency="USD"), -1234.4, "-$1,234"),
        (Measure.known_to(0.5, currency="CHF"), 2.5, "+2.50 CHF"),
        (Measure.known_to(2e-6), 1.23e-5, "+0.0000123"),
    ],
)
def test_a_figure_has_its_unit_and_the_digits_that_are_known(measure, value, text):
    assert measure.change(value) == text
