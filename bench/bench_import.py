"""How importing scales: time with the functions of a jitdump, and memory with the size of a PrintAssembly log."""
import os
import re
import struct
import subprocess
from pathlib import Path

from pairs import HOTASM, ROOT, compare, cost_of, peak_megabytes

LOG_SIZE = 1 << 30


def write_jitdump(path: Path, count: int) -> None:
    code = bytes.fromhex("69c000000000ffcf75f6c3")
    with path.open("wb") as dump:
        dump.write(struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 1, 0, 0))
        for number in range(1, count + 1):
            name, address = b"function_%d\0" % number, 0x7f0000000000 + 16 * number
            dump.write(struct.pack("<IIQIIQQQQ", 0, 56 + len(name) + len(code), number, 1, 1, address, address,
                                   len(code), number) + name + code)


def peak_megabytes_of_log(folder: Path, library_path: str) -> float:
    """A real log, over and over at other addresses and under other names, so that nothing in it is a repeat."""
    command = ["java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintAssembly", ROOT / "tests/workloads/Split.java", "0"]
    log = subprocess.run(command, env={**os.environ, "LD_LIBRARY_PATH": library_path}, capture_output=True).stdout
    log = re.sub(rb"0x00007", b"0x@@@@7", log).replace(b"::", b"@@@@::")
    with (folder / "log").open("wb") as file:
        for number in range(LOG_SIZE // len(log) + 1):
            file.write(log.replace(b"@@@@", b"%04x" % number))
    return peak_megabytes([HOTASM, "import", "log"], folder)


def run(folder: Path) -> None:
    def command(count: int) -> list[object]:
        write_jitdump(folder / f"{count}.dump", count)
        return ["sh", "-c", f'"$0" import {count}.dump && "$0" report --method "*_7"', HOTASM]
    compare("CPU seconds to import and report 20,000 functions", command(20_000),
            {"200,000 functions": command(200_000)}, lambda words: cost_of(words, folder).cpu)
    for title, library_path in {"without hsdis": "", "with hsdis": f"{HOTASM.parents[1]}/lib/hotasm"}.items():
        peak = peak_megabytes_of_log(folder, library_path)
        print(f"Peak memory to import 1 GiB of PrintAssembly {title}: {peak:.0f} MB")
