#include "analyze/report/report.h"

#include "analyze/diagnostics/diagnostics.h"
#include "analyze/report/blocks.h"
#include "analyze/report/inline_tree.h"
#include "analyze/report/listing.h"
#include "analyze/report/loops.h"
#include "analyze/report/regions.h"
#include "analyze/report/tables.h"
#include "analyze/report/time_kinds.h"
#include "analyze/source/origins.h"
#include "analyze/source/source_text.h"
#include "base/text.h"

/* Decoding and finding loops take time, and matter only in code that someone will look at. */
#define SMALLEST_WARM_SHARE 0.001

static bool name_matches(const char *glob, const char *name, const char *signature)
{
    AUTO_FREE char *whole =
        signature && *signature && strchr(glob, '(') ? string_format("%s%s", name, signature) : NULL;
    return text_matches(glob, name) || (whole && text_matches(glob, whole));
}

static bool inlines_match(const char *glob, const struct code *code)
{
    AUTO(line_table_free) struct line_table lines = {0};
    line_table_decode(code->lines, &lines);
    vector_each (method, &lines.methods)
        if (name_matches(glob, method->name, method->signature))
            return true;
    return false;
}

/* The code that --method names; if there is none, the code that it was inlined into. */
static void find_named_code(const struct report *report, struct map *named)
{
    const char *glob = report->options.method;
    for (int inlined = 0; glob && inlined < 2 && !named->count; inlined++)
        vector_each (code, &report->profile->codes)
            if (inlined ? (*code)->spots.count && inlines_match(glob, *code)
                        : name_matches(glob, (*code)->name, (*code)->signature))
                map_set(named, (*code)->number, 0, 1);
}

static bool is_listed(const struct report *report, const struct map *named, const struct region *region)
{
    const struct report_options *options = &report->options;
    if (options->method)
        return map_get(named, region->code->number, 0);
    if ((options->skip_interpreter && text_equal(region->code->source, "interpreter")) ||
        (options->skip_stubs && text_equal(region->code->source, "stub")))
        return false;
    return 100 * report_share(report, region->tally, 0) >= options->threshold;
}

/* A listing is made together with the others of its code, which are decoded once. */
static void fill_listings(struct report *report)
{
    AUTO(map_free) struct map next_of_code = {0};
    AUTO_FREE size_t *next = memory_zeroed(report->listed.count, sizeof *next);
    for (size_t i = report->listed.count; i--;) {
        next[i] = map_get(&next_of_code, report->listed.items[i]->code->number, 0);
        map_set(&next_of_code, report->listed.items[i]->code->number, 0, i + 1);
    }
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct code *code = report->listed.items[i]->code;
        if (map_get(&next_of_code, code->number, 0) != i + 1)
            continue;
        AUTO(study_close) struct study study;
        AUTO(insight_close) struct insight insight;
        study_open(&study, report->profile, code, false);
        insight_open(&insight, &study, report->profile->isa);
        if (report->options.loop)
            report->chosen_loop = region_of_loop(report, &study, report->loops.items[report->options.loop - 1]);
        for (size_t number = i + 1; number; number = next[number - 1])
            listing_fill(report, report->listed.items[number - 1], &insight, report->options.syntax);
        if (code->spots.count)
            vector_push(&report->inline_trees, inline_tree_of(report, &study));
    }
}

static void choose_listings(struct report *report, const struct map *named)
{
    uint32_t loop = report->options.loop;
    vector_each (region, &report->regions)
        if (!loop && is_listed(report, named, region))
            vector_push(&report->listed, region);
    if (loop && loop <= report->loops.count) {
        report->chosen_loop.code = report->loops.items[loop - 1]->code;
        vector_push(&report->listed, &report->chosen_loop);
    }
}

struct region report_list_code(struct report *report, const struct code *code, enum syntax syntax,
                               struct inline_tree *tree)
{
    AUTO(study_close) struct study study;
    AUTO(insight_close) struct insight insight;
    study_open(&study, report->profile, code, false);
    insight_open(&insight, &study, report->profile->isa);
    struct region region = region_whole(report, &study);
    listing_fill(report, &region, &insight, syntax);
    if (tree)
        *tree = inline_tree_of(report, &study);
    return region;
}

void region_free(struct region *region)
{
    vector_free(&region->listing);
    vector_free(&region->blocks);
    vector_free(&region->loops);
}

static void add_code(struct report *report, struct map *rows, const struct code *code, bool is_named)
{
    struct tally sum = code_first_tally(code);
    bool is_cold =
        !is_named && report_share(report, &sum, 0) < MIN(SMALLEST_WARM_SHARE, report->options.threshold / 200);
    bool is_examined = !is_cold && !code->missing && code->spots.count;
    AUTO(study_close) struct study study;
    AUTO(insight_close) struct insight insight = {0};
    study_open(&study, report->profile, code, is_cold);
    report->profile->damaged_records += study.lines_are_damaged;
    if (is_examined) {
        insight_open(&insight, &study, report->profile->isa);
        loops_add(report, &insight);
    }
    if (is_examined && report->options.blocks)
        blocks_add(report, &insight);
    if (code->spots.count)
        tables_add(report, rows, &study);
    time_kinds_add(report, &study, is_examined ? &insight : NULL);
    if (is_named)
        vector_push(&report->regions, region_whole(report, &study));
    else
        regions_add(report, &study, &insight.graph);
}

struct report *report_new(struct profile *profile, const struct report_options *options)
{
    struct report *report = memory_zeroed(1, sizeof *report);
    *report = (struct report){profile, *options, profile->events.count, .unsampled_kernel_share = -1};
    report->origins = arena_copy(&profile->arena, &(struct origins){profile}, sizeof *report->origins);
    report->source_text = options->no_source ? NULL : source_text_new(profile, options->source_path);
    for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        report->time_kinds[kind] = arena_zeroed(&profile->arena, report->event_count, sizeof(struct tally));
    AUTO(map_free) struct map named = {0};
    AUTO(map_free) struct map rows = {0};
    find_named_code(report, &named);
    vector_each (code, &profile->codes) {
        bool is_named = map_get(&named, (*code)->number, 0);
        if ((*code)->spots.count || is_named)
            add_code(report, &rows, *code, is_named);
    }
    tables_sort(report);
    regions_sort(report);
    loops_sort(report);
    blocks_sort(report);
    choose_listings(report, &named);
    fill_listings(report);
    diagnostics_add(report);
    return report;
}

bool report_has_samples(const struct report *report)
{
    return report->sources.count;
}

double report_share(const struct report *report, const struct tally *tally, size_t event)
{
    uint64_t total = event < report->event_count ? report->profile->events.items[event].total.weight : 0;
    return total ? (double)tally[event].weight / (double)total : 0;
}

uint64_t report_operations(const struct report *report)
{
    const struct profile *profile = report->profile;
    return profile->operations_cut || profile->open_windows || profile->stray_window_ends ? 0 : profile->operations;
}

void report_free(struct report *report)
{
    if (!report)
        return;
    vector_each (region, &report->regions)
        region_free(region);
    region_free(&report->chosen_loop);
    origins_free(report->origins);
    source_text_free(report->source_text);
    map_free(&report->loops_by_code);
    void *const vectors[] = {&report->sources, &report->methods, &report->compilations, &report->innermost,
                             &report->lines,   &report->regions, &report->listed,       &report->diagnostics,
                             &report->loops,   &report->blocks,  &report->inline_trees};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vector_free(vectors[i]);
    free(report);
}
