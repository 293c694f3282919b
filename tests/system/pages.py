"""Holds what a page shows against the JSON report of the same samples."""
import re
from collections import Counter

import pytest

from harness import Lab

SELECTED = ".listing .row.selected"
# A lower threshold would have more code examined than a page has.
LISTS_SMALL_REGIONS = ["--threshold", 0.31]
PRIMITIVES = dict(zip("BCDFIJSZ", "byte char double float int long short boolean".split()))
UNITS = {"ns": 1, "µs": 10 ** 3, "ms": 10 ** 6, "s": 10 ** 9}


def lab_in(shared_folder, name, installation):
    (shared_folder / name).mkdir()
    return Lab(shared_folder / name, installation)


def page_of(lab):
    return lab.folder / "page.html"


def number(text):
    return float(re.sub("[^0-9.]", "", text) or 0)


def duration(text):
    value, unit = text.split(",", 1)[0].split() if ", " in text else text.split()
    return number(value) * UNITS[unit]


def label(name, signature):
    """A method as the page spells it."""
    name = re.sub(r"/0x[\da-f]+(?=::)", "", name, 1)
    java = re.fullmatch(r"\(([^)\s]*)\)\[*(?:[BCDFIJSZV]|L[^;]+;)", signature or "")
    if not java:
        return name + (signature or "")
    types = re.findall(r"(\[*)(?:L([^;]+);|(.))", java[1])
    return name + "(%s)" % ", ".join((path.rpartition("/")[2] or PRIMITIVES[letter]) + "[]" * len(dimensions)
                                     for dimensions, path, letter in types)


def method_row(row):
    return row["source"], label(row["name"], row["signature"])


def compile_id(text):
    return int(text.partition("compile id ")[2] or 0)


# For each table: its address, and the names of a row on the page and in the JSON.
TABLES = {
    "methods": ("view=methods", tuple, method_row),
    "compilations": ("view=methods&by=compilations", lambda cells: (*cells[:2], compile_id(cells[2])),
                     lambda row: (*method_row(row), row["compile_id"] or 0)),
    "innermost": ("view=methods&by=innermost", tuple, lambda row: (label(row["name"], row["signature"]),)),
    "lines": ("view=lines", lambda cells: (cells[1], int(number(re.sub(r"^(.*:|line )|.*", "", cells[0], 1)))),
              lambda row: (label(row["method"], ""), row["line"] or 0)),
}


def assert_shows_table(browser, report, table):
    """The table on view has the same rows, with the same samples and the same share of every event."""
    events = report["events"]
    _, names_on_page, names_in_json = TABLES[table]
    shown = browser.rows(".table")
    assert Counter((names_on_page(row[len(events) + 1:]), number(row[len(events)])) for row in shown) == Counter(
        (names_in_json(row), row["samples"][0]) for row in report[table])
    for index, event in enumerate(events):
        shares = sorted(100 * row["weight"][index] / max(event["weight"], 1) for row in report[table])
        assert sorted(number(row[index]) for row in shown) == pytest.approx(shares, abs=0.101)


def cells_of_card(browser, title):
    return browser.evaluate("[...document.querySelectorAll(arguments[0])].map(row => "
                            "[...row.children].map(cell => cell.textContent))", f'.card[aria-label="{title}"] .row')


def assert_shows_summary(browser, report):
    event = report["events"][0]["name"]
    assert browser.text(f'.tile[aria-label="{event}"] .detail').startswith(f"{report.total:,} sample")
    if not report.total:
        return
    weight = report["events"][0]["weight"]

    def assert_shares(selector, rows, least=0):
        shares = sorted((100 * row["weight"][0] / weight for row in rows if any(row["samples"])), reverse=True)
        shown = sorted(map(number, browser.texts(f"{selector} .heat")), reverse=True)
        assert shown == pytest.approx([share for share in shares if share >= least], abs=0.101), selector

    time = '[aria-label="Where the time goes"]'
    assert_shares(f"{time} .row:not(.part)", report["time"])
    assert_shares(f"{time} .part", [part for row in report["time"] for part in row["parts"]], least=0.5)
    assert_shares('[aria-label="Sources"]', report["sources"][:8])
    blamed = [100 * each["blamed_weight"][0] / weight
              for region in report["regions"] for each in region["instructions"]]
    hottest = sorted((share for share in blamed if share > 0.2), reverse=True)[:8]
    shown = browser.texts('[aria-label="Hottest instructions"] .heat')[:len(hottest)]
    assert list(map(number, shown)) == pytest.approx(hottest, abs=0.101)
    for shown in browser.texts('.tile[aria-label="Duration"] strong'):
        assert duration(shown) == pytest.approx(report["duration"], rel=0.01)
    for kind, title in ("gc-pause", "GC pauses"), ("compilation", "Compilations"):
        count = sum(each["count"] for each in report["activities"] if each["kind"] == kind)
        assert sum(map(number, browser.texts(f'.tile[aria-label="{title}"] strong'))) == count
    threads = {thread["tid"]: thread for thread in report["threads"]}
    for name, *times in cells_of_card(browser, "Threads")[1:]:
        thread = threads[int(name.rpartition(" ")[2])]
        assert name.startswith(thread["name"])
        assert list(map(duration, times)) == pytest.approx(
            [thread[state] for state in ("running", "runnable", "blocked")], rel=0.01, abs=2 * 10 ** 6)


def assert_shows_report(browser, page, report, filters=""):
    """Every table of a page, under the filters of an address. The report should have LISTS_SMALL_REGIONS."""
    browser.open(page, f"#{filters}")
    assert not browser.text(".alert")
    assert_shows_summary(browser, report)
    browser.follow(f"#view=regions&{filters}")
    samples = [region["samples"][0] for region in report["regions"]]
    shown = [number(row[len(report["events"])]) for row in browser.rows(".table")]
    assert sorted(shown[:len(samples)]) == sorted(samples) and sum(shown) == report.total
    for table, (address, _, _) in TABLES.items():
        browser.follow(f"#{address}&{filters}")
        assert_shows_table(browser, report, table)
