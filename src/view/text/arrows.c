#include "view/text/arrows.h"

enum { LANE_LIMIT = 8 };
enum { UP = 1, DOWN = 2, TURN = 4 };

/* A bundle is all the jumps to one row. They share a lane, which is a column of the gutter. */
struct bundle {
    size_t top, bottom, first_jump, jump_count;
};

static int by_target(const void *left, const void *right)
{
    const struct jump *a = left, *b = right;
    ORDER_BY(a->to, b->to);
    ORDER_BY(a->from, b->from);
    return 0;
}

static int shortest_first(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;
    ORDER_BY(a->bottom - a->top, b->bottom - b->top);
    ORDER_BY(a->first_jump, b->first_jump);
    return 0;
}

static uint8_t *cell(const struct arrows *arrows, size_t row, size_t lane)
{
    return &arrows->cells[row * LANE_LIMIT + lane];
}

static bool lane_is_free(const struct arrows *arrows, const struct bundle *bundle, size_t lane)
{
    for (size_t row = bundle->top; row <= bundle->bottom; row++)
        if (*cell(arrows, row, lane))
            return false;
    return true;
}

static void draw(struct arrows *arrows, const struct bundle *bundle, const struct jump *jumps, size_t lane)
{
    for (size_t row = bundle->top; row <= bundle->bottom; row++)
        *cell(arrows, row, lane) = (row > bundle->top ? UP : 0) | (row < bundle->bottom ? DOWN : 0);
    for (size_t i = 0; i < bundle->jump_count; i++)
        *cell(arrows, jumps[i].from, lane) |= TURN;
    *cell(arrows, jumps->to, lane) |= TURN;
    arrows->is_target[jumps->to] = true;
    arrows->lane_count = MAX(arrows->lane_count, lane + 1);
}

void arrows_lay_out(struct arrows *arrows, jump_list *jumps, size_t row_count)
{
    *arrows = (struct arrows){.cells = memory_zeroed(row_count + 2, LANE_LIMIT),
                              .is_target = memory_zeroed(row_count + 2, sizeof(bool))};
    vector_sort(jumps, by_target);
    AUTO(vector_free) VECTOR(struct bundle) bundles = {0};
    for (size_t i = 0; i < jumps->count; i++) {
        const struct jump *jump = &jumps->items[i];
        if (!bundles.count || jump->to != jump[-1].to)
            vector_push(&bundles, {.top = MIN(jump->from, jump->to), .bottom = jump->to, .first_jump = i});
        vector_last(&bundles)->bottom = MAX(jump->from, jump->to);
        vector_last(&bundles)->jump_count++;
    }
    vector_sort(&bundles, shortest_first);
    vector_each (bundle, &bundles) {
        size_t lane = 0;
        while (lane < LANE_LIMIT && !lane_is_free(arrows, bundle, lane))
            lane++;
        if (lane < LANE_LIMIT)
            draw(arrows, bundle, &jumps->items[bundle->first_jump], lane);
    }
}

void arrows_print(const struct arrows *arrows, struct page *page, size_t row, bool above)
{
    /*
     * The UP and DOWN bits choose the column. The rows are for a plain cell, for one with a turn, and for one with a
     * turn and a line from further out.
     */
    static const char *const unicode[][4] = {{" ", "│", "│", "│"}, {"─", "╰", "╭", "├"}, {"─", "┴", "┬", "┼"}};
    static const char *const ascii[][4] = {{" ", "|", "|", "|"}, {"-", "\\", "/", "+"}, {"-", "+", "+", "+"}};
    AUTO(buffer_free) struct buffer gutter = {0};
    bool crossing = false;
    for (size_t lane = arrows->lane_count; lane--;) {
        uint8_t bits = *cell(arrows, row, lane) & (above ? UP : UP | DOWN | TURN);
        size_t style = bits & TURN ? 1 + crossing : crossing && !bits;
        buffer_print(&gutter, (page->unicode ? unicode : ascii)[style][bits & (UP | DOWN)]);
        crossing |= bits & TURN;
    }
    if (crossing)
        buffer_print(&gutter, arrows->is_target[row] ? page_glyph(page, "▸", ">") : page_glyph(page, "─", "-"));
    else if (arrows->lane_count)
        buffer_print(&gutter, " ");
    page_print(page, INK_PLAIN, " %s ", buffer_text(&gutter));
}

void arrows_free(struct arrows *arrows)
{
    free(arrows->cells);
    free(arrows->is_target);
}
