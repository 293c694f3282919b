"""The page's findings and diffs, and that every view is whole and accessible on any screen."""
import json
import re

import pytest

from browser import BACKSPACE, ENTER
from findings_corpus import PROGRAMS
from harness import ROOT, check_call, jdk, once, one_browser, slow, wait_until
from pages import SELECTED, lab_in, number, page_of

pytestmark = once
VIEWS = ["", "view=methods", "view=lines", "view=regions", "view=flame&search=main", "view=code&finding=1",
         "view=code&pane=source", "view=code&pane=details&finding=1&from=100"]
# Whatever of these is in sight must not be cut off by its own box, or by any around it.
CUT_OFF = """[...document.querySelectorAll(arguments[0])].filter(each => {
    const own = each.getBoundingClientRect();
    for (let box = each; box && own.width; box = box.parentElement)
        if (getComputedStyle(box).overflowX !== 'visible' && (own.right > box.getBoundingClientRect().right + 1 ||
                                                              box === each && box.scrollWidth > box.clientWidth + 1))
            return true;
    return own.right > innerWidth + 1;
}).map(each => each.textContent)"""


@pytest.fixture(scope="module")
def corpus(shared_folder, installation):
    """Gives a lab with the recording of a program of the corpus, and its page."""
    labs = {}

    def lab_of(name):
        if name not in labs:
            [program] = [each for each in PROGRAMS if each.name == name]
            labs[name] = lab = lab_in(shared_folder, name, installation)
            lab.command = program.build(lab.folder, None)
            lab.hotasm("record", "-g", "-e", "cpu-clock", "--", *lab.command, "slow", program.seconds)
            lab.hotasm("report", "--format", "html", "-o", "page.html")
        return labs[name]
    return lab_of


def follow_first_finding(browser, lab):
    """Checks its words and its link. Returns the finding, the picture's bars, and the JSON's instruction."""
    report = lab.report()
    finding = report["findings"][0]
    browser.open(page_of(lab))
    assert browser.evaluate("document.querySelector('.summary > *').ariaLabel") == "Findings"
    shown = browser.text(".findings li")
    assert all(text in shown for text in (f".c:{finding['line']}", *finding["evidence"], finding["advice"]))
    bars = dict(zip(browser.texts(".findings > :first-child .bar > :first-child"), browser.texts(".bar b")))
    browser.click(".findings a")
    assert browser.text(".encoding").startswith(finding["address"]) and browser.texts(f"{SELECTED}.evidence")
    assert finding["summary"] in browser.text(".banner") and "finding 1" in browser.texts(f"{SELECTED} .note")
    listed = [each for region in report["regions"] for each in region["instructions"]]
    return finding, bars, listed


def test_branch_has_a_picture_of_its_outcomes_and_arrows_follow_how_often_they_are_taken(browser, corpus):
    finding, bars, listed = follow_first_finding(browser, corpus("partition.c"))
    [observed] = [each["observed"] for each in listed if each["address"] == finding["address"]]
    assert [number(bars[name]) for name in ("taken", "not taken", "mispredicted")] == pytest.approx(
        [100 * observed["taken"], 100 - 100 * observed["taken"], 100 * observed["mispredicted"]], abs=0.51)
    jumps = [each["observed"] for each in listed if each["text"].startswith(("j", "b")) and each["observed"]]
    times = [each["executions"] * (1 if each["taken"] is None else each["taken"]) for each in jumps]
    widths = browser.evaluate("[...document.querySelectorAll('.arrows .chosen')]"
                              ".map(each => +each.getAttribute('stroke-width'))")
    assert pytest.approx(1 + 3 * observed["executions"] * observed["taken"] / max(times), abs=0.05) in widths
    assert any("stride" in text for text in browser.texts(".listing .note-observed"))


def test_call_has_a_picture_of_its_targets(browser, corpus):
    finding, bars, listed = follow_first_finding(browser, corpus("handlers.c"))
    [targets] = [each["observed"]["targets"] for each in listed if each["address"] == finding["address"]]
    assert len(targets) > 2 and {name: number(share) for name, share in list(bars.items())[:6]} == pytest.approx(
        {each["name"]: 100 * each["share"] for each in targets[:6]}, abs=0.51)
    assert f"goes to {targets[0]['name']}" in " ".join(browser.texts(SELECTED))


