/* Which probes begin and end a span, and what their arguments say about it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "recording/probe_hit.h"

struct span_rule {
    const char *begin, *end;
    const char *title; /* NULL for a pair that is known only by its names. */
    /* Describes a span. "{N}" is the begin's Nth value, from 0. */
    const char *label;
    /* The end repeats the begin's strings, and its last value is 0 for a failure. */
    bool can_fail;
    /* It may end on another thread, and is told from others by its first value. */
    bool crosses_threads;
};

typedef VECTOR(struct span_rule) span_rules;

/* The rules that a probe takes part in. By its name alone, "x-begin" pairs with "x-end", and so on. */
void span_rules_find(const char *probe, struct arena *arena, span_rules *rules);

void span_rule_label(const struct span_rule *rule, const struct probe_hit *hit, struct buffer *out);
