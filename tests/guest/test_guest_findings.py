"""The branch and dispatch programs of tests/findings, with look-ahead on AArch64's registers and instructions."""
import time

import pytest

from findings_corpus import FOLDER, Program
from guest_fixtures import booted
from guest_machine import JAVA, PATIENCE, shell_line
from harness import check_call, wait_until

NAMES = ["partition.c", "handlers.c", "Filter.java", "Shapes.java"]
FEWEST_SAMPLES = 5000


@pytest.fixture(scope="module")
def machine(host_folder):
    """Findings need the cost of a cause to show. With the host's clocks, a branch that the host misses takes time."""
    with booted(host_folder, clock=[]) as running:
        yield running


def has_seen_enough(report):
    in_program = sum(row["samples"][0] for row in report["sources"] if row["name"] in ("c2", "partition", "handlers"))
    return in_program >= max(FEWEST_SAMPLES, report.total / 2) and report["findings_limit"] is None


def report_of(guest, program, variant):
    if program.is_java:
        check_call("javac", "-g", "--release", "17", "-d", guest.folder, program.path, FOLDER / "Trial.java")
        command = [JAVA, *program.words("flags"), program.path.stem]
    else:
        command = [guest.cc(program.path, *program.words("flags"))]
    # Look-ahead gets a share of the time, in which it does far less here than on a real processor. So the program runs
    # until hotasm says that it has seen enough, whatever it has found.
    recorder = shell_line("hotasm", "record", *program.words("record"), "--", *command, variant, PATIENCE)
    guest.shell(f"{recorder} >said 2>&1 & echo $! >pid; until [ -s profile.hotasm ]; do kill -0 $!; sleep 1; done")
    try:
        wait_until(lambda: time.sleep(5) or has_seen_enough(guest.report()), PATIENCE)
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
    assert report["look_ahead"]["walks"]
    assert program.kind not in [each["kind"] for each in report["findings"]]
