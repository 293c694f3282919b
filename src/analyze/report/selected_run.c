#include "analyze/report/selected_run.h"

struct selected_run selected_run_start(struct recording_store *store, const struct selection *selection,
                                       enum detail detail)
{
    struct selected_run run = {.selected.builder = profile_builder_new(store, selection, detail)};
    /* Naming a thread brings in its idle waits, which the whole run would lack. */
    struct selection whole = {
        .window = selection->window, .waits = selection->waits, .thread = selection->waits ? selection->thread : NULL};
    if (selection->from || selection->to || selection->thread)
        run.whole.builder = profile_builder_new(store, &whole, DETAIL_ADDRESSES);
    return run;
}

struct error *selected_run_add(struct selected_run *run, const struct loaded_recording *recording)
{
    if (run->selected.builder)
        TRY(profile_builder_add(run->selected.builder, recording));
    return run->whole.builder ? profile_builder_add(run->whole.builder, recording) : NULL;
}

static void finish_profile(struct analysed_profile *each, const struct source_options *sources)
{
    each->profile = profile_builder_finish(each->builder);
    profile_builder_free(TAKE(each->builder));
    each->cache = analysis_cache_new(each->profile, sources);
}

void selected_run_finish(struct selected_run *run, const struct source_options *sources,
                         const struct report_options *options)
{
    finish_profile(&run->selected, sources);
    if (run->whole.builder) {
        finish_profile(&run->whole, sources);
        analysis_cache_judge_by(run->selected.cache, run->whole.cache);
    }
    run->report = report_build(run->selected.cache, options, CACHE_FOR_REPORT_ONLY);
}

static void analysed_profile_free(struct analysed_profile *each)
{
    analysis_cache_free(each->cache);
    profile_free(each->profile);
    profile_builder_free(each->builder);
}

void selected_run_free(struct selected_run *run)
{
    report_free(&run->report);
    analysed_profile_free(&run->selected);
    analysed_profile_free(&run->whole);
}
