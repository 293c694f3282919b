"""Under any filter, and for every kind of input, a page has the figures of the command."""
import json
import random
import re
import zipfile
from urllib.parse import urlencode

import pytest

from browser import ENTER
from findings_corpus import PROGRAMS
from harness import ALL_TESTS, ROOT, Report, jdk, once, one_browser, slow
from pages import (LISTS_SMALL_REGIONS, SELECTED, assert_shows_report, cells_of_card, duration, lab_in, number,
                   page_of)

pytestmark = [once, one_browser]
WINDOW_LANE = 73  # It is this many pixels from the top of the timeline.
SEEDS = [seed if seed < 3 else pytest.param(seed, marks=slow) for seed in range(24)]


@pytest.fixture(scope="module")
def javac(shared_folder, installation):
    """javac with stacks, on the JDK's java.util; or on a part of that, unless all tests run."""
    lab = lab_in(shared_folder, "javac", installation)
    package = "java.base/java/util/" + ("" if ALL_TESTS else "regex/")
    with zipfile.ZipFile(jdk(17) / "lib/src.zip") as sources:
        names = [name for name in sources.namelist() if name.startswith(package) and name.endswith(".java")]
        sources.extractall(lab.folder, names)
    lab.hotasm("record", "-g", "-e", "cpu-clock", "--", jdk(17) / "bin/javac", "-nowarn", "--patch-module",
               "java.base=java.base", "-d", "classes", *names)
    lab.hotasm("report", "--format", "html", "-o", "page.html")
    lab.whole = lab.report(*LISTS_SMALL_REGIONS)
    return lab


def report_with(lab, flags):
    """A filter may let no sample through, and the command then ends with status 1."""
    output = lab.start("report", "--format", "json", *LISTS_SMALL_REGIONS, *flags).communicate()[0]
    return Report(json.loads(output))


def test_page_of_javac_with_stacks_is_whole_and_under_5_mb(browser, javac):
    assert page_of(javac).stat().st_size < 5_000_000
    assert_shows_report(browser, page_of(javac), javac.whole)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_filter_gives_every_table_the_figures_of_the_command(browser, javac, seed):
    chance = random.Random(f"{seed} {type(browser).__name__}")
    start, end = sorted(round(chance.uniform(0.02, 0.98) * javac.whole["duration"] / 1e6) for _ in range(2))
    busy = chance.choice(javac.whole["threads"][:3])
    thread = chance.choice([busy["name"], busy["tid"], "javac", "*Compiler*"])
    filters = [{"from": start, "to": end + 50, "thread": thread}, {"from": start, "to": end + 50}, {"thread": thread}]
    address = urlencode(filters[seed % 3])
    browser.open(page_of(javac), f"#{address}")
    flags = [word.strip("'") for word in re.findall("'.*?'|[^ ]+", browser.text(".clear code"))]
    assert len(flags) == 2 * len(filters[seed % 3])
    assert browser.texts('[aria-label="Findings"] .whole-run')
    assert len(browser.texts('[aria-label="Diagnostics"] .whole-run')) == bool(javac.whole["diagnostics"])
    assert_shows_report(browser, page_of(javac), report_with(javac, flags), address)


def test_each_name_of_a_thread_means_what_it_means_to_the_command(browser, javac):
    browser.open(page_of(javac))
    main = next(thread for thread in javac.whole["threads"] if thread["name"] == "main")
    for name in "javac", "main":
        option = browser.find('optgroup[label="By name"] option', f"{name}, ")
        samples = javac.report("--thread", name).total
        assert str(main["tid"]) in option.text and f"({samples:,} samples)" in option.text
        option.click()
        assert browser.text('.tile[aria-label="cpu-clock"] .detail').startswith(f"{samples:,} samples")


def test_search_finds_names_as_java_spells_them(browser, javac):
    rows = [row for row in javac.whole["innermost"] if re.fullmatch(r"[\w.]+::\w+", row["name"])]
    name = next(row["name"] for row in rows if row["name"].startswith("com.sun.tools.javac."))
    with_array = sum("[C" in (row["signature"] or "").partition(")")[0] for row in javac.whole["innermost"])
    browser.open(page_of(javac), "#view=methods&by=innermost")
    browser.press("/", name.rpartition(".")[2].replace("::", "."))
    assert any(row[-1].startswith(name) for row in browser.rows(".table"))
    browser.type("[type=search]", "char[]")
    browser.back()
    assert len(browser.rows(".table")) >= with_array > 0 and all("char[]" in row[-1] for row in browser.rows(".table"))


def spelt_alike(text):
    return text.lower().replace("::", ".").replace("$", ".")


def test_flame_graph_marks_matches_with_their_share_however_small(browser, javac):
    stacks = [line.rsplit(" ", 1) for line in javac.hotasm("report", "--format", "folded").stdout.splitlines()]
    names = [row["name"] for row in javac.whole["innermost"]]
    rare = [name for name in names if re.fullmatch(r"com\.sun\.tools\.javac\.[\w.]+::\w+", name)][-1]
    for name, mark in ("JavaCompiler::attribute", ".box.match"), (rare, ".box.match, .hidden-match"):
        inside = sum(float(weight) for stack, weight in stacks if spelt_alike(name) in spelt_alike(stack))
        browser.open(page_of(javac), "#" + urlencode({"view": "flame", "search": name}))
        assert browser.texts(mark)
        assert number(browser.text(".found").partition("%")[0]) == pytest.approx(
            100 * inside / sum(float(weight) for _, weight in stacks), abs=0.3)
        browser.press("/", ENTER)
        assert browser.evaluate("(box => box.matches('.match') && document.elementFromPoint(box.getBoundingClientRect()"
                                ".x + 9, box.getBoundingClientRect().y + 9) === box)"
                                "(document.querySelector('.box.selected'))")


