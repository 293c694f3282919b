import os
import platform
import re
import shutil
import xml.etree.ElementTree as ElementTree

import pytest

from harness import AS_PLAIN_USER, CACHE, JDK_VERSIONS, ROOT, check_call, jdk, needs_root, once

IS_X86 = platform.machine() == "x86_64"
PLUGIN = "hsdis-amd64.so" if IS_X86 else "hsdis-aarch64.so"
PRINTING = ["-XX:+UnlockDiagnosticVMOptions", "-XX:CompileCommand=print,Busy::alpha", "-Xcomp",
            "-XX:-TieredCompilation", "-XX:CompileCommand=compileonly,Busy::alpha"]
on_x86 = pytest.mark.skipif(not IS_X86, reason="has x86 code")


def search_path(lab):
    return {"LD_LIBRARY_PATH": lab.hotasm("hsdis", "--dir").stdout.rstrip("\n")}


def listing(lab, home, classes, *options, **env):
    """The instructions that a JVM prints for one method."""
    script = f"(until grep -qs ready out; do sleep 0.05; done) | \"$@\" -cp {classes} Busy alpha > out"
    (lab.folder / "out").unlink(missing_ok=True)
    check_call("sh", "-c", script, "sh", home / "bin/java", *PRINTING, *options, cwd=lab.folder,
               env=lab.environment(**env), timeout=120)
    text = (lab.folder / "out").read_text()
    return "\n".join(re.findall(r"^ +0x[0-9a-f]+: +([a-z.]+(?: [^;\n]*)?)(?:;|$)", text, re.MULTILINE))


def fake_jdk(lab, vm="lib/server"):
    (lab.folder / "jdk" / vm).mkdir(parents=True)
    shutil.copy(lab.installation / "lib/hotasm/libhotasm-jvm.so", lab.folder / "jdk" / vm / "libjvm.so")
    return lab.folder / "jdk" / vm


@once
@on_x86
@pytest.mark.parametrize("version", JDK_VERSIONS)
def test_print_assembly_prints_instructions_in_both_syntaxes(lab, classes, version):
    att = listing(lab, jdk(version), classes, **search_path(lab))
    assert re.search(r"shr +\$0x7,%r", att) and re.search(r"\bj\w+ +0x0000[0-9a-f]{12}", att), att
    intel = listing(lab, jdk(version), classes, "-XX:PrintAssemblyOptions=intel", **search_path(lab))
    assert re.search(r"shr +r\w+,0x7", intel) and "PTR [r" in intel and "%" not in intel


@once
@on_x86
@pytest.mark.parametrize("version", [8, 25])
def test_installed_plugin_is_found_by_the_jdk(lab, classes, version):
    # A JDK finds its home by the real paths of its launcher and libjvm, so those are copied and the rest is linked.
    def copy(source, target):
        is_needed = re.search(r"/(java|libjli\.so|libjvm\.so)$", source)
        return shutil.copy(source, target) if is_needed else os.symlink(source, target)
    home = shutil.copytree(jdk(version), lab.folder / "jdk", copy_function=copy, ignore_dangling_symlinks=True,
                           ignore=shutil.ignore_patterns("hsdis*", "legal", "man", "docs", "demo", "sample"))
    libraries = {"LD_LIBRARY_PATH": str(jdk(version).resolve().parent)}
    assert "shr" not in listing(lab, home, classes, **libraries)
    assert f"/server/{PLUGIN}" in lab.hotasm("hsdis", "--install", home / "bin/java").stdout
    assert "shr" in listing(lab, home, classes, **libraries)


@once
def test_profiled_jvm_does_not_get_the_plugin(lab):
    script = 'for folder in $(echo "$LD_LIBRARY_PATH" | tr : " "); do ls "$folder"; done'
    assert "hsdis" not in lab.hotasm("record", "--runtime", "mono", "--", "sh", "-c", script).stdout


