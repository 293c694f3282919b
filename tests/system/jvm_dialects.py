"""How the judges of notes read each architecture's instructions. They use the text, and no analysis of hotasm's."""

import re
from typing import NamedTuple

SHADOW_PAGES = 27


class Access(NamedTuple):
    displacement: int
    has_index: bool


class X86:
    padding = r"nop|hlt|int3"
    branch = r"j(?!mp)\w+ 0x"
    flag_branch = branch
    jump = r"jmp"
    direct_jump = r"jmp 0x"
    call = r"call"
    ret = r"ret"
    # The JVM does not comment on a call through a register, nor on a jump to itself in a stub that it has not patched.
    uncommented_transfer = r"call \*|jmp"
    unsigned_branch = r"j(ae|b|a|be) "
    equality_branch = r"j(e|ne) "
    move = r"mov"
    comparison = r"cmp|tes"
    # %r12 holds null.
    null_comparison = r"test|.*%r12d?$"
    page_load = r"mov 0x\w+\(%r15\),(%\w+)$"
    stack_store = r"v?mov.*\(%rsp\)$"
    stack_load = r"mov \S*\(%rsp\),"
    vector_transfer = r"v?mov[dq] (%xmm\d+,%[re]\w+|%[re]\w+,%xmm\d+)$"
    fence = r"lock addl? \$0x0,\S*\(%rsp\)|mfence"
    mnemonics = {"atomic": rf"(?!{fence})lock |xchg.*\(", "fence": fence, "division": r"i?div|v?div[sp]"}
    stack_access = r"\S+ .*\(%rsp\)"
    glue = "mov %r,%r", "jmp ", "push %r"
    # An idiom may begin this many instructions before its first branch.
    lead_in = 8
    bang_set_up = 0
    barrier_set_up = 1

    def move_comments(self, code):
        """Here each comment is on the instruction that it is about."""

    def reads_through(self, instruction, register):
        return f"({register})" in instruction["text"]

    def bangs_stack(self, method, instruction):
        return f"-{SHADOW_PAGES * 4096:#x}(%rsp)" in instruction["text"]

    def sets_cache(self, method, instruction):
        following = method.near(instruction, 0, 1)[-1]
        return instruction["text"].startswith("movabs") and "{virtual_call}" in following["comment"]

    def far_target(self, method, call):
        """Returns the address that a call through a register goes to, or None."""
        load = call["text"] == "call *%r10" and re.fullmatch(r"movabs \$(\w+),%r10", method.near(call, 1, 0)[0]["text"])
        return int(load[1], 16) if load else None

    def heap_access(self, method, instruction):
        """Returns None unless it accesses something other than the stack or the thread."""
        operand = re.search(r"(-?0x[0-9a-f]+)?\((?:%r12,%\w+,8\)|%(?!rsp|r15|rip)\w+(,)?)", instruction["text"])
        if not operand or instruction["text"].startswith(("lea", "prefetch")):
            return None
        return Access(int(operand[1] or "0", 16), bool(operand[2]))

    def part_offsets(self, instruction):
        """Tells how far from its address each of the values is that an instruction moves."""
        return [0]

    def stack_slots(self, instruction):
        operand = re.search(r"(-?0x[0-9a-f]+)?\(%rsp\)", instruction["text"])
        return {int(operand[1] or "0", 16)} if operand else set()

    def slots_with_address_taken(self, instruction):
        return self.stack_slots(instruction) if instruction["text"].startswith("lea") else set()

    def register_set_by(self, instruction):
        return instruction["text"].rpartition(",")[2]

    def operands(self, instruction):
        return set(re.split("[ ,]", instruction["text"]))

    def shape(self, instruction):
        """Without what register allocation, layout and the choice of a branch's sense change."""
        text = re.sub(r"^j(?!mp)\w+", "jcc", instruction["text"])
        text = re.sub(r"%(?!rsp|r15)\w+", "%r", text)
        return text if text.startswith("sh") else re.sub(r"-?0x[0-9a-f]+", "", text)


