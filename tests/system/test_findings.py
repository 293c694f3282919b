"""Holds the findings against the corpus. `./dev bench findings` shows that each twin is faster."""
import re

import pytest

from findings_corpus import PROGRAMS
from harness import AS_PLAIN_USER, jdk, once, slow

pytestmark = once


def cases():
    """The first program of each kind and language always runs. All run with --all, and Java's on three JDKs."""
    seen = set()
    for program in PROGRAMS:
        group = program.kind, program.path.suffix.replace("cc", "c")
        is_quick = group not in seen or program.has("always run")
        seen.add(group)
        for version in (17, 8, 25) if program.is_java else (17,):
            name = f"{program.kind}-{program.name}" + (f"-{version}" if program.is_java else "")
            yield pytest.param(program, version, id=name, marks=[] if is_quick and version == 17 else [slow])


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return tmp_path_factory.mktemp("findings")


def findings_of(lab, builds, program, version, variant):
    folder = builds / str(version)
    folder.mkdir(exist_ok=True)
    command = program.build(folder, jdk(version) if program.is_java else None)
    return lab.profile(*command, variant, program.seconds, record=program.words("record"))["findings"]


@pytest.mark.parametrize("program, version", list(cases()))
def test_first_finding_is_the_cause(lab, builds, program, version):
    findings = findings_of(lab, builds, program, version, "slow")
    assert findings, "nothing was found"
    first = findings[0]
    assert first["kind"] == program.kind, findings
    assert (first["file"] or "").endswith(program.name) and first["line"] in program.lines, findings
    assert first["evidence"] and first["advice"]
    for text in program.settings("says"):
        assert text in " ".join([first["summary"], *first["evidence"], first["advice"]]), first
    assert [each["share"] for each in findings] == sorted((each["share"] for each in findings), reverse=True)


def twin_cases():
    """A kind that has a native program leaves its Java twin to --all."""
    native_kinds = {program.kind for program in PROGRAMS if not program.is_java}
    for case in cases():
        program = case.values[0]
        if not program.has("still true"):
            is_second = program.is_java and program.kind in native_kinds
            yield pytest.param(*case.values, id=case.id, marks=[slow] if is_second else case.marks)


@pytest.mark.parametrize("program, version", list(twin_cases()))
def test_twin_does_not_get_that_finding(lab, builds, program, version):
    findings = findings_of(lab, builds, program, version, "mended")
    assert program.kind not in [each["kind"] for each in findings], findings


def near_miss(lab, name):
    report = lab.profile(lab.cc("near_misses.c"), name)
    assert report["look_ahead"]["walks"] and report["findings_limit"] in (None, "few-walks")
    return report["findings"]


def test_recurrence_is_not_told_to_use_vectors(lab):
    assert "not-vectorised" not in [each["kind"] for each in near_miss(lab, "recurrences")]


def test_two_shared_variables_are_two_findings(lab):
    findings = [each for each in near_miss(lab, "counters") if each["kind"] == "true-sharing"]
    assert sorted(each["evidence"][0].split("the variable ")[1].split(",")[0] for each in findings) == [
        "errors", "requests"]


def test_threads_that_work_in_turn_share_nothing(lab):
    assert "true-sharing" not in [each["kind"] for each in near_miss(lab, "relay")]


def test_threads_that_sleep_are_not_said_to_wait_for_their_lock(lab):
    assert "lock-contention" not in [each["kind"] for each in lab.profile(lab.cc("near_misses.c"), "naps")["findings"]]


def test_spinning_for_a_lock_is_contention(lab):
    assert near_miss(lab, "spins")[0]["kind"] == "lock-contention"


@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["as_is", "plain_user"])
def test_large_reads_are_neither_told_to_buffer_nor_called_fine(lab, prefix):
    (lab.folder / "data").write_bytes(b"x" * (1 << 20))
    report = lab.profile(lab.cc("near_misses.c"), "reads", "data", prefix=prefix)
    assert report["findings"] or report["findings_limit"]
    assert sum(each["share"] for each in report["findings"] if each["kind"] != "system-calls") < 0.5
    if report["unsampled_kernel_share"] is None:
        assert not [each for each in report["findings"] if "in a buffer" in each["advice"]]


def test_thread_with_a_thousandth_of_a_long_run_keeps_its_finding_and_its_blame(lab, builds):
    [program] = [each for each in PROGRAMS if each.name == "remainders.c"]
    lab.hotasm("record", "-e", "cpu-clock", "-o", "brief", "--", *program.build(builds, None), "slow", 0.3)
    lab.hotasm("record", "-e", "cpu-clock", "--no-look-ahead", "-o", "long", "--", lab.cc("split.c"), 0.5)
    alone, among = (lab.report("--thread", "remainders", "brief", *["long"] * copies) for copies in (0, 1000))
    assert among["findings"] == alone["findings"] != [] and among["lines"] == alone["lines"]


@slow
def test_lambdas_are_named_by_their_bodies(lab, builds):
    [program] = [each for each in PROGRAMS if each.name == "Steps.java"]
    assert "Steps::lambda$static$" in findings_of(lab, builds, program, 25, "slow")[0]["evidence"][0]
    twice = lab.report("profile.hotasm", "profile.hotasm")["findings"][0]["evidence"][0]
    named = re.findall(r"lambda\$static\$\d", twice)
    assert named and len(set(named)) == len(named), twice


@slow
def test_finding_without_walks_holds_for_several_runs(lab, builds):
    [program] = [each for each in PROGRAMS if each.name == "Registry.java"]
    for name in "ab":
        lab.hotasm("record", "--no-look-ahead", "-o", name, "--", *program.build(builds, jdk(17)), "slow", 3)
    assert [lab.report(*names)["findings"][0]["kind"] for names in ("a", "ab")] == ["scattered-access"] * 2
