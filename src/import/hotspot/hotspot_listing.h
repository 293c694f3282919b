/* One piece of code in a HotSpot log, as its lines come in: its bytes or its text, its scopes and its comments. */
#pragma once

#include "base/arena.h"
#include "formats/hotspot_line.h"
#include "recording/line_table.h"
#include "recording/remarks.h"

/* Without hsdis, HotSpot prints four bytes at a time, so a note's own instruction can be told only by decoding. */
enum anchor { ANCHOR_START, ANCHOR_END };

struct listing_comment {
    uint32_t offset, order;
    enum anchor anchor;
    struct remark remark; /* Without text, the note is a scope. */
    uint32_t frame;
    bool is_at_call;
};

/* All zeros is no listing. */
struct hotspot_listing {
    struct code_record code; /* As its head gave it: the place may be absent. Its strings are in `arena`. */
    bool is_open, is_method, has_head;
    uint64_t start, last; /* The addresses of its first and latest line; 0 before the first. */
    uint64_t stubs;       /* Where its head says that its stubs begin, or 0. */
    struct buffer bytes;
    VECTOR(struct listing_comment) comments;
    VECTOR(const char *) lead_ins;
    VECTOR(struct hotspot_frame) scope;
    const char *bytecode;
    struct line_table lines;
    struct map method_numbers, frame_numbers;
    struct arena arena;
};

/* Takes over the name and the rest of what a head says. */
void hotspot_listing_open(struct hotspot_listing *listing, struct code_record code);

/* Whether a line at this address can be its next. */
bool hotspot_listing_continues_at(const struct hotspot_listing *listing, uint64_t address);

/* `bytes` is empty where the line has an instruction's text, or only a comment. */
void hotspot_listing_add_line(struct hotspot_listing *listing, const struct hotspot_line *line, struct bytes bytes);
void hotspot_listing_add_comment(struct hotspot_listing *listing, char *comment);
void hotspot_listing_add_lead_in(struct hotspot_listing *listing, const char *text);

/* Marks the instruction at this address, if it has one there. */
bool hotspot_listing_mark(struct hotspot_listing *listing, uint64_t address, const char *text);

/* After its last line. */
void hotspot_listing_close(struct hotspot_listing *listing);

void hotspot_listing_free(struct hotspot_listing *listing);
