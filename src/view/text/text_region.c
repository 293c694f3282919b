#include "view/text/text_region.h"

#include "base/text.h"
#include "view/common/finding_phrases.h"
#include "view/common/observed_phrases.h"
#include "view/common/phrases.h"
#include "view/text/arrows.h"
#include "view/text/fold.h"
#include "view/text/text_callers.h"
#include "view/text/text_frame.h"

#include <inttypes.h>
#include <stdio.h>

enum { MNEMONIC_WIDTH_LIMIT = 12, OPERAND_WIDTH_LIMIT = 40 };

/* An instruction is pointed out when it has this much of the region's blame, and the left column does not say so. */
#define STALL_SHARE 0.08

/* A loop is named above the listing if it has this share of the region's samples. */
#define SMALLEST_LOOP_SHARE 0.01

/* One instruction, or a folded run of them. */
struct listing_row {
    size_t first, count;
    bool is_fold;
};

struct layout {
    struct text_view *view;
    const struct region *region;
    VECTOR(struct listing_row) rows;
    struct arrows arrows;
    size_t offset_width, mnemonic_width, operand_width;
};

static bool goes_inside(const struct region *region, const struct instruction *instruction)
{
    return instruction->has_target && instruction->target - region->code->address < region->code->size;
}

/* A target within the code, which is the last operand, becomes an offset. */
static const char *operands_of(const struct region *region, const struct listed_instruction *listed,
                               struct instruction_text *storage)
{
    const char *operands = listed->operands ? listed->operands : "", *last = strrchr(operands, ' ');
    if (!goes_inside(region, &listed->instruction) || !listed->mnemonic || *listed->mnemonic == '.')
        return operands;
    snprintf(storage->operands, sizeof storage->operands, "%.*s+0x%02" PRIx64,
             last > operands && last[-1] == ',' ? (int)(last + 1 - operands) : 0, operands,
             listed->instruction.target - region->code->address);
    return storage->operands;
}

static void find_rows(struct layout *layout)
{
    const struct region *region = layout->region;
    const struct report *report = layout->view->report;
    AUTO_FREE bool *shown =
        fold_choose(report, region, layout->view->options->max_lines, report->options.method || report->options.loop);
    for (size_t i = 0; i < region->listing.count; i++) {
        if (shown[i] || !layout->rows.count || !vector_last(&layout->rows)->is_fold)
            vector_push(&layout->rows, {.first = i, .count = 0, .is_fold = !shown[i]});
        vector_last(&layout->rows)->count++;
        const struct listed_instruction *listed = &region->listing.items[i];
        struct instruction_text storage;
        size_t mnemonic = listed->mnemonic ? strlen(listed->mnemonic) : 0,
               operands = strlen(operands_of(region, listed, &storage));
        if (shown[i]) {
            layout->offset_width = (size_t)snprintf(NULL, 0, "+0x%02x", listed->offset);
            layout->mnemonic_width = MAX(layout->mnemonic_width, MIN(mnemonic, MNEMONIC_WIDTH_LIMIT));
            layout->operand_width = MAX(layout->operand_width, MIN(operands, OPERAND_WIDTH_LIMIT));
        }
    }
}

static void find_arrows(struct layout *layout)
{
    const struct region *region = layout->region;
    const struct listed_instruction *listing = region->listing.items;
    const struct view_options *options = layout->view->options;
    AUTO(vector_free) jump_list jumps = {0};
    for (size_t row = 0; row < layout->rows.count; row++) {
        const struct instruction *instruction = &listing[layout->rows.items[row].first].instruction;
        if (layout->rows.items[row].is_fold || instruction->flow == FLOW_CALL || !goes_inside(region, instruction))
            continue;
        size_t to =
            vector_partition(&layout->rows, other, listing[other->first].instruction.address <= instruction->target);
        bool is_below = instruction->target > vector_last(&region->listing)->instruction.address;
        if (!to || is_below ? options->outer_jumps : !options->no_inner_jumps)
            vector_push(&jumps, {.from = row + 1, .to = to + is_below});
    }
    arrows_lay_out(&layout->arrows, &jumps, layout->rows.count);
}

