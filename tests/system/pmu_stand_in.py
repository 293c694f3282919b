"""Runs hotasm on the machines of tests/programs/pmu, which stands in for the kernel's side of perf_event_open."""
import json
import os

import pytest

from harness import FAST_RATE, ROOT, UNSAMPLED_LIMIT, Report, build_once

CYCLES_PER_NANOSECOND = 3
# The stand-in's first and last CPU are these real ones.
CPUS = sorted(os.sched_getaffinity(0))[:2]
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


def pinned(*cpus):
    return ["taskset", "-c", ",".join(map(str, cpus))]


class CyclesReport(Report):
    """A report whose first event is the stand-in's cycles, or else cpu-clock."""

    def nanoseconds(self, weight):
        return weight / (CYCLES_PER_NANOSECOND if self["events"][0]["name"].startswith("cycles") else 1)

    def unsampled_time(self):
        sampled = self.nanoseconds(self["events"][0]["weight"] - self.weight("time", kind="kernel"))
        return min(max(sum(self.truth().values()) - sampled, 0), UNSAMPLED_LIMIT)

    def codes(self):
        return {found["code"] for found in self["diagnostics"]}


class Machine:
    def __init__(self, lab, name, prefix=(), **settings):
        self.lab = lab
        self.root = lab.folder / f"{name}-{len(list(lab.folder.iterdir()))}"
        library = build_once(lab.folder / "stand-in.so", "gcc", "-O2", "-shared", "-fPIC", "-o", "{}",
                             *sorted(ROOT.glob("tests/programs/pmu/*.c")))
        # Only hotasm itself gets the library.
        self.options = {"prefix": [*prefix, "env", f"LD_PRELOAD={library}"],
                        "env": {"STAND_IN_MACHINE": name, "STAND_IN_ROOT": str(self.root),
                                "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
                                **{f"STAND_IN_{key.upper()}": str(value) for key, value in settings.items()}}}

    def hotasm(self, *arguments, **options):
        return self.lab.hotasm(*arguments, **self.options, **options)

    def start(self, *arguments):
        return self.lab.start(*arguments, **self.options)

    def report(self, *arguments, output="", status=0):
        report = CyclesReport(self.lab.report(*arguments, status=status))
        report.output = output
        return report

    def profile(self, *command, record=(), rate=FAST_RATE, is_empty=False):
        output = self.hotasm("record", *rate, *record, "--", *command).stdout
        return self.report(output=output, status=int(is_empty))

    def stat(self, *arguments):
        """Returns the events by name, and the diagnostics by code."""
        self.hotasm("stat", "--format", "json", "-o", "counts.json", *arguments)
        counts = json.loads((self.lab.folder / "counts.json").read_text())
        return ({event["name"]: event for event in counts["events"]},
                {found["code"]: found["message"] for found in counts["diagnostics"]})

    def doctor(self, name):
        checks = json.loads(self.hotasm("doctor", "--format", "json").stdout)["checks"]
        return next(check for check in checks if check["name"] == name)

    def figure(self, name):
        return int((self.root / name).read_text())
