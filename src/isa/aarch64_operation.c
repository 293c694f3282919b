#include "isa/aarch64_operation.h"

#include "base/memory.h"
#include "isa/aarch64_encoding.h"

enum { SP = 31, ZERO = 31 };

#define BITS(high, low) aarch64_bits(word, high, low)

/* Number 31 is the zero register in most places. */
static uint8_t general(uint32_t number)
{
    return number == ZERO ? NO_REGISTER : (uint8_t)number;
}

/* Returns the register that the lowest five bits name. */
static uint8_t data_register(uint32_t word, bool is_vector)
{
    return (uint8_t)(is_vector ? REGISTER_VECTOR + BITS(4, 0) : general(BITS(4, 0)));
}

static void set_constant(struct operation *operation, int64_t constant)
{
    operation->has_constant = true;
    operation->constant = constant;
}

static void set_address(struct operation *operation, uint8_t base, uint8_t index, uint32_t shift, int64_t displacement)
{
    operation->memory = (struct memory_operand){
        .displacement = displacement, .base = base, .index = index, .scale = (uint8_t)(1 << shift)};
}

static void set_transfer(struct operation *operation, uint32_t word, bool loads, bool is_vector, uint32_t size)
{
    uint8_t data = data_register(word, is_vector);
    operation->verb = loads ? VERB_COPY : VERB_STORE;
    operation->memory.size = (uint8_t)size;
    operation->memory.reads = loads;
    operation->memory.writes = !loads;
    operation->vector_bits = is_vector && size >= 16 && !operation->memory.is_pc_relative ? 128 : 0;
    *(loads ? &operation->result : &operation->inputs[0]) = data;
    operation->has_constant = !loads && data == NO_REGISTER;
}

static void set_writeback(struct operation *operation, bool is_before)
{
    operation->memory.step = (int16_t)operation->memory.displacement;
    operation->memory.displacement *= is_before;
}

static void add_immediate(struct operation *operation, uint32_t word, uint64_t address)
{
    int64_t amount = (int64_t)BITS(21, 10) << (12 * BITS(22, 22));
    operation->sets_flags = BITS(29, 29);
    operation->inputs[0] = (uint8_t)BITS(9, 5);
    operation->result = operation->sets_flags ? general(BITS(4, 0)) : (uint8_t)BITS(4, 0);
    operation->verb = operation->result == NO_REGISTER ? VERB_COMPARE : VERB_ADDRESS;
    set_constant(operation, amount);
    set_address(operation, operation->inputs[0], NO_REGISTER, 0, BITS(30, 30) ? -amount : amount);
}

static void add_register(struct operation *operation, uint32_t word, uint64_t address)
{
    bool is_extended = BITS(21, 21);
    uint32_t shift = is_extended ? BITS(12, 10) : BITS(15, 10);
    operation->sets_flags = BITS(29, 29);
    operation->inputs[0] = is_extended ? (uint8_t)BITS(9, 5) : general(BITS(9, 5));
    operation->inputs[1] = general(BITS(20, 16));
    operation->result = is_extended && !operation->sets_flags ? (uint8_t)BITS(4, 0) : general(BITS(4, 0));
    if (operation->result == NO_REGISTER) {
        operation->verb = VERB_COMPARE;
        operation->has_constant = operation->inputs[1] == NO_REGISTER;
    } else if (!BITS(30, 30) && shift <= 4 && (is_extended || !BITS(23, 22))) {
        operation->verb = VERB_ADDRESS;
        set_address(operation, operation->inputs[0], operation->inputs[1], shift, 0);
    }
}

static void move_wide(struct operation *operation, uint32_t word, uint64_t address)
{
    uint64_t value = (uint64_t)BITS(20, 5) << (16 * BITS(22, 21));
    operation->result = general(BITS(4, 0));
    operation->verb = BITS(30, 29) == 3 ? VERB_ADDRESS : VERB_COPY;
    /* movk fills in zeros that a movz left, so it adds. */
    if (operation->verb == VERB_ADDRESS)
        set_address(operation, operation->inputs[0] = operation->result, NO_REGISTER, 0, (int64_t)value);
    else
        set_constant(operation, (int64_t)(BITS(30, 30) ? value : ~value));
}

