/* Translates ld1 to ld4 and st1 to st4, which move structures between memory and the lanes of several vectors. */
#include "lookahead/aarch64/aarch64_groups.h"

static struct address_parts next_element(uint32_t word, unsigned *moved, unsigned size)
{
    *moved += size;
    return (struct address_parts){.base = register_or_stack(BITS(9, 5)), .displacement = *moved - size};
}

static uint8_t vector_at(uint32_t word, unsigned position)
{
    return (uint8_t)((BITS(4, 0) + position) % 32);
}

static void move_lane(struct translation *out, uint32_t word, uint8_t vector, struct lanes lanes, unsigned lane,
                      unsigned *moved)
{
    unsigned mode = *moved ? ACCESS_IS_SECONDARY : 0;
    struct address_parts address = next_element(word, moved, lanes.lane);
    if (!BIT(22)) {
        emit_access(out, OP_STORE, lanes.lane, emit_lane_extract(out, NEW, vector, lanes.lane, lane * lanes.lane),
                    address, mode);
        return;
    }
    uint8_t loaded = emit_access(out, OP_LOAD, lanes.lane, NEW, address, mode);
    emit_vector_result(out, lanes.size, vector, emit_lane_insert(out, lanes, vector, loaded, lane * lanes.lane), false);
}

static unsigned move_whole_vectors(struct translation *out, uint32_t word)
{
    static const uint8_t counts[16] = {[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
    struct lanes lanes = {.size = 8U << BIT(30), .lane = 1U << BITS(11, 10)};
    unsigned count = counts[BITS(15, 12)], moved = 0;
    bool interleaves = !BIT(13);
    for (unsigned lane = 0; interleaves && lane < lanes.size / lanes.lane; lane++)
        for (unsigned i = 0; i < count; i++)
            move_lane(out, word, vector_at(word, i), lanes, lane, &moved);
    for (unsigned i = 0; !interleaves && i < count; i++)
        emit_access(out, BIT(22) ? OP_LOAD_VECTOR : OP_STORE_VECTOR, lanes.size, vector_at(word, i),
                    next_element(word, &moved, lanes.size), i ? ACCESS_IS_SECONDARY : 0);
    return moved;
}

static unsigned move_one_structure(struct translation *out, uint32_t word)
{
    unsigned count = (BIT(13) << 1 | BIT(21)) + 1, scale = BITS(15, 14), moved = 0;
    bool repeats = scale == 3;
    scale = repeats ? BITS(11, 10) : scale + (scale == 2 && BIT(10));
    struct lanes lanes = {.size = repeats ? 8U << BIT(30) : QUADWORD, .lane = 1U << scale};
    for (unsigned i = 0; i < count; i++) {
        if (!repeats) {
            move_lane(out, word, vector_at(word, i), lanes, (BIT(30) << 3 | BITS(12, 10)) >> scale, &moved);
            continue;
        }
        uint8_t loaded = emit_access(out, OP_LOAD, lanes.lane, NEW, next_element(word, &moved, lanes.lane),
                                     i ? ACCESS_IS_SECONDARY : 0);
        emit_vector_result(out, lanes.size, vector_at(word, i), emit_broadcast(out, lanes, of_slot(loaded)), false);
    }
    return moved;
}

void aarch64_translate_structures(struct translation *out, uint32_t word)
{
    uint8_t base = register_or_stack(BITS(9, 5));
    if (!BIT(23) && BITS(20, 16)) {
        emit_stop(out, WALK_UNSUPPORTED);
        return;
    }
    unsigned moved = BIT(24) ? move_one_structure(out, word) : move_whole_vectors(out, word);
    if (BIT(23))
        emit_binary(out, OP_ADD, DOUBLEWORD, base, base,
                    BITS(20, 16) == 31 ? of_constant(moved) : of_slot(register_to_read(BITS(20, 16))));
}
