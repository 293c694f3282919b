import csv
import json
import subprocess

import pytest

from harness import AS_PLAIN_USER, ROOT, check_call, needs_root, once


def stat(lab, *arguments, **options):
    lab.hotasm("stat", "--format", "json", "-o", "counts.json", *arguments, **options)
    counts = json.loads((lab.folder / "counts.json").read_text())
    counts["by_name"] = {event["name"]: event for event in counts["events"]}
    counts["codes"] = {diagnostic["code"] for diagnostic in counts["diagnostics"]}
    return counts


def has_pmu(lab):
    return "instructions" in lab.hotasm("stat", "--list").stdout.split()


def marks_script(*lines):
    """NOW in a line is the time."""
    return ["/usr/bin/python3", "-c", f"""
import os, time
for line in {lines!r}:
    with open(os.environ["HOTASM_MARKS"], "a") as marks:
        marks.write(line.replace("NOW", str(time.monotonic_ns())) + "\\n")
    start = time.process_time()
    while time.process_time() - start < 0.1:
        pass
"""]


@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["as-is", "plain-user"])
def test_one_page_an_operation_is_one_fault_an_operation(lab, prefix):
    counts = stat(lab, "--window", "touch", "-e", "page-faults", "--", lab.cc("faults.c"), prefix=prefix)
    assert (counts["ops"], counts["windows"]) == (40000, 2) and counts["lateness"] > 0
    assert counts["events"][0]["per_op"] == pytest.approx(1, rel=0.01)
    assert lab.leftovers() == []


@once
def test_counts_agree_with_perf_stat_on_the_same_run(lab):
    ours = stat(lab, "-e", "page-faults:u,task-clock", "--", lab.cc("faults.c"),
                prefix=["perf", "stat", "-x,", "-e", "page-faults:u,task-clock", "-o", "perf.csv", "--"])["events"]
    theirs = [float(line.split(",")[0]) for line in (lab.folder / "perf.csv").read_text().splitlines() if "," in line]
    assert ours[0]["count"] == pytest.approx(theirs[0], rel=0.01)
    assert ours[1]["count"] / 1e6 == pytest.approx(theirs[1], rel=0.1)


def test_events_keep_their_order_and_a_missing_one_is_never_zero(lab):
    names = ["cycles", "faults", "r99", "cpu/event=0x3c,umask=0/", "task-clock"]
    events = stat(lab, "-e", ",".join(names[:3]), "-e", "{%s,%s}" % tuple(names[3:]), "--", "ls")["events"]
    assert [event["name"] for event in events] == names
    assert events[1]["count"] > 10 and events[4]["count"] > 0
    if has_pmu(lab):
        assert events[0]["count"] > 10000
    else:
        assert [(events[i]["status"], events[i]["count"]) for i in (0, 2, 3)] == [("unsupported", None)] * 3
        assert "no hardware counters; use -e cpu-clock" in lab.hotasm("run", "-e", "r99", "ls", status=125).stderr


def test_hardware_counters_are_sampled_and_give_ipc(lab):
    if not has_pmu(lab):
        pytest.skip("this machine has no PMU")
    program = lab.cc("split.c")
    assert "ipc" in [figure["name"] for figure in stat(lab, "--", program, 0.2)["derived"]]
    # A higher rate could make the kernel lower its limit, which would break other tests.
    report = lab.profile(program, 6, record=["-e", "cycles", "-F", 1000])
    report.assert_matches_truth()


def test_default_event_is_cycles_where_there_are_counters(lab):
    lab.hotasm("record", "--", lab.cc("split.c"), 0.1)
    assert [event["name"] for event in lab.report()["events"]] == ["cycles" if has_pmu(lab) else "cpu-clock"]


@needs_root
def test_kernel_event_of_a_plain_user_is_not_counted_rather_than_zero(lab):
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        if int(setting.read()) != 2:
            pytest.skip("plain users may measure the kernel here")
    assert stat(lab, "-e", "cs", "--", "sleep", 0.01)["events"][0]["count"] > 0
    switches, faults = stat(lab, "-e", "cs,faults", "-o", "counts.json", "--", "sleep", 0.01, prefix=[
        "sh", "-c", 'rm counts.json; exec "$@"', "sh", *AS_PLAIN_USER])["events"]
    assert (switches["status"], switches["count"]) == ("not-counted", None) and "run as root" in switches["reason"]
    assert faults["user_only"] and faults["count"] > 0


