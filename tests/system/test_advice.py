"""A diagnostic with several causes gives the advice for the one at hand, and not for the others."""
import json
import os

import pytest

from harness import CPU_CLOCK, Report, check_call, once, source


def advice(lab, code, *command, record=CPU_CLOCK, status=0, report=()):
    lab.hotasm("record", *record, "--", *command, status=status)
    return Report(json.loads(lab.start("report", "--format", "json", *report).communicate()[0])).diagnostic(code)


def assert_says(message, wanted, *unwanted):
    assert wanted in message and not any(word in message for word in unwanted), message


def test_no_samples_names_its_cause(lab):
    seldom = [*CPU_CLOCK, "-F", 1]
    assert_says(advice(lab, "no-samples", "true", record=seldom), "raise -F", "setuid", "waited")
    assert_says(advice(lab, "no-samples", "sleep", 0.5, record=seldom), "only waited", "longer", "-F")
    assert_says(advice(lab, "no-samples", "false", record=seldom, status=1), "failed", "longer", "-F")
    assert_says(advice(lab, "no-samples", lab.cc("split.c"), 0.1, record=["-e", "alignment-faults"]),
                "alignment-faults did not occur", "longer", "-F")


def test_few_samples_names_its_cause(lab):
    program = lab.cc("split.c")
    assert_says(advice(lab, "few-samples", program, 0.1), "raise -F")
    assert_says(advice(lab, "few-samples", program, 0.1, record=["--sampler", "timer"]), "cannot go faster", "-F")
    assert_says(advice(lab, "few-samples", "true", record=["-e", "page-faults/period=1/"]), "no more often", "-F")
    assert_says(advice(lab, "few-samples", "sh", "-c", f"{program} 0.02; sleep 1.5"), "mostly waited", "-F")


def test_missing_lines_are_not_blamed_on_the_user_for_a_vendors_file(lab):
    assert_says(advice(lab, "coarse-debug-info", lab.cc("split.c", "-g0"), 0.2), "Build it with -g", "vendor")
    (lab.folder / "noise").write_bytes(os.urandom(8 << 20))
    assert_says(advice(lab, "coarse-debug-info", "gzip", "noise"), "debug package", "with -g")


@once
def test_note_that_may_be_about_another_process_does_not_replace_the_advice(lab, classes):
    script = f"java -Xshare:dump -XX:SharedArchiveFile=a.jsa; env -u JAVA_TOOL_OPTIONS java -cp {classes} Split 0.3"
    message = advice(lab, "unknown-code", "sh", "-c", script)
    assert "CDS archive" in message and "let hotasm's environment reach the JVM" in message


def test_function_without_lines_in_a_file_with_lines_is_told_apart(lab):
    (lab.folder / "main.c").write_text("long bare(long), lined(long); int main(void) { bare(100); lined(100); }")
    check_call("gcc", "main.c", lab.cc("plugin.c", "-c", "-DNAME=bare", "-g0", output="bare.o"),
               lab.cc("plugin.c", "-c", "-DNAME=lined", output="lined.o"), "-o", "mixed", cwd=lab.folder)
    assert_says(advice(lab, "coarse-debug-info", "./mixed"), "for other code only", "no debug information was found")


@once
def test_jvm_without_its_agent_gets_advice_for_a_jvm_alone(lab, classes):
    message = advice(lab, "unknown-code", "java", "-cp", classes, "Split", 0.3, record=[*CPU_CLOCK, "--no-agent"])
    assert_says(message, "--no-agent", "Mono", "jitdump")


@pytest.mark.parametrize("name", ["tree_clone", "start", "thread_start", "start_thread"])
def test_stack_that_ends_in_a_namesake_of_a_threads_start_is_broken(lab, name):
    program = lab.cc("misnamed.c", "-fno-omit-frame-pointer", f"-DNAME={name}")
    assert_says(advice(lab, "broken-stacks", program, record=[*CPU_CLOCK, "-g"]), "most often in misnamed")


@once
def test_go_is_not_told_to_use_a_c_compilers_flag(lab):
    check_call("go", "build", "-o", "paths", source("paths/paths.go"), cwd=lab.folder)
    message = advice(lab, "broken-stacks", "./paths", 200, 20000, record=[*CPU_CLOCK, "-g"])
    assert_says(message, "Go was on its system stack", "-fno-omit-frame-pointer", "--sampler timer")
