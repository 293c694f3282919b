"""The rows of "Where the Time Goes", their parts, the totals by field, class and call site, and --kind."""
import shutil

import pytest

from harness import FAST_RATE, ROOT, check_call, jdk, line_of, needs_root, once, slow, source


def part(report, name, of="runtime"):
    """In percent."""
    row = next(row for row in report["time"] if row["kind"] == of)
    weight = next(each for each in row["parts"] if each["kind"] == name)["weight"][0]
    return 100 * weight / report["events"][0]["weight"]


def flat(lab, classes, way, *flags, version=17, milliseconds=500, **options):
    return lab.profile(jdk(version) / "bin/java", *flags, "-cp", classes, "Flat", way, milliseconds, **options)


def notes(report, kind):
    return [(each["text"], note["text"]) for region in report["regions"] for each in region["instructions"]
            for note in each["notes"] if note["kind"] == kind]


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize("name", ["format-2-jvm", "format-2-stacks"])
def test_kind_lists_all_that_is_behind_each_row_and_part(lab, name):
    recording = ROOT / f"tests/data/{name}.hotasm"
    report = lab.report(recording)
    assert report["kind_instructions"] is None
    rows = [(row["kind"], row) for row in report["time"]]
    rows += [(each["kind"] + f"-{kind}" * (each["kind"] == "other"), each)
             for kind, row in rows for each in row["parts"]]
    assert len(rows) == len(dict(rows)) > len(report["time"])
    for kind, row in rows:
        listed = lab.report(recording, "--kind", kind)
        assert sum(each["weight"][0] for each in listed["kind_instructions"]) == row["weight"][0], kind
        assert listed["time"] == report["time"] and not listed["regions"]
    text = lab.hotasm("report", recording, "--kind", "work").stdout
    assert "[Instructions: own work]" in text and "Hottest Region 1" not in text


@pytest.mark.parametrize("arguments, message", [
    (["--kind", "colector"], "collector"), (["--kind", "work", "--loop", "1"], "give one of them"),
    (["--kind", "work", "--waits"], "blocked time"), (["--kind", "work", "--format", "folded"], "text or json")])
def test_kind_is_refused_where_it_means_nothing(lab, arguments, message):
    assert message in lab.hotasm("report", ROOT / "tests/data/format-2.hotasm", *arguments, status=2).stderr


@once
@pytest.mark.parametrize("collector", ["G1", pytest.param("Serial", marks=slow), pytest.param("Parallel", marks=slow)])
def test_collections_are_the_collectors(lab, classes, collector):
    report = flat(lab, classes, "collect", f"-XX:+Use{collector}GC")
    assert part(report, "collector") > 0.6 * report.share("time", kind="runtime") > 25


@once
def test_a_stripped_jvm_has_its_collector_and_compiler_told_by_their_threads(lab, classes):
    home = lab.folder / "jdk"
    shutil.copytree(jdk(17), home, ignore=shutil.ignore_patterns("jmods", "*.zip", "man", "docs", "modules", "*.jsa"),
                    ignore_dangling_symlinks=True)
    (home / "lib/modules").symlink_to(jdk(17) / "lib/modules")
    check_call("strip", "--remove-section=.note.gnu.build-id", "--remove-section=.gnu_debuglink",
               home / "lib/server/libjvm.so")
    report = lab.profile(home / "bin/java", "-XX:+UseSerialGC", "-cp", classes, "Flat", "collect", 500)
    assert next(row for row in report["methods"] if row["source"] == "libjvm.so")["name"].startswith("libjvm.so+0x")
    assert part(report, "collector") > 20 and part(report, "compiler") > 0 and part(report, "other") > 0


@once
def test_virtual_threads_that_yield_are_continuations(lab, classes):
    report = flat(lab, classes, "yield", version=25, milliseconds=1000, record=["-g"])
    assert part(report, "continuations") > max(5, part(report, "other"), part(report, "collector"))


@once
@pytest.mark.parametrize("way, name", [("collect", "collector"), ("many", "inline-caches")])
def test_v8s_own_work_is_the_runtimes(lab, way, name):
    report = lab.profile(tool("node"), source("shapes.js"), way)
    if not any("v8::internal::Scaveng" in row["name"] or "LoadIC" in row["name"] for row in report["methods"]):
        pytest.skip("this Node has no symbols for V8")
    assert part(report, name) > max(20, report.share("time", kind="work"))


@once
def test_v8s_map_checks_and_exits_are_named(lab):
    report = lab.profile(tool("node"), source("shapes.js"), "one", report=["--method", "*:?total *"])
    assert any("-0x1(" in text and note == "map check" for text, note in notes(report, "type-check"))
    exits = notes(report, "uncommon-trap")
    assert {note for _, note in exits} == {"deoptimisation exit"}
    assert {text[0] for text, _ in exits} == {"j", "c"}


