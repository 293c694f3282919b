"""hotasm doctor --self-test passes where hotasm is right, and fails where it is not."""
import json
import os
import shutil
import signal

import pytest

from dtrace_stand_in import stand_in
from harness import AS_PLAIN_USER, JDK_VERSIONS, ROOT, check_call, install, jdk, once, slow, source, wait_until

pytestmark = once
NATIVE = {"samples", "names", "shares", "assembly", "notes", "stacks", "look-ahead"}
JAVA = NATIVE - {"look-ahead"} | {"tiers"}
# A busy machine may leave too little to judge these by.
MAY_BE_SKIPPED = {"shares", "look-ahead"}
WITHOUT_JAVA = {"PATH": "/none", "JAVA_HOME": "/none"}


def self_test(lab, status=0, **options):
    """Returns each subject's checks by name."""
    result = json.loads(lab.hotasm("doctor", "--self-test", "--format", "json", status=status, **options).stdout)
    assert result["ok"] == (status == 0) and lab.leftovers() == []
    subjects = {}
    for check in result["checks"]:
        subjects.setdefault(check["subject"], {})[check["name"]] = check
    return subjects


def assert_passed(checks, names):
    assert checks.keys() == names
    assert all(check["result"] == "passed" for name, check in checks.items() if name not in MAY_BE_SKIPPED), checks


def failures(checks):
    return {name for name, check in checks.items() if check["result"] == "failed"}


def only_java(folder, version, *options):
    """The environment of a machine that has java, and no javac."""
    (folder / "jre").mkdir()
    (folder / "jre/java").write_text(f'#!/bin/sh\nexec {jdk(version)}/bin/java {" ".join(options)} "$@"\n')
    (folder / "jre/java").chmod(0o755)
    return {"PATH": str(folder / "jre")}


def test_plain_user_with_a_moved_hotasm_and_no_javac_passes(lab):
    lab.binary = install(lab.folder / "moved here") / "bin/hotasm"
    check_call("strip", lab.folder / "moved here/lib/hotasm/self-test-workload")
    env = {**only_java(lab.folder, 17), "JAVA_TOOL_OPTIONS": "-Xint", "HOME": str(lab.folder)}
    prefix = [shutil.which(word) or word for word in AS_PLAIN_USER]
    subjects = self_test(lab, prefix=prefix, env=env)
    assert_passed(subjects["perf"], NATIVE)
    assert_passed(subjects["timer"], NATIVE)
    assert_passed(subjects["java"], JAVA)


def test_refused_sampler_is_skipped_and_a_wrong_truth_fails_each_check(lab):
    """The program lies about its shares, divides elsewhere, has another caller, and takes its branch half the time."""
    text = (ROOT / "agents/self_test/workload.c").read_text()
    for true, false in [("times[0], times[1], times[2])", "times[2], times[1], times[0])"),
                        ("^ x >> 7", "+ x / (x >> 40 | 1)"), ("{self_test_first,", "{self_test_hot,"), ("62", "63")]:
        text = text.replace(true, false)
    (lab.folder / "liar.c").write_text(text)
    lab.binary = install(lab.folder / "liar") / "bin/hotasm"
    check_call("gcc", "-O1", lab.folder / "liar.c", "-o", lab.folder / "liar/lib/hotasm/self-test-workload")
    lines = lab.hotasm("doctor", "--self-test", status=1, prefix=lab.refusing_perf(), env=WITHOUT_JAVA).stdout
    verdicts = {" ".join(words[1:3]): words[0] for words in map(str.split, lines.splitlines()) if words}
    assert [verdicts[f"timer {name}"] for name in ("samples", "names", "shares", "notes", "stacks")] == [
        "ok", "ok", "FAILED", "FAILED", "FAILED"], lines
    assert verdicts["timer look-ahead"] != "ok" and verdicts["perf start"] == verdicts["java start"] == "skipped"
    assert lines.startswith("hotasm ") and "bug report" in lines


def test_missing_sampler_and_missing_workload_fail(lab):
    lab.binary = install(lab.folder / "broken") / "bin/hotasm"
    (lab.folder / "broken/lib/hotasm/libhotasm-timer.so").unlink()
    (lab.folder / "broken/lib/hotasm/self-test-workload").unlink()
    subjects = self_test(lab, status=1, env=WITHOUT_JAVA)
    assert failures(subjects["timer"]) == {"start"} and "self-test-workload" in subjects["perf"]["run"]["detail"]


def test_jvm_without_its_tables_fails_and_says_why(lab):
    include = jdk(17) / "include"
    check_call("gcc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", source("future_jvm.c"), "-o",
               lab.folder / "future.so")
    env = only_java(lab.folder, 17, f"-agentpath:{lab.folder}/future.so=no-tables")
    checks = self_test(lab, status=1, prefix=lab.refusing_perf(), env=env)["java"]
    assert {"tiers", "notes"} <= failures(checks) and "tables" in checks["tiers"]["detail"]


def test_ctrl_c_ends_it_and_leaves_nothing(lab):
    process = lab.start("doctor", "--self-test", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: list(lab.temporary.glob("*/output")))
    process.send_signal(signal.SIGINT)
    assert process.communicate()[0] == "" and process.returncode == -signal.SIGINT
    assert not list(lab.temporary.glob("*/output"))


@slow
def test_dtrace_is_tested_too(lab, shared_folder):
    assert_passed(self_test(lab, env=stand_in(shared_folder, lab))["dtrace"], NATIVE)


@slow
@pytest.mark.parametrize("version", JDK_VERSIONS)
def test_every_jdk_passes(lab, version):
    assert_passed(self_test(lab, env={"PATH": f"{jdk(version)}/bin:{os.environ['PATH']}"})["java"], JAVA)


@slow
def test_runtime_without_a_cpu_clock_has_only_its_shares_skipped(lab):
    checks = self_test(lab, env=only_java(lab.folder, 17, "--limit-modules=java.base"))["java"]
    assert_passed(checks, JAVA)
    assert checks["shares"]["result"] == "skipped"


@slow
def test_method_that_stays_interpreted_is_noticed(lab):
    env = only_java(lab.folder, 17, "-XX:CompileCommand=exclude,SelfTest::cool")
    assert "notes" in failures(self_test(lab, status=1, prefix=lab.refusing_perf(), env=env)["java"])
