import os
import re
import shutil
import signal
import time

import pytest

from harness import (AS_PLAIN_USER, CPU_CLOCK, FAST_RATE, as_stranger, check_call, line_of, needs_root, once,
                     one_case_again, wait_until)


@one_case_again
@pytest.mark.parametrize("prefix", [[], AS_PLAIN_USER], ids=["as-is", "plain-user"])
def test_split_has_its_true_shares_with_instructions_and_lines(lab, prefix):
    report = lab.profile(lab.cc("split.c"), 2, record=FAST_RATE, prefix=prefix)
    report.assert_matches_truth()
    assert "imul" in report.mnemonics("large")
    hottest = max(report.instructions("large"), key=lambda instruction: instruction["blamed"])
    assert [(frame["method"], os.path.basename(frame["file"])) for frame in hottest["frames"]] == [
        ("mix", "split.c"), ("large", "split.c")]
    assert hottest["frames"][1]["line"] == line_of("split.c", "mix(x, 600000")
    assert report["innermost"][0]["name"] == "mix"
    assert lab.leftovers() == []


def test_listed_instructions_are_those_of_objdump(lab):
    program = lab.cc("split.c")
    instructions = lab.profile(program, 0.3).instructions("large")
    listing = check_call("objdump", "-d", "-w", program)
    theirs = {f"0x{address}": code.replace(" ", "") for address, code in re.findall(r"(\w+):\t([^\t]+)\t", listing)}
    assert instructions and all(theirs[each["address"]] == each["bytes"] for each in instructions)


def test_threads_forks_and_execs_are_all_sampled(lab):
    report = lab.profile(lab.cc("family.c"), record=FAST_RATE)
    report.assert_matches_truth()
    assert len(report.truth()) == 4
    assert report.share("sources", name="unknown") == 0
    assert lab.report("--thread", "worker-*").share(name="in_thread") > 80
    assert "worker-1" in lab.hotasm("report", "--thread", "nobody", status=1).stderr


def test_report_is_the_same_after_the_binaries_are_deleted(lab):
    program = lab.cc("split.c")
    lab.hotasm("record", "--", program, 0.3)
    before = [lab.hotasm("report", "--format", form).stdout for form in ("text", "json")]
    program.unlink()
    assert [lab.hotasm("report", "--format", form).stdout for form in ("text", "json")] == before
    assert "imul" in before[0]


def test_stripped_file_is_split_by_its_unwind_tables(lab):
    program = lab.cc("split.c")
    start = int(re.search(r"(\w+) t large", check_call("nm", program))[1], 16)
    check_call("strip", program)
    report = lab.profile(program, 0.5)
    assert report["methods"][0]["name"] == f"split+{start:#x}"
    assert "imul" in report.mnemonics(f"split+{start:#x}")
    assert "-g" in report.diagnostic("coarse-debug-info")


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_separate_debug_file_is_used_only_if_it_matches(lab, flags):
    program = lab.cc("split.c", *flags)
    check_call("objcopy", "--only-keep-debug", "--compress-debug-sections", program, f"{program}.debug")
    check_call("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
    assert lab.profile(program, 0.3)["innermost"][0]["name"] == "mix"
    shutil.copy(lab.cc("family.c", *flags), f"{program}.debug")
    assert lab.profile(program, 0.3)["methods"][0]["name"].startswith("split+0x")


def test_symbols_embedded_as_mini_debug_info_are_used(lab):
    program = lab.cc("split.c")
    check_call("objcopy", "--only-keep-debug", program, lab.folder / "mini")
    check_call("xz", lab.folder / "mini")
    check_call("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={lab.folder}/mini.xz", program)
    assert lab.profile(program, 0.3)["methods"][0]["name"] == "large"


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ["-static"]), ("gcc", ["-no-pie", "-gdwarf-4"]), ("gcc", ["-flto"]), ("gcc", ["-gsplit-dwarf"]),
    ("clang", [])])
def test_inline_chains_survive_each_way_of_building(lab, compiler, flags):
    report = lab.profile(lab.cc("split.c", *flags, compiler=compiler), 0.3)
    assert report["methods"][0]["name"] == "large"
    assert (report["lines"][0]["method"], os.path.basename(report["lines"][0]["file"])) == ("mix", "split.c")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names_are_demangled_and_overloads_are_apart(lab, compiler):
    report = lab.profile(lab.cc("overloads.cc", compiler=compiler))
    assert {(row["name"], row["signature"]) for row in report["methods"][:2]} == {
        ("shapes::mix", "(unsigned int)"), ("shapes::mix", "(unsigned long)")}
    assert report.share("innermost", name="shapes::Mixer<unsigned int>::stir") > 5


