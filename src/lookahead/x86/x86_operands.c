#include "lookahead/x86/x86_operands.h"

uint8_t x86_slot(ZydisRegister name)
{
    static const uint8_t first_eight[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI};
    if (name >= ZYDIS_REGISTER_K0 && name <= ZYDIS_REGISTER_K7)
        return (uint8_t)(SLOT_MASKS + name - ZYDIS_REGISTER_K0);
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return SLOT_ZERO;
    return whole < ZYDIS_REGISTER_R8 ? first_eight[whole - ZYDIS_REGISTER_RAX]
                                     : (uint8_t)(R8 + whole - ZYDIS_REGISTER_R8);
}

bool x86_is_vector(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= ZYDIS_REGISTER_XMM0 &&
           operand->reg.value <= ZYDIS_REGISTER_ZMM31;
}

static bool is_high_byte(const ZydisDecodedOperand *operand)
{
    return operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH;
}

struct address_parts x86_address(struct x86_context *context, const ZydisDecodedOperand *operand)
{
    struct translation *out = context->out;
    bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP;
    struct address_parts address = {.base = x86_slot(operand->mem.base),
                                    .index = x86_slot(operand->mem.index),
                                    .shift = (uint8_t)__builtin_ctz(MAX(operand->mem.scale, 1)),
                                    .displacement =
                                        (uint64_t)operand->mem.disp.value + (is_relative ? context->next : 0)};
    if (context->info->address_width == 32)
        address = (struct address_parts){.base = emit_access(out, OP_ADDRESS, sizeof(uint32_t), NEW, address, 0)};
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return address;
    if (operand->mem.segment == ZYDIS_REGISTER_FS)
        address.base = emit_binary(out, OP_ADD, QUAD, NEW, address.base, of_slot(SLOT_THREAD_POINTER));
    else if (operand->mem.segment == ZYDIS_REGISTER_GS)
        address.base = emit_forget(out, NEW, UINT64_MAX);
    return address;
}

struct addend x86_addend(struct x86_context *context, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return of_constant(operand->imm.value.u + (operand->imm.is_relative ? context->next : 0));
    if (x86_is_memory(operand))
        return of_slot(emit_access(context->out, OP_LOAD, x86_size(operand), NEW, x86_address(context, operand), 0));
    uint8_t slot = x86_slot(operand->reg.value);
    return of_slot(is_high_byte(operand) ? emit_extract(context->out, NEW, slot, 8, 8) : slot);
}

uint8_t x86_read(struct x86_context *context, const ZydisDecodedOperand *operand)
{
    struct addend addend = x86_addend(context, operand);
    return addend.constant ? emit_copy(context->out, QUAD, NEW, addend) : addend.slot;
}

uint8_t x86_destination(const ZydisDecodedOperand *operand)
{
    return x86_is_memory(operand) || x86_size(operand) < sizeof(uint32_t) ? NEW : x86_slot(operand->reg.value);
}

void x86_write_register(struct x86_context *context, uint8_t slot, unsigned size, uint8_t value)
{
    if (size < sizeof(uint32_t))
        emit_insert(context->out, QUAD, slot, value, 0, 8 * size);
    else if (value != slot)
        emit_copy(context->out, size, slot, of_slot(value));
}

void x86_write(struct x86_context *context, const ZydisDecodedOperand *operand, uint8_t value)
{
    if (x86_is_memory(operand))
        emit_access(context->out, OP_STORE, x86_size(operand), value, x86_address(context, operand),
                    context->out->loads ? ACCESS_IS_SECONDARY : 0);
    else if (is_high_byte(operand))
        emit_insert(context->out, QUAD, x86_slot(operand->reg.value), value, 8, 8);
    else
        x86_write_register(context, x86_slot(operand->reg.value), x86_size(operand), value);
}
