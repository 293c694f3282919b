#include "analyze/report/report_builder.h"

#include "analyze/cache/code_standing.h"
#include "analyze/diagnostics/diagnostics.h"
#include "analyze/diagnostics/unsampled_time.h"
#include "analyze/findings/findings.h"
#include "analyze/jit/deoptimisation_table.h"
#include "analyze/report/blocks.h"
#include "analyze/report/excerpts.h"
#include "analyze/report/hot_loops.h"
#include "analyze/report/inline_tree.h"
#include "analyze/report/listing.h"
#include "analyze/report/lukewarm_code.h"
#include "analyze/report/named_code.h"
#include "analyze/report/regions.h"
#include "analyze/report/tables.h"
#include "analyze/report/time_table.h"
#include "analyze/stacks/broken_stacks.h"
#include "analyze/stacks/callers.h"
#include "analyze/stacks/waits.h"

struct report_builder {
    struct report *report;
    struct analysis_cache *cache;
    enum cache_use use;
    const bool *is_named;    /* It has a flag for each code, which is set if --method asks for that code. */
    const bool *is_lukewarm; /* So has this, for the cold code that is examined. */
    struct map row_numbers;
    struct time_table time;
};

/*
 * Returns what tells the kinds of time of some code. `own` is NULL if the code is not examined, here and in the next
 * functions. What is hot depends on the filter, so with one all code has kinds, and a page can tell the same for any.
 */
static const struct code_analysis *analysis_for_time(struct report_builder *builder, const struct decoded_code *decoded,
                                                     const struct code_analysis *own)
{
    const struct code_analysis *judge = own ? NULL : analysis_cache_judge_of(builder->cache, decoded->code);
    if (!judge)
        return own;
    /* Samples set a sweep back into step, so where code holds data the two may have other instructions. */
    return judge->count == decoded->instructions.count ? judge : analysis_cache_analyze(builder->cache, decoded->code);
}

static void add_regions(struct report_builder *builder, region_vector *to, const struct decoded_code *decoded,
                        const struct code_analysis *analysis)
{
    const struct code_analysis *judge = analysis_cache_judge_of(builder->cache, decoded->code);
    if (builder->is_named[decoded->code->number])
        vector_push(to, region_whole(&builder->report->arena, decoded));
    else
        regions_add(builder->report, to, decoded, judge ? judge : analysis);
}

static void add_samples(struct report_builder *builder, const struct decoded_code *decoded,
                        const struct code_analysis *analysis)
{
    struct report *report = builder->report;
    if (analysis)
        hot_loops_add(report, analysis);
    if (analysis && report->options.blocks)
        blocks_add(report, analysis);
    if (decoded->sampled.count)
        tables_add(report, &builder->row_numbers, builder->cache, decoded);
    time_table_add(&builder->time, decoded, analysis_for_time(builder, decoded, analysis));
    add_regions(builder, &report->regions, decoded, analysis);
}

/* `when_filtered` is the analysis that a filter would give the code, or NULL. */
static void blame_paths(struct report_builder *builder, const struct decoded_code *decoded,
                        const struct code_analysis *analysis, const struct code_analysis *when_filtered)
{
    const struct code *code = decoded->code;
    const struct calls *calls = &builder->report->profile->calls;
    struct code_frames *frames = analysis_cache_frames(builder->cache, code);
    for (const struct call_path *path = NULL; (path = calls_next_path(calls, code, path));) {
        struct path_culprit culprit = decoded_code_blame(decoded, path);
        size_t blamed = culprit.instruction;
        uint32_t offset = decoded->instructions.items[blamed].offset;
        struct time_class time = time_judge_path(&builder->time.judge, path);
        builder->report->path_blames[path - calls->paths.items] = (struct path_blame){
            .offset = offset,
            .is_uncertain = culprit.is_uncertain,
            .time = time_class_at(time, analysis, blamed),
            .filtered_time = time_class_at(time, when_filtered, blamed),
            .frame = path->interpreted
                         ? analysis_cache_call_frame(builder->cache, &calls->sites.items[path->interpreted - 1])
                         : code_frames_at(frames, offset)};
    }
}

