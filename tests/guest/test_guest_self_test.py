"""hotasm doctor --self-test on AArch64. Unlike the other tests, it also makes its reports in the guest."""
import json
from pathlib import Path

from guest_machine import JAVA


def test_self_test_passes_with_each_sampler_and_with_java(guest):
    run = guest.hotasm("doctor", "--self-test", "--format", "json", env={"JAVA_HOME": Path(JAVA).parents[1]})
    checks = json.loads(run.stdout)["checks"]
    # This is Arm's Neoverse N1.
    assert json.loads(run.stdout)["processor"].startswith("0x41-0xd0c")
    print(*(" ".join(check.values()) for check in checks), sep="\n")
    assert {check["subject"] for check in checks if check["result"] != "passed"} == {"dtrace"}
    assert {check["subject"] for check in checks} == {"perf", "perf-flat", "timer", "dtrace", "java"}
