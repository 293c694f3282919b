/* What was at an address, in a process, at a time. */
#pragma once

#include "profile/contents.h"
#include "recording/samples.h"

/* All zeros is empty. */
struct address_spaces {
    const struct contents *contents;
    VECTOR(struct address_space) all; /* By pid, then time. A fork or an exec starts a new one. */
};

struct place {
    struct stored_code *code; /* NULL if there is a gap. */
    enum gap gap;
    const struct stored_module *module; /* In a gap: the file, if that is known. */
    const char *path;
    uint64_t offset; /* Into the code; in a gap, into the file if there is one, else the address. */
    bool is_guess;
    uint64_t from, until; /* The same answer holds for all these times. */
};

void address_spaces_build(struct address_spaces *spaces, const struct contents *contents);
struct place address_spaces_find(struct address_spaces *spaces, const struct sample *sample);
void address_spaces_free(struct address_spaces *spaces);
