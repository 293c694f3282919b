"""Imports of PrintAssembly logs, crash reports, and what perfasm saves."""
import re
import subprocess

import pytest

from harness import CACHE, JDK_VERSIONS, ROOT, check_call, jdk, line_of, once, slow
from importing import counts, imported, on_x86, write

SEEDS = ROOT / "tests/fuzz/seeds"
HEX, XML, CRASH = (SEEDS / "import_hotspot_log" / name for name in ("hex", "xml", "crash"))
PERFASM = SEEDS / "import_perf_script/perfasm"
ALL = ["--method", "*"]


def scopes(instruction):
    return [(frame["method"], frame["bci"], frame["line"]) for frame in instruction["frames"]]


def notes(instruction):
    return " ".join(note["text"] for note in instruction["notes"])


def test_hex_becomes_instructions_with_each_comment_at_its_own(lab):
    report = imported(lab, HEX, report=ALL)
    [region] = report.regions("a.Foo::bar")
    assert (region["source"], region["tier"], region["compile_id"], region["signature"]) == ("c2", 4, 9, "(J)I")
    load, move, call, add = region["instructions"][:4]
    assert [load["text"], move["text"], add["text"]] == ["mov 0xc(%rsi),%eax", "mov %rax,%rdi", "add $0x10,%rsp"]
    assert scopes(load) == [("a.Foo::get", 1, 3), ("a.Foo::bar", 7, 12)] and not scopes(add)
    assert scopes(move) == scopes(call) == [("a.Foo::bar", 10, 13)]
    assert "runtime_call helper" in notes(call) and "helper" not in notes(move)
    assert report.regions("iload")[0]["source"] == "interpreter"


def test_relocation_goes_to_the_instruction_that_holds_an_address(lab):
    log = "[MachCode]\n# parm0: rsi:rsi\n  0x80001000: ; {runtime_call far}\n  0x80001000: 7405 e800 | 1000 00c3\n"
    log = "StubRoutines::f [0x80001000, 0x80001008] (8 bytes)\n" + log
    instructions = imported(lab, write(lab, "log", log), report=ALL).instructions("StubRoutines::f")
    assert ["far" in notes(each) for each in instructions] == [False, True, False]


def test_text_of_threads_that_take_turns_is_kept_and_joined_with_samples(lab):
    report = imported(lab, XML, PERFASM, report=ALL)
    assert counts(report) == {"a.Foo::<init>": 2, "StubRoutines::fence": 1, "strlen": 1}
    [region] = report.regions("a.Foo::<init>")
    assert (region["source"], region["tier"], region["compile_id"]) == ("c1", 3, 5)
    assert [(each["text"].split()[0], each["samples"]) for each in region["instructions"]] == [
        ("mov", [0]), ("mov", [0]), ("callq", [2]), ("retq", [0])]
    assert scopes(region["instructions"][0]) == [("a.Foo::<init>", 1, 3)]
    assert report.regions("a.Foo::unprinted")[0]["missing"]


def test_perfasms_figures_before_the_lines_change_nothing(lab):
    saved = "".join(f"{' 12,50%' if ': ' in line and '0x' in line else '':9}{line}" for line in HEX.open())
    assert imported(lab, write(lab, "saved", saved), report=ALL)["regions"] == imported(lab, HEX, report=ALL)["regions"]


def test_lost_line_leaves_a_named_gap_and_no_wrong_bytes(lab):
    report = imported(lab, write(lab, "log", HEX.read_text().replace("89c7 e8f5", "89c7 hello")), PERFASM, report=ALL)
    [gap] = [region for region in report.regions("a.Foo::bar") if region["missing"]]
    assert gap["samples"] == [2] and report.diagnostic("skipped-input")


