"""A JVM starts and does its work as it would without hotasm, whatever its mode and whoever starts it."""
import re
import shutil
import struct
import subprocess

import pytest

from harness import AS_PLAIN_USER, check_call, jdk, needs_root, once, slow, wait_until

ARCHIVE = "-XX:ArchiveClassesAtExit=a.jsa"
SAMPLERS = ["perf", "timer"]


@pytest.fixture(scope="module")
def jar(shared_folder, classes):
    check_call("jar", "cf", shared_folder / "programs.jar", "-C", classes, ".")
    return shared_folder / "programs.jar"


def embedder(lab, version):
    home = jdk(version)
    program = lab.cc("embedder.c", f"-I{home}/include", f"-I{home}/include/linux")
    return program, next(home.rglob("server/libjvm.so"))


def assert_is_left_alone_to_dump(lab, report, version, jar):
    assert "CDS archive" in report.diagnostic("unknown-code")
    loads = check_call(jdk(version) / "bin/java", "-Xshare:on", "-XX:SharedArchiveFile=a.jsa", "-Xlog:class+load",
                       "-cp", jar, "Split", 0.01, cwd=lab.folder)
    assert "Split source: shared objects file" in loads


@pytest.mark.parametrize("version, line", [
    (17, f"java {ARCHIVE}"),
    pytest.param(21, "java -XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=a.jsa", marks=once),
    pytest.param(25, f"echo {ARCHIVE} > options; java @options", marks=once),
    pytest.param(21, f"echo {ARCHIVE[4:]} > flags; java -XX:Flags=flags", marks=slow),
    pytest.param(21, f"echo {ARCHIVE} > options; java -XX:VMOptionsFile=options", marks=slow),
    pytest.param(21, f"JDK_JAVA_OPTIONS={ARCHIVE} java", marks=slow),
    pytest.param(21, f"_JAVA_OPTIONS={ARCHIVE} java", marks=slow),
    pytest.param(21, f'JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS {ARCHIVE}" java', marks=slow)])
def test_jvm_writes_its_archive_wherever_the_option_comes_from(lab, jar, version, line):
    report = lab.profile("sh", "-c", f"PATH={jdk(version)}/bin; {line} -cp {jar} Split 0.05")
    assert_is_left_alone_to_dump(lab, report, version, jar)


@once
def test_embedded_jvm_writes_its_archive(lab, jar):
    report = lab.profile(*embedder(lab, 21), f"-Djava.class.path={jar}", ARCHIVE)
    assert_is_left_alone_to_dump(lab, report, 21, jar)


def test_jvm_that_finds_its_automatic_archive_good_is_named(lab, jar):
    command = [jdk(21) / "bin/java", "-XX:+AutoCreateSharedArchive", "-XX:SharedArchiveFile=a.jsa", "-cp", jar, "Split"]
    check_call(*command, 0.01, cwd=lab.folder)
    report = lab.profile(*command, 0.3)
    assert report.share(name="Split::large") > 10 and "CDS" not in report.diagnostic("unknown-code")


@slow
@pytest.mark.parametrize("version", [21, 25])
def test_static_archive_is_the_same_byte_for_byte(lab, version):
    command = [jdk(version) / "bin/java", "-Xshare:dump", "-Xmx128m", "-XX:SharedArchiveFile=a.jsa"]
    check_call(*command, cwd=lab.folder)
    plain = (lab.folder / "a.jsa").rename(lab.folder / "plain.jsa")
    assert "CDS archive" in lab.profile(*command).diagnostic("unknown-code")
    assert (lab.folder / "a.jsa").read_bytes() == plain.read_bytes()


@slow
@pytest.mark.parametrize("command, made", [
    ("{25}/java -XX:AOTCacheOutput=a.aot -cp {jar} Split 0.05", "a.aot"),
    ("{11}/java -XX:SharedArchiveFile=a.jsa -Xshare:dump", "a.jsa"),
    ("{21}/javac -J" + ARCHIVE + " -version", "a.jsa"),
    ("env MAVEN_OPTS=" + ARCHIVE + " JAVA_HOME={21}/.. mvn -v", "a.jsa"),
    ("{21}/jlink --add-modules java.base --generate-cds-archive --output image", "image/lib/server/classes.jsa")])
