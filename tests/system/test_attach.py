import os
import re
import signal
from pathlib import Path

import pytest

from harness import ALL_TESTS, AS_PLAIN_USER, SANITIZED, STEADY_BUSY, jdk, needs_root, once, wait_until

some_jdks = pytest.mark.parametrize("version", [17] if SANITIZED else [8, 17, 25])
ROUNDS = 100 if ALL_TESTS else 10


@pytest.fixture
def busy_jvm(spawn, classes):
    def start(*flags, version=17, prefix=()):
        jvm = spawn(*prefix, jdk(version) / "bin/java", *STEADY_BUSY, *flags, "-cp", classes, "Busy", "alpha")
        assert jvm.stdout.readline() == "ready\n"
        return jvm
    return start


def attach(lab, pid, *arguments, duration="500ms", **options):
    errors = lab.hotasm("record", "-p", pid, "--duration", duration, *arguments, **options).stderr
    report = lab.report()
    report.errors = errors
    return report


def assert_unharmed(jvm):
    assert jvm.communicate()[0] == "done\n" and jvm.returncode == 0


def child_of(process):
    return int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())


def holdings(pid):
    """Open files, threads, timers and executable mappings; then resident kilobytes."""
    def read(name):
        return Path(f"/proc/{pid}/{name}").read_text()
    timers = read("timers").count("ID:") if os.path.exists(f"/proc/{pid}/timers") else 0
    ours = [line for line in read("maps").splitlines() if "hotasm-" in line and ("r-xp" in line or ".timer" in line)]
    files = [os.path.realpath(path) for path in Path(f"/proc/{pid}/fd").iterdir()]
    threads = [path for path in Path(f"/proc/{pid}/task").iterdir() if "hotasm" in (path / "comm").read_text()]
    return (sum("hotasm-run" in name or "socket" in name for name in files), len(threads), timers, len(ours)), int(
        re.search(r"RssAnon:\s+(\d+)", read("status"))[1])


def test_present_and_future_threads_are_sampled_until_the_program_ends(lab, spawn):
    program = spawn(*AS_PLAIN_USER, lab.cc("crowd.c"), 2000, 30)
    assert program.stdout.readline() == "ready\n"
    recorder = lab.start("record", "-e", "cpu-clock", "-p", program.pid, prefix=AS_PLAIN_USER)
    wait_until((lab.folder / "profile.hotasm").exists)
    truth = int(program.communicate("\n")[0].split()[2])
    assert recorder.wait() == 0
    report = lab.report()
    assert 0.75 < report.weight(name="busy") / truth < 1.1 and report.share("sources", name="unknown") == 0


def test_ctrl_c_ends_the_recording_and_not_the_program(lab, spawn):
    program = spawn(lab.cc("split.c"), 100)
    recorder = lab.start("run", "-p", program.pid)
    lab.wait_for_samples()
    recorder.send_signal(signal.SIGINT)
    assert "imul" in recorder.communicate()[0] and recorder.returncode == 0 and program.poll() is None


def test_bad_targets_say_why(lab, spawn):
    ended = spawn("true")
    ended.wait()
    assert "there is no process" in lab.hotasm("record", "-p", ended.pid, status=125).stderr
    assert "both -p and a command" in lab.hotasm("record", "-p", ended.pid, "--", "true", status=125).stderr
    native = spawn("sleep", 100)
    assert "only to a JVM" in lab.hotasm("record", "-p", native.pid, status=125, prefix=lab.refusing_perf()).stderr
    if AS_PLAIN_USER:
        assert "as its user or as root" in lab.hotasm("run", "-p", native.pid, status=125, prefix=AS_PLAIN_USER).stderr
    assert native.poll() is None


@some_jdks
@pytest.mark.parametrize("sampler", ["perf", "timer"])
def test_attaching_again_and_again_names_the_code_and_leaves_nothing(lab, busy_jvm, version, sampler):
    jvm = busy_jvm("-XX:+UseSerialGC", version=version)
    before = None
    for round_number in range(ROUNDS):
        lab.hotasm("record", "-p", jvm.pid, "--duration", "50ms", "--sampler", sampler)
        if round_number == ROUNDS // 3:
            before = holdings(jvm.pid)
    report = attach(lab, jvm.pid, "--sampler", sampler)
    assert report.share(name="Busy::alpha", source="c2") > 80 and report.share("sources", name="unknown") < 1
    assert "DebugNonSafepoints" in report.diagnostic("coarse-debug-info")
    after = holdings(jvm.pid)
    print(version, sampler, before, after)
    assert after[0] == before[0] and after[0][1:3] == (0, 0) and after[1] - before[1] < 1024
    assert_unharmed(jvm)


@needs_root
def test_root_attaches_to_another_users_jvm(lab, busy_jvm):
    jvm = busy_jvm(prefix=AS_PLAIN_USER)
    assert attach(lab, jvm.pid).share("sources", name="c2") > 80
    assert attach(lab, jvm.pid, prefix=AS_PLAIN_USER).share("sources", name="c2") > 80
    assert_unharmed(jvm)


