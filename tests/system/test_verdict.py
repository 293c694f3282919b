"""A diff gives a verdict only on runs that are whole and alike."""
import json
import os
import shutil
import signal

from harness import CPU_CLOCK, ROOT, check_call, once

OPERATIONS = 10000


def record(lab, name, script, *options, status=0):
    (lab.folder / name).parent.mkdir(exist_ok=True)
    lab.hotasm("record", *CPU_CLOCK, *options, "-o", name, "--", "sh", "-c", script, status=status)
    return name


def diff(lab, *arguments, status=0):
    run = lab.hotasm("diff", "--format", "json", "--fail-above", 5000, *arguments, status=status)
    return json.loads(run.stdout), run.stderr


def assert_no_verdict(lab, before, after, cause):
    result, errors = diff(lab, before, after, status=1)
    rows = [result["total"], result["wall"], *result["methods"], *result["time"]]
    assert not result["comparable"] and not any(row["significant"] or row["low"] is not None for row in rows)
    [message] = [each["message"] for each in result["diagnostics"] if each["code"] == "incomplete-run"]
    assert cause in message and message in errors
    text = lab.hotasm("diff", before, after).stdout
    assert "There is no verdict" in text and "significant" not in text and " * " not in text


def test_run_that_failed_was_killed_or_was_cut_gives_no_verdict(lab):
    work = f"{lab.cc('work.c')} {OPERATIONS} 1"
    good = record(lab, "runs/good.hotasm", f"{work}; {work}; {work}")
    failed = record(lab, "failed.hotasm", f"{work}; exit 1", status=1)
    assert_no_verdict(lab, good, failed, "status 1")
    assert_no_verdict(lab, failed, good, "status 1")
    lab.start("record", *CPU_CLOCK, "-o", "killed.hotasm", "--", "sh", "-c", f"{work}; kill $$").communicate()
    assert_no_verdict(lab, good, "killed.hotasm", "signal 15")
    whole = (lab.folder / good).read_bytes()
    (lab.folder / "torn.hotasm").write_bytes(whole[:-1])
    assert lab.hotasm("diff", good, "torn.hotasm", "--fail-above", 5000, status=1).stderr.count("torn.hotasm") == 1
    shutil.copy(lab.folder / failed, lab.folder / "runs")
    assert_no_verdict(lab, good, "runs", "runs/failed.hotasm")
    assert "--expect-status 1" in diff(lab, failed, failed, status=1)[1]
    assert diff(lab, failed, failed, "--expect-status", 1)[0]["comparable"]


def test_runs_that_were_stopped_are_comparable_only_with_their_like(lab):
    work = lab.cc("work.c")
    whole = record(lab, "whole.hotasm", f"{work} {OPERATIONS} 1")
    stopped = [record(lab, f"{name}.hotasm", f"timeout 1.5 {work} 1000000000 1; true", "--duration", "300ms")
               for name in "ab"]
    assert_no_verdict(lab, whole, stopped[0], "cut short by --duration")
    result, errors = diff(lab, *stopped)
    assert result["comparable"] and "equal times, not equal work" in errors


def test_run_that_lacks_its_start_or_left_work_behind_gives_no_verdict(lab):
    work = f"{lab.cc('split.c')} 0.2"
    whole = record(lab, "whole.hotasm", work)
    delayed = record(lab, "delayed.hotasm", work, "--delay", "10ms")
    assert_no_verdict(lab, whole, delayed, "--delay")
    assert diff(lab, whole, delayed, "--from", "10ms")[0]["comparable"]
    try:
        outlived = record(lab, "outlived.hotasm", f"{lab.cc('split.c')} 60 >&- 2>&- & echo $! > pid; {work}")
    finally:
        os.kill(int((lab.folder / "pid").read_text()), signal.SIGKILL)
    assert_no_verdict(lab, whole, outlived, "went on working")


def test_run_that_exits_with_0_inside_its_only_window_gives_no_verdict(lab):
    (lab.folder / "marked.c").write_text("""#include <hotasm.h>
        int main(int count, char **words) {
            hotasm_begin("work");
            for (volatile int i = 0; i < 50000000; i++) {}
            if (count == 1)
                hotasm_end_ops("work", 1000);
        }""")
    check_call("gcc", "-I", ROOT / "include", "marked.c", "-o", "marked", cwd=lab.folder)
    assert_no_verdict(lab, record(lab, "a.hotasm", "./marked"), record(lab, "b.hotasm", "./marked early"),
                      "never ended")


@once
def test_run_whose_work_escaped_the_sampler_gives_no_verdict(lab):
    # The timer sampler cannot get into a static program.
    seen, unseen = lab.cc("work.c"), lab.cc("work.c", "-static", output="static")
    before, after = (record(lab, f"{last.name}.hotasm", f"{seen} {OPERATIONS} 1; {last} {8 * OPERATIONS} 1; true",
                            "--sampler", "timer") for last in (seen, unseen))
    assert_no_verdict(lab, before, after, "has no samples for")


def test_waiting_longer_shows_in_wall_time_and_the_gate_says_so(lab):
    # The samples bring their own times: as many on each side, but three times as far apart.
    for name, gap in (("before", 1), ("after", 3)):
        lines = [f"app 7 {100 + gap * i / 1000:.6f}: 1000000 cpu-clock: 401000 op+0x0 (/app)\n" for i in range(2001)]
        (lab.folder / f"{name}.txt").write_text("".join(lines))
        lab.hotasm("import", f"{name}.txt", "-o", name)
    result, _ = diff(lab, "before", "after")
    assert result["wall"].keys() == result["total"].keys() and not result["total"]["significant"]
    assert (result["wall"]["before"], result["wall"]["change"], result["wall"]["significant"]) == (2e9, 2, True)
    gate = lab.hotasm("diff", "before", "after", "--fail-above", 5)
    assert "wall time is up by 200.0%" in gate.stderr and "which CPU time does not explain" in gate.stdout
    assert "does not explain" not in lab.hotasm("diff", "after", "before").stdout


@once
def test_jmh_benchmark_that_threw_gives_no_verdict_though_its_fork_exits_with_0(lab, jmh):  # noqa: F811
    jmh("Failing", "-wi", 1, "-w", "100ms", "-i", 2, "-r", "200ms", "-p", "failsIn=0,3", "-prof",
        "hotasm:savePerfBin=true")
    whole, failed = sorted(path.name for path in lab.folder.glob("*.hotasm"))
    assert diff(lab, whole, whole)[0]["comparable"]
    assert_no_verdict(lab, whole, failed, "failed")
