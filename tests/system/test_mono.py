"""Mono under hotasm run, and its probes under hotasm trace and bpftrace."""
import json
import re
import shutil
from collections import Counter

import pytest

from call_stacks import folded, share_with, whole_share
from harness import AS_PLAIN_USER, FAST_RATE, ROOT, check_call, needs_root, once, source
from mono_programs import CONTAINED, MODULE, assembly


@pytest.fixture
def split(shared_folder):
    return assembly(shared_folder, "Split")


@pytest.fixture
def busy(shared_folder):
    return assembly(shared_folder, "Busy")


def runtime_line(lab):
    return re.search(r"^Runtime: .*", lab.hotasm("report").stdout, re.M)[0]


def compilations(lab):
    return int(re.search(r"(\d+) compilations", runtime_line(lab))[1])


def trace(lab, probes, *command, options=()):
    lab.hotasm("trace", *[f"--probe={probe}" for probe in probes], *options, "--format", "json", "-o", "trace.json",
               "--", *command, prefix=CONTAINED)
    text = (lab.folder / "trace.json").read_text()
    return json.loads(text) if options else [json.loads(line) for line in text.splitlines()]


def arguments_of(hits, probe):
    return [hit["args"] for hit in hits if hit["probe"] == probe]


def test_timer_sampler_works_on_mono(lab, split):
    report = lab.profile("mono", split, "3", prefix=[*CONTAINED, *lab.refusing_perf()])
    assert report["methods"][0]["name"] == "Split::Large" and report.diagnostic("timer-sampler")
    assert "imul" in report.mnemonics("Split::Large") and report.share("sources", name="unknown") < 2


@once
def test_stacks_are_whole(lab, split):
    report = lab.profile("mono", split, "1", record=["-g"], prefix=CONTAINED)
    assert whole_share(report) > 0.95 and share_with(folded(lab), "^_start;.*Split::Main;.*Split::Large") > 0.3


def test_shares_match_the_truth_with_assembly_il_offsets_and_lines(lab, split):
    report = lab.profile("mono", split, "2", record=FAST_RATE, prefix=CONTAINED)
    report.assert_matches_truth()
    assert report.share("sources", name="mono", kind="jit") > 80
    assert report.regions("Split::Large")[0]["signature"] == "(ulong)"
    multiply = next(each for each in report.instructions("Split::Large") if each["text"].startswith("imul"))
    frame, = multiply["frames"]
    assert frame["file"].endswith("Split.cs") and frame["bci"] > 0
    assert "0x9E3779B1" in source("Split.cs").read_text().splitlines()[frame["line"] - 1]
    assert "6 GC pauses took" in runtime_line(lab)
    assert lab.leftovers() == []


def test_plain_user_gets_aot_methods_and_thread_names_behind_a_script(lab, busy):
    report = lab.profile("sh", "-c", f"mono {busy} library; exit $?", prefix=CONTAINED + AS_PLAIN_USER,
                         report=["--thread", "a worker with a long name"])
    hot = [row for row in report["methods"] if row["name"].startswith("System.Collections.Generic.Dictionary<")]
    assert hot and hot[0]["source"] == "mono"
    assert report.share("sources", name="mono") > 60
    assert report.share("sources", name="unknown") < 2


def test_calls_to_trampolines_are_named(lab, split):
    report = lab.profile("mono", split, "1", prefix=CONTAINED, report=["--method", "Split::Large", "--threshold", "0"])
    assert any("trampoline" in target or "wrapper" in target for target in report.call_targets("Split::Large"))


def test_compilations_are_those_that_mono_counts_even_if_the_user_loads_the_module_too(lab, busy):
    run = lab.hotasm("record", "--", "mono", "--debug", "--profile=hotasm", busy, "events", prefix=CONTAINED,
                     env={"MONO_ENV_OPTIONS": "--stats"})
    assert compilations(lab) == int(re.search(r"Compiled methods\s*: (\d+)", run.stdout)[1])


def test_static_constructor_that_the_jit_runs_is_not_compile_time(lab, busy):
    lab.hotasm("record", "--", "mono", busy, "constructor", prefix=CONTAINED)
    assert float(re.search(r"compilations took [^(]*\(<?([\d.]+)%", runtime_line(lab))[1]) < 50


