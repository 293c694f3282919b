#include "lookahead/machine/execute.h"

#include "lookahead/machine/calculation.h"
#include "lookahead/machine/flags.h"
#include "lookahead/machine/float_math.h"
#include "lookahead/machine/memory_ops.h"
#include "lookahead/machine/vector_ops.h"

static inline uint64_t shifted_bits(enum shift shift, unsigned size, uint64_t bits, unsigned count)
{
    uint64_t mask = mask_of_size(size);
    unsigned width = 8 * size;
    switch (shift) {
    case SHIFT_LEFT:
        return bits << count & mask;
    case SHIFT_RIGHT:
        return (bits & mask) >> count;
    case SHIFT_ARITHMETIC:
        return (uint64_t)(sign_extended(bits, width) >> count) & mask;
    default:
        return ((bits & mask) >> (count & (width - 1)) | bits << (-count & (width - 1))) & mask;
    }
}

static inline unsigned count_mask(const struct micro_op *op)
{
    return op->size == sizeof(uint64_t) ? 63 : 31;
}

static inline struct slot shifted(const struct micro_op *op, struct slot a, struct slot b)
{
    unsigned count = (unsigned)b.value & count_mask(op);
    uint64_t unknown = a.unknown ? shifted_bits(op->mode, op->size, a.unknown, count) : 0;
    return (struct slot){.value = shifted_bits(op->mode, op->size, a.value, count),
                         .unknown = b.unknown & count_mask(op) ? mask_of_size(op->size) : unknown,
                         .origin = MAX(a.origin, b.origin)};
}

static inline void set_flags(struct machine *machine, uint64_t flags, struct slot result, uint64_t undefined)
{
    machine->slots[SLOT_FLAGS] =
        (struct slot){.value = flags, .unknown = result.unknown ? ALL_FLAGS : undefined, .origin = result.origin};
}

/* A count of 0 leaves the flags as they are. */
static inline struct slot shift_with_flags(struct machine *machine, const struct micro_op *op, struct slot a,
                                           struct slot b)
{
    struct slot result = shifted(op, a, b);
    unsigned count = (unsigned)b.value & count_mask(op), width = 8U * op->size;
    if (!count && !(b.unknown & count_mask(op)))
        return result;
    unsigned last_out = (op->mode == SHIFT_LEFT ? width - count : count - 1) % 64;
    uint64_t undefined = FLAG_OVERFLOW | (count >= width || a.unknown >> last_out & 1 ? FLAG_CARRY : 0);
    set_flags(machine, flags_of_result(result.value, op->size) | (a.value >> last_out & 1) * FLAG_CARRY, result,
              undefined);
    return result;
}

static inline struct slot add_with_flags(struct machine *machine, const struct micro_op *op, struct slot a,
                                         struct slot b, bool subtracts)
{
    struct slot before = machine->slots[SLOT_FLAGS], *flags = &machine->slots[SLOT_FLAGS];
    uint64_t mask = mask_of_size(op->size), x = a.value & mask, y = b.value & mask, carry = 0;
    if (op->mode == CARRY_ADDED) {
        carry = before.value & FLAG_CARRY;
        a.unknown |= before.unknown & FLAG_CARRY;
    }
    struct slot result = slot_from_both(subtracts ? x - y - carry : x + y + carry, a, b, mask);
    set_flags(machine,
              subtracts ? flags_of_difference(x, y, result.value, op->size)
                        : flags_of_sum(x, y, result.value, op->size),
              result, 0);
    if (op->mode == CARRY_KEPT) {
        flags->value = (flags->value & ~(uint64_t)FLAG_CARRY) | (before.value & FLAG_CARRY);
        flags->unknown = (flags->unknown & ~(uint64_t)FLAG_CARRY) | (before.unknown & FLAG_CARRY);
    }
    return result;
}

static inline struct slot multiply_with_flags(struct machine *machine, const struct micro_op *op, struct slot a,
                                              struct slot b)
{
    unsigned width = 8U * op->size;
    int64_t product;
    bool overflows = __builtin_mul_overflow(sign_extended(a.value, width), sign_extended(b.value, width), &product) ||
                     product != sign_extended((uint64_t)product, width);
    struct slot result = slot_from_both((uint64_t)product, a, b, mask_of_size(op->size));
    set_flags(machine, overflows ? FLAG_CARRY | FLAG_OVERFLOW : 0, result, FLAG_PARITY | FLAG_ZERO | FLAG_SIGN);
    return result;
}