def test_repeats_give_a_mean_with_students_interval_and_the_programs_status(lab):
    event = stat(lab, "-r", 4, "-e", "task-clock", "--", "sh", "-c", "exit 3", status=3)["events"][0]
    mean = sum(event["runs"]) / 4
    deviation = (sum((run - mean) ** 2 for run in event["runs"]) / 3) ** 0.5
    assert event["count"] == pytest.approx(mean, abs=1)
    assert event["interval"] == pytest.approx(3.182 * deviation / 2, rel=0.001)


def test_csv_quotes_names_and_text_says_unsupported(lab):
    lab.hotasm("stat", "--format", "csv", "-o", "c.csv", "-e", "software/config=2,period=1/,cpu_atom/r1/", "--", "ls")
    rows = list(csv.DictReader((lab.folder / "c.csv").read_text().splitlines()))
    assert rows[0]["name"] == "software/config=2,period=1/" and int(rows[0]["count"]) > 0
    if not has_pmu(lab):
        assert (rows[1]["status"], rows[1]["count"]) == ("unsupported", "")
        assert "<unsupported>  cycles" in lab.hotasm("stat", "--", "true").stdout


def test_running_process_is_counted_with_its_future_threads_and_left_alone(lab):
    script = "import sys, threading; input(); threading.Thread(target=lambda: bytearray(b'x') * 2**27).start(); input()"
    with subprocess.Popen(["/usr/bin/python3", "-c", script], stdin=subprocess.PIPE, text=True) as program:
        counting = lab.start("stat", "-p", program.pid, "-e", "task-clock", "--format", "json", "--duration", "2s")
        while counting.poll() is None and "perf_event" not in subprocess.getoutput(f"ls -l /proc/{counting.pid}/fd"):
            pass
        print(file=program.stdin, flush=True)
        assert json.loads(counting.communicate()[0])["events"][0]["count"] > 1e6 and counting.returncode == 0
        assert program.poll() is None
        print(file=program.stdin, flush=True)
    assert program.returncode == 0


def test_several_events_give_a_column_each_and_faults_have_no_skid(lab):
    report = lab.profile(lab.cc("faults.c"), record=["-e", "page-faults/period=10/,cpu-clock"],
                         report=["--window", "touch"])
    assert [event["name"] for event in report["events"]] == ["page-faults/period=10/", "cpu-clock"]
    assert report["events"][0]["per_op"] == pytest.approx(1, rel=0.01)
    hottest = max(report.instructions("touch_pages"), key=lambda each: each["blamed"])
    assert hottest["text"].startswith("movb $0x1,") and hottest["blamed"][0] == hottest["samples"][0]
    spin = lab.report("--window", "spin")
    assert spin.share(event=1, name="inside") > 80 and spin.weight(event=1, name="outside") == 0
    assert "other_pages" in lab.hotasm("report", "--window", "typo", status=1).stderr


@pytest.mark.parametrize("lines, code", [
    (["begin w NOW"], "unmatched-marks"),
    (["begin w NOW", "end w NOW 5", "end w NOW 5"], "unmatched-marks"),
    (["begin w NOW", "begin two words NOW", "end w NOW 5"], "bad-marks"),
    (["begin w NOW", "begin w 1800000000000000000", "end w NOW 5"], "clock-mismatch"),
])
def test_bad_marks_are_explained_by_both_commands(lab, lines, code):
    counts = stat(lab, "--window", "w", "--", *marks_script(*lines))
    report = lab.profile(*marks_script(*lines), report=["--window", "w"])
    assert code in counts["codes"] and report.diagnostic(code)
    assert counts["ops"] == report["ops"] == (None if code == "unmatched-marks" else 5)


def test_window_that_was_never_marked_is_not_counted(lab):
    event = stat(lab, "--window", "w", "-e", "faults", "--", "true")["events"][0]
    assert (event["status"], event["count"]) == ("not-counted", None)


@once
@pytest.mark.parametrize("compiler", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=c++11"]])
def test_header_compiles_strictly_and_is_silent_without_hotasm(lab, compiler):
    check_call(*compiler, "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", f"-I{ROOT}/include", "-", "-o",
               lab.folder / "a", input='#include "hotasm.h"\nint main(void) { hotasm_begin("a"); hotasm_end("a"); }')
    assert check_call(lab.folder / "a", cwd=lab.temporary, env={}) == "" and lab.leftovers() == []
