#include "view/json/json_time.h"

#include "view/json/json_parts.h"

static void write_kind(struct json *json, const struct report *report, enum time_kind kind)
{
    json_open(json, NULL, '{');
    json_string(json, "kind", time_kinds[kind].name);
    json_write_tally(json, report->time_kinds[kind], report->event_count);
    json_open(json, "parts", '[');
    for (enum time_part part = PART_NONE + 1; part < TIME_PART_COUNT; part++) {
        if (time_parts[part].time != kind)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "kind", time_parts[part].name);
        json_write_tally(json, report->time_totals.parts[part], report->event_count);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_line(struct json *json, const char *method_key, const struct frame *frame)
{
    json_string(json, method_key, frame ? frame->method : NULL);
    json_string(json, "file", frame ? frame->file : NULL);
    json_integer_or_null(json, "line", frame ? frame->line : 0, frame && frame->line);
}

static void write_subjects(struct json *json, const struct report *report, enum subject_kind kind, const char *key)
{
    json_open(json, key, '[');
    vector_each (row, &report->time_totals.subjects) {
        if (row->kind != kind)
            continue;
        json_open(json, NULL, '{');
        json_string(json, kind == SUBJECT_CALL_SITE ? "callee" : "name", row->name);
        write_line(json, "method", row->frame);
        json_integer(json, "instructions", row->instruction_count);
        json_write_tally(json, row->tally, row->event_count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_instruction(struct json *json, const struct kind_instruction *listed)
{
    AUTO_FREE char *text = listed->mnemonic ? string_format("%s%s%s", listed->mnemonic, listed->operands ? " " : "",
                                                            listed->operands ? listed->operands : "")
                                            : NULL;
    json_open(json, NULL, '{');
    json_write_code(json, listed->code);
    json_write_address(json, "address", listed->code->address + listed->offset);
    json_string(json, "text", text);
    json_write_notes(json, listed->notes);
    write_line(json, "innermost", listed->frame);
    json_write_tally(json, listed->tally, listed->event_count);
    json_close(json, '}');
}

void json_write_time(struct json *json, const struct report *report)
{
    json_open(json, "time", '[');
    for (enum time_kind kind = 0; kind < TIME_KIND_COUNT; kind++)
        write_kind(json, report, kind);
    json_close(json, ']');
    write_subjects(json, report, SUBJECT_FIELD, "fields");
    write_subjects(json, report, SUBJECT_ALLOCATED_CLASS, "allocated_classes");
    write_subjects(json, report, SUBJECT_CHECKED_CLASS, "checked_classes");
    write_subjects(json, report, SUBJECT_CALL_SITE, "call_sites");
    if (!report->options.kind.is_set) {
        json_string(json, "kind_instructions", NULL);
        return;
    }
    json_open(json, "kind_instructions", '[');
    vector_each (listed, &report->time_totals.instructions)
        write_instruction(json, listed);
    json_close(json, ']');
}
