"""hotasm holds on to none of the files that a program runs, and names their code all the same."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from debug_builds import move_debug_data
from harness import AS_PLAIN_USER, needs_root, once, one_case_again, wait_until

samplers = pytest.mark.parametrize("sampler", ["perf", "timer"])
# No file of this size is copied into memory.
HUGE = 300 << 20


def in_small_mount(size):
    return ["unshare", "--mount", "sh", "-c", f'mkdir m && mount -t tmpfs -o size={size} none m && exec "$@"', "sh"]


def held_by(pid):
    def target(link):
        try:
            return os.readlink(link)
        except FileNotFoundError:
            return ""
    return " ".join([*map(target, Path(f"/proc/{pid}/fd").iterdir()), Path(f"/proc/{pid}/maps").read_text()])


def assert_has_lines(report, name="large"):
    assert report.share(name=name) > 10
    assert report.weight("lines", method=name, line=None) == 0


@needs_root
def test_deleted_binaries_give_back_their_space_and_their_mount(lab):
    program = lab.cc("split.c", "-static")
    script = f"for i in 1 2 3 4 5 6; do cp {program} m/t$i && m/t$i 0.1 && rm m/t$i || exit 1; done"
    script += "; sleep 0.3; umount m"
    assert_has_lines(lab.profile("sh", "-c", script, prefix=in_small_mount(3 * program.stat().st_size)))


@samplers
@pytest.mark.parametrize("size", [None, HUGE], ids=["copied", "opened-again"])
def test_file_is_let_go_while_the_run_goes_on(lab, sampler, size):
    program = lab.cc("split.c", output="the-program")
    if size:
        os.truncate(program, size)
    hotasm = lab.start("record", "--sampler", sampler, "--", "sh", "-c", "./the-program 0.3 >&2; echo over; read line",
                       stdin=subprocess.PIPE)
    assert hotasm.stdout.readline() == "over\n"
    lab.wait_for_samples(20)
    wait_until(lambda: "the-program" not in held_by(hotasm.pid))
    hotasm.communicate("\n")
    assert_has_lines(lab.report())


@one_case_again
@samplers
def test_huge_program_that_is_deleted_while_it_runs_keeps_its_lines(lab, sampler):
    os.truncate(lab.cc("split.c"), HUGE)
    script = "./split 1 & sleep 0.3; rm split; wait; sleep 0.2"
    assert_has_lines(lab.profile("sh", "-c", script, record=["--sampler", sampler], prefix=AS_PLAIN_USER))


def test_lines_that_went_with_a_huge_file_are_explained(lab):
    os.truncate(lab.cc("split.c"), HUGE)
    report = lab.profile("sh", "-c", "./split 0.4; sleep 0.5; rm split")
    assert "imul" in report.mnemonics("large") or "mul" in report.mnemonics("large")
    assert "deleted" in report.diagnostic("coarse-debug-info") and "-g" not in report.diagnostic("coarse-debug-info")


@one_case_again
@samplers
def test_programs_that_share_a_path_and_an_inode_keep_their_own_names(lab, sampler):
    names = ["one", "two", "three"]
    for name in names:
        (lab.folder / f"{name}.c").write_text(f"long {name}(long); int main(void) {{ {name}(300); }}")
        lab.cc("plugin.c", f"-DNAME={name}", "-c", output=f"{name}.o")
        subprocess.run(["gcc", "-Wl,--build-id=none", f"{name}.c",
                        f"{name}.o", "-o", name], cwd=lab.folder, check=True)
    script = f"for name in {' '.join(names)}; do cp $name t; ./t; rm t; done"
    report = lab.profile("sh", "-c", script, record=["--sampler", sampler])
    assert all(report.share(name=name) > 25 for name in names), report["methods"][:4]


def record_with_peak(lab, script):
    """Returns the most memory that hotasm took while the script ran, in MiB."""
    # The sanitizers would keep freed memory.
    options = lab.environment().get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    hotasm = lab.start("record", "--", "sh", "-c", f"{script}; echo over; read line", stdin=subprocess.PIPE,
                       env={"ASAN_OPTIONS": options})
    while hotasm.stdout.readline() not in ("over\n", ""):
        pass
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{hotasm.pid}/status").read_text())[1]) >> 10
    hotasm.communicate("\n")
    return peak


@once
def test_copies_of_many_programs_stay_within_a_limit_and_keep_their_lines(lab):
    os.truncate(lab.cc("split.c"), 100 << 20)
    assert record_with_peak(lab, "for i in 1 2 3 4; do cp --sparse=always split t$i; ./t$i 0.4; rm t$i; done") < 300
    assert_has_lines(lab.report())


@once
def test_libraries_without_samples_leave_the_room_for_copies_to_the_program(lab):
    libraries = [lab.cc("plugin.c", f"-DNAME=f{n}", "-shared", "-fPIC", output=f"lib{n}.so") for n in range(6)]
    for path in [*libraries, lab.cc("split.c", "-Wl,--no-as-needed", *libraries)]:
        os.truncate(path, 60 << 20)
    assert record_with_peak(lab, "./split 0.4; sleep 0.2; rm split") < 170
    assert_has_lines(lab.report())


@once
def test_debug_files_count_as_copies(lab):
    (lab.folder / "filler.s").write_text('.section .debug_str, "MS", @progbits, 1\n.fill 60 << 20, 1, 120\n.byte 0\n')
    move_debug_data(lab.cc("split.c", lab.folder / "filler.s", "-Wa,--noexecstack"), lab.folder / "split.debug")
    script = "for i in 1 2 3 4 5 6; do cp split t$i; done; for i in 1 2 3 4 5 6; do ./t$i 0.1; done"
    assert record_with_peak(lab, script) < 340
    assert_has_lines(lab.report())
