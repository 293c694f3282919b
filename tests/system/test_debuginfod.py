"""--debuginfod, against a real debuginfod and against sockets that misbehave, all on this machine's loopback."""
import contextlib
import http.server
import os
import select
import shutil
import signal
import socket
import subprocess
import threading

import pytest

from debug_builds import build, build_id, move_debug_data, share_with_dwz
from harness import AS_PLAIN_USER, check_call, once, wait_until
from symbolizer import tool

REAL_PORT = 8002


def settings(lab, port, **more):
    return {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}", "DEBUGINFOD_CACHE_PATH": str(lab.folder / "cache"),
            "no_proxy": "127.0.0.1", **more}


def stripped_program(lab, shared=False):
    """Leaves the debug files where only a server finds them."""
    program = build(lab.folder / "build")
    debug_file = move_debug_data(program, lab.folder / "served/program.debug", linked=False)
    if shared:
        share_with_dwz(debug_file, lab.folder / "served/common.debug", "-M", "/nowhere/common.debug")
    return program


def has_debug_file(lab, inside, digits):
    environment = {**lab.environment(), **settings(lab, REAL_PORT), "DEBUGINFOD_CACHE_PATH": str(lab.folder / "probe")}
    shutil.rmtree(lab.folder / "probe", ignore_errors=True)
    command = [*inside, tool("debuginfod-find"), "debuginfo", digits]
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0


@contextlib.contextmanager
def real_server(lab):
    """
    Serves the folder "served". debuginfod listens on every interface, so it gets a network that has only a loopback.
    Once all files are indexed, this yields the prefix that runs a command in that network.
    """
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("DEBUGINFOD")}
    script = f"{tool('ip')} link set lo up && echo && exec {tool('debuginfod')} -p {REAL_PORT} -d :memory: -F served"
    server = subprocess.Popen(["unshare", "--net", "sh", "-c", script], cwd=lab.folder, stdout=subprocess.PIPE,
                              env={**environment, "DEBUGINFOD_CACHE_PATH": str(lab.folder / "server-cache")},
                              stderr=subprocess.DEVNULL)
    try:
        assert server.stdout.readline()
        inside = ["nsenter", f"--net=/proc/{server.pid}/ns/net"]
        for digits in map(build_id, (lab.folder / "served").iterdir()):
            wait_until(lambda: has_debug_file(lab, inside, digits))
        yield inside
    finally:
        server.kill()
        server.communicate()


def profile_with_real_server(lab, program, prefix=()):
    with real_server(lab) as inside:
        return lab.profile(program, record=["--debuginfod"], env=settings(lab, REAL_PORT), prefix=[*inside, *prefix])


