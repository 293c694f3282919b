"""The sampler thread of macOS, built on Linux over a stand-in for Mach's thread calls."""
import platform
import shutil
from collections import Counter

import pytest

from call_stacks import assert_paths_are_right, folded, share_with
from harness import ROOT, STEADY_BUSY, check_call, install, jdk, once, slow, wait_until
from macos_programs import as_on_macos, macho_paths

pytestmark = [once, pytest.mark.skipif(platform.machine() != "x86_64", reason="the stand-in is for x86")]
TIMER = ["--sampler", "timer"]


def with_macos_agent(folder, architecture):
    sources = ["timer/watcher_macos.c", "timer/thread_state_macos.c",
               "timer/ring.c", "timer/ring_file_macos.c", "timer/mappings.c",
               "timer/mappings_linux.c", "timer/private_files_linux.c", "common/table.c", "common/platform_linux.c",
               "../tests/programs/fake_mach/mach.c"]
    check_call("gcc", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread", "-D_GNU_SOURCE",
               "-DHOTASM_CLOCK=CLOCK_MONOTONIC", f'-DHOTASM_ARCHITECTURE="{architecture}"', "-I.", "-I../src",
               "-I../tests/programs/fake_mach", *sources, "-o", install(folder) / "lib/hotasm/libhotasm-timer.so",
               cwd=ROOT / "agents")
    return folder


@pytest.fixture(scope="module")
def installation(shared_folder):
    yield with_macos_agent(shared_folder / "macos", "x86_64")
    shutil.rmtree(shared_folder / "macos")


def test_shares_and_total_are_the_true_cpu_time(lab):
    report = lab.profile(lab.cc("split.c"), 2, record=TIMER)
    report.assert_matches_truth()
    assert "imul" in report.mnemonics("large")
    assert report["events"][0]["weight"] == pytest.approx(sum(report.truth().values()), rel=0.1)


def test_sleep_gets_no_samples_and_our_thread_keeps_no_program_alive(lab):
    assert lab.profile(lab.cc("dozer.c"), record=TIMER, timeout=60).share(name="work") > 60


def test_jvm_can_be_attached_to_twice(lab, classes, spawn):
    java = spawn(jdk(17) / "bin/java", *STEADY_BUSY, "-cp", classes, "Busy", "alpha")
    wait_until(lambda: java.stdout.readline() == "ready\n")
    for _ in range(2):
        lab.hotasm("record", *TIMER, "-p", java.pid, "--duration", "500ms")
        assert lab.report().share("innermost", name="Busy::alpha") > 50
    assert java.communicate("")[0] == "done\n"


def test_program_for_another_processor_is_left_alone_and_named(lab):
    lab.binary = with_macos_agent(lab.folder / "other", "aarch64") / "bin/hotasm"
    assert "truth" in lab.hotasm("record", *TIMER, "--", lab.cc("split.c"), 0.2).stdout
    assert "Rosetta" in lab.report(status=1).diagnostic("timer-sampler")


def test_look_ahead_starts_from_the_state_of_a_thread(lab):
    report = lab.profile(lab.cc("known.c"), "dispatch", 1, record=TIMER, report=["--method", "dispatch"])
    [call] = [each["observed"] for each in report.instructions("dispatch") if (each["observed"] or {}).get("targets")]
    assert (call["targets"][0]["name"], call["targets"][0]["share"]) == ("half", pytest.approx(0.5, abs=0.03))


@pytest.mark.parametrize("mode, depth, start", [
    ("thread", 20, r"\w*clone3?;"), ("large", 10, "_start;.*;main;(large_frame;){40}")])
def test_stacks_are_whole_and_right_from_the_copy_alone(lab, mode, depth, start):
    program = lab.cc("paths/paths.c", "-DLARGE_FRAMES=40")
    report = lab.profile(program, depth, 6000, mode, record=[*TIMER, "-g"], prefix=as_on_macos(lab))
    # On a busy machine, the ring of copies may be lapped before hotasm reads it. Such a sample has no callers.
    lapped = report["stacks"]["causes"]["unreadable"]
    assert_paths_are_right(Counter({frames: count for frames, count in folded(lab).items() if len(frames) > 2}), depth,
                           start)
    assert report["stacks"]["whole"] > 0.97 * (report.total - lapped)


def test_stacks_lead_through_macho_code(lab):
    lab.profile(*macho_paths(lab, 30), record=[*TIMER, "-g"], prefix=as_on_macos(lab))
    assert_paths_are_right(folded(lab), 30, "_start;.*;main;run_rounds;")


@pytest.mark.parametrize("version", [17, pytest.param(25, marks=slow)])
def test_stacks_lead_through_a_jvm_whose_memory_cannot_be_read(lab, classes, version):
    lab.profile(jdk(version) / "bin/java", "-Xbatch", "-cp", classes, "Split", 0.4, record=[*TIMER, "-g"],
                prefix=as_on_macos(lab))
    stacks = folded(lab)
    in_large = share_with(stacks, "Split::large")
    assert share_with(stacks, r"JavaMain;.*;(\[interpreted\]|Split::main);.*Split::large") > 0.9 * in_large > 0.05


@slow
def test_self_test_passes_under_the_conditions_of_a_mac(lab):
    prefix = [*lab.refusing_perf(), *as_on_macos(lab)]
    lines = lab.hotasm("doctor", "--self-test", prefix=prefix).stdout.splitlines()
    verdicts = {" ".join(words[1:3]): words[0] for words in map(str.split, lines) if words}
    assert [verdicts[name] for name in ("timer stacks", "timer look-ahead", "java notes", "java stacks")] == [
        "ok", "skipped", "ok", "ok"]
