/* Takes the stack at which a thread waits: from a sample at its switch, or else by reading it while it is blocked. */
#pragma once

#include "capture/stack_walker.h"
#include "collect/waits/followed_thread.h"

/* Takes the snapshot of a thread that is leaving its CPU. */
void wait_stacks_take_switch(struct stack_walker *walker, struct followed_thread *thread, struct snapshot *snapshot);

/* Tells whether the thread has no stack, or a broken one that may come out whole now that more code is described. */
bool wait_stacks_need_look(const struct followed_thread *thread);

/* Looks at a thread that may be blocked. This needs only the right to read its memory, and does not disturb it. */
void wait_stacks_look(struct stack_walker *walker, struct followed_thread *thread);
