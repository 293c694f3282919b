/* Translates AArch64's loads, stores and atomic instructions. */
#include "lookahead/aarch64/aarch64_groups.h"

#define BASE register_or_stack(BITS(9, 5))
#define IS_VECTOR BIT(26)

struct transfer {
    unsigned size, mode;
    bool is_load, is_vector;
    bool is_to_word; /* A signed load fills only 32 bits. */
};

static void transfer(struct translation *out, struct transfer how, uint32_t number, struct address_parts address)
{
    if (how.is_vector)
        emit_access(out, how.is_load ? OP_LOAD_VECTOR : OP_STORE_VECTOR, how.size, (uint8_t)number, address, how.mode);
    else
        emit_access(out, how.is_load ? OP_LOAD : OP_STORE, how.size,
                    how.is_load ? register_to_write(number) : register_to_read(number), address, how.mode);
    if (how.is_to_word)
        emit_extract(out, register_to_write(number), register_to_write(number), 0, 32);
}

/* The first register may be the base, which the second still needs. */
static void transfer_pair(struct translation *out, struct transfer how, uint32_t word, struct address_parts address)
{
    address.base = how.is_load ? emit_copy(out, DOUBLEWORD, NEW, of_slot(address.base)) : address.base;
    transfer(out, how, BITS(4, 0), address);
    address.displacement += how.size;
    how.mode |= ACCESS_IS_SECONDARY;
    transfer(out, how, BITS(14, 10), address);
}

static void step_base(struct translation *out, uint32_t word, uint64_t step)
{
    emit_binary(out, OP_ADD, DOUBLEWORD, BASE, BASE, of_constant(step));
    if (BASE != STACK_POINTER)
        emit_binary(out, OP_TELL_COUNTER, DOUBLEWORD, SLOT_DISCARD, BASE, of_slot(STACK_POINTER));
}

static void pair(struct translation *out, uint32_t word)
{
    uint32_t form = BITS(31, 30), indexing = BITS(24, 23);
    struct transfer how = {.size = 4U << (IS_VECTOR ? form : form / 2), .is_load = BIT(22), .is_vector = IS_VECTOR};
    if (form == 3 || (form == 1 && !IS_VECTOR && !how.is_load)) {
        emit_stop(out, WALK_UNSUPPORTED);
        return;
    }
    how.mode = form == 1 && !IS_VECTOR ? ACCESS_SIGNED : 0;
    how.mode |= BASE == STACK_POINTER && indexing % 2 ? ACCESS_IS_SECONDARY : 0;
    uint64_t offset = (uint64_t)aarch64_signed_bits(word, 21, 15) * how.size;
    transfer_pair(out, how, word, (struct address_parts){.base = BASE, .displacement = indexing == 1 ? 0 : offset});
    if (indexing % 2)
        step_base(out, word, offset);
}

static void compare_and_swap(struct translation *out, uint32_t word, unsigned size)
{
    struct address_parts address = {.base = BASE};
    uint8_t old = emit_access(out, OP_LOAD, size, NEW, address, 0);
    uint8_t is_equal = emit_calculation(out, CALC_EQUAL, size, NEW, old, of_slot(register_to_read(BITS(20, 16))));
    uint8_t offered = emit_binary(out, OP_AND, size, NEW, register_to_read(BITS(4, 0)), of_slot(is_equal));
    uint8_t kept = emit_calculation(out, CALC_AND_NOT, size, NEW, old, of_slot(is_equal));
    emit_access(out, OP_STORE, size, emit_binary(out, OP_OR, size, NEW, offered, of_slot(kept)), address,
                ACCESS_IS_SECONDARY);
    emit_copy(out, size, register_to_write(BITS(20, 16)), of_slot(old));
}

/* No other thread runs in a walk, so an exclusive store succeeds if the walk has made the load before it. */
static void exclusive_or_ordered(struct translation *out, uint32_t word)
{
    struct transfer how = {.size = 1U << BITS(31, 30), .is_load = BIT(22)};
    if (BIT(23) && BIT(21)) {
        compare_and_swap(out, word, how.size);
        return;
    }
    if (BIT(21) && !BIT(31)) {
        emit_stop(out, WALK_UNSUPPORTED);
        return;
    }
    bool is_exclusive = !BIT(23);
    struct address_parts address = {.base = BASE};
    if (is_exclusive && !how.is_load)
        address.base = emit_binary(out, OP_ADD, DOUBLEWORD, NEW, BASE, of_slot(SLOT_MONITOR));
    if (BIT(21))
        transfer_pair(out, how, word, address);
    else
        transfer(out, how, BITS(4, 0), address);
    if (is_exclusive && how.is_load) {
        emit_copy(out, DOUBLEWORD, SLOT_MONITOR, of_constant(0));
    } else if (is_exclusive) {
        emit_copy(out, DOUBLEWORD, register_to_write(BITS(20, 16)), of_slot(SLOT_MONITOR));
        emit_forget(out, SLOT_MONITOR, UINT64_MAX);
    }
}

