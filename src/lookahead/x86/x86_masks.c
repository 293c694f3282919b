/* Translates the instructions on AVX-512's mask registers, with which C libraries search strings. */
#include "lookahead/x86/x86_groups.h"

enum mask_action { MOVE = 1, COMBINE, INVERT, SHIFT, TEST_EITHER, TEST_BOTH, JOIN };

struct mask_rule {
    uint8_t action, calculation, size;
};

#define ONE(name, action_, calculation_, size_)                                                                        \
    [ZYDIS_MNEMONIC_##name] = {.action = action_, .calculation = CALC_##calculation_, .size = size_}
#define ALL(stem, action, calculation)                                                                                 \
    ONE(stem##B, action, calculation, 1), ONE(stem##W, action, calculation, 2), ONE(stem##D, action, calculation, 4),  \
        ONE(stem##Q, action, calculation, 8)

static const struct mask_rule rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    ALL(KMOV, MOVE, ADD),
    ALL(KAND, COMBINE, AND),
    ALL(KANDN, COMBINE, AND_NOT),
    ALL(KOR, COMBINE, OR),
    ALL(KXOR, COMBINE, XOR),
    ALL(KADD, COMBINE, ADD),
    ALL(KXNOR, INVERT, XOR),
    ALL(KNOT, INVERT, OR),
    ALL(KSHIFTL, SHIFT, SHIFT_LEFT),
    ALL(KSHIFTR, SHIFT, SHIFT_RIGHT),
    ALL(KORTEST, TEST_EITHER, OR),
    ALL(KTEST, TEST_BOTH, AND),
    ONE(KUNPCKBW, JOIN, OR, 2),
    ONE(KUNPCKWD, JOIN, OR, 4),
    ONE(KUNPCKDQ, JOIN, OR, 8),
};

static void test(struct x86_context *context, struct mask_rule rule)
{
    struct translation *out = context->out;
    uint8_t a = x86_slot(FIRST->reg.value), b = x86_slot(SECOND->reg.value);
    uint8_t both = emit_calculation(out, rule.calculation, rule.size, NEW, a, of_slot(b));
    uint8_t missing = rule.action == TEST_BOTH
                          ? emit_calculation(out, CALC_AND_NOT, rule.size, NEW, b, of_slot(a))
                          : emit_binary(out, OP_XOR, rule.size, NEW, both, of_constant(UINT64_MAX));
    emit_copy(out, 1, SLOT_FLAGS, of_constant(0));
    emit_flag(out, FLAG_ZERO, emit_calculation(out, CALC_EQUAL, rule.size, NEW, both, of_constant(0)));
    emit_flag(out, FLAG_CARRY, emit_calculation(out, CALC_EQUAL, rule.size, NEW, missing, of_constant(0)));
}

static uint8_t combine(struct x86_context *context, struct mask_rule rule)
{
    struct translation *out = context->out;
    const ZydisDecodedOperand *last = context->operands[context->count - 1];
    bool cancels = rule.calculation == CALC_XOR && x86_is_same_register(SECOND, last);
    uint8_t a = cancels ? SLOT_ZERO : x86_read(context, SECOND);
    switch (rule.action) {
    case MOVE:
        return a;
    case SHIFT:
        return emit_calculation(out, rule.calculation, rule.size, NEW, a, of_constant(THIRD->imm.value.u & UINT8_MAX));
    case JOIN:
        return emit_insert(out, rule.size, emit_copy(out, rule.size, NEW, x86_addend(context, THIRD)), a,
                           4U * rule.size, 4U * rule.size);
    default: {
        uint8_t result = emit_calculation(out, rule.calculation, rule.size, NEW,
                                          cancels ? SLOT_ZERO : x86_read(context, last), of_slot(a));
        return rule.action == INVERT ? emit_binary(out, OP_XOR, rule.size, NEW, result, of_constant(UINT64_MAX))
                                     : result;
    }
    }
}

bool x86_translate_mask(struct x86_context *context)
{
    struct mask_rule rule = rules[context->info->mnemonic];
    if (rule.action == TEST_EITHER || rule.action == TEST_BOTH)
        test(context, rule);
    else if (rule.action && x86_is_memory(FIRST))
        x86_write(context, FIRST, combine(context, rule));
    else if (rule.action)
        emit_copy(context->out, rule.size, x86_slot(FIRST->reg.value), of_slot(combine(context, rule)));
    return rule.action;
}
