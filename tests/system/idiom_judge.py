"""
Scores the notes on the programs of tests/idioms against evidence that hotasm did not produce: the JVM's comments and
log, javap, and what vanishes from a method under the flag or the change of source that removes an idiom.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from harness import ROOT, check_call
from jvm_listing import read_compilations

PROGRAMS = sorted(path.stem for path in ROOT.glob("tests/idioms/*.java") if path.stem != "Corpus")
SHADOW_PAGES = 27

# What "with" has and "without" lacks.
DIFFERENCES = {
    "Atomic": "atomic",
    "Bimorphic": "type-check",
    "Cast": "type-check",
    "Subtype": "type-check",
    "ArrayStore": "type-check",
    "Division": "division",
    "Lock": "monitor",
    "LockedMethod": "monitor",
    "NewArray": "allocation",
    "NewObject": "allocation",
    "Spill": "spill",
    "Volatile": "fence",
}
# In these the mnemonic is the whole idiom. What else vanishes is the program's own work on the result.
LONE_INSTRUCTIONS = {"atomic": "lock|xchg", "fence": "lock|mfence", "division": "i?div", "spill": r"\S+ .*\(%rsp\)"}
# Inlined library code has every idiom, and no twin. Only the JVM's comments and Epsilon can judge it.
LIBRARY = "Collections"


@dataclass
class Score:
    right: int = 0
    wrong: list = field(default_factory=list)
    found: int = 0
    missed: list = field(default_factory=list)


class Method:
    def __init__(self, region, compilation):
        self.name = region["method"]
        self.compilation = compilation
        self.code = [each for each in region["instructions"] if not each["text"].startswith(("nop", "hlt", "int3"))]
        for each in self.code:
            each["at"] = int(each["address"], 16)
            each["comment"] = compilation.comments[each["at"]]
            each["kinds"] = {note["kind"]: note["text"] for note in each["notes"]}
        # JDK 8 names no stub. Only after a trap, which never returns, does it put a call with no oop map.
        for each, following in zip(self.code, self.code[1:]):
            if (
                "{runtime_call}" in each["comment"]
                and "OopMap" in each["comment"]
                and following["text"].startswith("call")
            ):
                each["comment"] += "" if "OopMap" in following["comment"] else " UncommonTrapBlob"

    def noted(self, kind):
        return [each for each in self.code if kind in each["kinds"]]

    def near(self, instruction, before, after):
        index = self.code.index(instruction)
        first, end = max(index - before, 0), index + after + 1
        return self.code[first:end]

    def path_end(self, address):
        """The first call, or jump out of the method, that control comes to without a choice."""
        for _ in range(50):
            each = next(
                (
                    each
                    for each in self.code
                    if each["at"] >= address
                    and each["text"][0] in "jcr"
                    and each["text"].startswith(("j", "call", "ret"))
                ),
                None,
            )
            if not each or "runtime_call" in each["comment"] or not each["text"].startswith("jmp 0x"):
                return each
            address = int(each["text"].split()[1], 16)
        return None

    def slow_end(self, branch, name):
        """The call with this in its comment that one side of a branch comes to."""
        if not re.match(r"j(?!mp)\w+ 0x", branch["text"]):
            return None
        ends = self.path_end(int(branch["text"].split()[1], 16)), self.path_end(branch["at"] + 1)
        return next((end for end in ends if end and name in end["comment"]), None)

    def logged_reasons(self, trap):
        return self.compilation.trap_reasons[int(re.search(r"@(-?\d+)", trap["comment"])[1])] if trap else set()

    def usual_path(self):
        """Without the paths that end in traps, and the JVM's handlers after the last return."""
        traps = {id(each) for each in self.code if "UncommonTrapBlob" in (self.path_end(each["at"]) or each)["comment"]}
        last_return = max(index for index, each in enumerate(self.code) if each["text"] == "ret")
        return [each for each in self.code[: last_return + 1] if id(each) not in traps]


def shape(instruction):
    """Without what register allocation, layout and the choice of a branch's sense change."""
    text = re.sub(r"^j(?!mp)\w+", "jcc", instruction["text"])
    text = re.sub(r"%(?!rsp|r15)\w+", "%r", text)
    return text if text.startswith("sh") else re.sub(r"-?0x[0-9a-f]+", "", text)


def is_glue(instruction):
    """What comes and goes with the registers, the layout and the frame."""
    return shape(instruction) in ("mov %r,%r", "jmp ", "push %r")


