"""The time that threads run, wait for a CPU and are blocked, and the stacks of their waits."""
import json
import os
import re
from pathlib import Path

import pytest

from call_stacks import folded, share_with
from harness import AS_PLAIN_USER, CPU_CLOCK, IS_ROOT, jdk, line_of, once, one_case_again, slow, wait_until

STATES = ("running", "runnable", "blocked")
WAYS = {"perf": ([], []), "plain user": (AS_PLAIN_USER, []), "timer": (AS_PLAIN_USER, ["--sampler", "timer"])}
in_each_way = pytest.mark.parametrize("way", WAYS)


def profile(lab, way, *command, record=(), **options):
    prefix, sampler = WAYS[way]
    return lab.profile(*command, record=[*sampler, *record], prefix=prefix, **options)


def assert_agrees_with_own_clocks(report, points=3, blocks=True):
    """A thread takes for blocked time whatever its clocks leave. If it never blocks, a VM's host has taken that."""
    threads = {thread["tid"]: thread for thread in report["threads"]}
    told = [[int(word) for word in line.split()[1:]] for line in report.output.splitlines()]
    assert told
    for tid, *own in told:
        ours = [threads[tid][state] for state in STATES]
        shares = [[100 * time / sum(times) for time in times] for times in (ours, own)]
        print(shares)
        assert shares[0] == pytest.approx(shares[1], abs=points + (0 if blocks else shares[1][-1]))


@one_case_again
@in_each_way
def test_times_agree_with_the_threads_own_clocks(lab, way):
    report = profile(lab, way, lab.cc("waits.c"), "naps")
    assert_agrees_with_own_clocks(report)
    assert len(report["threads"]) == 9 and report["waits"] is None
    text = lab.hotasm("report").stdout
    assert "of CPU time and" in text and "[Threads]" in text


@one_case_again
@in_each_way
def test_threads_that_share_a_cpu_are_said_to_starve(lab, way):
    report = profile(lab, way, lab.cc("waits.c"), "crowd")
    assert_agrees_with_own_clocks(report, points=3 if way != "timer" else 10, blocks=False)
    assert "spoils a benchmark" in report.diagnostic("starved")
    assert "\nStarved: " in lab.hotasm("report").stdout


def test_program_that_switches_without_end_gets_coarse_times(lab):
    report = profile(lab, "perf", lab.cc("waits.c"), "rally")
    assert report.diagnostic("coarse-thread-times")
    assert_agrees_with_own_clocks(report, points=10)


def blocked_time_by_caller(report):
    return {row["method"]: row["weight"][0] for row in report["waits"]}


@one_case_again
@in_each_way
def test_waits_have_their_stacks_and_an_idle_pool_is_left_out(lab, way):
    report = profile(lab, way, lab.cc("waits.c"), "naps", record=["-g"], report=["--waits"])
    times = blocked_time_by_caller(report)
    assert "await_work" not in times and "8 threads" in report.diagnostic("idle-waits")
    long_nap = next(row for row in report["waits"] if row["method"] == "long_nap")
    assert (long_nap["line"], long_nap["call"]) == (line_of("waits.c", "the long nap"), "usleep")
    first = next(thread for thread in report["threads"] if thread["tid"] == thread["pid"])
    assert sum(times.values()) == pytest.approx(first["blocked"], rel=0.05)
    share = share_with(folded(lab, "--waits"), "^_start;.*;main;long_nap;usleep")
    # Looks at a blocked thread are a fair sample only while hotasm gets a CPU when it asks for one.
    if (way == "perf" and IS_ROOT) or first["runnable"] < first["blocked"]:
        assert times["long_nap"] / (times["long_nap"] + times["short_nap"]) == pytest.approx(0.75, abs=0.2)
        assert report["waits"][0] == long_nap and share > 0.4
    assert share > 0
    if way == "timer" or (way == "perf" and IS_ROOT):
        assert ("100 times a second" in report.diagnostic("wait-stacks")) == (way == "timer")
    assert "await_work" in blocked_time_by_caller(lab.report("--waits", "--thread", "*"))


def test_threads_that_queue_for_one_resource_are_not_idle(lab):
    report = profile(lab, "perf", lab.cc("waits.c"), "queue", record=["-g"], report=["--waits"])
    assert report["waits"][0]["method"] == "wait_for_turn", report["waits"]


