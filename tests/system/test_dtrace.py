import fcntl
import json
import os
import shutil
import signal
import termios

import pytest

from dtrace_stand_in import DTRACE, dtrace_pid, is_running, stand_in
from harness import AS_PLAIN_USER, jdk, needs_root, once, wait_until

WITHOUT_ROOT = ["env", "-u", "SUDO_USER", *AS_PLAIN_USER]
HAS_REAL_DTRACE = any(os.path.exists(f"{folder}/dtrace") for folder in ("/usr/sbin", "/usr/local/sbin"))


@pytest.fixture
def env(shared_folder, lab):
    yield lambda fault="": stand_in(shared_folder, lab, fault)
    assert not is_running(dtrace_pid(lab))


@pytest.mark.parametrize("fault", ["", pytest.param("clock", marks=once)])
def test_native_split_has_its_true_shares_and_assembly(lab, env, fault):
    program = lab.cc("split.c")
    report = lab.profile(program, 1.5, record=[*DTRACE, "-F", "max"], env=env(fault))
    report.assert_matches_truth()
    assert "imul" in report.mnemonics("large") and report["innermost"][0]["name"] == "mix"
    assert report["events"][0]["weight"] == pytest.approx(sum(report.truth().values()), rel=0.1)
    assert not report.diagnostic("truncated") and not report.diagnostic("damaged") and report.errors == ""
    assert lab.leftovers() == []


@once
def test_java_code_has_names_and_assembly(lab, env, classes):
    report = lab.profile(jdk(17) / "bin/java", "-cp", classes, "Split", 1.5, record=DTRACE, env=env())
    assert "imul" in report.mnemonics("Split::large") and report.share("sources", name="unknown") < 2


@once
def test_reused_addresses_go_to_the_code_of_their_time_although_samples_come_late(lab, env):
    report = lab.profile(lab.cc("minijit.c"), record=[*DTRACE, "-F", 3000], env=env())
    report.assert_matches_truth()
    assert report.share("sources", name="unknown") < 1


def test_threads_forks_and_execs_are_all_sampled(lab, env):
    report = lab.profile(lab.cc("family.c"), record=[*DTRACE, "-F", 3000], env=env())
    report.assert_matches_truth()
    assert len(report.truth()) == 4 and report.share("sources", name="unknown") < 2
    assert lab.report("--thread", "worker-*").share(name="in_thread") > 80


def test_attach_samples_a_running_program_and_leaves_it(lab, env, spawn):
    program = spawn(lab.cc("split.c"), 60)
    lab.hotasm("record", *DTRACE, "-p", program.pid, "--duration", "600ms", env=env())
    assert "imul" in lab.report().mnemonics("large") and program.poll() is None


@needs_root
def test_kernel_samples_have_names_or_the_reason_why_not(lab, env):
    named = lab.profile(lab.cc("syscalls.c"), 0.4, record=DTRACE, env=env())
    assert named.share("sources", name="kernel") > 80 and named.share(name="[unknown]") < 5
    hidden = lab.profile(lab.cc("syscalls.c"), 0.4, record=DTRACE, env=env("sip"))
    assert hidden.share(name="[unknown]", source="kernel") > 80
    assert "System Integrity Protection" in hidden.diagnostic("kernel-symbols-hidden")


@pytest.mark.parametrize("fault, options, words", [
    ("privilege", ["--no-sudo"], "lacks the privilege"),
    ("sip-refuses", [], "csrutil"),
    ("restricted", [], "signed ad hoc"),
    ("driver", [], "no DTrace driver"),
    ("slow", ["-F", 4000], "cannot sample at 4000 Hz"),
    ("strange", [], "Cannot allocate memory"),
    ("", ["-F", 20000], "too high"),
    ("", ["-e", "cycles"], "only cpu-clock"),
])
def test_refusal_names_its_cause_and_the_program_never_runs(lab, env, fault, options, words):
    result = lab.hotasm("run", *DTRACE, *options, "--", "touch", "ran", status=125, env=env(fault))
    assert words in result.stderr and result.stderr.count("\n") == 1 and "\033" not in result.stderr
    assert not (lab.folder / "ran").exists() and not (lab.folder / "profile.hotasm").exists()


@pytest.mark.skipif(HAS_REAL_DTRACE or not shutil.which("dtrace"), reason="needs SystemTap's dtrace, and no other")
def test_missing_dtrace_and_systemtaps_script_are_told_apart(lab, env):
    def doctor(**options):
        checks = json.loads(lab.hotasm("doctor", "--format", "json", **options).stdout)["checks"]
        return next(check for check in checks if check["name"] == "dtrace-sampler")
    assert "no dtrace" in lab.hotasm("run", *DTRACE, "--", "/bin/true", status=125, env={"PATH": "/none"}).stderr
    assert "SystemTap" in lab.hotasm("run", *DTRACE, "--", "true", status=125).stderr
    assert "SystemTap" in doctor()["detail"] and not doctor()["ok"] and doctor(env=env())["ok"]
    behind_systemtap = ":".join(reversed(env()["PATH"].split(":")))
    lab.hotasm("record", *DTRACE, "--", "true", env={"PATH": behind_systemtap})


