"""
What HotSpot itself says about the methods that it compiled, in PrintAssembly's comments and in LogCompilation, side by
side with hotasm's notes on the same instructions.
"""

import functools
import html
import math
import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from harness import CPU_CLOCK, check_call
from jvm_dialects import DIALECTS, SHADOW_PAGES

TRAP = "UncommonTrapBlob"
FLOWS = "branch", "direct_jump", "jump", "call", "ret"


@dataclass
class Compilation:
    comments: dict = field(default_factory=lambda: defaultdict(str))  # By address.
    verified_entry: int = 0
    trap_reasons: dict = field(default_factory=lambda: defaultdict(set))  # By a method's name and a bytecode index.
    parsed: set = field(default_factory=set)  # The class and the name of the method, and of all that it inlines.


def read_task(text, compilation):
    """Reads one compilation's part of LogCompilation."""
    classes, methods, open_parses, last_bcis = {}, {}, [], {}
    for tag, rest in re.findall(r"<(klass|method|parse|/parse|bc|uncommon_trap)\b(?!_)([^>]*)>", text):
        values = {key: html.unescape(value) for key, value in re.findall(r"(\w+)='([^']*)'", rest)}
        if tag == "klass":
            classes[values["id"]] = values["name"].replace("/", ".")
        elif tag == "method":
            methods[values["id"]] = classes[values["holder"]], values["name"]
        elif tag == "parse":
            open_parses.append(values["method"])
            compilation.parsed.add(methods[values["method"]])
        elif tag == "/parse":
            open_parses.pop()
        elif tag == "bc":
            last_bcis[len(open_parses)] = values["bci"]
        else:
            # What is inlined late is outside every parse, so its traps are known by their index alone.
            owners = [values["method"]] if "method" in values else open_parses[-1:] or [None]
            # Up to JDK 11, the check of a call's receiver is logged inside the method that is called.
            if values["reason"] == "null_check" and values["bci"] == last_bcis.get(len(open_parses) - 1):
                owners += open_parses[-2:-1]
            for owner in owners:
                compilation.trap_reasons[owner and methods[owner][1], int(values["bci"])].add(values["reason"])


def read_compilations(log):
    """Returns the compilations that the JVM printed, by their ids."""
    compilations = defaultdict(Compilation)
    text = log.read_text(errors="replace")
    current = address = None
    is_at_entry = False
    for line in text.splitlines():
        if head := re.match(r"Compiled method \(c\d\) +\d+ +(\d+)", line):
            current, address = compilations[int(head[1])], None
        elif line.startswith("[Verified Entry Point]"):
            is_at_entry = True
        elif current and (instruction := re.match(r" +0x([0-9a-f]+): +(?:[a-z]|\.inst)[^;]*(.*)", line)):
            address = int(instruction[1], 16)
            current.comments[address] += html.unescape(instruction[2])
            if is_at_entry:
                current.verified_entry, is_at_entry = address, False
        elif address and re.match(r" {20,};", line):
            current.comments[address] += html.unescape(line.strip())
    for task in re.finditer(r"<task compile_id='(\d+)'(.*?)</task>", text, re.S):
        if int(task[1]) in compilations:
            read_task(task[2], compilations[int(task[1])])
    return compilations


def is_branch(instruction):
    return instruction["flow"] == "branch"


def target_of(jump):
    return int(jump["text"].split()[-1], 16)


def says(*parts):
    """Returns a test for whether the JVM's comment on an instruction has one of these."""
    return lambda each: any(part in each["comment"] for part in parts)


