"""A marks file that the program does more to than append gives all its windows, or says that some may be missing."""
import json

import pytest

WRITER = """
import os, sys, time
path, history = os.environ["HOTASM_MARKS"], ""
def write(name, mode, text):
    with open(name, mode) as file:
        file.write(text)
def mark(line):
    global history
    history += line
    {}
for _ in range(3):
    for kind, operations in (("begin", ""), ("end", 10)):
        mark(f"{{kind}} w {{time.monotonic_ns()}} {{operations}}\\n")
        sum(range(int(sys.argv[1])))
"""
WAYS = {
    "truncate": 'write(path, "w", line)',
    "rewrite": 'write(path, "w", history)',
    "overwrite": 'write(path, "r+", history)',
    "rename": 'write(path + ".new", "w", history); os.rename(path + ".new", path)',
    "delete": 'os.unlink(path); write(path, "a", line)',
}


def measure(lab, command, way, work):
    lab.hotasm(command, "--window", "w", "--format", "json", "-o", "out", "--", "/usr/bin/python3", "-c",
               WRITER.format(way), work)
    result = json.loads((lab.folder / "out").read_text())
    return result, " ".join(found["message"] for found in result["diagnostics"] if found["code"] == "bad-marks")


@pytest.mark.parametrize("command", ["run", "stat"])
@pytest.mark.parametrize("way", WAYS)
def test_loss_is_told_even_if_it_all_happens_between_two_looks(lab, command, way):
    assert "Only append" in measure(lab, command, WAYS[way], 0)[1]


@pytest.mark.parametrize("way", ["rewrite", "overwrite", "rename"])
def test_marks_that_are_written_again_count_once(lab, way):
    report, _ = measure(lab, "run", WAYS[way], 3 * 10 ** 6)
    assert (report["windows"], report["ops"]) == (3, 30)


def test_appending_is_no_fault(lab):
    report, complaint = measure(lab, "run", 'write(path, "a", line)', 10 ** 6)
    assert (report["windows"], report["ops"], complaint) == (3, 30, "")
