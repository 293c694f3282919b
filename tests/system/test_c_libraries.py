"""The agents work in programs whose C library is glibc 2.17 or musl."""
import shutil
from pathlib import Path

import pytest

from c_libraries import (MUSL_LOADER, java_with_c_library, newest_glibc_needed, old_glibc, on_x86, unresolved,
                         with_c_library)
from harness import BUILD, CACHE, STEADY_BUSY, check_call, jdk, once, slow
from mono_programs import CONTAINED, assembly

pytestmark = [once, on_x86]
PORTABLE = BUILD / "portable"


def agents():
    """Those of the build, and those that the jar and the tarball have. Only the latter's hsdis brings its library."""
    built = [*BUILD.glob("lib/hotasm/lib*.so"), *PORTABLE.glob("lib/hotasm/*.so")]
    assert len(built) >= 10
    return built


def test_nothing_asks_for_a_newer_glibc_than_is_promised():
    assert [file for file in [*agents(), *PORTABLE.glob("lib/hotasm/bundled/*")]
            if newest_glibc_needed(file) > (2, 17)] == []
    for name in ("bin/hotasm", "lib/hotasm/signal-witness", "lib/hotasm/self-test-workload"):
        assert (2,) < newest_glibc_needed(PORTABLE / name) <= (2, 28)


@pytest.mark.parametrize("kind", ["2.17", "musl"])
def test_the_loader_finds_every_symbol_of_every_agent(kind):
    libraries = None if kind == "musl" else old_glibc(kind)
    loader = libraries / "ld-linux-x86-64.so.2" if libraries else MUSL_LOADER
    assert [line for file in agents() for line in unresolved(loader, file, libraries)] == []
    assert unresolved(loader, BUILD / "bin/hotasm", libraries), "the check cannot fail"


@pytest.mark.parametrize("kind, version, sampler", [
    ("2.17", 8, "timer"), ("musl", 8, "perf"),
    *(pytest.param(*case, marks=slow) for case in [("2.17", 8, "perf"), ("musl", 8, "timer"), ("2.17", 21, "perf"),
                                                   ("2.17", 25, "timer")])])
def test_java_code_has_names_and_lines_behind_a_script(lab, classes, kind, version, sampler):
    java = java_with_c_library(kind, jdk(version), lab.folder / "jdk")
    report = lab.profile("sh", "-c", '"$@"; exit $?', "sh", java, "-Xbatch", "-cp", classes, "Split", 0.4,
                         record=["--sampler", sampler])
    multiply = next(each for each in report.instructions("Split::large") if each["text"].startswith("imul"))
    assert multiply["frames"][0]["file"] == "Split.java" and report.share("sources", name="unknown") < 5


@pytest.mark.parametrize("kind", [pytest.param("2.17", marks=slow), "musl"])
def test_the_agent_is_attached_to_a_running_jvm(lab, spawn, classes, kind):
    jvm = spawn(java_with_c_library(kind, jdk(8), lab.folder / "jdk"), *STEADY_BUSY, "-cp", classes, "Busy", "alpha")
    assert jvm.stdout.readline() == "ready\n"
    assert ("musl" if kind == "musl" else "libc-2.17.so") in Path(f"/proc/{jvm.pid}/maps").read_text()
    lab.hotasm("record", "-p", jvm.pid, "--duration", "500ms")
    assert lab.report()["methods"][0]["name"] == "Busy::alpha"


@pytest.mark.parametrize("kind", [pytest.param("2.17", marks=slow), "musl"])
def test_monos_code_has_names(lab, shared_folder, kind):
    program = assembly(shared_folder, "Spin")
    # Debian's Mono needs a newer glibc.
    mono = Path(shutil.which("mono")).resolve() if kind == "musl" else CACHE / "mono/bin/mono-sgen"
    if not mono.exists():
        pytest.skip("conda-forge's Mono is not installed")
    report = lab.profile(with_c_library(kind, mono, lab.folder / "mono"), program, prefix=CONTAINED,
                         env={"MONO_PATH": str(mono.parents[1] / "lib/mono/4.5")})
    assert "imul" in report.mnemonics("Spin::Churn")


@pytest.mark.parametrize("kind", ["2.17", "musl"])
def test_hsdis_decodes(lab, kind):
    if kind == "musl":
        caller = lab.cc("hsdis_caller.c", compiler="musl-gcc")
    else:
        sysroot = old_glibc(kind).parent
        caller = lab.cc("hsdis_caller.c", f"--sysroot={sysroot}", f"-B{sysroot}/usr/lib64", f"-L{sysroot}/lib64",
                        "-ldl", f"-Wl,--dynamic-linker={sysroot}/lib64/ld-linux-x86-64.so.2",
                        f"-Wl,--disable-new-dtags,-rpath,{sysroot}/lib64")
    assert check_call(caller, PORTABLE / "lib/hotasm/hsdis-amd64.so", "old", "", "06c3") == ".byte  0x06\nret\n"