@pytest.mark.parametrize("fault, code, words", [
    ("abort", "truncated", "systemic unresponsiveness"),
    ("cut", "truncated", "cut short"),
    ("drops", "samples-lost", "597 drops"),
    ("errors", "samples-lost", "invalid user access"),
    ("malformed", "damaged", "3 malformed lines"),
    ("chatter", "truncated", None),
])
def test_trouble_in_mid_run_is_reported_and_costs_nothing_else(lab, env, fault, code, words):
    report = lab.profile(lab.cc("split.c"), 0.2, record=[*DTRACE, "-F", 3000], env=env(fault))
    assert words in report.diagnostic(code) if words else not report.diagnostic(code)
    assert len(report.truth()) == 3 and report.share("sources", name="split") > 50
    assert report["events"][0]["lost"] == (597 if fault == "drops" else 0)
    assert report.total == 200 if code == "truncated" and words else report.total > 300
    if fault == "malformed":
        assert "1 sample had no address" in report.diagnostic("samples-lost") and report.diagnostic("clock-mismatch")


def test_no_samples_under_sip_says_so(lab, env):
    assert "System Integrity Protection" in lab.hotasm("run", *DTRACE, "--", "true", env=env("sip-silent")).stdout


@once
def test_programs_at_one_address_get_their_own_samples(lab, env):
    first = lab.cc("split.c", "-no-pie", "-Dlarge=before", output="first")
    second = lab.cc("split.c", "-no-pie", output="second")
    # The copy is newer than the last look at the shell, which must not make it seem replaced.
    report = lab.profile("sh", "-c", f"{first} 0.3; cp {second} third; exec ./third 0.3", record=DTRACE, env=env())
    assert report.share("sources", name="first") > 35 < report.share("sources", name="third")
    assert "imul" in report.mnemonics("large") & report.mnemonics("before")


def test_only_dtrace_runs_under_sudo_and_only_when_it_must(lab, env):
    log = lab.folder / "sudo.log"
    lab.hotasm("record", *DTRACE, "--", "true", prefix=AS_PLAIN_USER, env=env())
    refused = lab.hotasm("record", *DTRACE, "--no-sudo", "--", "true", prefix=AS_PLAIN_USER, env=env("needs-sudo"),
                         status=125)
    assert "leave out --no-sudo" in refused.stderr and not log.exists()
    report = lab.profile("sh", "-c", f'echo "sudo=$SUDO_USER"; {lab.cc("split.c")} 0.2', record=DTRACE,
                         prefix=WITHOUT_ROOT, env=env("needs-sudo"))
    assert report.output.startswith("sudo=\n") and report.weight(name="large")
    assert [os.path.basename(word) for word in log.read_text().split()] == ["-n", "dtrace"]


@once
def test_sudo_is_tried_for_a_driver_that_root_would_load(lab, env):
    lab.hotasm("record", *DTRACE, "--", "true", prefix=WITHOUT_ROOT, env=env("driver-needs-sudo"))
    assert (lab.folder / "sudo.log").exists()


@once
def test_thread_loses_the_prefix_that_hotspot_gives_it_on_macos(lab, env):
    program = lab.cc("split.c", output="Java: worker")
    assert lab.profile(program, 0.2, record=DTRACE, report=["--thread", "worker"], env=env()).weight(name="large")


def test_password_is_asked_for_on_the_terminal_or_not_at_all(lab, env):
    (lab.folder / "wants-password").touch()
    options = {"prefix": WITHOUT_ROOT, "env": env("needs-sudo"), "start_new_session": True}
    assert '"sudo -v" first' in lab.hotasm("record", *DTRACE, "--", "true", status=125, **options).stderr
    assert "-v" not in (lab.folder / "sudo.log").read_text().split()
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"secret\n")
    lab.hotasm("record", *DTRACE, "--", "true", stdin=terminal, **options,
               preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    assert b"hotasm runs dtrace" in os.read(keyboard, 1000)
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("fault", ["", "never-ready", pytest.param("stuck", marks=once)])
def test_no_dtrace_outlives_a_killed_hotasm(lab, env, fault):
    hotasm = lab.start("record", *DTRACE, "--", "sh", "-c", "touch ran; read -r x; echo $x", env=env(fault), stdin=-1)
    wait_until(lambda: dtrace_pid(lab) and (fault or (lab.folder / "ran").exists()))
    hotasm.kill()
    wait_until(lambda: not is_running(dtrace_pid(lab)))
    assert hotasm.communicate("still here\n")[0] == ("" if fault else "still here\n")


@once
def test_ctrl_c_reaches_the_program_and_not_dtrace(lab, env):
    hotasm = lab.start("record", *DTRACE, "--", lab.cc("split.c"), 60, env=env(), start_new_session=True,
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    lab.wait_for_samples(100)
    os.killpg(hotasm.pid, signal.SIGINT)
    hotasm.communicate()
    assert hotasm.returncode == -signal.SIGINT and not lab.report().diagnostic("truncated")