/* A view that has a timeline can filter, and under a filter all code is examined. */
static void add_path_details(struct report_builder *builder, const struct code *code, const struct code_analysis *own)
{
    const struct decoded_code *decoded = analysis_cache_decode(builder->cache, code);
    bool can_be_filtered = builder->report->profile->detail >= DETAIL_TIMELINE;
    const struct code_analysis *when_filtered =
        can_be_filtered && !code->missing ? analysis_cache_analyze(builder->cache, code) : NULL;
    if (can_be_filtered)
        add_regions(builder, &builder->report->filtered_regions, decoded, when_filtered);
    blame_paths(builder, decoded, analysis_for_time(builder, decoded, own), when_filtered);
}

static bool is_needed_later(const struct report_builder *builder, const struct code *code, double share,
                            bool is_examined)
{
    const struct report *report = builder->report;
    if (report->profile->detail >= DETAIL_TIMELINE || builder->is_named[code->number] ||
        is_hot_code(report->profile, code))
        return true;
    if (is_examined && (report->options.loop || builder->use == CACHE_KEEPS_EXAMINED_CODE))
        return true;
    return !report->options.method && 100 * share >= report->options.threshold;
}

static void add_code(struct report_builder *builder, const struct code *code)
{
    struct report *report = builder->report;
    struct analysis_cache *cache = builder->cache;
    struct tally sum = code_first_tally(code);
    double share = report_share(report, &sum, 0);
    bool is_lukewarm = builder->is_lukewarm[code->number];
    bool is_cold = !builder->is_named[code->number] && !is_lukewarm &&
                   !is_examined_for_threshold(report->profile, code, report->options.threshold);
    bool is_examined = !is_cold && !code->missing && code->sampled_addresses.count;
    const struct code_analysis *analysis = is_examined ? analysis_cache_analyze(cache, code) : NULL;
    const struct code_frames *frames = analysis_cache_frames(cache, code);
    report->damaged_line_tables += frames->lines_are_damaged;
    if (is_cold && !cache->whole_run && !report->options.kind.is_set && !skid_may_cross_lines(code, &frames->lines)) {
        AUTO(decoded_code_free) struct decoded_code sketch;
        decoded_code_sketch(&sketch, report->profile, code, &frames->lines);
        add_samples(builder, &sketch, NULL);
    } else {
        add_samples(builder, analysis_cache_decode(cache, code), analysis);
    }
    if (report->path_blames)
        add_path_details(builder, code, analysis);
    if (!is_needed_later(builder, code, share, is_examined && (!is_lukewarm || report->options.loop)))
        analysis_cache_release(cache, code);
}

static bool is_listed(const struct report_builder *builder, const struct region *region)
{
    const struct report_options *options = &builder->report->options;
    if (options->kind.is_set)
        return false;
    if (options->method)
        return builder->is_named[region->code->number];
    if ((options->skip_interpreter && region->code->producer == PRODUCER_INTERPRETER) ||
        (options->skip_stubs && region->code->producer == PRODUCER_STUB))
        return false;
    return 100 * report_share(builder->report, region->tally, 0) >= options->threshold;
}

static void choose_listed_regions(struct report_builder *builder)
{
    struct report *report = builder->report;
    uint32_t number = report->options.loop;
    vector_each (region, &report->regions)
        if (!number && is_listed(builder, region))
            vector_push(&report->listed, region);
    if (number && number <= report->loops.count) {
        const struct hot_loop *loop = report->loops.items[number - 1];
        struct region region = region_of_loop(&report->arena, analysis_cache_decode(builder->cache, loop->code), loop);
        vector_push(&report->listed, arena_copy(&report->arena, &region, sizeof region));
    }
}

