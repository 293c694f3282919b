/* Turns other tools' files into one recording. */
#pragma once

#include "base/error.h"
#include "import/common/import_options.h"

#include <stdint.h>

struct import_result {
    uint64_t samples;
    uint64_t codes; /* This counts the pieces of generated code that were described. */
};

/* Writes the recording to `fd`. After a failure, that file holds nothing of use. */
struct error *import_files(const struct import_options *options, int fd, struct import_result *result);
