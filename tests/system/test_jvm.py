import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from harness import AS_PLAIN_USER, FAST_RATE, JDK_VERSIONS, ROOT, SANITIZED, check_call, jdk, line_of, needs_root, once

every_jdk = pytest.mark.parametrize("version", [17] if SANITIZED else JDK_VERSIONS)


@every_jdk
def test_split_has_its_true_shares_with_compiled_code(lab, classes, version):
    report = lab.profile(jdk(version) / "bin/java", "-Xbatch", "-cp", classes, "Split", 2, record=FAST_RATE)
    report.assert_matches_truth("innermost")
    hottest = report["regions"][0]
    assert (hottest["method"], hottest["signature"], hottest["source"], hottest["tier"]) == (
        "Split::large", "(J)J", "c2", 4)
    assert "imul" in report.mnemonics("Split::large")
    assert report.share("sources", name="unknown") < 0.2
    assert report.errors == ""
    assert lab.leftovers() == []


@every_jdk
def test_tiers_compile_ids_and_osr_are_the_jvms_own(lab, classes, version):
    java = [jdk(version) / "bin/java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=log.xml"]
    # C1's code must run for long enough to be sampled.
    late = [f"-XX:Tier4{name}Threshold=5000000" for name in ("Compile", "BackEdge")]
    report = lab.profile(*java, "-Xbatch", *late, "-cp", classes, "Split", 0.5, record=["-F", 5000])
    logged = [line for line in (lab.folder / "log.xml").read_text().splitlines() if line.startswith("<nmethod")]
    ours = [row for row in report["compilations"] if row["name"].startswith("Split::") and row["tier"]]
    assert {row["source"] for row in ours} == {"c1", "c2"}
    for row in ours:
        [line] = [line for line in logged if f"compile_id='{row['compile_id']}'" in line]
        assert f"method='{row['name'].replace('::', ' ')} " in line and f"level='{row['tier']}'" in line
        assert ("compile_kind='osr'" in line) == (row["osr_bci"] is not None)


@every_jdk
def test_calls_name_their_targets_and_stubs_and_wrappers_are_named(lab, classes, version):
    flags = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Calls::call*"]
    report = lab.profile(jdk(version) / "bin/java", *flags, "-cp", classes, "Calls", 1, record=FAST_RATE,
                         report=["--threshold", 0])
    targets = report.call_targets("Calls::caller")
    assert {"Calls::callee", "java.lang.Runtime::maxMemory"} <= targets
    assert any("arraycopy" in row["name"] and row["source"] == "stub" for row in report["methods"])
    wrapper = report.regions("java.lang.Runtime::maxMemory")[0]
    assert (wrapper["source"], wrapper["tier"]) == ("stub", 0) and wrapper["compile_id"]
    assert {row["signature"] for row in report["methods"] if row["name"] == "Calls::callee"} == {"(J)J", "(I)J"}
    assert lab.report("--thread", "*long name").total > report.total / 2


@every_jdk
def test_interpreter_is_split_by_bytecode(lab, classes, version):
    report = lab.profile(jdk(version) / "bin/java", "-Xint", "-cp", classes, "Split", 0.5, record=FAST_RATE,
                         report=["--threshold", 0])
    # Which of the loop's bytecodes get samples is up to the processor. Each that does must show its own work.
    work = {"lmul": "imul", "lxor": "xor", "lushr": "shr", "ladd": "add", "iinc": "add", "if_icmpge": "cmp"}
    sampled = {row["method"] for row in report["regions"] if row["source"] == "interpreter"} & work.keys()
    assert report.share(name="Split::large", source="interpreter") > 20 and not report.diagnostic("interpreted-methods")
    assert len(sampled) >= 3
    for bytecode in sampled:
        listing = [each["text"] for each in lab.report("--method", bytecode).instructions(bytecode)]
        assert any(text.startswith(work[bytecode]) for text in listing), bytecode
        assert not any(text.startswith(".byte") for text in listing[:5]), bytecode


@once
@pytest.mark.parametrize("rate", [["-e", "cpu-clock/period=200000/"], ["-e", "cpu-clock", "-F", 26000]],
                         ids=["period", "fast"])
def test_interpreter_has_its_time_but_no_methods_where_a_copy_of_the_stack_would_cost_samples(lab, classes, rate):
    if "-F" in rate and int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text()) < rate[-1]:
        pytest.skip("this kernel allows no such rate")
    report = lab.profile("java", "-Xint", "-cp", classes, "Split", 0.3, record=rate)
    assert report.share(source="interpreter") > 50
    assert not any(row["name"].startswith("Split::") for row in report["methods"])
    assert "Add -g" in report.diagnostic("interpreted-methods")


