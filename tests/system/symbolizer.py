"""Holds hotasm's frames against llvm-symbolizer's, at every instruction of a binary's functions."""
import json
import os
import re
import shutil
from collections import namedtuple

import pytest

from harness import check_call
from perf_data import PerfData

Function = namedtuple("Function", "start size symbols")
Frame = namedtuple("Frame", "name file line")
# The binary is imported as if it had been loaded this far above its own addresses.
LOAD_BIAS = 1 << 40


def tool(*names):
    """Returns the first of these programs that is installed, or skips the test."""
    return next(filter(shutil.which, names), None) or pytest.skip(f"{names[0]} is not installed")


def functions_of(binary, pattern=""):
    """Returns the functions that have a symbol which matches the pattern. Several symbols may share one function."""
    found = {}
    for start, size, name in re.findall(r"(?m)^(\w+) (\w+) [TtWw] (.+)$", check_call("nm", "-S", binary)):
        found.setdefault((int(start, 16), int(size, 16)), []).append(name)
    return [Function(*place, names) for place, names in sorted(found.items())
            if place[1] and any(re.search(pattern, name) for name in names)]


def listed(lab, binary, functions, layout=None, root="/", options=(), **settings):
    """
    Imports a sample in each function, and returns the report that lists them all whole. The binary never runs, so this
    is quick, and serves any architecture. `layout` is a file with the same segments, if readelf cannot read the binary.
    """
    headers = check_call("readelf", "-hlW", layout or binary)
    data = PerfData(architecture="aarch64" if "AArch64" in headers else "x86_64")
    for offset, address, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E", headers):
        data.map(1, LOAD_BIAS + int(address, 16), int(size, 16), int(offset, 16),
                 "/" + os.path.relpath(binary, root))
    for function in functions:
        data.sample(2, LOAD_BIAS + function.start)
    (lab.folder / "perf.data").write_bytes(data.as_file())
    lab.hotasm("import", "--symfs", root, *options, "perf.data", **settings)
    return lab.report("--method", "*", "--max-lines", 0, "--skip-source")


def frames_by_address(report):
    return {int(each["address"], 16): [Frame(frame["method"], frame["file"], frame["line"] or 0)
                                       for frame in each["frames"]]
            for region in report["regions"] for each in region["instructions"]}


def symbolize(binary, addresses, names="linkage"):
    """Returns llvm-symbolizer's chain for each address, innermost first, with C++ names demangled by c++filt."""
    output = check_call(tool("llvm-symbolizer-19", "llvm-symbolizer"), f"--obj={binary}", "--output-style=JSON",
                        "--no-demangle", f"--functions={names}", input="".join(f"{at:#x}\n" for at in addresses))
    chains = [json.loads(line)["Symbol"] for line in output.splitlines()]
    readable = demangled({frame["FunctionName"] for chain in chains for frame in chain})
    return {at: [Frame(readable[frame["FunctionName"]], frame["FileName"], frame["Line"]) for frame in chain]
            for at, chain in zip(addresses, chains, strict=True)}


def demangled(symbols):
    mangled = [symbol for symbol in symbols if symbol.startswith("_Z")]
    readable = check_call("c++filt", "--no-params", "--no-verbose", *mangled).splitlines() if mangled else []
    return {**{symbol: symbol for symbol in symbols}, **dict(zip(mangled, readable, strict=True))}


def same_name(ours, theirs):
    """Where there is no mangled name, llvm-symbolizer gives no scopes. A clone may go by its function's name."""
    return ours == theirs or ours.endswith(f"::{theirs}") or theirs.startswith(f"{ours}.")


def same_chain(ours, theirs, names_agree):
    if not any(frame.line for frame in theirs) and len(theirs) == 1:
        return not any(frame.line for frame in ours) and len(ours) <= 1
    return len(ours) == len(theirs) and all(
        names_agree(mine.name, other.name) and mine.line == other.line
        and (not mine.line or os.path.normpath(mine.file) == os.path.normpath(other.file))
        for mine, other in zip(ours, theirs))


def rows_of(binary):
    """Returns the addresses at which a row of a line table starts."""
    table = check_call(tool("llvm-dwarfdump-19", "llvm-dwarfdump"), "--debug-line", binary)
    return {int(address, 16) for address in re.findall(r"(?m)^(0x\w{16}) +\d+ +\d+ ", table)}


class Expectation:
    """
    What llvm-symbolizer says of the functions of `linked`. It reads `reference`, which is either the same binary or
    another link of the same objects, whose functions are then matched by name.
    """

    def __init__(self, linked, reference=None, pattern="", names="linkage"):
        self.reference = reference or linked
        self.functions = functions_of(linked, pattern)
        starts = {name: function.start for function in functions_of(self.reference) for name in function.symbols}
        self.origins = {function.start: {starts[name] for name in function.symbols if name in starts}
                        if reference else {function.start} for function in self.functions}
        places = sorted({origin + offset for function in self.functions for origin in self.origins[function.start]
                         for offset in range(function.size)})
        self.chains = symbolize(self.reference, places, names)
        self.is_same_link = not reference

    def check(self, report, names_agree=same_name):
        """
        Asserts that each instruction has llvm-symbolizer's chain, and returns the chains. Code that several functions
        were folded into may have the chains of any one of them.
        """
        ours = frames_by_address(report)
        checked = []
        for function in self.functions:
            assert function.start in ours, f"{function.symbols} is not listed"
            offsets = [offset for offset in range(function.size) if function.start + offset in ours]
            if self.is_same_link and len(function.symbols) > 1:
                self.accept_any_alias(function, ours[function.start])
            faults = [[(offset, ours[function.start + offset], self.chains[origin + offset]) for offset in offsets
                       if not same_chain(ours[function.start + offset], self.chains[origin + offset], names_agree)
                       and not self.is_inherited(origin, offset, ours[function.start + offset])]
                      for origin in self.origins[function.start]]
            assert not faults or not all(faults), f"{function.symbols} at {function.start:#x}: {faults[0][:2]}"
            checked += [ours[function.start + offset] for offset in offsets]
        return checked

    def accept_any_alias(self, function, chain):
        """llvm-symbolizer names the outermost frame after any one symbol, whichever function the lines are of."""
        if chain and chain[-1].name in demangled(function.symbols).values():
            for address in range(function.start, function.start + function.size):
                self.chains[address][-1] = self.chains[address][-1]._replace(name=chain[-1].name)

    def is_inherited(self, origin, offset, chain):
        """Before a function's first row, llvm-symbolizer gives the last line of another function, and hotasm none."""
        if any(frame.line for frame in chain):
            return False
        if not hasattr(self, "rows"):
            self.rows = rows_of(self.reference)
        return self.rows.isdisjoint(range(origin, origin + offset + 1))