@once
def test_go_has_bounds_checks_and_a_collector(lab):
    check_call(tool("go"), "build", "-o", "bounds", source("bounds.go"), cwd=lab.folder)
    report = lab.profile("./bounds", report=["--method", "main.gather"])
    assert {"cmp", "call"} < {text.split()[0] for text, note in notes(report, "range-check") if note == "bounds check"}
    report = lab.profile("./bounds", "collect")
    assert part(report, "collector") > 15 and report.share("time", kind="allocation") > 5


@once
def test_rust_has_bounds_checks(lab):
    check_call(tool("rustc"), "-O", source("bounds.rs"), cwd=lab.folder)
    report = lab.profile("./bounds", report=["--method", "*gather*"])
    assert {"cmp", "call"} < {text.split()[0] for text, note in notes(report, "range-check") if note == "bounds check"}


@once
@needs_root
@pytest.mark.parametrize("name", ["faults", "system-calls", "scheduling"])
def test_kernel_is_divided_by_its_stacks(lab, name):
    report = lab.profile(lab.cc("kernel_work.c"), name, record=["-g"])
    kernel = report.share("time", kind="kernel")
    assert part(report, name, of="kernel") > 0.3 * kernel > 6
    assert part(report, "other", of="kernel") + part(report, "pages", of="kernel") < 0.1 * kernel
    if name != "faults":
        assert part(report, "faults", of="kernel") < 0.1 * kernel


@once
@needs_root
def test_kernel_is_divided_by_its_names_without_stacks(lab):
    report = lab.profile(lab.cc("kernel_work.c"), "faults")
    memory = part(report, "faults", of="kernel") + part(report, "pages", of="kernel")
    assert memory > 0.4 * report.share("time", kind="kernel") > 20 and part(report, "system-calls", of="kernel") < 10


@once
def test_first_touch_by_a_cast_is_no_check(lab, classes):
    report = flat(lab, classes, "cast", "-XX:+UseSerialGC", "-Xmn200m", report=["--method", "Flat::cast"])
    on_checks = sum(each["blamed"][0] for each in report.instructions("Flat::cast")
                    if "type-check" in [note["kind"] for note in each["notes"]])
    assert 100 * on_checks / report.total > 4 * report.share("time", kind="checks") and on_checks > 30


@once
def test_polls_do_not_get_the_time_of_a_trees_loads_and_branches(lab, classes):
    report = flat(lab, classes, "look", "-XX:+UseSerialGC", record=FAST_RATE, report=["--method", "*TreeMap::getEntry"])
    assert notes(report, "safepoint-poll") and report.share("time", kind="safepoints") < 2
    assert {"java.util.TreeMap$Entry.key", "java.lang.Integer.value"} <= {row["name"] for row in report["fields"]}
    assert "java.lang.Integer" in [row["name"] for row in report["checked_classes"]]


@once
def test_allocations_are_totalled_by_class(lab, classes):
    report = flat(lab, classes, "make", "-XX:+UseSerialGC", "-Xmn4m", record=FAST_RATE,
                  report=["--method", "Flat::make"])
    rows = {row["name"].split("$$Lambda")[0]: row for row in report["allocated_classes"]}
    assert {"long[]", "Flat$Item", "Flat"} <= rows.keys()
    assert sum(row["weight"][0] for row in report["allocated_classes"]) <= report.weight("time", kind="allocation")
    assert rows["long[]"]["weight"][0] > 0.2 * report.weight("time", kind="allocation")
    assert any(note.endswith(".arg$1") for _, note in notes(report, "field"))


@once
@pytest.mark.parametrize("version, flag", [(17, "-XX:+UseSerialGC"), (25, "-XX:+UseZGC")])
def test_fields_are_named_after_a_merge_and_through_unsafe(lab, classes, version, flag):
    report = flat(lab, classes, "touch", flag, "-Xmx64m", version=version, report=["--method", "Flat::touch"])
    assert {note for _, note in notes(report, "field")} == {
        "field Flat$Item.hits", "field Flat$Item.next", "field Flat$Item.weight", "field Flat.total"}


@once
def test_a_callees_frame_counts_for_its_call_site(lab, classes):
    report = flat(lab, classes, "call", "-XX:CompileCommand=dontinline,Flat::callee", record=["-g"])
    site = report["call_sites"][0]
    assert (site["callee"], site["line"]) == ("Flat::callee", line_of("Flat.java", "the site of the call"))
    assert site["weight"][0] > 0.7 * report.weight("time", kind="calls")
