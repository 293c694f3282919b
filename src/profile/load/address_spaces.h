/* Tells what was at an address, in a process, at a time. */
#pragma once

#include "profile/load/loaded_recording.h"
#include "profile/model/code.h"
#include "recording/samples.h"

/* All zeros is empty. */
struct address_spaces {
    const struct loaded_recording *recording;
    VECTOR(struct address_space) all; /* They are in order of pid, then time. A fork or an exec starts a new one. */
};

struct address_owner {
    const struct stored_code *code; /* This is NULL if there is a gap. */
    enum gap gap;
    const struct stored_module *module; /* In a gap, this is the mapped file, if that is known. */
    const char *path;
    uint64_t offset; /* It leads into the code. In a gap it leads into the file, or else it is the address. */
    bool is_guess;
    uint64_t from, until; /* The same answer holds for all these times. */
};

void address_spaces_build(struct address_spaces *spaces, const struct loaded_recording *recording);
struct address_owner address_spaces_find(struct address_spaces *spaces, const struct sample *sample);
void address_spaces_free(struct address_spaces *spaces);