def test_tools_and_their_child_jvms_write_archives(lab, jar, command, made):
    for version in 11, 21, 25:
        command = command.replace(f"{{{version}}}", f"{jdk(version)}/bin")
    report = lab.profile(*command.format(jar=jar).split(), record=["-g"])
    assert (lab.folder / made).stat().st_size and "CDS archive" in report.diagnostic("unknown-code")


@pytest.mark.parametrize("version, option", [
    (21, "-XX:+DisableAttachMechanism"), pytest.param(25, "-XX:-EnableDynamicAgentLoading", marks=once),
    pytest.param(8, "-Djava.security.manager", marks=once), pytest.param(17, "-Xcheck:jni", marks=once),
    pytest.param(11, "-Xrs", marks=slow), pytest.param(17, "-Xshare:off", marks=slow)])
def test_jvm_under_a_script_is_silent_and_has_fine_lines(lab, classes, version, option):
    report = lab.profile("sh", "-c", f"{jdk(version)}/bin/java {option} -cp {classes} Split 0.3; exit")
    assert report.errors == "" and [line.split()[0] for line in report.output.splitlines()] == ["truth"] * 3
    assert report.share(name="Split::large") > 10 and "before hotasm" not in report.diagnostic("coarse-debug-info")


@once
def test_jvm_that_only_interprets_is_named(lab, classes):
    report = lab.profile("java", "-Xint", "-cp", classes, "Split", 0.3)
    assert report.share("sources", name="interpreter") > 30


@once
@pytest.mark.parametrize("version", [8, 25])
def test_embedded_jvm_is_named(lab, classes, version):
    report = lab.profile(*embedder(lab, version), f"-Djava.class.path={classes}")
    assert report.errors == "" and report.share(name="Split::large") > 10


def test_jvm_sees_no_option_of_ours(lab):
    (lab.folder / "Own.java").write_text("""class Own { public static void main(String[] arguments) {
        System.out.print(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()); }}""")
    plain = check_call("java", "Own.java", cwd=lab.folder, env=lab.environment())
    assert lab.hotasm("record", "--", "java", "Own.java").stdout == plain


@once
def test_source_map_of_an_old_kotlin_class_is_used_without_a_jvm_option(lab):
    """Kotlin before 1.8 wrote the map only as an attribute, which is added here to a class from javac."""
    (lab.folder / "Old.java").write_text("""class Old { static long x;
        static void churn() { for (int i = 0; i < 300_000_000; i++) x = x * 31 + i; }
        public static void main(String[] SourceDebugExtension) { churn(); }}""")
    check_call("javac", "-g", "Old.java", cwd=lab.folder)
    data = (lab.folder / "Old.class").read_bytes().replace(b"Old.java", b"Olden.kt")
    pool = check_call("javap", "-v", lab.folder / "Old.class")
    name = int(re.search(r"#(\d+) = Utf8 +SourceDebugExtension", pool)[1])
    text = (b"SMAP\nOlden.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Olden.kt\nOld\n+ 2 Far.kt\nFarKt\n*L\n1#1,1:1\n40#2:2\n"
            b"*S KotlinDebug\n*F\n+ 1 Olden.kt\nOld\n*L\n1#1:2\n*E\n")
    assert data[-10:-8] == b"\0\1", "SourceFile is the one attribute"
    attribute = struct.pack(">HI", name, len(text)) + text
    (lab.folder / "Old.class").write_bytes(data[:-10] + b"\0\2" + data[-8:] + attribute)
    lines = lab.profile("java", "Old")["lines"]
    assert [row["line"] for row in lines if (row["file"] or "").endswith("Far.kt")] == [40]


@once
def test_stacks_add_no_option_to_a_java_command_or_its_child(lab, classes):
    run = lab.hotasm("record", "-g", "--", "java", "-cp", classes, "Parent", "-cp", classes, "Split", 0.01)
    assert run.stderr == ""


@needs_root
def test_jvm_starts_where_the_agents_cannot_be_seen(lab, classes):
    script = f"mount -t tmpfs none {lab.installation}/lib && java -cp {classes} Split 0.1"
    report = lab.profile("unshare", "--mount", "sh", "-c", script)
    assert report.errors == "" and len(report.truth()) == 3
    assert "could not load hotasm's agents" in report.diagnostic("unknown-code")


