"""What HotSpot itself says about the methods that it compiled: PrintAssembly's comments, and LogCompilation's traps."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field


@dataclass
class Compilation:
    comments: dict = field(default_factory=lambda: defaultdict(str))  # By address.
    verified_entry: int = 0
    trap_reasons: dict = field(default_factory=lambda: defaultdict(set))  # By bytecode index.


def read_compilations(log):
    """By compile id."""
    compilations = defaultdict(Compilation)
    text = log.read_text(errors="replace")
    for task in re.finditer(r"<task compile_id='(\d+)'(.*?)</task>", text, re.S):
        for bci, reason in re.findall(r"<uncommon_trap [^>]*?bci='(-?\d+)'[^>]*? reason='(\w+)'", task[2]):
            compilations[int(task[1])].trap_reasons[int(bci)].add(reason)
    current = address = None
    is_at_entry = False
    for line in map(html.unescape, text.splitlines()):
        if head := re.match(r"Compiled method \(c\d\) +\d+ +(\d+)", line):
            current, address = compilations[int(head[1])], None
        elif line.startswith("[Verified Entry Point]"):
            is_at_entry = True
        elif current and (instruction := re.match(r" +0x([0-9a-f]+): +[a-z][^;]*(.*)", line)):
            address = int(instruction[1], 16)
            current.comments[address] += instruction[2]
            if is_at_entry:
                current.verified_entry, is_at_entry = address, False
        elif address and re.match(r" {20,};", line):
            current.comments[address] += line.strip()
    return compilations
