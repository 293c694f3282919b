/* One recording's walks, as far as a selection keeps them, and what else the sums over them need. */
#pragma once

#include "profile/select/code_builder.h"
#include "profile/select/windows.h"
#include "recording/observations.h"

/* How many of a thread's selected samples fell in user code, and how many of those in a runtime's own library. */
enum thread_tally { THREAD_USER_SAMPLES, THREAD_RUNTIME_SAMPLES };

struct selected_walk {
    const struct walk_record *record;
    struct observations tables;
    /* Each of its instructions stands for this many in the selected time. It is 0 unless it saw many or whole steps. */
    double scale;
    uint64_t counter; /* This is the address of the first counter that tells so. */
};

struct address_samples {
    uint64_t pid, address, count;
};

struct selected_walks {
    struct profile *profile;
    const struct loaded_recording *recording;
    const window_list *windows;
    VECTOR(struct selected_walk) all;
    struct map thread_tallies;                  /* Its keys are thread_key's and an enum thread_tally. */
    VECTOR(struct address_samples) own_samples; /* These are those in user code, but for a runtime's library. */
    uint64_t operations; /* These are of the recording's windows. It is 0 if they are not known. */
    size_t first_thread; /* The profile's threads from this one on are the recording's. */
};

/* A walk whose tables are malformed is added without them, and counts as damage. */
void selected_walks_add(struct selected_walks *walks, const struct walk_record *record);

void selected_walks_free(struct selected_walks *walks);

static inline uint64_t thread_key(uint64_t pid, uint64_t tid)
{
    return pid << 32 | (uint32_t)tid;
}
