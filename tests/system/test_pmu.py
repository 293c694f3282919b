"""Hardware events, on the machines of a stand-in for the kernel, and on this machine's own PMU if it has one."""
import json
import re
import resource
import shutil
import signal
import time

import pytest

from harness import AS_PLAIN_USER, FAST_RATE, IS_ROOT, check_call, needs_root, once, one_case_again, slow, wait_until
from perf_data import USER, PerfData
from pmu_stand_in import CPUS, CYCLES_PER_NANOSECOND, Machine, needs_two_cpus, pinned

# Each has its PMUs, and the precision of its default event.
MACHINES = {
    "alder-lake": (["cpu_atom", "cpu_core"], "exact"),
    "skylake": (["cpu"], "exact"),
    "sapphire-rapids": (["cpu"], "exact"),
    "zen": (["cpu"], "unbounded"),
    "graviton": (["armv8_pmuv3_0"], "unbounded"),
    "big-little": (["armv8_cortex_a55", "armv8_cortex_a76"], "unbounded"),
    "vm-without-pebs": (["cpu"], "unbounded"),
    "256-cpus": (["cpu"], "unbounded"),
    "dead-pmu": ([], "next-instruction"),
}
each_machine = pytest.mark.parametrize("name", MACHINES)
# This gives 700 samples, even where the kernel has lowered its limit on the rate.
SECONDS = 700 / FAST_RATE[1]
EXACT = 1 << 14
COUNTER_NOTES = {"multiplexed", "silent-event", "some-cores", "no-pmu"}


def pmus_of(event):
    return [event["pmu"]] if event["pmu"] else [pmu["name"] for pmu in event["pmus"]]


def default_event_of(name):
    return "cpu-clock" if name == "dead-pmu" else "cycles"


def stacks_of(lab):
    lines = lab.hotasm("report", "--format", "folded").stdout.splitlines()
    return [(line.rsplit(" ", 1)[0].split(";"), int(line.rsplit(" ", 1)[1])) for line in lines]


def assert_total_is_true(report, event=0, rate=CYCLES_PER_NANOSECOND):
    """The run must be long enough for a half to stand out from what a paused VM may take."""
    assert report["events"][event]["weight"] / rate == pytest.approx(sum(report.truth().values()), rel=0.25)


@one_case_again
@each_machine
def test_default(lab, name):
    report = Machine(lab, name).profile(lab.cc("split.c"), SECONDS)
    event, = report["events"]
    assert (event["name"], pmus_of(event), event["precision"]) == (default_event_of(name), *MACHINES[name])
    assert (event["running"], event["scaled"]) == (None if name == "dead-pmu" else 1, False)
    assert report.codes() & COUNTER_NOTES == ({"no-pmu"} if name == "dead-pmu" else set())
    report.assert_matches_truth()


@once
@each_machine
@pytest.mark.parametrize("events", ["cycles,cache-misses", "{cycles,instructions}"], ids=["two", "group"])
def test_named_events_get_no_precision_that_they_did_not_ask_for(lab, name, events):
    report = Machine(lab, name).profile(lab.cc("split.c"), SECONDS, record=["-e", events], is_empty=name == "dead-pmu")
    assert [(event["precise_ip"], event["running"]) for event in report["events"]] == [(0, 1)] * 2
    if name == "dead-pmu":
        assert report.diagnostic("silent-event").count("opened, but never fired") == 2
        assert "never fired" in report.diagnostic("no-samples")
        return
    assert not report.codes() & COUNTER_NOTES
    assert [pmus_of(event) for event in report["events"]] == [MACHINES[name][0]] * 2
    ratio = report["events"][1]["weight"] / report["events"][0]["weight"]
    assert ratio == pytest.approx(2 if "instructions" in events else 0.01 / 3, rel=0.2)
    report.assert_matches_truth()


@once
@each_machine
def test_call_stacks(lab, name):
    report = Machine(lab, name).profile(lab.cc("split.c"), SECONDS, record=["-g"], rate=["-F", 1000])
    assert (report["events"][0]["name"], report["events"][0]["precise_ip"] or 0) == (default_event_of(name), 0)
    own = [frames for frames, _ in stacks_of(lab) if "large" in frames]
    assert own and all(frames[frames.index("large") - 1] == "main" and "_start" in frames for frames in own)


