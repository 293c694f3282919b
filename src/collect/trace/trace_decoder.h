/* How one site's arguments are read: the instructions for the BPF program, and the decoding of what it sends. */
#pragma once

#include "capture/elf/elf_probes.h"
#include "collect/trace/trace_layout.h"
#include "formats/probe_pattern.h"

struct trace_decoder {
    const struct probe_site *site;
    enum probe_type types[PROBE_ARGUMENT_LIMIT]; /* By the site's arguments, so a counted string's length has one. */
};

/* Returns how many of the types found no argument. */
size_t trace_decoder_init(struct trace_decoder *decoder, const struct probe_site *site, const struct probe_types *types,
                          struct trace_site *instructions);

struct argument_problems {
    uint64_t unreadable, cut; /* Counts of arguments. */
};

/* `body` follows the record. The hit's strings are put in `text`. */
void trace_decoder_decode(const struct trace_decoder *decoder, const struct trace_record *record, struct bytes body,
                          struct buffer *text, struct probe_hit *hit, struct argument_problems *argument_problems);
