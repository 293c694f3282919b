#include "lookahead/walk/walker.h"

#include "lookahead/machine/execute.h"

/* Translations are dropped once there are this many. That is a few times the hot code of a compiler. */
enum { BLOCK_COUNT_LIMIT = 50000 };

/* A read costs as much as a hundred instructions, and a loop that needs one at each turn soon shows its pattern. */
enum { INSTRUCTIONS_FOR_A_READ = 12, INSTRUCTIONS_FOR_A_LATE_READ = 100 };

static void load_vectors(struct machine *machine, const struct extra_registers *extras)
{
    for (size_t i = 0; i < VECTOR_TEMPORARIES; i++) {
        struct vector *vector = &machine->vectors[i];
        size_t known = i < extras->vector_count ? MIN(extras->vector_size, VECTOR_SIZE) : 0;
        *vector = (struct vector){0};
        memset(vector->unknown + known, 0xff, VECTOR_SIZE - known);
        if (known)
            memcpy(vector->bytes, extras->vectors + i * extras->vector_size, known);
    }
}

static void load_registers(struct walker *walker, const struct thread_registers *registers)
{
    for (unsigned slot = SLOT_REGISTERS; slot < SLOT_COUNT; slot++) {
        bool is_known = slot < SLOT_FLAGS && registers_know(registers, slot - SLOT_REGISTERS);
        walker->machine.slots[slot] =
            is_known ? slot_known(registers->values[slot - SLOT_REGISTERS]) : (struct slot){.unknown = UINT64_MAX};
    }
    walker->address = registers->values[PROGRAM_COUNTER];
}

void walker_return_to(struct walker *walker, const struct thread_registers *caller)
{
    struct machine *machine = &walker->machine;
    struct slot thread_pointer = machine->slots[SLOT_THREAD_POINTER], float_mode = machine->slots[SLOT_FLOAT_MODE];
    load_registers(walker, caller);
    load_vectors(machine, &(struct extra_registers){0});
    machine->slots[SLOT_THREAD_POINTER] = thread_pointer;
    machine->slots[SLOT_FLOAT_MODE] = float_mode;
    machine->has_starved_load = false;
    machine->memory.read_limit = MAX(machine->memory.read_limit, machine->memory.reads + walker->first_reads);
    walk_memory_forget(&machine->memory);
    guesser_free(&walker->guesser);
    walker->guesser.blind_count = 1;
    walker->returned_at = walker->instructions;
}

bool walker_start(struct walker *walker, struct block_cache *cache, const struct walk_space *space,
                  const struct snapshot *snapshot, uint8_t stack_pointer, size_t first_reads)
{
    struct machine *machine = &walker->machine;
    const struct thread_registers *registers = &snapshot->registers;
    const struct extra_registers *extras = &snapshot->extras;
    load_registers(walker, registers);
    if (!registers_know(registers, stack_pointer) || !registers_know(registers, PROGRAM_COUNTER) ||
        (extras->has_flags && !cache->translator->read_flags(extras->flags, &machine->slots[SLOT_FLAGS])))
        return false;
    if (extras->thread_pointer)
        machine->slots[SLOT_THREAD_POINTER] = slot_known(extras->thread_pointer);
    machine->slots[SLOT_FLOAT_MODE].unknown = extras->has_other_rounding;
    load_vectors(machine, extras);
    struct bytes stack = snapshot->stack;
    if (snapshot->red_zone_size)
        stack =
            (struct bytes){.data = stack.data - snapshot->red_zone_size, .size = stack.size + snapshot->red_zone_size};
    walk_memory_start(&machine->memory, space->memory, registers->values[stack_pointer] - snapshot->red_zone_size,
                      stack);
    if (!machine->events)
        machine->events = memory_resize(NULL, SLICE_EVENT_LIMIT + BLOCK_OP_LIMIT, sizeof *machine->events);
    machine->event_count = machine->earlier_events = 0;
    machine->guesses = machine->string_bytes = 0;
    if (cache->block_count > BLOCK_COUNT_LIMIT)
        block_cache_free(cache);
    machine->walk_number = (uint32_t)++cache->walk_number;
    machine->has_starved_load = false;
    guesser_free(&walker->guesser);
    walker->first_reads = first_reads;
    walker->instructions = walker->returned_at = walker->highest_stack = 0;
    walker->stack_pointer = stack_pointer;
    walker->cache = cache;
    walker->space = *space;
    return true;
}

