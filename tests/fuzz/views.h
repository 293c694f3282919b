/* Takes a recording through every view, and through a diff, as the commands would. */
#pragma once

#include "fuzz.h"

#include "analyze/diff/diff_builder.h"
#include "analyze/report/report_builder.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "profile/load/generated_classes.h"
#include "profile/select/profile_builder.h"
#include "view/common/diff_view.h"
#include "view/view.h"

#include <sys/mman.h>

/* A file in memory, with a path that opens it anew. */
struct memory_file {
    int fd;
    char *path;
};

static inline struct memory_file memory_file_new(void)
{
    int fd = memfd_create("fuzzed", 0);
    REQUIRE(fd >= 0);
    return (struct memory_file){.fd = fd, .path = string_format("/proc/self/fd/%d", fd)};
}

static inline void memory_file_close(struct memory_file *file)
{
    file_close(&file->fd);
    free(file->path);
}

/* Requires that nothing in the output could act on a terminal, and empties it. */
static inline void require_printable(struct buffer *out)
{
    REQUIRE(strlen(buffer_text(out)) == out->size);
    for (const char *at = buffer_text(out); *at;) {
        uint32_t point = text_next(&at);
        REQUIRE(point == '\n' || code_point_is_printable(point));
    }
    out->size = 0;
}

static inline void require_sums(const struct report *report)
{
    for (size_t event = 0; event < report->event_count; event++) {
        uint64_t in_lines = 0, in_regions = 0;
        vector_each (row, &report->lines)
            in_lines += row->tally[event].samples;
        vector_each (region, &report->regions)
            in_regions += region->tally[event].samples;
        REQUIRE(in_lines == report->profile->events.items[event].total.samples && in_regions == in_lines);
    }
}

static inline void check_folded(const struct report *report)
{
    AUTO(buffer_free) struct buffer out = {0};
    folded_render(report, &VIEW_DEFAULTS, &out);
    uint64_t sum = 0;
    for (char *line = buffer_text(&out), *end; (end = strchr(line, '\n')); line = end + 1)
        sum += strtoull(memrchr(line, ' ', (size_t)(end - line)), NULL, 10);
    REQUIRE(sum == (report->event_count ? report->profile->events.items->total.samples : 0));
    require_printable(&out);
}

/* `whole_run` is NULL unless the profile is filtered. */
static inline void check_report(const struct profile *profile, const struct profile *whole_run,
                                struct report_options options, uint64_t variety)
{
    AUTO_POINTER(analysis_cache_free)
    struct analysis_cache *judge =
        whole_run ? analysis_cache_new(whole_run, &(struct source_options){.skip = true}) : NULL;
    AUTO_POINTER(analysis_cache_free)
    struct analysis_cache *cache = analysis_cache_new(profile, &(struct source_options){.skip = true});
    if (judge)
        analysis_cache_judge_by(cache, judge);
    AUTO(report_free) struct report report = report_build(cache, &options, CACHE_FOR_REPORT_ONLY);
    REQUIRE(!cache->repeats);
    require_sums(&report);
    if (options.loop > report.loops.count)
        return;
    AUTO(buffer_free) struct buffer out = {0};
    text_render(&report,
                &(struct view_options){.top = 5,
                                       .max_lines = variety % 7 ? 40 : 0,
                                       .figures = (enum figure_style)(variety % 3),
                                       .outer_jumps = true,
                                       .by_compilation = variety % 5 == 0,
                                       .unicode = variety % 2},
                &out);
    json_render(&report, &VIEW_DEFAULTS, &out);
    if (options.loop)
        asm_render(&report, &VIEW_DEFAULTS, &out);
    require_printable(&out);
    if (!options.method || profile->detail < DETAIL_PATHS)
        return;
    check_folded(&report);
    pprof_render(&report, &VIEW_DEFAULTS, &out);
    if (profile->detail >= DETAIL_TIMELINE)
        html_render(&report, &VIEW_DEFAULTS, &out);
}

static inline void check_diff(const char *before, const char *after, enum syntax syntax)
{
    const struct diff_input inputs[SIDE_COUNT] = {{.name = "before", .paths = (const char *[]){before, NULL}},
                                                  {.name = "after", .paths = (const char *[]){after, NULL}}};
    AUTO_POINTER(diff_builder_free) struct diff_builder *builder = NULL;
    AUTO_POINTER(error_free)
    struct error *error = diff_build(inputs, &(struct diff_options){.syntax = syntax}, &builder);
    if (error)
        return;
    const struct diff *diff = diff_builder_result(builder);
    REQUIRE(diff->has_verdict == !diff_objection(diff));
    REQUIRE(before != after || !diff_find_regression(diff, 0));
    AUTO(buffer_free) struct buffer out = {0};
    diff_text_render(diff, &VIEW_DEFAULTS, &out);
    diff_json_render(diff, &VIEW_DEFAULTS, &out);
    require_printable(&out);
    diff_html_render(diff, &VIEW_DEFAULTS, &out);
}

/* `variety` chooses among the options that do not all fit into one pass. */
static inline void check_views(const char *path, uint64_t variety)
{
    struct selection selection = {.window = variety % 11 ? NULL : "spin",
                                  .thread = variety % 7 ? NULL : "*",
                                  .from = variety % 4 ? 0 : variety % 1000 * MILLISECOND};
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    AUTO_POINTER(error_free) struct error *error = recording_load(path, &store, &recording);
    if (error)
        return;
    generated_classes_rename(&recording, variety % 3 == 0);
    if ((error = profile_select(&recording, &selection, variety % 5 ? DETAIL_TIMELINE : DETAIL_ADDRESSES, &profile)))
        return;
    AUTO_POINTER(profile_free) struct profile *whole_run = NULL;
    if ((selection.thread || selection.from) &&
        (error =
             profile_select(&recording, &(struct selection){.window = selection.window}, DETAIL_ADDRESSES, &whole_run)))
        return;
    struct report_options whole = REPORT_DEFAULTS, hot = REPORT_DEFAULTS;
    whole.method = "*";
    whole.syntax = variety % 2 ? SYNTAX_INTEL : SYNTAX_ATT;
    whole.blocks = hot.blocks = variety % 3;
    hot.syntax = variety % 2 ? SYNTAX_ATT : SYNTAX_INTEL;
    hot.threshold = variety % 13 ? 0 : 10;
    hot.loop = variety / 2 % 2;
    check_report(profile, whole_run, whole, variety);
    check_report(profile, whole_run, hot, variety + 1);
    check_diff(path, path, whole.syntax);
}
