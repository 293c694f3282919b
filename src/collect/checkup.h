/* What works on this machine, for this user. Each check only looks. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <stdbool.h>

struct finding {
    const char *name, *detail;
    bool works;
    const char *fix; /* A command. NULL if it works, or if no command would help. */
};

typedef VECTOR(struct finding) finding_list;

void checkup_run(struct arena *arena, finding_list *findings);
