#include "analyze/report.h"

#include "analyze/diagnostics.h"
#include "analyze/listing.h"
#include "analyze/regions.h"
#include "analyze/tables.h"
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

static int by_code(const void *left, const void *right)
{
    ORDER_BY((*(struct region *const *)left)->code->number, (*(struct region *const *)right)->code->number);
    return 0;
}

static void fill_listings(struct report *report)
{
    AUTO(vector_free) VECTOR(struct region *) grouped = {0};
    vector_each (region, &report->listed)
        vector_push(&grouped, *region);
    vector_sort(&grouped, by_code);
    AUTO(study_close) struct study study = {0};
    vector_each (region, &grouped) {
        if (study.code != (*region)->code) {
            study_close(&study);
            study_open(&study, report->profile, (*region)->code, false);
        }
        listing_fill(report, *region, &study);
    }
}

static double share_of(const struct report *report, const struct code *code)
{
    struct tally sum = {0};
    vector_each (spot, &code->spots)
        if (spot->event == 0)
            tally_add(&sum, spot->tally);
    return report_share(report, &sum, 0);
}

struct report *report_new(struct profile *profile, const struct report_options *options)
{
    struct report *report = memory_zeroed(1, sizeof *report);
    *report = (struct report){profile, *options, profile->events.count, .unsampled_kernel_share = -1};
    AUTO(map_free) struct map named = {0};
    AUTO(map_free) struct map rows = {0};
    find_named_code(report, &named);
    vector_each (code, &profile->codes) {
        bool is_named = map_get(&named, (*code)->number, 0);
        if (!(*code)->spots.count && !is_named)
            continue;
        AUTO(study_close) struct study study;
        bool is_cold = !is_named && share_of(report, *code) < MIN(SMALLEST_WARM_SHARE, options->threshold / 200);
        study_open(&study, profile, *code, is_cold);
        profile->damaged_records += study.lines_are_damaged;
        if ((*code)->spots.count)
            tables_add(report, &rows, &study);
        if (is_named)
            regions_add_whole(report, &study);
        else
            regions_add(report, &study, is_cold);
    }
    tables_sort(report);
    regions_sort(report);
    vector_each (region, &report->regions)
        if (is_listed(report, &named, region))
            vector_push(&report->listed, region);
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
        vector_free(&region->listing);
    void *const vectors[] = {&report->sources, &report->methods, &report->compilations, &report->innermost,
                             &report->lines,   &report->regions, &report->listed,       &report->diagnostics};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vector_free(vectors[i]);
    free(report);
}
