/* Finds the source files that a recording names. They alone are looked up when reporting, so they may have changed. */
#pragma once

#include "analyze/model/frame.h"
#include "profile/model/profile.h"

struct source_options {
    bool skip;               /* Look for no source text. */
    const char *search_path; /* These folders and archives, parted by colons or commas, come first. It may be NULL. */
};

struct source_finder;

NEVER_NULL struct source_finder *source_finder_new(const struct profile *profile, const struct source_options *options);

/* Sets the `source` of this one frame of the code, if its file can be found. The finder owns the file. */
void source_finder_attach(struct source_finder *finder, const struct code *code, struct frame *frame);

/* Returns the paths of the files found so far that changed after the recording was made. */
const name_vector *source_finder_newer_files(const struct source_finder *finder);

void source_finder_free(struct source_finder *finder);
