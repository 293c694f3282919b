/* A diff as text: the verdict, the tables, and then the hot code. */
#include "base/text.h"
#include "view/common/finding_phrases.h"
#include "view/common/observed_phrases.h"
#include "view/common/phrases.h"
#include "view/text/diff_text_region.h"

#include <math.h>
#include <stdio.h>

#define SMALLEST_NOTABLE_SHARE 0.005

static struct short_text cost_text(bool is_time, double cost)
{
    struct short_text text = {.text = "-"};
    if (cost > 0 && is_time && cost >= 1000)
        return text_duration(cost);
    if (cost > 0)
        snprintf(text.text, sizeof text.text, is_time ? "%.3g ns" : "%.4g", cost);
    return text;
}

static struct short_text change_text(double change)
{
    struct short_text text = {.text = "more"};
    if (isfinite(change))
        snprintf(text.text, sizeof text.text,
                 change >= 10       ? "%.0fx"
                 : fabs(change) < 1 ? "%+.1f%%"
                                    : "%+.0f%%",
                 change >= 10 ? change + 1 : 100 * change);
    return text;
}

static enum ink ink_of(const struct comparison *comparison)
{
    if (!comparison->is_significant)
        return INK_PLAIN;
    return comparison->cost[AFTER] > comparison->cost[BEFORE] ? INK_HOT : INK_NOTE;
}

static void print_comparison(struct page *page, const struct diff *diff, const struct comparison *comparison,
                             const char *name)
{
    double change;
    bool has_change = comparison_change(comparison, &change), is_time = diff->is_time || comparison == &diff->wall ||
                                                                        comparison == &diff->blocked ||
                                                                        comparison == &diff->all_blocked;
    page_print(page, INK_PLAIN, "%11s %11s", cost_text(is_time, comparison->cost[BEFORE]).text,
               cost_text(is_time, comparison->cost[AFTER]).text);
    page_print(page, ink_of(comparison), " %8s %s",
               !has_change                   ? "new"
               : comparison->cost[AFTER] > 0 ? change_text(change).text
                                             : "gone",
               comparison->is_significant ? "*" : " ");
    size_t name_column = page->column + 23;
    if (diff->has_verdict && has_change && comparison->cost[AFTER] > 0)
        page_print(page, INK_FAINT, " %8s to %s", change_text(comparison->low).text,
                   change_text(comparison->high).text);
    page_pad(page, name_column, 1);
    page_print_foreign(page, comparison->is_significant ? INK_STRONG : INK_PLAIN, name, PAGE_WIDTH);
    page_end_line(page);
}

static void print_heading(struct page *page, const char *title)
{
    page_end_line(page);
    page_rule(page, title);
    page_print(page, INK_FAINT, "%11s %11s %8s    %.0f%% interval", "before", "after", "change",
               100 * (1 - DIFF_ERROR_CHANCE));
    page_end_line(page);
}

static bool is_notable(const struct diff *diff, const struct comparison *comparison)
{
    return comparison->is_significant ||
           comparison->cost[BEFORE] >= SMALLEST_NOTABLE_SHARE * diff->total.cost[BEFORE] ||
           comparison->cost[AFTER] >= SMALLEST_NOTABLE_SHARE * diff->total.cost[AFTER];
}

static bool is_overloaded(const struct diff *diff, const struct comparison *method)
{
    vector_each (other, &diff->methods)
        if (other->name == method->name && other != method)
            return true;
    return false;
}

static void print_methods(struct page *page, const struct diff *diff, size_t top)
{
    size_t shown = 0;
    double rest[SIDE_COUNT] = {0};
    print_heading(page, "Methods, by how much they changed");
    vector_each (method, &diff->methods) {
        if (!top || (shown < top && is_notable(diff, method)) || method->is_significant) {
            AUTO_FREE char *name = string_format(
                "%s%s", method->name, method->signature && is_overloaded(diff, method) ? method->signature : "");
            print_comparison(page, diff, method, name);
            shown++;
            continue;
        }
        for (int side = 0; side < SIDE_COUNT; side++)
            rest[side] += method->cost[side];
    }
    if (shown < diff->methods.count) {
        page_print(page, INK_PLAIN, "%11s %11s", cost_text(diff->is_time, rest[BEFORE]).text,
                   cost_text(diff->is_time, rest[AFTER]).text);
        page_print(page, INK_FAINT, "%34s<%s other method%s%s>", "", text_count(diff->methods.count - shown).text,
                   plural(diff->methods.count - shown), diff->has_verdict ? ", with no significant change" : "");
        page_end_line(page);
    }
    page_rule(page, NULL);
    print_comparison(page, diff, &diff->total, "<totals>");
    if (diff->wall.cost[BEFORE] > 0)
        print_comparison(page, diff, &diff->wall, "<wall time>");
    if (MAX(diff->blocked.cost[BEFORE], diff->blocked.cost[AFTER]) > diff->wall.cost[BEFORE] / 100)
        print_comparison(page, diff, &diff->blocked, "<blocked time of the working threads>");
    if (MAX(diff->all_blocked.cost[BEFORE], diff->all_blocked.cost[AFTER]) > diff->wall.cost[BEFORE] / 100)
        print_comparison(page, diff, &diff->all_blocked, "<time with all threads blocked>");
}

