/*
 * Writes a recording. Adding cannot fail: the first write error is kept, later output is dropped, and
 * writer_flush returns it. Whatever was flushed before stays readable.
 */
#pragma once

#include "base/error.h"
#include "recording/diagnostic_kinds.h"
#include "recording/record.h"
#include "recording/samples.h"

struct writer;

/* The caller frees the writer, and keeps `fd`. Sample times are rounded up to `time_unit` nanoseconds. */
NEVER_NULL struct writer *writer_new(int fd, const char *path, uint64_t time_unit);

void writer_add(struct writer *writer, const struct record *record);
/* Copies the sample, with up to STACK_DEPTH_LIMIT of its callers. */
void writer_add_sample(struct writer *writer, const struct sample *sample);
/* Does the same for a wait, which began at its time. Its period is how long the thread was blocked. */
void writer_add_wait(struct writer *writer, const struct sample *wait);
void writer_add_property(struct writer *writer, const char *key, const char *value);
void writer_add_diagnostic(struct writer *writer, enum diagnostic_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Hears of each piece of code that goes into the recording. It must not call back into the writer. */
struct code_observer {
    void *context;
    void (*stored)(void *context, const struct code_record *code);
};

void writer_observe_code(struct writer *writer, struct code_observer observer);

/* Returns an id that no other code in this recording has. */
uint64_t writer_new_code_id(struct writer *writer);

uint64_t writer_sample_count(const struct writer *writer);
uint64_t writer_file_size(const struct writer *writer);

struct error *writer_flush(struct writer *writer);

/* Adds the record that tells a whole recording from a truncated one, and flushes. */
struct error *writer_finish_run(struct writer *writer, const struct end_record *end);
/* Does the same where it is not known how the run ended. */
struct error *writer_finish(struct writer *writer, uint64_t end_time);

void writer_free(struct writer *writer);
DEFINE_AUTO_POINTER(struct writer, writer_free)
