"""hotasm stat on Arm's own PMU driver, and on the kernel's tracepoints."""
import json

import pytest

from test_stat import stat

short = pytest.mark.short


@short
def test_default_counts_are_true_and_a_missing_event_is_never_zero(guest):
    run = guest.hotasm("stat", "--format", "json", "-o", "counts.json", "--", guest.cc("split.c"), 0.5)
    truth = sum(int(line.split()[2]) for line in run.stdout.splitlines())
    counts = json.loads((guest.folder / "counts.json").read_text())
    events = {event["name"]: event for event in counts["events"]}
    # An instruction takes one cycle here, and that one nanosecond.
    for name in ("task-clock", "cycles", "instructions"):
        assert events[name]["count"] == pytest.approx(truth, rel=0.05), name
    assert "ipc" in [figure["name"] for figure in counts["derived"]]
    assert (events["branch-misses"]["status"], events["branch-misses"]["count"]) == ("unsupported", None)


def test_every_spelling_of_an_event_counts_the_same(guest):
    names = "instructions:u", "r08:u", "armv8_pmuv3/inst_retired/u", "armv8_pmuv3/event=0x8/u", "INST_RETIRED:u"
    counts = stat(guest, "-e", ",".join(names), "--", guest.cc("split.c"), 0.2)
    first, *others = (event["count"] for event in counts["events"])
    assert first > 2e8 and others == pytest.approx([first] * len(others), rel=0.001)


def test_user_and_kernel_cycles_add_up(guest):
    counts = stat(guest, "-e", "{cycles,cycles:u,cycles:k}", "--", guest.cc("syscalls.c"), 0.2)
    both, user, kernel = (event["count"] for event in counts["events"])
    assert user + kernel == pytest.approx(both, rel=0.01) and 0 < user < 0.05 * kernel


def test_more_events_than_counters_are_scaled(guest):
    events = stat(guest, "-e", ",".join(["instructions"] * 10 + ["task-clock"]), "--", guest.cc("split.c"), 1)["events"]
    assert [event["count"] for event in events[:-1]] == pytest.approx([events[-1]["count"]] * 10, rel=0.05)


@short
def test_tracepoint_counts_each_hit(guest):
    copy = "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=1234", "status=none"
    assert stat(guest, "-e", "syscalls:sys_enter_write", "--", *copy)["events"][0]["count"] == 1234


def test_window_gives_counts_for_each_operation(guest):
    counts = stat(guest, "--window", "touch", "-e", "page-faults", "--", guest.cc("faults.c"))
    assert counts["ops"] == 40000 and counts["events"][0]["per_op"] == pytest.approx(1, rel=0.01)
