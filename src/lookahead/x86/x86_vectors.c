#include "lookahead/x86/x86_vectors.h"

uint8_t x86_vector_number(ZydisRegister name)
{
    return (uint8_t)ZydisRegisterGetId(name);
}

unsigned x86_vector_size(const ZydisDecodedOperand *operand)
{
    return x86_is_memory(operand) ? x86_size(operand)
                                  : ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) / 8U;
}

static bool is_sse(const struct x86_context *context)
{
    return context->info->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

uint8_t x86_write_mask(const struct x86_context *context)
{
    const ZydisDecodedInstruction *info = context->info;
    return info->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && info->avx.mask.reg > ZYDIS_REGISTER_K0
               ? x86_slot(info->avx.mask.reg)
               : SLOT_ZERO;
}

uint8_t x86_vector_read(struct x86_context *context, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *info = context->info;
    if (!x86_is_memory(operand))
        return x86_vector_number(operand->reg.value);
    if (info->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID && !info->avx.broadcast.is_static)
        return emit_broadcast(context->out,
                              (struct lanes){.size = info->avx.vector_length / 8U, .lane = x86_size(operand)},
                              x86_addend(context, operand));
    return emit_access(context->out, OP_LOAD_VECTOR, x86_size(operand), NEW, x86_address(context, operand), 0);
}

uint8_t x86_scalar_read(struct x86_context *context, const ZydisDecodedOperand *operand, unsigned size)
{
    if (x86_is_memory(operand))
        return emit_access(context->out, OP_LOAD, size, NEW, x86_address(context, operand), 0);
    return x86_is_vector(operand) ? emit_lane_extract(context->out, NEW, x86_vector_number(operand->reg.value), size, 0)
                                  : x86_slot(operand->reg.value);
}

static size_t count_without_constant(const struct x86_context *context)
{
    return context->count - (context->operands[context->count - 1]->type == ZYDIS_OPERAND_TYPE_IMMEDIATE);
}

const ZydisDecodedOperand *x86_first_source(const struct x86_context *context)
{
    return context->operands[MAX(count_without_constant(context), 2) - 2];
}

const ZydisDecodedOperand *x86_last_source(const struct x86_context *context)
{
    return context->operands[count_without_constant(context) - 1];
}

unsigned x86_control(const struct x86_context *context)
{
    return count_without_constant(context) < context->count ? context->operands[context->count - 1]->imm.value.u & 0xff
                                                            : 0;
}

uint8_t x86_signs(struct x86_context *context, struct lanes lanes, uint8_t vector)
{
    return emit(
        context->out,
        (struct micro_op){
            .kind = OP_VECTOR_SIGNS, .size = (uint8_t)lanes.size, .to = NEW, .a = vector, .mode = (uint8_t)lanes.lane});
}

uint8_t x86_blend(struct x86_context *context, struct lanes lanes, uint8_t unset, uint8_t set, uint8_t mask)
{
    return emit(context->out, (struct micro_op){.kind = OP_VECTOR_BLEND,
                                                .size = (uint8_t)lanes.size,
                                                .to = NEW,
                                                .a = unset,
                                                .b = set,
                                                .c = mask,
                                                .mode = (uint8_t)lanes.lane});
}

void x86_vector_write(struct x86_context *context, struct lanes lanes, uint8_t result)
{
    struct translation *out = context->out;
    const ZydisDecodedOperand *to = context->operands[0];
    uint8_t mask = x86_write_mask(context);
    if (!x86_is_memory(to) && !x86_is_vector(to)) {
        uint8_t signs = x86_signs(context, lanes, result);
        emit_binary(out, OP_AND, QUAD, x86_slot(to->reg.value), signs, of_slot(mask ? mask : signs));
        return;
    }
    bool loaded = out->loads;
    if (mask)
        result = x86_blend(context, lanes,
                           context->info->avx.mask.mode == ZYDIS_MASK_MODE_ZEROING ? VECTOR_ZERO
                                                                                   : x86_vector_read(context, to),
                           result, mask);
    if (x86_is_memory(to))
        emit_access(out, OP_STORE_VECTOR, x86_size(to), result, x86_address(context, to),
                    mask ? ACCESS_IS_SECONDARY : 0);
    else
        emit_vector_result(out, lanes.size, x86_vector_number(to->reg.value), result, is_sse(context));
    out->loads = loaded;
}

void x86_lowest_lane_write(struct x86_context *context, unsigned lane, uint8_t result, const ZydisDecodedOperand *rest)
{
    uint8_t to = x86_vector_number(context->operands[0]->reg.value);
    if (!is_sse(context)) {
        result =
            result < VECTOR_TEMPORARIES
                ? emit(context->out, (struct micro_op){.kind = OP_VECTOR_COPY, .size = QUAD, .to = NEW, .a = result})
                : result;
        emit_vector_result(context->out, XMM_SIZE, to, x86_vector_number(rest->reg.value), false);
    }
    emit_vector_result(context->out, lane, to, result, true);
}

struct lanes x86_lanes(const struct x86_context *context, unsigned lane)
{
    const ZydisDecodedOperand *first = context->operands[0];
    return (struct lanes){
        .size = x86_vector_size(x86_is_vector(first) || x86_is_memory(first) ? first : context->operands[1]),
        .lane = lane};
}
