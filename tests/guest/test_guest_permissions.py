"""What a plain user gets at each level of kernel.perf_event_paranoid. Level 3 is Debian's own, and its default."""
import pytest

from findings_corpus import FOLDER, Program
from guest_machine import AS_PLAIN_USER, SETPRIV
from test_stat import stat

short = pytest.mark.short


def with_capability(name):
    return [*AS_PLAIN_USER, f"--inh-caps=+{name}", f"--ambient-caps=+{name}"]


def at_level(guest, level):
    guest.shell(f"sysctl kernel.perf_event_paranoid={level}")


@short
def test_at_level_3_the_timer_takes_over(guest):
    report = guest.recorded(guest.cc("split.c"), 1, prefix=AS_PLAIN_USER)
    assert (report["sampler"], report["events"][0]["name"]) == ("timer", "cpu-clock")
    assert report["methods"][0]["name"] == "large" and "eor" in report.mnemonics("large")


@short
def test_at_level_3_the_advice_is_what_works(guest):
    command = "record", "-e", "cycles", "--", "true"
    for prefix in (AS_PLAIN_USER, with_capability("perfmon")):
        refusal = guest.hotasm(*command, prefix=prefix, status=125).stderr
        assert "kernel.perf_event_paranoid=2" in refusal and "--cap-add PERFMON" not in refusal
    guest.hotasm(*command, prefix=with_capability("sys_admin"))
    at_level(guest, 2)
    guest.hotasm(*command, prefix=AS_PLAIN_USER)


@short
def test_at_level_3_root_in_a_container_is_told_of_the_capability_that_works(guest):
    command = "record", "-e", "cycles", "--", "true"
    refusal = guest.hotasm(*command, prefix=[SETPRIV, "--bounding-set=-sys_admin"], status=125).stderr
    assert "SYS_ADMIN" in refusal and "--cap-add PERFMON" not in refusal
    assert "--cap-add SYS_ADMIN" in guest.hotasm("doctor", prefix=[SETPRIV, "--bounding-set=-sys_admin"]).stdout
    guest.hotasm(*command, prefix=[SETPRIV, "--bounding-set=-perfmon"])


@short
def test_at_level_2_user_code_is_sampled_and_the_kernel_is_a_share(guest):
    at_level(guest, 2)
    report = guest.recorded(guest.cc("split.c"), 1, record=["-g"], prefix=AS_PLAIN_USER)
    assert report["events"][0]["name"] == "cycles" and report.share("sources", name="kernel") == 0
    assert report["methods"][0]["name"] == "large" and report["stacks"]["whole"] >= 0.99 * report.total
    report = guest.recorded(guest.cc("syscalls.c"), 0.5, prefix=AS_PLAIN_USER)
    assert report["unsampled_kernel_share"] > 0.9 and "paranoid=1" in report.diagnostic("kernel-not-sampled")


@pytest.mark.parametrize("name", ["byte_reads.c", "fresh_blocks.c"])
def test_at_level_2_cycles_advise_the_clock_that_finds_why_the_kernel_is_busy(guest, name):
    at_level(guest, 2)
    program = Program(FOLDER / name)
    command = guest.cc(program.path), "slow"
    report = guest.recorded(*command, 0.1, prefix=AS_PLAIN_USER)
    assert "With -e cpu-clock" in report.diagnostic("kernel-not-sampled") and report["findings_limit"]
    report = guest.recorded(*command, 0.4, record=["-e", "cpu-clock", "-F", 5000], prefix=AS_PLAIN_USER)
    assert report["findings"][0]["kind"] == program.kind and "cpu-clock" not in report.diagnostic("kernel-not-sampled")


def test_at_level_2_counts_say_that_they_leave_out_the_kernel(guest):
    at_level(guest, 2)
    cycles, switches = stat(guest, "-e", "cycles,cs", "--", guest.cc("split.c"), 0.1, prefix=AS_PLAIN_USER)["events"]
    assert cycles["user_only"] and cycles["count"] > 1e8
    assert (switches["status"], switches["count"]) == ("not-counted", None)


@pytest.mark.parametrize("level, prefix", [(1, AS_PLAIN_USER), (-1, AS_PLAIN_USER), (2, with_capability("perfmon"))],
                         ids=["1", "-1", "2-with-perfmon"])
def test_below_that_the_kernel_is_sampled_and_what_it_lacks_is_explained(guest, level, prefix):
    at_level(guest, level)
    report = guest.recorded(guest.cc("syscalls.c"), 0.5, prefix=prefix)
    assert report.share("sources", name="kernel") > 90
    if level <= 1:
        assert "chacha" in report["methods"][0]["name"] and "only root" in report.diagnostic("no-code-bytes")
    else:
        assert "kallsyms hides" in " ".join(each["message"] for each in report["diagnostics"])


def test_tracepoints_and_probes_say_that_they_need_root(guest):
    at_level(guest, -1)
    assert "needs root" in guest.hotasm("stat", "-e", "sched:sched_switch", "--", "true", prefix=AS_PLAIN_USER,
                                        status=125).stderr
    assert "needs root" in guest.hotasm("trace", "--probe", "a:b", "--", "true", prefix=AS_PLAIN_USER,
                                        status=125).stderr
