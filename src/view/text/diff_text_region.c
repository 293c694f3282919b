#include "view/text/diff_text_region.h"

#include "base/text.h"
#include "view/common/phrases.h"

#include <inttypes.h>

enum { OPERAND_COLUMN = 28, NOTE_COLUMN = 62, CONTEXT = 3 };

/* An instruction with this share of its side's samples is never folded away. */
#define NOTABLE_SHARE 0.02

static void print_subject(struct page *page, const char *label, const struct diff_subject *subject)
{
    page_print(page, INK_FAINT, "%-7s", label);
    if (!subject->code) {
        page_print(page, INK_FAINT, "%7s  no hot code like it", "");
        page_end_line(page);
        return;
    }
    AUTO(buffer_free) struct buffer shape = {0};
    if (subject->loop) {
        buffer_print(&shape, ": loop, ");
        phrase_add_loop_shape(&shape, subject->loop);
    } else {
        buffer_printf(&shape, ": %s instructions", text_count(subject->instructions.count).text);
    }
    page_print(page, INK_PLAIN, "%7s  ", text_share(subject->share, 1).text);
    page_print_foreign(page, INK_SOURCE, subject->code->origin, PAGE_WIDTH / 3);
    page_print(page, INK_PLAIN, ", ");
    page_print_foreign(page, INK_STRONG, subject->code->name, PAGE_WIDTH - MIN(shape.size, PAGE_WIDTH));
    page_print(page, INK_PLAIN, "%s", buffer_text(&shape));
    page_end_line(page);
}

static double share_of(const struct diff *diff, const struct aligned_row *row, int side)
{
    return row->instructions[side] ? report_share(diff->sides[side].report, row->instructions[side]->blamed, 0) : 0;
}

static void print_row(struct page *page, const struct diff *diff, const struct aligned_row *row)
{
    const struct listed_instruction *before = row->instructions[BEFORE], *after = row->instructions[AFTER],
                                    *shown = after ? after : before;
    enum ink ink = !before ? INK_HOT : !after ? INK_NOTE : INK_PLAIN;
    for (int side = 0; side < SIDE_COUNT; side++)
        page_print(page, INK_PLAIN, "%7s",
                   share_of(diff, row, side) > 0 ? text_share(share_of(diff, row, side), 1).text : "");
    page_print(page, ink, "  %s ", !before ? "+" : !after ? "-" : " ");
    page_print_foreign(page, ink, shown->mnemonic ? shown->mnemonic : "", PAGE_WIDTH);
    /* In a match, a target's address would only differ. */
    if (shown->operands && !(shown->instruction.has_target && before && after)) {
        page_pad(page, OPERAND_COLUMN, 1);
        page_print_foreign(page, ink, shown->operands, PAGE_WIDTH);
    }
    AUTO(buffer_free) struct buffer notes = {0};
    phrase_add_notes(&notes, shown);
    if (notes.size) {
        page_pad(page, NOTE_COLUMN, 2);
        page_print_foreign(page, INK_FAINT, buffer_text(&notes), PAGE_WIDTH);
    }
    page_end_line(page);
}

static bool is_hot(const struct diff *diff, const struct aligned_row *row)
{
    return share_of(diff, row, BEFORE) >= NOTABLE_SHARE || share_of(diff, row, AFTER) >= NOTABLE_SHARE;
}

/* Returns '-' for an instruction that went, '+' for one that came, and ' ' for a match. */
static char sign_of(const struct aligned_row *row)
{
    if (!row->instructions[BEFORE])
        return '+';
    return row->instructions[AFTER] ? ' ' : '-';
}

/* Shows the start and the end of each run of rows of one sign, and whatever is hot. The caller frees the flags. */
static bool *choose_rows(const struct diff *diff, const struct diff_region *region, size_t max_lines)
{
    const struct aligned_row *rows = region->rows.items;
    size_t count = region->rows.count, left = max_lines ? max_lines : SIZE_MAX;
    bool *shown = memory_zeroed(count, sizeof *shown);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sign_of(&rows[end]) == sign_of(&rows[start]))
            end++;
        size_t head = sign_of(&rows[start]) == ' ' ? CONTEXT : MAX(max_lines / 4, 1);
        for (size_t i = start; i < end && left; i++) {
            shown[i] = !max_lines || i - start < head || end - i <= CONTEXT ||
                       end - start < head + 2 * (size_t)CONTEXT || is_hot(diff, &rows[i]);
            left -= shown[i];
        }
    }
    return shown;
}

static void print_rows(struct page *page, const struct diff *diff, const struct diff_region *region, size_t max_lines)
{
    AUTO_FREE bool *shown = choose_rows(diff, region, max_lines);
    page_end_line(page);
    for (size_t i = 0, end; i < region->rows.count; i = MAX(end, i + 1)) {
        for (end = i; end < region->rows.count && !shown[end];)
            end++;
        if (end == i) {
            print_row(page, diff, &region->rows.items[i]);
            continue;
        }
        page_print(page, INK_FAINT, "%18s... %s instruction%s folded", "", text_count(end - i).text, plural(end - i));
        page_end_line(page);
    }
}

void diff_text_print_region(struct page *page, const struct diff *diff, size_t index,
                            const struct view_options *options)
{
    const struct diff_region *region = &diff->regions.items[index];
    AUTO_FREE char *title = string_format("Hot Code %zu", index + 1);
    page_end_line(page);
    page_rule(page, title);
    print_subject(page, "before", &region->sides[BEFORE]);
    print_subject(page, "after", &region->sides[AFTER]);
    vector_each (change, &region->changes) {
        page_print(page, INK_HOT, "%14s%s ", "", page_glyph(page, "▸", ">"));
        page_print_foreign(page, INK_STRONG, change->text, PAGE_WIDTH);
        page_end_line(page);
    }
    if (region->is_same) {
        page_print(page, INK_PLAIN, "%16sThe same instructions, but for addresses and registers.", "");
        page_end_line(page);
        AUTO(buffer_free) struct buffer limits = {0};
        phrase_add_uncompared(&limits, region);
        page_print(page, INK_FAINT, "%16s%s", "", buffer_text(&limits));
        page_end_line(page);
    } else if (!options->no_assembly && region->sides[BEFORE].code && region->sides[AFTER].code) {
        print_rows(page, diff, region, options->max_lines);
    }
}
