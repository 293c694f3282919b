#include "view/html/html_findings.h"

#include "view/common/finding_phrases.h"

static void write_finding(struct html_view *view, const struct finding *finding)
{
    struct json *json = &view->json;
    AUTO(buffer_free) struct buffer headline = {0};
    phrase_add_finding(&headline, finding);
    uint64_t code = finding->place.code ? map_get(&view->code_numbers, finding->place.code->number, 0) : 0;
    json_open(json, NULL, '{');
    json_real_or_null(json, "share", finding->share, true);
    html_write_text(json, "headline", buffer_text(&headline));
    html_write_text(json, "source", frame_source_line(finding->line.frame));
    json_open(json, "evidence", '[');
    for (size_t i = 0; i < finding->evidence_count; i++)
        html_write_text(json, NULL, finding->evidence[i]);
    json_close(json, ']');
    html_write_text(json, "advice", finding->advice);
    json_integer_or_null(json, "code", code - 1, code);
    json_integer(json, "offset", finding->place.offset);
    json_close(json, '}');
}

void html_write_findings(struct html_view *view)
{
    json_open(&view->json, "findings", '[');
    vector_each (finding, &view->report->findings.all)
        write_finding(view, finding);
    json_close(&view->json, ']');
    AUTO(buffer_free) struct buffer remark = {0};
    phrase_add_findings_remark(&remark, &view->report->findings);
    json_string(&view->json, "findingsRemark", buffer_text(&remark));
}
