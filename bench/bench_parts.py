"""What hotasm's parts cost on javac. Each is a share of the same run, so it does not drift with the machine's speed."""
import re
from pathlib import Path

from bench_javac import idle_agent, unpack_job, with_flags
from pairs import HOTASM, ROUNDS, call, cost_of, report_of, show

DEBUG_INFORMATION = "DebugInformationRecorder|non_safepoint|NonSafepoint|node_notes|process_debug_info"
# HotSpot tells agents of compiled code on this thread.
EVENTS_THREAD = "--thread=Service Thread"
RECORDER = "the recorder"
AGENT = "the agent, with libc and the kernel"
REPORT = "hotasm report, afterwards"
TARGETS = {RECORDER: 1.5, AGENT: 0.7, REPORT: 1.1}


def percent_of(rows: list, pattern: str, total_weight: float) -> float:
    return 100 * sum(row["weight"][0] for row in rows if re.search(pattern, row["name"])) / total_weight


def measure_parts(folder: Path, javac: list) -> dict[str, float]:
    together = cost_of([HOTASM, "record", "--", "time", "-f", "%U %S", "-o", "own", *javac], folder).cpu
    own = sum(map(float, (folder / "own").read_text().split()))
    whole, events = report_of(folder), report_of(folder, EVENTS_THREAD)["sources"]
    total = whole["events"][0]["weight"]
    return {RECORDER: 100 * (together - own) / own,
            AGENT: percent_of(events, "^(?!libjvm)", total),
            "  of that, in the agent itself": percent_of(events, "^libhotasm", total),
            REPORT: 100 * cost_of([HOTASM, "report"], folder).cpu / own,
            "the JVM, in telling the agent": percent_of(events, "^libjvm", total),
            "the JIT, in keeping lines": percent_of(whole["methods"], DEBUG_INFORMATION, total),
            "not a percentage: bytes a sample":
                (folder / "profile.hotasm").stat().st_size / whole["events"][0]["samples"]}


def measure_floor(folder: Path, javac: list) -> dict[str, float]:
    call([HOTASM, "record", "--no-agent", "--", *with_flags(javac, idle_agent(folder))], folder)
    total, events = report_of(folder)["events"][0]["weight"], report_of(folder, EVENTS_THREAD)["sources"]
    return {"floor: an idle agent's libc and kernel": percent_of(events, "^(?!libjvm)", total),
            "floor: the JVM, in telling an idle agent": percent_of(events, "^libjvm", total)}


def run(folder: Path) -> None:
    javac, files = unpack_job(folder)
    rounds = [{**measure_parts(folder, javac), **measure_floor(folder, javac)} for _ in range(ROUNDS)]
    print(f"Percent of the CPU time of javac on {len(files)} files (median and range of {ROUNDS} runs)")
    for name in rounds[0]:
        show(name, [parts[name] for parts in rounds], at_most=TARGETS.get(name))