def test_architecture_of_a_plain_log_is_told_by_its_bytes(lab):
    words = "fd7b bfa9 | fd03 0091 | 2000 40f9 | 0004 0091 | 2000 00f9 | 1f20 03d5 | fd7b c1a8 | c003 5fd6"
    log = f"StubRoutines::add [0x80001000, 0x80001020] (32 bytes)\n[MachCode]\n  0x80001000: {words}\n"
    instructions = imported(lab, write(lab, "log", log), report=ALL).instructions("StubRoutines::add")
    assert [each["bytes"] for each in instructions] == words.replace(" ", "").split("|")


def test_crash_without_a_listing_gives_the_bytes_around_it(lab):
    instructions = imported(lab, CRASH, report=ALL).instructions("strlen")
    assert [each["bytes"] for each in instructions] == ["1f2003d5", "000040f9", "c0035fd6"]
    assert "crashed here, with SIGSEGV" in notes(instructions[1])


def java(lab, version, *arguments, hsdis=False):
    return subprocess.run(["prlimit", "--core=0", jdk(version) / "bin/java", *map(str, arguments)], cwd=lab.folder,
                          env=lab.environment(LD_LIBRARY_PATH=str(lab.installation / "lib/hotasm") if hsdis else ""),
                          capture_output=True, text=True).stdout


@on_x86
@once
@pytest.mark.parametrize("version, hsdis", [(8, True), (11, True), (25, True), *((v, False) for v in JDK_VERSIONS[2:])])
def test_real_log_gives_instructions_and_lines_plain_and_in_xml(lab, classes, version, hsdis):
    output = java(lab, version, "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintAssembly", "-XX:+LogCompilation",
                  "-Xbatch", "-XX:LogFile=log.xml", "-XX:CompileCommand=compileonly,Crash::store",
                  "-cp", classes, "Crash", hsdis=hsdis)
    for log in (write(lab, "log.txt", output), "log.xml"):
        report = imported(lab, log, report=["--method", "Crash::store"])
        lines = {frame["line"] for each in report.instructions("Crash::store") for frame in each["frames"]}
        assert line_of("Crash.java", "PUT.invoke") in lines and "ret" in report.mnemonics("Crash::store")
        assert {region["signature"] for region in report["regions"]} == {"(J)V"} and not report.errors
    assert {"c1", "c2"} == {region["source"] for region in report["regions"]}


@on_x86
@once
@pytest.mark.parametrize("version", [8, 25])
def test_real_crash_is_marked_at_the_store_that_caused_it(lab, classes, version):
    java(lab, version, "-Xbatch", "-XX:ErrorFile=hs_err", "-cp", classes,
         "Crash", "now")
    instructions = imported(lab, "hs_err", report=["--method", "Crash::store"]).instructions("Crash::store")
    [crashed] = [each for each in instructions if "crashed here" in notes(each)]
    assert re.fullmatch(r"movq? \S+,\(%r\w+\)", crashed["text"])


@on_x86
@slow
@pytest.mark.parametrize("hsdis", [False, True])
def test_what_perfasm_saved_becomes_a_report(lab, hsdis):
    check_call("javac", "-cp", f"{CACHE}/jars/*", "-d", lab.folder,
               ROOT / "examples/jmh/src/main/java/example/MatrixWalk.java")
    java(lab, 17, f"-Djava.io.tmpdir={lab.temporary}", "-cp", f".:{CACHE}/jars/*", "org.openjdk.jmh.Main",
         "columnFirst", "-f", 1, "-wi", 1, "-w", 1, "-i", 1, "-r", 2, "-jvmArgs", "-Xbatch",
         "-prof", "perfasm:events=cpu-clock;savePerf=true;saveLog=true", hsdis=hsdis)
    report = imported(lab, *lab.folder.glob("example.*.perf"), *lab.folder.glob("example.*.log"))
    hottest = report["regions"][0]
    assert (hottest["method"], hottest["source"]) == ("example.MatrixWalk::columnFirst", "c2")
    assert "add" in report.mnemonics(hottest["method"]) and report.share(name="[unknown]") < 3
    assert report.diagnostic("includes-warm-up")