/* Returns false if the processor would trap. */
__attribute__((noinline)) static bool divide_wide(struct machine *machine, const struct micro_op *op)
{
    struct slot low = machine->slots[op->a], high = machine->slots[op->c], divisor = machine_second(machine, op);
    uint64_t mask = mask_of_size(op->size), by = divisor.value & mask;
    unsigned width = 8U * op->size;
    unsigned __int128 dividend = (unsigned __int128)(high.value & mask) << width | (low.value & mask);
    bool is_signed = op->mode & DIVISION_IS_SIGNED, is_below_zero = is_signed && high.value >> (width - 1) & 1;
    bool is_by_negative = is_signed && by >> (width - 1), is_negative = is_below_zero != is_by_negative;
    low.unknown |= high.unknown;
    struct slot *result = &machine->slots[op->to];
    *result = slot_from_both(0, low, divisor, mask);
    if (result->unknown || !by)
        return result->unknown;
    dividend = is_below_zero ? -dividend & ((unsigned __int128)mask << width | mask) : dividend;
    by = is_by_negative ? -by & mask : by;
    unsigned __int128 quotient = dividend / by;
    uint64_t remainder = (uint64_t)(dividend - quotient * by);
    if (op->mode & DIVISION_GIVES_REMAINDER)
        result->value = (is_below_zero ? -remainder : remainder) & mask;
    else
        result->value = (uint64_t)(is_negative ? -quotient : quotient) & mask;
    return quotient <= (is_signed ? mask / 2 + is_negative : mask);
}

__attribute__((noinline)) static void compare_floats(struct machine *machine, const struct micro_op *op)
{
    struct slot a = machine->slots[op->a], b = machine->slots[op->b];
    struct slot both = slot_from_both(0, a, b, mask_of_size(op->size));
    enum float_order order;
    bool is_known = float_compare(op->size, a.value, b.value, &order);
    set_flags(machine, op->constant >> 8 * order & ALL_FLAGS, both, is_known ? 0 : ALL_FLAGS);
}

static inline struct slot cut(struct slot slot, uint64_t mask)
{
    return (struct slot){.value = slot.value & mask, .unknown = slot.unknown & mask, .origin = slot.origin};
}

static inline struct slot inserted(const struct micro_op *op, struct slot a, struct slot field)
{
    return (struct slot){.value = (a.value & ~op->constant) | (field.value << op->c & op->constant),
                         .unknown = (a.unknown & ~op->constant) | (field.unknown << op->c & op->constant),
                         .origin = MAX(a.origin, field.origin)};
}

static inline void tell_counter(struct machine *machine, const struct micro_op *op)
{
    struct slot counter = cut(machine->slots[op->a], mask_of_size(op->size));
    machine->events[machine->event_count++] = (struct walk_event){.site = op->site,
                                                                  .address = machine->slots[op->b].value,
                                                                  .value = counter.value,
                                                                  .counter_slot = op->a,
                                                                  .kind = EVENT_COUNTER,
                                                                  .size = op->size,
                                                                  .has_value = !counter.unknown};
}

/* Returns 1 if the slot is 0, 0 if it is not, and -1 if that is not known. */
static inline int is_zero(struct slot slot)
{
    return slot.value & ~slot.unknown ? 0 : slot.unknown ? -1 : 1;
}

static inline struct block_exit branch(const struct micro_op *op, int outcome, uint32_t origin)
{
    return (struct block_exit){.target = op->constant,
                               .origin = origin,
                               .stop = outcome < 0 ? WALK_UNKNOWN_BRANCH : WALK_GOES_ON,
                               .is_taken = outcome > 0};
}

