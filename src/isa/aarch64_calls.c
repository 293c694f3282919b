#include "isa/aarch64_calls.h"

#include "isa/aarch64.h"
#include "isa/aarch64_encoding.h"

#define BTI_C UINT32_C(0xd503245f)
#define PACIASP UINT32_C(0xd503233f)

enum { X29 = 29, X30 = 30, SP = 31 };

static void add_for_register(struct stack_effects *effects, uint32_t number, enum stack_action action, int64_t amount)
{
    if (number == X29 || number == X30)
        stack_effects_add(effects, action, number == X29 ? FRAME_POINTER : LINK_REGISTER, amount);
}

static void add_for_stack(struct stack_effects *effects, enum stack_action action, int64_t amount)
{
    stack_effects_add(effects, action, FRAME_POINTER, amount);
}

static void add_immediate(struct stack_effects *effects, uint32_t word)
{
    uint32_t to = aarch64_bits(word, 4, 0), from = aarch64_bits(word, 9, 5);
    int64_t amount = (int64_t)aarch64_bits(word, 21, 10) << 12 * aarch64_bits(word, 22, 22);
    amount = aarch64_bits(word, 30, 30) ? -amount : amount;
    if (to != SP)
        add_for_register(effects, to, from == SP ? REGISTER_POINTS_HERE : REGISTER_IS_LOST, amount);
    else if (from == SP || from == X29)
        add_for_stack(effects, from == SP ? STACK_MOVES : STACK_FROM_POINTER, amount);
    else
        add_for_stack(effects, STACK_IS_LOST, 0);
}

enum indexing { INDEX_NONE, INDEX_AFTER, INDEX_BEFORE = 3 };

struct transfer {
    uint32_t registers[2], count; /* The count is 0 for vector registers. */
    int64_t offset;
    enum indexing indexing;
    bool loads, is_whole;
};

static void add_transfer(struct stack_effects *effects, uint32_t word, struct transfer transfer)
{
    bool is_on_stack = aarch64_bits(word, 9, 5) == SP;
    if (is_on_stack && transfer.indexing == INDEX_BEFORE)
        add_for_stack(effects, STACK_MOVES, transfer.offset);
    int64_t offset = transfer.indexing == INDEX_NONE ? transfer.offset : 0;
    for (uint32_t i = 0; i < transfer.count; i++, offset += STACK_WORD) {
        if (is_on_stack && transfer.is_whole)
            add_for_register(effects, transfer.registers[i], transfer.loads ? REGISTER_IS_LOADED : REGISTER_IS_STORED,
                             offset);
        else if (transfer.loads)
            add_for_register(effects, transfer.registers[i], REGISTER_IS_LOST, 0);
    }
    if (is_on_stack && transfer.indexing == INDEX_AFTER)
        add_for_stack(effects, STACK_MOVES, transfer.offset);
}

/* Two bits tell the indexing, which is none unless the lower one is set. */
static enum indexing indexing_of(uint32_t bits)
{
    return bits & 1 ? (enum indexing)bits : INDEX_NONE;
}

static void add_pair(struct stack_effects *effects, uint32_t word)
{
    uint32_t size = aarch64_bits(word, 31, 30), is_vector = aarch64_bits(word, 26, 26);
    add_transfer(effects, word,
                 (struct transfer){.registers = {aarch64_bits(word, 4, 0), aarch64_bits(word, 14, 10)},
                                   .count = is_vector ? 0 : 2,
                                   .offset = aarch64_signed_bits(word, 21, 15) * (4 << (is_vector ? size : size / 2)),
                                   .indexing = indexing_of(aarch64_bits(word, 24, 23)),
                                   .loads = aarch64_bits(word, 22, 22),
                                   .is_whole = size == 2});
}

