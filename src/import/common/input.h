/* A file to import, as a stream: unpacked if it is gzip, and as UTF-8 lines if it is text. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

enum { INPUT_LINE_LIMIT = 1 << 20 };

struct input {
    char *path;    /* NULL for standard input. */
    char *name;    /* For messages: the path in quotes, or "standard input". */
    double date;   /* What it holds was written no later than this. */
    uint32_t pid;  /* Of the process whose samples led to this file, or 0. */
    uint64_t line; /* The number of the last line that was read. */
    uint64_t skipped_lines, first_skipped_line;
    bool line_is_unfinished; /* That line ends the file and has no line end, so it may have been cut. */
    bool is_cut;             /* Its gzip stream has no end. */
    struct error *failure;   /* A failed read looks like the end of the file, and leaves this. */
    struct input_stream *stream;
};

/* "-" is standard input. */
struct error *input_open(const char *path, struct input **opened);

/* What comes next, without using it up: at least `size` bytes, unless the file ends. Valid until the next call. */
struct bytes input_peek(struct input *input, size_t size);
void input_consume(struct input *input, size_t size);

/* From here on, gives UTF-8 without a byte-order mark. Call it before anything is used up. */
void input_decode_text(struct input *input);

/*
 * The next line, or NULL at the end. Lines end in LF, CRLF or CR, and come without white space at their end. One that
 * is too long or holds a NUL is skipped. The caller may change it, and it is valid until the next call.
 */
char *input_line(struct input *input);

/* Counts the last line as one that should have been data, and could not be read. */
void input_skip_line(struct input *input);

/* For a format that cannot be read in order: a descriptor to pread it all from. A stream is first copied to disk. */
struct error *input_make_seekable(struct input *input, int *fd, uint64_t *size);

void input_free(struct input *input);
DEFINE_AUTO_POINTER(struct input, input_free)
