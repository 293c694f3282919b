#include "recording/samples.h"

#include "recording/record.h"

enum { FLAG_MODE = 3, FLAG_EXACT = 4, COLUMNS = 4, BLOCK_LIMIT = 1 << 20 };

struct caller sample_caller(const struct sample *sample, uint32_t index)
{
    bool enters_kernel = index == sample->kernel_caller_count && sample->mode != MODE_USER;
    enum caller_kind user_kind = enters_kernel ? CALLER_INTERRUPTED : CALLER_USER;
    return (struct caller){sample->callers[index], 0, index < sample->kernel_caller_count ? CALLER_KERNEL : user_kind};
}

struct sample sample_at_caller(const struct sample *sample, struct caller caller)
{
    return (struct sample){.time = sample->time,
                           .address = caller_site(caller),
                           .pid = sample->pid,
                           .tid = sample->tid,
                           .mode = caller.kind == CALLER_KERNEL ? MODE_KERNEL : MODE_USER};
}

void samples_encode(struct buffer *out, const struct sample *samples, size_t count, uint64_t time_unit)
{
    const uint64_t head[] = {samples->pid, samples->tid, samples->event, time_unit, count};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        buffer_add_varint(out, head[i]);
    uint64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t time = samples[i].time / time_unit + (samples[i].time % time_unit != 0);
        buffer_add_signed(out, (int64_t)(time - previous));
        previous = time;
    }
    for (size_t i = 0; i < count; i++)
        buffer_add_byte(out, samples[i].mode | (samples[i].exact ? FLAG_EXACT : 0));
    /* User and kernel addresses are far apart, so each follows its own kind. */
    uint64_t last_address[FLAG_MODE + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add_signed(out, (int64_t)(samples[i].address - last_address[samples[i].mode]));
        last_address[samples[i].mode] = samples[i].address;
    }
    for (size_t i = 0; i < count; i++)
        buffer_add_signed(out, (int64_t)(samples[i].period - (i ? samples[i - 1].period : 0)));
}

bool samples_decode(struct bytes block, sample_vector *samples, struct stack_tree *stacks)
{
    struct cursor cursor = cursor_over(block);
    uint64_t pid = cursor_varint(&cursor), tid = cursor_varint(&cursor), event = cursor_varint(&cursor);
    uint64_t time_unit = cursor_varint(&cursor);
    size_t count = cursor_count(&cursor, COLUMNS);
    samples->count = 0;
    if (pid > UINT32_MAX || tid > UINT32_MAX || event > UINT16_MAX || count > BLOCK_LIMIT)
        return false;
    struct sample *out = samples->items = vector_grown(samples->items, &samples->capacity, count, sizeof *out);
    uint64_t time = 0, period = 0, last_address[FLAG_MODE + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        time += (uint64_t)cursor_signed(&cursor);
        out[i] = (struct sample){
            .time = time * time_unit, .pid = (uint32_t)pid, .tid = (uint32_t)tid, .event = (uint16_t)event};
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t flags = cursor_u8(&cursor);
        out[i].mode = MIN(flags & FLAG_MODE, MODE_OTHER);
        out[i].exact = flags & FLAG_EXACT;
    }
    for (size_t i = 0; i < count; i++)
        out[i].address = last_address[out[i].mode] += (uint64_t)cursor_signed(&cursor);
    for (size_t i = 0; i < count; i++)
        out[i].period = period += (uint64_t)cursor_signed(&cursor);
    if (stacks)
        stack_tree_decode(&cursor, count, stacks);
    samples->count = cursor.failed ? 0 : count;
    return !cursor.failed;
}
