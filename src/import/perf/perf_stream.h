/* The container of a perf.data, in file or pipe mode: its header, and its records, unpacked, in the file's order. */
#pragma once

#include "formats/perf_header.h"
#include "import/common/input.h"

enum { PERF_TYPE_ROUND_END = 68 };

/* Start with all zeros. */
struct perf_stream {
    struct perf_header header;
    bool is_cut;        /* It ends before its header says, or inside a record. */
    bool has_trace;     /* It holds a processor trace, which is left out. */
    const char *damage; /* What made the rest unreadable, or NULL. */
    uint64_t position;  /* Of the next record. */
    int fd;
    uint64_t start, end; /* Of the records. */
    struct buffer window, unpacked;
    uint64_t window_start;
    size_t unpacked_used;
    struct bytes packed;
    bool may_unpack_more;
    void *unpacker;
};

struct error *perf_stream_open(struct perf_stream *stream, struct input *input);

/* False at the end. The record is valid until the next call. */
bool perf_stream_next(struct perf_stream *stream, uint32_t *type, struct bytes *record);

void perf_stream_close(struct perf_stream *stream);
