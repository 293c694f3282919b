/* Interprets a thread's instructions from a snapshot on, a slice at a time. */
#pragma once

#include "formats/snapshot.h"
#include "lookahead/walk/guesses.h"

enum { SLICE_EVENT_LIMIT = 1 << 15 };

/* All zeros is ready for walker_start. Its memory serves one walk after another. */
struct walker {
    struct machine machine;
    struct block_cache *cache;
    struct walk_space space;
    struct guesser guesser;
    uint64_t address; /* This is that of the next instruction. */
    size_t first_reads;
    uint64_t instructions;
    uint8_t stack_pointer;
    uint64_t highest_stack; /* This is the highest stack pointer that a return has left, or 0. */
    uint64_t returned_at;   /* It had run this many when it last went on in a caller. */
};

struct walk_slice {
    const struct walk_event *events; /* They are valid until the next slice. */
    uint32_t event_count;
    uint32_t first_number; /* Origins call its first event by this number. */
    uint64_t instructions;
    enum walk_stop stop;
    bool ends_in_blind_guess; /* The next slice need not be what the program does after this one. */
};

/*
 * The snapshot and the cache must outlive the walk. It may read the process `first_reads` times, and more often as it
 * goes on. Returns false if no walk can start from the snapshot.
 */
bool walker_start(struct walker *walker, struct block_cache *cache, const struct walk_space *space,
                  const struct snapshot *snapshot, uint8_t stack_pointer, size_t first_reads);

/*
 * Goes on in a caller, as if its call had returned with a result that is not known. That is a blind guess. Memory is
 * read afresh from then on.
 */
void walker_return_to(struct walker *walker, const struct thread_registers *caller);

/* Runs whole blocks until there have been this many instructions, or SLICE_EVENT_LIMIT events. */
struct walk_slice walker_run(struct walker *walker, uint64_t instructions);

/* Runs on until the last slice has this many instructions. */
struct walk_slice walker_extend(struct walker *walker, struct walk_slice slice, uint64_t instructions);

void walker_free(struct walker *walker);
