"""hotasm import: the command, its text formats, and files as people hand them over."""
import collections
import gzip
import re
import signal
import struct
import subprocess

import pytest

from harness import AS_PLAIN_USER, ROOT, once, wait_until
from importing import counts, imported, jitdump, public, write

SEEDS = ROOT / "tests/fuzz/seeds"
STACKS = SEEDS / "import_perf_script/stacks"
ROWS = SEEDS / "import_xctrace/rows"
LOOP = bytes.fromhex("ffcf75fcc3")


def test_perf_script_keeps_events_weights_threads_sources_lines_and_stacks(lab):
    report = imported(lab, STACKS, prefix=AS_PLAIN_USER)
    assert [(event["name"], event["weight"]) for event in report["events"]] == [
        ("cycles", 9000), ("instructions", 7000)]
    assert [(row["name"], row["source"], row["weight"]) for row in report["methods"]] == [
        ("Foo::bar", "jit", [5000, 7000]), ("main", "app", [3000, 0]), ("vfs_read", "kernel", [1000, 0])]
    assert report.weight("lines", method="step", file="app.c", line=7) == 3000
    assert counts(lab.report("--thread", "pool 2")) == {"Foo::bar": 1}
    folded = lab.hotasm("report", "--format", "folded").stdout
    assert re.search(r"^main;std::map<int, int>::at;vfs_read\S* 1$", folded, re.M), folded
    assert re.search(r"^libc.so.6\+0x5000;Foo::bar\S* 1$", folded, re.M), folded


def test_functions_at_one_offset_in_different_files_stay_apart(lab):
    text = "".join(f"app 1 1.00000{n}: cycles: \n\t{0x1000:16x} {name} (/{name}.so)\n\n"
                   for n, name in enumerate("abb"))
    assert counts(imported(lab, write(lab, "text", text))) == {"a": 1, "b": 2}


def test_code_from_another_file_takes_over_from_bare_names(lab):
    write(lab, "dump", jitdump(12, [(100 * 10 ** 9, 0x7f0000001010, "described", LOOP)]))
    report = imported(lab, "dump", STACKS)
    assert report.mnemonics("described") == {"dec", "jne", "ret"} and not report.errors
    write(lab, "dump", jitdump(99, [(100 * 10 ** 9, 0x7f0000001010, "described", LOOP)]))
    assert "process 99, which has no samples" in imported(lab, STACKS, "dump").diagnostic("unrelated-file")
    report = imported(lab, STACKS, write(lab, "map", "5000000 10 elsewhere\n"))
    assert counts(report)["Foo::bar"] == 1 and "same run" in report.diagnostic("unrelated-file")


def test_last_of_a_perf_maps_names_for_an_address_gets_its_samples_as_a_guess(lab):
    report = imported(lab, STACKS, write(lab, "map", "7f0000001000 20 old\n7f0000001010 10 new\n"))
    assert counts(report)["new"] == 1 and report.diagnostic("ambiguous-code")


def test_xctrace_keeps_references_counters_lines_and_both_forms_of_stack(lab):
    report = imported(lab, ROWS, report=["--threshold", 0])
    assert [(event["name"], event["weight"]) for event in report["events"]] == [
        ("time", 4000000), ("counter-1", 11), ("counter-2", 9)]
    assert counts(report) == {"spin<int>": 2, "old": 1, "[unknown]": 1}
    assert [each["address"] for each in report.instructions("spin<int>")] == ["0x100004010"]
    assert report.weight("lines", file="/src/app.cc", line=7) == 2000000
    assert lab.report("--thread", "worker").total == 4


SPOILERS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
    "decimal-comma": lambda text: re.sub(r"(\d)\.(\d+:)", r"\1,\2", text).encode(),
    "banner": lambda text: ("Warning:\nProcessed 12 events and lost 1 chunks!\n\nCheck IO!\n" + text).encode(),
    "long-banner": lambda text: ("the program says hello\n" * 20000 + text).encode(),
}


