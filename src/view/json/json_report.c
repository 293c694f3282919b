/* The report as JSON, as docs/report.md specifies it. Fields may be added; none may go or change. */
#include "view/common/report_view.h"
#include "view/json/json_deoptimisations.h"
#include "view/json/json_findings.h"
#include "view/json/json_observed.h"
#include "view/json/json_parts.h"
#include "view/json/json_time.h"

enum { SCHEMA = 1 };

static void write_run(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    json_string(json, "command", profile->properties.command);
    json_string(json, "architecture", profile->properties.architecture);
    json_string(json, "sampler", profile->properties.sampler);
    json_integer(json, "recordings", profile->recording_count);
    json_integer(json, "duration", profile->selected_duration);
    json_integer_or_null(json, "windows", profile->windows.count, profile->selection.window);
    json_integer_or_null(json, "ops", profile_operations(report->profile), profile_operations(report->profile));
    json_real_or_null(json, "unsampled_kernel_share", report->unsampled_kernel_share,
                      report->unsampled_kernel_share >= 0);
}

static void write_activities(struct json *json, const struct profile *profile)
{
    static const char *const names[ACTIVITY_KIND_COUNT] = {"gc-pause", "compilation"};
    json_open(json, "activities", '[');
    for (size_t kind = 0; kind < ACTIVITY_KIND_COUNT; kind++) {
        if (!profile->activities[kind].count)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "kind", names[kind]);
        json_integer(json, "count", profile->activities[kind].count);
        json_integer_or_null(json, "time", profile->activities[kind].time, profile->activities[kind].time);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_threads(struct json *json, const struct profile *profile)
{
    json_open(json, "threads", '[');
    vector_each (thread, &profile->threads.all) {
        json_open(json, NULL, '{');
        json_integer(json, "pid", thread->pid);
        json_integer(json, "tid", thread->tid);
        json_string(json, "name", thread->name);
        json_integer(json, "running", thread->running);
        json_integer(json, "runnable", thread->runnable);
        json_integer(json, "blocked", thread->blocked);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_stacks(struct json *json, const struct report *report)
{
    if (!report->profile->calls.has_stacks) {
        json_string(json, "stacks", NULL);
        return;
    }
    uint64_t broken = 0;
    json_open(json, "stacks", '{');
    json_open(json, "causes", '{');
    for (enum break_cause cause = 0; cause < BREAK_CAUSE_COUNT; cause++) {
        json_integer(json, break_cause_name(cause), report->broken_stacks[cause]);
        broken += report->broken_stacks[cause];
    }
    json_close(json, '}');
    json_integer(json, "whole", report->whole_stacks);
    json_integer(json, "broken", broken);
    json_close(json, '}');
}

static void write_waits(struct json *json, const struct report *report)
{
    if (!report->profile->selection.waits) {
        json_string(json, "waits", NULL);
        return;
    }
    json_open(json, "waits", '[');
    vector_each (row, &report->waits) {
        json_open(json, NULL, '{');
        json_string(json, "method", row->own->method);
        json_string(json, "file", row->own->file);
        json_integer_or_null(json, "line", row->own->line, row->own->line);
        json_string(json, "call", row->call);
        json_string(json, "lock", row->lock);
        json_write_tally(json, &row->tally, 1);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_event(struct json *json, const struct report *report, const struct profile_event *event)
{
    json_open(json, NULL, '{');
    json_string(json, "name", event->name);
    json_integer(json, "samples", event->total.samples);
    json_integer(json, "lost", event->lost);
    json_integer(json, "not_taken", event->not_taken);
    json_integer(json, "weight", event->total.weight);
    json_integer(json, "throttled", event->throttles);
    uint64_t operations = profile_operations(report->profile);
    json_real_or_null(json, "per_op", operations ? (double)event->total.weight / (double)operations : 0, operations);
    json_string(json, "precision", precision_name(profile_event_precision(event)));
    json_integer_or_null(json, "precise_ip", event->precise_level, event->flags & EVENT_IS_HARDWARE);
    json_real_or_null(json, "running", profile_event_running_share(event), profile_event_running_share(event) >= 0);
    json_boolean(json, "scaled", event->is_scaled);
    json_string(json, "pmu", event->driver);
    json_open(json, "pmus", '[');
    vector_each (share, &event->pmus) {
        json_open(json, NULL, '{');
        json_string(json, "name", share->pmu);
        json_integer(json, "samples", share->tally.samples);
        json_integer(json, "weight", share->tally.weight);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void origin_fields(struct json *json, const struct row *row)
{
    json_string(json, "name", row->name);
    json_string(json, "kind", code_kind_name(row->kind));
}

static void innermost_fields(struct json *json, const struct row *row)
{
    json_string(json, "name", row->name);
    json_string(json, "signature", row->signature);
}

static void method_fields(struct json *json, const struct row *row)
{
    innermost_fields(json, row);
    json_string(json, "source", row->origin);
}

static void compilation_fields(struct json *json, const struct row *row)
{
    method_fields(json, row);
    json_write_compilation(json, row->code);
}

static void line_fields(struct json *json, const struct row *row)
{
    json_string(json, "method", row->name);
    json_string(json, "file", row->file);
    json_integer_or_null(json, "line", row->line, row->line);
}

static void write_table(struct json *json, const char *key, const row_table *rows,
                        void (*fields)(struct json *, const struct row *))
{
    json_open(json, key, '[');
    vector_each (row, rows) {
        json_open(json, NULL, '{');
        fields(json, row);
        json_write_tally(json, row->tally, row->event_count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_block(struct json *json, const struct hot_block *block, bool with_code)
{
    json_open(json, NULL, '{');
    if (with_code)
        json_write_code(json, block->code);
    json_write_address(json, "start", block->code->address + block->start);
    json_integer(json, "instructions", block->instruction_count);
    json_integer_or_null(json, "loop", block->loop ? block->loop->number : 0, block->loop && block->loop->number);
    json_write_tally(json, block->tally, block->event_count);
    json_close(json, '}');
}

static void write_inline_tree(struct json *json, const struct inline_tree *tree, size_t event_count)
{
    json_open(json, NULL, '{');
    json_write_code(json, tree->code);
    json_open(json, "calls", '[');
    for (const struct inline_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        json_open(json, NULL, '{');
        json_integer(json, "depth", node->depth);
        json_string(json, "method", node->method);
        json_string(json, "signature", node->signature);
        json_string(json, "file", node->file);
        json_integer_or_null(json, "line", node->line, node->line);
        json_write_tally(json, node->self, event_count);
        json_write_counts(json, "total_samples", node->total, event_count, false);
        json_write_counts(json, "total_weight", node->total, event_count, true);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_explanations(struct json *json, const struct report *report)
{
    json_write_time(json, report);
    json_open(json, "loops", '[');
    vector_each (loop, &report->loops)
        json_write_loop(json, NULL, *loop);
    json_close(json, ']');
    json_open(json, "inline_trees", '[');
    vector_each (tree, &report->inline_trees)
        write_inline_tree(json, tree, report->event_count);
    json_close(json, ']');
    if (!report->options.blocks)
        return;
    json_open(json, "blocks", '[');
    vector_each (block, &report->blocks)
        write_block(json, block, true);
    json_close(json, ']');
}

static void write_chain(struct json *json, const struct caller_chain *chain)
{
    json_open(json, NULL, '{');
    json_write_tally(json, chain->tally, chain->event_count);
    json_open(json, "frames", '[');
    for (const struct chain_link *link = chain->links; link < chain->links + chain->link_count; link++) {
        json_open(json, NULL, '{');
        json_string(json, "method", link->method);
        json_string(json, "file", link->file);
        json_integer_or_null(json, "line", link->line, link->line);
        json_boolean(json, "follows_gap", link->follows_gap);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_callers(struct json *json, const struct report *report, const struct region *region)
{
    if (!report->profile->calls.has_stacks) {
        json_string(json, "callers", NULL);
        return;
    }

    json_open(json, "callers", '[');
    vector_each (chain, &region->callers)
        write_chain(json, chain);
    json_close(json, ']');
}

static void write_region(struct json *json, const struct report *report, const struct region *region)
{
    const struct code *code = region->code;
    json_open(json, NULL, '{');
    json_write_code(json, code);
    json_write_address(json, "code_address", code->address);
    json_boolean(json, "loop", region->is_loop);
    json_write_tally(json, region->tally, region->event_count);
    json_open(json, "loops", '[');
    vector_each (loop, &region->loops)
        json_write_loop(json, NULL, *loop);
    json_close(json, ']');
    json_open(json, "blocks", '[');
    vector_each (block, &region->blocks)
        write_block(json, block, false);
    json_close(json, ']');
    write_callers(json, report, region);
    json_string(json, "missing", code->missing);
    json_open(json, "instructions", '[');
    vector_each (listed, &region->listing)
        json_write_instruction(json, NULL, listed, region->event_count);
    json_close(json, ']');
    json_close(json, '}');
}

void json_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    write_run(&json, report);
    json_write_findings(&json, &report->findings);
    write_activities(&json, report->profile);
    json_write_deoptimisations(&json, &report->deoptimisations);
    write_threads(&json, report->profile);
    write_stacks(&json, report);
    write_waits(&json, report);
    json_write_work(&json, report->profile);
    json_write_walks(&json, report->profile);
    json_open(&json, "events", '[');
    vector_each (event, &report->profile->events)
        write_event(&json, report, event);
    json_close(&json, ']');
    write_table(&json, "sources", &report->origins, origin_fields);
    write_table(&json, "methods", &report->methods, method_fields);
    write_table(&json, "compilations", &report->compilations, compilation_fields);
    write_table(&json, "innermost", &report->innermost, innermost_fields);
    write_table(&json, "lines", &report->lines, line_fields);
    write_explanations(&json, report);
    json_open(&json, "regions", '[');
    vector_each (region, &report->listed)
        write_region(&json, report, *region);
    json_close(&json, ']');
    json_open(&json, "diagnostics", '[');
    vector_each (diagnostic, &report->diagnostics)
        json_diagnostic(&json, diagnostic->code, diagnostic->message);
    json_close(&json, ']');
    json_close(&json, '}');
}
