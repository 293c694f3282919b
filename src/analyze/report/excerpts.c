#include "analyze/report/excerpts.h"

#include "analyze/report/listing.h"

/*
 * A page must stay small enough to send. So, hottest first, code is listed whole until there are `whole` rows; then
 * with some context until there are `context`; and then only where there are samples or calls.
 */
struct row_budget {
    size_t whole, context, used;
};

enum { WHOLE_ROWS = 60000, CONTEXT_ROWS = 90000, BRIEF_ROWS = 3000, ROWS_BEFORE = 4, ROWS_AFTER = 2 };
/* Rows that the page must have come out of the budget, up to this many. */
enum { MOST_RESERVED_ROWS = 35000 };

/* A caller matters, but less than what it calls. */
#define CALLER_WORTH 0.2

struct ranked_code {
    const struct code *code;
    double heat;
    bool is_listed; /* The report lists a region of it or has a finding there, so it is whole whatever its size. */
    VECTOR(uint32_t) calls; /* Stacks pass through it at these offsets. */
};

static int hottest_first(const void *left, const void *right)
{
    const struct ranked_code *a = left, *b = right;
    ORDER_BY(b->heat, a->heat);
    ORDER_BY(a->code->number, b->code->number);
    return 0;
}

/* Returns an entry for each of the profile's codes, the hottest first, for the caller to free. */
static struct ranked_code *rank_codes(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct ranked_code *all = memory_zeroed(profile->codes.count, sizeof *all);
    vector_each (code, &profile->codes)
        all[(*code)->number].code = *code;
    vector_each (region, &report->listed)
        all[(*region)->code->number].is_listed = true;
    vector_each (finding, &report->findings.all) {
        if (finding->place.code)
            all[finding->place.code->number].is_listed = true;
        if (finding->line.code)
            all[finding->line.code->number].is_listed = true;
    }
    vector_each (site, &profile->calls.sites)
        vector_push(&all[site->code->number].calls, site->offset);
    vector_each (path, &profile->calls.paths) {
        struct caller_walk walk = calls_walk(&profile->calls, path);
        const struct call_site *site = caller_walk_next(&walk);
        double share = (double)path->tally.weight / (double)MAX(profile->events.items[path->event].total.weight, 1);
        all[path->code->number].heat += share;
        if (site)
            all[site->code->number].heat += CALLER_WORTH * share;
    }
    qsort(all, profile->codes.count, sizeof *all, hottest_first);
    return all;
}

typedef VECTOR(struct excerpt_row) row_vector;

/* Returns a flag for each instruction, for the caller to free. It is set near samples and calls. */
static bool *choose_instructions(const struct ranked_code *ranked, const struct decoded_code *decoded,
                                 struct row_budget budget)
{
    const disassembly *instructions = &decoded->instructions;
    bool *is_shown = memory_zeroed(instructions->count, sizeof *is_shown);
    if (ranked->is_listed || budget.used + instructions->count <= budget.whole)
        return memset(is_shown, true, instructions->count);
    size_t before = budget.used < budget.context ? ROWS_BEFORE : 0,
           after = budget.used < budget.context ? ROWS_AFTER : 0;
    AUTO(vector_free) VECTOR(size_t) centres = {0};
    vector_each (sampled, &decoded->sampled)
        vector_push(&centres, sampled->instruction);
    vector_each (call, &ranked->calls)
        vector_push(&centres, MAX(disassembly_find(instructions, (uint64_t)*call + 1), 1) - 1);
    vector_each (centre, &centres)
        for (size_t i = *centre - MIN(*centre, before); i <= *centre + after && i < instructions->count; i++)
            is_shown[i] = true;
    return is_shown;
}