class Judge:
    def __init__(self):
        self.scores = defaultdict(Score)

    def notes(self, method, kind, is_right):
        for each in method.noted(kind):
            if is_right(each):
                self.scores[kind].right += 1
            else:
                self.scores[kind].wrong.append(f"{method.name} {each['address'][-3:]} {each['text']}")

    def sites(self, method, kind, is_site):
        for each in filter(is_site, method.code):
            if kind in each["kinds"]:
                self.scores[kind].found += 1
            else:
                self.scores[kind].missed.append(f"{method.name} {each['address'][-3:]} {each['text']}")

    def sequence(self, method, kind, is_site, before=0, after=0):
        """An idiom of one instruction that the evidence names, and a few around it."""
        self.sites(method, kind, is_site)
        self.notes(method, kind, lambda each: any(map(is_site, method.near(each, after, before))))

    def by_comments(self, method):
        def says(*parts):
            return lambda each: any(part in each["comment"] for part in parts)

        def guards(reasons, mnemonics):
            return lambda each: (
                each["text"].split()[0] in mnemonics
                and reasons & method.logged_reasons(method.slow_end(each, "UncommonTrapBlob"))
                and stands_alone(each, reasons)
            )

        def stands_alone(branch, reasons):
            # One bytecode may have several traps, so a check is also told by its comparison.
            comparison = next(
                each for each in reversed(method.near(branch, 6, 0)) if each["text"].startswith(("cmp", "test"))
            )
            return comparison["text"].startswith("test") == ("null_check" in reasons)

        def is_trap(each):
            return "UncommonTrapBlob" in each["comment"] or method.slow_end(each, "UncommonTrapBlob")

        def has_logged_reason(each):
            trap = each if "UncommonTrapBlob" in each["comment"] else method.slow_end(each, "UncommonTrapBlob")
            reason = each["kinds"]["uncommon-trap"].partition("(")[2][:-1]
            return any(
                reason.replace("_or_type_checked_inlining", "") in logged for logged in method.logged_reasons(trap)
            )

        self.sites(method, "uncommon-trap", is_trap)
        self.notes(method, "uncommon-trap", has_logged_reason)
        self.sequence(
            method,
            "range-check",
            guards({"range_check", "predicate", "profile_predicate"}, ("jae", "jb", "ja", "jbe")),
            before=3,
        )
        explicit = guards({"null_check"}, ("je", "jne"))
        self.sites(method, "null-check", lambda each: says("implicit exception")(each) or explicit(each))
        self.notes(
            method,
            "null-check",
            lambda each: says("implicit exception")(each) or any(map(explicit, method.near(each, 0, 3))),
        )
        self.sequence(method, "safepoint-poll", says("{poll", "SafepointBlob"), before=6, after=1)
        # JDK 21 names only the blob that the barrier's stub is in.
        for stub in ("entry_barrier", "StubRoutines (final stubs)"):
            if any(map(says(stub), method.code)):
                self.sequence(
                    method,
                    "entry-barrier",
                    lambda each: says(stub)(each) or method.slow_end(each, stub),
                    before=1,
                    after=1,
                )
                break
        else:
            self.notes(method, "entry-barrier", lambda each: False)
        self.sequence(method, "stack-bang", lambda each: f"-{SHADOW_PAGES * 4096:#x}(%rsp)" in each["text"])
        self.sequence(
            method,
            "inline-cache",
            lambda each: (
                each["at"] < method.compilation.verified_entry
                or (each["text"].startswith("movabs") and says("{virtual_call}")(method.near(each, 0, 1)[-1]))
            ),
        )
        # The JVM gives a jump to itself, in a stub that it has not patched, no comment.
        self.sites(method, "call", lambda each: each["text"].startswith("call") and says("_call")(each))
        self.notes(method, "call", lambda each: says("_call")(each) or each["text"].startswith(("call *", "jmp")))

    def by_bytecode(self, method, bytecode, offsets):
        """Each access that javap lists must have its note; a note must have its access, and a field its offset."""

        def is_that_field(each):
            owner, name = each["kinds"]["field"].split()[1].rsplit(".", 1)
            displacement = re.search(r"(0x[0-9a-f]+)?\(", each["text"])[1]
            offset = offsets.get((owner, name))
            # A barrier wants the field's address in a register.
            return displacement in (None, "0x0") or offset == int(displacement, 16) or offset == -1 and name in bytecode

        self.notes(method, "field", is_that_field)
        is_library = method.name.startswith(LIBRARY)
        self.notes(
            method,
            "array-element",
            lambda each: (
                is_library
                or re.search(r"a(load|store)\n", bytecode)
                and not re.search(rf"{offsets['length']:#x}\((%\w+|%r12,%\w+,8)\)", each["text"])
            ),
        )
        self.notes(
            method,
            "array-length",
            lambda each: (
                (is_library or re.search(r"a(load|store)\n|arraylength", bytecode))
                and f"{offsets['length']:#x}(" in each["text"]
            ),
        )
        named = {each["kinds"]["field"].rsplit(".", 1)[1] for each in method.noted("field")}
        # C2 folds a static final field into a constant.
        fields = set(re.findall(r"// Field (?:\S+\.)?([a-z]\w*):", bytecode))
        wanted = [("field", name in named, name) for name in sorted(fields)]
        elements = len(re.findall(r"a(?:load|store)\n", bytecode))
        wanted += [("array-element", index < len(method.noted("array-element")), index) for index in range(elements)]
        wanted += [("array-length", method.noted("array-length"), "length")] * ("arraylength" in bytecode)
        for kind, is_found, what in wanted:
            self.scores[kind].found += bool(is_found)
            self.scores[kind].missed += [] if is_found else [f"{method.name} {what}"]

    def by_vanishing(self, method, twin, kind, judges_recall):
        vanished = Counter(map(shape, method.code)) - Counter(map(shape, twin.code))
        allowed = vanished + Counter(map(shape, twin.noted(kind)))

        def has_vanished(each):
            allowed[shape(each)] -= 1
            return allowed[shape(each)] >= 0 or is_glue(each)

        self.notes(method, kind, has_vanished)
        if not judges_recall:
            return
        self.notes(twin, kind, lambda each: False)
        plain = Counter(shape(each) for each in twin.usual_path() if not each["kinds"])
        for each in method.usual_path():
            if kind in each["kinds"]:
                self.scores[kind].found += 1
            elif not each["kinds"] and not is_glue(each) and re.match(LONE_INSTRUCTIONS.get(kind, ""), each["text"]):
                plain[shape(each)] -= 1
                self.scores[kind].missed += [f"{method.name} {each['address'][-3:]} {each['text']}"] * (
                    plain[shape(each)] < 0
                )

    def table(self):
        rows = [
            f"{kind:15} precision {score.right:4}/{score.right + len(score.wrong):<4} "
            f"recall {score.found:4}/{score.found + len(score.missed):<4}"
            for kind, score in sorted(self.scores.items())
        ]
        return "\n".join(rows)

    def faults(self):
        return "\n".join(
            f"{kind} {verdict}: {what}"
            for kind, score in sorted(self.scores.items())
            for verdict, cases in (("wrong", score.wrong), ("missed", score.missed))
            for what in cases
        )