class AArch64:
    padding = r"nop|udf|brk|movk xzr"
    branch = r"b\.\w\w |[ct]bn?z "
    flag_branch = r"b\.\w\w "
    jump = r"br? "
    direct_jump = r"b "
    call = r"blr? "
    ret = r"ret"
    uncommented_transfer = r"blr |br? "
    unsigned_branch = r"b\.(hs|lo|hi|ls) "
    equality_branch = r"b\.(eq|ne) |cbn?z "
    move = r"mov|ld[rp]|st[rp]"
    comparison = r"cmp|tst|[ct]bn?z"
    null_comparison = r"cbn?z|.*([wx]zr|#0x0)$"
    page_load = r"ldr (x\d+), \[x28, #0x\w+\]$"
    stack_store = r"st\w+ .*\[sp"
    stack_load = r"ld\w+ .*\[sp"
    vector_transfer = r"fmov ([sd]\d+, [wx]\d+|[wx]\d+, [sd]\d+)$"
    mnemonics = {"atomic": r"cas|swp|(ld|st)(add|clr|eor|set)|lda?xr|stl?xr", "fence": r"dmb|dsb|isb|stlr",
                 "division": r"[suf]div"}
    stack_access = r"\S+ .*\[sp"
    glue = "mov r, r", "b "
    # One instruction of x86's often takes two or three here: a load and a comparison, or the parts of a constant.
    lead_in = 12
    bang_set_up = 1
    barrier_set_up = 3

    def move_comments(self, code):
        """
        The JVM comments on the first of the instructions that make an address or a constant, or load a polling word.
        This moves such a comment to where it is on x86-64: the jump, the finished constant, or the comparison.
        """
        for index in reversed(range(len(code) - 1)):
            each = code[index]
            mark = re.search(r"\{(runtime_call|metadata|poll_return).*?\}(?=\s*;|$)", each["comment"])
            made = re.match(r"(?:adrp|add|mov[kz]?|ldr) ([wx]\d+),", each["text"])
            if mark and made:
                uses = rf"(movk|br|blr) {made[1]}\b|add {made[1]}, {made[1]}, #|cmp sp, {made[1]}$"
                last = index
                while last + 1 < len(code) and re.match(uses, code[last + 1]["text"]):
                    last += 1
                    if not code[last]["text"].startswith(("movk", "add")):
                        break
                each["comment"] = each["comment"].replace(mark[0], "")
                code[last]["comment"] += mark[0]

    def reads_through(self, instruction, register):
        return f"[{register}]" in instruction["text"]

    def bangs_stack(self, method, instruction):
        previous = method.near(instruction, 1, 0)[0]
        making = re.fullmatch(rf"sub (x\d+), sp, #{SHADOW_PAGES:#x}, lsl #12", previous["text"])
        return making and instruction["text"] == f"str xzr, [{making[1]}]"

    def sets_cache(self, method, instruction):
        """Three instructions put the constant in x9."""
        return re.match(r"mov[kz]? x9,", instruction["text"]) and any(
            "{virtual_call}" in each["comment"] for each in method.near(instruction, 0, 3)[1:])

    def far_target(self, method, call):
        texts = "".join(each["text"] + "\n" for each in method.near(call, 3, 0))
        parts = re.fullmatch(r"mov x8, #(\w+)\nmovk x8, #(\w+), lsl #16\nmovk x8, #(\w+), lsl #32\nblr x8\n", texts)
        return parts and sum(int(part, 16) << 16 * index for index, part in enumerate(parts.groups()))

    def heap_access(self, method, instruction):
        """An instruction takes a displacement or an index, so an addition before it may hold the other."""
        operand = re.search(r"\[(?!sp|x28)(x\d+)(?:, #(-?0x\w+)|(, [wx]))?", instruction["text"])
        if not operand or instruction["text"].startswith("prfm"):
            return None
        access = Access(int(operand[2] or "0", 16), bool(operand[3]))
        earlier = (each["text"] for each in reversed(method.near(instruction, 12, 0)[:-1]))
        making = next((text for text in earlier if re.match(rf"(?!st|c[bm]|t[bs])\w+ [wx]{operand[1][1:]},", text)), "")
        addition = re.match(r"add x\d+, (?!x27)x\d+, (?:#(0x\w+)$|[wx])", making)
        if not addition:
            return access
        return Access(access.displacement + int(addition[1] or "0", 16), access.has_index or not addition[1])

    def part_offsets(self, instruction):
        pair = re.match(r"(?:ld|st)p (\w)", instruction["text"])
        return [0, {"w": 4, "s": 4, "q": 16}.get(pair[1], 8)] if pair else [0]

    def stack_slots(self, instruction):
        # An access that moves the stack pointer saves or restores a register around a call.
        operand = re.search(r"\[sp(?:, #(0x\w+))?\]$", instruction["text"])
        return {int(operand[1] or "0", 16) + offset for offset in self.part_offsets(instruction)} if operand else set()

    def slots_with_address_taken(self, instruction):
        address = re.fullmatch(r"add x\d+, sp, #(0x\w+)", instruction["text"])
        return {int(address[1], 16)} if address else set()

    def register_set_by(self, instruction):
        return instruction["text"].split()[1].strip("wx,")

    def operands(self, instruction):
        return set(re.findall(r"\b[wx](\d+)", instruction["text"]))

    def shape(self, instruction):
        text = re.sub(r"^b\.\w\w", "b.cc", re.sub(r"^([ct]b)nz", r"\1z", instruction["text"]))
        text = re.sub(r"\b(?!x28)[wx]\d+\b", "r", text)
        return re.sub(r"(, )?#-?0x[0-9a-f]+|0x[0-9a-f]+", "", text)


DIALECTS = {"x86_64": X86(), "aarch64": AArch64()}
