"""Stacks of code that keeps no frame pointers: how many are whole, and whether they are right."""
import math
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from call_stacks import assert_paths_are_right, folded, share_with, whole_share
from harness import AS_PLAIN_USER, JDK_VERSIONS, ROOT, check_call, jdk, line_of, once, one_case_again, slow, source

# The start of a JVM has a stack that cannot be copied whole, and is over within this many samples.
BOOT_SAMPLES = 200
IN_FIRST_THREAD = "_start;"
IN_OTHER_THREAD = r"\w*clone3?;"
WAYS = {"perf": ([], []), "plain user": (AS_PLAIN_USER, []), "timer": (AS_PLAIN_USER, ["--sampler", "timer"])}
in_each_way = pytest.mark.parametrize("way", WAYS)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def profile(lab, *command, way="perf", whole=0.99, changed=0):
    """Up to `changed` samples may have been walked too late, which depends on the machine's load."""
    prefix, options = WAYS[way]
    report = lab.profile(*command, record=["-g", *options], prefix=prefix)
    print(f"{report['stacks']['whole']} whole of {report.total}")
    # A stack that is walked after its program has ended is unreadable.
    late = min(sum(report["stacks"]["causes"][cause] for cause in ("changed", "unreadable")), changed)
    assert report["stacks"]["whole"] >= whole * (report.total - late), report["stacks"]
    return report


def whole_stacks(lab):
    return Counter({frames: count for frames, count in folded(lab).items() if frames[0] == "_start"})


@pytest.mark.parametrize("way", ["perf", pytest.param("plain user", marks=once), "timer"])
@pytest.mark.parametrize("mode, depth, rounds, start", [("", 200, 15000, IN_FIRST_THREAD),
                                                        pytest.param("thread", 20, 15000, IN_OTHER_THREAD, marks=once),
                                                        ("signal", 12, 15000, IN_FIRST_THREAD)],
                         ids=["200 deep", "thread", "signal"])
def test_paths_in_c(lab, way, mode, depth, rounds, start):
    report = profile(lab, lab.cc("paths/paths.c", "-fomit-frame-pointer"), depth, rounds, mode, way=way)
    stacks = folded(lab)
    assert_paths_are_right(stacks, depth, start)
    assert stacks.total() == report.total and not report.diagnostic("broken-stacks")
    assert share_with(stacks, r"leaf_\d;.*clock_gettime") > 0.3


@one_case_again
@in_each_way
def test_stack_larger_than_any_copy(lab, way):
    profile(lab, lab.cc("paths/paths.c"), 10, 40000, "large", way=way, changed=math.inf)
    assert_paths_are_right(whole_stacks(lab), 10, "_start;.*;main;(large_frame;){200}run_rounds;")


@pytest.mark.parametrize("way, flags", [("perf", []), ("perf", ["-fno-omit-frame-pointer"]), ("timer", [])])
def test_paths_through_a_buffer_that_was_never_touched(lab, way, flags):
    # Without frame pointers, the samples that come before hotasm's first walk end at the buffer.
    profile(lab, lab.cc("paths/buffer.c", *flags), way=way, changed=0 if flags else 400)
    stacks = Counter({frames: count for frames, count in folded(lab).items() if frames[0] != "with_buffer"})
    assert_paths_are_right(stacks, 1, "(.*;)?main;")


def test_timer_sampler_causes_no_fault_beside_a_coroutines_stack(lab):
    program = lab.cc("paths/beside_faults.c")
    if subprocess.run(program).returncode == 2:
        pytest.skip("this user may not use userfaultfd")
    assert whole_share(lab.profile(program, record=["-g", "--sampler", "timer"], timeout=60)) > 0.9


@once
@pytest.mark.parametrize("flags", [["-static"], ["-fno-asynchronous-unwind-tables"],
                                   ["-fno-asynchronous-unwind-tables", "-g0", "-fno-omit-frame-pointer"]],
                         ids=["static", "only .debug_frame", "only frame pointers"])
