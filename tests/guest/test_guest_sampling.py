"""The perf sampler on Arm's own PMU driver. With -s, pytest prints the figures."""
import re

import pytest

from call_stacks import assert_paths_are_right, folded, share_with, whole_share
from findings_corpus import FOLDER, Program
from harness import line_of
from test_unwinding import whole_stacks

short = pytest.mark.short


def assert_is_split(report):
    print(report.total, "samples", report.truth_errors(), report["stacks"])
    assert report["architecture"] == "aarch64"
    report.assert_matches_truth(at_most=3)
    assert {"eor", "b.ne"} <= report.mnemonics("large") and report["innermost"][0]["name"] == "mix"


def unsampled_part(report):
    told = re.match(r"([\d.]+)% of", report.diagnostic("unsampled-count"))
    return float(told[1]) / 100 if told else 0


@short
def test_cycles_are_the_default_and_give_true_shares_with_assembly_and_whole_stacks(guest):
    report = guest.recorded(guest.cc("split.c"), 2, record=["-g"])
    assert [event["name"] for event in report["events"]] == ["cycles"]
    assert_is_split(report)
    # A cycle takes a nanosecond here.
    assert report.weight("sources", name="split") == pytest.approx(sum(report.truth().values()), rel=0.05)
    assert not report["events"][0]["lost"] and not unsampled_part(report)
    assert whole_share(report) >= 0.99 and share_with(folded(guest), "^_start;.*;main;(large|medium|small)") > 0.95


@pytest.mark.parametrize("options", [["-e", "cpu-clock"], ["--sampler", "timer"], ["-e", "armv8_pmuv3/cpu_cycles/"]],
                         ids=["clock", "timer", "named"])
def test_other_ways_of_sampling_give_true_shares(guest, options):
    assert_is_split(guest.recorded(guest.cc("split.c"), 3, record=options))


def test_program_from_a_host_whose_clock_is_ahead_has_its_names(guest):
    program = guest.cc("split.c", "-Wl,--build-id=none")
    assert int(guest.shell("date +%s").stdout) < program.stat().st_ctime
    assert guest.recorded(program, 0.2)["methods"][0]["name"] == "large"


def test_look_ahead_follows_a_threads_own_variables(guest):
    report = guest.recorded(guest.cc("thread_local.c"), 2)
    print(report["look_ahead"])
    walks = report["look_ahead"]
    # A walk may have to guess its first branch, since AArch64's samples lack the flags.
    assert walks["guesses"] <= walks["walks"] and walks["reached"] > walks["walks"] / 2
    taken = [each["observed"]["taken"] for each in report.instructions("count_turns") if each["observed"]]
    assert any(share and min(share, 1 - share) == pytest.approx(0.25, abs=0.01) for share in taken)


def test_both_events_of_a_group_are_sampled_in_full(guest):
    report = guest.recorded(guest.cc("split.c"), 2, record=["-e", "{cycles,instructions}"])
    assert_is_split(report)
    assert report.weight(event=1, name="large") == pytest.approx(report.truth()["large"], rel=0.05)


def test_instructions_that_interrupt_late_say_how_much_has_no_samples(guest):
    """QEMU notices that this counter has overflowed only when the kernel next touches the PMU, as at a tick."""
    report = guest.recorded(guest.cc("split.c"), 1, record=["-e", "instructions"])
    print(report.diagnostic("unsampled-count"))
    assert report["events"][0]["weight"] / (1 - unsampled_part(report)) == pytest.approx(
        sum(report.truth().values()), rel=0.05)


def test_count_outside_the_recorded_time_is_not_called_unsampled(guest):
    """The recorder is stopped, so the counter runs long before the recorded time and after it without being read."""
    script = f"kill -STOP $PPID; {guest.cc('split.c')} 0.5; kill -CONT $PPID"
    report = guest.recorded("sh", "-c", script, record=["-F", 500, "--delay", "150ms", "--duration", "200ms"])
    assert report["events"][0]["weight"] == pytest.approx(200e6, rel=0.2) and not unsampled_part(report)
    assert report["events"][0]["running"] == 1


@pytest.mark.parametrize("mode, start", [pytest.param("signal", "_start", marks=short), ("thread", r"libc\.so")])
def test_stacks_without_frame_pointers_are_right(guest, mode, start):
    program = guest.cc("paths/paths.c", "-fomit-frame-pointer", "-mbranch-protection=standard")
    report = guest.recorded(program, 12, 2000, mode, record=["-g"])
    print(report["stacks"])
    assert whole_share(report) >= 0.99
    assert_paths_are_right(folded(guest), 12, start)


def test_timer_sampler_gives_right_stacks(guest):
    program = guest.cc("paths/paths.c", "-fomit-frame-pointer", "-mbranch-protection=standard")
    report = guest.recorded(program, 12, 8000, "signal", record=["-g", "--sampler", "timer"])
    # A copy is unreadable if a later one has replaced it before hotasm got to run. One that is cut short is "changed".
    assert whole_share(report) >= 0.7 and report["stacks"]["causes"]["unreadable"] == report["stacks"]["broken"]
    assert_paths_are_right(whole_stacks(guest), 12, "_start")


def test_stack_larger_than_any_copy_is_right_or_is_called_broken(guest):
    print(guest.recorded(guest.cc("paths/paths.c"), 10, 15000, "large", record=["-g"])["stacks"])
    assert_paths_are_right(whole_stacks(guest), 10, "_start;.*;main;(large_frame;){200}run_rounds;")


@short
def test_kernel_code_comes_from_kcore_with_its_callers(guest):
    report = guest.recorded(guest.cc("syscalls.c"), 0.5, record=["-g"])
    hottest = report["regions"][0]
    assert report.share("sources", name="kernel") > 90 and "chacha" in hottest["method"]
    assert hottest["missing"] is None and {"eor", "ror"} <= report.mnemonics(hottest["method"])
    assert share_with(folded(guest), "^_start;.*;main;syscall;el0t_64_sync.*;__arm64_sys_getrandom") > 0.9
    assert report["findings"][0]["kind"] == "system-calls" and "getrandom" in report["findings"][0]["evidence"][0]


@short
def test_attach_samples_a_running_program_and_leaves_it_running(guest):
    guest.shell(f"""
        {guest.cc("split.c")} 1000 &
        trap "kill $!" EXIT
        hotasm record -p $! --duration 1s
        grep -q "^State:.R" /proc/$!/status
    """)
    report = guest.report()
    assert report["events"][0]["name"] == "cycles" and report.share("sources", name="split") > 90
    assert report["methods"][0]["name"] == "large" and "eor" in report.mnemonics("large")


def test_tracepoint_is_sampled_at_each_hit_with_its_callers(guest):
    report = guest.recorded(guest.cc("waits.c"), "naps", record=["-g", "-e", "syscalls:sys_enter_clock_nanosleep"])
    assert report.total > 100 and share_with(folded(guest), "main;.*usleep") > 0.95


@pytest.mark.parametrize("name", ["byte_reads.c", "fresh_blocks.c"])
def test_time_in_the_kernel_gets_its_finding_without_stacks(guest, name):
    program = Program(FOLDER / name)
    first = guest.recorded(guest.cc(program.path), "slow", 0.7)["findings"][0]
    assert first["kind"] == program.kind and first["line"] in program.lines


def test_blocked_time_has_its_place(guest):
    first = guest.recorded(guest.cc("waits.c"), "naps", record=["-g"])["findings"][0]
    assert (first["kind"], first["line"]) == ("waiting", line_of("waits.c", "the long nap"))