static int64_t bit_pattern(uint32_t word)
{
    uint32_t size = 64;
    while (size > 2 && !((BITS(22, 22) << 6 | (~BITS(15, 10) & 63)) & size))
        size /= 2;
    uint32_t ones = (BITS(15, 10) & (size - 1)) + 1, rotation = BITS(21, 16);
    uint64_t pattern = 0;
    for (uint32_t bit = 0; bit < 64; bit++)
        pattern |= (uint64_t)((bit + rotation) % size < ones) << bit;
    return (int64_t)(BITS(31, 31) ? pattern : (uint32_t)pattern);
}

static void logic(struct operation *operation, uint32_t word, uint64_t address)
{
    enum { ORR = 1, EOR, ANDS };
    bool is_immediate = BITS(28, 28), is_plain = is_immediate || (!BITS(21, 21) && !BITS(15, 10));
    operation->result = is_immediate && BITS(30, 29) != ANDS ? (uint8_t)BITS(4, 0) : general(BITS(4, 0));
    operation->sets_flags = BITS(30, 29) == ANDS;
    operation->inputs[0] = general(BITS(9, 5));
    if (is_immediate)
        set_constant(operation, bit_pattern(word));
    else
        operation_add_input(operation, general(BITS(20, 16)));
    if (is_plain && BITS(30, 29) == ORR && BITS(9, 5) == ZERO) {
        operation->verb = VERB_COPY;
        operation->has_constant = operation->inputs[0] == NO_REGISTER;
    } else if (is_plain && BITS(30, 29) == EOR) {
        operation->verb = VERB_XOR;
    } else if (operation->result == NO_REGISTER) {
        operation->verb = VERB_TEST;
    }
}

static void bit_field(struct operation *operation, uint32_t word, uint64_t address)
{
    uint32_t top = BITS(31, 31) ? 63 : 31, rotation = BITS(21, 16), last = BITS(15, 10);
    bool is_unsigned = BITS(30, 29) == 2, is_merge = BITS(30, 29) == 1;
    operation->result = general(BITS(4, 0));
    operation->inputs[0] = general(BITS(9, 5));
    if (is_merge)
        return;
    /* HotSpot decodes a reference that needs no shift by a shift of 0. */
    if (!rotation && (last == 31 || last == top)) {
        operation->verb = VERB_COPY;
    } else if (is_unsigned && last == top) {
        operation->verb = VERB_SHIFT_RIGHT;
        set_constant(operation, rotation);
    } else if (last < rotation && (last + 1 == rotation || last == 31)) {
        operation->verb = VERB_SHIFT_LEFT;
        set_constant(operation, top + 1 - rotation);
    }
}

static void relative_address(struct operation *operation, uint32_t word, uint64_t address)
{
    uint64_t target = 0;
    aarch64_relative_address(word, address, &target);
    set_address(operation, NO_REGISTER, NO_REGISTER, 0, (int64_t)target);
    /* adrp gives only a page. */
    operation->memory.is_pc_relative = BITS(27, 27) || !BITS(31, 31);
    operation->verb = VERB_ADDRESS;
    operation->result = general(BITS(4, 0));
    if (BITS(27, 27))
        set_transfer(operation, word, true, BITS(26, 26), 4U << (BITS(26, 26) ? BITS(31, 30) : BITS(30, 30)));
}

static void atomic_memory(struct operation *operation, uint32_t word, uint64_t address)
{
    bool is_swap = BITS(29, 29), is_acquiring_load = is_swap && BITS(15, 12) == 12;
    set_address(operation, (uint8_t)BITS(9, 5), NO_REGISTER, 0, 0);
    if (is_acquiring_load || (!is_swap && BITS(23, 23) && !BITS(21, 21))) {
        set_transfer(operation, word, is_acquiring_load || BITS(22, 22), false, 1U << BITS(31, 30));
        operation->is_release = operation->memory.writes;
        return;
    }
    bool is_exclusive = !is_swap && !BITS(23, 23), only_loads = is_exclusive && BITS(22, 22);
    operation->is_atomic = true;
    operation->memory.size = (uint8_t)(1 << BITS(31, 30));
    operation->memory.reads = !is_exclusive || only_loads;
    operation->memory.writes = !only_loads;
    operation->result = general(is_swap || only_loads ? BITS(4, 0) : BITS(20, 16));
}

