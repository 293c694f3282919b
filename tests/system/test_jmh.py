import base64
import gzip
import json
import os
import re
import shlex
import shutil
import zipfile

import pytest

from dtrace_stand_in import stand_in
from harness import AS_PLAIN_USER, ROOT, Report, jdk, once, slow
from pmu_stand_in import Machine

pytestmark = once
BRIEFLY = ["-wi", 1, "-w", "300ms", "-i", 2, "-r", "300ms"]


def saved_reports(lab):
    reports = {path.name: Report(json.loads(path.read_text())) for path in sorted(lab.folder.glob("*.json"))}
    for report in reports.values():
        report.assert_adds_up()
    return reports


def test_method_that_runs_only_in_warm_up_gets_no_samples_after_a_slow_set_up(lab, jmh):
    text = jmh("phases", *BRIEFLY, "-jvmArgs", "-Dsetup.millis=1500", "-prof", "hotasm:savePerf=true;savePerfBin=true",
               prefix=AS_PLAIN_USER)
    [report] = saved_reports(lab).values()
    assert report.weight(name="probes.Probes::onlyInWarmUp") == 0 < report.weight(name="probes.Probes::measured")
    assert "Hottest Region 1" in text and "2 measurement windows" in text and "onlyInWarmUp" not in text
    assert report.diagnostic("still-compiling") and "still-compiling" in text and "ForkedMain" not in text
    assert lab.report(*lab.folder.glob("*.hotasm")).weight(name="probes.Probes::onlyInWarmUp") > 0


@pytest.mark.parametrize("version", [pytest.param(8, marks=slow), pytest.param(17, marks=slow), 25])
def test_examples_have_annotated_assembly_and_little_unknown(lab, jmh, version):
    jmh("example", "-wi", 2, "-w", "500ms", "-i", 1, "-r", "500ms", "-jvm", jdk(version) / "bin/java",
        "-prof", "hotasm:savePerf;hotThreshold=0.02")
    reports = saved_reports(lab)
    assert len(reports) == 3
    for name, report in reports.items():
        files = {frame["file"] for region in report["regions"] for each in region["instructions"] if each["bytes"]
                 for frame in each["frames"]}
        assert ("NonBlockingHashMap.java" if "SharedMap" in name else "MatrixWalk.java") in files
        assert report.share("sources", name="unknown") < 1 and report["ops"] > 0


def test_forks_threads_and_parameters_each_get_a_report_and_warm_up_forks_none(lab, jmh):
    text = jmh("phases", "-wi", 0, "-i", 1, "-r", "200ms", "-f", 2, "-wf", 1, "-t", 2, "-p", "label=a/b,a_b",
               "-prof", "hotasm:savePerfTo=.")
    assert len(saved_reports(lab)) == 4
    assert re.findall(r"^Fork (\d) of 2", text, re.M) == ["1", "2"] * 2


def test_every_mode_has_operations(lab, jmh):
    jmh("phases", "-wi", 0, "-i", 2, "-r", "100ms", "-bm", "all",
        "-prof", "hotasm:savePerf;events=cpu-clock;frequency=5000")
    reports = saved_reports(lab)
    assert len(reports) == 4 and all(report["ops"] and report["windows"] == 2 for report in reports.values())


def test_every_option_of_perfasm_and_dtraceasm_is_accepted(lab, jmh):
    theirs = set(re.findall(r"^ +(\w+)=<", jmh("-prof", "perfasm:help") + jmh("-prof", "dtraceasm:help"), re.M))
    assert len(theirs) > 20 and theirs <= set(re.findall(r"^ +(\w+)=<", jmh("-prof", "hotasm:help"), re.M))
    text = jmh("phases", *BRIEFLY, "-prof", "hotasm:events=cpu-clock,page-faults;frequency=2000;hotThreshold=0.3;top=1;"
               "tooBigThreshold=50;printMargin=1;mergeMargin=16;mergeMethods=true;skipInterpreter=true;"
               "skipVMStubs=true;intelSyntax=true;drawIntraJumps=false;showCounts=norm;"
               "saveLogToFile=all.log;saveHtmlToFile=page.html;stacks=true;sudo=true;length=400")
    assert text.count("hotasm: sudo has no effect") == 1
    assert "Column 2: page-faults" in text and "1 measurement window," in text and "other regions>" in text
    assert re.search(r"imul +r\w+,r", text) and "▸" not in text
    assert "Probes::measured" in (lab.folder / "all.log").read_text()
    packed = re.search(r'id="data"[^>]*>(.*?)<', (lab.folder / "page.html").read_text())[1]
    page = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert "Probes::measured" in " ".join(page["strings"]) and page["hasStacks"] and "called from" in text
    delayed = jmh("phases", *BRIEFLY, "-prof", "hotasm:delay=0;length=60000;skipAsm=true;showCounts=raw;top=0")
    assert "onlyInWarmUp" in delayed and "Hottest Region 1" not in delayed and "counts of samples" in delayed


