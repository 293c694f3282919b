/*
 * Folded stacks, as flame graph tools read them: "outer;inner COUNT". The first event's samples are shared out among
 * the lines by weight, since their periods may differ.
 */
#include "base/text.h"
#include "view/common/report_view.h"
#include "view/common/sorted_stacks.h"
#include "view/export/share_rounding.h"

#include <inttypes.h>

enum { DRAINED_SIZE = 1 << 20 };

struct label {
    const char *method, *printable;
};

/* The methods of all frames, in the order of the alphabet. A frame's label is its index. */
struct labels {
    VECTOR(struct label) all;
    struct map numbers; /* A number is an index plus 1. */
    struct arena arena;
};

static const char *printable_name(struct arena *arena, const char *name)
{
    AUTO(buffer_free) struct buffer printable = {0};
    AUTO(buffer_free) struct buffer escaped = {0};
    text_add_printable(&printable, name, false);
    for (size_t i = 0; i < printable.size; i++)
        if (printable.data[i] == ';')
            buffer_print(&escaped, "\\x3b");
        else
            buffer_add_byte(&escaped, printable.data[i]);
    return arena_format(arena, "%s", buffer_text(&escaped));
}

static void collect_methods(struct labels *labels, const struct frame *frame)
{
    for (; frame; frame = frame->caller) {
        if (!map_get(&labels->numbers, (uintptr_t)frame->method, 0))
            vector_push(&labels->all,
                        {.method = frame->method, .printable = printable_name(&labels->arena, frame->method)});
        map_set(&labels->numbers, (uintptr_t)frame->method, 0, 1);
    }
}

static int alphabetically(const void *left, const void *right)
{
    return strcmp(((const struct label *)left)->printable, ((const struct label *)right)->printable);
}

static void find_labels(struct labels *labels, const struct report *report)
{
    const struct calls *calls = &report->profile->calls;
    for (size_t i = 0; i < calls->sites.count; i++)
        collect_methods(labels, report->site_frames[i]);
    for (size_t i = 0; i < calls->paths.count; i++)
        collect_methods(labels, report->path_blames[i].frame);
    vector_sort(&labels->all, alphabetically);
    for (size_t i = 0; i < labels->all.count; i++)
        map_set(&labels->numbers, (uintptr_t)labels->all.items[i].method, 0, i + 1);
}

static void labels_free(struct labels *labels)
{
    vector_free(&labels->all);
    map_free(&labels->numbers);
    arena_free(&labels->arena);
}

static void add_frames(label_vector *stack, const struct labels *labels, const struct frame *frame)
{
    for (; frame; frame = frame->caller)
        vector_push(stack, (uint32_t)map_get(&labels->numbers, (uintptr_t)frame->method, 0) - 1);
}

static void sort_stacks(struct sorted_stacks *stacks, const struct report *report, const struct labels *labels)
{
    const struct calls *calls = &report->profile->calls;
    AUTO(vector_free) label_vector stack = {0};
    for (uint32_t i = 0; i < calls->paths.count; i++) {
        if (calls->paths.items[i].event)
            continue;
        add_frames(&stack, labels, report->path_blames[i].frame);
        struct caller_walk walk = calls_walk(calls, &calls->paths.items[i]);
        for (const struct call_site *site; (site = caller_walk_next(&walk));)
            add_frames(&stack, labels, report->site_frames[site - calls->sites.items]);
        sorted_stacks_add(stacks, i, &stack);
    }
    sorted_stacks_sort(stacks);
}

static void add_line(struct buffer *out, const struct labels *labels, const struct sorted_stack *stack, uint64_t count)
{
    for (struct cursor frames = sorted_stack_labels(stack); cursor_left(&frames);) {
        buffer_print(out, labels->all.items[cursor_varint(&frames)].printable);
        buffer_add_byte(out, cursor_left(&frames) ? ';' : ' ');
    }
    buffer_printf(out, "%" PRIu64 "\n", count);
}

static bool is_last_of_line(const struct sorted_stacks *stacks, const struct sorted_stack *stack)
{
    return stack == vector_last(&stacks->all) || stack[1].size != stack->size ||
           memcmp(stack[1].labels, stack->labels, stack->size) != 0;
}

static uint32_t innermost_label(const struct sorted_stack *stack)
{
    uint64_t label = 0;
    for (struct cursor frames = sorted_stack_labels(stack); cursor_left(&frames);)
        label = cursor_varint(&frames);
    return (uint32_t)label;
}

/* The lines under one caller are neighbours, and those of one innermost method are a group, so both sums are right. */
static uint64_t *count_lines(const struct sorted_stacks *stacks, const struct profile *profile, size_t label_count)
{
    AUTO(vector_free) VECTOR(struct weighted_item) lines = {0};
    struct tally total = stacks->all.count ? profile->events.items->total : (struct tally){0};
    struct weighted_item line = {0};
    vector_each (stack, &stacks->all) {
        struct tally own = profile->calls.paths.items[stack->path].tally;
        line.weight += (double)(total.weight ? own.weight : own.samples);
        line.own_count += own.samples;
        if (!is_last_of_line(stacks, stack))
            continue;
        line.group = innermost_label(stack);
        vector_push(&lines, line);
        line = (struct weighted_item){0};
    }
    return shares_round(lines.items, lines.count, MAX(label_count, 1), total.samples);
}

void folded_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    AUTO(labels_free) struct labels labels = {0};
    AUTO(sorted_stacks_free) struct sorted_stacks stacks = {0};
    find_labels(&labels, report);
    sort_stacks(&stacks, report, &labels);
    AUTO_FREE uint64_t *counts = count_lines(&stacks, report->profile, labels.all.count);
    size_t line = 0;
    vector_each (stack, &stacks.all) {
        uint64_t count = is_last_of_line(&stacks, stack) ? counts[line++] : 0;
        if (count)
            add_line(out, &labels, stack, count);
        if (options->drain.take && out->size >= DRAINED_SIZE) {
            options->drain.take(options->drain.context, buffer_bytes(out));
            out->size = 0;
        }
    }
}