def test_jvm_starts_with_an_agent_that_it_cannot_load(lab, classes):
    lab.binary = shutil.copytree(lab.installation, lab.folder / "copy") / "bin/hotasm"
    lab.cc("greeter.c", "-m32", "-shared", "-fPIC", output="copy/lib/hotasm/libhotasm-jvm.so")
    report = lab.profile("java", "-cp", classes, "Split", 0.1)
    assert report.errors == "" and len(report.truth()) == 3
    assert "another architecture or C library" in report.diagnostic("unknown-code")


@once
def test_32_bit_launcher_of_a_jvm_is_left_alone_and_named_as_the_cause(lab):
    busy = f"{lab.cc('split.c')} 0.05 >/dev/null"
    report = lab.profile("sh", "-c", f"{lab.cc('greeter.c', '-m32', output='java')} ran; {busy}")
    assert (report.output, report.errors) == ("ran\n", "")
    assert "another architecture" in report.diagnostic("unknown-code")


@once
@needs_root
def test_jvm_of_another_user_is_named_with_a_closed_installation_and_a_noexec_temporary_folder(lab, classes):
    lab.binary = shutil.copytree(lab.installation, lab.folder / "closed/a b") / "bin/hotasm"
    (lab.folder / "closed").chmod(0o700)
    noexec = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o noexec none tmp && exec "$@"', "sh"]
    report = lab.profile(*AS_PLAIN_USER, "java", "-cp", classes, "Split", 0.3, prefix=noexec)
    assert report.errors == "" and report.share(name="Split::large") > 10


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("is_killed", [False, pytest.param(True, marks=once)], ids=["ended", "killed"])
def test_daemon_starts_programs_after_hotasm_has_gone_and_been_removed(lab, sampler, is_killed):
    lab.binary = shutil.copytree(lab.installation, lab.folder / "a b") / "bin/hotasm"
    daemon = ("(until [ -e go ]; do sleep 0.02; done; java -version 2>&1 | grep -c 'Runtime Env'; node -p 2; "
              "env | grep -c hotasm-hook; touch done) >log 2>&1 </dev/null & touch started")
    run = lab.start("record", "--sampler", sampler, "--runtime", "node", "--", "sh", "-c",
                    daemon + ("; wait" if is_killed else ""), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_until((lab.folder / "started").exists)
        if is_killed:
            run.kill()
        run.wait()
        for folder in lab.folder / "a b", *lab.temporary.iterdir():
            shutil.rmtree(folder)
    finally:
        (lab.folder / "go").touch()
    wait_until((lab.folder / "done").exists)
    assert (lab.folder / "log").read_text() == "1\n2\n0\n"
    assert not [*lab.folder.glob("jit-*"), *lab.folder.glob("isolate-*")]


@once
def test_report_owns_up_to_slowing_virtual_threads(lab, classes):
    (lab.folder / "Light.java").write_text("""class Light { public static void main(String[] arguments)
        throws Exception { Thread.startVirtualThread(Thread::yield).join(); }}""")
    java = jdk(25) / "bin/java"
    assert "virtual threads" in lab.profile(java, "Light.java").diagnostic("runtime-altered")
    assert not lab.profile(java, "-cp", classes, "Split", 0.05).diagnostic("runtime-altered")


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_hotasm_inside_hotasm_names_the_code_in_one_and_says_so_in_the_other(lab, classes, sampler):
    outer = lab.profile("sh", "-c", f"{lab.binary} record --sampler {sampler} -o inner -- java -cp {classes} Split 0.5",
                        record=["--sampler", sampler])
    assert "another hotasm" in outer.diagnostic("nested-run")
    inner = lab.report("inner")
    assert inner.share(name="Split::large") > 10 and not inner.diagnostic("nested-run")


@needs_root
@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("mount, cause", [("size=64k none tmp; cat /dev/zero >tmp/all 2>&-", "is full"),
                                          pytest.param("ro none tmp", "Read-only", marks=once)])
def test_temporary_folder_that_is_of_no_use_is_named_and_passed_over(lab, classes, sampler, mount, cause):
    prefix = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs -o {mount}; exec "$@"', "sh"]
    report = lab.profile("java", "-cp", classes, "Split", 0.4, record=["--sampler", sampler], prefix=prefix)
    assert cause in report.diagnostic("temporary-folder") and report.share(name="Split::large") > 10
