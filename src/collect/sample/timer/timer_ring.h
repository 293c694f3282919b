/* Reads one process's file of timer samples. It is read, never mapped, and nothing in it is trusted. */
#pragma once

#include "collect/sample/timer/timer_offers.h"

#include "collect/program/inbox.h"
#include "collect/sample/sampler.h"
#include "formats/timer_layout.h"

/* Set `fd` and `known_forks`, and leave the rest as zeros. */
struct timer_ring {
    int fd;
    struct map *known_forks; /* The rings of a run share this, so that each fork is told once. It may be NULL. */
    struct timer_offers offers;
    struct agent_identity identity; /* Its pid is 0 until the header has been written. */
    uint64_t started, tail, problems, stacks_size;
    unsigned stalls;
    uint64_t delivered_at; /* This is the time of the last slot that was delivered. */
    struct buffer mapping_line, stack;
    struct map thread_names; /* This holds a hash of each thread's last name. */
    struct map mapping_starts;
};

/* Delivers what was written up to `horizon`. Returns false if the file is of no use. */
bool timer_ring_drain(struct timer_ring *ring, struct sample_sink *sink, uint64_t horizon);

void timer_ring_close(struct timer_ring *ring);
