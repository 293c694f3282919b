#include "analyze/report/tables.h"

#include "base/text.h"

static bool same_row(const struct row *a, const struct row *b)
{
    return a->name == b->name && a->signature == b->signature && a->origin == b->origin && a->file == b->file &&
           a->line == b->line && a->kind == b->kind && a->code == b->code;
}

/* The strings of `key` are interned. */
static void add_to_row(struct report *report, struct map *rows, row_table *to, struct row key,
                       const struct tally *tally)
{
    const uint64_t parts[] = {(uintptr_t)to,         (uintptr_t)key.name, (uintptr_t)key.signature,
                              (uintptr_t)key.origin, (uintptr_t)key.file, key.line,
                              (uintptr_t)key.code};
    uint64_t hash = hash_bytes(parts, sizeof parts), number, collisions = 0;
    while ((number = map_get(rows, hash, collisions)) &&
           !(number <= to->count && same_row(&to->items[number - 1], &key)))
        collisions++;
    if (!number) {
        key.tally = arena_zeroed(&report->arena, report->event_count, sizeof *key.tally);
        key.event_count = report->event_count;
        key.order = to->count;
        vector_push(to, key);
        map_set(rows, hash, collisions, number = to->count);
    }
    tallies_add(to->items[number - 1].tally, tally, report->event_count);
}

/* Returns a row with the names of one method of the code's line table. `known` keeps them, since interning is slow. */
static struct row row_of_method(struct arena *arena, const struct line_table *lines, uint32_t index, struct row *known)
{
    const struct line_method *method = &lines->methods.items[index];
    if (!known[index].name)
        known[index] = (struct row){.name = arena_intern(arena, *method->name ? method->name : "[unnamed]"),
                                    .signature = arena_intern(arena, method->signature),
                                    .file = arena_intern(arena, method->file)};
    return known[index];
}

/* The interpreter's instructions have no lines, so skid does not matter. A sample counts for the method that they ran.
 */
static void add_interpreted(struct report *report, struct map *rows, struct analysis_cache *cache,
                            const struct code *code)
{
    AUTO_FREE struct tally *tally = memory_zeroed(report->event_count, sizeof *tally);
    vector_each (address, &code->sampled_addresses) {
        struct call_site site = {.code = code, .offset = address->offset};
        if (address->interpreted)
            site = report->profile->calls.sites.items[address->interpreted - 1];
        const struct frame *frame = analysis_cache_frame_at(cache, site.code, site.offset);
        struct row method = {.name = site.code->name, .signature = site.code->signature, .origin = code->origin};
        tally[address->event] = address->tally;
        add_to_row(report, rows, &report->innermost, (struct row){.name = frame->method, .signature = frame->signature},
                   tally);
        add_to_row(report, rows, &report->lines,
                   (struct row){.name = frame->method, .file = frame->file, .line = frame->line}, tally);
        add_to_row(report, rows, &report->origins, (struct row){.name = code->origin, .kind = code->kind}, tally);
        add_to_row(report, rows, &report->methods, method, tally);
        add_to_row(report, rows, &report->compilations, method, tally);
        tally[address->event] = (struct tally){0};
    }
}

void tables_add(struct report *report, struct map *rows, struct analysis_cache *cache,
                const struct decoded_code *decoded)
{
    const struct code *code = decoded->code;
    if (code->producer == PRODUCER_INTERPRETER) {
        add_interpreted(report, rows, cache, code);
        return;
    }
    const struct line_table *lines = decoded->lines;
    AUTO_FREE struct tally *sum = memory_zeroed(report->event_count, sizeof *sum);
    AUTO_FREE struct row *known = memory_zeroed(lines->methods.count, sizeof *known);
    vector_each (sampled, &decoded->sampled) {
        if (!tallies_have_any(sampled->blamed, report->event_count))
            continue;
        tallies_add(sum, sampled->blamed, report->event_count);
        /* Code without a line still has a row, so that the table adds up. */
        struct row line = {.name = code->name, .signature = code->signature};
        uint32_t frame = line_table_frame_at(lines, decoded->instructions.items[sampled->instruction].offset);
        if (frame != NO_FRAME) {
            line = row_of_method(&report->profile->store->arena, lines, lines->frames.items[frame].method, known);
            line.line = lines->frames.items[frame].line;
        }
        add_to_row(report, rows, &report->innermost, (struct row){.name = line.name, .signature = line.signature},
                   sampled->blamed);
        line.signature = NULL;
        add_to_row(report, rows, &report->lines, line, sampled->blamed);
    }
    struct row method = {.name = code->name, .signature = code->signature, .origin = code->origin};
    add_to_row(report, rows, &report->origins, (struct row){.name = code->origin, .kind = code->kind}, sum);
    add_to_row(report, rows, &report->methods, method, sum);
    method.code = code->kind == KIND_JIT || code->flags & CODE_HAS_TIER ? code : NULL;
    add_to_row(report, rows, &report->compilations, method, sum);
}

static int hottest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = tallies_compare(a->tally, b->tally, a->event_count);
    order = order ? order : text_compare(a->name, b->name);
    ORDER_BY(order, 0);
    ORDER_BY(a->line, b->line);
    ORDER_BY(a->order, b->order);
    return 0;
}

void tables_sort(struct report *report)
{
    row_table *const all[] = {&report->origins, &report->methods, &report->compilations, &report->innermost,
                              &report->lines};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        vector_sort(all[i], hottest_first);
}
