/* Finds the source files that a recording names. They alone are looked up when reporting, so they may have changed. */
#pragma once

#include "analyze/report/report.h"

struct source_file {
    const char *path;   /* One in an archive is "ARCHIVE!/ENTRY". */
    const char **lines; /* Without their ends. */
    size_t line_count;
    bool is_newer; /* Than the recording. */
};

struct source_text;

/* `search_path` is folders and archives, parted by colons or commas, or NULL. */
NEVER_NULL struct source_text *source_text_new(const struct profile *profile, const char *search_path);

/* NULL if it was not found, or `finder` is NULL. It lives as long as the finder. */
const struct source_file *source_text_find(struct source_text *finder, const struct code *code,
                                           const struct frame *frame);

/* NULL if there is no such file or line. */
const char *source_line(const struct source_file *file, uint32_t line);

/* The source-newer diagnostic, for the files that have been found. */
void check_source_text(struct report *report);

void source_text_free(struct source_text *finder);
