"""Imports of tests/captures, which has a file of each format. Its README says where the right values come from."""
import collections
import html
import re

import pytest

from harness import ROOT, check_call
from importing import counts, imported, on_x86, write

CAPTURES = ROOT / "tests/captures"
FORMATS = {
    "perf.data": ["minijit.data", "node.pipe"],
    "a jitdump": ["jit-*.dump"],
    "xctrace's XML": ["xctrace.xml"],
    "a PrintAssembly log or hs_err file": ["hotspot.log", "hotspot.xml", "hs_err.log"],
    "perf script's text": ["split.script"],
    "DTrace's sample lines": ["dtrace.samples", "dtraceasm.lines"],
    "DTrace's stack aggregations": ["dtrace.stacks"],
    "a perf map": ["perf-*.map"],
}


def capture(pattern):
    [path] = CAPTURES.glob(pattern)
    return path


def perfs_counts(name):
    """Returns the samples by symbol, and the sum of all periods."""
    samples, weight = collections.Counter(), 0
    for line in capture(name).read_text().splitlines():
        count, period, symbol = line.split(" ", 2)
        samples[symbol] += int(count)
        weight += int(period)
    return samples, weight


def assert_has_perfs_totals(report, name):
    samples, weight = perfs_counts(name)
    assert [(event["samples"], event["weight"]) for event in report["events"]] == [(samples.total(), weight)]


def folded(lab):
    lines = lab.hotasm("report", "--format", "folded").stdout.splitlines()
    return {re.sub(r"_\[\w\]", "", stack): int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}


def test_every_format_that_hotasm_names_has_a_capture(lab):
    errors = lab.hotasm("import", write(lab, "letter", "Dear reader,\n"), status=1).stderr
    assert set(errors.partition("the known formats are: ")[2].strip().split(", ")) == set(FORMATS)
    assert all(capture(pattern) for patterns in FORMATS.values() for pattern in patterns)


def test_perf_data_with_the_jitdump_beside_it_has_the_counts_of_perf_inject(lab):
    report = imported(lab, capture("minijit.data"))
    assert_has_perfs_totals(report, "minijit.counts")
    expected = perfs_counts("minijit.counts")[0]
    for number in (1, 2, 3):
        assert counts(report)[f"jitted_{number}"] == expected[f"jitted_{number}"]
        assert report.instructions(f"jitted_{number}")[0]["bytes"] == f"69c00{number}000000"


def test_jitdump_alone_has_each_function_that_the_program_made(lab):
    report = imported(lab, capture("jit-*.dump"), report=["--method", "*"])
    code = {region["method"]: "".join(each["bytes"] for each in region["instructions"]) for region in report["regions"]}
    assert code == {f"jitted_{number}": f"69c00{number}000000ffcf75f6c3" for number in (1, 2, 3)}


@pytest.mark.parametrize("is_piped", [False, True], ids=["named", "piped"])
def test_perf_data_in_pipe_mode_with_a_perf_map_has_the_counts_of_perf_report(lab, is_piped):
    with open(capture("node.pipe")) as pipe:
        report = imported(lab, "-" if is_piped else pipe.name, capture("perf-*.map"), stdin=pipe)
    assert_has_perfs_totals(report, "node.counts")
    expected = perfs_counts("node.counts")[0]
    del expected["other"]
    assert {name: count for name, count in counts(report).items() if "split.js" in name} == expected


def test_perf_script_has_the_counts_of_perf_report_and_its_own_stacks(lab):
    report = imported(lab, capture("split.script"))
    assert_has_perfs_totals(report, "split.counts")
    assert counts(report) == perfs_counts("split.counts")[0] and not report.errors
    text, stacks = capture("split.script").read_text(), folded(lab)
    for name in ("large", "medium", "small"):
        below = sum(count for stack, count in stacks.items() if f";main;{name}" in stack)
        assert below == text.count(f" {name}+0x") > 0


def listed_method(lab, name, method):
    """Checks what the heading of the JVM's listing says, and returns the region and the listing."""
    listing = html.unescape(capture(name).read_text()).rpartition("Compiled method (c2)")[2]
    report = imported(lab, capture(name), report=["--method", method])
    [region] = report["regions"]
    assert (region["method"], region["source"], region["compile_id"]) == (method, "c2", int(listing.split()[1]))
    assert int(region["code_address"], 16) == int(re.search(r"main code +\[(\w+)", listing)[1], 16)
    assert not report.errors
    return region, listing


