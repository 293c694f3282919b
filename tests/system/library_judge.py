"""
Scores the notes on methods of the JDK's own libraries, which the rules were not written against. Such a method has no
twin, so the evidence is the JVM's comments and log, javap, the JVM's offsets, and the jumps that lead to a named stub.
"""

import re
from collections import defaultdict

from harness import check_call, jdk
from idiom_judge import Judge
from jvm_flow import Flow
from jvm_listing import TRAP, compile_with_c2, says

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
STUBS = {
    "allocation": ("new_instance", "new_array"),
    "gc-barrier": ("write_ref_field_pre", "write_ref_field_post"),
    "monitor": ("complete_monitor_locking", "complete_monitor_unlocking"),
}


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

    def is_field(self, method, instruction, bytecodes="(?:get|put)(?:field|static)"):
        name = re.search(rf"\*{bytecodes} (\S+)", instruction["comment"])
        distances = method.dialect.part_offsets(instruction)
        return name and method.heap_access(instruction) in [
            (offset - distance, False) for offset in self.offsets[name[1]] for distance in distances]

    def bytecode_in(self, method):
        return "".join(self.bytecode[each] for each in method.compilation.parsed)


def name_far_calls(methods, home, base):
    """The JVM does not comment on every call through a register, so its symbol table names the target."""
    symbols = re.findall(r"^(\w+) [Tt] (.*(?:write_ref_field|complete_monitor).*)",
                         check_call("nm", home / "lib/server/libjvm.so"), re.M)
    names = {base + int(offset, 16): name for offset, name in symbols}
    for method in methods:
        for call in method.code:
            call["comment"] += names.get(method.dialect.far_target(method, call), "")


class LibraryJudge(Judge):
    def by_stubs(self, method, facts):
        """These idioms are a fast path beside a slow one, which calls a named stub. Returns all that lies on them."""
        flow, covered = Flow(method), set()
        for kind, stubs in STUBS.items():
            is_stub, inside = says(*stubs), set()
            for call in filter(is_stub, method.code):
                branch, between = flow.detour(call["index"]) or (call["index"], {call["index"]})
                inside |= between | set(range(branch - method.dialect.lead_in, branch))
                covered |= between
            self.sites(method, kind, lambda each: is_stub(each) or method.slow_end(each, *stubs))
            self.notes(method, kind,
                       lambda each: each["index"] in inside and not facts.is_field(method, each, "getfield"))
        return covered

    def by_class_constants(self, method):
        """The JVM marks each constant that is a class. A branch on a comparison with one is a type check."""

        def compares_with_class(branch):
            *earlier, comparison, _ = [branch] + method.near(branch, method.dialect.lead_in // 2, 0)
            # A move leaves the flags as they are.
            while earlier and method.matches(comparison, "move"):
                comparison = earlier.pop()
            holds_class = {method.dialect.register_set_by(each): "{metadata('" in each["comment"]
                           for each in earlier if method.matches(each, "move")}
            return method.matches(branch, "flag_branch") and comparison["text"].startswith("cmp") and (
                "{metadata('" in comparison["comment"]
                or any(map(holds_class.get, method.dialect.operands(comparison))))

        def is_check(each):
            reasons = " ".join(method.logged_reasons(method.slow_end(each, TRAP)))
            return (compares_with_class(each) or re.search("class_check|array_check|bimorphic", reasons)
                    or says("*checkcast", "*instanceof", "*aastore")(each))

        self.sites(method, "type-check", compares_with_class)
        self.notes(method, "type-check", lambda each: any(map(is_check, method.near(each, 0, method.dialect.lead_in))))

    def by_accesses(self, method, facts):
        """The JVM's bytecode for an instruction may be its neighbour's, so it counts only where the operand fits."""
        bytecode = facts.bytecode_in(method)
        has_arrays = re.search(r"a(load|store)\n|arraylength", bytecode)

        def is_at(field, address):
            is_used = re.search(rf"// Field (\S+\.)?{re.escape(field.rpartition('.')[2])}:", bytecode)
            # A barrier wants the field's address in a register.
            return is_used and address in facts.offsets[field] | {0}

        def is_that_field(each):
            displacement, has_index = method.heap_access(each) or (0, True)
            return not has_index and all(is_at(field, displacement + distance)
                                         for field, distance in method.named_fields(each))

        def is_length(each):
            return method.heap_access(each) == (LENGTH_OFFSET, False)

        def is_field(each):
            return facts.is_field(method, each)

        def is_element(each):
            displacement, has_index = method.heap_access(each) or (0, False)
            return re.search(r"\*\wa(load|store) ", each["comment"]) and has_index and displacement > LENGTH_OFFSET

        self.sites(method, "field", is_field)
        self.notes(method, "field", is_that_field, unless=lambda each: "$$Lambda" in each["kinds"]["field"])
        self.sites(method, "array-length", lambda each: says("*arraylength")(each) and is_length(each))
        self.notes(method, "array-length", lambda each: has_arrays and is_length(each) and not is_field(each))
        self.sites(method, "array-element", is_element)
        self.notes(method, "array-element", lambda each: has_arrays and not (is_length(each) or is_field(each)))

    def by_oop_maps(self, method, in_idioms):
        """An oop map names the stack slots that keep references during a call. Other slots have no such witness."""
        kept = {int(slot) for each in method.code if TRAP not in each["comment"]
                for slot in re.findall(r"\[(\d+)\]=\w*Oop", each["comment"])}
        slots = method.dialect.stack_slots
        written = {slot for each in method.code if method.matches(each, "stack_store") for slot in slots(each)}
        locks = {slot for each in method.code for slot in method.dialect.slots_with_address_taken(each)}

        def is_reload(each):
            return (method.matches(each, "stack_load") and slots(each) & kept and each["index"] not in in_idioms
                    and not says(TRAP)(method.path_end(each["at"]) or each))

        self.sites(method, "spill", is_reload)
        self.notes(method, "spill",
                   lambda each: slots(each) & (written - locks) or method.matches(each, "vector_transfer"))

    def by_mnemonics(self, method):
        for kind, pattern in method.dialect.mnemonics.items():
            self.sequence(method, kind, lambda each: re.match(pattern, each["text"]))


def run_library(lab, classes, version, *flags, home_of=jdk):
    """Returns the methods as one JDK compiles them, and the facts about their classes."""
    home = home_of(version)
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