@pytest.mark.parametrize("seed", ["import_perf_script/stacks", "import_perf_script/perfasm", "import_xctrace/rows",
                                  "import_hotspot_log/hex", "import_code/map"])
def test_file_as_people_hand_it_over_gives_the_clean_result(lab, seed):
    def result(contents):
        report = imported(lab, write(lab, "file", contents), report=["--method", "*"])
        return [report[key] for key in ("events", "methods", "lines", "regions")]
    text = (SEEDS / seed).read_text(encoding="utf-8")
    clean = result(text)
    assert clean[-1]
    for name, spoil in SPOILERS.items():
        assert result(spoil(text)) == clean, name


def test_cut_off_file_gives_what_is_whole_and_says_so(lab):
    perfasm = (SEEDS / "import_perf_script/perfasm").read_bytes()
    rows = ROWS.read_bytes()
    for contents, total in [(perfasm[:-20], 3), (rows[:rows.rindex(b"<row>") + 30], 3),
                            (gzip.compress(perfasm)[:-6], 4)]:
        report = imported(lab, write(lab, "file", contents))
        assert report.total == total and "cut off" in report.diagnostic("truncated") and "cut off" in report.errors


@pytest.mark.parametrize("name", ["dtrace.stacks", "dtrace.samples", "hotspot.xml", "one-line samples"])
def test_last_line_without_its_end_is_cut_off_only_if_it_may_lack_more(lab, name):
    script = b"app 7 1.000001: 1000 cpu-clock: 401000 main+0x10 (/bin/app)\n"
    whole = (2 * script if " " in name else (ROOT / "tests/captures" / name).read_bytes()).rstrip()
    cut = whole[:whole.rindex(b"ND ")] if name == "dtrace.samples" else whole[:-1]
    assert "cut off" not in lab.hotasm("import", write(lab, "file", whole)).stderr
    assert "cut off" in lab.hotasm("import", write(lab, "file", cut)).stderr


@pytest.mark.parametrize("contents, message", [
    (b"Dear reader,\n12 34 is no map\nof anything\n", "the known formats are: perf.data, a jitdump"),
    (b"", "is empty"),
    (b"\x28\xb5\x2f\xfd....", "zstd -dc"),
    (b"DTiJ\1", "cut off inside its header"),
    (b"<trace-toc><run/></trace-toc>", "xctrace export"),
    (b"<trace-query-result><node></row>", "malformed at line 1"),
    (gzip.compress(b"1000 10 f\n" * 9)[:-8] + bytes(8), "gzip data is damaged"),
], ids=["unknown", "empty", "zstd", "header", "contents", "xml", "checksum"])
def test_failed_import_names_the_cause_and_replaces_nothing(lab, contents, message):
    write(lab, "profile.hotasm", "precious")
    errors = lab.hotasm("import", STACKS, write(lab, "file", contents), status=1).stderr
    assert message in errors and '"file"' in errors
    assert sorted(path.name for path in lab.folder.iterdir()) == ["file", "profile.hotasm", "tmp"]
    assert (lab.folder / "profile.hotasm").read_text() == "precious"


def test_interrupted_import_leaves_nothing_behind(lab):
    with lab.start("import", "-", stdin=subprocess.PIPE) as process:
        process.stdin.write(STACKS.read_text() * 2000)
        wait_until(lab.leftovers)
        process.terminate()
        assert process.wait() == -signal.SIGTERM and [path.name for path in lab.folder.iterdir()] == ["tmp"]


def test_code_that_a_jitdump_moves_keeps_its_name(lab):
    move = struct.pack("<IIQII5Q", 1, 64, 2 * 10 ** 9, 12, 12, 0, 0x9000, 0x7f0000001010, 5, 0)
    write(lab, "dump", jitdump(12, [(10 ** 9, 0x9000, "moved", LOOP)]) + move)
    assert counts(imported(lab, STACKS, "dump"))["moved"] == 1


