"""What look-ahead reports of programs that know their own truth: tests/programs/known.c and Known.java."""
import ctypes
import json
import re
import secrets
import struct
import subprocess
from pathlib import Path

import pytest

from harness import (ALL_TESTS, AS_PLAIN_USER, BUILD, CPU_CLOCK, IS_ROOT, JDK_VERSIONS, SANITIZED, compile_c, jdk, once,
                     slow, source, wait_until)
from mono_programs import CONTAINED, assembly

MEASURED = ["--window", "measured", "--method", "*"]
TIMER = ["--sampler", "timer"]
POINTS = 0.03
# Under the sanitizers a walk costs several times as much, so it takes longer to earn as many.
SECONDS = 4 if SANITIZED else 1.5
# The values are spread evenly below 96, and the branch tests for those below 30.
RANDOM_RATE = 30 / 96
jdks = pytest.mark.parametrize("version", JDK_VERSIONS if ALL_TESTS else [8, 25])


@pytest.fixture(scope="module")
def known(shared_folder):
    return compile_c("known.c", shared_folder / "known")


@pytest.fixture
def java(classes):
    """With -Xbatch, the warm-up waits for a compiler that a busy machine holds up."""
    return lambda version, *flags: [jdk(version) / "bin/java", "-XX:+UseSerialGC", "-Xbatch", *flags, "-cp", classes,
                                    "Known"]


def observed(report, method):
    """What was seen of the instructions of a method, those that ran most first."""
    seen = [{**each["observed"], "text": each["text"]} for each in report.instructions(method) if each["observed"]]
    return sorted(seen, key=lambda each: -each["executions"])


def data_branch(report, method):
    """Of the branches that ran often, this gives the one that is most evenly split."""
    branches = [each for each in observed(report, method) if each["taken"] is not None]
    return min((each for each in branches if each["executions"] > branches[0]["executions"] / 2),
               key=lambda each: abs(each["taken"] - 0.5))


def rarer_side(branch):
    return min(branch["taken"], 1 - branch["taken"])


def shares(rows):
    return {row["name"]: row["share"] for row in rows}


def skip_if_reading_is_forbidden(user):
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if (user or not IS_ROOT) and scope.exists() and int(scope.read_text()):
        pytest.skip("kernel.yama.ptrace_scope keeps a plain user from reading another process")


def record_attached(lab, pid, samples, user):
    recorder = lab.start("record", *CPU_CLOCK, "-p", pid, prefix=user)
    lab.wait_for_samples(samples)
    recorder.terminate()
    recorder.communicate()


def unpacked(recording):
    """The records of all frames, as docs/recording-format.md lays them out."""
    zstd, records, at = ctypes.CDLL("libzstd.so.1"), b"", 16
    while at < len(recording):
        size, whole_size = struct.unpack_from("<II", recording, at + 8)
        body = ctypes.create_string_buffer(whole_size)
        assert zstd.ZSTD_decompress(body, whole_size, recording[at + 24:at + 24 + size], size) == whole_size
        records, at = records + body.raw, at + 24 + size
    return records


@pytest.mark.one_case_again
@pytest.mark.parametrize("options, prefix", [([], []), (["-g"], AS_PLAIN_USER), (TIMER, AS_PLAIN_USER)])
def test_random_branch_has_its_rate_and_is_unpredictable(lab, known, options, prefix):
    report = lab.profile(known, "random", SECONDS, record=options, report=MEASURED, prefix=prefix)
    branch = data_branch(report, "filter")
    assert rarer_side(branch) == pytest.approx(RANDOM_RATE, abs=POINTS)
    assert branch["mispredicted"] == pytest.approx(RANDOM_RATE, abs=0.1)
    assert re.search(r"taken \d+%.*unpredictable", lab.hotasm("report", *MEASURED).stdout)