def test_chain_has_a_picture_of_its_links_which_are_marked(browser, corpus):
    finding, bars, listed = follow_first_finding(browser, corpus("checksum.c"))
    links = [each["text"] for each in listed if each["in_chain"]]
    for selector in ".picture li", ".listing .evidence:not(.goes-on)":
        assert [" ".join(pair) for pair in zip(browser.texts(f"{selector} .mnemonic"),
                                               browser.texts(f"{selector} .operands"))][:8] == links[:8]
    assert f"about {bars['the chain']}" in finding["evidence"][0]


def test_sharing_has_a_picture_of_the_cache_line(browser, corpus):
    report = corpus("counters.c").report()
    if not report["findings"] and "starved" in [each["code"] for each in report["diagnostics"]]:
        pytest.skip("the two threads did not get two CPUs")
    finding, _, _ = follow_first_finding(browser, corpus("counters.c"))
    written = browser.evaluate("[...document.querySelectorAll('.bytes')].map(line => "
                               "[...line.children].flatMap((byte, at) => byte.matches('.written') ? [at] : []))")
    assert sorted(written) == [list(range(8)), list(range(8, 16))]
    for caption, evidence in zip(browser.texts(".cache-line p"), finding["evidence"][:2], strict=True):
        assert evidence.startswith(caption) and "counts" in caption


@pytest.fixture(scope="module")
def overloads(shared_folder, installation):
    """A diff of two folders of runs, of which the first has vectors."""
    lab = lab_in(shared_folder, "overloads", installation)
    check_call(jdk(17) / "bin/javac", "-g", "-d", lab.folder, ROOT / "tests/programs/Overloads.java")
    for side, flag in ("before", "-XX:+UseSuperWord"), ("after", "-XX:-UseSuperWord"):
        (lab.folder / side).mkdir()
        for run in "12":
            lab.hotasm("record", "-o", f"{side}/{run}.hotasm", "--", jdk(17) / "bin/java", flag, "-Xbatch",
                       "-XX:CompileCommand=dontinline,Overloads::add", "Overloads")
    lab.hotasm("diff", "before", "after", "--threshold", 5, "--format", "html", "-o", "page.html")
    return lab


def test_diff_of_folders_leads_each_overload_to_its_own_loop(browser, overloads):
    browser.open(page_of(overloads), "#search=Overloads.add&sort=Method")
    assert all("2 runs" in text for text in browser.texts(".tile .detail")[:2])
    for element in "int[]", "float[]":
        browser.click(".table a", f"add({element}")
        assert [element in text for text in browser.texts(".opened .subjects .method")] == [True, True]
        top = browser.evaluate("document.querySelector('.opened').getBoundingClientRect().top")
        assert 0 < top < 800
        browser.reload()
        assert browser.evaluate("document.querySelector('.opened').getBoundingClientRect().top") == pytest.approx(
            top, abs=1)
        browser.back()
        assert element in browser.text(".table .selected") and not browser.texts(".opened")


def test_diff_says_why_a_method_has_no_code_and_gives_intervals_in_plain_words(browser, overloads):
    browser.open(page_of(overloads))
    rows = browser.rows(".scroller.table")
    change = r"([−+][\d.]+%|\d+x)"
    forms = rf"|{change} to {change}|at (least|most) {change}|at least [\d.]+% less|too few samples to tell"
    assert [row[4] for row in rows if not re.fullmatch(forms, row[4]) or row[4].startswith("−100%")] == []
    browser.open(page_of(overloads), f"#row={len(rows) - 1}")
    browser.press(ENTER)
    assert re.match("No code of .* is compared.*--threshold", browser.text(".alert"))


