import json
import os
import pty
import re
import signal
import struct
import zlib

import pytest

from harness import AS_PLAIN_USER, CPU_CLOCK, ROOT, line_of, needs_root

SECTIONS = ["Hottest Region 1", "Hottest Regions", "Hottest Methods (after inlining)", "Hottest Innermost Methods",
            "Hottest Lines", "Distribution by Source"]


def commands(lab):
    return re.findall(r"^  (\w+)  +[A-Z]", lab.hotasm("--help").stdout, re.M)


def test_each_command_has_help_with_examples(lab):
    assert {"run", "record", "report"} <= set(commands(lab))
    for command in commands(lab):
        text = lab.hotasm(command, "--help").stdout
        assert f"Examples:\n  hotasm {command}" in text or f"Examples:\n  sudo hotasm {command}" in text
        assert max(map(len, text.splitlines())) <= 120
    assert re.fullmatch(r"hotasm \d+\.\d+\.\d+\n", lab.hotasm("--version").stdout)


@pytest.mark.parametrize("arguments, status, message", [
    (["reprot"], 2, 'did you mean "report"'),
    (["report", "--treshold", "1"], 2, "did you mean --threshold"),
    (["report", "--top", "-1"], 2, "not a whole number"),
    (["report", "--threshold", "nan"], 2, "not a percentage"),
    (["report", "--syntax", "nasm"], 2, "att|intel"),
    (["report", "--from", "2s", "--to", "1s"], 2, "later than"),
    (["report", "-o", "./profile.hotasm"], 2, "overwrite the recording"),
    (["report"], 1, "hotasm record"),
    (["record"], 125, "no program"),
    (["record", "--delay", "5", "--", "true"], 125, "give it a unit"),
    (["record", "-F", "0", "--", "true"], 125, "not a rate"),
    (["record", "-F", "99999999", "--", "true"], 125, "-F max"),
    (["record", "-e", "cycels", "--", "true"], 125, 'did you mean "cycles"'),
    (["run", "--format", "json", "--", "true"], 125, "needs -o"),
])
def test_bad_usage_names_the_cause_and_the_fix(lab, arguments, status, message):
    result = lab.hotasm(*arguments, status=status)
    assert message in result.stderr and result.stdout == ""
    assert not (lab.folder / "profile.hotasm").exists()


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -TERM $$", -signal.SIGTERM)])
def test_exit_status_is_the_programs(lab, script, status):
    lab.hotasm("record", "--", "sh", "-c", script, status=status)
    lab.hotasm("run", "--", "sh", "-c", script, status=status)


def test_program_gets_our_streams_signals_and_limits_and_nothing_else(lab):
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; ulimit -n; echo to-errors >&2"
    prefix = ["env", "--ignore-signal=HUP,PIPE", "--block-signal=USR1", "prlimit", "--nofile=200:"]
    profiled = lab.hotasm("record", "--", "bash", "-c", script, prefix=prefix)
    lab.binary = "bash"
    assert profiled.stdout == lab.hotasm("-c", script, prefix=prefix).stdout
    assert profiled.stderr.startswith("to-errors\n")


@pytest.mark.parametrize("arguments, status, message", [
    (["--", "no-such-program"], 127, "not found on PATH"),
    (["--", "./profile.hotasm"], 126, "chmod +x"),
    (["--", "/tmp"], 126, "directory"),
    (["-o", "missing/report.txt", "--", "touch", "ran"], 125, "create its folder"),
    (["-e", "nonsense", "--", "touch", "ran"], 125, "no event"),
])
def test_run_that_fails_to_start_replaces_nothing(lab, arguments, status, message):
    (lab.folder / "profile.hotasm").write_text("previous")
    assert message in lab.hotasm("run", *arguments, status=status).stderr
    assert sorted(os.listdir(lab.folder)) == ["profile.hotasm", "tmp"] and lab.leftovers() == []
    assert (lab.folder / "profile.hotasm").read_text() == "previous"


def test_recording_is_private_and_the_previous_one_is_kept(lab):
    (lab.folder / "profile.hotasm").write_text("previous")
    lab.hotasm("record", "--", "true")
    assert (lab.folder / "profile.hotasm.old").read_text() == "previous"
    assert (lab.folder / "profile.hotasm").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("output, message", [("/profile.hotasm", "Permission denied; choose"),
                                             ("/dev/full", "No space left on device; free some space")])
def test_unwritable_output_is_refused_before_the_program_runs(lab, output, message):
    assert message in lab.hotasm("record", "-o", output, "--", "touch", "ran", status=125, prefix=AS_PLAIN_USER).stderr
    assert not (lab.folder / "ran").exists()


