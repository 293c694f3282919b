/* Turns other tools' files into one recording. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct import_options {
    const char *const *paths; /* Ends with NULL. "-" is standard input. */
    const char *output;       /* For messages. */
    const char *symfs;        /* The root folder to look for recorded paths in, or NULL. */
    void (*warn)(const char *message);
};

struct import_result {
    uint64_t samples;
    uint64_t codes; /* The pieces of generated code that were described. */
};

/* Writes the recording to `fd`. After a failure, that holds nothing of use. */
struct error *import_files(const struct import_options *options, int fd, struct import_result *result);
