"""The HTML report, in a real browser."""
import json
import re
import shutil

import pytest

from browser import BACKSPACE, DOWN, END, ENTER, ESCAPE, PAGE_DOWN
from harness import check_call, line_of, once, one_browser, wait_until
from pages import (LISTS_SMALL_REGIONS, SELECTED, assert_shows_report, assert_shows_summary, assert_shows_table, lab_in,
                   number, page_of)


@pytest.fixture(scope="module")
def phases(shared_folder, installation):
    """A lab that has a recording of phases.c, with two events and stacks, and its page."""
    lab = lab_in(shared_folder, "phases", installation)
    lab.hotasm("run", "-g", "-e", "cpu-clock,page-faults/period=1/", "--format", "html", "-o", "page.html", "--",
               lab.cc("phases.c", "-fno-omit-frame-pointer"))
    return lab


@once
@one_browser
def test_tables_have_the_figures_of_the_json_report(browser, phases):
    assert_shows_report(browser, page_of(phases), phases.report(*LISTS_SMALL_REGIONS))
    browser.press("1")
    assert browser.texts(".diagnostics code") == [each["code"] for each in phases.report()["diagnostics"]]
    browser.click(".tabs a", "Methods")
    browser.click('select[aria-label="event"] option', "page-faults")
    faults = [number(row[2]) for row in browser.rows(".table")]
    assert faults == sorted((row["samples"][1] for row in phases.report()["methods"]), reverse=True)


def test_summary_leads_to_the_hottest_instruction_and_its_link_leads_back(browser, phases):
    report = phases.report()
    hottest = max(report.instructions("small"), key=lambda each: each["blamed"][0])
    browser.open(page_of(phases))
    browser.click('[aria-label="Hottest instructions"] a.row')
    counts = ("blamed", "samples")
    for _ in range(2):
        assert browser.text(".title h2") == "small"
        assert browser.text(".encoding").replace(" ", "") == hottest["address"] + hottest["bytes"]
        assert re.findall(r"\d+", browser.text(".figure .muted")) == [str(hottest[key][0]) for key in counts]
        assert " ".join(browser.texts(f"{SELECTED} :is(.mnemonic, .operands)")) == hottest["text"]
        browser.open(page_of(phases), browser.evaluate("location.hash"))
    browser.press("s")
    intel = next(each for each in phases.report("--syntax", "intel").instructions("small")
                 if each["address"] == hottest["address"])
    assert " ".join(browser.texts(f"{SELECTED} :is(.mnemonic, .operands)")) == intel["text"] != hottest["text"]


@once
def test_dragging_over_the_timeline_and_picking_a_thread_filter_the_tables(browser, phases):
    browser.open(page_of(phases), "#view=methods")
    canvas = browser.find(".timeline canvas")
    browser.actions().move_to_element(canvas).move_by_offset(-300, -20).click_and_hold().move_by_offset(650, 0) \
        .release().perform()
    start, end = (f"{round(1000 * float(value))}ms"
                  for value in browser.evaluate("[...document.querySelectorAll('.range input')].map(x => x.value)"))
    part = phases.report("--from", start, "--to", end)
    assert 0 < part.total < 0.9 * phases.report().total
    assert_shows_table(browser, part, "methods")
    browser.press(ESCAPE)
    browser.click('select[aria-label="thread"] option', "second, id")
    assert_shows_table(browser, phases.report("--thread", "second"), "methods")
    browser.click(".tabs a", "Flame graph")
    assert "huge" in browser.texts(".box") and "small" not in browser.texts(".box")
    browser.click(".tabs a", "Code")
    assert browser.text(".title h2") == "huge"


@once
def test_tables_sort_search_and_follow_the_keys(browser, phases):
    browser.open(page_of(phases), "#view=methods")
    browser.click(".head button", "Method")
    names = [row[-1] for row in browser.rows(".table")]
    assert names == sorted(names) and len(names) > 3
    browser.press("/", "phases HUG")
    assert [row[-1] for row in browser.rows(".table")] == ["huge"]
    browser.press(DOWN, ENTER)
    assert browser.text(".title h2") == "huge"
    browser.press(BACKSPACE)
    assert [row[-1] for row in browser.rows(".table")] == ["huge"]
    light = browser.evaluate("getComputedStyle(document.body).backgroundColor")
    browser.press("t")
    assert browser.evaluate("getComputedStyle(document.body).backgroundColor") != light