@one_case_again
@each_machine
def test_stat(lab, name):
    events, notes = Machine(lab, name).stat("--", lab.cc("split.c"), 0.05)
    hardware = [events[event] for event in ("cycles", "instructions", "branches", "branch-misses")]
    if name == "dead-pmu":
        assert [(event["status"], event["count"]) for event in hardware] == [("not-counted", None)] * 4
        assert "silent-event" in notes
        return
    assert [event["status"] for event in hardware] == ["counted"] * 4 and not notes.keys() & COUNTER_NOTES
    assert events["cycles"]["count"] == pytest.approx(CYCLES_PER_NANOSECOND * events["task-clock"]["count"], rel=0.25)
    assert len(MACHINES[name][0]) == 1 or pmus_of({"pmu": None, **events["cycles"]}) == MACHINES[name][0]


def attach_to_crowd(lab, spawn, machine, idle, busy, *options):
    crowd = spawn(*pinned(*CPUS), lab.cc("crowd.c"), idle, busy)
    assert crowd.stdout.readline() == "ready\n"
    hotasm = machine.start("record", "-p", crowd.pid, *options)
    wait_until(lambda: (lab.folder / "profile.hotasm").exists() or hotasm.poll() is not None)
    output = crowd.communicate("\n")[0]
    errors = hotasm.communicate(timeout=120)[1]
    assert hotasm.returncode == 0, errors
    return machine.report(output=output)


@once
@each_machine
def test_attach(lab, spawn, name):
    report = attach_to_crowd(lab, spawn, Machine(lab, name), 2, 3)
    assert report["events"][0]["name"] == default_event_of(name) and not report["events"][0]["scaled"]
    assert report["methods"][0]["name"] == "busy" and "threads-missed" not in report.codes()


@once
def test_precise_event_without_pebs_is_noticed(lab):
    report = Machine(lab, "skylake").profile(lab.cc("split.c"), SECONDS, record=["-e", "cycles,cache-misses:pp"])
    assert re.match("cache-misses:pp opened, but never fired.*Leave out the p", report.diagnostic("silent-event"))


@once
def test_pebs_records_that_the_driver_drops_are_counted_as_lost(lab):
    report = Machine(lab, "skylake").profile(lab.cc("split.c"), SECONDS, record=["-e", "cycles:pp,branches:pp"])
    assert all(event["lost"] > event["samples"] / 12 for event in report["events"]) and "samples-lost" in report.codes()


@pytest.mark.parametrize("name", ["alder-lake", pytest.param("sapphire-rapids", marks=slow)])
@one_case_again
def test_events_that_share_a_counter_are_scaled_and_say_so(lab, name):
    report = Machine(lab, name).profile(lab.cc("split.c"), 0.6, record=["-e", "cycles:ppp,branches:ppp"])
    for event in report["events"]:
        assert event["scaled"] and event["running"] == pytest.approx(0.5, abs=0.05) and event["precise_ip"] == 3
    assert_total_is_true(report)
    assert_total_is_true(report, event=1, rate=1)
    assert "scaled up" in report.diagnostic("multiplexed") and "give them pp" in report.diagnostic("multiplexed")
    assert re.search(r"no skid; scaled from [\d.]+% of the time", " ".join(lab.hotasm("report").stdout.split()))
    part = lab.report("--from", "100ms")["events"][0]
    assert part["scaled"] and part["weight"] / part["samples"] == pytest.approx(
        report["events"][0]["weight"] / report.total, rel=0.1)


@once
def test_diff_compares_scaled_totals(lab):
    machine, program = Machine(lab, "sapphire-rapids"), lab.cc("split.c")
    for name, events in ("alone", "cycles:ppp"), ("shared", "cycles:ppp,branches:ppp"):
        machine.hotasm("record", "-o", name, "-e", events, "--", program, 0.6)
    diff = json.loads(lab.hotasm("diff", "--format", "json", "alone", "shared").stdout)
    assert 0.7 < diff["total"]["after"] / diff["total"]["before"] < 1.4
    assert "multiplexed" in [found["code"] for found in diff["diagnostics"]]


@once
def test_groups_that_do_not_fit_say_so(lab):
    machine = Machine(lab, "zen")
    six, seven = ("{cycles," + ",".join(f"r{code}" for code in range(1, count)) + "}" for count in (6, 7))
    report = machine.profile(lab.cc("split.c"), SECONDS, record=["-e", six], is_empty=True)
    assert "never got a counter" in report.diagnostic("silent-event")
    assert "cannot join its group" in machine.hotasm("record", "-e", seven, "true", status=125).stderr
    refused = machine.stat("-e", seven, "true")[0]["r6"]
    assert refused["status"] == "not-counted" and "cannot join its group" in refused["reason"]


