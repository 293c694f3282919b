"""The findings of the runtime and the kernel, under conditions that the corpus of test_findings.py does not vary."""
import shutil

import pytest

from findings_corpus import PROGRAMS
from harness import AS_PLAIN_USER, FAST_RATE, check_call, jdk, line_of, needs_root, once, slow, source

pytestmark = once

KINDS = {"allocation", "gc", "exceptions", "page-faults", "system-calls", "lock-contention", "waiting"}


def in_matrix(*values):
    return pytest.param(*values, marks=slow)


def first_finding(lab, name, seconds=0.5, record=FAST_RATE, **options):
    [program] = [each for each in PROGRAMS if each.name == name]
    command = program.build(lab.folder, jdk(17) if program.is_java else None)
    findings = lab.profile(*command, "slow", seconds, record=record, **options)["findings"]
    assert findings and findings[0]["kind"] == program.kind, findings
    return findings[0], program


@pytest.mark.parametrize("way, record", [
    ("start", []), ("pool", ["-g"]), *(in_matrix(way, record) for way in ("join", "timer", "queue", "barrier")
                                       for record in ([], ["-g"])), in_matrix("start", ["-g"]), in_matrix("pool", [])])
def test_threads_that_block_while_others_work_get_no_finding(lab, classes, way, record):
    report = lab.profile(jdk(17) / "bin/java", "-cp", classes, "Healthy", way, record=record)
    assert not KINDS & {finding["kind"] for finding in report["findings"]}, report["findings"]


@needs_root
@pytest.mark.parametrize("name", ["byte_reads.c", "fresh_blocks.c", in_matrix("given_back.c")])
def test_plain_user_gets_the_kernels_cause_as_likely(lab, name):
    finding, program = first_finding(lab, name, prefix=AS_PLAIN_USER)
    assert finding["certainty"] == "likely" and finding["line"] in program.lines
    assert "cannot be sampled" in finding["evidence"][0]


@slow
@pytest.mark.parametrize("name", ["byte_reads.c", "fresh_blocks.c"])
def test_timer_sampler_shows_the_kernels_cause(lab, name):
    first_finding(lab, name, seconds=2, record=["--sampler", "timer"])


@slow
@pytest.mark.parametrize("name", ["SharedTable.java", "Turnstile.java"])
def test_contended_lock_is_found_without_stacks(lab, name):
    finding, program = first_finding(lab, name, seconds=3)
    assert finding["line"] in program.lines and any("inferred" in text for text in finding["evidence"])


@slow
def test_wait_for_a_thread_that_sleeps_is_found_at_the_sleep(lab, classes):
    findings = lab.profile(jdk(17) / "bin/java", "-cp", classes, "Healthy", "sleeper", record=["-g"])["findings"]
    assert (findings[0]["kind"], findings[0]["line"]) == ("waiting", line_of("Healthy.java", "the sleep of a task"))


def test_wait_without_stacks_is_likely_and_advises_them(lab):
    finding, _ = first_finding(lab, "quiet_pipe.c", seconds=0.8)
    assert (finding["certainty"], finding["line"]) == ("likely", None) and "-g" in finding["evidence"][-1]


def test_report_of_waits_has_the_same_finding(lab):
    finding, program = first_finding(lab, "quiet_pipe.c", seconds=0.8, record=["-g"])
    [of_waits] = lab.report("--waits")["findings"]
    assert of_waits["line"] == finding["line"] == program.lines[0] and of_waits["certainty"] == "shown"


@slow
@pytest.mark.parametrize("script, arguments, kind, text", [("throws.js", [], "exceptions", "throw new"),
                                                           ("shapes.js", ["collect"], "gc", "const grow")])
def test_node_gets_its_cause_at_its_line(lab, script, arguments, kind, text):
    node = shutil.which("node") or pytest.skip("node is not installed")
    findings = lab.profile(node, source(script), *arguments, record=["-g"])["findings"]
    assert (findings[0]["kind"], findings[0]["line"]) == (kind, line_of(script, text))
    assert "lock-contention" not in [each["kind"] for each in findings]


@slow
def test_go_gets_its_allocation_at_its_line(lab):
    go = shutil.which("go") or pytest.skip("go is not installed")
    check_call(go, "build", "-o", "bounds", source("bounds.go"), cwd=lab.folder)
    finding = lab.profile("./bounds", "collect", record=["-g"])["findings"][0]
    assert finding["kind"] in ("allocation", "gc") and finding["line"] == line_of("bounds.go", "&node{")


@slow
@pytest.mark.parametrize("goroutines", [1, 3])
def test_goroutines_that_move_between_threads_share_nothing(lab, goroutines):
    go = shutil.which("go") or pytest.skip("go is not installed")
    check_call(go, "build", "-o", "own_buffers", source("own_buffers.go"), cwd=lab.folder)
    report = lab.profile("./own_buffers", goroutines)
    assert report["look_ahead"]["walks"]
    assert not [each for each in report["findings"] if each["kind"].endswith("-sharing")]
