"""The branch and dispatch programs of tests/findings, with look-ahead on AArch64's registers and instructions."""
import json
import time

import pytest

from findings_corpus import FOLDER, Program
from guest_fixtures import booted
from guest_machine import JAVA, PATIENCE, shell_line
from harness import ROOT, check_call, wait_until

NAMES = ["partition.c", "handlers.c", "Filter.java", "Shapes.java"]
PROGRAMS_SOURCES = "c2", "stub", "partition", "handlers"
# An emulated interrupt is slow, so a higher rate would leave the program little time on a busy host.
RATE = 250
FEWEST_SAMPLES = 2000
FEWEST_WALKED = 40000
MOST_UNWALKED = 0.1


@pytest.fixture(scope="module")
def machine(host_folder):
    """Findings need the cost of a cause to show. With the host's clocks, a branch that the host misses takes time."""
    with booted(host_folder, clock=[]) as running:
        # QEMU can then use its translations of hotasm and the JVM again.
        running.run("sysctl kernel.randomize_va_space=0", running.folder)
        yield running


def has_seen_enough(guest):
    """Reads the recording while it is being written."""
    time.sleep(5)
    report = json.loads(guest.start("report", "--format", "json").communicate()[0] or "null")
    if not report:
        return False
    regions = [region for region in report["regions"] if region["source"] in PROGRAMS_SOURCES]
    samples = sum(region["samples"][0] for region in regions)
    walked = sum(each["observed"]["executions"] for region in regions for each in region["instructions"]
                 if each["observed"])
    # The walks may all be of an earlier compilation than the one that runs now.
    unwalked = sum(region["samples"][0] for region in regions
                   if not any(each["observed"] for each in region["instructions"]))
    return (samples >= max(FEWEST_SAMPLES, report["events"][0]["samples"] / 2) and walked >= FEWEST_WALKED and
            unwalked <= MOST_UNWALKED * samples)


def report_of(guest, program, variant):
    if program.is_java:
        check_call("javac", "-g", "--release", "17", "-d", guest.folder, program.path, ROOT / "tests/guest/Trial.java")
        command = [JAVA, *program.words("flags"), program.path.stem]
    else:
        command = [guest.cc(program.path, *program.words("flags"))]
    # Look-ahead gets a share of the time, in which it does far less here than on a real processor. So the program runs
    # until enough of it has been walked, whatever has been found.
    recorder = shell_line("hotasm", "record", "-F", RATE, "--", *command, variant, 2 * PATIENCE)
    guest.shell(f"{recorder} >said 2>&1 & echo $! >pid")
    try:
        wait_until(lambda: has_seen_enough(guest), PATIENCE)
    finally:
        guest.shell("kill $(cat pid); while kill -0 $(cat pid); do sleep 1; done")
    report = guest.report()
    print(report["look_ahead"], *report["findings"], sep="\n")
    assert report["events"][0]["name"] == "cycles"
    return report


@pytest.mark.parametrize("name", NAMES)
def test_first_finding_is_the_cause(guest, name):
    program = Program(FOLDER / name)
    first, *_ = report_of(guest, program, "slow")["findings"] or pytest.fail("nothing was found")
    assert first["kind"] == program.kind and first["file"].endswith(name) and first["line"] in program.lines
    assert all(text in " ".join([first["summary"], *first["evidence"]]) for text in program.settings("says"))


@pytest.mark.parametrize("name", NAMES)
def test_twin_is_judged_and_does_not_get_that_finding(guest, name):
    program = Program(FOLDER / name)
    report = report_of(guest, program, "mended")
    assert report["findings_limit"] is None
    assert program.kind not in [each["kind"] for each in report["findings"]]
