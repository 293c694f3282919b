import json
import os
import random
import re
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import pytest

from harness import (ALL_TESTS, AS_PLAIN_USER, CPU_CLOCK, FAST_RATE, ROOT, STEADY_BUSY, Report, as_stranger, needs_root,
                     once, one_case_again, slow, wait_until)

samplers = pytest.mark.parametrize("sampler", ["perf", "timer"])


def program_of(recorder):
    return int(wait_until(Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text))


@samplers
def test_program_outlives_a_killed_hotasm_and_the_recording_has_its_jit_code(lab, classes, sampler):
    recorder = lab.start("record", "--sampler", sampler, "--", "java", *STEADY_BUSY, "-cp", classes, "Busy", "alpha",
                         stdin=subprocess.PIPE)
    lab.wait_for_samples(300 if sampler == "timer" else 1200)
    recorder.kill()
    recorder.wait()
    assert recorder.communicate() == ("ready\ndone\n", "")
    report = lab.report()
    assert report.diagnostic("truncated") and "shr" in report.mnemonics("Busy::alpha")
    [workspace] = lab.temporary.iterdir()
    os.utime(workspace, (0, 0))
    lab.hotasm("record", "--", "true")
    assert lab.leftovers() == []


@one_case_again
@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGABRT])
def test_killed_program_leaves_all_its_samples_and_says_truncated(lab, classes, death):
    recorder = lab.start("record", "--", "java", "-cp", classes, "Split", 100, prefix=["prlimit", "--core=0"])
    seen = lab.wait_for_samples(1200)
    os.kill(program_of(recorder), death)
    assert recorder.wait() == -death
    report = lab.report()
    assert report.total >= seen.total and "imul" in report.mnemonics("Split::large")
    assert "ended by a signal" in report.diagnostic("truncated") and lab.leftovers() == []


@once
def test_kills_at_random_moments_never_give_wrong_data(lab):
    program, chance = lab.cc("split.c"), random.Random(1)
    for _ in range(200 if ALL_TESTS else 12):
        (lab.folder / "profile.hotasm").unlink(missing_ok=True)
        recorder = lab.start("record", *CPU_CLOCK, "-F", 5000, "--", program, 0.7)
        time.sleep(chance.choice([0.02, 0.9]) * chance.random())
        recorder.kill()
        assert recorder.communicate()[0].count("truth") in (0, 3)
        reading = lab.start("report", "--format", "json")
        output, errors = reading.communicate()
        assert reading.returncode in (0, 1) and (output or "No such file" in errors)
        if reading.returncode == 0:
            report = Report(json.loads(output))
            report.assert_adds_up()
            assert report.share("sources", name="unknown") == 0
            # The first few samples are the loader's.
            assert report["methods"][0]["name"] == "large" or report.total < 100
            assert report.diagnostic("truncated") or report["lines"][0]["line"]


def test_cut_and_flipped_recordings_are_never_shown_as_good(lab, classes):
    whole = lab.profile("java", "-cp", classes, "Split", 1.5)
    contents, chance = (lab.folder / "profile.hotasm").read_bytes(), random.Random(2)
    for round_number in range(1000 if ALL_TESTS else 60):
        at, broken = chance.randrange(len(contents)), bytearray(contents)
        broken[at] ^= 1 << chance.randrange(8)
        (lab.folder / "broken").write_bytes(broken if round_number % 2 else contents[:at])
        reading = lab.start("report", "broken", "--format", "json")
        output, errors = reading.communicate(timeout=60)
        assert reading.returncode in (0, 1) and (output or errors.startswith("hotasm: "))
        if output:
            report = Report(json.loads(output))
            report.assert_adds_up()
            assert report.diagnostic("damaged") or report.diagnostic("truncated")
            assert report.weight(name="Split::large") <= whole.weight(name="Split::large")


@samplers
@pytest.mark.parametrize("prefix", [pytest.param([], marks=once), AS_PLAIN_USER], ids=["as-is", "plain-user"])
def test_deleted_libraries_at_one_address_each_keep_their_own_code(lab, sampler, prefix):
    for name in ("first", "second"):
        lab.cc("plugin.c", "-shared", "-fPIC", f"-DNAME={name}", output=name)
    report = lab.profile(lab.cc("loader.c"), "first", "second", record=["--sampler", sampler, *FAST_RATE],
                         prefix=prefix)
    report.assert_matches_truth(at_most=4)
    assert len(set(re.findall(r"at (\w+)", report.output))) == 1
    assert "shr" in report.mnemonics("first") and report.share("sources", name="libplugin.so") > 80


@once
def test_files_past_the_limits_are_refused_quickly_under_a_memory_cap(lab):
    def frame(plain_size, body):
        header = b"\xf7hfr" + struct.pack("<4I", 0, len(body), plain_size, zlib.crc32(body))
        return header + struct.pack("<I", zlib.crc32(header)) + body

    # A zstd frame of 400 blocks, each of which is one byte repeated 128 Ki times.
    bomb = b"\x28\xb5\x2f\xfd\x00\x58" + b"\x02\x00\x10\x04" * 399 + b"\x03\x00\x10\x04"
    start = (ROOT / "tests/data/format-1.hotasm").read_bytes()[:16]
    for contents in (frame(400 << 17, bomb) * 1000, frame(2 ** 32 - 1, bytes(1 << 20))):
        (lab.folder / "huge").write_bytes(start + contents)
        refusal = lab.hotasm("report", "huge", status=1, prefix=["prlimit", f"--as={48 << 20}", "--cpu=5"])
        assert "past the format's limits" in refusal.stderr


