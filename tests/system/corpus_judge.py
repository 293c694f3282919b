"""
Scores the notes on the programs of tests/idioms. Beside the JVM's comments, the evidence is javap, and what vanishes
from a method under the flag or the change of source that removes an idiom.
"""

import re
from collections import Counter

from harness import ROOT, check_call, jdk
from idiom_judge import Judge
from jvm_listing import compile_with_c2

PROGRAMS = sorted(path.stem for path in ROOT.glob("tests/idioms/*.java") if path.stem != "Corpus")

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


def shape(instruction):
    """Without what register allocation, layout and the choice of a branch's sense change."""
    text = re.sub(r"^j(?!mp)\w+", "jcc", instruction["text"])
    text = re.sub(r"%(?!rsp|r15)\w+", "%r", text)
    return text if text.startswith("sh") else re.sub(r"-?0x[0-9a-f]+", "", text)


def is_glue(instruction):
    """What comes and goes with the registers, the layout and the frame."""
    return shape(instruction) in ("mov %r,%r", "jmp ", "push %r")


class CorpusJudge(Judge):
    def by_bytecode(self, method, bytecode, offsets):
        """Each access that javap lists must have its note; a note must have its access, and a field its offset."""

        def is_that_field(each):
            owner, name = each["kinds"]["field"].split()[1].rsplit(".", 1)
            if "(" not in each["text"]:
                return False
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
            may_be_it = kind == "spill" or re.match(LONE_INSTRUCTIONS.get(kind, ""), each["text"])
            return may_be_it and (allowed[shape(each)] >= 0 or is_glue(each))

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
                self.scores[kind].missed += [method.describe(each)] * (plain[shape(each)] < 0)


def compile_corpus(lab, home, classes, *flags):
    """The corpus's methods by name, and the offsets that the JVM gave its fields."""
    commands = ["print,*::with*", *(f"dontinline,*::{name}" for name in ("with*", "callee", "accept"))]
    methods, output = compile_with_c2(lab, home, "*::with*", *(f"-XX:CompileCommand={each}" for each in commands),
                                      *flags, "-cp", classes, "Corpus", *PROGRAMS)
    offsets = {
        (owner, name): int(offset) for owner, name, offset in re.findall(r"^offset (\S+) (\S+) (-?\d+)$", output, re.M)
    }
    # Up to JDK 22, a length at 16 is followed by padding.
    offsets["length"] = min(offsets["int[]", "base"] - 4, 16)
    return {method.name: method for method in methods}, offsets


def run_corpus(lab, classes, versions, collectors, *flags):
    """Returns a run for each JDK and collector."""
    runs = []
    for version in versions:
        # Epsilon has no barriers, and never frees. JDK 8 lacks it.
        epsilon = ("-XX:+UseEpsilonGC", "-Xmx4g", *flags)
        without_barriers = compile_corpus(lab, jdk(version), classes, *epsilon)[0] if version > 8 else {}
        for collector in collectors:
            methods, offsets = compile_corpus(lab, jdk(version), classes, f"-XX:+Use{collector}GC", *flags)
            assert len(methods) >= len(PROGRAMS)
            runs.append((methods, offsets, without_barriers))
    return runs


def read_bytecode(classes):
    """By method name, as javap prints it."""
    listing = check_call("javap", "-p", "-c", "-cp", classes, *PROGRAMS)
    return {
        f"{program}::{name}": code
        for program, body in re.findall(r"class (\w+) .*?\{(.*?)\n\}", listing, re.S)
        for name, code in re.findall(r" (with\w*)\(.*?\n(.*?\n)\n", body + "\n\n", re.S)
    }


def judge_corpus(runs, bytecode):
    """Each run is its methods and offsets, and the same methods as they are without the collector's barriers."""
    judge = CorpusJudge()
    for methods, offsets, without_barriers in runs:
        for name, method in methods.items():
            program, variant = name.split("::")
            judge.by_comments(method)
            judge.by_bytecode(method, bytecode[name], offsets)
            if name in without_barriers:
                is_store = "Store" in name and variant == "with"
                judge.by_vanishing(method, without_barriers[name], "gc-barrier", is_store)
            twin = methods.get(f"{program}::without")
            for kind in sorted(set(DIFFERENCES.values())) if program != LIBRARY and variant == "with" else ():
                if twin:
                    judge.by_vanishing(method, twin, kind, DIFFERENCES.get(program) == kind)
                elif kind != "spill" and program not in DIFFERENCES:
                    judge.notes(method, kind, lambda each: False)
    return judge