@needs_root
def test_disk_that_fills_up_leaves_a_truncated_recording_and_a_running_program(lab):
    (lab.folder / "small").mkdir()
    script = 'mount -t tmpfs -o size=8m none small && "$@"; status=$?; cp small/p profile.hotasm; exit $status'
    program = lab.cc("split.c")
    filling = f"{program} 1.5 >/dev/null; cat /dev/zero > small/filler 2>/dev/null; {program} 2"
    result = lab.hotasm("record", *CPU_CLOCK, "-F", 10000, "-o", "small/p", "--", "sh", "-c", filling, status=125,
                        prefix=["unshare", "--mount", "sh", "-c", script, "sh"])
    assert "No space left on device; free some space" in result.stderr and "truth small" in result.stdout
    report = lab.report()
    assert report.diagnostic("truncated") and "imul" in report.mnemonics("large")


def test_files_that_cannot_be_read_say_why(lab):
    header = b"\x89HOTASM\n" + struct.pack("<I", 99)
    for contents, message in [(b"", "is empty"), (b"PERFILE2" * 9, "not a hotasm recording"),
                              (header + struct.pack("<I", zlib.crc32(header)), "version 99, which is newer")]:
        (lab.folder / "file").write_bytes(contents)
        assert message in lab.hotasm("report", "file", status=1).stderr


def test_run_too_short_to_sample_says_so(lab):
    assert "no-samples: No samples were taken" in lab.hotasm("run", "-F", 1, "-e", "cpu-clock", "--", "true").stdout
    result = lab.hotasm("report", "--format", "json", status=1)
    assert "raise -F" in result.stderr
    assert "no-samples" in [diagnostic["code"] for diagnostic in json.loads(result.stdout)["diagnostics"]]


def test_text_report_has_its_sections_in_order_and_fits(lab):
    text = lab.hotasm("run", "--", lab.cc("split.c"), 0.5).stdout
    assert [title for title in re.findall(r"^\.{4}\[(.*)\]", text, re.M) if title in SECTIONS] == SECTIONS
    assert max(map(len, text.splitlines())) <= 120 and "\x1b" not in text
    assert re.search(r"╭▸ \+0x\w+ .*╰─ \+0x\w+ +j\w+ +\+0x", text, re.S)
    assert f"split.c:{line_of('split.c', '0x9E3779B1u')}" in text
    plain = lab.hotasm("report", "--syntax", "intel", "--top", 1, env={"LC_ALL": "C"}).stdout
    assert plain.isascii() and re.search(r"imul +r\w+,r", plain) and "other methods>" in plain


def test_delay_and_duration_cut_the_recording_and_not_the_program(lab):
    report = lab.profile(lab.cc("split.c"), 2, record=["--delay", "300ms", "--duration", "500ms"])
    assert len(report.truth()) == 3 and not report.diagnostic("truncated")
    assert 20 < report.total <= 502
    assert lab.report("--from", "550ms").total + lab.report("--to", "550ms").total == report.total
    lab.hotasm("report", "--to", "299ms", status=1)


def test_signal_to_hotasm_alone_goes_to_the_program_and_still_gives_a_report(lab):
    process = lab.start("run", "--", lab.cc("split.c"), 100)
    assert lab.wait_for_samples()["diagnostics"][0]["code"] == "truncated"
    process.send_signal(signal.SIGTERM)
    assert "Hottest Region 1" in process.communicate()[0] and process.returncode == -signal.SIGTERM


def test_terminal_gets_progress_and_colour_and_ctrl_c_gives_a_report(lab):
    ours, theirs = pty.openpty()
    process = lab.start("run", "--", lab.cc("split.c"), 100, prefix=["setsid", "--ctty", "env", "--default-signal"],
                        env={"TERM": "xterm"}, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""
    while not re.search(rb"recording, [\d.]+ s, [\d,]{3,} samples", screen):
        screen += os.read(ours, 4096)
    os.write(ours, b"\x03")
    while b"Distribution by Source" not in screen:
        screen += os.read(ours, 4096)
    assert process.wait() == -signal.SIGINT
    assert b"\x1b[r" in screen and b"\x1b[1;31m" in screen
    os.close(ours)


def test_recordings_merge_and_different_events_are_refused(lab):
    program = lab.cc("split.c")
    for name, event in [("a", "cpu-clock"), ("b", "cpu-clock"), ("c", "task-clock")]:
        lab.hotasm("record", "-e", event, "-o", name, "--", program, 0.3)
    merged = lab.report("a", "b")
    assert merged.total == lab.report("a").total + lab.report("b").total
    assert len(merged.regions("large")) == 1
    assert "cannot merge" in lab.hotasm("report", "a", "c", status=1).stderr


def test_recording_of_each_released_format_gives_its_report(lab):
    """Later releases may add to a report, and may not change what was there."""
    def assert_holds(new, old):
        if isinstance(old, dict):
            for key in old.keys() - {"message", "notes"}:
                assert_holds(new[key], old[key])
            if "notes" in old:
                assert {note["kind"] for note in old["notes"]} <= {note["kind"] for note in new["notes"]}
        elif isinstance(old, list):
            assert len(new) == len(old)
            for pair in zip(new, old):
                assert_holds(*pair)
        else:
            assert new == old

    recordings = sorted(ROOT.glob("tests/data/format-*.hotasm"))
    assert recordings
    for recording in recordings:
        assert_holds(lab.report(recording, "--skip-source"), json.loads(recording.with_suffix(".json").read_text()))
