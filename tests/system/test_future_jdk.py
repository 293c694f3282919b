"""On a JDK newer than any tested, each assumption of the agent holds, or else costs a note and says so."""
import zipfile

import pytest

from harness import JDK_VERSIONS, check_call, find_jdk, jdk, line_of, once, slow, source

pytestmark = once
FLAGS = ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=100", "-XX:CompileCommand=quiet",
         "-XX:CompileCommand=exclude,Counting::interpreted", "-XX:CompileCommand=exclude,Counting::main"]
ALL = {"fields", "tiers", "codelets", "names", "lines"}


@pytest.fixture(scope="module")
def changer(shared_folder):
    include = jdk(17) / "include"
    check_call("gcc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", source("future_jvm.c"), "-o",
               shared_folder / "future_jvm.so")
    return shared_folder / "future_jvm.so"


def profile(lab, classes, version, *flags):
    return lab.profile(jdk(version) / "bin/java", *FLAGS, *flags, "-cp", classes, "Counting", record=["-F", 3000],
                       report=["--threshold", 0])


def explanations(report):
    """Returns those of ALL that the report has. Whichever it has must be right."""
    fields = {note["text"] for each in report.instructions("Counting::update") for note in each["notes"]
              if note["kind"] == "field" and "Counting." in note["text"]}
    tiers = {row["tier"] for row in report["compilations"] if row["name"] == "Counting::update"} - {None}
    lines = {row["line"] for row in report["lines"] if row["method"] == "Counting::interpreted"} - {None, 0}
    loop = line_of("Counting.java", "i < 2000;")
    assert all("Counting.third" in text for text in fields) and tiers <= {4} and lines <= {loop, loop + 1}
    assert report.weight(name="Counting::update")
    found = {"fields": fields, "tiers": tiers, "names": report.weight(name="Counting::interpreted"), "lines": lines,
             "codelets": {"lmul", "ladd", "iinc", "iload", "lload"} & {row["method"] for row in report["regions"]}}
    return {name for name, has in found.items() if has}


@pytest.mark.parametrize("change, kept, words", [
    ("three-flag-bits", ALL, "why compiled code was thrown away"),
    ("ids-are-no-offsets", ALL - {"fields"}, "notes name no field"),
    ("blob-header", {"codelets", "names"}, "no tier or compile id"),
    pytest.param("renamed-tier", {"codelets", "names"}, "no tier or compile id", marks=slow),
    pytest.param("codelet-size", ALL - {"codelets"}, "not split by bytecode", marks=slow),
    pytest.param("renamed-pool", ALL - {"names", "lines"}, "interpreted methods have no names", marks=slow),
    ("moved-lines", ALL - {"lines"}, "interpreted methods have no lines"),
    ("no-tables", set(), "no notes or findings that are about the JVM"),
])
def test_change_costs_only_what_rests_on_it_and_is_reported(lab, classes, changer, change, kept, words):
    report = profile(lab, classes, 25 if find_jdk(25) else 17, f"-agentpath:{changer}={change}")
    assert explanations(report) == kept
    assert words in report.diagnostic("coarse-debug-info")


@pytest.mark.parametrize("version", [17, *(pytest.param(each, marks=slow) for each in JDK_VERSIONS if each != 17)])
def test_fields_are_named_in_code_that_an_earlier_java_agent_had_compiled(lab, classes, version):
    """The agent is loaded by -agentpath, as on macOS, and not by the hook."""
    with zipfile.ZipFile(lab.folder / "early.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Counting\n")
    script = ('agent=$1=${HOTASM_HOOK%%:*}; shift; unset LD_PRELOAD HOTASM_HOOK; '
              'exec "$0" -javaagent:early.jar -agentpath:"$agent" "$@"')
    report = lab.profile("sh", "-c", script, jdk(version) / "bin/java",
                         lab.installation / "lib/hotasm/libhotasm-jvm.so", *FLAGS, "-cp", classes, "Counting",
                         record=["-F", 3000], report=["--threshold", 0])
    assert "fields" in explanations(report)


@slow
@pytest.mark.parametrize("version", JDK_VERSIONS)
@pytest.mark.parametrize("flag", ["-XX:+UseCompressedOops", "-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=128",
                                  "-XX:+UseCompactObjectHeaders", "-XX:-UseCompressedClassPointers"])
def test_tested_jdk_passes_every_check_in_every_layout_of_objects(lab, classes, changer, version, flag):
    flags = ["-XX:+IgnoreUnrecognizedVMOptions", flag]
    report = profile(lab, classes, version, *flags)
    assert explanations(report) == ALL and "hotasm" not in report.diagnostic("coarse-debug-info")
    assert explanations(profile(lab, classes, version, *flags, f"-agentpath:{changer}=three-flag-bits")) == ALL