@once
def test_sorted_and_periodic_branches_are_told_from_a_random_one_and_diff_says_so(lab, known):
    reports = {}
    for mode in ("sorted", "periodic", "random"):
        reports[mode] = lab.profile(known, mode, 1.5, report=MEASURED)
        (lab.folder / "profile.hotasm").rename(lab.folder / mode)
    periodic = data_branch(reports["periodic"], "filter")
    assert rarer_side(periodic) == pytest.approx(0.3, abs=POINTS) and periodic["mispredicted"] < POINTS
    assert max(each["mispredicted"] for each in observed(reports["sorted"], "filter")
               if each["mispredicted"] is not None) < POINTS
    diff = json.loads(lab.hotasm("diff", "--window=measured", "--format=json", "periodic", "random").stdout)
    assert '"predictability"' in json.dumps(diff)


@once
def test_walk_goes_on_in_a_caller_where_the_program_has_cleared_its_data(lab, known):
    report = lab.profile(known, "session", 2 * SECONDS, report=MEASURED)
    assert rarer_side(data_branch(report, "session")) == pytest.approx(RANDOM_RATE, abs=POINTS)


@once
def test_walk_goes_past_the_clock_and_one_that_a_system_call_cuts_gives_no_rate(lab, known):
    report = lab.profile(known, "halves", SECONDS, report=MEASURED)
    assert data_branch(report, "halves")["taken"] == pytest.approx(0.5, abs=2 * POINTS)
    report = lab.profile(known, "halves", SECONDS, 1, report=MEASURED)
    assert {each["taken"] for each in observed(report, "halves")} == {None}
    assert "such as a system call" in report.diagnostic("look-ahead")


@once
def test_branch_on_data_that_the_program_has_overwritten_gets_no_rate(lab, known):
    """The branch is taken half of the time, but a walk finds the array partitioned already, or filled anew."""
    report = lab.profile(known, "sort", SECONDS, report=MEASURED)
    branches = [each for each in observed(report, "sort") if each["text"].startswith("j") and
                not each["text"].startswith("jmp") and each["executions"] > 1000]
    assert any(each["taken"] is None for each in branches) and any(each["taken"] is not None for each in branches)
    assert all(rarer_side(each) < POINTS for each in branches if each["taken"] is not None)
    assert "overwrites as it goes" in report.diagnostic("look-ahead")


@once
def test_rare_work_is_not_left_out_of_an_estimate(lab, known):
    report = lab.profile(known, "rarely", 2, report=MEASURED)
    assert report["work_per_op"] is None and "no count of instructions" in report.diagnostic("look-ahead")


@once
def test_strides_and_chains_of_loads(lab, known):
    assert 520 * 8 in [each["stride"] for each in observed(lab.profile(known, "columns", 1, report=MEASURED),
                                                           "by_columns")]
    for mode, is_chained in (("scatter", False), ("chase", True)):
        [load] = [each for each in observed(lab.profile(known, mode, 1.5, report=MEASURED), mode)
                  if (each["new_lines"] or 0) > 0.9]
        assert load["stride"] is None and load["chained"] == pytest.approx(is_chained, abs=0.05)


def test_targets_of_a_call(lab, known):
    report = lab.profile(known, "dispatch", SECONDS, report=MEASURED)
    [call] = [each for each in observed(report, "dispatch") if each["targets"]]
    assert shares(call["targets"]) == pytest.approx({"half": 0.5, "quarter": 0.25, "eighth": 0.125,
                                                     "other_eighth": 0.125}, abs=POINTS)
    assert re.search(r"goes to half \d+%, quarter", lab.hotasm("report", *MEASURED).stdout)


def test_loop_through_a_jump_table_is_found(lab, known):
    report = lab.profile(known, "switch", SECONDS, report=MEASURED)
    assert max(loop["samples"][0] for loop in report["loops"]) > 0.8 * report.total
    assert any(len(each["targets"]) == 6 for each in observed(report, "interpret"))


@once
@pytest.mark.parametrize("neighbour, kinds", [(1, {"false"}), (0, {"true"}), (32, set())])
def test_threads_that_share_a_line_are_seen_at_their_bytes(lab, known, neighbour, kinds):
    report = lab.profile(known, "share", 2, neighbour, report=MEASURED)
    lines = [line for each in observed(report, "count_first") for line in each["shared_lines"]]
    assert {line["kind"] for line in lines} == kinds and observed(report, "count_first")
    for line in lines:
        assert line["other_method"] == "count" and line["other_tid"] != line["tid"]
        assert set(line["reads"] + line["writes"]) == set(range(8))
        assert set(line["other_reads"] + line["other_writes"]) == set(range(8 * neighbour, 8 * neighbour + 8))


