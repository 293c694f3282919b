#include "profile/select/walked_code.h"

#include "base/clock.h"

void walked_code_add(walked_code *code, uint64_t pid, const struct observations *tables)
{
    vector_each (run, &tables->runs)
        vector_push(code, {.pid = pid, .start = run->address, .end = saturating_add(run->address, run->size)});
}

static int by_start(const void *left, const void *right)
{
    const struct walked_range *a = left, *b = right;
    ORDER_BY(a->pid, b->pid);
    ORDER_BY(a->start, b->start);
    return 0;
}

uint64_t walked_code_count_outside(walked_code *code, const struct selected_walks *walks)
{
    vector_sort(code, by_start);
    for (size_t i = 1; i < code->count; i++)
        if (code->items[i].pid == code->items[i - 1].pid)
            code->items[i].end = MAX(code->items[i].end, code->items[i - 1].end);
    uint64_t count = 0;
    vector_each (samples, &walks->own_samples) {
        size_t begun = vector_partition(
            code, range, range->pid < samples->pid || (range->pid == samples->pid && range->start <= samples->address));
        if (!begun || code->items[begun - 1].pid != samples->pid || code->items[begun - 1].end <= samples->address)
            count += samples->count;
    }
    return count;
}
