/* Says why one of HotSpot's compilers did not inline a call: in its own words if there is a log, and else by its rules.
 */
#pragma once

#include "analyze/code/code_analysis.h"
#include "profile/model/profile.h"

enum obstacle {
    OBSTACLE_UNKNOWN,
    OBSTACLE_OTHER, /* The log gives a reason that hotasm has no more to say about. */
    OBSTACLE_VIRTUAL,
    OBSTACLE_NATIVE,
    OBSTACLE_FORBIDDEN,
    OBSTACLE_SWITCHED_OFF,
    OBSTACLE_RECURSIVE,
    OBSTACLE_TOO_BIG,
    OBSTACLE_COMPILED_BIG,
    OBSTACLE_TOO_DEEP,
    OBSTACLE_CALLER_IS_FULL,
    OBSTACLE_WAS_COLD,
};

struct inlining_verdict {
    enum obstacle obstacle;
    const char *words;    /* These are the log's, or NULL. */
    uint64_t size, limit; /* These are what was too big or too deep, and the flag's value. Each may be 0. */
    const char *flag;     /* This names the limit. */
};

/* The instruction must be a call. */
struct inlining_verdict inlining_explain(const struct profile *profile, const struct code_analysis *analysis,
                                         uint32_t index);

/* Returns a phrase such as "412 bytes of bytecode, over FreqInlineSize (325)", or NULL if the obstacle is unknown. */
const char *inlining_phrase(const struct inlining_verdict *verdict, struct arena *arena);

/* Puts that phrase beside each call that has one. The other notes must be there already. */
void inlining_add_notes(const struct profile *profile, struct code_analysis *analysis);
