/* A method's IL offsets, and its source lines where its assembly has a .pdb or .mdb file. */
#pragma once

#include "common/scratch.h"

#include <mono/metadata/class.h>

struct lines_subject {
    MonoMethod *method;
    const char *name, *signature;
    uint64_t address, size;
};

/* Makes Mono keep this information. It must come before Mono loads an assembly. */
void lines_prepare(void);

/* Appends a line table, if Mono has one for this very code. */
void lines_add(const struct lines_subject *subject, struct scratch *body);