@needs_root
@once
def test_ibs_is_taken_only_when_asked_for_and_blames_no_instruction(lab):
    machine, program = Machine(lab, "zen"), lab.cc("split.c")
    report = machine.profile(program, SECONDS, record=["-e", "cycles:P"])
    assert [report["events"][0][key] for key in ("pmu", "precision", "precise_ip")] == ["ibs_op", "dispatch", 2]
    assert "from IBS" in report.diagnostic("imprecise-event") and "spent here" not in lab.hotasm("report").stdout
    grouped = machine.profile(program, 0.05, record=["-e", "{cycles,instructions}:P"])
    assert [event["pmu"] for event in grouped["events"]] == ["cpu"] * 2
    (lab.folder / "profile.hotasm").unlink()
    plain = Machine(lab, "zen", prefix=AS_PLAIN_USER)
    assert "as root" in plain.hotasm("record", "-e", "cycles:p", "true", status=125).stderr
    assert plain.profile(program, 0.05)["events"][0]["precision"] == "unbounded"


def moves_blame(report, event=0):
    return any(each["samples"][event] != each["blamed"][event] for each in report.instructions("large"))


@once
@pytest.mark.parametrize("name, event, precision", [
    ("graviton", "cache-misses", "unbounded"), ("graviton", "branch-misses:ppp", "unbounded"),
    ("skylake", "branch-misses:p", "next-instruction"), ("skylake", "branch-misses:pp", "exact")])
def test_misses_are_blamed_only_as_far_as_their_precision_allows(lab, name, event, precision):
    report = Machine(lab, name).profile(lab.cc("split.c"), SECONDS, record=["-e", f"{event},cycles"])
    text = lab.hotasm("report").stdout
    assert report["events"][0]["precision"] == precision and "spent here" not in text
    assert precision == "next-instruction" or "% caused here" not in text
    assert moves_blame(report) == (precision == "next-instruction") and moves_blame(report, event=1)
    assert ("caused here or earlier" in text) == ("imprecise-event" in report.codes()) == (precision == "unbounded")


@needs_two_cpus
@once
def test_event_of_one_kind_of_core_counts_there_and_is_not_scaled(lab):
    machine, program, event = Machine(lab, "alder-lake"), lab.cc("split.c"), "L1-dcache-load-misses"
    on_both = ["sh", "-c", "; ".join(f"taskset -c {cpu} {program} 0.1" for cpu in CPUS)]
    report = machine.profile(*on_both, record=["-e", f"{event},cycles"])
    partial, whole = report["events"]
    assert pmus_of(partial) == ["cpu_core"] and not partial["scaled"] and 0.15 < partial["running"] < 0.85
    assert whole["running"] == 1 and all(pmu["samples"] for pmu in whole["pmus"])
    assert report.codes() & COUNTER_NOTES == {"some-cores"}
    events, notes = machine.stat("-e", f"{event},cpu_core/cycles/,cycles", "--", *on_both)
    assert events[event]["count"] > 0 and not events[event]["scaled"] and notes.keys() & COUNTER_NOTES == {"some-cores"}
    on_big_cores = next(pmu["count"] for pmu in events["cycles"]["pmus"] if pmu["name"] == "cpu_core")
    assert events["cpu_core/cycles/"]["count"] == pytest.approx(on_big_cores, rel=0.1)
    assert event in machine.hotasm("stat", "--list").stdout.split()


@needs_two_cpus
@once
def test_big_little_counts_on_both_kinds_of_core(lab):
    on_both = "; ".join(f"taskset -c {cpu} {lab.cc('split.c')} 0.05" for cpu in CPUS)
    events, _ = Machine(lab, "big-little").stat("-e", "{cycles,r11},task-clock", "--", "sh", "-c", on_both)
    for event in events["cycles"], events["r11"]:
        assert not event["scaled"] and [pmu["count"] > 0.1 * event["count"] for pmu in event["pmus"]] == [True] * 2