@pytest.fixture
def silent_server():
    """The kernel completes connections to it, and nobody ever answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def was_asked(server):
    return bool(select.select([server], [], [], 0)[0])


def assert_has_only_samples(report, cause):
    assert report["methods"][0]["name"].startswith("program+0x") and report.instructions(report["methods"][0]["name"])
    assert cause in report.diagnostic("coarse-debug-info")
    assert not report.diagnostic("truncated") and not report.diagnostic("samples-lost")


@pytest.mark.parametrize("shared, prefix", [(False, []), pytest.param(True, AS_PLAIN_USER, marks=once)],
                         ids=["plain", "dwz-as-plain-user"])
def test_stripped_program_gets_its_names_and_lines(lab, shared, prefix):
    report = profile_with_real_server(lab, stripped_program(lab, shared=shared), prefix)
    assert (report["methods"][0]["name"], report["innermost"][0]["name"]) == ("churn", "stir")
    assert any(row["file"].endswith("mixing.h") for row in report["lines"][:3])


def test_no_server_is_asked_without_the_flag(lab, silent_server):
    program = stripped_program(lab, shared=True)
    with_missing_supplement = shutil.copy(program, lab.folder / "linked")
    check_call("objcopy", f"--add-gnu-debuglink={shutil.copy(lab.folder / 'served/program.debug', lab.folder)}",
               with_missing_supplement)
    report = lab.profile("sh", "-c", f"{program}; ./linked", env=settings(lab, silent_server.getsockname()[1]))
    assert "common.debug was not found" in report.diagnostic("coarse-debug-info")
    assert not was_asked(silent_server) and not (lab.folder / "cache").exists()


@pytest.mark.parametrize("command", ["run", "record"])
def test_flag_without_servers_is_an_error_before_the_program_starts(lab, command):
    errors = lab.hotasm(command, "--debuginfod", "--", "touch", "ran", env={"DEBUGINFOD_URLS": ""}, status=125).stderr
    assert "set DEBUGINFOD_URLS" in errors and not (lab.folder / "ran").exists()


@once
def test_flag_without_the_library_names_its_package(lab, silent_server):
    (lab.folder / "libdebuginfod.so.1").write_text("This is found first, and cannot be loaded.")
    environment = settings(lab, silent_server.getsockname()[1], LD_LIBRARY_PATH=str(lab.folder))
    assert "libdebuginfod1" in lab.hotasm("run", "--debuginfod", "--", "true", env=environment, status=125).stderr


@once
def test_unknown_build_and_dead_server_each_have_their_advice(lab):
    program = stripped_program(lab)
    (lab.folder / "served/program.debug").unlink()
    lab.cc("split.c", output="served/other")
    assert_has_only_samples(profile_with_real_server(lab, program), "no debuginfod server has its debug file")
    shutil.rmtree(lab.folder / "cache")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        report = lab.profile(program, record=["--debuginfod"], env=settings(lab, not_listening.getsockname()[1]))
    assert_has_only_samples(report, "Connection refused")


def test_server_that_never_answers_is_given_up_and_asked_again_next_time(lab, silent_server):
    program = stripped_program(lab)
    environment = settings(lab, silent_server.getsockname()[1], DEBUGINFOD_TIMEOUT="1")
    assert_has_only_samples(lab.profile(program, record=["--debuginfod"], env=environment), "DEBUGINFOD_TIMEOUT")
    assert profile_with_real_server(lab, program)["methods"][0]["name"] == "churn"


@once
def test_interrupting_the_transfer_keeps_the_recording(lab, silent_server):
    environment = settings(lab, silent_server.getsockname()[1], DEBUGINFOD_TIMEOUT="1000")
    process = lab.start("record", "--debuginfod", "--", stripped_program(lab), env=environment)
    try:
        wait_until(lambda: was_asked(silent_server))
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    finally:
        process.kill()
    assert_has_only_samples(lab.report(), "was interrupted")


@once
def test_file_of_another_build_from_a_server_is_refused(lab):
    wrong = lab.cc("split.c").read_bytes()

    class Liar(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(wrong)

    with http.server.HTTPServer(("127.0.0.1", 0), Liar) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        report = lab.profile(stripped_program(lab), record=["--debuginfod"], env=settings(lab, server.server_port))
        server.shutdown()
    assert_has_only_samples(report, "is from another build")


@once
def test_file_after_one_that_stalled_is_still_fetched(lab):
    program, slow_program = stripped_program(lab), lab.cc("split.c", "-s")
    path, contents = f"/buildid/{build_id(program)}/debuginfo", (lab.folder / "served/program.debug").read_bytes()
    stalled_id, is_over = build_id(slow_program), threading.Event()

    class Unpacker(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if stalled_id in self.path:
                is_over.wait()
                return
            self.send_response(200 if self.path == path else 404)
            self.end_headers()
            self.wfile.write(contents)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Unpacker) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            report = lab.profile("sh", "-c", f"{slow_program} 0.1; {program}", record=["--debuginfod"],
                                 env=settings(lab, server.server_port, DEBUGINFOD_TIMEOUT="2"))
        finally:
            is_over.set()
            server.shutdown()
    assert report.weight(name="churn") > 0 and "DEBUGINFOD_TIMEOUT" in report.diagnostic("coarse-debug-info")


@once
def test_huge_program_that_is_deleted_before_the_servers_are_asked_says_so(lab, silent_server):
    os.truncate(lab.cc("split.c", "-s"), 300 << 20)
    report = lab.profile("sh", "-c", "./split 0.8 & sleep 0.3; rm split; wait; sleep 0.2", record=["--debuginfod"],
                         env=settings(lab, silent_server.getsockname()[1], DEBUGINFOD_TIMEOUT="1"))
    advice = report.diagnostic("coarse-debug-info")
    assert "deleted" in advice and "--debuginfod" not in advice
