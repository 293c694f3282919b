#include "analyze/cache/analysis_cache.h"

#include "analyze/blame/skid.h"
#include "analyze/blame/wrong_lines.h"
#include "analyze/cache/code_standing.h"
#include "analyze/code/time_kinds.h"
#include "analyze/idioms/idioms.h"
#include "analyze/jit/inlining.h"
#include "analyze/loops/carried_chain.h"
#include "analyze/loops/loops.h"
#include "analyze/observed/observed_instructions.h"
#include "analyze/observed/observed_loops.h"

/* Each part is all zeros until it is made, and again once it is released. */
struct cached_code {
    struct code_frames frames;
    struct decoded_code decoded;
    struct code_analysis analysis;
    bool was_released;
};

struct analysis_cache *analysis_cache_new(const struct profile *profile, const struct source_options *sources)
{
    struct analysis_cache cache = {.profile = profile,
                                   .decoder.isa = profile->isa,
                                   .sources = source_finder_new(profile, sources),
                                   .entries = memory_zeroed(profile->codes.count, sizeof *cache.entries)};
    return memory_copy(&cache, sizeof cache);
}

void analysis_cache_judge_by(struct analysis_cache *cache, struct analysis_cache *whole_run)
{
    cache->whole_run = whole_run;
    vector_each (code, &whole_run->profile->codes)
        if ((*code)->sampled_addresses.count && !(*code)->missing)
            map_set_pointer(&cache->codes_of_whole_run, (*code)->identity, (*code)->address, *code);
}

static const struct code *in_whole_run(const struct analysis_cache *cache, const struct code *code)
{
    return map_get_pointer(&cache->codes_of_whole_run, code->identity, code->address);
}

const struct code_analysis *analysis_cache_judge_of(struct analysis_cache *cache, const struct code *code)
{
    const struct code *twin = in_whole_run(cache, code);
    return twin ? analysis_cache_analyze(cache->whole_run, twin) : NULL;
}

static struct cached_code *entry_of(struct analysis_cache *cache, const struct code *code)
{
    struct cached_code **entry = &cache->entries[code->number];
    if (!*entry)
        *entry = arena_zeroed(&cache->arena, 1, sizeof **entry);
    return *entry;
}

struct code_frames *analysis_cache_frames(struct analysis_cache *cache, const struct code *code)
{
    const struct code *twin = in_whole_run(cache, code);
    /* It is the analysis that corrects the lines. */
    if (twin && is_always_examined(cache->whole_run->profile, twin))
        return analysis_cache_frames(cache->whole_run, analysis_cache_analyze(cache->whole_run, twin)->decoded->code);
    struct cached_code *entry = entry_of(cache, code);
    if (!entry->frames.code) {
        cache->repeats += entry->was_released;
        code_frames_open(&entry->frames, code, &cache->profile->store->arena);
    }
    return &entry->frames;
}

static struct cached_code *decoded_entry_of(struct analysis_cache *cache, const struct code *code)
{
    struct cached_code *entry = entry_of(cache, code);
    if (!entry->decoded.code) {
        cache->repeats += entry->was_released;
        decoded_code_open(&entry->decoded, cache->profile, code, &analysis_cache_frames(cache, code)->lines,
                          &cache->decoder);
        const struct code_analysis *judge = analysis_cache_judge_of(cache, code);
        if (judge)
            decoded_code_copy_blame(&entry->decoded, judge->decoded);
    }
    return entry;
}

const struct decoded_code *analysis_cache_decode(struct analysis_cache *cache, const struct code *code)
{
    return &decoded_entry_of(cache, code)->decoded;
}

static void copy_time_kinds(struct code_analysis *analysis, const struct code_analysis *judge)
{
    for (uint32_t i = 0; i < analysis->count; i++) {
        size_t same = disassembly_index_at(&judge->decoded->instructions, analysis_offset(analysis, i));
        if (same != SIZE_MAX)
            analysis->facts[i].time_kind = judge->facts[same].time_kind;
    }
}

const struct code_analysis *analysis_cache_analyze(struct analysis_cache *cache, const struct code *code)
{
    struct cached_code *entry = decoded_entry_of(cache, code);
    struct code_analysis *analysis = &entry->analysis;
    if (!analysis->decoded) {
        code_analysis_open(analysis, &entry->decoded, &cache->decoder);
        idioms_find(analysis);
        inlining_add_notes(cache->profile, analysis);
        observed_instructions_find(analysis, &cache->arena);
        const struct code_analysis *judge = analysis_cache_judge_of(cache, code);
        struct code_frames *frames = analysis_cache_frames(cache, code);
        /* Even with a judge, findings need to know which samples follow the misses that the selection has. */
        if (is_always_examined(cache->profile, code))
            skid_correct(analysis, &entry->decoded, cache->profile);
        if (judge)
            decoded_code_copy_blame(&entry->decoded, judge->decoded);
        else if (is_always_examined(cache->profile, code))
            wrong_lines_correct(analysis, frames);
        analysis->loops = loops_describe(analysis, frames, &cache->arena);
        time_kinds_assign(analysis);
        if (judge)
            copy_time_kinds(analysis, judge);
        observed_loops_find(analysis, cache->profile, &cache->arena);
        carried_chains_find(analysis);
        if (!is_hot_code(cache->profile, code))
            code_analysis_finish(analysis);
    }
    return analysis;
}

struct frame *analysis_cache_call_frame(struct analysis_cache *cache, const struct call_site *site)
{
    if (site->code->producer != PRODUCER_INTERPRETER || site->code->flags & CODE_BYTECODES)
        return analysis_cache_frame_at(cache, site->code, site->offset);
    if (!cache->interpreted) {
        struct frame frame = {.method = arena_intern(&cache->profile->store->arena, "[interpreted]"), .bci = -1};
        cache->interpreted = arena_copy(&cache->arena, &frame, sizeof frame);
    }
    return cache->interpreted;
}

void analysis_cache_release(struct analysis_cache *cache, const struct code *code)
{
    struct cached_code *entry = entry_of(cache, code);
    code_analysis_free(&entry->analysis);
    decoded_code_free(&entry->decoded);
    /* Any code may be a caller in a stack, and then its lines are needed again. */
    if (!cache->profile->calls.sites.count)
        code_frames_free(&entry->frames);
    entry->was_released = true;
    const struct code *twin = in_whole_run(cache, code);
    if (twin && !is_always_examined(cache->whole_run->profile, twin))
        analysis_cache_release(cache->whole_run, twin);
}

void analysis_cache_free(struct analysis_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->profile->codes.count; i++) {
        struct cached_code *entry = cache->entries[i];
        if (!entry)
            continue;
        code_analysis_free(&entry->analysis);
        decoded_code_free(&entry->decoded);
        code_frames_free(&entry->frames);
    }
    decoder_free(&cache->decoder);
    source_finder_free(cache->sources);
    map_free(&cache->codes_of_whole_run);
    arena_free(&cache->arena);
    free(cache->entries);
    free(cache);
}
