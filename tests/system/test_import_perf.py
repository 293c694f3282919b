"""Imports of perf.data and of perf script's text: from the real perf, and written by hand for other machines."""
import re
import shutil
import subprocess

import pytest

from harness import AS_PLAIN_USER, SANITIZED, check_call, needs_root, once
from importing import counts, imported, jitdump, on_x86, write
from perf_data import KERNEL, PerfData

LOOP = bytes.fromhex("ffcf75fcc3")


def perf(lab, *arguments):
    return check_call("perf", *arguments, cwd=lab.folder, stdin=subprocess.DEVNULL,
                      env=lab.environment(HOME=str(lab.folder)))


def record(lab, *arguments):
    return perf(lab, "record", "-q", "--no-bpf-event", "-e", "cpu-clock", "-F", 997, "-o", "perf.data", *arguments)


def build_id(path):
    return re.search(r"Build ID: (\w+)", check_call("readelf", "-n", path))[1]


def address_of(path, name):
    return int(re.search(rf"(\w+) [Tt] {name}\n", check_call("nm", path))[1], 16)


def reported(lab, *arguments):
    """Returns the samples that perf report gives each function of a program."""
    table = perf(lab, "report", "--no-children", "-g", "none", "-F", "sample,sym", *arguments)
    return {name: int(count) for count, name in re.findall(r"(\d+) +\[\.\] (\w+)", table)}


@on_x86
@once
def test_jit_that_reuses_one_address_has_the_counts_of_perf_inject_without_it(lab):
    record(lab, "-k", "mono", lab.cc("minijit.c"), 4, 60)
    report = imported(lab, "perf.data")
    perf(lab, "inject", "--jit", "-i", "perf.data", "-o", "injected.data")
    expected = reported(lab, "-i", "injected.data")
    assert all(counts(report)[f"jitted_{number}"] == expected[f"jitted_{number}"] for number in (1, 2, 3, 4))
    assert report.instructions("jitted_3")[0]["text"] == "imul $0x3,%eax,%eax"
    assert not report.diagnostic("clock-mismatch")


@on_x86
@once
def test_jit_that_reuses_one_address_is_lined_up_with_perfs_own_clock(lab):
    output = record(lab, lab.cc("minijit.c"), 4, 800)
    report = imported(lab, "perf.data")
    report.output = output
    # The clocks are lined up by one moment, so a pause of the program just then moves every boundary. Two points
    # allow for one of 60 ms. A function that was not told from its neighbour would be 25 points off.
    report.assert_matches_truth(at_most=2)
    assert report.diagnostic("clock-mismatch")


@on_x86
@once
def test_injected_file_gives_the_same_code_with_its_jitdump_or_without(lab):
    record(lab, "-k", "mono", lab.cc("minijit.c"), 2, 60)
    plain = counts(imported(lab, "perf.data"))
    perf(lab, "inject", "--jit", "-i", "perf.data", "-o", "injected.data")
    assert counts(imported(lab, "injected.data")) == plain
    next(lab.folder.glob("jit-*.dump")).unlink()
    report = imported(lab, "injected.data")
    assert counts(report) == plain and report.instructions("jitted_2")[0]["text"] == "imul $0x2,%eax,%eax"
    assert report.regions("jitted_2")[0]["source"] == "jit"


def test_counts_are_those_of_perf_report_and_of_every_layout_of_perf_script(lab):
    record(lab, "-g", "-z", lab.cc("split.c", "-fno-omit-frame-pointer", output="my app 1"), 0.3)
    # The loop may fall into step with the samples, so no one function is sure to have any.
    expected = {name: count for name, count in reported(lab).items() if name in ("large", "medium", "small")}
    report = imported(lab, "perf.data")
    assert sum(expected.values()) > report.total / 2 and expected.items() <= counts(report).items()
    assert "imul" in report.mnemonics(max(expected, key=expected.get)) and report["innermost"][0]["name"] == "mix"
    layouts = [["--header", "--show-mmap-events", "--show-task-events"], ["-F", "comm,pid,tid,event,ip,sym,dso"],
               ["-G", "--ns"], ["-G", "-F", "time,event,ip,sym,dso"], ["-G", "-F", "comm,tid,ip,sym,dso"],
               ["-F", "ip,sym"]]
    for layout in layouts[:2] if SANITIZED else layouts:
        text = imported(lab, write(lab, "script.txt", perf(lab, "script", *layout)))
        assert expected.items() <= counts(text).items() and text.total == report.total and not text.errors, layout