static bool same_lines(const struct frame *a, const struct frame *b)
{
    while (a && b && a->method == b->method && a->line == b->line && a->file == b->file) {
        a = a->caller;
        b = b->caller;
    }
    return a == b;
}

struct row_start {
    struct layout *layout;
    size_t row;
};

static void print_row_start(const void *context)
{
    const struct row_start *start = context;
    text_print_figures(start->layout->view, NULL, true);
    arrows_print(&start->layout->arrows, &start->layout->view->page, start->row, true);
    page_pad(&start->layout->view->page, 0, start->layout->offset_width + 2);
}

static void print_block_start(struct layout *layout, uint32_t offset, size_t row)
{
    const struct region *region = layout->region;
    struct page *page = &layout->view->page;
    size_t at = vector_partition(&region->blocks, block, block->start < offset);
    if (at == region->blocks.count || region->blocks.items[at].start != offset)
        return;
    const struct hot_block *block = &region->blocks.items[at];
    print_row_start(&(struct row_start){.layout = layout, .row = row});
    page_print(page, INK_NOTE, "%s block of %u instruction%s: %s", page_glyph(page, "──", "--"),
               block->instruction_count, plural(block->instruction_count),
               text_share(report_share(layout->view->report, block->tally, 0), 1).text);
    page_end_line(page);
}

static void print_fold(struct layout *layout, const struct listing_row *fold, size_t row)
{
    struct text_view *view = layout->view;
    AUTO_FREE struct tally *sum = memory_zeroed(view->report->event_count, sizeof *sum);
    for (size_t i = 0; i < fold->count; i++)
        tallies_add(sum, layout->region->listing.items[fold->first + i].samples, view->report->event_count);
    text_print_figures(view, sum, true);
    arrows_print(&layout->arrows, &view->page, row, false);
    page_print(&view->page, INK_FAINT, "... %s %s%s folded", text_count(fold->count).text,
               layout->region->code->missing ? "place" : "instruction", plural(fold->count));
    page_end_line(&view->page);
}

static bool is_of_spent_time(const struct profile *profile)
{
    return profile->selection.waits || (profile->events.count && profile_event_is_periodic(profile->events.items));
}

static void add_stall(const struct layout *layout, const struct listed_instruction *listed, struct buffer *out)
{
    uint64_t blamed = layout->view->report->event_count ? listed->blamed->weight : 0;
    double notable = STALL_SHARE * (double)layout->region->tally->weight;
    const char *pointer = page_glyph(&layout->view->page, "◂", "<");
    bool follows_call = listed > layout->region->listing.items && listed[-1].instruction.flow == FLOW_CALL;
    bool is_uncertain =
        blamed && listed->blame_is_uncertain && listed->mnemonic && (double)listed->samples->weight >= notable;
    const struct profile_event *event = layout->view->report->profile->events.items;
    bool is_of_time = is_of_spent_time(layout->view->report->profile);
    if (is_uncertain && profile_event_hides_cause(event))
        buffer_printf(out, "%s uncertain: caused here or earlier", pointer);
    else if (is_uncertain && is_of_time && !listed->is_jump_target &&
             listed->offset == layout->region->code->entry_offset)
        buffer_printf(out, "%s spent on the call to here", pointer);
    else if (is_uncertain)
        buffer_printf(out, "%s uncertain: %s", pointer,
                      listed->is_jump_target ? "a jump's target"
                      : follows_call         ? "after a call"
                                             : "an entry");
    else if (blamed && (double)blamed >= notable && (blamed != listed->samples->weight || listed->instruction.repeats))
        buffer_printf(out, "%s %s %s here", pointer,
                      text_share(report_share(layout->view->report, listed->blamed, 0), 1).text,
                      is_of_time ? "spent" : "caused");
}

static void add_finding_number(const struct layout *layout, const struct listed_instruction *listed, struct buffer *out)
{
    size_t number = findings_number_at(&layout->view->report->findings, layout->region->code, listed->offset);
    if (number)
        buffer_printf(out, "%s[%zu]", out->size ? " " : "", number);
}

