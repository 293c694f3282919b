/* Translates the integer arithmetic, logic and comparisons of vectors. */
#include "lookahead/x86/x86_vectors.h"

enum form {
    PLAIN,
    SWAPPED,
    SHIFT,     /* One count serves all lanes. */
    PREDICATE, /* The constant says which comparison it is. */
    ANY_BIT,
    NO_BIT,
    LOW_HALVES, /* It multiplies the unsigned low half of each lane. */
    SIGNED_LOW_HALVES,
    MAGNITUDE,
};

struct lane_rule {
    uint8_t calculation, lane, form;
};

#define ONE(name, calculation_, lane_, form_)                                                                          \
    [ZYDIS_MNEMONIC_##name] = {.calculation = CALC_##calculation_, .lane = lane_, .form = form_}
#define TWO(name, calculation, lane, form) ONE(name, calculation, lane, form), ONE(V##name, calculation, lane, form)
#define BWD(stem, calculation, form)                                                                                   \
    TWO(stem##B, calculation, 1, form), TWO(stem##W, calculation, 2, form), TWO(stem##D, calculation, 4, form)
#define WDQ(stem, calculation, form)                                                                                   \
    TWO(stem##W, calculation, 2, form), TWO(stem##D, calculation, 4, form), TWO(stem##Q, calculation, 8, form)
#define SSE_ALL(stem, calculation, form) BWD(stem, calculation, form), TWO(stem##Q, calculation, 8, form)
#define AVX_ALL(stem, calculation, form)                                                                               \
    ONE(stem##B, calculation, 1, form), ONE(stem##W, calculation, 2, form), ONE(stem##D, calculation, 4, form),        \
        ONE(stem##Q, calculation, 8, form)
#define EXTREME(stem, calculation) BWD(stem, calculation, PLAIN), ONE(V##stem##Q, calculation, 8, PLAIN)
#define LOGIC(stem, calculation, form)                                                                                 \
    TWO(P##stem, calculation, 8, form), TWO(stem##PS, calculation, 4, form), TWO(stem##PD, calculation, 8, form),      \
        ONE(VP##stem##D, calculation, 4, form), ONE(VP##stem##Q, calculation, 8, form)

static const struct lane_rule rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    SSE_ALL(PADD, ADD, PLAIN),
    SSE_ALL(PSUB, SUBTRACT, PLAIN),
    SSE_ALL(PCMPEQ, EQUAL, PLAIN),
    SSE_ALL(PCMPGT, GREATER, PLAIN),
    EXTREME(PMINS, MINIMUM),
    EXTREME(PMAXS, MAXIMUM),
    EXTREME(PMINU, UNSIGNED_MINIMUM),
    EXTREME(PMAXU, UNSIGNED_MAXIMUM),
    LOGIC(AND, AND, PLAIN),
    LOGIC(ANDN, AND_NOT, SWAPPED),
    LOGIC(OR, OR, PLAIN),
    LOGIC(XOR, XOR, PLAIN),
    WDQ(PSLL, SHIFT_LEFT, SHIFT),
    WDQ(PSRL, SHIFT_RIGHT, SHIFT),
    BWD(PABS, MAXIMUM, MAGNITUDE),
    AVX_ALL(VPCMP, GREATER, PREDICATE),
    AVX_ALL(VPCMPU, ABOVE, PREDICATE),
    AVX_ALL(VPTESTM, AND, ANY_BIT),
    AVX_ALL(VPTESTNM, AND, NO_BIT),
    TWO(PSRAW, SHIFT_ARITHMETIC, 2, SHIFT),
    TWO(PSRAD, SHIFT_ARITHMETIC, 4, SHIFT),
    ONE(VPSRAQ, SHIFT_ARITHMETIC, 8, SHIFT),
    ONE(VPSLLVD, SHIFT_LEFT, 4, PLAIN),
    ONE(VPSLLVQ, SHIFT_LEFT, 8, PLAIN),
    ONE(VPSRLVD, SHIFT_RIGHT, 4, PLAIN),
    ONE(VPSRLVQ, SHIFT_RIGHT, 8, PLAIN),
    ONE(VPSRAVD, SHIFT_ARITHMETIC, 4, PLAIN),
    TWO(PMULLW, MULTIPLY, 2, PLAIN),
    TWO(PMULLD, MULTIPLY, 4, PLAIN),
    ONE(VPMULLQ, MULTIPLY, 8, PLAIN),
    TWO(PMULHW, HIGH_PRODUCT, 2, PLAIN),
    TWO(PMULHUW, UNSIGNED_HIGH_PRODUCT, 2, PLAIN),
    TWO(PMULUDQ, MULTIPLY, 8, LOW_HALVES),
    TWO(PMULDQ, MULTIPLY, 8, SIGNED_LOW_HALVES),
    TWO(PADDUSB, SATURATING_ADD, 1, PLAIN),
    TWO(PADDUSW, SATURATING_ADD, 2, PLAIN),
    TWO(PSUBUSB, SATURATING_SUBTRACT, 1, PLAIN),
    TWO(PSUBUSW, SATURATING_SUBTRACT, 2, PLAIN),
};

/* The predicates are equal, less, less or equal and false, and then their opposites. */
static uint8_t compare(struct x86_context *context, struct lane_rule rule, struct lanes lanes, uint8_t a, uint8_t b)
{
    struct translation *out = context->out;
    unsigned predicate = x86_control(context) & 3;
    uint8_t result = VECTOR_ZERO;
    if (predicate == 0)
        result = emit_lanes(out, CALC_EQUAL, lanes, a, b);
    else if (predicate < 3)
        result = emit_lanes(out, rule.calculation, lanes, predicate == 1 ? b : a, predicate == 1 ? a : b);
    return (predicate == 2) != (x86_control(context) >> 2 & 1) ? emit_inverted(out, lanes.size, result) : result;
}

static uint8_t low_halves(struct translation *out, struct lanes lanes, uint8_t vector, bool is_signed)
{
    uint8_t count = emit_broadcast(out, lanes, of_constant(32));
    return emit_lanes(out, is_signed ? CALC_SHIFT_ARITHMETIC : CALC_SHIFT_RIGHT, lanes,
                      emit_lanes(out, CALC_SHIFT_LEFT, lanes, vector, count), count);
}

static uint8_t shift_lanes(struct x86_context *context, struct lane_rule rule, struct lanes lanes)
{
    struct translation *out = context->out;
    bool is_constant = context->operands[context->count - 1]->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    uint8_t vector = x86_vector_read(context, is_constant ? x86_last_source(context) : x86_first_source(context));
    struct addend count = of_constant(x86_control(context));
    if (!is_constant)
        count =
            of_slot(emit_calculation(out, CALC_UNSIGNED_MINIMUM, QUAD, NEW,
                                     x86_scalar_read(context, x86_last_source(context), QUAD), of_constant(UINT8_MAX)));
    return emit_lanes(out, rule.calculation, lanes, vector, emit_broadcast(out, lanes, count));
}

static uint8_t apply(struct x86_context *context, struct lane_rule rule, struct lanes lanes)
{
    struct translation *out = context->out;
    if (rule.form == SHIFT)
        return shift_lanes(context, rule, lanes);
    /* These give the same for any register and itself, and are how compilers make zeros and ones. */
    bool cancels =
        x86_is_same_register(x86_first_source(context), x86_last_source(context)) &&
        (rule.calculation == CALC_XOR || rule.calculation == CALC_SUBTRACT || rule.calculation == CALC_EQUAL);
    uint8_t a = cancels ? VECTOR_ZERO : x86_vector_read(context, x86_first_source(context));
    uint8_t b = cancels ? VECTOR_ZERO : x86_vector_read(context, x86_last_source(context));
    switch (rule.form) {
    case SWAPPED:
        return emit_lanes(out, rule.calculation, lanes, b, a);
    case PREDICATE:
        return compare(context, rule, lanes, a, b);
    case ANY_BIT:
    case NO_BIT:
        return emit_lanes(out, rule.form == ANY_BIT ? CALC_ABOVE : CALC_EQUAL, lanes,
                          emit_lanes(out, CALC_AND, lanes, a, b), VECTOR_ZERO);
    case LOW_HALVES:
    case SIGNED_LOW_HALVES:
        a = low_halves(out, lanes, a, rule.form == SIGNED_LOW_HALVES);
        return emit_lanes(out, CALC_MULTIPLY, lanes, a, low_halves(out, lanes, b, rule.form == SIGNED_LOW_HALVES));
    case MAGNITUDE:
        return emit_lanes(out, CALC_MAXIMUM, lanes, b, emit_lanes(out, CALC_SUBTRACT, lanes, VECTOR_ZERO, b));
    default:
        return emit_lanes(out, rule.calculation, lanes, a, b);
    }
}

/* ptest looks at all bits, and vtestps and vtestpd at the signs. */
static void test(struct x86_context *context, unsigned lane, bool is_of_signs)
{
    struct translation *out = context->out;
    struct lanes lanes = x86_lanes(context, lane);
    uint8_t a = x86_vector_read(context, FIRST), b = x86_vector_read(context, SECOND);
    emit_copy(out, 1, SLOT_FLAGS, of_constant(0));
    for (int is_carry = 0; is_carry < 2; is_carry++) {
        uint8_t bits = emit_lanes(out, is_carry ? CALC_AND_NOT : CALC_AND, lanes, b, a);
        bits = is_of_signs ? bits : emit_lanes(out, CALC_ABOVE, lanes, bits, VECTOR_ZERO);
        emit_flag(out, is_carry ? FLAG_CARRY : FLAG_ZERO,
                  emit_calculation(out, CALC_EQUAL, QUAD, NEW, x86_signs(context, lanes, bits), of_constant(0)));
    }
}

/* Returns the function of the inputs that a table of truth describes. The first input is the highest bit of its index.
 */
static uint8_t by_table(struct translation *out, struct lanes lanes, const uint8_t *inputs, unsigned count,
                        unsigned table)
{
    if (!count)
        return table ? emit_broadcast(out, lanes, of_constant(UINT64_MAX)) : VECTOR_ZERO;
    unsigned half = 1U << (count - 1), unset = table & ((1U << half) - 1), set = table >> half;
    uint8_t base = by_table(out, lanes, inputs + 1, count - 1, unset);
    if (set == unset)
        return base;
    if (count == 1)
        return set ? inputs[0] : emit_lanes(out, CALC_XOR, lanes, base, inputs[0]);
    uint8_t difference = by_table(out, lanes, inputs + 1, count - 1, set ^ unset);
    return emit_lanes(out, CALC_XOR, lanes, base, emit_lanes(out, CALC_AND, lanes, inputs[0], difference));
}

static void find_in_string(struct x86_context *context, bool has_lengths)
{
    struct translation *out = context->out;
    struct micro_op op = {
        .kind = OP_VECTOR_FIND, .to = NEW, .a = x86_vector_read(context, FIRST), .constant = x86_control(context)};
    op.b = x86_vector_read(context, SECOND);
    if (has_lengths) {
        op.c = emit_sign_extend(out, QUAD, NEW, RAX, context->info->operand_width == 64 ? 64 : 32);
        emit_sign_extend(out, QUAD, NEW, RDX, context->info->operand_width == 64 ? 64 : 32);
    }
    emit_copy(out, QUAD, RCX, of_slot(emit(out, op)));
}

bool x86_translate_vector_math(struct x86_context *context)
{
    ZydisMnemonic mnemonic = context->info->mnemonic;
    struct lane_rule rule = rules[mnemonic];
    if (rule.lane) {
        x86_vector_write(context, x86_lanes(context, rule.lane), apply(context, rule, x86_lanes(context, rule.lane)));
        return true;
    }
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_PTEST:
    case ZYDIS_MNEMONIC_VPTEST:
        test(context, QUAD, false);
        return true;
    case ZYDIS_MNEMONIC_VTESTPS:
    case ZYDIS_MNEMONIC_VTESTPD:
        test(context, mnemonic == ZYDIS_MNEMONIC_VTESTPS ? 4 : 8, true);
        return true;
    case ZYDIS_MNEMONIC_VPTERNLOGD:
    case ZYDIS_MNEMONIC_VPTERNLOGQ: {
        uint8_t inputs[] = {x86_vector_read(context, FIRST), x86_vector_read(context, SECOND),
                            x86_vector_read(context, context->operands[2])};
        x86_vector_write(
            context, x86_lanes(context, mnemonic == ZYDIS_MNEMONIC_VPTERNLOGD ? 4 : 8),
            by_table(context->out, x86_lanes(context, QUAD), inputs, COUNT_OF(inputs), x86_control(context)));
        return true;
    }
    case ZYDIS_MNEMONIC_PCMPESTRI:
    case ZYDIS_MNEMONIC_VPCMPESTRI:
        find_in_string(context, true);
        return true;
    case ZYDIS_MNEMONIC_PCMPISTRI:
    case ZYDIS_MNEMONIC_VPCMPISTRI:
        find_in_string(context, false);
        return true;
    default:
        return false;
    }
}
