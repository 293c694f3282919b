#include "support.h"

#include "analyze/report/report_builder.h"
#include "base/file.h"
#include "base/text.h"
#include "profile/select/profile_builder.h"

#include <stdio.h>
#include <unistd.h>

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t value = hash_bytes(seed, sizeof *seed);
    return limit ? value % limit : value;
}

void assert_succeeds(struct error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text ? text : "(nothing)");
}

void assert_fails_with(struct error *error, const char *part)
{
    assert_contains(error ? error->message : NULL, part);
    error_free(error);
}

struct draft draft_new(uint64_t event_flags)
{
    char path[] = "/tmp/hotasm-test-XXXXXX";
    struct draft draft = {.fd = mkstemp(path)};
    assert_true(draft.fd >= 0);
    unlink(path);
    draft.writer = writer_new(draft.fd, "draft", 1);
    writer_add_property(draft.writer, "architecture", "x86_64");
    writer_add(draft.writer,
               &(struct record){.type = RECORD_EVENT,
                                .event = {.id = 0, .name = "cpu-clock", .flags = EVENT_IS_TIME | event_flags}});
    return draft;
}

uint64_t draft_add_code(struct draft *draft, struct code_record code, struct bytes bytes)
{
    code.id = writer_new_code_id(draft->writer);
    code.size = code.size ? code.size : bytes.size;
    writer_add(draft->writer, &(struct record){.type = RECORD_CODE, .code = code});
    writer_add(draft->writer,
               &(struct record){.type = RECORD_CODE_BYTES, .code_bytes = {.code = code.id, .bytes = bytes}});
    return code.id;
}

void draft_add_sample(struct draft *draft, uint32_t pid, uint64_t address, uint64_t time)
{
    writer_add_sample(draft->writer,
                      &(struct sample){.time = time, .address = address, .period = 1000, .pid = pid, .tid = pid});
}

struct buffer draft_finish(struct draft *draft)
{
    struct buffer file = {0};
    assert_succeeds(writer_finish(draft->writer, UINT64_C(1) << 40));
    writer_free(draft->writer);
    lseek(draft->fd, 0, SEEK_SET);
    assert_int_equal(file_read_some(draft->fd, SIZE_MAX, &file), 0);
    file_close(&draft->fd);
    return file;
}

/* The report comes first, so that a pointer to it leads to the rest. */
struct owned_report {
    struct report report;
    struct analysis_cache *cache;
    struct profile *profile;
    struct recording_store store;
};

struct report *report_with_detail(struct bytes file, const struct selection *selection,
                                  const struct report_options *options, enum detail detail)
{
    struct reader *reader;
    AUTO_POINTER(error_free) struct error *refusal = reader_open_bytes(file, "draft", &reader);
    if (refusal)
        return NULL;
    struct owned_report *owned = memory_zeroed(1, sizeof *owned);
    AUTO(loaded_recording_free) struct loaded_recording recording = {0};
    assert_succeeds(recording_load_from(reader, "draft", &owned->store, &recording));
    assert_succeeds(
        profile_select(&recording, selection ? selection : &(struct selection){0}, detail, &owned->profile));
    owned->cache = analysis_cache_new(owned->profile, &(struct source_options){0});
    owned->report = report_build(owned->cache, options ? options : &REPORT_DEFAULTS, CACHE_FOR_REPORT_ONLY);
    assert_int_equal(owned->cache->repeats, 0);
    return &owned->report;
}

struct report *report_from(struct bytes file, const struct selection *selection, const struct report_options *options)
{
    return report_with_detail(file, selection, options, DETAIL_ADDRESSES);
}

struct report *report_from_draft(struct draft *draft, const struct selection *selection,
                                 const struct report_options *options)
{
    AUTO(buffer_free) struct buffer file = draft_finish(draft);
    struct report *report = report_from(buffer_bytes(&file), selection, options);
    if (!report)
        abort();
    return report;
}

void report_discard(struct report *report)
{
    struct owned_report *owned = (struct owned_report *)report;
    if (!owned)
        return;
    report_free(report);
    analysis_cache_free(owned->cache);
    profile_free(owned->profile);
    recording_store_free(&owned->store);
    free(owned);
}

uint64_t samples_in(const struct report *report, const char *method)
{
    uint64_t samples = 0;
    vector_each (row, &report->methods)
        samples += text_equal(row->name, method) ? row->tally->samples : 0;
    return samples;
}

const char *diagnostic_of(const struct report *report, const char *code)
{
    vector_each (diagnostic, &report->diagnostics)
        if (text_equal(diagnostic->code, code))
            return diagnostic->message;
    return NULL;
}
