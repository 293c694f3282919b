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

/* The rest is shared by checkup.c and each platform's file. */

struct checkup {
    struct arena *arena;
    finding_list *findings;
};

struct package {
    const char *debian, *homebrew, *freebsd;
    const char *conda; /* Where Debian has none. */
};

void checkup_found(struct checkup *checkup, const char *name, const char *detail);
void checkup_lacking(struct checkup *checkup, const char *name, const char *detail, const char *fix);

/* Whether a file of hotasm's own installation is there. */
void checkup_file(struct checkup *checkup, const char *name, const char *folder, const char *file, const char *fix);

void checkup_system(struct checkup *checkup);
const char *checkup_how_to_install(struct checkup *checkup, struct package package);
