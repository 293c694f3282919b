/* Takes the stack at which a thread waits: from a sample at its switch, or else by reading it while it is blocked. */
#pragma once

#include "capture/stack_walker.h"
#include "collect/waits/followed_thread.h"

/* Keeps the snapshot of a thread that is leaving its CPU. It may only have been preempted, and then needs no walk. */
void wait_stacks_keep_leaving(struct followed_thread *thread, const struct snapshot *snapshot);

/* Takes the switch that follows. */
void wait_stacks_take_switch(struct stack_walker *walker, struct followed_thread *thread, bool has_blocked);

/* Tells whether the thread has no stack, or a broken one that may come out whole now that more code is described. */
bool wait_stacks_need_look(const struct followed_thread *thread);

/* Looks at a thread that may be blocked. This needs only the right to read its memory, and does not disturb it. */
void wait_stacks_look(struct stack_walker *walker, struct followed_thread *thread);
