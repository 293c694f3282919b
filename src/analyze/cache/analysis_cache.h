/*
 * Holds each piece of code's frames, instructions and analysis. Each is made when it is first asked for, and then
 * kept. Reports point into the cache, so it must outlive them.
 */
#pragma once

#include "analyze/code/code_analysis.h"
#include "analyze/source/code_frames.h"
#include "analyze/source/source_finder.h"

struct analysis_cache {
    const struct profile *profile;
    struct source_finder *sources;
    struct decoder decoder;
    struct cached_code **entries;     /* It has an entry for each of the profile's codes, which is NULL until needed. */
    struct analysis_cache *whole_run; /* See analysis_cache_judge_by. It is NULL if there is no filter. */
    struct map codes_of_whole_run;
    struct frame *interpreted;
    struct arena arena;
    size_t repeats; /* Counts the codes that were asked for again after their release, which should never happen. */
};

/* The profile must outlive the cache. */
NEVER_NULL struct analysis_cache *analysis_cache_new(const struct profile *profile,
                                                     const struct source_options *sources);

/*
 * Takes blame, lines and kinds of time from a profile that has the same samples and more. A filter then only chooses
 * which samples count, and a short stretch has the evidence of the whole run. `whole_run` must outlive the cache.
 */
void analysis_cache_judge_by(struct analysis_cache *cache, struct analysis_cache *whole_run);

/* Returns the analysis that the blame of some sampled code is taken from, or NULL if that is the code's own. */
const struct code_analysis *analysis_cache_judge_of(struct analysis_cache *cache, const struct code *code);

/* Each of these three includes the work of the one before it. The cache owns the results. */
NEVER_NULL struct code_frames *analysis_cache_frames(struct analysis_cache *cache, const struct code *code);
NEVER_NULL const struct decoded_code *analysis_cache_decode(struct analysis_cache *cache, const struct code *code);
NEVER_NULL const struct code_analysis *analysis_cache_analyze(struct analysis_cache *cache, const struct code *code);

static inline struct frame *analysis_cache_frame_at(struct analysis_cache *cache, const struct code *code,
                                                    uint32_t offset)
{
    return code_frames_at(analysis_cache_frames(cache, code), offset);
}

/* Returns a caller's innermost frame. That is "[interpreted]" if its address is the interpreter's own. */
NEVER_NULL struct frame *analysis_cache_call_frame(struct analysis_cache *cache, const struct call_site *site);

/* Frees the instructions and the analysis of code that nobody will ask about again. Its frames and loops stay valid. */
void analysis_cache_release(struct analysis_cache *cache, const struct code *code);

void analysis_cache_free(struct analysis_cache *cache);
DEFINE_AUTO_POINTER(struct analysis_cache, analysis_cache_free)
