import pytest

from harness import ROOT
from importing import public

SEEDS = ROOT / "tests/fuzz/seeds/dtrace_import"


def imported(lab, *texts):
    paths = [lab.folder / f"{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_text(text)
    lab.hotasm("import", *paths)
    return lab.report()


def counts(report):
    return {(row["source"], row["name"]): row["samples"][0] for row in report["methods"]}


def stack(*frames, count=None):
    return "\n" + "".join(f"{'':14}{frame}\n" for frame in frames) + (f"{count:17}\n" if count else "")


@pytest.mark.parametrize("name, total, method, samples", [
    ("dtrace/example-dtrace-stacks.txt.gz", 57441, ("kernel", "[unix]"), 64),
    ("dtrace/hex-addresses.txt", 4, ("libjvm.dylib", "Node::replace_edge"), 1),
    ("dtrace/rust-names.txt", 6, ("rg", "<alloc::vec::Vec<T> as core::convert::From<&'a [T]>>::from"), 1),
    ("dtrace-linux/split.txt", 4702, ("kernel", "_raw_spin_unlock_irqrestore"), 39),
    ("dtrace-linux/dtraceasm-form.txt", 1684, ("split", "large"), 998),
])
def test_capture_imports_with_its_count(lab, name, total, method, samples):
    lab.hotasm("import", public(name))
    report = lab.report()
    assert report.total == total and counts(report)[method] == samples and not report.diagnostic("skipped-input")


def test_heading_alone_is_no_samples(lab):
    (lab.folder / "empty.txt").write_text("CPU     ID                    FUNCTION:NAME\n  8  35077    :tick-60s\n")
    assert "no samples" in lab.hotasm("import", "empty.txt").stderr


def test_keys_and_stacks_of_one_entry_stay_together(lab):
    report = imported(lab, (SEEDS / "stacks.txt").read_text())
    assert counts(report) == {("kernel", "chacha_permute"): 3, ("app", "operator+"): 2, ("kernel", "open"): 5}
    assert lab.report("--thread", "java").total == 3 and not report.diagnostic("skipped-input")
    folded = lab.hotasm("report", "--format", "folded").stdout
    assert "<T as a::B>::run;java/lang/String.hashCode()I;[unknown];getrandom;[vmlinux]" in folded


def test_stack_that_lost_its_count_joins_no_other(lab):
    text = (stack("a`one", count=1) + stack("unix`lost") + "  12x\n" + stack("a`two", count=2) + stack("a`lost") +
            stack("a`three", count=3) + stack(count=4) + "dtrace: 7 drops on CPU 0\n" + stack("a`cut"))
    report = imported(lab, text)
    assert counts(report) == {("a", "one"): 1, ("a", "two"): 2, ("a", "three"): 3, ("unknown", "[unknown]"): 4}
    assert report.diagnostic("skipped-input").startswith("3 lines") and report["events"][0]["lost"] == 7


def test_pid_before_an_empty_stack_is_no_count(lab):
    assert counts(imported(lab, f"{4321:9}\n" + stack("a`one", count=2))) == {("a", "one"): 2}


def test_count_may_follow_a_key_after_the_stack(lab):
    assert counts(imported(lab, stack("a`one") + f"  {'app':50}{6:17}\n")) == {("a", "one"): 6}


def test_sums_of_nanoseconds_become_weights(lab):
    report = imported(lab, stack("a`slow", count=3 * 10**12) + stack("a`quick", count=10**12))
    assert report.share(name="slow") == 75 and "too large" in report.diagnostic("skipped-input")


def test_script_lines_take_names_from_a_perf_map_and_odd_ones_are_counted(lab):
    lines = "READY 1 2\nS 10 7 7 0 401010\nS 11 7\nS 12 7 7 0 401020\nS 13 7 7 0 40"
    report = imported(lab, lines, "401000 100 hot\n")
    assert counts(report) == {("jit", "hot"): 2}
    assert report.diagnostic("skipped-input").startswith("2 lines") and "no END line" in report.diagnostic("truncated")


def test_dtraceasm_address_keeps_its_name_after_the_process_has_gone(lab):
    line = "  1  73907   :profile-1001 {} 0x4017a0 {}  {}\n".format
    report = imported(lab, line(98, 1, "split`large") + line(98, 2, "0x4017a0") + line(99, 3, "0x4017a0"))
    assert counts(report) == {("split", "large"): 2, ("unknown", "[unknown]"): 1}
    assert report["events"][0]["weight"] == 3 * (10**9 // 1001)
