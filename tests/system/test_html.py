"""The HTML report, in a real browser."""
import json
import re
import shutil
from collections import Counter

import pytest

from browser import Browser
from findings_corpus import PROGRAMS
from harness import Lab, check_call, line_of, once

ENTER, BACKSPACE, ESCAPE, END, DOWN = "\ue007", "\ue003", "\ue00c", "\ue010", "\ue015"
SELECTED = ".listing .row.selected"


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


@pytest.fixture(scope="module")
def phases(shared_folder, installation):
    """A lab that has a recording of phases.c, with two events and stacks, and its page."""
    (shared_folder / "phases").mkdir()
    lab = Lab(shared_folder / "phases", installation)
    lab.hotasm("run", "-g", "-e", "cpu-clock,page-faults/period=1/", "--format", "html", "-o", "page.html", "--",
               lab.cc("phases.c", "-fno-omit-frame-pointer"))
    return lab


def page_of(lab):
    return lab.folder / "page.html"


def number(text):
    return float(re.sub("[^0-9.]", "", text) or 0)


def assert_shows_table(browser, report, table, name_of):
    """Every row's samples, and its share of every event."""
    events = report["events"]
    shown = sorted((row[len(events) + 1:], row[:len(events) + 1]) for row in browser.rows(".table"))
    ours, theirs = Counter(), Counter()
    for names, figures in shown:
        ours[name_of[0](names)] += number(figures[-1])
    for row in report[table]:
        theirs[name_of[1](row)] += row["samples"][0]
    assert len(shown) == len(report[table]) and ours == theirs
    for index, event in enumerate(events):
        shares = sorted(100 * row["weight"][index] / max(event["weight"], 1) for row in report[table])
        assert sorted(number(figures[index]) for _, figures in shown) == pytest.approx(shares, abs=0.101)


METHOD = (lambda names: tuple(names), lambda row: (row["source"], row["name"] + (row["signature"] or "")))
INNERMOST = (lambda names: names[0], lambda row: row["name"] + (row["signature"] or ""))
LINE = (lambda names: (names[1], names[0].partition(":")[2]), lambda row: (row["method"], str(row["line"] or "")))


@once
def test_tables_have_the_figures_of_the_json_report(browser, phases):
    report = phases.report("--threshold", 0)
    browser.open(page_of(phases))
    assert browser.text('.tile[aria-label="cpu-clock"] .detail') == f"{report.total:,} samples"
    assert browser.texts(".diagnostics code") == [each["code"] for each in phases.report()["diagnostics"]]
    browser.click(".tabs a", "Methods")
    assert_shows_table(browser, report, "methods", METHOD)
    browser.click("button", "Innermost")
    assert_shows_table(browser, report, "innermost", INNERMOST)
    browser.press("3")
    assert_shows_table(browser, report, "lines", LINE)
    browser.press("4")
    regions = phases.report()["regions"]
    assert [number(row[2]) for row in browser.rows(".table")[:len(regions)]] == [row["samples"][0] for row in regions]


@once
def test_page_of_waits_opens_with_the_longest_and_has_the_threads(browser, lab):
    lab.hotasm("run", "--waits", "--format", "html", "-o", "page.html", "--", lab.cc("waits.c"), "naps")
    browser.open(page_of(lab))
    first, *_, last = (card.text for card in browser.driver.find_elements("css selector", ".cards > *"))
    assert re.search(r"(?si)longest waits.*waits.c:\d+\s+long_nap, in usleep", first)
    assert re.search(r"(?si)threads.*of 9 threads.*blocked", last)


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
    assert_shows_table(browser, part, "methods", METHOD)
    browser.press(ESCAPE)
    browser.click('select[aria-label="thread"] option', "second")
    assert_shows_table(browser, phases.report("--thread", "second"), "methods", METHOD)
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


