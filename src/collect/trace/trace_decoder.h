/* How one site's arguments are read: the instructions for the BPF program, and the decoding of what it sends. */
#pragma once

#include "capture/elf/elf_probes.h"
#include "collect/trace/trace_layout.h"
#include "formats/probe_pattern.h"

struct trace_decoder {
    const struct probe_site *site;
    /* There is a type for each of the site's arguments, even for the length of a counted string. */
    enum probe_type types[PROBE_ARGUMENT_LIMIT];
};

/*
 * Sets up a site's decoder, and the instructions for the BPF program. Returns how many of the types found no argument.
 */
size_t trace_decoder_init(struct trace_decoder *decoder, const struct probe_site *site, const struct probe_types *types,
                          struct trace_site *instructions);

struct argument_problems {
    /* These count the arguments that could not be read, and the strings that were cut short. */
    uint64_t unreadable, cut;
};

/* Decodes a record and the `body` that follows it into a hit, whose strings are put in `text`. */
void trace_decoder_decode(const struct trace_decoder *decoder, const struct trace_record *record, struct bytes body,
                          struct buffer *text, struct probe_hit *hit, struct argument_problems *argument_problems);
