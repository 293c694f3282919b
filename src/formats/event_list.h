/* The syntax of -e, which is perf's: cycles:u,r99,cpu/event=0x3c,umask=0/pp,{instructions,branches}:k */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>

struct event_term {
    const char *key;
    const char *value; /* NULL if there is no "=". */
};

struct event_modifiers {
    bool user, kernel, hypervisor; /* None set means all. */
    bool most_precise;
    int precision;
};

struct event_spelling {
    const char *text; /* As typed. */
    const char *name; /* An event's or a PMU's, without terms and modifiers. */
    const struct event_term *terms;
    size_t term_count;
    struct event_modifiers modifiers;
    size_t leader; /* The index of its group's first event; its own if it is in none. */
};

typedef VECTOR(struct event_spelling) event_spellings;

/* Appends to `list`. Whether the names mean anything is not known here. */
struct error *event_list_parse(const char *text, struct arena *arena, event_spellings *list);
