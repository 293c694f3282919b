/* The report as JSON, as docs/report.md specifies it. Fields may be added; none may go or change. */
#include "analyze/source/source_text.h"
#include "view/json/json_parts.h"
#include "view/text/callers_view.h"
#include "view/view.h"

#include <inttypes.h>

enum { SCHEMA = 1 };

void json_write_counts(struct json *json, const char *key, const struct tally *tally, size_t count, bool weights)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_integer(json, NULL, weights ? tally[i].weight : tally[i].samples);
    json_close(json, ']');
}

void json_write_tally(struct json *json, const struct tally *tally, size_t count)
{
    json_write_counts(json, "samples", tally, count, false);
    json_write_counts(json, "weight", tally, count, true);
}

void json_write_address(struct json *json, const char *key, uint64_t address)
{
    AUTO_FREE char *text = string_format("0x%" PRIx64, address);
    json_string(json, key, text);
}

static void write_run(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    json_string(json, "command", profile->command);
    json_string(json, "architecture", profile->architecture);
    json_string(json, "sampler", profile->sampler);
    json_integer(json, "recordings", profile->recording_count);
    json_integer(json, "duration", profile->selected_duration);
    json_integer_or_null(json, "windows", profile->window_count, profile->selection.window);
    json_integer_or_null(json, "ops", report_operations(report), report_operations(report));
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

static void write_event(struct json *json, const struct report *report, const struct profile_event *event)
{
    json_open(json, NULL, '{');
    json_string(json, "name", event->name);
    json_integer(json, "samples", event->total.samples);
    json_integer(json, "lost", event->lost);
    json_integer(json, "not_taken", event->not_taken);
    json_integer(json, "weight", event->total.weight);
    json_integer(json, "throttled", event->throttles);
    uint64_t operations = report_operations(report);
    json_real_or_null(json, "per_op", operations ? (double)event->total.weight / (double)operations : 0, operations);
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

static void write_compilation(struct json *json, const struct code *code)
{
    json_integer_or_null(json, "pid", code ? code->pid : 0, code && code->pid);
    json_integer_or_null(json, "tier", code ? code->tier : 0, code && code->flags & CODE_HAS_TIER);
    json_integer_or_null(json, "compile_id", code ? code->compile_id : 0, code && code->compile_id);
    json_integer_or_null(json, "osr_bci", code ? code->osr_bci : 0, code && code->flags & CODE_OSR);
}

void json_write_code(struct json *json, const struct code *code)
{
    json_string(json, "method", code->name);
    json_string(json, "signature", code->signature);
    json_string(json, "source", code->source);
    write_compilation(json, code);
}

static void source_fields(struct json *json, const struct row *row)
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
    json_string(json, "source", row->source);
}

static void compilation_fields(struct json *json, const struct row *row)
{
    method_fields(json, row);
    write_compilation(json, row->code);
}

static void line_fields(struct json *json, const struct row *row)
{
    json_string(json, "method", row->name);
    json_string(json, "file", row->file);
    json_integer_or_null(json, "line", row->line, row->line);
}

static void write_table(struct json *json, const char *key, const table *rows,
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

static void write_notes_and_frames(struct json *json, const struct listed_instruction *listed)
{
    json_open(json, "notes", '[');
    for (const struct note *note = listed->notes; note; note = note->next) {
        json_open(json, NULL, '{');
        json_string(json, "kind", note->kind);
        json_string(json, "text", note->text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "frames", '[');
    for (const struct frame *frame = listed->frame; frame; frame = frame->caller) {
        json_open(json, NULL, '{');
        json_string(json, "method", frame->method);
        json_string(json, "file", frame->file);
        json_integer_or_null(json, "line", frame->line, frame->line);
        json_integer_or_null(json, "bci", (uint64_t)frame->bci, frame->bci >= 0);
        json_string(json, "bytecode", frame->bytecode);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void json_write_instruction(struct json *json, const char *key, const struct listed_instruction *listed,
                            size_t event_count)
{
    AUTO(buffer_free) struct buffer text = {0};
    json_open(json, key, '{');
    json_write_address(json, "address", listed->instruction.address);
    for (size_t i = 0; listed->bytes && i < listed->instruction.length; i++) {
        buffer_add(&text, &"0123456789abcdef"[listed->bytes[i] >> 4], 1);
        buffer_add(&text, &"0123456789abcdef"[listed->bytes[i] & 15], 1);
    }
    json_string(json, "bytes", buffer_text(&text));
    text.size = 0;
    buffer_print(&text, listed->mnemonic ? listed->mnemonic : "");
    if (listed->operands)
        buffer_printf(&text, " %s", listed->operands);
    json_string(json, "text", buffer_text(&text));
    json_write_tally(json, listed->samples, event_count);
    json_write_counts(json, "blamed", listed->blamed, event_count, false);
    json_boolean(json, "uncertain", listed->blame_is_uncertain);
    json_string(json, "source_text", listed->frame ? source_line(listed->source, listed->frame->line) : NULL);
    write_notes_and_frames(json, listed);
    json_close(json, '}');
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
        json_write_block(json, block, false);
    json_close(json, ']');
    json_write_callers(json, report, region);
    json_string(json, "missing", code->missing);
    json_open(json, "instructions", '[');
    vector_each (listed, &region->listing)
        json_write_instruction(json, NULL, listed, region->event_count);
    json_close(json, ']');
    json_close(json, '}');
}

void json_render(const struct report *report, const struct view_options *options, struct buffer *out)
{
    struct json json = {out};
    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    write_run(&json, report);
    write_activities(&json, report->profile);
    json_open(&json, "events", '[');
    vector_each (event, &report->profile->events)
        write_event(&json, report, event);
    json_close(&json, ']');
    write_table(&json, "sources", &report->sources, source_fields);
    write_table(&json, "methods", &report->methods, method_fields);
    write_table(&json, "compilations", &report->compilations, compilation_fields);
    write_table(&json, "innermost", &report->innermost, innermost_fields);
    write_table(&json, "lines", &report->lines, line_fields);
    json_write_explanations(&json, report);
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
