"""hotasm trace on a C program, a JVM and Python, in the real kernel."""
import json
import os
import re
import select
import signal
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from harness import AS_PLAIN_USER, check_call, jdk, needs_root, once, one_case_again, wait_until

TICK = "app:tick(int,int,str)"
# The second is how kernels before 6.10 attach.
both_ways = pytest.mark.parametrize("env", [{}, {"HOTASM_PERF_UPROBES": "1"}], ids=["links", "perf"])


@pytest.fixture
def probed(lab):
    return lab.cc("probed.c")


@pytest.fixture
def server(probed):
    process = subprocess.Popen([probed, "serve", "10"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    yield process
    process.kill()
    process.communicate()


def serve_once(server):
    """True if its semaphore was up."""
    print(file=server.stdin, flush=True)
    return server.stdout.readline() == "1\n"


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def trace(lab, probes, *command, options=(), **settings):
    """Returns the hits, or the summary, and the messages."""
    run = lab.hotasm("trace", *[f"--probe={probe}" for probe in probes], *options, "--format", "json", "-o", "out.json",
                     "--", *command, **settings)
    text = (lab.folder / "out.json").read_text()
    return json.loads(text) if "--summary" in options else parse(text), run.stderr


def by_probe(hits):
    found = defaultdict(list)
    for hit in hits:
        found[hit["probe"]].append(hit["args"])
    return found


def dropped(errors):
    found = re.search(r"(\d+) hits? w\w+ dropped", errors)
    return int(found[1]) if found else 0


def assert_strings_are_intact(hits):
    assert all(hit["args"][2] == "hit {1} of {0}".format(*hit["args"]) for hit in hits)


@one_case_again
@needs_root
@both_ways
def test_every_hit_of_four_threads_arrives_or_is_counted(lab, probed, env):
    hits, errors = trace(lab, [TICK], probed, "threads", 100000, env=env)
    assert len(hits) + dropped(errors) == 400000
    assert len({tuple(hit["args"]) for hit in hits}) == len(hits)
    assert len({(hit["tid"], hit["args"][0]) for hit in hits}) == 4
    assert list(hits[0]) == ["time", "pid", "tid", "probe", "args"]
    assert_strings_are_intact(hits)


@needs_root
@once
def test_nothing_is_dropped_at_100000_a_second(lab, probed):
    # The buffer holds the whole run, since a busy machine may keep the reader waiting for any length of time.
    hits, errors = trace(lab, [TICK], probed, "threads", 100000, 100000, options=["--buffer", 64])
    assert (len(hits), errors) == (400000, "")


@needs_root
def test_stalled_reader_costs_counted_drops_and_never_stalls_the_program(lab, probed):
    tracer = lab.start("trace", "--probe", TICK, "--buffer", 1, "--", probed, "threads", 25000)
    children = Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children")
    select.select([tracer.stdout], [], [], 60)
    wait_until(lambda: all(") Z " in Path(f"/proc/{pid}/stat").read_text() for pid in children.read_text().split()))
    output, errors = tracer.communicate()
    assert dropped(errors) > 0
    assert len(output.splitlines()) + dropped(errors) == 100000


@needs_root
def test_arguments_of_every_size_and_place_are_read(lab, probed):
    hits, errors = trace(lab, ["app:*", "app:text(str)", "app:counted(strn)"], probed, "forms")
    found = by_probe(hits)
    assert found["app:numbers"] == [[-1, 255, -300, -1, 2**64 - 1, -2**63 + 1, -7]]
    assert found["app:places"] == [[12, 13, 11]]
    assert found["app:counted"] == [["counted", 42]]
    assert found["app:real"] == [[None, 1]]
    assert found["app:text"] == [["cold"], [""], [None], [None], ['\x1b[31m"\\\n\ufffd é'], ["x" * 2048]]
    assert "argument 1 of app:real is in a form that cannot be read" in errors
    assert "1 argument is null" in errors and "1 string was cut" in errors


@needs_root
def test_text_from_the_program_cannot_act_on_a_terminal(lab, probed):
    lines = lab.hotasm("trace", "--probe", "app:text(str)", "--", probed, "forms").stdout.splitlines()
    assert len(lines) == 6
    assert re.fullmatch(r" +\d+\.\d{6} +\d+/\d+ +" + re.escape(r'app:text("\x1b[31m\"\\\x0a\xff é")'), lines[4])


@needs_root
@both_ways
def test_children_work_and_are_traced_and_a_late_start_is_admitted(lab, probed, env):
    hits, errors = trace(lab, [TICK], probed, "children", env=env)
    assert len({hit["pid"] for hit in hits}) == 3
    assert {(0, 0), (1, 59), (2, 59)} <= {tuple(hit["args"][:2]) for hit in hits}
    assert max(Counter(tuple(hit["args"]) for hit in hits).values()) == 1
    assert len(hits) == 121 or "may have been missed" in errors
    assert_strings_are_intact(hits)


@needs_root
def test_library_that_is_loaded_later_is_traced(lab, probed):
    env = {"PLUGIN": str(lab.cc("probed_plugin.c", "-shared", "-fPIC", output="plugin.so"))}
    hits, errors = trace(lab, ["plugin:fired"], probed, "plugin", 60, env=env)
    assert hits[-1]["args"] == [59] and "may have been missed" in errors
    hits, errors = trace(lab, ["plugin:fired"], probed, "plugin", 3, env=env, options=["--library", env["PLUGIN"]])
    assert ([hit["args"] for hit in hits], errors) == ([[0], [1], [2]], "")


@needs_root
def test_program_in_a_shell_line_is_traced_from_its_first_hit(lab, probed):
    hits, errors = trace(lab, [TICK], "sh", "-c", f"exec {probed} threads 5")
    assert (len(hits), errors) == (20, "")


@needs_root
def test_pids_are_those_of_hotasms_namespace(lab, probed):
    contained = ["unshare", "--pid", "--fork", "--mount-proc"]
    hits, _ = trace(lab, [TICK], *contained, probed, "slowly", 0, 60, prefix=contained)
    (pid, tid), = {(hit["pid"], hit["tid"]) for hit in hits}
    assert pid == tid and 2 < pid < 100


@needs_root
def test_summary_pairs_any_begin_and_end(lab, probed):
    summary, _ = trace(lab, ["app:job__*"], probed, "jobs", options=["--summary"])
    span, = summary["spans"]
    assert (span["begin"], span["end"], span["count"], span["unpaired"]) == ("app:job-begin", "app:job-end", 10, 0)
    assert {each["label"]: each["duration"] for each in span["slowest"]}["(7)"] >= 300e6
    assert span["total"] == sum(each["duration"] for each in span["slowest"])
    assert sum(row["count"] for row in span["histogram"]) == 10


@needs_root
@both_ways
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_attach_sees_new_threads_and_leaves_the_program_as_it_was(lab, server, env, ending):
    assert not serve_once(server)
    tracer = lab.start("trace", "--probe", TICK, "--format", "json", "-p", server.pid, env=env)
    wait_until(lambda: serve_once(server))
    assert json.loads(tracer.stdout.readline())["pid"] == server.pid
    tracer.send_signal(ending)
    tracer.communicate()
    assert tracer.returncode == (0 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not serve_once(server))
    assert server.poll() is None


@needs_root
def test_attach_ends_with_the_process_or_after_its_duration(lab, server):
    serve_once(server)
    assert "0 hits" in lab.hotasm("trace", "--probe", TICK, "--summary", "--duration", "100ms", "-p", server.pid).stdout
    tracer = lab.start("trace", "--probe", TICK, "--format", "json", "-p", server.pid)
    wait_until(lambda: serve_once(server))
    server.terminate()
    output, errors = tracer.communicate(timeout=60)
    assert (tracer.returncode, errors) == (0, "")
    assert len(parse(output)) >= 40


@needs_root
def test_duration_ends_the_trace_and_not_the_program(lab, probed):
    script = f"{probed} slowly 0 300; exit 9"
    hits, _ = trace(lab, [TICK], "sh", "-c", script, options=["--duration", "1s"], status=9)
    # The program fires for at least three seconds. A busy machine may be late in ending the trace.
    assert hits and hits[-1]["time"] - hits[0]["time"] < 2e9


@needs_root
def test_exit_status_is_the_programs_and_a_failed_start_replaces_nothing(lab, probed):
    assert trace(lab, [TICK], probed, "exit", 3, status=3) == ([], "")
    (lab.folder / "kept").write_text("earlier")
    assert "no such file" in lab.hotasm("trace", "--probe", TICK, "-o", "kept", "--", "./absent", status=127).stderr
    assert (lab.folder / "kept").read_text() == "earlier" and lab.leftovers() == []


@needs_root
def test_missing_probe_names_those_that_exist(lab, probed, server):
    serve_once(server)
    for target in (["--", probed, "exit"], ["-p", server.pid]):
        errors = lab.hotasm("trace", "--probe", "app:tock", *target, status=125).stderr
        assert "the nearest is app:tick" in errors and "app:job-begin" in errors


@needs_root
def test_missing_process_is_named(lab):
    assert "there is no process" in lab.hotasm("trace", "--probe", TICK, "-p", 2**31 - 1, status=125).stderr


def test_without_privilege_it_says_what_is_needed_and_runs_nothing(lab):
    run = lab.hotasm("trace", "--probe", TICK, "--", "echo", "ran", prefix=AS_PLAIN_USER, status=125)
    assert "needs root" in run.stderr and "CAP_BPF" in run.stderr and run.stdout == ""


def test_list_needs_no_privilege(lab, probed, server):
    text = lab.hotasm("trace", "--list", probed, prefix=AS_PLAIN_USER).stdout
    assert "  app:job-begin(int32)\n" in text and "  app:real(unreadable, int32)\n" in text
    serve_once(server)
    listed = json.loads(lab.hotasm("trace", "--list", "-p", server.pid, "--format", "json", "--probe", "*:tick").stdout)
    probe, = listed["probes"]
    assert (probe["probe"], probe["file"], len(probe["args"])) == ("app:tick", str(probed), 3)


@pytest.mark.parametrize("arguments, status, message", [
    (["--", "true"], 125, "no probe is given"),
    (["--probe", "tick", "--", "true"], 125, "is not PROVIDER:NAME"),
    (["--probe", "a:b(float)", "--", "true"], 125, '"float" is not a type'),
    (["--probe", "a:b"], 125, "either a command"),
    (["--probe", "a:b", "-p", "0"], 125, "is not a process id"),
    (["--probe", "a:b", "--format", "json", "--", "true"], 125, "needs -o FILE"),
    (["--probe", "a:b", "--buffer", "3", "--", "true"], 125, "power of two"),
    (["--list"], 2, "--list needs"),
    (["--list", "./absent"], 1, "cannot find"),
    (["--list", "/etc/passwd"], 1, "not an ELF file"),
    (["--list", "true"], 0, "no USDT probes"),
])
def test_bad_input_gets_its_cause(lab, arguments, status, message):
    assert message in lab.hotasm("trace", *arguments, status=status).stderr


@one_case_again
@needs_root
@pytest.mark.parametrize("version", [17, 25])
def test_hotspot_strings_are_decoded_without_being_told(lab, classes, version):
    java = jdk(version) / "bin/java"
    if "stapsdt" not in check_call("readelf", "-SW", java.parents[1] / "lib/server/libjvm.so"):
        pytest.skip("this JDK was built without probes")
    hits, errors = trace(lab, ["hotspot:method-compile-*", "hotspot:class-loaded"], java, "-cp", classes, "Split", 1)
    found = by_probe(hits)
    assert ["C2", "Split", "large", "(J)J", 1] in found["hotspot:method-compile-end"]
    assert found["hotspot:class-loaded"][0][0] == "java/lang/Object"
    assert errors == ""


@needs_root
def test_python_is_decoded_without_being_told(lab):
    python = os.path.realpath("/usr/bin/python3")
    if "stapsdt" not in check_call("readelf", "-SW", python):
        pytest.skip("this Python was built without probes")
    script = "import gc\ndef work(): gc.collect()\nfor _ in range(5): work()"
    # Python 3.11 fires most function probes only while python:line is on.
    found = by_probe(trace(lab, ["python:*"], python, "-S", "-c", script)[0])
    assert found["python:function-entry"].count(["<string>", "work", 2]) == 5
    assert found["python:gc-start"].count([2]) >= 5
