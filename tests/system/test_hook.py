"""The library that hotasm preloads for JVMs and Node does nothing to any other program."""
import os
import re
import shutil
import subprocess

import pytest

from harness import ROOT, check_call, needs_root, once, one_case_again
from odd_programs import Programs

WAYS = ["execve", "execv", "execvp", "execvpe", "execl", "execle", "execlp", "posix_spawn", "posix_spawnp", "system",
        "syscall", "fexecve", "execveat"]
BUILDS = [pytest.param([], id="plain"), pytest.param(["--runtime", "node"], id="for node", marks=once)]
KINDS = {"32-bit": ("gcc", "-m32"), "musl": ("musl-gcc",), "address": ("gcc", "-fsanitize=address"),
         "thread": ("gcc", "-fsanitize=thread"), "static": ("gcc", "-static")}
STARTING_SCRIPTS = {
    "Makefile": "all:\n\t./run\n",
    "start.py": "import subprocess; subprocess.run('./run')",
    "start.js": "require('child_process').spawnSync('./run')",
    "Start.java": 'class Start { public static void main(String[] words) throws Exception { '
                  'new ProcessBuilder("./run").inheritIO().start().waitFor(); } }',
}


def assert_runs_as_plain(lab, *command, record=(), env=None):
    plain = subprocess.run([str(word) for word in command], cwd=lab.folder, env=lab.environment(**(env or {})),
                           capture_output=True, text=True)
    assert plain.stdout
    run = lab.hotasm("record", "--sampler", "perf", *record, "--", *command, status=plain.returncode, env=env)
    errors = "".join(line for line in run.stderr.splitlines(keepends=True) if not line.startswith("hotasm: "))
    assert (run.stdout, errors) == (plain.stdout, plain.stderr)


def build(lab, kind, name="greeter.c"):
    compiler, *flags = KINDS[kind]
    return lab.cc(name, *flags, compiler=compiler, output=f"{kind}-{name[:-2]}")


@pytest.mark.parametrize("record", BUILDS)
def test_every_way_to_start_a_program_passes_the_hook_on_only_to_one_that_can_load_it(lab, record):
    starter = lab.cc("starter.c")
    build(lab, "32-bit")
    (lab.folder / "teller").write_text('#!/bin/sh\ngrep -m1 libhotasm-hook /proc/$$/maps\n')
    (lab.folder / "script").write_text(f"#!{lab.folder}/32-bit-greeter\n")
    for name in "teller", "script":
        (lab.folder / name).chmod(0o755)

    def loop(program):
        return f"for way in {' '.join(WAYS)}; do {starter} $way {program}; echo $?; done"
    script = "PATH=:$PATH; " + "; ".join(map(loop, ["./32-bit-greeter", "./script", "./absent", "32-bit-greeter"]))
    assert_runs_as_plain(lab, "sh", "-c", script, record=record)
    output = lab.hotasm("record", *record, "--", "sh", "-c", loop("./teller")).stdout
    assert output.count("libhotasm-hook") == len(WAYS)


@one_case_again
@pytest.mark.parametrize("record", BUILDS)
@pytest.mark.parametrize("kind", KINDS)
def test_program_of_another_kind_runs_as_ever(lab, kind, record):
    greeter, starter = build(lab, kind), build(lab, kind, "starter.c")
    script = f"{greeter}; echo $?; {starter} posix_spawn {greeter}; {starter} execvp /bin/echo; ldd {greeter} | wc -l"
    assert_runs_as_plain(lab, "sh", "-c", script, record=record)
    assert_runs_as_plain(lab, starter, "execv", greeter, record=record)


@one_case_again
@pytest.mark.parametrize("kind", ["32-bit", "musl", "address", "thread"])
def test_program_runs_as_ever_when_the_hook_reaches_it_unseen(lab, kind):
    command = [build(lab, "static", "starter.c"), "syscall", build(lab, kind)]
    assert_runs_as_plain(lab, *command)
    assert_runs_as_plain(lab, "env", *command)