@once
@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust_names_are_demangled(lab, mangling):
    if not shutil.which("rustc"):
        pytest.skip("rustc is not installed")
    (lab.folder / "spin.rs").write_text("""
        mod work {
            #[inline(never)]
            pub fn mix(n: u64) -> u64 { (0..n).fold(1, |x: u64, i| x.wrapping_mul(31) ^ (x >> 7) ^ i) }
        }
        fn main() { println!("{}", work::mix(200_000_000 * std::env::args().count() as u64)); }""")
    check_call("rustc", "-O", "-g", *mangling, "spin.rs", cwd=lab.folder)
    assert lab.profile("./spin")["methods"][0]["name"] == "spin::work::mix"


@pytest.mark.parametrize("flags, suffix", [([], "@plt"), (["-fcf-protection", "-Wl,-z,ibtplt"], "@plt"),
                                           (["-fno-plt"], "")])
def test_calls_name_their_targets_and_libc_and_the_vdso_have_code(lab, flags, suffix):
    report = lab.profile(lab.cc("calls.c", "-fno-builtin", *flags), report=["--threshold", 0])
    assert f"strlen{suffix}" in report.call_targets("main")
    assert any("strlen" in row["name"] and row["source"] == "libc.so.6" for row in report["methods"])
    in_vdso = [region for region in report["regions"] if region["source"] == "[vdso]"]
    assert in_vdso and not any(region["missing"] for region in in_vdso)
    assert report.share("sources", name="unknown") == 0


@needs_root
def test_kernel_functions_are_named_for_root(lab):
    report = lab.profile(lab.cc("syscalls.c"), 1)
    assert report.share("sources", name="kernel") > 80
    with open("/proc/kallsyms") as symbols:
        assert report["methods"][0]["name"] in {line.split()[2] for line in symbols}
    assert all(region["instructions"][0]["bytes"] or report.diagnostic("no-code-bytes") for region in report["regions"])


def test_plain_user_gets_the_kernels_share_and_why_it_has_no_detail(lab):
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        if int(setting.read()) != 2:
            pytest.skip("plain users may sample the kernel here")
    text = lab.hotasm("run", "--", lab.cc("syscalls.c"), 1, prefix=AS_PLAIN_USER).stdout
    assert float(re.search(r"kernel-not-sampled: About ([\d.]+)%", text)[1]) > 80
    assert "perf_event_paranoid" in text


@once
@needs_root
def test_samples_lost_while_hotasm_is_stopped_are_counted_when_they_were_lost(lab):
    rate, in_one_ring = 20000, ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    process = lab.start("record", *CPU_CLOCK, "-F", rate, "--", lab.cc("split.c"), 4,
                        prefix=[*in_one_ring, *as_stranger(1)])
    wait_until((lab.folder / "profile.hotasm").exists)
    process.send_signal(signal.SIGSTOP)
    truth = [process.stdout.readline() for _ in range(3)]
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0 and all(truth)
    report = lab.report()
    assert report["events"][0]["lost"] > 10000
    assert f"{report['events'][0]['lost']:,}" in report.diagnostic("samples-lost")
    assert report["events"][0]["lost"] - report["events"][0]["not_taken"] > 10000
    first_half = lab.report("--to", f"{report['duration'] // 2_000_000}ms")
    assert 0.1 < first_half["events"][0]["lost"] / report["events"][0]["lost"] < 0.6
    # The ring kept the oldest samples, and had room until those had been taken.
    [early] = lab.report("--to", f"{report['events'][0]['samples'] * 1000 // rate // 2}ms")["events"]
    assert early["lost"] == early["not_taken"]


@once
@needs_root
def test_samples_lost_after_the_duration_are_not_counted(lab):
    rate, in_one_ring = 20000, ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    process = lab.start("record", *CPU_CLOCK, "-F", rate, "--duration", "2s", "--", lab.cc("split.c"), 6,
                        prefix=[*in_one_ring, *as_stranger(1)])
    wait_until((lab.folder / "profile.hotasm").exists)
    process.send_signal(signal.SIGSTOP)
    time.sleep(4)
    process.send_signal(signal.SIGCONT)
    process.wait()
    [event] = lab.report()["events"]
    assert event["lost"] > 1000 and event["samples"] + event["lost"] < 1.1 * 2 * rate
