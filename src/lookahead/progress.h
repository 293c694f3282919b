/*
 * Follows one thread's counters from sample to sample. That tells how many turns its outermost loop makes in a given
 * time, which no single walk can. Most counters are those of inner loops, and are dropped once they are seen to
 * restart.
 */
#pragma once

#include "lookahead/observe/counter_observer.h"
#include "recording/record.h"

enum { WATCHED_LIMIT = 16 };

struct watched_counter {
    struct counter counter;
    uint64_t value, time; /* These are of the last reading that made sense. The time is 0 if there is none. */
    uint64_t copied_at;   /* This is when a sample last had the counter. */
    uint64_t moved_at;
    uint32_t misses, unseen; /* This many readings in a row made no sense, and this many walks did not meet it. */
    uint64_t advances, restarts;
    bool is_shared;                /* Another thread steps it too. */
    uint64_t steps, counted, lost; /* These are since the last record. */
};

/* All zeros is empty. */
struct progress {
    struct watched_counter watched[WATCHED_LIMIT];
    size_t count;
    uint64_t from, until; /* These are the times of the first and the last reading since the last record. */
};

/* Takes the counters that a walk of this length found, and adds the rows of those that a record may name. */
void progress_add_walk(struct progress *progress, const struct counter *counters, size_t count, uint64_t length,
                       uint64_t time, struct observations *out);

/* Gives up the counters in memory that both of two threads of a process have stepped. */
void progress_exclude_shared(struct progress *first, struct progress *second);

void progress_add_sample(struct progress *progress, const struct snapshot *snapshot, uint8_t stack_pointer);

/* Reads, from the process as it is now, the counters that lie beyond the samples' copies of the stack. */
void progress_read_memory(struct progress *progress, struct memory_source source, uint64_t now);

/* Returns a counter that has been going up for so long that it must be an outer loop's, or NULL. */
const struct counter *progress_known_counter(const struct progress *progress);

/*
 * Ends a period, and returns true if it has something to record. With `restarts`, as at a mark, no step is counted
 * from the readings so far to the next.
 */
bool progress_take_record(struct progress *progress, bool restarts, struct progress_record *record);

/* Other work begins, as after a warm-up, so a counter that has restarted until now may be its outer loop's. */
void progress_forgive_restarts(struct progress *progress);