def counted_and_estimated(lab, command, size):
    """The oracle steps the same process that was recorded, since a JVM may compile otherwise in another."""
    (lab.folder / "operations").write_bytes(bytes(4096))
    stepped = lab.hotasm("record", "--", BUILD / "tests/oracle", "count", 20000, 1000, *command, "work", 6, size)
    report = lab.report("--window", "measured")
    assert report["work_per_op"], report.diagnostic("look-ahead")
    return float(stepped.stdout.splitlines()[-1]), report["work_per_op"]["instructions"]


@once
@pytest.mark.parametrize("size", [150, *([0, 20000, 140000] if ALL_TESTS else [])])
def test_instructions_of_an_operation_in_c(lab, known, size):
    counted, estimated = counted_and_estimated(lab, [known], size)
    assert estimated == pytest.approx(counted, rel=0.02)


@once
@pytest.mark.parametrize("version", JDK_VERSIONS if ALL_TESTS else [25])
@pytest.mark.parametrize("size", [100, *([1, 100000] if ALL_TESTS else [])])
def test_instructions_of_an_operation_in_java(lab, java, version, size):
    command = java(version, "-XX:CompileCommand=dontinline,Known::work" if size > 100 else "-XX:+Inline")
    counted, estimated = counted_and_estimated(lab, command, size)
    assert estimated == pytest.approx(counted, rel=0.02)


@once
@jdks
def test_java_branch_and_stride(lab, java, version):
    report = lab.profile(*java(version, "-XX:LoopUnrollLimit=0", "-XX:CompileCommand=dontinline,Known::filter"),
                         "random", 1, report=MEASURED)
    assert rarer_side(data_branch(report, "Known::filter")) == pytest.approx(RANDOM_RATE, abs=POINTS)
    assert 4 in [each["stride"] for each in observed(report, "Known::filter")]


@pytest.mark.parametrize("version, flags, options", [
    pytest.param(8, [], [], marks=once), pytest.param(17, ["-XX:-UseCompressedClassPointers"], TIMER, marks=once),
    pytest.param(25, ["-XX:+UseCompactObjectHeaders"], [], marks=once),
    *[(version, [], []) for version in JDK_VERSIONS[1:] if ALL_TESTS]])
def test_java_receivers(lab, java, version, flags, options):
    report = lab.profile(*java(version, *flags, "-XX:CompileCommand=dontinline,Known::dispatch"), "dispatch",
                         SECONDS, record=options, report=MEASURED)
    calls = [each for each in observed(report, "Known::dispatch") if each["receivers"]]
    assert len(calls) >= 2
    for call in calls[:2]:
        assert shares(call["receivers"]) == pytest.approx(
            {"Known$Half": 0.5, "Known$Quarter": 0.25, "Known$Eighth": 0.125, "Known$OtherEighth": 0.125}, abs=POINTS)


@once
@jdks
def test_constants_in_java_are_named(lab, java, version):
    report = lab.profile(*java(version, "-XX:CompileCommand=dontinline,Known::constants"), "constants", 0.5,
                         report=[*MEASURED, "--print-margin=1000"])
    notes = {note["text"] for each in report.instructions("Known::constants") for note in each["notes"]}
    for name in ("class Known$Quarter", "class Known$OtherEighth", "constant StringBuilder", "Known.hits"):
        assert any(name in note for note in notes), (name, notes)
    assert {note["text"] for each in report.instructions("Known::constants") if each["text"].startswith("incl")
            for note in each["notes"] if note["kind"] == "field"} <= {"field Known.hits"}


