/* Translates the instructions that move vectors and their lanes, gathers and scatters among them. */
#include "lookahead/x86/x86_vectors.h"

static struct lanes in_xmm(unsigned lane)
{
    return (struct lanes){.size = XMM_SIZE, .lane = lane};
}

static void extract_lane(struct x86_context *context, unsigned lane, unsigned number)
{
    uint8_t value =
        emit_lane_extract(context->out, NEW, x86_vector_read(context, SECOND), lane, number * lane % XMM_SIZE);
    x86_write(context, FIRST, value);
}

static void insert_lane(struct x86_context *context, uint8_t vector, unsigned lane, unsigned number)
{
    uint8_t value = x86_scalar_read(context, x86_last_source(context), lane);
    x86_vector_write(context, in_xmm(lane),
                     emit_lane_insert(context->out, in_xmm(lane), vector, value, number * lane % XMM_SIZE));
}

/* movd and movq, and movss and movsd from memory, clear the rest of the register. */
static bool move_lane(struct x86_context *context, unsigned lane, unsigned number, bool clears)
{
    if (x86_write_mask(context))
        return false;
    if (!x86_is_vector(FIRST))
        extract_lane(context, lane, number);
    else
        insert_lane(context, clears ? VECTOR_ZERO : x86_vector_read(context, x86_first_source(context)), lane, number);
    return true;
}

static void broadcast(struct x86_context *context, unsigned lane)
{
    struct lanes lanes = x86_lanes(context, lane);
    x86_vector_write(context, lanes,
                     emit_broadcast(context->out, lanes, of_slot(x86_scalar_read(context, SECOND, lane))));
}

/* This is AVX's, whose mask is a vector. */
static void move_under_mask(struct x86_context *context, unsigned lane)
{
    struct lanes lanes = x86_lanes(context, lane);
    uint8_t mask = x86_signs(context, lanes, x86_vector_read(context, SECOND));
    uint8_t old = x86_is_memory(FIRST) ? x86_vector_read(context, FIRST) : VECTOR_ZERO;
    context->out->loads = false;
    x86_vector_write(context, lanes,
                     x86_blend(context, lanes, old, x86_vector_read(context, context->operands[2]), mask));
}

static void move_one_of_many(struct x86_context *context, const ZydisDecodedOperand *memory, uint8_t data,
                             struct lanes lanes, unsigned number)
{
    struct translation *out = context->out;
    unsigned index_size = context->info->opcode & 1 ? QUAD : sizeof(uint32_t), mode = number ? ACCESS_IS_SECONDARY : 0;
    struct address_parts address = x86_address(context, memory);
    address.index = emit_lane_extract(out, NEW, x86_vector_number(memory->mem.index), index_size, number * index_size);
    emit_sign_extend(out, QUAD, address.index, address.index, 8 * index_size);
    if (memory == FIRST) {
        emit_access(out, OP_STORE, lanes.lane, emit_lane_extract(out, NEW, data, lanes.lane, number * lanes.lane),
                    address, mode);
        return;
    }
    uint8_t loaded = emit_access(out, OP_LOAD, lanes.lane, NEW, address, mode);
    emit_vector_result(out, lanes.size, data, emit_lane_insert(out, lanes, data, loaded, number * lanes.lane), true);
}

static bool gather_or_scatter(struct x86_context *context)
{
    struct translation *out = context->out;
    const ZydisDecodedOperand *memory = x86_is_memory(FIRST) ? FIRST : SECOND,
                              *vector = memory == FIRST ? SECOND : FIRST;
    if (context->count < 2 || context->info->address_width != 64)
        return false;
    unsigned lane = x86_size(memory);
    unsigned count = context->info->avx.vector_length / 8U / (context->info->opcode & 1 ? QUAD : lane);
    struct lanes lanes = {.size = count * lane, .lane = lane};
    uint8_t data = x86_vector_number(vector->reg.value), mask = x86_write_mask(context);
    uint8_t wanted = mask ? mask : x86_signs(context, lanes, x86_vector_read(context, context->operands[2]));
    for (unsigned number = 0, temporaries = out->temporaries; number < count; number++) {
        out->temporaries = (uint8_t)temporaries;
        emit(out, (struct micro_op){.kind = OP_SKIP_IF_ZERO, .a = emit_extract(out, NEW, wanted, number, 1)});
        size_t after_skip = out->ops->count;
        move_one_of_many(context, memory, data, lanes, number);
        out->ops->items[after_skip - 1].constant = out->ops->count - after_skip;
    }
    if (vector == FIRST)
        emit_vector_result(out, lanes.size, data, data, false);
    if (mask)
        emit_copy(out, QUAD, mask, of_constant(0));
    else
        emit_vector_result(out, XMM_SIZE, x86_vector_number(context->operands[2]->reg.value), VECTOR_ZERO, false);
    return true;
}

