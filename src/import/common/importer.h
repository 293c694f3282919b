/* The interface that the importer of each format implements. import/importers.c lists them. */
#pragma once

#include "base/vector.h"
#include "import/common/import_state.h"
#include "import/common/input.h"

/* The start of a file, to tell its format by. */
struct file_head {
    struct bytes bytes;
    /* Only text formats get these. They are as input_line would give them, without the empty ones. */
    VECTOR(const char *) lines;
};

/* Files are read in this order, since code needs the samples' processes, and bare names only fill the gaps. */
enum import_stage { STAGE_SAMPLES, STAGE_TIMED_CODE, STAGE_CODE, STAGE_NAMES, STAGE_COUNT };

struct importer {
    const char *name; /* Messages that list the formats use this name. */
    enum import_stage stage;
    bool is_binary;
    bool (*recognises)(const struct file_head *head);
    /* Skipped lines, a cut-off end and a failed read are reported by the caller, which also adds the file's name. */
    struct error *(*read)(struct import *import, struct input *input);
};

/* Counts the lines that match. */
size_t file_head_count(const struct file_head *head, bool (*matches)(const char *line));
bool file_head_starts_with(const struct file_head *head, const char *magic);