@once
def test_group_read_by_its_leader_has_perf_reports_weights(lab):
    perf(lab, "record", "-q", "--no-bpf-event", "-e", "{cpu-clock,page-faults}:S", "-o", "perf.data",
         lab.cc("split.c"), 0.1)
    weights = [int(count) for count in re.findall(r"approx.\): (\d+)", perf(lab, "report", "--no-group"))]
    assert [event["weight"] for event in imported(lab, "perf.data")["events"]] == weights


@once
def test_pipe_without_build_ids_takes_a_binary_only_while_it_is_unchanged(lab):
    program = lab.cc("split.c")
    with open(lab.folder / "pipe.data", "w") as pipe:
        subprocess.run(["perf", "record", "-q", "--no-bpf-event", "-e", "cpu-clock", "-o", "-", program, "0.1"],
                       stdout=pipe, stderr=subprocess.DEVNULL, check=True)
    with subprocess.Popen(["gzip", "-c", lab.folder / "pipe.data"], stdout=subprocess.PIPE) as packer:
        assert "imul" in imported(lab, "-", stdin=packer.stdout).mnemonics("large")
    program.write_bytes(lab.cc("split.c", "-O0", output="other").read_bytes())
    report = imported(lab, "pipe.data")
    assert "large" not in counts(report) and "may be another" in report.diagnostic("no-code-bytes")


@needs_root
@once
def test_running_kernel_is_named_for_root_and_explained_to_a_plain_user(lab):
    record(lab, "-N", "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=1000000")
    report = imported(lab, "perf.data")
    assert report.share(name="[unknown]") < 5 and report.share("sources", name="kernel") > 10
    for recording in lab.folder.glob("profile.hotasm*"):
        recording.unlink()
    (lab.folder / "perf.data").chmod(0o644)
    plain = imported(lab, "perf.data", prefix=AS_PLAIN_USER)
    assert plain.share("sources", name="kernel") == report.share("sources", name="kernel")
    assert counts(plain) == counts(report) or "import as root" in plain.diagnostic("kernel-symbols-hidden")


def foreign_run(program, path, **options):
    """Of another machine, out of order as the rings of two CPUs would be."""
    data = PerfData(**options)
    data.sample(20, 0x500000 + address_of(program, "large"), [0x500004 + address_of(program, "main")])
    data.map(10, 0x500000, 0x10000, 0, str(path))
    data.sample(30, 0x500000 + address_of(program, "small"), period=3000)
    data.build_id(str(path), build_id(program))
    return data


@pytest.mark.parametrize("form", ["file", "pipe", "big-endian", "big-endian-32", "big-endian-pipe", "compressed"])
def test_every_form_of_the_file_gives_the_same_samples(lab, form):
    program = lab.cc("split.c", "-pie", "-fPIE")
    data = foreign_run(program, program, order=">" if "big" in form else "<", events=list("abcdef"),
                       architecture=check_call("uname", "-m").strip())
    data.sample(40, 0x500000 + address_of(program, "medium"), event=5)
    data.lose(50, 9)
    data.lose_in_all(9)
    if form == "compressed":
        data.compress()
    contents = data.as_pipe() if "pipe" in form else data.as_file(4 if "32" in form else 8)
    report = imported(lab, write(lab, "data", contents))
    assert [(row["name"], row["weight"][0], row["weight"][5]) for row in report["methods"]] == [
        ("small", 3000, 0), ("large", 1000, 0), ("medium", 0, 1000)]
    assert [(event["name"], event["lost"]) for event in report["events"]][::5] == [("a", 9), ("f", 0)]
    assert re.search(r"^main;large\S* 1$", lab.hotasm("report", "--format", "folded").stdout, re.M)
    assert not report.errors


