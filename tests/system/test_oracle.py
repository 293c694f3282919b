"""Look-ahead's interpreter beside a processor that is single-stepped. No value that it claims to know may differ."""
import platform
from pathlib import Path

import pytest

from harness import ALL_TESTS, BUILD, check_call, jdk, once, slow, source

pytestmark = once
ORACLE = BUILD / "tests/oracle"
# Together, the tests compare ten million instructions under ./dev test --all.
STEPS = 1_000_000 if ALL_TESTS else 25_000
RANDOM_STEPS = 50_000 if ALL_TESTS else 25_000
seeds = pytest.mark.parametrize("seed", range(1, 21 if ALL_TESTS else 2))
EMULATED_STEPS = STEPS // 10
EMULATOR = ["qemu-aarch64", "-cpu", "neoverse-n1"]
CROSS_COMPILER = "gcc" if platform.machine() == "aarch64" else "aarch64-linux-gnu-gcc"
needs_avx512 = pytest.mark.skipif("avx512bw" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX-512")


def assert_agrees(lab, mode, steps, setting, *command):
    """Returns the share of the instructions that were AVX-512's."""
    output = check_call(ORACLE, mode, steps, setting, *command, cwd=lab.folder, timeout=1800)
    compared, evex, known_bits, wrong = map(int, output.splitlines()[-1].split())
    print(f"compared {compared}, of which {evex} of AVX-512")
    assert wrong == 0, output
    # An interpreter that knew nothing would never be wrong.
    assert compared >= steps and known_bits > 64 * compared
    return evex / compared


def room(lab, compiler):
    check_call(compiler, "-nostdlib", "-static", "-Wl,-N", source("room.s"), "-o", lab.folder / "room")
    return lab.folder / "room"


@seeds
def test_random_instructions_with_random_operands(lab, seed):
    assert_agrees(lab, "random", RANDOM_STEPS, seed, room(lab, "gcc"))


@seeds
def test_random_aarch64_instructions_with_random_operands(lab, seed):
    assert_agrees(lab, "random", RANDOM_STEPS // 20, seed, *EMULATOR, room(lab, CROSS_COMPILER))


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O2"), ("gcc", "-O3 -march=native"), ("clang", "-O1"), ("clang", "-O3 -march=native")])
def test_c_and_its_library(lab, compiler, flags):
    assert_agrees(lab, "program", STEPS, 300, lab.cc("assorted.c", *flags.split(), "-lm", compiler=compiler))


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_c_and_its_library_on_aarch64(lab, level):
    program = lab.cc("assorted.c", level, "-static", "-lm", compiler=CROSS_COMPILER)
    assert_agrees(lab, "program", EMULATED_STEPS, 300, *EMULATOR, program)


@needs_avx512
def test_avx512_of_a_compiler_and_the_c_library(lab):
    program = lab.cc("assorted.c", "-O3", "-march=skylake-avx512", "-mprefer-vector-width=512", "-lm", compiler="clang")
    assert assert_agrees(lab, "program", STEPS, 300, program) > 0


def test_rust(lab):
    check_call("rustc", "-O", source("assorted.rs"), "-o", lab.folder / "assorted")
    assert_agrees(lab, "program", STEPS, 300, lab.folder / "assorted")


def test_go(lab):
    check_call("go", "build", "-o", lab.folder / "assorted", source("assorted.go"))
    assert_agrees(lab, "program", STEPS, 300, lab.folder / "assorted")


def assert_jvm_agrees(lab, classes, mode, *flags):
    # The JVM runs for a while between the walks, which then meet its interpreter, its compilers and their code.
    return assert_agrees(lab, "program", 2 * STEPS, 20000, jdk(17) / "bin/java", "-XX:-UsePerfData", *flags, "-cp",
                         classes, "Known", mode, 3600)


def test_jvm(lab, classes):
    assert_jvm_agrees(lab, classes, "merge")


@slow
@needs_avx512
def test_jvm_with_avx512(lab, classes):
    assert assert_jvm_agrees(lab, classes, "vectors", "-XX:UseAVX=3", "-XX:+UnlockDiagnosticVMOptions",
                             "-XX:AVX3Threshold=0") > 0.05
