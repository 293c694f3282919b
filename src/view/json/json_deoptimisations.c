#include "view/json/json_deoptimisations.h"

static void write_site(struct json *json, const struct deoptimisation_record *record)
{
    if (!record->site_method) {
        json_string(json, "site", NULL);
        return;
    }
    json_open(json, "site", '{');
    json_string(json, "method", record->site_method);
    json_string(json, "file", record->site_file);
    json_integer_or_null(json, "line", record->site_line, record->site_line);
    json_integer_or_null(json, "bci", record->site_bytecode - 1, record->site_bytecode);
    json_close(json, '}');
}

void json_write_deoptimisations(struct json *json, const deoptimisation_table *rows)
{
    json_open(json, "deoptimisations", '[');
    vector_each (row, rows) {
        const struct deoptimisation_record *record = &row->first;
        json_open(json, NULL, '{');
        json_string(json, "method", record->method);
        json_string(json, "signature", record->signature);
        json_string(json, "file", record->file);
        json_integer_or_null(json, "line", record->line, record->line);
        json_string(json, "cause", deoptimisation_cause_name(record->cause));
        json_string(json, "reason", record->reason);
        write_site(json, record);
        json_integer(json, "discards", row->discards);
        json_integer(json, "compilations", row->compilations);
        json_integer(json, "traps", row->traps);
        json_integer(json, "first", record->time);
        json_integer(json, "last", row->last_time);
        json_boolean(json, "logged", row->is_logged);
        json_close(json, '}');
    }
    json_close(json, ']');
}