def test_page_switches_between_cpu_time_and_the_waits_of_the_command(browser, lab):
    lab.hotasm("run", "-g", "--format", "html", "-o", "page.html", "--", lab.cc("waits.c"), "naps")
    waits = lab.report("--waits")
    browser.open(page_of(lab), "#view=flame")
    browser.click("button", "Waiting")
    assert duration(browser.text(".status .muted").removeprefix("blocked for ")) == pytest.approx(
        waits["events"][0]["weight"], rel=0.01)
    assert "long_nap" in browser.texts(".box")
    browser.reload()
    browser.press("1")
    assert re.search(r"waits.c:\d+ long_nap, in usleep", " ".join(cells_of_card(browser, "Longest waits")[0]))
    assert len(cells_of_card(browser, "Threads")) > 1
    browser.click('[aria-label="Longest waits"] a', "long_nap")
    assert "the long nap" in browser.text(".text .selected")
    browser.follow("#waits=1&from=100&thread=*")
    assert browser.text(".clear code") == "--waits --from 0.1s --thread '*'" and "idle waits" in browser.text(".alert")
    browser.follow("#")
    # A program that is starved of a CPU is not told that it waits.
    for finding in lab.report()["findings"][:1]:
        browser.click(".findings h3 a")
        assert browser.text(".text .selected .number") == str(finding["line"]) and browser.texts(f"{SELECTED}.evidence")
    browser.press("1", "w", "w")
    assert browser.texts('.tile[aria-label="cpu-clock"], .tile[aria-label="cycles"]')
    lab.hotasm("report", "--waits", "--format", "html", "-o", "page.html")
    browser.open(page_of(lab))
    assert "long_nap" in cells_of_card(browser, "Longest waits")[0][2] and not browser.texts('[aria-label="Time"]')


def test_fault_at_an_instruction_is_no_call(browser, lab):
    [program] = [each for each in PROGRAMS if each.name == "fresh_blocks.c"]
    lab.hotasm("run", "-g", "--format", "html", "-o", "page.html", "--", *program.build(lab.folder, None), "slow", 0.4)
    if lab.report().share("time", kind="kernel") < 20:
        pytest.skip("the kernel cannot be sampled")
    browser.open(page_of(lab), "#view=flame&search=asm_exc_page_fault")
    browser.press("/", ENTER, "k", ENTER)
    address = browser.address()
    assert "in faults and interrupts" in " ".join(browser.texts(SELECTED))
    assert not browser.texts('[aria-label="Leads to"]')
    browser.press(ENTER)
    assert browser.address() == address


def test_several_recordings_add_up_under_a_filter(browser, lab):
    program = lab.cc("phases.c", "-DSMALL_ONLY")
    for name in "ab":
        lab.hotasm("record", "-o", name, "--", program)
    lab.hotasm("report", "a", "b", "--to", "300ms", "--format", "html", "-o", "page.html")
    flags = "--from 0.1s --to 0.3s"
    assert_shows_report(browser, page_of(lab), report_with(lab, ["a", "b", *flags.split()]), "from=100")
    assert browser.text(".clear code") == flags


@pytest.mark.parametrize("files", [["split.script"], ["dtrace.stacks"], ["minijit.data", "jit-41.dump"]], ids=" ".join)
def test_page_of_an_import_has_its_figures_and_every_view(browser, lab, files):
    lab.hotasm("import", *(ROOT / "tests/captures" / name for name in files))
    lab.hotasm("report", "--format", "html", "-o", "page.html")
    assert_shows_report(browser, page_of(lab), report_with(lab, []))
    for tab, shown in ("5", ".box"), ("6", SELECTED):
        browser.press(tab)
        assert browser.texts(shown)


def test_page_of_jmh_has_its_windows_and_a_click_selects_one(browser, lab, jmh):
    jmh("phases", "-wi", 1, "-w", "200ms", "-i", 2, "-r", "300ms", "-prof",
        "hotasm:saveHtmlToFile=page.html;savePerfBinToFile=profile.hotasm")
    whole = report_with(lab, ["--window", "measurement"])
    assert_shows_report(browser, page_of(lab), whole)
    browser.press("1")
    assert '2 "measurement" windows' in browser.text('.tile[aria-label="Duration"]')
    assert browser.texts('.tile[aria-label="Per operation"]')
    canvas = browser.find(".timeline canvas")
    width, height = int(canvas.size["width"]), int(canvas.size["height"])
    for x in range(width - 20, 0, -20):
        browser.actions().move_to_element_with_offset(canvas, x - width // 2, WINDOW_LANE - height // 2).perform()
        if canvas.get_attribute("title").startswith("measurement"):
            break
    browser.actions().click().perform()
    part = report_with(lab, browser.text(".clear code").split())
    assert 0 < part.total < whole.total
    assert_shows_report(browser, page_of(lab), part, browser.address()[1:])
