#include "comparison.h"

#include "isa/x86_zydis.h"

#include <inttypes.h>

enum { READ_LIMIT = 4096, SHOWN_LIMIT = 40 };
/* A repeated instruction takes a step for each element, and a JVM clears megabytes with one. */
enum { MOST_STEPS_OF_A_BLOCK = 10000 };

static enum code_role role_at(void *context, uint64_t address)
{
    const struct subject *subject = context;
    return address >= subject->clock_start && address < subject->clock_end ? ROLE_SYSTEM_CALL : ROLE_ORDINARY;
}

bool comparison_start(struct comparison *comparison, bool hides)
{
    const struct subject *subject = comparison->subject;
    const struct thread_state *state = &comparison->state;
    static uint8_t vectors[sizeof state->vectors];
    for (size_t i = 0; i < subject->vector_count; i++)
        memcpy(vectors + i * subject->vector_size, state->vectors[i], subject->vector_size);
    struct snapshot snapshot = {.registers = state->registers,
                                .extras = {.flags = state->flags,
                                           .has_flags = true,
                                           .thread_pointer = hides ? 0 : state->thread_pointer,
                                           .vectors = vectors,
                                           .vector_count = hides ? 0 : subject->vector_count,
                                           .vector_size = subject->vector_size}};
    struct walk_space space = {.memory = {.read = subject->read, .context = comparison->subject}, .role_at = role_at};
    comparison->cache.translator = translator_find(subject->convention->isa);
    bool has_started = walker_start(&comparison->walker, &comparison->cache, &space, &snapshot,
                                    subject->convention->stack_pointer, READ_LIMIT);
    for (size_t i = 0; subject->has_masks && !hides && i < COUNT_OF(state->masks); i++)
        comparison->walker.machine.slots[SLOT_MASKS + i] = slot_known(state->masks[i]);
    return has_started;
}

const struct code_block *comparison_interpret(struct comparison *comparison, enum walk_stop *stop)
{
    struct walk_slice slice = walker_run(&comparison->walker, 1);
    *stop = slice.stop;
    return slice.stop ? NULL : slice.events[slice.event_count - 1].block;
}

static void print_block(const struct isa *isa, const struct code_block *block)
{
    for (uint64_t offset = 0; offset < block->end - block->address;) {
        struct bytes code = {.data = block->bytes + offset, .size = block->end - block->address - offset};
        struct instruction instruction = isa->decode(code, block->address + offset);
        struct instruction_text text = isa_text(isa, &instruction, code.data, SYNTAX_INTEL);
        printf("    ");
        for (size_t i = 0; i < instruction.length; i++)
            printf("%02x", code.data[i]);
        printf("  %s %s\n", text.mnemonic, text.operands);
        offset += instruction.length;
    }
}

static void check(struct comparison *comparison, const struct code_block *block, const char *what, uint64_t number,
                  struct slot ours, uint64_t real)
{
    comparison->known_bits += (uint64_t)__builtin_popcountll(~ours.unknown);
    if (!((ours.value ^ real) & ~ours.unknown) || comparison->wrong_values++ >= SHOWN_LIMIT)
        return;
    printf("wrong: %s %#" PRIx64 " is %#" PRIx64 ", not %#" PRIx64 " (unknown: %#" PRIx64 "), after\n", what, number,
           real, ours.value, ours.unknown);
    print_block(comparison->subject->convention->isa, block);
}

static struct slot word_at(const uint8_t *bytes, const uint8_t *unknown, size_t size)
{
    struct slot word = {.unknown = UINT64_MAX};
    memcpy(&word.value, bytes, size);
    memcpy(&word.unknown, unknown, size);
    return word;
}

static bool uses_vectors(const struct code_block *block)
{
    for (const struct micro_op *op = block->ops; !micro_op_ends_block(op); op++)
        if (op->kind >= OP_VECTOR_COPY || op->kind == OP_LOAD_VECTOR ||
            (op->to >= SLOT_MASKS && op->to < SLOT_TEMPORARIES))
            return true;
    return false;
}

