"""
Repeats some tests on Debian 13's kernel with pages of 16 KiB, and on two processors that sign return addresses, check
the targets of jumps, and have SVE.
"""
import pytest

from guest_fixtures import booted
from guest_machine import on_cpu, shell_line
from harness import CACHE
from test_guest_java import test_stacks_through_compiled_and_interpreted_frames_are_right  # noqa: F401
from test_guest_permissions import (  # noqa: F401
    test_at_level_2_user_code_is_sampled_and_the_kernel_is_a_share, test_at_level_3_the_timer_takes_over)
from test_guest_sampling import (  # noqa: F401
    test_cycles_are_the_default_and_give_true_shares_with_assembly_and_whole_stacks,
    test_kernel_code_comes_from_kcore_with_its_callers, test_look_ahead_follows_a_threads_own_variables,
    test_stacks_without_frame_pointers_are_right, test_timer_sampler_gives_right_stacks, unsampled_part)
from test_guest_tracing import (  # noqa: F401
    probed, test_arguments_of_every_size_and_place_are_read, test_every_hit_of_four_threads_arrives)


@pytest.fixture(scope="module")
def machine(host_folder):
    with booted(host_folder, boot=CACHE / "arm64-boot-16k", processor="max,pauth-impdef=on,sve256=on", cpus=2) as newer:
        facts = newer.run("cat /proc/cpuinfo /proc/self/smaps", newer.folder).stdout.split()
        assert {"paca", "bti", "sve"} <= set(facts) and facts[facts.index("KernelPageSize:") + 1] == "16"
        yield newer


def test_samples_of_both_cpus_add_up(guest):
    """The recorder is on the second CPU. While it runs, it halts a program on the first, whose counter runs on."""
    program = guest.cc("split.c")
    report = guest.recorded("sh", "-c", "; ".join(shell_line(*on_cpu(cpu), program, 0.5) for cpu in (0, 1)),
                            record=["-g"])
    truth = sum(int(line.split()[2]) for line in report.output.splitlines())
    print(report["events"][0]["weight"] / truth, report.diagnostic("unsampled-count"))
    assert report["events"][0]["weight"] / (1 - unsampled_part(report)) == pytest.approx(truth, rel=0.1)
    assert unsampled_part(report) < 0.4