def test_counts_reach_jmhs_json_and_two_profilers_work_at_once(lab, jmh):
    text = jmh("fault", "-wi", 2, "-w", "500ms", "-i", 1, "-r", "2s", "-rf", "json", "-rff", "result",
               "-prof", "hotstat:events=task-clock,instructions,r99", "-prof", "hotnorm")
    metrics = json.loads((lab.folder / "result").read_text())[0]["secondaryMetrics"]
    assert metrics["page-faults"]["score"] == pytest.approx(1, rel=0.03)
    assert (metrics["page-faults"]["scoreUnit"], metrics["task-clock"]["scoreUnit"]) == ("#/op", "ns/op")
    assert all(metric["score"] != 0 for name, metric in metrics.items() if name in ("cycles", "instructions"))
    assert re.search(r"task-clock +[\d.]+ ns/op", text) and " r99" in text


@pytest.mark.parametrize("profiler, message", [
    ("hotasm:hotTreshold=0.1", "did you mean hotThreshold?"),
    ("hotasm:hotThreshold=10", "a fraction from 0 to 1"),
    ("hotasm:events=cycels", 'did you mean "cycles"?'),
    ("hotnorm:events=page-fault", 'did you mean "page-faults"?'),
    ("hotstat:binary=/nonexistent", "not an executable file"),
    ("hotasm:savePerfBinTo=/proc/none", "cannot write to"),
])
def test_bad_option_fails_before_the_first_benchmark(jmh, profiler, message):
    text = jmh("phases", "-prof", profiler)
    assert message in text and "# Benchmark" not in text


def test_all_three_are_listed_and_have_help(jmh):
    supported = jmh("-lprof").split("Unsupported")[0]
    for name in ("hotasm", "hotstat", "hotnorm"):
        assert f" {name}: " in supported
        assert "events=<" in jmh("-prof", f"{name}:help")


def test_without_a_fork_it_says_why_not(jmh):
    assert "with -f 0 there is none" in jmh("phases", *BRIEFLY, "-f", 0, "-prof", "hotasm")


def test_moved_jar_is_java_8_and_finds_hotasm_on_path(lab, jmh, class_path):
    others, jar = class_path.rsplit(":", 1)
    with zipfile.ZipFile(jar) as contents:
        assert {contents.read(name)[7] for name in contents.namelist() if name.endswith(".class")} == {52}
    moved = f"{others}:{shutil.copy(jar, lab.folder)}"
    with_path = ["env", f"PATH={lab.binary.parent}:{os.environ['PATH']}"]
    text = jmh("phases", *BRIEFLY, "-prof", "hotasm:savePerfBin", class_path=moved,
               prefix=[*with_path, f"HOTASM_CACHE={lab.folder}/cache"])
    assert "Read it with: hotasm report /" in text and not (lab.folder / "cache").exists()


def test_dtrace_sampler_runs_under_sudo_unless_told_not_to(lab, jmh, shared_folder):
    settings = [f"{name}={value}" for name, value in stand_in(shared_folder, lab, "needs-sudo").items()]
    prefix = ["env", "-u", "SUDO_USER", *settings, *AS_PLAIN_USER]
    assert "lacks the privilege" in jmh("phases", "-prof", "hotasm:sampler=dtrace;sudo=false", prefix=prefix)
    text = jmh("phases", *BRIEFLY, "-prof", "hotasm:sampler=dtrace;sudo=true;savePerf=true", prefix=prefix)
    [report] = saved_reports(lab).values()
    assert report.weight(name="probes.Probes::onlyInWarmUp") == 0 < report.weight(name="probes.Probes::measured")
    assert "Hottest Region 1" in text and "no effect" not in text and (lab.folder / "sudo.log").exists()


def test_fork_that_fails_at_once_leaves_no_earlier_recording_under_its_name(lab, jmh):
    (lab.folder / "kept.hotasm").write_text("earlier")
    text = jmh("Failing.throwing", "-wi", 0, "-i", 1, "-r", "100ms", "-jvmArgs", "-XX:NoSuchOption",
               "-prof", "hotasm:savePerfBinToFile=kept.hotasm")
    assert "NoSuchOption" in text and not (lab.folder / "kept.hotasm").exists()
    assert (lab.folder / "kept.hotasm.stale").read_text() == "earlier"


# Only a few long walks can find a long operation's counter, and on a busy machine they may all come too late.
@pytest.mark.parametrize("name, turns", [("hundredTurns", 100), pytest.param("phases", 10_000, marks=slow)])
def test_hotnorm_estimates_instructions_where_it_cannot_count_them(lab, jmh, name, turns):
    text = jmh(name, "-wi", 3, "-w", "500ms", "-i", 4, "-r", "2s", "-rf", "json", "-rff", "result", "-prof",
               "hotnorm", prefix=AS_PLAIN_USER)
    metrics = json.loads((lab.folder / "result").read_text())[0]["secondaryMetrics"]
    assert ("instructions" in metrics) != ("instructions:estimate" in metrics), text
    # Each turn has a shift, a multiplication and an addition, and no load.
    assert 3 * turns < (metrics.get("instructions") or metrics["instructions:estimate"])["score"] < 10 * turns
    assert "instructions" in metrics or metrics["loads:estimate"]["score"] < 0.3 * turns
    assert ":estimate" not in jmh("phases", *BRIEFLY, "-prof", "hotnorm:lookAhead=false")