static void load_or_store(struct operation *operation, uint32_t word, uint64_t address)
{
    bool is_vector = BITS(26, 26);
    uint32_t shift = is_vector && BITS(23, 23) ? 4 : BITS(31, 30);
    uint8_t base = (uint8_t)BITS(9, 5);
    if (BITS(24, 24)) {
        set_address(operation, base, NO_REGISTER, 0, (int64_t)BITS(21, 10) << shift);
    } else if (BITS(21, 21)) {
        set_address(operation, base, general(BITS(20, 16)), BITS(12, 12) * shift, 0);
    } else {
        set_address(operation, base, NO_REGISTER, 0, aarch64_signed_bits(word, 20, 12));
        if (BITS(10, 10))
            set_writeback(operation, BITS(11, 11));
    }
    if (!is_vector && shift == 3 && BITS(23, 22) == 2)
        operation->verb = VERB_PREFETCH;
    else
        set_transfer(operation, word, is_vector ? BITS(22, 22) : BITS(23, 22), is_vector, 1U << shift);
}

static void load_or_store_pair(struct operation *operation, uint32_t word, uint64_t address)
{
    bool is_vector = BITS(26, 26);
    uint32_t size = 4U << (is_vector ? BITS(31, 30) : BITS(31, 31));
    uint8_t second = data_register(word >> 10, is_vector);
    set_address(operation, (uint8_t)BITS(9, 5), NO_REGISTER, 0, aarch64_signed_bits(word, 21, 15) * size);
    if (BITS(23, 23))
        set_writeback(operation, BITS(24, 24));
    set_transfer(operation, word, BITS(22, 22), is_vector, size);
    operation->memory.size *= 2;
    operation->memory.is_pair = true;
    if (operation->memory.writes)
        operation->inputs[1] = second;
    else if (second != NO_REGISTER)
        operation->clobbers = UINT64_C(1) << second;
}