@once
@on_x86
def test_perfasm_shows_annotated_assembly(lab):
    libraries = f"{CACHE}/jars/*"
    example = ROOT / "examples/jmh/src/main/java/example/MatrixWalk.java"
    check_call(jdk(17) / "bin/javac", "-cp", libraries, "-d", lab.folder, example)
    method = re.search(r"@Benchmark\s+public \w+ (\w+)", example.read_text())[1]
    # perfasm places its window by the clock, which a busy machine upsets. So the work is fixed, and all of it counts.
    fixed_work = ["-f", 1, "-bm", "ss", "-wi", 0, "-i", 1, "-bs", 1000]
    profiler = "perfasm:events=cpu-clock;delay=0;length=3600000;hotThreshold=0.02"
    text = check_call(jdk(17) / "bin/java", f"-Djava.io.tmpdir={lab.temporary}", "-cp", f".:{libraries}",
                      "org.openjdk.jmh.Main", method, *fixed_work, "-prof", profiler,
                      cwd=lab.folder, env=lab.environment(**search_path(lab)))
    assert "Hottest Region 1" in text, text
    assert re.search(r"\d\.\d\d%.*0x[0-9a-f]+: +(mov|add|cmp)\w* +\S*%[re]", text), text
    assert re.search(rf"; - example\.MatrixWalk::{method}@\d+ \(line \d+\)", text) and "↗" in text


@on_x86
def test_both_entry_points_go_on_past_bad_bytes_and_stay_in_the_buffer(lab):
    call = [lab.cc("hsdis_caller.c"), lab.installation / "lib/hotasm" / PLUGIN]
    assert check_call(*call, "old", "", "06c348b801").splitlines() == [
        ".byte  0x06", "ret", ".byte  0x48", ".byte  0xb8", ".byte  0x01"]
    code = "488b05f0ffffff" "e800010000"
    assert check_call(*call, "virtual", "", code) == "mov    -0x10(%rip),%rax        # <0xff7>\ncall   <0x110c>\n"
    assert check_call(*call, "virtual", "hsdis-print-pc,intel", code).startswith(
        "mov    rax,QWORD PTR [rip-0x10]        # <0xff7>\n")
    tree = ElementTree.fromstring(check_call(*call, "xml", "", code).replace("dis:", ""))
    assert tree.find("mach").get("name") == "i386:x86-64" and len(tree.findall("insn")) == 2
    assert "call   0x000000000000110c" in "".join(tree.itertext())


def test_plugin_exports_only_its_entry_points(installation):
    symbols = check_call("nm", "-D", "--defined-only", installation / "lib/hotasm" / PLUGIN).splitlines()
    assert sorted(line.split()[-1] for line in symbols) == ["decode_instructions", "decode_instructions_virtual"]


@pytest.mark.parametrize("place", [f"server/lib{PLUGIN}", f"server/{PLUGIN}", PLUGIN])
def test_another_plugin_is_displaced_only_by_force_and_never_lost(lab, place):
    vm = fake_jdk(lab)
    (vm.parent / place).write_text("theirs")
    assert "--force" in lab.hotasm("hsdis", "--install", "jdk", status=1).stderr
    assert (vm.parent / place).read_text() == "theirs" and len(list(vm.parent.rglob("*hsdis*"))) == 1
    for _ in range(2):
        lab.hotasm("hsdis", "--install", "jdk", "--force")
    assert (vm / PLUGIN).read_bytes() == (lab.installation / "lib/hotasm" / PLUGIN).read_bytes()
    assert not (vm / f"lib{PLUGIN}").exists()
    assert [path.read_bytes() for path in vm.parent.rglob("*hsdis*") if path != vm / PLUGIN] == [b"theirs"]


def test_own_copy_and_dead_link_are_no_obstacle(lab):
    vm = fake_jdk(lab, "jre/lib/amd64/server")
    (vm.parent / PLUGIN).symlink_to("/nowhere")
    for _ in range(2):
        assert lab.hotasm("hsdis", "--install", "jdk", umask=0o077).stdout == f"Installed {vm / PLUGIN}\n"
    assert (vm / PLUGIN).stat().st_mode & 0o777 == 0o755 and (vm.parent / PLUGIN).is_symlink()


@needs_root
def test_jdk_that_cannot_be_written_gets_the_other_way(lab):
    fake_jdk(lab)
    assert "LD_LIBRARY_PATH" in lab.hotasm("hsdis", "--install", "jdk", prefix=AS_PLAIN_USER, status=1).stderr


def test_bad_usage_and_wrong_jdks_are_named(lab):
    for words in [], ["--dir", "--install", "jdk"], ["jdk"], ["--dir", "--force"]:
        lab.hotasm("hsdis", *words, status=2)
    assert "cannot find the JDK" in lab.hotasm("hsdis", "--install", "jdk", status=1).stderr
    assert "no JDK" in lab.hotasm("hsdis", "--install", ".", status=1).stderr
    with open(fake_jdk(lab) / "libjvm.so", "r+b") as library:
        library.seek(18)
        library.write(b"\xf3\0")
    assert "another processor" in lab.hotasm("hsdis", "--install", "jdk", status=1).stderr
