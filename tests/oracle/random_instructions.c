#include "random_instructions.h"

#include "isa/x86.h"
#include "isa/x86_zydis.h"
#include "lookahead/x86/x86_vectors.h"

#include <inttypes.h>

enum { SLOT_SIZE = 16, DATA_OFFSET = 3 << 20, DATA_SIZE = 2048, RUNS_OF_EACH = 3 };

struct generator {
    struct comparison *comparison;
    const struct isa *isa;
    uint64_t seed, code, data;
    struct arena names;
    struct map runs, known_runs;
};

static uint64_t next_random(struct generator *generator)
{
    generator->seed += 0x9e3779b97f4a7c15U;
    return hash_bytes(&generator->seed, sizeof generator->seed) ^ generator->seed >> 32;
}

/* Mistakes hide at the edges of integers and in floats that have few digits, which plain random bits seldom give. */
static uint64_t random_value(struct generator *generator)
{
    uint64_t bits = next_random(generator), kind = next_random(generator) % 12;
    double number = (double)((int64_t)bits >> (bits % 60)) / 8;
    float singles[] = {(float)number, (float)(int8_t)bits / 2};
    if (kind < 3)
        memcpy(&bits, kind ? (const void *)singles : &number, sizeof bits);
    if (kind < 6)
        return bits;
    if (kind == 6)
        return bits & 0x0303030303030303U;
    if (kind == 7)
        return (UINT64_C(1) << (8 << bits % 4) / 2 * 2 % 64 >> bits / 4 % 2) + bits / 8 % 3 - 1;
    return kind < 10 ? bits % 70 : kind == 10 ? (uint64_t)((int64_t)bits >> bits % 64) : bits % 3 - 1;
}

static void fill(struct generator *generator, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        memcpy(bytes + at, &(uint64_t){random_value(generator)}, sizeof(uint64_t));
}

static size_t propose_x86(struct generator *generator, uint8_t *bytes)
{
    static const uint8_t prefixes[] = {0x66, 0x66, 0xf2, 0xf3, 0xf3, 0xf0, 0x67, 0x64};
    uint64_t choice = next_random(generator), bits = next_random(generator);
    size_t size = 0;
    if (choice % 8 < 5) {
        if (choice >> 8 & 1)
            bytes[size++] = prefixes[choice >> 9 & 7];
        if (choice >> 12 & 1)
            bytes[size++] = 0x40 | (bits & 15);
        if (choice % 8 > 1)
            bytes[size++] = 0x0f;
        if (choice % 8 == 4)
            bytes[size++] = choice >> 13 & 1 ? 0x38 : 0x3a;
    } else {
        bool is_evex = choice % 8 == 7 && generator->comparison->subject->has_masks;
        bytes[size++] = is_evex ? 0x62 : 0xc4;
        bytes[size++] = (uint8_t)((bits & (is_evex ? 0xf0 : 0xe0)) | (1 + choice / 8 % 3));
        bytes[size++] = (uint8_t)(bits >> 8 | (choice >> 20 & 1 ? 0x78 : 0) | (is_evex ? 4 : 0));
        if (is_evex)
            bytes[size++] = (uint8_t)(bits >> 16 | 8);
    }
    bytes[size++] = (uint8_t)(bits >> 24);
    bytes[size++] = (uint8_t)(bits >> 32 | (choice >> 21 & 1 ? 0xc0 : 0));
    for (; size < SLOT_SIZE; size++)
        bytes[size] = (uint8_t)random_value(generator);
    struct x86_instruction instruction;
    if (!x86_decode_fully((struct bytes){.data = bytes, .size = SLOT_SIZE}, &instruction))
        return 0;
    /* These would change how the subject runs the instructions after them. */
    ZydisMnemonic mnemonic = instruction.info.mnemonic;
    bool lasts =
        mnemonic == ZYDIS_MNEMONIC_LDMXCSR || mnemonic == ZYDIS_MNEMONIC_VLDMXCSR || mnemonic == ZYDIS_MNEMONIC_WRPKRU;
    /* With a prefix that names %r8, AMD makes an exchange of this. */
    bool is_odd_pause = mnemonic == ZYDIS_MNEMONIC_PAUSE && instruction.info.raw.rex.B;
    return lasts || is_odd_pause || instruction.info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
                   instruction.info.meta.category == ZYDIS_CATEGORY_VTX
               ? 0
               : instruction.info.length;
}

