/* A whole file, or else bare records, which are given a sound frame: no mutation would get past its checksums. */
#include "fuzz.h"

#include "analyze/report/report_builder.h"
#include "profile/select/profile_builder.h"
#include "recording/container.h"
#include "view/view.h"

#include <zstd.h>

static void wrap_in_frame(struct bytes records, struct buffer *file)
{
    size_t bound = ZSTD_compressBound(records.size);
    AUTO_FREE uint8_t *body = memory_resize(NULL, bound, 1);
    size_t stored = ZSTD_compress(body, bound, records.data, records.size, -5);
    buffer_add(file, FILE_MAGIC, FILE_MAGIC_SIZE);
    buffer_add_u32(file, FORMAT_VERSION);
    buffer_add_u32(file, container_checksum(file->data, file->size));
    buffer_add(file, FRAME_MAGIC, FRAME_MAGIC_SIZE);
    const uint32_t fields[] = {0, (uint32_t)stored, (uint32_t)records.size, container_checksum(body, stored)};
    buffer_add(file, fields, sizeof fields);
    buffer_add_u32(file, container_checksum(file->data + FILE_HEADER_SIZE, FRAME_HEADER_SIZE - 4));
    buffer_add(file, body, stored);
}

static void check_report(const struct profile *profile, size_t variety)
{
    struct report_options options = REPORT_DEFAULTS;
    options.threshold = variety % 13 ? 0 : 10;
    options.blocks = variety % 3;
    options.syntax = variety % 2 ? SYNTAX_INTEL : SYNTAX_ATT;
    options.method = variety % 5 ? NULL : "*a*";
    AUTO_POINTER(analysis_cache_free)
    struct analysis_cache *cache = analysis_cache_new(profile, &(struct source_options){.skip = true});
    AUTO(report_free) struct report built = report_build(cache, &options, CACHE_FOR_REPORT_ONLY);
    const struct report *report = &built;
    REQUIRE(!cache->repeats);
    for (size_t event = 0; event < report->event_count; event++) {
        uint64_t in_lines = 0, in_regions = 0;
        vector_each (row, &report->lines)
            in_lines += row->tally[event].samples;
        vector_each (region, &report->regions)
            in_regions += region->tally[event].samples;
        REQUIRE(in_lines == profile->events.items[event].total.samples && in_regions == in_lines);
    }
    AUTO(buffer_free) struct buffer out = {0};
    text_render(report,
                &(struct view_options){.top = 5,
                                       .max_lines = 40,
                                       .figures = (enum figure_style)(variety % 3),
                                       .outer_jumps = true,
                                       .unicode = variety % 2},
                &out);
    json_render(report, &VIEW_DEFAULTS, &out);
    if (profile->detail >= DETAIL_PATHS)
        folded_render(report, &VIEW_DEFAULTS, &out);
    if (profile->detail >= DETAIL_TIMELINE)
        html_render(report, &VIEW_DEFAULTS, &out);
    for (size_t i = 0; i < out.size; i++)
        REQUIRE(out.data[i] >= ' ' || out.data[i] == '\n');
    if (profile->detail == DETAIL_PATHS)
        pprof_render(report, &VIEW_DEFAULTS, &out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer file = {0};
    if (size && *data == (uint8_t)*FILE_MAGIC)
        buffer_add(&file, data, size);
    else
        wrap_in_frame((struct bytes){.data = data, .size = size}, &file);
    struct selection selection = {.window = size % 4 ? NULL : "spin", .thread = size % 7 ? NULL : "*"};
    enum detail detail = size % 11 <= DETAIL_TIMELINE ? (enum detail)(size % 11) : DETAIL_ADDRESSES;
    struct reader *reader;
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    AUTO_POINTER(profile_free) struct profile *profile = NULL;
    AUTO_POINTER(error_free) struct error *error = reader_open_bytes(buffer_bytes(&file), "input", &reader);
    error = error ? error : recording_load_from(reader, "input", &store, &recording);
    error = error ? error : profile_select(&recording, &selection, detail, &profile);
    if (!error)
        check_report(profile, size);
    return 0;
}
