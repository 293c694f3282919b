/* Translates the instructions that rearrange, blend, widen and narrow the lanes of vectors. */
#include "lookahead/x86/x86_vectors.h"

enum arrangement {
    INTERLEAVE_LOW = 1,
    INTERLEAVE_HIGH,
    PICK_IN_BLOCK, /* Two bits of the constant pick each of four lanes. */
    PICK_LOW_WORDS,
    PICK_HIGH_WORDS,
    PICK_FROM_BOTH, /* The low half of a block is from the first source, and the high half from the second. */
    PICK_BY_BIT,
    PICK_ACROSS,
    PICK_HALVES,
    REPEAT_EVEN,
    REPEAT_ODD,
    REPEAT_BLOCK,
    HIGH_TO_LOW,
    ALIGN,
    BYTES_UP,
    BYTES_DOWN,
    BLEND,
    INSERT_PART,
    EXTRACT_PART,
    /* The rest needs more than a fixed pattern. */
    BLEND_BY_SIGNS,
    LOOK_UP_BYTES,
    LOOK_UP_LANES,
    WIDEN,
    WIDEN_SIGNED,
    PACK,
    PACK_UNSIGNED,
    ADD_PAIRS,
};

struct shuffle_rule {
    uint8_t arrangement, lane;
    uint8_t part; /* This is the size of the part that is moved, or of the narrow lanes. */
};