@once
@pytest.mark.parametrize("name, words", [("dead-pmu", "never count"), ("vm-without-interrupts", "never take a sample")])
def test_pmu_that_never_fires_is_noticed(lab, name, words):
    machine, program = Machine(lab, name), lab.cc("split.c")
    report = machine.profile(program, 0.05)
    assert report["events"][0]["name"] == "cpu-clock" and report.total and words in report.diagnostic("no-pmu")
    check = machine.doctor("hardware-counters")
    assert not check["ok"] and words in check["detail"]
    assert ("cycles" in machine.hotasm("stat", "--list").stdout.split()) == (name != "dead-pmu")
    named = machine.profile(program, 0.1, record=["-e", "cycles"], is_empty=True)
    assert ("stayed at 0" if name == "dead-pmu" else "never interrupted") in named.diagnostic("silent-event")


@once
def test_count_that_late_interrupts_leave_without_samples_is_told(lab):
    report = Machine(lab, "vm-with-late-interrupts").profile(lab.cc("split.c"), 0.3)
    told = re.match(r"([\d.]+)% of the whole run's count of cycles has no", report.diagnostic("unsampled-count"))
    assert float(told[1]) == pytest.approx(75, abs=12)


@once
def test_default_is_the_clock_where_only_hardware_events_are_refused(lab):
    machine = Machine(lab, "reserved-pmu")
    report = machine.profile(lab.cc("split.c"), 0.05)
    assert report["events"][0]["name"] == "cpu-clock" and "refuses hardware events" in report.diagnostic("no-pmu")
    assert "timer-sampler" not in report.codes() and "cpu-clock" in machine.doctor("hardware-counters")["detail"]


@once
def test_self_test_tries_the_precise_default_and_holds_cycles_against_the_true_time(lab):
    machine = Machine(lab, "sapphire-rapids")
    machine.options["env"].update(PATH="/none", JAVA_HOME="/none")
    machine.options["prefix"][0] = shutil.which("env")
    checks = json.loads(machine.hotasm("doctor", "--self-test", "--format", "json").stdout)["checks"]
    samples = {check["subject"]: check["detail"] for check in checks if check["name"] == "samples"}
    assert re.search(r"of cycles \(unbounded\).* of the true", samples["perf"])
    assert re.search(r"of cycles \(exact\).* of the true", samples["perf-flat"])


@once
def test_default_gives_up_a_precision_that_never_fires(lab):
    machine = Machine(lab, "vm-with-dead-pebs")
    report = machine.profile(lab.cc("split.c"), 0.05)
    assert report.total and [report["events"][0][key] for key in ("name", "precise_ip")] == ["cycles", 0]
    assert machine.doctor("hardware-counters")["ok"]


@once
def test_zero_of_a_working_pmu_is_a_count_with_a_note(lab):
    events, notes = Machine(lab, "skylake", miss_rate=0).stat("-e", "cache-misses", "--", lab.cc("split.c"), 0.05)
    assert events["cache-misses"]["count"] == 0 and "stayed at 0" in notes["silent-event"]


@pytest.mark.parametrize("name", ["skylake", pytest.param("zen", marks=needs_root)])
@one_case_again
def test_precise_sample_never_gets_the_callers_of_later_code(lab, name):
    report = Machine(lab, name).profile(lab.cc("two_ways.c"), 0.4, record=["-g", "-e", "cycles:pp"], rate=["-F", 1000])
    chains = {"left": ["main"], "right": ["main"], "left_leaf": ["main", "left"], "right_leaf": ["main", "right"]}
    with_callers = set()
    for frames, _ in stacks_of(lab):
        callers = [frame for frame in frames[:-1] if frame in chains or frame == "main"]
        if frames[-1] in chains and callers:
            assert callers == chains[frames[-1]] and "_start" in frames
            with_callers.add(frames[-1])
    assert with_callers >= {"left", "right"} and "Leave out the p" in report.diagnostic("broken-stacks")


@once
def test_first_periods_of_new_threads_are_not_counted_as_samples(lab):
    report = Machine(lab, "graviton").profile(lab.cc("crowd.c"), 0, 8, rate=["-F", 250])
    full_period = CYCLES_PER_NANOSECOND * 1e9 / 250
    assert report.total > 8 and report["events"][0]["weight"] / report.total == pytest.approx(full_period, rel=0.02)


def with_file_limit(limit):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < limit:
        pytest.skip(f"needs {limit} open files")
    return ["prlimit", f"--nofile={limit}"]


