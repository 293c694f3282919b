"""
Scores the notes on methods of the JDK's own libraries, which the rules were not written against. Such a method has no
twin, so the evidence is the JVM's comments and log, javap, the JVM's offsets, and the jumps that lead to a named stub.
"""

import re
from collections import defaultdict

from harness import check_call, jdk
from idiom_judge import Judge
from jvm_flow import Flow
from jvm_listing import TRAP, compile_with_c2, is_branch, says

# These, with all that they inline, are the code that is scored. A recording keeps only code that has samples, so they
# are methods that the driver calls all the time. A small overload may still go without, which the floors allow for.
METHODS = {
    "java.lang": "Integer::parseInt StringBuilder::append",
    "java.math": "BigDecimal::divideAndRound BigInteger::add BigInteger::mod BigInteger::multiplyByInt"
                 " BigInteger::shiftRight",
    "java.text": "DecimalFormat::subformatNumber NumberFormat::format",
    "java.time": "LocalDate::ofEpochDay",
    "java.util": "ArrayList::grow ArrayList::sort HashMap::computeIfAbsent HashMap::resize Hashtable::put"
                 " Hashtable::remove PriorityQueue::add PriorityQueue::poll Random::nextInt"
                 " StringTokenizer::countTokens StringTokenizer::nextToken TimSort::binarySort TreeMap::put"
                 " TreeMap::remove Vector::add Vector::remove",
    "java.util.concurrent": "ConcurrentHashMap::merge ConcurrentHashMap::replaceNode ConcurrentLinkedQueue::offer"
                            " ConcurrentLinkedQueue::poll LinkedBlockingQueue::offer LinkedBlockingQueue::poll",
    "java.util.regex": "Matcher::search Pattern$BmpCharPropertyGreedy::match Pattern$Slice::match Pattern::matcher",
    "java.util.stream": "Collectors::groupingBy ReferencePipeline::collect",
    "java.util.zip": "CheckedOutputStream::write",
}
LENGTH_OFFSET = 12
# How many instructions before its first branch an idiom may begin.
LEAD_IN = 8
STUBS = {
    "allocation": ("new_instance", "new_array"),
    "gc-barrier": ("write_ref_field_pre", "write_ref_field_post"),
    "monitor": ("complete_monitor_locking", "complete_monitor_unlocking"),
}
FENCE = r"lock addl? \$0x0,\S*\(%rsp\)|mfence"
MNEMONICS = {"atomic": rf"(?!{FENCE})lock |xchg.*\(", "fence": FENCE, "division": r"i?div|v?div[sp]"}


def heap_operand(instruction):
    """Returns the displacement of an access that is not to the stack or the thread, and whether it has an index."""
    operand = re.search(r"(-?0x[0-9a-f]+)?\(%(?!rsp|r15|rip)\w+(,)?", instruction["text"])
    if not operand or instruction["text"].startswith(("lea", "prefetch")):
        return None
    return int(operand[1] or "0", 16), bool(operand[2])


def stack_slot(instruction):
    operand = re.search(r"(-?0x[0-9a-f]+)?\(%rsp\)", instruction["text"])
    return int(operand[1] or "0", 16) if operand else None


class ClassFacts:
    """What javap and the JVM say about the classes whose code these methods hold."""

    def __init__(self, home, classes, methods):
        # Classes that the JVM makes as it runs, such as a lambda's, cannot be asked about.
        holders = {holder for method in methods for holder, _ in method.compilation.parsed if "0x" not in holder}
        self.bytecode = defaultdict(str)
        listing = check_call(home / "bin/javap", "-J-XX:TieredStopAtLevel=1", "-p", "-c", *sorted(holders))
        declaration = r"^[\w ]*?(?:class|interface) ([\w.$]+)[^\n]*\{\n(.*?)^\}"
        for holder, body in re.findall(declaration, listing, re.S | re.M):
            for name, code in re.findall(r"^  \S[^\n(]*?([\w.$]*)\([^\n]*\n((?:   [^\n]*\n)+)", body, re.M):
                self.bytecode[holder, "<init>" if "." in name else name] += code
        used = "".join(map(self.bytecode_in, methods))
        owners = holders | {name.replace("/", ".") for name in re.findall(r"// Field ([\w/$]+)\.", used)}
        opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.lang", "jdk.internal.misc")]
        self.offsets = defaultdict(set)  # By a field's name, alone and after that of its class.
        for line in check_call(home / "bin/java", *opens, "-Xmx1g", "-cp", classes, "Offsets", *owners).splitlines():
            owner, name, offset = line.split()
            self.offsets[name].add(int(offset))
            self.offsets[f"{owner.rpartition('.')[2]}.{name}"].add(int(offset))

    def is_field(self, instruction, bytecodes="(?:get|put)(?:field|static)"):
        name = re.search(rf"\*{bytecodes} (\S+)", instruction["comment"])
        return name and heap_operand(instruction) in [(offset, False) for offset in self.offsets[name[1]]]

    def bytecode_in(self, method):
        return "".join(self.bytecode[each] for each in method.compilation.parsed)


def name_far_calls(methods, home, base):
    """The JVM does not comment on a call through %r10, so its symbol table names the target."""
    symbols = re.findall(r"^(\w+) [Tt] (.*(?:write_ref_field|complete_monitor).*)",
                         check_call("nm", home / "lib/server/libjvm.so"), re.M)
    names = {f"movabs ${base + int(offset, 16):#x},%r10": name for offset, name in symbols}
    for method in methods:
        for load, call in zip(method.code, method.code[1:]):
            call["comment"] += names.get(load["text"], "") if call["text"] == "call *%r10" else ""


