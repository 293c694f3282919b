/* Reads a jitdump while its process writes it. */
#pragma once

#include "collect/jit/load_merger.h"
#include "collect/os/process_view.h"
#include "formats/jitdump_reader.h"

/* Set `fd` and `path`, which the follower then owns, and leave the rest zero. */
struct jitdump_follower {
    int fd;
    char *path;
    struct jitdump_reader reader;
    uint64_t loads;
    bool is_torn, has_foreign_clock;
    struct map load_offsets; /* This finds the record of a load by its address, for when code moves. */
};

/* Delivers the records up to `horizon`. */
void jitdump_follower_drain(struct jitdump_follower *follower, const struct process_view *view,
                            struct load_merger *merger, uint64_t horizon);

/* Adds a diagnostic if the file ends in the middle of a record. Call it after the last drain. */
void jitdump_follower_finish(const struct jitdump_follower *follower, struct writer *writer, bool has_perf_map);

void jitdump_follower_free(struct jitdump_follower *follower);