static void add_single(struct stack_effects *effects, uint32_t word)
{
    uint32_t size = aarch64_bits(word, 31, 30), is_scaled = aarch64_bits(word, 24, 24);
    bool has_immediate = is_scaled || !aarch64_bits(word, 21, 21);
    add_transfer(effects, word,
                 (struct transfer){
                     .registers = {aarch64_bits(word, 4, 0)},
                     .count = !aarch64_bits(word, 26, 26),
                     .offset = is_scaled ? aarch64_bits(word, 21, 10) << size : aarch64_signed_bits(word, 20, 12),
                     .indexing = is_scaled || !has_immediate ? INDEX_NONE : indexing_of(aarch64_bits(word, 11, 10)),
                     .loads = aarch64_bits(word, 23, 22),
                     .is_whole = size == 3 && has_immediate});
}

/* Register 31 is the stack pointer only in these, of the other instructions that write a register. */
static bool may_write_stack_pointer(uint32_t word)
{
    bool adds_extended = aarch64_bits(word, 29, 21) == 0x59;
    bool is_logical = aarch64_bits(word, 28, 23) == 0x24 && aarch64_bits(word, 30, 29) != 3;
    return adds_extended || is_logical;
}

static void add_effects(struct stack_effects *effects, uint32_t word)
{
    uint32_t group = aarch64_bits(word, 28, 25), to = aarch64_bits(word, 4, 0);
    bool computes = (group & 0xe) == 0x8 || (group & 0x7) == 0x5;
    if (aarch64_bits(word, 29, 23) == 0x22)
        add_immediate(effects, word);
    else if (aarch64_bits(word, 29, 27) == 5 && !aarch64_bits(word, 25, 25))
        add_pair(effects, word);
    else if (aarch64_bits(word, 29, 27) == 7 && !aarch64_bits(word, 25, 25))
        add_single(effects, word);
    else if (to == SP && may_write_stack_pointer(word))
        add_for_stack(effects, STACK_IS_LOST, 0);
    else if (computes)
        add_for_register(effects, to, REGISTER_IS_LOST, 0);
}

static struct stack_effects stack_effects(struct bytes code, uint64_t address)
{
    struct stack_effects effects = {.instruction = isa_aarch64.decode(code, address)};
    if (effects.instruction.flow == FLOW_CALL)
        add_for_register(&effects, X30, REGISTER_IS_LOST, 0);
    if (effects.instruction.flow != FLOW_NEXT)
        return effects;
    uint32_t word = aarch64_word(code, 0);
    effects.may_start_function = word == BTI_C || word == PACIASP;
    add_effects(&effects, word);
    return effects;
}

static struct instruction call_before(struct code_reader reader, uint64_t address)
{
    address -= AARCH64_INSTRUCTION_SIZE;
    struct bytes code = address % AARCH64_INSTRUCTION_SIZE ? (struct bytes){0} : reader.at(reader.context, address);
    return code.size ? isa_aarch64.decode(code, address) : (struct instruction){.flow = FLOW_DATA};
}

#define ALL_REGISTERS                                                                                                  \
    REGISTER_LIST(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,    \
                  27, 28, X29, X30, SP, PROGRAM_COUNTER)

const struct call_convention aarch64_call_convention = {
    .isa = &isa_aarch64,
    .stack_pointer = SP,
    .frame_pointer = X29,
    .return_column = X30,
    .has_link_register = true,
    .callee_saved = 0x7ff << 19,
    .address_mask = (UINT64_C(1) << 48) - 1,
    .stack_effects = stack_effects,
    .call_before = call_before,
    /* This is "mov x8, #139; svc #0". */
    .signal_returns = {{.data = (const uint8_t *)"\x68\x11\x80\xd2\x01\0\0\xd4", .size = 8}},
    .signal_registers_offset = 312,
    .signal_registers = ALL_REGISTERS,
    .perf_registers = ALL_REGISTERS,
    .bytecode_pointer = 22,
    .entered_method = 12,
    .hotspots_own = REGISTER_LIST(27, 28),
    .passing_return_addresses = REGISTER_LIST(X30),
    .passing_stack_pointers = REGISTER_LIST(13, 19, 20, 9),
};
