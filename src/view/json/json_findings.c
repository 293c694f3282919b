#include "view/json/json_findings.h"

#include "view/json/json_parts.h"

static void write_finding(struct json *json, const char *key, const struct finding *finding)
{
    if (!finding) {
        json_string(json, key, NULL);
        return;
    }
    const struct frame *frame = finding->line.frame ? finding->line.frame : &(struct frame){0};
    json_open(json, key, '{');
    json_string(json, "kind", finding_kind_name(finding->kind));
    json_real_or_null(json, "share", finding->share, true);
    json_string(json, "certainty", certainty_name(finding->certainty));
    json_string(json, "method", frame->method);
    json_string(json, "file", frame->file);
    json_integer_or_null(json, "line", frame->line, frame->line);
    if (finding->place.code)
        json_write_address(json, "address", finding->place.code->address + finding->place.offset);
    else
        json_string(json, "address", NULL);
    json_string(json, "summary", finding->summary);
    json_open(json, "evidence", '[');
    for (size_t i = 0; i < finding->evidence_count; i++)
        json_string(json, NULL, finding->evidence[i]);
    json_close(json, ']');
    json_string(json, "advice", finding->advice);
    json_open(json, "instructions", '[');
    vector_each (mark, &finding->marks)
        json_write_address(json, NULL, mark->code->address + mark->offset);
    json_close(json, ']');
    json_close(json, '}');
}

void json_write_findings(struct json *json, const struct findings *findings)
{
    static const char *const limits[] = {
        [FINDINGS_LACK_FIGURES] = "few-walks",        [FINDINGS_LACK_KERNEL] = "no-kernel",
        [FINDINGS_LACK_LOOK_AHEAD] = "no-look-ahead", [FINDINGS_LACK_CODE] = "no-code",
        [FINDINGS_LACK_TIME] = "no-cpu-time",         [FINDINGS_LACK_SAMPLES] = "few-samples"};
    json_open(json, "findings", '[');
    vector_each (finding, &findings->all)
        write_finding(json, NULL, finding);
    json_close(json, ']');
    json_string(json, "findings_limit", limits[findings->limit]);
}

void json_write_finding_changes(struct json *json, const struct diff *diff)
{
    json_open(json, "findings", '[');
    vector_each (change, &diff->findings) {
        json_open(json, NULL, '{');
        json_string(json, "change", finding_change_name(change));
        json_string(json, "kind", finding_kind_name(change->sides[!change->sides[BEFORE]]->kind));
        json_boolean(json, "certain", change->is_certain);
        write_finding(json, "before", change->sides[BEFORE]);
        write_finding(json, "after", change->sides[AFTER]);
        json_close(json, '}');
    }
    json_close(json, ']');
}
