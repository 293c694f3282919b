#include "analyze/diff/diff_builder.h"

#include "analyze/diff/diff_costs.h"
#include "analyze/diff/diff_findings.h"
#include "analyze/diff/diff_regions.h"

struct diff_builder {
    struct diff diff;
    run_vector runs[SIDE_COUNT];
    struct listed_codes listed[SIDE_COUNT];
};

struct error *diff_build(const struct diff_input inputs[SIDE_COUNT], const struct diff_options *options,
                         struct diff_builder **result)
{
    struct diff_builder *builder = *result = memory_zeroed(1, sizeof *builder);
    struct diff *diff = &builder->diff;
    for (int side = 0; side < SIDE_COUNT; side++) {
        diff->sides[side].name = arena_intern(&diff->arena, inputs[side].name);
        for (const char *const *path = inputs[side].paths; *path; path++)
            vector_push(&builder->runs[side], {.path = *path});
    }
    struct run_options run_options = {
        .selection = options->selection, .threshold = options->threshold, .expected_status = options->expected_status};
    TRY(runs_read(diff, builder->runs, &run_options));
    diff_costs_add(diff, builder->runs);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct run *median;
        TRY(runs_open_median(diff, &builder->runs[side], &run_options, &median));
        diff->sides[side].report = &median->report;
        builder->listed[side] = (struct listed_codes){.cache = median->cache, .syntax = options->syntax};
    }
    diff_findings_add(diff);
    diff_regions_add(diff, builder->listed, options->threshold);
    return NULL;
}

const struct diff *diff_builder_result(const struct diff_builder *builder)
{
    return &builder->diff;
}

void diff_builder_free(struct diff_builder *builder)
{
    if (!builder)
        return;
    for (int side = 0; side < SIDE_COUNT; side++) {
        listed_codes_free(&builder->listed[side]);
        runs_free(&builder->runs[side]);
    }
    diff_free(&builder->diff);
    free(builder);
}
