"""Call stacks, and the two exports that carry them."""
import re
import shutil
from collections import Counter

import pytest

from call_stacks import folded
from harness import AS_PLAIN_USER, FAST_RATE, check_call, jdk, line_of, needs_root, once

needs_go = pytest.mark.skipif(not shutil.which("go"), reason="needs go tool pprof")


def callers_of(stacks, is_callee):
    """The share of each immediate caller."""
    found = Counter()
    for frames, count in stacks.items():
        if is_callee(frames[-1]):
            found[frames[-2] if frames[1:] else None] += count
    total = sum(found.values())
    assert total > 30, stacks.most_common(5)
    return Counter({name: count / total for name, count in found.items()})


def with_stacks(lab, *arguments, record=(), **options):
    return lab.profile(lab.cc("callers.c"), *arguments, record=["-g", *record], report=["--threshold", 2], **options)


def is_copy(name):
    return re.search("mem(cpy|move)", name)


@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["as is", "plain user"])
def test_function_without_a_frame_leads_back_to_its_callers(lab, prefix):
    report = with_stacks(lab, 700, record=FAST_RATE, prefix=prefix)
    stacks = folded(lab)
    assert sum(stacks.values()) == report.total
    assert callers_of(stacks, is_copy)["copy_once"] > 0.97
    assert callers_of(stacks, "leaf".__eq__)["compute"] > 0.99
    assert any(frames[-5:] == ("main", "never_returns", "finish", "compute", "leaf") for frames in stacks)
    assert not report.diagnostic("broken-stacks")

    region = next(region for region in report["regions"] if is_copy(region["method"]))
    assert sum(chain["samples"][0] for chain in region["callers"]) == region["samples"][0]
    often, seldom = region["callers"][:2]
    assert [(frame["method"], frame["line"]) for frame in often["frames"]] == [
        ("copy_once", line_of("callers.c", "the copy")), ("copy_often", line_of("callers.c", "the inlined call"))]
    assert seldom["frames"][1]["method"] == "copy_seldom"
    assert often["samples"][0] / region["samples"][0] == pytest.approx(0.75, abs=0.15)
    assert re.search(r"% +called from copy_once:\d+ ← copy_often \(callers.c:\d+\)", lab.hotasm("report").stdout)


@needs_root
def test_kernel_function_leads_back_to_the_program(lab):
    report = with_stacks(lab, 500)
    hottest = next(region for region in report["regions"] if region["source"] == "kernel")
    frames = hottest["callers"][0]["frames"]
    assert frames[1]["follows_gap"] and "read" in frames[1]["method"] and frames[2]["method"] == "read_zeros"


def test_stack_deeper_than_hotasm_goes_is_explained(lab):
    report = with_stacks(lab, 300, 5000)
    message = report.diagnostic("broken-stacks")
    assert "hotasm stops at 2,048 frames" in message
    lost = sum(count for frames, count in folded(lab).items() if frames[0] == "descend" and len(frames) > 2000)
    assert report["stacks"]["causes"]["too-deep"] == pytest.approx(lost, rel=0.05) and lost > 100
    assert message[:40] in lab.hotasm("report", "--format", "folded").stderr


@once
@pytest.mark.parametrize("version", [8, 25])
def test_jvm_stacks_have_inlined_frames_and_the_callers_of_stubs(lab, classes, version):
    flags = [f"-XX:CompileCommand=dontinline,Callers::{name}" for name in ("tiny", "copier", "counter", "round")]
    lab.profile(jdk(version) / "bin/java", "-Xbatch", *flags, "-cp", classes, "Callers", record=["-g", *FAST_RATE])
    stacks = folded(lab)
    assert callers_of(stacks, lambda name: "arraycopy" in name)["Callers::inlined"] > 0.9
    # Most of its instructions come before its frame is set up, or after it is gone.
    assert callers_of(stacks, "Callers::tiny".__eq__)["Callers::counter"] > 0.97
    assert any(frames[-4:-1] == ("Callers::round", "Callers::copier", "Callers::inlined") for frames in stacks)


def test_timer_sampler_takes_the_stacks_where_perf_events_are_refused(lab):
    report = with_stacks(lab, 700, prefix=lab.refusing_perf())
    assert report["sampler"] == "timer" and callers_of(folded(lab), is_copy)["copy_once"] > 0.97


def test_folded_without_stacks_has_inline_chains(lab):
    report = lab.profile(lab.cc("callers.c"), 200)
    assert all(region["callers"] is None for region in report["regions"])
    leaves = Counter()
    for frames, count in folded(lab).items():
        leaves[frames[-1]] += count
    innermost = Counter()
    for row in report["innermost"]:
        innermost[row["name"]] += row["samples"][0]
    assert leaves == innermost


def pprof_top(lab, *options):
    """By name: flat and cumulative."""
    top = check_call("go", "tool", "pprof", "-top", "-nodefraction=0", *options, lab.folder / "out.pb.gz")
    rows = re.findall(r"^ *(\d+)n?s? +\S+% +\S+% +(\d+)n?s? +\S+%  (.*?)(?: \((?:partial-)?inline\))?$", top, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


@once
@needs_go
def test_pprof_agrees_with_the_report_for_every_event(lab):
    report = with_stacks(lab, 400, record=["-e", "cpu-clock,page-faults/period=1/"])
    lab.hotasm("report", "--format", "pprof", "-o", "out.pb.gz")
    for index, event in enumerate(report["events"]):
        for field, suffix in (("weight", ""), ("samples", "-samples")):
            top = pprof_top(lab, f"-sample_index={event['name']}{suffix}", *["-unit=ns"] * (not index and not suffix))
            ours = Counter()
            for row in report["innermost"]:
                ours[row["name"]] += row[field][index]
            assert {name: flat for name, (flat, _) in top.items() if flat} == +ours
    assert pprof_top(lab, "-unit=ns")["main"][1] > 0.95 * report["events"][0]["weight"]
    lines = pprof_top(lab, "-unit=ns", "-lines")
    assert any(re.match(rf"copy_often .*callers.c:{line_of('callers.c', 'the inlined call')}$", name) for name in lines)
    hottest = max(report.instructions("leaf"), key=lambda each: each["blamed"][0])
    assert any(name.startswith(f"{int(hottest['address'], 16):016x} leaf")
               for name in pprof_top(lab, "-unit=ns", "-addresses"))
