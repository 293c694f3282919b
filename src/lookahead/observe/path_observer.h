/*
 * Counts the paths round loops. It keeps the blocks that each frame has passed through, and whenever a block comes a
 * second time, those since the first time are one turn of some loop, and are taken off.
 */
#pragma once

#include "lookahead/observe/tally.h"

struct path_tally {
    uint64_t count, hash;
    size_t first, length;
};

/* All zeros is empty. */
struct path_observer {
    VECTOR(struct code_block *) trail, blocks; /* The second has the blocks of all paths, one path after another. */
    VECTOR(size_t) frame_starts;
    VECTOR(struct path_tally) paths;
    struct map numbers;
    size_t latest; /* This is the index of the last path, plus 1. */
};

void path_observer_clear(struct path_observer *observer);
void path_observer_add(struct path_observer *observer, const struct walk_slice *slice);
void path_observer_finish(struct path_observer *observer, const struct walk_space *space, struct observations *out);
void path_observer_free(struct path_observer *observer);