@once
@pytest.mark.parametrize("user", [pytest.param([], marks=slow), AS_PLAIN_USER], ids=["own user", "plain user"])
def test_attached_jvm(lab, java, spawn, user):
    skip_if_reading_is_forbidden(user)
    jvm = spawn(*user, *java(17, "-XX:CompileCommand=dontinline,Known::dispatch"), "dispatch", 600)
    wait_until(lambda: subprocess.run([*user, jdk(17) / "bin/jcmd", str(jvm.pid), "VM.version"], capture_output=True,
                                      env=lab.environment()).returncode == 0)
    record_attached(lab, jvm.pid, 2500, user)
    calls = [each for each in observed(lab.report("--method", "*"), "Known::dispatch") if each["receivers"]]
    assert shares(calls[0]["receivers"])["Known$Half"] == pytest.approx(0.5, abs=POINTS)


@once
def test_program_that_a_plain_user_attaches_to(lab, known, spawn):
    skip_if_reading_is_forbidden(AS_PLAIN_USER)
    program = spawn(*AS_PLAIN_USER, known, "random", 600)
    wait_until(lambda: Path(f"/proc/{program.pid}/exe").resolve() == known)
    record_attached(lab, program.pid, 1000 * SECONDS, AS_PLAIN_USER)
    branch = data_branch(lab.report("--method", "*"), "filter")
    assert rarer_side(branch) == pytest.approx(RANDOM_RATE, abs=POINTS) and branch["mispredicted"] > 0.2


@once
def test_hot_loop_gets_figures_after_code_that_is_dear_to_walk(lab, known):
    """The shuffle before the chase reads so much memory that a few walks of it use up what the run has earned."""
    [load] = [each for each in observed(lab.profile(known, "chase", 0.5, report=["--method", "*"]), "chase")
              if (each["new_lines"] or 0) > 0.9]
    assert load["chained"] > 0.95 and load["footprint"] > 8 << 20


def test_threads_and_times_select_observations(lab, known):
    whole = lab.profile(known, "share", 1.5, 32, report=["--method", "*"])
    main = lab.report("--method", "*", "--thread", min(thread["tid"] for thread in whole["threads"]))
    assert observed(whole, "count") and observed(main, "count_first") and not observed(main, "count")
    early, late = (lab.report(*times)["look_ahead"]["walks"] for times in (["--to=1s"], ["--from=1s"]))
    assert early and late and early + late == whole["look_ahead"]["walks"]


@pytest.mark.one_case_again
@pytest.mark.parametrize("options", [["-g"], TIMER])
def test_no_secret_of_the_program_is_in_the_recording(lab, known, options):
    secret = secrets.token_bytes(32)
    (lab.folder / "secret").write_bytes(secret)
    with open(lab.folder / "secret") as given:
        report = lab.profile(known, "secret", SECONDS, record=options, report=MEASURED, stdin=given)
    assert observed(report, "keep_secret")
    kept = unpacked((lab.folder / "profile.hotasm").read_bytes())
    assert b"keep_secret" in kept
    for at in range(0, 32, 8):
        word = int.from_bytes(secret[at:at + 8], "little")
        # Most numbers in a recording have seven bits to a byte. Five bytes of either form would not match by chance.
        assert secret[at:at + 5] not in kept and secret[at + 3:at + 8] not in kept
        assert bytes(word >> shift & 127 | 128 for shift in range(7, 49, 7)) not in kept


def test_it_can_be_turned_off(lab, known):
    report = lab.profile(known, "random", 0.2, record=["--no-look-ahead"], report=MEASURED)
    assert report["look_ahead"] is None and not observed(report, "filter") and report.instructions("filter")


def test_program_whose_memory_cannot_be_read_gets_a_note_and_no_figures(lab, known):
    report = lab.profile(known, "hidden", SECONDS, report=MEASURED, prefix=AS_PLAIN_USER)
    assert "could not read the program's memory" in report.diagnostic("look-ahead") and not observed(report, "filter")


@once
@pytest.mark.parametrize("runtime", ["node", "mono"])
def test_other_jits_are_walked(lab, shared_folder, runtime):
    if runtime == "node":
        report = lab.profile("node", source("split.js"), 1500)
    else:
        report = lab.profile("mono", assembly(shared_folder, "Split"), 2, prefix=CONTAINED)
    hottest = observed(report, report["methods"][0]["name"])
    assert any(each["taken"] is not None and rarer_side(each) < 0.01 for each in hottest)
