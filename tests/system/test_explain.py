"""Loops, blocks, notes on native code, inline trees, source text, and loops for llvm-mca."""

import os
import re
import shutil
import subprocess
import time
import zipfile

import pytest

from harness import AS_PLAIN_USER, FAST_RATE, check_call, jdk, line_of, once, one_case_again, source


@pytest.fixture
def kernels(lab):
    return lab.profile(lab.cc("kernels.c"), record=["-F", "4000"], report=["--threshold", "2", "--blocks"])


def hottest_loop(report, method):
    return next(loop for loop in report["loops"] if loop["method"] == method)


def notes_of(report, method, kind):
    return [
        (each["text"], note["text"])
        for each in report.instructions(method)
        for note in each["notes"]
        if note["kind"] == kind
    ]


def test_loops_tell_their_shape_and_nesting(lab, kernels):
    shapes = {
        name: [hottest_loop(kernels, name)[key] for key in ("shape", "vector_bits", "unroll", "depth")]
        for name in ("vectors", "unrolled", "strides", "nested")
    }
    assert shapes == {
        "vectors": ["vectorised", 128, 1, 1],
        "unrolled": ["scalar", None, 4, 1],
        "strides": ["scalar", None, None, 1],
        "nested": ["scalar", None, 1, 2],
    }
    assert [loop["number"] for loop in kernels["loops"]] == list(range(1, len(kernels["loops"]) + 1))
    assert hottest_loop(kernels, "unrolled")["weight"][0] > 0.9 * kernels.weight(name="unrolled")
    text = lab.hotasm("report", "--threshold", "2", "--blocks").stdout
    assert (
        "vectorised (128 bits)" in text
        and "unrolled 4 times" in text
        and "Hottest Blocks" in text
        and "── block of" in text
    )
    assert max(map(len, text.splitlines())) <= 120
    for region in kernels["regions"]:
        assert sum(block["samples"][0] for block in region["blocks"]) == (
            0 if region["missing"] else region["samples"][0]
        )
    assert sum(block["weight"][0] for block in kernels["blocks"] if block["method"] == "nested") == kernels.weight(
        name="nested"
    )


def test_native_code_has_notes(kernels):
    assert [len(notes_of(kernels, "costly", kind)) for kind in ("atomic", "fence", "division")] == [1, 1, 1]
    assert {"counter", "divisor"} <= {name for _, name in notes_of(kernels, "costly", "symbol")}
    spills = notes_of(kernels, "spills", "spill")
    assert {note for _, note in spills} == {"spill", "reload"} and not any(
        text.startswith("addl") for text, _ in spills
    )
    assert not notes_of(kernels, "unrolled", "spill") and not notes_of(kernels, "spills", "field")
    # Four of the seven kernels, which get equal times, do nothing but work.
    assert kernels.share("time", kind="work") > 45


def test_time_goes_to_the_kind_of_the_blamed_instruction(lab):
    report = lab.profile(lab.cc("kernels.c"), "spills", record=FAST_RATE, report=["--threshold", "0"])
    on_spills = sum(each["blamed"][0] for each in report.instructions("spills")
                    if any(note["kind"] == "spill" for note in each["notes"]))
    time_in = {row["kind"]: row["samples"][0] for row in report["time"]}
    # The few samples outside the function may be on spills as well.
    elsewhere = report.total - sum(region["samples"][0] for region in report.regions("spills"))
    assert report.total / 4 < on_spills <= time_in["spills"] <= on_spills + elsewhere
    assert not time_in["gc-barriers"]


def test_blame_after_a_call_is_called_uncertain(lab, kernels):
    uncertain = 0
    for region in kernels["regions"]:
        for before, each in zip(region["instructions"], region["instructions"][1:]):
            if each["samples"][0] and before["text"].startswith("call"):
                assert each["uncertain"]
        uncertain += sum(each["samples"][0] for each in region["instructions"] if each["uncertain"])
    assert uncertain > kernels.total / 28, "at least a quarter of the kernel that only calls"
    text = lab.hotasm("report", "--threshold", "0").stdout
    assert "◂ uncertain: " in text or "◂ spent on the call to here" in text


def test_inline_tree_has_the_inlined_calls_share(lab, kernels):
    root, inlined = next(tree for tree in kernels["inline_trees"] if tree["method"] == "nested")["calls"]
    assert (inlined["method"], inlined["depth"], inlined["line"]) == (
        "scramble",
        1,
        line_of("kernels.c", "the calling line"),
    )
    assert (
        root["total_samples"][0] == root["samples"][0] + inlined["samples"][0]
        and inlined["samples"][0] > root["samples"][0]
    )
    assert re.search(r"scramble +at kernels.c:", lab.hotasm("report", "--method", "nested").stdout)


