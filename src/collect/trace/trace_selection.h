/* Matches the user's patterns against files as they are found, and tells the kernel how to read each site. */
#pragma once

#include "collect/trace/trace_decoder.h"
#include "collect/trace/trace_files.h"
#include "collect/trace/trace_messages.h"

#include <stdatomic.h>

typedef VECTOR(struct probe_pattern) probe_patterns;

/* Set `patterns`, `kernel` and `messages`, and leave the rest as zeros. */
struct trace_selection {
    const probe_patterns *patterns;
    struct trace_kernel *kernel;
    struct trace_messages *messages;
    struct trace_files files;
    size_t examined;        /* This many of the files have been matched against the patterns. */
    trace_file_list wanted; /* These are the files that have uprobes. */
    uint32_t site_count;
    /* These are indexed by site number. One thread adds to them while another decodes hits. */
    const struct trace_decoder *_Atomic decoders[TRACE_SITE_LIMIT];
};

/* Takes in the files that were added since the last call. */
void trace_selection_update(struct trace_selection *selection);

/* Tells whether any probe matches. With `mapped_only`, a file that was only likely to be loaded does not count. */
bool trace_selection_has(const struct trace_selection *selection, const char *glob, bool mapped_only);

/* Returns the error for a pattern without a match, which says what does exist. */
NEVER_NULL struct error *trace_selection_explain(struct trace_selection *selection,
                                                 const struct probe_pattern *pattern);

void trace_selection_free(struct trace_selection *selection);