def test_output_status_and_search_path_are_kept(lab, busy):
    script = f"echo $LD_LIBRARY_PATH; mono {busy} events; mono {busy} fail"
    run = lab.hotasm("record", "--", "sh", "-c", script, prefix=CONTAINED, env={"LD_LIBRARY_PATH": "/mine"}, status=7)
    assert run.stdout == "/mine\nTargetInvocationException\n"
    assert run.stderr == ""


@pytest.mark.parametrize("record, settings", [([], "LD_LIBRARY_PATH=/mine MONO_ENV_OPTIONS=--debug"),
                                              (["--runtime", "mono"], "-u HOTASM_HOOK")])
def test_mono_is_named_behind_a_script_that_changes_its_environment(lab, split, record, settings):
    report = lab.profile("sh", "-c", f"env {settings} mono {split} 1", record=record, prefix=CONTAINED)
    assert report.weight(name="Split::Large") > 0


def test_environment_is_left_alone_where_the_module_was_not_built(lab, split):
    shutil.copytree(lab.installation, lab.folder / "bare", symlinks=True)
    (lab.folder / "bare" / MODULE).unlink()
    lab.binary = lab.folder / "bare/bin/hotasm"
    assert "MONO_ENV_OPTIONS" not in lab.hotasm("record", "--runtime", "mono", "--", "env").stdout


def test_module_links_only_libc_and_exports_only_its_entry(installation, split):
    needed = re.findall(r"NEEDED.*\[(.*)\]", check_call("readelf", "-d", installation / MODULE))
    assert set(needed) - {"libpthread.so.0", "libdl.so.2", "librt.so.1"} == {"libc.so.6"}
    symbols = check_call("nm", "-D", "--defined-only", installation / MODULE).splitlines()
    assert [line.split()[2] for line in symbols] == ["mono_profiler_init_hotasm"]