@pytest.mark.parametrize("name, event, is_walked", [
    ("sapphire-rapids", "cycles", True), ("sapphire-rapids", "cycles:pp", False),
    pytest.param("zen", "cycles:p", False, marks=needs_root)])
@once
def test_look_ahead_never_starts_from_a_precise_sample(lab, name, event, is_walked):
    """With so few descriptors, look-ahead cannot have an event of its own, and is offered the samples."""
    machine = Machine(lab, name, prefix=with_file_limit(80 if name == "sapphire-rapids" else 50))
    report = machine.profile(lab.cc("split.c"), 0.4, record=["-e", event], rate=["-F", 1000])
    assert report.total > 100 and bool(report["look_ahead"] and report["look_ahead"]["walks"]) == is_walked


@pytest.mark.parametrize("options", [["-g"], []], ids=["stacks", "plain"])
@one_case_again
def test_attach_to_many_threads_on_many_cpus_needs_few_descriptors(lab, spawn, options):
    machine = Machine(lab, "256-cpus", prefix=with_file_limit(4096))
    program = spawn(*pinned(*CPUS), lab.cc("late_threads.c"), 100)
    assert program.stdout.readline() == "ready\n"
    hotasm = machine.start("record", "-p", program.pid, *options)
    wait_until(lambda: (lab.folder / "profile.hotasm").exists() or hotasm.poll() is not None)
    program.stdin.write("\n")
    program.stdin.flush()

    def has_all():
        time.sleep(0.3)
        assert hotasm.poll() is None, hotasm.communicate()[1]
        output = lab.start("report", "--format", "json").communicate()[0]
        return output and {"in_old", "in_new", "in_child"} <= {row["name"] for row in json.loads(output)["methods"]}
    wait_until(has_all)
    hotasm.send_signal(signal.SIGINT)
    hotasm.communicate(timeout=120)
    report = machine.report()
    assert machine.figure("descriptors") < 600 and not report["events"][0]["scaled"]
    assert "too many threads" in report.diagnostic("threads-missed")
    assert not options or any(frames[-2:] == ["run_new", "in_new"] for frames, _ in stacks_of(lab))


@once
def test_many_descriptors_are_read_seldom(lab, spawn):
    machine = Machine(lab, "256-cpus", prefix=with_file_limit(16384))
    crowd = spawn(*pinned(*CPUS), lab.cc("crowd.c"), 11, 0)
    assert crowd.stdout.readline() == "ready\n"
    machine.hotasm("record", "-p", crowd.pid, "--duration", "2s")
    assert machine.figure("descriptors") > 3 * 12 * 256 > 2.5 * 12 * 256 > machine.figure("reads")


@once
def test_debians_paranoid_level_is_not_lifted_by_perfmon(lab):
    machine = Machine(lab, "debian-paranoid")
    errors = machine.hotasm("record", "--sampler", "perf", "true", status=125).stderr
    assert "PERFMON" not in errors and "paranoid=2" in errors and ("--cap-add SYS_ADMIN" in errors) == IS_ROOT
    assert "paranoid=2" in machine.doctor("perf-sampler")["fix"]


def findings_of(lab, command, events, name="sapphire-rapids", **settings):
    report = Machine(lab, name, **settings).profile(*command, 0.7, record=["-e", events], rate=["-F", 2000])
    return {finding["kind"]: finding for finding in report["findings"]}


def verdict_of(finding):
    return finding["certainty"], [match[1] for text in finding["evidence"]
                                  if (match := re.match(r"The counters (\w+)", text))]


@once
def test_branch_misses_speak_for_and_against_a_branch(lab):
    program = [lab.cc("misses.c", "-no-pie"), "branch"]
    events, kind = "cycles,branch-misses", "unpredictable-branch"
    branch = findings_of(lab, program, events, miss_rate=0.1)[kind]
    assert verdict_of(branch) == ("shown", ["agree"]) and "in this loop" in branch["evidence"][-1]
    assert verdict_of(findings_of(lab, program, events, miss_rate=0.0015)[kind]) == ("likely", ["disagree"])
    assert kind not in findings_of(lab, program, events, miss_rate=0.0001)

    # Exact samples of time fall after the branch too, and exact misses must be its own.
    events, address = "cycles:pp,branch-misses:pp", int(branch["address"], 16)
    exact = findings_of(lab, program, events, miss_rate=0.1, miss_address=address)[kind]
    assert exact["share"] > branch["share"] / 2 and "at this very place" in exact["evidence"][-1]
    elsewhere = re.search(r"(\w+) t gather", check_call("nm", program[0]))[1]
    assert kind not in findings_of(lab, program, events, miss_rate=0.1, miss_address="0x" + elsewhere)