/* A slot that is passed to a real call goes through memory, which costs more than most operations do. */
__attribute__((flatten)) struct block_exit machine_run(struct machine *machine, const struct micro_op *ops)
{
    struct slot *slots = machine->slots;
    for (const struct micro_op *op = ops;; op++) {
#define A (slots[op->a])
#define B machine_second(machine, op)
#define TO (slots[op->to])
#define MASK mask_of_size(op->size)
        enum walk_stop stop = WALK_GOES_ON;
        switch (op->kind) {
        case OP_COPY:
            TO = cut(B, MASK);
            continue;
        case OP_ADD:
            TO = slot_from_both(A.value + B.value, A, B, MASK);
            continue;
        case OP_SUBTRACT:
            TO = slot_from_both(A.value - B.value, A, B, MASK);
            continue;
        case OP_AND:
            TO = slots_and(A, B, MASK);
            continue;
        case OP_OR:
            TO = slots_or(A, B, MASK);
            continue;
        case OP_XOR:
            TO = slots_xor(A, B, MASK);
            continue;
        case OP_MULTIPLY:
            TO = slot_from_both(A.value * B.value, A, B, MASK);
            continue;
        case OP_SHIFT:
            TO = shifted(op, A, B);
            continue;
        case OP_CALCULATE:
            TO = calculate(machine, op->mode, op->size, A, B);
            continue;
        case OP_ADDRESS: {
            struct slot address = memory_op_address(machine, op);
            TO = slot_from_both(address.value, address, address, MASK);
            continue;
        }
        case OP_EXTRACT:
            TO = cut((struct slot){.value = A.value >> op->c, .unknown = A.unknown >> op->c, .origin = A.origin},
                     op->constant);
            continue;
        case OP_INSERT:
            TO = cut(inserted(op, A, slots[op->b]), MASK);
            continue;
        case OP_SIGN_EXTEND:
            TO = cut((struct slot){.value = (uint64_t)sign_extended(A.value, op->c),
                                   .unknown = (uint64_t)sign_extended(A.unknown, op->c),
                                   .origin = A.origin},
                     MASK);
            continue;
        case OP_FORGET:
            TO.unknown |= op->constant;
            continue;
        case OP_SELECT: {
            struct slot chosen = slot_chosen(flags_pass(&slots[SLOT_FLAGS], op->c), A, B);
            chosen.origin = MAX(chosen.origin, slots[SLOT_FLAGS].origin);
            TO = cut(chosen, MASK);
            continue;
        }
        case OP_DIVIDE_WIDE:
            stop = divide_wide(machine, op) ? WALK_GOES_ON : WALK_TRAP;
            break;
        case OP_ADD_FLAGS:
            TO = add_with_flags(machine, op, A, B, false);
            continue;
        case OP_SUBTRACT_FLAGS:
            TO = add_with_flags(machine, op, A, B, true);
            continue;
        case OP_AND_FLAGS: {
            struct slot result = slots_and(A, B, MASK);
            set_flags(machine, flags_of_result(result.value, op->size), result, 0);
            TO = result;
            continue;
        }
        case OP_SHIFT_FLAGS:
            TO = shift_with_flags(machine, op, A, B);
            continue;
        case OP_MULTIPLY_FLAGS:
            TO = multiply_with_flags(machine, op, A, B);
            continue;
        case OP_COMPARE_FLOATS:
            compare_floats(machine, op);
            continue;
        case OP_LOAD:
            stop = memory_op_load(machine, op);
            break;
        case OP_STORE:
            stop = memory_op_store(machine, op);
            break;
        case OP_LOAD_VECTOR:
        case OP_STORE_VECTOR:
        case OP_COPY_MEMORY:
        case OP_FILL_MEMORY:
        case OP_SCAN_MEMORY:
            stop = memory_op_run(machine, op);
            break;
        case OP_TELL_COUNTER:
            tell_counter(machine, op);
            continue;
        case OP_SKIP_IF_ZERO:
            stop = is_zero(A) < 0 ? WALK_UNKNOWN_ADDRESS : WALK_GOES_ON;
            op += is_zero(A) > 0 ? op->constant : 0;
            break;
        case OP_BRANCH:
            return branch(op, flags_pass(&slots[SLOT_FLAGS], op->c), slots[SLOT_FLAGS].origin);
        case OP_BRANCH_IF_ZERO: {
            int outcome = is_zero(cut(A, MASK));
            return branch(op, outcome < 0 ? outcome : outcome ^ op->c, A.origin);
        }
        case OP_JUMP:
            return (struct block_exit){.target = B.value,
                                       .origin = B.origin,
                                       .stop = B.unknown ? WALK_UNKNOWN_TARGET : WALK_GOES_ON,
                                       .is_taken = true};
        case OP_GO_ON:
            return (struct block_exit){0};
        case OP_STOP:
            return (struct block_exit){.stop = op->mode};
        default:
            vector_op_run(machine, op);
            continue;
        }
        if (stop)
            return (struct block_exit){.stop = (uint8_t)stop};
    }
}
