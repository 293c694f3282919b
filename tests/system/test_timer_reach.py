"""Every program is sampled by the timer sampler, or left alone with the reason. test_unharmed.py looks for harm."""
import json
import os
import re
import shutil

import pytest

from harness import AS_PLAIN_USER, ROOT, Report, check_call, needs_root, once, slow, wait_until
from odd_programs import C_WAYS, HABITS, MUSL_HABITS, Programs

TIMER = ["--sampler", "timer"]


@pytest.fixture(scope="session")
def programs(shared_folder):
    return Programs(shared_folder / "odd")


def profile(lab, *command, record=(), **options):
    """A report with no samples has the status 1, and still gives its reasons."""
    run = lab.hotasm("record", *TIMER, *record, "--", *command, **options)
    report = Report(json.loads(lab.start("report", "--format", "json").communicate()[0]))
    report.output, report.errors = run.stdout, re.sub(r"(?m)^hotasm: .*\n", "", run.stderr)
    return report


def reasons(report):
    return [each["message"] for each in report["diagnostics"] if re.match("Not sampled|Sampled only", each["message"])]


def assert_sampled(report, name="work"):
    assert report.weight(name=name) > 0 and reasons(report) == [] and report.errors == ""


def assert_left_alone(report, program, words):
    [reason] = reasons(report)
    assert program in reason and words in reason and report.errors == ""


def assert_habit(lab, program, habit, prefix=()):
    report = profile(lab, program, habit, prefix=prefix)
    if HABITS[habit]:
        assert_left_alone(report, f'"{program.name}"', HABITS[habit])
    else:
        assert_sampled(report)
    if habit == "drops_its_signal_stack":
        assert report.weight(name="work") > 0


@once
@pytest.mark.parametrize("habit", HABITS)
def test_program_with_a_habit_is_sampled_or_has_its_reason(lab, programs, habit):
    assert_habit(lab, programs["habits"], habit)


@once
def test_size_of_the_file_is_as_the_message_and_the_manual_give_it(lab, programs):
    [reason] = reasons(profile(lab, programs["habits"], "limits_file_size"))
    kibibytes = int(re.search(r"below the (\d+) KiB", reason)[1])
    maps = profile(lab, "sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; cat /proc/$$/maps; :").output
    start, end = (int(digits, 16) for digits in re.search(r"(?m)^(\w+)-(\w+) .*\.timer", maps).groups())
    assert 0 <= end - start - 1024 * kibibytes < os.sysconf("SC_PAGE_SIZE")
    assert f"a mapped file of {kibibytes} KiB" in (ROOT / "docs/timer.md").read_text()


@slow
@pytest.mark.parametrize("habit", MUSL_HABITS)
def test_so_is_a_plain_users_musl_program(lab, programs, habit):
    assert_habit(lab, programs["habits-musl"], habit, AS_PLAIN_USER)


@once
@pytest.mark.parametrize("name", ["worker-musl", "worker-old", "worker-tsan", "overflow", "launcher-cgo"])
def test_any_c_library_and_runtime_is_sampled(lab, programs, name):
    assert_sampled(profile(lab, programs[name]), "main.work" if name == "launcher-cgo" else "work")


@once
def test_sanitized_program_with_options_of_its_own_is_sampled(lab, programs):
    assert_sampled(profile(lab, "env", "ASAN_OPTIONS=detect_leaks=1", programs["worker-asan"]))


@once
@pytest.mark.parametrize("way", C_WAYS)
def test_child_is_sampled_or_named_however_it_is_started(lab, programs, way):
    assert_sampled(profile(lab, programs["launcher"], way, programs["worker-musl"]))
    report = profile(lab, programs["launcher-musl"], way, programs["worker-32"], record=["--no-agent"])
    assert_left_alone(report, '"worker-32"', "32-bit")
    assert report.output == "ok\n"


@pytest.mark.parametrize("through", [[], ["env"]])
@pytest.mark.parametrize("name, words", [("worker-static", "statically linked"), ("worker-32", "32-bit")])
def test_program_that_cannot_load_the_agent_runs_and_is_named(lab, programs, through, name, words):
    script = lab.folder / "script"
    script.write_text(f"#! {programs[name]} argument\n")
    script.chmod(0o755)
    for command in programs[name], script:
        report = profile(lab, *through, command)
        assert_left_alone(report, f'"{name}"', words)
        assert report.output == "ok\n"


@pytest.mark.parametrize("launcher", [[], ["env"]])
def test_program_that_is_given_to_the_loader_is_judged_by_itself(lab, launcher):
    loader = re.search(r"/\S*/ld-\S+", check_call("ldd", "/bin/true"))[0]
    report = profile(lab, *launcher, loader, "--library-path", "/none", lab.cc("burner.c"), 200)
    assert report.total > 0 and reasons(report) == []


def test_program_that_was_left_alone_is_not_told_to_run_for_longer(lab):
    report = profile(lab, lab.cc("burner.c", "-static"), 1)
    assert "did not reach" in report.diagnostic("no-samples")


@pytest.mark.parametrize("sampler", ["perf", "timer"])
def test_program_that_cleans_the_temporary_folder_gets_one_explanation(lab, classes, sampler):
    script = f"rm -rf $TMPDIR/*; java -cp {classes} Split 0.3"
    lab.hotasm("record", "--sampler", sampler, "--", "sh", "-c", script)
    output = lab.start("report", "--format", "json").communicate()[0]
    assert "was deleted during the run" in Report(json.loads(output)).diagnostic("temporary-folder")
    assert not re.search("--no-agent|See timer-sampler|bad-marks", output)