@pytest.mark.parametrize("launcher", [
    "./static-starter syscall ./run", "env LD_PRELOAD=libz.so.1 ./run", "./starter syscall ./run",
    *(pytest.param(words, marks=once) for words in (
        "launcher-go ./run", "launcher-go-pie ./run", "launcher-cgo ./run", "make -s", "/usr/bin/python3 start.py",
        "node start.js", "java Start.java"))])
def test_jvm_is_named_under_any_launcher(lab, shared_folder, classes, launcher):
    build(lab, "static", "starter.c")
    lab.cc("starter.c")
    for name, text in STARTING_SCRIPTS.items():
        (lab.folder / name).write_text(text)
    program, *words = launcher.split()
    if program.startswith("launcher"):
        program = Programs(shared_folder / "odd")[program]
    elif not program.startswith(".") and not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    (lab.folder / "run").write_text(f"#!/bin/sh\nexec java -cp {classes} Split 0.3\n")
    (lab.folder / "run").chmod(0o755)
    report = lab.profile(program, *words)
    assert report.errors == "" and report.weight(name="Split::large") > 0


@needs_root
def test_programs_in_a_root_without_the_hook_run_as_ever(lab):
    for path in "/bin/sh", *re.findall(r"/\S+", check_call("ldd", "/bin/sh")):
        (lab.folder / f"root{path}").parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, lab.folder / f"root{path}")
    lab.cc("greeter.c", output="root/greeter")
    script = f"for way in {' '.join(WAYS)}; do {lab.cc('starter.c')} $way /greeter root; done; chroot root /greeter"
    assert_runs_as_plain(lab, "sh", "-c", script)


def test_users_own_preloaded_libraries_stay_when_the_hook_goes(lab):
    preloads = f"libz.so.1:{lab.installation}/lib/hotasm/libhotasm-hook.so:libm.so.6"
    script = f"LD_PRELOAD={preloads} HOTASM_HOOK= printenv LD_PRELOAD HOTASM_HOOK; true"
    run = lab.hotasm("record", "--sampler", "perf", "--", "sh", "-c", script)
    assert run.stdout == "libz.so.1:libm.so.6\n"


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs x86")
def test_hook_passes_a_sandbox_only_if_that_allows_all_its_system_calls(lab):
    calls = ",".join(re.findall(r"SYS_\w+", (ROOT / "agents/hook/sandbox.c").read_text()))
    for flags, passes in ([f"-DMORE_CALLS={calls}"], True), ([], False):
        command = [lab.cc("jail.c", *flags), "prctl", "env", "cat", "/proc/self/maps"]
        output = lab.hotasm("record", "--sampler", "perf", "--", *command).stdout
        report = lab.start("report", "--format", "json").communicate()[0]
        assert ("libhotasm-hook" in output, "seccomp filter" in report) == (passes, not passes)


@once
def test_large_environment_costs_no_memory_for_each_child_of_vfork(lab):
    size = "grep VmSize /proc/$$/status"
    script = f"for i in 1 2 3; do {size}; for j in $(seq 100); do /bin/true; done; done"
    output = lab.hotasm("record", "--", "dash", "-c", script, env={f"V{i}": "" for i in range(3000)}).stdout
    _, before, after = map(int, re.findall(r"\d+", output))
    assert after - before < 1000


@pytest.mark.parametrize("options, command", [([], "printenv"), (["--no-agent"], "env")])
def test_no_hook_goes_where_it_is_of_no_use(lab, options, command):
    output = lab.hotasm("record", "--sampler", "perf", *options, "--", command).stdout
    assert "PATH=" in output and "libhotasm-hook" not in output and "JAVA_TOOL_OPTIONS" not in output


@once
@pytest.mark.parametrize("name", ["libhotasm-hook.so", "libhotasm-hook-node.so"])
def test_hook_needs_nothing_that_an_old_glibc_lacks(lab, name):
    headers = check_call("objdump", "-p", lab.installation / "lib/hotasm" / name)
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 17
    assert {name for name in re.findall(r"NEEDED\s+(\S+)", headers) if not name.startswith("ld-")} == {"libc.so.6"}