@on_x86
def test_binary_is_found_by_build_id_and_never_by_name_alone(lab):
    program, other = lab.cc("split.c", "-pie", "-fPIE", output="built"), lab.cc("split.c", "-O0", output="app")
    name, digits = write(lab, "data", foreign_run(program, other).as_file()), build_id(program)
    report = imported(lab, name)
    assert list(counts(report)) == ["app+0x1000"] and digits in report.diagnostic("no-code-bytes")
    for place, options in [(f"root{other}", ["--symfs", "root"]),
                           (f"root/usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}", ["--symfs", "root"]),
                           (f".debug/.build-id/{digits[:2]}/{digits[2:]}/elf", [])]:
        (lab.folder / place).parent.mkdir(parents=True)
        shutil.copy(program, lab.folder / place)
        assert counts(imported(lab, name, *options)) == {"large": 1, "small": 1}, place
        (lab.folder / place).unlink()


@on_x86
def test_binary_without_a_build_id_is_taken_from_symfs_with_a_warning(lab):
    data = foreign_run(lab.cc("split.c", "-pie", "-fPIE"), "/split")
    data.build_ids.clear()
    report = imported(lab, write(lab, "data", data.as_file()), "--symfs", ".")
    assert counts(report) == {"large": 1, "small": 1} and "for 1 file" in report.diagnostic("unverified-binary")


def test_other_machines_kernel_and_vdso_are_never_this_ones(lab):
    data = PerfData()
    data.map(0, 0xffffffff81000000, 1 << 24, 0xffffffff81000000, "[kernel.kallsyms]_text", KERNEL)
    data.map(0, 0xffffffffc0000000, 1 << 16, 0, "/lib/modules/ext4.ko", KERNEL)
    data.map(0, 0x7fff00000000, 0x2000, 0, "[vdso]")
    data.build_id("[kernel.kallsyms]", "ab" * 20, KERNEL)
    data.sample(1, 0xffffffff81001010, mode=KERNEL)
    data.sample(2, 0xffffffffc0001010, mode=KERNEL)
    data.sample(3, 0x7fff00000a00)
    report = imported(lab, write(lab, "data", data.as_file()))
    assert counts(report) == {"[unknown]": 1, "ext4.ko+0x1000": 1, "[vdso]+0x0": 1}
    assert "not known to be the one that runs here" in report.diagnostic("kernel-symbols-hidden")

    cache = lab.folder / ".debug/.build-id/ab" / ("ab" * 19)
    cache.mkdir(parents=True)
    (cache / "kallsyms").write_text("ffffffff90000000 T _text\nffffffff90000000 T _stext\n"
                                    "ffffffff90001000 T from_another_boot\nffffffff90002000 T _etext\n")
    assert "from_another_boot" in counts(imported(lab, "data"))


@on_x86
def test_kernel_code_comes_from_a_vmlinux_of_the_recorded_build(lab):
    image = lab.cc("split.c", "-Wl,--defsym,_text=main", output="vmlinux")
    data, base = PerfData(), 0xffffffff81000000
    data.map(0, base, 1 << 24, base, "[kernel.kallsyms]_text", KERNEL)
    data.build_id("[kernel.kallsyms]", build_id(image), KERNEL)
    data.sample(1, base + address_of(image, "large") - address_of(image, "main"), mode=KERNEL)
    report = imported(lab, write(lab, "data", data.as_file()), report=["--method", "large"])
    assert "imul" in report.mnemonics("large") and report["lines"][0]["file"].endswith("split.c")