def compile_corpus(lab, home, classes, *flags):
    """The corpus's methods by name, and the offsets that the JVM gave its fields."""
    log = lab.folder / "compilation.log"
    output = lab.hotasm(
        "record",
        "-F",
        "10000",
        "--",
        home / "bin/java",
        "-cp",
        classes,
        "-Xbatch",
        "-XX:-TieredCompilation",
        "-Xmx1g",
        "-Xmn16m",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+LogCompilation",
        f"-XX:LogFile={log}",
        f"-XX:StackShadowPages={SHADOW_PAGES}",
        "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=print,*::with*",
        *(f"-XX:CompileCommand=dontinline,*::{name}" for name in ("with*", "callee", "accept")),
        *flags,
        "Corpus",
        *PROGRAMS,
        env={"LD_LIBRARY_PATH": str(lab.installation / "lib/hotasm")},
    ).stderr
    compilations = read_compilations(log)
    regions = sorted(
        (
            region
            for region in lab.report("--method", "*::with*")["regions"]
            if region["source"] == "c2" and region["osr_bci"] is None
        ),
        key=lambda region: region["compile_id"],
    )
    offsets = {
        (owner, name): int(offset) for owner, name, offset in re.findall(r"^offset (\S+) (\S+) (-?\d+)$", output, re.M)
    }
    # Up to JDK 22, a length at 16 is followed by padding.
    offsets["length"] = min(offsets["int[]", "base"] - 4, 16)
    return {region["method"]: Method(region, compilations[region["compile_id"]]) for region in regions}, offsets


def read_bytecode(classes):
    """By method name, as javap prints it."""
    listing = check_call("javap", "-p", "-c", "-cp", classes, *PROGRAMS)
    return {
        f"{program}::{name}": code
        for program, body in re.findall(r"class (\w+) .*?\{(.*?)\n\}", listing, re.S)
        for name, code in re.findall(r" (with\w*)\(.*?\n(.*?\n)\n", body + "\n\n", re.S)
    }


def judge_corpus(judge, methods, offsets, without_barriers, bytecode):
    for name, method in methods.items():
        program, variant = name.split("::")
        judge.by_comments(method)
        judge.by_bytecode(method, bytecode[name], offsets)
        if name in without_barriers:
            judge.by_vanishing(method, without_barriers[name], "gc-barrier", "Store" in name and variant == "with")
        twin = methods.get(f"{program}::without")
        for kind in sorted(set(DIFFERENCES.values())) if program != LIBRARY and variant == "with" else ():
            if twin:
                judge.by_vanishing(method, twin, kind, DIFFERENCES.get(program) == kind)
            elif kind != "spill" and program not in DIFFERENCES:
                judge.notes(method, kind, lambda each: False)
