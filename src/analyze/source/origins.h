/* The source of any address in a profile, for stacks, which wander through far more code than is ever listed. */
#pragma once

#include "analyze/code/study.h"
#include "analyze/report/report.h"

/* Start with all zeros but for the profile. */
struct origins {
    struct profile *profile;
    struct map by_code;
    const struct frame *interpreted;
};

/* The innermost frame. Where there are no lines, that is one with the code's own name. */
NEVER_NULL const struct frame *origins_at(struct origins *origins, const struct code *code, uint32_t offset);

/* The same for a caller. In an interpreter, that is "[interpreted]": an address there tells no method. */
NEVER_NULL const struct frame *origins_of_call(struct origins *origins, const struct call_site *site);

void origins_free(struct origins *origins);

/* The instruction that a path's samples are blamed on. */
size_t blame_path(const struct study *study, const struct call_path *path);

/* For each of the profile's call paths, the offset that its samples are blamed on. The caller frees it. */
NEVER_NULL uint32_t *blame_paths(const struct profile *profile);