def test_bad_usage_is_named(lab):
    write(lab, "map", "1000 10 f\n")
    for arguments, status, message in [([], 2, "no file is given"), (["map", "-o", "map"], 2, "map"),
                                       (["map", "--symfs", "map"], 2, "needs a folder"), (["gone"], 1, "cannot open"),
                                       (["map", "./map"], 1, "given twice"), (["tmp"], 1, "is a folder")]:
        assert message in lab.hotasm("import", *arguments, status=status).stderr
    assert (lab.folder / "map").read_text() == "1000 10 f\n"


def test_jitdump_alone_can_be_read_by_method_also_past_damage(lab):
    dump = jitdump(5, [(n, 0x1000 * n, f"f{n}", LOOP) for n in (1, 2, 3)])
    write(lab, "dump", dump.replace(b"\0\0\0\0\x40\0\0\0\x02", b"\xff\xff\0\0\x40\0\0\0\x02"))
    assert "--method" in imported(lab, "dump", status=1).diagnostic("no-samples")
    report = lab.report("--method", "f*")
    assert [region["method"] for region in report["regions"]] == ["f1", "f3"] and report.diagnostic("damaged")


@pytest.mark.parametrize("name, totals", [
    ("perf-script/perf-cycles-instructions-01.txt", [111, 333]), ("perf-script/perf-java-stacks-01.txt", [46]),
    ("perf-script/perf-dd-stacks-01.txt", [11]), ("perf-script/cpp-stacks-std-function.txt", [46]),
    ("perf-script/single-line-stacks.txt", [1, 1]), ("perf-data/perf.data.singleprocess-3.8", [13]),
    ("perf-data/perf.data.callgraph-3.8.gz", [1768]), ("perf-data/perf.data.hybrid_topology", [7]),
    ("perf-data/perf.data.lost_samples-4.4", [97, 80, 14]), ("perf-data/perf.data.group_desc-4.14", [7, 6]),
    ("perf-data/perf.data.piped.header_features_aligned-6.12", [9]), ("perf-data/sleep.compressed.data", [8]),
])
def test_public_capture_has_its_count(lab, name, totals):
    report = imported(lab, public(name))
    assert [event["samples"] for event in report["events"]] == totals and not report.errors


@once
@pytest.mark.parametrize("name, loads", [("jit-simple-julia.dump", "13"), ("jit-dotnet-partial.dump.gz", "8,424")])
def test_public_jitdump_has_its_count(lab, name, loads):
    assert f"hold {loads} pieces" in imported(lab, public(f"jitdump/{name}"), status=1).diagnostic("no-samples")


@pytest.mark.parametrize("name", ["time-profile", "time-profile.xcode12.5",
                                  "cpu-profile.xcode26.4.1", "counters-profile"])
def test_public_xctrace_rows_match_their_csv(lab, name):
    rows = [line.split(";") for line in public(f"xctrace/{name}.csv").read_text().splitlines()]
    report = imported(lab, public(f"xctrace/{name}.xml"), report=["--threshold", 0])
    expected, found = collections.Counter(), collections.Counter()
    for _, _, address, symbol, binary, _ in rows:
        pc = max(int(address, 16) - ("12.5" not in name), 0)
        expected[pc, None if symbol[:2] in ("", "0x") else symbol, binary.strip("[]") or "unknown"] += 1
    for region in report["regions"]:
        is_nameless = re.search(r"^\[unknown|\+0x", region["method"])
        symbol = None if is_nameless else region["method"] + (region["signature"] or "")
        for each in region["instructions"]:
            found[int(each["address"], 16), symbol, region["source"]] += each["samples"][0]
    assert +found == expected
    counters = [sum(map(int, column)) for column in zip(*(row[5].split() for row in rows))]
    assert [event["weight"] for event in report["events"]] == [sum(int(row[1]) for row in rows), *counters]