def test_code_is_decoded_for_the_recorded_architecture(lab):
    data = PerfData(architecture="aarch64")
    data.sample(20, 0x9004)
    write(lab, "data", data.as_file())
    write(lab, "arm", jitdump(7, [(10, 0x9000, "f", bytes.fromhex("1f2003d5c0035fd6"))], machine=183))
    assert [each["bytes"] for each in imported(lab, "data", "arm").instructions("f")] == ["1f2003d5", "c0035fd6"]
    write(lab, "x86", jitdump(7, [(10, 0x9000, "f", LOOP)]))
    assert "x86_64, and another of the files is from aarch64" in lab.hotasm("import", "data", "x86", status=1).stderr


def test_jitdump_and_perf_map_beside_the_file_are_found_and_its_clock_is_fitted(lab):
    data, apart = PerfData(), 10 ** 12
    data.map(100, 0x1000, 0x1000, 0, "/gone/jit-1.dump")
    for time, address in [(250, 0x9000), (350, 0x9000), (360, 0x9000), (370, 0xa000)]:
        data.sample(time, address)
    write(lab, "jit-1.dump", jitdump(1, [(apart + 200, 0x9000, "early", LOOP), (apart + 300, 0x9000, "late", LOOP)],
                                     created=apart + 100))
    write(lab, "perf-7.map", "9000 5 stale\na000 10 mapped\n")
    assert counts(imported(lab, write(lab, "data", data.as_file()))) == {"early": 1, "late": 2, "mapped": 1}


@pytest.mark.parametrize("given", [[], ["perf-7.map"]], ids=["found", "given"])
def test_workers_have_the_perf_map_of_an_ancestor_without_samples(lab, given):
    data = PerfData()
    data.exec(5, 7)
    for time, pid, parent in [(10, 20, 7), (11, 30, 20), (12, 40, 7), (13, 50, 7)]:
        data.fork(time, pid, parent)
    data.exec(20, 7)
    data.exec(21, 50)
    for pid in (30, 40, 50):
        data.sample(pid, 0x9000, pid=pid)
    write(lab, "perf-7.map", "9000 10 inherited\n")
    report = imported(lab, write(lab, "data", data.as_file()), *given)
    assert counts(report) == {"inherited": 2, "[unknown]": 1} and not report.diagnostic("unrelated-file")


def test_child_that_describes_other_code_at_its_parents_address_is_in_doubt(lab):
    data = PerfData()
    data.fork(10, 20, 7)
    data.sample(30, 0x9000, pid=20)
    write(lab, "perf-7.map", "9000 10 inherited\n")
    for name, is_in_doubt in [("inherited", False), ("own", True)]:
        write(lab, "perf-20.map", f"9000 10 {name}\n")
        report = imported(lab, write(lab, "data", data.as_file()))
        assert counts(report) == {name: 1} and bool(report.diagnostic("ambiguous-code")) == is_in_doubt


def test_jitdump_that_counts_cycles_is_converted_by_the_files_factors(lab):
    data = PerfData()
    data.records.append(data.record(79, 0, data.pack("QQQ", 4, 8, 1000)))  # 1000 + cycles * 8 / 2^4
    for time in (1150, 1250, 1260):
        data.sample(time, 0x9000)
    write(lab, "dump", jitdump(7, [(200, 0x9000, "early", LOOP), (400, 0x9000, "late", LOOP)], counts_cycles=True))
    assert counts(imported(lab, write(lab, "data", data.as_file()), "dump")) == {"early": 1, "late": 2}


def test_file_cut_anywhere_gives_its_whole_samples_or_an_error(lab):
    data = PerfData()
    for time in range(1, 11):
        data.sample(time, 0x9000)
    whole = data.as_file()
    start = whole.index(data.records[0])
    assert "cut off" in lab.hotasm("import", write(lab, "data", whole[:start - 20]), status=1).stderr
    for contents, total in [(whole[:start + 4 * len(data.records[0]) + 9], 4), (whole[:-30], 10)]:
        report = imported(lab, write(lab, "data", contents))
        assert report.total == total and "has no end" in report.diagnostic("truncated")