@once
@one_browser
def test_flame_graph_leads_to_the_assembly_and_calls_to_their_targets(browser, phases):
    browser.open(page_of(phases), "#view=flame")
    assert "scramble" in browser.texts(".box.inlined")
    for _ in range(2):
        browser.click(".box", "second")
    assert browser.text(".title h2") == "second" and browser.text(f"{SELECTED} .mnemonic") in ("call", "bl")
    browser.press(ENTER)
    assert browser.text(".title h2") == "huge"
    browser.click('[aria-label^="Called from"] a', "second")
    browser.click(f"{SELECTED} a.note")
    assert browser.text(".title h2") == "huge"


@once
@one_browser
def test_source_and_assembly_lead_to_each_other_and_loops_fold(browser, phases):
    division, call = line_of("phases.c", "the division"), line_of("phases.c", "the inlined call")
    report = phases.report()
    browser.open(page_of(phases), "#view=methods&search=phases+small")
    browser.click("a.row")
    browser.click(".listing .row", "division")
    assert "constant divisor" in browser.text(".explanation")
    assert browser.text(".text .selected .number") == str(division) and "/ DIVISOR" in browser.text(".text .selected")
    in_line = report.share("lines", method="scramble", line=division)
    assert number(browser.text(".text .selected .heat")) == pytest.approx(in_line, abs=0.051)
    browser.click('[aria-label="Comes from"] button', "small")
    assert browser.text(".text .selected .number") == str(call)
    browser.click(".text .compiled", "sink = value")
    assert browser.texts('[aria-label="Comes from"] .muted') == [f"phases.c:{call + 1}"]
    browser.click('[aria-label="Inline tree"] button', "scramble")
    assert browser.text(".text .selected .number") == str(division)

    loop = next(loop for loop in report["loops"] if loop["method"] == "small")
    assert number(browser.text(".loop .number")) == pytest.approx(
        100 * loop["weight"][0] / report["events"][0]["weight"], abs=0.051)
    assert browser.evaluate("document.querySelector('.arrows .backward').getTotalLength()") > 40
    shown = len(browser.texts(".listing a.offset"))
    browser.press("f")
    assert f"{shown - len(browser.texts('.listing a.offset'))} instructions" in browser.text(".loop.selected")
    browser.click(".loop")
    assert len(browser.texts(".listing a.offset")) == shown
    browser.press("f")
    browser.click('[aria-label="Inline tree"] button', "scramble")
    assert browser.texts(f"{SELECTED} .mnemonic")


