#include "lookahead/machine/dead_flags.h"

static bool sets_flags(const struct micro_op *op)
{
    return op->kind >= OP_ADD_FLAGS && op->kind <= OP_MULTIPLY_FLAGS;
}

static bool carries(const struct micro_op *op, enum carry_use use)
{
    return (op->kind == OP_ADD_FLAGS || op->kind == OP_SUBTRACT_FLAGS) && op->mode == use;
}

/* Some of these only change a few flags, and so need the others. */
static bool may_read_flags(const struct micro_op *op)
{
    return op->kind == OP_SELECT || op->kind == OP_SCAN_MEMORY || op->kind == OP_SHIFT_FLAGS || op->to == SLOT_FLAGS ||
           op->a == SLOT_FLAGS || op->b == SLOT_FLAGS || carries(op, CARRY_ADDED) || carries(op, CARRY_KEPT);
}

void dead_flags_remove(op_list *ops)
{
    static const uint8_t plain_kinds[] = {[OP_ADD_FLAGS] = OP_ADD,
                                          [OP_SUBTRACT_FLAGS] = OP_SUBTRACT,
                                          [OP_AND_FLAGS] = OP_AND,
                                          [OP_SHIFT_FLAGS] = OP_SHIFT,
                                          [OP_MULTIPLY_FLAGS] = OP_MULTIPLY};
    bool are_needed = true;
    for (size_t i = ops->count; i--;) {
        struct micro_op *op = &ops->items[i];
        if (sets_flags(op) && !are_needed && !carries(op, CARRY_ADDED))
            op->kind = plain_kinds[op->kind];
        are_needed = may_read_flags(op) || (are_needed && !sets_flags(op));
    }
}
