/* Shares one budget among the copies of a live run's files. Files with samples come first. */
#pragma once

#include "capture/native/module.h"

/* Set `writer`, and leave the rest as zeros. */
struct module_copies {
    struct writer *writer;           /* A module's lines go here before its copies are dropped. */
    uint64_t released_at;            /* This is when the program's files were last let go. */
    VECTOR(struct module *) modules; /* They stay the caller's. */
};

/* These copy what may go away: a file when it is first mapped, and a file with its debug files at its first sample. */
void module_copies_add_mapped(struct module_copies *copies, struct module *module);
void module_copies_add_sampled(struct module_copies *copies, struct module *module, const char *root);

void module_copies_free(struct module_copies *copies);