@once
@one_browser
def test_jvm_page_has_each_compilation_and_the_kinds_of_time(browser, lab, classes):
    # C1's code must run for long enough to be sampled.
    late = [f"-XX:Tier4{name}Threshold=30000000" for name in ("Invocation", "Compile", "BackEdge")]
    report = lab.profile("java", "-Xbatch", *late, "-XX:CompileCommand=dontinline,Callers::*", "-cp", classes,
                         "Callers", report=LISTS_SMALL_REGIONS)
    lab.hotasm("report", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert any(text.startswith("C2") for text in browser.texts(".legend .source"))
    assert_shows_summary(browser, report)
    count = sum(row["name"] == "Callers::counter" for row in report["compilations"])
    browser.press("/", "Callers::counter", ENTER)
    assert len(browser.texts(".compilations a")) == count > 1
    browser.click(".compilations a:not([aria-current])")
    assert browser.text(".compilations [aria-current] b") == browser.text(".title .share")
    chip = browser.text(".compilations a:not([aria-current])")
    browser.tab_to(chip)
    browser.press(ENTER)
    assert browser.evaluate("document.activeElement.textContent") == chip
    assert browser.text(".compilations [aria-current]") == chip


@once
def test_only_the_rows_in_sight_of_a_huge_function_exist(browser, phases):
    listing = phases.report("--method", "huge").instructions("huge")
    assert len(listing) > 10000
    browser.open(page_of(phases), "#view=methods&search=huge")
    browser.click("a.row")
    browser.press(END)
    assert browser.text(".encoding").startswith(listing[-1]["address"]) and browser.find(SELECTED).is_displayed()
    browser.evaluate("document.querySelector('.listing').scrollTop /= 2")
    browser.settle()
    offsets = [int(text, 16) for text in browser.texts(".listing a.offset")]
    assert 30 < len(offsets) < 120
    assert int(listing[len(listing) // 2]["address"], 16) - int(listing[0]["address"], 16) in offsets


@once
@pytest.mark.parametrize("fragment, message", [
    ("#view=code&code=99999", "code that the address names is not in this page"),
    ("#view=code&code=0&at=0xffffff", "instruction that the address names is not in this page"),
    ("#event=9", "no such event"), ("#finding=9", "no such finding"), ("#thread=nobody", 'no thread "nobody"'),
    ("#view=x", 'no view "x"'), ("#from=500&to=100", "100 ms is not after 500 ms"),
    ("#from=99999999", "outside this page"), ("#from=5s", "where a plain number belongs"),
    ("#view=flame&zoom=99999.3", "no such box"), ("#%&view=code&row=0.5&fold=x", "")])
@one_browser
def test_address_that_is_for_another_report_gets_a_message(browser, phases, fragment, message):
    browser.open(page_of(phases), fragment)
    assert message in browser.text(".alert") and bool(message) == bool(browser.text(".alert"))
    assert not browser.find(".clear").is_displayed()


@once
def test_range_that_is_typed_backwards_gets_a_message_and_filters_nothing(browser, phases):
    browser.open(page_of(phases), "#view=methods&to=200")
    before = browser.rows(".table")
    browser.type('[aria-label^="from"]', "0.3")
    assert "200 ms is not after 300 ms" in browser.text(".alert") and browser.rows(".table") == before
    browser.type('[aria-label^="from"]', "0.1")
    assert not browser.text(".alert") and browser.text(".clear code") == "--from 0.1s --to 0.2s"


def place_in(browser):
    """All that a reader would miss if it were lost."""
    return browser.evaluate("""[
        [...document.querySelectorAll('main .selected, main .sorted, .loop, main [aria-pressed=true], .found')]
            .map(each => each.textContent),
        [...document.querySelectorAll('input, select')].map(each => each.value),
        Math.round(document.querySelector('.sheet, .listing, .table, .flame').scrollTop)]""")


def scroll_to(browser, selector, top):
    browser.evaluate(f"document.querySelector(arguments[0]).scrollTop = {top}", selector)
    wait_until(lambda: f"top={top}" in browser.address())
    browser.settle()


def move_in_summary(browser):
    scroll_to(browser, ".sheet", 150)


def move_in_table(browser):
    browser.press("3", "/", "phases")
    browser.click(".head button", "Line")
    browser.press(DOWN, DOWN)


def move_in_flame_graph(browser):
    browser.press("5")
    browser.click("button", "Callees first")
    browser.press(DOWN, DOWN, "/", "main")


def move_in_listing(browser):
    browser.press("/", "huge", ENTER, "n", "s")
    scroll_to(browser, ".listing", 4200)


def fold_loop(browser):
    browser.press("/", "small", ENTER)
    browser.click('[aria-label="Comes from"] button', "small")
    browser.press("f")


@one_browser
@once
@pytest.mark.parametrize("move", [move_in_summary, move_in_table, move_in_flame_graph, move_in_listing, fold_loop])
def test_back_and_reload_lose_nothing(browser, phases, move):
    browser.open(page_of(phases), "#from=10&thread=*")
    fresh = place_in(browser)
    move(browser)
    place, address = place_in(browser), browser.address()
    assert place != fresh
    browser.click(".tabs a", "Regions")
    browser.back()
    assert (place_in(browser), browser.address()) == (place, address)
    browser.reload()
    assert place_in(browser) == place
    browser.open(page_of(phases), address)
    assert place_in(browser) == place


@once
def test_address_keeps_up_with_a_key_that_is_held_down(browser, phases):
    browser.open(page_of(phases), "#view=lines")
    browser.evaluate("[...'jk'.repeat(125), ...'jj'].forEach(key => document.body.dispatchEvent("
                     "new KeyboardEvent('keydown', {key, bubbles: true})))")
    wait_until(lambda: "row=2" in browser.address())


@once
def test_scroll_just_after_a_new_address_does_not_undo_it(browser, phases):
    browser.open(page_of(phases))
    browser.evaluate("(sheet => [location.hash = '#view=lines', sheet.scrollTop = 50, "
                     "sheet.dispatchEvent(new Event('scroll'))])(document.querySelector('.sheet'))")
    browser.settle()
    assert browser.address() == "#view=lines"
    wait_until(lambda: browser.text(".tabs [aria-current]") == "Lines")


@once
def test_keys_alone_scroll_and_keep_the_focus(browser, phases):
    browser.open(page_of(phases))
    browser.press(PAGE_DOWN)
    assert browser.evaluate("document.querySelector('.sheet').scrollTop") > 100
    browser.press("2")
    for label in "Innermost", "Samples", "Code", "Intel":
        browser.tab_to(label)
        browser.press(ENTER)
        assert browser.evaluate("document.activeElement.textContent").startswith(label)
    assert "syntax=intel" in browser.address()
    line = browser.text(".text .selected .number")
    browser.tab_to("phases.c")
    browser.press(END)
    assert int(browser.text(".text .selected .number")) > int(line)


@one_browser
def test_page_without_samples_says_why(browser, phases):
    phases.hotasm("report", "--thread", "nobody", "--format", "html", "-o", "empty.html", status=1)
    browser.open(phases.folder / "empty.html")
    assert "no-samples" in browser.texts(".diagnostics code")
    browser.press("23456njf", ENTER)


HOSTILE = b"</script><img src=//x onerror=f()>\"';&\x1b[31m\n\xff\xe2\x80\xae<!--"
SHOWN = re.compile(r"""</script><img src=//x onerror=f\(\)>"'(;|\\x3b)&\\x1b\[31m\\x0a\\xff\\u\{?202e\}?<!--""")


def test_hostile_names_stay_text_in_every_format(browser, lab):
    program = lab.cc("hostile.c", "-fno-omit-frame-pointer")
    program.write_bytes(re.sub(rb"NAME_OF_[A-Z]+_{9,}", lambda found: HOSTILE.ljust(len(found[0]), b"_"),
                               program.read_bytes()))
    lab.hotasm("record", "-g", "--", program, "</script>\x1b\n\udcff\"", "</script><b>")
    for form in ("text", "json", "html", "pprof", "folded"):
        lab.hotasm("report", "--format", form, "-o", f"out.{form}")
    outputs = {form: (lab.folder / f"out.{form}").read_text("utf-8") for form in ("text", "json", "folded")}
    if shutil.which("go"):
        outputs["pprof"] = check_call("go", "tool", "pprof", "-raw", lab.folder / "out.pprof")
    for form, text in outputs.items():
        assert not re.search("[\0-\x08\x0b-\x1f\u202e]", text) and (form == "json" or SHOWN.search(text)), form
    assert json.loads(outputs["json"])["methods"][0]["name"].startswith(HOSTILE.decode(errors="replace"))
    hottest = max(outputs["folded"].splitlines(), key=lambda line: int(line.rsplit(" ", 1)[1]))
    assert hottest.split(";")[-2] == "main"

    browser.open(lab.folder / "out.html")
    assert any(text.startswith("</script>\\x1b") for text in browser.texts("option"))
    for tab in "123456":
        browser.press(tab)
        assert SHOWN.search(browser.text("main")) and not browser.texts("img"), tab
    assert len(browser.texts("script")) == 2
    lab.hotasm("diff", "profile.hotasm", "profile.hotasm", "--format", "html", "-o", "diff.html")
    browser.open(lab.folder / "diff.html")
    assert SHOWN.search(browser.text(".subjects")) and not browser.texts("img")