@one_browser
def test_diff_page_has_the_figures_and_the_instructions_of_the_json_diff(browser, lab):
    for name, flag in (("before", "-DDIVISOR=7"), ("after", "-DDIVISOR=divisor")):
        lab.hotasm("record", "-o", name, "--", lab.cc("phases.c", flag, "-DSMALL_ONLY"))
    diff = json.loads(lab.hotasm("diff", "before", "after", "--format", "json").stdout)
    lab.hotasm("diff", "before", "after", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert number(browser.texts(".tile strong")[2]) == pytest.approx(abs(100 * diff["total"]["change"]), abs=0.51)
    assert [(row[-1], row[3][0] in "▲▼") for row in browser.rows(".scroller.table")] == [
        (row["name"] + (row["signature"] or ""), row["significant"]) for row in diff["methods"]]
    [region] = diff["regions"]
    assert browser.texts(".changes li") == [change["text"] for change in region["changes"]]
    for side, other, mark in (("after", "before", "added"), ("before", "after", "removed")):
        alone = [row[side]["text"].split(" ")[0] for row in region["instructions"] if not row[other]]
        assert browser.texts(f".half.{mark} .mnemonic") == alone != []
    browser.press("/", "small", ENTER)
    assert browser.texts(".opened h2") == ["Hot code 1"]
    browser.press(BACKSPACE)
    wait_until(lambda: not browser.texts(".opened"))


@one_browser
def test_diff_page_gives_no_verdict_on_a_run_that_failed(browser, lab):
    work = lab.cc("work.c")
    lab.hotasm("record", "-o", "before", "--", work, 20000, 1)
    lab.hotasm("record", "-o", "after", "--", "sh", "-c", f"{work} 5000 1; exit 1", status=1)
    lab.hotasm("diff", "before", "after", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert browser.texts(".tile .label")[2:] == ["No verdict"]
    rows = browser.rows(".scroller.table")
    assert rows and not any(row[3][0] in "▲▼" or row[4] for row in rows)


@one_browser
def test_diff_page_shows_the_findings_that_went_and_came(browser, corpus):
    lab = corpus("checksum.c")
    lab.hotasm("record", "-g", "-e", "cpu-clock", "-o", "mended", "--", *lab.command, "mended", 0.5)
    for sides, word in (["profile.hotasm", "mended"], "Went"), (["mended", "profile.hotasm"], "Came"):
        lab.hotasm("diff", *sides, "--format", "html", "-o", "diff.html")
        browser.open(lab.folder / "diff.html")
        assert any(text.startswith(f"{word}: Dependency chain") for text in browser.texts(".findings li"))


def views_of(corpus, overloads):
    yield page_of(corpus("partition.c")), VIEWS
    yield page_of(corpus("counters.c")), [""]
    yield page_of(overloads), ["", "method=1"]


@pytest.mark.parametrize("width, height", [(390, 844), (1280, 800), pytest.param(800, 1000, marks=slow),
                                           pytest.param(2560, 1440, marks=slow)])
def test_nothing_that_matters_is_cut_off(browser, corpus, overloads, width, height):
    """Firefox's window is at least 500 pixels wide."""
    browser.resize(width, height)
    for page, views in views_of(corpus, overloads):
        browser.open(page, "#none")
        for view in views:
            browser.follow(f"#{view}")
            assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
            whole = ".note, .loop .span-rest, .tabs a, .findings p, .picture, .segments, .card, .operands"
            assert browser.evaluate(CUT_OFF, whole) == [], view
            names = browser.evaluate("[...document.querySelectorAll('.table .name')].map(each => "
                                     "each.clientWidth >= Math.min(each.scrollWidth, 140))")
            assert all(names), view
            panes = browser.evaluate("[...document.querySelectorAll('.panes > *')].filter(each => each.offsetWidth)"
                                     ".map(each => [each.offsetWidth, each.offsetHeight])")
            assert len(panes) == ("code" in view) * (1 if width <= 1100 else 3)
            assert all(across >= 280 and down >= 150 for across, down in panes), view


@pytest.mark.parametrize("theme, width", [("light", 1440), pytest.param("dark", 1440, marks=slow), ("dark", 390)])
@one_browser
def test_accessibility_checker_finds_nothing(browser, corpus, overloads, theme, width):
    browser.resize(width, 900)
    for page, views in views_of(corpus, overloads):
        browser.open(page, "#none")
        browser.evaluate("document.documentElement.dataset.theme = arguments[0]", theme)
        for view in views:
            browser.follow(f"#{view}")
            assert browser.accessibility_faults() == [], view


def test_accessibility_checker_and_console_notice_faults(running_browser, corpus):
    running_browser.open(page_of(corpus("partition.c")))
    running_browser.evaluate("document.documentElement.style.setProperty('--muted', '#bbb')")
    assert "color-contrast" in [fault[0] for fault in running_browser.accessibility_faults()]
    running_browser.evaluate("document.body.append(Object.assign(document.createElement('script'), "
                             "{text: arguments[0]}))",
                             "new Image().src = URL.createObjectURL(new Blob())")
    wait_until(running_browser.complaints)
    running_browser.evaluate("document.querySelector('.tabs').append = null")
    running_browser.press("2")
    wait_until(lambda: any("TypeError" in message for message in running_browser.complaints()))
