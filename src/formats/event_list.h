/* The syntax of -e, which is perf's: cycles:u,r99,cpu/event=0x3c,umask=0/pp,{instructions,branches}:k */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>

struct event_term {
    const char *key;
    const char *value; /* This is NULL if there is no "=". */
};

struct event_modifiers {
    bool user, kernel, hypervisor; /* If none of these is set, all three modes are measured. */
    bool most_precise;
    int precision;
};

struct event_spelling {
    const char *text; /* This is the event as the user typed it. */
    const char *name; /* This is the name of an event or a PMU, without terms and modifiers. */
    const struct event_term *terms;
    size_t term_count;
    struct event_modifiers modifiers;
    size_t leader; /* This is the index of its group's first event, or its own index if it is in no group. */
};

typedef VECTOR(struct event_spelling) event_spellings;

/* Appends the events to `list`, with their strings in the arena. It does not check that the names mean anything. */
struct error *event_list_parse(const char *text, struct arena *arena, event_spellings *list);
