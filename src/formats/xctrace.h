/*
 * Parses the XML that "xctrace export" makes of a table of samples: time-profile, cpu-profile or counters-profile. Any
 * element may be a reference to an earlier one, so all that have an id are kept.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <stdbool.h>

/* What is absent is 0 or NULL. */
struct xctrace_frame {
    uint64_t address; /* This is the pc, or a return address. */
    const char *symbol, *binary, *architecture, *file;
    uint64_t load_address;
    uint32_t line;
};

enum xctrace_unit { XCTRACE_UNWEIGHTED, XCTRACE_NANOSECONDS, XCTRACE_CYCLES, XCTRACE_EVENTS };

struct xctrace_row {
    uint64_t time, weight;
    enum xctrace_unit unit;
    uint64_t pid, tid;
    const char *thread;
    bool has_time;
    const struct xctrace_frame *frames; /* The innermost comes first. */
    size_t frame_count;
    const uint64_t *counters; /* These are the counts since the sample before. */
    size_t counter_count;
};

typedef void xctrace_visitor(void *context, const struct xctrace_row *row);

struct xctrace;

NEVER_NULL struct xctrace *xctrace_new(xctrace_visitor *visit, void *context);

/* Takes the next part of the document, in UTF-8; an empty one is the last. What follows its end is ignored. */
struct error *xctrace_parse(struct xctrace *parser, struct bytes part);

/* Returns true if the document's end has been reached. */
bool xctrace_is_complete(const struct xctrace *parser);

void xctrace_free(struct xctrace *parser);
DEFINE_AUTO_POINTER(struct xctrace, xctrace_free)