/* The manual leaves open what a load or store does if two of its registers are the same. */
static size_t propose_aarch64(struct generator *generator, uint8_t *bytes)
{
    uint32_t word = (uint32_t)next_random(generator), more = (uint32_t)next_random(generator);
    static const uint32_t rare_fields[] = {0,      0,    0x1f0000, 0x1e0000, 0xfc00, 0x1ffc00 & ~0x1c00U,
                                           0x7c00, 0x1f, 0xf80000};
    word &= ~rare_fields[more % COUNT_OF(rare_fields)];
    word |= more >> 8 & 1 && (word & 0x3f000000) == 0x08000000 ? 0x1f7c00 : 0;
    memcpy(bytes, &word, sizeof word);
    uint32_t first = word & 31, base = word >> 5 & 31, second = word >> 10 & 31;
    bool is_memory = (word & 0x0a000000) == 0x08000000, is_exclusive_store = (word & 0x3fc00000) == 0x08000000;
    bool sets_mode = (word & 0xfff00000) == 0xd5100000;
    return sets_mode || is_exclusive_store || (is_memory && (first == base || first == second || base == second))
               ? 0
               : sizeof word;
}

static const char *mnemonic_of(struct generator *generator, const uint8_t *bytes, size_t size)
{
    struct instruction_text text;
    struct bytes code = {.data = bytes, .size = size};
    if (!generator->isa->format(code, 0, SYNTAX_INTEL, &text))
        return NULL;
    const char *last = strrchr(text.mnemonic, ' ');
    return arena_intern(&generator->names, last ? last + 1 : text.mnemonic);
}

/* Returns 0 if the instruction stops a walk, 1 if it only makes results unknown, and 2 if it computes. */
static int worth_of(struct generator *generator, const uint8_t *bytes, size_t size)
{
    AUTO(vector_free) op_list ops = {0};
    struct translation translation = {.ops = &ops, .arena = &generator->names, .site = &(struct site){0}};
    translator_find(generator->isa)->translate(&translation, (struct bytes){.data = bytes, .size = size});
    int worth = 2;
    vector_each (op, &ops)
        worth = op->kind == OP_VECTOR_FORGET ? 1 : worth;
    return translation.flow == FLOW_STOP ? 0 : worth;
}

/* No mnemonic may run far ahead of the rest, so that the rare ones get their turn. */
static void generate(struct generator *generator, uint8_t *code, size_t count)
{
    AUTO(map_free) struct map counts = {0};
    for (size_t done = 0, refusals = 0, quota = 4; done < count;) {
        uint8_t *bytes = code + done * SLOT_SIZE;
        size_t size = (generator->isa == &isa_x86_64 ? propose_x86 : propose_aarch64)(generator, bytes);
        const char *mnemonic = size ? mnemonic_of(generator, bytes, size) : NULL;
        int worth = mnemonic ? worth_of(generator, bytes, size) : 0;
        uint64_t so_far = map_get(&counts, (uintptr_t)mnemonic, (uint64_t)worth);
        if (!worth || so_far >= (worth == 1 ? quota / 4 : quota)) {
            quota += ++refusals % (8 * MAX(counts.count, 500)) == 0;
            continue;
        }
        map_set(&counts, (uintptr_t)mnemonic, (uint64_t)worth, so_far + 1);
        done++;
    }
}

