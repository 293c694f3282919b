/* A diff as JSON, as docs/diff.md specifies it. Fields may be added; none may go or change. */
#include "view/common/diff_view.h"
#include "view/json/json_findings.h"
#include "view/json/json_observed.h"
#include "view/json/json_parts.h"

#include <math.h>

enum { SCHEMA = 1 };

static const char *const side_names[SIDE_COUNT] = {"before", "after"};

static void write_figures(struct json *json, const struct comparison *comparison)
{
    double change;
    bool has_change = comparison_change(comparison, &change);
    for (int side = 0; side < SIDE_COUNT; side++)
        json_real_or_null(json, side_names[side], comparison->cost[side], true);
    json_real_or_null(json, "change", change, has_change);
    json_real_or_null(json, "low", comparison->low, has_change);
    json_real_or_null(json, "high", comparison->high, has_change && isfinite(comparison->high));
    json_boolean(json, "significant", comparison->is_significant);
}

static void write_subject(struct json *json, const char *key, const struct diff_subject *subject)
{
    if (!subject->code) {
        json_string(json, key, NULL);
        return;
    }
    json_open(json, key, '{');
    json_write_code(json, subject->code);
    json_real_or_null(json, "share", subject->share, true);
    if (subject->loop)
        json_write_loop(json, "loop", subject->loop);
    else
        json_string(json, "loop", NULL);
    json_close(json, '}');
}

static void write_region(struct json *json, const struct diff *diff, const struct diff_region *region)
{
    json_open(json, NULL, '{');
    json_string(json, "method", region->sides[region->sides[AFTER].code ? AFTER : BEFORE].code->name);
    for (int side = 0; side < SIDE_COUNT; side++)
        write_subject(json, side_names[side], &region->sides[side]);
    json_boolean(json, "same", region->is_same);
    json_open(json, "changes", '[');
    vector_each (change, &region->changes) {
        json_open(json, NULL, '{');
        json_string(json, "kind", code_change_name(change).text);
        json_string(json, "text", change->text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "instructions", '[');
    vector_each (row, &region->rows) {
        json_open(json, NULL, '{');
        for (int side = 0; side < SIDE_COUNT; side++)
            if (row->instructions[side])
                json_write_instruction(json, side_names[side], row->instructions[side],
                                       diff->sides[side].report->event_count);
            else
                json_string(json, side_names[side], NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_sides(struct json *json, const struct diff *diff)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        json_open(json, side_names[side], '{');
        json_string(json, "name", diff->sides[side].name);
        json_string(json, "command", diff->sides[side].report->profile->properties.command);
        json_integer(json, "runs", diff->sides[side].run_count);
        json_integer(json, "samples", diff->sides[side].samples);
        json_integer_or_null(json, "ops", diff->sides[side].operations, diff->is_per_operation);
        json_write_work(json, diff->sides[side].report->profile);
        json_close(json, '}');
    }
}

void diff_json_render(const struct diff *diff, const struct view_options *options, struct buffer *out)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_string(&json, "unit", diff->is_per_operation ? "operation" : "run");
    json_string(&json, "event", diff->event);
    json_string(&json, "window", diff->window);
    json_real_or_null(&json, "confidence", 1 - DIFF_ERROR_CHANCE, true);
    json_boolean(&json, "comparable", diff->has_verdict);
    write_sides(&json, diff);
    json_open(&json, "total", '{');
    write_figures(&json, &diff->total);
    json_close(&json, '}');
    json_open(&json, "all_blocked", '{');
    write_figures(&json, &diff->all_blocked);
    json_close(&json, '}');
    json_open(&json, "blocked", '{');
    write_figures(&json, &diff->blocked);
    json_close(&json, '}');
    json_open(&json, "wall", '{');
    write_figures(&json, &diff->wall);
    json_close(&json, '}');
    json_write_finding_changes(&json, diff);
    json_open(&json, "methods", '[');
    vector_each (method, &diff->methods) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", method->name);
        json_string(&json, "signature", method->signature);
        write_figures(&json, method);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "time", '[');
    vector_each (kind, &diff->time_kinds) {
        json_open(&json, NULL, '{');
        json_string(&json, "kind", kind->signature);
        write_figures(&json, kind);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "regions", '[');
    vector_each (region, &diff->regions)
        write_region(&json, diff, region);
    json_close(&json, ']');
    json_open(&json, "diagnostics", '[');
    vector_each (diagnostic, &diff->diagnostics)
        json_diagnostic(&json, diagnostic->code, diagnostic->message);
    json_close(&json, ']');
    json_close(&json, '}');
}
