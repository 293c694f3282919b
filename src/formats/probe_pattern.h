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
    const char *names[PROBE_ARGUMENT_LIMIT]; /* NULL where there is none. */
    size_t count;
};

struct probe_pattern {
    const char *glob, *provider; /* Spelt as probe_name spells. */
    struct probe_types types;
};

struct error *probe_pattern_parse(const char *text, struct arena *arena, struct probe_pattern *pattern);

/* "int, str file": a type may have a name after it. */
struct error *probe_types_parse(const char *text, struct arena *arena, struct probe_types *types);

const char *probe_type_name(enum probe_type type);

/* "provider:name", with "-" for each "__", as DTrace has it. Interned. */
const char *probe_name(const char *provider, const char *name, struct arena *arena);
