"""hotasm holds on to nothing of the program's, and its own output outlasts whatever the program does to the folder."""
import fcntl
import json
import os
import select
import subprocess

import pytest

from harness import AS_PLAIN_USER, CPU_CLOCK, needs_root, wait_until
from jobs import TRACE, every_command


def can_lock(path, lock):
    with open(path, "w") as file:
        try:
            lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


@every_command
def test_other_ends_see_what_the_program_closes(lab, command):
    gate, gate_writer = os.pipe()
    reader, writer = os.pipe()
    script = f"echo last; exec <&- >&- {writer}>&- 9>&-; read line <&{gate}; true"
    hotasm = lab.start(*command, "--", "bash", "-c", script, stdin=subprocess.PIPE, pass_fds=[gate, writer],
                       prefix=["bash", "-c", 'exec 9>lock; flock 9; exec "$@"', "bash"])
    os.close(writer)
    os.close(gate)
    assert hotasm.stdout.read() == "last\n" and os.read(reader, 1) == b""
    without_reader = select.poll()
    without_reader.register(hotasm.stdin, select.POLLERR)
    assert without_reader.poll(60_000)
    wait_until(lambda: can_lock(lab.folder / "lock", fcntl.flock))
    assert hotasm.poll() is None
    os.close(gate_writer)
    os.close(reader)
    assert hotasm.wait() == 0


def test_record_lock_that_was_taken_for_the_program_stays_while_it_runs(lab):
    locker = ("import fcntl, os, sys; fd = os.open('lock', os.O_RDWR | os.O_CREAT); os.set_inheritable(fd, True); "
              "fcntl.lockf(fd, fcntl.LOCK_EX); os.execv(sys.argv[1], sys.argv[1:])")
    hotasm = lab.start("record", "--", "sh", "-c", "echo; cat", stdin=subprocess.PIPE,
                       prefix=["/usr/bin/python3", "-c", locker])
    hotasm.stdout.readline()
    assert not can_lock(lab.folder / "lock", fcntl.lockf)
    hotasm.communicate()


def test_repeated_runs_all_get_the_streams_and_the_folder(lab):
    output = lab.hotasm("stat", "-r", 3, "-o", "out", "--", "sh", "-c", "pwd -P").stdout
    assert output == f"{lab.folder.resolve()}\n" * 3


@pytest.mark.parametrize("command", ["run", "stat"])
def test_output_may_be_an_inherited_descriptor(lab, command):
    reader, writer = os.pipe()
    hotasm = lab.start(command, "--format", "json", "-o", f"/dev/fd/{writer}", "--", "true", pass_fds=[writer])
    os.close(writer)
    with open(reader) as pipe:
        assert json.load(pipe)["command"] == "true"
    hotasm.communicate()


@needs_root
@pytest.mark.parametrize("command", [["record", "-o", "../out"], ["run", "--recording", "../out"], ["stat"], TRACE])
def test_program_can_unmount_the_working_folder(lab, command):
    (lab.folder / "mounted").mkdir()
    prefix = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none mounted && cd mounted && exec "$@"', "sh"]
    lab.hotasm(*command, "--", "sh", "-c", "cd .. && umount mounted", prefix=prefix)


def test_runs_at_once_each_report_their_own_samples_and_the_last_has_the_name(lab):
    first = lab.start("run", "--format", "json", "-o", "first.json", "--", "sh", "-c", "echo; cat",
                      stdin=subprocess.PIPE)
    first.stdout.readline()
    lab.hotasm("run", "--", "echo", "second")
    lab.hotasm("run", "--", "echo", "third")
    first.communicate()
    assert first.returncode == 0 and "cat" in json.loads((lab.folder / "first.json").read_text())["command"]
    for name, word in [("profile.hotasm", "cat"), ("profile.hotasm.old", "third")]:
        assert word in json.loads(lab.start("report", name, "--format", "json").communicate()[0])["command"]


@pytest.mark.parametrize("damage", ["rm -r build", "mv build/deep/p moved", "rm build/deep/p; echo >build/deep/p",
                                    "ln -sf ../../victim build/deep/p"])
def test_recording_and_report_are_there_whatever_the_build_did(lab, damage):
    (lab.folder / "build/deep").mkdir(parents=True)
    (lab.folder / "victim").write_text("precious")
    lab.hotasm("run", *CPU_CLOCK, "--recording", "build/deep/p", "--format", "json", "-o", "build/deep/r", "--", "sh",
               "-c", f"{damage}; {lab.cc('split.c')} 0.2")
    report = lab.report("build/deep/p")
    assert report.total == json.loads((lab.folder / "build/deep/r").read_text())["events"][0]["samples"] > 0
    assert not report.diagnostic("truncated") and (lab.folder / "build/deep/p").stat().st_mode & 0o777 == 0o600
    assert (lab.folder / "victim").read_text() == "precious"


@pytest.mark.parametrize("command", [["stat"], pytest.param(TRACE, marks=needs_root),
                                     pytest.param([*TRACE, "--summary"], marks=needs_root)])
def test_counts_and_hits_are_there_when_their_folder_was_removed(lab, command):
    (lab.folder / "build").mkdir()
    script = "import gc, shutil; shutil.rmtree('build'); gc.collect()"
    lab.hotasm(*command, "-o", "build/out", "--", "/usr/bin/python3", "-c", script)
    assert ("task-clock" if command == ["stat"] else "gc-start") in (lab.folder / "build/out").read_text()


@pytest.mark.parametrize("damage, message", [(": > profile.hotasm", "something else wrote to"),
                                             ("rm profile.hotasm; mkdir profile.hotasm", "cannot be put back")])
def test_recording_that_cannot_be_saved_is_an_error(lab, damage, message):
    errors = lab.hotasm("record", "--", "sh", "-c", damage, status=125, prefix=AS_PLAIN_USER).stderr
    assert message in errors and "no samples" not in errors


@every_command
def test_program_sees_no_temporary_file_and_no_renaming(lab, command):
    for name in ("out", "out.old", "profile.hotasm", "profile.hotasm.old"):
        (lab.folder / name).write_text(name)
    # On one CPU, the program often looks before hotasm runs again.
    seen = lab.hotasm(*command, "--", "ls", "-A", prefix=["taskset", "-c", min(os.sched_getaffinity(0))]).stdout
    assert sorted(seen.split()) == sorted(os.listdir(lab.folder))


def test_program_that_cannot_start_leaves_both_earlier_recordings(lab):
    for name in ("profile.hotasm", "profile.hotasm.old"):
        (lab.folder / name).write_text(name)
    (lab.folder / "script").write_text("#!/no/such/interpreter\n")
    (lab.folder / "script").chmod(0o755)
    errors = lab.hotasm("record", "--", "script", status=127, env={"PATH": str(lab.folder)}).stderr
    assert "interpreter" in errors and lab.leftovers() == []
    assert all((lab.folder / name).read_text() == name for name in ("profile.hotasm", "profile.hotasm.old"))


def test_report_arrives_whole_on_a_pipe_that_the_program_made_non_blocking(lab):
    script = "import os, fcntl; fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 4096); os.set_blocking(1, False); sum(range(10**7))"
    text = lab.hotasm("run", "--threshold", 0, "--", "/usr/bin/python3", "-c", script).stdout
    assert "Distribution by Source" in text