static struct excerpt_row row_of(struct report *report, const struct code_analysis *analysis, uint32_t index)
{
    const struct decoded_code *decoded = analysis->decoded;
    struct arena *arena = &report->arena;
    struct excerpt_row row = {.instruction = *analysis_instruction(analysis, index),
                              .offset = decoded->instructions.items[index].offset,
                              .notes = notes_copy(analysis->facts[index].notes, arena, arena),
                              .is_in_chain = analysis->facts[index].is_in_chain,
                              .observed = analysis->facts[index].observed,
                              .loop = analysis_loop(analysis, index)};
    for (int syntax = 0; !decoded->code->missing && syntax < SYNTAX_COUNT; syntax++) {
        struct instruction_text text = decoded_code_text(decoded, analysis->isa, index, (enum syntax)syntax);
        row.mnemonics[syntax] = arena_copy(arena, text.mnemonic, strlen(text.mnemonic) + 1);
        row.operands[syntax] = arena_copy(arena, text.operands, strlen(text.operands) + 1);
    }
    return row;
}

static int by_offset(const void *left, const void *right)
{
    ORDER_BY(((const struct excerpt_row *)left)->offset, ((const struct excerpt_row *)right)->offset);
    return 0;
}

/* Code that is missing has an instruction only where there are samples, so its calls need rows of their own. */
static void add_rows_for_calls(row_vector *rows, const struct ranked_code *ranked, const disassembly *instructions)
{
    vector_each (call, &ranked->calls) {
        size_t next = disassembly_find(instructions, *call);
        if (next == instructions->count || instructions->items[next].offset != *call)
            vector_push(rows, {.offset = *call});
    }
    vector_sort(rows, by_offset);
}

static void attach_sources(struct analysis_cache *cache, const struct code *code, struct frame *innermost)
{
    for (struct frame *frame = innermost; frame; frame = frame->caller)
        source_finder_attach(cache->sources, code, frame);
}

static struct code_excerpt excerpt_of(struct report *report, struct analysis_cache *cache,
                                      const struct ranked_code *ranked, struct row_budget budget)
{
    const struct code *code = ranked->code;
    const struct code_analysis *analysis = analysis_cache_analyze(cache, code);
    AUTO_FREE bool *is_shown = choose_instructions(ranked, analysis->decoded, budget);
    AUTO(vector_free) row_vector rows = {0};
    for (uint32_t i = 0; i < analysis->count; i++)
        if (is_shown[i])
            vector_push(&rows, row_of(report, analysis, i));
    bool is_whole = rows.count == analysis->count && !code->missing;
    if (code->missing)
        add_rows_for_calls(&rows, ranked, &analysis->decoded->instructions);
    vector_each (row, &rows) {
        struct frame *frame = analysis_cache_frame_at(cache, code, row->offset);
        attach_sources(cache, code, frame);
        row->frame = frame;
        row->loop = is_whole ? row->loop : NULL;
    }
    return (struct code_excerpt){.code = code,
                                 .rows = arena_copy(&report->arena, rows.items, rows.count * sizeof *rows.items),
                                 .row_count = rows.count,
                                 .is_whole = is_whole,
                                 .loops = analysis->loops,
                                 .loop_count = is_whole ? analysis->graph.loops.count : 0};
}

static struct row_budget budget_of(const struct report *report)
{
    size_t needed = report->profile->calls.sites.count;
    vector_each (code, &report->profile->codes)
        needed += (*code)->sampled_addresses.count;
    if (report->options.is_companion)
        return (struct row_budget){.whole = BRIEF_ROWS, .context = BRIEF_ROWS};
    return (struct row_budget){.whole = WHOLE_ROWS, .context = CONTEXT_ROWS, .used = MIN(needed, MOST_RESERVED_ROWS)};
}

void excerpts_add(struct report *report, struct analysis_cache *cache)
{
    const struct profile *profile = report->profile;
    AUTO_FREE struct ranked_code *all = rank_codes(report);
    struct row_budget budget = budget_of(report);
    for (struct ranked_code *ranked = all; ranked < all + profile->codes.count; ranked++) {
        if (!ranked->code->sampled_addresses.count && !ranked->calls.count && !ranked->is_listed)
            continue;
        vector_push(&report->excerpts, excerpt_of(report, cache, ranked, budget));
        budget.used += vector_last(&report->excerpts)->row_count;
        analysis_cache_release(cache, ranked->code);
        vector_free(&ranked->calls);
    }
    /* A call site lies inside its instruction, so it may have another frame than that instruction's row. */
    vector_each (site, &profile->calls.sites)
        attach_sources(cache, site->code, analysis_cache_call_frame(cache, site));
}
