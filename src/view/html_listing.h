/* The instructions of one piece of code, or some of them, for the HTML report. */
#pragma once

#include "analyze/study.h"
#include "view/html_parts.h"

typedef VECTOR(uint32_t) offset_list;

struct html_listing {
    struct html_view *view;
    struct study study;
    const offset_list *calls;
    bool is_whole;
    VECTOR(uint32_t) rows; /* The instructions that are shown. */
};

/* `calls` are where stacks pass through it. */
void html_listing_open(struct html_listing *listing, struct html_view *view, const struct code *code,
                       const offset_list *calls);

/* All, or else those with samples or calls, and this many around them. */
void html_listing_choose(struct html_listing *listing, bool is_whole, uint32_t before, uint32_t after);

/* The row of "where the time goes" that an instruction counts in. */
const char *html_listing_work(const struct html_listing *listing, size_t instruction);

/* As members of the code's object. */
void html_listing_write(struct html_listing *listing);

void html_listing_close(struct html_listing *listing);