static unsigned lane_of_whole_move(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_VMOVDQU8:
        return 1;
    case ZYDIS_MNEMONIC_VMOVDQU16:
        return 2;
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_MOVNTPS:
    case ZYDIS_MNEMONIC_VMOVNTPS:
    case ZYDIS_MNEMONIC_VMOVDQA32:
    case ZYDIS_MNEMONIC_VMOVDQU32:
        return 4;
    case ZYDIS_MNEMONIC_MOVAPD:
    case ZYDIS_MNEMONIC_VMOVAPD:
    case ZYDIS_MNEMONIC_MOVUPD:
    case ZYDIS_MNEMONIC_VMOVUPD:
    case ZYDIS_MNEMONIC_MOVNTPD:
    case ZYDIS_MNEMONIC_VMOVNTPD:
    case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_VMOVDQA:
    case ZYDIS_MNEMONIC_MOVDQU:
    case ZYDIS_MNEMONIC_VMOVDQU:
    case ZYDIS_MNEMONIC_MOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_MOVNTDQA:
    case ZYDIS_MNEMONIC_VMOVNTDQA:
    case ZYDIS_MNEMONIC_LDDQU:
    case ZYDIS_MNEMONIC_VLDDQU:
    case ZYDIS_MNEMONIC_VMOVDQA64:
    case ZYDIS_MNEMONIC_VMOVDQU64:
        return 8;
    default:
        return 0;
    }
}

static bool translate_by_lane_size(struct x86_context *context)
{
#define ROW(size, insert, extract, spread)                                                                             \
    {                                                                                                                  \
        .lane = size, .inserts = {ZYDIS_MNEMONIC_##insert, ZYDIS_MNEMONIC_V##insert},                                  \
        .extracts = {ZYDIS_MNEMONIC_##extract, ZYDIS_MNEMONIC_V##extract}, .broadcasts = ZYDIS_MNEMONIC_##spread       \
    }
    static const struct {
        unsigned lane;
        ZydisMnemonic inserts[2], extracts[2], broadcasts;
    } rows[] = {ROW(1, PINSRB, PEXTRB, VPBROADCASTB),    ROW(2, PINSRW, PEXTRW, VPBROADCASTW),
                ROW(4, PINSRD, PEXTRD, VPBROADCASTD),    ROW(8, PINSRQ, PEXTRQ, VPBROADCASTQ),
                ROW(4, PINSRD, EXTRACTPS, VBROADCASTSS), ROW(8, PINSRQ, PEXTRQ, VBROADCASTSD)};
    ZydisMnemonic mnemonic = context->info->mnemonic;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (mnemonic == rows[i].inserts[0] || mnemonic == rows[i].inserts[1] || mnemonic == rows[i].extracts[0] ||
            mnemonic == rows[i].extracts[1])
            return move_lane(context, rows[i].lane, x86_control(context), false);
        if (mnemonic == rows[i].broadcasts) {
            broadcast(context, rows[i].lane);
            return true;
        }
    }
    return false;
}

static void move_signs(struct x86_context *context, unsigned lane)
{
    x86_write(context, FIRST, x86_signs(context, x86_lanes(context, lane), x86_vector_read(context, SECOND)));
}

bool x86_translate_vector_move(struct x86_context *context)
{
    ZydisMnemonic mnemonic = context->info->mnemonic;
    unsigned lane = lane_of_whole_move(mnemonic);
    if (lane) {
        x86_vector_write(context, x86_lanes(context, lane), x86_vector_read(context, SECOND));
        return true;
    }
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOVD:
    case ZYDIS_MNEMONIC_VMOVD:
        return move_lane(context, 4, 0, true);
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_VMOVQ:
        return move_lane(context, 8, 0, true);
    case ZYDIS_MNEMONIC_MOVSS:
    case ZYDIS_MNEMONIC_VMOVSS:
        return move_lane(context, 4, 0, x86_is_memory(SECOND));
    case ZYDIS_MNEMONIC_MOVSD:
    case ZYDIS_MNEMONIC_VMOVSD:
        return move_lane(context, 8, 0, x86_is_memory(SECOND));
    case ZYDIS_MNEMONIC_MOVLPS:
    case ZYDIS_MNEMONIC_VMOVLPS:
    case ZYDIS_MNEMONIC_MOVLPD:
    case ZYDIS_MNEMONIC_VMOVLPD:
        return move_lane(context, 8, 0, false);
    case ZYDIS_MNEMONIC_MOVHPS:
    case ZYDIS_MNEMONIC_VMOVHPS:
    case ZYDIS_MNEMONIC_MOVHPD:
    case ZYDIS_MNEMONIC_VMOVHPD:
    case ZYDIS_MNEMONIC_MOVLHPS:
    case ZYDIS_MNEMONIC_VMOVLHPS:
        return move_lane(context, 8, 1, false);
    case ZYDIS_MNEMONIC_PMOVMSKB:
    case ZYDIS_MNEMONIC_VPMOVMSKB:
        move_signs(context, 1);
        return true;
    case ZYDIS_MNEMONIC_MOVMSKPS:
    case ZYDIS_MNEMONIC_VMOVMSKPS:
        move_signs(context, 4);
        return true;
    case ZYDIS_MNEMONIC_MOVMSKPD:
    case ZYDIS_MNEMONIC_VMOVMSKPD:
        move_signs(context, 8);
        return true;
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        move_under_mask(context, 4);
        return true;
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        move_under_mask(context, 8);
        return true;
    default:
        for (size_t i = 0; i < context->count; i++)
            if (x86_is_memory(context->operands[i]) && context->operands[i]->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
                return gather_or_scatter(context);
        return translate_by_lane_size(context);
    }
}
