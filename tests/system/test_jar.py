"""hotasm-jmh.jar, copied alone to another place, is all that a user needs."""
import os
import pwd
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import zipfile

import pytest

from c_libraries import MUSL_LOADER, NOBODY, BareRoot, needs_mounts, old_glibc, on_x86
from harness import AS_PLAIN_USER, BUILD, IS_ROOT, check_call, jdk, needs_root, once, slow

pytestmark = once
BRIEFLY = ["phases", "-f", 1, "-wi", 1, "-w", "200ms", "-i", 1, "-r", "300ms"]
# JVMs that start at once may find their files of performance data locked by each other, and warn of that.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
USER = NOBODY if IS_ROOT else os.getuid()
SHOW_STATE = r"""
import os, resource, sys
print([os.fsencode(word) for word in sys.argv[1:]], sys.stdin.read(), sorted(os.listdir("/proc/self/fd")), os.getcwd())
print(sorted(item for item in os.environb.items() if not item[0].startswith((b"HOTASM", b"LD_PRELOAD"))))
print([line for line in open("/proc/self/status") if line.startswith(("SigBlk", "SigIgn", "Umask"))])
print(resource.getrlimit(resource.RLIMIT_NOFILE), file=sys.stderr)
sys.exit(42)
"""


class Jar:
    """Runs the jar as a plain user whose home is in the test's folder."""

    def __init__(self, lab, path):
        self.lab, self.path, self.home = lab, path, lab.folder / "home"
        lab.folder.chmod(0o1777)
        self.own_folder("home")
        self.cache = self.home / ".cache/hotasm"

    def own_folder(self, name):
        (self.lab.folder / name).mkdir()
        os.chown(self.lab.folder / name, USER, -1)
        return self.lab.folder / name

    def start(self, *arguments, java="java", options=(), prefix=AS_PLAIN_USER, env=None, **more):
        settings = {"HOME": str(self.home), "XDG_CACHE_HOME": "", "HOTASM_CACHE": "", **(env or {})}
        command = [*prefix, java, *QUICK_START, *options, "-jar", self.path, *arguments]
        return subprocess.Popen(command, cwd=self.lab.folder, env=self.lab.environment(**settings), text=True,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **more)

    def run(self, *arguments, status=0, **options):
        """Returns all that it printed."""
        process = self.start(*arguments, **options)
        text = "".join(process.communicate(timeout=300))
        assert process.returncode == status, text
        return text

    def refusal(self, cache, **options):
        text = self.run("--version", status=125, env={"HOTASM_CACHE": str(cache)}, **options)
        assert "Set HOTASM_CACHE" in text and "Exception" not in text
        return text

    def unpacked(self):
        folder, = self.cache.iterdir()
        return folder


@pytest.fixture(scope="module")
def lone_jar(shared_folder):
    (shared_folder / "alone").mkdir()
    return shutil.copy(BUILD / "share/hotasm/hotasm-jmh.jar", shared_folder / "alone")


@pytest.fixture
def jar(lab, lone_jar):
    return Jar(lab, lone_jar)


@pytest.fixture(scope="module")
def benchmarks(shared_folder, class_path):
    """The benchmarks and JMH in one jar, without hotasm."""
    path = shared_folder / "benchmarks.jar"
    with zipfile.ZipFile(path, "w") as merged:
        merged.writestr("META-INF/MANIFEST.MF", "Main-Class: org.openjdk.jmh.Main\n")
        for file in (shared_folder / "jmh").rglob("*"):
            merged.write(file, file.relative_to(shared_folder / "jmh"))
        for name in ("jmh-core", "jopt-simple", "commons-math3"):
            merge(merged, *shared_folder.glob(f"jars/{name}-*.jar"))
    return path


def merge(merged, path):
    present = set(merged.namelist())
    with zipfile.ZipFile(path) as part:
        for name in part.namelist():
            if name not in present:
                merged.writestr(name, part.read(name))