def test_program_with_little_memory_is_left_alone(lab, programs):
    assert_left_alone(profile(lab, "prlimit", "--as=20000000", programs["worker"]), '"worker"', "ulimit -v")


@once
def test_go_without_a_c_library_is_named(lab, programs):
    assert_left_alone(profile(lab, programs["launcher-go-pie"]), '"launcher-go-pie"', "glibc or musl")


@needs_root
@pytest.mark.parametrize("mode, words", [(0o4755, "setuid"), (0o711, "not read")])
def test_program_that_a_plain_user_may_not_enter_is_named(lab, programs, mode, words):
    shutil.copy(programs["worker"], lab.folder / "guarded")
    (lab.folder / "guarded").chmod(mode)
    assert_left_alone(profile(lab, "env", "./guarded", prefix=AS_PLAIN_USER), '"guarded"', words)


@needs_root
def test_program_in_another_root_runs_and_is_reported(lab, programs):
    for library in re.findall(r"/\S+", check_call("ldd", programs["worker"])):
        check_call("cp", "--parents", library, lab.folder)
    shutil.copy(programs["worker"], lab.folder)
    report = profile(lab, shutil.which("chroot", path="/usr/sbin:/usr/bin"), ".", "/worker")
    assert_left_alone(report, "process ", "chroot")
    assert report.output == "ok\n"


@needs_root
def test_program_behind_a_private_tmpdir_runs_and_is_reported(lab, programs):
    report = profile(lab, "unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$TMPDIR"; "$0"', programs["worker"])
    assert_left_alone(report, "process ", "other mounts")
    assert report.output == "ok\n"


def test_filter_that_hotasm_inherits_kills_no_program(lab, programs):
    report = profile(lab, programs["worker"], prefix=[programs["habits"], "forbids_timers_to_a_command"])
    assert_left_alone(report, '"worker"', "runs under a seccomp filter")
    assert report.output == "ok\n"


@needs_root
def test_process_that_ended_in_another_pid_namespace_keeps_its_samples(lab, programs):
    script = 'kill -STOP $PPID; unshare --pid --fork --mount-proc "$0"; kill -CONT $PPID'
    assert_sampled(profile(lab, "sh", "-c", script, programs["worker"]))


@needs_root
def test_full_tmpdir_is_named_as_the_cause(lab, programs):
    def in_tmpfs(size):
        return ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs -o size={size} none "$TMPDIR" && exec "$@"', "sh"]
    refusal = lab.hotasm("record", *TIMER, "--", "true", status=125, prefix=in_tmpfs("200k"))
    assert f"{lab.temporary} is full" in refusal.stderr and "set TMPDIR" in refusal.stderr
    script = 'head -c 9M /dev/zero > "$TMPDIR/filler" 2>&-; "$0"'
    assert '"worker"' in " ".join(reasons(profile(lab, "sh", "-c", script, programs["worker"], prefix=in_tmpfs("2m"))))
    assert "TMPDIR was full" in lab.start("report", "--format", "json").communicate()[0]


def test_inner_hotasm_has_the_samples_and_the_outer_says_so(lab, programs):
    outer = profile(lab, lab.binary, "record", *TIMER, "-o", "inner.hotasm", "--", programs["worker"])
    assert any("Another hotasm" in reason for reason in reasons(outer))
    assert lab.report("inner.hotasm").weight(name="work") > 0


def test_daemon_that_outlives_the_run_loses_its_timer_and_starts_programs_without_the_agent(lab, programs):
    check_call("mkfifo", lab.folder / "go")
    work = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
    daemon = (f"{work}; touch ready; read word < go; while grep -q ID /proc/$$/timers; do {work}; done; "
              "grep -c hotasm-timer /proc/self/maps > log 2>&1; mv log done")
    script = 'sh -c "$0" <&- >&- 2>&- & until [ -e ready ]; do sleep 0.05; done'
    lab.hotasm("record", *TIMER, "--", "sh", "-c", script, daemon)
    (lab.folder / "go").write_text("go\n")
    wait_until((lab.folder / "done").exists)
    assert (lab.folder / "done").read_text() == "0\n"


@once
def test_agent_needs_no_library(lab):
    agent = lab.installation / "lib/hotasm/libhotasm-timer.so"
    assert "NEEDED" not in check_call("readelf", "--dynamic", agent)
    assert {line.split()[0] for line in check_call("nm", "-D", "--undefined-only", agent).splitlines()} == {"w"}


@once
def test_seccomp_filters_are_tried_on_every_call_that_the_agent_makes():
    files = [*(ROOT / "agents/timer").glob("*.[ch]"), *(ROOT / "agents/preload").glob("*.[ch]"),
             ROOT / "src/formats/preload_layout.h"]
    text = "".join(file.read_text() for file in files)
    made = set(re.findall(r"(?:KERNEL\(|\bcall\(SYS_)(\w+)", text)) | {"clone", "rt_sigreturn"}
    assert made == set(re.findall(r"SYS_(\w+)", (ROOT / "agents/timer/seccomp_filter_linux.c").read_text()))
