/* One piece of code in a HotSpot log, as its lines come in: its bytes or its text, its scopes and its comments. */
#pragma once

#include "base/arena.h"
#include "formats/hotspot_line.h"
#include "recording/line_table.h"
#include "recording/remarks.h"

/*
 * HotSpot prints a comment at the start or at the end of its instruction. Without hsdis, it prints four bytes at a
 * time, so only decoding can tell which instruction is meant.
 */
enum anchor { ANCHOR_START, ANCHOR_END };

struct listing_comment {
    uint32_t offset, order;
    enum anchor anchor;
    struct remark remark; /* If the remark has no text, the comment is an inline scope, which `frame` describes. */
    uint32_t frame;
    bool is_at_call;
};

/* A zeroed struct is no listing. */
struct hotspot_listing {
    /* This is what the listing's head said, perhaps without address and size. Its strings are in `arena`. */
    struct code_record code;
    bool is_open, is_method, has_head;
    uint64_t start, last; /* These are the addresses of its first and its latest line, and 0 before the first. */
    uint64_t stubs;       /* Its head says that its stubs begin here. Otherwise this is 0. */
    struct buffer bytes;
    VECTOR(struct listing_comment) comments;
    VECTOR(const char *) lead_ins;
    VECTOR(struct hotspot_frame) scope;
    const char *bytecode;
    struct line_table lines;
    struct map method_numbers, frame_numbers;
    struct arena arena;
};

/* Starts a listing, with a copy of what its head says. */
void hotspot_listing_open(struct hotspot_listing *listing, struct code_record code);

/* Returns true if a line at this address can be its next. */
bool hotspot_listing_continues_at(const struct hotspot_listing *listing, uint64_t address);

/* `bytes` is empty where the line has an instruction's text, or only a comment. */
void hotspot_listing_add_line(struct hotspot_listing *listing, const struct hotspot_line *line, struct bytes bytes);
void hotspot_listing_add_comment(struct hotspot_listing *listing, char *comment);
void hotspot_listing_add_lead_in(struct hotspot_listing *listing, const char *text);

/* Puts a comment on the instruction at this address. Returns false if the listing has none there. */
bool hotspot_listing_mark(struct hotspot_listing *listing, uint64_t address, const char *text);

/* Call this after the listing's last line. */
void hotspot_listing_close(struct hotspot_listing *listing);

void hotspot_listing_free(struct hotspot_listing *listing);