static inline struct code_block *block_after(struct walker *walker, struct code_block **remembered)
{
    struct code_block *block = *remembered;
    if (!block || block->address != walker->address || block->checked_in != walker->cache->walk_number)
        block = *remembered = block_cache_find(walker->cache, &walker->space, &walker->machine.memory, walker->address);
    return block;
}

static void guess_way(struct walker *walker, struct code_block *block, struct block_exit *exit,
                      struct walk_slice *slice)
{
    struct guess guess =
        guesser_choose(&walker->guesser, walker->cache, &walker->space, &walker->machine.memory, block, exit->target);
    if (guess.kind == GUESS_NONE)
        return;
    walker->machine.guesses++;
    exit->stop = WALK_GOES_ON;
    exit->is_taken = guess.is_taken;
    slice->ends_in_blind_guess = guess.kind == GUESS_BLIND;
}

struct walk_slice walker_run(struct walker *walker, uint64_t instructions)
{
    struct machine *machine = &walker->machine;
    machine->earlier_events += machine->event_count;
    machine->event_count = 0;
    return walker_extend(walker,
                         (struct walk_slice){.events = machine->events, .first_number = machine->earlier_events + 1},
                         instructions);
}

struct walk_slice walker_extend(struct walker *walker, struct walk_slice slice, uint64_t instructions)
{
    struct machine *machine = &walker->machine;
    const struct slot *receiver = &machine->slots[walker->cache->translator->java_receiver];
    const struct slot *stack_pointer = &machine->slots[SLOT_REGISTERS + walker->stack_pointer];
    uint64_t before = slice.instructions;
    size_t first_limit = MAX(walker->first_reads, machine->memory.read_limit);
    size_t instructions_for_a_read = walker->instructions - walker->returned_at < SLICE_EVENT_LIMIT / 2
                                         ? INSTRUCTIONS_FOR_A_READ
                                         : INSTRUCTIONS_FOR_A_LATE_READ;
    struct code_block *none = NULL, **remembered = &none;
    while (slice.instructions < instructions && machine->event_count < SLICE_EVENT_LIMIT &&
           !slice.ends_in_blind_guess && !slice.stop) {
        machine->memory.read_limit =
            MAX(machine->memory.read_limit, first_limit + (slice.instructions - before) / instructions_for_a_read);
        struct code_block *block = block_after(walker, remembered);
        if (!block || block->role >= ROLE_TRAP) {
            slice.stop = !block ? machine->memory.failure : block->role == ROLE_TRAP ? WALK_TRAP : WALK_SYSTEM_CALL;
            break;
        }
        uint32_t events_before = machine->event_count;
        struct block_exit exit = machine_run(machine, block->ops);
        if (machine->has_starved_load && (exit.stop == WALK_UNKNOWN_BRANCH || exit.stop == WALK_UNKNOWN_TARGET))
            exit.stop = WALK_READ_LIMIT;
        bool is_guess = exit.stop == WALK_UNKNOWN_BRANCH;
        if (is_guess && machine->may_guess)
            guess_way(walker, block, &exit, &slice);
        if (exit.stop) {
            machine->event_count = events_before;
            slice.stop = exit.stop;
            break;
        }
        walker->address = exit.is_taken ? exit.target : block->end;
        if (block->flow == FLOW_RETURN && !stack_pointer->unknown)
            walker->highest_stack = MAX(walker->highest_stack, stack_pointer->value);
        remembered = &block->successors[exit.is_taken];
        slice.instructions += block->instructions;
        machine->events[machine->event_count++] = (struct walk_event){.block = block,
                                                                      .address = walker->address,
                                                                      .value = receiver->value,
                                                                      .origin = exit.origin,
                                                                      .kind = EVENT_BLOCK_END,
                                                                      .is_guess = is_guess,
                                                                      .has_value = !receiver->unknown};
        if (block->flow == FLOW_BRANCH)
            machine->events[machine->event_count - 1].is_taken = exit.is_taken;
    }
    walker->instructions += slice.instructions - before;
    slice.event_count = machine->event_count;
    return slice;
}

void walker_free(struct walker *walker)
{
    walk_memory_free(&walker->machine.memory);
    free(walker->machine.events);
    guesser_free(&walker->guesser);
}