def test_paths_in_c_with_other_tables(lab, flags):
    profile(lab, lab.cc("paths/paths.c", *flags), 30, 10000)
    assert_paths_are_right(folded(lab), 30, IN_FIRST_THREAD)


@once
def test_paths_in_cpp_through_exceptions(lab):
    # Just before it lands in a handler, libgcc overwrites its own frame with the handler's registers.
    profile(lab, lab.cc("paths/paths.cc", compiler="g++"), 50, 30000, whole=0.95)
    assert_paths_are_right(whole_stacks(lab), 50, IN_FIRST_THREAD)


@once
@needs("rustc")
def test_paths_in_rust(lab):
    check_call("rustc", "-O", "-g", source("paths/paths.rs"), "-o", lab.folder / "paths")
    profile(lab, lab.folder / "paths", 200, 20000)
    assert_paths_are_right(folded(lab), 200, IN_OTHER_THREAD)


@needs("go")
@pytest.mark.parametrize("flags", [pytest.param([], marks=once), ["-ldflags=-s -w"]], ids=["as built", "stripped"])
def test_paths_in_go(lab, flags):
    check_call("go", "build", *flags, "-o", lab.folder / "paths", source("paths/paths.go"))
    profile(lab, lab.folder / "paths", 40, 30000, whole=0.98)
    assert_paths_are_right(folded(lab), 40, "runtime.goexit")


@once
@needs("node")
def test_paths_in_node(lab):
    # V8 does not tell what it has inlined.
    profile(lab, "node", "--no-turbo-inlining", source("paths/paths.js"), 40, 10000)
    assert_paths_are_right(folded(lab), 40, IN_FIRST_THREAD)


