/* Reads a jitdump while its process writes it. */
#pragma once

#include "collect/jit/load_merger.h"
#include "collect/os/process_view.h"
#include "formats/jitdump_reader.h"

/* Start with all zeros but for the first two fields, which it then owns. */
struct jitdump_follower {
    int fd;
    char *path;
    struct jitdump_reader reader;
    uint64_t loads;
    bool is_torn, has_foreign_clock;
    struct map load_offsets; /* By address, for when code moves. */
};

/* Delivers the records up to `horizon`. */
void jitdump_follower_drain(struct jitdump_follower *follower, const struct process_view *view,
                            struct load_merger *merger, uint64_t horizon);

/* After the last drain: says so if the file ends in the middle of a record. */
void jitdump_follower_finish(const struct jitdump_follower *follower, struct writer *writer, bool has_perf_map);

void jitdump_follower_free(struct jitdump_follower *follower);
