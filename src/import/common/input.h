/* A file to import, as a stream: unpacked if it is gzip, and as UTF-8 lines if it is text. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

enum { INPUT_LINE_LIMIT = 1 << 20 };

struct input {
    char *path;    /* This is NULL for standard input. */
    char *name;    /* Messages use this name: the path in quotes, or "standard input". */
    double date;   /* The contents were written no later than this. */
    uint32_t pid;  /* If a process's samples led to this file, this is its pid, and otherwise 0. */
    uint64_t line; /* This is the number of the last line that was read. */
    uint64_t skipped_lines, first_skipped_line;
    bool line_is_unfinished; /* That line ends the file and has no line end, so it may have been cut. */
    bool ends_whole;         /* The format shows that nothing is missing from that line. Its importer sets this. */
    bool is_cut;             /* Its gzip stream has no end. */
    struct error *failure;   /* A failed read looks like the end of the file, and leaves this. */
    struct input_stream *stream;
};

/* Opens a file, where "-" is standard input. The caller frees the input. */
struct error *input_open(const char *path, struct input **opened);

/*
 * Returns what comes next, without consuming it: at least `size` bytes, unless the file ends. They are valid until the
 * next call.
 */
struct bytes input_peek(struct input *input, size_t size);
void input_consume(struct input *input, size_t size);

/* Makes the input give UTF-8 without a byte-order mark. Call it before anything is consumed. */
void input_decode_text(struct input *input);

/*
 * Returns the next line, or NULL at the end. Lines end in LF, CRLF or CR, and come without white space at their end.
 * One that is too long or holds a NUL is skipped. The caller may change it, and it is valid until the next call.
 */
char *input_line(struct input *input);

/* Counts the last line as one that should have been data, and could not be read. */
void input_skip_line(struct input *input);

/*
 * Gives a descriptor to pread from, for a format that cannot be read in order. The input keeps owning it. A stream is
 * first copied to disk.
 */
struct error *input_make_seekable(struct input *input, int *fd, uint64_t *size);

void input_free(struct input *input);
DEFINE_AUTO_POINTER(struct input, input_free)