@once
@pytest.mark.parametrize("command", [
    "gzip -c data", "xz -c data",
    "sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n where i < 1500000) "
    "select count(distinct i * 7919 % 100003) from n'",
    "python3 -c 'import json\nfor i in range(200000): json.loads(json.dumps([i, {1: str(i)}]))'",
], ids=lambda command: command.split()[0])
def test_programs_of_the_distribution(lab, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    with open(sys.executable, "rb") as file:
        (lab.folder / "data").write_bytes(file.read(3 << 20) * (6 if "gzip" in command else 1))
    assert profile(lab, "sh", "-c", f"exec {command} >/dev/null").total > 200


def profile_java(lab, classes, version, flags, *arguments, **options):
    return profile(lab, jdk(version) / "bin/java", "-XX:CompileCommand=quiet", *flags, "-cp", classes, "Paths",
                   *arguments, changed=BOOT_SAMPLES, **options)


def on_jdks(*quick):
    return pytest.mark.parametrize("version", [each if each in quick else pytest.param(each, marks=slow)
                                               for each in JDK_VERSIONS])


# Calls go both ways between compiled and interpreted code.
MIXED = ["-XX:CompileCommand=exclude,Paths::step_3", "-XX:CompileCommand=exclude,Paths::leaf_1"]


@once
@on_jdks(*JDK_VERSIONS)
def test_paths_in_java(lab, classes, version):
    profile_java(lab, classes, version, MIXED, 100, 60000)
    assert_paths_are_right(folded(lab), 100, IN_OTHER_THREAD + ".*Thread::run;")


@once
@on_jdks(8, 25)
def test_paths_in_code_of_c1_which_pushes_the_arguments_of_stubs(lab, classes, version):
    profile_java(lab, classes, version, ["-XX:TieredStopAtLevel=1"], 10, 60000)
    stacks = folded(lab)
    assert_paths_are_right(stacks, 10, IN_OTHER_THREAD)
    assert share_with(stacks, "slow_subtype_check") > 0.01


@on_jdks(17)
@pytest.mark.parametrize("way", ["plain user", "timer"])
def test_paths_in_java_without_privilege(lab, classes, version, way):
    profile_java(lab, classes, version, MIXED, 100, 100000, way=way)
    assert_paths_are_right(folded(lab), 100, IN_OTHER_THREAD)


@once
@on_jdks(8, 25)
def test_interpreted_frames_have_their_methods_and_lines(lab, classes, version):
    profile_java(lab, classes, version, ["-Xint"], 20, 40000)
    assert_paths_are_right(folded(lab), 20, IN_OTHER_THREAD)
    assert not share_with(folded(lab), "Paths::work;Paths::count(;|$)")
    lab.hotasm("report", "--format", "pprof", "-o", "out.pb.gz")
    if shutil.which("go"):
        top = check_call("go", "tool", "pprof", "-top", "-cum", "-lines", lab.folder / "out.pb.gz")
        line = line_of("Paths.java", "the first step's call")
        assert re.search(r"%  Paths::step_1 Paths.java:(\d+)", top)[1] == str(line)


@once
@on_jdks(11, 21)
def test_paths_through_native_code_and_back(lab, classes, version):
    include = jdk(version) / "include"
    library = lab.cc("paths/paths_jni.c", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux",
                     output="libpaths.so")
    profile_java(lab, classes, version, MIXED, 20, 150000, library)
    stacks = folded(lab)
    assert_paths_are_right(stacks, 20, IN_OTHER_THREAD)
    assert share_with(stacks, "Paths::throughNativeCode;.*Java_Paths_throughNativeCode;.*;Paths::goOn") > 0.3


@once
@pytest.mark.parametrize("version", [21, 25])
def test_mounted_frames_of_a_virtual_thread(lab, classes, version):
    profile_java(lab, classes, version, [], 10, 150000, "virtual", whole=0.97)
    stacks = folded(lab)
    assert share_with(stacks, IN_OTHER_THREAD + r".*ForkJoinWorkerThread::run;.*Continuation::run;"
                      r".*Paths::step_\d;.*Paths::leaf_\d;Paths::work") > 0.2


@on_jdks(17)
def test_paths_in_an_attached_jvm(lab, classes, spawn, version):
    jvm = spawn(jdk(version) / "bin/java", "-XX:CompileCommand=quiet", *MIXED, "-cp", classes, "Paths", 50, 0)
    assert jvm.stdout.readline() == "ready\n"
    recorder = lab.start("record", "-g", "-e", "cpu-clock", "-p", jvm.pid)
    lab.wait_for_samples(1500)
    recorder.terminate()
    recorder.communicate()
    assert whole_share(lab.report()) >= 0.99
    assert_paths_are_right(folded(lab), 50, IN_OTHER_THREAD)


@once
@on_jdks(17)
def test_javac(lab, version):
    sources = [*ROOT.glob("tests/programs/*.java"), *ROOT.glob("tests/workloads/*.java")]
    profile(lab, jdk(version) / "bin/javac", "-encoding", "UTF-8", "-d", lab.folder, *sources, changed=BOOT_SAMPLES)
    assert share_with(folded(lab), "Main::main;.*JavaCompiler::attribute;") > 0.03


@pytest.mark.parametrize("sampler", ["perf", "timer"])
def test_interpreted_method_is_named_without_stacks(lab, classes, sampler):
    report = lab.profile("java", "-Xint", "-cp", classes, "Paths", 200, 5000, record=["--sampler", sampler])
    assert report["stacks"] is None
    assert report.share(name="Paths::goOn") > 5, report["methods"][:8]


@once
@needs("perf")
def test_import_unwinds_what_perf_copied(lab):
    program = lab.cc("paths/paths.c")
    check_call("perf", "record", "-N", "-e", "cpu-clock:u", "-F", 997, "--call-graph", "dwarf", "-o", "perf.data",
               program, 20, 10000, cwd=lab.folder)
    lab.hotasm("import", "perf.data")
    assert whole_share(lab.report()) >= 0.99
    assert_paths_are_right(folded(lab), 20, IN_FIRST_THREAD)


def test_stack_memory_is_never_stored(lab):
    program = lab.cc("paths/paths.c")
    report = profile(lab, program, 5, 10000, "large", changed=math.inf)
    recording = (lab.folder / "profile.hotasm").read_bytes()
    assert bytes([123]) * 32 not in recording and len(recording) < 200_000 + 100 * report.total
