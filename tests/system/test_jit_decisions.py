"""What HotSpot's compilers decided, as hotasm infers it and as the JVM's log has it."""
import base64
import glob
import gzip
import json
import os
import re
import signal
import zipfile
from pathlib import Path

import pytest

from harness import (AS_PLAIN_USER, JDK_VERSIONS, ROOT, SANITIZED, check_call, jdk, line_of, needs_root, once, slow,
                     wait_until)

FLAGS = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Decisions::forbidden"]
FLAGS += [f"-XX:CompileCommand=dontinline,Decisions.{name}" for name in ("turns", "retargeted", "overridden", "calls")]
RETARGETS = 6


def java(classes, *flags, version=17):
    return [jdk(version) / "bin/java", *FLAGS, *flags, "-cp", classes, "Decisions"]


def rows_of(report, method):
    return [row for row in report["deoptimisations"] if row["method"] == f"Decisions::{method}"]


def reasons_of(report):
    """Gives the reason for each call that Decisions.calls keeps, by the call's target."""
    notes = [{note["kind"]: note["text"] for note in each["notes"]} for region in report.regions("Decisions::calls")
             if region["source"] == "c2" for each in region["instructions"]]
    return {each.get("call"): each["not-inlined"] for each in notes if "not-inlined" in each}


def thread_logs(pid):
    return glob.glob(f"/tmp/hs_c*_pid{pid}.log")


def cases():
    for version in JDK_VERSIONS:
        for is_logged in (False, True):
            is_usual = (version, is_logged) in ([(17, True)] if SANITIZED else [(8, True), (17, False), (25, True)])
            yield pytest.param(version, is_logged, marks=[] if is_usual else [slow])


@pytest.mark.parametrize("version, is_logged", list(cases()))
def test_each_decision_has_its_reason(lab, classes, version, is_logged):
    report = lab.profile(*java(classes, version=version), record=["--jit-log"] * is_logged,
                         report=["--method", "Decisions::calls"])
    assert not report.diagnostic("jit-log") and not report.errors.count("Picked up") and not lab.leftovers()
    assert report.output == f"[{', '.join(FLAGS)}]\n"
    assert {row["logged"] for row in rows_of(report, "turns") + rows_of(report, "retargeted")} == {is_logged}

    trap, = [row for row in rows_of(report, "turns") if row["reason"] == "unstable_if"]
    assert (trap["cause"], trap["discards"], trap["site"]["method"]) == ("trap", 1, "Decisions::turns")
    assert trap["site"]["line"] == (line_of("Decisions.java", "the branch") if is_logged or version > 8 else None)
    changes, = [row for row in rows_of(report, "retargeted") if row["cause"] == "call-site"]
    assert (changes["discards"], changes["traps"]) == (RETARGETS, 0)
    expected = ("class-loaded", "Decisions$Late") if is_logged else ("unknown", None)
    assert [(row["cause"], row["reason"]) for row in rows_of(report, "overridden")] == [expected]

    reasons = reasons_of(report)
    assert re.search(r"403 bytes of bytecode, over FreqInlineSize \(325\)", reasons["Decisions::big"])
    assert ('"hot method too big"' in reasons["Decisions::big"]) == is_logged
    assert ("disallowed by Compile" if is_logged else "CompileCommand forbids") in reasons["Decisions::forbidden"]
    assert [reason for reason in reasons.values() if "virtual call" in reason]

    inside = lab.report("--window", "turning")
    assert rows_of(inside, "turns") and not rows_of(inside, "retargeted") and not rows_of(inside, "overridden")
    text = lab.hotasm("report").stdout
    assert re.search(rf" {RETARGETS} +Decisions::retargeted +a call site's target changed\n", text)
    page = lab.hotasm("report", "--format", "html").stdout
    data = json.loads(gzip.decompress(base64.b64decode(re.search(r'id="data"[^>]*>(.*?)<', page)[1])))
    assert [span for span in data["timeline"]["spans"] if span["kind"] == "deopt"]


