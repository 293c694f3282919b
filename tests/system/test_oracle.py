"""Look-ahead's interpreter beside a processor that is single-stepped. No value that it claims to know may differ."""
import platform

import pytest

from harness import ALL_TESTS, BUILD, check_call, jdk, once, source

pytestmark = once
ORACLE = BUILD / "tests/oracle"
# Together, the tests compare ten million instructions under ./dev test --all.
STEPS = 1_000_000 if ALL_TESTS else 25_000
RANDOM_STEPS = 50_000
seeds = pytest.mark.parametrize("seed", range(1, 21 if ALL_TESTS else 2))
EMULATED_STEPS = STEPS // 10
EMULATOR = ["qemu-aarch64", "-cpu", "neoverse-n1"]
CROSS_COMPILER = "gcc" if platform.machine() == "aarch64" else "aarch64-linux-gnu-gcc"


def assert_agrees(lab, mode, steps, setting, *command):
    output = check_call(ORACLE, mode, steps, setting, *command, cwd=lab.folder, timeout=1800)
    compared, known_bits, wrong = map(int, output.splitlines()[-1].split())
    print(f"compared {compared}")
    assert wrong == 0, output
    # An interpreter that knew nothing would never be wrong.
    assert compared >= steps and known_bits > 64 * compared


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


def test_rust(lab):
    check_call("rustc", "-O", source("assorted.rs"), "-o", lab.folder / "assorted")
    assert_agrees(lab, "program", STEPS, 300, lab.folder / "assorted")


def test_go(lab):
    check_call("go", "build", "-o", lab.folder / "assorted", source("assorted.go"),
               env=lab.environment(GOCACHE=str(lab.folder / "cache"), GOPATH=str(lab.folder / "go")))
    assert_agrees(lab, "program", STEPS, 300, lab.folder / "assorted")


def test_jvm(lab, classes):
    assert_agrees(lab, "program", 2 * STEPS, 20000, jdk(17) / "bin/java", "-XX:-UsePerfData", "-cp", classes, "Known",
                  "merge", 3600)