static void atomic(struct translation *out, uint32_t word)
{
    static const enum calculation calculations[] = {CALC_ADD,
                                                    CALC_AND_NOT,
                                                    CALC_XOR,
                                                    CALC_OR,
                                                    CALC_MAXIMUM,
                                                    CALC_MINIMUM,
                                                    CALC_UNSIGNED_MAXIMUM,
                                                    CALC_UNSIGNED_MINIMUM};
    enum { SWAP = 8, LOAD_ACQUIRING = 12 };
    unsigned size = 1U << BITS(31, 30), opcode = BITS(15, 12);
    if (IS_VECTOR || (opcode > SWAP && opcode != LOAD_ACQUIRING)) {
        emit_stop(out, WALK_UNSUPPORTED);
        return;
    }
    struct address_parts address = {.base = BASE};
    uint8_t old = emit_access(out, OP_LOAD, size, NEW, address, 0), value = register_to_read(BITS(20, 16));
    if (opcode < SWAP)
        value = emit_calculation(out, calculations[opcode], size, NEW, old, of_slot(value));
    if (opcode != LOAD_ACQUIRING)
        emit_access(out, OP_STORE, size, value, address, ACCESS_IS_SECONDARY);
    emit_copy(out, size, register_to_write(BITS(4, 0)), of_slot(old));
}

static void single(struct translation *out, uint32_t word, bool is_scaled)
{
    unsigned scale = BITS(31, 30) + (IS_VECTOR ? 4 * BIT(23) : 0);
    bool is_signed = !IS_VECTOR && BIT(23), has_index = !is_scaled && BIT(21), steps = !is_scaled && BIT(10);
    struct transfer how = {.size = 1U << MIN(scale, 4),
                           .mode = is_signed ? ACCESS_SIGNED : 0,
                           .is_load = BIT(22) || is_signed,
                           .is_vector = IS_VECTOR,
                           .is_to_word = is_signed && BIT(22)};
    uint64_t offset = is_scaled ? (uint64_t)BITS(21, 10) << scale : (uint64_t)aarch64_signed_bits(word, 20, 12);
    struct address_parts address = {.base = BASE, .displacement = has_index || (steps && !BIT(11)) ? 0 : offset};
    if (is_signed && how.size == DOUBLEWORD)
        return; /* It is a prefetch. */
    if (has_index) {
        address.index = aarch64_extended(out, register_to_read(BITS(20, 16)), BITS(15, 13));
        address.shift = (uint8_t)(BIT(12) * scale);
    }
    transfer(out, how, BITS(4, 0), address);
    if (steps)
        step_base(out, word, offset);
}

static void literal(struct translation *out, uint32_t word)
{
    uint32_t form = BITS(31, 30);
    struct address_parts address = {0};
    aarch64_relative_address(word, out->site->address, &address.displacement);
    struct transfer how = {.size = 4U << (IS_VECTOR ? form : form % 2),
                           .mode = form == 2 && !IS_VECTOR ? ACCESS_SIGNED : 0,
                           .is_load = true,
                           .is_vector = IS_VECTOR};
    if (form != 3)
        transfer(out, how, BITS(4, 0), address);
}

void aarch64_translate_memory(struct translation *out, uint32_t word)
{
    bool is_unscaled_ordered = (word & 0x3f200c00) == 0x19000000;
    if (BITS(29, 28) == 2)
        pair(out, word);
    else if (BITS(29, 24) == 0x08)
        exclusive_or_ordered(out, word);
    else if (BITS(29, 28) == 0 && IS_VECTOR && !BIT(31))
        aarch64_translate_structures(out, word);
    else if (BITS(29, 28) == 1 && !BIT(24))
        literal(out, word);
    else if (BITS(29, 28) == 3 && !BIT(24) && BIT(21) && !BITS(11, 10))
        atomic(out, word);
    else if (is_unscaled_ordered || (BITS(29, 28) == 3 && (BIT(24) || !BIT(21) || !BIT(10))))
        single(out, word, BIT(24) && !is_unscaled_ordered);
    else
        emit_stop(out, WALK_UNSUPPORTED);
}