/* The regions of one code are listed together, so that messages name its source files together. */
static void fill_listed_regions(struct report_builder *builder)
{
    struct report *report = builder->report;
    AUTO(map_free) struct map first_of_code = {0};
    AUTO_FREE size_t *next_of_code = memory_zeroed(report->listed.count, sizeof *next_of_code);
    for (size_t i = report->listed.count; i--;) {
        next_of_code[i] = map_get(&first_of_code, report->listed.items[i]->code->number, 0);
        map_set(&first_of_code, report->listed.items[i]->code->number, 0, i + 1);
    }
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct code *code = report->listed.items[i]->code;
        if (map_get(&first_of_code, code->number, 0) != i + 1)
            continue;
        for (size_t number = i + 1; number; number = next_of_code[number - 1]) {
            struct region *region = report->listed.items[number - 1];
            listing_fill(builder->cache, &report->arena, region, report->options.syntax, report->options.print_margin);
            if (report->profile->calls.has_stacks)
                callers_find(builder->cache, &report->arena, region);
        }
        if (code->sampled_addresses.count)
            vector_push(&report->inline_trees, inline_tree_of(report, builder->cache, code));
        if (report->profile->detail < DETAIL_TIMELINE && builder->use == CACHE_FOR_REPORT_ONLY)
            analysis_cache_release(builder->cache, code);
    }
    vector_each (path, source_finder_newer_files(builder->cache->sources))
        vector_push(&report->newer_sources, *path);
}

static void add_stacks(struct report *report, struct analysis_cache *cache)
{
    const struct calls *calls = &report->profile->calls;
    if (calls->has_stacks)
        stacks_judge(report);
    if (report->profile->selection.waits)
        waits_add(report, cache);
    for (size_t i = 0; report->site_frames && i < calls->sites.count; i++)
        report->site_frames[i] = analysis_cache_call_frame(cache, &calls->sites.items[i]);
}

static struct report empty_report(const struct profile *profile, const struct report_options *options)
{
    struct report report = {.profile = profile,
                            .options = *options,
                            .event_count = profile->events.count,
                            .unsampled_kernel_share = profile->selection.waits ? -1 : unsampled_kernel_share(profile)};
    if (profile->detail >= DETAIL_PATHS) {
        report.path_blames = arena_zeroed(&report.arena, profile->calls.paths.count, sizeof *report.path_blames);
        report.site_frames = arena_zeroed(&report.arena, profile->calls.sites.count, sizeof *report.site_frames);
    }
    return report;
}

struct report report_build(struct analysis_cache *cache, const struct report_options *options, enum cache_use use)
{
    const struct profile *profile = cache->profile;
    struct report report = empty_report(profile, options);
    AUTO_FREE bool *is_named = named_code_find(profile, options->method);
    AUTO_FREE bool *is_lukewarm = lukewarm_code_find(profile, smallest_examined_share(options->threshold));
    struct report_builder builder = {.report = &report,
                                     .cache = cache,
                                     .use = use,
                                     .is_named = is_named,
                                     .is_lukewarm = is_lukewarm,
                                     .time = time_table_start(&report, cache)};
    vector_each (code, &profile->codes)
        if ((*code)->sampled_addresses.count || is_named[(*code)->number])
            add_code(&builder, *code);
    map_free(&builder.row_numbers);
    time_table_finish(&builder.time);
    tables_sort(&report);
    regions_sort(&report);
    hot_loops_sort(&report);
    blocks_sort(&report);
    if (options->asks_llvm_mca)
        hot_loops_ask_llvm_mca(&report, cache);
    report.deoptimisations = deoptimisations_sum(&profile->jit, BY_PLACE_AND_CAUSE);
    report.findings = findings_find(&report, cache, &report.arena);
    choose_listed_regions(&builder);
    fill_listed_regions(&builder);
    add_stacks(&report, cache);
    if (profile->detail >= DETAIL_TIMELINE)
        excerpts_add(&report, cache);
    report.diagnostics = diagnostics_find(&report, &report.arena);
    return report;
}
