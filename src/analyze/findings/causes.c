#include "analyze/findings/causes.h"

#include "base/file.h"
#include "base/text.h"

/* These are parts of the total. A line with less than the first is no fair address for a finding. */
#define SMALLEST_TOP_LINE 0.02
#define LEADING_LINE 0.3
#define ONLY_LINE 0.85
#define SMALLEST_LISTED 0.03

enum { LISTED_LIMIT = 3 };

void causes_add_line(struct causes *causes, struct code_line line, struct code_place place, double share)
{
    /* An interpreted method whose name was not found is no place to look. */
    if (!line.frame || (line.code->producer == PRODUCER_INTERPRETER && !(line.code->flags & CODE_BYTECODES)))
        return;
    uint64_t owner = (uintptr_t)(line.frame->file && line.frame->line ? line.frame->file : line.frame->method),
             number = map_get(&causes->line_numbers, owner, line.frame->line);
    if (!number) {
        vector_push(&causes->lines, {.line = line});
        map_set(&causes->line_numbers, owner, line.frame->line, number = causes->lines.count);
    }
    struct line_share *known = &causes->lines.items[number - 1];
    known->share += share;
    if (place.code && share > known->place_share) {
        known->place = place;
        known->place_share = share;
    }
}

static void add_named(named_share_vector *shares, struct map *numbers, const char *name, double share)
{
    uint64_t number = map_get(numbers, (uintptr_t)name, 0);
    if (!number) {
        vector_push(shares, {.name = name});
        map_set(numbers, (uintptr_t)name, 0, number = shares->count);
    }
    shares->items[number - 1].share += share;
}

void causes_add_name(struct causes *causes, const char *name, double share)
{
    if (name)
        add_named(&causes->names, &causes->name_numbers, name, share);
}

void causes_add_piece(const struct finding_search *search, struct causes *causes, const struct time_piece *piece,
                      struct code_line own)
{
    double share = piece_share(search, piece);
    causes->total += share;
    causes_add_line(causes, own, (struct code_place){.code = piece->code, .offset = piece->offset}, share);
    if (!own.frame && !piece->path)
        add_named(&causes->orphans, &causes->orphan_numbers, piece->code->name, share);
}

double causes_unplaced(const struct causes *causes)
{
    double placed = 0;
    vector_each (line, &causes->lines)
        placed += line->share;
    return MAX(causes->total - placed, 0);
}

static int greatest_line_first(const void *left, const void *right)
{
    const struct line_share *a = left, *b = right;
    ORDER_BY(b->share, a->share);
    ORDER_BY(a->line.frame->line, b->line.frame->line);
    return text_compare(a->line.frame->method, b->line.frame->method);
}

static int greatest_name_first(const void *left, const void *right)
{
    const struct named_share *a = left, *b = right;
    ORDER_BY(b->share, a->share);
    return text_compare(a->name, b->name);
}

void causes_sort(struct causes *causes)
{
    vector_sort(&causes->lines, greatest_line_first);
    vector_sort(&causes->names, greatest_name_first);
}

/* If most of the cost has no line, the greatest line may be a bystander's. */
static const struct line_share *top_line(const struct causes *causes)
{
    const struct line_share *top = causes->lines.count ? causes->lines.items : NULL;
    if (!top || top->share < SMALLEST_TOP_LINE * causes->total)
        return NULL;
    return top->share >= LEADING_LINE * causes_unplaced(causes) ? top : NULL;
}

struct finding *causes_to_finding(struct finding_search *search, const struct causes *causes, enum finding_kind kind,
                                  enum certainty certainty, const char *summary)
{
    const struct line_share *top = top_line(causes);
    if (top && top->share < LEADING_LINE * (causes->total - causes_unplaced(causes)))
        summary = arena_format(search->arena, "%s in many places, most", summary);
    struct finding *finding = finding_add(search, kind, certainty, summary);
    finding->share = MIN(causes->total, 1);
    if (top) {
        finding->line = top->line;
        finding->place = top->place;
    }
    if (finding->place.code)
        finding_mark(finding, finding->place.code, finding->place.offset);
    return finding;
}

void causes_tell_lines(struct finding_search *search, struct finding *finding, const struct causes *causes)
{
    bool has_stacks = search->report->profile->calls.has_stacks;
    if (!finding->line.frame) {
        finding_tell(search, finding,
                     has_stacks ? "The stacks lead to no one line of the program's own."
                                : "Record with -g to see the lines that cause this.");
        return;
    }
    AUTO(buffer_free) struct buffer list = {0};
    double placed = causes->total - causes_unplaced(causes);
    for (size_t i = 0; causes->lines.items->share < ONLY_LINE * placed && i < MIN(causes->lines.count, LISTED_LIMIT);
         i++) {
        const struct line_share *each = &causes->lines.items[i];
        const struct frame *frame = each->line.frame;
        if (i && each->share < SMALLEST_LISTED * causes->total)
            break;
        buffer_print(&list, i ? ", " : "By line: ");
        if (frame->file && frame->line)
            buffer_printf(&list, "%s:%u", path_base(frame->file), frame->line);
        else
            buffer_print(&list, frame->method);
        buffer_printf(&list, " (%.0f%%)", 100 * each->share / causes->total);
    }
    if (list.size)
        buffer_print(&list, ".");
    if (causes->inferred > placed / 2)
        buffer_printf(&list, "%sThe line is inferred from the calls in the code%s.", list.size ? " " : "",
                      has_stacks ? "" : "; -g would show it");
    if (list.size)
        finding_tell(search, finding, "%s", buffer_text(&list));
}

const char *causes_list_names(struct finding_search *search, const struct causes *causes)
{
    AUTO(buffer_free) struct buffer list = {0};
    for (size_t i = 0; i < MIN(causes->names.count, LISTED_LIMIT); i++) {
        const struct named_share *each = &causes->names.items[i];
        if (each->share >= SMALLEST_LISTED * causes->total)
            buffer_printf(&list, "%s%s (%.0f%%)", i ? ", " : "", each->name, 100 * MIN(each->share / causes->total, 1));
    }
    return list.size ? arena_format(search->arena, "%s", buffer_text(&list)) : NULL;
}

void causes_free(struct causes *causes)
{
    vector_free(&causes->lines);
    vector_free(&causes->names);
    vector_free(&causes->orphans);
    map_free(&causes->line_numbers);
    map_free(&causes->name_numbers);
    map_free(&causes->orphan_numbers);
    *causes = (struct causes){0};
}
