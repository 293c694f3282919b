#include "capture/go/go_frames.h"

#include "base/text.h"

/* The scheduler runs on the thread's own stack from its top, and never returns to the goroutine that it came from. */
static bool starts_scheduler(const struct go_function *function)
{
    return text_equal(function->name, "runtime.mcall") || text_equal(function->name, "runtime.morestack") ||
           text_equal(function->name, "runtime.clone");
}

static struct rule_value saved_at(uint8_t number, int64_t offset)
{
    return (struct rule_value){.number = number, .base = NO_DWARF_REGISTER, .is_in_memory = true, .offset = offset};
}

bool go_frame_rule(const struct go_table *table, const struct call_convention *convention, uint64_t address,
                   struct arena *arena, struct frame_rule *rule)
{
    struct go_function function;
    if (!table->function_count || !go_table_function(table, go_table_number_at(table, address), &function) ||
        address < function.start || address >= function.end)
        return false;
    struct go_runs depths = go_runs_start(table, function.depth_runs);
    while (depths.end <= address - function.start)
        if (!go_runs_next(&depths))
            return false;
    /* On AArch64, the return address is at the bottom of a frame, and the frame pointer is just under that. */
    int64_t size = (int64_t)depths.value + (convention->has_link_register ? 0 : STACK_WORD);
    int64_t return_offset = convention->has_link_register ? -size : -STACK_WORD;
    const struct rule_value saved[] = {saved_at(convention->return_column, return_offset),
                                       saved_at(convention->frame_pointer, return_offset - STACK_WORD)};
    *rule = (struct frame_rule){.frame_address = {.base = convention->stack_pointer, .offset = size},
                                .saved = arena_copy(arena, saved, sizeof saved),
                                .saved_count = depths.value ? COUNT_OF(saved) : !convention->has_link_register,
                                .is_outermost = function.is_outermost || starts_scheduler(&function),
                                .switches_stacks = function.switches_stacks};
    return depths.value >= 0;
}
