/* Translates x86-64's jumps, calls, stack and string instructions. */
#include "lookahead/x86/x86_groups.h"

static struct address_parts on_stack(int64_t offset)
{
    return (struct address_parts){.base = RSP, .displacement = (uint64_t)offset};
}

static void push(struct translation *out, uint8_t value)
{
    emit_access(out, OP_STORE, QUAD, value, on_stack(-QUAD), ACCESS_IS_SECONDARY);
    emit_binary(out, OP_SUBTRACT, QUAD, RSP, RSP, of_constant(QUAD));
}

static uint8_t pop(struct translation *out, uint8_t to, uint64_t more)
{
    uint8_t value = emit_access(out, OP_LOAD, QUAD, to == RSP ? NEW : to, on_stack(0), ACCESS_IS_SECONDARY);
    emit_binary(out, OP_ADD, QUAD, RSP, RSP, of_constant(QUAD + more));
    return value;
}

static bool translate_branch(struct x86_context *context)
{
    const ZydisDecodedInstruction *info = context->info;
    struct micro_op op = {.kind = OP_BRANCH, .c = info->opcode & 15};
    if (info->mnemonic == ZYDIS_MNEMONIC_JRCXZ || info->mnemonic == ZYDIS_MNEMONIC_JECXZ)
        op = (struct micro_op){.kind = OP_BRANCH_IF_ZERO, .size = info->address_width / 8, .a = RCX};
    else if (info->opcode >> 4 != (info->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 7 : 8))
        return false;
    op.constant = x86_addend(context, context->operands[0]).constant;
    context->out->flow = FLOW_BRANCH;
    emit(context->out, op);
    return true;
}

bool x86_translate_flow(struct x86_context *context)
{
    struct translation *out = context->out;
    const ZydisDecodedOperand *first = context->operands[0];
    /* AMD and Intel differ in what a prefix of size does to a jump. */
    bool is_resized = context->info->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && !context->info->raw.rex.W;
    if (is_resized || context->info->operand_width != 64 || context->info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return false;
    switch (context->info->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        emit_jump(out, FLOW_JUMP, x86_addend(context, first));
        return true;
    case ZYDIS_MNEMONIC_CALL: {
        struct addend target = x86_addend(context, first);
        target.slot = target.slot == RSP ? emit_copy(out, QUAD, NEW, target) : target.slot;
        push(out, emit_copy(out, QUAD, NEW, of_constant(context->next)));
        emit_jump(out, FLOW_CALL, target);
        return true;
    }
    case ZYDIS_MNEMONIC_RET:
        emit_jump(out, FLOW_RETURN, of_slot(pop(out, NEW, context->count ? first->imm.value.u : 0)));
        return true;
    case ZYDIS_MNEMONIC_PUSH:
        push(out, x86_read(context, first));
        return true;
    case ZYDIS_MNEMONIC_POP:
        x86_write(context, first, pop(out, x86_destination(first), 0));
        return true;
    case ZYDIS_MNEMONIC_PUSHFQ:
        push(out, emit_forget(out, NEW, UINT64_MAX));
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        emit_copy(out, QUAD, RSP, of_slot(RBP));
        pop(out, RBP, 0);
        return true;
    default:
        return context->info->meta.category == ZYDIS_CATEGORY_COND_BR && translate_branch(context);
    }
}

enum string_opcode { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae };

/* Strings go upwards, since a walk neither starts with the direction flag set nor gets past std. */
bool x86_translate_string(struct x86_context *context)
{
    struct translation *out = context->out;
    const ZydisDecodedInstruction *info = context->info;
    enum string_opcode opcode = info->opcode & ~1U;
    bool repeats = info->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    bool has_source = opcode == MOVS || opcode == CMPS || opcode == LODS, scans = opcode == CMPS || opcode == SCAS;
    if (info->meta.category != ZYDIS_CATEGORY_STRINGOP || info->address_width != 64 || (repeats && opcode == LODS) ||
        info->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS))
        return false;
    unsigned size = info->opcode & 1 ? info->operand_width / 8U : 1;
    uint8_t count = repeats ? RCX : emit_copy(out, QUAD, NEW, of_constant(1));
    struct micro_op op = {.size = (uint8_t)size, .to = NEW, .a = RDI, .b = has_source ? RSI : RAX, .c = count};
    if (opcode == LODS) {
        x86_write_register(context, RAX, size,
                           emit_access(out, OP_LOAD, size, NEW, (struct address_parts){.base = RSI}, 0));
    } else {
        op.kind = scans ? OP_SCAN_MEMORY : opcode == MOVS ? OP_COPY_MEMORY : OP_FILL_MEMORY;
        op.mode = !scans ? 0
                         : (has_source ? SCAN_TWO_STRINGS : 0) |
                               (info->attributes & ZYDIS_ATTRIB_HAS_REPE ? SCAN_WHILE_EQUAL : 0);
        uint8_t scanned = emit(out, op);
        count = scans ? scanned : count;
        out->loads = opcode != STOS;
        out->stores = !scans;
    }
    struct address_parts end = {.base = RDI, .index = count, .shift = (uint8_t)__builtin_ctz(size)};
    if (opcode != LODS)
        emit_access(out, OP_ADDRESS, QUAD, RDI, end, 0);
    end.base = RSI;
    if (has_source)
        emit_access(out, OP_ADDRESS, QUAD, RSI, end, 0);
    if (repeats)
        emit_binary(out, OP_SUBTRACT, QUAD, RCX, RCX, of_slot(count));
    return true;
}
