#include "capture/symbols/symbol_table.h"

static int by_start(const void *left, const void *right)
{
    ORDER_BY(((const struct symbol *)left)->start, ((const struct symbol *)right)->start);
    return 0;
}

static int by_preference(const struct symbol *a, const struct symbol *b)
{
    ORDER_BY(b->is_sized, a->is_sized);
    if (!a->name || !b->name)
        return !a->name - !b->name;
    ORDER_BY(a->is_local, b->is_local);
    ORDER_BY(strspn(a->name, "_"), strspn(b->name, "_"));
    ORDER_BY(strchr(a->name, '@') != NULL, strchr(b->name, '@') != NULL);
    ORDER_BY(strlen(a->name), strlen(b->name));
    return strcmp(a->name, b->name);
}

/* A table is often sealed again with a few more symbols, so only what follows its sorted part is sorted, and merged. */
static void sort_by_start(symbol_table *table)
{
    size_t sorted = MIN(table->count, 1);
    while (sorted < table->count && table->items[sorted - 1].start <= table->items[sorted].start)
        sorted++;
    size_t rest = table->count - sorted;
    if (!rest)
        return;
    AUTO_FREE struct symbol *added = memory_copy(table->items + sorted, rest * sizeof *added);
    qsort(added, rest, sizeof *added, by_start);
    for (size_t to = table->count; rest;)
        table->items[--to] =
            sorted && table->items[sorted - 1].start > added[rest - 1].start ? table->items[--sorted] : added[--rest];
}

/* What follows an at sign is only a version. */
static bool are_aliases(const struct symbol *a, const struct symbol *b)
{
    if (!a->name || !b->name || !a->is_sized || !b->is_sized)
        return false;
    size_t length = strcspn(a->name, "@");
    return length != strcspn(b->name, "@") || memcmp(a->name, b->name, length) != 0;
}

void symbol_table_seal(symbol_table *table)
{
    sort_by_start(table);
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct symbol symbol = table->items[i], *last = kept ? &table->items[kept - 1] : NULL;
        if (symbol.end <= symbol.start)
            continue;
        if (last && last->start == symbol.start) {
            bool has_aliases = last->has_aliases || symbol.has_aliases || are_aliases(last, &symbol);
            if (by_preference(&symbol, last) < 0)
                *last = symbol;
            last->has_aliases = has_aliases;
            continue;
        }
        /* A label or a second entry point inside a function does not split it. */
        if (last && last->is_sized && symbol.start < last->end && (!symbol.is_sized || symbol.end < last->end))
            continue;
        if (last)
            last->end = MIN(last->end, symbol.start);
        table->items[kept++] = symbol;
    }
    table->count = kept;
}

const struct symbol *symbol_table_find(const symbol_table *table, uint64_t address)
{
    size_t started = vector_partition(table, symbol, symbol->start <= address);
    return started && address < table->items[started - 1].end ? &table->items[started - 1] : NULL;
}

void symbol_table_clip_to_gap(const symbol_table *table, uint64_t address, uint64_t *start, uint64_t *end)
{
    size_t started = vector_partition(table, symbol, symbol->start <= address);
    if (started)
        *start = MAX(*start, table->items[started - 1].end);
    if (started < table->count)
        *end = MIN(*end, table->items[started].start);
}