def test_hotnorm_finds_the_counters_where_java_is_the_only_program(lab, jmh):
    machine, wrapper, only_java = Machine(lab, "skylake").options, lab.folder / "on-skylake", lab.folder / "bin"
    settings = [f"{name}={value}" for name, value in machine["env"].items()]
    wrapper.write_text(f'#!/bin/sh\nexec /usr/bin/{shlex.join([*machine["prefix"], *settings])} {lab.binary} "$@"\n')
    wrapper.chmod(0o755)
    only_java.mkdir()
    (only_java / "java").symlink_to(shutil.which("java"))
    text = jmh("phases", "-wi", 0, "-i", 1, "-r", "100ms", "-prof", f"hotnorm:binary={wrapper};events=instructions",
               prefix=["env", f"PATH={only_java}"])
    assert re.search(r"phases:instructions ", text) and ":estimate" not in text and "hotnorm:" not in text, text


def test_counter_that_threads_share_gives_no_wrong_estimate(lab, jmh):
    jmh("Probes.shared", "-t", 2, "-wi", 2, "-w", "400ms", "-i", 2, "-r", "1s", "-prof", "hotasm:savePerf=true")
    [report] = saved_reports(lab).values()
    assert report["look_ahead"]["walks"] > 0
    assert report["work_per_op"] is None or report["work_per_op"]["stores"] == pytest.approx(1, rel=0.02)


def causes(lab, jmh, name, version=17, may_be_healthy=False):
    # In a virtual machine, the first touch of the heap's pages can cost more than the cause, and is rightly found.
    text = jmh(f"Causes.{name}", "-wi", 2, "-w", "400ms", "-i", 2, "-r", "700ms", "-jvm", jdk(version) / "bin/java",
               "-jvmArgs", "-Xms128m -Xmx128m -XX:+AlwaysPreTouch", "-prof", "hotasm:savePerf")
    [report] = saved_reports(lab).values()
    if may_be_healthy and not report["findings"]:
        return report
    marked = [number for number, line in enumerate((ROOT / "tests/jmh/Causes.java").read_text().splitlines(), 1)
              if line.endswith(f"// {name}")]
    first = report["findings"][0]
    assert (first["file"], [first["line"]]) == ("Causes.java", marked), report["findings"]
    assert text.index("[Findings]") < text.index(first["summary"]) < text.index("Hottest Region 1")
    return report


JDKS_OF_CAUSES = [17, pytest.param(8, marks=slow), pytest.param(25, marks=slow)]


@pytest.mark.parametrize("version", JDKS_OF_CAUSES)
def test_branch_between_two_blackholes_is_found_and_blamed(lab, jmh, version):
    report = causes(lab, jmh, "signs", version)
    first = report["findings"][0]
    assert first["kind"] == "unpredictable-branch"
    assert version == 8 or report["lines"][0]["line"] == first["line"]


@pytest.mark.parametrize("version", JDKS_OF_CAUSES)
def test_loads_for_a_blackhole_are_not_the_blackholes(lab, jmh, version):
    report = causes(lab, jmh, "columns", version)
    assert report["findings"][0]["kind"] == "strided-access"
    assert version == 8 or report.share("innermost", name="org.openjdk.jmh.infra.Blackhole::consume") < 1


def test_search_of_a_tree_is_not_filed_under_the_boxing_before_it(lab, jmh):
    # Some processors learn all the branches of so small a tree by heart.
    report = causes(lab, jmh, "tree", may_be_healthy=True)
    assert report.share("innermost", name="causes.Causes::tree") < 25
    assert report["innermost"][0]["name"] == "java.util.TreeMap::getEntry"


@pytest.mark.parametrize("option, words", [
    ("", '"disallowed by Compile'), pytest.param(";jitLog=false", "CompileCommand forbids", marks=slow)])
def test_call_that_a_benchmark_keeps_on_purpose_has_its_reason_and_is_no_finding(lab, jmh, option, words):
    jmh("onPurpose", "-wi", 1, "-w", "100ms", "-i", 1, "-r", "700ms", "-jvmArgs", "-Xbatch",
        "-prof", f"hotasm:savePerf;hotThreshold=0.02{option}")
    [report] = saved_reports(lab).values()
    notes = [note for region in report["regions"] for each in region["instructions"] for note in each["notes"]]
    assert [note for note in notes if note["kind"] == "not-inlined" and words in note["text"]]
    assert not {each["kind"] for each in report["findings"]} & {"not-inlined", "not-compiled", "deoptimisation"}