class Method:
    """
    The instructions of a report's region. Each gains the JVM's `comment`, its notes' texts by their `kinds`, and its
    `flow`, which is the first of FLOWS that its text matches.
    """

    def __init__(self, region, compilation, dialect):
        self.dialect = dialect
        self.name = region["method"]
        self.compilation = compilation
        self.code = [each for each in region["instructions"] if not re.match(dialect.padding, each["text"])]
        for index, each in enumerate(self.code):
            each["index"] = index
            each["at"] = int(each["address"], 16)
            each["comment"] = compilation.comments[each["at"]]
            each["kinds"] = {note["kind"]: note["text"] for note in each["notes"]}
            each["flow"] = next((flow for flow in FLOWS if re.match(getattr(dialect, flow), each["text"])), None)
        dialect.move_comments(self.code)
        self.addresses = [each["at"] for each in self.code]
        self.transfers = [each for each in self.code if each["flow"]]
        self.transfer_addresses = [each["at"] for each in self.transfers]
        # JDK 8 names no stub. Only after a trap, which never returns, does it put a call with no oop map.
        for each, following in zip(self.code, self.code[1:]):
            if (
                "{runtime_call}" in each["comment"]
                and "OopMap" in each["comment"]
                and following["flow"] == "call"
            ):
                each["comment"] += "" if "OopMap" in following["comment"] else f" {TRAP}"

    def describe(self, instruction):
        return f"{self.name} {instruction['address'][-5:]} {instruction['text']}"

    def matches(self, instruction, pattern):
        """`pattern` is the name of one of the dialect's."""
        return re.match(getattr(self.dialect, pattern), instruction["text"])

    def heap_access(self, instruction):
        return self.dialect.heap_access(self, instruction)

    def named_fields(self, instruction):
        """Returns each field that the note names, with how far it must be from the instruction's address."""
        names = instruction["kinds"]["field"].removeprefix("field ").split(" and ")
        return list(zip(names, [*self.dialect.part_offsets(instruction), math.inf]))

    def noted(self, kind):
        return [each for each in self.code if kind in each["kinds"]]

    def near(self, instruction, before, after):
        first, end = max(instruction["index"] - before, 0), instruction["index"] + after + 1
        return self.code[first:end]

    def index_at(self, address):
        """Returns None for an address outside the method."""
        return bisect_left(self.addresses, address) if self.addresses[0] <= address <= self.addresses[-1] else None

    def path_end(self, address):
        """The first call, or jump out of the method, that control comes to without a choice."""
        for _ in range(50):
            if self.index_at(address) is None or address > self.transfer_addresses[-1]:
                return None
            each = self.transfers[bisect_left(self.transfer_addresses, address)]
            if "runtime_call" in each["comment"] or each["flow"] != "direct_jump":
                return each
            address = target_of(each)
        return None

    def slow_end(self, branch, *names):
        """The call with one of these in its comment that one side of a branch comes to."""
        if not is_branch(branch):
            return None
        ends = self.path_end(target_of(branch)), self.path_end(branch["at"] + 1)
        return next((end for end in ends if end and says(*names)(end)), None)

    def logged_reasons(self, trap):
        if not trap:
            return set()
        method, bci = re.search(r"::(\S+)@(-?\d+)", trap["comment"]).groups()
        return self.compilation.trap_reasons[method, int(bci)] | self.compilation.trap_reasons[None, int(bci)]

    def usual_path(self):
        """Without the paths that end in traps, and the JVM's handlers after the last return."""
        last_return = max(each["index"] for each in self.code if each["text"] == "ret")
        return [each for each in self.code[: last_return + 1] if not says(TRAP)(self.path_end(each["at"]) or each)]


@functools.cache
def avx_flags(home, at_most=None):
    """Returns flags for the level of AVX that this JVM chooses here, or for a lower one. Only x86 has such a flag."""
    level = re.search(r" UseAVX +:?= (\d+)", check_call(home / "bin/java", "-XX:+PrintFlagsFinal", "-version"))
    if not level:
        return ()
    return (f"-XX:UseAVX={level[1] if at_most is None else min(int(level[1]), at_most)}",)


def compile_with_c2(lab, home, glob, *arguments):
    """
    Records a JVM whose arguments say which methods to print. Returns the last compilation of each method that matches
    the glob, and what the program wrote to standard error. -Xbatch makes what is compiled independent of the load.
    The floors were measured with AVX2, so C2 goes no higher unless the arguments say so.
    """
    log = lab.folder / "compilation.log"
    flags = ["-Xbatch", "-XX:-TieredCompilation", "-Xmx1g", "-Xmn16m", "-XX:+UnlockDiagnosticVMOptions",
             "-XX:+UnlockExperimentalVMOptions", "-XX:+LogCompilation", f"-XX:LogFile={log}",
             f"-XX:StackShadowPages={SHADOW_PAGES}", "-XX:CompileCommand=quiet", *avx_flags(home, at_most=2)]
    errors = lab.hotasm("record", *CPU_CLOCK, "-F", 10000, "--", home / "bin/java", *flags, *arguments,
                        env={"LD_LIBRARY_PATH": str(lab.installation / "lib/hotasm")}).stderr
    compilations = read_compilations(log)
    report = lab.report("--method", glob)
    regions = [region for region in report["regions"]
               if region["source"] == "c2" and region["osr_bci"] is None and region["compile_id"] in compilations]
    last = {(each["method"], each["signature"]): each for each in sorted(regions, key=lambda each: each["compile_id"])}
    dialect = DIALECTS[report["architecture"]]
    return [Method(region, compilations[region["compile_id"]], dialect) for region in last.values()], errors