@pytest.mark.parametrize("version", [17] if SANITIZED else [8, 25])
def test_churn_goes_to_the_generation_that_was_live(lab, classes, version):
    java = [jdk(version) / "bin/java", "-Xbatch", "-XX:ReservedCodeCacheSize=4m", "-cp", classes]
    report = lab.profile(*java, "Churn", 20, 200, record=["-F", 4000], report=["--threshold", 0])
    assert sum(map(abs, report.truth_errors("innermost").values())) / 2 <= 3
    owners = {}
    for region in report["regions"]:
        if "Churn$Gen" in region["method"]:
            owners.setdefault(int(region["code_address"], 16) // 4096, set()).add(region["method"])
    assert max(map(len, owners.values())) > 1, "no address was reused"


@once
def test_chase_blames_the_hot_line_two_inlined_calls_deep(lab, classes):
    report = lab.profile("java", "-cp", classes, "Chase", 1.5, report=["--method", "Chase::walk"])
    line = line_of("Chase.java", "the hot line")
    assert report.weight("lines", file="Chase.java", line=line) >= 0.95 * report.weight(name="Chase::walk")
    hottest = max(report.instructions("Chase::walk"), key=lambda each: each["blamed"])
    assert [(frame["method"], frame["line"]) for frame in hottest["frames"]] == [
        ("Chase::load", line), ("Chase::step", line + 4), ("Chase::walk", line + 8)]
    assert [frame["bci"] for frame in hottest["frames"][:2]] == [4, 1]


def test_jvm_under_a_script_keeps_the_users_options(lab, classes):
    report = lab.profile("sh", "-c", f"java -cp {classes} Parent -cp {classes} Split 0.5; true",
                         env={"JAVA_TOOL_OPTIONS": "-Down.option=kept"})
    assert "own option: kept" in report.output
    assert report.share(name="Split::large") > 10


def test_child_of_a_java_command_is_named_too(lab, classes):
    report = lab.profile("java", "-cp", classes, "Parent", "-cp", classes, "Split", 0.5, prefix=AS_PLAIN_USER)
    assert report.share(name="Split::large") > 10
    assert report.errors == ""


@needs_root
def test_jvm_that_drops_root_loads_an_agent_that_it_could_not_reach(lab, classes):
    lab.binary = shutil.copytree(lab.installation, lab.folder / "closed/a b=c") / "bin/hotasm"
    (lab.folder / "closed").chmod(0o700)
    assert lab.profile(*AS_PLAIN_USER, "java", "-cp", classes, "Split", 0.5).share(name="Split::large") > 10
    assert lab.leftovers() == []
    later = f"(read line; java -cp {classes} Split 0.1) <&3 &"
    daemon = lab.start("record", "--", "sh", "-c", f"exec 3<&0; {later}", stdin=subprocess.PIPE)
    assert daemon.wait() == 0 and "truth" in daemon.communicate("\n")[0]


def test_without_the_agent_the_unknown_code_is_explained(lab, classes):
    report = lab.profile("java", "-cp", classes, "Split", 0.5, record=["--no-agent"])
    assert report.share(name="[unknown]") > 30
    assert "--no-agent" in report.diagnostic("unknown-code")


def test_gc_pauses_and_compilations_are_timed_without_privilege(lab, classes):
    report = lab.profile(jdk(17) / "bin/java", "-Xlog:gc,safepoint:file=log", "-cp", classes, "Churn", 5, 50,
                         prefix=AS_PLAIN_USER)
    log = (lab.folder / "log").read_text()
    pauses = [float(milliseconds) * 1e6 for milliseconds in re.findall(r"Pause .* ([\d.]+)ms$", log, re.M)]
    safepoints = [int(nanoseconds) for nanoseconds in re.findall(r"Total: (\d+) ns", log)]
    activities = {activity["kind"]: activity for activity in report["activities"]}
    assert activities["gc-pause"]["count"] == len(pauses) >= 10
    # The JVM tells its agents of a pause within the safepoint, and around most of the part that it logs.
    assert 0.75 * sum(pauses) < activities["gc-pause"]["time"] < sum(safepoints)
    assert activities["compilation"]["count"] > 20 and activities["compilation"]["time"] > 0
    assert "GC pauses took" in lab.hotasm("report").stdout


def test_javac_has_almost_no_unknown_code(lab):
    package = "java.base/java/util/concurrent/" + ("locks/" if SANITIZED else "")
    with zipfile.ZipFile(jdk(17) / "lib/src.zip") as sources:
        names = [name for name in sources.namelist() if name.startswith(package)]
        sources.extractall(lab.folder, names)
    report = lab.profile(jdk(17) / "bin/javac", "-nowarn", "--patch-module", "java.base=java.base", "-d", "out", *names,
                         report=["--threshold", 0.05])
    assert report.share("sources", name="unknown") < 0.5
    assert all(report.share("sources", name=name) > 1 for name in ("c1", "interpreter", "libjvm.so"))
    assert lab.report()["lines"] == lab.report("--threshold", 0)["lines"], "leaving cold code undecoded moved blame"
    assert len(lab.hotasm("report", "--format", "html").stdout) < 5e6


@once
def test_maven_needs_no_flags(lab):
    report = lab.profile("mvn", "--version")
    assert report.share("sources", name="interpreter") > 1 and report.share("sources", name="unknown") < 1


@once
def test_demo_blames_the_column_first_walk(lab):
    check_call("javac", "-d", lab.folder, ROOT / "examples/matrix/Matrix.java")
    assert lab.profile("java", "Matrix")["innermost"][0]["name"] == "Matrix::sumColumn"


@once
def test_agents_link_libc_only_and_export_only_their_entry_points(lab):
    agent = lab.installation / "lib/hotasm/libhotasm-jvm.so"
    exported = check_call("nm", "-D", "--defined-only", agent).split()[2::3]
    assert exported and all(name.startswith("Agent_On") for name in exported)
    needed = {line.split()[1] for line in check_call("objdump", "-p", agent).splitlines() if "NEEDED" in line}
    assert needed <= {"libc.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1"}