def test_wait_that_began_before_an_attach_has_its_stack(lab, spawn):
    sleeper = spawn("sleep", 60)
    wait_until(lambda: "nanosleep" in Path(f"/proc/{sleeper.pid}/wchan").read_text())
    lab.hotasm("record", "-g", "-p", sleeper.pid, "--duration", "1s")
    assert share_with(folded(lab, "--waits"), "nanosleep") > 0.9


def test_waits_of_a_recording_without_stacks_are_explained(lab):
    lab.hotasm("record", "--", "sleep", 0.2)
    assert "-g" in lab.hotasm("report", "--waits", status=1).stderr


@once
@pytest.mark.parametrize("version, way", [(8, "perf"), (25, "plain user"), pytest.param(11, "timer", marks=slow),
                                          pytest.param(17, "plain user", marks=slow),
                                          pytest.param(21, "perf", marks=slow)])
def test_java_locks_are_named(lab, classes, version, way):
    report = profile(lab, way, jdk(version) / "bin/java", "-cp", classes, "Locks", record=["-g"], report=["--waits"])
    total = report["events"][0]["weight"]
    for lock, text in (("Locks$Ledger", "the monitor"), ("java.util.concurrent.locks.ReentrantLock", "the lock")):
        row = next(row for row in report["waits"] if row["lock"] == lock)
        assert row["line"] == line_of("Locks.java", f"// {text}") and row["weight"][0] > 0.1 * total, report["waits"]
    assert share_with(folded(lab, "--waits"), r"Locks::useMonitor;.*\[lock Locks\$Ledger\]$") > 0.1


def gate(lab, *arguments, status):
    run = lab.hotasm("diff", "--format", "json", "--fail-above", 100, *arguments, status=status)
    return json.loads(run.stdout), run.stderr


@one_case_again
@pytest.mark.parametrize("shape", [[], ["tasks"]], ids=["one thread", "a thread for each task"])
def test_gate_trips_on_blocked_time(lab, shape):
    program = lab.cc("pauser.c")
    lab.hotasm("record", *CPU_CLOCK, "-o", "before", "--", program, 0, *shape)
    # The gate holds the pause against the earlier wall time, which a busy machine stretches.
    before = lab.report("before", "--window", "work")
    microseconds = max(sum(thread[state] for state in STATES) for thread in before["threads"]) / before["ops"] / 1000
    lab.hotasm("record", *CPU_CLOCK, "-o", "paused", "--", program, round(max(40000, 5 * microseconds)), *shape)
    result, errors = gate(lab, "before", "paused", status=3)
    assert result["all_blocked"]["significant"] and result["wall"]["significant"] and "blocked" in errors
    gate(lab, "paused", "before", status=0)


@one_case_again
@pytest.mark.parametrize("sampler, shape", [("perf", []), ("perf", ["tasks"]), ("timer", ["tasks"])])
def test_gate_passes_on_a_busier_machine(lab, spawn, sampler, shape):
    one_cpu = ["taskset", "-c", min(os.sched_getaffinity(0))]
    command = ["--sampler", sampler, *CPU_CLOCK, "--", *one_cpu, lab.cc("pauser.c"), 0, *shape]
    lab.hotasm("record", "-o", "before", *command)
    for _ in range(4):
        spawn(*one_cpu, "sh", "-c", "while :; do :; done")
    lab.hotasm("record", "-o", "crowded", *command)
    verdict = lab.start("diff", "--fail-above", 100, "before", "crowded")
    errors = verdict.communicate()[1]
    # The timer sampler misses most of the short threads, and may therefore give no verdict.
    assert "blocked time is up" not in errors and verdict.returncode in ((0,) if sampler == "perf" else (0, 1)), errors


@slow
def test_jmh_benchmark_that_parks_fails_the_gate_and_has_whole_stacks(lab, jmh):  # noqa: F811
    text = jmh("Parking", "-wi", 1, "-w", "500ms", "-i", 3, "-r", "500ms", "-p", "nanoseconds=0,100000000", "-prof",
               "hotasm:savePerfBin=true;stacks=true")
    assert re.search(r"of CPU time and .* of wall time per operation", text), text
    before, after = sorted(lab.folder.glob("*.hotasm"), key=lambda path: "100000000" in path.name)
    assert "blocked" in gate(lab, before, after, status=3)[1]
    report = lab.report(before)
    assert report["stacks"]["whole"] >= 0.99 * report.total
    longest = lab.report("--waits", after)["waits"][0]
    assert (longest["method"], longest["call"]) == ("probes.Parking::workAndPark",
                                                    "java.util.concurrent.locks.LockSupport::parkNanos")
