"""Jitdumps and perf maps from any runtime, found without being told."""
import os
import platform
from pathlib import Path

import pytest

from harness import AS_PLAIN_USER, FAST_RATE, needs_root, once

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the test programs generate x86-64 code")

EVERY_REGION = ["--threshold", "0"]


def multipliers(report, method):
    """Each test function multiplies by its own number, so that shows whose code is listed."""
    listed = [bytes.fromhex(each["bytes"]) for each in report.instructions(method) if each["text"].startswith("imul")]
    return {int.from_bytes(instruction[2:], "little") for instruction in listed}


def assert_shows_own_code(report):
    for name in report.truth():
        assert multipliers(report, name) == {int(name.split("_")[1])}, name


@pytest.fixture
def describe(lab):
    """Profiles describer.c in a mode, and checks that the file, which is the program's own, is still there."""
    program = lab.cc("describer.c")

    def profile(mode, keeps_file=True):
        report = lab.profile(program, mode, record=FAST_RATE, report=EVERY_REGION)
        if keeps_file:
            os.unlink(lab.folder / Path(report.output.split()[-1]))
        return report

    return profile


@once
@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["own user", "plain user"])
def test_functions_that_take_turns_at_one_address_keep_their_shares_and_code(lab, prefix):
    program = lab.cc("minijit.c")
    report = lab.profile(program, 10, 150, record=FAST_RATE, prefix=prefix, report=EVERY_REGION)
    report.assert_matches_truth()
    assert_shows_own_code(report)
    assert report.share("sources", name="jit") > 80
    assert not report.diagnostic("unknown-code") and not report.diagnostic("ambiguous-code")
    assert (lab.folder / f"jit-{report.regions('jitted_1')[0]['pid']}.dump").exists()


def test_functions_shorter_than_a_drain_show_their_own_code(lab):
    report = lab.profile(lab.cc("minijit.c"), 60, 10, report=EVERY_REGION)
    sampled = [name for name in report.truth() if report.regions(name)]
    assert len(sampled) > 30
    assert all(multipliers(report, name) == {int(name.split("_")[1])} for name in sampled)


@pytest.mark.parametrize("mode", ["dump-buffered", "dump-moved", "dump-forked", "dump-deleted", "map"])
def test_code_is_named_and_listed(describe, mode):
    report = describe(mode, keeps_file=mode != "dump-deleted")
    report.assert_matches_truth()
    assert_shows_own_code(report)
    assert not report.diagnostic("unknown-code") and not report.diagnostic("ambiguous-code")


@once
def test_a_jitdump_in_tmp_is_found_by_its_name_where_it_cannot_be_mapped(describe):
    assert_shows_own_code(describe("dump-unmapped"))


def test_a_jitdump_on_another_clock_is_used_and_said_to_be(describe):
    report = describe("dump-realtime")
    report.assert_matches_truth()
    assert_shows_own_code(report)
    assert "CLOCK_MONOTONIC" in report.diagnostic("clock-mismatch")


def test_a_corrupt_jitdump_gives_what_is_intact_and_a_diagnostic(describe):
    report = describe("dump-corrupt")
    assert_shows_own_code(report)
    assert "at byte 188" in report.diagnostic("damaged") and "the 2 pieces of code" in report.diagnostic("damaged")


def test_a_torn_jitdump_gives_what_came_before_and_a_diagnostic(describe):
    report = describe("dump-torn")
    assert multipliers(report, "code_1") == {1} and multipliers(report, "code_2") == {2}
    assert "at byte 188" in report.diagnostic("truncated") and "the 2 pieces of code" in report.diagnostic("truncated")
    assert report.share(name="[unknown]") > 10


def test_overlaps_in_a_perf_map_are_ambiguous(describe):
    report = describe("map-reused")
    assert all(report.share(name=name) > 10 for name in report.truth())
    assert report.diagnostic("ambiguous-code")


@once
def test_a_perf_map_written_at_exit_names_the_earlier_samples(describe):
    report = describe("map-buffered")
    report.assert_matches_truth()
    assert multipliers(report, "code_1") == {1} or "jitdump" in report.diagnostic("no-code-bytes")


def test_a_bad_line_in_a_perf_map_is_skipped_and_named(describe):
    report = describe("map-bad-line")
    report.assert_matches_truth()
    assert "1 line of /tmp/perf-" in report.diagnostic("damaged") and "line 2" in report.diagnostic("damaged")


@pytest.mark.parametrize("mode", ["map-link", pytest.param("map-of-another-user", marks=needs_root)])
def test_a_perf_map_that_is_not_the_programs_own_file_is_refused(describe, mode):
    report = describe(mode)
    assert not report.weight(name="code_1")
    assert "not a link" in report.diagnostic("unknown-code")


@once
@needs_root
@pytest.mark.parametrize("mode", ["map", "dump"])
def test_files_are_found_in_other_namespaces_and_of_other_users(lab, mode):
    # The program is reached by descriptor, since a new /tmp hides its folder.
    script = f'exec 3<"$0"; mount -t tmpfs none /tmp; cd /tmp; exec {" ".join(AS_PLAIN_USER)} /proc/self/fd/3 {mode}'
    command = ["unshare", "--pid", "--fork", "--mount-proc", "sh", "-ec", script, lab.cc("describer.c")]
    report = lab.profile(*command, record=FAST_RATE, report=EVERY_REGION)
    report.assert_matches_truth()
    assert "-1." in report.output.split()[-1]
    assert_shows_own_code(report)