@once
def test_build_without_probes_has_none_and_still_names_code(lab, split):
    build = lab.folder / "build"
    check_call("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "-DHOTASM_MONO_PROBES=OFF", "-DHOTASM_WERROR=ON")
    check_call("cmake", "--build", build, "--target", "hotasm-mono")
    assert "stapsdt" not in check_call("readelf", "-n", build / MODULE)
    shutil.copytree(lab.installation, lab.folder / "other", symlinks=True)
    shutil.copy(build / MODULE, lab.folder / "other" / MODULE)
    lab.binary = lab.folder / "other/bin/hotasm"
    assert lab.profile("mono", split, "1", prefix=CONTAINED)["methods"][0]["name"] == "Split::Large"


@once
@needs_root
def test_module_fires_no_probe_in_a_mono_with_a_provider_of_its_own(lab, split):
    preload = f"LD_PRELOAD={lab.cc('mono_with_provider.c', '-shared', '-fPIC')}"
    assert trace(lab, ["mono:*"], "env", preload, "mono", split, "0") == []


def test_provider_has_the_stability_of_monos_own():
    stabilities = re.findall(r"#pragma D attributes (\S+) provider mono (\w+)",
                             (ROOT / "agents/mono/probes/mono.d").read_text())
    assert [part for level, part in stabilities if level == "Evolving/Evolving/Common"] == ["provider", "name", "args"]


@needs_root
def test_trace_shows_each_collection_within_its_pause(lab, split):
    hits = trace(lab, ["mono:gc-*", "mono:ves__init__*"], "mono", split, "0")
    names = [hit["probe"][len("mono:"):] for hit in hits if "finalize" not in hit["probe"]]
    pause = ["gc-world-stop-begin", "gc-world-stop-end", "gc-begin", "gc-end", "gc-world-restart-begin",
             "gc-world-restart-end"]
    # Five are forced, and one is at shutdown.
    assert names == ["ves-init-begin", "ves-init-end"] + 6 * pause
    assert arguments_of(hits, "mono:gc-end") == 6 * [[1]]


@needs_root
def test_trace_pairs_each_compile_and_shows_the_failed_one(lab, busy):
    hits = trace(lab, ["mono:*"], "mono", "--profile=hotasm", busy, "events")
    begun, ended = arguments_of(hits, "mono:method-compile-begin"), arguments_of(hits, "mono:method-compile-end")
    assert sorted(begun) == sorted(arguments[:3] for arguments in ended)
    assert ended.count(["Shop.Busy", "Twice", "int,string", 1]) == 1
    assert [arguments[1] for arguments in ended if not arguments[3]] == ["Broken"]
    assert Counter(tuple(each[2:]) for each in arguments_of(hits, "mono:gc-finalize-invoke"))["Shop", "Mortal"] == 100


@needs_root
def test_summary_has_pauses_compiles_and_failures(lab, busy):
    text = lab.hotasm("trace", "--probe", "mono:*", "--summary", "--", "mono", busy, "events", prefix=CONTAINED).stdout
    assert re.search(r"\[GC pauses\].*\n.*\ncount 2, total .* p99 ", text)
    assert re.search(r"Slowest\n(.*s  .+\n){10}\nFailed: 1\n.*::Broken\(\)", text)
    assert "Left out" not in text
    assert max(map(len, text.splitlines())) <= 120


@needs_root
def test_concurrent_collections_are_not_taken_for_pauses(lab, busy):
    summary = trace(lab, ["mono:gc-*"], "mono", busy, "churn", options=["--summary"])
    spans = {span["title"]: span for span in summary["spans"]}
    hits = {row["probe"]: row["hits"] for row in summary["probes"]}
    assert spans["GC pauses"]["count"] == hits["mono:gc-world-stop-begin"] > 20
    assert spans["GC pauses"]["total"] < summary["duration"]
    assert spans["GC collections"]["count"] == hits["mono:gc-end"]


@needs_root
def test_attach_sees_the_very_first_compile_after_it(lab, busy):
    script = """
        mkfifo input output
        mono --profile=hotasm "$1" wait <input >output & mono=$!
        exec 3>input 4<output
        read ready <&4
        echo collect >&3; read done <&4
        "$2" trace --probe 'mono:method-*' --format json -o hits.json -p $mono 3>&- & tracer=$!
        until [ -e hits.json ] || ! kill -0 $tracer; do sleep 0.05; done
        echo compile >&3
        exec 3>&-
        wait $tracer"""
    check_call(*CONTAINED, "env", f"LD_LIBRARY_PATH={(lab.installation / MODULE).parent}", "sh", "-c", script, "sh",
               busy, lab.binary, cwd=lab.folder, timeout=120)
    hits = [json.loads(line) for line in (lab.folder / "hits.json").read_text().splitlines()]
    begun, ended = arguments_of(hits, "mono:method-compile-begin"), arguments_of(hits, "mono:method-compile-end")
    assert begun[0] == ["Shop.Busy", "Twice", "int,string"]
    assert sorted(begun) == sorted(arguments[:3] for arguments in ended)


@needs_root
@once
@pytest.mark.skipif(not shutil.which("bpftrace"), reason="needs bpftrace")
def test_bpftrace_reads_the_probes_without_hotasm(installation, busy, folder):
    module = installation / MODULE
    program = (f'usdt:{module}:mono:method__compile__end /arg3 == 0/ {{ printf("failed %s\\n", str(arg1)); }}'
               f'usdt:{module}:mono:gc__end {{ printf("collected %d\\n", arg0); }}')
    script = """
        mkfifo input output
        mono --profile=hotasm "$1" wait <input >output & mono=$!
        exec 3>input 4<output
        read ready <&4
        bpftrace -B none -p $mono -e "$2" >found 2>&1 3>&- & tracer=$!
        until grep -q collected found || ! kill -0 $tracer; do echo collect >&3; read done <&4; sleep 0.1; done
        until grep -q failed found || ! kill -0 $tracer; do echo fail >&3; read done <&4; sleep 0.1; done
        exec 3>&-
        wait
        cat found"""
    found = check_call(*CONTAINED, "env", f"LD_LIBRARY_PATH={module.parent}", "sh", "-c", script, "sh", busy, program,
                       cwd=folder, timeout=120)
    assert "failed Broken\n" in found and "collected 1\n" in found
