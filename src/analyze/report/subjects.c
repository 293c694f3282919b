#include "analyze/report/subjects.h"

#include "base/text.h"

struct subject_adder {
    struct report *report;
    struct map *numbers;
    struct analysis_cache *cache;
    const struct code_analysis *analysis;

    struct map weights; /* It has the weight so far of each row at each instruction. */
};

/* Returns the call that an instruction makes or prepares, or NO_INDEX if it belongs to its own method's frame. */
static uint32_t call_of(const struct code_analysis *analysis, uint32_t index)
{
    bool loads_cache = analysis->facts[index].kinds & NOTE_BIT(NOTE_INLINE_CACHE) && index + 1 < analysis->count &&
                       analysis_instruction(analysis, index + 1)->flow == FLOW_CALL;
    if (loads_cache)
        return index + 1;
    return analysis_instruction(analysis, index)->flow == FLOW_CALL ? index : NO_INDEX;
}

/* What a callee spends on entering and leaving belongs to its caller's site, which only a stack tells. */
static struct subject_row call_site_of(const struct subject_adder *adder, const struct time_piece *piece)
{
    struct subject_row row = {.kind = SUBJECT_CALL_SITE};
    const struct code_analysis *analysis = adder->analysis;
    bool is_stub = piece->code->kind == KIND_RUNTIME && !(piece->code->flags & CODE_NATIVE_WRAPPER);
    uint32_t call = analysis && piece->code->kind != KIND_RUNTIME ? call_of(analysis, piece->instruction) : NO_INDEX;
    if (call != NO_INDEX) {
        const char *callee = analysis_target(analysis, call);
        row.name = callee && !strstr(callee, "table stub") ? arena_intern(&adder->report->profile->store->arena, callee)
                                                           : NULL;
        row.frame =
            analysis_cache_frame_at(adder->cache, piece->code, analysis->decoded->instructions.items[call].offset);
        return row;
    }
    struct caller_walk walk =
        piece->path ? calls_walk(&adder->report->profile->calls, piece->path) : (struct caller_walk){0};
    const struct call_site *site = caller_walk_next(&walk);
    row.frame = site ? analysis_cache_call_frame(adder->cache, site) : NULL;
    row.name = is_stub && site ? NULL : piece->code->name;
    return row;
}

/* Returns a row without a name and a frame if the piece has no subject. */
static struct subject_row subject_of(const struct subject_adder *adder, const struct time_piece *piece)
{
    if (piece->time.kind == TIME_CALLS)
        return call_site_of(adder, piece);
    note_set kinds = piece->subject ? adder->analysis->facts[piece->instruction].kinds : 0;
    if (piece->time.kind == TIME_ALLOCATION && kinds & NOTE_BIT(NOTE_ALLOCATION))
        return (struct subject_row){.kind = SUBJECT_ALLOCATED_CLASS, .name = piece->subject};
    if (piece->time.kind == TIME_CHECKS && kinds & NOTE_BIT(NOTE_TYPE_CHECK))
        return (struct subject_row){.kind = SUBJECT_CHECKED_CLASS, .name = piece->subject};
    return (struct subject_row){.kind = SUBJECT_FIELD, .name = kinds & NOTE_BIT(NOTE_FIELD) ? piece->subject : NULL};
}

static uint64_t number_of_row(struct subject_adder *adder, struct subject_row key)
{
    struct report *report = adder->report;
    uint64_t first = (uintptr_t)(key.frame ? key.frame->method : key.name),
             second = key.frame ? (uint64_t)key.frame->line << 32 | (uint32_t)key.frame->bci << 3 | 4 : key.kind,
             number = map_get(adder->numbers, first, second);
    if (!number) {
        key.tally = arena_zeroed(&report->arena, report->event_count, sizeof *key.tally);
        key.event_count = report->event_count;
        key.order = report->time_totals.subjects.count;
        vector_push(&report->time_totals.subjects, key);
        map_set(adder->numbers, first, second, number = report->time_totals.subjects.count);
    }
    return number;
}

static void add_piece(struct subject_adder *adder, const struct time_piece *piece)
{
    struct subject_row key = subject_of(adder, piece);
    if (!key.name && !key.frame)
        return;
    uint64_t number = number_of_row(adder, key);
    struct subject_row *row = &adder->report->time_totals.subjects.items[number - 1];
    tally_add(&row->tally[piece->event], piece->tally);
    row->has_several_callees |= key.name && row->name && key.name != row->name;
    row->name = row->has_several_callees ? NULL : row->name ? row->name : key.name;
    /* A weight of 1 marks the instruction as counted. */
    uint64_t before = map_get(&adder->weights, number, piece->instruction),
             weight = MAX(before, 1) + (piece->event ? 0 : piece->tally.weight);
    map_set(&adder->weights, number, piece->instruction, weight);
    row->instruction_count += !before;
    if (weight > row->hottest_weight) {
        row->hottest_weight = weight;
        row->frame = row->kind == SUBJECT_CALL_SITE ? row->frame : piece->frame;
    }
}

void subjects_add(struct report *report, struct map *numbers, struct analysis_cache *cache,
                  const struct code_analysis *analysis, const time_piece_vector *pieces)
{
    struct subject_adder adder = {.report = report, .numbers = numbers, .cache = cache, .analysis = analysis};
    vector_each (piece, pieces)
        add_piece(&adder, piece);
    map_free(&adder.weights);
}

static int hottest_first(const void *left, const void *right)
{
    const struct subject_row *a = left, *b = right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(text_compare(a->name, b->name), 0);
    ORDER_BY(a->order, b->order);
    return 0;
}

void subjects_sort(struct report *report)
{
    vector_sort(&report->time_totals.subjects, hottest_first);
}