static void load_or_store_structures(struct operation *operation, uint32_t word, uint64_t address)
{
    static const uint8_t registers_by_opcode[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    uint32_t size = (8U << BITS(30, 30)) * registers_by_opcode[BITS(15, 12)];
    set_address(operation, (uint8_t)BITS(9, 5), NO_REGISTER, 0, 0);
    set_transfer(operation, word, BITS(22, 22), true, size);
    operation->vector_bits = (uint16_t)(64 << BITS(30, 30));
    if (BITS(23, 23) && BITS(20, 16) == ZERO)
        operation->memory.step = (int16_t)size;
    else if (BITS(23, 23))
        operation->clobbers = UINT64_C(1) << BITS(9, 5);
}

static void branch(struct operation *operation, uint32_t word, uint64_t address)
{
    static const uint8_t conditions[16] = {
        IF_EQUAL, IF_DIFFERENT, IF_UNSIGNED_ABOVE, IF_UNSIGNED_BELOW, [8] = IF_UNSIGNED_ABOVE, IF_UNSIGNED_BELOW};
    operation->reads_flags = BITS(30, 30);
    if (operation->reads_flags) {
        operation->condition = conditions[BITS(3, 0)];
        return;
    }
    operation->verb = BITS(25, 25) ? VERB_TEST : VERB_COMPARE;
    operation->inputs[0] = general(BITS(4, 0));
    operation->condition = BITS(24, 24) ? IF_DIFFERENT : IF_EQUAL;
    set_constant(operation, BITS(25, 25) ? (int64_t)(UINT64_C(1) << (BITS(31, 31) << 5 | BITS(23, 19))) : 0);
}

static void branch_to_register(struct operation *operation, uint32_t word, uint64_t address)
{
    operation->inputs[0] = general(BITS(9, 5));
}

static void fence(struct operation *operation, uint32_t word, uint64_t address)
{
    operation->verb = VERB_FENCE;
}

static void other_integer(struct operation *operation, uint32_t word, uint64_t address)
{
    bool is_conditional_compare = (word & 0x3fe00000) == 0x3a400000;
    operation->sets_flags = BITS(29, 29);
    operation->reads_flags = BITS(28, 24) == 0x1a && BITS(23, 22) != 3;
    operation->result = is_conditional_compare ? NO_REGISTER : general(BITS(4, 0));
    operation->inputs[0] = general(BITS(9, 5));
    operation->inputs[1] = general(BITS(20, 16));
    operation->opcode = word & ((word & 0x1f000000) == 0x1b000000 ? 0xffe08000 : 0xffe0fc00);
    operation->verb = (word & 0x7fe0f800) == 0x1ac00800 ? VERB_DIVIDE : VERB_OTHER;
    bool multiplies = BITS(28, 24) == 0x1b, has_one_source = (word & 0x5fe00000) == 0x5ac00000;
    if (has_one_source || (is_conditional_compare && BITS(11, 11)))
        operation->inputs[1] = NO_REGISTER;
    operation->addend = multiplies ? general(BITS(14, 10)) : NO_REGISTER;
    operation->effort = multiplies ? EFFORT_MULTIPLY : EFFORT_SIMPLE;
}

static void add_read(struct operation *operation, uint8_t reg)
{
    operation->reads |= reg == NO_REGISTER ? 0 : UINT64_C(1) << reg;
}

static void describe_float_work(struct operation *operation, uint32_t word)
{
    enum { ONE_SOURCE, TWO_SOURCES, THREE_SOURCES, ACCUMULATES };
    /* The first that matches decides. Any other instruction is taken to be simple, with one source. */
    static const struct {
        uint32_t mask, value;
        uint8_t sources, effort;
    } classes[] = {
        {0x5f000000, 0x1f000000, THREE_SOURCES, EFFORT_FLOAT_MULTIPLY}, /* fmadd and its kin */
        {0x5f207c00, 0x1e200800, TWO_SOURCES, EFFORT_FLOAT_MULTIPLY},   /* fmul, fnmul */
        {0x5f200c00, 0x1e200800, TWO_SOURCES, EFFORT_FLOAT_ADD},        /* fadd, fsub, fmax, fmin, fdiv */
        {0x5f200c00, 0x1e200c00, TWO_SOURCES, EFFORT_SIMPLE},           /* fcsel */
        {0x5f203c08, 0x1e202000, TWO_SOURCES, EFFORT_SIMPLE},           /* fcmp */
        {0x5f3ffc00, 0x1e21c000, ONE_SOURCE, EFFORT_DIVIDE},            /* fsqrt */
        {0x5f20fc00, 0x1e200000, ONE_SOURCE, EFFORT_CONVERT},           /* to and from integers */
        {0xbf20fc00, 0x0e20cc00, ACCUMULATES, EFFORT_FLOAT_MULTIPLY},   /* fmla, fmls */
        {0xbfa0fc00, 0x2e20dc00, TWO_SOURCES, EFFORT_FLOAT_MULTIPLY},   /* fmul */
        {0x9f20c400, 0x0e20c400, TWO_SOURCES, EFFORT_FLOAT_ADD},        /* other floating point on vectors */
        {0x9f20fc00, 0x0e209400, ACCUMULATES, EFFORT_MULTIPLY},         /* mla, mls */
        {0x9f20fc00, 0x0e209c00, TWO_SOURCES, EFFORT_MULTIPLY},         /* mul */
        {0x9f200400, 0x0e200400, TWO_SOURCES, EFFORT_SIMPLE},           /* other integer work on vectors */
        {0x9f200c00, 0x0e200000, TWO_SOURCES, EFFORT_SIMPLE},           /* widening and narrowing */
    };
    size_t at = 0;
    while (at < COUNT_OF(classes) && (word & classes[at].mask) != classes[at].value)
        at++;
    int sources = at < COUNT_OF(classes) ? classes[at].sources : ONE_SOURCE;
    operation->effort = at < COUNT_OF(classes) ? classes[at].effort : EFFORT_SIMPLE;
    bool is_from_general = (operation->effort == EFFORT_CONVERT && operation->result >= REGISTER_VECTOR) ||
                           (word & 0xbfe0ec00) == 0x0e000c00;
    bool is_constant = (word & 0x9ff80400) == 0x0f000400 || (word & 0x5f201c00) == 0x1e201000;
    if (!is_constant)
        add_read(operation, data_register(word >> 5, !is_from_general));
    if (sources != ONE_SOURCE)
        add_read(operation, data_register(word >> 16, true));
    if (sources >= THREE_SOURCES)
        add_read(operation, data_register(sources == ACCUMULATES ? word : word >> 10, true));
}

static void floating_or_vector(struct operation *operation, uint32_t word, uint64_t address)
{
    bool is_conversion = (word & 0x5f20fc00) == 0x1e200000, is_compare = (word & 0x5f203c00) == 0x1e202000;
    bool to_general =
        (is_conversion && (BITS(18, 16) & 6) != 2 && BITS(18, 16) != 7) || (word & 0xbfe0ec00) == 0x0e002c00;
    bool is_copy = (word & 0x9fe08400) == 0x0e000400 || (word & 0x9ff80400) == 0x0f000400 ||
                   ((word & 0xbfe0fc00) == 0x0ea01c00 && BITS(20, 16) == BITS(9, 5));
    operation->sets_flags = is_compare;
    if (!is_compare)
        operation->result = data_register(word, !to_general);
    operation->opcode = word & (BITS(28, 24) == 0x1f ? 0xffe08000 : 0xffe0fc00);
    operation->vector_bits = (uint16_t)(BITS(28, 28) || is_copy ? 0 : 64 << BITS(30, 30));
    if ((word & 0xff20fc00) == 0x1e201800 || (word & 0xbfa0fc00) == 0x2e20fc00)
        operation->verb = VERB_DIVIDE;
    describe_float_work(operation, word);
}

/* The code does not say how wide SVE's registers are. Those that count lanes write a general register. */
static void scalable(struct operation *operation, uint32_t word, uint64_t address)
{
    bool counts =
        (word & 0xff20c000) == 0x0420c000 || (word & 0xff20f000) == 0x04205000 || (word & 0xff30c000) == 0x25208000;
    operation->result = data_register(word, !counts);
    operation->sets_flags = BITS(31, 25) == 0x12;
    operation->vector_bits = counts ? 0 : VECTOR_SCALABLE;
}

static struct operation describe(struct bytes code, uint64_t address)
{
    static const struct {
        uint32_t mask, value;
        void (*describe)(struct operation *operation, uint32_t word, uint64_t address);
    } classes[] = {
        {.mask = 0x1f800000, .value = 0x11000000, .describe = add_immediate},
        {.mask = 0x1f000000, .value = 0x0b000000, .describe = add_register},
        {.mask = 0x1f800000, .value = 0x12800000, .describe = move_wide},
        {.mask = 0x1f800000, .value = 0x12000000, .describe = logic},
        {.mask = 0x1f000000, .value = 0x0a000000, .describe = logic},
        {.mask = 0x1f800000, .value = 0x13000000, .describe = bit_field},
        {.mask = 0x1f000000, .value = 0x10000000, .describe = relative_address},
        {.mask = 0x3b000000, .value = 0x18000000, .describe = relative_address},
        {.mask = 0x3f000000, .value = 0x08000000, .describe = atomic_memory},
        {.mask = 0x3f200c00, .value = 0x38200000, .describe = atomic_memory},
        {.mask = 0x3a000000, .value = 0x38000000, .describe = load_or_store},
        {.mask = 0x3a000000, .value = 0x28000000, .describe = load_or_store_pair},
        {.mask = 0xbf200000, .value = 0x0c000000, .describe = load_or_store_structures},
        {.mask = 0xff000000, .value = 0x54000000, .describe = branch},
        {.mask = 0x7c000000, .value = 0x34000000, .describe = branch},
        {.mask = 0xfe000000, .value = 0xd6000000, .describe = branch_to_register},
        {.mask = 0xfffff0df, .value = 0xd503309f, .describe = fence},
        {.mask = 0xfffff0ff, .value = 0xd50330df, .describe = fence},
        {.mask = 0x1e000000, .value = 0x1a000000, .describe = other_integer},
        {.mask = 0x1f800000, .value = 0x13800000, .describe = other_integer},
        {.mask = 0x0e000000, .value = 0x0e000000, .describe = floating_or_vector},
        {.mask = 0x1e000000, .value = 0x04000000, .describe = scalable},
    };
    struct operation operation = NO_OPERATION;
    uint32_t word = code.size >= sizeof word ? aarch64_word(code, 0) : 0;
    operation.opcode = word & 0xffc00000;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if ((word & classes[i].mask) == classes[i].value) {
            classes[i].describe(&operation, word, address);
            break;
        }
    }
    add_read(&operation, operation.inputs[0]);
    add_read(&operation, operation.inputs[1]);
    operation.effort = operation.verb == VERB_DIVIDE ? EFFORT_DIVIDE : operation.effort;
    return operation;
}

const struct semantics aarch64_semantics = {
    .describe = describe,
    .stack_pointer = SP,
    .call_result = 0,
    .frame_pointer = 29,
    .callee_saved = UINT64_C(0xfff) << 19 | UINT64_C(0xff) << (REGISTER_VECTOR + 8),
    .thread = 28,
    .heap_base = 27,
    .inline_cache = 9,
    .java_arguments = {1, 2, 3, 4, 5, 6, 7, 0},
    .java_argument_count = 8,
};