/* The registers that make an address get values that lead into the data. */
static void aim_at_data(struct generator *generator, const uint8_t *bytes, struct thread_state *state)
{
    uint64_t *values = state->registers.values, middle = generator->data + DATA_SIZE / 2;
    struct x86_instruction instruction;
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    values[generator->comparison->subject->convention->stack_pointer] = middle;
    if (generator->isa != &isa_x86_64) {
        if ((word & 0x3b200c00) == 0x38200800)
            values[word >> 16 & 31] = (word >> 16 & 31) == 31 ? middle : next_random(generator) % 16;
        if ((word & 0x0a000000) == 0x08000000)
            values[word >> 5 & 31] = middle;
        return;
    }
    x86_decode_fully((struct bytes){.data = bytes, .size = SLOT_SIZE}, &instruction);
    if (instruction.info.meta.category == ZYDIS_CATEGORY_STRINGOP)
        values[RCX - SLOT_REGISTERS] = next_random(generator) % 20;
    for (const ZydisDecodedOperand *operand = instruction.operands;
         operand < instruction.operands + instruction.info.operand_count; operand++) {
        if (!x86_is_memory(operand) || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
            continue;
        if (x86_slot(operand->mem.index))
            values[x86_slot(operand->mem.index) - SLOT_REGISTERS] = next_random(generator) % 2 * 32;
        for (size_t at = 0; operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB && at < VECTOR_SIZE; at += sizeof(uint64_t))
            memcpy(state->vectors[x86_vector_number(operand->mem.index)] + at,
                   &(uint64_t){next_random(generator) % 64 - 32}, sizeof(uint64_t));
        if (x86_slot(operand->mem.base))
            values[x86_slot(operand->mem.base) - SLOT_REGISTERS] =
                middle - (uint64_t)operand->mem.disp.value + next_random(generator) % 3 * (operand->size > 64 ? 64 : 5);
    }
}

static size_t unknown_count(const struct machine *machine)
{
    size_t count = 0;
    for (size_t i = SLOT_REGISTERS; i < SLOT_FLAGS; i++)
        count += machine->slots[i].unknown != 0;
    for (size_t i = 0; i < VECTOR_TEMPORARIES; i++)
        count += machine->vectors[i].unknown[0] != 0;
    return count;
}

/* An unknown bit must not be able to make a known result wrong, so some operands have bits hidden and scrambled. */
static void hide_some_bits(struct generator *generator, struct machine *machine)
{
    for (size_t i = SLOT_REGISTERS; i <= SLOT_FLAGS; i++) {
        uint64_t hidden =
            next_random(generator) % 3 ? 0 : random_value(generator) & (i == SLOT_FLAGS ? ALL_FLAGS : UINT64_MAX);
        machine->slots[i].unknown |= hidden;
        machine->slots[i].value ^= hidden & next_random(generator);
    }
    for (size_t i = 0; i < VECTOR_TEMPORARIES; i++) {
        size_t at = next_random(generator) % generator->comparison->subject->vector_size;
        uint8_t hidden = (uint8_t)next_random(generator);
        machine->vectors[i].unknown[at] |= hidden;
        machine->vectors[i].bytes[at] ^= hidden;
    }
}

static void run_one(struct generator *generator, const uint8_t *bytes, uint64_t address, bool hides_bits)
{
    struct comparison *comparison = generator->comparison;
    struct subject *subject = comparison->subject;
    struct thread_state *state = &comparison->state;
    uint8_t data[DATA_SIZE];
    fill(generator, data, sizeof data);
    fill(generator, (uint8_t *)state->vectors, sizeof state->vectors);
    fill(generator, (uint8_t *)state->masks, sizeof state->masks);
    fill(generator, (uint8_t *)state->registers.values, sizeof state->registers.values);
    aim_at_data(generator, bytes, state);
    state->registers.values[PROGRAM_COUNTER] = address;
    state->flags =
        generator->isa == &isa_x86_64 ? 0x202 | (next_random(generator) & 0x8d5) : next_random(generator) % 16 << 28;
    subject->write(subject, generator->data, data, sizeof data);
    comparison_start(comparison, false);
    if (hides_bits)
        hide_some_bits(generator, &comparison->walker.machine);
    size_t unknown_before = unknown_count(&comparison->walker.machine);
    enum walk_stop stop;
    const struct code_block *block = comparison_interpret(comparison, &stop);
    const struct machine *machine = &comparison->walker.machine;
    for (size_t i = 0; block && i < machine->event_count; i++)
        if (machine->events[i].kind == EVENT_STORE && machine->events[i].address - generator->code < DATA_OFFSET)
            return;
    if (!block)
        return;
    subject->set(subject, state, true);
    if (!comparison_follow(comparison, block))
        return;
    comparison_check_memory(comparison, block);
    uintptr_t mnemonic = (uintptr_t)mnemonic_of(generator, bytes, block->end - block->address);
    map_set(&generator->runs, mnemonic, 0, map_get(&generator->runs, mnemonic, 0) + 1);
    if (unknown_count(machine) <= unknown_before && !hides_bits)
        map_set(&generator->known_runs, mnemonic, 0, map_get(&generator->known_runs, mnemonic, 0) + 1);
}

void random_instructions_compare(struct comparison *comparison, uint64_t seed, size_t count)
{
    struct subject *subject = comparison->subject;
    subject->get(subject, &comparison->state, true);
    uint64_t entry = comparison->state.registers.values[PROGRAM_COUNTER];
    struct generator generator = {
        .comparison = comparison, .isa = subject->convention->isa, .seed = seed, .code = entry};
    generator.data = (entry + DATA_OFFSET + DATA_SIZE) / DATA_SIZE * DATA_SIZE;
    INSIST(count * SLOT_SIZE < DATA_OFFSET / 2);
    AUTO_FREE uint8_t *code = memory_zeroed(count, SLOT_SIZE);
    generate(&generator, code, count);
    subject->write(subject, entry, code, count * SLOT_SIZE);
    comparison->cache.instruction_limit = 1;
    for (size_t i = 0; i < count * RUNS_OF_EACH; i++)
        run_one(&generator, code + i % count * SLOT_SIZE, entry + i % count * SLOT_SIZE, i / count == RUNS_OF_EACH - 1);
    for (const struct map_entry *run = generator.runs.entries; run < generator.runs.entries + generator.runs.capacity;
         run++)
        if (run->value)
            printf("mnemonic %s %" PRIu64 " %" PRIu64 "\n", (const char *)(uintptr_t)run->first, run->value,
                   map_get(&generator.known_runs, run->first, 0));
    map_free(&generator.runs);
    map_free(&generator.known_runs);
    arena_free(&generator.names);
}
