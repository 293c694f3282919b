#include "recording/samples.h"

struct caller sample_caller(const struct sample *sample, uint32_t index)
{
    bool enters_kernel = index == sample->kernel_caller_count && sample->mode != MODE_USER;
    enum caller_kind user_kind = enters_kernel ? CALLER_INTERRUPTED : CALLER_USER;
    return (struct caller){.address = sample->callers[index],
                           .outer = 0,
                           .kind = index < sample->kernel_caller_count ? CALLER_KERNEL : user_kind};
}

struct sample sample_at_caller(const struct sample *sample, struct caller caller)
{
    return (struct sample){.time = sample->time,
                           .address = caller_site(caller),
                           .pid = sample->pid,
                           .tid = sample->tid,
                           .mode = caller.kind == CALLER_KERNEL ? MODE_KERNEL : MODE_USER};
}

/* A block in the layout of version 1 has its time unit where a tagged block has this, and a unit is never 0. */
enum { TAGGED_LAYOUT = 0 };
enum { BLOCK_LIMIT = 1 << 20 };

struct block_to_encode {
    const struct sample *samples;
    size_t count;
    uint64_t time_unit;
    const struct stack_tree *stacks;
};

/* Decoders work on a copy of their cursor, which the compiler can keep in registers while they write to this. */
struct decoded_block {
    struct sample *samples;
    size_t count;
    uint64_t time_unit;
    struct stack_tree *stacks;
};

struct column {
    uint64_t tag;
    /* Appends the column's values. If it appends nothing, the block leaves the column out. */
    void (*encode)(struct buffer *out, const struct column *column, const struct block_to_encode *block);
    void (*decode)(struct cursor *in, const struct column *column, const struct decoded_block *block);
    size_t field;    /* The general codings keep their values at this offset in struct sample. */
    uint8_t largest; /* A column of bytes reads any larger value as this one. */
    bool is_required;
};

static void encode_times(struct buffer *out, const struct column *column, const struct block_to_encode *block)
{
    uint64_t previous = 0, unit = block->time_unit;
    for (size_t i = 0; i < block->count; i++) {
        uint64_t time = block->samples[i].time / unit + (block->samples[i].time % unit != 0);
        buffer_add_signed(out, (int64_t)(time - previous));
        previous = time;
    }
}

static void decode_times(struct cursor *in, const struct column *column, const struct decoded_block *block)
{
    uint64_t time = 0, unit = block->time_unit;
    struct cursor own = *in;
    for (struct sample *sample = block->samples, *end = sample + block->count; sample < end; sample++) {
        time += (uint64_t)cursor_signed(&own);
        sample->time = time * unit;
    }
    *in = own;
}

/* User and kernel addresses are far apart, so each address is stored as a step from the last one in its own mode. */
static void encode_addresses(struct buffer *out, const struct column *column, const struct block_to_encode *block)
{
    uint64_t previous[MODE_OTHER + 1] = {0};
    for (const struct sample *sample = block->samples; sample < block->samples + block->count; sample++) {
        buffer_add_signed(out, (int64_t)(sample->address - previous[sample->mode]));
        previous[sample->mode] = sample->address;
    }
}

static void decode_addresses(struct cursor *in, const struct column *column, const struct decoded_block *block)
{
    uint64_t previous[MODE_OTHER + 1] = {0};
    struct cursor own = *in;
    for (struct sample *sample = block->samples, *end = sample + block->count; sample < end; sample++)
        sample->address = previous[sample->mode] += (uint64_t)cursor_signed(&own);
    *in = own;
}

static void encode_stacks(struct buffer *out, const struct column *column, const struct block_to_encode *block)
{
    if (block->stacks && block->stacks->innermost.count)
        stack_tree_encode(out, block->stacks);
}

static void decode_stacks(struct cursor *in, const struct column *column, const struct decoded_block *block)
{
    if (block->stacks)
        stack_tree_decode(in, block->count, block->stacks);
    else
        cursor_rest(in);
}

static void encode_numbers(struct buffer *out, const struct column *column, const struct block_to_encode *block)
{
    size_t start = out->size;
    uint64_t previous = 0, any_bits = 0;
    for (size_t i = 0; i < block->count; i++) {
        uint64_t value;
        memcpy(&value, (const char *)&block->samples[i] + column->field, sizeof value);
        buffer_add_signed(out, (int64_t)(value - previous));
        any_bits |= previous = value;
    }
    out->size = any_bits ? out->size : start;
}

static void decode_numbers(struct cursor *in, const struct column *column, const struct decoded_block *block)
{
    uint64_t value = 0;
    struct cursor own = *in;
    char *field = (char *)block->samples + column->field;
    for (size_t left = block->count; left; left--, field += sizeof *block->samples) {
        value += (uint64_t)cursor_signed(&own);
        memcpy(field, &value, sizeof value);
    }
    *in = own;
}

static void encode_bytes(struct buffer *out, const struct column *column, const struct block_to_encode *block)
{
    uint8_t *values = buffer_reserve(out, block->count), any_bits = 0;
    for (size_t i = 0; i < block->count; i++)
        any_bits |= values[i] = ((const uint8_t *)&block->samples[i])[column->field];
    out->size += any_bits ? block->count : 0;
}

static void decode_bytes(struct cursor *in, const struct column *column, const struct decoded_block *block)
{
    struct bytes values = cursor_take(in, block->count);
    for (size_t i = 0; i < values.size; i++)
        ((uint8_t *)&block->samples[i])[column->field] = MIN(values.data[i], column->largest);
}

