/* Runs the operations that load and store. Each returns why the walk must end, or WALK_GOES_ON. */
#pragma once

#include "lookahead/machine/machine.h"

/* Takes all from OP_LOAD to OP_SCAN_MEMORY. */
enum walk_stop memory_op_run(struct machine *machine, const struct micro_op *op);

static inline struct slot memory_op_address(const struct machine *machine, const struct micro_op *op)
{
    const struct slot *base = &machine->slots[op->a], *index = &machine->slots[op->b];
    return (struct slot){.value = base->value + (index->value << op->c) + op->constant,
                         .unknown = base->unknown | index->unknown,
                         .origin = MAX(base->origin, index->origin)};
}

static inline struct walk_event *memory_op_tell(struct machine *machine, const struct micro_op *op,
                                                enum event_kind kind, struct slot address)
{
    struct walk_event *event = &machine->events[machine->event_count++];
    *event = (struct walk_event){.site = op->site,
                                 .address = address.value,
                                 .origin = address.origin,
                                 .kind = (uint8_t)kind,
                                 .size = op->size,
                                 .is_secondary = op->mode & ACCESS_IS_SECONDARY};
    return event;
}

/* Leaves the event of a load, and returns the origin of what it loaded. `stored` is the origin in memory. */
static inline uint32_t memory_op_tell_load(struct machine *machine, const struct micro_op *op, struct slot address,
                                           uint32_t stored)
{
    memory_op_tell(machine, op, EVENT_LOAD, address);
    bool has_moved = op->site->last_loaded != address.value;
    op->site->last_loaded = address.value;
    if (!stored && has_moved)
        return machine->earlier_events + machine->event_count;
    return MAX(stored & ~ORIGIN_IS_STORED, address.origin);
}

static inline struct slot memory_op_widen(const struct micro_op *op, struct slot loaded)
{
    uint64_t mask = mask_of_size(op->size);
    bool is_signed = op->mode & ACCESS_SIGNED;
    loaded.value = is_signed ? (uint64_t)sign_extended(loaded.value, 8U * op->size) : loaded.value & mask;
    loaded.unknown = is_signed ? (uint64_t)sign_extended(loaded.unknown, 8U * op->size) : loaded.unknown & mask;
    return loaded;
}

/* Most of a walk's time goes to this and the next, so they do the usual case themselves, a word at a time. */
static inline enum walk_stop memory_op_load(struct machine *machine, const struct micro_op *op)
{
    struct slot address = memory_op_address(machine, op), loaded;
    const struct chunk *chunk = machine->memory.recent[address.value / CHUNK_SIZE % RECENT_CHUNKS];
    uint64_t offset = chunk ? address.value - chunk->number * CHUNK_SIZE : CHUNK_SIZE;
    if (address.unknown || offset > CHUNK_SIZE - sizeof loaded.value)
        return memory_op_run(machine, op);
    memcpy(&loaded.value, chunk->bytes + offset, sizeof loaded.value);
    memcpy(&loaded.unknown, chunk->unknown + offset, sizeof loaded.unknown);
    loaded.origin = memory_op_tell_load(machine, op, address, chunk->origins[offset / ORIGIN_SPAN]);
    machine->slots[op->to] = memory_op_widen(op, loaded);
    return WALK_GOES_ON;
}

static inline void memory_op_merge(uint8_t *bytes, uint64_t bits, uint64_t mask)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    word = (word & ~mask) | (bits & mask);
    memcpy(bytes, &word, sizeof word);
}

static inline void memory_op_tell_store(struct machine *machine, const struct micro_op *op, struct slot address)
{
    struct walk_event *event = memory_op_tell(machine, op, EVENT_STORE, address);
    event->value = machine->slots[op->to].value & mask_of_size(op->size);
    event->has_value = !(machine->slots[op->to].unknown & mask_of_size(op->size));
}

static inline enum walk_stop memory_op_store(struct machine *machine, const struct micro_op *op)
{
    struct slot address = memory_op_address(machine, op), stored = machine->slots[op->to];
    struct chunk *chunk = machine->memory.recent[address.value / CHUNK_SIZE % RECENT_CHUNKS];
    uint64_t offset = chunk ? address.value - chunk->number * CHUNK_SIZE : CHUNK_SIZE;
    if (address.unknown || offset > CHUNK_SIZE - sizeof stored.value)
        return memory_op_run(machine, op);
    memory_op_merge(chunk->bytes + offset, stored.value, mask_of_size(op->size));
    memory_op_merge(chunk->unknown + offset, stored.unknown, mask_of_size(op->size));
    chunk->origins[offset / ORIGIN_SPAN] = chunk->origins[(offset + op->size - 1) / ORIGIN_SPAN] =
        stored.origin | ORIGIN_IS_STORED;
    memory_op_tell_store(machine, op, address);
    return WALK_GOES_ON;
}
