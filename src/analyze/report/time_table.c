#include "analyze/report/time_table.h"

#include "analyze/report/listing.h"
#include "analyze/report/subjects.h"

struct piece_cutter {
    struct time_table *table;
    const struct decoded_code *decoded;
    const struct code_analysis *analysis;
    time_piece_vector pieces;
};

struct time_table time_table_start(struct report *report, struct analysis_cache *cache)
{
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        report->time_kinds[kind] = arena_zeroed(&report->arena, report->event_count, sizeof(struct tally));
    for (size_t part = 0; part < TIME_PART_COUNT; part++)
        report->time_totals.parts[part] = arena_zeroed(&report->arena, report->event_count, sizeof(struct tally));
    return (struct time_table){.report = report, .cache = cache, .judge.profile = report->profile};
}

static void add_piece(struct piece_cutter *cutter, const struct call_path *path, uint32_t instruction)
{
    const char *subject = cutter->analysis ? cutter->analysis->facts[instruction].subject : NULL;
    uint32_t exact = cutter->analysis ? cutter->analysis->facts[instruction].exact_line : 0,
             line_offset = cutter->decoded->instructions.items[exact ? exact - 1 : instruction].offset;
    if (path->tally.samples)
        vector_push(&cutter->pieces,
                    {.code = path->code,
                     .path = path->has_stack ? path : NULL,
                     .subject = arena_intern(&cutter->table->report->profile->store->arena, subject),
                     .frame = analysis_cache_frame_at(cutter->table->cache, path->code, line_offset),
                     .instruction = instruction,
                     .offset = cutter->decoded->instructions.items[instruction].offset,
                     .event = path->event,
                     .role = path->role,
                     .time = time_class_at(time_judge_path(&cutter->table->judge, path), cutter->analysis, instruction),
                     .tally = path->tally});
}

static void cut_by_instruction(struct piece_cutter *cutter)
{
    const struct decoded_code *decoded = cutter->decoded;
    vector_each (sampled, &decoded->sampled)
        for (size_t event = 0; event < decoded->event_count; event++)
            add_piece(
                cutter,
                &(struct call_path){.code = decoded->code, .event = (uint16_t)event, .tally = sampled->blamed[event]},
                sampled->instruction);
}

static uint64_t context_of(const struct call_path *path)
{
    return (uint64_t)path->role << 24 | (uint64_t)path->event << 1 | path->exact;
}

/* Samples with and without a stack may share an address, as when recordings are added up. */
static void cut_by_path(struct piece_cutter *cutter)
{
    const struct code *code = cutter->decoded->code;
    AUTO(vector_free) VECTOR(struct call_path) stackless = {0};
    AUTO(map_free) struct map numbers = {0};
    vector_each (address, &code->sampled_addresses) {
        struct call_path path = {.code = code,
                                 .offset = address->offset,
                                 .event = address->event,
                                 .exact = address->exact,
                                 .role = address->role};
        uint64_t number = map_get(&numbers, path.offset, context_of(&path));
        if (!number) {
            vector_push(&stackless, path);
            map_set(&numbers, path.offset, context_of(&path), number = stackless.count);
        }
        tally_add(&stackless.items[number - 1].tally, address->tally);
    }
    const struct calls *calls = &cutter->table->report->profile->calls;
    for (const struct call_path *path = NULL; (path = calls_next_path(calls, code, path));) {
        uint64_t number = map_get(&numbers, path->offset, context_of(path));
        if (!path->has_stack || !number)
            continue;
        stackless.items[number - 1].tally.samples -= path->tally.samples;
        stackless.items[number - 1].tally.weight -= path->tally.weight;
        add_piece(cutter, path, (uint32_t)decoded_code_blame(cutter->decoded, path).instruction);
    }
    vector_each (path, &stackless)
        add_piece(cutter, path, (uint32_t)decoded_code_blame(cutter->decoded, path).instruction);
}

static struct kind_instruction instruction_of(const struct piece_cutter *cutter, const struct time_piece *piece)
{
    struct report *report = cutter->table->report;
    struct arena *names = &report->profile->store->arena;
    struct kind_instruction listed = {
        .code = piece->code,
        .offset = piece->offset,
        .notes = cutter->analysis ? notes_copy(cutter->analysis->facts[piece->instruction].notes, &report->arena, names)
                                  : NULL,
        .frame = piece->frame,
        .tally = arena_zeroed(&report->arena, report->event_count, sizeof(struct tally)),
        .event_count = report->event_count};
    if (!piece->code->missing) {
        struct instruction_text text =
            decoded_code_text(cutter->decoded, report->profile->isa, piece->instruction, report->options.syntax);
        listed.mnemonic = arena_intern(names, text.mnemonic);
        listed.operands = arena_intern(names, text.operands);
    }
    return listed;
}

static void list_instructions(const struct piece_cutter *cutter)
{
    struct report *report = cutter->table->report;
    AUTO(map_free) struct map numbers = {0};
    vector_each (piece, &cutter->pieces) {
        if (!time_class_is_in(piece->time, report->options.kind.row))
            continue;
        uint64_t number = map_get(&numbers, piece->instruction, 0);
        if (!number) {
            vector_push(&report->time_totals.instructions, instruction_of(cutter, piece));
            map_set(&numbers, piece->instruction, 0, number = report->time_totals.instructions.count);
        }
        tally_add(&report->time_totals.instructions.items[number - 1].tally[piece->event], piece->tally);
    }
}

static bool is_overhead(struct time_class time)
{
    return time.kind == TIME_ALLOCATION || time.kind == TIME_LOCKS || time.kind == TIME_GC_BARRIERS ||
           time.kind == TIME_KERNEL ||
           (time.kind == TIME_RUNTIME && time.part != PART_INTERPRETER && time.part != PART_COMPILER);
}

void time_table_add(struct time_table *table, const struct decoded_code *decoded, const struct code_analysis *analysis)
{
    struct report *report = table->report;
    struct piece_cutter cutter = {.table = table, .decoded = decoded, .analysis = analysis};
    if (report->profile->calls.has_stacks ||
        time_judge_purpose(&table->judge, decoded->code).standing != FUNCTION_OF_PROGRAM)
        cut_by_path(&cutter);
    else
        cut_by_instruction(&cutter);
    vector_each (piece, &cutter.pieces) {
        tally_add(&report->time_kinds[piece->time.kind][piece->event], piece->tally);
        tally_add(&report->time_totals.parts[piece->time.part][piece->event], piece->tally);
        if (!piece->event && is_overhead(piece->time))
            vector_push(&report->time_totals.overheads, *piece);
    }
    subjects_add(report, &table->subject_numbers, table->cache, analysis, &cutter.pieces);
    if (report->options.kind.is_set)
        list_instructions(&cutter);
    vector_free(&cutter.pieces);
}

static int hottest_first(const void *left, const void *right)
{
    const struct kind_instruction *a = left, *b = right;
    ORDER_BY(tallies_compare(a->tally, b->tally, a->event_count), 0);
    ORDER_BY(a->code->number, b->code->number);
    ORDER_BY(a->offset, b->offset);
    return 0;
}

void time_table_finish(struct time_table *table)
{
    subjects_sort(table->report);
    vector_sort(&table->report->time_totals.instructions, hottest_first);
    time_judge_free(&table->judge);
    map_free(&table->subject_numbers);
}