/* The general codings serve any field of struct sample of the right type. A column of zeros is left out. */
// clang-format off
#define NUMBERS(member) \
    .encode = encode_numbers, .decode = decode_numbers, \
    .field = _Generic((struct sample){0}.member, uint64_t: offsetof(struct sample, member))
#define BYTES_UP_TO(limit, member) \
    .encode = encode_bytes, .decode = decode_bytes, .largest = (limit), \
    .field = _Generic((struct sample){0}.member, uint8_t: offsetof(struct sample, member), \
                                                 bool: offsetof(struct sample, member))
// clang-format on

/*
 * The tags are part of the format, and docs/recording-format.md lists them. Columns are decoded in this order, whatever
 * their order in the block, so a column may depend on those above it.
 */
static const struct column columns[] = {
    {.tag = 1, .is_required = true, .encode = encode_times, .decode = decode_times},
    {.tag = 2, BYTES_UP_TO(MODE_OTHER, mode)},
    {.tag = 3, BYTES_UP_TO(true, exact)},
    {.tag = 4, .is_required = true, .encode = encode_addresses, .decode = decode_addresses},
    {.tag = 5, NUMBERS(period)},
    {.tag = 6, .encode = encode_stacks, .decode = decode_stacks},
    {.tag = 7, BYTES_UP_TO(STACK_END_OTHER, stack_end)},
    {.tag = 8, NUMBERS(bytecode)},
    {.tag = 9, BYTES_UP_TO(true, is_on_monitor)},
};

void samples_encode(struct buffer *out, const struct sample *samples, size_t count, uint64_t time_unit,
                    const struct stack_tree *stacks)
{
    const uint64_t head[] = {samples->pid, samples->tid, samples->event, TAGGED_LAYOUT, time_unit, count};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        buffer_add_varint(out, head[i]);
    struct block_to_encode block = {.samples = samples, .count = count, .time_unit = time_unit, .stacks = stacks};
    AUTO(buffer_free) struct buffer values = {0};
    for (const struct column *column = columns; column < columns + COUNT_OF(columns); column++) {
        values.size = 0;
        column->encode(&values, column, &block);
        if (values.size) {
            buffer_add_varint(out, column->tag);
            buffer_add_blob(out, buffer_bytes(&values));
        }
    }
}

static bool decode_tagged_columns(struct cursor *in, const struct decoded_block *block)
{
    struct bytes values[COUNT_OF(columns)] = {0};
    bool is_present[COUNT_OF(columns)] = {0};
    while (cursor_left(in)) {
        uint64_t tag = cursor_varint(in);
        struct bytes blob = cursor_blob(in);
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            if (columns[i].tag != tag)
                continue;
            if (is_present[i])
                return false;
            is_present[i] = true;
            values[i] = blob;
        }
    }
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        struct cursor column = cursor_over(values[i]);
        if (is_present[i])
            columns[i].decode(&column, &columns[i], block);
        if (column.failed || cursor_left(&column) || (columns[i].is_required && !is_present[i]))
            return false;
    }
    return !in->failed;
}

/* Version 1 has four columns without tags or sizes, and then perhaps the stacks. One byte holds two fields. */
static bool decode_untagged_columns(struct cursor *in, const struct decoded_block *block)
{
    enum { FLAG_MODE = 3, FLAG_EXACT = 4 };
    decode_times(in, NULL, block);
    for (size_t i = 0; i < block->count; i++) {
        uint8_t flags = cursor_u8(in);
        block->samples[i].mode = MIN(flags & FLAG_MODE, MODE_OTHER);
        block->samples[i].exact = flags & FLAG_EXACT;
    }
    decode_addresses(in, NULL, block);
    decode_numbers(in, &(struct column){NUMBERS(period)}, block);
    decode_stacks(in, NULL, block);
    return !in->failed;
}

bool samples_decode(struct bytes block, sample_vector *samples, struct stack_tree *stacks)
{
    enum { SMALLEST_SAMPLE_SIZE = 2 }; /* Its time and its address take a byte each. */
    struct cursor in = cursor_over(block);
    uint64_t pid = cursor_varint(&in), tid = cursor_varint(&in), event = cursor_varint(&in);
    uint64_t layout = cursor_varint(&in), time_unit = layout == TAGGED_LAYOUT ? cursor_varint(&in) : layout;
    size_t count = cursor_count(&in, SMALLEST_SAMPLE_SIZE);
    samples->count = 0;
    if (stacks)
        stacks->callers.count = stacks->innermost.count = 0;
    if (pid > UINT32_MAX || tid > UINT32_MAX || event > UINT16_MAX || !time_unit || count > BLOCK_LIMIT)
        return false;
    samples->items = vector_grown(samples->items, &samples->capacity, count, sizeof *samples->items);
    for (size_t i = 0; i < count; i++)
        samples->items[i] = (struct sample){.pid = (uint32_t)pid, .tid = (uint32_t)tid, .event = (uint16_t)event};
    struct decoded_block decoded = {
        .samples = samples->items, .count = count, .time_unit = time_unit, .stacks = stacks};
    bool is_sound =
        layout == TAGGED_LAYOUT ? decode_tagged_columns(&in, &decoded) : decode_untagged_columns(&in, &decoded);
    samples->count = is_sound ? count : 0;
    return is_sound;
}
