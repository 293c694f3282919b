/* A piece of generated code, as any runtime describes it. Everything points into the parser's input. */
#pragma once

#include "recording/record.h"

struct code_load {
    struct code_record code; /* Without an id; a module does not apply. */
    struct bytes bytes;      /* Empty if the runtime gives none. */
    struct bytes lines;      /* An encoded line table, or empty. */
};