@once
def test_jvm_page_has_each_compilation_and_the_kinds_of_time(browser, lab, classes):
    # C1's code must run for long enough to be sampled.
    late = [f"-XX:Tier4{name}Threshold=30000000" for name in ("Invocation", "Compile", "BackEdge")]
    report = lab.profile("java", "-Xbatch", *late, "-XX:CompileCommand=dontinline,Callers::*", "-cp", classes,
                         "Callers")
    lab.hotasm("report", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert any(text.startswith("C2") for text in browser.texts(".legend .source"))
    assert number(browser.text('[aria-label="Compilations"] strong')) == next(
        each["count"] for each in report["activities"] if each["kind"] == "compilation")
    shares = sorted(report.share("time", kind=row["kind"]) for row in report["time"] if row["samples"][0])[::-1]
    assert list(map(number, browser.texts('[aria-label="Where the time goes"] .heat'))) == pytest.approx(
        shares[:8], abs=0.101)
    count = sum(row["name"] == "Callers::counter" for row in report["compilations"])
    browser.press("/", "Callers::counter", ENTER)
    assert len(browser.texts(".compilations a")) == count > 1
    browser.click(".compilations a:not([aria-current])")
    assert browser.text(".compilations [aria-current] b") == browser.text(".title .share")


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
def test_address_that_is_for_another_report_does_no_harm(browser, phases):
    for fragment in ("#view=code&code=99999&at=0xffffff&event=9&thread=99", "#view=x&from=99999999&to=1", "#%"):
        browser.open(page_of(phases), fragment)
        assert browser.evaluate("document.querySelector('.clear').hidden") == ("to=1" not in fragment)


def test_page_without_samples_says_why(browser, phases):
    phases.hotasm("report", "--thread", "nobody", "--format", "html", "-o", "empty.html", status=1)
    browser.open(phases.folder / "empty.html")
    assert "no-samples" in browser.texts(".diagnostics code")
    browser.press("23456njf", ENTER)


@once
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
    assert browser.evaluate("location.hash") == "#code-1"


@once
def test_diff_page_gives_no_verdict_on_a_run_that_failed(browser, lab):
    work = lab.cc("work.c")
    lab.hotasm("record", "-o", "before", "--", work, 20000, 1)
    lab.hotasm("record", "-o", "after", "--", "sh", "-c", f"{work} 5000 1; exit 1", status=1)
    lab.hotasm("diff", "before", "after", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert browser.texts(".tile .label")[2:] == ["No verdict"]
    rows = browser.rows(".scroller.table")
    assert rows and not any(row[3][0] in "▲▼" or row[4] for row in rows)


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


@once
def test_code_view_shows_what_look_ahead_saw(browser, lab):
    lab.hotasm("run", "--format", "html", "-o", "page.html", "--", lab.cc("known.c"), "dispatch", 1)
    browser.open(page_of(lab))
    browser.click(".tabs a", "Methods")
    browser.click(".table a", "dispatch")
    assert any(re.search(r"goes to half \d+%", text) for text in browser.texts(".listing .note.observed"))


@once
def test_findings_open_the_summary_and_lead_to_their_instruction(browser, lab):
    [program] = [each for each in PROGRAMS if each.name == "remainders.c"]
    for variant in ("mended", "slow"):
        lab.hotasm("record", "-o", f"{variant}.hotasm", "--", *program.build(lab.folder, None), variant, 0.5)
    lab.hotasm("report", "slow.hotasm", "--format", "html", "-o", "page.html")
    [finding] = lab.report("slow.hotasm")["findings"]
    browser.open(page_of(lab))
    assert browser.texts(".card h2")[0] == "Findings"
    shown = browser.text(".findings li")
    assert all(text in shown for text in (f"remainders.c:{finding['line']}", *finding["evidence"], finding["advice"]))
    browser.click(".findings a")
    assert "div" in browser.text(SELECTED) and "finding 1" in browser.text(SELECTED)
    lab.hotasm("diff", "slow.hotasm", "mended.hotasm", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert browser.text("p.findings").startswith("Went: Slow integer division")
