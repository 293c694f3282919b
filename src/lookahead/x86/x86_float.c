/* Translates the floating point of SSE and AVX. */
#include "lookahead/x86/x86_vectors.h"

enum form { BINARY = 1, UNARY, ROUND, COMPARE, FUSED, SET_FLAGS, FROM_INTEGER, TO_INTEGER, ROUND_TO_INTEGER, RESIZE };

struct float_rule {
    uint8_t form, lane;
    uint8_t detail; /* This is an enum calculation, or a set of enum negation. */
    bool is_packed;
    uint8_t addend; /* In a fused form, this operand is added. */
};

#define ONE(name, form_, detail_, lane_, packed, addend_)                                                              \
    [ZYDIS_MNEMONIC_##name] = {.form = form_, .lane = lane_, .detail = detail_, .is_packed = packed, .addend = addend_}
#define AVX_ALL(stem, form, detail, addend)                                                                            \
    ONE(stem##SS, form, detail, 4, false, addend), ONE(stem##SD, form, detail, 8, false, addend),                      \
        ONE(stem##PS, form, detail, 4, true, addend), ONE(stem##PD, form, detail, 8, true, addend)
#define ALL(stem, form, detail) AVX_ALL(stem, form, detail, 0), AVX_ALL(V##stem, form, detail, 0)
#define TWO(name, form, lane, packed) ONE(name, form, 0, lane, packed, 0), ONE(V##name, form, 0, lane, packed, 0)
#define FMA(stem, negations)                                                                                           \
    AVX_ALL(stem##132, FUSED, negations, 1), AVX_ALL(stem##213, FUSED, negations, 2),                                  \
        AVX_ALL(stem##231, FUSED, negations, 0)

static const struct float_rule rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    ALL(ADD, BINARY, CALC_FLOAT_ADD),
    ALL(SUB, BINARY, CALC_FLOAT_SUBTRACT),
    ALL(MUL, BINARY, CALC_FLOAT_MULTIPLY),
    ALL(DIV, BINARY, CALC_FLOAT_DIVIDE),
    ALL(MIN, BINARY, CALC_FLOAT_MINIMUM),
    ALL(MAX, BINARY, CALC_FLOAT_MAXIMUM),
    ALL(SQRT, UNARY, CALC_FLOAT_ROOT),
    ALL(ROUND, ROUND, CALC_FLOAT_ROUND),
    AVX_ALL(VRNDSCALE, ROUND, CALC_FLOAT_ROUND, 0),
    ALL(CMP, COMPARE, 0),
    FMA(VFMADD, 0),
    FMA(VFMSUB, NEGATES_ADDEND),
    FMA(VFNMADD, NEGATES_PRODUCT),
    FMA(VFNMSUB, NEGATES_PRODUCT | NEGATES_ADDEND),
    TWO(COMISS, SET_FLAGS, 4, false),
    TWO(COMISD, SET_FLAGS, 8, false),
    TWO(UCOMISS, SET_FLAGS, 4, false),
    TWO(UCOMISD, SET_FLAGS, 8, false),
    TWO(CVTSI2SS, FROM_INTEGER, 4, false),
    TWO(CVTSI2SD, FROM_INTEGER, 8, false),
    TWO(CVTDQ2PS, FROM_INTEGER, 4, true),
    TWO(CVTDQ2PD, FROM_INTEGER, 8, true),
    TWO(CVTTSS2SI, TO_INTEGER, 4, false),
    TWO(CVTTSD2SI, TO_INTEGER, 8, false),
    TWO(CVTTPS2DQ, TO_INTEGER, 4, true),
    TWO(CVTSS2SI, ROUND_TO_INTEGER, 4, false),
    TWO(CVTSD2SI, ROUND_TO_INTEGER, 8, false),
    TWO(CVTSD2SS, RESIZE, 4, false),
    TWO(CVTSS2SD, RESIZE, 8, false),
};

/* Each predicate passes some of the four orders. The top bit of its number only decides which NaNs raise a fault. */
static uint8_t compare(struct x86_context *context, struct lanes lanes, uint8_t a, uint8_t b)
{
    struct translation *out = context->out;
    static const enum calculation by_predicate[] = {CALC_FLOAT_EQUAL, CALC_FLOAT_LESS, CALC_FLOAT_LESS_OR_EQUAL,
                                                    CALC_FLOAT_UNORDERED};
    unsigned predicate = x86_control(context) & (context->info->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ? 7 : 15);
    uint8_t result = emit_lanes(out, by_predicate[predicate & 3], lanes, a, b);
    if (predicate & 8)
        result = emit_lanes(out, CALC_XOR, lanes, result, emit_lanes(out, CALC_FLOAT_UNORDERED, lanes, a, b));
    return predicate & 4 ? emit_inverted(out, lanes.size, result) : result;
}

static uint8_t fused(struct x86_context *context, struct float_rule rule, struct lanes lanes)
{
    uint8_t operands[3];
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = x86_vector_read(context, context->operands[i]);
    return emit(context->out, (struct micro_op){.kind = OP_VECTOR_FUSED,
                                                .size = (uint8_t)lanes.size,
                                                .to = NEW,
                                                .a = operands[(rule.addend + 1) % 3],
                                                .b = operands[(rule.addend + 2) % 3],
                                                .c = operands[rule.addend],
                                                .mode = rule.lane,
                                                .constant = rule.detail});
}

static uint8_t from_integers(struct x86_context *context, struct float_rule rule, struct lanes lanes)
{
    struct translation *out = context->out;
    const ZydisDecodedOperand *source = x86_last_source(context);
    uint8_t integers = rule.is_packed ? x86_vector_read(context, source) : VECTOR_ZERO, result = VECTOR_ZERO;
    for (unsigned i = 0; i < lanes.size / lanes.lane; i++) {
        uint8_t integer = rule.is_packed ? emit_lane_extract(out, NEW, integers, 4, 4 * i) : x86_read(context, source);
        integer = emit_sign_extend(out, QUAD, NEW, integer, rule.is_packed ? 32 : source->size);
        result = emit_lane_insert(out, lanes, result,
                                  emit_calculation(out, CALC_FLOAT_OF_SIGNED, lanes.lane, NEW, integer, of_constant(0)),
                                  i * lanes.lane);
    }
    return result;
}

static uint8_t compute(struct x86_context *context, struct float_rule rule, struct lanes lanes)
{
    struct translation *out = context->out;
    if (rule.form == FUSED)
        return fused(context, rule, lanes);
    if (rule.form == FROM_INTEGER)
        return from_integers(context, rule, lanes);
    if (rule.form == RESIZE) {
        uint8_t number = x86_scalar_read(context, x86_last_source(context), 12U - rule.lane);
        return emit_broadcast(
            out, lanes, of_slot(emit_calculation(out, CALC_FLOAT_RESIZE, rule.lane, NEW, number, of_constant(0))));
    }
    uint8_t last = x86_vector_read(context, x86_last_source(context));
    switch (rule.form) {
    case UNARY:
        return emit_lanes(out, rule.detail, lanes, last, VECTOR_ZERO);
    case TO_INTEGER:
        return emit_lanes(out, CALC_FLOAT_TO_INTEGER, lanes, last, VECTOR_ZERO);
    case ROUND:
        return emit_lanes(
            out, rule.detail, lanes, last,
            emit_broadcast(out, lanes,
                           of_constant(x86_control(context) & 4 ? ROUND_TO_EVEN : x86_control(context) & 3)));
    case COMPARE:
        return compare(context, lanes, x86_vector_read(context, x86_first_source(context)), last);
    default:
        return emit_lanes(out, rule.detail, lanes, x86_vector_read(context, x86_first_source(context)), last);
    }
}

static void set_flags(struct x86_context *context, unsigned size)
{
    uint8_t a = x86_scalar_read(context, FIRST, size), b = x86_scalar_read(context, SECOND, size);
    uint64_t flags = FLAG_CARRY << 8 * ORDER_LESS | FLAG_ZERO << 8 * ORDER_EQUAL |
                     (FLAG_CARRY | FLAG_ZERO | FLAG_PARITY) << 8 * ORDER_NONE;
    emit_binary(context->out, OP_COMPARE_FLOATS, size, SLOT_DISCARD, a, (struct addend){.slot = b, .constant = flags});
}

static void to_integer(struct x86_context *context, struct float_rule rule)
{
    uint8_t number = x86_scalar_read(context, SECOND, rule.lane);
    if (rule.form == ROUND_TO_INTEGER)
        number = emit_calculation(context->out, CALC_FLOAT_ROUND, rule.lane, NEW, number, of_constant(ROUND_TO_EVEN));
    emit_calculation(context->out, CALC_FLOAT_TO_INTEGER, rule.lane, x86_slot(FIRST->reg.value), number,
                     of_constant(x86_size(FIRST) == QUAD ? INTEGER_IS_LONG : 0));
}

bool x86_translate_float(struct x86_context *context)
{
    struct float_rule rule = rules[context->info->mnemonic];
    struct lanes lanes =
        rule.is_packed ? x86_lanes(context, rule.lane) : (struct lanes){.size = rule.lane, .lane = rule.lane};
    if (!rule.form || context->info->avx.rounding.mode != ZYDIS_ROUNDING_MODE_INVALID ||
        (!rule.is_packed && x86_write_mask(context)) || (rule.form == ROUND && x86_control(context) >> 4))
        return false;
    if (rule.form == SET_FLAGS)
        set_flags(context, rule.lane);
    else if (!rule.is_packed && (rule.form == TO_INTEGER || rule.form == ROUND_TO_INTEGER))
        to_integer(context, rule);
    else if (rule.is_packed || !x86_is_vector(FIRST))
        x86_vector_write(context, lanes, compute(context, rule, lanes));
    else
        x86_lowest_lane_write(context, rule.lane, compute(context, rule, lanes), rule.form == FUSED ? FIRST : SECOND);
    return true;
}