def assert_has_the_listings_scopes(region, listing):
    scopes = re.findall(r"Split::large@(-?\d+) \(line (\d+)\)", listing)
    printed = {(None if bci == "-1" else int(bci), int(line)) for bci, line in scopes}
    assert {(frame["bci"], frame["line"]) for each in region["instructions"] for frame in each["frames"]} == printed


@on_x86
@pytest.mark.parametrize("name, method", [("hotspot.log", "Split::large"), ("hs_err.log", "Crash::store")])
def test_hex_listing_has_the_jvms_bytes_cut_where_objdump_cuts_them(lab, name, method):
    region, listing = listed_method(lab, name, method)
    code = bytes.fromhex("".join(re.findall(r"^ +0x\w+: ([0-9a-f |]+)$", listing, re.M)).replace("|", ""))
    dump = check_call("objdump", "-Dwz", "-b", "binary", "-m", "i386:x86-64", lab.folder / write(lab, "code", code))
    expected = [digits.replace(" ", "") for digits in re.findall(r"^ +\w+:\t([0-9a-f ]+)\t", dump, re.M)]
    assert [each["bytes"] for each in region["instructions"]] == expected


def test_plain_log_has_the_jvms_scopes(lab):
    assert_has_the_listings_scopes(*listed_method(lab, "hotspot.log", "Split::large"))


def test_xml_log_has_the_jvms_text_and_scopes(lab):
    region, listing = listed_method(lab, "hotspot.xml", "Split::large")
    lines = re.findall(r"^ +(0x\w+): +(\w[^;\n]*)", listing, re.M)
    printed = [(int(address, 16), text.split()) for address, text in lines]
    assert [(int(each["address"], 16), each["text"].split()) for each in region["instructions"]] == printed
    assert_has_the_listings_scopes(region, listing)


def test_crash_report_is_marked_at_the_pc_of_its_signal(lab):
    region, _ = listed_method(lab, "hs_err.log", "Crash::store")
    pc = re.search(r"SIGSEGV \(0xb\) at pc=(\w+)", capture("hs_err.log").read_text())[1]
    [crashed] = [each for each in region["instructions"] if "crashed here, with SIGSEGV" in str(each["notes"])]
    assert int(crashed["address"], 16) == int(pc, 16)


def test_dtraces_sample_lines_have_the_kernels_names_and_take_the_rest_from_a_map(lab):
    names = write(lab, "map", "401790 30 large\n4017c0 30 medium\n4017f0 30 small\n")
    report = imported(lab, capture("dtrace.samples"), names)
    assert counts(report) == {"large": 6, "medium": 2, "small": 1, "thread_cpu_clock_get": 2, "do_syscall_64": 1}
    assert counts(report, "sources")["kernel"] == 3 and not report.errors


def test_dtraceasms_lines_have_their_names_and_rate(lab):
    report = imported(lab, capture("dtraceasm.lines"))
    assert counts(report) == {"large": 6, "medium": 2, "small": 1} and not report.errors
    assert report["events"][0]["weight"] == 9 * (10**9 // 1001)


def test_dtraces_aggregation_joins_each_kernel_stack_to_its_user_stack(lab):
    assert not imported(lab, capture("dtrace.stacks")).errors and lab.report("--thread", "split").total == 102
    assert "duration unknown" in lab.hotasm("report").stdout
    assert folded(lab) == {"_start;main;large": 60, "_start;main;medium": 30, "_start;main;small": 10,
                           "_start;main;cpu_ns;do_syscall_64;thread_cpu_clock_get": 2}


def test_xctraces_rows_have_their_weights_callers_and_the_pc_before_their_address(lab):
    report = imported(lab, capture("xctrace.xml"), report=["--threshold", 0])
    assert counts(report) == {"large": 6, "medium": 2, "small": 1, "[unknown]": 1} and not report.errors
    assert [(event["name"], event["weight"]) for event in report["events"]] == [("time", 10_000_000)]
    assert [each["address"] for each in report.instructions("small")] == ["0x1000017f8"]
    assert folded(lab)["main;large"] == 6