static void check_registers(struct comparison *comparison, const struct code_block *block, bool with_vectors)
{
    const struct machine *machine = &comparison->walker.machine;
    const struct thread_state *state = &comparison->state;
    for (unsigned number = 0; number < PROGRAM_COUNTER; number++)
        if (registers_know(&state->registers, number))
            check(comparison, block, "register", number, machine->slots[SLOT_REGISTERS + number],
                  state->registers.values[number]);
    /* The top byte is 0 in any address that code can have. In a wild one, it depends on how the kernel has set tags up.
     */
    check(comparison, block, "program counter", 0,
          (struct slot){.value = comparison->walker.address, .unknown = UINT64_C(0xff) << 56},
          state->registers.values[PROGRAM_COUNTER]);
    struct slot real_flags, flags = machine->slots[SLOT_FLAGS];
    comparison->cache.translator->read_flags(state->flags, &real_flags);
    /* AArch64 has no flag for parity. */
    flags.unknown |= ~(uint64_t)ALL_FLAGS | (comparison->subject->convention->has_link_register ? FLAG_PARITY : 0);
    check(comparison, block, "flags", 0, flags, real_flags.value);
    for (size_t i = 0; with_vectors && i < comparison->subject->vector_count; i++)
        for (size_t at = 0; at < comparison->subject->vector_size; at += sizeof(uint64_t))
            check(comparison, block, "vector and offset", i << 8 | at,
                  word_at(machine->vectors[i].bytes + at, machine->vectors[i].unknown + at, sizeof(uint64_t)),
                  word_at(state->vectors[i] + at, state->vectors[i], sizeof(uint64_t)).value);
    for (size_t i = 0; with_vectors && comparison->subject->has_masks && i < COUNT_OF(state->masks); i++)
        check(comparison, block, "mask", i, machine->slots[SLOT_MASKS + i], state->masks[i]);
}

static bool repeats(const struct code_block *block)
{
    for (const struct micro_op *op = block->ops; !micro_op_ends_block(op); op++)
        if (op->kind >= OP_COPY_MEMORY && op->kind <= OP_SCAN_MEMORY)
            return true;
    return false;
}

static bool is_evex(const ZydisDecodedInstruction *info)
{
    return info->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
}

static bool pushes_flags(const ZydisDecodedInstruction *info)
{
    return info->mnemonic == ZYDIS_MNEMONIC_PUSHFQ;
}

static unsigned count_x86(const struct code_block *block, bool (*matches)(const ZydisDecodedInstruction *info))
{
    unsigned count = 0;
    struct x86_instruction instruction;
    for (size_t at = 0, size = block->end - block->address;
         at < size && x86_decode_fully((struct bytes){.data = block->bytes + at, .size = size - at}, &instruction);
         at += instruction.info.length)
        count += matches(&instruction.info);
    return count;
}

bool comparison_would_harm(const struct comparison *comparison, const struct code_block *block)
{
    return !comparison->subject->convention->has_link_register && count_x86(block, pushes_flags);
}

bool comparison_follow(struct comparison *comparison, const struct code_block *block)
{
    struct subject *subject = comparison->subject;
    const uint64_t *counter = &comparison->state.registers.values[PROGRAM_COUNTER];
    bool may_repeat = repeats(block), with_vectors = uses_vectors(block) || block->instructions == 1;
    for (unsigned done = 0, steps = 0; done < block->instructions; steps++) {
        uint64_t before = *counter;
        if (steps == MOST_STEPS_OF_A_BLOCK || !subject->step(subject))
            return false;
        if (may_repeat)
            subject->get(subject, &comparison->state, false);
        done += !may_repeat || *counter != before;
    }
    subject->get(subject, &comparison->state, with_vectors);
    comparison->instructions += block->instructions;
    comparison->evex_instructions += subject->has_masks && with_vectors ? count_x86(block, is_evex) : 0;
    check_registers(comparison, block, with_vectors);
    return true;
}

void comparison_check_memory(struct comparison *comparison, const struct code_block *last)
{
    const struct walk_memory *memory = &comparison->walker.machine.memory;
    for (size_t i = 0; i < memory->used; i++) {
        const struct chunk *chunk = memory->pool.items[i];
        uint8_t real[CHUNK_SIZE];
        bool is_read = false;
        for (size_t at = 0; at < CHUNK_SIZE; at += ORIGIN_SPAN) {
            if (!(chunk->origins[at / ORIGIN_SPAN] & ORIGIN_IS_STORED))
                continue;
            if (!is_read && !(is_read = comparison->subject->read(comparison->subject, chunk->number * CHUNK_SIZE, real,
                                                                  CHUNK_SIZE)))
                break;
            check(comparison, last, "memory at", chunk->number * CHUNK_SIZE + at,
                  word_at(chunk->bytes + at, chunk->unknown + at, ORIGIN_SPAN),
                  word_at(real + at, real, ORIGIN_SPAN).value);
        }
    }
}

void comparison_free(struct comparison *comparison)
{
    walker_free(&comparison->walker);
    block_cache_free(&comparison->cache);
    comparison->subject->end(comparison->subject);
}
