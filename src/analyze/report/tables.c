#include "analyze/report/tables.h"

#include "base/text.h"

void tallies_add(struct tally *sums, const struct tally *more, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        tally_add(&sums[i], more[i]);
}

int tallies_compare(const struct tally *a, const struct tally *b, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        ORDER_BY(b[i].weight, a[i].weight);
    return 0;
}

static bool same_row(const struct row *a, const struct row *b)
{
    return a->name == b->name && a->signature == b->signature && a->source == b->source && a->file == b->file &&
           a->line == b->line && a->kind == b->kind && a->code == b->code;
}

/* The strings of `key` are interned. */
static void add_to_row(struct report *report, struct map *rows, table *to, struct row key, const struct tally *tally)
{
    const uint64_t parts[] = {(uintptr_t)to,         (uintptr_t)key.name, (uintptr_t)key.signature,
                              (uintptr_t)key.source, (uintptr_t)key.file, key.line,
                              (uintptr_t)key.code};
    uint64_t hash = hash_bytes(parts, sizeof parts), number, collisions = 0;
    while ((number = map_get(rows, hash, collisions)) &&
           !(number <= to->count && same_row(&to->items[number - 1], &key)))
        collisions++;
    if (!number) {
        key.tally = arena_zeroed(&report->profile->arena, report->event_count, sizeof *key.tally);
        key.event_count = report->event_count;
        key.order = to->count;
        vector_push(to, key);
        map_set(rows, hash, collisions, number = to->count);
    }
    tallies_add(to->items[number - 1].tally, tally, report->event_count);
}

bool tallies_have_any(const struct tally *tally, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        if (tally[i].samples)
            return true;
    return false;
}

/* Code without a line still has a row, so that the table adds up. */
static struct row origin_of(struct arena *arena, const struct study *study, uint32_t offset)
{
    uint32_t index = line_table_frame_at(&study->lines, offset);
    if (index == NO_FRAME)
        return (struct row){study->code->name, study->code->signature};
    const struct line_frame *frame = &study->lines.frames.items[index];
    const struct line_method *method = &study->lines.methods.items[frame->method];
    return (struct row){arena_intern(arena, *method->name ? method->name : "[unnamed]"),
                        arena_intern(arena, method->signature), .file = arena_intern(arena, method->file),
                        .line = frame->line};
}

void tables_add(struct report *report, struct map *rows, const struct study *study)
{
    const struct code *code = study->code;
    AUTO_FREE struct tally *sum = memory_zeroed(report->event_count, sizeof *sum);
    vector_each (hit, &study->hits) {
        if (!tallies_have_any(hit->blamed, report->event_count))
            continue;
        tallies_add(sum, hit->blamed, report->event_count);
        struct row origin =
            origin_of(&report->profile->arena, study, study->instructions.items[hit->instruction].offset);
        add_to_row(report, rows, &report->innermost, (struct row){origin.name, origin.signature}, hit->blamed);
        origin.signature = NULL;
        add_to_row(report, rows, &report->lines, origin, hit->blamed);
    }
    struct row method = {code->name, code->signature, code->source};
    add_to_row(report, rows, &report->sources, (struct row){code->source, .kind = code->kind}, sum);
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
    table *const all[] = {&report->sources, &report->methods, &report->compilations, &report->innermost,
                          &report->lines};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        vector_sort(all[i], hottest_first);
}
