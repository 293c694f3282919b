/* Asks a timer agent for copies of its threads, shortly before each drain, and offers them to the look-ahead. */
#pragma once

#include "collect/program/inbox.h"
#include "collect/sample/sample_sink.h"

/* All zeros is one that has asked for nothing yet. */
struct timer_offers {
    uint64_t cpu_time; /* The samples since the last offer stand for this much. */
    uint64_t sequence;
    bool has_asked;
};

/* `fd` is the agent's file. Call this right after its samples have been delivered. */
void timer_offers_drain(struct timer_offers *offers, int fd, struct agent_identity identity, struct sample_sink *sink);