def test_program_rebuilt_between_two_runs_is_two_programs(lab):
    one, two = lab.cc("split.c"), lab.cc("family.c")
    script = f"cp {one} a; ./a 0.4; cp {two} a; ./a again"
    report = lab.profile("sh", "-c", script, record=FAST_RATE, prefix=AS_PLAIN_USER)
    report.assert_matches_truth()
    assert len(report.truth()) == 4


@samplers
def test_thousands_of_threads(lab, sampler):
    report = lab.profile(lab.cc("crowd.c"), 3000, 30, record=["--sampler", sampler])
    assert 0.6 < report.weight(name="busy") / report.truth()["busy"] < 1.1
    assert report["events"][0]["lost"] == 0


@once
def test_low_file_limit_loses_no_names(lab, classes):
    limit = 30 + os.cpu_count()
    report = lab.profile("java", "-cp", classes, "Split", 1, prefix=["prlimit", f"--nofile={limit}:{limit}"])
    assert report.share(name="Split::large") > 20 and report.share("sources", name="unknown") < 1
    assert not any("+0x" in row["name"] and row["source"] == "libjvm.so" for row in report["methods"][:10])


@needs_root
@once
def test_exhausted_locked_memory_still_gives_a_profile(lab):
    hog = lab.start("record", "-o", "hog", "--", "cat", prefix=as_stranger(2), stdin=-1)
    wait_until((lab.folder / "hog").exists)
    report = lab.profile(lab.cc("split.c"), 1, default_event=True, prefix=as_stranger(2))
    hog.communicate()
    assert report["methods"][0]["name"] == "large" and "locked memory" in report.diagnostic("timer-sampler")


@needs_root
def test_full_temporary_folder_stops_the_agent_and_not_the_program(lab, classes):
    small = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=400k none tmp && exec "$@"', "sh"]
    report = lab.profile("java", "-cp", classes, "Split", 0.5, prefix=small)
    assert len(report.truth()) == 3 and "could write no more" in report.diagnostic("unknown-code")


@needs_root
def test_root_follows_and_believes_nothing_that_the_program_plants(lab):
    victim = lab.folder / "victim"
    victim.write_bytes(b"precious" * 2 ** 20)
    victim.chmod(0o666)
    script = f"""cd $(dirname $HOTASM_MARKS); ln -s {victim} a.spool; ln {victim} b.spool; ln -s {victim} c.timer
        mkfifo d.spool e.timer; ln -s {lab.folder} folder; head -c 99999 /dev/urandom | tee f.spool > g.timer
        ! rm -f marks 2>/dev/null && ! touch ../planted 2>/dev/null && exec {lab.cc("split.c")} 0.5"""
    report = lab.profile(*AS_PLAIN_USER, "sh", "-c", script)
    assert report["methods"][0]["name"] == "large" and "damaged" in report.diagnostic("unknown-code")
    assert victim.read_bytes() == b"precious" * 2 ** 20 and lab.leftovers() == []


def test_doctor_gives_a_command_for_what_does_not_work_and_changes_nothing(lab):
    def checks(*prefix):
        findings = json.loads(lab.hotasm("doctor", "--format", "json", prefix=prefix).stdout)["checks"]
        assert all(bool(finding["fix"]) != finding["ok"] for finding in findings)
        return {finding["name"]: finding for finding in findings}
    usual = checks()
    assert all(usual[name]["ok"] for name in ("perf-sampler", "timer-sampler", "jvm-agent", "java", "decoder"))
    tracing = lab.start("trace", "--probe", "python:gc*", "--", "/usr/bin/python3", "-V")
    tracing.communicate()
    assert usual["probes"]["ok"] == (tracing.returncode == 0)
    assert os.listdir(lab.folder) == ["tmp"] and lab.leftovers() == []
    refused = checks(*lab.refusing_perf())
    assert "PERFMON" in refused["perf-sampler"]["fix"] and refused["timer-sampler"]["ok"]
    assert "fix: sudo hotasm trace" in lab.hotasm("doctor", prefix=AS_PLAIN_USER).stdout


@slow
def test_ten_minutes_of_class_churn_stay_bounded(lab, classes):
    java = ["java", "-XX:ReservedCodeCacheSize=16m", "-Xms32m", "-Xmx32m", "-cp", classes, "Reload", 600]
    recorder = lab.start("record", "--", *java)
    jvm, history = program_of(recorder), []
    for _ in range(19):
        time.sleep(30)
        memory = [int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
                  for pid in (recorder.pid, jvm)]
        spools = [path for path in Path(f"/proc/{recorder.pid}/fd").iterdir() if ".spool" in os.readlink(path)]
        history.append((*memory, sum(path.stat().st_blocks // 2 for path in spools)))
    print(recorder.communicate()[0], history)
    assert recorder.returncode == 0
    for early, late in zip(map(max, zip(*history[:9])), map(max, zip(*history[9:]))):
        assert late < early + 8192
    assert lab.report().share("sources", name="unknown") < 1
