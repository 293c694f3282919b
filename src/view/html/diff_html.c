/* A diff as one HTML file. */
#include "view/common/diff_view.h"
#include "view/common/finding_phrases.h"
#include "view/common/observed_phrases.h"
#include "view/common/phrases.h"
#include "view/html/html_page.h"

static void write_comparison(struct json *json, const char *key, const struct comparison *comparison)
{
    double change;
    bool has_change = comparison_change(comparison, &change);
    json_open(json, key, '{');
    html_write_text(json, "name", comparison->name);
    html_write_text(json, "signature", comparison->signature);
    json_real_or_null(json, "before", comparison->cost[BEFORE], true);
    json_real_or_null(json, "after", comparison->cost[AFTER], true);
    json_real_or_null(json, "change", change, has_change);
    json_real_or_null(json, "low", comparison->low, has_change);
    json_real_or_null(json, "high", comparison->high, has_change);
    json_boolean(json, "isSignificant", comparison->is_significant);
    json_close(json, '}');
}

static void write_comparisons(struct json *json, const char *key, const struct comparison *comparisons, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        write_comparison(json, NULL, &comparisons[i]);
    json_close(json, ']');
}

static void write_subject(struct json *json, const struct diff_subject *subject)
{
    if (!subject->code) {
        json_string(json, NULL, NULL);
        return;
    }
    AUTO(buffer_free) struct buffer shape = {0};
    buffer_print(&shape, subject->loop ? "loop, " : "");
    if (subject->loop)
        phrase_add_loop_shape(&shape, subject->loop);
    else
        buffer_printf(&shape, "%zu instructions", subject->instructions.count);
    json_open(json, NULL, '{');
    html_write_text(json, "name", subject->code->name);
    html_write_text(json, "signature", subject->code->signature);
    html_write_text(json, "source", subject->code->origin);
    json_real_or_null(json, "share", subject->share, true);
    json_string(json, "shape", buffer_text(&shape));
    json_close(json, '}');
}

static void write_instruction(struct json *json, const struct report *report, const struct listed_instruction *listed)
{
    if (!listed) {
        json_string(json, NULL, NULL);
        return;
    }
    AUTO(buffer_free) struct buffer location = {0};
    if (listed->frame)
        phrase_add_line(&location, listed->frame->file, listed->frame->line);
    json_open(json, NULL, '{');
    html_write_text(json, "mnemonic", listed->mnemonic);
    /* A target's address would only differ. */
    html_write_text(json, "operands", listed->instruction.has_target ? NULL : listed->operands);
    html_write_text(json, "place", buffer_text(&location));
    json_real_or_null(json, "share", report_share(report, listed->blamed, 0), true);
    json_open(json, "notes", '[');
    for (const struct note *note = listed->notes; note; note = note->next) {
        json_open(json, NULL, '{');
        json_string(json, "kind", note_kinds[note->kind].name);
        html_write_text(json, "text", note->text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_region(struct json *json, const struct diff *diff, const struct diff_region *region)
{
    AUTO(buffer_free) struct buffer uncompared = {0};
    if (region->is_same)
        phrase_add_uncompared(&uncompared, region);
    json_open(json, NULL, '{');
    json_boolean(json, "isSame", region->is_same);
    json_string(json, "uncompared", buffer_text(&uncompared));
    json_open(json, "sides", '[');
    for (int side = 0; side < SIDE_COUNT; side++)
        write_subject(json, &region->sides[side]);
    json_close(json, ']');
    json_open(json, "changes", '[');
    vector_each (change, &region->changes)
        html_write_text(json, NULL, change->text);
    json_close(json, ']');
    json_open(json, "rows", '[');
    vector_each (row, &region->rows) {
        json_open(json, NULL, '[');
        for (int side = 0; side < SIDE_COUNT; side++)
            write_instruction(json, diff->sides[side].report, row->instructions[side]);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_runs(struct json *json, const struct diff *diff)
{
    html_write_text(json, "event", diff->event);
    html_write_text(json, "window", diff->window);
    json_boolean(json, "hasVerdict", diff->has_verdict);
    json_boolean(json, "isTime", diff->is_time);
    json_string(json, "unit", diff->is_per_operation ? "operation" : "run");
    json_real_or_null(json, "confidence", 1 - DIFF_ERROR_CHANCE, true);
    json_open(json, "sides", '[');
    for (const struct diff_side *side = diff->sides; side < diff->sides + SIDE_COUNT; side++) {
        json_open(json, NULL, '{');
        html_write_text(json, "name", side->name);
        json_integer(json, "runs", side->run_count);
        json_integer(json, "samples", side->samples);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_wall_time(struct json *json, const struct diff *diff)
{
    AUTO(buffer_free) struct buffer remark = {0};
    phrase_add_wall_rise(&remark, diff);
    write_comparison(json, "wall", &diff->wall);
    json_string(json, "wallRemark", buffer_text(&remark));
    remark.size = 0;
    phrase_add_work_change(&remark, diff);
    json_string(json, "workRemark", buffer_text(&remark));
}

static void write_findings(struct json *json, const struct diff *diff)
{
    json_open(json, "findings", '[');
    vector_each (change, &diff->findings) {
        AUTO(buffer_free) struct buffer text = {0};
        phrase_add_finding_change(&text, change);
        json_open(json, NULL, '{');
        json_string(json, "change", finding_change_name(change));
        html_write_text(json, "text", buffer_text(&text));
        html_write_text(json, "advice", change->sides[AFTER] ? change->sides[AFTER]->advice : NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void diff_html_render(const struct diff *diff, const struct view_options *options, struct buffer *out)
{
    AUTO(buffer_free) struct buffer data = {0};
    struct json json = {.out = &data};
    html_data_open(&json, NULL, "diff", diff->diagnostics.items, diff->diagnostics.count);
    write_runs(&json, diff);
    write_comparison(&json, "total", &diff->total);
    write_wall_time(&json, diff);
    write_findings(&json, diff);
    write_comparisons(&json, "methods", diff->methods.items, diff->methods.count);
    write_comparisons(&json, "time", diff->time_kinds.items, diff->time_kinds.count);
    json_open(&json, "regions", '[');
    vector_each (region, &diff->regions)
        write_region(&json, diff, region);
    json_close(&json, ']');
    json_close(&json, '}');
    html_page_add(out, buffer_bytes(&data));
}
