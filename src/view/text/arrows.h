/* Draws jumps in a gutter beside a listing. */
#pragma once

#include "base/vector.h"
#include "view/common/page.h"

/* These are rows of the listing, counted from 1. Row 0 and the row after the last stand for the code outside it. */
struct jump {
    size_t from, to;
};

typedef VECTOR(struct jump) jump_list;

struct arrows {
    size_t lane_count;
    uint8_t *cells;
    bool *is_target;
};

/*
 * Sorts `jumps`, and gives each a lane. Short jumps get the inner lanes, and those for which none is left are not
 * drawn.
 */
void arrows_lay_out(struct arrows *arrows, jump_list *jumps, size_t row_count);

/*
 * Prints a row's gutter. With `above`, it has only the lines that come down to the row, to suit text before that row.
 */
void arrows_print(const struct arrows *arrows, struct page *page, size_t row, bool above);

void arrows_free(struct arrows *arrows);