/* A branch to a trap need not repeat which check the line above began. */
static void add_notes(const struct region *region, const struct listed_instruction *listed, struct buffer *out)
{
    bool may_repeat = listed > region->listing.items && listed->note_kinds & NOTE_BIT(NOTE_UNCOMMON_TRAP);
    for (const struct note *note = listed->notes; note; note = note->next) {
        bool repeats = false;
        for (const struct note *above = may_repeat && note->next ? listed[-1].notes : NULL; above; above = above->next)
            repeats |= above->text == note->text;
        if (!repeats)
            buffer_printf(out, "%s%s", out->size ? ", " : "", note->text);
    }
    if (listed->is_in_chain)
        buffer_printf(out, "%schain", out->size ? ", " : "");
}

static void print_remark(struct layout *layout, size_t row, struct buffer *text)
{
    if (!text->size)
        return;
    print_row_start(&(struct row_start){.layout = layout, .row = row + 1});
    page_print_foreign(&layout->view->page, INK_NOTE, buffer_text(text), PAGE_WIDTH);
    page_end_line(&layout->view->page);
    text->size = 0;
}

static void print_instruction(struct layout *layout, const struct listed_instruction *listed, size_t row)
{
    struct page *page = &layout->view->page;
    text_print_figures(layout->view, listed->samples, true);
    arrows_print(&layout->arrows, page, row, false);
    size_t mnemonic_column = page->column + layout->offset_width + 2,
           operand_column = mnemonic_column + layout->mnemonic_width + 1;
    enum ink ink = listed->is_margin ? INK_FAINT : INK_PLAIN;
    struct instruction_text storage;
    page_print(page, INK_FAINT, "+0x%02x", listed->offset);
    page_pad(page, mnemonic_column, 0);
    /* An imported listing brings its own text. */
    page_print_foreign(page, ink, listed->mnemonic ? listed->mnemonic : "", SIZE_MAX);
    page_pad(page, operand_column, 1);
    page_print_foreign(page, ink, operands_of(layout->region, listed, &storage), SIZE_MAX);

    AUTO(buffer_free) struct buffer notes = {0};
    AUTO(buffer_free) struct buffer stall = {0};
    add_notes(layout->region, listed, &notes);
    add_stall(layout, listed, &stall);
    add_finding_number(layout, listed, &stall);
    AUTO(buffer_free) struct buffer seen = {0};
    if (listed->observed)
        phrase_add_observed(&seen, listed->observed);
    if (seen.size &&
        page->column + page_measure(page, buffer_text(&notes)) + seen.size + stall.size + 4 <= PAGE_WIDTH) {
        buffer_printf(&notes, "%s%s", notes.size ? ", " : "", buffer_text(&seen));
        seen.size = 0;
    }
    size_t note_column = operand_column + layout->operand_width + 2;
    if (notes.size) {
        size_t wanted = page_measure(page, buffer_text(&notes)) + stall.size;
        page_pad(page, note_column + wanted <= PAGE_WIDTH ? note_column : 0, 2);
        page_print_foreign(page, INK_NOTE, buffer_text(&notes), PAGE_WIDTH - stall.size);
    }
    if (stall.size) {
        page_pad(page, note_column, 2);
        page_print(page, INK_HOT, "%s", buffer_text(&stall));
    }
    page_end_line(page);
    print_remark(layout, row, &seen);
    for (size_t i = 0; listed->observed && i < OBSERVED_DETAIL_COUNT; i++) {
        phrase_add_observed_detail(&seen, listed->observed, layout->region->code, i);
        print_remark(layout, row, &seen);
    }
}

static void print_under_loop(struct page *page, size_t indent, struct buffer *text)
{
    if (!text->size)
        return;
    page_pad(page, indent + 2, 0);
    page_print_foreign(page, INK_NOTE, buffer_text(text), PAGE_WIDTH);
    page_end_line(page);
    text->size = 0;
}

