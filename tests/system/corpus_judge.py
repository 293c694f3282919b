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
# Inlined library code has every idiom, and no twin. Only the JVM's comments and Epsilon can judge it.
LIBRARY = "Collections"


class CorpusJudge(Judge):
    def by_bytecode(self, method, bytecode, offsets):
        """Each access that javap lists must have its note; a note must have its access, and a field its offset."""

        def displacement(each):
            return (method.heap_access(each) or [None])[0]

        def is_at(field, address):
            offset = offsets.get(tuple(field.rsplit(".", 1)))
            # A barrier wants the field's address in a register.
            return address in (0, offset) or offset == -1 and field.rpartition(".")[2] in bytecode

        self.notes(method, "field", lambda each: method.heap_access(each) and all(
            is_at(field, displacement(each) + distance) for field, distance in method.named_fields(each)))
        is_library = method.name.startswith(LIBRARY)
        self.notes(
            method,
            "array-element",
            lambda each: (
                is_library
                or re.search(r"a(load|store)\n", bytecode)
                and method.heap_access(each) != (offsets["length"], False)
            ),
        )
        self.notes(
            method,
            "array-length",
            lambda each: (
                (is_library or re.search(r"a(load|store)\n|arraylength", bytecode))
                and displacement(each) == offsets["length"]
            ),
        )
        named = {field.rpartition(".")[2] for each in method.noted("field") for field, _ in method.named_fields(each)}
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
        shape = method.dialect.shape
        # In these the mnemonic is the whole idiom. What else vanishes is the program's own work on the result.
        lone_instruction = {**method.dialect.mnemonics, "spill": method.dialect.stack_access}.get(kind, "")
        vanished = Counter(map(shape, method.code)) - Counter(map(shape, twin.code))
        allowed = vanished + Counter(map(shape, twin.noted(kind)))

        def is_glue(each):
            """Tells what comes and goes with the registers, the layout and the frame."""
            return shape(each) in method.dialect.glue

        def has_vanished(each):
            allowed[shape(each)] -= 1
            may_be_it = kind == "spill" or re.match(lone_instruction, each["text"])
            return may_be_it and (allowed[shape(each)] >= 0 or is_glue(each))

        self.notes(method, kind, has_vanished)
        if not judges_recall:
            return
        self.notes(twin, kind, lambda each: False)
        plain = Counter(shape(each) for each in twin.usual_path() if not each["kinds"])
        for each in method.usual_path():
            if kind in each["kinds"]:
                self.scores[kind].found += 1
            elif not each["kinds"] and not is_glue(each) and re.match(lone_instruction, each["text"]):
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


def run_corpus(lab, classes, versions, collectors, *flags, home_of=jdk):
    """Returns a run for each JDK and collector."""
    runs = []
    for version in versions:
        # Epsilon has no barriers, and never frees. JDK 8 lacks it.
        epsilon = ("-XX:+UseEpsilonGC", "-Xmx4g", *flags)
        without_barriers = compile_corpus(lab, home_of(version), classes, *epsilon)[0] if version > 8 else {}
        for collector in collectors:
            methods, offsets = compile_corpus(lab, home_of(version), classes, f"-XX:+Use{collector}GC", *flags)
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
                # A twin that got no sample is not in the recording, and then nothing can be said.
                elif kind != "spill" and program not in DIFFERENCES and f"{program}::without" not in bytecode:
                    judge.notes(method, kind, lambda each: False)
    return judge
