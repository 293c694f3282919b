"""The Arm Linux build under qemu-user, on Debian's arm64 libc and JVM. `./dev arm` prepares and runs this."""
import json
import os
import re
import subprocess

import pytest

from call_stacks import assert_paths_are_right, folded, whole_share
from emulation import ARM_BUILD, QEMU, SYSROOT, arm_home, record_emulated, with_agents
from harness import BUILD, ROOT, Lab, Report, check_call, source

JAVA = [*QEMU, arm_home(17) / "bin/java"]


def differences(there, here, path=""):
    if isinstance(there, dict) and isinstance(here, dict) and there.keys() == here.keys():
        for key in there:
            yield from differences(there[key], here[key], f"{path}.{key}")
    elif isinstance(there, list) and isinstance(here, list) and len(there) == len(here):
        for index, pair in enumerate(zip(there, here)):
            yield from differences(*pair, f"{path}[{index}]")
    elif there != here:
        yield f"{path} is {there!r:.200} on Arm, and {here!r:.200} here"


def profile(folder, *command, record=()):
    """Records with the Arm hotasm. This machine's own must then give the same report."""
    run = record_emulated(folder, *record, "--", *with_agents(*command))
    there, here = (check_call(*hotasm, "report", "--format", "json", cwd=folder)
                   for hotasm in ([*QEMU, ARM_BUILD / "bin/hotasm"], [BUILD / "bin/hotasm"]))
    report = Report(json.loads(here))
    assert not list(differences(json.loads(there), report)) and report["architecture"] == "aarch64"
    report.assert_adds_up()
    report.output = run.stdout
    print(report.total, "samples")
    return report


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    check_call("javac", "--release", "8", "-d", folder, source("Split.java"), source("Paths.java"))
    return folder


def test_native_program_has_its_true_shares_with_assembly_and_lines(tmp_path):
    check_call("aarch64-linux-gnu-gcc", f"--sysroot={SYSROOT}", "-O2", "-g", source("split.c"), "-o", "split",
               cwd=tmp_path)
    report = profile(tmp_path, *QEMU, "./split", 10)
    report.assert_matches_truth()
    print(report.truth_errors())
    assert {"eor", "b.ne"} <= report.mnemonics("large") and report["innermost"][0]["name"] == "mix"


def test_jvm_has_its_true_shares_with_assembly(tmp_path, classes):
    report = profile(tmp_path, *JAVA, "-Xbatch", "-cp", classes, "Split", 15)
    report.assert_matches_truth("innermost")
    print(report.truth_errors("innermost"), report.share("sources", name="unknown"))
    assert "eor" in report.mnemonics("Split::large") and ".inst" not in report.mnemonics("Split::large")
    assert report.regions("Split::large")[0]["tier"] == 4 and report.share("sources", name="unknown") < 1


@pytest.mark.parametrize("mode", ["", "signal"])
def test_native_stacks_are_right(tmp_path, mode):
    check_call("aarch64-linux-gnu-gcc", f"--sysroot={SYSROOT}", "-O2", "-g", "-fomit-frame-pointer", "-pthread",
               "-mbranch-protection=standard", source("paths/paths.c"), "-o", "paths", cwd=tmp_path)
    report = profile(tmp_path, *QEMU, "./paths", 12, 5000, mode, record=["-g"])
    assert whole_share(report) >= 0.99, report["stacks"]
    assert_paths_are_right(folded(Lab(tmp_path, BUILD)), 12, "_start|paths\\+")


def test_java_stacks_are_right(tmp_path, classes):
    report = profile(tmp_path, *JAVA, "-XX:CompileCommand=exclude,Paths::step_3", "-cp", classes, "Paths", 20, 150000,
                     record=["-g"])
    print(report["stacks"])
    # Under qemu, hotasm cannot see the libraries that are loaded later, unless they have samples.
    assert whole_share(report) >= 0.97, report["stacks"]
    assert_paths_are_right(folded(Lab(tmp_path, BUILD)), 20, r"libc\.so.*Thread::run;")


def test_hsdis_prints_every_instruction(classes):
    text = check_call(*JAVA, "-XX:+UnlockDiagnosticVMOptions", "-XX:CompileCommand=print,Split::large", "-cp", classes,
                      "Split", 3, env={**os.environ, "LD_LIBRARY_PATH": str(ARM_BUILD / "lib/hotasm")})
    assert re.search(r"0x[0-9a-f]+: +eor +x\d+, x\d+, x\d+", text) and re.search(r" b\.\w\w +0x0000[0-9a-f]{12}", text)


def test_notes_and_loops_of_compiled_java(tmp_path):
    check_call("javac", "-d", tmp_path, *ROOT.glob("tests/idioms/*.java"))
    profile(
        tmp_path,
        *JAVA,
        "-XX:+UseG1GC",
        "-Xbatch",
        "-XX:-TieredCompilation",
        "-XX:CompileCommand=dontinline,*::with",
        "Corpus",
        *["Fields", "Gather", "ArrayStore", "NewArray", "Lock", "Vectors"] * 4,
    )
    hotasm = BUILD / "bin/hotasm"
    report = Report(json.loads(check_call(hotasm, "report", "--format", "json", "--method", "*::with", cwd=tmp_path)))
    for program, kinds in (
        ("Fields", "field null-check inline-cache stack-bang safepoint-poll"),
        ("Lock", "monitor atomic"),
        ("NewArray", "allocation"),
        ("Gather", "array-length array-element range-check uncommon-trap"),
        ("ArrayStore", "type-check gc-barrier"),
    ):
        assert set(kinds.split()) <= {
            note["kind"] for each in report.instructions(f"{program}::with") for note in each["notes"]
        }
    loops = [loop for loop in report["loops"] if loop["method"].endswith("::with")]
    assert ("Vectors::with", "vectorised") in {(loop["method"], loop["shape"]) for loop in loops}
    for loop in json.loads(check_call(hotasm, "report", "--format", "json", cwd=tmp_path))["loops"][:10]:
        listing = check_call(hotasm, "report", "--loop", loop["number"], "--format", "asm", cwd=tmp_path)
        mca = subprocess.run(
            ["llvm-mca", "-mtriple=aarch64", "-mcpu=a64fx", "-iterations=1"],
            input=listing,
            capture_output=True,
            text=True,
        )
        assert "error" not in mca.stderr, listing + mca.stderr
