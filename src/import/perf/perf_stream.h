/* The container of a perf.data, in file or pipe mode: its header, and its records, unpacked, in the file's order. */
#pragma once

#include "formats/perf_header.h"
#include "import/common/input.h"

enum { PERF_TYPE_ROUND_END = 68 };

/* Start with all zeros. */
struct perf_stream {
    struct perf_header header;
    bool is_cut;        /* The file ends before its header says, or inside a record. */
    bool has_trace;     /* The file holds a processor trace, which is left out. */
    const char *damage; /* This says what made the rest unreadable, or is NULL. */
    uint64_t position;  /* This is the file offset of the next record. */
    int fd;
    uint64_t start, end; /* The records lie between these file offsets. */
    struct buffer window, unpacked;
    uint64_t window_start;
    size_t unpacked_used;
    struct bytes packed;
    bool may_unpack_more;
    void *unpacker;
};

/* Reads the header. The caller closes the stream, even after an error. */
struct error *perf_stream_open(struct perf_stream *stream, struct input *input);

/* Gives the next record, which is valid until the next call. Returns false at the end. */
bool perf_stream_next(struct perf_stream *stream, uint32_t *type, struct bytes *record);

void perf_stream_close(struct perf_stream *stream);
