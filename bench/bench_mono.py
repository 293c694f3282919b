"""What the module adds to Mono's CPU time: with its probes off, and while hotasm records."""
import os
import subprocess
from pathlib import Path

from pairs import HOTASM, ROOT, ROUNDS, compare, cost_of

MCS = "/usr/lib/mono/4.5/mcs.exe"
# If a fork fails in Mono's crash reporter, it kills every process that it can see.
CONTAINED = ["unshare", *([] if os.geteuid() == 0 else ["--map-current-user"]), "--pid", "--fork", "--mount-proc"]


def write_sources(folder: Path) -> None:
    method = "public static int M{0}(List<int> a) {{ return a.Where(x => x > {0}).Select(x => x * 2).Sum(); }}"
    methods = "\n".join(method.format(number) for number in range(1500))
    (folder / "Large.cs").write_text(f"using System.Collections.Generic; using System.Linq; class A {{ {methods} }}")


def run(folder: Path) -> None:
    write_sources(folder)
    subprocess.run([*CONTAINED, "mcs", "-optimize+", "-out:Busy.exe", ROOT / "tests/programs/Busy.cs"], cwd=folder,
                   check=True)
    mono = [*CONTAINED, "env", f"LD_LIBRARY_PATH={HOTASM.parents[1]}/lib/hotasm", "mono"]
    workloads = {
        "a program that allocates": ["Busy.exe", "churn"],
        "mcs on 1,500 methods": [MCS, "-target:library", "Large.cs"],
        "a program that only starts": ["Busy.exe", "nothing"],
    }
    for title, arguments in workloads.items():
        compare(f"CPU seconds of {title}", [*mono, *arguments], {
            "plain again": [*mono, *arguments],
            "module, probes off": [*mono, "--profile=hotasm", *arguments],
            "hotasm record": [*CONTAINED, HOTASM, "record", "--", "mono", *arguments],
        }, lambda command: cost_of(command, folder).cpu, rounds=3 * ROUNDS)
