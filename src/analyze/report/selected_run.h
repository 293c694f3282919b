/* One selection of some recordings, from its profile to its report. */
#pragma once

#include "analyze/report/report_builder.h"
#include "profile/select/profile_builder.h"

struct analysed_profile {
    struct profile_builder *builder;
    struct profile *profile;
    struct analysis_cache *cache;
};

/* All zeros is none, to which nothing is added. */
struct selected_run {
    struct analysed_profile selected;
    struct analysed_profile whole; /* If time or threads are filtered, this is without those filters. */
    struct report report;
};

struct selected_run selected_run_start(struct recording_store *store, const struct selection *selection,
                                       enum detail detail);

struct error *selected_run_add(struct selected_run *run, const struct loaded_recording *recording);

/* Builds the run's report. No recording may be added afterwards. */
void selected_run_finish(struct selected_run *run, const struct source_options *sources,
                         const struct report_options *options);

void selected_run_free(struct selected_run *run);
