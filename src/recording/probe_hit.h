/* A USDT probe and its hits, as the collector hands them to the summary and the views. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PROBE_ARGUMENT_LIMIT = 12 };

enum probe_value_kind { VALUE_NULL, VALUE_SIGNED, VALUE_UNSIGNED, VALUE_ADDRESS, VALUE_STRING };

struct probe_value {
    enum probe_value_kind kind;
    uint64_t number;
    const char *text;
};

struct probe_hit {
    uint64_t time;
    uint32_t pid, tid;
    const char *probe;  /* This is "provider:name". Equal names are one pointer, which lasts as long as the trace. */
    bool follows_drops; /* Hits were dropped since the one before. */
    size_t count;
    struct probe_value values[PROBE_ARGUMENT_LIMIT];
};

/* A row of --list. */
struct probe_description {
    const char *probe, *file;
    size_t sites, count;
    struct {
        const char *type, *name; /* The name is NULL unless the provider is a known one. */
    } arguments[PROBE_ARGUMENT_LIMIT];
};