class LibraryJudge(Judge):
    def by_stubs(self, method, facts):
        """These idioms are a fast path beside a slow one, which calls a named stub. Returns all that lies on them."""
        flow, covered = Flow(method), set()
        for kind, stubs in STUBS.items():
            is_stub, inside = says(*stubs), set()
            for call in filter(is_stub, method.code):
                branch, between = flow.detour(call["index"]) or (call["index"], {call["index"]})
                inside |= between | set(range(branch - LEAD_IN, branch))
                covered |= between
            self.sites(method, kind, lambda each: is_stub(each) or method.slow_end(each, *stubs))
            self.notes(method, kind, lambda each: each["index"] in inside and not facts.is_field(each, "getfield"))
        return covered

    def by_class_constants(self, method):
        """The JVM marks each constant that is a class. A branch on a comparison with one is a type check."""

        def compares_with_class(branch):
            *earlier, comparison, _ = [branch] + method.near(branch, 4, 0)
            constants = [each["text"].rpartition(",")[2] for each in earlier
                         if each["text"].startswith("mov") and "{metadata('" in each["comment"]]
            return is_branch(branch) and comparison["text"].startswith("cmp") and (
                "{metadata('" in comparison["comment"] or set(constants) & set(re.split("[ ,]", comparison["text"])))

        def is_check(each):
            reasons = " ".join(method.logged_reasons(method.slow_end(each, TRAP)))
            return (compares_with_class(each) or re.search("class_check|array_check|bimorphic", reasons)
                    or says("*checkcast", "*instanceof", "*aastore")(each))

        self.sites(method, "type-check", compares_with_class)
        self.notes(method, "type-check", lambda each: any(map(is_check, method.near(each, 0, LEAD_IN))))

    def by_accesses(self, method, facts):
        """The JVM's bytecode for an instruction may be its neighbour's, so it counts only where the operand fits."""
        bytecode = facts.bytecode_in(method)
        has_arrays = re.search(r"a(load|store)\n|arraylength", bytecode)

        def is_that_field(each):
            field = each["kinds"]["field"].split()[1]
            is_used = re.search(rf"// Field (\S+\.)?{re.escape(field.rpartition('.')[2])}:", bytecode)
            # A barrier wants the field's address in a register.
            return is_used and heap_operand(each) in [(offset, False) for offset in facts.offsets[field] | {0}]

        def is_length(each):
            return heap_operand(each) == (LENGTH_OFFSET, False)

        def is_element(each):
            displacement, has_index = heap_operand(each) or (0, False)
            return re.search(r"\*\wa(load|store) ", each["comment"]) and has_index and displacement > LENGTH_OFFSET

        self.sites(method, "field", facts.is_field)
        self.notes(method, "field", is_that_field, unless=lambda each: "$$Lambda" in each["kinds"]["field"])
        self.sites(method, "array-length", lambda each: says("*arraylength")(each) and is_length(each))
        self.notes(method, "array-length", lambda each: has_arrays and is_length(each) and not facts.is_field(each))
        self.sites(method, "array-element", is_element)
        self.notes(method, "array-element", lambda each: has_arrays and not (is_length(each) or facts.is_field(each)))

    def by_oop_maps(self, method, in_idioms):
        """An oop map names the stack slots that keep references during a call. Other slots have no such witness."""
        kept = {int(slot) for each in method.code if TRAP not in each["comment"]
                for slot in re.findall(r"\[(\d+)\]=\w*Oop", each["comment"])}
        written = {stack_slot(each) for each in method.code if re.match(r"v?mov.*\(%rsp\)$", each["text"])}
        locks = {stack_slot(each) for each in method.code if each["text"].startswith("lea")}

        def is_reload(each):
            return (re.match(r"mov \S*\(%rsp\),", each["text"]) and stack_slot(each) in kept
                    and each["index"] not in in_idioms
                    and not says(TRAP)(method.path_end(each["at"]) or each))

        def moves_to_or_from_vector(each):
            return re.fullmatch(r"v?mov[dq] (%xmm\d+,%[re]\w+|%[re]\w+,%xmm\d+)", each["text"])

        self.sites(method, "spill", is_reload)
        self.notes(method, "spill", lambda each: stack_slot(each) in written - locks or moves_to_or_from_vector(each))

    def by_mnemonics(self, method):
        for kind, pattern in MNEMONICS.items():
            self.sequence(method, kind, lambda each: re.match(pattern, each["text"]))


def run_library(lab, classes, version, *flags):
    """Returns the methods as one JDK compiles them, and the facts about their classes."""
    home = jdk(version)
    names = [f"{package}.{name}" for package, names in METHODS.items() for name in names.split()]
    commands = [f"-XX:CompileCommand={verb},{name}" for name in names for verb in ("print", "dontinline")]
    methods, output = compile_with_c2(lab, home, "java.*", "-XX:+UseG1GC", *commands, *flags, "-cp", classes, "Library")
    name_far_calls(methods, home, int(re.search(r"^(\w+)-.*/libjvm.so$", output, re.M)[1], 16))
    return methods, ClassFacts(home, classes, methods)


def judge_library(runs):
    judge = LibraryJudge()
    for methods, facts in runs:
        for method in methods:
            judge.by_comments(method)
            judge.by_class_constants(method)
            judge.by_accesses(method, facts)
            judge.by_oop_maps(method, judge.by_stubs(method, facts))
            judge.by_mnemonics(method)
    return judge
