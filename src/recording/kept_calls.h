/* The calls that a compiler did not inline, with its own words for why. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

struct kept_call {
    /* These are varints: the index of the call's bytecode in each method that leads to it, outermost first. */
    struct bytes path;
    const char *caller; /* This is the innermost of those methods, without its class. */
    const char *callee; /* An example is "java.lang.String::hashCode". */
    uint64_t callee_size;
    const char *reason;
};

void kept_calls_add(struct buffer *encoded, const struct kept_call *call);

/* Returns false at the end, or at an entry that is malformed. The call points into the cursor's bytes. */
bool kept_calls_next(struct cursor *cursor, struct kept_call *call);
