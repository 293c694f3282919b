/* Reads a recording, whole or not, one record at a time and as often as needed. */
#pragma once

#include "base/error.h"
#include "recording/record.h"

struct reader;

/* What a complete pass could not read. */
struct reader_health {
    uint64_t damaged_frames, damaged_records;
    bool exceeds_limits; /* An intact frame would unpack to more than any writer makes. It counts as damaged too. */
    bool ended;          /* This is false if the recording was cut short, or is still being written. */
};

/*
 * Opens a recording, where "-" is standard input. The caller frees the reader. A file that is still growing is read as
 * it was when opened.
 */
struct error *reader_open(const char *path, struct reader **reader);
/* Does the same for a file that is open, from its present position on. It takes over the descriptor. */
struct error *reader_open_descriptor(int given_fd, const char *path, struct reader **reader);
struct error *reader_open_bytes(struct bytes contents, const char *name, struct reader **reader);

/* Reads the next record, which is valid until the next call. Returns false at the end. */
bool reader_next(struct reader *reader, struct record *record);

struct reader_health reader_health(const struct reader *reader);
void reader_rewind(struct reader *reader);

void reader_free(struct reader *reader);
DEFINE_AUTO_POINTER(struct reader, reader_free)