CONTAINER = ["unshare", "--pid", "--mount", "--time", "--monotonic", 86400, "--fork", "--mount-proc", "--kill-child"]


@needs_root
@pytest.mark.parametrize("sampler", ["perf", "timer"])
def test_jvm_with_its_own_pids_mounts_and_clock_is_attached_to_twice(lab, busy_jvm, classes, sampler):
    own_tmp = f'cd {classes} && mount -t tmpfs none /tmp && mkdir -p {classes} && cp * {classes} && exec "$@"'
    jvm = busy_jvm(prefix=[*CONTAINER, "sh", "-c", own_tmp, "sh"])
    for _ in range(2):
        report = attach(lab, child_of(jvm), "--sampler", sampler)
        assert report.share("sources", name="c2") > 80 and not report.diagnostic("clock-mismatch")
    left = os.listdir(f"/proc/{child_of(jvm)}/root/tmp")
    assert not [name for name in left if name.startswith(("hotasm-run", ".attach"))]
    assert_unharmed(jvm)


@needs_root
def test_two_programs_that_are_each_pid_1_get_their_own_names(lab, classes):
    java = " ".join(map(str, [*CONTAINER, "java", "-XX:-UsePerfData", "-cp", classes, "Busy"]))
    until_ready = "(for _ in $(seq 1200); do grep -qs ready alpha && grep -qs ready beta && break; sleep 0.1; done)"
    report = lab.profile("sh", "-c", f"for name in alpha beta; do {until_ready} | {java} $name > $name & done; wait",
                         prefix=["unshare", "--time", "--monotonic", 500, "--fork"], report=["--threshold", 0])
    assert all("ready" in (lab.folder / name).read_text() for name in ("alpha", "beta")), report.errors
    pids = {name: {region["pid"] for region in report["regions"] for each in region["instructions"]
                   if name in [frame["method"] for frame in each["frames"]]} for name in ("Busy::alpha", "Busy::beta")}
    assert len(pids["Busy::alpha"]) == len(pids["Busy::beta"]) == 1 and pids["Busy::alpha"] != pids["Busy::beta"]
    assert report.share("sources", name="unknown") < 1 and report.total > 100


@pytest.mark.parametrize("version, flags, reason", [
    (17, ["-XX:+DisableAttachMechanism"], "DisableAttachMechanism"),
    (17, ["-Xrs", "-XX:+DisableAttachMechanism"], "DisableAttachMechanism"),
    (17, ["@options"], "DisableAttachMechanism"),
    (25, ["-XX:-EnableDynamicAgentLoading"], "EnableDynamicAgentLoading"),
])
def test_jvm_that_refuses_is_profiled_without_names_and_unharmed(lab, busy_jvm, version, flags, reason):
    (lab.folder / "options").write_text("-XX:+DisableAttachMechanism")
    jvm = busy_jvm(*flags, version=version)
    report = attach(lab, jvm.pid)
    assert reason in report.diagnostic("unknown-code") and reason in report.errors
    assert report.share(name="[unknown]") > 80
    assert_unharmed(jvm)


@once
def test_jvm_under_xrs_is_never_signalled(lab, busy_jvm):
    jvm = busy_jvm("-Xrs")
    assert attach(lab, jvm.pid).share("sources", name="c2") > 80
    os.unlink(f"/tmp/.java_pid{jvm.pid}")
    assert "would die of the signal" in attach(lab, jvm.pid).errors
    assert_unharmed(jvm)


@once
def test_program_that_merely_has_libjvm_is_never_signalled(lab, spawn):
    program = spawn("env", f"LD_PRELOAD={jdk(17)}/lib/server/libjvm.so", lab.cc("split.c"), 100)
    wait_until(lambda: "libjvm" in Path(f"/proc/{program.pid}/maps").read_text())
    assert attach(lab, program.pid).share(name="large") > 30 and program.poll() is None


@once
@some_jdks
def test_jvm_that_is_still_starting_survives(lab, spawn, classes, version):
    for _ in range(3):
        jvm = spawn(jdk(version) / "bin/java", "-cp", classes, "Busy", "alpha")
        while "libjvm" not in Path(f"/proc/{jvm.pid}/maps").read_text():
            pass
        assert attach(lab, jvm.pid, duration="300ms").share("sources", name="unknown") < 5
        assert jvm.stdout.readline() == "ready\n"
        assert_unharmed(jvm)


def test_second_hotasm_is_told_of_the_first_and_can_follow_a_killed_one(lab, busy_jvm):
    jvm = busy_jvm()
    first = lab.start("record", "-p", jvm.pid)
    lab.wait_for_samples()
    assert "another hotasm" in attach(lab, jvm.pid).errors
    first.kill()
    first.communicate()
    assert attach(lab, jvm.pid).share("sources", name="c2") > 80
    assert_unharmed(jvm)
