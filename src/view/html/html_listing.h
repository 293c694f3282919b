/* The instructions of one piece of code, or some of them, for the HTML report. */
#pragma once

#include "analyze/idioms/insight.h"
#include "view/html/html_parts.h"

typedef VECTOR(uint32_t) offset_list;

struct html_row {
    uint32_t offset;
    uint32_t index; /* Of its instruction, or NO_INDEX. */
};

struct html_listing {
    struct html_view *view;
    struct study study;
    struct insight insight;
    const offset_list *calls;
    bool is_whole;
    VECTOR(struct html_row) rows;
};

/* `calls` are where stacks pass through it. */
void html_listing_open(struct html_listing *listing, struct html_view *view, const struct code *code,
                       const offset_list *calls);

/* All, or else those with samples or calls, and this many around them. */
void html_listing_choose(struct html_listing *listing, bool is_whole, uint32_t before, uint32_t after);

/* The row of "where the time goes" that an instruction counts in. */
enum time_kind html_listing_time_kind(const struct html_listing *listing, size_t instruction);

/* As members of the code's object. */
void html_listing_write(struct html_listing *listing);

void html_listing_close(struct html_listing *listing);