static void add_verdict(struct buffer *out, const struct diff *diff)
{
    size_t changed = 0;
    vector_each (method, &diff->methods)
        changed += method->is_significant;
    double change;
    comparison_change(&diff->total, &change);
    if (diff->total.is_significant)
        buffer_printf(out, "In all it is %s by %.1f%%", change > 0 ? "up" : "down", 100 * fabs(change));
    else
        buffer_print(out, "In all it shows no significant change");
    if (changed)
        buffer_printf(out, "; %zu method%s changed significantly (*).", changed, plural(changed));
    else
        buffer_print(out, diff->total.is_significant ? ", though no one method stands out." : ", nor does any method.");
}

static void print_head(struct page *page, const struct diff *diff)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct diff_side *own = &diff->sides[side];
        page_print(page, INK_PLAIN, side == BEFORE ? "Before: " : "After:  ");
        page_print_foreign(page, INK_STRONG, own->name, PAGE_WIDTH / 2);
        page_print(page, INK_PLAIN, " (%zu run%s, %s samples", own->run_count, plural(own->run_count),
                   text_count(own->samples).text);
        if (diff->is_per_operation)
            page_print(page, INK_PLAIN, ", %s operations", text_count(own->operations).text);
        page_print(page, INK_PLAIN, ")");
        page_end_line(page);
    }
    AUTO(buffer_free) struct buffer verdict = {0};
    buffer_printf(&verdict, "Cost is %s per %s%s%s%s. ", diff->event, diff->is_per_operation ? "operation" : "run",
                  diff->window ? ", in the " : "", diff->window ? diff->window : "", diff->window ? " windows" : "");
    if (diff->has_verdict)
        add_verdict(&verdict, diff);
    else
        buffer_printf(&verdict, "There is no verdict: %s", diff_objection(diff));
    page_print_wrapped(page, buffer_text(&verdict), 0);
    verdict.size = 0;
    phrase_add_wall_rise(&verdict, diff);
    if (verdict.size)
        page_print_wrapped(page, buffer_text(&verdict), 0);
    verdict.size = 0;
    phrase_add_work_change(&verdict, diff);
    if (verdict.size)
        page_print_wrapped(page, buffer_text(&verdict), 0);
}

static void print_findings(struct page *page, const struct diff *diff)
{
    if (!diff->findings.count)
        return;
    page_end_line(page);
    page_rule(page, "Findings");
    vector_each (change, &diff->findings) {
        AUTO(buffer_free) struct buffer text = {0};
        phrase_add_finding_change(&text, change);
        page_print_wrapped(page, buffer_text(&text), 0);
    }
}

void diff_text_render(const struct diff *diff, const struct view_options *options, struct buffer *out)
{
    struct page page = {.out = out, .unicode = options->unicode, .colour = options->colour};
    print_head(&page, diff);
    print_findings(&page, diff);
    print_methods(&page, diff, options->top);
    print_heading(&page, "Where the Time Goes");
    vector_each (kind, &diff->time_kinds)
        if (is_notable(diff, kind))
            print_comparison(&page, diff, kind, kind->name);
    for (size_t i = 0; i < diff->regions.count; i++)
        diff_text_print_region(&page, diff, i, options);
    if (diff->diagnostics.count) {
        page_end_line(&page);
        page_rule(&page, "Notes");
    }
    vector_each (diagnostic, &diff->diagnostics)
        page_print_diagnostic(&page, diagnostic->code, diagnostic->message);
}