static void print_loops(struct text_view *view, const struct region *region)
{
    struct page *page = &view->page;
    uint32_t shallowest = UINT32_MAX;
    vector_each (loop, &region->loops)
        if ((*loop)->header >= region->start && (*loop)->header < region->end)
            shallowest = MIN(shallowest, (*loop)->depth);
    vector_each (each, &region->loops) {
        const struct hot_loop *loop = *each;
        if (loop->header < region->start || loop->header >= region->end ||
            (double)loop->total->weight < SMALLEST_LOOP_SHARE * (double)region->tally->weight)
            continue;
        AUTO(buffer_free) struct buffer text = {0};
        if (loop->number)
            buffer_printf(&text, "loop %u", loop->number);
        buffer_printf(&text, "%s at +0x%02x: ", text.size ? "" : "loop", loop->header);
        phrase_add_loop_shape(&text, loop);
        text_print_figures(view, loop->total, false);
        size_t indent = page->column + 2 + 2 * (size_t)MIN(loop->depth - shallowest, 8);
        page_pad(page, indent, 0);
        page_print(page, INK_NOTE, "%s", buffer_text(&text));
        page_end_line(page);
        text.size = 0;
        if (loop->observed)
            phrase_add_observed_loop(&text, loop->observed, loop->instruction_count);
        print_under_loop(page, indent, &text);
        phrase_add_chain(&text, loop);
        print_under_loop(page, indent, &text);
        phrase_add_mca_bound(&text, loop);
        print_under_loop(page, indent, &text);
    }
}

static void print_title(struct text_view *view, const struct region *region, size_t number)
{
    struct page *page = &view->page;
    const struct code *code = region->code;
    AUTO_FREE char *title = string_format("Hottest Region %zu", number);
    page_end_line(page);
    page_rule(page, title);
    AUTO(buffer_free) struct buffer suffix = {0};
    AUTO(buffer_free) struct buffer size = {0};
    phrase_add_compilation(&suffix, code);
    if (!code->missing)
        buffer_printf(&size, "%s%s instruction%s", region->is_loop ? "loop, " : "",
                      text_count(region->instruction_count).text, plural(region->instruction_count));
    page_print_foreign(page, INK_SOURCE, code->origin, PAGE_WIDTH / 3);
    if (code->flags & CODE_HAS_TIER)
        page_print(page, INK_SOURCE, ", level %" PRIu64, code->tier);
    page_print(page, INK_PLAIN, ", ");
    page_print_foreign(page, INK_STRONG, code->name, PAGE_WIDTH - MIN(suffix.size + size.size + 2, PAGE_WIDTH));
    page_print(page, INK_PLAIN, "%s", buffer_text(&suffix));
    page_pad(page, PAGE_WIDTH - size.size, 2);
    page_print(page, INK_PLAIN, "%s", buffer_text(&size));
    page_end_line(page);
    if (code->missing) {
        AUTO_FREE char *why = string_format("No instructions: %s. These are the sampled offsets from 0x%" PRIx64 ".",
                                            code->missing, code->address);
        page_print_wrapped(page, why, 0);
    }
    print_loops(view, region);
    page_end_line(page);
}

void text_print_region(struct text_view *view, const struct region *region, size_t number)
{
    struct layout layout = {.view = view, .region = region};
    find_rows(&layout);
    find_arrows(&layout);
    print_title(view, region, number);
    const struct frame *shown_frame = NULL;
    AUTO(map_free) struct map shown_calls = {0};
    for (size_t i = 0; i < layout.rows.count; i++) {
        const struct listing_row *row = &layout.rows.items[i];
        const struct listed_instruction *listed = &region->listing.items[row->first];
        if (row->is_fold) {
            print_fold(&layout, row, i + 1);
            shown_frame = NULL;
            continue;
        }
        if (view->report->options.blocks)
            print_block_start(&layout, listed->offset, i + 1);
        /* Padding belongs to whatever line comes next, which would only interrupt. */
        if (!same_lines(listed->frame, shown_frame) && !listed->instruction.is_padding) {
            text_print_frame(view, region->code, listed->frame, &shown_calls,
                             (struct indent){.print = print_row_start,
                                             .context = &(struct row_start){.layout = &layout, .row = i + 1}});
            shown_frame = listed->frame;
        }
        print_instruction(&layout, listed, i + 1);
    }
    page_rule(&view->page, NULL);
    text_print_figures(view, region->tally, false);
    page_print(&view->page, INK_FAINT, "  <total for region %zu>", number);
    page_end_line(&view->page);
    text_print_callers(view, region);
    vector_free(&layout.rows);
    arrows_free(&layout.arrows);
}