@slow
@pytest.mark.parametrize("version", [8, 17, 25])
def test_callee_with_much_machine_code_is_told_so_without_a_log(lab, classes, version):
    report = lab.profile(*java(classes, "-XX:FreqInlineSize=500", "-XX:InlineSmallCode=50", version=version),
                         report=["--method", "Decisions::calls"])
    assert "bytes of machine code, over InlineSmallCode (50)" in reasons_of(report)["Decisions::big"]


@slow
@pytest.mark.parametrize("version, record", [(8, []), (17, ["--jit-log"]), (25, [])])
def test_each_redefinition_throws_the_code_away(lab, classes, version, record):
    with zipfile.ZipFile(lab.folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Redefining\nCan-Retransform-Classes: true\n")
    report = lab.profile(jdk(version) / "bin/java", "-Xbatch", "-XX:CompileCommand=dontinline,*::work",
                         "-javaagent:agent.jar", "-cp", classes, "Redefining", record=record)
    rows = [row for row in report["deoptimisations"] if row["method"] == "Redefining$Hot::work"]
    assert [(row["cause"], row["discards"]) for row in rows] == [("class-redefined", 4)]


@once
def test_log_that_the_user_asked_for_stays_whole(lab, classes):
    (lab.folder / "options").write_text("-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation")
    report = lab.profile(*java(classes, "@options"), record=["--jit-log"])
    log, = lab.folder.glob("hotspot_pid*.log")
    assert "<task " in log.read_text() and log.read_text().endswith("</hotspot_log>\n")
    assert "of its own" in report.diagnostic("jit-log")
    assert [row["logged"] for row in rows_of(report, "retargeted")] == [False]


@once
def test_jvm_that_prints_before_it_opens_its_log_runs_without_one(lab):
    report = lab.profile(jdk(17) / "bin/java", "-XX:+PrintCommandLineFlags", "-version", record=["--jit-log"])
    assert "could not be switched on" in report.diagnostic("jit-log")
    assert "LogCompilation" not in report.output and not lab.leftovers()


@slow
@needs_root
def test_two_jvms_of_another_user_under_a_shell_each_have_their_log(lab, classes):
    command = " ".join(map(str, java(classes)))
    report = lab.profile(*AS_PLAIN_USER, "sh", "-c", f"{command} & {command}; wait", record=["--jit-log"])
    assert [(row["discards"], row["logged"]) for row in rows_of(report, "retargeted")] == [(2 * RETARGETS, True)]
    assert sorted(path.name for path in lab.folder.iterdir()) == ["profile.hotasm", "tmp"] and not lab.leftovers()


def start_staying(lab, classes, *options, then="stay"):
    """Returns hotasm's process and the JVM's pid."""
    process = lab.start("record", "--jit-log", *options, "--", "sh", "-c", 'echo $$; exec "$@"', "sh", *java(classes),
                        then)
    return process, int(process.stdout.readline())


@once
def test_killed_jvm_has_its_log_read_and_leaves_no_file(lab, classes):
    process, pid = start_staying(lab, classes)
    try:
        assert [process.stdout.readline() for _ in range(2)][1] == "ready\n"
    finally:
        os.kill(pid, signal.SIGKILL)
        process.communicate()
    report = lab.report()
    assert rows_of(report, "retargeted")[0]["discards"] >= RETARGETS and rows_of(report, "turns")[0]["logged"]
    assert not thread_logs(pid) and not lab.leftovers()


def open_logs(pid):
    targets = [os.path.realpath(path) for path in Path(f"/proc/{pid}/fd").iterdir()]
    return [target for target in targets if "jitlog" in target or "/hs_c" in target]


@once
def test_jvm_that_outlives_the_recording_stops_logging(lab, classes):
    process, pid = start_staying(lab, classes, "--duration", "1500ms")
    try:
        wait_until(lambda: open_logs(pid))
        assert [process.stdout.readline() for _ in range(2)][1] == "ready\n"
        wait_until(lambda: not open_logs(pid))
        assert not thread_logs(pid)
    finally:
        os.kill(pid, signal.SIGTERM)
        errors = process.communicate()[1]
    assert process.returncode == 128 + signal.SIGTERM and "warning" not in errors


@once
def test_jvm_that_compiles_nothing_more_stops_logging_when_hotasm_is_killed(lab, classes):
    process, pid = start_staying(lab, classes, then="sleep")
    try:
        assert [process.stdout.readline() for _ in range(2)][1] == "ready\n" and open_logs(pid)
        process.kill()
        wait_until(lambda: not open_logs(pid))
        assert Path(f"/proc/{pid}/fd/1").exists()
    finally:
        os.kill(pid, signal.SIGKILL)
        process.communicate()


@once
def test_attached_jvm_tells_what_it_can_without_a_log(lab, spawn, classes):
    jvm = spawn(*java(classes), "stay")
    assert [jvm.stdout.readline() for _ in range(2)][1] == "ready\n"
    lab.hotasm("record", "-p", jvm.pid, "--duration", "1s", "--jit-log")
    report = lab.report()
    assert "could not be switched on" in report.diagnostic("jit-log")
    assert [row["cause"] for row in rows_of(report, "retargeted")] == ["call-site"] and not rows_of(report, "turns")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    names = ("Trial", "ColdBulk", "PastTheEnd", "Retargeted")
    check_call("javac", "--release", 8, "-d", folder, *(ROOT / f"tests/findings/{name}.java" for name in names))
    return folder


@slow
@pytest.mark.parametrize("record, command, kind, words", [
    ([], "-Xint ColdBulk mended 3", "not-compiled", "compilers are off"),
    ([], "-XX:TieredStopAtLevel=1 ColdBulk mended 15", "not-compiled", "remove -XX:TieredStopAtLevel"),
    ([], "-XX:MaxNodeLimit=1000 -XX:NodeLimitFudgeFactor=200 ColdBulk mended 3", "not-compiled", "at tier 1"),
    (["--jit-log"], "-XX:MaxNodeLimit=1000 -XX:NodeLimitFudgeFactor=200 ColdBulk mended 3", "not-compiled", "of nodes"),
    ([], "-XX:-OmitStackTraceInFastThrow PastTheEnd slow 3", "deoptimisation", "--jit-log"),
    (["--jit-log"], "Retargeted slow 4", "deoptimisation", "a call site's target changed"),
])
def test_finding_names_what_holds_the_jit_back(lab, corpus, record, command, kind, words):
    report = lab.profile(jdk(17) / "bin/java", "-cp", corpus, *command.split(), record=record)
    findings = report["findings"]
    assert [each for each in findings if each["kind"] == kind and words in json.dumps(each)], findings


@slow
def test_small_function_of_a_shared_library_is_found_behind_the_plt(lab):
    folder = ROOT / "tests/findings"
    check_call("gcc", "-O2", "-g", "-shared", "-fPIC", folder / "other_file_cells.c", "-o", lab.folder / "libcells.so")
    check_call("gcc", "-O2", "-g", folder / "other_file.c", lab.folder / "libcells.so", "-o", lab.folder / "program")
    first = lab.profile(lab.folder / "program", "slow", 2)["findings"][0]
    assert first["kind"] == "not-inlined" and "It is in libcells.so" in first["evidence"][1] and first["share"] > 0.5


@once
def test_wrapper_of_a_system_call_is_no_small_function(lab):
    check_call("gcc", "-O2", "-g", ROOT / "tests/findings/byte_reads.c", "-o", lab.folder / "program")
    report = lab.profile(lab.folder / "program", "slow", 1)
    assert report.total > 100 and "not-inlined" not in [each["kind"] for each in report["findings"]]
