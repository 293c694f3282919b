"""Call stacks by DTrace, from its stand-in."""
import platform

import pytest

from call_stacks import assert_paths_are_right, folded, share_with, whole_share
from dtrace_stand_in import DTRACE, stand_in
from harness import jdk, needs_root, once
from macos_programs import as_on_macos, macho_paths

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the stand-in's registers are x86's")


@pytest.fixture
def profile(lab, shared_folder):
    return lambda *command, fault="", **options: lab.profile(*command, record=[*DTRACE, "-g"],
                                                             env=stand_in(shared_folder, lab, fault), **options)


def test_stacks_without_frame_pointers_are_right_from_the_copy_alone(lab, profile):
    report = profile(lab.cc("paths/paths.c", "-fomit-frame-pointer"), 12, 6000, prefix=as_on_macos(lab))
    assert_paths_are_right(folded(lab), 12, "_start;")
    assert whole_share(report) > 0.95
    assert "probes failed" not in report.diagnostic("samples-lost") and not report.diagnostic("damaged")


@once
def test_frame_pointers_lead_on_beyond_the_copy_also_in_macho_code(lab, profile):
    profile(*macho_paths(lab, 50), prefix=as_on_macos(lab))
    assert_paths_are_right(folded(lab), 50, "(.*;)?main;run_rounds;")


@once
def test_stack_that_is_beyond_both_is_counted_as_unreadable(lab, profile):
    report = profile(lab.cc("paths/paths.c", "-fomit-frame-pointer"), 10, 2000, "large", prefix=as_on_macos(lab))
    assert report["stacks"]["causes"]["unreadable"] > 0.8 * report.total
    assert "deeper than the part of the stack" in report.diagnostic("broken-stacks")


@once
def test_stacks_lead_through_a_jvm(lab, profile, classes):
    profile(jdk(17) / "bin/java", "-Xbatch", "-cp", classes, "Split", 0.4)
    stacks = folded(lab)
    in_large = share_with(stacks, "Split::large")
    assert share_with(stacks, r"JavaMain;.*;(Split::main|\[interpreted\]);.*Split::large") > 0.95 * in_large > 0.1


@once
def test_waits_are_said_to_need_another_sampler(lab, profile):
    profile(lab.cc("split.c"), 0.05)
    assert "not by DTrace" in lab.hotasm("report", "--waits", status=1).stdout


@once
@needs_root
def test_kernel_samples_have_the_callers_that_entered_the_kernel(lab, profile):
    report = profile(lab.cc("syscalls.c"), 0.2)
    assert report.share("sources", name="kernel") > 50 and share_with(folded(lab), "^_start;.*;main;.*;") > 0.8


@once
@pytest.mark.parametrize("fault, words", [("sip", "System Integrity Protection forbids"),
                                          ("other-registers", "Use another sampler")])
def test_samples_are_kept_where_dtrace_gives_no_stacks(lab, profile, fault, words):
    report = profile(lab.cc("split.c"), 0.2, fault=fault, prefix=as_on_macos(lab))
    assert words in report.diagnostic("broken-stacks") and report.share(name="large") > 30
    assert share_with(folded(lab), "main;large") == 0
