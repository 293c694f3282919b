/* What --probe names: "PROVIDER:NAME", each a glob, and perhaps "(TYPE,...)". */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "recording/probe_hit.h"

/* TYPE_COUNTED_STRING takes two of the probe's arguments: a pointer, then a length. */
enum probe_type { TYPE_INTEGER, TYPE_UNSIGNED, TYPE_ADDRESS, TYPE_STRING, TYPE_COUNTED_STRING };

/* Arguments past `count` are integers. */
struct probe_types {
    enum probe_type items[PROBE_ARGUMENT_LIMIT];
    const char *names[PROBE_ARGUMENT_LIMIT]; /* An argument without a name has NULL here. */
    size_t count;
};

struct probe_pattern {
    const char *glob, *provider; /* These are spelt as probe_name spells them. */
    struct probe_types types;
};

/* Parses the value of --probe, with the strings in the arena. */
struct error *probe_pattern_parse(const char *text, struct arena *arena, struct probe_pattern *pattern);

/* Parses a list such as "int, str file", in which a type may have a name after it. */
struct error *probe_types_parse(const char *text, struct arena *arena, struct probe_types *types);

const char *probe_type_name(enum probe_type type);

/* Returns "provider:name", interned in the arena. Each "__" becomes "-", as in DTrace. */
const char *probe_name(const char *provider, const char *name, struct arena *arena);
