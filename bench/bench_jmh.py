"""What -prof hotasm does to a steady benchmark's score, and how soon after the fork its report is printed."""
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from pairs import CACHE, HOTASM, JDK, PROGRAMS, ROOT, ROUNDS, Command, alternate, build, call, heading, ratios, show


class Outcome(NamedTuple):
    score: float
    delay: float  # From the fork's exit to JMH's last word on the benchmark, in seconds.


def outcome_of(command: Command, folder: Path) -> Outcome:
    environment = {**os.environ, "LD_LIBRARY_PATH": call([HOTASM, "hsdis", "--dir"], folder).strip()}
    with subprocess.Popen([str(word) for word in command], cwd=folder, env=environment, text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        lines = [(time.monotonic(), line) for line in process.stdout or ()]
    text = "".join(line for _, line in lines)
    if process.returncode or ("-prof" in command and not ("Hottest Region 1" in text and "imul" in text)):
        raise SystemExit(f"bench: JMH failed, or printed no assembly:\n{text}")
    end = next(index for index, (_, line) in enumerate(lines) if line.startswith("# Run complete"))
    printed = max(when for when, line in lines[:end] if line.strip())
    return Outcome(json.loads((folder / "result.json").read_text())[0]["primaryMetric"]["score"],
                   printed - int((folder / "ended").read_text()) / 1e9)


def run(folder: Path) -> None:
    class_path = f"{folder}:{CACHE}/jars/*:{ROOT}/build/share/hotasm/hotasm-jmh.jar"
    call([JDK / "bin/javac", "-cp", class_path, "-d", folder, PROGRAMS / "Steady.java"], folder)
    jmh = [JDK / "bin/java", f"-Djava.io.tmpdir={folder}", "-cp", class_path, "org.openjdk.jmh.Main", "-f", 1,
           "-wi", 1, "-w", "1s", "-i", 2, "-r", "1s", "-rf", "json", "-rff", "result.json"]
    results = alternate({"plain": jmh, "hotasm": [*jmh, "-prof", "hotasm"],
                         "no look-ahead": [*jmh, "-prof", "hotasm:lookAhead=false"],
                         "perfasm": [*jmh, "-prof", "perfasm:events=cpu-clock"],
                         "floor": [build(folder, "idle_sampler"), 997, *jmh]},
                        lambda command: outcome_of(command, folder))
    scores = {name: [outcome.score for outcome in outcomes] for name, outcomes in results.items()}
    delays = {name: [outcome.delay for outcome in outcomes] for name, outcomes in results.items()}
    heading("Score of a steady JMH benchmark, over a plain run's", ROUNDS)
    show("-prof hotasm", ratios(scores["hotasm"], scores["plain"]))
    show("-prof hotasm:lookAhead=false", ratios(scores["no look-ahead"], scores["plain"]))
    show("-prof perfasm", ratios(scores["perfasm"], scores["plain"]))
    show("floor: idle sampler", ratios(scores["floor"], scores["plain"]))
    show("-prof hotasm over the floor", ratios(scores["hotasm"], scores["floor"]), at_least=0.99)
    heading(f"From the fork's end to the printed report: times faster than perfasm's "
            f"{statistics.median(delays['perfasm']):.2f} s", ROUNDS)
    show("-prof hotasm", ratios(delays["perfasm"], delays["hotasm"]), at_least=10)
    show("floor: no profiler", ratios(delays["perfasm"], delays["plain"]))
