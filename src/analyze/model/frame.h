/* Where an instruction came from: a line of a method, the calls that it was inlined through, and the source text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct source_file {
    const char *path;   /* A file in an archive is "ARCHIVE!/ENTRY". */
    const char **lines; /* They have no line ends. */
    size_t line_count;
    bool is_newer; /* It changed after the recording was made. */
};

/* Its strings are interned, and NULL where they are not known. */
struct frame {
    const char *method, *signature, *file;
    uint32_t line;
    int32_t bci; /* This is negative if there is no bytecode index. */
    const char *bytecode;
    const struct source_file *source; /* It is looked for only if the frame will be shown, and may not be found. */
    bool source_was_sought;
    struct frame *caller; /* The method was inlined into this one. It is NULL in the outermost frame. */
};

/* Returns the text of the frame's line, or NULL if there is no frame or no such text. */
static inline const char *frame_source_line(const struct frame *frame)
{
    const struct source_file *file = frame ? frame->source : NULL;
    return file && frame->line && frame->line <= file->line_count ? file->lines[frame->line - 1] : NULL;
}
