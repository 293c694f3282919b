#include "fuzz.h"

#include "base/buffer.h"
#include "formats/dtrace_line.h"
#include "formats/dtrace_message.h"
#include "formats/dtrace_stacks.h"
#include "isa/isa.h"

static void follow_stacks(struct dtrace_stacks *stacks, const struct dtrace_line *line)
{
    dtrace_stacks_add(stacks, line);
    AUTO_FREE struct dtrace_stack *stack = line->kind == DTRACE_SAMPLE ? dtrace_stacks_take(stacks, line) : NULL;
    struct snapshot snapshot = snapshot_of_sample((struct sample){.mode = line->is_kernel ? MODE_KERNEL : MODE_USER});
    if (stack)
        dtrace_stack_fill(stack, stacks->convention, &snapshot);
    REQUIRE(snapshot.stack.size <= sizeof stack->words && snapshot.sample.caller_count <= COUNT_OF(stack->callers));
    touch(snapshot.stack.data, snapshot.stack.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer input = {0};
    AUTO(dtrace_stacks_free) struct dtrace_stacks stacks = {.convention = call_convention_find(isa_find("x86_64"))};
    buffer_add(&input, data, size);
    for (char *rest = buffer_text(&input), *each; (each = strsep(&rest, "\n"));) {
        AUTO_FREE char *text = string_copy(each);
        REQUIRE(dtrace_message_parse(text).count <= UINT32_MAX);
        struct dtrace_line line = dtrace_line_parse(text);
        follow_stacks(&stacks, &line);
        if (line.kind == DTRACE_KERNEL_NAME)
            REQUIRE(line.symbol.offset <= line.address);
        if (line.kind != DTRACE_MALFORMED && line.symbol.name)
            REQUIRE(*line.symbol.name && strstr(each, line.symbol.name));
    }
    return 0;
}
