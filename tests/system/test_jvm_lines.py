"""Lines of JVM code whose class does not simply say them: Kotlin's inline functions, and redefined classes."""
import os

import pytest

from harness import CACHE, ROOT, SANITIZED, build_once, check_call, jdk, line_of

KOTLIN = ROOT / "tests/programs/kotlin"
REDEFINED = ROOT / "tests/programs/redefined"
STANDARD_LIBRARY = CACHE / "jars/kotlin-stdlib-2.0.21.jar"
KEEP_CHURN = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,MainKt::churn",
              "-XX:CompileCommand=dontinline,mixing.MixingKt::work"]


@pytest.fixture(scope="module")
def kotlin(shared_folder):
    """The class path of the Kotlin program."""
    if not STANDARD_LIBRARY.exists():
        pytest.skip("Kotlin is not installed")
    jars = [jar for name in ("kotlin*", "trove4j*", "annotations*") for jar in CACHE.glob(f"jars/{name}.jar")]
    build_once(shared_folder / "kotlin", "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
               os.pathsep.join(map(str, jars)), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib",
               "-no-reflect", "-nowarn", "-cp", STANDARD_LIBRARY, *KOTLIN.glob("*.kt"), "-d", "{}")
    return f"{shared_folder / 'kotlin'}{os.pathsep}{STANDARD_LIBRARY}"


def assert_inline_functions_have_their_own_lines(report):
    chains = {tuple((frame["method"], os.path.basename(frame["file"]), frame["line"]) for frame in each["frames"])
              for each in report.instructions("MainKt::churn") if each["frames"]}

    def inlined(owner, file, text, call):
        return ((f"{owner}::<inline>", file, line_of(f"kotlin/{file}", text)),
                ("MainKt::churn", "Main.kt", line_of("kotlin/Main.kt", call)))

    assert chains >= {inlined("mixing.MixingKt", "Mixing.kt", "fun fold", "x = stir"),
                      inlined("mixing.MixingKt", "Mixing.kt", "return work",  "x = stir"),
                      inlined("MainKt", "Main.kt", "fun scale", "x = scale")}
    for _, file, line in (frame for chain in chains for frame in chain):
        assert line <= len((KOTLIN / file).read_text().splitlines())


@pytest.mark.once
@pytest.mark.parametrize("version", [8, 25])
def test_kotlins_inline_functions_have_their_own_lines(lab, kotlin, version):
    report = lab.profile(jdk(version) / "bin/java", *KEEP_CHURN, "-cp", kotlin, "MainKt", 600,
                         report=["--method", "MainKt::churn"])
    assert_inline_functions_have_their_own_lines(report)
    assert "return work(y *" in lab.hotasm("report", "--method", "MainKt::churn", "--source-path", KOTLIN).stdout


@pytest.mark.once
def test_kotlins_classes_from_before_an_attach_have_them_too(lab, spawn, kotlin):
    jvm = spawn("java", *KEEP_CHURN, "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", "-cp", kotlin,
                "MainKt", 10 ** 9)
    assert jvm.stdout.readline() == "ready\n"
    lab.hotasm("record", "-p", jvm.pid, "--duration", "500ms")
    assert_inline_functions_have_their_own_lines(lab.report("--method", "MainKt::churn"))


@pytest.mark.parametrize("version", [17] if SANITIZED else [8, 25])
def test_redefined_class_has_its_new_lines_and_fields(lab, version):
    (lab.folder / "Work.java").write_text("\n" * 40 + (REDEFINED / "Work.java").read_text().replace(
        "+ before;", "+ after;").replace("before = x", "after = x"))
    (lab.folder / "manifest").write_text("Premain-Class: Swap\nCan-Redefine-Classes: true\n")
    check_call("javac", "--release", "8", "-d", "old", *REDEFINED.glob("*.java"), cwd=lab.folder)
    check_call("javac", "--release", "8", "-d", "new", "Work.java", cwd=lab.folder)
    check_call("jar", "cfm", "swap.jar", "manifest", "-C", "old", "Swap.class", cwd=lab.folder)
    report = lab.profile(jdk(version) / "bin/java", "-Xbatch", "-javaagent:swap.jar", "-cp", "old", "Swap",
                         "new/Work.class", report=["--threshold", 1])
    lines = [row for row in report["lines"] if row["method"] == "Work::spin" and row["line"]]
    new = sum(row["weight"][0] for row in lines if row["line"] > 40)
    assert new / sum(row["weight"][0] for row in lines) == pytest.approx(0.5, abs=0.15)
    fields = {(each["frames"][0]["line"] > 40, note["text"]) for region in report["regions"]
              for each in region["instructions"] for note in each["notes"] if note["text"].startswith("field Work.")}
    assert fields == {(False, "field Work.before"), (True, "field Work.after")}