@once
def test_cache_misses_speak_for_and_against_an_access(lab):
    program, kind = [lab.cc("misses.c", "-no-pie"), "cache"], "scattered-access"
    assert verdict_of(findings_of(lab, program, "cpu-clock,cache-misses", miss_rate=0.1)[kind])[1] == ["agree"]
    assert kind not in findings_of(lab, program, "cycles,L1-dcache-load-misses", miss_rate=0.00002)


@slow
def test_lack_of_misses_that_proves_nothing_leaves_a_finding(lab):
    program = lab.cc("misses.c", "-no-pie")
    never_fired = findings_of(lab, [program, "branch"], "cycles,branch-misses", miss_rate=0)
    assert verdict_of(never_fired["unpredictable-branch"]) == ("shown", [])
    # The data may be slow to reach and yet be in the last cache.
    found = findings_of(lab, [program, "cache"], "cycles,cache-misses", miss_rate=0.00002)
    assert "scattered-access" in found


@needs_root
@once
def test_finding_that_rests_on_ibs_is_only_likely(lab):
    program = lab.cc("misses.c", "-no-pie")
    listing = check_call("objdump", "-d", "--disassemble=gather", program)
    load = re.search(r"^ *(\w+):.*add +\(%r", listing, re.M) or pytest.skip("needs x86-64")
    found = findings_of(lab, [program, "cache"], "cycles:p", name="zen", cycle_address="0x" + load[1])
    finding = found["scattered-access"]
    assert finding["certainty"] == "likely" and "do not tell which instruction" in finding["evidence"][-1]


@once
def test_precise_default_still_names_interpreted_methods(lab, classes):
    report = Machine(lab, "sapphire-rapids").profile("java", "-Xint", "-cp", classes, "Split", 0.3, rate=["-F", 1000])
    assert report["events"][0]["precision"] == "exact" and report["innermost"][0]["name"].startswith("Split::")


class HardwareData(PerfData):
    """Its event is a hardware one, with a level of precise_ip."""

    def __init__(self, level, processor, **options):
        super().__init__(events=["cycles"], **options)
        self.level, self.processor = level, processor

    def attributes(self):
        attributes = bytearray(bytes(4) + super().attributes()[4:])
        low, high = self.level & 1, self.level >> 1
        attributes[41] |= low << 7 if self.order == "<" else high
        attributes[42] |= high if self.order == "<" else low << 7
        return bytes(attributes)

    def features(self):
        return dict(sorted({**super().features(), 8: self.text(self.processor)}.items()))


@once
@pytest.mark.parametrize("level, processor, options, mark, expected", [
    (2, "Intel Xeon", {}, EXACT, ["exact", 2]), (1, "Intel Xeon", {"order": ">"}, 0, ["next-instruction", 1]),
    (2, "AMD EPYC", {}, EXACT, ["dispatch", 2]), (3, "", {"architecture": "aarch64"}, 0, ["unbounded", 0])])
def test_import_keeps_the_precision_that_perf_got(lab, level, processor, options, mark, expected):
    data = HardwareData(level, processor, **options)
    data.sample(1000, 0x1000, mode=USER | mark)
    (lab.folder / "perf.data").write_bytes(data.as_file())
    lab.hotasm("import", "perf.data")
    event, = lab.report()["events"]
    assert [event["precision"], event["precise_ip"]] == expected and event["running"] is None


def test_this_machines_own_pmu(lab):
    checks = json.loads(lab.hotasm("doctor", "--format", "json").stdout)["checks"]
    if not next(check["ok"] for check in checks if check["name"] == "hardware-counters"):
        pytest.skip("this machine has no PMU")
    program = lab.cc("split.c")
    for options in [], ["-g"], ["-e", "cycles,instructions"], ["-e", "{cycles,instructions}"]:
        report = lab.profile(program, 0.5, record=options, default_event=True)
        assert report["events"][0]["name"] == "cycles" and report["methods"][0]["name"] == "large"
        for event in report["events"]:
            assert event["samples"] and event["precision"] and event["running"] and pmus_of(event)
