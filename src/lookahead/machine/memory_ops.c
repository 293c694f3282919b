#include "lookahead/machine/memory_ops.h"

#include "lookahead/machine/flags.h"
#include "lookahead/machine/vector_ops.h"

/* The limit bounds the time that a walk's string instructions take. A single element counts as several bytes. */
enum { STRING_BYTES_LIMIT = 4 << 20, PIECE = 256, LEAST_COST = 32 };

enum { READS_FOR_THE_REST = 32 };

static enum walk_stop skip_store(struct machine *machine)
{
    if (machine->has_starved_load)
        return WALK_READ_LIMIT;
    machine->guesses++;
    return machine->may_guess ? WALK_GOES_ON : WALK_UNKNOWN_ADDRESS;
}

/* A load that uses up the walk's reads gives unknown values from then on. A loop that only adds them up can go on. */
static bool fetch(struct machine *machine, const struct micro_op *op, uint64_t address, struct vector *loaded)
{
    struct walk_memory *memory = &machine->memory;
    if (!machine->has_starved_load || op->site->starved_in != machine->walk_number) {
        if (walk_memory_load(memory, address, op->size, loaded->bytes, loaded->unknown, &loaded->origin))
            return true;
        if (memory->failure != WALK_READ_LIMIT || !machine->may_guess)
            return false;
    }
    memory->read_limit += machine->has_starved_load ? 0 : READS_FOR_THE_REST;
    op->site->starved_in = machine->walk_number;
    machine->has_starved_load = true;
    memset(loaded->unknown, 0xff, VECTOR_SIZE);
    return true;
}

static enum walk_stop load(struct machine *machine, const struct micro_op *op)
{
    struct slot address = memory_op_address(machine, op);
    struct vector loaded = {0};
    if (address.unknown)
        memset(loaded.unknown, 0xff, VECTOR_SIZE);
    else if (fetch(machine, op, address.value, &loaded))
        loaded.origin = memory_op_tell_load(machine, op, address, loaded.origin);
    else
        return machine->memory.failure;
    if (op->kind == OP_LOAD_VECTOR) {
        vector_op_commit(machine, op, &loaded);
        return WALK_GOES_ON;
    }
    struct slot slot = {.origin = loaded.origin};
    memcpy(&slot.value, loaded.bytes, sizeof slot.value);
    memcpy(&slot.unknown, loaded.unknown, sizeof slot.unknown);
    machine->slots[op->to] = memory_op_widen(op, slot);
    return WALK_GOES_ON;
}

static enum walk_stop store(struct machine *machine, const struct micro_op *op)
{
    struct slot address = memory_op_address(machine, op);
    struct walk_memory *memory = &machine->memory;
    if (address.unknown)
        return skip_store(machine);
    bool is_stored;
    if (op->kind == OP_STORE) {
        const struct slot *slot = &machine->slots[op->to];
        memory_op_tell_store(machine, op, address);
        is_stored = walk_memory_store(memory, address.value, op->size, &slot->value, &slot->unknown, slot->origin);
    } else {
        const struct vector *vector = &machine->vectors[op->to];
        memory_op_tell(machine, op, EVENT_STORE, address);
        is_stored = walk_memory_store(memory, address.value, op->size, vector->bytes, vector->unknown, vector->origin);
    }
    return is_stored ? WALK_GOES_ON : memory->failure;
}

/* A copy to just above its source reads what it has written, so it goes in pieces that are no longer than the gap. */
static enum walk_stop write_string(struct machine *machine, const struct micro_op *op, uint64_t size)
{
    struct slot to = machine->slots[op->a], from = machine_second(machine, op);
    uint8_t bytes[PIECE], unknown[PIECE];
    bool copies = op->kind == OP_COPY_MEMORY && !from.unknown;
    from.unknown = op->kind == OP_COPY_MEMORY ? UINT64_MAX : from.unknown;
    for (size_t at = 0; at < PIECE; at += op->size) {
        memcpy(bytes + at, &from.value, op->size);
        memcpy(unknown + at, &from.unknown, op->size);
    }
    uint64_t piece = copies && to.value - from.value < PIECE ? op->size : PIECE;
    memory_op_tell(machine, op, EVENT_STORE, to);
    for (uint64_t done = 0; done < size; done += piece) {
        size_t part = MIN(piece, size - done);
        if ((machine->string_bytes += MAX(part, LEAST_COST)) > STRING_BYTES_LIMIT)
            return WALK_READ_LIMIT;
        if ((copies && !walk_memory_load(&machine->memory, from.value + done, part, bytes, unknown, &from.origin)) ||
            !walk_memory_store(&machine->memory, to.value + done, part, bytes, unknown, from.origin))
            return machine->memory.failure;
    }
    return WALK_GOES_ON;
}

static enum walk_stop scan_string(struct machine *machine, const struct micro_op *op, uint64_t count)
{
    struct slot start = machine->slots[op->a], second = machine_second(machine, op),
                *flags = &machine->slots[SLOT_FLAGS];
    uint64_t mask = mask_of_size(op->size), done = 0;
    bool is_known = !start.unknown && !(op->mode & SCAN_TWO_STRINGS && second.unknown), goes_on = true;
    for (; is_known && goes_on && done < count; done++) {
        struct slot left = second, right = {0};
        uint64_t offset = done * op->size;
        if ((machine->string_bytes += LEAST_COST) > STRING_BYTES_LIMIT)
            return WALK_READ_LIMIT;
        if (!walk_memory_load(&machine->memory, start.value + offset, op->size, &right.value, &right.unknown,
                              &right.origin) ||
            (op->mode & SCAN_TWO_STRINGS && !walk_memory_load(&machine->memory, second.value + offset, op->size,
                                                              &left.value, &left.unknown, &left.origin)))
            return machine->memory.failure;
        left.value &= mask;
        is_known = !((left.unknown | right.unknown) & mask);
        goes_on = (left.value == right.value) == (bool)(op->mode & SCAN_WHILE_EQUAL);
        *flags = slot_known(flags_of_difference(left.value, right.value, (left.value - right.value) & mask, op->size));
    }
    flags->unknown |= is_known ? 0 : ALL_FLAGS;
    machine->slots[op->to] = (struct slot){.value = done, .unknown = is_known ? 0 : UINT64_MAX};
    return WALK_GOES_ON;
}

enum walk_stop memory_op_run(struct machine *machine, const struct micro_op *op)
{
    if (op->kind == OP_LOAD || op->kind == OP_LOAD_VECTOR)
        return load(machine, op);
    if (op->kind == OP_STORE || op->kind == OP_STORE_VECTOR)
        return store(machine, op);
    struct slot count = machine->slots[op->c];
    if (op->kind == OP_SCAN_MEMORY)
        return count.unknown ? WALK_UNKNOWN_ADDRESS : scan_string(machine, op, count.value);
    if (count.unknown || machine->slots[op->a].unknown)
        return skip_store(machine);
    return count.value > STRING_BYTES_LIMIT / op->size ? WALK_READ_LIMIT
                                                       : write_string(machine, op, count.value * op->size);
}
