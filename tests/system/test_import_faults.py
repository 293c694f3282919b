"""Imports that could be misread in silence: perf script's many fields, and samples that come twice."""
import re
import shutil
import subprocess

import pytest

from harness import ROOT, check_call, once
from importing import counts, imported, write

CAPTURES = ROOT / "tests/captures"
HEAD = "prog  4242  100.001000:    1000000 cpu-clock: \n"
FIELDS = ["+srcline", "+addr", "+srccode", "-dso,+addr", "-dso,+srcline", "-time,-event", "-time,-event,+addr",
          "+phys_addr", "+code_page_size,+data_page_size", "period,ip,sym,dso", "comm,period,ip,sym,dso",
          "cpu,period,ip,sym"]


def test_inlined_frames_keep_their_order_and_lines_when_the_source_line_marks_them(lab):
    frames = [("stir+0x34", "mix.h:3 (inlined)"), ("twice+0x34", "mix.h:9 (inlined)"),
              ("churn+0x34 (/srv/prog)", "hot.c:7")]
    text = HEAD + "".join(f"\t            11e4 {frame}\n  {line}\n" for frame, line in frames) + "\n"
    report = imported(lab, write(lab, "script", text))
    assert [(row["source"], row["name"]) for row in report["methods"]] == [("prog", "churn")]
    [instruction] = report.instructions("churn")
    assert (instruction["blamed"], instruction["blamed_weight"]) == ([1], [1000000])
    assert [(each["method"], each["line"]) for each in instruction["frames"]] == [
        ("stir", 3), ("twice", 9), ("churn", 7)]


@once
@pytest.mark.parametrize("stacks", [[], ["-g"]])
def test_every_choice_of_fields_gives_the_same_methods_and_weights(lab, stacks):
    def perf(*arguments):
        return subprocess.run(["perf", *arguments], cwd=lab.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)

    # A page fault has an address of its own, which looks just like a frame.
    made = perf("record", "-N", "-o", "perf.data", "-e", "page-faults:u", "-c", "7", "-d", "--phys-data",
                "--data-page-size", "--code-page-size", "--sample-cpu", *stacks, lab.cc("work.c"), "1", "1")
    if made.returncode:
        pytest.skip("perf cannot record page faults with their physical addresses here")
    plain = imported(lab, write(lab, "plain", perf("script").stdout))
    assert plain.total > 3
    for fields in FIELDS:
        report = imported(lab, write(lab, "text", perf("script", f"-F{fields}").stdout))
        assert (counts(report), report["events"][0]["weight"], report.errors) == (
            counts(plain), 7 * plain.total, ""), fields
    assert "has no periods" in imported(lab, write(lab, "text", perf("script", "-F-period").stdout)).errors
    assert "the same samples" in lab.hotasm("import", "perf.data", "plain", status=1).stderr


def test_samples_that_come_twice_are_named(lab):
    lines = [f"app 7 {100 + i / 1000:.6f}: 1000000 cpu-clock: 401000 op+0x0 (/app)\n" for i in range(200)]
    whole, first, second = (write(lab, name, "".join(part)) for name, part in (
        ("whole", lines), ("first", lines[:100]), ("second", lines[100:])))
    assert '"first": it holds the same samples as "whole"' in lab.hotasm("import", whole, first, status=1).stderr
    report = imported(lab, first, second)
    assert report.total == 200 and not report.errors
    shutil.copy(lab.folder / "profile.hotasm", lab.folder / "copy.hotasm")
    assert "count twice" in lab.report("profile.hotasm", "copy.hotasm").diagnostic("repeated-input")
    shutil.copy(CAPTURES / "dtrace.stacks", lab.folder)
    assert imported(lab, CAPTURES / "dtrace.stacks", "dtrace.stacks").diagnostic("repeated-input")


def test_text_of_an_imported_listing_is_shown_safely_even_where_it_is_no_instruction(lab):
    lab.hotasm("import", ROOT / "tests/fuzz/seeds/import_hotspot_log/hsdis")
    text = lab.hotasm("report", "--method", "*").stdout
    assert ".byte" in text and "\\x1b[31m" in text and "\x1b" not in text


def test_debug_files_are_fetched_for_a_perf_data_only_when_asked(lab):
    program = lab.cc("work.c", "-Wl,--build-id")
    served = lab.folder / "served/buildid" / re.search(r"Build ID: (\w+)", check_call("readelf", "-n", program))[1]
    served.mkdir(parents=True)
    check_call("objcopy", "--only-keep-debug", program, served / "debuginfo")
    check_call("strip", program)
    check_call("perf", "record", "-N", "-e", "cpu-clock", "-o", "perf.data", program, 5000, 1, cwd=lab.folder)
    environment = {"HOME": str(lab.folder), "DEBUGINFOD_URLS": f"file://{lab.folder}/served",
                   "DEBUGINFOD_CACHE_PATH": str(lab.folder / "cache")}
    for options in ([], ["--debuginfod"]):
        lab.hotasm("import", "perf.data", *options, env=environment)
        assert ("major" in counts(lab.report())) == bool(options)
