#include "collect/sample/perf/perf_stacks.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/os/system.h"
#include "isa/isa.h"

/* As in x86's asm/perf_regs.h. The kernel writes them in this order. */
enum { REGISTER_BP = 1 << 6, REGISTER_SP = 1 << 7, REGISTER_IP = 1 << 8 };

enum { STACK_COPY_SIZE = 2048, NOTABLE_PERCENT = 2 };

void perf_stacks_request(struct perf_event_attr *attributes)
{
    attributes->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attributes->exclude_callchain_kernel = attributes->exclude_kernel; /* Else a plain user is refused. */
    if (!text_equal(isa_host_name(), "x86_64"))
        return;
    attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = REGISTER_BP | REGISTER_SP | REGISTER_IP;
    attributes->sample_stack_user = STACK_COPY_SIZE;
}

struct perf_stacks perf_stacks_open(struct writer *writer)
{
    AUTO_FREE char *depth = file_text("/proc/sys/kernel/perf_event_max_stack");
    writer_add_property(writer, "stack-depth", depth);
    return (struct perf_stacks){.repair.read_memory = system_read_memory};
}

void perf_stacks_read(struct perf_stacks *stacks, struct bytes bytes, struct perf_record *record)
{
    if (!record->chain.data)
        return;
    perf_record_read_callers(record, &stacks->chain);
    struct cursor cursor = cursor_over(bytes);
    cursor_take(&cursor, (size_t)(record->chain.data - bytes.data) + record->chain.size);
    if (cursor_u64(&cursor) != PERF_SAMPLE_REGS_ABI_64)
        return;
    struct user_state state;
    state.frame_pointer = cursor_u64(&cursor);
    state.stack_pointer = cursor_u64(&cursor);
    state.address = cursor_u64(&cursor);
    state.stack = cursor_take(&cursor, cursor_u64(&cursor));
    uint64_t filled = cursor_u64(&cursor);
    state.stack.size = MIN(state.stack.size, filled);
    if (!cursor.failed)
        stack_repair_sample(&stacks->repair, &record->sample, &state);
}

void perf_stacks_finish(const struct perf_stacks *stacks, struct writer *writer)
{
    const struct stack_repair *repair = &stacks->repair;
    if (100 * repair->unreadable > NOTABLE_PERCENT * repair->samples)
        writer_add_diagnostic(writer, "broken-stacks",
                              "In %s of the stacks, the caller of a function without a frame, such as memcpy, may be "
                              "left out: the process had ended, or could not be read, when hotasm came for its code. "
                              "Profile processes that live longer, as their own user or as root.",
                              text_share((double)repair->unreadable, (double)repair->samples).text);
}

void perf_stacks_free(struct perf_stacks *stacks)
{
    vector_free(&stacks->chain);
    stack_repair_free(&stacks->repair);
}
