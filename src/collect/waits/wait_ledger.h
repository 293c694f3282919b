/*
 * Shares out one thread's blocked time among the stacks at which it waited. A long wait has a stack and counts in full.
 * Of the short ones only some may have a stack, and those then stand for the others too.
 */
#pragma once

#include "base/clock.h"
#include "recording/writer.h"

/* A blocked thread is looked at this often. A wait that is twice as long is sure to be seen. */
#define LOOK_INTERVAL (10 * MILLISECOND)

struct kept_wait {
    struct sample sample; /* It owns its callers. Its period is its weight. */
    bool is_exact;
};

/* Set `pid` and `tid`, and leave the rest as zeros. */
struct wait_ledger {
    uint32_t pid, tid;
    bool has_stack, is_from_switch, has_begun_earlier;
    struct sample stack; /* This is that of the current wait, or of one that the switches have yet to tell of. */
    VECTOR(struct kept_wait) waits;
    uint64_t wait_count, fleeting_time;
};

/* Copies a stack that was taken as the thread left its CPU, or by a look at it later. */
void wait_ledger_set_stack(struct wait_ledger *ledger, const struct sample *sample, bool is_from_switch);

void wait_ledger_drop_stack(struct wait_ledger *ledger);

/* Takes a wait that the switches have timed, or the part so far of one that goes on. */
void wait_ledger_add(struct wait_ledger *ledger, uint64_t start, uint64_t end, bool goes_on);

/* Takes a look that found the thread blocked at the stack, where the switches are not known. */
void wait_ledger_add_look(struct wait_ledger *ledger, uint64_t previous_look, uint64_t now);

struct blocked_time {
    uint64_t start, total;
    uint64_t woken_delay; /* The waits seemed longer by this much, in which the thread waited for a CPU. */
};

/* Writes waits that add up to the thread's blocked time since the last call. What has no stack gets an empty one. */
void wait_ledger_write(struct wait_ledger *ledger, struct blocked_time blocked, struct writer *writer);

void wait_ledger_free(struct wait_ledger *ledger);
