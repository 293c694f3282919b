/* A piece of generated code, as any runtime describes it. Everything points into the parser's input. */
#pragma once

#include "formats/spool_layout.h"
#include "recording/record.h"

struct code_load {
    struct code_record code; /* It has no id and no module. */
    struct bytes bytes;      /* They are empty if the runtime gives none. */
    struct bytes lines;      /* This is an encoded line table, or empty. */
    struct spool_frame frame;
};
