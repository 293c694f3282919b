#include "analyze/jit/deoptimisation_table.h"

#include "base/text.h"

struct sums {
    deoptimisation_table rows;
    struct map row_numbers;
    /* These count a row's discards for each entry into the method, and the most of those, in each JVM. */
    struct map by_entry, most;
};

static struct deoptimisation_row *row_for(struct sums *sums, const struct deoptimisation *each,
                                          enum deoptimisation_grouping grouping)
{
    const struct deoptimisation_record *record = &each->record;
    const uint64_t identity[] = {(uintptr_t)record->signature,
                                 record->cause,
                                 (uintptr_t)record->reason,
                                 (uintptr_t)record->site_method,
                                 record->site_line ? 0 : record->site_bytecode,
                                 record->site_line,
                                 record->line};
    uint64_t key = hash_bytes(identity, grouping == BY_METHOD ? sizeof *identity : sizeof identity);
    if (!map_get(&sums->row_numbers, (uintptr_t)record->method, key)) {
        vector_push(&sums->rows,
                    {.first = *record, .runtime = each->runtime, .time_left = each->time_left, .is_logged = true});
        map_set(&sums->row_numbers, (uintptr_t)record->method, key, sums->rows.count);
    }
    return &sums->rows.items[map_get(&sums->row_numbers, (uintptr_t)record->method, key) - 1];
}

static void add_discard(struct sums *sums, struct deoptimisation_row *row, const struct deoptimisation *each)
{
    const uint64_t owner[] = {(uint64_t)(row - sums->rows.items), each->recording, each->record.pid};
    uint64_t key = hash_bytes(owner, sizeof owner), count = map_get(&sums->by_entry, key, each->record.entry) + 1;
    map_set(&sums->by_entry, key, each->record.entry, count);
    row->compilations++;
    row->compile_time += each->record.compile_time;
    if (count > map_get(&sums->most, key, 0)) {
        map_set(&sums->most, key, 0, count);
        row->discards++;
    }
}

static int commonest_first(const void *left, const void *right)
{
    const struct deoptimisation_row *a = left, *b = right;
    ORDER_BY(MAX(b->discards, b->traps), MAX(a->discards, a->traps));
    ORDER_BY(b->compilations, a->compilations);
    ORDER_BY(a->first.time, b->first.time);
    ORDER_BY(a->first.compile_id, b->first.compile_id);
    return text_compare(a->first.method, b->first.method);
}

deoptimisation_table deoptimisations_sum(const struct jit_decisions *decisions, enum deoptimisation_grouping grouping)
{
    struct sums sums = {0};
    vector_each (each, &decisions->deoptimisations) {
        const struct deoptimisation_record *record = &each->record;
        struct deoptimisation_row *row = row_for(&sums, each, grouping);
        row->first.time = MIN(row->first.time, record->time);
        row->first.file = row->first.file ? row->first.file : record->file;
        row->last_time = MAX(row->last_time, record->time);
        row->time_left = MIN(row->time_left, each->time_left);
        row->traps += record->cause == CAUSE_TRAP ? record->count : 0;
        row->is_logged &= (record->flags & DEOPTIMISATION_IS_LOGGED) != 0;
        if (record->flags & DEOPTIMISATION_DISCARDS)
            add_discard(&sums, row, each);
    }
    map_free(&sums.row_numbers);
    map_free(&sums.by_entry);
    map_free(&sums.most);
    vector_sort(&sums.rows, commonest_first);
    return sums.rows;
}

deoptimisation_table deoptimisations_sum_in(const struct jit_decisions *decisions, const struct runtime *runtime,
                                            enum deoptimisation_grouping grouping)
{
    AUTO(jit_decisions_free) struct jit_decisions own = {0};
    vector_each (each, &decisions->deoptimisations)
        if (each->runtime == runtime)
            vector_push(&own.deoptimisations, *each);
    return deoptimisations_sum(&own, grouping);
}
