/* Tells which probes begin and end a span, and what their arguments say about it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "recording/probe_hit.h"

struct span_rule {
    const char *begin, *end;
    const char *title; /* This is NULL for a pair that is known only by its names. */
    /* This describes a span. "{N}" stands for the begin's Nth value, from 0. With NULL, all values are listed. */
    const char *label;
    /* The end repeats the begin's strings, and its last value is 0 for a failure. */
    bool can_fail;
    /* A span may end on another thread, and is told from others by its first value. */
    bool crosses_threads;
};

typedef VECTOR(struct span_rule) span_rules;

/*
 * Adds the rules that a probe takes part in, with their names in `arena`. Besides the known pairs, "x-begin" pairs with
 * "x-end", and so on.
 */
void span_rules_find(const char *probe, struct arena *arena, span_rules *rules);

/* Appends the label of the span that `hit` begins or ends. */
void span_rule_label(const struct span_rule *rule, const struct probe_hit *hit, struct buffer *out);

/* Appends a value as a label shows it. A string is neither quoted nor made printable. */
void probe_value_print(const struct probe_value *value, struct buffer *out);