@one_case_again
@pytest.mark.parametrize("syntax", ["att", "intel"])
def test_llvm_mca_accepts_each_loop(lab, classes, syntax):
    runs = [[lab.cc("kernels.c")]] + [
        ["java", "-Xbatch", "-XX:+UseG1GC", "-cp", classes, "Variants", name] for name in ("vectors", "stores")
    ]
    for command in runs[: 3 if syntax == "att" else 1]:
        # Which loops of the kernel and of the JVM itself get a sample is chance, so they are left out.
        loops = [loop for loop in lab.profile(*command)["loops"] if loop["source"] in ("kernels", "c2")]
        assert loops
        for loop in loops[:7]:
            listing = lab.hotasm("report", "--loop", loop["number"], "--format", "asm", "--syntax", syntax).stdout
            mca = subprocess.run(
                ["llvm-mca", "-mcpu=icelake-server", "-iterations=1"], input=listing, capture_output=True, text=True
            )
            assert mca.returncode == 0 and "error" not in mca.stderr, listing + mca.stderr
            assert int(re.search(r"Instructions: +(\d+)", mca.stdout)[1]) >= loop["instructions"]
            assert len(lab.report("--loop", loop["number"])["regions"]) == 1


def test_asking_for_a_loop_that_is_not_there_says_what_is(lab, kernels):
    assert "Hottest Loops" in lab.hotasm("report", "--loop", "999", status=1).stderr
    assert "--loop 1" in lab.hotasm("report", "--format", "asm", status=2).stderr
    assert "from 1" in lab.hotasm("report", "--loop", "0", status=2).stderr


def source_texts(report):
    return {
        each["source_text"].strip()
        for region in report["regions"]
        for each in region["instructions"]
        if each["source_text"]
    }


def test_source_text_is_found_by_its_path_and_said_to_be_newer(lab):
    copy = lab.folder / "src/kernels.c"
    copy.parent.mkdir()
    shutil.copy(source("spin.h"), copy.parent)
    hostile = source("kernels.c").read_text().replace("the inlined line", "\x1b[2J\u202e" + "long " * 40)
    copy.write_bytes(b"\xef\xbb\xbf" + hostile.replace("\n", "\r\n").encode())
    os.utime(copy, (1, 1))
    report = lab.profile(lab.cc(copy), "nested", prefix=AS_PLAIN_USER)
    assert any(text.startswith("return value * value") for text in source_texts(report)) and not report.diagnostic(
        "source-newer"
    )
    text = lab.hotasm("report").stdout
    assert (
        "return value * value" in text
        and "\x1b" not in text
        and "\u202e" not in text
        and max(map(len, text.splitlines())) <= 120
    )
    assert not source_texts(lab.report("--skip-source"))

    os.utime(copy, (time.time() + 5,) * 2)
    assert "kernels.c" in lab.report().diagnostic("source-newer") and "(edited since)" in lab.hotasm("report").stdout
    moved = copy.parent.rename(lab.folder / "elsewhere")
    assert not source_texts(lab.report())
    assert source_texts(lab.report("--source-path", f"/nowhere:{moved}")) == source_texts(report)


def test_a_recording_cannot_have_any_file_shown(lab):
    secret = lab.folder / "secret.txt"
    secret.write_text("the password\n" * 200)
    (lab.folder / "named.c").write_text(f'#line 1 "{secret}"\n' + source("work.c").read_text())
    report = lab.profile(lab.cc(lab.folder / "named.c"), 5000, 1)
    assert report["lines"][0]["file"] == str(secret) and not source_texts(report)


PACKAGED = """package a.b;
public class Hot {
    public static void main(String[] arguments) {
        java.util.ArrayList<Long> list = new java.util.ArrayList<>(java.util.Collections.nCopies(1000, 7L));
        for (long round = 0, x = 1; round < 100_000; round++) {
            for (int i = 0; i < 1000; i++) x = x * x + i; // ours
            list.indexOf(x);
        }
    }
}
"""


@once
@pytest.mark.parametrize(
    "text_at, classes_at",
    [
        ("app/src/main/java", "app/target/classes"),
        ("app/src/jmh/java", "app/build/classes/java/jmh"),
        (".m2/repository/a/hot/1/hot-1-sources.jar", ".m2/repository/a/hot/1/hot-1.jar"),
        ("files-2.1/a/hot/1/3f/hot-1-sources.jar", "files-2.1/a/hot/1/9c/hot-1.jar"),
    ],
)
def test_java_source_is_found_from_the_class_path(lab, shared_folder, text_at, classes_at):
    built = shared_folder / "hot"
    if not built.exists():
        (built / "a/b").mkdir(parents=True)
        (built / "a/b/Hot.java").write_text(PACKAGED)
        check_call("javac", built / "a/b/Hot.java")
    for place, name in ((lab.folder / text_at, "a/b/Hot.java"), (lab.folder / classes_at, "a/b/Hot.class")):
        (place.parent if place.suffix == ".jar" else place / "a/b").mkdir(parents=True, exist_ok=True)
        if place.suffix == ".jar":
            with zipfile.ZipFile(place, "w", zipfile.ZIP_DEFLATED) as jar:
                jar.write(built / name, name)
        else:
            shutil.copy(built / name, place / name)
    texts = source_texts(
        lab.profile(jdk(17) / "bin/java", "-Xbatch", "-cp", classes_at, "a.b.Hot", report=["--method", "*::*"])
    )
    assert any(text.endswith("// ours") for text in texts)
    assert "if (o.equals(es[i])) {" in texts, "from the JDK's src.zip"