def state(folder):
    """Returns the mode and the contents of all that is in it."""
    return {str(path.relative_to(folder)): (path.lstat().st_mode, os.readlink(path) if path.is_symlink() else
                                            path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@needs_mounts
@pytest.mark.parametrize("version, glibc", [(17, None), pytest.param(8, "2.28", marks=on_x86),
                                            *(pytest.param(version, "2.28", marks=[slow, on_x86])
                                              for version in (11, 21, 25))])
def test_the_jar_alone_profiles_a_benchmark_for_a_plain_user_in_a_root_that_has_only_a_jre(folder, lone_jar, benchmarks,
                                                                                           version, glibc):
    root = BareRoot(folder, jdk(version), glibc and old_glibc(glibc))
    for file in (lone_jar, benchmarks):
        shutil.copy(file, folder)
    assert [path.name for path in folder.rglob("bin/*")] == ["java"]
    text = root.run("/jre/bin/java", *QUICK_START, "-cp", "/benchmarks.jar:/hotasm-jmh.jar", "org.openjdk.jmh.Main",
                    *BRIEFLY, "-jvmArgs", "-Xbatch", "-prof", "hotasm:savePerfBin").stdout
    assert re.search(r"^c[12], level \d, probes.Probes::measured", text, re.M) and "Probes.java:45" in text, text
    assert "this user has no home folder" in text and f"unpacked into /tmp/hotasm-{NOBODY}/jar-" in text
    again = root.run(*shlex.split(re.search(r"^Read it with: (.*)", text, re.M)[1]))
    assert again.returncode == 0 and "Probes::measured" in again.stdout and "1 measurement window" in again.stdout


@needs_mounts
@on_x86
def test_an_old_glibc_and_musl_are_explained(folder, lone_jar):
    root = BareRoot(folder, jdk(8), old_glibc("2.17"))
    shutil.copy(lone_jar, folder)
    command = ["/jre/bin/java", "-jar", "/hotasm-jmh.jar", "--version"]
    result = root.run(*command)
    assert result.returncode == 125 and re.search(r"glibc is too old.*GLIBC_2.*needs glibc 2.28", result.stdout)
    # The JVM keeps its loader under another name, and hotasm finds none.
    (folder / "lib64/ld-linux-x86-64.so.2").rename(folder / "lib64/ld.so")
    check_call("patchelf", "--set-interpreter", "/lib64/ld.so", folder / "jre/bin/java")
    assert "has no loader of glibc" in root.run(*command).stdout
    shutil.copy(MUSL_LOADER, folder / "lib")
    assert re.search(r"musl, as on Alpine.*Use an image that has glibc", root.run(*command).stdout)


def test_it_works_when_merged_into_a_benchmarks_jar_and_its_advice_can_be_run(jar, lone_jar, benchmarks):
    jar.path = shutil.copy(benchmarks, jar.lab.folder)
    with zipfile.ZipFile(jar.path, "a") as merged:
        merge(merged, lone_jar)
    options = {"options": [f"-Djava.io.tmpdir={jar.lab.temporary}", f"-Dhotasm.cache={jar.home}/it's here"]}
    # This event never occurs, so the report advises counting it.
    profiler = "hotasm:binary=carried;events=emulation-faults;savePerfBin"
    text = jar.run(*map(str, BRIEFLY), "-prof", profiler, **options)
    program, = jar.home.glob("it's here/*/bin/hotasm")
    advice = [re.search(r"^Read it with: (.*)", text, re.M)[1], re.search(r"`([^`]*stat\s+-e[^`]*)`", text)[1]]
    assert [shlex.split(command)[:2] for command in advice] == [[str(program), "report"], [str(program), "stat"]]
    # The program's source is no advice.
    (jar.own_folder("probes") / "Probes.java").write_text('quoted("hotasm run");\n' * 100)
    text = jar.run(*map(str, BRIEFLY), "-prof", "hotasm:binary=carried", **options)
    assert set(re.findall(r'quoted\("(.*)"\);', text)) == {"hotasm run"}


def test_the_commands_own_advice_can_be_run(jar):
    text = jar.run("record", "-e", "emulation-faults", "-o", "it's here.hotasm", "--", "true")
    advice = shlex.split(re.search(r'"(.*)" says why', text)[1])
    assert advice == [str(jar.unpacked() / "bin/hotasm"), "report", "it's here.hotasm"]


@pytest.mark.parametrize("version", [8, 25, *(pytest.param(version, marks=slow) for version in (11, 17, 21))])
def test_the_program_gets_what_the_command_would_give_it(lab, lone_jar, version):
    lab.folder.chmod(0o1777)
    words = [b"", b"two words", b"@file", b"-J-x", b"*", "größe".encode(), b"\xff\xfe"]

    def observe(*hotasm):
        def prepare():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            # A shell ignores this in a job that it starts in the background, and a JVM undoes that.
            signal.signal(signal.SIGQUIT, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        script = 'ulimit -Sn 500; exec "$@" 7</dev/null'
        environment = lab.environment(LANG="C", HOTASM_CACHE=str(lab.folder / "cache"), ODD=os.fsdecode(b"\xff"))
        process = subprocess.Popen(["sh", "-c", script, "sh", *hotasm, "record", "--", sys.executable, "-c", SHOW_STATE,
                                    *words], cwd=lab.folder, env=environment, preexec_fn=prepare, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate("the input", timeout=300)
        if "-jar" in hotasm:
            assert not os.path.exists(f"/tmp/hsperfdata_{pwd.getpwuid(os.getuid()).pw_name}/{process.pid}")
        return process.returncode, output, [line for line in errors.splitlines() if "no samples" not in line]

    expected = observe(lab.binary)
    assert expected[0] == 42 and repr(words) + " the input" in expected[1] and "'7'" in expected[1]
    assert observe(jdk(version) / "bin/java", "-XX:-MaxFDLimit", "-jar", lone_jar) == expected


def test_the_program_can_open_the_port_that_its_options_name(jar):
    """The jar's own JVM takes these options too, and has opened the port first."""
    with socket.socket() as reserved:
        # Others cannot take the port now, and one JVM at a time can listen on it.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=%s:%d" % reserved.getsockname()
        text = jar.run("record", "--", "java", *QUICK_START, "-version", env={"JAVA_TOOL_OPTIONS": debugger})
    assert text.count("Listening for transport") == 2, text


@needs_root
def test_a_hotasm_that_another_user_has_left_beside_the_jar_is_not_run(jar, lone_jar, benchmarks):
    jar.path, beside = shutil.copy(benchmarks, jar.lab.folder), jar.lab.folder / "hotasm"
    with zipfile.ZipFile(jar.path, "a") as merged:
        merge(merged, lone_jar)
    beside.write_text("#!/bin/sh\necho the one beside the jar; exit 1\n")
    beside.chmod(0o755)
    for owner, is_run in (NOBODY, True), (54319, False):
        os.chown(beside, owner, -1)
        text = jar.run("-prof", "hotasm:events=no-such-event", status=1)
        assert ("the one beside the jar" in text) == is_run and ("no-such-event" in text) != is_run, text


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_ends_the_program_and_the_report_follows(jar, send, number):
    spin = "echo ready; while :; do :; done"
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = jar.start("run", "--", "sh", "-c", spin, **options)
    assert process.stdout.readline() == "ready\n"
    assert os.readlink(f"/proc/{process.pid}/exe") == str(jar.unpacked() / "bin/hotasm")
    jar.lab.wait_for_samples(20)
    send(process.pid, number)
    assert "Hottest" in "".join(process.communicate(timeout=60)) and process.returncode == -number


def test_jvms_that_start_at_once_share_one_private_copy_and_later_ones_leave_it_alone(jar):
    processes = [jar.start("--version") for _ in range(5)]
    assert {(*process.communicate(timeout=300), process.returncode) for process in processes} == {
        (jar.lab.hotasm("--version").stdout, "", 0)}
    folder = jar.unpacked()
    assert folder.stat().st_mode & 0o777 == 0o700 and folder.stat().st_uid == USER
    before = {path: path.lstat().st_ctime_ns for path in folder.rglob("*")}
    doctor = jar.run("doctor")
    assert {path: path.lstat().st_ctime_ns for path in folder.rglob("*")} == before
    assert "is missing" not in doctor and "./dev" not in doctor and f"{folder}/lib/hotasm/libhotasm-jvm.so" in doctor


def test_a_damaged_or_half_unpacked_copy_is_mended(jar):
    jar.run("--version")
    folder, outside = jar.unpacked(), jar.own_folder("outside")
    whole, agents = state(folder), folder / "lib/hotasm"
    (outside / "kept").touch()
    with open(folder / "bin/hotasm", "r+b") as program:
        program.seek(100_000)
        program.write(b"damage")
    os.truncate(agents / "libhotasm-jvm.so", 1000)
    (agents / "libhotasm-timer.so").unlink()
    (agents / "libhotasm-hook.so").chmod(0o777)
    (agents / "signal-witness").unlink()
    (agents / "signal-witness").symlink_to(outside / "kept")
    (agents / "bundled/libc.so.6").touch()
    (folder / "unfinished").touch()
    shutil.rmtree(folder / "share")
    (folder / "share").symlink_to(outside)
    assert jar.run("--version").startswith("hotasm ")
    assert state(folder) == whole and state(outside) == {"kept": ((outside / "kept").stat().st_mode, b"")}


@needs_root
def test_no_folder_is_trusted_that_another_user_could_have_prepared(jar):
    jar.run("--version")
    name, other = jar.unpacked().name, 54319
    shared = jar.lab.temporary
    (shared / name).mkdir(0o755)
    os.chown(shared / name, other, -1)
    assert f"{shared / name} belongs to another user" in jar.refusal(shared)
    (shared / "link").symlink_to(jar.cache)
    os.lchown(shared / "link", other, -1)
    assert f"{shared}/link belongs to another user" in jar.refusal(shared / "link")
    jar.unpacked().chmod(0o1777)
    assert f"other users may write to {jar.unpacked()}" in jar.refusal(jar.cache)
    jar.home.chmod(0o777)
    assert re.search(f"other users may replace what is in {jar.home}; .*chmod", jar.refusal(jar.home / "new"))
    assert not (jar.home / "new").exists() and not list((shared / name).iterdir())


@needs_mounts
@pytest.mark.parametrize("options, reason", [("noexec", "mounted noexec"), ("ro", "is read-only"),
                                             ("size=1m", r"is full; free \d+ MB")])
def test_a_folder_that_cannot_hold_it_is_explained(jar, options, reason):
    script = f'mount -t tmpfs -o {options},mode=700,uid={USER} tmpfs "$HOME" && "$@"; status=$?; ' \
             'find "$HOME" -type f -size +0 | sed s/^/left:/; exit $status'
    text = jar.refusal(jar.home / "cache", prefix=["unshare", "--mount", "sh", "-c", script, "sh", *AS_PLAIN_USER])
    assert re.search(reason, text) and "left:" not in text


@pytest.mark.parametrize("home, reason", [("/nonexistent", "there is no home folder /nonexistent"),
                                          ("/usr", "may not write to /usr/.cache|is read-only")])
def test_without_a_home_to_write_to_it_says_once_where_it_went(jar, home, reason):
    text = jar.run("--version", env={"HOME": home})
    assert re.search(reason, text) and f"unpacked into {jar.lab.temporary}/hotasm-{USER}/jar-" in text
    assert jar.run("--version", env={"HOME": home}) == jar.lab.hotasm("--version").stdout


def test_another_platform_and_a_jar_that_has_lost_files_are_explained(jar):
    assert re.search(r"carries hotasm for linux-\w+, and this JVM is for linux-riscv64. Use a 64-bit JVM",
                     jar.run(status=125, options=["-Dos.arch=riscv64"]))
    with zipfile.ZipFile(jar.path) as whole, zipfile.ZipFile(jar.lab.folder / "thinned.jar", "w") as thinned:
        for name in whole.namelist():
            if not name.endswith(".so"):
                thinned.writestr(name, whole.read(name))
    jar.path = thinned.filename
    assert re.search(r"damaged or incomplete: it lacks hotasmjmh/.*\.so", jar.run(status=125))
    assert not jar.cache.exists()


@slow
def test_the_carried_hotasm_passes_its_self_test(jar):
    assert re.search(r"^ok +java notes", jar.run("doctor", "--self-test"), re.M)
