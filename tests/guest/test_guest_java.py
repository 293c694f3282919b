"""Debian's arm64 JVM under the perf sampler. With -s, pytest prints the figures."""
from call_stacks import assert_paths_are_right, folded, share_with, whole_share
from guest_machine import JAVA, shell_line
from harness import STEADY_BUSY
from test_trace import by_probe, trace


def assert_stacks_are_whole(report):
    """A stack that is deeper than its copy, as while the JVM starts, may change before hotasm gets to run."""
    changed = report["stacks"]["causes"]["changed"] / report.total
    assert changed < 0.05 and whole_share(report) + changed >= 0.995


def test_split_has_true_shares_with_assembly_whole_stacks_and_look_ahead(guest, guest_classes):
    report = guest.recorded(JAVA, "-cp", guest_classes, "Split", 10, record=["-g"])
    print(report.total, "samples", report.truth_errors("innermost"), report["stacks"], report["look_ahead"])
    assert report["events"][0]["name"] == "cycles"
    report.assert_matches_truth("innermost", at_most=3)
    assert "eor" in report.mnemonics("Split::large") and report.regions("Split::large")[0]["tier"] == 4
    assert report.share("sources", name="unknown") < 1
    assert_stacks_are_whole(report)
    stacks = folded(guest)
    assert share_with(stacks, "Split::main.*;Split::large") >= 0.99 * share_with(stacks, "Split::large")
    assert any(each["observed"] for each in report.instructions("Split::large"))


def test_stacks_through_compiled_and_interpreted_frames_are_right(guest, guest_classes):
    report = guest.recorded(JAVA, "-XX:CompileCommand=exclude,Paths::step_3", "-cp", guest_classes, "Paths", 20, 60000,
                            record=["-g"])
    print(report["stacks"])
    assert_stacks_are_whole(report)
    assert_paths_are_right(folded(guest), 20, r"libc\.so")


def test_attach_names_compiled_code_and_leaves_the_jvm_to_finish(guest, guest_classes):
    run = guest.shell(f"""
        mkfifo /tmp/input
        {shell_line(JAVA, *STEADY_BUSY, "-cp", guest_classes, "Busy", "alpha")} </tmp/input >said &
        exec 3>/tmp/input
        rm /tmp/input
        until grep -q ready said; do kill -0 $!; sleep 1; done
        hotasm record -g -p $! --duration 2s
        exec 3>&-
        wait $!
        cat said
    """)
    report = guest.report()
    assert run.stdout == "ready\ndone\n" and report.share(name="Busy::alpha") > 90
    assert report.regions("Busy::alpha")[0]["missing"] is None and whole_share(report) >= 0.95


def test_hotspots_probes_are_traced(guest, guest_classes):
    found = by_probe(trace(guest, ["hotspot:method-compile-*", "hotspot:class-loaded"], JAVA, "-cp", guest_classes,
                           "Split", 1)[0])
    assert ["C2", "Split", "large", "(J)J", 1] in found["hotspot:method-compile-end"]
    assert found["hotspot:class-loaded"][0][0] == "java/lang/Object"