#define ONE(name, arrangement_, lane_, part_)                                                                          \
    [ZYDIS_MNEMONIC_##name] = {.arrangement = arrangement_, .lane = lane_, .part = part_}
#define TWO(name, arrangement, lane, part) ONE(name, arrangement, lane, part), ONE(V##name, arrangement, lane, part)
#define UNPACK(side, arrangement)                                                                                      \
    TWO(PUNPCK##side##BW, arrangement, 1, 0), TWO(PUNPCK##side##WD, arrangement, 2, 0),                                \
        TWO(PUNPCK##side##DQ, arrangement, 4, 0), TWO(PUNPCK##side##QDQ, arrangement, 8, 0),                           \
        TWO(UNPCK##side##PS, arrangement, 4, 0), TWO(UNPCK##side##PD, arrangement, 8, 0)
#define EXTEND(stem, arrangement)                                                                                      \
    TWO(stem##BW, arrangement, 2, 1), TWO(stem##BD, arrangement, 4, 1), TWO(stem##BQ, arrangement, 8, 1),              \
        TWO(stem##WD, arrangement, 4, 2), TWO(stem##WQ, arrangement, 8, 2), TWO(stem##DQ, arrangement, 8, 4)
#define PARTS(stem, arrangement)                                                                                       \
    ONE(stem##128, arrangement, 8, 16), ONE(stem##32X4, arrangement, 4, 16), ONE(stem##64X2, arrangement, 8, 16),      \
        ONE(stem##32X8, arrangement, 4, 32), ONE(stem##64X4, arrangement, 8, 32)

static const struct shuffle_rule rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    UNPACK(L, INTERLEAVE_LOW),           UNPACK(H, INTERLEAVE_HIGH),          EXTEND(PMOVZX, WIDEN),
    EXTEND(PMOVSX, WIDEN_SIGNED),        PARTS(VINSERTI, INSERT_PART),        PARTS(VINSERTF, INSERT_PART),
    PARTS(VEXTRACTI, EXTRACT_PART),      PARTS(VEXTRACTF, EXTRACT_PART),      PARTS(VBROADCASTI, REPEAT_BLOCK),
    PARTS(VBROADCASTF, REPEAT_BLOCK),    TWO(PSHUFD, PICK_IN_BLOCK, 4, 0),    ONE(VPERMILPS, PICK_IN_BLOCK, 4, 0),
    TWO(PSHUFLW, PICK_LOW_WORDS, 2, 0),  TWO(PSHUFHW, PICK_HIGH_WORDS, 2, 0), TWO(SHUFPS, PICK_FROM_BOTH, 4, 0),
    TWO(SHUFPD, PICK_FROM_BOTH, 8, 0),   ONE(VPERMILPD, PICK_BY_BIT, 8, 0),   ONE(VPERMQ, PICK_ACROSS, 8, 0),
    ONE(VPERMPD, PICK_ACROSS, 8, 0),     ONE(VPERM2I128, PICK_HALVES, 8, 0),  ONE(VPERM2F128, PICK_HALVES, 8, 0),
    TWO(MOVDDUP, REPEAT_EVEN, 8, 0),     TWO(MOVSLDUP, REPEAT_EVEN, 4, 0),    TWO(MOVSHDUP, REPEAT_ODD, 4, 0),
    TWO(MOVHLPS, HIGH_TO_LOW, 8, 0),     TWO(PALIGNR, ALIGN, 1, 0),           TWO(PSLLDQ, BYTES_UP, 1, 0),
    TWO(PSRLDQ, BYTES_DOWN, 1, 0),       TWO(PBLENDW, BLEND, 2, 0),           TWO(BLENDPS, BLEND, 4, 0),
    TWO(BLENDPD, BLEND, 8, 0),           ONE(VPBLENDD, BLEND, 4, 0),          TWO(PBLENDVB, BLEND_BY_SIGNS, 1, 0),
    TWO(BLENDVPS, BLEND_BY_SIGNS, 4, 0), TWO(BLENDVPD, BLEND_BY_SIGNS, 8, 0), TWO(PSHUFB, LOOK_UP_BYTES, 1, 0),
    ONE(VPERMD, LOOK_UP_LANES, 4, 0),    ONE(VPERMPS, LOOK_UP_LANES, 4, 0),   TWO(PACKSSWB, PACK, 1, 0),
    TWO(PACKSSDW, PACK, 2, 0),           TWO(PACKUSWB, PACK_UNSIGNED, 1, 0),  TWO(PACKUSDW, PACK_UNSIGNED, 2, 0),
    TWO(PHADDD, ADD_PAIRS, 4, 0),
};

/* Returns where a lane of the result comes from. Most instructions treat each block of 16 bytes by itself. */
static unsigned source_of(struct shuffle_rule rule, struct lanes lanes, unsigned control, unsigned lane)
{
    unsigned in_block = (unsigned)XMM_SIZE / rule.lane, at = lane % in_block, block = lane - at,
             in_part = rule.part / rule.lane;
    unsigned picked = control >> 2 * (lane % 4) & 3, second = FROM_SECOND + block;
    switch (rule.arrangement) {
    case INTERLEAVE_LOW:
    case INTERLEAVE_HIGH:
        return (at % 2 ? second : block) + at / 2 + (rule.arrangement == INTERLEAVE_HIGH ? in_block / 2 : 0);
    case PICK_IN_BLOCK:
        return second + picked;
    case PICK_LOW_WORDS:
    case PICK_HIGH_WORDS:
        return second + ((at >= 4) == (rule.arrangement == PICK_HIGH_WORDS) ? at / 4 * 4 + picked : at);
    case PICK_FROM_BOTH:
        return (at < in_block / 2 ? block : second) + (rule.lane == QUAD ? control >> lane & 1 : picked);
    case PICK_BY_BIT:
        return second + (control >> lane & 1);
    case PICK_ACROSS:
        return FROM_SECOND + lane / 4 * 4 + picked;
    case PICK_HALVES:
        control >>= 2 * block;
        return control & 8 ? FROM_ZERO : (control & 2 ? FROM_SECOND : 0) + (control & 1) * 2 + at;
    case REPEAT_EVEN:
    case REPEAT_ODD:
        return FROM_SECOND + lane / 2 * 2 + (rule.arrangement == REPEAT_ODD);
    case REPEAT_BLOCK:
        return FROM_SECOND + lane % in_part;
    case HIGH_TO_LOW:
        return lane ? 1 : FROM_SECOND + 1;
    case ALIGN:
        return at + control < XMM_SIZE       ? second + at + control
               : at + control < 2 * XMM_SIZE ? block + at + control - XMM_SIZE
                                             : FROM_ZERO;
    case BYTES_UP:
        return at >= control ? second + at - control : FROM_ZERO;
    case BYTES_DOWN:
        return at + control < XMM_SIZE ? second + at + control : FROM_ZERO;
    case BLEND:
        return (control >> lane % 8 & 1 ? FROM_SECOND : 0) + lane;
    case INSERT_PART:
        return lane / in_part == control % (lanes.size / rule.part) ? FROM_SECOND + lane % in_part : lane;
    case EXTRACT_PART:
        return FROM_SECOND + control * in_part + lane;
    default:
        /* Packing and adding pairs take every other lane. `control` is 1 for the odd ones. */
        return (at < in_block / 2 ? block : second) + 2 * at % in_block + control;
    }
}

static uint8_t rearrange(struct translation *out, struct shuffle_rule rule, struct lanes lanes, unsigned control,
                         uint8_t a, uint8_t b)
{
    uint8_t sources[VECTOR_SIZE];
    for (unsigned lane = 0; lane < lanes.size / lanes.lane; lane++)
        sources[lane] = (uint8_t)source_of(rule, lanes, control, lane);
    return emit_permute(out, lanes, a, b, sources);
}

static uint8_t saturate(struct translation *out, struct shuffle_rule rule, struct lanes narrow, uint8_t vector)
{
    struct lanes wide = {.size = narrow.size, .lane = 2 * narrow.lane};
    uint64_t most = mask_of_size(narrow.lane) >> (rule.arrangement == PACK),
             least = rule.arrangement == PACK ? ~most : 0;
    vector = emit_lanes(out, CALC_MINIMUM, wide, vector, emit_broadcast(out, wide, of_constant(most)));
    return emit_lanes(out, CALC_MAXIMUM, wide, vector, emit_broadcast(out, wide, of_constant(least)));
}

static uint8_t look_up(struct translation *out, enum look_up kind, struct lanes lanes, uint8_t table, uint8_t indexes)
{
    return emit(out, (struct micro_op){.kind = OP_VECTOR_LOOK_UP,
                                       .size = (uint8_t)lanes.size,
                                       .to = NEW,
                                       .a = table,
                                       .b = indexes,
                                       .c = (uint8_t)kind,
                                       .mode = (uint8_t)lanes.lane});
}

static uint8_t shuffle(struct x86_context *context, struct shuffle_rule rule, struct lanes lanes)
{
    struct translation *out = context->out;
    uint8_t signs = 0; /* SSE blends by %xmm0. */
    if (rule.arrangement == BLEND_BY_SIGNS && context->info->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        signs = x86_vector_read(context, context->operands[--context->count]);
    const ZydisDecodedOperand *first = x86_first_source(context), *last = x86_last_source(context);
    uint8_t a = x86_is_memory(first) ? VECTOR_ZERO : x86_vector_read(context, first),
            b = x86_vector_read(context, last);
    switch (rule.arrangement) {
    case BLEND_BY_SIGNS:
        return x86_blend(context, lanes, a, b, x86_signs(context, lanes, signs));
    case LOOK_UP_BYTES:
        return look_up(out, LOOK_UP_IN_BLOCKS, lanes, a, b);
    case LOOK_UP_LANES:
        return look_up(out, LOOK_UP_WRAPPING, lanes, b, a);
    case WIDEN:
    case WIDEN_SIGNED:
        return emit_widen(out, lanes, b, rule.part, 0, rule.arrangement == WIDEN_SIGNED);
    case PACK:
    case PACK_UNSIGNED:
        a = saturate(out, rule, lanes, a);
        return rearrange(out, rule, lanes, 0, a, saturate(out, rule, lanes, b));
    case ADD_PAIRS: {
        uint8_t even = rearrange(out, rule, lanes, 0, a, b);
        return emit_lanes(out, CALC_ADD, lanes, even, rearrange(out, rule, lanes, 1, a, b));
    }
    case EXTRACT_PART:
        return rearrange(out, rule, lanes, x86_control(context) % (x86_vector_size(last) / rule.part), a, b);
    default:
        return rearrange(out, rule, lanes, x86_control(context), a, b);
    }
}

bool x86_translate_shuffle(struct x86_context *context)
{
    struct shuffle_rule rule = rules[context->info->mnemonic];
    bool picks = rule.arrangement >= PICK_IN_BLOCK && rule.arrangement <= PICK_HALVES;
    if (!rule.arrangement || (picks && context->operands[context->count - 1]->type != ZYDIS_OPERAND_TYPE_IMMEDIATE))
        return false;
    struct lanes lanes = x86_lanes(context, rule.lane);
    x86_vector_write(context, lanes, shuffle(context, rule, lanes));
    return true;
}
